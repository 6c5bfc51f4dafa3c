//! Real engines and brokers on this machine's loopback.

mod arrivals;
mod capacity;
mod compare;
mod engine;
mod harness;
mod isolation;
mod mosquitto;
mod network;
mod ports;
mod predicted;
mod process;
mod profile;
mod relay;
mod responses;
mod samples;
mod trial;

pub use capacity::find_capacity;
pub use isolation::Experiment;
pub use ports::Ports;
pub use predicted::Predicted;
pub use profile::{OperatorFigures, Profile, SourceFigures, profile};
pub use responses::time_responses;
pub use samples::Samples;
pub use trial::{Measured, Pilot, SURGE, Trial};
