//! What a time limit allows, and whether a run kept to it.

use fogcut_formats::results::Record;

/// A solver that keeps to the limit by its own clock still has to start, read and write. It gets this factor on the
/// limit and these seconds more.
const ALLOWANCE_FACTOR: f64 = 1.1;
const ALLOWANCE_SECONDS: f64 = 0.1;
/// A late answer says more than none, so a late process gets this long before it is killed.
const SECONDS_BEFORE_A_KILL: f64 = 2.0;

/// The seconds from a process's start after which it is late.
pub fn deadline(time_limit: f64) -> f64 {
    ALLOWANCE_FACTOR * time_limit + ALLOWANCE_SECONDS
}

/// The seconds from its start after which it is killed.
pub fn killed_after(time_limit: f64) -> f64 {
    ALLOWANCE_FACTOR * time_limit + SECONDS_BEFORE_A_KILL
}

/// Whether the plan that a run is scored by came after its time was up.
pub fn has_a_late_plan(run: &Record) -> bool {
    let seconds = run.progress.last().map_or(run.outside_seconds, |&(seconds, _)| seconds);
    let steps = run.steps.unwrap_or(1) as f64;
    run.objective_value.is_some() && seconds > steps * deadline(run.time_limit / steps)
}

/// Flags a late run, and drops a time of the solver's own that cannot be true.
pub(crate) fn judge_times(run: &mut Record) {
    // Each step of a trace has an allowance of its own, and was judged by it.
    run.late |= run.steps.is_none() && run.outside_seconds > deadline(run.time_limit);
    if let Some(own) = run.own_seconds.take_if(|own| *own > run.outside_seconds) {
        remark(run, format!("it reports {own} s, but its whole process took {:.3} s", run.outside_seconds));
    }
}

/// Adds to what went wrong in a run.
pub(crate) fn remark(run: &mut Record, remark: String) {
    run.detail = Some(run.detail.take().map_or(remark.clone(), |earlier| format!("{earlier}; {remark}")));
}
