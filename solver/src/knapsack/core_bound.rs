//! The best bound on one core's solutions, from the techniques that look at the core as a whole.

use super::cardinality_pass::Prices;
use super::context::Context;
use super::core::Core;
use super::lattice::{self, Lattice};
use super::method::Method;
use super::{cardinality, schedule};

/// How much of the problem a core holds, and so what its bound proves.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// Some classes, to be searched with this much work. Its bound says nothing of the others.
    Trial { work: usize },
    /// Every swap below a threshold that is lower than the incumbent's.
    Below { threshold: f64 },
    /// Every swap that a better solution could make.
    Whole,
}

pub(super) struct CoreBound {
    pub reach: Reach,
    /// Holds for the core's solutions that are better than the incumbent.
    value: f64,
    method: Method,
    pub lattice: Lattice,
    has_cardinality: bool,
    pub useful_cardinality: Option<Prices>,
}

impl CoreBound {
    /// The Lagrangian bound, raised by the lattice bound.
    pub fn new(core: &Core, reach: Reach, context: &mut Context) -> Self {
        let lagrangian = context.lagrangian_bound();
        let question = lattice::Question {
            price: context.price,
            slack: context.ledger.most_slack(),
            threshold: context.threshold(),
            most_work: schedule::CORE_LATTICE_WORK,
            enough: context.cutoff() - lagrangian,
        };
        let lattice = lattice::bound(core, &lattice::likely_units(&core.swaps, context.price), question);
        context.statistics.lattice_bounds += usize::from(lattice.excess > 0.0);
        let value = lagrangian + lattice.excess;
        let method = Method::Program { unit: lattice.excess_unit.filter(|_| lattice.excess > 0.0) };
        let mut bound =
            Self { reach, value, method, lattice, has_cardinality: false, useful_cardinality: None };
        bound.raise_by(method, value, context);
        bound
    }

    /// Raises it by the cardinality bound, the first time that this is asked for.
    pub fn add_cardinality(&mut self, core: &Core, context: &mut Context) {
        if self.has_cardinality || self.is_enough(context) {
            return;
        }
        self.has_cardinality = true;
        let Some(prices) = cardinality::bound(core, &self.lattice, context) else { return };
        let known = self.value.max(context.bound - context.centre_cost);
        if prices.bound - known > schedule::USEFUL_CARDINALITY * context.threshold() {
            self.useful_cardinality = Some(prices);
            context.statistics.cardinality_bounds += 1;
        }
        self.raise_by(Method::by_weight(&prices, prices.threshold), prices.bound, context);
    }

    /// Takes a bound from the dynamic program.
    pub fn raise(&mut self, value: f64, context: &mut Context) {
        self.raise_by(Method::Program { unit: None }, value, context);
    }

    /// Takes another bound on the core, and passes on what it proves of the whole problem.
    fn raise_by(&mut self, method: Method, value: f64, context: &mut Context) {
        if value > self.value {
            self.value = value;
            self.method = method;
        }
        let proven = match self.reach {
            Reach::Trial { .. } => return,
            Reach::Below { threshold } => self.value.min(context.lagrangian_bound() + threshold),
            Reach::Whole => self.value,
        };
        context.raise_bound(context.certify(proven), self.method);
    }

    /// Whether the core has no solution that is worth looking for.
    pub fn is_enough(&self, context: &Context) -> bool {
        self.value >= context.cutoff() || context.is_proven()
    }
}
