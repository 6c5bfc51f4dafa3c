//! Finds the column for each key of a site, and suggests a mapping where some are missing.

use fogcut_solver::Objective;
use fogcut_words::some_of;

use super::columns::{ColumnMap, Key, after_source_prefix};
use super::shape::ProblemShape;
use super::source_columns::{self, SourceColumn, no_such_heading, repeated};
use crate::table::{Row, trimmed};
use crate::{units, version};

/// Only so many of a row's cells are compared with the keys.
const MOST_CELLS: usize = 1000;
/// A longer cell that has a key's word in it is a sentence, not a heading.
const LONGEST_LOOSE_HEADING: usize = 40;

/// How much a row looks like the header: 2 for each key that it heads, and 1 for each that it may.
pub(super) fn likeness(row: &Row, mapping: &ColumnMap) -> usize {
    let cells = || row.iter().map(trimmed).take(MOST_CELLS);
    let score = |key: Key| match cells().any(|cell| key.unit_in(cell, mapping).is_some()) {
        true => 2,
        false => usize::from(cells().any(|cell| cell.len() < LONGEST_LOOSE_HEADING && key.resembles(cell))),
    };
    let is_for_a_source = |cell: &str| {
        let is_mapped = mapping.sources().any(|(_, wanted)| Key::Rate.unit_under(cell, wanted).is_some());
        is_mapped || after_source_prefix(cell).is_some()
    };
    let sources = if cells().any(is_for_a_source) { 2 } else { 0 };
    (Key::ALL.into_iter().map(score).sum::<usize>() + sources).min(2 * row.len())
}

/// Where a user can give a mapping.
#[derive(Clone, Copy)]
pub(super) enum Remedy {
    /// In the problem's `[columns]`.
    Problem,
    /// By `--column`, as there is no problem yet.
    Flags,
}

/// The columns that only some problems read. In any other they are unknown, as they were before the keys existed.
pub(super) struct Wanted {
    pub has: bool,
    pub price_per_gb: bool,
    pub region: bool,
    /// The problem's sources.
    pub sources: Vec<String>,
    /// Whether the problem is in a format that has a rate for each source. One that is not has them only from a table
    /// with no other load.
    pub knows_source_rates: bool,
}

impl Wanted {
    pub fn by(file: &ProblemShape) -> Self {
        Self {
            has: file.operators.iter().any(|operator| operator.needs.is_some()),
            price_per_gb: file.has_prices() || file.objective.is_some_and(|name| name.0 == Objective::Cost),
            region: file.regions.as_ref().is_some_and(|regions| !regions.is_empty()),
            sources: file.sources.iter().map(|source| source.name.0.clone()).collect(),
            knows_source_rates: file.format.unwrap_or(version::FIRST).max(file.oldest_format())
                > version::FIRST,
        }
    }

    /// Whether a column that is headed by that key is read.
    pub fn includes(&self, key: Key) -> bool {
        let optional =
            [(Key::Has, self.has), (Key::PricePerGb, self.price_per_gb), (Key::Region, self.region)];
        !optional.contains(&(key, false))
    }
}

/// Where each key is, and the unit in its heading.
pub(super) struct Layout {
    places: [Option<(usize, String)>; Key::ALL.len()],
    pub by_source: Vec<SourceColumn>,
    /// The keys that the problem has no use for. A mapping would make their columns count, so none is guessed.
    unwanted: Vec<Key>,
}

impl Layout {
    pub fn new(header: &[String], mapping: &ColumnMap, wanted: &Wanted) -> Result<Self, String> {
        let unwanted = Key::OPTIONAL.into_iter().filter(|&key| !wanted.includes(key)).collect();
        let mut layout = Self { places: Default::default(), by_source: Vec::new(), unwanted };
        let is_mapped = |heading: &str| {
            mapping.entries().any(|(key, _)| key.unit_in(heading, mapping).is_some())
                || mapping.sources().any(|(_, wanted)| Key::Rate.unit_under(heading, wanted).is_some())
        };
        let is_read = |&key: &Key| wanted.includes(key) || mapping.heading(key).is_some();
        for key in Key::ALL.into_iter().filter(is_read) {
            let wanted = mapping.heading(key);
            let mut found = header.iter().enumerate().filter_map(|(column, heading)| {
                let unit = key.unit_in(heading, mapping)?;
                (wanted.is_some() || !is_mapped(heading)).then_some((column, unit))
            });
            let first = found.next();
            if let (Some((first, _)), Some((second, _))) = (&first, found.next()) {
                return Err(repeated(*first, second, key.name()));
            }
            if let (None, Some(wanted)) = (&first, wanted) {
                return Err(no_such_heading(key.name(), wanted, header));
            }
            layout.places[key as usize] = first;
        }
        if !wanted.sources.is_empty() && (wanted.knows_source_rates || !layout.has_load()) {
            layout.by_source = source_columns::find(header, mapping, &wanted.sources)?;
        }
        Ok(layout)
    }

