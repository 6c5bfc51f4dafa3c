//! Turns the rows of a site table into sites, some of which may yet prove to be summaries.

use fogcut_solver::limits::is_tag_separator;
use fogcut_solver::{Site, SiteColumns, Sites};
use fogcut_words::{quoted, show_rate};

use super::columns::Key;
use super::layout::Layout;
use super::loads::Loads;
use super::summaries::has_summary_word;
use crate::table::{Grid, Table};
use crate::{Error, units};

/// What a row with no name is called until it is found to be a summary, or refused.
const NO_NAME: &str = "(no name)";

/// One thread gathers what the others read, and cannot keep up with more than this many.
const MOST_THREADS: usize = 16;

/// A row's total may be off the sum of its sources by this part, since sheets show rounded figures.
pub(super) const TOTAL_TOLERANCE: f64 = 1e-3;

/// A column of numbers.
#[derive(Clone)]
struct Numbers {
    key: Key,
    /// The source, if it has just one's rate.
    source: Option<usize>,
    column: usize,
    /// What a bare number is multiplied by.
    bare: f64,
    /// The last unit met in a cell, with its factor. Most columns repeat one.
    last_unit: (String, f64),
}

impl Numbers {
    fn new(
        table: &Table,
        key: Key,
        source: Option<usize>,
        (column, unit): (usize, &str),
        loads: &mut Loads,
    ) -> Result<Self, Error> {
        let mut numbers = Self { key, source, column, bare: 1.0, last_unit: (String::new(), 1.0) };
        numbers.bare = numbers.factor(unit, loads).map_err(|cause| table.cell_error(column, cause))?;
        Ok(numbers)
    }

    fn factor(&self, unit: &str, loads: &mut Loads) -> Result<f64, String> {
        match self.source {
            Some(source) => {
                loads.sources_count_messages |= units::message_factor(unit).is_some();
                loads.source_factor(source, unit)
            }
            None if self.key == Key::Rate => loads.rate_factor(unit),
            None => self.key.factor(unit),
        }
    }

    #[inline(always)]
    fn read(&mut self, table: &mut Table, loads: &mut Loads) -> Result<Option<f64>, Error> {
        if let Some(whole) = table.whole_number(self.column) {
            return Ok(Some(whole * self.bare));
        }
        let part: fn(&str) -> &str =
            if self.key == Key::PricePerGb { units::without_currency_sign } else { |cell| cell };
        table.number_in(self.column, part, |unit| {
            if unit.is_empty() {
                return Ok(self.bare);
            }
            if unit != self.last_unit.0 {
                self.last_unit = (unit.to_owned(), self.factor(unit, loads)?);
            }
            Ok(self.last_unit.1)
        })
    }

    /// The whole column, with NaN for an empty cell.
    fn read_all(&mut self, table: &mut Table, grid: Grid, loads: &mut Loads) -> Result<Vec<f64>, Error> {
        let mut values = Vec::with_capacity(grid.lines);
        values.extend(table.whole_numbers(grid, self.column).map(|whole| whole * self.bare));
        for line in values.len()..grid.lines {
            table.go_to(grid, line);
            values.push(self.read(table, loads)?.unwrap_or(f64::NAN));
        }
        Ok(values)
    }
}

/// The rows read so far.
#[derive(Clone)]
pub(super) struct SiteRows<'a> {
    layout: &'a Layout,
    numbers: Vec<Numbers>,
    by_source: Vec<Numbers>,
    pub sites: Sites,
    pub loads: Loads,
    /// The rows with a summary's name, or with none.
    pub labelled: Vec<usize>,
    pub unnamed: Vec<usize>,
}

impl<'a> SiteRows<'a> {
    /// Reads the units in the headings, and tells the table which columns matter.
    pub fn new(table: &mut Table, layout: &'a Layout, mut loads: Loads) -> Result<Self, Error> {
        let mut numbers = Vec::new();
        for key in Key::ALL.into_iter().filter(|key| !key.is_text()) {
            numbers.extend(
                layout
                    .place(key)
                    .map(|place| Numbers::new(table, key, None, place, &mut loads))
                    .transpose()?,
            );
        }
        let mut by_source = Vec::new();
        for each in &layout.by_source {
            by_source.push(Numbers::new(
                table,
                Key::Rate,
                Some(each.source),
                (each.column, &each.unit),
                &mut loads,
            )?);
        }
        let text = Key::ALL.into_iter().filter(|key| key.is_text()).filter_map(|key| layout.column(key));
        table.select(text, numbers.iter().chain(&by_source).map(|numbers| numbers.column));
        Ok(Self {
            layout,
            numbers,
            by_source,
            sites: Sites::new(),
            loads,
            labelled: Vec::new(),
            unnamed: Vec::new(),
        })
    }

