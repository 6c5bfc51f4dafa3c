//! Goes through all the solutions of a node that are within a Lagrangian's allowance, by dynamic programming.
//!
//! A *state* stands for some choices for the stages so far, and has figures no higher than those of any of them. So two
//! states can always be merged, by taking the lesser of each figure. That is done where one is nearly as good as the other.
//!
//! A state that is clearly worse is dropped instead. That is safe, although its rows may suit the node better. If there is
//! any solution, take the cheapest, and of those the lightest. Some node holds it. No part of it is beaten on cost and
//! weight by other choices for the same stages, or those would give a better one. So it is never dropped.

use super::Choice;
use super::completion::{Change, Completion};
use super::lagrangian::Lagrangian;
use super::node::Node;
use super::stages::stages;
use crate::interval::exact;
use crate::{Checked, Effort, Failure};

/// Figures that differ by less than this are taken to differ only by rounding. It is about 1e-14 of their limits.
const NOISE: i64 = 1 << 14;
/// A state takes about as much memory as this many entries of other lists, with its copies.
const ENTRIES_FOR_A_STATE: usize = 2;

/// Costs are measured from each stage's cheapest item, and weights from its lightest.
#[derive(Clone, Copy, Default)]
struct State {
    cost: i64,
    weight: i64,
    /// Its reduced costs, less the price of its weight.
    priced: i128,
    /// The cost and weight of some real choices for its stages.
    witness: (i64, i64),
}

struct Stage {
    alternatives: Vec<State>,
    centre_cost: i128,
    centre_weight: i128,
    /// Its changes from the centre: the weight that each adds, and its slope.
    changes: Vec<(i128, i128)>,
}

struct Enumeration<'a> {
    lagrangian: &'a Lagrangian,
    /// Those with the least slopes first.
    stages: Vec<Stage>,
    /// The totals of the cheapest costs and the lightest weights.
    least_cost: i128,
    least_weight: i128,
    /// The most that a solution can have beyond those.
    most_cost: i128,
    most_weight: i128,
    noise: i64,
    effort: &'a Effort,
}

/// The states for the first stages, which the stages ahead must be able to complete.
struct Front {
    states: Vec<State>,
    next: usize,
    /// The cost and the weight that are left for those stages once all the others are at their centres.
    budget: i128,
    room: i128,
    filling: Completion,
    shedding: Completion,
}

/// Proves that the node has no best solution. It works from both ends of the stages, and meets in the middle.
pub(super) fn refute(node: &Node, lagrangian: &Lagrangian, effort: &Effort) -> Checked {
    let Some(enumeration) = Enumeration::new(node, lagrangian, effort)? else { return Ok(()) };
    let mut front = Front::new(&enumeration);
    let mut back = vec![State::default()];
    let mut end = enumeration.stages.len();
    let mut front_lead = 0;
    while front.next < end && !front.states.is_empty() && !back.is_empty() {
        if front_lead <= 0 {
            front_lead += front.states.len() as i64;
            front.advance(&enumeration)?;
            // A false claim usually shows long before the end.
            if front
                .states
                .iter()
                .any(|state| i128::from(state.cost) <= front.budget && i128::from(state.weight) <= front.room)
            {
                return Err(Failure::Open);
            }
        } else {
            front_lead -= back.len() as i64;
            end -= 1;
            back = enumeration.expanded(&back, end, |_| Some(0))?;
        }
    }
    let is_solution = |first: &State| {
        let fitting = back
            .partition_point(|second| i128::from(first.weight + second.weight) <= enumeration.most_weight);
        back[..fitting]
            .last()
            .is_some_and(|second| i128::from(first.cost + second.cost) <= enumeration.most_cost)
    };
    if front.states.iter().any(is_solution) { Err(Failure::Open) } else { Ok(()) }
}

/// Totals such that every solution is matched on both cost and weight by one of them.
pub(super) fn list(node: &Node, lagrangian: &Lagrangian, effort: &Effort) -> Checked<Vec<Choice>> {
    let Some(enumeration) = Enumeration::new(node, lagrangian, effort)? else { return Ok(Vec::new()) };
    let mut front = Front::new(&enumeration);
    while front.next < enumeration.stages.len() {
        front.advance(&enumeration)?;
    }
    let unscaled = |whole: i128, scale: f64| (exact((whole as f64).next_down()) / exact(scale)).low;
    let choice = |state: &State| Choice {
        cost: unscaled(enumeration.least_cost + i128::from(state.cost), node.scales.cost),
        weight: unscaled(enumeration.least_weight + i128::from(state.weight), node.scales.weight),
        is_move: false,
    };
    Ok(front.states.iter().map(choice).collect())
}

impl Front {
    fn new(enumeration: &Enumeration) -> Self {
        let changes = |sign: i128| {
            let all = enumeration.stages.iter().enumerate().flat_map(|(stage, own)| {
                own.changes.iter().map(move |&(weight, slope)| Change { stage, slope, size: sign * weight })
            });
            all.filter(|change| change.size > 0).collect()
        };
        Self {
            states: vec![State::default()],
            next: 0,
            budget: enumeration.most_cost
                - enumeration.stages.iter().map(|stage| stage.centre_cost).sum::<i128>(),
            room: enumeration.most_weight
                - enumeration.stages.iter().map(|stage| stage.centre_weight).sum::<i128>(),
            // Room that no change fills is paid for at the price.
            filling: Completion::new(changes(1), Some(enumeration.lagrangian.price)),
            shedding: Completion::new(changes(-1), None),
        }
    }

