//! Certificates prove what is true, and no forgery proves what is false.

mod support;

use std::time::Duration;

use fogcut_checker::Effort;
use fogcut_formats::certificate::{Claimed, check, check_packing, check_within};
use fogcut_generators::{Family, Recipe};
use fogcut_solver::knapsack::Knapsack;
use fogcut_solver::{Algorithm, Certificate, Outcome, Problem, Settings, Status, solve};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use support::fleet::fleet_draws;
use support::regions::{capped_draws, regional_draws};
use support::{draws, fleet_reference, holds, objective, regions_reference, run};

/// A claim this far above the optimum is false, with room for brute force's own rounding.
const TOO_HIGH: f64 = 1.0 + 2e-9;

fn certifying(algorithm: Algorithm) -> Settings {
    let mut settings = Settings::from(algorithm);
    settings.certify = true;
    settings
}

#[track_caller]
fn certified(problem: &Problem, settings: &Settings) -> (Outcome, Certificate) {
    let outcome = solve(problem, settings).unwrap();
    let certificate = outcome.certificate.clone().unwrap();
    check(problem, Claimed::by(&outcome).unwrap(), &certificate).unwrap();
    (outcome, without_its_bound(certificate))
}

/// A claim beyond the bound that a certificate states is refused at once, which would leave the checker untested.
fn without_its_bound(certificate: Certificate) -> Certificate {
    Certificate { bound: None, ..certificate }
}

/// A false claim can leave a long search, so this gives up early.
fn passes(problem: &Problem, claimed: Claimed, certificate: &Certificate) -> bool {
    check_within(problem, claimed, certificate, &Effort::new(300_000, 1 << 20)).is_ok()
}

fn brute_force(problem: &Problem) -> Option<f64> {
    match problem.max_cuts() {
        Some(_) => regions_reference::capped_optimum(problem),
        None if problem.regions().is_empty() => fleet_reference::optimum(problem),
        None => regions_reference::optimum(problem),
    }
}

fn any_problem() -> impl Strategy<Value = Problem> {
    prop_oneof![
        draws(6, 1..=9).prop_map(|draw| draw.problem()),
        fleet_draws(6, 1..=8).prop_map(|draw| draw.problem()),
        regional_draws(5, 3..=9),
        capped_draws(3..=8),
    ]
}

/// The pointer to each value in a document.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    let elements =
        value.as_array().into_iter().flatten().enumerate().map(|(index, each)| (index.to_string(), each));
    members.chain(elements).for_each(|(step, inner)| pointers(inner, format!("{own}/{step}"), all));
    all.push(own);
}

fn stand_ins(value: &Value) -> Vec<Value> {
    let mut others = vec![Value::Null];
    if let Some(whole) = value.as_i64() {
        others.extend([0, whole - 1, whole + 1, -whole, i32::MAX.into(), i64::MAX].map(Value::from));
    } else if let Some(real) = value.as_f64() {
        others.extend(
            [0.0, -real, 0.5 * real, 1.001 * real, 2.0 * real, 1e190, 1e308, 1e-308].map(Value::from),
        );
    } else if let Some(list @ [_, ..]) = value.as_array().map(Vec::as_slice) {
        let reversed = Vec::from_iter(list.iter().rev());
        others.extend([
            json!([]),
            json!(list[1..]),
            json!(list[..list.len() - 1]),
            json!(reversed),
            json!([list, list].concat()),
        ]);
    }
    others
}

/// The certificate itself, and then with each field changed in several ways. Of a long one, about `most` fields are.
fn forgeries(certificate: &Certificate, most: usize) -> Vec<Certificate> {
    let genuine = json!(certificate.proof);
    let mut all = Vec::new();
    pointers(&genuine, String::new(), &mut all);
    let mut forged = vec![certificate.clone()];
    for pointer in all.iter().step_by(all.len().div_ceil(most)) {
        for other in stand_ins(genuine.pointer(pointer).unwrap()) {
            let mut changed = genuine.clone();
            *changed.pointer_mut(pointer).unwrap() = other;
            forged
                .extend(serde_json::from_value(changed).ok().map(|proof| Certificate { bound: None, proof }));
        }
    }
    forged
}

#[track_caller]
fn assert_no_forgery_passes(problem: &Problem, optimum: f64, certificate: &Certificate, most: usize) {
    for forged in forgeries(certificate, most) {
        for claimed in [Claimed::Bound(optimum * TOO_HIGH + 1e-200), Claimed::NoPlan] {
            assert!(!passes(problem, claimed, &forged), "{forged:?}");
        }
    }
}

