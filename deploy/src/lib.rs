//! Node-RED flows: imported, profiled, split for a plan, and run on a testbed with Mosquitto.
//!
//! A [`Flow`] is the file. A [`Survey`] says which of its nodes may move, a [`Layout`] puts them on hosts for a plan, and
//! a [`Bundle`] is the files for those hosts.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.
//!
//! ```
//! use fogcut_deploy::{Flow, Survey};
//!
//! let flow = Flow::parse("flows.json", r#"[
//!     {"id": "a", "type": "inject", "wires": [["b"]]},
//!     {"id": "b", "type": "json", "name": "parse", "wires": [["c"]]},
//!     {"id": "c", "type": "debug", "wires": []}
//! ]"#)?;
//! let imported = Survey::new(flow, Default::default())?.import()?;
//! assert_eq!(imported.draft.application.operators()[0].name, "parse [b]");
//! # Ok::<(), fogcut_formats::Error>(())
//! ```

mod behaviour;
mod bundle;
mod flow;
mod layout;
mod rewrite;
mod survey;
mod testbed;

pub use bundle::access::Login;
pub use bundle::{Bundle, Engine};
pub use flow::Flow;
pub use layout::{CloudSize, Layout};
pub use rewrite::token;
pub use survey::{Survey, Whereabouts};
pub use testbed::{
    Experiment, Measured, OperatorFigures, Pilot, Ports, Predicted, Profile, SURGE, Samples, SourceFigures,
    Trial, find_capacity, profile, time_responses,
};
