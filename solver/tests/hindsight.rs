//! Plans for a whole trace, against brute force.

mod support;

use std::cell::Cell;

use fogcut_generators::{Family, Recipe, hourly_trace};
use fogcut_solver::{ErrorKind, Hindsight, Horizon, Plan, Problem, Replanner, Settings, check};
use proptest::prelude::*;
use support::fleet::fleet_draws;
use support::fleet_reference::legal_cuts;
use support::regions::{capped_draws, regional_draws};
use support::{assert_at_most, assert_close, draws, holds, paper_problem};

/// Brute force tries every pair of plans at every step.
const MOST_PLANS: usize = 300;

/// For each step, a factor on each source's rate at each site in turn, and a move cost as a part of a step's objective.
fn traces() -> impl Strategy<Value = (Vec<Vec<f64>>, f64)> {
    let factor = prop_oneof![1 => Just(0.0), 6 => 0.2..1.05];
    let move_cost = prop_oneof![Just(0.0), 0.001..0.05, 0.05..1.0];
    (prop::collection::vec(prop::collection::vec(factor, 16), 1..=5), move_cost)
}

fn source_rates(problem: &Problem) -> Vec<f64> {
    (0..problem.sites().len()).flat_map(|site| problem.source_rates([site])).collect()
}

fn under(problem: &Problem, factors: &[f64]) -> Problem {
    let scaled = |rates: Vec<f64>| {
        rates.iter().zip(factors.iter().cycle()).map(|(rate, factor)| rate * factor).collect()
    };
    let stepped = if problem.is_plain() {
        problem.clone().with_rates(scaled(problem.sites().iter().map(|site| site.rate).collect()))
    } else {
        problem.clone().with_source_rates(scaled(source_rates(problem)))
    };
    stepped.unwrap()
}

fn horizon(problem: &Problem, steps: &[Problem]) -> Horizon {
    let mut horizon = Horizon::new(problem.clone());
    for step in steps {
        let by_source = (!problem.is_plain()).then(|| source_rates(step));
        horizon.push(step.sites().iter().map(|site| site.rate).collect(), by_source).unwrap();
    }
    horizon
}

fn every_plan(problem: &Problem) -> Option<Vec<Plan>> {
    let cuts = legal_cuts(problem);
    let sites = problem.sites().len() as u32;
    let count = cuts.len().checked_pow(sites).filter(|&count| count <= MOST_PLANS)?;
    let digits =
        |number: usize| Vec::from_iter((0..sites).map(|site| number / cuts.len().pow(site) % cuts.len()));
    Some((0..count).map(|number| Plan::new(cuts.clone(), digits(number)).unwrap()).collect())
}

fn moves(from: &Plan, to: &Plan) -> f64 {
    (0..from.site_count()).filter(|&site| from.cut(site) != to.cut(site)).count() as f64
}

/// A plan's objective with no moves, or infinity if it breaks a limit.
fn value(step: &Problem, plan: &Plan) -> f64 {
    let found = check(step, plan).unwrap();
    if found.violations.is_empty() { found.figures.before_moves(step.objective()) } else { f64::INFINITY }
}

fn first_moves(problem: &Problem, plan: &Plan) -> f64 {
    check(problem, plan).unwrap().figures.moves as f64
}

fn least_total(steps: &[Problem], plans: &[Plan], move_cost: f64) -> f64 {
    let first = |plan: &Plan| value(&steps[0], plan) + move_cost * first_moves(&steps[0], plan);
    let mut totals: Vec<f64> = plans.iter().map(first).collect();
    for step in &steps[1..] {
        let reach = |to: &Plan| {
            let ways = plans.iter().zip(&totals).map(|(from, total)| total + move_cost * moves(from, to));
            value(step, to) + ways.fold(f64::INFINITY, f64::min)
        };
        totals = plans.iter().map(reach).collect();
    }
    totals.into_iter().fold(f64::INFINITY, f64::min)
}

fn total(steps: &[Problem], plans: &[Plan], move_cost: f64) -> f64 {
    let all_moves = first_moves(&steps[0], &plans[0])
        + plans.windows(2).map(|pair| moves(&pair[0], &pair[1])).sum::<f64>();
    steps.iter().zip(plans).map(|(step, plan)| value(step, plan)).sum::<f64>() + move_cost * all_moves
}

