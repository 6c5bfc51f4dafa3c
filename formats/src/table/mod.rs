//! Tables as people save them: finds the header, and reads rows and numbers with errors that name the cell.

mod bytes;
mod grid;
mod header;
mod marks;
mod pieces;
mod quotes;
mod row;
mod rows;
mod workbook;
mod write;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use fogcut_words::{count, quoted};

pub(crate) use self::grid::Grid;
pub(crate) use self::header::{CERTAIN, Likeness};
use self::marks::Marks;
pub(crate) use self::row::Row;
use self::rows::Rows;
use self::workbook::Oddity;
pub(crate) use self::workbook::number_cell;
pub(crate) use self::write::text_cell;
pub use self::write::write_csv;
use crate::Error;
use crate::files::{self, has_extension};
use crate::number::{self, Decimal, Reading};

/// An `f64` holds any whole number of this many digits exactly.
const EXACT_DIGITS: usize = 15;

/// How to read a table.
#[derive(Clone, Copy)]
pub(crate) struct TableOptions<'a> {
    /// The most bytes that the file may have.
    pub limit: u64,
    pub decimal: Option<Decimal>,
    /// The worksheet to read, in place of the one that looks right.
    pub sheet: Option<&'a str>,
    /// How the user chooses a worksheet, such as `--sheet`.
    pub sheet_flag: &'static str,
}

pub(crate) struct Table {
    path: PathBuf,
    rows: Rows,
    pub header: Vec<String>,
    /// The titles and whatever else stands above the header.
    above: Vec<Row>,
    /// A look at the row below the header, which has yet to be read.
    pub below: Row,
    pub row: Row,
    /// The columns that are read, in ascending order.
    used: Vec<usize>,
    /// Those of them that hold numbers, and so may show the decimal mark.
    numeric: Vec<usize>,
    marks: Marks,
    pub warnings: Vec<String>,
    /// The kinds of odd cell that a warning has named already.
    warned: Vec<Oddity>,
}

impl Table {
    /// Opens a table at its header: the early row to which `likeness` gives the highest score.
    pub fn open(path: &Path, options: TableOptions, likeness: Likeness) -> Result<Self, Error> {
        if has_extension(path, "xlsx") {
            return Self::at_header(path, header::in_workbook(path, options, likeness)?, options);
        }
        Self::of_text(path, files::decoded(files::open(path, options.limit)?), options, likeness)
    }

    /// The same for a text file that is open and decoded.
    pub fn of_text(
        path: &Path,
        bytes: impl Read + Send + Sync + 'static,
        options: TableOptions,
        likeness: Likeness,
    ) -> Result<Self, Error> {
        Self::at_header(path, header::in_text(path, bytes, options, likeness)?, options)
    }

    /// A table that a program holds. Its first row is the header.
    pub fn of_rows(
        label: &Path,
        rows: impl Iterator<Item = csv::StringRecord>,
        options: TableOptions,
    ) -> Result<Self, Error> {
        Self::at_header(label, header::in_memory(label, rows)?, options)
    }

    fn at_header(path: &Path, start: header::Start, options: TableOptions) -> Result<Self, Error> {
        let mut table = Self::new(path, start.rows, options.decimal);
        table.row = start.header;
        table.above = start.above;
        table.below = start.below;
        table.warnings.extend(start.warning);
        table.take_row_as_header();
        if let Some(column) = table.rows.odd_cells().iter().find_map(|odd| odd.unstored_column()) {
            return Err(table.cell_error(column, Oddity::UnstoredFormula.cause()));
        }
        Ok(table)
    }

