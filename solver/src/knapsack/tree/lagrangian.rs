//! What a set of Lagrange multipliers proves about a subproblem.
//!
//! Every bound at a node is worked out here from the multipliers alone, with its rounding taken off. Any
//! multipliers give a true bound, so nothing depends on the simplex method being right.

use fogcut_certificate::Lattice;

use super::row::Row;
use super::subproblem::{Item, SizedClass, Subproblem};
use crate::knapsack::ledger::{ITEM_ERROR, rounded_down};
use crate::sum::Sum;

/// What a node's relaxation minimises. Each aim rules out different items.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// Cost, within the capacity and the rows. This is the node's own relaxation.
    Optimal,
    /// Weight, within the rows. It tells most when only the lightest ways to meet them fit.
    Lightest,
    /// Cost, within the rows. It tells most when only the cheapest ways to meet them could be better.
    Cheapest,
    /// Nothing but the count of a row. It tells most when the row allows few items.
    Count,
}

/// A multiplier for the capacity, and then one for each row.
pub(super) type Multipliers = Vec<f64>;

pub(super) struct Lagrangian {
    aim: Aim,
    /// For cost, for the capacity, and for each row.
    factors: (f64, f64, Vec<f64>),
    /// A bound on the total cost, or else on the weight or the count less its limit.
    pub bound: f64,
    /// What each item adds to that bound at the least.
    pub reduced_costs: Vec<f64>,
}

impl Lagrangian {
    pub fn new(subproblem: &Subproblem, aim: Aim, multipliers: &[f64]) -> Self {
        let (cost_factor, price) = match aim {
            Aim::Optimal => (1.0, multipliers[0].max(0.0)),
            Aim::Lightest => (0.0, 1.0),
            Aim::Cheapest => (1.0, 0.0),
            Aim::Count => (0.0, 0.0),
        };
        let row_multipliers = &multipliers[1..];
        let priced = |item: &Item| (cost_factor * item.cost + price * item.weight) * (1.0 - ITEM_ERROR);
        let mut reduced_costs: Vec<f64> = subproblem.items.iter().map(priced).collect();
        for (row, multiplier) in subproblem.rows.iter().zip(row_multipliers) {
            let lowered = multiplier - ITEM_ERROR * multiplier.abs();
            reduced_costs
                .iter_mut()
                .zip(&row.counts)
                .for_each(|(each, &count)| *each += lowered * f64::from(count));
        }

        let mut total = Sum::default();
        let mut size = 0.0;
        for (class, copies) in subproblem.sized_classes() {
            let of_class = &mut reduced_costs[class];
            let least =
                of_class.iter().fold(f64::INFINITY, |least, &each| if each < least { each } else { least });
            of_class.iter_mut().for_each(|each| *each = (*each - least) * (1.0 - ITEM_ERROR));
            total.add_times(least, copies);
            size += least.abs() * f64::from(copies);
        }
        for (row, &multiplier) in subproblem.rows.iter().zip(row_multipliers) {
            let credit = multiplier * (if multiplier > 0.0 { row.most } else { row.least }) as f64;
            total.add(-credit);
            size += credit.abs();
        }
        let open = total.value() - f64::EPSILON * size;
        let bound = rounded_down([cost_factor * subproblem.least_cost, open, -price * subproblem.room]);
        let factors = (cost_factor, price, row_multipliers.to_vec());
        if bound.is_finite() {
            Self { aim, factors, bound, reduced_costs }
        } else {
            Self { aim, factors, bound: f64::NEG_INFINITY, reduced_costs: vec![0.0; subproblem.items.len()] }
        }
    }

    /// Its multipliers for a certificate. One for a limit that every count keeps is left out, which loses nothing.
    pub fn hints(
        &self,
        subproblem: &Subproblem,
        lattice: Option<Lattice>,
    ) -> fogcut_certificate::Multipliers {
        let (cost, price, ref multipliers) = self.factors;
        let is_of_use = |&(row, &multiplier): &(&Row, &f64)| {
            (multiplier > 0.0 && row.most < row.reachable) || (multiplier < 0.0 && row.least > 0)
        };
        let rows = subproblem.rows.iter().zip(multipliers).filter(is_of_use);
        let rows = rows.map(|(row, &multiplier)| (row.id, multiplier)).collect();
        fogcut_certificate::Multipliers { cost, price, rows, lattice }
    }

    /// The reduced costs of a legal solution below the cutoff add up to less than this.
    pub fn gap(&self, cutoff: f64) -> f64 {
        let ceiling = match self.aim {
            Aim::Optimal | Aim::Cheapest => cutoff,
            Aim::Lightest | Aim::Count => f64::MIN_POSITIVE,
        };
        ceiling - self.bound
    }

    /// Whether its best solutions use all of the capacity.
    pub fn fills_the_capacity(&self) -> bool {
        self.aim == Aim::Optimal
    }

    /// About the logarithm of how many choices of items stay within the gap, by Chernoff's bound.
    pub fn log_choices(&self, subproblem: &Subproblem, cutoff: f64) -> f64 {
        const TILTS: [f64; 4] = [1.0, 4.0, 10.0, 25.0];
        let gap = self.gap(cutoff);
        if gap <= 0.0 {
            return f64::NEG_INFINITY;
        }
        let at_tilt = |tilt: f64| {
            let weight = |reduced_cost: &f64| libm::exp(-tilt * reduced_cost / gap);
            let of_class = |(class, copies): SizedClass| {
                f64::from(copies) * libm::log(self.reduced_costs[class].iter().map(weight).sum())
            };
            tilt + subproblem.sized_classes().map(of_class).sum::<f64>()
        };
        TILTS.into_iter().map(at_tilt).fold(f64::INFINITY, f64::min)
    }
}
