//! The constraints that branching adds: each holds a count within a range.

use std::ops::Range;

use super::subproblem::{SizedClass, Taken};
use crate::knapsack::hash::mixed;

/// The rows that one subproblem can have.
pub(super) const MOST_ROWS: usize = 24;

#[derive(Clone)]
pub(super) struct Row {
    /// What each item adds to the count. The least in each class is 0.
    pub counts: Vec<i32>,
    pub least: i64,
    pub most: i64,
    /// The count with the greatest of each class.
    pub reachable: i64,
    /// Its Lagrange multiplier in the last relaxation, where the next one starts.
    pub multiplier: f64,
    /// Its index in the [record](super::record), where its count is greater by the offset.
    pub id: u32,
    pub offset: i64,
}

impl Row {
    /// A row that allows every count. Each class's counts are shifted to start from 0.
    pub fn new(counts: Vec<i32>, classes: impl Iterator<Item = SizedClass>, id: u32) -> Self {
        let mut row = Self {
            counts,
            least: i64::MIN / 2,
            most: i64::MAX / 2,
            reachable: 0,
            multiplier: 0.0,
            id,
            offset: 0,
        };
        row.normalise(classes);
        Self { offset: 0, ..row }
    }

    /// The same row with its count from `least` to `most` as well.
    pub fn within(&self, least: i64, most: i64) -> Self {
        Self { least: least.max(self.least), most: most.min(self.most), ..self.clone() }
    }

    /// The row over the `open` items alone, once the `settled` ones are taken.
    pub fn restricted(
        &self,
        open: &[u32],
        settled: &[Taken],
        classes: impl Iterator<Item = SizedClass>,
    ) -> Self {
        let taken = self.count(settled.iter().copied());
        let counts = open.iter().map(|&item| self.counts[item as usize]).collect();
        let mut row = Self {
            counts,
            least: self.least - taken,
            most: self.most - taken,
            offset: self.offset + taken,
            ..*self
        };
        row.normalise(classes);
        row
    }

    pub fn count(&self, taken: impl Iterator<Item = Taken>) -> i64 {
        taken.map(|(item, copies)| i64::from(self.counts[item as usize]) * i64::from(copies)).sum()
    }

    pub fn is_impossible(&self) -> bool {
        self.least > self.most
    }

    pub fn is_redundant(&self) -> bool {
        self.least == 0 && self.most == self.reachable
    }

    /// Clears the flag of each item that would put the count out of range, whatever the other classes take.
    pub fn rule_out(&self, classes: impl Iterator<Item = Range<usize>>, is_kept: &mut [bool]) {
        let spare = self.reachable - self.least;
        for class in classes {
            let greatest = self.counts[class.clone()].iter().copied().max().unwrap_or(0);
            for (&count, is_kept) in self.counts[class.clone()].iter().zip(&mut is_kept[class]) {
                *is_kept &= i64::from(count) <= self.most && i64::from(greatest - count) <= spare;
            }
        }
    }

    /// Equal for rows that count the same thing, even if one counts it backwards.
    pub fn fingerprint(&self, classes: impl Iterator<Item = Range<usize>>) -> u64 {
        let mut hash = 0;
        let mut sign = 0;
        for counts in classes.map(|class| &self.counts[class]) {
            for step in counts[1..].iter().map(|count| count - counts[0]) {
                sign = if sign == 0 { step.signum() } else { sign };
                hash = mixed(hash, (sign * step) as u64).wrapping_add(1);
            }
        }
        hash
    }

    fn normalise(&mut self, classes: impl Iterator<Item = SizedClass>) {
        let mut unavoidable = 0;
        self.reachable = 0;
        for (class, copies) in classes {
            let counts = &mut self.counts[class];
            let (least, greatest) = counts
                .iter()
                .fold((i32::MAX, i32::MIN), |(least, most), &count| (least.min(count), most.max(count)));
            counts.iter_mut().for_each(|count| *count -= least);
            unavoidable += i64::from(least) * i64::from(copies);
            self.reachable += i64::from(greatest - least) * i64::from(copies);
        }
        self.offset += unavoidable;
        self.least = (self.least - unavoidable).max(0);
        self.most = (self.most - unavoidable).min(self.reachable);
    }
}
