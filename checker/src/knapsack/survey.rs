//! One pass over the classes, for the Lagrangian bound and its gap to the target.

use rayon::prelude::*;

use super::{Choice, Question};
use crate::Checked;
use crate::interval::{Interval, Sum, exact};

/// The classes that a thread surveys at a time.
const BATCH: usize = 4096;

/// What one pass over the classes finds.
pub(super) struct Survey {
    pub gap: f64,
    /// It is finite, and leaves the same solutions as the question's.
    pub capacity: f64,
    /// One for each class, in batches.
    pub leaders: Vec<Vec<Leader>>,
}

/// A class's choice of least value, and what is needed of its other choices.
pub(super) struct Leader {
    pub choice: Choice,
    pub next_value: f64,
    heaviest: f64,
}

impl Leader {
    fn among(choices: &[Choice], price: f64) -> Option<Self> {
        let mut leader = Self { choice: *choices.first()?, next_value: f64::MAX, heaviest: 0.0 };
        let mut least = f64::MAX;
        for choice in choices {
            let value = choice.value(price);
            if value < least {
                leader.choice = *choice;
                leader.next_value = std::mem::replace(&mut least, value);
            } else if value < leader.next_value {
                leader.next_value = value;
            }
            if choice.weight > leader.heaviest {
                leader.heaviest = choice.weight;
            }
        }
        Some(leader)
    }
}

/// There is none if there is no gap. Threads only find leaders, so the sums do not depend on how many there are.
pub(super) fn survey(question: &Question, whole_price: f64, price: f64) -> Checked<Option<Survey>> {
    let leaders_of = |batch: &[usize]| {
        let mut leaders = Vec::with_capacity(batch.len());
        let mut choices = Vec::new();
        for &class in batch {
            choices.clear();
            (question.choices)(class, &mut choices)?;
            leaders.extend(Leader::among(&choices, whole_price));
        }
        Ok(leaders)
    };
    let leaders: Vec<_> = question.classes.par_chunks(BATCH).map(leaders_of).collect::<Checked<_>>()?;
    let has_an_empty_class = leaders.iter().map(Vec::len).sum::<usize>() < question.classes.len();
    if has_an_empty_class {
        return Ok(None);
    }
    let mut least = Sum::default();
    let mut heaviest = Sum::default();
    for leader in leaders.iter().flatten() {
        least.add(leader.choice.value(whole_price));
        heaviest.add(leader.heaviest);
    }
    let capacity = question.capacity.min(heaviest.total().high);
    let gap: Interval = (exact(question.target) + exact(price) * exact(capacity)).excess_over(least.total());
    Ok((question.target > 0.0 && !gap.is_zero()).then_some(Survey { gap: gap.high, capacity, leaders }))
}
