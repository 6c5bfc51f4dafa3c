//! A job's graph as an engine describes it, on its way to a valid application.

use std::path::Path;

use fogcut_solver::{Application, Input, Objective, Operator, OperatorFigure, Sink, Source, limits};
use fogcut_words::quoted;
use hashbrown::HashMap;

use super::Imported;
use crate::{Draft, Error};

/// What a node does with the stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The stream starts here.
    Source,
    /// It reads and emits.
    #[default]
    Operator,
    /// The stream ends here.
    Sink,
    /// A hop through a topic, which its readers see past.
    Relay,
}

/// A node of a [`Sketch`]. A figure that is `None` will be assumed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// Its name, which is numbered if it is not unique.
    pub name: String,
    /// What it does.
    pub role: Role,
    /// Each input's index and share.
    pub inputs: Vec<(usize, f64)>,
    /// Bytes out for each byte in.
    pub selectivity: Option<f64>,
    /// Bytes of memory for each byte in its window.
    pub cost: Option<f64>,
    /// The bytes a second that it handles on one core.
    pub speed: Option<f64>,
    /// A source's size beside the others.
    pub volume: Option<f64>,
    /// Why it is not replicable; for a relay, why its readers are not.
    pub barrier: Option<String>,
    /// Whether what it emits is a guess: its selectivity or volume and, if it has several readers, their shares.
    pub output_is_assumed: bool,
    /// Why it must be at the site. An operator is then pinned, and a sink is local.
    pub anchor: Option<String>,
    /// Bytes of memory that do not grow with its load.
    pub footprint: Option<f64>,
    /// The mean bytes in a message that it emits.
    pub message_size: Option<f64>,
    /// The seconds of a core that one of those takes to send, beside the time for its bytes.
    pub send_time: f64,
    /// The same, to receive one.
    pub receive_time: f64,
}

impl Part {
    /// A node with no inputs and no figures.
    pub fn new(name: &str, role: Role) -> Self {
        Self { name: name.to_owned(), role, ..Self::default() }
    }
}

/// What an importer has found of a job. It may have loose ends, repeated names and missing figures.
///
/// ```
/// use fogcut_formats::import::{Part, Role, Sketch};
///
/// let mut sketch = Sketch::default();
/// sketch.add(Part::new("parse", Role::Operator));
/// let application = sketch.finish("job.yaml".as_ref())?.draft.application;
/// assert_eq!(application.sources()[0].name, "parse (input)");
/// # Ok::<(), fogcut_formats::Error>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Sketch {
    /// The job's name.
    pub name: Option<String>,
    /// Its nodes.
    pub parts: Vec<Part>,
    /// The mean bytes in a message at the sources.
    pub message_size: Option<f64>,
    /// What the user should know about the import.
    pub warnings: Vec<String>,
}

/// Measured figures are good to a few digits at best, and read better without the rest.
fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