    fn new(path: &Path, rows: Rows, decimal: Option<Decimal>) -> Self {
        Self {
            path: path.to_owned(),
            rows,
            header: Vec::new(),
            above: Vec::new(),
            below: Row::default(),
            row: Row::default(),
            used: Vec::new(),
            numeric: Vec::new(),
            marks: Marks::new(decimal),
            warnings: Vec::new(),
            warned: Vec::new(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the rows that follow under the headings in the current one.
    pub fn take_row_as_header(&mut self) {
        self.header = self.row.iter().map(|cell| trimmed(cell).to_owned()).collect();
        let last_heading = self.header.iter().rposition(|heading| !heading.is_empty());
        self.header.truncate(last_heading.map_or(0, |last| last + 1));
        self.rows.set_width(self.row.len());
    }

    /// Says which columns will be read as text, and which as numbers. A fault in any other does no harm.
    pub fn select(
        &mut self,
        text: impl IntoIterator<Item = usize>,
        numeric: impl IntoIterator<Item = usize>,
    ) {
        self.numeric = numeric.into_iter().collect();
        self.numeric.sort_unstable();
        self.used = text.into_iter().chain(self.numeric.iter().copied()).collect();
        self.used.sort_unstable();
    }

    /// Moves to the next row of data, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool, Error> {
        while self.next_row()? {
            if !self.repeats_header() {
                self.check_row()?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next row that is not empty, whatever it holds.
    #[inline(always)]
    pub fn next_row(&mut self) -> Result<bool, Error> {
        self.rows.next(&mut self.row).map_err(|cause| self.error(cause))
    }

    /// Files that were joined end to end have a header each.
    #[inline(always)]
    pub fn repeats_header(&self) -> bool {
        let is_heading =
            |&column: &usize| self.header.get(column).is_some_and(|own| own == self.cell(column));
        !self.used.is_empty() && self.used.iter().all(is_heading)
    }

    /// Refuses the current row if its cells may not be where, or what, they seem.
    #[inline(always)]
    pub fn check_row(&mut self) -> Result<(), Error> {
        if self.rows.is_plain(&self.row) { Ok(()) } else { self.check_unusual_row() }
    }

    fn check_unusual_row(&mut self) -> Result<(), Error> {
        let Some(delimiter) = self.rows.delimiter() else { return self.check_odd_cells() };
        if self.rows.has_line_break()
            && let Some(column) = quotes::cell_that_hides_rows(&self.row, delimiter, &self.numeric)
        {
            return Err(self.cell_error(column, quotes::HIDES_ROWS));
        }
        if self.row.len() > self.rows.width() {
            let mut beyond = self.row.iter().skip(self.rows.width()).map(trimmed);
            if let Some(cell) = beyond.find(|cell| !cell.is_empty()) {
                let cause =
                    "is past the last column of the header; is a number with a comma in it not in quotes?";
                return Err(self.error(format!("the cell {} {cause}", quoted(cell))));
            }
        }
        Ok(())
    }

    fn check_odd_cells(&mut self) -> Result<(), Error> {
        for odd in self.rows.odd_cells() {
            let first_used = self.used.partition_point(|column| column < odd.columns.start());
            let Some(&column) = self.used.get(first_used).filter(|column| odd.columns.contains(column))
            else {
                continue;
            };
            if odd.kind.is_fault() {
                return Err(self.cell_error(column, odd.kind.cause()));
            }
            if !self.warned.contains(&odd.kind) {
                self.warned.push(odd.kind);
                self.warnings.push(self.cell_error(column, odd.kind.cause()).to_string());
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn cell(&self, column: usize) -> &str {
        self.row.get(column).map_or("", trimmed)
    }

    /// A cell as a name, without the apostrophe that keeps a spreadsheet from taking it for a formula.
    #[inline(always)]
    pub fn name(&self, column: usize) -> &str {
        as_name(self.cell(column))
    }

    /// A cell that is only digits, as most of a large table's are. [`number`](Self::number) reads any other.
    #[inline(always)]
    pub fn whole_number(&self, column: usize) -> Option<f64> {
        let cell = self.row.bytes(column).filter(|cell| cell.len() <= EXACT_DIGITS)?;
        atoi_simd::parse_pos::<i64, false>(cell).ok().map(|value| value as f64)
    }

    /// A cell's number times the `factor` of the unit after it, or `None` if the cell is empty.
    pub fn number(
        &mut self,
        column: usize,
        factor: impl FnOnce(&str) -> Result<f64, String>,
    ) -> Result<Option<f64>, Error> {
        self.number_in(column, |cell| cell, factor)
    }

    /// The same for the `part` of a cell.
    #[inline(never)]
    pub fn number_in(
        &mut self,
        column: usize,
        part: fn(&str) -> &str,
        factor: impl FnOnce(&str) -> Result<f64, String>,
    ) -> Result<Option<f64>, Error> {
        let cell = self.cell(column);
        if cell.is_empty() {
            return Ok(None);
        }
        let read = number::split(part(cell)).and_then(|(reading, unit)| Ok((reading, factor(unit)?)));
        let (reading, factor) = read.map_err(|cause| self.cell_error(column, cause))?;
        let value = match reading {
            Reading::Sure(value, None) => value,
            Reading::Sure(value, Some(mark)) => self.note_mark(column, mark).map(|()| value)?,
            Reading::Either { mark, fraction, whole } => {
                reading.under(self.decide_mark(column, mark, fraction, whole)?)
            }
        };
        Ok(Some(value * factor))
    }

    /// An error in the current row.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        self.rows.error(&self.path, "", cause)
    }

    #[cold]
    pub fn cell_error(&self, column: usize, cause: impl Display) -> Error {
        let heading = self.header.get(column).map_or("", String::as_str);
        self.rows.error(&self.path, &format!(", column {} ({})", column + 1, quoted(heading)), cause)
    }

    /// An error in the table as a whole.
    #[cold]
    pub fn file_error(&self, cause: impl Display) -> Error {
        match self.rows.sheet_name() {
            Some(sheet) => Error::new(&self.path, format!("sheet {}: {cause}", quoted(sheet))),
            None => Error::new(&self.path, cause),
        }
    }

    /// Warns if any of the rows above the header look like data, and not like titles.
    pub fn warn_of_rows_above(&mut self, is_data: impl Fn(&Row) -> bool) {
        let rows = self.above.iter().filter(|row| is_data(row)).count();
        if rows > 0 {
            self.warn(format!("skipped {} of figures above the header", count(rows, "row")));
        }
    }

    /// Adds a warning about the table as a whole.
    pub fn warn(&mut self, cause: impl Display) {
        self.warnings.push(self.file_error(cause).to_string());
    }
}

#[inline(always)]
pub(crate) fn trimmed(cell: &str) -> &str {
    let is_clean = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_clean(cell.as_bytes().first()) && is_clean(cell.as_bytes().last()) {
        cell
    } else {
        trimmed_slowly(cell)
    }
}

fn trimmed_slowly(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    // A quote after a space is no quote to the CSV parser.
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(cell)
}

#[inline(always)]
fn as_name(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(cell)
}

fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Whether a cell holds a number, perhaps with a unit of one word.
pub(crate) fn looks_like_number(cell: &str) -> bool {
    let is_unit = |unit: &str| !unit.contains(|c: char| c.is_whitespace() || c.is_ascii_digit());
    number::split(trimmed(cell)).is_ok_and(|(_, unit)| is_unit(unit))
}

/// A heading without its letter case, spacing and punctuation.
pub(crate) fn folded(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
