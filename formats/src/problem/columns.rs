//! Matches a site table's headings to the keys of a site.

use csv::StringRecord;
use fogcut_words::{quoted, some_of};

use super::shape::Columns;
use crate::table::{folded, trimmed};
use crate::units::{self, Dimension};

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
}

impl Key {
    pub const ALL: [Self; 8] = [
        Self::Name,
        Self::Rate,
        Self::Devices,
        Self::Capacity,
        Self::Cores,
        Self::RelativeSpeed,
        Self::Uplink,
        Self::Delay,
    ];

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
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn dimension(self) -> Dimension {
        self.facts().1
    }

    fn mapped(self, columns: &Columns) -> Option<&str> {
        let Columns { name, rate, devices, capacity, cores, relative_speed, uplink, delay } = columns;
        [name, rate, devices, capacity, cores, relative_speed, uplink, delay][self as usize].as_deref()
    }

    /// Splits a heading into its label and its unit: `RAM (GiB)`, `RAM [GiB]`, `RAM in GiB` or `ram_gib`.
    fn split(self, heading: &str) -> (String, String) {
        let bracketed =
            heading.strip_suffix([')', ']', '）']).and_then(|start| start.rsplit_once(['(', '[', '（']));
        let is_unit = |unit: &str| {
            let measured = matches!(self.dimension(), Dimension::Size | Dimension::Rate | Dimension::Time);
            // A unit that could be bits or bytes is still a unit, and is refused later.
            let known = units::factor(unit, self.dimension())
                .map_or_else(|cause| !cause.starts_with("unknown"), |_| true);
            (measured && known) || (self == Self::Rate && units::message_factor(unit).is_some())
        };
        let trailing = || {
            let starts =
                std::iter::once(0).chain(heading.match_indices([' ', '_']).map(|(at, _)| at + 1)).take(8);
            starts.map(|at| heading.split_at(at)).find(|(_, unit)| !unit.is_empty() && is_unit(unit))
        };
        // A rate whose unit is not understood must be refused, and never read as bare bytes.
        let is_rate =
            self.dimension() == Dimension::Rate && (heading.contains('/') || heading.contains(" per "));
        let (label, unit) =
            bracketed.or_else(trailing).unwrap_or((heading, if is_rate { heading } else { "" }));
        let is_multiple =
            matches!(words(label).last().as_deref(), Some("k" | "m" | "1000" | "thousand" | "million"));
        let label = label.trim_end().strip_suffix(" in").unwrap_or(label);
        (
            label.to_owned(),
            if is_multiple { heading } else { unit }.trim().trim_start_matches("in ").to_owned(),
        )
    }

    fn matches(self, heading: &str, columns: &Columns) -> bool {
        let wanted = folded(self.mapped(columns).unwrap_or(self.name()));
        heading.len() < 200
            && !heading.is_empty()
            && (folded(heading) == wanted || folded(&self.split(heading).0) == wanted)
    }

    fn is_word_for(self, word: &str) -> bool {
        self.facts().2.contains(&word)
            || (word.len() > 4 && word.len() < 20 && strsim::osa_distance(word, self.name()) <= 1)
    }

    fn resembles(self, heading: &str) -> bool {
        words(heading).any(|word| self.is_word_for(&word))
    }

    /// Whether a heading can mean nothing else, unlike `RAM used` or `CPU %`.
    fn is_plainly(self, heading: &str) -> bool {
        let (label, unit) = self.split(heading);
        let is_filler = |word: &str| {
            ["gateway", "site", "total", "size", "count", "number", "of", "speed", "data"].contains(&word)
        };
        let has_unit = self != Self::Rate || !unit.is_empty();
        heading.len() < 200
            && self.resembles(heading)
            && has_unit
            && !heading.contains('%')
            && words(&label).all(|word| self.is_word_for(&word) || is_filler(&word))
    }
}

