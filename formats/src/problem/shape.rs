//! A problem as it stands in a file. The JSON Schema is generated from these types.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::graph::{self, OperatorEntry, SinkEntry, SourceEntry};
use crate::value::{Count, DecimalMark, Name, ObjectiveName, Rate, Ratio, ResourceName, ShortOr, Size, Time};
use crate::version;

/// A stream application, the fog sites that run it, and what to minimise.
#[skip_serializing_none]
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "fogcut problem"))]
pub(crate) struct ProblemShape {
    /// For editors.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this format: 1, or 2 for a file with a key that format 1 lacks.
    pub format: Option<u64>,
    pub name: Option<Name>,
    /// Bmax: what all sites together may send. Only the traffic objective needs none.
    pub bandwidth: Option<Rate>,
    /// What one device sends, for sites that give `devices`.
    pub device_rate: Option<Rate>,
    /// The size of a message, for sites whose `rate` is in messages a second.
    pub message_size: Option<Size>,
    pub assumed: Option<AssumedLoad>,
    /// What to minimise. The default is "ru".
    pub objective: Option<ObjectiveName>,
    /// What limits a site. The default is "memory".
    pub resource: Option<ResourceName>,
    /// What one core can send, so that traffic costs CPU too.
    pub send_speed: Option<Rate>,
    /// The weight of CRU in RU. The default is 1.
    pub compute_weight: Option<Ratio>,
    /// The weight of NRU in RU. The default is 1.
    pub network_weight: Option<Ratio>,
    /// The decimal mark of the site table and traces, where their numbers leave it open.
    pub decimal: Option<DecimalMark>,
    /// A CSV or .xlsx file, relative to this one, or the sites themselves.
    pub sites: Option<ShortOr<Vec<SiteEntry>>>,
    /// The worksheet that holds the sites. The default is the visible one whose headings fit best.
    pub sheet: Option<Name>,
    pub columns: Option<Columns>,
    pub sources: Vec<SourceEntry>,
    #[serde(default)]
    pub operators: Vec<OperatorEntry>,
    pub sinks: Vec<SinkEntry>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub frontier: Option<Vec<FrontierEntry>>,
}

impl ProblemShape {
    /// The oldest format that has all its keys.
    pub fn oldest_format(&self) -> u64 {
        if self.sheet.is_some() {
            return version::SECOND;
        }
        graph::oldest_format(&self.sources, &self.operators, &self.sinks)
    }
}

/// The guesses that the problem was written with. Each is warned of while the figure still has that value.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct AssumedLoad {
    pub device_rate: Option<Rate>,
    pub message_size: Option<Size>,
}

/// The site table's own heading for each column that is not headed by its key.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Columns {
    pub name: Option<String>,
    pub rate: Option<String>,
    pub devices: Option<String>,
    pub capacity: Option<String>,
    pub cores: Option<String>,
    pub relative_speed: Option<String>,
    pub uplink: Option<String>,
    pub delay: Option<String>,
}

/// A fog site.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SiteEntry {
    pub name: Name,
    /// Its stream. Give this or `devices`.
    pub rate: Option<Rate>,
    /// How many devices feed it, each at `device_rate`.
    pub devices: Option<Count>,
    /// Its memory.
    pub capacity: Option<Size>,
    pub cores: Option<Count>,
    /// A core's speed against the one that the operators were measured on. The default is 1.
    pub relative_speed: Option<Ratio>,
    /// The most that it can send.
    pub uplink: Option<Rate>,
    /// Weighs its traffic in NRU. Give every site one, or none.
    pub delay: Option<Time>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub compute_price: Option<f64>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub traffic_price: Option<f64>,
}

/// A cut that no other beats on both compute and traffic, for each byte a second of a site's stream.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct FrontierEntry {
    pub fog: Vec<String>,
    pub compute: f64,
    pub traffic: f64,
}
