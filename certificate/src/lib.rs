//! The hints from which a checker proves a bound again. The manual's page on certificates defines the terms.
//!
//! These are only data, which the solver writes and the checker reads. No value of any field makes a false claim pass.

use serde::{Deserialize, Serialize};

/// All the hints for one problem.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// The proof that ignores any cap on configurations.
    pub links: Vec<Link>,
    /// A proof that uses the cap, in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cap: Option<Cap>,
}

/// The proof for one shared link. A region that has none is taken to have no limit.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// The region's index, or `None` for the problem's own bandwidth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<u32>,
    /// What the sites and regions below it pay for a byte a second.
    pub price: f64,
    /// For a region: the least that its cost and its traffic come to, at the price of the link above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<f64>,
    /// The proof for its knapsack, where prices are not enough.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub knapsack: Option<Knapsack>,
}

/// The proof that a multiple-choice knapsack has no solution below some cost.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Knapsack {
    /// The price of weight at which the core is found.
    pub price: f64,
    /// What [`End::Ranks`] counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ranks: Option<Ranks>,
    /// The core's equal classes. They are the first *pieces*.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// What each row counts: `(piece, item, count)` in rising order. Other items count 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Vec<(u32, u32, i32)>>,
    /// A tree, with its root first. With none, the core is enumerated at the price.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
}

/// A whole number for each item.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ranks {
    /// 1 for a move, and otherwise 0.
    Moves,
    /// The number of lighter items in its class whose reduced cost is below this.
    LighterBelow(f64),
}

/// Classes that are treated as copies of one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// A site is named by its index, and a region by its index plus the number of sites.
    pub classes: Vec<u32>,
    /// The weight of each of its items. An option goes to the item that is nearest, and none goes to a `None`.
    pub weights: Vec<Option<f64>>,
}

/// One node of a knapsack's tree.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    /// Each of these in turn closes it, or rules out some items.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Multipliers>,
    /// What is done if it is still open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

/// The multipliers of a Lagrangian bound.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Multipliers {
    /// For cost: 1, or 0 to show that nothing fits.
    pub cost: f64,
    /// For weight.
    pub price: f64,
    /// For rows, by their indices: above 0 for a row's upper limit, and below 0 for its lower one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<(u32, f64)>,
    /// A lattice that raises the bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lattice: Option<Lattice>,
}

/// A unit that most differences of weight are multiples of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lattice {
    /// The unit.
    pub unit: f64,
    /// A row whose count is known, and a weight for each step of it, to be taken out of the weights first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub less: Option<(u32, f64)>,
}

/// How a branch is closed or split. Parts are indices of later branches.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum End {
    /// Tries every solution that these multipliers leave.
    Enumerate(Multipliers),
    /// Every total of [`Knapsack::ranks`] is ruled out by one of these bounds.
    Ranks {
        /// Each has a price for weight and a charge for rank.
        sides: Vec<(f64, f64)>,
        /// The unit of a lattice that raises them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unit: Option<f64>,
    },
    /// A row's count is at most some number, or more.
    Count {
        /// The row's index.
        row: u32,
        /// The number.
        at_most: i64,
        /// The two cases.
        parts: [u32; 2],
    },
    /// At most some number of a piece's copies take an item, or more do. In each case, a new piece is made.
    Item {
        /// The piece's index.
        piece: u32,
        /// The item's index in its group.
        item: u32,
        /// The number.
        at_most: u32,
        /// The two cases.
        parts: [u32; 2],
    },
}

/// The proof under a cap on configurations.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cap {
    /// The cuts that it names, each as the indices of its operators.
    pub cuts: Vec<Vec<u32>>,
    /// Proofs that ignore the cap. The first one's prices are those of all offers.
    pub proofs: Vec<Vec<Link>>,
    /// A tree, with its root first.
    pub branches: Vec<CapBranch>,
}

/// One node of a cap's tree: the plans whose cuts are the *open* ones, and as many *free* ones as the cap allows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CapBranch {
    /// An amount for each site, from which a bound closes it or rules out some cuts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<f64>,
    /// What is done if it is still open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<CapEnd>,
}

/// How a branch of a cap's tree is closed or split.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CapEnd {
    /// The proof at this index holds with all of its cuts allowed.
    Among(u32),
    /// A cut is not used, or else is open.
    Cut {
        /// The cut's index.
        cut: u32,
        /// The two cases, as indices of later branches.
        parts: [u32; 2],
    },
}
