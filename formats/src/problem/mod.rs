//! Problem files: their shape, reading, warnings and writing.

mod columns;
mod document;
mod fleet_warnings;
mod frame;
pub(crate) mod graph;
mod inline_sites;
mod keyed;
mod layout;
mod loads;
mod read;
mod restate;
pub(crate) mod shape;
mod site_rows;
mod site_table;
mod source_columns;
mod summaries;
pub(crate) mod warnings;
mod write;

pub use columns::ColumnMap;
pub(crate) use columns::split_rate_heading;
pub use document::{Document, SitesFrom};
pub use frame::{Cells, Frame};
pub(crate) use loads::Loads;
pub use read::{
    Overrides, ProblemFile, parse_problem, read_application, read_problem, read_problem_with, read_sites,
};
pub(crate) use source_columns::{no_such_source, source_named};
pub(crate) use summaries::has_summary_word;
pub use write::{Draft, write_site_table, write_sites};
