//! Measures a flow on samples: what each part emits, its speed and its memory, and the cost of an MQTT hop.

mod hop;
mod run;
mod timing;
mod waking;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use fogcut_formats::import::{Imported, Part, Role, Sketch};
use fogcut_words::{show_number, some_of};

use self::hop::Hop;
use self::run::{Run, start_unsplit};
use self::timing::Timing;
use super::Samples;
use super::harness::Harness;
use super::isolation::Isolation;
use super::process::Clock;
use crate::Survey;
use crate::behaviour::is_harmless;
use crate::flow::{is_drawn, text};

/// The hop and the delay of waking are measured once for so many seconds of the time limit, and at most so often.
const SECONDS_FOR_A_REPEAT: f64 = 5.0;
const MOST_REPEATS: f64 = 5.0;

/// A flow as a problem with measured figures.
pub struct Profile {
    /// The problem, still without sites.
    pub imported: Imported,
    /// What each source sends.
    pub sources: Vec<SourceFigures>,
    /// How fast each operator was that could be timed.
    pub operators: Vec<OperatorFigures>,
}

/// One operator's speed.
pub struct OperatorFigures {
    /// Its name in the problem.
    pub name: String,
    /// The bytes a second that it read.
    pub speed: f64,
    /// The standard deviation of its time from batch to batch, as a part of the mean.
    pub spread: f64,
}

/// What one source sent in the samples.
pub struct SourceFigures {
    /// Its name in the problem.
    pub name: String,
    /// The mean bytes in a message, if it had any.
    pub message_size: Option<f64>,
    /// Its messages a second, if the samples or the node say.
    pub rate: Option<f64>,
}

/// Runs a flow on samples in a real Node-RED, with nothing outside touched, and gives it as a problem. The timing
/// goes on until its figures settle, or for the `time_limit` in seconds.
pub fn profile(
    survey: &Survey,
    samples: &Samples,
    time_limit: f64,
    interrupt: Arc<AtomicBool>,
) -> Result<Profile> {
    let imported = survey.import()?;
    if survey.parts.members.is_empty() {
        return Ok(Profile { imported, sources: Vec::new(), operators: Vec::new() });
    }
    let clock = Clock(interrupt);
    // With one core, or none that can be set aside, the figures only scatter more.
    let isolation = Isolation::new().ok();
    let run = Run::new(survey, samples, isolation.as_ref(), &clock)?;
    let mut engine = start_unsplit(&Harness::new(survey, samples), isolation.as_ref(), &clock)?;
    let timing = Timing::new(&mut engine, survey, samples, time_limit)?;
    let repeats = (time_limit / SECONDS_FOR_A_REPEAT).clamp(1.0, MOST_REPEATS) as usize;
    let waking = waking::delay(&mut engine, survey, samples, timing.total(), repeats, &clock)?;
    drop(engine);
    let hop = Hop::measure(repeats, isolation.as_ref(), &clock)?;

    let (mut sketch, emitted) = survey.sketch(|outlet| run.bytes(outlet));
    for (index, part) in sketch.parts.iter_mut().enumerate() {
        part.message_size = run.message_size(index);
    }
    let sources = fill_sources(survey, samples, &emitted, &mut sketch);
    let operators = fill_operators(survey, &run, &timing, &emitted, &mut sketch);
    let engine_delay = waking + fill_hops(&run, &hop, &mut sketch);
    if !timing.has_settled() {
        sketch.warnings.push(
            "the speeds had not settled by the time limit; profile for longer, or on a quieter machine"
                .into(),
        );
    }
    sketch
        .warnings
        .extend(run.error.as_ref().map(|error| format!("the flow logged errors, such as: {error}")));

    let mut imported = survey.finish(sketch)?;
    let speed = |seconds: f64| Some(seconds.recip().round());
    imported.draft.send_speed = speed(hop.send.byte);
    imported.draft.receive_speed = speed(hop.receive.byte);
    imported.draft.engine_delay = (engine_delay * 1e6).round() / 1e6;
    for source in &sources {
        let rate = source.rate.map(|rate| show_number(rate, 4));
        imported
            .draft
            .comments
            .extend(rate.map(|rate| format!("Measured: {} sends {rate} msgs/s.", source.name)));
    }
    Ok(Profile { imported, sources, operators })
}

/// Gives each part the times of its own messages. Gives the delay of those that are slowest to cross.
fn fill_hops(run: &Run, hop: &Hop, sketch: &mut Sketch) -> f64 {
    let mut longest = hop.delay.message;
    for (part, [pack, unpack]) in sketch.parts.iter_mut().zip(&run.packing) {
        let Some(size) = part.message_size else { continue };
        part.send_time = hop.send.message + pack;
        part.receive_time = hop.receive.message + unpack;
        longest = longest.max(hop.delay.message + hop.delay.byte * size + pack + unpack);
    }
    longest
}

