//! The keys of a site, and the headings that stand for them in a table.

use std::collections::BTreeMap;
use std::str::FromStr;

use fogcut_words::{by_name, quoted};

use super::shape::Columns;
use crate::table::folded;
use crate::units::{self, Dimension, ParseError};
use crate::value::{ShortOr, unknown};

/// A longer text is no heading, and is not worth comparing.
const LONGEST_HEADING: usize = 200;
const MOST_WORDS: usize = 8;
/// Words that add nothing to a heading's meaning.
const FILLERS: [&str; 10] =
    ["gateway", "site", "total", "size", "count", "number", "num", "of", "speed", "data"];

/// Words that show a price not to be for a gigabyte, or not in a currency's main unit.
const OTHER_PRICE_WORDS: [&str; 18] = [
    "kb", "mb", "tb", "kib", "mib", "gib", "tib", "byte", "kilobyte", "megabyte", "terabyte", "kbit", "mbit",
    "gbit", "cent", "cents", "ct", "pence",
];

/// The key of a source's rate is this and the source's name.
pub(super) const SOURCE_PREFIX: &str = "rate.";

/// What follows the prefix of a source's rate, in any letter case.
pub(super) fn after_source_prefix(key: &str) -> Option<&str> {
    let (start, rest) = key.split_at_checked(SOURCE_PREFIX.len())?;
    start.eq_ignore_ascii_case(SOURCE_PREFIX).then(|| rest.trim())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Name,
    Rate,
    Devices,
    Capacity,
    Cores,
    RelativeSpeed,
    Uplink,
    Delay,
    PricePerGb,
    Has,
    Region,
}

impl Key {
    pub const ALL: [Self; 11] = [
        Self::Name,
        Self::Rate,
        Self::Devices,
        Self::Capacity,
        Self::Cores,
        Self::RelativeSpeed,
        Self::Uplink,
        Self::Delay,
        Self::PricePerGb,
        Self::Has,
        Self::Region,
    ];

    /// Those whose columns only some problems read.
    pub const OPTIONAL: [Self; 3] = [Self::Has, Self::PricePerGb, Self::Region];