    /// Reads the rest of a table, on so many threads or one for each core.
    pub fn read(self, table: &mut Table, threads: Option<usize>) -> Result<Self, Error> {
        let is_split = table.is_worth_splitting();
        let in_pieces = || match threads.filter(|&threads| threads != rayon::current_num_threads()) {
            None => rayon::scope(|_| self.read_in_pieces(table)),
            Some(threads) => {
                let pool =
                    rayon::ThreadPoolBuilder::new().num_threads(threads.min(MOST_THREADS)).build().ok()?;
                pool.install(|| self.read_in_pieces(table))
            }
        };
        match is_split.then(in_pieces).flatten() {
            Some(rows) => Ok(rows),
            None => self.read_in_order(table),
        }
    }

    fn read_in_pieces(&self, table: &Table) -> Option<Self> {
        let mut all = self.clone();
        table.read_in_pieces(|piece| self.read_piece(piece), |rows| all.append(rows))?;
        Some(all)
    }

    fn read_piece(&self, piece: &mut Table) -> Result<Self, Error> {
        let has_fleet_keys = !self.by_source.is_empty()
            || Key::OPTIONAL.into_iter().any(|key| self.layout.column(key).is_some());
        if !has_fleet_keys && let Some(grid) = piece.grid() {
            match self.clone().read_by_column(piece, grid) {
                Some(rows) => return Ok(rows),
                None => piece.rewind(),
            }
        }
        self.clone().read_in_order(piece)
    }

    /// Gives up at anything that is not a plain site, such as a fault, a row with no name or a second header.
    fn read_by_column(mut self, table: &mut Table, grid: Grid) -> Option<Self> {
        let mut values: [Vec<f64>; Key::ALL.len()] = Default::default();
        for numbers in &mut self.numbers {
            values[numbers.key as usize] = numbers.read_all(table, grid, &mut self.loads).ok()?;
        }
        let [_, rate, devices, capacity, cores, relative_speed, uplink, delay, ..] = &values;
        let rates = self.loads.rates(rate, devices)?;
        let mut columns = SiteColumns::new(&rates);
        columns.capacity = capacity;
        columns.cores = cores;
        columns.relative_speed = relative_speed;
        columns.uplink = uplink;
        columns.delay = delay;

        let mut labels = Labels::default();
        let note_label = |(line, name)| {
            if labels.is_summary(name) {
                self.labelled.push(line);
            }
            name
        };
        let names = table.names(grid, self.layout.column(Key::Name)?).enumerate().map(note_label);
        self.sites = Sites::from_columns(names, columns).ok()?;
        Some(self)
    }

    fn append(&mut self, more: Self) -> Option<()> {
        let before = self.sites.len();
        self.sites.append(&more.sites).ok()?;
        self.loads.append(&more.loads);
        self.labelled.extend(more.labelled.iter().map(|row| before + row));
        self.unnamed.extend(more.unnamed.iter().map(|row| before + row));
        Some(())
    }

    fn read_in_order(mut self, table: &mut Table) -> Result<Self, Error> {
        let name_column = self.layout.column(Key::Name).unwrap_or(0);
        let mut labels = Labels::default();
        let mut tags = Tags::default();
        let mut source_rates = vec![0.0; self.loads.sources.len()];
        while table.advance()? {
            let mut values = [None; Key::ALL.len()];
            for numbers in &mut self.numbers {
                values[numbers.key as usize] = numbers.read(table, &mut self.loads)?;
            }
            let [_, rate, devices, capacity, cores, relative_speed, uplink, delay, price_per_gb, ..] = values;
            let is_by_source = !self.by_source.is_empty()
                && self.read_source_rates(table, rate.or(devices), &mut source_rates)?;
            let mut name = table.name(name_column);
            if name.is_empty() || labels.is_summary(name) {
                self.labelled.push(self.sites.len());
            }
            if name.is_empty() {
                self.unnamed.push(self.sites.len());
                name = NO_NAME;
            }
            let mut site = if is_by_source {
                self.site_by_source(name, &source_rates, rate, devices)
            } else {
                self.loads.rate(name, rate, devices).map(|rate| Site::new(name, rate))
            }
            .map_err(|cause| table.error(cause))?;
            if let Some(column) = self.layout.column(Key::Has) {
                site.has = tags.of(table.name(column));
            }
            site.region = self
                .layout
                .column(Key::Region)
                .map(|column| table.name(column))
                .filter(|name| !name.is_empty());
            site.price_per_gb = price_per_gb;
            site.capacity = capacity;
            site.cores = cores;
            site.relative_speed = relative_speed;
            site.uplink = uplink;
            site.delay = delay;
            self.sites.push(site).map_err(|fault| self.locate(table, &fault))?;
        }
        Ok(self)
    }

