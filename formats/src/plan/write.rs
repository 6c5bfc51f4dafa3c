//! Writes an outcome as a plan file.

use std::io::{self, Write};
use std::time::Duration;

use fogcut_solver::{Baseline, Cut, Error, Outcome, Plan, Problem};
use hashbrown::HashMap;

use super::{Claims, RegionUse, Seconds, UnfitEntry};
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
        let cost = figures.and_then(|figures| figures.cost);
        let cost_of = |baseline: fn(&Problem) -> Result<Baseline, Error>| {
            cost.and_then(|_| baseline(problem).ok()?.figures.cost)
        };
        let unfit = outcome.infeasibility.as_ref().map(|why| &why.sites).filter(|sites| !sites.is_empty());
        Self {
            format: Some(version::FIRST),
            algorithm: Some(algorithm.to_owned()),
            status: Some(outcome.status.name().to_owned()),
            stopped: outcome.stopped.map(|stop| stop.name().to_owned()),
            ru: figures.and_then(|figures| figures.ru),
            cru: figures.map(|figures| figures.cru),
            nru: figures.and_then(|figures| figures.nru),
            traffic: figures.map(|figures| figures.traffic),
            cost,
            all_cloud_cost: cost_of(Baseline::all_cloud),
            all_at_site_cost: cost_of(Baseline::all_at_the_site),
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
            max_cuts: problem.max_cuts(),
            min_cuts: outcome.infeasibility.as_ref().and_then(|why| why.min_cuts),
            regions: Some(RegionUse::all(problem, outcome)).filter(|regions| !regions.is_empty()),
            unfit_sites: unfit.map(|sites| sites.iter().map(|site| UnfitEntry::of(problem, site)).collect()),
            seconds: None,
        }
    }
}

/// What a plan file would say of an outcome, beside its placements.
pub fn claims_of(problem: &Problem, algorithm: &str, outcome: &Outcome) -> Claims {
    let solve = Some(outcome.solve_time.as_secs_f64());
    let check = Some(outcome.check_time.as_secs_f64());
    Claims {
        seconds: Some(Seconds { solve, check, ..Seconds::default() }),
        ..Claims::of(problem, algorithm, outcome)
    }
}

/// A plan file from which [`PlanFile::previous`](crate::PlanFile::previous) gives a problem's previous cuts again.
pub fn previous_as_json(problem: &Problem) -> Option<String> {
    /// No operator has this name, so it stands for a cut that the application no longer has.
    const GONE: &str = "";
    let previous = problem.previous()?;
    let application = problem.application();
    let mut sites_of = HashMap::<_, Vec<&str>>::new();
    for site in 0..problem.sites().len() {
        let cut = previous.cut(site);
        let is_new = cut.is_none() && !previous.is_move(site, application.smallest_cut());
        if !is_new {
            sites_of.entry(cut).or_default().push(problem.sites().name(site));
        }
    }
    let mut placements: Vec<_> = sites_of.into_iter().collect();
    placements.sort_by_key(|(_, sites)| sites[0]);
    let placement = |(cut, sites): (Option<&Cut>, Vec<&str>)| serde_json::json!({ "fog": cut.map_or(vec![GONE], |cut| application.names(cut)), "sites": sites });
    Some(
        serde_json::json!({ "placements": Vec::from_iter(placements.into_iter().map(placement)) })
            .to_string(),
    )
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

/// Written by hand so that a million names are read once, in their order. Each placement takes a line.
fn write_placements(mut out: impl Write, problem: &Problem, plan: &Plan) -> io::Result<()> {
    let mut lists = vec![Vec::new(); plan.cuts().len()];
    for (site, &choice) in plan.choices().iter().enumerate() {
        push_string(&mut lists[choice as usize], problem.sites().name(site))?;
    }
    let mut placements: Vec<_> = plan.cuts().iter().zip(lists).filter(|(_, list)| !list.is_empty()).collect();
    placements.sort_by_cached_key(|(cut, _)| cut.operators().count());

    out.write_all(b"  \"placements\": [")?;
    for (index, (cut, mut list)) in placements.into_iter().enumerate() {
        let fog = serde_json::json!(problem.application().names(cut));
        write!(out, "{}\n    {{ \"fog\": {fog}, \"sites\": [", if index == 0 { "" } else { "," })?;
        list.pop();
        out.write_all(&list)?;
        out.write_all(b"] }")?;
    }
    out.write_all(b"\n  ]")
}

/// Adds a JSON string and a comma. Few names have anything to escape.
#[inline(always)]
fn push_string(list: &mut Vec<u8>, text: &str) -> io::Result<()> {
    const IS_ESCAPED: [bool; 256] = {
        let mut table = [false; 256];
        table.split_at_mut(b' ' as usize).0.copy_from_slice(&[true; b' ' as usize]);
        table[b'"' as usize] = true;
        table[b'\\' as usize] = true;
        table
    };
    if text.bytes().any(|byte| IS_ESCAPED[usize::from(byte)]) {
        serde_json::to_writer(&mut *list, text)?;
        list.push(b',');
        return Ok(());
    }
    list.push(b'"');
    list.extend_from_slice(text.as_bytes());
    list.extend_from_slice(b"\",");
    Ok(())
}
