//! Turns the rows of a site table into sites, some of which may yet prove to be summaries.

use fogcut_solver::{Site, SiteColumns, Sites};

use super::columns::Key;
use super::layout::Layout;
use super::loads::Loads;
use super::summaries::has_summary_word;
use crate::Error;
use crate::table::{Grid, Table};

/// What a row with no name is called until it is found to be a summary, or refused.
const NO_NAME: &str = "(no name)";

/// One thread gathers what the others read, and cannot keep up with more than this many.
const MOST_THREADS: usize = 16;

/// A column of numbers.
#[derive(Clone)]
struct Numbers {
    key: Key,
    column: usize,
    /// What a bare number is multiplied by.
    bare: f64,
    /// The last unit met in a cell, with its factor. Most columns repeat one.
    last_unit: (String, f64),
}

impl Numbers {
    #[inline(always)]
    fn read(&mut self, table: &mut Table, loads: &mut Loads) -> Result<Option<f64>, Error> {
        if let Some(whole) = table.whole_number(self.column) {
            return Ok(Some(whole * self.bare));
        }
        table.number(self.column, |unit| {
            if unit.is_empty() {
                return Ok(self.bare);
            }
            if unit != self.last_unit.0 {
                self.last_unit = (unit.to_owned(), factor(self.key, unit, loads)?);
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

fn factor(key: Key, unit: &str, loads: &mut Loads) -> Result<f64, String> {
    if key == Key::Rate { loads.rate_factor(unit) } else { key.factor(unit) }
}

/// The rows read so far.
#[derive(Clone)]
pub(super) struct SiteRows<'a> {
    layout: &'a Layout,
    numbers: Vec<Numbers>,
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
        for key in Key::ALL.into_iter().filter(|&key| key != Key::Name) {
            let Some((column, unit)) = layout.place(key) else { continue };
            let bare = factor(key, unit, &mut loads).map_err(|cause| table.cell_error(column, cause))?;
            numbers.push(Numbers { key, column, bare, last_unit: (String::new(), bare) });
        }
        table.select(layout.column(Key::Name), numbers.iter().map(|numbers| numbers.column));
        Ok(Self { layout, numbers, sites: Sites::new(), loads, labelled: Vec::new(), unnamed: Vec::new() })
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
        if let Some(grid) = piece.grid() {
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
        let [_, rate, devices, capacity, cores, relative_speed, uplink, delay] = &values;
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
        while table.advance()? {
            let mut values = [None; Key::ALL.len()];
            for numbers in &mut self.numbers {
                values[numbers.key as usize] = numbers.read(table, &mut self.loads)?;
            }
            let [_, rate, devices, capacity, cores, relative_speed, uplink, delay] = values;
            let mut name = table.name(name_column);
            if name.is_empty() || labels.is_summary(name) {
                self.labelled.push(self.sites.len());
            }
            if name.is_empty() {
                self.unnamed.push(self.sites.len());
                name = NO_NAME;
            }
            let rate = self.loads.rate(name, rate, devices).map_err(|cause| table.error(cause))?;
            let mut site = Site::new(name, rate);
            site.capacity = capacity;
            site.cores = cores;
            site.relative_speed = relative_speed;
            site.uplink = uplink;
            site.delay = delay;
            self.sites.push(site).map_err(|fault| locate(table, self.layout, fault.key, &fault))?;
        }
        Ok(self)
    }
}

/// Tells which names are a summary's. Sites are mostly numbered, so it remembers the last name but for its number.
#[derive(Default)]
struct Labels {
    stem: String,
    is_summary: bool,
}

impl Labels {
    #[inline]
    fn is_summary(&mut self, name: &str) -> bool {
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
