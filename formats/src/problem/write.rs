//! Writes problems and site tables.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use fogcut_solver::{Application, Objective, OperatorFigure, Problem, Resource, Site, Sites};
use serde::Serialize;

use super::columns::Key;
use super::graph;
use super::read::Loads;
use super::shape::{AssumedLoad, ProblemShape, ResourceName};
use super::site_table::SiteTable;
use crate::table::text_cell;
use crate::value::{Rate, Ratio, ShortOr, Size, plain};
use crate::{Error, FORMAT};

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
    /// The site table's path, relative to the problem file.
    pub site_table: Option<String>,
    columns: Vec<(Key, String)>,
    assumed: AssumedLoad,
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
            site_table: None,
            columns: Vec::new(),
            assumed: AssumedLoad::default(),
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
            ..problem.application().clone().into()
        }
    }
}

impl Draft {
    /// Fits the problem to a site table: maps its columns, picks the resource with the better figures, and
    /// assumes what else the table needs. A `message_size` or `device_rate` that it has no use for is dropped.
    /// Returns the table's warnings.
    ///
    /// # Errors
    /// The table cannot be read, even with the mapping that its headings suggest.
    #[doc(hidden)]
    pub fn fit_site_table(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        self.columns = SiteTable::open(path, &ProblemShape::default())?.guess();
        let table = SiteTable::open(path, &self.file())?;
        let (counts_messages, counts_devices) = (table.counts_messages(), table.has(Key::Devices));
        self.assumed.message_size = (counts_messages && self.message_size.is_none()).then_some(Size(1000.0));
        self.assumed.device_rate = (counts_devices && self.device_rate.is_none()).then_some(Rate(1000.0));
        self.message_size =
            self.message_size.or(plain(self.assumed.message_size)).filter(|_| counts_messages);
        self.device_rate = self.device_rate.or(plain(self.assumed.device_rate)).filter(|_| counts_devices);

        let mut operators = self.application.operators().to_vec();
        let has_measured_speed =
            operators.iter().any(|o| o.speed.is_some() && !o.assumed.contains(&OperatorFigure::Speed));
        if table.has(Key::Cores) && (has_measured_speed || !table.has(Key::Capacity)) {
            self.resource = Resource::Cpu;
            for operator in operators.iter_mut().filter(|operator| operator.speed.is_none()) {
                operator.speed = Some(10e6);
                operator.assumed.push(OperatorFigure::Speed);
            }
            // With no memory in the table, a guessed cost would only draw warnings.
            for operator in operators
                .iter_mut()
                .filter(|o| !table.has(Key::Capacity) && o.assumed.contains(&OperatorFigure::Cost))
            {
                operator.cost = None;
                operator.assumed.retain(|&figure| figure != OperatorFigure::Cost);
            }
            let (sources, sinks) = (self.application.sources().to_vec(), self.application.sinks().to_vec());
            self.application =
                Application::new(sources, operators, sinks).map_err(|fault| Error::new(path, fault))?;
        }
        Ok(table.read(path, self.resource, Loads::of(&self.file()))?.warnings)
    }

    /// The problem as TOML, with operators' notes as comments.
    pub fn to_toml(&self) -> String {
        to_toml(&self.comments, &self.file())
    }

    /// The problem as JSON.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self.file()))
    }

    pub(crate) fn file(&self) -> ProblemShape {
        let (sources, operators, sinks) = graph::entries(&self.application);
        let weight = |weight: f64| (weight != 1.0).then_some(Ratio(weight));
        let columns: serde_json::Value =
            self.columns.iter().map(|(key, heading)| (key.name(), heading.as_str())).collect();
        ProblemShape {
            format: Some(FORMAT),
            name: self.name.as_deref().map(Into::into),
            bandwidth: self.bandwidth.map(Rate),
            device_rate: self.device_rate.map(Rate),
            message_size: self.message_size.map(Size),
            assumed: Some(self.assumed.clone())
                .filter(|guess| guess.device_rate.is_some() || guess.message_size.is_some()),
            objective: Some(self.objective.into()),
            resource: (self.resource == Resource::Cpu).then_some(ResourceName::Cpu),
            send_speed: self.send_speed.map(Rate),
            compute_weight: weight(self.compute_weight),
            network_weight: weight(self.network_weight),
            sites: self.site_table.as_deref().map(|path| ShortOr::Short(path.into())),
            columns: serde_json::from_value(columns).ok().filter(|_| !self.columns.is_empty()),
            sources,
            operators,
            sinks,
            ..ProblemShape::default()
        }
    }
}

