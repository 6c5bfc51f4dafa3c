//! `exact` against exact rational arithmetic, on problems that are built to defeat rounding.
//!
//! `FOGCUT_SOUNDNESS_CASES=1000000` runs that many in place of the usual few thousand.

mod dyadic;
mod lopsided;
mod model;

use dyadic::exact;
use fogcut_formats::certificate::{self, Claimed};
use fogcut_solver::{Certificate, OPTIMAL_GAP, Outcome, Settings, Status, certified_bound, check, solve};
use lopsided::Case;
use model::Model;

const CASES: u64 = 6000;
/// Limits hold within 1e-12. Rounding in the figures themselves decides an amount between these two.
const SURELY_LEGAL: f64 = 0.99e-12;
const POSSIBLY_LEGAL: f64 = 1.01e-12;
/// More than a certificate's checker rounds by.
const ROUNDING: f64 = 5e-14;

fn assert_sound(Case { problem, marginal_plan }: &Case, outcome: &Outcome) {
    let model = Model::new(problem);
    let optimum = model.optimum(SURELY_LEGAL);
    let marginal = check(problem, marginal_plan).unwrap();
    let Some(solution) = &outcome.solution else {
        assert_eq!(outcome.status, Status::Infeasible);
        assert!(optimum.is_none(), "there is a plan");
        assert!(!marginal.violations.is_empty(), "the checker accepts a plan");
        return;
    };
    assert_eq!((outcome.status, outcome.stopped), (Status::Optimal, None));
    let objective = model.objective(&solution.plan, POSSIBLY_LEGAL).expect("the plan is legal");
    let bound = model.scaled(solution.lower_bound.unwrap());
    let by_price = model.scaled(certified_bound(problem, solution.price.unwrap()).unwrap());
    assert!(objective.clone() * &exact(1.0 - OPTIMAL_GAP) <= bound, "the gap is not as claimed");

    // Whatever the checker accepts is a plan, even between the two tolerances.
    let accepted =
        marginal.violations.is_empty().then(|| model.objective(marginal_plan, POSSIBLY_LEGAL).unwrap());
    for value in [optimum, accepted, Some(objective)].into_iter().flatten() {
        assert!(bound <= value, "the bound is above a plan");
        assert!(by_price <= value, "the price's bound is above a plan");
    }
}

#[test]
fn lopsided_problems_are_proven_and_right() {
    let cases = std::env::var("FOGCUT_SOUNDNESS_CASES").map_or(CASES, |text| text.parse().unwrap());
    let mut infeasible = 0;
    let mut centred_again = 0;
    for seed in 0..cases {
        let case = lopsided::case(seed);
        let attempt = std::panic::catch_unwind(|| {
            let outcome = solve(&case.problem, &Settings::default()).unwrap();
            assert_sound(&case, &outcome);
            outcome
        });
        let outcome = attempt.unwrap_or_else(|_| panic!("seed {seed}: {:?}", case.problem));
        infeasible += u64::from(outcome.status == Status::Infeasible);
        centred_again += u64::from(outcome.statistics.is_some_and(|search| search.linear_programs > 0));
    }
    println!("{cases} cases: {infeasible} infeasible, and {centred_again} that needed the tree");
    assert!((cases / 100..cases / 2).contains(&infeasible) && centred_again > cases / 200);
}

#[test]
fn the_checker_proves_nothing_false_of_lopsided_problems_and_all_that_rounding_leaves_clear() {
    let mut settings = Settings::default();
    settings.certify = true;
    let mut proven = 0;
    for seed in 0..CASES {
        let problem = lopsided::case(seed).problem;
        let outcome = solve(&problem, &settings).unwrap();
        let hints = Certificate { bound: None, ..outcome.certificate.clone().unwrap() };
        let prove = |claimed| certificate::check(&problem, claimed, &hints);
        let model = Model::new(&problem);
        let optimum = model.optimum(SURELY_LEGAL);
        let bound = prove(Claimed::by(&outcome).unwrap());
        // Rounding hides a plan that misses a limit by a few bits, and the checker must allow for it.
        let is_clear_cut = model.optimum(POSSIBLY_LEGAL + ROUNDING) == model.optimum(SURELY_LEGAL - ROUNDING);
        assert!(bound.is_ok() || !is_clear_cut, "seed {seed}");
        proven += u64::from(bound.is_ok());
        let higher =
            outcome.solution.as_ref().map(|solution| solution.figures.objective_value * (1.0 + 2e-9));
        for bound in bound.into_iter().chain(higher.and_then(|bound| prove(Claimed::Bound(bound)).ok())) {
            let is_true = |optimum| bound.is_finite() && model.scaled(bound) <= optimum;
            assert!(optimum.clone().is_none_or(is_true), "seed {seed}");
        }
    }
    println!("{proven} of {CASES} are certified");
    assert!(proven > CASES / 2);
}
