//! How much later an engine answers when it has been idle than its speeds would say.
//!
//! Speeds are measured on a busy engine, since they must give its capacity. One that waits between messages has to wake for
//! each, and finds its caches cold. At a light load a message can then take half as long again.

use std::time::Instant;

use anyhow::Result;
use fogcut_formats::import::Role;
use serde_json::json;

use crate::Survey;
use crate::testbed::Samples;
use crate::testbed::arrivals::arrive;
use crate::testbed::engine::Engine;
use crate::testbed::process::Clock;

const LIGHT_LOAD: f64 = 0.3;
const MOST_RATE: f64 = 500.0;
const BATCH_SECONDS: f64 = 1.5;
/// A batch that fills more of the core than this met some other trouble.
const FULLEST: f64 = 0.7;

/// A job's mean time in a processor-sharing queue.
fn response(seconds_alone: f64, load: f64) -> f64 {
    seconds_alone / (1.0 - load.min(FULLEST))
}

/// Runs a warm engine at a light load, given the seconds that a round of the samples takes when it is busy. Deadlines rest
/// on the result, so it is that of the worst batch.
pub(super) fn delay(
    engine: &mut Engine,
    survey: &Survey,
    samples: &Samples,
    round_seconds: f64,
    batches: usize,
    clock: &Clock,
) -> Result<f64> {
    let count = |source: usize| (survey.flow.id(survey.starter(source)), samples.of(source).len() as f64);
    let counts: Vec<(&str, f64)> = survey.parts.with_role(Role::Source).map(count).collect();
    let messages: f64 = counts.iter().map(|source| source.1).sum();
    let rounds_a_second = (LIGHT_LOAD / round_seconds).min(MOST_RATE / messages);
    let feeds: Vec<(&str, f64)> =
        counts.iter().map(|&(feed, count)| (feed, count * rounds_a_second)).collect();
    let when_busy = response(round_seconds / messages, round_seconds * rounds_a_second);

    let mut worst = 0.0_f64;
    for _ in 0..batches {
        let fed_before = engine.ask(json!({ "mode": "count" }))?.fed;
        let used_before = engine.processor_time();
        let started = Instant::now();
        arrive(engine, &feeds, BATCH_SECONDS, clock)?;
        let elapsed = started.elapsed().as_secs_f64().max(BATCH_SECONDS);
        let fed = engine.settled()?.fed - fed_before;
        if let Some((before, after)) = used_before.zip(engine.processor_time()).filter(|_| fed > 0.0) {
            worst = worst.max(response((after - before) / fed, (after - before) / elapsed) - when_busy);
        }
    }
    Ok(worst)
}