fn comment(out: &mut String, text: &str) {
    for line in text.lines() {
        let _ = writeln!(out, "# {}", line.replace(char::is_control, " "));
    }
}

/// A value on one line. A JSON string is a TOML one too, once DEL is escaped.
fn inline(value: &serde_json::Value) -> String {
    use serde_json::Value;
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", joined(items.iter().map(inline).collect())),
        Value::Object(map) => format!(
            "{{ {} }}",
            joined(map.iter().map(|(key, value)| format!("{key} = {}", inline(value))).collect())
        ),
        Value::Number(number) => match number.as_f64() {
            Some(whole) if whole.fract() == 0.0 && whole < 1e15 => format!("{whole}"),
            Some(other) => format!("{other:?}"),
            None => number.to_string(),
        },
        other => other.to_string().replace('\u{7f}', "\\u007f"),
    }
}

/// Lays a file out as a person would, which the TOML serialiser does not: one table for each entry, all else
/// inline, and each `note` as a comment.
pub(crate) fn to_toml(comments: &[String], file: &impl Serialize) -> String {
    use serde_json::Value;
    let (mut head, mut tables) = (String::new(), String::new());
    comments.iter().for_each(|text| comment(&mut head, text));
    let mut table = |title: String, entry: &Value| {
        let _ = writeln!(tables, "\n{title}");
        for (key, value) in entry.as_object().into_iter().flatten() {
            match value.as_str().filter(|_| key == "note") {
                Some(note) => comment(&mut tables, note),
                None => drop(writeln!(tables, "{key} = {}", inline(value))),
            }
        }
    };
    for (key, value) in serde_json::json!(file).as_object().into_iter().flatten() {
        match value {
            Value::Array(entries) => entries.iter().for_each(|entry| table(format!("[[{key}]]"), entry)),
            Value::Object(_) => table(format!("[{key}]"), value),
            _ => drop(writeln!(head, "{key} = {}", inline(value))),
        }
    }
    head + &tables
}

/// Writes sites as CSV, in bare numbers. With a `device_rate`, their load is written as `devices`.
///
/// # Errors
/// `out` fails, or the `device_rate` is not a finite number above 0.
pub fn write_sites(out: impl Write, sites: &Sites, device_rate: Option<f64>) -> io::Result<()> {
    if device_rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "device_rate must be a finite number above 0",
        ));
    }
    type Column = (&'static str, fn(&Site) -> Option<f64>);
    let all: [Column; 5] = [
        ("capacity", |site| site.capacity),
        ("cores", |site| site.cores),
        ("relative_speed", |site| site.relative_speed),
        ("uplink", |site| site.uplink),
        ("delay", |site| site.delay),
    ];
    let columns: Vec<Column> =
        all.into_iter().filter(|column| sites.iter().any(|site| column.1(&site).is_some())).collect();
    let mut out = csv::Writer::from_writer(out);
    let load = if device_rate.is_some() { "devices" } else { "rate" };
    out.write_record(["name", load].into_iter().chain(columns.iter().map(|column| column.0)))?;
    let mut cell = String::new();
    for site in sites.iter() {
        out.write_field(text_cell(site.name).as_bytes())?;
        let load = Some(site.rate / device_rate.unwrap_or(1.0));
        for value in std::iter::once(load).chain(columns.iter().map(|column| column.1(&site))) {
            cell.clear();
            let _ = value.map(|value| write!(cell, "{value}"));
            out.write_field(&cell)?;
        }
        out.write_record(None::<&[u8]>)?;
    }
    out.flush()
}
