//! Rates in bytes, in messages or as a count of devices.

use fogcut_solver::Source;
use fogcut_words::quoted;
use serde::{Deserialize, Serialize};

use super::shape::ProblemShape;
use crate::number::Decimal;
use crate::units::{self, Dimension};
use crate::value::plain;

/// How a file states its sites' load. A trace for it is read the same way. It also notes what was left unread.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Loads {
    pub device_rate: Option<f64>,
    message_size: Option<f64>,
    pub counts_messages: bool,
    pub by_devices: Vec<bool>,
    pub decimal: Option<Decimal>,
    /// The problem's sources, with the size of each one's messages.
    pub sources: Vec<String>,
    pub source_sizes: Vec<Option<f64>>,
    /// Whether any source's column counts messages.
    pub sources_count_messages: bool,
    /// The keys that the table has a column for, and that the problem had no use for.
    pub unread_keys: Vec<String>,
}

impl Loads {
    pub(super) fn of(file: &ProblemShape) -> Self {
        Self {
            device_rate: plain(file.device_rate),
            message_size: plain(file.message_size),
            decimal: file.decimal.map(|mark| mark.0),
            sources: file.sources.iter().map(|source| source.name.0.clone()).collect(),
            source_sizes: file
                .sources
                .iter()
                .map(|source| plain(source.message_size.or(file.message_size)))
                .collect(),
            ..Self::default()
        }
    }

    pub(super) fn of_sources(sources: &[Source]) -> Self {
        Self {
            sources: sources.iter().map(|source| source.name.clone()).collect(),
            source_sizes: sources.iter().map(|source| source.message_size).collect(),
            ..Self::default()
        }
    }

    pub(super) fn of_devices(device_rate: Option<f64>) -> Self {
        Self { device_rate, ..Self::default() }
    }

    /// Adds what the sites that follow have stated.
    pub(super) fn append(&mut self, more: &Self) {
        self.counts_messages |= more.counts_messages;
        self.sources_count_messages |= more.sources_count_messages;
        self.by_devices.extend(&more.by_devices);
    }

    /// What one device sends, if the site counts devices.
    pub fn device_rate_at(&self, site: usize) -> Option<f64> {
        self.device_rate.filter(|_| self.by_devices.get(site) == Some(&true))
    }

    /// What a bare rate in a trace is multiplied by.
    pub fn bare_rate(&self) -> f64 {
        self.message_size.filter(|_| self.counts_messages).unwrap_or(1.0)
    }

    /// What a rate in that unit is multiplied by. With a `message_size`, a bare rate counts messages.
    pub fn rate_factor(&mut self, unit: &str) -> Result<f64, String> {
        let unit = if unit.is_empty() && self.message_size.is_some() { "msgs/s" } else { unit };
        self.counts_messages |= units::message_factor(unit).is_some();
        self.stated_rate_factor(unit)
    }

    /// What a source's rate in that unit is multiplied by. A bare one is bytes a second.
    pub fn source_factor(&self, source: usize, unit: &str) -> Result<f64, String> {
        let Some(factor) = units::message_factor(unit) else { return units::factor(unit, Dimension::Rate) };
        let missing = || {
            format!(
                "{} counts messages, so the source {} needs their size, as in message_size = \"1 kB\"",
                quoted(unit),
                quoted(&self.sources[source])
            )
        };
        self.source_sizes[source].map(|size| size * factor).ok_or_else(missing)
    }

    /// What a rate in a unit of bytes or of messages is multiplied by.
    pub fn stated_rate_factor(&self, unit: &str) -> Result<f64, String> {
        let Some(factor) = units::message_factor(unit) else { return units::factor(unit, Dimension::Rate) };
        let missing = || {
            format!(
                "{} counts messages, so the problem needs their size, as in message_size = \"1 kB\"",
                quoted(unit)
            )
        };
        self.message_size.map(|size| size * factor).ok_or_else(missing)
    }

    /// [`rate`](Self::rate) for each site, if it fails for none. NaN marks a gap, and a column may be empty.
    pub(super) fn rates(&mut self, rate: &[f64], devices: &[f64]) -> Option<Vec<f64>> {
        let figure = |column: &[f64], site: usize| column.get(site).copied().filter(|value| !value.is_nan());
        let rates = match (rate, devices) {
            (rate, []) => rate.to_vec(),
            ([], devices) => {
                let each = self.device_rate?;
                devices.iter().map(|devices| devices * each).collect()
            }
            _ => {
                let both = |site| self.rate("", figure(rate, site), figure(devices, site)).ok();
                return (0..rate.len()).map(both).collect();
            }
        };
        self.by_devices.extend(std::iter::repeat_n(rate.is_empty(), rates.len()));
        // A gap or a negative count gives a rate that is out of range, and is refused as such.
        Some(rates)
    }

    /// Notes a site that has a rate for each source.
    pub(super) fn add_site_by_source(&mut self) {
        self.by_devices.push(false);
    }

    #[inline]
    pub fn rate(&mut self, name: &str, rate: Option<f64>, devices: Option<f64>) -> Result<f64, String> {
        self.by_devices.push(devices.is_some());
        let cause = match (rate, devices, self.device_rate) {
            (Some(rate), None, _) => return Ok(rate),
            (None, Some(devices), Some(each)) if devices >= 0.0 => return Ok(devices * each),
            (None, Some(devices), Some(_)) => format!("devices is {devices}, but must be 0 or more"),
            (None, Some(_), None) => {
                "it gives devices, so the problem needs a device_rate, as in device_rate = \"4 KiB/s\"".into()
            }
            (Some(_), Some(_), _) => "it has both a rate and devices; give one".into(),
            (None, None, _) => "it has neither a rate nor devices".into(),
        };
        Err(format!("site {}: {cause}", quoted(name)))
    }
}
