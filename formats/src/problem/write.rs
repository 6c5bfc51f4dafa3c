//! Writes problems and site tables.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use fogcut_solver::{
    Application, Objective, OperatorFigure, Prices, Problem, Region, Resource, Site, Sites, Source,
};

use super::columns::{ColumnMap, Key, SOURCE_PREFIX};
use super::graph;
use super::layout::Remedy;
use super::loads::Loads;
use super::shape::{AssumedLoad, ProblemShape, RegionEntry};
use super::site_table::SiteTable;
use crate::printing::{to_json, to_toml};
use crate::table::text_cell;
use crate::value::{Count, ObjectiveName, Price, Rate, Ratio, ResourceName, ShortOr, Size, plain};
use crate::{Error, FlowFacts, Warning, version};

/// The bytes a second that an operator is taken to handle, where a site table needs a speed and none is known.
const ASSUMED_SPEED: f64 = 10e6;

/// A problem file to be written. Unlike a [`Problem`], it may still lack sites or a budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// The graph.
    pub application: Application,
    /// The problem's name.
    pub name: Option<String>,
    /// Lines for the head of a TOML file.
    pub comments: Vec<String>,
    /// Bmax, in bytes a second.
    pub bandwidth: Option<f64>,
    /// What one device sends, if the site table counts devices.
    pub device_rate: Option<f64>,
    /// The bytes in a message, if the site table counts messages.
    pub message_size: Option<f64>,
    /// What to minimise.
    pub objective: Objective,
    /// The weight of CRU.
    pub compute_weight: f64,
    /// The weight of NRU.
    pub network_weight: f64,
    /// What limits a site.
    pub resource: Resource,
    /// What one core can send.
    pub send_speed: Option<f64>,
    /// The bytes a second that one core can receive.
    pub receive_speed: Option<f64>,
    /// The seconds that the engines and brokers add to every response time.
    pub engine_delay: f64,
    /// Whether a stream that several cloud nodes read crosses a site's link only once.
    pub send_once: bool,
    /// The most cores that the engine can use at a site.
    pub max_cores: Option<f64>,
    /// The prices behind the cost objective.
    pub prices: Prices,
    /// The links that groups of sites share.
    pub regions: Vec<Region>,
    /// The most different cuts that the sites may run.
    pub max_cuts: Option<usize>,
    /// The site table's path, relative to the problem file.
    pub site_table: Option<String>,
    /// The worksheet that holds the sites.
    pub sheet: Option<String>,
    /// The site table's own headings.
    pub columns: ColumnMap,
    /// What is known of the Node-RED flow that it came from.
    pub flow: Option<FlowFacts>,
    assumed: AssumedLoad,
    /// Whether the site table has a rate for each source, which format 1 lacks.
    is_by_source: bool,
}

impl From<Application> for Draft {
    fn from(application: Application) -> Self {
        Self {
            application,
            name: None,
            comments: Vec::new(),
            bandwidth: None,
            device_rate: None,
            message_size: None,
            objective: Objective::Ru,
            compute_weight: 1.0,
            network_weight: 1.0,
            resource: Resource::Memory,
            send_speed: None,
            receive_speed: None,
            engine_delay: 0.0,
            send_once: false,
            max_cores: None,
            prices: Prices::default(),
            regions: Vec::new(),
            max_cuts: None,
            site_table: None,
            sheet: None,
            columns: ColumnMap::default(),
            flow: None,
            assumed: AssumedLoad::default(),
            is_by_source: false,
        }
    }
}

impl From<&Problem> for Draft {
    fn from(problem: &Problem) -> Self {
        Self {
            bandwidth: problem.bandwidth(),
            objective: problem.objective(),
            compute_weight: problem.compute_weight(),
            network_weight: if problem.objective() == Objective::Compute {
                1.0
            } else {
                problem.network_weight()
            },
            resource: problem.resource(),
            send_speed: problem.send_speed(),
            receive_speed: problem.receive_speed(),
            engine_delay: problem.engine_delay(),
            send_once: problem.send_once(),
            max_cores: problem.max_cores(),
            prices: problem.money(),
            max_cuts: problem.max_cuts(),
            regions: problem.regions().to_vec(),
            is_by_source: problem.sites().has_source_rates(),
            ..problem.application().clone().into()
        }
    }
}