    /// Reads the row's rate for each source, of which a blank is 0. They count unless all are blank beside a `total`.
    fn read_source_rates(
        &mut self,
        table: &mut Table,
        total: Option<f64>,
        rates: &mut [f64],
    ) -> Result<bool, Error> {
        let mut is_any_given = false;
        for (numbers, each) in self.by_source.iter_mut().zip(&self.layout.by_source) {
            let rate = numbers.read(table, &mut self.loads)?;
            is_any_given |= rate.is_some();
            rates[each.source] = rate.unwrap_or(0.0);
        }
        Ok(is_any_given || total.is_none())
    }

    /// A sheet may show a total beside the sources' rates, but the two must agree.
    fn site_by_source<'s>(
        &mut self,
        name: &'s str,
        rates: &'s [f64],
        rate: Option<f64>,
        devices: Option<f64>,
    ) -> Result<Site<'s>, String> {
        self.loads.add_site_by_source();
        let site = Site::by_source(name, rates);
        let cause = match (rate, devices) {
            (_, Some(_)) => "it has both devices and a rate for each source; give one".into(),
            (Some(rate), None) if (rate - site.rate).abs() > TOTAL_TOLERANCE * site.rate => {
                format!(
                    "its rate is {}, but its sources add up to {}; give only one",
                    show_rate(rate),
                    show_rate(site.rate)
                )
            }
            (_, None) => return Ok(site),
        };
        Err(format!("site {}: {cause}", quoted(name)))
    }

    #[cold]
    fn locate(&self, table: &Table, fault: &fogcut_solver::Error) -> Error {
        let source = fault.entry.filter(|_| fault.key == Some("rates"));
        match self.layout.by_source.iter().find(|each| Some(each.source) == source) {
            Some(each) => table.cell_error(each.column, fault),
            None => locate(table, self.layout, fault.key, fault),
        }
    }
}

pub(super) fn tags_in(cell: &str) -> Vec<String> {
    cell.split(is_tag_separator).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
}

/// Splits cells into hardware tags. Many sites have the same, so it remembers the last.
#[derive(Default)]
struct Tags {
    cell: String,
    tags: Vec<String>,
}

impl Tags {
    fn of(&mut self, cell: &str) -> &[String] {
        if cell != self.cell {
            cell.clone_into(&mut self.cell);
            self.tags = tags_in(cell);
        }
        &self.tags
    }
}

/// Tells which names are a summary's. Sites are mostly numbered, so it remembers the last name but for its number.
#[derive(Default)]
pub(super) struct Labels {
    stem: String,
    is_summary: bool,
}

impl Labels {
    #[inline]
    pub fn is_summary(&mut self, name: &str) -> bool {
        // Such short texts are compared sooner here than by a call to the C library.
        let (start, number) = name.as_bytes().split_at(self.stem.len().min(name.len()));
        let are_digits = number.iter().fold(true, |all, byte| all & byte.is_ascii_digit());
        if !(are_digits && start.iter().copied().eq(self.stem.bytes())) {
            name.trim_end_matches(|c: char| c.is_ascii_digit()).clone_into(&mut self.stem);
            self.is_summary = has_summary_word(&self.stem);
        }
        self.is_summary
    }
}

/// An error in the table's current row, and in the column for that key if there is one.
pub(super) fn locate(
    table: &Table,
    layout: &Layout,
    key: Option<&str>,
    cause: impl std::fmt::Display,
) -> Error {
    match Key::ALL.into_iter().find(|own| Some(own.name()) == key).and_then(|key| layout.column(key)) {
        Some(column) => table.cell_error(column, cause),
        None => table.error(cause),
    }
}
