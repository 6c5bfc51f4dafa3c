//! Sources, operators and sinks as they stand in a problem or a deployment.

use fogcut_solver::{Application, Input, Operator, OperatorFigure, Sink, Source};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::value::{Name, Rate, Ratio, ShortOr, Size, Time, plain};
use crate::version;

/// Where a stream enters the application, at every site.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SourceEntry {
    pub name: Name,
    /// Its part of a site's stream. Give every source one, or none for an even split.
    pub share: Option<Ratio>,
    assumed: Option<AssumedShare>,
    /// The size of its messages. The default is the problem's.
    pub message_size: Option<Size>,
    /// The time of a core that each of its messages takes to send. The default is the file's.
    send_time: Option<Time>,
    /// The time of a core that each of its messages takes to receive. The default is the file's.
    receive_time: Option<Time>,
    /// In a deployment: the machine of each replica.
    pub on: Option<Vec<Name>>,
    /// In a deployment: the rate on each machine.
    pub rate: Option<Rate>,
}

/// The guess that a share was written with. It is warned of while the share still has that value.
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct AssumedShare {
    share: Ratio,
}

impl AssumedShare {
    fn still_stands(guess: Option<&Self>, share: Option<f64>) -> bool {
        guess.is_some_and(|guess| Some(guess.share.0) == share)
    }
}

/// An edge that carries only a part of what its upstream node emits.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SharedInput {
    from: Name,
    /// The default is 1, a full copy.
    share: Option<Ratio>,
    assumed: Option<AssumedShare>,
}

/// The guesses that an operator was written with. Each is warned of while the figure still has that value.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Assumed {
    selectivity: Option<Ratio>,
    cost: Option<Ratio>,
    speed: Option<Rate>,
}

/// A processing step, which runs at a site or in the cloud.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OperatorEntry {
    pub name: Name,
    /// The sources and operators that it reads.
    inputs: Vec<ShortOr<SharedInput>>,
    /// Bytes out for each byte in.
    selectivity: Ratio,
    /// Bytes of memory for each byte in its window.
    pub cost: Option<Ratio>,
    /// How much input it holds. The default is 1 s.
    pub window: Option<Time>,
    /// The input that it handles on one core.
    pub speed: Option<Rate>,
    /// Memory that does not grow with its load, such as a model's weights. The default is 0.
    pub footprint: Option<Size>,
    /// The hardware that a site must have to run it, such as "gpu".
    pub needs: Option<Vec<Name>>,
    /// The size of the messages that it emits. The default is the largest of its inputs'.
    pub message_size: Option<Size>,
    /// The time of a core that each of its messages takes to send. The default is the file's.
    send_time: Option<Time>,
    /// The time of a core that each of its messages takes to receive. The default is the file's.
    receive_time: Option<Time>,
    /// Whether each site may run a copy. The default is true.
    pub replicable: Option<bool>,
    /// Whether every site must run it. The default is false.
    pub pinned: Option<bool>,
    assumed: Option<Assumed>,
    /// A remark for people.
    note: Option<String>,
    /// In a deployment: the machine of each replica.
    pub on: Option<Vec<Name>>,
}

/// Where results leave the application.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SinkEntry {
    pub name: Name,
    /// The sources and operators that it reads.
    inputs: Vec<ShortOr<SharedInput>>,
    /// Whether it is at the site, which pins all upstream of it. The default is false.
    pub local: Option<bool>,
    /// The most that its mean response time may be, at every site.
    pub deadline: Option<Time>,
    /// In a deployment: the machine of each replica.
    pub on: Option<Vec<Name>>,
}

fn inputs(entries: &[ShortOr<SharedInput>]) -> impl Iterator<Item = Input> {
    entries.iter().map(|entry| match entry {
        ShortOr::Short(name) => name.0.as_str().into(),
        ShortOr::Long(entry) => {
            let mut input = Input::from((entry.from.0.as_str(), plain(entry.share).unwrap_or(1.0)));
            input.assumed = AssumedShare::still_stands(entry.assumed.as_ref(), Some(input.share));
            input
        }
    })
}

fn input_entries(inputs: &[Input]) -> Vec<ShortOr<SharedInput>> {
    let entry = |input: &Input| {
        let from = input.from.as_str().into();
        if input.share == 1.0 && !input.assumed {
            return ShortOr::Short(from);
        }
        let share = Ratio(input.share);
        let assumed = input.assumed.then_some(AssumedShare { share });
        ShortOr::Long(SharedInput { from, share: Some(share), assumed })
    };
    inputs.iter().map(entry).collect()
}

/// The oldest format that has all the keys of these nodes.
pub(crate) fn oldest_format(
    sources: &[SourceEntry],
    operators: &[OperatorEntry],
    sinks: &[SinkEntry],
) -> u64 {
    let operator_inputs = operators.iter().flat_map(|operator| &operator.inputs);
    let mut inputs = operator_inputs.chain(sinks.iter().flat_map(|sink| &sink.inputs));
    let has_assumed_share = sources.iter().any(|source| source.assumed.is_some())
        || inputs.any(|input| matches!(input, ShortOr::Long(input) if input.assumed.is_some()));
    let has_new_key = has_assumed_share
        || has_message_times(sources, operators)
        || sources.iter().any(|source| source.message_size.is_some())
        || operators
            .iter()
            .any(|each| each.footprint.or(each.message_size).is_some() || each.needs.is_some())
        || sinks.iter().any(|sink| sink.deadline.is_some());
    if has_new_key { version::SECOND } else { version::FIRST }
}

