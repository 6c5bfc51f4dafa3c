//! The controller, which keeps a running fleet on its best plan.
//!
//! [`Watch`] is the loop. It hands what the broker sends to a [`Controller`], which does no input or output of its own, and
//! publishes what that decides.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.

mod connection;
mod controller;
mod election;
mod fleet;
mod metrics;
mod planner;
mod prometheus;
mod protocol;
mod watch;

pub use controller::{Controller, Output, Policy};
pub use metrics::MetricsServer;
pub use prometheus::Prometheus;
pub use protocol::Message;
pub use watch::{Task, Watch};
