//! Turns results into tables and charts, as HTML, Markdown, LaTeX, CSV, SVG and PDF.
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
mod latex;
mod pdf;
pub mod plan;
mod render;
pub mod replay;
mod report;
mod significance;
mod statistics;
pub mod sweep;
mod table;

pub use campaign::Campaign;
pub use chart::{Chart, Point, Scale, Unit};
pub use report::Report;
pub use statistics::{fitted_exponent, mean_with_margin, median};

/// What a report with `rcs` in it must say.
const RCS_IS_RECONSTRUCTED: &str =
    "rcs is a reconstruction: the SOO paper describes that baseline in two sentences.";
