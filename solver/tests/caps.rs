//! A cap on configurations, against brute force.

mod support;

use std::cell::Cell;
use std::time::Duration;

use fogcut_solver::{Algorithm, Problem, Settings, Sites, Status, solve, sweep_cap};
use support::fleet::like;
use support::regions::capped_draws;
use support::regions_reference as model;
use support::{assert_at_most, assert_close, holds, objective, run};

fn with_cap(problem: &Problem, cap: impl Into<Option<usize>>) -> Problem {
    problem.clone().into_builder().max_cuts(cap).build().unwrap()
}

#[test]
fn exact_finds_the_optimum_or_the_least_cap_that_has_one() {
    holds(1500, 0.15, capped_draws(3..=9), |problem| {
        let optimum = model::capped_optimum(&problem);
        let outcome = run(&problem, Algorithm::Exact);
        assert_close(objective(&outcome), optimum, 1e-9);
        assert_eq!(outcome.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
        let free = model::optimum(&problem);
        if optimum.is_none() && free.is_some() {
            let least = outcome.infeasibility.unwrap().min_cuts.unwrap();
            assert!(model::capped_optimum(&with_cap(&problem, least)).is_some());
            assert!(model::capped_optimum(&with_cap(&problem, least - 1)).is_none());
        }
        optimum.zip(free).is_some_and(|(optimum, free)| optimum > free * (1.0 + 1e-9))
    });
}

#[test]
fn among_many_sites_the_bounds_rule_out_only_worse_sets() {
    holds(150, 0.15, capped_draws(6..=9), |few| {
        const COPIES: usize = 12;
        let mut sites = Sites::new();
        for (index, mut site) in (0..COPIES).flat_map(|_| few.sites().iter()).enumerate() {
            let name = index.to_string();
            site.name = &name;
            site.region = None;
            sites.push(site).unwrap();
        }
        let many =
            like(&few, few.application().clone(), sites).into_builder().regions([]).max_cuts(few.max_cuts());
        let many = many.bandwidth(few.bandwidth().unwrap() * COPIES as f64).build().unwrap();
        let optimum = model::capped_optimum(&many);
        let outcome = run(&many, Algorithm::Exact);
        assert_close(objective(&outcome), optimum, 1e-9);
        optimum.is_some() && outcome.status == Status::Optimal && outcome.statistics.unwrap().nodes > 0
    });
}

#[test]
fn no_other_algorithm_gives_an_illegal_plan_or_a_false_bound() {
    let possible = Cell::new(0);
    let found = Cell::new(0);
    // The cap alone leaves many of these with no plan.
    holds(500, 0.3, capped_draws(3..=8), |problem| {
        let optimum = model::capped_optimum(&problem);
        let mut stopped = Settings::default();
        stopped.time_limit = Some(Duration::ZERO);
        for settings in
            [Algorithm::SooKnapsack.into(), Algorithm::MinCut.into(), Algorithm::Cloud.into(), stopped]
        {
            let outcome = solve(&problem, &settings).unwrap();
            assert!(outcome.status != Status::Infeasible || optimum.is_none());
            if let Some(solution) = outcome.solution {
                assert_at_most(optimum.unwrap() * (1.0 - 1e-9), solution.figures.objective_value);
                assert_at_most(solution.lower_bound.unwrap_or(0.0), optimum.unwrap());
            }
        }
        assert!(solve(&problem, &Algorithm::Soo.into()).is_err());
        possible.set(possible.get() + u32::from(optimum.is_some()));
        found.set(found.get() + u32::from(run(&problem, Algorithm::SooKnapsack).solution.is_some()));
        optimum.is_some()
    });
    assert!(10 * found.get() >= 9 * possible.get(), "soo-knapsack found {found:?} of {possible:?}");
}

#[test]
fn a_sweep_gives_each_cap_s_optimum_until_it_costs_nothing() {
    holds(150, 0.3, capped_draws(4..=8), |problem| {
        let sweep = sweep_cap(&problem, 20, &Settings::default(), |_| {}).unwrap();
        for point in &sweep.points {
            assert_close(
                point.objective_value,
                model::capped_optimum(&with_cap(&problem, point.max_cuts)),
                1e-9,
            );
        }
        assert_close(
            sweep.points.last().and_then(|point| point.objective_value),
            model::optimum(&with_cap(&problem, None)),
            3e-9,
        );
        sweep.points.len() > 2
    });
}
