//! Suites, and campaigns on them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use fogcut_benches::{Brief, Contender, Event, FunctionRun, Host, Job, Part, Ran, run_campaign};
use fogcut_formats::ProblemFile;
use fogcut_formats::suite::REPEATS;
use fogcut_formats::units::Dimension;
use fogcut_judge::Shard;
use fogcut_reports::Campaign;
use pyo3::prelude::*;
use serde_json::json;

use crate::answer::Answer;
use crate::errors::{Result, invalid};
use crate::problem::Problem;
use crate::replay::{Columns, Read};
use crate::settings::Quantity;
use crate::work::{Caller, in_background};

#[pyclass(frozen, module = "_fogcut.native")]
pub struct Suite(Arc<fogcut_benches::Suite>);

/// A solver's name, and what it is.
#[derive(FromPyObject)]
enum Entrant {
    /// A built-in algorithm or a command.
    Named(String, String),
    /// A Python function's description, and whether it takes its plan for the instance before.
    Function(String, String, bool),
}

/// The keywords of `fogcut.bench`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Keywords {
    suite: String,
    output: PathBuf,
    entrants: Vec<Entrant>,
    only: Option<Vec<String>>,
    groups: Vec<String>,
    repeats: Option<i64>,
    retry: bool,
    shard: String,
    time_limit: Option<Quantity>,
    command_line: Vec<OsString>,
    /// Runs one function, and gives the JSON of [`supervise_fork`].
    run_function: Py<PyAny>,
    /// It is given the JSON of each run as that ends.
    on_run: Py<PyAny>,
}

#[pymethods]
impl Suite {
    #[new]
    fn new(py: Python, name: String) -> Result<Self> {
        in_background(py, move |_| Ok(Self(fogcut_benches::Suite::open(&name)?.into())))
    }

    fn listed(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.0.listed()?)?)
    }

    fn problem(&self, py: Python, name: String) -> Result<Problem> {
        let suite = self.0.clone();
        in_background(py, move |_| Ok(suite.problem(&name)?.into()))
    }

    fn trace<'py>(&self, py: Python<'py>, name: String) -> Result<Read<'py>> {
        let suite = self.0.clone();
        Ok(Columns::of(in_background(py, move |_| Ok(suite.steps(&name)?))?).into_read(py, Vec::new()))
    }

    /// Runs what the output folder does not hold yet, and reports on all that it holds.
    #[staticmethod]
    fn bench(py: Python, keywords: Keywords) -> Result<Answer> {
        in_background(py, move |caller| keywords.run(caller))
    }
}

impl Entrant {
    fn contender(self) -> Result<Contender> {
        let contender = match self {
            Self::Named(name, what) => Contender::named(&name, &what).map_err(invalid)?,
            Self::Function(name, description, is_stateful) => {
                Contender::function(name, description, is_stateful)
            }
        };
        contender.obstacle().map_or(Ok(contender), |obstacle| Err(obstacle.into()))
    }
}

impl Keywords {
    fn run(self, caller: &Caller) -> Result<Answer> {
        let shard: Shard = self.shard.parse().map_err(invalid)?;
        let mut suite = fogcut_benches::Suite::open(&self.suite)?;
        suite.keep_groups(&self.groups)?;
        let entered = self.entrants.into_iter().map(Entrant::contender).collect::<Result<_>>()?;
        let skipped = suite.enter(self.only.as_deref(), entered)?;
        if let Some(repeats) = self.repeats {
            let repeats = u32::try_from(repeats).ok().filter(|repeats| REPEATS.contains(repeats));
            suite.repeats =
                repeats.ok_or_else(|| invalid(format!("repeats must be from 1 to {}", REPEATS.end())))?;
        }
        if let Some(limit) = self.time_limit {
            suite.time_limit = limit.parsed("time_limit", fogcut::positive(Dimension::Time))?;
        }

        let run_function = Arc::new(self.run_function);
        let run_function = |run: &FunctionRun| ask_to_run(caller, run_function.clone(), run);
        let host = Host {
            fogcut: self.command_line,
            interrupt: caller.interrupt.clone(),
            run_function: Some(&run_function),
        };
        let on_run = Arc::new(self.on_run);
        run_campaign(&suite, Part { shard, retries_failures: self.retry }, &self.output, &host, |event| {
            if let Event::Finished(record) = event {
                let (on_run, record) = (on_run.clone(), json!(record).to_string());
                // If it raises, the campaign is interrupted.
                let _ = caller.call(move |py| on_run.call1(py, (record,)).map(drop));
            }
        })?;

        let campaign = Campaign::read(std::slice::from_ref(&self.output))?;
        if shard.count == 1 {
            campaign.write(&self.output)?;
        }
        let answer = Answer::new(&json!({ "runs": campaign.runs() }), fogcut::table(&campaign.summary()))?;
        Ok(answer.report(Some(campaign.report())).warnings(skipped).warnings(&campaign.warnings))
    }
}

fn ask_to_run(caller: &Caller, run_function: Arc<Py<PyAny>>, run: &FunctionRun) -> anyhow::Result<Ran> {
    let problem = Problem::from(ProblemFile::of(run.problem.clone(), Some(run.brief.instance.into())));
    let files = (run.plan.to_owned(), run.previous.to_owned(), run.job.log.clone());
    let job = serde_json::to_string(run.job)?;
    let Brief { instance, seed, run_seed, time_limit, .. } = run.brief;
    let told = json!({ "instance": instance, "seed": seed, "run_seed": run_seed, "time_limit": time_limit });
    let arguments = (run.solver.to_owned(), problem, told.to_string(), files, job);
    let ran: String = caller.call(move |py| run_function.call1(py, arguments)?.extract(py))?;
    anyhow::ensure!(!ran.is_empty(), "the supervisor of a run failed");
    Ok(serde_json::from_str(&ran)?)
}

/// Calls `fork`, which gives a child's process id, and holds that child to a job's limits. It is for a process that
/// was forked for nothing else.
#[pyfunction]
pub fn supervise_fork(job: &str, fork: &Bound<PyAny>) -> Result<String> {
    let job: Job = serde_json::from_str(job)?;
    Ok(serde_json::to_string(&job.supervise_fork(|| Ok(fork.call0()?.extract()?))?)?)
}
