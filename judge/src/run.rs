//! Scores one finished run, from how its process ended and the plans that it wrote.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use fogcut_formats::results::{Record, Verdict};
use fogcut_formats::{Claims, PlanFile, read_plan};
use fogcut_solver::{Figures, Plan, Problem, Status, Stop, check};
use serde::{Deserialize, Serialize};

use crate::claims::{best_of, refute};
use crate::clock::{deadline, judge_times, remark};

/// How much of the end of a log is searched for its last line.
const TAIL_BYTES: u64 = 400;

/// How a solver's process ended.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub enum End {
    /// By itself, with this exit status.
    Exited(i32),
    /// By a signal, or it could not be started.
    Crashed(String),
    /// It was killed at its time limit.
    Time,
    /// It was killed at its memory limit.
    Memory,
}

/// A copy of the plan file, as it was while the solver ran.
#[derive(Debug, Deserialize, Serialize)]
pub struct Reported {
    /// From the solver's start until it was seen.
    pub seconds: f64,
    /// The copy.
    pub file: PathBuf,
}

/// What a run left behind.
pub struct Evidence<'a> {
    /// How it ended.
    pub end: &'a End,
    /// Its plan file.
    pub plan: &'a Path,
    /// That file's versions, oldest first.
    pub reported: &'a [Reported],
    /// What it printed.
    pub log: &'a Path,
}

/// The legal plan that a run is scored by.
pub struct Counted {
    /// The plan.
    pub plan: Plan,
    /// The file that it is from.
    pub file: PathBuf,
    figures: Figures,
    claims: Claims,
}

/// A verdict, and what went wrong.
type Finding = (Verdict, Option<String>);

/// Fills in the verdict and figures of a record that has its time limit and its time from outside.
///
/// A run's best plan by the [`deadline`] counts. If it had none by then, the plan that it ends with counts, and is late.
pub fn judge(record: &mut Record, problem: &Problem, evidence: &Evidence) -> Option<Counted> {
    let Reports { best, faults } = check_reports(record, problem, evidence.reported);
    let last = last_word(record, problem, evidence);
    let is_in_time = record.outside_seconds <= deadline(record.time_limit);
    let counted = match (last, best) {
        (Ok(last), Some(best)) => {
            let difference = last.figures.objective_value - best.figures.objective_value;
            Ok(if difference == 0.0 || (is_in_time && difference < 0.0) { last } else { best })
        }
        (Err((Verdict::Timeout | Verdict::NoPlan, _)), Some(best)) => Ok(best),
        // What it does once its time is up is of no account. A fault before that is the solver's to mend.
        (Err(_), Some(best)) if !is_in_time => Ok(best),
        (Err((Verdict::Timeout, _)), None) if !faults.is_empty() => {
            Err((Verdict::Illegal, faults.first().cloned()))
        }
        (last, _) => last,
    };
    match &counted {
        Ok(counted) => {
            score(record, counted);
            if let Some(first) = faults.first() {
                remark(
                    record,
                    format!("{} of the plans that it reported did not count: {first}", faults.len()),
                );
            }
        }
        Err(finding) => {
            (record.verdict, record.detail) = finding.clone();
            record.progress.clear();
        }
    }
    judge_times(record);
    if let Some(best) = best_of(record) {
        refute(record, best);
    }
    counted.ok()
}

/// What the plans that came in time amount to.
#[derive(Default)]
struct Reports {
    best: Option<Counted>,
    /// Why each illegal one is so.
    faults: Vec<String>,
}

/// It also fills in the record's progress.
fn check_reports(record: &mut Record, problem: &Problem, reported: &[Reported]) -> Reports {
    let mut reports = Reports::default();
    for each in reported.iter().filter(|each| each.seconds <= deadline(record.time_limit)) {
        // A file that cannot be read was seen half written.
        let Some(file) = read_plan(&each.file).ok().filter(PlanFile::has_placements) else { continue };
        match legal(problem, file, &each.file) {
            Ok(found) => {
                let value = found.figures.objective_value;
                let so_far = reports.best.as_ref().map_or(f64::INFINITY, |best| best.figures.objective_value);
                record.progress.extend((value < so_far).then_some((each.seconds, value)));
                // The same plan may come again with a better bound.
                if value <= so_far {
                    reports.best = Some(found);
                }
            }
            Err(fault) => reports.faults.push(fault),
        }
    }
    reports
}

/// The legal plan that a run ended with, or else why there is none. It also fills in the solver's own time.
fn last_word(record: &mut Record, problem: &Problem, evidence: &Evidence) -> Result<Counted, Finding> {
    let Evidence { end, plan, log, .. } = *evidence;
    let file = match (end, read_plan(plan)) {
        (End::Time, _) => Err((Verdict::Timeout, None)),
        (End::Memory, _) => Err((Verdict::Memory, None)),
        (End::Crashed(cause), _) => Err(crash(cause, log)),
        // Saying that there is no plan may well come with a status other than 0.
        (End::Exited(status), Ok(file)) if *status == 0 || !file.has_placements() => Ok(file),
        (End::Exited(0), Err(_)) if !plan.exists() => Err(crash("it wrote no plan", log)),
        (End::Exited(0), Err(error)) => {
            Err((Verdict::Crash, Some(format!("its plan cannot be read: {}", error.message))))
        }
        (End::Exited(status), _) => Err(crash(&format!("exit status {status}"), log)),
    }?;
    let own_seconds = file.claims.seconds.as_ref().and_then(|seconds| seconds.solve);
    record.own_seconds = own_seconds.filter(|&seconds| seconds >= 0.0);
    if !file.has_placements() {
        return Err(without_plan(&file.claims));
    }
    legal(problem, file, plan).map_err(|fault| (Verdict::Illegal, Some(fault)))
}

fn crash(cause: &str, log: &Path) -> Finding {
    let detail = last_line(log).map_or_else(|| cause.to_owned(), |line| format!("{cause}: {line}"));
    (Verdict::Crash, Some(detail))
}

fn last_line(log: &Path) -> Option<String> {
    let mut file = File::open(log).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail).trim().lines().last().map(str::to_owned)
}

fn score(record: &mut Record, Counted { figures, claims, .. }: &Counted) {
    record.verdict = if claims.has_status(Status::Optimal) { Verdict::Optimal } else { Verdict::Feasible };
    record.objective_value = Some(figures.objective_value);
    record.cru = Some(figures.cru);
    record.nru = figures.nru;
    record.lower_bound = claims.lower_bound;
    if record.progress.last().is_none_or(|&(_, so_far)| figures.objective_value < so_far) {
        record.progress.push((record.outside_seconds, figures.objective_value));
    }
}

fn without_plan(claims: &Claims) -> Finding {
    if claims.has_status(Status::Infeasible) {
        (Verdict::Infeasible, None)
    } else if claims.stopped.as_deref() == Some(Stop::Time.name()) {
        (Verdict::Timeout, None)
    } else {
        (Verdict::NoPlan, claims.reason.clone())
    }
}

/// The plan with its figures by the checker, or else the first rule that it breaks.
fn legal(problem: &Problem, file: PlanFile, path: &Path) -> Result<Counted, String> {
    let plan = file.plan(problem).map_err(|mismatch| mismatch.to_string())?;
    let found = check(problem, &plan).map_err(|error| error.message)?;
    match found.violations.first() {
        Some(violation) => Err(violation.describe(problem)),
        None => Ok(Counted { plan, file: path.to_owned(), figures: found.figures, claims: file.claims }),
    }
}
