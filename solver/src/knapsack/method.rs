//! Which technique proved a search's bound, and the hints that a checker needs to do the same.

use fogcut_certificate::{Branch, End, Knapsack, Lattice, Multipliers, Ranks};

use super::cardinality_pass::Prices;

#[derive(Clone, Copy)]
pub(super) enum Method {
    /// The Lagrangian bound at this price.
    Price(f64),
    /// The lattice bound with this unit, if any, and the dynamic program.
    Program {
        unit: Option<f64>,
    },
    /// The cardinality bound, with a price and a charge for each side.
    Ranks {
        ranks: Ranks,
        sides: [(f64, f64); 2],
        unit: Option<f64>,
    },
    Tree,
}

impl Method {
    /// The cardinality bound that ranks the swaps whose reduced costs are below a threshold.
    pub fn by_weight(prices: &Prices, threshold: f64) -> Self {
        let sides = prices.sides.map(|side| (side.price, side.charge));
        Self::Ranks { ranks: Ranks::LighterBelow(threshold), sides, unit: prices.unit }
    }

    /// The hints for a core that was found at `price`, given those that the tree recorded.
    pub fn hints(self, price: f64, of_the_tree: impl FnOnce() -> Knapsack) -> Knapsack {
        let plain = Knapsack { price, ..Knapsack::default() };
        match self {
            Self::Price(price) => Knapsack { price, ..plain },
            Self::Program { unit: None } => plain,
            Self::Program { unit: Some(unit) } => {
                let at_price = Multipliers { cost: 1.0, price, ..Multipliers::default() };
                let bounds =
                    vec![Multipliers { lattice: Some(Lattice { unit, less: None }), ..at_price.clone() }];
                Knapsack { branches: vec![Branch { bounds, end: Some(End::Enumerate(at_price)) }], ..plain }
            }
            Self::Ranks { ranks, sides, unit } => {
                let end = Some(End::Ranks { sides: sides.into(), unit });
                Knapsack { ranks: Some(ranks), branches: vec![Branch { bounds: Vec::new(), end }], ..plain }
            }
            Self::Tree => Knapsack { price, ..of_the_tree() },
        }
    }
}