/// Gives each source its share: by its rate if all rates are known, and else by its bytes in the samples.
fn fill_sources(
    survey: &Survey,
    samples: &Samples,
    emitted: &[f64],
    sketch: &mut Sketch,
) -> Vec<SourceFigures> {
    let parts: Vec<usize> = survey.parts.with_role(Role::Source).collect();
    let has_other_sources = !parts.iter().all(|&source| survey.is_a_button(source));
    let is_silent = |source: usize| has_other_sources && survey.is_a_button(source);
    let rate = |source: usize| {
        let node = &survey.flow.nodes[survey.starter(source)];
        let interval = text(node, "repeat").parse().ok().or(node["repeat"].as_f64());
        let by_timer =
            interval.filter(|&seconds: &f64| node["type"] == "inject" && seconds > 0.0).map(f64::recip);
        is_silent(source).then_some(0.0).or(by_timer).or(samples.rate(source))
    };
    let knows_all_rates = parts.iter().all(|&source| rate(source).is_some());
    let mut bytes = 0.0;
    let mut messages = 0.0;
    for &source in &parts {
        let part = &mut sketch.parts[source];
        let size = part.message_size.unwrap_or(0.0);
        let volume = match rate(source) {
            Some(rate) if knows_all_rates || is_silent(source) => rate * size,
            Some(_) | None => emitted[source],
        };
        part.volume = Some(volume);
        bytes += volume;
        messages += part.message_size.map_or(0.0, |size| volume / size);
    }
    sketch.message_size = (messages > 0.0).then(|| bytes / messages);
    let figures = |&source: &usize| {
        let Part { name, message_size, .. } = sketch.parts[source].clone();
        SourceFigures { name, message_size, rate: rate(source) }
    };
    parts.iter().map(figures).collect()
}

fn fill_operators(
    survey: &Survey,
    run: &Run,
    timing: &Timing,
    emitted: &[f64],
    sketch: &mut Sketch,
) -> Vec<OperatorFigures> {
    let mut figures = Vec::new();
    let mut unreached = Vec::new();
    let mut bypassed = Vec::new();
    let mut silent = Vec::new();
    for (index, weight) in survey.parts.with_role(Role::Operator).zip(&run.weights) {
        let part = &mut sketch.parts[index];
        let read: f64 = part.inputs.iter().map(|&(from, share)| emitted[from] * share).sum();
        // The heap is read to no more than a few per cent.
        part.cost = weight.cost.map(|cost| (cost * 100.0).round() / 100.0);
        if has_a_stand_in(survey, &survey.parts.members[index]) {
            bypassed.push(part.name.clone());
        } else if read == 0.0 {
            unreached.push(part.name.clone());
        } else {
            part.selectivity = Some(emitted[index] / read);
            part.speed = timing.seconds(index).map(|seconds| read / seconds);
            let spread = timing.spread(index);
            figures.extend(part.speed.map(|speed| OperatorFigures {
                name: part.name.clone(),
                speed,
                spread,
            }));
            part.footprint = Some(weight.footprint);
            silent.extend((emitted[index] == 0.0).then(|| part.name.clone()));
        }
    }
    if !bypassed.is_empty() {
        let effect = "so messages went past unchanged and the figures are assumed";
        sketch.warnings.push(format!("{} might touch the outside, {effect}", some_of(bypassed)));
    }
    if !silent.is_empty() {
        sketch
            .warnings
            .push(format!("no sample got past {}, so plans count on nothing doing so", some_of(silent)));
    }
    if !unreached.is_empty() {
        sketch.warnings.push(format!("no sample reached {}, so the figures are assumed", some_of(unreached)));
    }
    figures
}

/// Whether the harness replaces any of these nodes, or any inside them, that would have worked on a message.
fn has_a_stand_in(survey: &Survey, nodes: &[usize]) -> bool {
    let flow = &survey.flow;
    let mut pending = nodes.to_vec();
    let mut opened = std::collections::HashSet::new();
    while let Some(node) = pending.pop() {
        let entry = &flow.nodes[node];
        if is_drawn(entry) && !is_harmless(entry) && flow.kind(node) != "debug" {
            return true;
        }
        pending.extend(
            flow.definition(node)
                .filter(|&subflow| opened.insert(subflow))
                .map_or(&[][..], |subflow| flow.members(subflow)),
        );
    }
    false
}