/// Whether some node gives a `send_time` or a `receive_time`.
pub(crate) fn has_message_times(sources: &[SourceEntry], operators: &[OperatorEntry]) -> bool {
    sources.iter().any(|source| source.send_time.or(source.receive_time).is_some())
        || operators.iter().any(|operator| operator.send_time.or(operator.receive_time).is_some())
}

impl OperatorEntry {
    fn operator(&self, defaults: Defaults) -> Operator {
        let mut operator = Operator::new(&self.name.0, inputs(&self.inputs))
            .selectivity(self.selectivity.0)
            .window(plain(self.window).unwrap_or(1.0))
            .footprint(plain(self.footprint).unwrap_or(0.0))
            .needs(self.needs.iter().flatten().map(|tag| tag.0.clone()))
            .replicable(self.replicable.unwrap_or(true))
            .pinned(self.pinned.unwrap_or(false));
        (operator.cost, operator.speed, operator.note) =
            (plain(self.cost), plain(self.speed), self.note.clone());
        operator.message_size = plain(self.message_size);
        operator.send_time = time_or(self.send_time, defaults.send_time);
        operator.receive_time = time_or(self.receive_time, defaults.receive_time);
        if let Some(guess) = &self.assumed {
            let unchanged = [
                (OperatorFigure::Selectivity, guess.selectivity == Some(self.selectivity)),
                (OperatorFigure::Cost, guess.cost.is_some() && guess.cost == self.cost),
                (OperatorFigure::Speed, guess.speed.is_some() && guess.speed == self.speed),
            ];
            operator.assumed =
                unchanged.into_iter().filter_map(|(figure, same)| same.then_some(figure)).collect();
        }
        operator
    }

    fn of(operator: &Operator) -> Self {
        let guessed = |figure, value: Option<f64>| value.filter(|_| operator.assumed.contains(&figure));
        Self {
            name: operator.name.as_str().into(),
            inputs: input_entries(&operator.inputs),
            selectivity: Ratio(operator.selectivity),
            cost: operator.cost.map(Ratio),
            window: (operator.window != 1.0).then_some(Time(operator.window)),
            speed: operator.speed.map(Rate),
            footprint: (operator.footprint > 0.0).then_some(Size(operator.footprint)),
            needs: (!operator.needs.is_empty())
                .then(|| operator.needs.iter().map(|tag| tag.as_str().into()).collect()),
            message_size: operator.message_size.map(Size),
            send_time: time_unless_zero(operator.send_time),
            receive_time: time_unless_zero(operator.receive_time),
            replicable: (!operator.replicable).then_some(false),
            pinned: operator.pinned.then_some(true),
            assumed: (!operator.assumed.is_empty()).then(|| Assumed {
                selectivity: guessed(OperatorFigure::Selectivity, Some(operator.selectivity)).map(Ratio),
                cost: guessed(OperatorFigure::Cost, operator.cost).map(Ratio),
                speed: guessed(OperatorFigure::Speed, operator.speed).map(Rate),
            }),
            note: operator.note.clone(),
            on: None,
        }
    }
}

/// The figures of the nodes that give none of their own.
#[derive(Clone, Copy)]
pub(crate) struct Defaults {
    /// Only a source takes it. An operator inherits its inputs'.
    pub message_size: Option<Size>,
    pub send_time: Option<Time>,
    pub receive_time: Option<Time>,
}

fn time_or(own: Option<Time>, default: Option<Time>) -> f64 {
    plain(own.or(default)).unwrap_or(0.0)
}

pub(crate) fn time_unless_zero(seconds: f64) -> Option<Time> {
    (seconds != 0.0).then_some(Time(seconds))
}

pub(crate) fn application(
    sources: &[SourceEntry],
    operators: &[OperatorEntry],
    sinks: &[SinkEntry],
    defaults: Defaults,
) -> Result<Application, fogcut_solver::Error> {
    let source = |entry: &SourceEntry| {
        let mut source = Source::new(&entry.name.0);
        source.share = plain(entry.share);
        source.message_size = plain(entry.message_size.or(defaults.message_size));
        source.send_time = time_or(entry.send_time, defaults.send_time);
        source.receive_time = time_or(entry.receive_time, defaults.receive_time);
        source.assumed = AssumedShare::still_stands(entry.assumed.as_ref(), source.share);
        source
    };
    let sink = |entry: &SinkEntry| {
        let mut sink = Sink::new(&entry.name.0, inputs(&entry.inputs)).local(entry.local.unwrap_or(false));
        sink.deadline = plain(entry.deadline);
        sink
    };
    Application::new(
        sources.iter().map(source),
        operators.iter().map(|entry| entry.operator(defaults)),
        sinks.iter().map(sink),
    )
}

pub(crate) fn entries(application: &Application) -> (Vec<SourceEntry>, Vec<OperatorEntry>, Vec<SinkEntry>) {
    let source = |source: &Source| SourceEntry {
        name: source.name.as_str().into(),
        share: source.share.map(Ratio),
        assumed: source.share.filter(|_| source.assumed).map(|share| AssumedShare { share: Ratio(share) }),
        message_size: source.message_size.map(Size),
        send_time: time_unless_zero(source.send_time),
        receive_time: time_unless_zero(source.receive_time),
        on: None,
        rate: None,
    };
    let sink = |sink: &Sink| SinkEntry {
        name: sink.name.as_str().into(),
        inputs: input_entries(&sink.inputs),
        local: sink.local.then_some(true),
        deadline: sink.deadline.map(Time),
        on: None,
    };
    (
        application.sources().iter().map(source).collect(),
        application.operators().iter().map(OperatorEntry::of).collect(),
        application.sinks().iter().map(sink).collect(),
    )
}
