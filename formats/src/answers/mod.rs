//! What the commands answer with `--json` and in CSV. Each type here serialises to the keys that scripts rely on.
//!
//! ```
//! use fogcut_formats::answers::KnapsackAnswer;
//! use fogcut_solver::Settings;
//!
//! let packing = fogcut_formats::parse_knapsack("two.txt", "1 5\n2 3 4 9 6")?.solve(&Settings::default())?;
//! let answer = serde_json::to_value(KnapsackAnswer::new(packing.as_ref(), 0.0, 0.0))?;
//! assert_eq!(answer["profit"], 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caps;
pub(crate) mod changes;
mod deploy;
mod generate;
mod knapsack;
pub(crate) mod per_site;
mod replay;
mod sweep;
mod testbed;
mod throughput;
mod upgrade;
mod verify;
mod watch;

pub use caps::CapSweepAnswer;
pub use changes::write_changes;
#[doc(hidden)]
pub use deploy::{write_hosts, write_nodes};
#[doc(hidden)]
pub use generate::GenerateAnswer;
pub use knapsack::KnapsackAnswer;
pub use per_site::write_per_site;
#[doc(hidden)]
pub use replay::ReplayWriter;
pub use replay::{ReplayHindsight, ReplayStep, ReplayTotals};
pub use sweep::SweepAnswer;
#[doc(hidden)]
pub use testbed::{CapacityAnswer, Difference, HostLoad, Outputs, Response, ResponseAnswer, TestbedAnswer};
pub use throughput::{PredictAnswer, SizeAnswer};
pub use upgrade::UpgradeAnswer;
pub use verify::VerifyAnswer;
#[doc(hidden)]
pub use watch::WatchEvent;