#[test]
fn every_optimum_is_certified_and_no_higher_bound_is() {
    holds(6000, 0.4, any_problem(), |problem| {
        let (outcome, certificate) = certified(&problem, &certifying(Algorithm::Exact));
        let optimum = brute_force(&problem);
        assert_eq!(outcome.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
        let Some(optimum) = optimum else { return false };
        assert!(check(&problem, Claimed::Bound(optimum * TOO_HIGH + 1e-200), &certificate).is_err());
        true
    });
}

#[test]
fn no_change_to_a_field_proves_a_false_bound() {
    holds(400, 0.4, any_problem(), |problem| {
        let Some(optimum) = brute_force(&problem) else { return false };
        assert_no_forgery_passes(
            &problem,
            optimum,
            &certified(&problem, &certifying(Algorithm::Exact)).1,
            60,
        );
        true
    });
}

#[test]
fn a_worse_plan_is_refused() {
    holds(2000, 0.1, any_problem(), |problem| {
        let (outcome, certificate) = certified(&problem, &certifying(Algorithm::Exact));
        let others = [Algorithm::Cloud, Algorithm::MinCut, Algorithm::SooKnapsack].into_iter();
        let others = others.filter_map(|algorithm| solve(&problem, &algorithm.into()).ok()?.solution);
        let is_worse = |value: f64| objective(&outcome).is_some_and(|optimum| value > optimum * TOO_HIGH);
        let worse = Vec::from_iter(others.filter(|other| is_worse(other.figures.objective_value)));
        assert!(
            worse.iter().all(|worse| check(&problem, Claimed::Optimal(&worse.plan), &certificate).is_err())
        );
        !worse.is_empty()
    });
}

#[test]
fn on_a_changed_problem_a_plan_passes_only_if_it_is_still_optimal() {
    holds(3000, 0.15, (any_problem(), 0.7..1.4_f64, any::<bool>()), |(problem, factor, changes_headroom)| {
        let (outcome, certificate) = certified(&problem, &certifying(Algorithm::Exact));
        let builder = problem.clone().into_builder();
        let changed = match changes_headroom {
            true => builder.headroom((factor - 1.0).max(0.0)),
            false => builder.bandwidth(problem.bandwidth().map(|budget| budget * factor)),
        };
        let changed = changed.build().unwrap();
        let optimum = brute_force(&changed);
        let is_true = outcome.solution.as_ref().map_or(optimum.is_none(), |solution| {
            let found = fogcut_solver::check(&changed, &solution.plan).unwrap();
            found.violations.is_empty() && found.figures.objective_value <= optimum.unwrap() * TOO_HIGH
        });
        assert!(is_true || check(&changed, Claimed::by(&outcome).unwrap(), &certificate).is_err());
        !is_true
    });
}

#[test]
fn the_bound_of_a_stopped_search_or_of_soo_knapsack_is_certified() {
    let mut at_once = certifying(Algorithm::Exact);
    at_once.time_limit = Some(Duration::ZERO);
    let mut loose = certifying(Algorithm::Exact);
    loose.gap = 0.02;
    let mut cramped = certifying(Algorithm::Exact);
    cramped.memory_limit = 4096;
    holds(1500, 0.1, any_problem(), |problem| {
        let mut is_unproven = false;
        for settings in [&at_once, &loose, &cramped, &certifying(Algorithm::SooKnapsack)] {
            if Claimed::by(&solve(&problem, settings).unwrap()).is_some() {
                is_unproven |= certified(&problem, settings).0.status == Status::Feasible;
            }
        }
        is_unproven
    });
}

#[test]
fn natural_fleets_need_every_kind_of_hint_and_no_forgery_of_one_passes() {
    let mut unseen =
        vec!["\"count\"", "\"item\"", "\"ranks\"", "\"lattice\"", "\"less\"", "\"enumerate\"", "\"moves\""];
    for seed in 1..=400 {
        let sites = if seed % 40 == 0 { 20_000 } else { 30 + 7 * (seed as usize % 40) };
        let problem = Recipe::new(Family::Natural, sites, seed).generate().unwrap().posed().unwrap();
        let (outcome, certificate) = certified(&problem, &certifying(Algorithm::Exact));
        assert_eq!(outcome.statistics, run(&problem, Algorithm::Exact).statistics, "seed {seed}");
        let optimum = objective(&outcome).unwrap();
        assert!(!passes(&problem, Claimed::Bound(optimum * TOO_HIGH), &certificate), "seed {seed}");

        let text = json!(certificate.proof).to_string();
        if unseen.extract_if(.., |key| text.contains(*key)).count() > 0 {
            assert_no_forgery_passes(&problem, optimum, &certificate, 60);
        }
    }
    assert_eq!(unseen, [""; 0]);
}

#[test]
fn a_knapsacks_best_profit_is_certified_and_no_lower_one_is() {
    let item = (0..1000_u64, 0..30_u64, 1..4_u64)
        .prop_map(|(weight, bonus, unit)| (unit * (weight + bonus), weight));
    let scales = prop_oneof![Just(1_u64), Just(6), Just(1 << 34)];
    holds(2000, 0.4, (vec(vec(item, 1..5), 1..30), 0.2..0.8, scales), |(classes, fullness, scale)| {
        let mut knapsack = Knapsack::new((fullness * 1000.0 * (scale * classes.len() as u64) as f64) as u64);
        for class in classes {
            knapsack
                .push_class(class.into_iter().map(|(profit, weight)| (scale * profit, scale * weight)))
                .unwrap();
        }
        let (packing, certificate) = knapsack.solve_certified(&Settings::default()).unwrap();
        let profit = packing.map(|packing| packing.profit);
        check_packing(&knapsack, profit, &certificate).unwrap();
        let Some(profit @ 1..) = profit else { return false };
        assert!(check_packing(&knapsack, Some(profit - 1), &without_its_bound(certificate)).is_err());
        true
    });
}