impl Draft {
    /// Fits the problem to a site table: maps the columns that are not mapped yet, picks the resource with the better figures, and
    /// assumes what else the table needs. A `message_size` or `device_rate` that it has no use for is dropped.
    /// Returns the table's warnings.
    ///
    /// # Errors
    /// The table cannot be read, even with the mapping that its headings suggest.
    pub fn fit_site_table(&mut self, path: impl AsRef<Path>) -> Result<Vec<Warning>, Error> {
        let path = path.as_ref();
        let mut warnings = Vec::new();
        if self.flow.is_some() {
            match SiteTable::open(path, &self.file())?.guess_sources() {
                Ok(by_source) => self.columns.merge(&by_source),
                Err(warning) => warnings.push(format!("{}: {warning}", path.display())),
            }
        }
        self.columns = SiteTable::open(path, &self.file())?.guess();
        let file = self.file();
        let table = SiteTable::open(path, &file)?;
        let counts_messages = table.counts_messages() || table.lacks_a_message_size();
        let counts_devices = table.has(Key::Devices);
        self.assumed.message_size = (counts_messages && self.message_size.is_none()).then_some(Size(1000.0));
        self.assumed.device_rate = (counts_devices && self.device_rate.is_none()).then_some(Rate(1000.0));
        self.message_size =
            self.message_size.or(plain(self.assumed.message_size)).filter(|_| counts_messages);
        self.device_rate = self.device_rate.or(plain(self.assumed.device_rate)).filter(|_| counts_devices);
        self.fit_resource(table.has(Key::Capacity), table.has(Key::Cores))
            .map_err(|fault| Error::new(path, fault))?;
        let sites = table
            .require_columns(self.resource, Remedy::Flags)?
            .read(self.resource, Loads::of(&self.file()))?;
        warnings.extend(sites.warnings);
        Ok(Warning::list(warnings))
    }

    /// Picks what limits a site, from the figures that the operators and the site table have.
    fn fit_resource(&mut self, has_memory: bool, has_cores: bool) -> Result<(), fogcut_solver::Error> {
        let mut operators = self.application.operators().to_vec();
        let has_measured_speed =
            operators.iter().any(|o| o.speed.is_some() && !o.assumed.contains(&OperatorFigure::Speed));
        let is_profiled = self.flow.is_some() && has_measured_speed;
        let counts_cpu = has_cores && (has_measured_speed || !has_memory);
        if counts_cpu {
            self.resource = if is_profiled && has_memory { Resource::Both } else { Resource::Cpu };
        }
        for operator in &mut operators {
            let is_cost_assumed = operator.assumed.contains(&OperatorFigure::Cost);
            if counts_cpu && operator.speed.is_none() {
                operator.speed = Some(ASSUMED_SPEED);
                operator.assumed.push(OperatorFigure::Speed);
            }
            // With no memory in the table, these would only draw warnings.
            if counts_cpu && !has_memory && (is_cost_assumed || is_profiled) {
                operator.cost = None;
                operator.footprint = 0.0;
                operator.assumed.retain(|&figure| figure != OperatorFigure::Cost);
            }
            // A profile's cost is that of a second's input. Only a limit on CPU makes sure that no more waits.
            if !counts_cpu && is_profiled && !is_cost_assumed {
                operator.assumed.push(OperatorFigure::Cost);
            }
        }
        let sources = self.application.sources().to_vec();
        let sinks = self.application.sinks().to_vec();
        self.application = Application::new(sources, operators, sinks)?;
        Ok(())
    }

    /// The problem as TOML, with operators' notes as comments.
    pub fn to_toml(&self) -> String {
        to_toml(&self.comments, &self.file())
    }

    /// The problem as JSON.
    pub fn to_json(&self) -> String {
        to_json(&self.file())
    }

    pub(crate) fn file(&self) -> ProblemShape {
        let (sources, operators, sinks) = graph::entries(&self.application);
        let weight = |weight: f64| (weight != 1.0).then_some(Ratio(weight));
        let price = |price: f64| (price > 0.0).then_some(Price(price));
        let file = ProblemShape {
            name: self.name.as_deref().map(Into::into),
            bandwidth: self.bandwidth.map(Rate),
            device_rate: self.device_rate.map(Rate),
            message_size: self.message_size.map(Size),
            assumed: Some(self.assumed.clone())
                .filter(|guess| guess.device_rate.is_some() || guess.message_size.is_some()),
            objective: Some(ObjectiveName(self.objective)),
            resource: (self.resource != Resource::default()).then_some(ResourceName(self.resource)),
            send_speed: self.send_speed.map(Rate),
            send_time: None,
            receive_speed: self.receive_speed.map(Rate),
            receive_time: None,
            engine_delay: graph::time_unless_zero(self.engine_delay),
            regions: (!self.regions.is_empty()).then(|| self.regions.iter().map(RegionEntry::of).collect()),
            max_cuts: self.max_cuts,
            send_once: self.send_once.then_some(true),
            max_cores: self.max_cores.map(Count),
            price_per_gb: price(self.prices.price_per_gb),
            cloud_core_hour: price(self.prices.cloud_core_hour),
            site_core_hour: price(self.prices.site_core_hour),
            compute_weight: weight(self.compute_weight),
            network_weight: weight(self.network_weight),
            sites: self.site_table.as_deref().map(|path| ShortOr::Short(path.into())),
            sheet: self.sheet.as_deref().map(Into::into),
            columns: self.columns.stored(),
            flow: self.flow.clone(),
            sources,
            operators,
            sinks,
            ..ProblemShape::default()
        };
        let format = if self.is_by_source { version::SECOND } else { file.oldest_format() };
        ProblemShape { format: Some(format), ..file }
    }
}

