//! The classes that could still change, and their moves away from the relaxation's items.

use std::ops::Range;

use super::classes::{Classes, Move};
use crate::threads::Threads;

#[derive(Default)]
pub(super) struct Core {
    pub classes: Vec<(u32, Range<u32>)>,
    pub moves: Vec<Move>,
}

impl Core {
    /// Keeps the moves whose penalty is below `limit`, from the classes in `among`, or from all.
    /// Gives `None` if they would take more than `bytes`.
    pub fn collect(
        classes: &impl Classes,
        items: &[u32],
        among: Option<&[u32]>,
        (price, limit): (f64, f64),
        bytes: usize,
        threads: Threads,
    ) -> Option<Self> {
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
        // Each move may come to need a stage, besides itself and its copy.
        let most_moves = (bytes / (8 * size_of::<Move>())).min(u32::MAX as usize / 2);
        let total = AtomicUsize::new(0);
        let parts = threads.map(among.map_or(classes.len(), <[u32]>::len), |chunk| {
            let mut core = Self::default();
            for index in chunk {
                if core.moves.len() + total.load(Relaxed) > most_moves {
                    break;
                }
                let class = among.map_or(index, |list| list[index] as usize);
                let start = core.moves.len();
                classes.moves(class, items[class], price, limit, &mut core.moves);
                if core.moves.len() > start {
                    core.classes.push((class as u32, start as u32..core.moves.len() as u32));
                }
            }
            total.fetch_add(core.moves.len(), Relaxed);
            core
        });
        (total.into_inner() <= most_moves).then(|| parts.into_iter().reduce(Self::append).unwrap_or_default())
    }

    fn append(mut self, other: Self) -> Self {
        let shift = self.moves.len() as u32;
        self.classes
            .extend(other.classes.into_iter().map(|(class, r)| (class, r.start + shift..r.end + shift)));
        self.moves.extend(other.moves);
        self
    }

    /// The moves of the class at that position in `classes`.
    #[inline]
    pub fn moves_of(&self, position: usize) -> &[Move] {
        let range = &self.classes[position].1;
        &self.moves[range.start as usize..range.end as usize]
    }

    /// How far the penalties of any set of moves could be below 0, rounding included.
    /// The items are best at the price only up to rounding, so every bound gives this much away.
    pub fn defect(&self, price: f64) -> f64 {
        (0..self.classes.len()).map(|position| class_defect(self.moves_of(position), price)).sum()
    }
}

/// One class's part of [`Core::defect`].
#[inline]
pub(super) fn class_defect(moves: &[Move], price: f64) -> f64 {
    moves.iter().map(|step| 2.0 * f64::EPSILON * step.cost.abs() - step.penalty(price)).fold(0.0, f64::max)
}