    /// Its spelling, what it measures, and words that people head it with. Those only ever prompt a suggestion.
    fn facts(self) -> (&'static str, Dimension, &'static [&'static str]) {
        match self {
            Self::Name => ("name", Dimension::Count, &["gateway", "site", "host", "node", "id", "name"]),
            Self::Rate => (
                "rate",
                Dimension::Rate,
                &["msg", "msgs", "messages", "events", "load", "throughput", "rate"],
            ),
            Self::Devices => ("devices", Dimension::Count, &["device", "devices", "sensors"]),
            Self::Capacity => ("capacity", Dimension::Size, &["ram", "memory", "mem"]),
            Self::Cores => ("cores", Dimension::Count, &["cpu", "cpus", "vcpu", "vcpus", "core", "cores"]),
            Self::RelativeSpeed => ("relative_speed", Dimension::Ratio, &[]),
            Self::Uplink => ("uplink", Dimension::Rate, &["upload", "bandwidth", "uplink"]),
            Self::Delay => ("delay", Dimension::Time, &["latency", "rtt", "ping"]),
            Self::PricePerGb => ("price_per_gb", Dimension::Count, &[]),
            Self::Region => ("region", Dimension::Count, &[]),
            Self::Has => ("has", Dimension::Count, &[]),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    fn dimension(self) -> Dimension {
        self.facts().1
    }

    /// What a unit multiplies this key's numbers by. Rates in messages are left to the caller.
    pub fn factor(self, unit: &str) -> Result<f64, String> {
        match units::millicore_factor(unit) {
            Some(factor) if self == Self::Cores => Ok(factor),
            _ if self == Self::PricePerGb => units::price_factor(unit),
            _ => units::factor(unit, self.dimension()),
        }
    }

    /// Whether its cells are text, and not figures.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Name | Self::Has | Self::Region)
    }

    /// Whether the end of a heading is a unit for this key.
    fn is_unit(self, text: &str) -> bool {
        let is_measured = matches!(self.dimension(), Dimension::Size | Dimension::Rate | Dimension::Time);
        // A unit that could be bits or bytes is still a unit, and is refused later.
        let is_known = self.factor(text).map_or_else(|cause| !cause.starts_with("unknown"), |_| true);
        (is_measured && is_known)
            || (self == Self::Rate && units::message_factor(text).is_some())
            || (self == Self::Cores && units::millicore_factor(text).is_some())
    }

    /// Splits a heading into its label and its unit: `RAM (GiB)`, `RAM [GiB]`, `RAM in GiB` or `ram_gib`.
    pub fn split(self, heading: &str) -> (String, String) {
        let bracketed =
            heading.strip_suffix([')', ']', '）']).and_then(|start| start.rsplit_once(['(', '[', '（']));
        let trailing = || {
            let word_starts =
                std::iter::once(0).chain(heading.match_indices([' ', '_']).map(|(at, _)| at + 1));
            let mut splits = word_starts.take(MOST_WORDS).map(|at| heading.split_at(at));
            splits.find(|(_, unit)| !unit.is_empty() && self.is_unit(unit))
        };
        // A rate whose unit is not understood must be refused, and never read as bare bytes.
        let is_rate =
            self.dimension() == Dimension::Rate && (heading.contains('/') || heading.contains(" per "));
        let (label, unit) =
            bracketed.or_else(trailing).unwrap_or((heading, if is_rate { heading } else { "" }));
        let is_multiple =
            matches!(words(label).last().as_deref(), Some("k" | "m" | "1000" | "thousand" | "million"));
        // Nor may a price for a megabyte, or in cents, be read as one for a gigabyte.
        let is_other_price =
            self == Self::PricePerGb && words(label).any(|word| OTHER_PRICE_WORDS.contains(&word.as_str()));
        let label = label.trim_end().strip_suffix(" in").unwrap_or(label);
        let unit =
            if is_multiple || is_other_price { heading } else { unit }.trim().trim_start_matches("in ");
        // Headings are often all in lower case, and memory is never counted in bits.
        let is_bytes = self == Self::Capacity && matches!(unit, "kb" | "mb" | "gb" | "tb");
        (label.to_owned(), if is_bytes { unit.to_uppercase() } else { unit.to_owned() })
    }

    /// The unit of a column, if its heading stands for this key.
    pub fn unit_in(self, heading: &str, mapping: &ColumnMap) -> Option<String> {
        self.unit_under(heading, mapping.heading(self).unwrap_or(self.name()))
    }

    /// The unit of a column, if its heading is the `wanted` one. That may leave the heading's unit out, or add one to
    /// a heading that has none.
    pub fn unit_under(self, heading: &str, wanted: &str) -> Option<String> {
        if heading.is_empty() || heading.len() >= LONGEST_HEADING {
            return None;
        }
        let (label, unit) = self.split(heading);
        if folded(heading) == folded(wanted) || folded(&label) == folded(wanted) {
            return Some(unit);
        }
        let (wanted_label, wanted_unit) = self.split(wanted);
        let adds_unit = unit.is_empty() && !self.is_text() && self.is_unit(&wanted_unit);
        (adds_unit && !wanted_label.is_empty() && folded(heading) == folded(&wanted_label))
            .then_some(wanted_unit)
    }

    fn is_word_for(self, word: &str) -> bool {
        let could_be_slip = (5..20).contains(&word.len());
        self.facts().2.contains(&word) || (could_be_slip && strsim::osa_distance(word, self.name()) <= 1)
    }

    pub fn resembles(self, heading: &str) -> bool {
        words(heading).any(|word| self.is_word_for(&word))
    }

    /// Whether a heading can mean nothing else, unlike `RAM used` or `CPU %`.
    pub fn is_plainly(self, heading: &str) -> bool {
        if heading.len() >= LONGEST_HEADING || heading.contains('%') || !self.resembles(heading) {
            return false;
        }
        let (label, unit) = self.split(heading);
        let has_unit = self != Self::Rate || !unit.is_empty();
        has_unit && words(&label).all(|word| self.is_word_for(&word) || FILLERS.contains(&word.as_str()))
    }
}

/// The label and the unit of a heading over rates. The unit is empty unless it is in brackets, or is known.
pub(crate) fn split_rate_heading(heading: &str) -> (String, String) {
    let (label, unit) = Key::Rate.split(heading);
    // A legend may have a slash in it, as in `{path="/in"}`, or be all unit, as in `msgs/s`.
    let is_unit = unit != heading || Key::Rate.is_unit(&unit);
    (label, if is_unit { unit } else { String::new() })
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MOST_WORDS).map(str::to_lowercase)
}

/// Which heading of a site table stands for which key of a site, as a problem's `[columns]` says it.
///
/// ```
/// use fogcut_formats::{ColumnMap, Overrides};
///
/// let mut overrides = Overrides::default();
/// overrides.columns = "name=Gateway,capacity=RAM (GiB)".parse()?;
/// assert!("memory=RAM".parse::<ColumnMap>().is_err());
/// # Ok::<(), fogcut_formats::units::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnMap {
    by_key: [Option<String>; Key::ALL.len()],
    /// The heading of each source's rate, by the source's name.
    by_source: BTreeMap<String, String>,
}

