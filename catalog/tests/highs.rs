//! HiGHS, brute force and the built-in algorithms check one another.
#![cfg(feature = "highs")]

#[path = "../../solver/tests/support/mod.rs"]
mod support;

use fogcut_catalog::Solver;
use fogcut_solver::{Algorithm, Objective, Outcome, Previous, Problem, Settings, Status};
use proptest::prelude::*;
use support::fleet::fleet_draws;
use support::fleet_reference;
use support::{assert_at_most, assert_close, binds, draws, holds, objective, reference, run};

fn both(problem: &Problem) -> [Outcome; 2] {
    [Solver::Highs, Solver::HighsCuts].map(|solver| solver.solve(problem, &Settings::default()).unwrap())
}

#[test]
fn exact_brute_force_and_highs_agree() {
    holds(250, 0.4, draws(6, 1..=7), |draw| {
        let problem = draw.problem();
        let (exact, optimum) = (run(&problem, Algorithm::Exact), reference::optimum(&problem));
        assert_close(objective(&exact), optimum, 1e-9);
        for outcome in both(&problem) {
            assert_close(objective(&outcome), optimum, 1e-9);
            assert_eq!(outcome.status, exact.status);
            if problem.objective() == Objective::Traffic {
                let cru = |outcome: &Outcome| outcome.solution.as_ref().map(|solution| solution.figures.cru);
                assert_close(cru(&outcome), cru(&exact), 1e-9);
            }
        }
        binds(&exact)
    });
}

#[test]
fn the_heuristics_and_their_bounds_enclose_the_ilp() {
    holds(60, 0.35, draws(6, 8..=20), |draw| {
        let problem = draw.problem();
        let Some(optimum) = objective(&Solver::Highs.solve(&problem, &Settings::default()).unwrap()) else {
            return false;
        };
        let knapsack = run(&problem, Algorithm::SooKnapsack);
        assert_at_most(knapsack.solution.as_ref().unwrap().lower_bound.unwrap(), optimum);
        assert_at_most(optimum * (1.0 - 1e-9), objective(&knapsack).unwrap());
        assert_at_most(optimum * (1.0 - 1e-9), objective(&run(&problem, Algorithm::Soo)).unwrap());
        binds(&knapsack)
    });
}

#[test]
fn sizes_and_weights_may_be_of_any_scale() {
    holds(40, 0.3, (draws(5, 2..=6), prop_oneof![Just(1e-9), Just(1e12)]), |(mut draw, scale)| {
        draw.objective = Objective::Ru;
        let problem = draw.problem();
        let exact = run(&problem, Algorithm::Exact);
        for outcome in both(&draw.with_budget(scale, problem.bandwidth().unwrap())) {
            assert_close(objective(&outcome), objective(&exact), 1e-9);
        }
        for outcome in both(
            &problem
                .into_builder()
                .compute_weight(draw.compute_weight * scale)
                .network_weight(scale)
                .build()
                .unwrap(),
        ) {
            assert_close(objective(&outcome).map(|ru| ru / scale), objective(&exact), 1e-9);
        }
        binds(&exact)
    });
}

#[test]
fn highs_replans_too() {
    holds(60, 0.5, (draws(5, 2..=6), 0.0..0.1), |(draw, move_cost)| {
        let problem = draw.problem();
        let (legal, mut previous) = (reference::legal_cuts(&problem), Previous::new(draw.sites.len()));
        (1..draw.sites.len())
            .for_each(|site| previous.set(legal.get(site).map(|entry| entry.0.clone()), [site]));
        let problem = problem.with_previous(previous, move_cost).unwrap();
        let outcomes = both(&problem);
        outcomes
            .iter()
            .for_each(|outcome| assert_close(objective(outcome), reference::optimum(&problem), 1e-9));
        outcomes[0].status == Status::Optimal
    });
}

#[test]
fn both_models_prove_the_optimum_of_unequal_fleets() {
    // Without a deadline, the model by operators shares nothing with the sites' options.
    holds(400, 0.1, fleet_draws(6, 1..=6), |draw| {
        let problem = draw.problem();
        let optimum = fleet_reference::optimum(&problem);
        for outcome in both(&problem) {
            assert_close(objective(&outcome), optimum, 1e-9);
            assert_eq!(outcome.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
        }
        !problem.application().has_deadlines() && binds(&run(&problem, Algorithm::Exact))
    });
}

#[test]
fn both_models_prove_the_optimum_with_regions() {
    holds(150, 0.2, support::regions::regional_draws(5, 3..=7), |problem| {
        let optimum = support::regions_reference::optimum(&problem);
        both(&problem).iter().for_each(|outcome| assert_close(objective(outcome), optimum, 1e-9));
        optimum > fleet_reference::optimum(&problem).map(|free| free * (1.0 + 1e-9))
    });
}

#[test]
fn both_models_prove_the_optimum_under_a_cap() {
    holds(120, 0.1, support::regions::capped_draws(3..=7), |problem| {
        let optimum = support::regions_reference::capped_optimum(&problem);
        both(&problem).iter().for_each(|outcome| assert_close(objective(outcome), optimum, 1e-9));
        optimum > support::regions_reference::optimum(&problem).map(|free| free * (1.0 + 1e-9))
    });
}
