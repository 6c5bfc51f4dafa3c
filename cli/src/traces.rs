//! The arguments that say how to read a trace, and that plan for its peaks.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use fogcut_formats::units::Dimension;
use fogcut_formats::{AmbiguousUnits, Fill, ProblemFile, Trace, TraceOptions};
use fogcut_solver::Error;

use crate::options::{one_of, positive};
use crate::terminal;

const HEADING: &str = "Reading a trace";

#[derive(Args, Default, PartialEq)]
pub struct TraceArgs {
    /// The label or column that names a series' site, such as instance. A port after the name is dropped
    #[arg(long, value_name = "LABEL", help_heading = HEADING)]
    site_label: Option<String>,
    /// What stands for a missing reading: the series' last one, or no load
    #[arg(long, value_parser = one_of(Fill::ALL.iter().copied(), Fill::name), help_heading = HEADING)]
    fill: Option<Fill>,
    /// Leave out series that are for no site of the problem
    #[arg(long, help_heading = HEADING)]
    skip_extra: bool,
    /// Of the series that have this label, read only those with this value. Repeat it for more
    #[arg(long, value_name = "LABEL=VALUE", value_parser = label_and_value, help_heading = HEADING)]
    select: Vec<(String, String)>,
    /// Add up a site's series, where it has several
    #[arg(long, help_heading = HEADING)]
    sum_series: bool,
    /// The unit of bare numbers, such as kbit/s or msgs/s [default: that of the problem's sites]
    #[arg(long, help_heading = HEADING)]
    unit: Option<String>,
    /// What a unit such as kb/s counts
    #[arg(long, value_name = "MEANING", value_parser = one_of(AmbiguousUnits::ALL.iter().copied(), AmbiguousUnits::name), help_heading = HEADING)]
    ambiguous_units: Option<AmbiguousUnits>,
    /// The column of readings, in a table with a row for each
    #[arg(long, value_name = "HEADING", help_heading = HEADING)]
    value_column: Option<String>,
    /// The column of times
    #[arg(long, value_name = "HEADING", help_heading = HEADING)]
    time_column: Option<String>,
    /// How times are written, such as "%d/%m/%Y %H:%M" [default: numbers, or ISO 8601]
    #[arg(long, value_name = "FORMAT", help_heading = HEADING)]
    time_format: Option<String>,
    /// The worksheet that holds the trace
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    trace_sheet: Option<String>,
}

fn label_and_value(text: &str) -> Result<(String, String), String> {
    let (label, value) = text.split_once('=').ok_or("it must be LABEL=VALUE, such as device=eth0")?;
    Ok((label.trim().to_owned(), value.trim().trim_matches('"').to_owned()))
}

impl TraceArgs {
    /// Opens a trace, and shows its warnings so far.
    pub fn open(&self, path: &Path, file: &ProblemFile) -> Result<Trace> {
        let mut options = TraceOptions::default();
        options.site_label.clone_from(&self.site_label);
        options.fill = self.fill;
        options.skip_extra = self.skip_extra;
        options.select.clone_from(&self.select);
        options.sum_series = self.sum_series;
        options.unit.clone_from(&self.unit);
        options.ambiguous_units = self.ambiguous_units;
        options.value_column.clone_from(&self.value_column);
        options.time_column.clone_from(&self.time_column);
        options.time_format.clone_from(&self.time_format);
        options.sheet.clone_from(&self.trace_sheet);
        let mut trace = Trace::open_with(path, file, &options)?;
        trace.take_warnings().iter().for_each(terminal::warn);
        Ok(trace)
    }
}

#[derive(Args)]
pub struct PeakArgs {
    /// Give each site its highest rate in this trace, so that one plan holds at every step
    #[arg(long, value_name = "TRACE", help_heading = HEADING)]
    pub peaks: Option<PathBuf>,
    /// Take the rate that this part of each site's steps do not exceed, such as 0.95 or 95%
    #[arg(long, value_name = "PART", requires = "peaks", value_parser = quantile, help_heading = HEADING)]
    quantile: Option<f64>,
    #[command(flatten)]
    reading: TraceArgs,
}

fn quantile(text: &str) -> Result<f64, String> {
    let part = positive(Dimension::Ratio)(text)?;
    if part <= 1.0 { Ok(part) } else { Err("it must be at most 1 or 100%, such as 0.95 or 95%".into()) }
}

impl PeakArgs {
    /// The problem under the trace's peaks, if there is a trace.
    pub fn apply(&self, mut file: ProblemFile) -> Result<ProblemFile> {
        let Some(path) = &self.peaks else {
            let cause = "a flag for reading a trace was given, but no --peaks TRACE";
            anyhow::ensure!(self.reading == TraceArgs::default(), Error::invalid(cause));
            return Ok(file);
        };
        let mut trace = self.reading.open(path, &file)?;
        let peaks = trace.peaks(self.quantile.unwrap_or(1.0))?;
        trace.take_warnings().iter().for_each(terminal::warn);
        file.problem = peaks.applied_to(file.problem)?;
        Ok(file)
    }

    /// What a plan for the peaks does and does not promise.
    pub fn meaning(&self) -> Option<String> {
        let trace = self.peaks.as_ref()?.display();
        Some(match self.quantile.filter(|&part| part < 1.0) {
            None => {
                format!("The rates are each site's highest in {trace}, as if all sites peaked at once.\n")
            }
            Some(part) => format!(
                "The rates are those that each site stays within for {} of {trace}, as if all came at once.\n\
                 A higher step may break a limit; replay --from shows which do.\n",
                terminal::percent(part)
            ),
        })
    }
}