/// A file's `[columns]`, from the heading for each of some keys.
pub(super) fn mapping(headings: &[(Key, String)]) -> Columns {
    let heading =
        |wanted: Key| headings.iter().find(|(key, _)| *key == wanted).map(|(_, heading)| heading.clone());
    Columns {
        name: heading(Key::Name),
        rate: heading(Key::Rate),
        devices: heading(Key::Devices),
        capacity: heading(Key::Capacity),
        cores: heading(Key::Cores),
        relative_speed: heading(Key::RelativeSpeed),
        uplink: heading(Key::Uplink),
        delay: heading(Key::Delay),
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(8).map(str::to_lowercase)
}

/// How much a row looks like the header.
pub(super) fn likeness(row: &StringRecord, columns: &Columns) -> usize {
    let cells = || row.iter().map(trimmed).take(1000);
    let score = |key: Key| match cells().any(|cell| key.matches(cell, columns)) {
        true => 2,
        false => usize::from(cells().any(|cell| cell.len() < 40 && key.resembles(cell))),
    };
    Key::ALL.into_iter().map(score).sum::<usize>().min(2 * row.len())
}

/// Where each key is, and the unit in its heading.
pub(super) struct Layout([Option<(usize, String)>; 8]);

impl Layout {
    pub fn new(header: &[String], columns: &Columns) -> Result<Self, String> {
        let mut layout = Self(Default::default());
        let claimed = |key: Key, heading: &str| {
            key.mapped(columns).is_none()
                && Key::ALL
                    .iter()
                    .any(|other| other.mapped(columns).is_some() && other.matches(heading, columns))
        };
        for key in Key::ALL {
            let mut found = header
                .iter()
                .enumerate()
                .filter(|(_, heading)| key.matches(heading, columns) && !claimed(key, heading));
            match (found.next(), found.next(), key.mapped(columns)) {
                (Some((first, _)), Some((second, _)), _) => {
                    return Err(format!(
                        "columns {} and {} are both {:?}; rename one",
                        first + 1,
                        second + 1,
                        key.name()
                    ));
                }
                (Some((column, heading)), ..) => {
                    layout.0[key as usize] = Some((column, key.split(heading).1))
                }
                (None, _, Some(wanted)) => {
                    let hint = fogcut_words::suggestion(wanted, header.iter().map(String::as_str));
                    return Err(format!(
                        "[columns] maps {} to {}, but the headings are {}{hint}",
                        key.name(),
                        quoted(wanted),
                        some_of(header)
                    ));
                }
                (None, ..) => {}
            }
        }
        Ok(layout)
    }

    pub fn column(&self, key: Key) -> Option<usize> {
        self.place(key).map(|(column, _)| column)
    }

    /// A key's column, and the unit in its heading.
    pub fn place(&self, key: Key) -> Option<(usize, &str)> {
        self.0[key as usize].as_ref().map(|(column, unit)| (*column, unit.as_str()))
    }

    pub fn unknown<'a>(&self, header: &'a [String]) -> impl Iterator<Item = &'a String> {
        let is_known = |column| Key::ALL.iter().any(|&key| self.column(key) == Some(column));
        header
            .iter()
            .enumerate()
            .filter(move |(column, heading)| !heading.is_empty() && !is_known(*column))
            .map(|pair| pair.1)
    }

    /// The mapping that the headings suggest, added to the one given.
    pub fn guess(&self, header: &[String], given: &Columns) -> Vec<(Key, String)> {
        let mut spare: Vec<&String> = self.unknown(header).take(1000).collect();
        let has_load = self.column(Key::Rate).or(self.column(Key::Devices)).is_some();
        let mut guess = |key: Key| match key.mapped(given) {
            Some(heading) => Some(heading.to_owned()),
            None if self.column(key).is_some() || (has_load && matches!(key, Key::Rate | Key::Devices)) => {
                None
            }
            None => {
                spare.iter().position(|heading| key.is_plainly(heading)).map(|at| spare.remove(at).clone())
            }
        };
        // The name goes last, so that "Gateway RAM" is not taken for it.
        let mut mapping: Vec<_> =
            Key::ALL.into_iter().rev().filter_map(|key| Some((key, guess(key)?))).collect();
        mapping.reverse();
        mapping
    }

    /// Says which of the `needed` columns are missing, with the mapping to write.
    pub fn require(&self, needed: &[Key], header: &[String], given: &Columns) -> Result<(), String> {
        let present = |key: Key| {
            self.column(key).is_some() || (key == Key::Rate && self.column(Key::Devices).is_some())
        };
        let missing: Vec<Key> = needed.iter().copied().filter(|&key| !present(key)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let mut mapping = self.guess(header, given);
        for &key in &missing {
            if !mapping.iter().any(|(other, _)| *other == key || (key, *other) == (Key::Rate, Key::Devices)) {
                mapping.push((key, "its heading".to_owned()));
            }
        }
        let line = |(key, heading): &(Key, String)| {
            format!("\n    {} = {}", key.name(), toml::Value::from(heading.as_str()))
        };
        let in_messages = mapping.iter().any(|(key, heading)| {
            *key == Key::Rate && units::message_factor(&key.split(heading).1).is_some()
        });
        Err(format!(
            "there is no column for {}; the headings are {}. Say which is which in the problem:\n{}\n    [columns]{}",
            missing
                .iter()
                .map(|&key| if key == Key::Rate { "rate (or devices)" } else { key.name() })
                .collect::<Vec<_>>()
                .join(", "),
            some_of(header),
            if in_messages {
                "\n    message_size = \"1 kB\"   # the size of your messages; put it above any [table]\n"
            } else {
                ""
            },
            mapping.iter().map(line).collect::<String>(),
        ))
    }
}
