//! Runs a command under limits on time and memory that also end its children.
//!
//! A small supervisor process stands between the campaign and the command. It adopts the command's orphans,
//! and it cleans up when its standard input closes, so even a campaign killed outright leaves nothing running.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fogcut_judge::{End, Reported};
use fogcut_system::{adopt_orphans, children_peak_memory, own_group, wait_for};
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::Host;
use crate::follow::Follow;

const POLL: Duration = Duration::from_millis(100);

/// A command and its limits.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Job {
    /// The program and its arguments. No shell sees them.
    pub command: Vec<String>,
    /// The seconds after which it is killed.
    pub seconds: f64,
    /// The resident bytes, over all its processes, at which it is killed.
    pub bytes: u64,
    /// The file for its output and errors.
    pub log: PathBuf,
    /// A plan file to keep each version of.
    pub(crate) follow: Option<Follow>,
}

/// A finished job, measured from outside.
#[derive(Debug, Deserialize, Serialize)]
pub struct Ran {
    /// How it ended.
    pub end: End,
    /// From its start to its end.
    pub seconds: f64,
    /// Its peak resident memory.
    pub bytes: u64,
    /// The versions of its plan file, if that was followed.
    pub reported: Vec<Reported>,
}

/// Does the supervisor's work in this process. It takes what [`Job::run`] passes, and gives what that reads.
pub fn supervise(job: &str) -> Result<String> {
    let job: Job = serde_json::from_str(job)?;
    Ok(serde_json::to_string(&job.supervise()?)?)
}

impl Job {
    /// A job whose fields are these, and of which no file is followed.
    pub fn new(command: Vec<String>, seconds: f64, bytes: u64, log: PathBuf) -> Self {
        Self { command, seconds, bytes, log, follow: None }
    }

    /// Runs the job under the supervisor in the host's `fogcut` program.
    pub fn run(&self, host: &Host) -> Result<Ran> {
        let (program, arguments) =
            host.fogcut.split_first().context("there is no program to supervise a run")?;
        let mut command = Command::new(program);
        command.args(arguments).arg("supervise").arg(serde_json::to_string(self)?);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut supervisor =
            own_group(&mut command).spawn().with_context(|| format!("cannot start {}", program.display()))?;
        let mut lifeline = supervisor.stdin.take();
        let (sender, ended) = mpsc::channel();
        std::thread::spawn(move || sender.send(supervisor.wait_with_output()));
        let output = loop {
            match ended.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if host.is_cancelled() => drop(lifeline.take()),
                Err(RecvTimeoutError::Timeout) => {}
                output => break output??,
            }
        };
        serde_json::from_slice(&output.stdout).context("the supervisor of a run failed")
    }

    fn supervise(&self) -> Result<Ran> {
        adopt_orphans()?;
        let log = std::fs::File::create(&self.log)?;
        let (program, arguments) = self.command.split_first().context("the command is empty")?;
        let mut command = Command::new(program);
        own_group(&mut command).args(arguments).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let started = Instant::now();
        match command.spawn() {
            Ok(mut child) => self.watch(started, move || child.wait()),
            Err(error) => Ok(Ran {
                end: End::Crashed(format!("cannot start {program}: {error}")),
                seconds: 0.0,
                bytes: 0,
                reported: Vec::new(),
            }),
        }
    }

    /// Supervises a copy of this process, in place of the command. `fork` starts that copy, and gives its process id.
    ///
    /// The copy starts with all of this process's memory, so only what it holds beyond that counts.
    pub fn supervise_fork(&self, fork: impl FnOnce() -> Result<u32>) -> Result<Ran> {
        adopt_orphans()?;
        let inherited = own_memory().context("cannot measure this process's memory")?;
        let started = Instant::now();
        let child = fork()?;
        let limits = Self { bytes: self.bytes.saturating_add(inherited), ..self.clone() };
        let ran = limits.watch(started, move || wait_for(child))?;
        Ok(Ran { bytes: ran.bytes.saturating_sub(inherited), ..ran })
    }

    /// Holds a child to the limits until `wait` gives its status, and then ends all that it left running.
    fn watch(
        &self,
        started: Instant,
        wait: impl FnOnce() -> io::Result<ExitStatus> + Send + 'static,
    ) -> Result<Ran> {
        let (sender, events) = mpsc::channel();
        let orphaned = sender.clone();
        std::thread::spawn(move || {
            let _ = io::stdin().read(&mut [0]);
            orphaned.send(None)
        });
        std::thread::spawn(move || sender.send(wait().ok().map(|status| (status, started.elapsed()))));

        let follower = self.follow.clone().map(|follow| follow.start(started));

        let (mut system, mut bytes) = (System::new(), 0);
        let (end, elapsed) = loop {
            match events.recv_timeout(POLL) {
                Ok(Some((status, elapsed))) => {
                    break (
                        status.code().map_or_else(|| End::Crashed(status.to_string()), End::Exited),
                        elapsed,
                    );
                }
                Ok(None) => break (End::Crashed("the campaign ended".into()), started.elapsed()),
                Err(_) if started.elapsed().as_secs_f64() > self.seconds => {
                    break (End::Time, started.elapsed());
                }
                Err(_) => {}
            }
            bytes = bytes.max(descendants(&mut system).iter().map(|process| process.memory()).sum());
            if bytes > self.bytes {
                break (End::Memory, started.elapsed());
            }
        };
        let reported = follower.map_or(Ok(Vec::new()), |follower| follower.finish());
        // Each round kills what the last one's victims had time to start.
        while descendants(&mut system).iter().filter(|process| process.kill()).count() > 0 {
            std::thread::sleep(Duration::from_millis(2));
        }
        // Polling misses short peaks, which the kernel records for each single process.
        let bytes = bytes.max(children_peak_memory()?);
        let end = if bytes > self.bytes && matches!(end, End::Exited(_)) { End::Memory } else { end };
        Ok(Ran { end, seconds: elapsed.as_secs_f64(), bytes, reported: reported? })
    }
}

/// The resident bytes of this process.
fn own_memory() -> Option<u64> {
    let own = Pid::from_u32(std::process::id());
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    system.process(own).map(sysinfo::Process::memory)
}

/// The living processes that descend from this one.
fn descendants(system: &mut System) -> Vec<&sysinfo::Process> {
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().with_memory().without_tasks(),
    );
    let (own, all) = (Pid::from_u32(std::process::id()), system.processes());
    let is_ours = |process: &&sysinfo::Process| {
        let ancestors = std::iter::successors(process.parent(), |pid| all.get(pid)?.parent());
        process.status() != ProcessStatus::Zombie && ancestors.take(all.len()).any(|pid| pid == own)
    };
    all.values().filter(is_ours).collect()
}
