//! The legal cuts, derived from the graph, and what each needs at a site.

mod charges;
mod deadlines;
mod graph;
mod profile;
mod walk;

pub(crate) use charges::{Charges, Kind};
pub(crate) use deadlines::Condition;
pub(crate) use graph::Graph;
pub(crate) use profile::{Comparison, Needs, Profile};
pub(crate) use walk::{menu, profile_of};
