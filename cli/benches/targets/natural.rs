//! `exact` on a thousand natural fleets, and the slowest of them beside HiGHS and SCIP.

use std::path::Path;
use std::time::Duration;

use fogcut_benches::{PREVIOUS_PLAN, write_instance};
use fogcut_formats::files::write_atomically;
use fogcut_formats::read_plan;
use fogcut_generators::{Family, Instance, Recipe};
use fogcut_mip::{Formulation, Program};
use fogcut_solver::{Algorithm, OPTIMAL_GAP, Plan, Problem, Status, check, solve};
use fogcut_words::{show_number, show_time};

use crate::rivals::{FOGCUT, LIMIT, supervised};
use crate::{heading, row, settings};

pub const FLEETS: u64 = 1000;
const SLOWEST: usize = 50;
const FEWEST_SITES: f64 = 20.0;
const MOST_SITES: f64 = 100_000.0;
/// SCIP's tolerances are absolute for small numbers, so the objective is scaled to about this.
const OBJECTIVE_SIZE: f64 = 1e6;
/// A rival's time beyond its limit, for reading the model and writing its answer.
const GRACE: f64 = 20.0;

/// How a solver did on one fleet.
#[derive(Clone, Copy)]
struct Run {
    seconds: f64,
    is_proven: bool,
    /// By fogcut's checker; infinite without a legal plan.
    objective: f64,
}

const NO_PLAN: Run = Run { seconds: LIMIT, is_proven: false, objective: f64::INFINITY };

/// Multiples of the golden ratio spread the sizes evenly on a logarithmic scale.
fn recipe(seed: u64) -> Recipe {
    let place = (seed as f64 * (5_f64.sqrt() - 1.0) / 2.0).fract();
    let sites = FEWEST_SITES * (MOST_SITES / FEWEST_SITES).powf(place);
    Recipe::new(Family::Natural, sites.round() as usize, seed)
}

pub fn instance(seed: u64) -> (Instance, Problem) {
    let instance = recipe(seed).generate().expect("a built-in family");
    let problem = instance.posed().expect("it was generated");
    (instance, problem)
}

/// The run, and the gap that it leaves.
fn exact(problem: &Problem, seconds: f64) -> (Run, f64) {
    let mut settings = settings(Algorithm::Exact, 1);
    settings.time_limit = Some(Duration::from_secs_f64(seconds));
    let outcome = solve(problem, &settings).expect("the solve runs");
    let solution = outcome.solution.expect("a plan");
    let run = Run {
        seconds: outcome.solve_time.as_secs_f64(),
        is_proven: outcome.status == Status::Optimal,
        objective: solution.figures.objective_value,
    };
    (run, solution.gap.expect("a bound"))
}

/// Each seed with its run of at most a second and its gap, quickest first.
fn all_runs() -> Vec<(u64, Run, f64)> {
    let first = std::env::var("FOGCUT_FIRST_SEED").map_or(1, |text| text.parse().expect("a seed"));
    let run = |seed| {
        let (run, gap) = exact(&instance(seed).1, 1.0);
        (seed, run, gap)
    };
    let mut runs: Vec<_> = (first..first + FLEETS).map(run).collect();
    runs.sort_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
    runs
}

pub fn fleets() {
    let runs = all_runs();
    let time_at = |percent: usize| show_time(runs[runs.len() * percent / 100 - 1].1.seconds);
    let proven = runs.iter().filter(|(_, run, _)| run.is_proven && run.seconds <= 1.0).count();
    let worst_gap = runs.iter().map(|&(.., gap)| gap).fold(0.0, f64::max);
    heading(&["Proven within 1 s", "Worst gap at 1 s", "Median time", "90th percentile", "99th percentile"]);
    row(&[format!("{proven} of {FLEETS}"), show_number(worst_gap, 2), time_at(50), time_at(90), time_at(99)]);
}

fn legal_objective(problem: &Problem, plan: &Plan) -> f64 {
    let report = check(problem, plan).expect("a plan for this problem");
    if report.violations.is_empty() { report.figures.objective_value } else { f64::INFINITY }
}

