//! Which cores a thread runs on, and the processor time that a process has used. Only Linux can tell and set these.

pub use platform::{allowed_cores, processor_time, run_on};

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::time::Duration;

    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::time::clock_getcpuclockid;
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// The cores that this thread may run on.
    pub fn allowed_cores() -> io::Result<Vec<usize>> {
        let set = sched_getaffinity(THIS_THREAD)?;
        Ok((0..CpuSet::count()).filter(|&core| set.is_set(core) == Ok(true)).collect())
    }

    /// Keeps this thread on those cores, with the threads and processes that it starts from now on.
    pub fn run_on(cores: &[usize]) -> io::Result<()> {
        let mut set = CpuSet::new();
        cores.iter().try_for_each(|&core| set.set(core))?;
        Ok(sched_setaffinity(THIS_THREAD, &set)?)
    }

    /// The time that all of a running process's threads have spent on a core.
    pub fn processor_time(process: u32) -> io::Result<Duration> {
        Ok(clock_getcpuclockid(Pid::from_raw(process as i32))?.now()?.into())
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use std::io;

    fn needs_linux<T>() -> io::Result<T> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "measuring on a core of its own needs Linux"))
    }

    /// Fails.
    pub fn allowed_cores() -> io::Result<Vec<usize>> {
        needs_linux()
    }

    /// Fails.
    pub fn run_on(_: &[usize]) -> io::Result<()> {
        needs_linux()
    }

    /// Fails.
    pub fn processor_time(_: u32) -> io::Result<std::time::Duration> {
        needs_linux()
    }
}
