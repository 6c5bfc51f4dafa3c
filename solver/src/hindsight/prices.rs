//! A price for each link at each step, and the Lagrangian bound that they give.
//!
//! Any prices of 0 or more give a true bound. Better ones are found by the volume algorithm (Barahona and Anbil, 2000):
//! a subgradient method that steps from the best prices so far, along a running mean of the subgradients.

use super::paths::CostsToGo;
use super::table::{SiteTable, Table};
use crate::sum::Sum;

const MOST_ROUNDS: usize = 4000;
/// The search ends when the bound is this near a known total.
const GOOD_GAP: f64 = 1e-7;
/// It also ends when so many rounds have raised the bound by less than this part of the total.
const STALL: (usize, f64) = (300, 1e-6);
/// The weight of the newest subgradient in their mean.
const NEWEST_WEIGHT: f64 = 0.1;
/// A step's length is this part of the one that would close the gap, if the bound rose evenly.
const FIRST_STRIDE: f64 = 0.1;
const STRIDES: std::ops::RangeInclusive<f64> = 1e-5..=2.0;
const GROWTH: f64 = 1.1;
/// The stride shrinks by this factor after so many rounds with no gain.
const SHRINKAGE: f64 = 0.66;
const PATIENCE: usize = 20;

/// Each step's prices in turn, for a byte a second on each link.
#[derive(Clone)]
pub(super) struct Prices(pub Vec<f64>);

impl Prices {
    /// Works out a site's costs to go, with its traffic charged at these prices.
    pub fn fill(&self, costs: &mut CostsToGo, table: &Table, site: &SiteTable) {
        let of_step =
            |step: usize| site.links.iter().map(|link| self.0[step * table.capacities.len() + link]).sum();
        let charges: Vec<f64> = (0..table.step_count()).map(of_step).collect();
        costs.fill(table, site, |step, _, entry| entry.cost + charges[step] * entry.traffic);
    }

    /// Their bound, and a subgradient: the part by which the shortest paths overfill each link at each step.
    fn evaluate(&self, table: &Table) -> (f64, Vec<f64>) {
        let links = table.capacities.len();
        let mut excess = vec![0.0; self.0.len()];
        let mut paths = Sum::default();
        let mut costs = CostsToGo::default();
        for site in &table.sites {
            self.fill(&mut costs, table, site);
            let (cost, options) = costs.shortest(site);
            paths.add(cost);
            for (step, option) in options.enumerate() {
                site.links
                    .iter()
                    .for_each(|link| excess[step * links + link] += site.row(step)[option].traffic);
            }
        }
        let mut refund = Sum::default();
        for (index, capacity) in table.capacities.iter().cycle().take(excess.len()).enumerate() {
            refund.add(self.0[index] * capacity);
            excess[index] =
                if table.is_overloaded[index / links] { 0.0 } else { excess[index] / capacity - 1.0 };
        }
        // A path's cost has a few roundings for each step, on top of those in the table's own figures.
        let rounding = (4 * table.step_count() + 64) as f64 * f64::EPSILON;
        (paths.value() * (1.0 - rounding) - refund.value() * (1.0 + rounding), excess)
    }

    /// Raises their bound toward a `known` total, and gives that bound.
    pub fn improve(&mut self, table: &Table, known: f64, must_stop: impl Fn() -> bool) -> f64 {
        let (mut bound, mut mean) = self.evaluate(table);
        let mut stride = FIRST_STRIDE;
        let mut idle_rounds = 0;
        let mut earlier = bound;
        for round in 1..=MOST_ROUNDS {
            if round % STALL.0 == 0 && bound - std::mem::replace(&mut earlier, bound) < STALL.1 * known {
                break;
            }
            if known - bound <= GOOD_GAP * known || stride < *STRIDES.start() || must_stop() {
                break;
            }
            let Some(trial) = self.stepped(table, &mean, stride * (known - bound)) else { break };
            let (value, excess) = trial.evaluate(table);
            let is_still_rising = excess.iter().zip(&mean).map(|(new, old)| new * old).sum::<f64>() >= 0.0;
            mean.iter_mut().zip(excess).for_each(|(mean, new)| *mean += NEWEST_WEIGHT * (new - *mean));
            if value > bound {
                bound = value;
                *self = trial;
                idle_rounds = 0;
                stride = STRIDES.end().min(if is_still_rising { GROWTH * stride } else { stride });
            } else {
                idle_rounds += 1;
                stride *= if idle_rounds % PATIENCE == 0 { SHRINKAGE } else { 1.0 };
            }
        }
        bound
    }

    /// The prices at which the bound would `rise` so much, if it had that slope. There are none if it is level.
    fn stepped(&self, table: &Table, slope: &[f64], rise: f64) -> Option<Self> {
        let can_change = |(price, slope): &(&f64, &f64)| **price > 0.0 || **slope > 0.0;
        let norm: f64 = self.0.iter().zip(slope).filter(can_change).map(|(_, slope)| slope * slope).sum();
        let length = Some(rise / norm).filter(|length| length.is_finite())?;
        let terms = self.0.iter().zip(slope).zip(table.capacities.iter().cycle());
        Some(Self(
            terms.map(|((price, slope), capacity)| (price + length * slope / capacity).max(0.0)).collect(),
        ))
    }
}
