//! The scan on its own, for benchmarks and tests to time and compare. It is built only with the `bench` feature,
//! and no promise covers it.

use crate::cuts::CutTable;
use crate::knapsack::pick_all;
pub use crate::options::FullPass;
use crate::scan::{PricedCuts, SiteClasses};
use crate::threads::Threads;
use crate::{Error, Problem};

/// One scan that picks each site's best cut: the unit that benchmarks count in.
pub struct Pass<'a> {
    problem: &'a Problem,
    priced: PricedCuts,
    threads: Threads,
    /// The frontier cut that each site picked last.
    pub cuts: Vec<u32>,
}

impl<'a> Pass<'a> {
    /// A vector scan on one thread.
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        let priced = PricedCuts::new(problem, CutTable::unwatched(problem)?);
        Ok(Self { problem, priced, threads: Threads::ONE, cuts: vec![0; problem.sites().len()] })
    }

    /// Uses no vector instructions.
    #[must_use]
    pub fn scalar(mut self) -> Self {
        self.priced.arch = pulp::Arch::Scalar;
        self
    }

    /// Uses the rayon pool that is current.
    #[must_use]
    pub fn threaded(self) -> Self {
        Self { threads: Threads::MANY, ..self }
    }

    /// Scans at a price, and gives the picks' total cost and traffic.
    pub fn run(&mut self, price: f64) -> (f64, f64) {
        pick_all(&SiteClasses::new(self.problem, &self.priced), price, self.threads, &mut self.cuts)
    }
}