fn brackets_the_optimum(problems: impl Strategy<Value = Problem>) {
    let compared = Cell::new(0);
    let optimal = Cell::new(0);
    holds(500, 0.1, (problems, traces()), |(problem, (factors, move_part))| {
        let Some(plans) = every_plan(&problem) else { return false };
        let steps: Vec<Problem> = factors.iter().map(|factors| under(&problem, factors)).collect();
        let scale = check(&problem, &plans[0]).unwrap().figures.before_moves(problem.objective());
        let move_cost = if scale.is_finite() { move_part * scale } else { move_part };
        let optimum = least_total(&steps, &plans, move_cost);
        let found = horizon(&problem, &steps).solve(move_cost, &[], &Settings::default());
        if optimum.is_infinite() {
            assert!(found.map_or_else(
                |error| error.message.contains("no cut fits"),
                |found| found.overloaded_steps > 0
            ));
            return false;
        }
        let found = found.unwrap();
        assert_eq!(found.overloaded_steps, 0);
        assert_at_most(found.lower_bound, optimum);
        assert_close(Some(found.objective_value), Some(total(&steps, &found.plans, move_cost)), 1e-12);
        compared.set(compared.get() + 1);
        optimal.set(optimal.get() + usize::from(found.objective_value <= optimum * (1.0 + 1e-6)));
        plans.len() > 1 && steps.len() > 1
    });
    assert!(optimal.get() * 100 >= compared.get() * 95, "{optimal:?} of {compared:?} are optimal");
}

#[test]
fn on_plain_problems_the_optimum_is_between_the_bound_and_the_plan() {
    brackets_the_optimum(draws(3, 1..=3).prop_map(|draw| draw.problem()));
}

#[test]
fn on_fleets_too() {
    brackets_the_optimum(fleet_draws(3, 1..=3).prop_map(|draw| draw.problem()));
}

#[test]
fn in_regions_too() {
    brackets_the_optimum(regional_draws(3, 2..=3));
}

#[test]
fn under_a_cap_too() {
    brackets_the_optimum(capped_draws(2..=3));
}

/// The hindsight of a trace, and `exact`'s total when it takes the steps as they come.
fn beside_exact(problem: &Problem, loads: &[Vec<f64>], move_cost: f64) -> (Hindsight, f64) {
    let mut settings = Settings::default();
    settings.relax = true;
    let mut horizon = Horizon::new(problem.clone());
    let mut online = Replanner::new(problem.clone(), move_cost).unwrap();
    for rates in loads {
        horizon.push(rates.clone(), None).unwrap();
        online.step(rates.clone(), &settings).unwrap();
    }
    (horizon.solve(move_cost, &[], &settings).unwrap(), online.totals().total_objective(move_cost))
}

#[test]
fn on_a_fleet_too_large_for_brute_force_it_beats_exact_and_nearly_meets_its_bound() {
    let problem = Recipe::new(Family::Mixed, 100, 1).generate().unwrap().problem;
    let loads: Vec<Vec<f64>> = hourly_trace(problem.sites(), 1).take(48).map(|hour| hour.rates).collect();
    let (hindsight, online) = beside_exact(&problem, &loads, 1e-3);
    assert!(hindsight.objective_value < online && hindsight.gap() < 1e-3, "{} and {online}", hindsight.gap());
}

#[test]
fn an_overloaded_step_sends_its_least_and_the_bound_holds_for_the_relaxed_plans() {
    let problem = paper_problem(&[4000.0; 10]);
    let load = |devices: f64| vec![4096.0 * devices; 10];
    let (hindsight, online) = beside_exact(&problem, &[load(4000.0), load(6000.0), load(2000.0)], 1e-3);
    assert_eq!(hindsight.overloaded_steps, 1);
    assert_at_most(hindsight.lower_bound, online);
    assert_at_most(hindsight.objective_value, online);
}

#[test]
fn a_rival_that_breaks_a_limit_does_not_count() {
    let problem = paper_problem(&[4000.0; 10]).into_builder().network_weight(0.0).build().unwrap();
    let all_cloud = [Plan::new(vec![problem.application().smallest_cut().clone()], [0; 10]).unwrap()];
    let found =
        horizon(&problem, std::slice::from_ref(&problem)).solve(0.0, &[&all_cloud], &Settings::default());
    assert!(found.unwrap().objective_value > 0.0);
}

#[test]
fn a_site_that_no_cut_fits_is_named_with_its_step() {
    let mut recipe = Recipe::new(Family::Links, 3, 1);
    recipe.tightness = Some(0.0);
    let problem = recipe.generate().unwrap().problem;
    let steps = [problem.clone(), under(&problem, &[1.0, 1e6, 1.0])];
    let error = horizon(&problem, &steps).solve(0.0, &[], &Settings::default()).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Invalid);
    assert!(error.message.contains("site \"2\": no cut fits it at step 2"), "{error}");
}
