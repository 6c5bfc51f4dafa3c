//! Deployment files: an application with its machines, links and replicas.

use std::path::Path;

use fogcut_solver::NodeId;
use fogcut_solver::throughput::{Deployment, Link, Machine};
use fogcut_words::{quoted, suggestion};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::printing::{to_json, to_toml};
use crate::problem::graph::{self, OperatorEntry, SinkEntry, SourceEntry};
use crate::problem::warnings;
use crate::text::{Step, Text};
use crate::value::{Count, LayerName, Name, Rate, Ratio, Time, plain};
use crate::{Error, FileKind, Warning, version};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct MachineEntry {
    name: Name,
    layer: LayerName,
    cores: Option<Count>,
    relative_speed: Option<Ratio>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct LinkEntry {
    between: Vec<Name>,
    bandwidth: Rate,
    delay: Option<Time>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    format: Option<u64>,
    name: Option<Name>,
    send_speed: Option<Rate>,
    send_time: Option<Time>,
    receive_speed: Option<Rate>,
    receive_time: Option<Time>,
    send_once: Option<bool>,
    machines: Vec<MachineEntry>,
    #[serde(default)]
    links: Vec<LinkEntry>,
    sources: Vec<SourceEntry>,
    #[serde(default)]
    operators: Vec<OperatorEntry>,
    sinks: Vec<SinkEntry>,
}

/// A deployment, with what its file says beside it. Its operators need not be placed yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeploymentFile {
    /// The deployment.
    pub deployment: Deployment,
    /// The name that the file gives it.
    pub name: Option<String>,
    /// Assumed figures, and keys with no effect.
    pub warnings: Vec<Warning>,
    text: Text,
}

/// Reads a deployment from TOML, or from JSON if the file's name ends in `.json`.
///
/// # Errors
/// The file cannot be read, names an unknown machine, or breaks a rule.
pub fn read_deployment(path: impl AsRef<Path>) -> Result<DeploymentFile, Error> {
    DeploymentFile::parse(Text::read(path.as_ref())?)
}

/// Reads a deployment from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_deployment`].
pub fn parse_deployment(path: impl AsRef<Path>, text: &str) -> Result<DeploymentFile, Error> {
    DeploymentFile::parse(Text::new(path, text))
}

/// A deployment file's keys from a program's values, as JSON.
///
/// # Errors
/// As for [`read_deployment`].
pub fn deployment_of_values(json: String) -> Result<DeploymentFile, Error> {
    DeploymentFile::parse(Text::of_values("deployment", json))
}

impl DeploymentFile {
    fn parse(text: Text) -> Result<Self, Error> {
        let file: Shape = text.parse_versioned(FileKind::Deployment, |file: &Shape| file.format).map_err(|error| {
            match text.parse::<crate::problem::shape::ProblemShape>().is_ok_and(|problem| problem.sites.is_some()) {
                true => Error::new(&text.path, "this is a problem, not a deployment; where a command takes a problem, its plan must follow"),
                false => error,
            }
        })?;
        let defaults = graph::Defaults {
            message_size: None,
            send_time: file.send_time,
            receive_time: file.receive_time,
        };
        let application = graph::application(&file.sources, &file.operators, &file.sinks, defaults)
            .map_err(|fault| text.locate(&fault))?;
        let index_of: hashbrown::HashMap<&str, usize> = file
            .machines
            .iter()
            .enumerate()
            .map(|(index, machine)| (machine.name.0.as_str(), index))
            .collect();
        let machines_in = |list, index, key, names: &[Name]| -> Result<Vec<usize>, Error> {
            let find = |(entry, Name(name)): (usize, &Name)| {
                index_of.get(name.as_str()).copied().ok_or_else(|| {
                    let hint = suggestion(name, file.machines.iter().map(|machine| machine.name.0.as_str()));
                    text.error_at(
                        &[Step::Key(list), Step::Index(index), Step::Key(key), Step::Index(entry)],
                        format!("unknown machine {}{hint}", quoted(name)),
                    )
                })
            };
            names.iter().enumerate().map(find).collect()
        };
        let machine = |entry: &MachineEntry| {
            Machine::new(&entry.name.0, entry.layer.0)
                .cores(plain(entry.cores).unwrap_or(1.0))
                .relative_speed(plain(entry.relative_speed).unwrap_or(1.0))
        };
        let link = |(index, entry): (usize, &LinkEntry)| {
            let ends = machines_in("links", index, "between", &entry.between)?.try_into();
            let ends = ends.map_err(|_| {
                text.error_at(
                    &[Step::Key("links"), Step::Index(index), Step::Key("between")],
                    "a link is between two machines",
                )
            })?;
            Ok(Link::new(ends, entry.bandwidth.0).delay(plain(entry.delay).unwrap_or(0.0)))
        };
        let links: Vec<Link> = file.links.iter().enumerate().map(link).collect::<Result<_, Error>>()?;
        let mut deployment = Deployment::new(application, file.machines.iter().map(machine), links)
            .map_err(|fault| text.locate(&fault))?;
        deployment.set_send_speed(plain(file.send_speed));
        deployment.set_receive_speed(plain(file.receive_speed));
        deployment.set_send_once(file.send_once.unwrap_or(false));

        let on = |list, index, on: &Option<Vec<Name>>| {
            machines_in(list, index, "on", on.as_deref().unwrap_or_default())
        };
        for (index, source) in file.sources.iter().enumerate() {
            match (on("sources", index, &source.on)?, plain(source.rate)) {
                (machines, Some(rate)) => {
                    deployment.feed(index, machines.into_iter().map(|machine| (machine, rate)))
                }
                (machines, None) => deployment.place(NodeId::Source(index), machines),
            }
        }
        for (index, operator) in file.operators.iter().enumerate() {
            deployment.place(NodeId::Operator(index), on("operators", index, &operator.on)?);
        }
        for (index, sink) in file.sinks.iter().enumerate() {
            deployment.place(NodeId::Sink(index), on("sinks", index, &sink.on)?);
        }
        let warnings = Warning::list(doubts(&file, &deployment));
        Ok(Self { deployment, name: file.name.map(|name| name.0), warnings, text })
    }

