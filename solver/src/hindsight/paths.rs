//! One site's best way through the trace.
//!
//! Every move costs the same. So a site either keeps its cut for the next step, or pays for a move and takes whatever is
//! best there, and a step takes time in proportion to the cuts and not to their square.

use super::table::{Entry, SiteTable, Table};

/// For each step and option of one site, the least that this step and all later ones can cost.
#[derive(Default)]
pub(super) struct CostsToGo {
    values: Vec<f64>,
    options: usize,
    move_cost: f64,
}

pub(super) fn least(values: &[f64]) -> f64 {
    values.iter().fold(f64::INFINITY, |least, &value| if value < least { value } else { least })
}

/// The first place of the least value.
pub(super) fn place_of_least(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

impl CostsToGo {
    /// Works them out backward from the last step. `value` is what an option's entry at a step is taken to cost.
    #[inline]
    pub fn fill(&mut self, table: &Table, site: &SiteTable, value: impl Fn(usize, usize, Entry) -> f64) {
        self.options = site.cuts.len();
        self.move_cost = table.move_cost;
        self.values.clear();
        // Nothing costs anything after the last step.
        self.values.resize((table.step_count() + 1) * self.options, 0.0);
        for step in (0..table.step_count()).rev() {
            let (now, next) =
                self.values[step * self.options..][..2 * self.options].split_at_mut(self.options);
            let after_a_move = least(next) + self.move_cost;
            for (option, &entry) in site.row(step).iter().enumerate() {
                now[option] = value(step, option, entry) + next[option].min(after_a_move);
            }
        }
    }

    fn row(&self, step: usize) -> &[f64] {
        &self.values[step * self.options..][..self.options]
    }

    /// How much more the later steps cost after each option at this one than after the best.
    pub fn regrets(&self, step: usize) -> impl Iterator<Item = f64> {
        let next = self.row(step + 1);
        let best = least(next);
        next.iter().map(move |value| (value - best).min(self.move_cost))
    }

    /// The shortest path's cost, and its option at each step.
    pub fn shortest(&self, site: &SiteTable) -> (f64, impl Iterator<Item = usize>) {
        let with_moves = self.row(0).iter().zip(&site.first_moves).map(|(value, extra)| value + extra);
        let (first, cost) = place_of_least(with_moves);
        let steps = self.values.len() / self.options - 1;
        let later = (1..steps).scan(first, |option, step| {
            let (best, value) = place_of_least(self.row(step).iter().copied());
            if value + self.move_cost < self.row(step)[*option] {
                *option = best;
            }
            Some(*option)
        });
        (cost, std::iter::once(first).chain(later))
    }
}
