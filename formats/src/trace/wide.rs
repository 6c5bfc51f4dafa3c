//! A table with a row for each time, and a column for each series.

use std::path::Path;

use fogcut_words::quoted;

use super::TraceStep;
use super::gaps::{FILL_FLAGS, Gaps};
use super::headings::{self, TimeColumns};
use super::series::{Matcher, Series, Target};
use super::times::{self, Clock, Moment};
use super::values::Values;
use crate::Error;
use crate::problem::{has_summary_word, split_rate_heading};
use crate::table::Table;

/// The column of one lane.
struct Column {
    index: usize,
    target: Target,
    /// The unit in its heading, if it has one.
    unit: String,
}

pub(super) struct Wide {
    table: Table,
    time: TimeColumns,
    columns: Vec<Column>,
    values: Values,
    gaps: Gaps,
    clock: Clock,
    /// The last row's time, for as long as all have been in order.
    latest: Option<Moment>,
    has_ended: bool,
}

impl Wide {
    pub fn new(mut table: Table, matcher: &mut Matcher, values: Values) -> Result<Self, Error> {
        let options = matcher.options;
        let named = TimeColumns::find(&table.header, options).map_err(|cause| table.error(cause))?;
        // A site may well be called `t`.
        let is_site = |column: usize| column > 0 && matcher.site(&table.header[column]).is_some();
        let time = named.filter(|time| !time.columns().any(is_site)).unwrap_or(TimeColumns::at(0));

        let mut columns = Vec::new();
        for index in headings::data_columns(&table.header, &time) {
            let heading = &table.header[index];
            let is_plain = matcher.site(heading).is_some();
            let series = if is_plain {
                Series { name: heading.clone(), labels: Vec::new() }
            } else {
                Series::parse(heading)
            };
            let unit = if is_plain { String::new() } else { split_rate_heading(heading).1 };
            let lane =
                matcher.lane(series, index.to_string()).map_err(|cause| table.cell_error(index, cause))?;
            if let Some(lane) = lane {
                columns.push(Column { index, target: matcher.lanes[lane].target, unit });
            }
        }
        let is_time_missing =
            table.header.get(time.main).is_some_and(|heading| matcher.site(heading).is_some());
        let hint = if is_time_missing { ". The first column must be the time" } else { "" };
        let gaps = matcher.finish().map_err(|cause| table.error(cause + hint))?;
        table.select(time.columns(), columns.iter().map(|column| column.index));
        let clock = Clock::new(options.time_format.clone());
        Ok(Self { table, time, columns, values, gaps, clock, latest: Some(Moment::MIN), has_ended: false })
    }

    pub fn path(&self) -> &Path {
        self.table.path()
    }

    pub fn warnings(&mut self) -> &mut Vec<String> {
        &mut self.table.warnings
    }

    pub fn next_step(&mut self) -> Result<Option<TraceStep>, Error> {
        if !self.table.advance()? {
            if !std::mem::replace(&mut self.has_ended, true) {
                self.gaps.warnings().into_iter().for_each(|warning| self.table.warn(warning));
            }
            return Ok(None);
        }
        let time = times::label(&self.table, self.time);
        if has_summary_word(&time) {
            return Err(self.table.error("this looks like a row of totals, not a step; remove it"));
        }
        self.warn_if_earlier(&time);
        let read =
            |column: &Column| self.values.read(&mut self.table, column.index, column.target, &column.unit);
        let readings = self.columns.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let step = self.gaps.step(time, &readings).map_err(|lane| {
            self.table.cell_error(self.columns[lane].index, format!("there is no reading; {FILL_FLAGS}"))
        })?;
        Ok(Some(step))
    }

    /// Rows are steps in the file's order, and their labels may be anything. But an export may be newest first.
    fn warn_if_earlier(&mut self, time: &str) {
        let Some(latest) = self.latest else { return };
        self.latest = self.clock.moment(time).ok().filter(|_| self.clock.has_dates());
        if self.latest.is_some_and(|moment| moment < latest) {
            self.latest = None;
            let cause = format!(
                "{} is earlier than the row before; the steps are taken in the file's order",
                quoted(time)
            );
            self.table.warnings.push(self.table.error(cause).to_string());
        }
    }
}
