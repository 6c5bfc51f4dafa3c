//! One instance of a campaign, and a solver's run on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use fogcut_formats::files::create_folder;
use fogcut_formats::results::{Record, Verdict};
use fogcut_judge::judge_together;
use fogcut_solver::{Horizon, Objective, Plan, Problem, Settings, solve};

use crate::attempt::{Attempt, Attempted};
use crate::case::{Case, Staged};
use crate::names::{file_stem, run_seed};
use crate::{Brief, Contender, Host, Suite};

/// The files that are kept of a run.
pub(crate) const PLAN: &str = "plan.json";
const LOG: &str = "log.txt";

/// The steps of a trace share the time limit, but none gets less than this, in which an interpreter can start.
const LEAST_SECONDS_FOR_A_STEP: f64 = 1.0;

/// An instance on disk, with what is known of its optimum.
pub(crate) struct Prepared {
    staged: Staged,
    move_cost: f64,
    scratch: PathBuf,
    record: Record,
}

/// Which run to make.
pub(crate) struct Run<'a> {
    pub contender: &'a Contender,
    pub repeat: u32,
    pub retries: u32,
    /// The solver's plan for the instance before, if it carries that along.
    pub before: Option<&'a Path>,
}

/// The seconds for one of an instance's solves, under a suite's limit.
fn limit_for_each(staged: &Staged, time_limit: f64) -> f64 {
    (time_limit / staged.steps.len().max(1) as f64).max(LEAST_SECONDS_FOR_A_STEP).min(time_limit)
}

fn reference_settings(seconds: f64, host: &Host) -> Settings {
    let mut settings = Settings::default();
    settings.threads = Some(1);
    settings.time_limit = Duration::try_from_secs_f64(seconds).ok();
    settings.interrupt = Some(host.interrupt.clone());
    settings
}

/// The objective and the bound that fogcut finds. Claims need them even when `exact` is not among the solvers.
fn reference(problem: &Problem, settings: &Settings) -> Option<(f64, f64)> {
    let solution = solve(problem, settings).ok()?.solution?;
    Some((solution.figures.objective_value, solution.lower_bound?))
}

/// The same for a whole trace.
fn reference_in_hindsight(staged: &Staged, move_cost: f64, settings: &Settings) -> Option<(f64, f64)> {
    let mut horizon = Horizon::new(staged.problem.clone());
    for step in &staged.steps {
        horizon.push(step.rates.clone(), step.source_rates.clone()).ok()?;
    }
    let found = horizon.solve(move_cost, &[], settings).ok()?;
    (found.overloaded_steps == 0).then_some((found.objective_value, found.lower_bound))
}

impl Prepared {
    pub fn new(
        case: &Case,
        scratch: &Path,
        shared: &Record,
        known: Option<(f64, f64)>,
        host: &Host,
    ) -> Result<Self> {
        let _ = std::fs::remove_dir_all(scratch);
        let staged = case.stage(scratch)?;
        let settings = reference_settings(limit_for_each(&staged, shared.time_limit), host);
        let known = known.or_else(|| match case.load {
            None => reference(&staged.problem, &settings),
            Some(_) => reference_in_hindsight(&staged, case.move_cost, &settings),
        });
        let problem = &staged.problem;
        let mut record = shared.clone();
        record.instance.clone_from(&case.name);
        record.checksum = case.checksum(staged.site_table.as_ref())?;
        record.group.clone_from(&case.group);
        record.sites = problem.sites().len();
        record.operators = problem.application().operators().len();
        record.devices = case.recipe().and_then(|recipe| recipe.devices);
        record.seed = case.seed;
        record.tightness = case.recipe().and_then(|recipe| recipe.tightness);
        record.compute_weight = (problem.objective() == Objective::Ru).then(|| problem.compute_weight());
        record.steps = case.load.as_ref().map(|_| staged.steps.len());
        (record.best_known, record.best_bound) = known.unzip();
        Ok(Self { staged, move_cost: case.move_cost, scratch: scratch.to_owned(), record })
    }