    pub fn column(&self, key: Key) -> Option<usize> {
        self.place(key).map(|(column, _)| column)
    }

    /// A key's column, and the unit in its heading.
    pub fn place(&self, key: Key) -> Option<(usize, &str)> {
        self.places[key as usize].as_ref().map(|(column, unit)| (*column, unit.as_str()))
    }

    /// The columns that have a heading and no key.
    pub fn unknown<'a>(&self, header: &'a [String]) -> impl Iterator<Item = (usize, &'a str)> {
        let is_known = |column| {
            Key::ALL.iter().any(|&key| self.column(key) == Some(column))
                || self.by_source.iter().any(|each| each.column == column)
        };
        let headings = header.iter().map(String::as_str).enumerate();
        headings.filter(move |&(column, heading)| !heading.is_empty() && !is_known(column))
    }

    /// The `given` mapping, with what the other headings suggest. Figures are not sought in `text_columns`.
    pub fn guess(&self, header: &[String], given: &ColumnMap, text_columns: &[usize]) -> ColumnMap {
        let mut spare: Vec<(usize, &str)> = self.unknown(header).take(MOST_CELLS).collect();
        let mut mapping = given.clone();
        let mut has_load = self.has_load();
        // A rate is preferred to a count of devices. The name goes last, so that "Gateway RAM" is not taken for it.
        for key in Key::ALL.into_iter().skip(1).chain([Key::Name]) {
            let is_load = matches!(key, Key::Rate | Key::Devices);
            if self.column(key).is_some() || (is_load && has_load) || self.unwanted.contains(&key) {
                continue;
            }
            let fits = |&(column, heading): &(usize, &str)| {
                key.is_plainly(heading) && (key.is_text() || !text_columns.contains(&column))
            };
            if let Some(at) = spare.iter().position(fits) {
                mapping.set(key, spare.remove(at).1);
                has_load |= is_load;
            }
        }
        mapping
    }

    pub fn has_load(&self) -> bool {
        self.column(Key::Rate).or(self.column(Key::Devices)).is_some() || !self.by_source.is_empty()
    }

    /// Those of the `needed` keys that have no column. Devices, or the sources' rates, stand in for a rate.
    pub fn missing(&self, needed: &[Key]) -> Vec<Key> {
        let is_present = |key| if key == Key::Rate { self.has_load() } else { self.column(key).is_some() };
        needed.iter().copied().filter(|&key| !is_present(key)).collect()
    }
}

/// Says which columns are missing, and writes out the mapping to give, as far as it is `guessed`.
pub(super) fn advice(missing: &[Key], header: &[String], guessed: &ColumnMap, remedy: Remedy) -> String {
    let is_guessed =
        |key| guessed.heading(key).is_some() || (key == Key::Rate && guessed.heading(Key::Devices).is_some());
    let blanks = missing.iter().filter(|&&key| !is_guessed(key)).map(|&key| (key, "its heading"));
    let entries = guessed.entries().chain(blanks);
    let mapping = match remedy {
        Remedy::Problem => {
            let in_messages = guessed
                .heading(Key::Rate)
                .is_some_and(|heading| units::message_factor(&Key::Rate.split(heading).1).is_some());
            let size =
                "\n    message_size = \"1 kB\"   # the size of your messages; put it above any [table]\n";
            let line = |(key, heading): (Key, &str)| {
                format!("\n    {} = {}", key.name(), toml::Value::from(heading))
            };
            let lines: String = entries.map(line).collect();
            format!(
                "with --column KEY=HEADING, or in the problem:\n{}\n    [columns]{lines}",
                if in_messages { size } else { "" }
            )
        }
        Remedy::Flags => {
            let flag = |(key, heading): (Key, &str)| {
                let pair = format!("{}={heading}", key.name());
                format!(" --column {}", shlex::try_quote(&pair).unwrap_or_default())
            };
            format!("with these flags:\n\n   {}", entries.map(flag).collect::<String>())
        }
    };
    let name = |&key: &Key| if key == Key::Rate { "rate (or devices)" } else { key.name() };
    let names: Vec<&str> = missing.iter().map(name).collect();
    format!(
        "there is no column for {}; the headings are {}. Say which is which {mapping}",
        names.join(", "),
        some_of(header)
    )
}
