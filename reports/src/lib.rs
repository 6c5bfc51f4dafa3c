//! Turns results into tables and charts, as HTML, Markdown, LaTeX, CSV and SVG.
//!
//! This crate is an internal part of the `fogcut` command. Its items may change in any release.
//!
//! ```
//! use fogcut_reports::{Chart, Report};
//!
//! let mut report = Report::new("Squares");
//! report.chart("squares", Chart::new("x", "x²").line("square", [(1.0, 1.0), (2.0, 4.0)]), "The squares.");
//! assert!(report.html().contains("<svg"));
//! ```

mod campaign;
mod chart;
pub mod plan;
mod render;
pub mod replay;
mod report;
mod statistics;
pub mod sweep;

pub use campaign::Campaign;
pub use chart::{Chart, Scale};
pub use report::Report;
pub use statistics::{fitted_exponent, mean_with_margin, median};

/// What a report with `rcs` in it must say.
const RCS_IS_RECONSTRUCTED: &str =
    "rcs is a reconstruction: the SOO paper describes that baseline in two sentences.";
