//! What `standard-2` promises of its instances.

use std::collections::HashSet;

use fogcut_benches::{Listed, Suite};
use fogcut_solver::{Algorithm, Horizon, OPTIMAL_GAP, Problem, Replanner, Settings, site_options, solve};
use rayon::prelude::*;

/// A Lagrangian greedy's objective, or its total over a trace.
fn greedy(suite: &Suite, instance: &Listed, problem: Problem) -> f64 {
    let settings = Settings::from(Algorithm::SooKnapsack);
    let Some(move_cost) = instance.move_cost else {
        return solve(&problem, &settings).unwrap().solution.unwrap().figures.objective_value;
    };
    let mut replanner = Replanner::new(problem, move_cost).unwrap();
    for step in suite.steps(instance.name).unwrap() {
        assert!(replanner.step(step.rates, &settings).unwrap().status.has_legal_plan(), "{}", instance.name);
    }
    replanner.totals().total_objective(move_cost)
}

#[test]
fn its_instances_differ_leave_much_to_decide_and_defeat_a_greedy() {
    let suite = Suite::open("standard-2").unwrap();
    let instances = suite.listed().unwrap();
    let gap_of_the_greedy = |instance: &Listed| {
        let problem = suite.problem(instance.name).unwrap().problem;
        let options = site_options(&problem).unwrap();
        let sites = problem.sites().len();
        let with_a_choice = (0..sites).filter(|&site| options.at(site).len() > 1).count();
        assert!(3 * with_a_choice >= sites, "{}: {with_a_choice} sites have a choice", instance.name);
        let cheapest =
            |site| (0..).zip(options.at(site)).min_by(|a, b| a.1.cost.total_cmp(&b.1.cost)).unwrap().0;
        let free = options.score(&problem, &Vec::from_iter((0..sites).map(cheapest))).unwrap();
        assert!(!free.is_valid, "{}: no shared limit binds", instance.name);
        greedy(&suite, instance, problem) / instance.best_known.unwrap() - 1.0
    };
    let gaps: Vec<f64> = instances.par_iter().map(gap_of_the_greedy).collect();
    assert!(gaps.iter().all(|&gap| gap >= -OPTIMAL_GAP));
    assert!(2 * gaps.iter().filter(|&&gap| gap > 1e-3).count() >= gaps.len());

    // Two instances that were the same problem would have the same best value.
    let values: HashSet<String> =
        instances.iter().map(|each| format!("{:.7e}", each.best_known.unwrap())).collect();
    assert_eq!(values.len(), instances.len());
    let is_open = |each: &&Listed| each.best_bound.unwrap() < each.best_known.unwrap() * (1.0 - OPTIMAL_GAP);
    assert!(instances.iter().filter(|each| each.move_cost.is_none()).filter(is_open).count() >= 10);
}

#[test]
fn its_traces_have_their_best_known_totals_and_bounds_in_hindsight() {
    let suite = Suite::open("standard-2").unwrap();
    suite.listed().unwrap().par_iter().for_each(|instance| {
        let Some(move_cost) = instance.move_cost else { return };
        let mut horizon = Horizon::new(suite.problem(instance.name).unwrap().problem);
        suite
            .steps(instance.name)
            .unwrap()
            .into_iter()
            .for_each(|step| horizon.push(step.rates, None).unwrap());
        let found = horizon.solve(move_cost, &[], &Settings::default()).unwrap();
        assert!(found.objective_value <= instance.best_known.unwrap() * (1.0 + 1e-6), "{}", instance.name);
        assert!(found.lower_bound >= instance.best_bound.unwrap() * (1.0 - 1e-6), "{}", instance.name);
    });
}
