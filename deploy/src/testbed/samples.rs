//! Sample messages: one JSON value on each line.

use std::path::Path;

use fogcut_formats::files::read_text;
use fogcut_formats::import::Role;
use fogcut_formats::{Error, limits};
use serde_json::{Value, json};

use crate::Survey;

const SOURCE_KEY: &str = "fogcut_source";
const TIME_KEY: &str = "fogcut_time";
/// A count of seconds since 1970 is below this for millennia, and one of milliseconds has been above it for decades.
const MOST_SECONDS: f64 = 1e11;

/// Messages for a flow's sources.
pub struct Samples {
    messages: Vec<Sample>,
}

struct Sample {
    /// The part that it is for, if only one.
    source: Option<usize>,
    /// When it was recorded, in seconds.
    time: Option<f64>,
    json: String,
}

impl Samples {
    /// Reads samples. An object with a `payload` is a whole message, and any other value is a payload.
    /// A message whose `fogcut_source` is a node's id goes to that source alone. Its `fogcut_time` is when it came.
    pub fn read(path: &Path, survey: &Survey) -> Result<Self, Error> {
        let text = read_text(path, limits::DATA_BYTES)?;
        let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let sample = |(line, number)| {
            Sample::parse(line, survey).map_err(|cause| Error::new(path, cause).on_line(number))
        };
        let messages: Vec<Sample> = lines.map(sample).collect::<Result<_, _>>()?;
        if messages.is_empty() {
            return Err(Error::new(path, "there are no sample messages"));
        }
        Ok(Self { messages })
    }

    /// For each of some sources, one message of so many bytes of plain text.
    pub(super) fn of_text(sizes: impl Iterator<Item = (usize, usize)>) -> Self {
        let sample = |(source, bytes): (usize, usize)| {
            let json = json!({ "payload": "x".repeat(bytes) }).to_string();
            Sample { source: Some(source), time: None, json }
        };
        Self { messages: sizes.map(sample).collect() }
    }

    fn samples_of(&self, source: usize) -> impl Iterator<Item = &Sample> {
        self.messages.iter().filter(move |sample| sample.source.is_none_or(|only| only == source))
    }

    pub(super) fn of(&self, source: usize) -> Vec<&str> {
        self.samples_of(source).map(|sample| sample.json.as_str()).collect()
    }

    /// A source's messages a second, if the samples say when they came.
    pub(super) fn rate(&self, source: usize) -> Option<f64> {
        let span = |times: &[f64]| {
            let (first, last) =
                (times.iter().copied().reduce(f64::min)?, times.iter().copied().reduce(f64::max)?);
            Some(last - first).filter(|&span| span > 0.0)
        };
        let all: Vec<f64> = self.messages.iter().map(|sample| sample.time).collect::<Option<_>>()?;
        let own: Vec<f64> = self.samples_of(source).filter_map(|sample| sample.time).collect();
        // A recording of a steady source is one interval longer than the time from its first message to its last.
        let recorded =
            span(&all)?.max(span(&own).map_or(0.0, |span| span * own.len() as f64 / (own.len() - 1) as f64));
        Some(own.len() as f64 / recorded)
    }
}

impl Sample {
    fn parse(line: &str, survey: &Survey) -> Result<Self, String> {
        let mut value: Value = serde_json::from_str(line)
            .map_err(|error| format!("each line must be one JSON value, with text in quotes: {error}"))?;
        let mut take = |key: &str| value.as_object_mut()?.shift_remove(key);
        let source = take(SOURCE_KEY).map(|name| {
            let node = name.as_str().and_then(|name| survey.flow.find(name));
            let node = node.filter(|&node| survey.parts.role(node) == Some(Role::Source));
            node.and_then(|node| survey.parts.of[node])
                .ok_or_else(|| format!("the flow has no source {name}"))
        });
        let time = take(TIME_KEY).map(|time| {
            seconds(&time).ok_or_else(|| {
                format!("{TIME_KEY} is {time}, but must be seconds, milliseconds since 1970, or like \"2026-01-31T12:00:00Z\"")
            })
        });
        let message = if value.get("payload").is_some() { value } else { json!({ "payload": value }) };
        Ok(Self { source: source.transpose()?, time: time.transpose()?, json: message.to_string() })
    }
}

fn seconds(time: &Value) -> Option<f64> {
    match time.as_f64() {
        Some(number) if number > MOST_SECONDS => Some(number / 1000.0),
        Some(number) => Some(number),
        None => Some(time.as_str()?.parse::<jiff::Timestamp>().ok()?.as_duration().as_secs_f64()),
    }
}
