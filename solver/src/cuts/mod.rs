//! The cuts worth considering, listed once for each application.

mod frontier;
mod hull;
mod members;
mod table;

pub(crate) use hull::{Hull, Valuation};
pub(crate) use members::{List, Members};
pub(crate) use table::{CutTable, Halt, KeptTable};
pub use table::{FrontierCut, frontier};
