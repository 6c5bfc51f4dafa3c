//! Reads sites from a table.

use std::path::Path;

use fogcut_solver::{Resource, Site, Sites};
use fogcut_words::{quoted, some_of};

use super::columns::{self, Key, Layout};
use super::loads::Loads;
use super::shape::{Columns, ProblemShape};
use crate::table::{Table, TableOptions, is_total, looks_like_number};
use crate::{Error, limits, units};

/// The sites that a file gives, with how it states their load.
pub(super) struct SiteList {
    pub sites: Sites,
    pub loads: Loads,
    pub warnings: Vec<String>,
}

/// A column of numbers, with what its bare numbers and the last unit met are multiplied by.
struct Numbers {
    key: Key,
    column: usize,
    bare: f64,
    last: (String, f64),
}

pub(super) struct SiteTable {
    table: Table,
    layout: Layout,
    columns: Columns,
}

impl SiteTable {
    pub fn open(path: &Path, file: &ProblemShape) -> Result<Self, Error> {
        let columns = file.columns.clone().unwrap_or_default();
        let options = TableOptions {
            limit: limits::TABLE_BYTES,
            decimal: file.decimal.map(|mark| mark.0),
            sheet: file.sheet.as_ref().map(|name| name.0.as_str()),
            sheet_flag: "--sheet, or the problem's key sheet",
        };
        let table = Table::open(path, options, &|row| columns::likeness(row, &columns))?;
        let layout = Layout::new(&table.header, &columns).map_err(|cause| table.error(cause))?;
        Ok(Self { table, layout, columns })
    }

    /// The `[columns]` that the headings suggest.
    pub fn guess(&self) -> Vec<(Key, String)> {
        self.layout.guess(&self.table.header, &self.columns)
    }

    pub fn has(&self, key: Key) -> bool {
        self.layout.column(key).is_some()
    }

    pub fn counts_messages(&self) -> bool {
        self.layout.0[Key::Rate as usize]
            .as_ref()
            .is_some_and(|(_, unit)| units::message_factor(unit).is_some())
    }

    pub fn read(mut self, path: &Path, resource: Resource, mut loads: Loads) -> Result<SiteList, Error> {
        let (layout, table) = (&self.layout, &mut self.table);
        let limit = if resource == Resource::Cpu { Key::Cores } else { Key::Capacity };
        layout
            .require(&[Key::Name, Key::Rate, limit], &table.header, &self.columns)
            .map_err(|cause| table.error(cause))?;
        let mut warnings = Vec::new();
        if layout.unknown(&table.header).next().is_some() {
            warnings.push(format!(
                "{}: skipped the unknown columns {}",
                path.display(),
                some_of(layout.unknown(&table.header))
            ));
        }
        let mut numbers = Vec::new();
        for (key, found) in Key::ALL.into_iter().zip(&layout.0).skip(1) {
            if let Some((column, unit)) = found {
                let bare = factor(key, unit, &mut loads).map_err(|cause| table.cell_error(*column, cause))?;
                numbers.push(Numbers { key, column: *column, bare, last: (String::new(), bare) });
            }
        }
        table.select(layout.column(Key::Name), numbers.iter().map(|numbers| numbers.column));
        let is_site = |row: &&csv::StringRecord| {
            numbers.iter().filter(|numbers| row.get(numbers.column).is_some_and(looks_like_number)).count()
                >= 2
        };
        let above = table.above.iter().filter(is_site).count();
        if above > 0 {
            table.warn(format!("skipped {} of figures above the header", fogcut_words::count(above, "row")));
        }

        let (name_column, mut sites, mut total) = (layout.column(Key::Name).unwrap_or(0), Sites::new(), 0.0);
        while table.advance()? {
            let mut values = [None; Key::ALL.len()];
            for Numbers { key, column, bare, last } in &mut numbers {
                if let Some(whole) = table.whole_number(*column) {
                    values[*key as usize] = Some(whole * *bare);
                    continue;
                }
                values[*key as usize] = table.number(*column, |unit| {
                    if !unit.is_empty() && unit != last.0 {
                        *last = (unit.to_owned(), factor(*key, unit, &mut loads)?);
                    }
                    Ok(if unit.is_empty() { *bare } else { last.1 })
                })?;
            }
            let [_, rate, devices, capacity, cores, relative_speed, uplink, delay] = values;
            let name = table.name(name_column);
            let rate = loads.rate(name, rate, devices).map_err(|cause| table.error(cause))?;
            if is_total(name) && (rate - total).abs() <= 1e-3 * total {
                warnings.push(format!(
                    "{}: skipped the row {}, which sums those above it",
                    path.display(),
                    quoted(name)
                ));
                loads.by_devices.pop();
                continue;
            }
            if is_total(name) || ["average", "mean"].iter().any(|word| name.eq_ignore_ascii_case(word)) {
                warnings.push(format!(
                    "{}: the row {} is taken for a site; remove it if it is a summary",
                    path.display(),
                    quoted(name)
                ));
            }
            total += rate;
            let mut site = Site::new(name, rate);
            (site.capacity, site.cores, site.relative_speed) = (capacity, cores, relative_speed);
            (site.uplink, site.delay) = (uplink, delay);
            sites.push(site).map_err(|fault| locate(table, layout, &fault))?;
        }
        if sites.is_empty() {
            return Err(table.file_error("there are no sites below the header"));
        }
        warnings.append(&mut table.warnings);
        Ok(SiteList { sites, loads, warnings })
    }

    /// Points a fault in a site at its row, by reading that far again.
    pub fn locate(mut self, site: usize, fault: &fogcut_solver::Error) -> Result<Error, Error> {
        let (name_column, mut rows) = (self.layout.column(Key::Name).unwrap_or(0), 0);
        while rows <= site && self.table.advance()? {
            rows += usize::from(!is_total(self.table.name(name_column)));
        }
        Ok(locate(&self.table, &self.layout, fault))
    }
}

fn locate(table: &Table, layout: &Layout, fault: &fogcut_solver::Error) -> Error {
    match Key::ALL.into_iter().find(|key| Some(key.name()) == fault.key).and_then(|key| layout.column(key)) {
        Some(column) => table.cell_error(column, fault),
        None => table.error(fault),
    }
}

fn factor(key: Key, unit: &str, loads: &mut Loads) -> Result<f64, String> {
    if key == Key::Rate { loads.rate_factor(unit) } else { units::factor(unit, key.dimension()) }
}
