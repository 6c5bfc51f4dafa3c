//! Times a flow's operators in batches, until the figures settle.

use std::time::Instant;

use anyhow::Result;
use fogcut_formats::import::Role;

use super::run::send_rounds;
use crate::Survey;
use crate::testbed::Samples;
use crate::testbed::engine::Engine;

/// A batch repeats the samples for about so many seconds, which takes in many collections of garbage.
const BATCH_SECONDS: f64 = 0.25;
const FEWEST_BATCHES: usize = 30;
/// The first part of the batches only warms the compiler and the heap up.
const WARMING: f64 = 1.0 / 3.0;
/// The figures have settled once each operator's mean is known to this part of the whole flow's time, and the two
/// halves of the batches agree on it to twice that.
const PRECISION: f64 = 0.01;

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / (values.len() - 1).max(1) as f64).sqrt()
}

/// For each part, the seconds that it took over one round of the samples, in each batch.
pub(super) struct Timing(Vec<Vec<f64>>);

impl Timing {
    /// Stops after about so many seconds, settled or not.
    pub fn new(engine: &mut Engine, survey: &Survey, samples: &Samples, time_limit: f64) -> Result<Self> {
        let mut timing = Self(vec![Vec::new(); survey.parts.members.len()]);
        let started = Instant::now();
        let mut rounds = 1;
        loop {
            let batch_started = Instant::now();
            let reading = send_rounds(engine, survey, samples, "time", rounds)?;
            let took = batch_started.elapsed().as_secs_f64();
            let is_late = started.elapsed().as_secs_f64() >= time_limit;
            // A batch of the wrong length only serves to find the right one.
            if took >= BATCH_SECONDS / 2.0 || is_late {
                for part in survey.parts.with_role(Role::Operator) {
                    let nodes = survey.parts.members[part].iter();
                    let seconds: f64 =
                        nodes.filter_map(|&node| reading.seconds.get(survey.flow.id(node))).sum();
                    timing.0[part].push(seconds / rounds as f64);
                }
            }
            if is_late || (took >= BATCH_SECONDS / 2.0 && timing.has_settled()) {
                return Ok(timing);
            }
            rounds = (rounds as f64 * (BATCH_SECONDS / took).min(4.0)).ceil() as usize;
        }
    }

    fn warm(&self, part: usize) -> &[f64] {
        let all = &self.0[part];
        &all[(all.len() as f64 * WARMING) as usize..]
    }

    pub fn has_settled(&self) -> bool {
        let timed = || (0..self.0.len()).filter(|&part| !self.0[part].is_empty());
        let allowed = PRECISION * self.total();
        timed().all(|part| {
            let warm = self.warm(part);
            let (early, late) = warm.split_at(warm.len() / 2);
            self.0[part].len() >= FEWEST_BATCHES
                && deviation(warm) / (warm.len() as f64).sqrt() <= allowed
                && (mean(early) - mean(late)).abs() <= 2.0 * allowed
        })
    }

    /// The seconds that an operator takes in a round, if it was given anything.
    pub fn seconds(&self, part: usize) -> Option<f64> {
        Some(mean(self.warm(part))).filter(|&seconds| seconds > 0.0)
    }

    /// The seconds that all operators take in a round.
    pub fn total(&self) -> f64 {
        (0..self.0.len()).filter_map(|part| self.seconds(part)).sum()
    }

    /// An operator's standard deviation over the batches, as a part of its mean.
    pub fn spread(&self, part: usize) -> f64 {
        deviation(self.warm(part)) / mean(self.warm(part))
    }
}

#[cfg(test)]
mod tests {
    use super::Timing;

    #[test]
    fn figures_settle_once_they_neither_drift_nor_scatter() {
        let timing =
            |seconds: fn(f64) -> f64| Timing(vec![Vec::new(), (0..30).map(f64::from).map(seconds).collect()]);
        let cold_start = timing(|batch| if batch < 5.0 { 3.0 } else { 1.0 + 0.02 * (batch % 2.0) });
        assert!(cold_start.has_settled());
        assert!((cold_start.seconds(1).unwrap() - 1.01).abs() < 1e-9);
        assert!((cold_start.spread(1) - 0.01).abs() < 1e-3);
        assert!(!timing(|batch| 1.0 - 0.004 * batch).has_settled());
        assert!(!timing(|batch| 1.0 + 0.3 * (batch % 2.0)).has_settled());
    }
}
