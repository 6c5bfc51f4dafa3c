//! Reads sites from a table.

use std::fmt::Display;
use std::path::Path;

use fogcut_solver::{Resource, Site, Sites};
use fogcut_words::{count, quoted, some_of};

use super::columns::{ColumnMap, Key, SOURCE_PREFIX, after_source_prefix};
use super::frame::Frame;
use super::layout::{self, Layout, Remedy, Wanted};
use super::loads::Loads;
use super::shape::ProblemShape;
use super::site_rows::{self, SiteRows};
use super::source_columns::{self, SourceColumn};
use super::summaries::{self, Summaries};
use crate::table::{Table, TableOptions, looks_like_number};
use crate::{Error, limits, units};

/// How many rows are read to tell a column of figures from one of text.
const SAMPLE_ROWS: usize = 20;

/// The sites that a file gives, with how it states their load.
pub(super) struct SiteList {
    pub sites: Sites,
    pub loads: Loads,
    pub warnings: Vec<String>,
    /// The rows of a table that were summaries, counted from 0 below the header.
    pub skipped_rows: Vec<usize>,
}

/// Where a table of sites is.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    File(&'a Path),
    Frame(&'a Frame<'a>),
}

impl<'a> Origin<'a> {
    /// What errors call it.
    fn path(self) -> &'a Path {
        match self {
            Self::File(path) => path,
            Self::Frame(_) => Path::new(Frame::LABEL),
        }
    }
}

pub(super) struct SiteTable<'a> {
    origin: Origin<'a>,
    file: &'a ProblemShape,
    table: Table,
    layout: Layout,
    columns: ColumnMap,
    threads: Option<usize>,
}

impl<'a> SiteTable<'a> {
    pub fn open(path: &'a Path, file: &'a ProblemShape) -> Result<Self, Error> {
        Self::at(Origin::File(path), file)
    }

    pub fn at(origin: Origin<'a>, file: &'a ProblemShape) -> Result<Self, Error> {
        let columns = ColumnMap::of(file.columns.as_ref());
        let options = TableOptions {
            limit: limits::TABLE_BYTES,
            decimal: file.decimal.map(|mark| mark.0),
            sheet: file.sheet.as_ref().map(|name| name.0.as_str()),
            sheet_flag: "--sheet, or the problem's key sheet",
        };
        let mut wanted = Wanted::by(file);
        let table = match origin {
            Origin::File(path) => Table::open(path, options, &|row| layout::likeness(row, &columns))?,
            Origin::Frame(frame) => {
                // No frame is older than the rates for each source.
                wanted.knows_source_rates = true;
                Table::of_rows(origin.path(), frame.rows(&columns), options)?
            }
        };
        let layout = Layout::new(&table.header, &columns, &wanted).map_err(|cause| table.error(cause))?;
        Ok(Self { origin, file, table, layout, columns, threads: None })
    }

    /// Sets how many threads may read it, in place of one for each core.
    pub fn threads(self, threads: Option<usize>) -> Self {
        Self { threads, ..self }
    }

    /// The columns that are headed by the sources' names, such as `Camera msgs/s`, if no column gives a load yet.
    /// The error is a warning.
    pub fn guess_sources(&self) -> Result<ColumnMap, String> {
        if self.layout.has_load() {
            return Ok(ColumnMap::default());
        }
        source_columns::guess(&self.table.header, &self.file.sources)
    }

    /// Whether a source's column counts messages, and the source has no size of its own.
    pub fn lacks_a_message_size(&self) -> bool {
        let is_lacking = |column: &SourceColumn| {
            units::message_factor(&column.unit).is_some()
                && self.file.sources[column.source].message_size.is_none()
        };
        self.layout.by_source.iter().any(is_lacking)
    }

    /// The `[columns]` that the headings and the first rows suggest.
    pub fn guess(mut self) -> ColumnMap {
        // For each column, its numbers less its other cells.
        let mut balance = vec![0; self.table.header.len()];
        for _ in 0..SAMPLE_ROWS {
            if !self.table.next_row().unwrap_or(false) {
                break;
            }
            for (column, balance) in balance.iter_mut().enumerate() {
                match self.table.cell(column) {
                    "" => {}
                    cell if looks_like_number(cell) => *balance += 1,
                    _ => *balance -= 1,
                }
            }
        }
        let text_columns: Vec<usize> = (0..balance.len()).filter(|&column| balance[column] < 0).collect();
        self.layout.guess(&self.table.header, &self.columns, &text_columns)
    }

