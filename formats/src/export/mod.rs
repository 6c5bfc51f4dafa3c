//! A problem in the forms that other programs read.

mod dot;
mod json;
mod linear;
mod machines;

pub use dot::write_dot;
pub use json::write_json;
#[doc(hidden)]
pub use json::{write_json_with_options, write_step_json};
pub use linear::{write_lp, write_mps};
pub use machines::write_deployment_dot;
