//! Scores a finished run. Nothing that a solver says of its plan is taken on trust.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use fogcut_formats::internal::{Record, Verdict};
use fogcut_formats::{explain, read_plan};
use fogcut_solver::{Problem, check};

use crate::{End, Ran};

fn last_line(log: &Path) -> Option<String> {
    let (mut file, mut tail) = (std::fs::File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(400))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail).trim().lines().last().map(str::to_owned)
}

pub(crate) fn judge(record: &mut Record, problem: &Problem, ran: &Ran, plan: &Path, log: &Path) {
    (record.outside_seconds, record.peak_bytes) = (ran.seconds, ran.bytes);
    let crash = |cause: String| {
        (Verdict::Crash, Some(last_line(log).map_or(cause.clone(), |line| format!("{cause}: {line}"))))
    };
    (record.verdict, record.detail) = match (&ran.end, read_plan(plan)) {
        (End::Time, _) => (Verdict::Timeout, None),
        (End::Memory, _) => (Verdict::Memory, None),
        (End::Crashed(cause), _) => crash(cause.clone()),
        // Saying that there is no plan may well come with a status other than 0.
        (End::Exited(status), Ok(file)) if *status == 0 || !file.has_placements() => {
            score(record, problem, &file)
        }
        (End::Exited(0), Err(_)) if !plan.exists() => crash("it wrote no plan".into()),
        (End::Exited(0), Err(error)) => {
            (Verdict::Crash, Some(format!("its plan cannot be read: {}", error.message)))
        }
        (End::Exited(status), _) => crash(format!("exit status {status}")),
    };
    if let Some(best) = [record.best_known, record.objective_value].into_iter().flatten().reduce(f64::min) {
        record.refute(best);
    }
}

fn score(
    record: &mut Record,
    problem: &Problem,
    file: &fogcut_formats::PlanFile,
) -> (Verdict, Option<String>) {
    let claims = &file.claims;
    record.own_seconds =
        claims.seconds.as_ref().and_then(|seconds| seconds.solve).filter(|&seconds| seconds >= 0.0);
    if !file.has_placements() {
        return match (claims.status.as_deref(), claims.stopped.as_deref()) {
            (Some("infeasible"), _) => (Verdict::Infeasible, None),
            (_, Some("time")) => (Verdict::Timeout, None),
            _ => (Verdict::NoPlan, claims.reason.clone()),
        };
    }
    let plan = file.plan(problem).map_err(|mismatch| mismatch.to_string());
    let found = match plan.and_then(|plan| check(problem, &plan).map_err(|error| error.message)) {
        Ok(found) => found,
        Err(fault) => return (Verdict::Illegal, Some(fault)),
    };
    if let Some(violation) = found.violations.first() {
        return (Verdict::Illegal, Some(explain::violation(problem, violation)));
    }
    (record.objective_value, record.cru, record.nru) =
        (Some(found.figures.objective_value), Some(found.figures.cru), found.figures.nru);
    record.lower_bound = claims.lower_bound;
    (if claims.status.as_deref() == Some("optimal") { Verdict::Optimal } else { Verdict::Feasible }, None)
}