    /// Runs one solver, and keeps its plans and logs within the campaign's `folder`.
    pub fn run(&self, suite: &Suite, run: &Run, host: &Host, folder: &Path) -> Result<Record> {
        let instance = &self.record.instance;
        let retry = if run.retries > 0 { format!("-retry-{}", run.retries) } else { String::new() };
        let files =
            format!("runs/{}/{}/{}{retry}", file_stem(instance), file_stem(&run.contender.name), run.repeat);
        let kept = folder.join(&files);
        // A campaign that was killed may have left part of this run.
        let _ = std::fs::remove_dir_all(&kept);
        create_folder(&kept)?;
        let state = tempfile::tempdir_in(&self.scratch)?;
        let brief = Brief {
            instance,
            seed: self.record.seed,
            run_seed: run_seed(instance, run.repeat),
            time_limit: suite.time_limit,
            memory_limit: suite.memory_limit,
            step: None,
            move_cost: self.move_cost,
            state: state.path(),
        };
        let mut record = self.record.clone();
        record.solver.clone_from(&run.contender.name);
        record.algorithm = run.contender.algorithm().map(|solver| solver.name().into());
        record.setup = suite.setup(run.contender);
        record.repeat = run.repeat;
        record.run_seed = Some(brief.run_seed);
        record.retries = run.retries;
        record.files = Some(files);
        let attempt = Attempt {
            contender: run.contender,
            problem: &self.staged.problem,
            file: Some(&self.staged.file),
            before: run.before,
            brief,
        };
        if self.staged.steps.is_empty() {
            keep(&attempt.run(host, &self.scratch, &mut record)?, &kept, "")?;
        } else {
            self.run_through_the_trace(&attempt, host, &kept, &mut record)?;
        }
        Ok(record)
    }

    /// Runs a solver at each step in turn, from its own last plan, until one fails.
    fn run_through_the_trace(
        &self,
        whole: &Attempt,
        host: &Host,
        kept: &Path,
        total: &mut Record,
    ) -> Result<()> {
        let time_limit = limit_for_each(&self.staged, whole.brief.time_limit);
        total.time_limit = time_limit * self.staged.steps.len() as f64;
        let mut running: Option<Plan> = None;
        total.verdict = Verdict::Feasible;
        total.objective_value = Some(0.0);
        total.own_seconds = Some(0.0);
        for (number, load) in (1..).zip(&self.staged.steps) {
            let mut problem = load.clone().applied_to(whole.problem.clone())?;
            if let Some(running) = &running {
                problem = problem.with_previous(running, self.move_cost)?;
            }
            let attempt = Attempt {
                problem: &problem,
                file: None,
                before: None,
                brief: Brief { step: Some(number), time_limit, ..whole.brief },
                ..*whole
            };
            let mut step = Record::default();
            let attempted = attempt.run(host, &self.scratch, &mut step)?;
            keep(&attempted, kept, &format!("step-{number:05}-"))?;
            if step.verdict == Verdict::Infeasible {
                step.best_known =
                    reference(&problem, &reference_settings(time_limit, host)).map(|(value, _)| value);
                judge_together(std::slice::from_mut(&mut step));
            }
            add_step(total, &step, number);
            running = attempted.counted.map(|counted| counted.plan);
            if total.verdict != Verdict::Feasible {
                break;
            }
        }
        judge_together(std::slice::from_mut(total));
        Ok(())
    }
}

fn add_step(total: &mut Record, step: &Record, number: usize) {
    let sum = |so_far: Option<f64>, more: Option<f64>| Some(so_far? + more?);
    total.objective_value = sum(total.objective_value, step.objective_value);
    total.own_seconds = sum(total.own_seconds, step.own_seconds);
    total.outside_seconds += step.outside_seconds;
    total.peak_bytes = total.peak_bytes.max(step.peak_bytes);
    total.late |= step.late;
    let cause = step.detail.as_ref().map_or(String::new(), |detail| format!(": {detail}"));
    // Plans that are each optimal need not be so together.
    if !matches!(step.verdict, Verdict::Optimal | Verdict::Feasible) {
        total.verdict = step.verdict;
        total.detail = Some(format!("at step {number}{cause}"));
    } else if step.detail.is_some() {
        total.detail.get_or_insert(format!("at step {number}{cause}"));
    }
}

/// Keeps the plan that counts, or else whatever the solver wrote, and its log.
fn keep(attempted: &Attempted, folder: &Path, prefix: &str) -> Result<()> {
    let plan = attempted.counted.as_ref().map_or(&attempted.plan_file, |counted| &counted.file);
    for (file, name) in [(plan, PLAN), (&attempted.log, LOG)] {
        if file.is_file() {
            let kept = folder.join(format!("{prefix}{name}"));
            std::fs::rename(file, &kept).with_context(|| format!("cannot write {}", kept.display()))?;
        }
    }
    Ok(())
}
