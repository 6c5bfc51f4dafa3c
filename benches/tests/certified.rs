//! The built-in suites' optima are certified.

use std::collections::HashMap;

use fogcut_benches::Suite;
use fogcut_formats::certificate::{Claimed, check};
use fogcut_generators::Recipe;
use fogcut_solver::{OPTIMAL_GAP, Settings, solve};
use rayon::prelude::*;

/// The instance's certified optimum, or `None` if it is certified to have no plan.
fn certified_optimum(name: &str, recipe: &Recipe) -> Option<f64> {
    let problem = recipe.generate().unwrap().problem;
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
        let recipes = Vec::from_iter(suite.recipes());
        assert!(recipes.len() > 20);
        recipes.into_par_iter().for_each(|(name, recipe)| _ = certified_optimum(name, recipe));
    }
}

#[test]
fn the_best_known_values_that_are_proven_are_certified_and_say_so() {
    let table = csv::Reader::from_reader(&include_bytes!("../suites/standard-best.csv")[..]);
    let rows = table.into_deserialize::<(String, f64, f64, bool)>().map(Result::unwrap);
    let known: HashMap<_, _> =
        rows.map(|(name, best, bound, is_certified)| (name, (best, bound, is_certified))).collect();
    let suite = Suite::open("standard").unwrap();
    let recipes = Vec::from_iter(suite.recipes());
    assert_eq!(recipes.len(), known.len());
    recipes.into_par_iter().for_each(|(name, recipe)| {
        let (best, bound, is_certified) = known[name];
        assert_eq!(is_certified, best - bound <= OPTIMAL_GAP * best, "{name}");
        if is_certified {
            let optimum = certified_optimum(name, recipe).unwrap();
            assert!((optimum - best).abs() <= OPTIMAL_GAP * best, "{name}: {optimum} is not {best}");
        }
    });
}
