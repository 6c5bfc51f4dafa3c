//! Finds the columns of a site table that give a rate for each source.

use std::collections::HashSet;

use fogcut_words::{quoted, some_of, suggestion};

use super::columns::{ColumnMap, Key, SOURCE_PREFIX, after_source_prefix};
use super::graph::SourceEntry;
use crate::table::folded;
use crate::value::plain;

/// The column of one source's rate.
pub(super) struct SourceColumn {
    pub source: usize,
    pub column: usize,
    /// The unit in its heading.
    pub unit: String,
}

/// The source of that name, in any letter case and spacing if that leaves only one.
pub(crate) fn source_named(sources: &[String], name: &str) -> Option<usize> {
    let loosely = || {
        let wanted = folded(name);
        let mut alike =
            (0..sources.len()).filter(|&source| !wanted.is_empty() && folded(&sources[source]) == wanted);
        alike.next().filter(|_| alike.next().is_none())
    };
    sources.iter().position(|source| source == name).or_else(loosely)
}

pub(crate) fn no_such_source(sources: &[String], name: &str) -> String {
    let hint = suggestion(name, sources.iter().map(String::as_str));
    format!("there is no source {}; the sources are {}{hint}", quoted(name), some_of(sources))
}

/// The columns that are mapped to sources, or headed `rate.SOURCE`, in the order of the sources.
///
/// A heading that names no source is refused, since the source that it meant would be silent everywhere.
pub(super) fn find(
    header: &[String],
    mapping: &ColumnMap,
    sources: &[String],
) -> Result<Vec<SourceColumn>, String> {
    let mut found: Vec<SourceColumn> = Vec::new();
    for (name, wanted) in mapping.sources() {
        let key = format!("{SOURCE_PREFIX}{name}");
        let source = source_named(sources, name)
            .ok_or_else(|| format!("{} is mapped, but {}", quoted(&key), no_such_source(sources, name)))?;
        let before = found.len();
        for (column, heading) in header.iter().enumerate() {
            found.extend(Key::Rate.unit_under(heading, wanted).map(|unit| SourceColumn {
                source,
                column,
                unit,
            }));
        }
        if found.len() == before {
            return Err(no_such_heading(&key, wanted, header));
        }
    }
    let mapped = found.len();
    for (column, heading) in header.iter().enumerate() {
        let is_mapped = found[..mapped].iter().any(|other| other.column == column);
        let Some(rest) = after_source_prefix(heading).filter(|_| !is_mapped) else { continue };
        let (label, unit) = Key::Rate.split(rest);
        // A source's own name may end in brackets, as an imported one does.
        let readings = [(rest, String::new()), (label.trim(), unit)];
        let named = readings.into_iter().find_map(|(name, unit)| Some((source_named(sources, name)?, unit)));
        let (source, unit) = named.ok_or_else(|| {
            format!(
                "column {} is {}, but {}",
                column + 1,
                quoted(heading),
                no_such_source(sources, label.trim())
            )
        })?;
        if !found[..mapped].iter().any(|other| other.source == source) {
            found.push(SourceColumn { source, column, unit });
        }
    }
    found.sort_by_key(|each| each.source);
    match found.windows(2).find(|pair| pair[0].source == pair[1].source) {
        Some(pair) => Err(repeated(
            pair[0].column,
            pair[1].column,
            &format!("{SOURCE_PREFIX}{}", sources[pair[0].source]),
        )),
        None => Ok(found),
    }
}

/// Maps each source to the column that is headed by its name and a unit. An imported name's `[id]` is left out.
///
/// It is all or nothing, since a source with no column would be silent everywhere. If only some have one, the error
/// is a warning that says so.
pub(super) fn guess(header: &[String], sources: &[SourceEntry]) -> Result<ColumnMap, String> {
    let mut mapping = ColumnMap::default();
    let mut taken = HashSet::new();
    let mut lacking = Vec::new();
    for source in sources.iter().filter(|source| plain(source.share) != Some(0.0)) {
        let name = &source.name.0;
        let wanted = folded(name.rsplit_once(" [").map_or(name, |(label, _id)| label));
        let is_its_own = |heading: &&String| {
            let (label, unit) = Key::Rate.split(heading);
            !unit.is_empty() && !wanted.is_empty() && folded(&label) == wanted
        };
        let heading = header.iter().find(is_its_own).filter(|&heading| taken.insert(heading));
        match heading.and_then(|heading| ColumnMap::of_pair(&format!("{SOURCE_PREFIX}{name}"), heading).ok())
        {
            Some(pair) => mapping.merge(&pair),
            None => lacking.push(name),
        }
    }
    if lacking.is_empty() || taken.is_empty() {
        return Ok(mapping);
    }
    Err(format!(
        "no source has a rate of its own, since no column is named after {}; \
         rename the node, or map each source with --column \"{SOURCE_PREFIX}SOURCE=HEADING\"",
        some_of(lacking)
    ))
}

pub(super) fn no_such_heading(key: &str, wanted: &str, header: &[String]) -> String {
    let hint = suggestion(wanted, header.iter().map(String::as_str));
    format!("{key} is mapped to {}, but the headings are {}{hint}", quoted(wanted), some_of(header))
}

pub(super) fn repeated(first: usize, second: usize, key: &str) -> String {
    format!("columns {} and {} are both {}; rename one", first + 1, second + 1, quoted(key))
}
