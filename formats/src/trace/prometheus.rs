//! The JSON with which Prometheus answers `query_range`, or `query`. `promtool` prints its `result` alone.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use fogcut_words::quoted;
use serde::Deserialize;

use super::readings::{Readings, Steps};
use super::series::{Matcher, Series};
use super::times;
use super::values::{Values, in_range, is_gap};
use crate::text::Text;
use crate::{Error, files, limits};

#[derive(Deserialize)]
struct Answer {
    error: Option<String>,
    data: Option<Data>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Data {
    result: Vec<Samples>,
}

/// A series, with a time in seconds and a value in text for each sample.
#[derive(Deserialize)]
pub(super) struct Samples {
    pub metric: BTreeMap<String, String>,
    #[serde(default)]
    values: Vec<(f64, Box<str>)>,
    pub value: Option<(f64, Box<str>)>,
}

pub(super) fn read(
    path: &Path,
    bytes: impl Read,
    matcher: &mut Matcher,
    values: Values,
) -> Result<Steps, Error> {
    let (result, warnings) = parse(&Text::json(path, files::text_from(path, bytes, limits::DATA_BYTES)?))?;
    let mut readings = Readings::default();
    for (index, samples) in result.into_iter().enumerate() {
        let in_series = |cause| Error::new(path, format!("series {}: {cause}", index + 1));
        add(samples, matcher, &values, &mut readings).map_err(in_series)?;
    }
    let mut steps = readings.into_steps(path, matcher).map_err(|cause| Error::new(path, cause))?;
    let passed_on = |warning: &String| format!("{}: Prometheus warned {}", path.display(), quoted(warning));
    steps.warnings = warnings.iter().map(passed_on).collect();
    Ok(steps)
}

/// The series, and the server's warnings.
pub(super) fn parse(text: &Text) -> Result<(Vec<Samples>, Vec<String>), Error> {
    if text.text.trim_start().starts_with('[') {
        return Ok((text.parse()?, Vec::new()));
    }
    let answer: Answer = text.parse()?;
    match (answer.error, answer.data) {
        (Some(error), _) => Err(Error::new(&text.path, format!("the query failed: {}", quoted(&error)))),
        (None, Some(data)) => Ok((data.result, answer.warnings)),
        (None, None) => {
            Err(Error::new(&text.path, "a trace in JSON must be Prometheus's answer to query_range"))
        }
    }
}

fn add(
    samples: Samples,
    matcher: &mut Matcher,
    values: &Values,
    readings: &mut Readings,
) -> Result<(), String> {
    let series = Series { name: String::new(), labels: samples.metric.into_iter().collect() };
    let identity = series.describe();
    let Some(lane) = matcher.lane(series, identity)? else { return Ok(()) };
    let factor = values.factor(matcher.lanes[lane].target, "")?;
    for (seconds, text) in samples.values.into_iter().chain(samples.value) {
        let (moment, label) = times::of_epoch(seconds)
            .ok_or_else(|| format!("{seconds} is not a time in seconds since 1970"))?;
        let time = readings.time(moment, &label)?;
        if is_gap(&text) {
            continue;
        }
        let number = text.parse::<f64>().map_err(|_| format!("{} is not a number", quoted(&text)));
        let rate = number.and_then(|number| in_range(number * factor, &text));
        readings.add(time, lane, rate.map_err(|cause| format!("at {label}, {cause}"))?)?;
    }
    Ok(())
}
