//! The validated problem, and plans for it.

mod application;
mod dag;
mod names;
mod node;
mod plan;
mod previous;
mod problem;
mod sites;

pub use application::{Application, Edge, NodeId};
pub(crate) use dag::Dag;
pub use node::{Input, Operator, OperatorFigure, Sink, Source};
pub use plan::{Cut, Placement, Plan};
pub use previous::Previous;
pub(crate) use previous::Was;
pub use problem::{Objective, Problem, ProblemBuilder, Resource};
pub use sites::{Site, SiteColumns, Sites};
