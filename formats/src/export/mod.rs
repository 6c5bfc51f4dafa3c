//! A problem in the forms that other programs read.

pub(crate) mod dot;
mod json;
mod linear;
pub(crate) mod program;

pub use dot::write_dot;
pub use json::write_json;
pub use linear::{write_lp, write_mps};
