//! A problem as it stands in a file. The JSON Schema is generated from these types.

use std::collections::BTreeMap;

use fogcut_solver::{Objective, Region, Resource, Site};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::graph::{self, OperatorEntry, SinkEntry, SourceEntry};
use crate::flow::FlowFacts;
use crate::value::{
    Count, DecimalMark, Name, ObjectiveName, Pairs, Price, Rate, Ratio, ResourceName, ShortOr, Size, Time,
};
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
    /// Bmax: what all sites together may send. The traffic and cost objectives need none.
    pub bandwidth: Option<Rate>,
    /// What one device sends, for sites that give `devices`.
    pub device_rate: Option<Rate>,
    /// The size of a message, for rates in messages a second, and for the sources that give none.
    pub message_size: Option<Size>,
    pub assumed: Option<AssumedLoad>,
    /// What to minimise. The default is "ru".
    pub objective: Option<ObjectiveName>,
    /// What limits a site. The default is "memory".
    pub resource: Option<ResourceName>,
    /// What one core can send, so that traffic costs CPU too.
    pub send_speed: Option<Rate>,
    /// The time of a core that each message takes to send, beside that for its bytes. The default is 0.
    pub send_time: Option<Time>,
    /// What one core can receive. It sizes the cloud, and changes no plan.
    pub receive_speed: Option<Rate>,
    /// The time of a core that each message takes to receive, beside that for its bytes. The default is 0.
    pub receive_time: Option<Time>,
    /// What the engines and brokers add to every response time. The default is 0.
    pub engine_delay: Option<Time>,
    /// Whether a stream that several cloud nodes read crosses a site's link only once. The default is false.
    pub send_once: Option<bool>,
    /// The most cores that the engine can use at a site, such as 1 for Node-RED. The default is all.
    pub max_cores: Option<Count>,
    /// The price of sending 10⁹ bytes, from a site that has none of its own. The default is 0.
    pub price_per_gb: Option<Price>,
    /// The price of a cloud core for an hour. The default is 0.
    pub cloud_core_hour: Option<Price>,
    /// The price of a site's core for an hour. The default is 0.
    pub site_core_hour: Option<Price>,
    /// The most different cuts that the sites may run, the empty one included.
    pub max_cuts: Option<usize>,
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
    pub flow: Option<FlowFacts>,
    pub regions: Option<Vec<RegionEntry>>,
    pub sources: Vec<SourceEntry>,
    #[serde(default)]
    pub operators: Vec<OperatorEntry>,
    pub sinks: Vec<SinkEntry>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub frontier: Option<Vec<FrontierEntry>>,
    /// The cuts that the sites' `options` refer to. Written for outside solvers, and worked out afresh on reading.
    pub cuts: Option<Vec<CutEntry>>,
}

impl ProblemShape {
    pub fn has_prices(&self) -> bool {
        self.price_per_gb.or(self.cloud_core_hour).or(self.site_core_hour).is_some()
    }

    /// Whether a deadline or a time for each message needs the size of the sources' messages.
    pub fn needs_message_sizes(&self) -> bool {
        self.sinks.iter().any(|sink| sink.deadline.is_some())
            || self.send_time.or(self.receive_time).is_some()
            || graph::has_message_times(&self.sources, &self.operators)
    }

