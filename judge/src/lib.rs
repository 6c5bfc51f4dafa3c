//! The verdict on each run of a campaign: first alone, and then against every plan that is known for its instance.
//! Nothing that a solver says of its plan is taken on trust.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.
//!
//! ```
//! use fogcut_formats::results::{Record, Verdict};
//!
//! let run = |verdict, value| {
//!     let mut run = Record::new("mine", 1);
//!     run.verdict = verdict;
//!     run.objective_value = Some(value);
//!     run
//! };
//! let mut runs = [run(Verdict::Optimal, 2.0), run(Verdict::Feasible, 1.0)];
//! fogcut_judge::judge_together(&mut runs);
//! assert_eq!(runs.map(|run| run.verdict), [Verdict::FalseClaim, Verdict::Feasible]);
//! ```

mod claims;
mod clock;
mod run;
mod shard;

pub use claims::judge_together;
pub use clock::{deadline, has_a_late_plan, killed_after};
pub use run::{Counted, End, Evidence, Reported, judge};
pub use shard::Shard;
