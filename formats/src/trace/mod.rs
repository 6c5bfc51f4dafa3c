//! Traces: each site's load over time, as people and monitoring tools export it.
//!
//! Every form of trace is a set of *series*, each with labels and timed readings. A reader for the form finds the
//! series, [`series`] gives each to its site, and [`gaps`] turns one time's readings into a rate for each site.

mod gaps;
mod headings;
mod instant;
mod long;
mod options;
mod peaks;
mod prometheus;
mod readings;
mod series;
mod times;
mod values;
mod wide;
mod write;

use std::io::{BufRead, BufReader};
use std::path::Path;

use fogcut_solver::Problem;

pub use self::instant::Snapshot;
pub use self::options::{AmbiguousUnits, Fill, TraceOptions};
use self::readings::Steps;
use self::series::Matcher;
use self::values::Values;
use self::wide::Wide;
pub use self::write::write_trace;
use crate::files::{self, has_extension};
use crate::table::{Row, Table, TableOptions};
use crate::{Error, ProblemFile, Warning};

/// The load at one time of a [`Trace`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceStep {
    /// Its label.
    pub time: String,
    /// Each site's bytes a second, in the problem's order.
    pub rates: Vec<f64>,
    /// For each site in turn, the bytes a second of each source. There are none unless the trace tells sources apart.
    pub source_rates: Option<Vec<f64>>,
}

impl TraceStep {
    /// A step for [`write_trace`].
    pub fn new(time: impl Into<String>, rates: Vec<f64>) -> Self {
        Self { time: time.into(), rates, source_rates: None }
    }

    /// A problem under this load.
    ///
    /// # Errors
    /// As for [`Problem::with_rates`].
    pub fn applied_to(self, problem: Problem) -> Result<Problem, fogcut_solver::Error> {
        match self.source_rates {
            Some(rates) => problem.with_source_rates(rates),
            None => problem.with_rates(self.rates),
        }
    }
}

/// The steps of a trace file.
///
/// A wide CSV, with a column for each site, streams: only one row is in memory at a time. A long table, with a row
/// for each reading, and the JSON of a Prometheus query are read whole and put in order of time.
pub struct Trace {
    form: Form,
    warnings: Vec<String>,
}

enum Form {
    Wide(Box<Wide>),
    Sorted(Box<Steps>),
}

impl Trace {
    /// The error for a trace that turned out to be empty.
    #[doc(hidden)]
    pub fn no_steps(&self) -> Error {
        Error::new(self.path(), "there are no steps below the header")
    }

    /// Opens a trace for a problem. Its bare numbers are devices where the problem gives devices, and else rates.
    ///
    /// # Errors
    /// The file cannot be read, or has a series for an unknown site or none for a known one.
    pub fn open(path: impl AsRef<Path>, file: &ProblemFile) -> Result<Self, Error> {
        Self::open_with(path, file, &TraceOptions::default())
    }

    /// Opens a trace, with what its file leaves open settled.
    ///
    /// # Errors
    /// As for [`open`](Self::open). The message names the option that would settle it, as the command's flag.
    pub fn open_with(
        path: impl AsRef<Path>,
        file: &ProblemFile,
        options: &TraceOptions,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut matcher = Matcher::new(file, options);
        let values = Values::new(file, options).map_err(|cause| Error::new(path, cause))?;
        let table_options = TableOptions {
            limit: u64::MAX,
            decimal: file.loads.decimal,
            sheet: options.sheet.as_deref(),
            sheet_flag: "--trace-sheet",
        };
        let likeness = |row: &Row| headings::likeness(row, &matcher, options);
        let mut table = if has_extension(path, "xlsx") {
            Table::open(path, table_options, &likeness)?
        } else {
            let mut bytes = BufReader::new(files::decoded(files::open(path, u64::MAX)?));
            if has_extension(path, "json") || bytes.fill_buf().is_ok_and(is_json) {
                let steps = prometheus::read(path, bytes, &mut matcher, values)?;
                return Ok(Self::new(path, Form::Sorted(Box::new(steps)), matcher));
            }
            Table::of_text(path, bytes, table_options, &likeness)?
        };
        table.warn_of_rows_above(headings::is_data);
        let form = if headings::is_long(&table, &matcher, options) {
            Form::Sorted(Box::new(long::read(table, &mut matcher, values)?))
        } else {
            Form::Wide(Box::new(Wide::new(table, &mut matcher, values)?))
        };
        Ok(Self::new(path, form, matcher))
    }

    fn new(path: &Path, form: Form, matcher: Matcher) -> Self {
        let in_file = |warning| format!("{}: {warning}", path.display());
        Self { form, warnings: matcher.warnings().into_iter().map(in_file).collect() }
    }

    /// What the user should be told, as far as the trace has been read. Each warning is given once. Those about
    /// the trace as a whole, such as how many gaps were filled, come after its last step.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.warnings.append(match &mut self.form {
            Form::Wide(wide) => wide.warnings(),
            Form::Sorted(steps) => &mut steps.warnings,
        });
        Warning::list(std::mem::take(&mut self.warnings))
    }

    fn path(&self) -> &Path {
        match &self.form {
            Form::Wide(wide) => wide.path(),
            Form::Sorted(steps) => &steps.path,
        }
    }
}

/// A query's answer is often piped in, with no name to go by. A table's title may start with a bracket too.
fn is_json(start: &[u8]) -> bool {
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!((marks.next(), marks.next()), (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')))
}

impl Iterator for Trace {
    type Item = Result<TraceStep, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.form {
            Form::Wide(wide) => wide.next_step().transpose(),
            Form::Sorted(steps) => steps.next_step().transpose(),
        }
    }
}
