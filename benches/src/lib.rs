//! Benchmark campaigns: suites of instances and solvers, each run in its own process and judged by the checker.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.
//!
//! ```
//! let suite = fogcut_benches::Suite::open("quick")?;
//! assert_eq!(suite.name, "quick");
//! # Ok::<(), fogcut_formats::Error>(())
//! ```

mod attempt;
mod campaign;
mod case;
mod contender;
mod entries;
mod export;
mod follow;
mod hindsight;
mod host;
mod instance;
mod journal;
mod names;
mod online;
mod prepared;
mod process;
mod replay;
mod suite;

pub use campaign::{Event, Part, run_campaign};
pub use contender::{Brief, Contender};
pub use hindsight::{HINDSIGHT, Retrospect};
pub use host::{FunctionRun, FunctionRunner, Host};
pub use instance::{PREVIOUS_PLAN, idle_tightness, instance_title, write_instance};
pub use online::Stage;
pub use process::{Job, Ran, supervise};
pub use replay::{Lane, OutsideAlgorithm, Planner};
pub use suite::{Listed, Suite};
