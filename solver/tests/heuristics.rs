//! Each heuristic keeps its promise.

mod support;

use fogcut_solver::{Algorithm, Problem, Settings, Status, certified_bound, solve};
use proptest::collection::vec;
use support::{assert_at_most, assert_close, binds, draws, holds, objective, paper_problem, reference, run};

/// The most that changing one site's cut can save.
fn one_move(problem: &Problem) -> f64 {
    let spread = |options: &Vec<(f64, f64)>| {
        let lightest = options.iter().min_by(|a, b| (a.1, a.0).partial_cmp(&(b.1, b.0)).unwrap()).unwrap();
        options.iter().map(|option| lightest.0 - option.0).fold(0.0, f64::max)
    };
    reference::site_options(problem).iter().map(spread).fold(0.0, f64::max)
}

#[test]
fn the_bounds_stand_in_order() {
    holds(1500, 0.35, draws(7, 1..=30), |draw| {
        let problem = draw.problem();
        let [exact, knapsack, soo, min_cut] =
            [Algorithm::Exact, Algorithm::SooKnapsack, Algorithm::Soo, Algorithm::MinCut]
                .map(|a| run(&problem, a));
        let Some(optimum) = objective(&exact) else {
            assert_eq!([knapsack.status, soo.status, min_cut.status], [Status::Infeasible; 3]);
            return false;
        };
        let (least, greedy) = (optimum * (1.0 - 1e-9), knapsack.solution.as_ref().unwrap());
        let lp_bound = certified_bound(&problem, greedy.price.unwrap()).unwrap();
        assert_at_most(greedy.lower_bound.unwrap(), optimum);
        assert_at_most(least, greedy.figures.objective_value);
        assert_at_most(greedy.figures.objective_value, lp_bound + one_move(&problem));
        assert_at_most(least, objective(&soo).unwrap());
        assert_at_most(objective(&soo).unwrap(), objective(&min_cut).unwrap());
        if !binds(&exact) {
            assert_eq!(soo.status, Status::Optimal);
            assert_close(objective(&soo), Some(optimum), 1e-9);
        }
        binds(&exact)
    });
}

#[test]
fn soo_is_within_one_move_on_equal_sites() {
    holds(300, 0.9, vec(3000..8000_u32, 2..60), |devices| {
        let problem = paper_problem(&devices.into_iter().map(f64::from).collect::<Vec<_>>());
        let exact = run(&problem, Algorithm::Exact);
        let soo = objective(&run(&problem, Algorithm::Soo)).unwrap();
        assert_at_most(soo, objective(&exact).unwrap() + one_move(&problem));
        binds(&exact)
    });
}

fn sizes(problem: &Problem, algorithm: Algorithm) -> Vec<usize> {
    let plan = run(problem, algorithm).solution.unwrap().plan;
    (0..plan.site_count()).map(|site| plan.cut(site).operators().count()).collect()
}

#[test]
fn rcs_moves_the_busiest_sites_out_and_comes_back_only_below_its_floor() {
    let at = |budget: f64| {
        paper_problem(&[100.0, 500.0, 400.0]).into_builder().bandwidth(budget * 4096.0).build().unwrap()
    };
    assert_eq!(sizes(&at(1000.0), Algorithm::Rcs), [0, 0, 0]);
    // Moving the busiest site leaves 100 + 336 + 400 devices' worth.
    assert_eq!(sizes(&at(900.0), Algorithm::Rcs), [0, 3, 0]);
    let previous = run(&at(900.0), Algorithm::Rcs).solution.unwrap().plan;
    assert_eq!(sizes(&at(1300.0).with_previous(previous.clone(), 0.0).unwrap(), Algorithm::Rcs), [0, 3, 0]);
    assert_eq!(sizes(&at(1400.0).with_previous(previous, 0.0).unwrap(), Algorithm::Rcs), [0, 0, 0]);
}

#[test]
fn cloud_over_the_budget_is_unknown_unless_relaxed() {
    let problem = paper_problem(&[100.0, 500.0]);
    assert_eq!(run(&problem, Algorithm::Cloud).status, Status::Unknown);
    let mut settings = Settings::from(Algorithm::Cloud);
    settings.relax = true;
    let outcome = solve(&problem, &settings).unwrap();
    assert_eq!(
        (outcome.status, outcome.solution.unwrap().figures.traffic),
        (Status::Relaxed, 600.0 * 4096.0)
    );
}
