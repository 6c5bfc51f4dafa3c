//! Limits on a check, so that no certificate can make it run for ever or take all memory.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Checked, Failure};

/// What a check may spend. It never reads the clock, so its verdict is the same on any machine.
#[derive(Debug)]
pub struct Effort {
    work_left: AtomicU64,
    most_entries: usize,
}

impl Effort {
    /// A unit of `work` is one look at an item or a state. No list gets more than `most_entries`.
    pub fn new(work: u64, most_entries: usize) -> Self {
        Self { work_left: AtomicU64::new(work), most_entries }
    }

    pub(crate) fn spend(&self, work: usize) -> Checked {
        if work == 0 {
            return Ok(());
        }
        let spent = self.work_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(work as u64));
        spent.map(drop).map_err(|_| Failure::TooMuch("work"))
    }

    pub(crate) fn hold(&self, entries: usize) -> Checked {
        if entries <= self.most_entries { Ok(()) } else { Err(Failure::TooMuch("memory")) }
    }
}

/// Some minutes of work, and some gigabytes of memory.
impl Default for Effort {
    fn default() -> Self {
        Self::new(4_000_000_000, 1 << 26)
    }
}
