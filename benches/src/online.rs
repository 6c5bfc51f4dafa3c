//! An outside command as an online algorithm: it is started anew for each step of a replay.

use anyhow::{Result, bail, ensure};
use fogcut_formats::read_plan;
use fogcut_formats::results::{Record, Verdict};
use fogcut_solver::{Error, Problem, Proposal, Settings};
use tempfile::TempDir;

use crate::attempt::Attempt;
use crate::{Brief, Contender, Host};

/// What all commands of one replay share.
pub struct Stage<'a> {
    /// The program that runs them.
    pub host: Host<'a>,
    /// The problem's name.
    pub instance: String,
    /// The seed for their random choices.
    pub run_seed: u64,
}

/// A command at one move cost, with what it carries from step to step.
pub(crate) struct OnlineCommand<'a> {
    contender: &'a Contender,
    stage: &'a Stage<'a>,
    move_cost: f64,
    scratch: TempDir,
    state: TempDir,
    steps: usize,
    /// The steps at which it ran well past the time limit.
    pub late_steps: usize,
}

impl<'a> OnlineCommand<'a> {
    /// It has taken no step yet.
    pub fn new(contender: &'a Contender, stage: &'a Stage, move_cost: f64) -> Result<Self, Error> {
        let folder =
            || tempfile::tempdir().map_err(|error| Error::failed(format!("cannot create a folder: {error}")));
        Ok(Self {
            contender,
            stage,
            move_cost,
            scratch: folder()?,
            state: folder()?,
            steps: 0,
            late_steps: 0,
        })
    }

    /// Its plan for the next step.
    pub(crate) fn propose(&mut self, problem: &Problem, settings: &Settings) -> Result<Proposal, Error> {
        self.run(problem, settings).map_err(|error| Error::failed(format!("{error:#}")))
    }

    fn run(&mut self, problem: &Problem, settings: &Settings) -> Result<Proposal> {
        ensure!(problem.headroom() == 0.0, "a command's problem file has no place for headroom");
        self.steps += 1;
        let brief = Brief {
            instance: &self.stage.instance,
            seed: 1,
            run_seed: self.stage.run_seed,
            time_limit: settings.time_limit.map_or(f64::INFINITY, |limit| limit.as_secs_f64()),
            memory_limit: u64::MAX,
            step: Some(self.steps),
            move_cost: self.move_cost,
            state: self.state.path(),
        };
        let attempt = Attempt { contender: self.contender, problem, file: None, before: None, brief };
        let mut record = Record::default();
        let attempted = attempt.run(&self.stage.host, self.scratch.path(), &mut record)?;
        self.late_steps += usize::from(record.late);
        if let Some(counted) = attempted.counted {
            return Ok(Proposal::new(counted.plan));
        }
        if record.verdict == Verdict::Crash {
            bail!(record.detail.unwrap_or_default());
        }
        if record.verdict != Verdict::Illegal {
            return Ok(Proposal::nothing());
        }
        // A plan that is only over the budget stands as a relaxed one. The replanner refuses any other fault.
        Ok(Proposal::new(read_plan(&attempted.plan_file)?.plan(problem)?))
    }
}
