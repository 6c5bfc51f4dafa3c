//! What the headings of a trace's table mean.

use super::TraceOptions;
use super::series::{Matcher, Series};
use super::times::Clock;
use crate::problem::split_rate_heading;
use crate::table::{CERTAIN, Row, Table, folded, looks_like_number, trimmed};

/// Headings as [`folded`] leaves them, the likeliest first.
const TIME: [&str; 12] =
    ["time", "timestamp", "datetime", "ts", "date", "t", "step", "hour", "minute", "second", "day", "epoch"];
const VALUE: [&str; 9] = ["value", "rate", "load", "devices", "count", "val", "mean", "throughput", "bytes"];
const SITE: [&str; 11] =
    ["site", "gateway", "host", "hostname", "node", "instance", "zone", "location", "series", "name", "id"];
/// Columns that tell one measurement from another, so that their readings are never mixed in silence.
const METRIC: [&str; 5] = ["field", "measurement", "metric", "name", "series"];
/// The columns that InfluxDB adds to every table. They say nothing of a series.
const BOOKKEEPING: [&str; 4] = ["result", "table", "_start", "_stop"];

pub(super) fn is_usual_for_site(heading: &str) -> bool {
    SITE.contains(&folded(heading).as_str())
}

pub(super) fn names_metric(heading: &str) -> bool {
    METRIC.contains(&folded(heading).as_str())
}

pub(super) fn is_influx<'a>(header: impl IntoIterator<Item = &'a str>) -> bool {
    header.into_iter().skip_while(|heading| heading.is_empty()).take(2).eq(BOOKKEEPING[..2].iter().copied())
}

/// The columns that may hold series, or their labels: all but the time's and InfluxDB's own.
pub(super) fn data_columns(header: &[String], time: &TimeColumns) -> Vec<usize> {
    let is_influx = is_influx(header.iter().map(String::as_str));
    let is_data = |&column: &usize| {
        let heading = header[column].as_str();
        // Data frames are saved with their row numbers first, under no heading.
        let is_index = column == 0 && heading.is_empty();
        !(is_index
            || time.columns().any(|own| own == column)
            || (is_influx && BOOKKEEPING.contains(&heading)))
    };
    (0..header.len()).filter(is_data).collect()
}

/// A heading without its unit, as [`folded`] leaves it.
fn label(heading: &str) -> String {
    folded(&split_rate_heading(heading).0)
}

/// The column with the heading that the user gave.
pub(super) fn named(header: &[String], wanted: &str) -> Option<usize> {
    let is_loosely = |heading: &String| folded(heading) == folded(wanted) || label(heading) == folded(wanted);
    header.iter().position(|heading| heading == wanted).or_else(|| header.iter().position(is_loosely))
}

fn first_of(header: &[String], words: &[&str]) -> Option<usize> {
    let labels: Vec<String> = header.iter().map(|heading| label(heading)).collect();
    words.iter().find_map(|word| labels.iter().position(|label| label == word))
}

pub(super) fn value_column(header: &[String]) -> Option<usize> {
    first_of(header, &VALUE)
}

/// Where a row's time is. Some tables give the day and the time of day apart.
#[derive(Clone, Copy)]
pub(super) struct TimeColumns {
    pub main: usize,
    pub date: Option<usize>,
}

impl TimeColumns {
    /// The columns that the headings or the user name.
    pub fn find(header: &[String], options: &TraceOptions) -> Result<Option<Self>, String> {
        if let Some(wanted) = &options.time_column {
            let main =
                named(header, wanted).ok_or_else(|| no_such_column("--time-column", wanted, header))?;
            return Ok(Some(Self::at(main)));
        }
        let date = first_of(header, &["date"]);
        let of_day = first_of(header, &["time", "hour"]).filter(|_| date.is_some());
        Ok(of_day.map(|main| Self { main, date }).or_else(|| first_of(header, &TIME).map(Self::at)))
    }

    pub fn at(main: usize) -> Self {
        Self { main, date: None }
    }

    pub fn columns(self) -> impl Iterator<Item = usize> {
        self.date.into_iter().chain([self.main])
    }
}

pub(super) fn no_such_column(flag: &str, wanted: &str, header: &[String]) -> String {
    let headings = fogcut_words::some_of(header);
    format!("{flag} is {}, but the headings are {headings}", fogcut_words::quoted(wanted))
}

/// How much a row looks like the header: 1 for each site that it names, and 2 for each usual heading.
pub(super) fn likeness(row: &Row, matcher: &Matcher, options: &TraceOptions) -> usize {
    if is_influx(row.iter().map(trimmed)) {
        return CERTAIN;
    }
    // Counts of devices can look like site names, but they repeat.
    let mut sites = hashbrown::HashSet::new();
    let mut words = hashbrown::HashSet::new();
    let mut figures = 0;
    let given = [&options.time_column, &options.value_column, &options.site_label];
    for cell in row.iter().map(trimmed) {
        if let Some(site) = matcher.any_site_in(&Series::parse(cell)) {
            sites.insert(site);
        } else if looks_like_number(cell) {
            figures += 1;
        } else if Clock::is_date(cell) {
            return 0;
        } else {
            let label = label(cell);
            let is_usual = [&TIME[..], &VALUE, &SITE].iter().any(|words| words.contains(&label.as_str()));
            if is_usual || given.into_iter().flatten().any(|heading| folded(heading) == label) {
                words.insert(label);
            }
        }
    }
    // A long table's rows each name a site too, but beside figures.
    if figures >= sites.len() + words.len() { 0 } else { sites.len() + 2 * words.len() }
}

/// Whether a row has a time and a reading, or several readings.
pub(super) fn is_data(row: &Row) -> bool {
    let readings = row.iter().filter(|cell| looks_like_number(cell)).count();
    readings >= 2 || (readings == 1 && row.iter().any(|cell| Clock::is_date(trimmed(cell))))
}

/// Whether a table has a row for each reading, and not a column for each site.
pub(super) fn is_long(table: &Table, matcher: &Matcher, options: &TraceOptions) -> bool {
    let header = &table.header;
    if options.value_column.is_some() {
        return true;
    }
    let series = || header.iter().map(|heading| Series::parse(heading));
    if series().any(|series| !series.labels.is_empty() || matcher.any_site_in(&series).is_some()) {
        return false;
    }
    // A wide table whose headings are all wrong is better told so than asked for its value column.
    let has_site_column = header.iter().any(|heading| is_usual_for_site(heading));
    let names_site =
        |cell: &str| !looks_like_number(cell) && matcher.any_site_in(&Series::parse(trimmed(cell))).is_some();
    has_site_column
        || table.below.iter().any(names_site)
        || options.site_label.is_some()
        || value_column(header).is_some()
}
