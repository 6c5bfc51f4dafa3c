//! Reads and writes fogcut's files: problems, site tables, plans, traces and deployments. It also imports
//! stream engines' job descriptions, and exports problems for other solvers.
//!
//! ```
//! use fogcut_formats::{Provenance, parse_plan, parse_problem, write_plan};
//! use fogcut_solver::{Settings, solve};
//!
//! let file = parse_problem("problem.toml", r#"
//!     bandwidth = "8 Mbit/s"
//!     sources = [{ name = "readings" }]
//!     operators = [{ name = "filter", inputs = ["readings"], selectivity = 0.25, cost = 2 }]
//!     sinks = [{ name = "dashboard", inputs = ["filter"] }]
//!     sites = [{ name = "harbour", rate = "2 MB/s", capacity = "1 GiB" }]
//! "#)?;
//! let outcome = solve(&file.problem, &Settings::default())?;
//!
//! let mut json = Vec::new();
//! write_plan(&mut json, &file.problem, &outcome, &Provenance::new("exact"))?;
//! let plan = parse_plan("plan.json", std::str::from_utf8(&json)?)?;
//! assert_eq!(plan.claims.traffic, Some(500_000.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The wording of errors and warnings is for people, and may change.

pub mod answers;
#[doc(hidden)]
pub mod brokers;
pub mod certificate;
mod deployment;
mod error;
pub mod explain;
pub mod export;
#[doc(hidden)]
pub mod files;
mod flow;
pub mod import;
mod knapsack;
pub mod limits;
#[doc(hidden)]
pub mod memory;
mod number;
mod plan;
mod printing;
mod problem;
pub mod results;
mod schema;
pub mod suite;
mod table;
mod text;
mod trace;
pub mod units;
mod value;
mod version;
mod warning;

pub use deployment::{DeploymentFile, parse_deployment, read_deployment};
pub use error::Error;
pub use flow::{FlowFacts, RunsOn};
pub use knapsack::{parse_knapsack, read_knapsack};
pub use plan::{
    Claims, Mismatch, PlanFile, PreviousPlan, Provenance, RegionUse, Seconds, UnfitEntry, Verification,
    parse_plan, read_plan, write_bare_plan, write_plan,
};
pub use problem::{
    ColumnMap, Draft, Overrides, ProblemFile, parse_problem, read_application, read_problem,
    read_problem_with, read_sites, write_site_table, write_sites,
};
pub use schema::{PLAN_SCHEMA, PROBLEM_SCHEMA};
pub use trace::{AmbiguousUnits, Fill, Snapshot, Trace, TraceOptions, TraceStep, write_trace};
pub use version::FileKind;
pub use warning::Warning;

/// The first version of every kind of file.
#[deprecated(note = "each kind of file has its own versions; use `FileKind::versions`")]
pub const FORMAT: u64 = version::FIRST;
