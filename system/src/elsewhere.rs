//! The same items on other systems. The libraries work there, but campaigns and deployments are refused.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use crate::MemoryLimits;

/// The signals that ask a process to stop: C's `SIGINT` and `SIGTERM`.
pub const STOP_SIGNALS: &[i32] = &[2, 15];

fn needs_unix<T>(job: &str) -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, format!("{job} needs a Unix system")))
}

/// Leaves the command as it is.
pub fn own_group(command: &mut Command) -> &mut Command {
    command
}

/// Fails.
pub fn adopt_orphans() -> io::Result<()> {
    needs_unix("supervising a solver")
}

/// Fails.
pub fn wait_for(_: u32) -> io::Result<ExitStatus> {
    needs_unix("supervising a solver")
}

/// Fails.
pub fn children_peak_memory() -> io::Result<u64> {
    needs_unix("measuring a solver's memory")
}

/// Fails.
pub fn terminate(_: &mut Child) -> io::Result<()> {
    needs_unix("stopping a broker cleanly")
}

/// Fails.
pub fn make_private(_: &Path) -> io::Result<()> {
    needs_unix("keeping passwords private")
}

pub(crate) fn memory_limits() -> MemoryLimits {
    MemoryLimits::default()
}
