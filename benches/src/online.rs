//! An outside command as an online algorithm: it is started anew for each step of a replay.

use anyhow::{Result, bail, ensure};
use fogcut_formats::read_plan;
use fogcut_formats::results::{Record, Verdict};
use fogcut_solver::{Error, Previous, Problem, Proposal, Settings};
use tempfile::TempDir;

use crate::attempt::{Attempt, Before};
use crate::{Brief, Contender, Host};

/// A command at one move cost, with what it carries from step to step.
pub(crate) struct OnlineCommand<'a> {
    contender: &'a Contender,
    host: &'a Host<'a>,
    instance: &'a str,
    move_cost: f64,
    scratch: TempDir,
    state: TempDir,
    steps: usize,
}

impl<'a> OnlineCommand<'a> {
    /// It has taken no step yet.
    pub fn new(
        contender: &'a Contender,
        host: &'a Host,
        instance: &'a str,
        move_cost: f64,
    ) -> Result<Self, Error> {
        let folder =
            || tempfile::tempdir().map_err(|error| Error::failed(format!("cannot create a folder: {error}")));
        let scratch = folder()?;
        let state = folder()?;
        Ok(Self { contender, host, instance, move_cost, scratch, state, steps: 0 })
    }

    /// Its plan for the next step.
    pub(crate) fn propose(&mut self, problem: &Problem, settings: &Settings) -> Result<Proposal, Error> {
        self.run(problem, settings).map_err(|error| Error::failed(format!("{error:#}")))
    }

    fn run(&mut self, problem: &Problem, settings: &Settings) -> Result<Proposal> {
        ensure!(problem.headroom() == 0.0, "a command's problem file has no place for headroom");
        self.steps += 1;
        let running = problem.previous().and_then(Previous::plan);
        let brief = Brief {
            instance: self.instance,
            seed: 1,
            run_seed: 1,
            time_limit: settings.time_limit.map_or(f64::INFINITY, |limit| limit.as_secs_f64()),
            memory_limit: u64::MAX,
            step: Some(self.steps),
            move_cost: self.move_cost,
            state: self.state.path(),
        };
        let before = running.as_ref().map_or(Before::Nothing, Before::Plan);
        let attempt = Attempt { contender: self.contender, problem, file: None, before, brief };
        let mut record = Record::default();
        let attempted = attempt.run(self.host, self.scratch.path(), &mut record)?;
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
