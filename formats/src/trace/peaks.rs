//! Each site's highest load in a trace.

use super::{Trace, TraceStep};
use crate::Error;

/// Keeps a rank that should be whole, such as 0.07 × 100, from being rounded up for its last bit.
const RANK_SLACK: f64 = 1e-9;

/// What stands for the time of the peaks.
const LABEL: &str = "peaks";

impl Trace {
    /// Reads the steps that are left, and gives each site's highest rate, or each source's at each site.
    ///
    /// With a `quantile` below 1, it is instead the least of the site's rates that this part of them do not exceed.
    /// That needs all of them in memory.
    ///
    /// # Errors
    /// The quantile is not above 0 and at most 1, a step cannot be read, or there are none.
    pub fn peaks(&mut self, quantile: f64) -> Result<TraceStep, Error> {
        if !(quantile > 0.0 && quantile <= 1.0) {
            return Err(Error::new(
                self.path(),
                format!("the quantile is {quantile}, but must be above 0 and at most 1"),
            ));
        }
        let first = self.next().unwrap_or_else(|| Err(self.no_steps()))?;
        let sites = first.rates.len();
        let is_by_source = first.source_rates.is_some();
        let loads = |step: TraceStep| step.source_rates.unwrap_or(step.rates);
        let peaks = at_quantile(loads(first), self.map(|step| step.map(loads)), quantile)?;
        if !is_by_source {
            return Ok(TraceStep::new(LABEL, peaks));
        }
        let rates = peaks.chunks(peaks.len() / sites).map(|own| own.iter().sum()).collect();
        Ok(TraceStep { time: LABEL.into(), rates, source_rates: Some(peaks) })
    }
}

/// The quantile of each of the loads that every step has.
fn at_quantile(
    first: Vec<f64>,
    rest: impl Iterator<Item = Result<Vec<f64>, Error>>,
    quantile: f64,
) -> Result<Vec<f64>, Error> {
    if quantile == 1.0 {
        let mut peaks = first;
        for step in rest {
            peaks.iter_mut().zip(step?).for_each(|(peak, rate)| *peak = peak.max(rate));
        }
        return Ok(peaks);
    }
    let loads = first.len();
    let mut rates = first;
    for step in rest {
        rates.extend(step?);
    }
    let steps = rates.len() / loads;
    let rank = ((quantile * steps as f64 - RANK_SLACK).ceil() as usize).max(1);
    let at_rank = |load: usize| {
        let mut own: Vec<f64> = rates[load..].iter().step_by(loads).copied().collect();
        *own.select_nth_unstable_by(rank - 1, f64::total_cmp).1
    };
    Ok((0..loads).map(at_rank).collect())
}
