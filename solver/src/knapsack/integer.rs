//! Knapsacks of whole numbers, solved exactly.

use super::classes::Classes;
use super::context::Request;
use super::incumbent::Tolerance;
use super::ledger::Arithmetic;
use super::listed::Listed;
use super::relaxation::relax;
use super::search::{Searched, search};
use crate::certificate::for_one_link;
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Certificate, Error, Settings, Statistics, Status, Stop, limits};

/// Up to this, `f64` adds and subtracts whole numbers with no rounding.
const EXACT: u64 = 1 << 52;

/// Take exactly one item from each class, keep the weight within a capacity, and maximise the profit.
#[derive(Clone, Debug)]
pub struct Knapsack {
    pub(super) listed: Listed,
    capacity: u64,
    /// The sums over classes of the greatest profit and the greatest weight.
    most: (u64, u64),
    /// What every difference of profit within a class is a multiple of.
    profit_unit: u64,
}

/// An answer to a [`Knapsack`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packing {
    /// The index of the item taken from each class.
    pub choices: Vec<usize>,
    /// Their total profit.
    pub profit: u64,
    /// Their total weight.
    pub weight: u64,
    /// No packing has more profit. Unless the search was stopped, it equals `profit`.
    pub upper_bound: u64,
    /// Why the search ended without a proof.
    pub stopped: Option<Stop>,
    /// What the search did.
    pub statistics: Statistics,
}

impl Packing {
    /// Optimal, or feasible if the search was stopped.
    pub fn status(&self) -> Status {
        if self.stopped.is_some() { Status::Feasible } else { Status::Optimal }
    }
}

impl Knapsack {
    /// A knapsack with no classes yet.
    pub fn new(capacity: u64) -> Self {
        Self { listed: Listed::new(), capacity, most: (0, 0), profit_unit: 0 }
    }

    /// Adds a class of `(profit, weight)` items.
    ///
    /// # Errors
    /// The class is empty, or the classes' greatest profits or weights add up to more than 2⁵².
    pub fn push_class(&mut self, items: impl IntoIterator<Item = (u64, u64)>) -> Result<(), Error> {
        let first = self.listed.cost.len();
        let mut greatest = (0, 0);
        self.listed.push(items.into_iter().map(|(profit, weight)| {
            greatest = (profit.max(greatest.0), weight.max(greatest.1));
            // Signed numbers convert faster, and one that is too large for that is refused below.
            (-(profit as i64 as f64), weight as i64 as f64)
        }));
        let most = (self.most.0.saturating_add(greatest.0), self.most.1.saturating_add(greatest.1));
        if let Some(error) = self.refusal(self.listed.cost.len() - first, most) {
            self.listed.pop();
            return Err(error);
        }
        self.most = most;
        if self.profit_unit != 1 {
            let costs = &self.listed.cost[first..];
            let differences = costs.iter().map(|cost| (cost - costs[0]).abs() as u64);
            self.profit_unit = differences.fold(self.profit_unit, greatest_common_divisor);
        }
        Ok(())
    }

    /// What is wrong with the last class, which has so many items and makes these the greatest totals.
    fn refusal(&self, items: usize, most: (u64, u64)) -> Option<Error> {
        if items == 0 {
            Some(Error::invalid("a class has no items"))
        } else if most.0.max(most.1) > EXACT {
            Some(Error::too_large("the profits or weights add up to more than the limit of 2^52"))
        } else if self.listed.len() > limits::SITES {
            Some(Error::too_large(format!("there are more classes than the limit of {}", limits::SITES)))
        } else {
            None
        }
    }

    /// Makes room for so many more items.
    pub fn reserve(&mut self, items: usize) {
        self.listed.cost.reserve(items);
        self.listed.weight.reserve(items);
    }

    /// Finds the best packing, or `None` when even the lightest items do not fit.
    /// Of the settings it heeds the limits on time, memory and threads, and the interrupt.
    ///
    /// # Errors
    /// The settings are out of range.
    pub fn solve(&self, settings: &Settings) -> Result<Option<Packing>, Error> {
        self.searched(settings)?.map(|searched| self.packing(&searched)).transpose()
    }

    /// The same as [`solve`](Self::solve), with the proof of the packing's upper bound, or that nothing fits.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn solve_certified(&self, settings: &Settings) -> Result<(Option<Packing>, Certificate), Error> {
        let Some(searched) = self.searched(&Settings { certify: true, ..settings.clone() })? else {
            return Ok((None, Certificate::default()));
        };
        let packing = self.packing(&searched)?;
        let bound = Some(packing.upper_bound as f64);
        Ok((Some(packing), Certificate { bound, proof: for_one_link(searched.price, Some(searched.hints)) }))
    }

    /// The most that the items may weigh.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// Each class's `(profit, weight)` items.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = (u64, u64)>> {
        let whole = |(cost, weight): (f64, f64)| (-cost as u64, weight as u64);
        (0..self.listed.len()).map(move |class| self.listed.items(class).map(whole))
    }

    fn searched(&self, settings: &Settings) -> Result<Option<Searched>, Error> {
        settings.validate()?;
        // A listener's figures are a plan's, which a packing does not have.
        let settings = &Settings { listener: None, ..settings.clone() };
        let watch = Watch::new(settings);
        Threads::scope(settings, self.listed.len(), |threads| self.search(&watch, threads))
    }

    fn search(&self, watch: &Watch, threads: Threads) -> Option<Searched> {
        let request = self.request();
        let centre = relax(&self.listed, request.capacity, request.arithmetic, threads)?;
        Some(search(&self.listed, centre, request, watch, threads))
    }

    pub(super) fn request(&self) -> Request {
        Request {
            capacity: self.capacity.min(EXACT) as f64,
            arithmetic: Arithmetic::Whole { largest_cost: self.most.0 as f64 },
            tolerance: Tolerance::Unit(self.profit_unit.max(1) as f64),
        }
    }

    fn packing(&self, searched: &Searched) -> Result<Packing, Error> {
        let (mut profit, mut weight) = (0, 0);
        for (class, &item) in searched.items.iter().enumerate() {
            let item = self.listed.item(class, item);
            profit += -item.0 as u64;
            weight += item.1 as u64;
        }
        if weight > self.capacity {
            return Err(Error::failed(
                "the search returned a packing that is too heavy; this is a bug in fogcut",
            ));
        }
        let upper_bound = match searched.stopped {
            Some(_) => (-searched.bound as u64).max(profit),
            None => profit,
        };
        let choices = searched.items.iter().map(|&item| item as usize).collect();
        Ok(Packing {
            choices,
            profit,
            weight,
            upper_bound,
            stopped: searched.stopped.filter(|_| upper_bound > profit),
            statistics: searched.statistics,
        })
    }
}

fn greatest_common_divisor(mut first: u64, mut second: u64) -> u64 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}
