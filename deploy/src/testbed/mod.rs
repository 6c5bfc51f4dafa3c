//! Real engines and brokers on this machine's loopback.

mod compare;
mod engine;
mod harness;
mod mosquitto;
mod network;
mod ports;
mod predicted;
mod process;
mod profile;
mod relay;
mod samples;
mod trial;

pub use ports::Ports;
pub use predicted::Predicted;
pub use profile::{Profile, SourceFigures, profile};
pub use samples::Samples;
pub use trial::{Measured, Pilot, SURGE, Trial};
