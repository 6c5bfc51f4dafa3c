//! Benchmark campaigns: suites of instances and solvers, each run in its own process and judged by the checker.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.
//!
//! ```
//! let suite = fogcut_benches::Suite::open("quick")?;
//! assert_eq!(suite.name, "quick");
//! # Ok::<(), fogcut_formats::Error>(())
//! ```

mod campaign;
mod contender;
mod host;
mod instance;
mod journal;
mod prepared;
mod process;
mod replay;
mod suite;

pub use campaign::{Event, run_campaign};
pub use contender::Contender;
pub use host::{FunctionRun, FunctionRunner, Host};
pub use instance::{PREVIOUS_PLAN, idle_tightness, instance_title, write_instance};
pub use process::{Job, Ran, supervise};
pub use replay::{Lane, OutsideAlgorithm, Planner};
pub use suite::{Listed, Suite};
