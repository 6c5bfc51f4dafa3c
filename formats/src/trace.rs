//! Traces: a time label, then each site's load, one row for each step.

use std::io::{self, Write};
use std::path::Path;

use fogcut_solver::Sites;
use fogcut_words::{quoted, some_of, suggestion};

use crate::problem::{Loads, has_summary_word};
use crate::table::{Table, TableOptions, folded, text_cell, trimmed};
use crate::units::{self, Dimension};
use crate::{Error, ProblemFile};

/// One row of a [`Trace`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TraceStep {
    /// Its label.
    pub time: String,
    /// Each site's bytes a second, in the problem's order.
    pub rates: Vec<f64>,
}

impl TraceStep {
    /// A step for [`write_trace`].
    pub fn new(time: impl Into<String>, rates: Vec<f64>) -> Self {
        Self { time: time.into(), rates }
    }
}

/// The steps of a trace file. Only one row of a CSV is in memory at a time.
pub struct Trace {
    table: Table,
    /// Each site's column.
    columns: Vec<usize>,
    loads: Loads,
}

impl Trace {
    /// Opens a trace for a problem. Its values are devices where the problem gives devices, and else rates.
    ///
    /// # Errors
    /// The file cannot be read, or its header names an unknown site or misses one.
    pub fn open(path: impl AsRef<Path>, file: &ProblemFile) -> Result<Self, Error> {
        let (sites, loads) = (file.problem.sites(), file.loads.clone());
        let finder = sites.finder();
        let loose = std::cell::LazyCell::new(|| by_folded_name(sites));
        let find = |heading: &str| finder(heading).or_else(|| finder(heading.strip_prefix('\'')?));
        // Counts of devices can look like site names, but they repeat.
        let known = |row: &csv::StringRecord| {
            row.iter()
                .filter_map(|cell| {
                    find(trimmed(cell)).or_else(|| {
                        *loose.get(&folded(cell)).filter(|_| cell.contains(char::is_alphabetic))?
                    })
                })
                .collect::<hashbrown::HashSet<_>>()
                .len()
        };
        let options = TableOptions { limit: u64::MAX, decimal: loads.decimal, sheet: None, sheet_flag: "" };
        let mut table = Table::open(path.as_ref(), options, &known)?;
        let mut columns = vec![0; sites.len()];
        for (column, heading) in table.header.iter().enumerate().skip(1) {
            let Some(site) = find(heading).or_else(|| *loose.get(&folded(heading))?) else {
                let hint = suggestion(heading, sites.iter().map(|site| site.name));
                return Err(table.cell_error(column, format!("the problem has no such site{hint}")));
            };
            if std::mem::replace(&mut columns[site], column) != 0 {
                return Err(table.cell_error(column, "an earlier column is for the same site"));
            }
        }
        if columns.contains(&0) {
            let missing = (0..sites.len()).filter(|&site| columns[site] == 0).map(|site| sites.name(site));
            return Err(table.error(format!(
                "there is no column for the site {}; the first column is the time",
                some_of(missing)
            )));
        }
        table.select([0], columns.iter().copied());

        Ok(Self { table, columns, loads })
    }

    fn step(&mut self) -> Result<TraceStep, Error> {
        if has_summary_word(self.table.name(0)) {
            return Err(self.table.error("this looks like a row of totals, not a step; remove it"));
        }
        let mut rates = Vec::with_capacity(self.columns.len());
        for (site, &column) in self.columns.iter().enumerate() {
            let factor = |unit: &str| match self.loads.device_rate_at(site) {
                Some(each) if unit.is_empty() => Ok(each),
                Some(each) => units::factor(unit, Dimension::Count).map(|count| count * each),
                None if unit.is_empty() => Ok(self.loads.bare_rate()),
                None => self.loads.rate_factor(unit),
            };
            let rate = self.table.number(column, factor)?;
            let rate =
                rate.ok_or_else(|| self.table.cell_error(column, "the cell is empty; write 0 for no load"))?;
            if rate != 0.0
                && !(fogcut_solver::limits::SMALLEST..=fogcut_solver::limits::LARGEST).contains(&rate)
            {
                let cause = if rate < 0.0 { "is negative" } else { "is outside the limits" };
                return Err(self
                    .table
                    .cell_error(column, format!("{} {cause}", quoted(self.table.cell(column)))));
            }
            rates.push(rate);
        }
        Ok(TraceStep { time: self.table.name(0).to_owned(), rates })
    }
}

/// Each site by its name in any letter case and spacing, or `None` where that fits several.
fn by_folded_name(sites: &Sites) -> hashbrown::HashMap<String, Option<usize>> {
    let mut found = hashbrown::HashMap::new();
    for site in 0..sites.len() {
        found.entry(folded(sites.name(site))).and_modify(|only| *only = None).or_insert(Some(site));
    }
    found.remove("");
    found
}

impl Iterator for Trace {
    type Item = Result<TraceStep, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.table.advance().and_then(|found| found.then(|| self.step()).transpose()).transpose()
    }
}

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
