//! What the command is built on: replanning step by step, sweeps, changes, advice, claims and cancelling.

mod support;

use std::sync::Arc;

use fogcut_solver::{
    Advice, Application, ChangeKind, Claim, Cut, Error, Objective, Operator, Plan, Previous, Problem,
    Replanner, Resource, Settings, Sink, Site, SiteColumns, Sites, Source, Status, Stop, Violation, advise,
    check, site_options, solve, sweep,
};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any, prop_oneof};
use support::fleet::Dice;
use support::regions::{capped_draws, regional_draws};
use support::{assert_close, draws, holds, objective, paper_problem};

fn rates(problem: &Problem, factor: f64) -> Vec<f64> {
    problem.sites().iter().map(|site| site.rate * factor).collect()
}

/// Real-valued devices, which take a long search.
fn hard_problem() -> Problem {
    let devices: Vec<f64> =
        (1..=26).map(|site| (f64::from(site).powf(1.7) * 0.618).fract() * 8000.0).collect();
    paper_problem(&devices)
}

#[test]
fn each_step_is_the_solve_from_the_plan_before() {
    const MOVE_COST: f64 = 0.01;
    holds(300, 0.1, (draws(6, 1..=8), vec(0.3..1.5, 4)), |(draw, factors)| {
        let problem = draw.problem();
        let settings = Settings::default();
        let mut replanner = Replanner::new(problem.clone(), MOVE_COST).unwrap();
        for factor in factors {
            let before = replanner.plan().cloned();
            let mut alone = problem.clone().with_rates(rates(&problem, factor)).unwrap();
            if let Some(plan) = &before {
                alone = alone.with_previous(plan, MOVE_COST).unwrap();
            }
            let expected = solve(&alone, &settings).unwrap();
            let step = replanner.step(rates(&problem, factor), &settings).unwrap();
            assert_eq!(step.status, expected.status);
            if let Some(plan) = expected.solution.map(|solution| solution.plan).or(before) {
                assert_eq!(replanner.plan(), Some(&plan));
            }
        }
        assert_eq!(replanner.totals().steps, 4);
        replanner.totals().moves > 0
    });
}

#[test]
fn a_bad_reading_or_a_failed_solve_changes_nothing() {
    let problem =
        paper_problem(&[900.0, 500.0, 300.0]).into_builder().objective(Objective::Compute).build().unwrap();
    let settings = Settings::default();
    let [mut troubled, mut calm] = [(); 2].map(|()| Replanner::new(problem.clone(), 1e-4).unwrap());
    for factor in [1.0, 0.5, 1.1] {
        let before = format!("{:?}", troubled.problem().sites());
        for reading in [vec![1.0], vec![1.0, f64::NAN, 1.0], vec![1.0, 1.0, -1.0]] {
            assert!(troubled.step(reading, &settings).unwrap_err().is_bad_input());
        }
        assert!(troubled.step_with(vec![1.0; 3], &settings, |_, _| Err(Error::failed("no"))).is_err());
        assert_eq!(format!("{:?}", troubled.problem().sites()), before);
        let [found, expected] =
            [&mut troubled, &mut calm].map(|each| each.step(rates(&problem, factor), &settings));
        assert_eq!(found.unwrap(), expected.unwrap());
    }
    assert_eq!(troubled.totals(), calm.totals());
    assert!(calm.totals().moves > 0);
}

#[test]
fn a_search_can_be_cancelled_as_it_runs() {
    let mut settings = Settings::default();
    let canceller = settings.canceller();
    settings.listener = Some(Arc::new(move |_| canceller.cancel()));
    let outcome = solve(&hard_problem(), &settings).unwrap();
    assert_eq!((outcome.status, outcome.stopped), (Status::Feasible, Some(Stop::Interrupt)));
}

#[test]
fn each_point_of_a_sweep_is_the_solve_at_its_budget() {
    holds(200, 0.25, draws(6, 1..=8), |draw| {
        let problem = draw.problem();
        let mut told = 0;
        let swept = sweep(&problem, 4, &Settings::default(), |_, _, _| told += 1).unwrap();
        assert_eq!((swept.points.len(), told), (swept.budgets.len(), swept.budgets.len()));
        assert_eq!(swept.status, if swept.no_plan.is_some() { Status::Infeasible } else { Status::Optimal });
        for point in swept.points.iter().filter(|point| point.budget > 0.0) {
            let alone = problem.clone().into_builder().objective(Objective::Compute).bandwidth(point.budget);
            let outcome = solve(&alone.build().unwrap(), &Settings::default()).unwrap();
            assert_close(objective(&outcome), Some(point.figures.cru), 1e-9);
        }
        swept.points.len() == 4
    });
}

#[test]
fn a_cancelled_sweep_keeps_its_points_and_is_not_optimal() {
    let problem = paper_problem(&[900.0, 500.0, 300.0]);
    let mut settings = Settings::default();
    let canceller = settings.canceller();
    let swept = sweep(&problem, 5, &settings, |_, _, _| canceller.cancel()).unwrap();
    assert_eq!((swept.status, swept.points.len(), swept.budgets.len()), (Status::Feasible, 1, 5));
    assert!(sweep(&problem, 1, &Settings::default(), |_, _, _| {}).is_err());
}

