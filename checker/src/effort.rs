//! Limits on a check, so that no certificate can make it run for ever or take all memory.

use std::cell::Cell;

use crate::{Checked, Failure};

/// What a check may spend. It never reads the clock, so its verdict is the same on any machine.
#[derive(Debug)]
pub struct Effort {
    work_left: Cell<u64>,
    most_entries: usize,
}

impl Effort {
    /// A unit of `work` is one look at an item or a state. No list gets more than `most_entries`.
    pub fn new(work: u64, most_entries: usize) -> Self {
        Self { work_left: Cell::new(work), most_entries }
    }

    pub(crate) fn spend(&self, work: usize) -> Checked {
        let left = self.work_left.get().checked_sub(work as u64).ok_or(Failure::TooMuch("work"))?;
        self.work_left.set(left);
        Ok(())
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