    /// Points a fault that a prediction or sizing found at its place in the file.
    pub fn locate(&self, fault: &fogcut_solver::Error) -> Error {
        self.text.locate(fault)
    }

    /// The deployment as TOML.
    ///
    /// # Errors
    /// A file cannot hold it: it is that of a plan, names an unknown machine, or feeds a source unevenly.
    pub fn to_toml(&self) -> Result<String, Error> {
        Ok(to_toml(&[], &self.shape()?))
    }

    /// The deployment as JSON.
    ///
    /// # Errors
    /// As for [`to_toml`](Self::to_toml).
    pub fn to_json(&self) -> Result<String, Error> {
        Ok(to_json(&self.shape()?))
    }

    fn shape(&self) -> Result<Shape, Error> {
        let deployment = &self.deployment;
        if let Some(cause) = unwritable(deployment) {
            return Err(Error::new(&self.text.path, format!("a deployment file cannot hold {cause}")));
        }
        let names = |machines: &[usize]| -> Vec<Name> {
            machines.iter().map(|&machine| deployment.machines()[machine].name.as_str().into()).collect()
        };
        let (mut sources, mut operators, mut sinks) = graph::entries(deployment.application());
        for node in deployment.application().nodes() {
            let on = Some(names(deployment.machines_of(node)));
            match node {
                NodeId::Source(index) => {
                    (sources[index].on, sources[index].rate) =
                        (on, deployment.rates(index).first().copied().map(Rate))
                }
                NodeId::Operator(index) => operators[index].on = on,
                NodeId::Sink(index) => sinks[index].on = on,
            }
        }
        let machine = |machine: &Machine| MachineEntry {
            name: machine.name.as_str().into(),
            layer: LayerName(machine.layer),
            cores: Some(Count(machine.cores)),
            relative_speed: Some(Ratio(machine.relative_speed)),
        };
        let link = |link: &Link| LinkEntry {
            between: names(&link.between),
            bandwidth: Rate(link.bandwidth),
            delay: (link.delay > 0.0).then_some(Time(link.delay)),
        };
        let has_new_key = deployment.receive_speed().is_some() || deployment.send_once();
        Ok(Shape {
            format: Some(if has_new_key {
                version::SECOND
            } else {
                graph::oldest_format(&sources, &operators, &sinks)
            }),
            name: self.name.as_deref().map(Into::into),
            send_speed: deployment.send_speed().map(Rate),
            send_time: None,
            receive_speed: deployment.receive_speed().map(Rate),
            receive_time: None,
            send_once: deployment.send_once().then_some(true),
            machines: deployment.machines().iter().map(machine).collect(),
            links: deployment.links().iter().map(link).collect(),
            sources,
            operators,
            sinks,
        })
    }
}

fn unwritable(deployment: &Deployment) -> Option<&'static str> {
    let (application, machines) = (deployment.application(), deployment.machines().len());
    let is_uneven = |source| deployment.rates(source).windows(2).any(|pair| pair[0] != pair[1]);
    if deployment.is_from_plan() {
        Some("a plan's budget and its cloud with no limit")
    } else if application.nodes().flat_map(|node| deployment.machines_of(node)).any(|&on| on >= machines) {
        Some("a replica on a machine that does not exist")
    } else {
        (0..application.sources().len()).any(is_uneven).then_some("a source whose replicas differ in rate")
    }
}

fn doubts(file: &Shape, deployment: &Deployment) -> Vec<String> {
    let application = deployment.application();
    let mut doubts: Vec<String> = warnings::assumed(application).collect();
    if file.sources.iter().any(|source| source.share.is_some()) {
        doubts.push("a source's share had no effect: in a deployment each source has its own rate".into());
    }
    if file.operators.iter().any(|operator| operator.cost.is_some() || operator.window.is_some()) {
        doubts.push("cost and window had no effect: throughput depends on speed, not on memory".into());
    }
    let copied = application.operators().iter().enumerate().filter(|(index, operator)| {
        !operator.replicable && deployment.machines_of(NodeId::Operator(*index)).len() > 1
    });
    doubts.extend(copied.map(|(_, operator)| {
        format!("{} is not replicable, but has several replicas", quoted(&operator.name))
    }));
    doubts
}
