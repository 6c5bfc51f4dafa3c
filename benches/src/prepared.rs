//! One instance of a campaign, and a solver's run on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fogcut_formats::files::{create_folder, write_atomically};
use fogcut_formats::results::Record;
use fogcut_formats::{export, read_problem};
use fogcut_judge::judge;
use fogcut_solver::{Problem, Settings, frontier, site_options, solve};

use crate::contender::{Arguments, Kind};
use crate::suite::{Case, Origin};
use crate::{Contender, FunctionRun, Host, Job, Ran, Suite, write_instance};

/// What a solver that carries its plan along starts from.
const EMPTY_PLAN: &str = r#"{"placements": []}"#;

/// An instance on disk, with what is known of its optimum.
pub(crate) struct Prepared {
    problem: Problem,
    file: PathBuf,
    scratch: PathBuf,
    record: Record,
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
        create_folder(scratch)?;
        let (problem, file, site_table, devices) = match &case.origin {
            Origin::File(path) => {
                let read = read_problem(path)?;
                (read.problem, std::path::absolute(path)?, read.site_table, None)
            }
            Origin::Generated(recipe) => {
                let instance = recipe.generate()?;
                let file = write_instance(scratch, recipe, &instance)?;
                (instance.problem, file, None, recipe.devices)
            }
        };
        // Claims need a reference even when `exact` is not among the solvers.
        let (best_known, best_bound) = known
            .or_else(|| {
                let mut settings = Settings::default();
                (settings.threads, settings.time_limit) =
                    (Some(1), Duration::try_from_secs_f64(shared.time_limit).ok());
                settings.interrupt = Some(host.interrupt.clone());
                let solution = solve(&problem, &settings).ok()?.solution?;
                Some((solution.figures.objective_value, solution.lower_bound?))
            })
            .unzip();
        let mut record = shared.clone();
        record.instance.clone_from(&case.name);
        record.checksum = case.checksum(site_table)?;
        record.group.clone_from(&case.group);
        record.sites = problem.sites().len();
        record.operators = problem.application().operators().len();
        record.devices = devices;
        record.seed = case.seed;
        record.best_known = best_known;
        record.best_bound = best_bound;
        Ok(Self { problem, file, scratch: scratch.to_owned(), record })
    }

    /// Runs one solver. A stateful one's legal plan is copied to `kept`, for its next instance.
    pub fn run(
        &self,
        suite: &Suite,
        contender: &Contender,
        host: &Host,
        before: Option<&PathBuf>,
        kept: &Path,
    ) -> Result<Record> {
        // Each run gets files of its own, which no earlier run can have changed.
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let [json, plan, previous, log] =
            ["problem.json", "plan.json", "previous.json", "log"].map(|name| folder.path().join(name));
        let is_outside = matches!(contender.kind, Kind::Outside(_));
        if is_outside {
            // A graph too wide for its cuts to be listed can still be solved from its operators.
            write_atomically(&json, |out| {
                if self.problem.is_plain() {
                    export::write_json(out, &self.problem, &frontier(&self.problem).unwrap_or_default())
                } else {
                    export::write_json_with_options(
                        out,
                        &self.problem,
                        site_options(&self.problem).ok().as_ref(),
                    )
                }
            })?;
        }
        match before {
            Some(before) => std::fs::copy(before, &previous).map(drop)?,
            None => std::fs::write(&previous, EMPTY_PLAN)?,
        }
        let problem = if is_outside { &json } else { &self.file };
        let arguments = Arguments {
            problem,
            plan: &plan,
            previous: &previous,
            seed: self.record.seed,
            time_limit: suite.time_limit,
            memory_limit: suite.memory_limit,
        };
        // A solver that keeps to the limit by its own clock still has to start, read and write.
        let seconds = 1.1 * suite.time_limit + 2.0;
        let command = contender.command(&host.fogcut, &arguments);
        let job = Job { command, seconds, bytes: suite.memory_limit, log: log.clone() };
        let ran = self.execute(contender, &job, &arguments, host)?;
        ensure!(!host.is_cancelled(), "the campaign was interrupted");

        let mut record = self.record.clone();
        record.solver.clone_from(&contender.name);
        record.algorithm = contender.algorithm().map(String::from);
        record.setup = suite.setup(contender);
        record.outside_seconds = ran.seconds;
        record.peak_bytes = ran.bytes;
        judge(&mut record, &self.problem, &ran.end, &plan, &log);
        if contender.is_stateful() && record.objective_value.is_some() {
            write_atomically(kept, |out| out.write_all(&std::fs::read(&plan)?))?;
        }
        Ok(record)
    }

    fn execute(&self, contender: &Contender, job: &Job, arguments: &Arguments, host: &Host) -> Result<Ran> {
        if !matches!(contender.kind, Kind::Function { .. }) {
            return job.run(host);
        }
        let run_function = host.run_function.context("this program has no functions to run")?;
        run_function(&FunctionRun {
            solver: &contender.name,
            instance: &self.record.instance,
            problem: &self.problem,
            seed: arguments.seed,
            time_limit: arguments.time_limit,
            plan: arguments.plan,
            previous: arguments.previous,
            job,
        })
    }
}