    fn advance(&mut self, enumeration: &Enumeration) -> Checked {
        let stage = self.next;
        self.next += 1;
        self.budget += enumeration.stages[stage].centre_cost;
        self.room += enumeration.stages[stage].centre_weight;
        self.filling.advance(self.next, self.states.len());
        self.shedding.advance(self.next, self.states.len());
        let still_to_pay = |weight: i64| match self.room - i128::from(weight) {
            left @ 0.. => self.filling.cost(left),
            over => self.shedding.cost(-over),
        };
        self.states = enumeration.expanded(&self.states, stage, still_to_pay)?;
        Ok(())
    }
}

impl<'a> Enumeration<'a> {
    /// There is none if the node plainly has no solution.
    fn new(node: &Node, lagrangian: &'a Lagrangian, effort: &'a Effort) -> Checked<Option<Self>> {
        if lagrangian.allowance < 0 {
            return Ok(None);
        }
        effort.spend(node.items.len())?;
        let figures = |item: usize| (node.items[item].cost, node.items[item].weight);
        let bundles = stages(node, lagrangian, lagrangian.allowance, figures);
        let least = |items: &[usize]| {
            items
                .iter()
                .map(|&item| figures(item))
                .fold((i64::MAX, i64::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)))
        };
        let mut least_cost = node.settled_cost;
        let mut least_weight = node.settled_weight;
        for bundle in &bundles {
            let (cheapest, lightest) = least(&bundle.items);
            least_cost += i128::from(cheapest) * bundle.copies;
            least_weight += i128::from(lightest) * bundle.copies;
        }
        let most_cost = node.target - 1 - least_cost;
        let most_weight = node.capacity - least_weight;
        if most_cost < 0 || most_weight < 0 {
            return Ok(None);
        }

        let mut stages = Vec::new();
        for bundle in bundles.iter().filter(|bundle| bundle.items.len() > 1) {
            let (cheapest, lightest) = least(&bundle.items);
            let weight_of = |item: usize| i128::from(node.items[item].weight - lightest) * bundle.copies;
            let cost_of = |item: usize| i128::from(node.items[item].cost - cheapest) * bundle.copies;
            let centre_cost = cost_of(bundle.items[0]);
            let centre_weight = weight_of(bundle.items[0]);
            let mut stage =
                Stage { alternatives: Vec::new(), centre_cost, centre_weight, changes: Vec::new() };
            for &item in &bundle.items {
                let cost = cost_of(item);
                let weight = weight_of(item);
                let reduced_cost = lagrangian.reduced_costs[item] * bundle.copies;
                if cost <= most_cost && weight <= most_weight {
                    let witness = (cost as i64, weight as i64);
                    let priced = reduced_cost - lagrangian.price * weight;
                    stage.alternatives.push(State { cost: witness.0, weight: witness.1, priced, witness });
                    let change = weight - centre_weight;
                    stage.changes.extend(reduced_cost.checked_div(change.abs()).map(|slope| (change, slope)));
                }
            }
            stages.push(stage);
        }
        stages.sort_by_cached_key(|stage| {
            stage.changes.iter().map(|change| change.1).min().unwrap_or(i128::MAX)
        });
        let noise = if node.is_exact { 0 } else { NOISE };
        Ok(Some(Self { lagrangian, stages, least_cost, least_weight, most_cost, most_weight, noise, effort }))
    }

    /// The states after one more stage, by rising weight and falling cost.
    fn expanded(
        &self,
        states: &[State],
        stage: usize,
        still_to_pay: impl Fn(i64) -> Option<i128>,
    ) -> Checked<Vec<State>> {
        let is_hopeful = |state: &State| {
            let reduced_costs = state.priced + self.lagrangian.price * i128::from(state.weight);
            i128::from(state.weight) <= self.most_weight
                && i128::from(state.cost) <= self.most_cost
                && reduced_costs <= self.lagrangian.allowance
                && still_to_pay(state.weight)
                    .is_some_and(|more| reduced_costs + more <= self.lagrangian.allowance)
        };
        let mut next = Vec::new();
        let mut merged = 0;
        for alternative in &self.stages[stage].alternatives {
            self.effort.spend(states.len() + 1)?;
            self.effort.hold((next.len() + states.len()) * ENTRIES_FOR_A_STATE)?;
            next.extend(states.iter().map(|state| state.plus(alternative)).filter(is_hopeful));
            if next.len() > 2 * (merged + states.len()) {
                self.merge(&mut next);
                merged = next.len();
            }
        }
        self.merge(&mut next);
        Ok(next)
    }

    fn merge(&self, states: &mut Vec<State>) {
        states.sort_by_key(|state| state.weight);
        states.dedup_by(|state, lighter| {
            let is_beaten = lighter.witness.0 <= state.cost
                && lighter.witness.1 <= state.weight
                && lighter.witness != (state.cost, state.weight);
            let is_near =
                state.cost >= lighter.cost - self.noise || state.weight <= lighter.weight + self.noise;
            if is_near && !is_beaten {
                if state.cost < lighter.cost - self.noise {
                    lighter.witness = state.witness;
                }
                lighter.cost = lighter.cost.min(state.cost);
                lighter.priced = lighter.priced.min(state.priced);
            }
            is_near
        });
    }
}

impl State {
    fn plus(&self, other: &Self) -> Self {
        Self {
            cost: self.cost + other.cost,
            weight: self.weight + other.weight,
            priced: self.priced + other.priced,
            witness: (
                self.witness.0.saturating_add(other.witness.0),
                self.witness.1.saturating_add(other.witness.1),
            ),
        }
    }
}
