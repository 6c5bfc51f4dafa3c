//! The best plan for the sites that can be told, around those that cannot.

use std::collections::HashSet;

use fogcut_solver::{Check, Error, Plan, Previous, Problem, check, solve};

use crate::Policy;
use crate::fleet::Fleet;

/// By default, a move must gain this part of what a site adds to the objective on average.
const DEFAULT_GAIN: f64 = 0.05;
/// A link that the held sites have filled keeps this part of its bandwidth, since a problem needs some.
const LEAST_LEFT: f64 = 1e-9;

/// How a site enters a round.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It keeps its cut, and what it sends is taken out of the budgets.
    Held,
    /// It may move, at a cost.
    Free,
    /// It has no cut yet.
    New,
}

pub(crate) struct Decision {
    /// What the cuts in place do at today's rates.
    pub before: Check,
    /// The rules that the new plan breaks at today's rates, in words.
    pub broken: Vec<String>,
    /// Each site's new cut.
    pub cuts: Vec<usize>,
    /// The sites whose cuts did not fit with the headroom, and whether some shared link did not.
    pub unfit: HashSet<usize>,
    pub was_over_a_budget: bool,
}

fn loaded(problem: &Problem, rates: Vec<f64>) -> Result<Problem, Error> {
    // A rate for each site keeps a plain problem plain.
    match problem.application().sources().len() {
        1 => problem.clone().with_rates(rates),
        _ => problem.clone().with_source_rates(rates),
    }
}

/// Plans from the `current` cuts.
pub(crate) fn decide(
    fleet: &mut Fleet,
    current: &[usize],
    standings: &[Standing],
    policy: &Policy,
) -> Result<Decision, Error> {
    let today = loaded(&fleet.problem, fleet.rates.clone())?;
    let in_place = Plan::new(fleet.cuts.clone(), current.iter().copied())?;
    let before = check(&today, &in_place)?;
    let mean_share = before.figures.objective_value / current.len() as f64;
    let move_cost = policy.move_cost.unwrap_or(DEFAULT_GAIN * mean_share);

    let mut previous = Previous::new(current.len());
    for placement in in_place.placements() {
        let known = placement.sites.into_iter().filter(|&site| standings[site] != Standing::New);
        previous.set(Some(placement.cut.clone()), known);
    }
    let problem =
        without_held(fleet, current, standings, policy.headroom)?.with_previous(previous, move_cost)?;
    let staying = check(&problem, &in_place)?;

    let mut attempt = |problem: &Problem| {
        let cuts = best_cuts(problem, &in_place, fleet, current, standings, policy)?;
        let after = check(&today, &Plan::new(fleet.cuts.clone(), cuts.iter().copied())?)?;
        Ok::<_, Error>((cuts, after.violations))
    };
    let (mut cuts, mut broken) = attempt(&problem)?;
    // To the solver a held site is idle, and will take any cut. If its own then breaks the cap, that is set aside for it.
    let held = (0..current.len()).filter(|&site| standings[site] == Standing::Held);
    let reserved = held.map(|site| current[site]).collect::<HashSet<_>>().len();
    if let Some(cap) = problem.max_cuts().filter(|_| reserved > 0 && !broken.is_empty()) {
        let second = attempt(&problem.into_builder().max_cuts(cap.saturating_sub(reserved).max(1)).build()?)?;
        if second.1.len() < broken.len() {
            (cuts, broken) = second;
        }
    }
    Ok(Decision {
        before,
        broken: broken.iter().map(|violation| violation.describe(&today)).collect(),
        cuts,
        unfit: staying.violations.iter().filter_map(|violation| violation.unfit_site()).collect(),
        was_over_a_budget: staying.violations.iter().any(|violation| violation.is_over_a_budget()),
    })
}

/// Each site's cut in the best plan that is found, which may be the one `in_place`.
fn best_cuts(
    problem: &Problem,
    in_place: &Plan,
    fleet: &mut Fleet,
    current: &[usize],
    standings: &[Standing],
    policy: &Policy,
) -> Result<Vec<usize>, Error> {
    let staying = check(problem, in_place)?;
    let mut settings = policy.search.clone();
    settings.relax = true;
    settings.relax_sites = true;
    let solution = solve(problem, &settings)?.solution;
    // A search that ran out of time may have found nothing better than what runs.
    let is_better = |value: f64| !staying.violations.is_empty() || value < staying.figures.objective_value;
    let found = solution.filter(|found| is_better(found.figures.objective_value));
    let plan = found.as_ref().map_or(in_place, |found| &found.plan);

    let indices: Vec<usize> = plan.cuts().iter().map(|cut| fleet.index_of(cut)).collect();
    let cut_of = |site: usize| match standings[site] {
        Standing::Held => current[site],
        Standing::Free | Standing::New => indices[plan.choices()[site] as usize],
    };
    Ok((0..current.len()).map(cut_of).collect())
}

/// The problem in which the held sites read nothing, and each link has what they leave of it.
fn without_held(
    fleet: &Fleet,
    current: &[usize],
    standings: &[Standing],
    headroom: f64,
) -> Result<Problem, Error> {
    let problem = &fleet.problem;
    let mut rates = fleet.rates.clone();
    let mut taken = 0.0;
    let mut taken_in_regions = vec![0.0; problem.regions().len()];
    for site in (0..current.len()).filter(|&site| standings[site] == Standing::Held) {
        let traffic = fleet.traffic(site, current[site]) * (1.0 + headroom);
        taken += traffic;
        problem.regions_of(site).for_each(|region| taken_in_regions[region] += traffic);
        rates[site * fleet.sources()..][..fleet.sources()].fill(0.0);
    }
    let part_left = |bandwidth: f64, taken: f64| (1.0 - taken / bandwidth).max(LEAST_LEFT);
    let mut regions = problem.regions().to_vec();
    for (region, taken) in regions.iter_mut().zip(taken_in_regions) {
        region.bandwidth *= part_left(region.bandwidth, taken);
    }
    let left = problem.bandwidth().map_or(1.0, |bandwidth| part_left(bandwidth, taken));
    let [_, network_weight] = problem.stated_weights();
    let builder = loaded(problem, rates)?.into_builder().regions(regions).headroom(headroom);
    // The budget scales NRU too, and a byte must cost what it did.
    builder
        .bandwidth(problem.bandwidth().map(|bandwidth| bandwidth * left))
        .network_weight(network_weight * left)
        .build()
}