    /// The oldest format that has all its keys.
    pub fn oldest_format(&self) -> u64 {
        let is_newer_site = |site: &SiteEntry| {
            site.rates.is_some()
                || site.has.is_some()
                || site.price_per_gb.is_some()
                || site.options.is_some()
        };
        let has_new_key = self.sheet.is_some()
            || self.send_once.is_some()
            || self.max_cores.is_some()
            || self.send_time.or(self.receive_time).or(self.engine_delay).is_some()
            || self.receive_speed.is_some()
            || self.flow.is_some()
            || self.has_prices()
            || self.cuts.is_some()
            || self.regions.is_some()
            || self.max_cuts.is_some()
            || self.objective.is_some_and(|name| name.0 == Objective::Cost)
            || self.resource.is_some_and(|name| name.0 == Resource::Both)
            || self.columns.as_ref().is_some_and(Columns::has_fleet_keys)
            || matches!(&self.sites, Some(ShortOr::Long(sites)) if sites.iter().any(is_newer_site));
        if has_new_key {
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
#[cfg_attr(test, schemars(deny_unknown_fields, extend("patternProperties" = { "^rate\\.": { "type": "string" } })))]
pub(crate) struct Columns {
    pub name: Option<String>,
    /// The heading of the sites' whole streams, or one for each source.
    pub rate: Option<ShortOr<BTreeMap<String, String>>>,
    pub devices: Option<String>,
    pub capacity: Option<String>,
    pub cores: Option<String>,
    pub relative_speed: Option<String>,
    pub uplink: Option<String>,
    pub delay: Option<String>,
    pub has: Option<String>,
    pub price_per_gb: Option<String>,
    pub region: Option<String>,
    /// Keys such as `"rate.camera"`. Any other is refused when the file is read.
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub others: BTreeMap<String, String>,
}

impl Columns {
    fn has_fleet_keys(&self) -> bool {
        let is_by_source = matches!(self.rate, Some(ShortOr::Long(_))) || !self.others.is_empty();
        is_by_source || self.has.is_some() || self.price_per_gb.is_some() || self.region.is_some()
    }
}

/// A backhaul link, which carries the traffic of all sites in or below it.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct RegionEntry {
    pub name: Name,
    /// The region that it sends through. With none, it hangs from the top.
    pub parent: Option<Name>,
    /// The most that it carries.
    pub bandwidth: Rate,
}

impl RegionEntry {
    pub fn of(region: &Region) -> Self {
        Self {
            name: region.name.as_str().into(),
            parent: region.parent.as_deref().map(Into::into),
            bandwidth: Rate(region.bandwidth),
        }
    }

    pub fn region(&self) -> Region {
        let mut region = Region::new(&self.name.0, self.bandwidth.0);
        region.parent = self.parent.clone().map(|name| name.0);
        region
    }
}

/// A fog site.
#[skip_serializing_none]
#[derive(Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SiteEntry {
    pub name: Name,
    /// Its stream. Give this, `rates` or `devices`.
    pub rate: Option<Rate>,
    /// The stream of each source, by its name. One that is left out is silent here.
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, Rate>>"))]
    pub rates: Option<Pairs<Rate>>,
    /// How many devices feed it, each at `device_rate`.
    pub devices: Option<Count>,
    /// Its memory.
    pub capacity: Option<Size>,
    pub cores: Option<Count>,
    /// A core's speed against the one that the operators were measured on. The default is 1.
    pub relative_speed: Option<Ratio>,
    /// The most that it can send.
    pub uplink: Option<Rate>,
    /// Weighs its traffic in NRU, and counts against deadlines. Give every site one, or none.
    pub delay: Option<Time>,
    /// Its hardware, for operators that need some.
    pub has: Option<Vec<Name>>,
    /// What it pays to send 10⁹ bytes, in place of the problem's price.
    pub price_per_gb: Option<Price>,
    /// The region that it sends through. With none, it hangs from the top.
    pub region: Option<Name>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub compute_price: Option<f64>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub traffic_price: Option<f64>,
    /// Written for outside solvers, and worked out afresh on reading.
    pub options: Option<Vec<OptionEntry>>,
}

impl SiteEntry {
    pub fn without_load(site: Site) -> Self {
        Self {
            name: site.name.into(),
            capacity: site.capacity.map(Size),
            cores: site.cores.map(Count),
            relative_speed: site.relative_speed.map(Ratio),
            uplink: site.uplink.map(Rate),
            delay: site.delay.map(Time),
            has: (!site.has.is_empty()).then(|| site.has.iter().map(|tag| tag.as_str().into()).collect()),
            region: site.region.map(Into::into),
            price_per_gb: site.price_per_gb.map(Price),
            ..Self::default()
        }
    }
}

/// The operators that a site may run.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct CutEntry {
    pub fog: Vec<String>,
}

/// A cut that fits a site, and that no other beats there on both cost and traffic.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OptionEntry {
    /// An index into `cuts`.
    pub cut: usize,
    /// What the site then adds to the objective.
    pub cost: f64,
    /// The bytes a second that it then sends.
    pub traffic: f64,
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
