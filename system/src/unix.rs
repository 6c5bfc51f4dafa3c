//! Signals, process groups, resource limits and permissions, on Unix.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use nix::errno::Errno;
use nix::sys::resource::{RLIM_INFINITY, Resource, UsageWho, getrlimit, getrusage};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::MemoryLimits;

/// The signals that ask a process to stop.
pub const STOP_SIGNALS: &[i32] = &[Signal::SIGINT as i32, Signal::SIGTERM as i32, Signal::SIGHUP as i32];

const OWNER_ONLY: u32 = 0o700;
/// The bytes in a unit of `getrusage`'s peak.
const PEAK_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// Starts a command in a process group of its own, which the terminal's Ctrl-C does not reach.
pub fn own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Makes this process the parent of any descendant that loses its own. Only Linux can.
pub fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    Ok(())
}

/// Waits for the child with that process id to end.
pub fn wait_for(child: u32) -> io::Result<ExitStatus> {
    /// A raw status has an exit code in its second byte, and a signal in its first.
    const CODE_SHIFT: i32 = 8;
    loop {
        let status = waitpid(Pid::from_raw(child as i32), None);
        if let Ok(WaitStatus::Exited(_, code)) = status {
            return Ok(ExitStatus::from_raw(code << CODE_SHIFT));
        }
        if let Ok(WaitStatus::Signaled(_, signal, _)) = status {
            return Ok(ExitStatus::from_raw(signal as i32));
        }
        if status != Err(Errno::EINTR) {
            status?;
        }
    }
}

/// The most bytes that any one child which has ended ever held.
pub fn children_peak_memory() -> io::Result<u64> {
    Ok(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as u64 * PEAK_UNIT)
}

/// Asks a child to stop, as a service manager would.
pub fn terminate(child: &mut Child) -> io::Result<()> {
    Ok(kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM)?)
}

/// Lets only its owner into a folder.
pub fn make_private(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))
}

pub(crate) fn memory_limits() -> MemoryLimits {
    let soft_limit = |resource| {
        let (soft, _hard) = getrlimit(resource).ok()?;
        (soft != RLIM_INFINITY).then_some(soft)
    };
    MemoryLimits { address_space: soft_limit(Resource::RLIMIT_AS), data: soft_limit(Resource::RLIMIT_DATA) }
}
