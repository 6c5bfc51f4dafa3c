//! A table with a row for each reading: its time, its value, and labels such as its site.
//!
//! InfluxDB's annotated CSV is several such tables, one after another, each with a header of its own.

use fogcut_words::some_of;
use hashbrown::HashMap;

use super::headings::{self, TimeColumns};
use super::readings::{Readings, Steps};
use super::series::{Matcher, SOURCE_LABEL, Series};
use super::times::{self, Clock};
use super::values::{Values, is_gap};
use crate::Error;
use crate::problem::split_rate_heading;
use crate::table::{Table, folded, looks_like_number, trimmed};

/// The first cells of the rows in which InfluxDB describes the table that follows.
const ANNOTATIONS: [&str; 3] = ["#group", "#datatype", "#default"];

pub(super) fn read(mut table: Table, matcher: &mut Matcher, values: Values) -> Result<Steps, Error> {
    let mut readings = Readings::default();
    let mut clock = Clock::new(matcher.options.time_format.clone());
    let mut layout: Option<Layout> = None;
    let mut is_header_next = false;
    while table.next_row()? {
        if ANNOTATIONS.contains(&table.cell(0)) {
            is_header_next = true;
            continue;
        }
        if std::mem::take(&mut is_header_next) || headings::is_influx(table.row.iter().map(trimmed)) {
            table.take_row_as_header();
            layout = None;
            continue;
        }
        if table.repeats_header() {
            continue;
        }
        let layout = match &mut layout {
            Some(layout) => layout,
            None => layout.insert(Layout::new(&mut table, matcher)?),
        };
        table.check_row()?;
        let Some(lane) = layout.lane(&table, matcher).map_err(|cause| table.error(cause))? else { continue };

        let label = times::label(&table, layout.time);
        let time = clock.moment(&label).and_then(|moment| readings.time(moment, &label));
        let time = time.map_err(|cause| table.cell_error(layout.time.main, cause))?;
        let unit = layout.unit.map_or(layout.heading_unit.as_str(), |column| table.cell(column)).to_owned();
        if let Some(rate) = values.read(&mut table, layout.value, matcher.lanes[lane].target, &unit)? {
            readings.add(time, lane, rate).map_err(|cause| table.error(cause))?;
        }
    }
    let mut steps = readings.into_steps(table.path(), matcher).map_err(|cause| table.file_error(cause))?;
    steps.warnings = table.warnings;
    Ok(steps)
}

/// What each column of a table is for.
struct Layout {
    time: TimeColumns,
    value: usize,
    heading_unit: String,
    /// A column that gives each reading's unit.
    unit: Option<usize>,
    labels: Vec<usize>,
    /// Those of the labels that tell a site's series apart. The others may change from one reading to the next.
    identity: Vec<usize>,
    /// The lane for each set of labels met so far, by their cells joined.
    lanes: HashMap<String, Option<usize>>,
    joined: String,
}

impl Layout {
    /// Reads the header, and the first row below it.
    fn new(table: &mut Table, matcher: &Matcher) -> Result<Self, Error> {
        let options = matcher.options;
        let header = &table.header;
        let time = time_columns(table, matcher).map_err(|cause| table.error(cause))?;
        let mut columns = headings::data_columns(header, &time);
        let value = value_column(table, &columns, matcher).map_err(|cause| table.error(cause))?;
        let headed = |word: &str| columns.iter().copied().find(|&column| folded(&header[column]) == word);
        let unit = headed("unit");
        let source = headed(SOURCE_LABEL);
        columns.retain(|&column| column != value && Some(column) != unit);

        // Any other column of figures, such as a temperature, is no label.
        let is_influx = headings::is_influx(header.iter().map(String::as_str));
        let asked_for = options.select.iter().map(|(key, _)| key).chain(&options.site_label);
        let is_label = |&column: &usize| {
            let is_asked_for = asked_for.clone().any(|key| folded(key) == folded(&header[column]));
            let cell = table.cell(column);
            let is_figure = looks_like_number(cell) || Clock::is_date(cell);
            !is_figure || is_asked_for || Some(column) == source || names_site(table, column, matcher)
        };
        let labels: Vec<usize> = columns.into_iter().filter(is_label).collect();
        let is_identity =
            |&column: &usize| is_influx || options.sum_series || headings::names_metric(&header[column]);
        let identity = labels.iter().copied().filter(is_identity).collect();
        let heading_unit = split_rate_heading(&header[value]).1;
        table.select(time.columns().chain(labels.iter().copied()), [value]);
        Ok(Self {
            time,
            value,
            heading_unit,
            unit,
            labels,
            identity,
            lanes: HashMap::new(),
            joined: String::new(),
        })
    }

    /// The lane of the current row, or `None` if its series is left out.
    fn lane(&mut self, table: &Table, matcher: &mut Matcher) -> Result<Option<usize>, String> {
        self.joined.clear();
        self.labels.iter().for_each(|&column| self.joined.extend([table.cell(column), "\0"]));
        if let Some(&lane) = self.lanes.get(&self.joined) {
            return Ok(lane);
        }
        let mut series = Series::default();
        for &column in &self.labels {
            // Grafana puts a whole legend, labels and all, in one cell.
            let cell = table.name(column);
            let legend = Series::parse(cell);
            if legend.labels.is_empty() || matcher.site(cell).is_some() {
                series.labels.push((table.header[column].clone(), cell.to_owned()));
            } else {
                series.name = legend.name;
                series.labels.extend(legend.labels);
            }
        }
        let identity: Vec<&str> = self.identity.iter().map(|&column| table.cell(column)).collect();
        let lane = matcher.lane(series, identity.join("\0"))?;
        self.lanes.insert(self.joined.clone(), lane);
        Ok(lane)
    }
}

fn names_site(table: &Table, column: usize, matcher: &Matcher) -> bool {
    let has_site_column = table.header.iter().any(|heading| headings::is_usual_for_site(heading));
    if has_site_column {
        headings::is_usual_for_site(&table.header[column])
    } else {
        matcher.site(table.cell(column)).is_some()
    }
}

fn time_columns(table: &Table, matcher: &Matcher) -> Result<TimeColumns, String> {
    let by_cell =
        || (0..table.header.len()).find(|&column| Clock::is_date(table.cell(column))).map(TimeColumns::at);
    TimeColumns::find(&table.header, matcher.options)?.or_else(by_cell).ok_or_else(|| {
        format!(
            "none of the headings {} is known for the time; name it with --time-column",
            some_of(&table.header)
        )
    })
}

fn value_column(table: &Table, columns: &[usize], matcher: &Matcher) -> Result<usize, String> {
    let header = &table.header;
    if let Some(wanted) = &matcher.options.value_column {
        return headings::named(header, wanted)
            .ok_or_else(|| headings::no_such_column("--value-column", wanted, header));
    }
    let may_be_value = |&&column: &&usize| {
        let cell = table.cell(column);
        (looks_like_number(cell) || is_gap(cell)) && !headings::is_usual_for_site(&header[column])
    };
    let figures: Vec<usize> = columns.iter().filter(may_be_value).copied().collect();
    match (headings::value_column(header), figures.as_slice()) {
        (Some(column), _) | (None, &[column]) => Ok(column),
        (None, _) => Err(format!(
            "it is not clear which of {} has the readings; name it with --value-column",
            some_of(header)
        )),
    }
}
