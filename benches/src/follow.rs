//! Keeps each version of a running solver's plan file, with the time at which it was seen.
//!
//! The times are the supervisor's, so a solver cannot make itself look quick.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use fogcut_judge::Reported;
use serde::{Deserialize, Serialize};

/// The pause between two looks is this part of the time so far. So a time is right to that part, and even a run of a day
/// leaves under 1,500 copies.
const PAUSE_PART: f64 = 0.01;
const LEAST_PAUSE: f64 = 0.002;
/// A file's date moves in ticks, so one this new may change again and keep its date.
const RECENT: Duration = Duration::from_millis(20);

/// What to follow.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Follow {
    pub plan: PathBuf,
    /// The folder for the copies.
    pub copies: PathBuf,
    /// The seconds from the start at which the last look is taken.
    pub deadline: f64,
}

pub(crate) struct Follower {
    lifeline: Sender<()>,
    thread: JoinHandle<io::Result<Vec<Reported>>>,
}

impl Follow {
    pub fn start(self, started: Instant) -> Follower {
        let (lifeline, ended) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let mut versions = Versions::default();
            loop {
                let now = started.elapsed().as_secs_f64();
                versions.look(&self, now.min(self.deadline))?;
                let pause = (PAUSE_PART * now).max(LEAST_PAUSE).min(self.deadline - now);
                if pause <= 0.0
                    || ended.recv_timeout(Duration::from_secs_f64(pause)) != Err(RecvTimeoutError::Timeout)
                {
                    return Ok(versions.reported);
                }
            }
        });
        Follower { lifeline, thread }
    }
}

impl Follower {
    /// The versions, oldest first.
    pub fn finish(self) -> io::Result<Vec<Reported>> {
        drop(self.lifeline);
        self.thread.join().map_err(|_| io::Error::other("following a plan file failed"))?
    }
}

#[derive(Default)]
struct Versions {
    reported: Vec<Reported>,
    last: Vec<u8>,
    /// The date and length that the file will have until it changes.
    settled: Option<(SystemTime, u64)>,
}

impl Versions {
    fn look(&mut self, follow: &Follow, seconds: f64) -> io::Result<()> {
        let Some(metadata) = follow.plan.metadata().ok().filter(|metadata| metadata.is_file()) else {
            return Ok(());
        };
        let stamp = (metadata.modified()?, metadata.len());
        if self.settled == Some(stamp) {
            return Ok(());
        }
        self.settled = stamp.0.elapsed().is_ok_and(|age| age > RECENT).then_some(stamp);
        // The solver may just have taken the file away, to write it anew.
        let Ok(content) = std::fs::read(&follow.plan) else { return Ok(()) };
        if !content.is_empty() && content != self.last {
            let file = follow.copies.join(format!("{}.json", self.reported.len()));
            std::fs::write(&file, &content)?;
            self.reported.push(Reported { seconds, file });
            self.last = content;
        }
        Ok(())
    }
}
