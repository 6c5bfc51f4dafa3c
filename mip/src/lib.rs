//! The placement problem as a 0/1 program, for general solvers.
//!
//! Sites share only the budgets' rows, so the program is a [`Block`] for each site and those rows. Blocks are made
//! when they are needed and never kept, so a program of any size is written in the memory of one.
//!
//! This crate is an internal part of fogcut. Its items may change in any release.
//!
//! ```
//! use fogcut_mip::{Formulation, Program};
//! use fogcut_solver::{Application, Operator, Problem, Sink, Site, Sites, Source};
//!
//! let filter = Operator::new("filter", ["readings"]).selectivity(0.5).cost(2.0);
//! let application = Application::new([Source::new("readings")], [filter], [Sink::new("out", ["filter"])])?;
//! let sites = Sites::from_list([Site::new("harbour", 1e6).capacity(64e6)])?;
//! let problem = Problem::builder(application, sites).bandwidth(6e5).build()?;
//!
//! let program = Program::new(&problem, Formulation::ByCuts)?;
//! assert_eq!(program.column_names(), ["one", "s0_c0", "s0_c1"]);
//! assert!(program.plan(&[1.0, 0.0, 1.0])?.cut(0).contains(0));
//! # Ok::<(), fogcut_solver::Error>(())
//! ```

mod block;
mod by_cuts;
mod by_operators;
mod lp;
mod mps;
mod program;

pub use block::{Block, Column, Row};
pub use program::{Budget, Formulation, Program};
