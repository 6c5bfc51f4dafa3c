//! A core that is set aside for the host under test, so that nothing else on the testbed takes its time.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, ensure};
use fogcut_system::{allowed_cores, run_on};

use super::Samples;
use super::network::{Conditions, Network};
use super::process::Clock;
use crate::{Layout, Survey};

/// While it lives, this thread and all that it starts keep off one core.
pub(super) struct Isolation {
    own: usize,
    pub others: Vec<usize>,
}

impl Isolation {
    pub fn new() -> Result<Self> {
        let mut others = allowed_cores()?;
        ensure!(others.len() >= 2, "a core of its own for one host needs a machine with two or more");
        // The first core takes most of a machine's interrupts.
        let own = others.remove(others.len() - 1);
        run_on(&others)?;
        Ok(Self { own, others })
    }

    /// A process that `start` starts stays on that core.
    pub fn on_own_core<T>(&self, start: impl FnOnce() -> T) -> io::Result<T> {
        run_on(&[self.own])?;
        let started = start();
        run_on(&self.others).map(|()| started)
    }
}

impl Drop for Isolation {
    fn drop(&mut self) {
        self.others.push(self.own);
        // The same cores were allowed before.
        let _ = run_on(&self.others);
    }
}

/// A measurement on the real processor, in which one host has a core to itself.
pub struct Experiment<'a> {
    /// The flow, as it runs unsplit.
    pub survey: &'a Survey,
    /// How it is split.
    pub layout: &'a Layout,
    /// What its sources send, round and round.
    pub samples: &'a Samples,
    /// The name of the host under test. By default it is the one that is predicted to be busiest.
    pub host: Option<&'a str>,
    /// The least seconds that are dropped at the start.
    pub warm_up: f64,
    /// The seconds that each figure is measured over.
    pub duration: f64,
    /// Ends it early.
    pub interrupt: Arc<AtomicBool>,
}

impl Experiment<'_> {
    pub(super) fn clock(&self) -> Clock {
        Clock(self.interrupt.clone())
    }

    /// The index of the host under test, which is one of the `candidates`. Each comes with how busy it is.
    pub(super) fn choose<'a>(&self, candidates: impl Iterator<Item = (&'a str, f64)>) -> Result<usize> {
        let (names, loads): (Vec<&str>, Vec<f64>) = candidates.unzip();
        let busiest = (0..names.len()).rev().max_by(|&a, &b| loads[a].total_cmp(&loads[b])).unwrap_or(0);
        let name = self.host.unwrap_or(names[busiest]);
        fogcut_words::require_known("host", &[name.to_owned()], &names)
            .map_err(fogcut_solver::Error::invalid)?;
        // A plan's cloud is the first host, and a site may have its name.
        Ok(self.layout.hosts.iter().rposition(|host| host.name == name).expect("each candidate is a host"))
    }

    pub(super) fn start(&self, host: usize, isolation: &Isolation) -> Result<Network> {
        let conditions = Conditions { limit_speeds: false, isolated: Some((host, isolation)) };
        Network::start(self.survey, self.layout, self.samples, conditions, &self.clock())
    }
}
