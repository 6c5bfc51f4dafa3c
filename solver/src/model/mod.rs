//! The validated problem, and plans for it.

mod application;
mod dag;
mod flows;
mod labels;
mod names;
mod node;
mod numerals;
mod plan;
mod previous;
mod prices;
mod problem;
mod regions;
mod required;
mod site_columns;
mod sites;
mod source_rates;

pub use application::{Application, Edge, NodeId};
pub(crate) use dag::Dag;
pub use flows::Flows;
pub use node::{Input, Operator, OperatorFigure, Sink, Source};
pub use plan::{Cut, Placement, Plan};
pub use previous::Previous;
pub(crate) use previous::Was;
pub use prices::{Prices, SitePrices};
pub(crate) use problem::Load;
pub use problem::{Objective, Problem, ProblemBuilder, Resource};
pub use regions::Region;
pub(crate) use regions::Regions;
pub use site_columns::SiteColumns;
pub use sites::{Site, Sites};
pub(crate) use source_rates::SourceRates;
