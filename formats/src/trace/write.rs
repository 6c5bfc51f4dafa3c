//! Writes a trace as a wide table.

use std::io::{self, Write};

use fogcut_solver::Site;
use fogcut_words::quoted;

use super::TraceStep;
use crate::ProblemFile;
use crate::table::text_cell;

/// Writes a trace for a problem. Where the problem counts devices, each rate becomes the nearest
/// whole number of them.
///
/// # Errors
/// `out` fails, or a step does not have one rate for each site.
pub fn write_trace(
    out: impl Write,
    file: &ProblemFile,
    steps: impl IntoIterator<Item = TraceStep>,
) -> io::Result<()> {
    let (mut out, loads) = (csv::Writer::from_writer(out), &file.loads);
    out.write_field("time")?;
    // Beside a table that counts each source's messages, a bare total would be ambiguous.
    let is_in_bytes = loads.sources_count_messages;
    let heading = |(index, site): (usize, Site)| {
        let unit = if is_in_bytes && loads.device_rate_at(index).is_none() { " (B/s)" } else { "" };
        format!("{}{unit}", text_cell(site.name))
    };
    out.write_record(file.problem.sites().iter().enumerate().map(heading))?;
    let bare_rate = if is_in_bytes { 1.0 } else { loads.bare_rate() };
    for TraceStep { time, rates, .. } in steps {
        if rates.len() != file.problem.sites().len() {
            let cause = format!("the step {} does not have one rate for each site", quoted(&time));
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        out.write_field(text_cell(&time).as_bytes())?;
        let value = |(site, rate): (usize, &f64)| {
            loads.device_rate_at(site).map_or(rate / bare_rate, |each| (rate / each).round())
        };
        out.write_record(rates.iter().enumerate().map(|site| value(site).to_string()))?;
    }
    out.flush()
}
