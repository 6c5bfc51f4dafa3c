//! The program that a campaign runs in: the command, or Python.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use fogcut_solver::Problem;

use crate::{Brief, Job, Ran};

/// Runs one of the host's own functions as a solver.
pub type FunctionRunner<'a> = &'a dyn Fn(&FunctionRun) -> Result<Ran>;

/// What a campaign needs of the program that it runs in.
pub struct Host<'a> {
    /// The command line that starts `fogcut`, which supervises runs and has the built-in algorithms.
    pub fogcut: Vec<OsString>,
    /// Setting this flag ends the campaign, with no record of the run in hand.
    pub interrupt: Arc<AtomicBool>,
    /// It is needed only where a solver is a [function](crate::Contender::function).
    pub run_function: Option<FunctionRunner<'a>>,
}

/// One run of a solver that is a function of the host's.
pub struct FunctionRun<'a> {
    /// The solver's name.
    pub solver: &'a str,
    /// The instance, or one step of it.
    pub problem: &'a Problem,
    /// What else it is told.
    pub brief: Brief<'a>,
    /// The file for its plan.
    pub plan: &'a Path,
    /// The file with its plan for the instance or the step before.
    pub previous: &'a Path,
    /// The limits at which it is killed, and its log.
    pub job: &'a Job,
}

impl Host<'_> {
    /// A host with no functions, whose `fogcut` starts by that command line.
    pub fn new(fogcut: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            fogcut: fogcut.into_iter().map(Into::into).collect(),
            interrupt: Arc::default(),
            run_function: None,
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}