#[test]
fn changes_group_the_sites_that_do_the_same() {
    let cut = |operators: &[usize]| Cut::from_iter(operators.iter().copied());
    let mut previous = Previous::new(5);
    previous.set(Some(cut(&[0, 1])), [0, 3]);
    previous.set(Some(cut(&[0, 2])), [1]);
    previous.set(None, [2]);
    let plan = Plan::new(vec![cut(&[0, 2])], [0; 5]).unwrap();
    let found = previous
        .changes(&plan)
        .into_iter()
        .map(|change| (change.kind, change.stop, change.start, change.sites));
    let expected = [
        (ChangeKind::Moved, cut(&[1]), cut(&[2]), vec![0, 3]),
        (ChangeKind::Replaced, cut(&[]), cut(&[0, 2]), vec![2]),
        (ChangeKind::Added, cut(&[]), cut(&[0, 2]), vec![4]),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(Previous::from(&plan).changes(&plan), []);
}

#[test]
fn advice_names_the_worst_site_and_what_is_at_stake() {
    let operators = [
        Operator::new("filter", ["in"]).selectivity(0.5).cost(10.0).speed(100.0),
        Operator::new("total", ["filter"]).selectivity(0.25).replicable(false),
    ];
    let application =
        Application::new([Source::new("in")], operators, [Sink::new("out", ["total"])]).unwrap();
    let mut columns = SiteColumns::new(&[50.0, 300.0, 200.0]);
    columns.cores = &[4.0; 3];
    columns.capacity = &[1000.0, 2000.0, 1000.0];
    let sites = Sites::from_columns(["a", "b", "c"], columns).unwrap();
    let builder = Problem::builder(application, sites).resource(Resource::Cpu).objective(Objective::Traffic);
    let problem = builder.build().unwrap();
    let plan = solve(&problem, &Settings::default()).unwrap().solution.unwrap().plan;
    let advice = advise(&problem, Some(&plan));
    assert!(matches!(advice[0], Advice::OutOfReach { least_traffic: 275.0, least_if_replicable: 68.75, .. }));
    assert!(matches!(
        advice[1],
        Advice::Overrun { resource: Resource::Memory, sites: 2, site: 2, used: 2000.0, .. }
    ));
    assert!(matches!(advice[2], Advice::NeedsParallelism { sites: 2, site: 1, operator: 0, cores: 3.0, .. }));
    assert_eq!(advise(&problem, None), advice[..1]);
}

#[test]
fn a_claim_is_proven_refuted_or_left_open() {
    let problem = paper_problem(&[900.0, 500.0, 300.0]);
    let search = Settings::default();
    let optimum = objective(&solve(&problem, &search).unwrap()).unwrap();
    assert_eq!(Claim::test(&problem, optimum, Some(optimum), None), Claim::Proven);
    assert_eq!(Claim::test(&problem, optimum, None, Some(&search)), Claim::Unchecked);
    assert_eq!(Claim::test(&problem, 1.01 * optimum, None, None), Claim::Unchecked);
    let refuted = Claim::test(&problem, 1.01 * optimum, None, Some(&search));
    assert!(matches!(refuted, Claim::False { better, .. } if better == optimum));
}

#[test]
fn columns_of_unequal_length_or_with_a_bad_figure_are_refused() {
    let fault = |names: &[&str], capacity: &[f64]| {
        let mut columns = SiteColumns::new(&[1.0, 2.0]);
        columns.capacity = capacity;
        Sites::from_columns(names, columns).unwrap_err().message
    };
    assert_eq!(fault(&["a", "b"], &[1.0]), "capacity has a length of 1, and rate of 2");
    assert_eq!(fault(&["a"], &[]), "name has a length of 1, and rate of 2");
    assert_eq!(fault(&["a", "b", "c"], &[]), "name has a length of more than 2, and rate of 2");
    assert!(fault(&["a", "b"], &[1.0, -1.0]).starts_with("site \"b\": capacity is -1"));
}

#[test]
fn columns_give_the_sites_that_a_list_does() {
    holds(300, 0.2, regional_draws(6, 1..=8), |problem| {
        let sites = problem.sites();
        let sources = problem.application().sources().len();
        let figures = |figure: fn(Site) -> Option<f64>| -> Vec<f64> {
            sites.iter().map(|site| figure(site).unwrap_or(f64::NAN)).collect()
        };
        let capacity = figures(|site| site.capacity);
        let cores = figures(|site| site.cores);
        let relative_speed = figures(|site| site.relative_speed);
        let uplink = figures(|site| site.uplink);
        let delay = figures(|site| site.delay);
        let price_per_gb = figures(|site| site.price_per_gb);
        let totals = figures(|site| site.rates.is_none().then_some(site.rate));
        let rates: Vec<f64> =
            sites.iter().flat_map(|site| site.rates.map_or(vec![f64::NAN; sources], Vec::from)).collect();
        let has: Vec<&[String]> = sites.iter().map(|site| site.has).collect();
        let region: Vec<Option<&str>> = sites.iter().map(|site| site.region).collect();

        let mut columns = SiteColumns::new(&totals);
        columns.capacity = &capacity;
        columns.cores = &cores;
        columns.relative_speed = &relative_speed;
        columns.uplink = &uplink;
        columns.delay = &delay;
        columns.price_per_gb = &price_per_gb;
        columns.rates = &rates;
        columns.has = &has;
        columns.region = &region;
        let named = Sites::from_columns(sites.iter().map(|site| site.name), columns).unwrap();
        assert!(named.iter().eq(sites.iter()));
        assert_eq!(named.has_source_rates(), sites.has_source_rates());
        for (index, mut site) in Sites::numbered(columns).unwrap().iter().enumerate() {
            assert_eq!(site.name, index.to_string());
            site.name = sites.name(index);
            assert_eq!(site, sites.at(index));
        }
        sites.has_source_rates()
    });
}

#[test]
fn a_bad_figure_among_a_fleet_s_columns_is_refused() {
    let fault = |change: &dyn Fn(&mut SiteColumns<'static>)| {
        let mut columns = SiteColumns::new(&[1.0, 2.0]);
        change(&mut columns);
        Sites::numbered(columns).unwrap_err().message
    };
    let spaced: &'static [&[String]] = Vec::leak(vec![&[][..], Vec::leak(vec!["a b".to_owned()])]);
    assert_eq!(fault(&|columns| columns.rates = &[1.0; 3]), "rates has a length of 3, and rate of 2");
    for message in [
        fault(&|columns| columns.rates = &[1.0, 1.0, 2.0, f64::NAN]),
        fault(&|columns| columns.rates = &[1.0, 1.0, 2.0, -1.0]),
        fault(&|columns| columns.price_per_gb = &[0.0, -1.0]),
        fault(&|columns| columns.has = spaced),
    ] {
        assert!(message.starts_with("site \"1\": "), "{message}");
    }
}

#[test]
fn a_score_is_what_the_checker_finds() {
    let problems = prop_oneof![
        regional_draws(6, 1..=8),
        capped_draws(3..=8),
        draws(6, 1..=8).prop_map(|draw| draw.problem())
    ];
    holds(900, 0.05, (problems, any::<u64>()), |(problem, seed)| {
        let mut dice = Dice::new(seed);
        let options = site_options(&problem).unwrap();
        let counts: Vec<usize> = (0..problem.sites().len()).map(|site| options.at(site).len()).collect();
        let mut validities = [false; 2];
        for _ in 0..8 {
            let picks: Vec<usize> =
                counts.iter().map(|&count| dice.between(0.0, count as f64) as usize).collect();
            if counts.contains(&0) {
                assert!(options.score(&problem, &picks).is_err());
                break;
            }
            let score = options.score(&problem, &picks).unwrap();
            let plan = options.picked(&picks).unwrap();
            let found = check(&problem, &plan).unwrap();
            assert_eq!(score.is_valid, found.violations.is_empty());
            assert_eq!(score.excess > 0.0, found.violations.iter().any(Violation::is_over_a_budget));
            assert_eq!(score.distinct_cuts, plan.placements().len());
            assert_close(Some(score.objective_value), Some(found.figures.objective_value), 1e-12);
            assert_close(Some(score.traffic), Some(found.figures.traffic), 1e-12);
            validities[usize::from(score.is_valid)] = true;
        }
        validities == [true; 2]
    });
}

#[test]
fn at_the_very_edge_of_the_budget_a_score_agrees_with_the_checker() {
    holds(200, 0.3, draws(6, 2..=8), |draw| {
        let problem = draw.problem();
        let picks = vec![0; problem.sites().len()];
        let score = site_options(&problem).unwrap().score(&problem, &picks);
        let Some(traffic) = score.ok().map(|score| score.traffic).filter(|&traffic| traffic > 0.0) else {
            return false;
        };
        let problem = problem.into_builder().objective(Objective::Compute);
        let mut budget = traffic / (1.0 + 1e-12) * (1.0 - 8.0 * f64::EPSILON);
        let mut validities = [false; 2];
        for _ in 0..32 {
            budget = budget.next_up();
            let problem = problem.clone().bandwidth(budget).build().unwrap();
            let options = site_options(&problem).unwrap();
            let is_valid = check(&problem, &options.picked(&picks).unwrap()).unwrap().violations.is_empty();
            assert_eq!(options.score(&problem, &picks).unwrap().is_valid, is_valid);
            validities[usize::from(is_valid)] = true;
        }
        validities == [true; 2]
    });
}

#[test]
fn a_poll_stops_a_search_as_the_interrupt_does() {
    let mut settings = Settings::default();
    settings.poll = Some(Arc::new(|| true));
    assert_eq!(solve(&hard_problem(), &settings).unwrap().stopped, Some(Stop::Interrupt));
}
