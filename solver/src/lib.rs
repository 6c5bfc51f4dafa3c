//! Decides which operators of a stream application each fog site runs, under each site's capacity and one
//! shared bandwidth budget, and proves how good the plan is.
//!
//! ```
//! use fogcut_solver::{Application, Operator, Problem, Settings, Sink, Site, Sites, Source, Status, solve};
//!
//! let application = Application::new(
//!     [Source::new("readings")],
//!     [
//!         Operator::new("filter", ["readings"]).selectivity(0.5).cost(2.0),
//!         Operator::new("summarise", ["filter"]).selectivity(0.1).cost(40.0),
//!     ],
//!     [Sink::new("dashboard", ["summarise"])],
//! )?;
//! let sites = Sites::from_list([
//!     Site::new("harbour", 1e6).capacity(64e6),
//!     Site::new("airport", 2e6).capacity(16e6),
//! ])?;
//! let problem = Problem::builder(application, sites).bandwidth(1.2e6).build()?;
//!
//! let outcome = solve(&problem, &Settings::default())?;
//! assert_eq!(outcome.status, Status::Optimal);
//! let solution = outcome.solution.expect("an optimal outcome has a plan");
//! assert_eq!(problem.application().names(solution.plan.cut(0)), ["filter", "summarise"]);
//! assert_eq!(problem.application().names(solution.plan.cut(1)), ["filter"]);
//! assert_eq!(solution.figures.traffic, 1.05e6);
//! # Ok::<(), fogcut_solver::Error>(())
//! ```
//!
//! Rates are bytes a second, memory is bytes, and times are seconds. Nothing here reads a user's file or prints.
//! Sites, operators and machines are known by their indices. As with a slice, a method that returns no `Result`
//! panics on an index that is out of range, such as one from another problem's plan.
//!
//! | To | Use |
//! |---|---|
//! | Follow a changing load | [`Replanner`], and [`Previous::changes`] |
//! | Plan for a whole trace in hindsight | [`Horizon`] |
//! | See what each budget buys | [`sweep`] |
//! | Choose sites for new hardware | [`upgrade`] |
//! | Check a plan from anywhere | [`check`], [`certified_bound`] and [`Claim`] |
//! | See what each site uses | [`SiteMeter`] |
//! | Learn what a plan leaves out | [`advise`] |
//! | Stop a solve from another thread | [`Settings::canceller`] |
//! | Score an algorithm of your own | [`frontier`] or [`site_options`], [`SiteOptions::score`] and [`solve_with`] |

mod advice;
mod algorithms;
mod baselines;
mod bound;
mod cap;
mod certificate;
mod changes;
mod check;
mod claim;
mod cuts;
mod describe;
mod error;
mod hindsight;
mod infeasible;
pub mod knapsack;
pub mod limits;
mod model;
mod options;
mod outcome;
#[cfg(feature = "bench")]
pub mod probe;
mod regions;
mod relaxed;
mod remedy;
mod replanner;
mod scan;
mod settings;
mod solve;
mod statistics;
mod sum;
mod sweep;
mod threads;
pub mod throughput;
mod upgrade;

pub use advice::{Advice, advise};
pub use algorithms::Algorithm;
pub use baselines::Baseline;
pub use bound::certified_bound;
pub use cap::{CapPoint, CapSweep, sweep_cap};
pub use certificate::Certificate;
pub use changes::{Change, ChangeKind};
pub use check::{Check, Figures, Limit, SiteMeter, Strain, Usage, Violation, check, is_legal};
pub use claim::Claim;
pub use cuts::{FrontierCut, frontier};
pub use error::{Error, ErrorKind, Subject};
pub use hindsight::{Hindsight, Horizon};
pub use infeasible::{Infeasibility, UnfitSite};
pub use model::{
    Application, Cut, Edge, Flows, Input, NodeId, Objective, Operator, OperatorFigure, Placement, Plan,
    Previous,
};
pub use model::{
    Prices, Problem, ProblemBuilder, Region, Resource, Sink, Site, SiteColumns, SitePrices, Sites, Source,
};
pub use options::{Score, SiteOption, SiteOptions, site_options};
pub use outcome::{Outcome, Proposal, Solution, Status};
pub use remedy::Remedy;
pub use replanner::{Replanner, Step, Totals};
pub use settings::{Canceller, Listener, OPTIMAL_GAP, Progress, Settings, Stop};
pub use solve::{relative_gap, solve, solve_with};
pub use statistics::Statistics;
pub use sweep::{Sweep, SweepPoint, sweep, sweep_region};
pub use upgrade::{Candidate, Hardware, Upgrade, upgrade};