    /// Refuses a table that lacks a column which a site needs under that resource.
    pub fn require_columns(self, resource: Resource, remedy: Remedy) -> Result<Self, Error> {
        let limits = [(Resource::Memory, Key::Capacity), (Resource::Cpu, Key::Cores)];
        let mut needed = vec![Key::Name, Key::Rate];
        needed.extend(limits.into_iter().filter(|&(each, _)| resource.includes(each)).map(|(_, key)| key));
        needed.extend(self.file.regions.iter().flatten().next().map(|_| Key::Region));
        let missing = self.layout.missing(&needed);
        if missing.is_empty() {
            return Ok(self);
        }
        let mut error = self.table.error("");
        let header = self.table.header.clone();
        let several_sources = self.file.sources.get(..2).filter(|_| missing.contains(&Key::Rate));
        let example = several_sources.map(|sources| quoted(&format!("{SOURCE_PREFIX}{}", sources[0].name.0)));
        error.message += &layout::advice(&missing, &header, &self.guess(), remedy);
        error.message.extend(example.map(|key| {
            format!("\n\nFor a rate for each source, use keys or headings such as {key} in place of rate.")
        }));
        Err(error)
    }

    pub fn has(&self, key: Key) -> bool {
        self.layout.column(key).is_some()
    }

    pub fn counts_messages(&self) -> bool {
        self.layout.place(Key::Rate).is_some_and(|(_, unit)| units::message_factor(unit).is_some())
    }

    pub fn read(self, resource: Resource, loads: Loads) -> Result<SiteList, Error> {
        self.require_columns(resource, Remedy::Problem)?.read_rows(resource, loads)
    }

    fn read_rows(mut self, resource: Resource, loads: Loads) -> Result<SiteList, Error> {
        self.warn_of_skipped_cells();

        let rows = SiteRows::new(&mut self.table, &self.layout, loads)?;
        let SiteRows { sites, mut loads, labelled, unnamed, .. } =
            rows.read(&mut self.table, self.threads)?;
        if sites.is_empty() {
            return Err(self.table.file_error("there are no sites below the header"));
        }
        if let Origin::Frame(frame) = self.origin
            && sites.len() < frame.len
        {
            let rows = count(frame.len - sites.len(), "row");
            return Err(self.table.file_error(format!("drop the {rows} with only blanks or headings")));
        }
        let is_unread = |key: &Key| {
            self.layout
                .unknown(&self.table.header)
                .any(|(_, heading)| key.unit_in(heading, &self.columns).is_some())
        };
        loads.unread_keys =
            Key::OPTIONAL.into_iter().filter(is_unread).map(|key| key.name().into()).collect();

        let has_limit: fn(&Site) -> bool = if resource == Resource::Cpu {
            |site| site.cores.is_some()
        } else {
            |site| site.capacity.is_some()
        };
        let mut summaries = summaries::find(&sites, &labelled, has_limit);
        if matches!(self.origin, Origin::Frame(_)) {
            // A program matches results to its rows by their places, so no row may go.
            summaries.doubtful.append(&mut summaries.skipped);
            summaries.doubtful.retain(|row| labelled.binary_search(row).is_err());
        }
        if let Some(&row) = unnamed.iter().find(|row| summaries.skipped.binary_search(row).is_err()) {
            return Err(Self::error_in_row(self.origin, self.file, row, Some("name"), "the name is empty"));
        }
        self.warn_of_summaries(&sites, &labelled, &summaries);
        let list = SiteList { sites, loads, warnings: self.table.warnings, skipped_rows: summaries.skipped };
        list.without_skipped_rows().map_err(|fault| Error::new(self.origin.path(), fault))
    }

