//! The multiple-choice knapsack engine behind `exact`, and its face for bare integer instances.
//!
//! ```
//! use fogcut_solver::Settings;
//! use fogcut_solver::knapsack::Knapsack;
//!
//! let mut knapsack = Knapsack::new(10);
//! knapsack.push_class([(0, 0), (6, 5), (9, 8)])?;
//! knapsack.push_class([(1, 1), (7, 5)])?;
//! let packing = knapsack.solve(&Settings::default())?.expect("the lightest items fit");
//! assert_eq!((packing.profit, packing.choices), (13, vec![1, 1]));
//! # Ok::<(), fogcut_solver::Error>(())
//! ```

mod cardinality;
mod cardinality_pass;
mod classes;
mod completion;
mod context;
mod core;
mod core_bound;
mod hash;
mod incumbent;
mod integer;
mod lattice;
mod ledger;
mod limits;
mod listed;
mod method;
mod moves;
mod near_best;
mod pareto;
mod program;
mod relaxation;
mod schedule;
mod search;
mod stages;
mod states;
#[cfg(test)]
mod tests;
mod trail;
mod tree;

pub(crate) use classes::{BLOCK, Classes, Picks, Profile, Swap, Tariff, blocks};
pub(crate) use context::Request;
pub(crate) use incumbent::Tolerance;
pub use integer::{Knapsack, Packing};
pub(crate) use ledger::{Arithmetic, lagrangian_bound};
pub(crate) use listed::Listed;
pub(crate) use near_best::{Margins, near_best};
pub(crate) use relaxation::{Relaxation, pick_all, relax};
pub(crate) use search::search;
