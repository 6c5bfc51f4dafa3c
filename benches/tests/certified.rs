//! The built-in suites' optima are certified.

use std::collections::HashMap;

use fogcut_benches::{Listed, Suite};
use fogcut_formats::certificate::{Claimed, check};
use fogcut_solver::{OPTIMAL_GAP, Settings, solve};
use rayon::prelude::*;

/// The instance's certified optimum, or `None` if it is certified to have no plan.
fn certified_optimum(suite: &Suite, name: &str) -> Option<f64> {
    let problem = suite.problem(name).unwrap().problem;
    let mut settings = Settings::default();
    settings.certify = true;
    let outcome = solve(&problem, &settings).unwrap();
    let solution = outcome.solution.as_ref();
    let claimed = solution.map_or(Claimed::NoPlan, |solution| Claimed::Optimal(&solution.plan));
    check(&problem, claimed, outcome.certificate.as_ref().unwrap())
        .unwrap_or_else(|why| panic!("{name}: {why}"));
    solution.map(|solution| solution.figures.objective_value)
}

#[test]
fn every_instance_of_the_other_suites_is_certified() {
    for suite in ["quick", "paper", "scaling"] {
        let suite = Suite::open(suite).unwrap();
        let instances = suite.listed().unwrap();
        assert!(instances.len() > 20);
        instances.par_iter().for_each(|instance| _ = certified_optimum(&suite, instance.name));
    }
}

fn assert_certified_as_stated(suite: &str, table: &str) {
    let table = csv::Reader::from_reader(table.as_bytes());
    let rows = table.into_deserialize::<(String, f64, f64, bool)>().map(Result::unwrap);
    let is_certified: HashMap<_, _> = rows.map(|(name, _, _, is_certified)| (name, is_certified)).collect();
    let suite = Suite::open(suite).unwrap();
    let instances = suite.listed().unwrap();
    assert_eq!(instances.len(), is_certified.len());
    instances.par_iter().for_each(|Listed { name, best_known, best_bound, .. }| {
        let (best, bound) = best_known.zip(*best_bound).unwrap();
        assert_eq!(is_certified[*name], best - bound <= OPTIMAL_GAP * best, "{name}");
        if is_certified[*name] {
            let optimum = certified_optimum(&suite, name).unwrap();
            assert!((optimum - best).abs() <= OPTIMAL_GAP * best, "{name}: {optimum} is not {best}");
        }
    });
}

#[test]
fn the_best_known_values_that_are_proven_are_certified_and_say_so() {
    assert_certified_as_stated("standard", include_str!("../suites/standard-best.csv"));
    assert_certified_as_stated("standard-2", include_str!("../suites/standard-2-best.csv"));
}
