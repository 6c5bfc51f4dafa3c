//! Child processes that stop when they are dropped, and waiting that stops at Ctrl-C.

use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::isolation::Isolation;

/// The seconds that a program gets to start.
pub(super) const PATIENCE: f64 = 120.0;

/// Waits, unless the user has interrupted.
#[derive(Clone)]
pub(super) struct Clock(pub Arc<AtomicBool>);

impl Clock {
    /// Says whether `is_done` came true within that many seconds.
    pub fn until(&self, seconds: f64, mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
        let started = Instant::now();
        while !is_done()? {
            ensure!(!self.0.load(Ordering::Relaxed), "interrupted");
            if started.elapsed().as_secs_f64() >= seconds {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(true)
    }

    pub fn sleep(&self, seconds: f64) -> Result<()> {
        self.until(seconds, || Ok(false)).map(drop)
    }
}

pub(super) struct Running(pub Child);

impl Running {
    /// With an `isolation`, it runs on the core that is set aside.
    pub fn start(command: &mut Command, isolation: Option<&Isolation>, advice: &str) -> Result<Self> {
        // Its own group, so that Ctrl-C reaches only the testbed, which then stops it.
        let mut spawn = || fogcut_system::own_group(command).spawn();
        let child = match isolation {
            Some(isolation) => isolation.on_own_core(spawn).flatten(),
            None => spawn(),
        };
        Ok(Self(
            child.with_context(|| format!("cannot start {}. {advice}", command.get_program().display()))?,
        ))
    }

    /// The seconds that it has spent on a core, where the system can tell.
    pub fn processor_time(&self) -> Option<f64> {
        Some(fogcut_system::processor_time(self.0.id()).ok()?.as_secs_f64())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