impl ColumnMap {
    /// The map of just one key.
    ///
    /// # Errors
    /// A site has no such key.
    pub fn of_pair(key: &str, heading: &str) -> Result<Self, ParseError> {
        let mut map = Self::default();
        if let Some(source) = after_source_prefix(key) {
            map.by_source.insert(source.to_owned(), heading.trim().to_owned());
            return Ok(map);
        }
        let key = by_name("key", &key.to_lowercase(), &Key::ALL, Key::name)
            .map_err(|cause| ParseError(format!("{cause} (one source's rate is {SOURCE_PREFIX}SOURCE)")))?;
        map.set(key, heading.trim());
        Ok(map)
    }

    /// Adds the headings of another map, which take the place of this one's.
    pub fn merge(&mut self, other: &Self) {
        for (key, heading) in other.entries() {
            self.set(key, heading);
        }
        self.by_source.extend(other.by_source.clone());
    }

    /// A key of a file's `[columns]` that no site has, with the message that refuses it.
    pub(super) fn unknown_key(columns: &Columns) -> Option<(&str, String)> {
        let key = columns.others.keys().find(|key| after_source_prefix(key).is_none())?;
        Some((key, unknown("key", key, &Key::ALL.map(Key::name))))
    }

    pub(super) fn of(columns: Option<&Columns>) -> Self {
        let Columns {
            name,
            rate,
            devices,
            capacity,
            cores,
            relative_speed,
            uplink,
            delay,
            has,
            price_per_gb,
            region,
            others,
        } = columns.cloned().unwrap_or_default();
        let (rate, mut by_source) = match rate {
            Some(ShortOr::Long(by_source)) => (None, by_source),
            Some(ShortOr::Short(heading)) => (Some(heading.0), BTreeMap::new()),
            None => (None, BTreeMap::new()),
        };
        for (key, heading) in others {
            by_source.extend(after_source_prefix(&key).map(|source| (source.to_owned(), heading)));
        }
        let by_key =
            [name, rate, devices, capacity, cores, relative_speed, uplink, delay, price_per_gb, has, region];
        Self { by_key, by_source }
    }

    /// As it stands in a file, unless it is empty.
    pub(super) fn stored(&self) -> Option<Columns> {
        let [name, rate, devices, capacity, cores, relative_speed, uplink, delay, price_per_gb, has, region] =
            self.by_key.clone();
        let rate = rate.map(|heading| ShortOr::Short(heading.as_str().into()));
        let others =
            self.sources().map(|(source, heading)| (format!("{SOURCE_PREFIX}{source}"), heading.to_owned()));
        let others = others.collect();
        let columns = Columns {
            name,
            rate,
            devices,
            capacity,
            cores,
            relative_speed,
            uplink,
            delay,
            has,
            price_per_gb,
            region,
            others,
        };
        (*self != Self::default()).then_some(columns)
    }

    /// Whether a heading stands for some key, or for a source's rate.
    pub(super) fn knows(&self, heading: &str) -> bool {
        Key::ALL.into_iter().any(|key| key.unit_in(heading, self).is_some())
            || after_source_prefix(heading).is_some()
            || self.sources().any(|(_, wanted)| Key::Rate.unit_under(heading, wanted).is_some())
    }

    pub(super) fn heading(&self, key: Key) -> Option<&str> {
        self.by_key[key as usize].as_deref()
    }

    pub(super) fn set(&mut self, key: Key, heading: &str) {
        self.by_key[key as usize] = Some(heading.to_owned());
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Key, &str)> {
        Key::ALL.into_iter().filter_map(|key| Some((key, self.heading(key)?)))
    }

    /// The sources that are mapped, each with its heading.
    pub(super) fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.by_source.iter().map(|(source, heading)| (source.as_str(), heading.as_str()))
    }
}

impl FromStr for ColumnMap {
    type Err = ParseError;

    /// Reads `KEY=HEADING`, or several split by commas. A heading may have commas of its own.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut pairs: Vec<(&str, String)> = Vec::new();
        for part in text.split(',') {
            match (part.split_once('='), pairs.last_mut()) {
                (Some((key, heading)), _) => pairs.push((key.trim(), heading.to_owned())),
                (None, Some((_, heading))) => heading.extend([",", part]),
                (None, None) => {
                    return Err(ParseError(format!(
                        "{} is not KEY=HEADING, such as name=Gateway",
                        quoted(text)
                    )));
                }
            }
        }
        let mut map = Self::default();
        for (key, heading) in pairs {
            map.merge(&Self::of_pair(key, &heading)?);
        }
        Ok(map)
    }
}
