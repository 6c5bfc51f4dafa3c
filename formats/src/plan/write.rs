//! Writes an outcome as a plan file.

use std::io::{self, Write};
use std::time::Duration;

use fogcut_solver::{Outcome, Plan, Problem};

use super::{Claims, Seconds};
use crate::version;

/// How a plan came about, beyond what its [`Outcome`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Provenance {
    /// What made the plan.
    pub algorithm: String,
    /// How long the problem took to read.
    pub read_time: Option<Duration>,
}

impl Provenance {
    /// A plan by that algorithm.
    pub fn new(algorithm: impl Into<String>) -> Self {
        Self { algorithm: algorithm.into(), read_time: None }
    }
}

impl Claims {
    fn of(problem: &Problem, algorithm: &str, outcome: &Outcome) -> Self {
        let solution = outcome.solution.as_ref();
        let figures = solution.map(|solution| &solution.figures);
        let replanned = problem.previous().is_some();
        Self {
            format: Some(version::FIRST),
            algorithm: Some(algorithm.to_owned()),
            status: Some(outcome.status.name().to_owned()),
            stopped: outcome.stopped.map(|stop| stop.name().to_owned()),
            ru: figures.and_then(|figures| figures.ru),
            cru: figures.map(|figures| figures.cru),
            nru: figures.and_then(|figures| figures.nru),
            traffic: figures.map(|figures| figures.traffic),
            objective: Some(problem.objective().name().to_owned()),
            objective_value: figures.map(|figures| figures.objective_value),
            lower_bound: solution.and_then(|solution| solution.lower_bound),
            gap: solution.and_then(|solution| solution.gap),
            price: solution.and_then(|solution| solution.price),
            bandwidth: problem.bandwidth(),
            headroom: Some(problem.headroom()).filter(|&headroom| headroom > 0.0),
            moves: figures.filter(|_| replanned).map(|figures| figures.moves),
            move_cost: replanned.then(|| problem.move_cost()),
            reason: outcome.why_no_plan(problem),
            min_bandwidth: outcome.infeasibility.as_ref().and_then(|why| why.min_bandwidth),
            seconds: None,
        }
    }
}

/// Writes the outcome of solving a problem as a plan file.
///
/// # Errors
/// `out` fails.
pub fn write_plan(
    mut out: impl Write,
    problem: &Problem,
    outcome: &Outcome,
    provenance: &Provenance,
) -> io::Result<()> {
    let started = std::time::Instant::now();
    out.write_all(b"{\n")?;
    for (key, value) in serde_json::json!(Claims::of(problem, &provenance.algorithm, outcome))
        .as_object()
        .into_iter()
        .flatten()
    {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    if let Some(solution) = &outcome.solution {
        write_placements(&mut out, problem, &solution.plan)?;
        out.write_all(b",\n")?;
    }
    let times =
        [provenance.read_time, Some(outcome.solve_time), Some(outcome.check_time), Some(started.elapsed())];
    let [read, solve, check, write] = times.map(|time| time.map(|time| time.as_secs_f64()));
    writeln!(out, "  \"seconds\": {}\n}}", serde_json::json!(Seconds { read, solve, check, write }))
}

/// Writes a plan file that holds the placements and claims nothing of them.
///
/// # Errors
/// `out` fails.
pub fn write_bare_plan(mut out: impl Write, problem: &Problem, plan: &Plan) -> io::Result<()> {
    writeln!(out, "{{\n  \"format\": {},", version::FIRST)?;
    write_placements(&mut out, problem, plan)?;
    out.write_all(b"\n}\n")
}

/// Written by hand so that a million names go straight out, one placement to a line.
fn write_placements(mut out: impl Write, problem: &Problem, plan: &Plan) -> io::Result<()> {
    out.write_all(b"  \"placements\": [")?;
    let mut line = Vec::new();
    for (index, placement) in plan.placements().iter().enumerate() {
        let fog = serde_json::json!(problem.application().names(placement.cut));
        write!(line, "{}\n    {{ \"fog\": {fog}, \"sites\": [", if index == 0 { "" } else { "," })?;
        for &site in &placement.sites {
            if line.len() > 1 << 16 {
                out.write_all(&line)?;
                line.clear();
            }
            push_string(&mut line, problem.sites().name(site))?;
            line.push(b',');
        }
        line.pop();
        line.extend(b"] }");
    }
    out.write_all(&line)?;
    out.write_all(b"\n  ]")
}

/// Adds a JSON string. Few names have anything to escape.
#[inline]
fn push_string(line: &mut Vec<u8>, text: &str) -> io::Result<()> {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        return Ok(serde_json::to_writer(line, text)?);
    }
    line.push(b'"');
    line.extend_from_slice(text.as_bytes());
    line.push(b'"');
    Ok(())
}
