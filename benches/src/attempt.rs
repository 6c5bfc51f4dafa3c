//! One process of one solver, on one problem.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fogcut_formats::files::{create_folder, write_atomically};
use fogcut_formats::results::Record;
use fogcut_formats::{export, write_bare_plan};
use fogcut_judge::{Counted, Evidence, deadline, judge, killed_after};
use fogcut_solver::{Previous, Problem, frontier, site_options};
use tempfile::TempDir;

use crate::contender::{Arguments, Kind};
use crate::follow::Follow;
use crate::{Brief, Contender, FunctionRun, Host, Job, Ran};

/// What a solver that carries its plan along starts from.
const EMPTY_PLAN: &str = r#"{"placements": []}"#;

pub(crate) struct Attempt<'a> {
    pub contender: &'a Contender,
    pub problem: &'a Problem,
    /// The problem's own file, if it has one. A built-in solver reads that.
    pub file: Option<&'a Path>,
    /// The solver's plan for the instance before. Without one, `{previous}` is what the problem's own fleet runs.
    pub before: Option<&'a Path>,
    pub brief: Brief<'a>,
}

/// An attempt's files, which are deleted with this, and the plan that counts.
pub(crate) struct Attempted {
    _folder: TempDir,
    pub plan_file: PathBuf,
    pub log: PathBuf,
    pub counted: Option<Counted>,
}

/// Writes a problem as an outside solver gets it. A graph too wide for its cuts to be listed can still be solved from its
/// operators.
pub(crate) fn write_for_a_solver(out: impl Write, problem: &Problem) -> io::Result<()> {
    if problem.is_plain() {
        export::write_json(out, problem, &frontier(problem).unwrap_or_default())
    } else {
        export::write_json_with_options(out, problem, site_options(problem).ok().as_ref())
    }
}

impl Attempt<'_> {
    /// Runs it in a new folder within `scratch`, and fills in the record's verdict and figures.
    pub fn run(&self, host: &Host, scratch: &Path, record: &mut Record) -> Result<Attempted> {
        // Each attempt gets files of its own, which no earlier one can have changed.
        let folder = tempfile::tempdir_in(scratch)?;
        let [json, plan, previous, log, copies] =
            ["problem.json", "plan.json", "previous.json", "log", ".reported"]
                .map(|name| folder.path().join(name));
        let problem = self.problem_file(&json)?;
        match (self.before, self.problem.previous().and_then(Previous::plan)) {
            (Some(before), _) => std::fs::copy(before, &previous).map(drop)?,
            (None, Some(running)) => {
                write_atomically(&previous, |out| write_bare_plan(out, self.problem, &running))?
            }
            (None, None) => std::fs::write(&previous, EMPTY_PLAN)?,
        }
        create_folder(&copies)?;
        let arguments = Arguments { problem, plan: &plan, previous: &previous, brief: self.brief };
        // JSON has no infinity.
        let finite = |seconds: f64| seconds.min(f64::MAX);
        let follow = Follow { plan: plan.clone(), copies, deadline: finite(deadline(self.brief.time_limit)) };
        let job = Job {
            command: self.contender.command(&host.fogcut, &arguments),
            seconds: finite(killed_after(self.brief.time_limit)),
            bytes: self.brief.memory_limit,
            log: log.clone(),
            // A built-in solver writes only once.
            follow: self.contender.algorithm().is_none().then_some(follow),
        };
        let ran = self.execute(&job, &arguments, host)?;
        ensure!(!host.is_cancelled(), "interrupted");

        record.time_limit = self.brief.time_limit;
        record.outside_seconds = ran.seconds;
        record.peak_bytes = ran.bytes;
        let evidence = Evidence { end: &ran.end, plan: &plan, reported: &ran.reported, log: &log };
        let counted = judge(record, self.problem, &evidence);
        Ok(Attempted { _folder: folder, plan_file: plan, log, counted })
    }

    /// The file that the solver is to read, which is written to `json` unless there is one.
    fn problem_file<'a>(&'a self, json: &'a Path) -> io::Result<&'a Path> {
        match (&self.contender.kind, self.file) {
            (Kind::BuiltIn { .. }, Some(file)) => return Ok(file),
            (Kind::Function { .. }, _) => {}
            _ if self.brief.step.is_some() => {
                write_atomically(json, |out| export::write_step_json(out, self.problem))?
            }
            _ => write_atomically(json, |out| write_for_a_solver(out, self.problem))?,
        }
        Ok(json)
    }

    fn execute(&self, job: &Job, arguments: &Arguments, host: &Host) -> Result<Ran> {
        if !matches!(self.contender.kind, Kind::Function { .. }) {
            return job.run(host);
        }
        let run_function = host.run_function.context("this program has no functions to run")?;
        run_function(&FunctionRun {
            solver: &self.contender.name,
            problem: self.problem,
            brief: self.brief,
            plan: arguments.plan,
            previous: arguments.previous,
            job,
        })
    }
}
