//! The least that the stages ahead must add to a state's reduced costs, to fill its room or to shed its excess.
//!
//! It lets every change of every stage be made on its own, and in part. The best way is then to take the changes in the
//! order of their *slopes*: their reduced costs for each unit of weight.

/// A change of one stage from its centre.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub stage: usize,
    /// Rounded down.
    pub slope: i128,
    /// The weight that it adds or sheds.
    pub size: i128,
}

/// The changes in one direction.
pub(super) struct Completion {
    /// By rising slope.
    changes: Vec<Change>,
    /// The size and the reduced cost of all the changes before each one, and of all together.
    totals: Vec<(i128, i128)>,
    /// The changes before this one are of stages that are past.
    first: usize,
    /// The slope beyond the last change, if there can be any more weight.
    last_slope: Option<i128>,
    work_since_summed: usize,
}

impl Completion {
    pub fn new(mut changes: Vec<Change>, last_slope: Option<i128>) -> Self {
        changes.retain(|change| last_slope.is_none_or(|last| change.slope < last));
        changes.sort_by_key(|change| change.slope);
        let mut completion = Self { changes, totals: Vec::new(), first: 0, last_slope, work_since_summed: 0 };
        completion.sum();
        completion
    }

    fn sum(&mut self) {
        self.totals = vec![(0, 0)];
        for change in &self.changes {
            let (size, cost) = self.totals[self.totals.len() - 1];
            self.totals.push((size + change.size, cost + change.slope * change.size));
        }
        self.first = 0;
        self.work_since_summed = 0;
    }

    /// Notes that the stages before `next` are past. Their changes only weaken the bound, so they are cleared out once the
    /// `work` on states has paid for that.
    pub fn advance(&mut self, next: usize, work: usize) {
        self.work_since_summed += work;
        if self.work_since_summed > self.changes.len() / 4 {
            self.changes.retain(|change| change.stage >= next);
            self.sum();
        }
        while self.changes.get(self.first).is_some_and(|change| change.stage < next) {
            self.first += 1;
        }
    }

    /// The least reduced cost of changes that come to this size, if they can.
    pub fn cost(&self, size: i128) -> Option<i128> {
        let totals = &self.totals[self.first..];
        let (size_before, cost_before) = totals[0];
        let size = size + size_before;
        let whole = totals.partition_point(|total| total.0 < size).saturating_sub(1);
        let (whole_size, whole_cost) = totals[whole];
        let slope = self.changes.get(self.first + whole).map(|change| change.slope).or(self.last_slope)?;
        Some(whole_cost - cost_before + slope * (size - whole_size))
    }
}
