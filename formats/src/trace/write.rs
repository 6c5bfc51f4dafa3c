//! Writes a trace as a wide table.

use std::io::{self, Write};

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
    out.write_record(file.problem.sites().iter().map(|site| text_cell(site.name).into_owned()))?;
    for TraceStep { time, rates } in steps {
        if rates.len() != file.problem.sites().len() {
            let cause = format!("the step {} does not have one rate for each site", quoted(&time));
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        out.write_field(text_cell(&time).as_bytes())?;
        let value = |(site, rate): (usize, &f64)| {
            loads.device_rate_at(site).map_or(rate / loads.bare_rate(), |each| (rate / each).round())
        };
        out.write_record(rates.iter().enumerate().map(|site| value(site).to_string()))?;
    }
    out.flush()
}
