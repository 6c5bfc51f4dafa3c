//! Each family has the properties that its name promises.

use std::collections::HashSet;

use fogcut_generators::{Family, Instance, PAPER_DEVICE_RATE, Recipe, Shape, hourly_trace};
use fogcut_solver::{Algorithm, Objective, Problem, Settings, Status, frontier, solve};

fn objective(problem: &Problem, algorithm: Algorithm) -> f64 {
    solve(problem, &Settings::from(algorithm)).unwrap().solution.unwrap().figures.objective_value
}

#[test]
fn the_papers_families_keep_their_equilibrium_at_any_size() {
    for (family, ratio, devices_a_site) in
        [(Family::PaperWorst, 0.368, 4000.0), (Family::PaperBest, 0.023, 40_000.0 / 30.0)]
    {
        for sites in [family.default_sites(), 3000] {
            let instance = Recipe::new(family, sites, 5).generate().unwrap();
            let devices: Vec<f64> =
                instance.problem.sites().iter().map(|site| site.rate / PAPER_DEVICE_RATE).collect();
            assert!((instance.equilibrium.unwrap() - ratio).abs() < 5e-4);
            assert!(devices.iter().all(|count| count.fract() == 0.0));
            assert_eq!(devices.iter().sum::<f64>(), (devices_a_site * sites as f64).round());
        }
    }
    let mut recipe = Recipe::new(Family::PaperWorst, 10, 1);
    recipe.equilibrium = Some(0.1);
    assert!((recipe.generate().unwrap().equilibrium.unwrap() - 0.1).abs() < 1e-6);
}

#[test]
fn a_tightness_above_zero_binds_and_leaves_a_plan() {
    for &family in Family::ALL.iter().filter(|&&family| family != Family::Wide) {
        for (seed, tightness) in [(1, 0.05), (2, 0.5), (3, 1.0)] {
            let mut recipe = Recipe::new(family, 40, seed);
            recipe.tightness = Some(tightness);
            let instance = recipe.generate().unwrap();
            let solution = solve(&instance.posed().unwrap(), &Settings::default()).unwrap().solution.unwrap();
            // A region or the cap can hold the traffic below the budget, and then it is the one that binds.
            let mut prices = solution.price.iter().chain(&solution.region_prices);
            let is_at_the_cap = instance.problem.max_cuts() == Some(solution.plan.placements().len());
            assert!(
                instance.binds && (is_at_the_cap || prices.any(|&price| price > 0.0)),
                "{family:?} at {tightness}"
            );
        }
    }
}

#[test]
fn mixed_has_eight_frontier_cuts_and_wide_has_thousands() {
    let cuts =
        |family, seed| frontier(&Recipe::new(family, 3, seed).generate().unwrap().problem).unwrap().len();
    assert!((1..40).all(|seed| cuts(Family::Mixed, seed) >= 8));
    assert!(cuts(Family::Wide, 1) > 2000);
}

#[test]
fn every_shape_solves_and_a_published_one_marks_its_guesses() {
    for shape in Shape::all().filter(|&shape| shape != Shape::BRANCHES) {
        let mut recipe = Recipe::new(Family::Mixed, 10, 1);
        recipe.shape = Some(shape);
        let problem = recipe.generate().unwrap().problem;
        assert_eq!(solve(&problem, &Settings::default()).unwrap().status, Status::Optimal, "{shape:?}");
        assert!(
            problem
                .application()
                .operators()
                .iter()
                .all(|operator| operator.assumed.is_empty() == shape.credit().is_none())
        );
    }
}

#[test]
fn the_trap_costs_soo_a_factor_that_grows_with_the_sites() {
    for sites in [10, 200] {
        let problem = Recipe::new(Family::SooTrap, sites, 1).generate().unwrap().problem;
        assert!(
            objective(&problem, Algorithm::Soo) > 0.7 * sites as f64 * objective(&problem, Algorithm::Exact)
        );
    }
}

#[test]
fn a_trace_peaks_in_the_evening_and_moves_load_between_sites() {
    let problem = Recipe::new(Family::PaperWorst, 200, 1).generate().unwrap().problem;
    let days: Vec<Vec<f64>> = hourly_trace(problem.sites(), 1).take(48).map(|step| step.rates).collect();
    let total = |hour: usize| days[hour].iter().sum::<f64>();
    assert!(total(18) > 2.5 * total(6) && (total(42) / total(18) - 1.0).abs() < 0.01);
    assert!(days[18].iter().zip(&days[42]).any(|(a, b)| (a / b - 1.0).abs() > 0.05));
}

#[test]
fn natural_fleets_vary_in_every_trait_and_have_a_plan() {
    let instances: Vec<_> =
        (1..=200).map(|seed| Recipe::new(Family::Natural, 20, seed).generate().unwrap()).collect();
    let count = |has: fn(&Instance) -> bool| instances.iter().filter(|instance| has(instance)).count();
    assert!((80..=120).contains(&count(|instance| instance.replanning.is_some())));
    assert!((30..=70).contains(&count(|instance| instance.headroom > 0.0)));
    assert!((80..=120).contains(&count(|instance| instance.problem.objective() == Objective::Ru)));
    assert!(count(|instance| instance.problem.sites().iter().any(|site| site.rate.fract() != 0.0)) > 40);
    assert!(count(|instance| instance.binds) > 190);
    for instance in &instances {
        let memories: HashSet<u64> =
            instance.problem.sites().iter().map(|site| site.capacity.unwrap() as u64).collect();
        assert!(memories.len() <= 3);
        assert!(objective(&instance.posed().unwrap(), Algorithm::MinCut).is_finite());
    }
}

#[test]
fn a_loose_cap_on_few_sites_in_full_regions_is_proven_in_few_nodes() {
    // With the Lagrangian bound alone, each of these takes thousands.
    const MOST_NODES: usize = 1000;
    for seed in 1..=8 {
        let mut recipe = Recipe::new(Family::Regional, 80, seed);
        recipe.regions = Some(8);
        recipe.levels = Some(1);
        let problem = recipe.generate().unwrap().problem.into_builder().max_cuts(10).build().unwrap();
        let outcome = solve(&problem, &Settings::default()).unwrap();
        assert_eq!(outcome.status, Status::Optimal);
        assert!(outcome.statistics.unwrap().nodes <= MOST_NODES, "seed {seed}");
    }
}