/// Writes sites as CSV, in bare numbers. With a `device_rate`, their load is written as `devices`.
///
/// # Errors
/// `out` fails, or the `device_rate` is not a finite number above 0. Or some site has a rate for each source, which
/// only [`write_site_table`] has the names for.
pub fn write_sites(out: impl Write, sites: &Sites, device_rate: Option<f64>) -> io::Result<()> {
    if sites.has_source_rates() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "a rate for each source needs the sources' names",
        ));
    }
    write_table(out, sites, &[], device_rate)
}

/// Writes a problem's sites as [`write_sites`] does, with a column for each source where they have such rates.
///
/// # Errors
/// `out` fails, or the `device_rate` is not a finite number above 0.
pub fn write_site_table(out: impl Write, problem: &Problem, device_rate: Option<f64>) -> io::Result<()> {
    let sites = problem.sites();
    let sources = if sites.has_source_rates() { problem.application().sources() } else { &[] };
    write_table(out, sites, sources, device_rate)
}

fn write_table(
    out: impl Write,
    sites: &Sites,
    sources: &[Source],
    device_rate: Option<f64>,
) -> io::Result<()> {
    if device_rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "device_rate must be a finite number above 0",
        ));
    }
    type Figure = Box<dyn Fn(&Site) -> Option<f64>>;
    let column = |key: Key, figure: Figure| (key.name().to_owned(), figure);
    let load = if device_rate.is_some() { Key::Devices } else { Key::Rate };
    let total = move |site: &Site| site.rates.is_none().then(|| site.rate / device_rate.unwrap_or(1.0));
    let mut columns = vec![column(load, Box::new(total))];
    for (index, source) in sources.iter().enumerate() {
        columns.push((
            format!("{SOURCE_PREFIX}{}", source.name),
            Box::new(move |site| Some(site.rates?[index])),
        ));
    }
    columns.extend([
        column(Key::Capacity, Box::new(|site| site.capacity)),
        column(Key::Cores, Box::new(|site| site.cores)),
        column(Key::RelativeSpeed, Box::new(|site| site.relative_speed)),
        column(Key::Uplink, Box::new(|site| site.uplink)),
        column(Key::Delay, Box::new(|site| site.delay)),
        column(Key::PricePerGb, Box::new(|site| site.price_per_gb)),
    ]);
    columns.retain(|(heading, figure)| {
        (sites.is_empty() && heading == load.name()) || sites.iter().any(|site| figure(&site).is_some())
    });
    type Text = fn(&Site) -> String;
    let mut texts: Vec<(Key, Text)> =
        vec![(Key::Has, |site| site.has.join(" ")), (Key::Region, |site| site.region.unwrap_or("").into())];
    texts.retain(|(_, text)| sites.iter().any(|site| !text(&site).is_empty()));

    let mut out = csv::Writer::from_writer(out);
    let headings = columns.iter().map(|(heading, _)| heading.as_str());
    out.write_record(
        [Key::Name.name()].into_iter().chain(headings).chain(texts.iter().map(|(key, _)| key.name())),
    )?;
    let mut cell = String::new();
    for site in sites.iter() {
        out.write_field(text_cell(site.name).as_bytes())?;
        for (_, figure) in &columns {
            cell.clear();
            let _ = figure(&site).map(|value| write!(cell, "{value}"));
            out.write_field(&cell)?;
        }
        for (_, text) in &texts {
            out.write_field(text_cell(&text(&site)).as_bytes())?;
        }
        out.write_record(None::<&[u8]>)?;
    }
    out.flush()
}
