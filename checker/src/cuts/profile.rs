//! What a cut needs, in figures that add up over its operators and edges.

use std::ops::Add;

use super::deadlines::Condition;
use crate::interval::Interval;
use crate::{Checked, Effort};

/// What a cut needs and sends for some stream.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs<T = Interval> {
    pub traffic: T,
    /// Without footprints.
    pub memory: T,
    /// With the time for each message that is sent, but without that for its bytes.
    pub cpu: T,
    pub cloud_cpu: T,
}

impl<T: Add<Output = T>> Needs<T> {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self {
            traffic: self.traffic + other.traffic,
            memory: self.memory + other.memory,
            cpu: self.cpu + other.cpu,
            cloud_cpu: self.cloud_cpu + other.cloud_cpu,
        }
    }

    #[inline(always)]
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Needs<U> {
        Needs {
            traffic: change(self.traffic),
            memory: change(self.memory),
            cpu: change(self.cpu),
            cloud_cpu: change(self.cloud_cpu),
        }
    }
}

/// A cut, or a part of one. A site's cost rises with each figure, and no limit gets easier to keep.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// For each stream.
    pub needs: Vec<Needs>,
    /// For each kind of site.
    pub footprints: Vec<Interval>,
    /// Each with the kind that it is for.
    pub conditions: Vec<(usize, Condition)>,
    /// Only a profile that is for one site has a cost, and only its low end holds.
    pub cost: Interval,
}

/// What one profile must match another on, to stand for it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Everything,
    /// The other figures of a profile that stands for others are then only its own.
    CostAndTraffic,
}

impl Profile {
    pub(super) fn plus(mut self, other: &Self) -> Self {
        self.needs.iter_mut().zip(&other.needs).for_each(|(own, &more)| *own = own.plus(more));
        self.footprints.iter_mut().zip(&other.footprints).for_each(|(own, &more)| *own += more);
        other.conditions.iter().for_each(|&(kind, condition)| self.require(kind, condition));
        self.cost += other.cost;
        self
    }

    pub(super) fn require(&mut self, kind: usize, condition: Condition) {
        if !self.implies(kind, &condition) {
            self.conditions.retain(|(own_kind, own)| !(*own_kind == kind && condition.implies(own)));
            self.conditions.push((kind, condition));
        }
    }

    fn implies(&self, kind: usize, condition: &Condition) -> bool {
        self.conditions.iter().any(|(own_kind, own)| *own_kind == kind && own.implies(condition))
    }

    fn low_figures(&self, comparison: Comparison) -> Vec<f64> {
        if comparison == Comparison::CostAndTraffic {
            return vec![self.needs[0].traffic.low, self.cost.low];
        }
        let needs = self.needs.iter().flat_map(|each| [each.traffic, each.memory, each.cpu, each.cloud_cpu]);
        needs.chain(self.footprints.iter().copied()).map(|figure| figure.low).collect()
    }
}

/// Leaves out each profile whose low figures are no lower than another's, and whose conditions are no easier. Those of
/// the other are then true lower bounds for both.
pub(super) fn undominated(
    profiles: Vec<Profile>,
    comparison: Comparison,
    effort: &Effort,
) -> Checked<Vec<Profile>> {
    let mut ranked: Vec<(Vec<f64>, Profile)> =
        profiles.into_iter().map(|profile| (profile.low_figures(comparison), profile)).collect();
    ranked.sort_by(|a, b| a.0.iter().map(|low| low.to_bits()).cmp(b.0.iter().map(|low| low.to_bits())));
    let mut kept: Vec<(Vec<f64>, Profile)> = Vec::new();
    let mut least = vec![f64::INFINITY; ranked.first().map_or(0, |first| first.0.len())];
    for (figures, profile) in ranked {
        let is_no_higher = |other: &[f64]| other.iter().zip(&figures).all(|(other, own)| other <= own);
        let beats_it = |(other_figures, other): &(Vec<f64>, Profile)| {
            is_no_higher(other_figures)
                && (comparison == Comparison::CostAndTraffic
                    || other.conditions.iter().all(|(kind, condition)| profile.implies(*kind, condition)))
        };
        // One that sets a new low cannot be beaten, which spares nearly all the search where two figures matter.
        let rivals = if is_no_higher(&least) { &kept[..] } else { &[] };
        let winner = rivals.iter().rev().position(beats_it);
        effort.spend(figures.len() + winner.unwrap_or(rivals.len()))?;
        if winner.is_none() {
            least.iter_mut().zip(&figures).for_each(|(least, &own)| *least = least.min(own));
            kept.push((figures, profile));
        }
    }
    Ok(kept.into_iter().map(|(_, profile)| profile).collect())
}
