//! Claims that a known plan refutes.

use std::collections::HashMap;

use fogcut_formats::results::{Record, Verdict};
use fogcut_solver::OPTIMAL_GAP;

use crate::clock::judge_times;

/// How far a claim may be above a known plan. The extra thousandth is for the rounding of the two sums.
const TOLERANCE: f64 = 1.001 * OPTIMAL_GAP;

/// Tests each run's claims against all runs on its instance, and gives each instance's best objective.
pub fn judge_together(runs: &mut [Record]) -> HashMap<String, f64> {
    let mut best: HashMap<String, f64> = HashMap::new();
    for run in &*runs {
        if let Some(value) = best_of(run) {
            let least = best.entry(run.instance.clone()).or_insert(value);
            *least = least.min(value);
        }
    }
    for run in runs {
        // The first release judged no times.
        judge_times(run);
        if let Some(&best) = best.get(&run.instance) {
            refute(run, best);
        }
    }
    best
}

/// The best objective that this record alone knows of.
pub(crate) fn best_of(run: &Record) -> Option<f64> {
    run.objective_value.into_iter().chain(run.best_known).reduce(f64::min)
}

/// Marks the run as a false claim if a legal plan of objective `best` refutes it.
pub(crate) fn refute(run: &mut Record, best: f64) {
    if let Some(claim) = false_claim(run, best).filter(|_| !run.verdict.is_fault()) {
        run.verdict = Verdict::FalseClaim;
        run.detail = Some(format!("it claims {claim}, but a plan of {best} is known"));
    }
}

fn false_claim(run: &Record, best: f64) -> Option<String> {
    let is_above = |value: &f64| value - best > TOLERANCE * value;
    if run.verdict == Verdict::Infeasible {
        return Some("that there is no plan".to_owned());
    }
    let optimum = run.objective_value.filter(|_| run.verdict == Verdict::Optimal);
    if let Some(value) = optimum.filter(is_above) {
        return Some(format!("that {value} is optimal"));
    }
    run.lower_bound.filter(is_above).map(|bound| format!("a lower bound of {bound}"))
}
