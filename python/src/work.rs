//! Runs work without the GIL, in such a way that Ctrl-C stops it and `fork` does not break it.
//!
//! Python runs its signal handlers only when its main thread asks it to. So either the work runs [`here`], and asks as it
//! goes, or it runs [`in_background`] while the calling thread waits and asks.
//!
//! A forked process has none of its parent's threads, so work handed to a lasting pool would wait there for ever. Hence
//! each background job gets threads of its own, and nothing that runs `here` may use rayon.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use fogcut_solver::{Error, Settings};
use pyo3::prelude::*;

use crate::errors::Result;

/// How often Python is asked for signals. Asking takes the GIL, which a busy thread may hold for milliseconds.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);
/// How long interrupted work gets to let go of its files. What cannot be stopped, such as a checker, is then left to end
/// by itself.
const GRACE: Duration = Duration::from_millis(500);
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs a search over so many sites. A small one stays on the calling thread, since waking another would take longer.
pub fn search<T: Send + 'static>(
    py: Python,
    settings: &Settings,
    sites: usize,
    work: impl FnOnce(&Settings) -> Result<T> + Send + 'static,
) -> Result<T> {
    let settings = settings.clone();
    if settings.uses_threads(sites) {
        in_background(py, move |caller| work(&caller.stoppable(settings)))
    } else {
        here(py, settings, work)
    }
}

fn here<T: Send>(
    py: Python,
    mut settings: Settings,
    work: impl FnOnce(&Settings) -> Result<T> + Send,
) -> Result<T> {
    let signals = Arc::new(Signals::new());
    let polled = signals.clone();
    settings.poll = Some(Arc::new(move || polled.poll()));
    let result = py.detach(|| work(&settings));
    signals.check(py)?;
    result
}

/// Runs Python's signal handlers now and then, from a thread that does not hold the GIL.
pub struct Signals {
    due: Mutex<Instant>,
    raised: OnceLock<PyErr>,
}

impl Signals {
    pub fn new() -> Self {
        Self { due: Mutex::new(Instant::now() + SIGNAL_INTERVAL), raised: OnceLock::new() }
    }

    /// Whether a handler has raised an exception.
    pub fn poll(&self) -> bool {
        if let Ok(mut due) = self.due.try_lock()
            && *due <= Instant::now()
        {
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                self.raised.get_or_init(|| error);
            }
            *due = Instant::now() + SIGNAL_INTERVAL;
        }
        self.raised.get().is_some()
    }

    /// Fails with what a handler raised.
    pub fn check(&self, py: Python) -> PyResult<()> {
        self.raised.get().map_or(Ok(()), |error| Err(error.clone_ref(py)))
    }
}

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The Python thread that waits for some background work, as that work sees it.
pub struct Caller {
    pub interrupt: Arc<AtomicBool>,
    errands: Sender<Errand>,
}

impl Caller {
    /// The settings, such that a search under them stops when the caller is interrupted.
    pub fn stoppable(&self, mut settings: Settings) -> Settings {
        settings.interrupt = Some(self.interrupt.clone());
        settings
    }

    /// Fails once the caller has been interrupted.
    pub fn go_on(&self) -> Result<(), Error> {
        if self.interrupt.load(Ordering::Relaxed) { Err(interrupted()) } else { Ok(()) }
    }

    /// Runs Python code on the caller's thread. If it raises, the caller gets that exception, and the work is interrupted.
    pub fn call<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Error> {
        let (reply, replied) = mpsc::channel();
        // If the caller is gone, the errand is dropped and no reply comes.
        let _ = self.errands.send(Box::new(move |py| errand(py).map(|value| drop(reply.send(value)))));
        replied.recv().map_err(|_| interrupted())
    }
}

/// What stops the work. Python gets the exception that caused it, and never this.
fn interrupted() -> Error {
    Error::failed("it was interrupted")
}

/// Runs work on a new pool of threads.
pub fn in_background<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Caller) -> Result<T> + Send + 'static,
) -> Result<T> {
    let interrupt = Arc::new(AtomicBool::new(false));
    let (errands, inbox) = mpsc::channel();
    let (finish, finished) = mpsc::channel();
    let caller = Caller { interrupt: interrupt.clone(), errands };
    py.detach(move || {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
        pool.spawn(move || drop(finish.send(panic::catch_unwind(AssertUnwindSafe(|| work(&caller))))));
        if let Err(raised) = run_errands(inbox) {
            interrupt.store(true, Ordering::Relaxed);
            let _ = finished.recv_timeout(GRACE);
            return Err(raised.into());
        }
        finished.recv()?.unwrap_or_else(|panicked| panic::resume_unwind(panicked))
    })
}

/// Serves the work until it ends, or until Python raises an exception.
fn run_errands(inbox: Receiver<Errand>) -> PyResult<()> {
    loop {
        match inbox.recv_timeout(SIGNAL_INTERVAL) {
            Ok(errand) => Python::attach(errand)?,
            Err(mpsc::RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