    fn warn_of_skipped_cells(&mut self) {
        if self.layout.unknown(&self.table.header).next().is_some() {
            let unknown = some_of(self.layout.unknown(&self.table.header).map(|(_, heading)| heading));
            let is_for_a_source = |(_, heading): (usize, &str)| after_source_prefix(heading).is_some();
            let is_any_for_a_source = self.layout.by_source.is_empty()
                && self.layout.unknown(&self.table.header).any(is_for_a_source);
            let hint = if is_any_for_a_source {
                "; a problem with format = 2 reads a rate for each source"
            } else {
                ""
            };
            self.table.warn(format!("skipped the unknown columns {unknown}{hint}"));
        }
        let has_column = |source: usize| self.layout.by_source.iter().any(|each| each.source == source);
        let silent = self.file.sources.iter().enumerate().filter(|&(source, _)| !has_column(source));
        let silent = some_of(silent.map(|(_, source)| &source.name.0));
        if !self.layout.by_source.is_empty() && !silent.is_empty() {
            self.table.warn(format!("no column has a rate for the source {silent}, so it is silent"));
        }
        self.table.warn_of_rows_above(|row| {
            let columns = Key::ALL.into_iter().filter_map(|key| self.layout.column(key));
            let columns = columns.chain(self.layout.by_source.iter().map(|each| each.column));
            let cells = columns.filter_map(|column| row.get(column));
            cells.filter(|cell| looks_like_number(cell)).count() >= 2
        });
    }

    fn warn_of_summaries(&mut self, sites: &Sites, labelled: &[usize], summaries: &Summaries) {
        let kept: Vec<usize> =
            labelled.iter().copied().filter(|row| summaries.skipped.binary_search(row).is_err()).collect();
        let messages: [(&[usize], &str, &str); 3] = [
            (
                &summaries.skipped,
                "skipped the row {}, which sums others",
                "skipped the rows {}, which sum others",
            ),
            (
                &summaries.doubtful,
                "the row {} is taken for a site, but is the sum of those next to it; remove it if it is a subtotal",
                "the rows {} are taken for sites, but are sums of those next to them; remove any subtotal",
            ),
            (
                &kept,
                "the row {} is taken for a site; remove it if it is a summary",
                "the rows {} are taken for sites; remove any that is a summary",
            ),
        ];
        for (rows, one, several) in messages.into_iter().filter(|(rows, ..)| !rows.is_empty()) {
            let names = some_of(rows.iter().map(|&row| sites.name(row)));
            self.table.warn(if rows.len() == 1 { one } else { several }.replacen("{}", &names, 1));
        }
    }

    /// An error in a row, counted from 0 below the header. It reads that far again, to name the place.
    pub fn error_in_row(
        origin: Origin,
        file: &ProblemShape,
        row: usize,
        key: Option<&str>,
        cause: impl Display,
    ) -> Error {
        let find_row = || {
            let SiteTable { mut table, layout, .. } = SiteTable::at(origin, file).ok()?;
            SiteRows::new(&mut table, &layout, Loads::of(file)).ok()?;
            let is_found = (0..=row).all(|_| table.advance().unwrap_or(false));
            is_found.then(|| site_rows::locate(&table, &layout, key, &cause))
        };
        // A pipe cannot be read twice.
        let can_reread = !matches!(origin, Origin::File(path) if !path.is_file());
        can_reread.then(find_row).flatten().unwrap_or_else(|| Error::new(origin.path(), &cause))
    }
}

impl SiteList {
    fn without_skipped_rows(mut self) -> Result<Self, fogcut_solver::Error> {
        if self.skipped_rows.is_empty() {
            return Ok(self);
        }
        let kept = || (0..self.sites.len()).filter(|row| self.skipped_rows.binary_search(row).is_err());
        self.loads.by_devices = kept().map(|row| self.loads.by_devices[row]).collect();
        self.sites = Sites::from_list(kept().map(|row| self.sites.at(row)))?;
        Ok(self)
    }
}

/// The row of a table that a site came from, given the rows that were skipped.
pub(super) fn row_of(site: usize, skipped_rows: &[usize]) -> usize {
    skipped_rows.iter().fold(site, |row, &skipped| row + usize::from(skipped <= row))
}
