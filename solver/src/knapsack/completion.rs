//! The linear relaxation of the stages ahead, for each state at once.
//!
//! When one large class is split, a state is far from the capacity, and many moves must close the distance.
//! They cannot all have the best slope, as the slope bound assumes. Here they are taken in order of slope,
//! which gives a bound if the last is taken in part, and a solution if it is taken whole or left.

use super::classes::Move;
use super::goal::Goal;
use super::stages::Stages;
use super::states::{State, States};
use crate::sum::accurate_sum;

/// Distances count as this much of themselves. Every term is positive, so that outweighs all rounding.
const SHORTENED: f64 = 1.0 - 1e-6;

/// A piece of the lower hull of one stage's penalties, against the weight added or shed.
#[derive(Clone, Copy)]
struct Piece {
    /// The penalty for each unit of length.
    slope: f64,
    length: f64,
    stage: usize,
    /// The move at its far end.
    step: Move,
}

/// A walk along the pieces of one direction, by rising slope.
struct Walk<'a> {
    pieces: &'a [Piece],
    first_stage: usize,
    at: usize,
    length: f64,
    penalty: f64,
}

impl<'a> Walk<'a> {
    fn new(pieces: &'a [Piece], first_stage: usize) -> Self {
        Self { pieces, first_stage, at: 0, length: 0.0, penalty: 0.0 }
    }

    /// Takes the whole pieces within a distance, and gives the one that goes past it.
    #[inline]
    fn advance(&mut self, distance: f64) -> Option<&'a Piece> {
        while let Some(piece) = self.pieces.get(self.at) {
            if piece.stage >= self.first_stage {
                if self.length + piece.length > distance {
                    return Some(piece);
                }
                self.length += piece.length;
                self.penalty += piece.slope * piece.length;
            }
            self.at += 1;
        }
        None
    }
}

pub(super) struct Completion {
    adding: Vec<Piece>,
    shedding: Vec<Piece>,
    bounds: Vec<f64>,
}

/// What one use of a [`Completion`] did.
pub(super) struct Pruning {
    pub pruned: usize,
    pub work: usize,
}

impl Completion {
    /// It holds until the stages are renumbered.
    pub fn new(stages: &Stages, next: usize, goal: &Goal) -> Self {
        let mut adding = pieces(stages, next, goal, 1.0);
        // Capacity can also be left unused, at the price.
        adding.retain(|piece| piece.slope < goal.price);
        Self { adding, shedding: pieces(stages, next, goal, -1.0), bounds: Vec::new() }
    }

    /// Offers the best completion of any state as a solution, and drops the states that cannot beat it.
    pub fn prune(&mut self, states: &mut States, stages: &Stages, next: usize, goal: &mut Goal) -> Pruning {
        let (price, before) = (goal.price, states.list.len());
        let fitting = states.list.partition_point(|state| state.weight <= goal.slack);
        let (mut best, mut found) = (goal.best, None);
        self.bounds.resize(before, 0.0);

        let mut adding = Walk::new(&self.adding, next);
        for (state, bound) in states.list[..fitting].iter().zip(&mut self.bounds).rev() {
            let room = goal.slack - state.weight;
            let slope = adding.advance(room * SHORTENED).map_or(price, |piece| piece.slope);
            *bound = state.cost - price * room + adding.penalty + slope * (room * SHORTENED - adding.length);
            let cost = state.cost + adding.penalty - price * adding.length;
            if cost < best {
                (best, found) = (cost, Some((*state, &self.adding[..adding.at])));
            }
        }
        let mut shedding = Walk::new(&self.shedding, next);
        for (state, bound) in states.list.iter().zip(&mut self.bounds).skip(fitting) {
            let excess = state.weight - goal.slack;
            let Some(last) = shedding.advance(excess * SHORTENED) else {
                *bound = f64::INFINITY;
                continue;
            };
            let part = excess * SHORTENED - shedding.length;
            *bound = state.cost + price * excess + shedding.penalty + last.slope * part;
            let (length, penalty) =
                (shedding.length + last.length, shedding.penalty + last.slope * last.length);
            let cost = state.cost + penalty + price * length;
            if cost < best && length >= excess {
                (best, found) = (cost, Some((*state, &self.shedding[..=shedding.at])));
            }
        }
        if let Some((state, taken)) = found {
            complete(&state, taken, states, stages, next, goal);
        }

        let (cutoff, mut bounds) = (goal.cutoff(), self.bounds.iter());
        states.list.retain(|state| {
            let size = state.cost.abs() + price * (goal.slack - state.weight).abs();
            let bound = bounds.next().map_or(f64::NEG_INFINITY, |bound| bound - 4.0 * f64::EPSILON * size);
            let is_beaten = bound - goal.defect >= cutoff;
            if is_beaten {
                goal.pruned(bound - goal.defect);
            }
            !is_beaten
        });
        Pruning { pruned: before - states.list.len(), work: before + adding.at + shedding.at }
    }
}

/// The pieces of the stages from `next` on that add weight (`direction` 1) or shed it (-1), by rising slope.
fn pieces(stages: &Stages, next: usize, goal: &Goal, direction: f64) -> Vec<Piece> {
    let (mut pieces, mut moves) = (Vec::<Piece>::new(), Vec::new());
    let penalty = |step: &Move| (step.penalty(goal.price) - 2.0 * f64::EPSILON * step.cost.abs()).max(0.0);
    for (stage, bundle) in stages.list.iter().enumerate().skip(next) {
        let is_open = |step: &Move| step.weight * direction > 0.0 && step.penalty(goal.price) < goal.limit();
        moves.clear();
        moves.extend(stages.moves(bundle).filter(is_open));
        moves.sort_unstable_by(|a, b| {
            a.weight.abs().total_cmp(&b.weight.abs()).then(a.cost.total_cmp(&b.cost))
        });
        moves.dedup_by_key(|step| step.weight);
        let first = pieces.len();
        for &step in &moves {
            loop {
                let last = pieces[first..].last();
                let from = last.map_or((0.0, 0.0), |last| (last.step.weight.abs(), penalty(&last.step)));
                let length = step.weight.abs() - from.0;
                let slope = (penalty(&step) - from.1) / length;
                if last.is_none_or(|last| last.slope < slope) {
                    pieces.push(Piece { slope, length, stage, step });
                    break;
                }
                pieces.pop();
            }
        }
    }
    pieces.sort_unstable_by(|a, b| a.slope.total_cmp(&b.slope).then(a.stage.cmp(&b.stage)));
    pieces
}

/// Sums a completion from its moves, which may be very many, and keeps it if it is the best so far.
fn complete(state: &State, taken: &[Piece], states: &States, stages: &Stages, next: usize, goal: &mut Goal) {
    // A stage's move is the one at the end of its last piece.
    let mut ends: Vec<&Piece> = taken.iter().rev().filter(|piece| piece.stage >= next).collect();
    ends.sort_by_key(|piece| piece.stage);
    ends.dedup_by_key(|piece| piece.stage);
    let cost = accurate_sum(ends.iter().map(|piece| piece.step.cost).chain([state.cost]));
    let weight = accurate_sum(ends.iter().map(|piece| piece.step.weight).chain([state.weight]));
    if cost < goal.best && weight <= goal.slack {
        let mut changes = states.changes(stages, state);
        for piece in ends {
            changes.extend(stages.classes(&stages.list[piece.stage]).map(|class| (class, piece.step.item)));
        }
        goal.improve(cost, changes);
    }
}
