//! x
mod instance;
pub use instance::write_instance;
mod process;
pub use process::{End, Job, Ran};