impl Sketch {
    /// Adds a node, and gives its index.
    pub fn add(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// Refuses a graph past the limits before any work that grows faster than its size.
    pub(super) fn check_size(&self, path: &Path) -> Result<(), Error> {
        let edges: usize = self.parts.iter().map(|part| part.inputs.len()).sum();
        if self.parts.len() > limits::NODES || edges > limits::EDGES {
            return Err(too_large(path));
        }
        Ok(())
    }

    /// Makes it a problem. `path` is the file that it came from.
    ///
    /// # Errors
    /// It has a cycle, a figure out of range or no nodes, or is past the limits.
    ///
    /// # Panics
    /// An input's index is not that of a part.
    pub fn finish(mut self, path: &Path) -> Result<Imported, Error> {
        self.check_size(path)?;
        self.bypass_relays(path)?;
        self.close_ends();
        if self.parts.iter().all(|part| part.role == Role::Relay) {
            return Err(Error::new(path, "the job has no operators"));
        }
        self.name_uniquely();
        let sources = self.sources();
        let application = self.application(sources).map_err(|fault| Error::new(path, fault))?;
        let mut draft = Draft::from(application);
        (draft.name, draft.objective) = (self.name, Objective::Traffic);
        draft.comments.push(
            "A figure under `assumed` is a guess, and is warned of until you change the figure itself."
                .into(),
        );
        draft.comments.extend(self.warnings.iter().map(|warning| format!("Note: {warning}.")));
        Ok(Imported {
            draft,
            message_size: self.message_size.map(rounded),
            warnings: crate::Warning::list(self.warnings),
        })
    }

    fn of_role(&self, role: Role) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.role == role)
    }

    /// The sources, with shares if there are several and each has a volume.
    fn sources(&mut self) -> Vec<Source> {
        let source = |part: &Part| {
            let mut source = Source::new(&part.name);
            source.message_size = part.message_size.map(rounded);
            source.send_time = rounded(part.send_time);
            source.receive_time = rounded(part.receive_time);
            source
        };
        let mut sources: Vec<Source> = self.of_role(Role::Source).map(source).collect();
        if sources.len() == 1 {
            return sources;
        }
        let total: Option<f64> = self.of_role(Role::Source).map(|part| part.volume).sum();
        let Some(total) = total.filter(|&total| total > 0.0) else {
            self.warnings.push("the sources are assumed to split each site's stream evenly; give each a share if they do not".into());
            return sources;
        };
        // Every share rests on the total, so one guessed volume makes guesses of them all.
        let is_assumed = self.of_role(Role::Source).any(|part| part.output_is_assumed);
        for (source, part) in sources.iter_mut().zip(self.of_role(Role::Source)) {
            source.share = part.volume.map(|volume| rounded(volume / total));
            source.assumed = is_assumed;
        }
        sources
    }

    fn application(&self, sources: Vec<Source>) -> Result<Application, fogcut_solver::Error> {
        let readers = self.reader_counts();
        let input = |&(from, share): &(usize, f64)| {
            let mut input = Input::from((self.parts[from].name.as_str(), rounded(share)));
            input.assumed = self.parts[from].output_is_assumed && readers[from] > 1;
            input
        };
        let inputs = |part: &Part| part.inputs.iter().map(input).collect::<Vec<_>>();
        let slowest = self.parts.iter().filter_map(|part| part.speed).reduce(f64::min);
        let operators = self.of_role(Role::Operator).map(|part| Self::operator(part, inputs(part), slowest));
        let sink = |part: &Part| Sink::new(&part.name, inputs(part)).local(part.anchor.is_some());
        let sinks = self.of_role(Role::Sink).map(sink);
        Application::new(sources, operators, sinks)
    }

    /// How many edges leave each part, other than to relays.
    fn reader_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.parts.len()];
        let readers = self.parts.iter().filter(|part| part.role != Role::Relay);
        for &(from, _) in readers.flat_map(|part| &part.inputs) {
            counts[from] += 1;
        }
        counts
    }

    fn operator(part: &Part, inputs: Vec<Input>, slowest: Option<f64>) -> Operator {
        let mut operator = Operator::new(&part.name, inputs).replicable(part.barrier.is_none());
        operator.selectivity = part.selectivity.map_or(1.0, rounded);
        operator.cost = part.cost.or(Some(1.0));
        operator.speed = part.speed.or(slowest).map(rounded);
        let guessed = [
            (OperatorFigure::Selectivity, part.selectivity.filter(|_| !part.output_is_assumed)),
            (OperatorFigure::Cost, part.cost),
            (OperatorFigure::Speed, part.speed.or(slowest.is_none().then_some(0.0))),
        ];
        operator.assumed =
            guessed.iter().filter(|figure| figure.1.is_none()).map(|figure| figure.0).collect();
        operator.pinned = part.anchor.is_some();
        operator.footprint = part.footprint.map_or(0.0, rounded);
        operator.message_size = part.message_size.map(rounded);
        operator.send_time = rounded(part.send_time);
        operator.receive_time = rounded(part.receive_time);
        let barrier = part.barrier.as_ref().map(|reason| format!("Not replicable: {reason}."));
        operator.note = barrier.or(part.anchor.as_ref().map(|reason| format!("Pinned: {reason}.")));
        operator
    }

    fn bypass_relays(&mut self, path: &Path) -> Result<(), Error> {
        let mut work = 0;
        for reader in 0..self.parts.len() {
            let mut pending: Vec<(usize, f64, usize)> =
                self.parts[reader].inputs.drain(..).rev().map(|(from, share)| (from, share, 0)).collect();
            while let Some((from, share, hops)) = pending.pop() {
                work += 1;
                let relay = &self.parts[from];
                if relay.role != Role::Relay {
                    self.parts[reader].inputs.push((from, share));
                } else if from == reader || hops > self.parts.len() {
                    return Err(Error::new(
                        path,
                        format!("the job has a cycle through {}", quoted(&relay.name)),
                    ));
                } else if work + pending.len() > 10 * limits::EDGES {
                    return Err(too_large(path));
                } else {
                    pending
                        .extend(relay.inputs.iter().map(|&(before, part)| (before, share * part, hops + 1)));
                    self.parts[reader].barrier = relay.barrier.clone().or(self.parts[reader].barrier.take());
                }
            }
        }
        Ok(())
    }

    /// Gives a source to an operator that reads nothing, and a sink to one that nothing reads.
    fn close_ends(&mut self) {
        for (index, readers) in self.reader_counts().into_iter().enumerate() {
            let Part { name, role, inputs, .. } = self.parts[index].clone();
            if role == Role::Operator && readers == 0 {
                self.add(Part {
                    inputs: vec![(index, 1.0)],
                    ..Part::new(&format!("{name} (output)"), Role::Sink)
                });
            }
            if matches!(role, Role::Operator | Role::Sink) && inputs.is_empty() {
                let source = self.add(Part::new(&format!("{name} (input)"), Role::Source));
                self.parts[index].inputs.push((source, 1.0));
            }
        }
    }

    fn name_uniquely(&mut self) {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for part in self.parts.iter_mut().filter(|part| part.role != Role::Relay) {
            let given: String = if part.name.trim().is_empty() {
                "unnamed".into()
            } else {
                part.name.trim().chars().take(1000).collect()
            };
            part.name.clone_from(&given);
            while counts.contains_key(&part.name) {
                let count = counts.entry(given.clone()).or_default();
                *count += 1;
                part.name = format!("{given} #{count}");
            }
            counts.insert(part.name.clone(), 1);
        }
    }
}

pub(super) fn too_large(path: &Path) -> Error {
    Error::new(
        path,
        format!("the job is past the limits of {} nodes and {} edges", limits::NODES, limits::EDGES),
    )
}

/// Why the readers of a Kafka Streams job's own topic are not replicable.
pub(super) fn repartition_barrier(topic: &str) -> String {
    format!("it reads the repartition topic {}, a keyed shuffle, so it needs the whole stream", quoted(topic))
}
