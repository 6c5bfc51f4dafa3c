//! Splits work over threads where the size pays for it. The pieces never depend on the thread count.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Error, Settings};

/// The classes in one piece of work.
pub(crate) const CHUNK: usize = 8192;
/// Below this many classes, waking other threads costs more than it saves.
pub(crate) const WORTH_SPLITTING: usize = 4 * CHUNK;

/// Whether work may be split. It is split over the rayon pool that is current.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads {
    allowed: bool,
}

impl Threads {
    pub const ONE: Self = Self { allowed: false };
    pub const MANY: Self = Self { allowed: true };

    /// Runs `work` on as many threads as the settings allow.
    pub fn scope<T: Send>(
        settings: &Settings,
        classes: usize,
        work: impl FnOnce(Self) -> T + Send,
    ) -> Result<T, Error> {
        if !settings.uses_threads(classes) {
            return Ok(work(Self::ONE));
        }
        let many = || work(Self::MANY);
        match settings.threads.filter(|&threads| threads != rayon::current_num_threads()) {
            // Work that starts inside the pool hands its pieces over without sleeping in between.
            None => Ok(rayon::scope(|_| many())),
            Some(threads) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(classes / CHUNK)).build();
                Ok(pool
                    .map_err(|error| Error::failed(format!("cannot start threads: {error}")))?
                    .install(many))
            }
        }
    }

    /// Maps each chunk of `0..len`, in order.
    pub fn map<T: Send>(self, len: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
        let chunk = |index: usize| work(index * CHUNK..len.min((index + 1) * CHUNK));
        if self.splits(len) {
            (0..len.div_ceil(CHUNK)).into_par_iter().map(chunk).collect()
        } else {
            (0..len.div_ceil(CHUNK)).map(chunk).collect()
        }
    }

    /// Maps each chunk of a slice, in order, and lets `work` write to it.
    pub fn map_mut<V: Send, T: Send>(
        self,
        values: &mut [V],
        work: impl Fn(Range<usize>, &mut [V]) -> T + Sync,
    ) -> Vec<T> {
        let chunk = |(index, part): (usize, &mut [V])| work(index * CHUNK..index * CHUNK + part.len(), part);
        if self.splits(values.len()) {
            values.par_chunks_mut(CHUNK).enumerate().map(chunk).collect()
        } else {
            values.chunks_mut(CHUNK).enumerate().map(chunk).collect()
        }
    }

    /// Maps each of some large pieces of work, in order.
    pub fn map_each<V: Sync, T: Send>(self, pieces: &[V], work: impl Fn(&V) -> T + Sync + Send) -> Vec<T> {
        if self.allowed { pieces.par_iter().map(work).collect() } else { pieces.iter().map(work).collect() }
    }

    /// The values at those indices, or nothing from a column that is empty.
    pub fn gather<V: Copy + Send + Sync>(self, values: &[V], indices: &[u32]) -> Vec<V> {
        if values.is_empty() {
            Vec::new()
        } else if self.splits(indices.len()) {
            indices.par_iter().with_min_len(CHUNK / 2).map(|&index| values[index as usize]).collect()
        } else {
            indices.iter().map(|&index| values[index as usize]).collect()
        }
    }

    fn splits(self, len: usize) -> bool {
        // Inside a scope the threads are already awake.
        self.allowed && len > CHUNK
    }
}