fn highs(seed: u64, instance: &Instance, problem: &Problem, folder: &Path) -> Run {
    let input = write_instance(folder, &recipe(seed), instance).expect("written").display().to_string();
    let [output, previous] = ["plan.json", PREVIOUS_PLAN].map(|file| folder.join(file).display().to_string());
    let figures = [LIMIT, instance.headroom, problem.move_cost()].map(|figure| figure.to_string());
    let mut command = vec![FOGCUT, "solve", &input, "--algorithm", "highs-cuts", "--output", &output];
    command.extend(["--threads", "1", "--time-limit", &figures[0], "--headroom", &figures[1]]);
    if instance.replanning.is_some() {
        command.extend(["--from", &previous, "--move-cost", &figures[2]]);
    }
    let ran = supervised(&command, LIMIT + GRACE, folder);
    let Ok(file) = read_plan(&output) else {
        let log = std::fs::read_to_string(folder.join("log")).unwrap_or_default();
        eprintln!("HiGHS gave no plan for seed {seed} in {}: {log}", show_time(ran.seconds));
        return NO_PLAN;
    };
    Run {
        objective: file.plan(problem).map_or(f64::INFINITY, |plan| legal_objective(problem, &plan)),
        is_proven: file.claims.status.as_deref() == Some("optimal"),
        seconds: file.claims.seconds.and_then(|seconds| seconds.solve).expect("a time"),
    }
}

fn scip(problem: &Problem, optimum: f64, folder: &Path) -> Run {
    let mut program = Program::new(problem, Formulation::ByCuts).expect("a frontier");
    program.scale_costs(OBJECTIVE_SIZE / optimum);
    let [input, output] = ["model.mps", "answer.json"].map(|file| folder.join(file).display().to_string());
    write_atomically(&input, |out| program.write_mps(out)).expect("written");
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/solvers/scip_mps.py");
    let ran = supervised(&[&python, script, &input, &output, &LIMIT.to_string()], LIMIT + GRACE, folder);
    let Ok(text) = std::fs::read_to_string(&output) else {
        assert!(ran.seconds >= LIMIT, "SCIP failed: {:?}", std::fs::read_to_string(folder.join("log")));
        return NO_PLAN;
    };
    let answer: serde_json::Value = serde_json::from_str(&text).expect("JSON");
    let values =
        program.column_names().into_iter().map(|name| answer["values"][name].as_f64().unwrap_or(0.0));
    let plan = program.plan(&values.collect::<Vec<_>>());
    let objective = plan.map_or(f64::INFINITY, |plan| legal_objective(problem, &plan));
    let is_proven = answer["proven"] == true && objective.is_finite();
    Run { seconds: answer["seconds"].as_f64().expect("a time"), is_proven, objective }
}

/// The time to a proof, or how far the plan is above `exact`'s.
fn cell(run: Run, exact: Run) -> String {
    let excess = run.objective / exact.objective - 1.0;
    let above = if excess.abs() > OPTIMAL_GAP { format!(", {excess:+.1e}") } else { String::new() };
    match (run.is_proven, run.objective.is_finite()) {
        (_, false) => "no plan".into(),
        (true, true) => show_time(run.seconds) + &above,
        (false, true) => format!("no proof{above}"),
    }
}

pub fn beside_rivals() {
    let mut sooner = 0;
    let mut better = 0;
    heading(&["Seed", "Sites", "`exact`", "HiGHS", "SCIP"]);
    for (seed, ..) in all_runs().into_iter().rev().take(SLOWEST) {
        let (instance, problem) = instance(seed);
        let folder = tempfile::tempdir().expect("a scratch folder");
        let (ours, _) = exact(&problem, LIMIT);
        let rivals =
            [highs(seed, &instance, &problem, folder.path()), scip(&problem, ours.objective, folder.path())];
        let is_sooner = |rival: &Run| rival.is_proven && (!ours.is_proven || rival.seconds < ours.seconds);
        let is_better = |rival: &Run| rival.objective < ours.objective * (1.0 - OPTIMAL_GAP);
        sooner += usize::from(rivals.iter().any(is_sooner));
        better += usize::from(rivals.iter().any(is_better));
        let sites = problem.sites().len().to_string();
        row(&[seed.to_string(), sites, cell(ours, ours), cell(rivals[0], ours), cell(rivals[1], ours)]);
    }
    println!("\nOf {SLOWEST}, a rival proved {sooner} sooner, and had a better legal plan for {better}.");
}
