//! Each site's highest load in a trace.

use super::Trace;
use crate::Error;

/// Keeps a rank that should be whole, such as 0.07 × 100, from being rounded up for its last bit.
const RANK_SLACK: f64 = 1e-9;

impl Trace {
    /// Reads the steps that are left, and gives each site's highest rate.
    ///
    /// With a `quantile` below 1, it is instead the least of the site's rates that this part of them do not exceed.
    /// That needs all of them in memory.
    ///
    /// # Errors
    /// The quantile is not above 0 and at most 1, a step cannot be read, or there are none.
    pub fn peaks(&mut self, quantile: f64) -> Result<Vec<f64>, Error> {
        if !(quantile > 0.0 && quantile <= 1.0) {
            return Err(Error::new(
                self.path(),
                format!("the quantile is {quantile}, but must be above 0 and at most 1"),
            ));
        }
        let first = self
            .next()
            .unwrap_or_else(|| Err(Error::new(self.path(), "there are no steps below the header")))?;
        if quantile == 1.0 {
            let mut peaks = first.rates;
            for step in self {
                peaks.iter_mut().zip(step?.rates).for_each(|(peak, rate)| *peak = peak.max(rate));
            }
            return Ok(peaks);
        }
        let sites = first.rates.len();
        let mut rates = first.rates;
        for step in self {
            rates.extend(step?.rates);
        }
        let steps = rates.len() / sites;
        let rank = ((quantile * steps as f64 - RANK_SLACK).ceil() as usize).max(1);
        let at_rank = |site: usize| {
            let mut own: Vec<f64> = rates[site..].iter().step_by(sites).copied().collect();
            *own.select_nth_unstable_by(rank - 1, f64::total_cmp).1
        };
        Ok((0..sites).map(at_rank).collect())
    }
}
