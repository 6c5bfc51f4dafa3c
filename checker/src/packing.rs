//! Bare knapsacks of whole numbers.

use fogcut_certificate::Proof;

use crate::knapsack::{Choice, Question};
use crate::{Effort, Failure};

/// Up to this, a float holds every whole number.
const EXACT: u64 = 1 << 53;
/// Stands for a cost just above 0.
const JUST_ABOVE_NOTHING: f64 = 1.0 / (1 << 30) as f64;

/// Each item's profit and weight.
type Class = Vec<(u64, u64)>;

/// Proves that no choice of one `(profit, weight)` item from each class is within the capacity and has a profit above
/// `most_profit`. With `None` for that, it proves that none is within the capacity.
///
/// # Errors
/// The proof fails.
pub fn check_packing(
    classes: &[Class],
    capacity: u64,
    most_profit: Option<u64>,
    proof: &Proof,
    effort: &Effort,
) -> Result<(), Failure> {
    let total = |figure: &dyn Fn(&Class) -> Option<u64>| -> u128 {
        classes.iter().filter_map(figure).map(u128::from).sum()
    };
    if total(&|items| items.iter().map(|item| item.1).min()) > capacity.into() {
        return Ok(());
    }
    let most_profit = most_profit.ok_or(Failure::Open)?;
    let best = |items: &Class| items.iter().map(|item| item.0).max();
    let all_the_best = total(&best);
    if all_the_best.max(total(&|items| items.iter().map(|item| item.1).max())) > EXACT.into() {
        return Err(Failure::TooMuch("precision"));
    }

    // An item's cost is the profit that it gives up. Every total cost is a multiple of what all those share.
    let items = |class: usize| {
        let best = best(&classes[class]).unwrap_or(0);
        classes[class].iter().map(move |&(profit, weight)| (best - profit, weight))
    };
    let unit = (0..classes.len()).flat_map(items).map(|item| item.0).fold(0, greatest_common_divisor).max(1);
    let Some(most_cost) = (all_the_best as u64).checked_sub(most_profit.saturating_add(1)) else {
        return Ok(());
    };
    let most_cost = most_cost / unit * unit;
    let choice =
        |(cost, weight): (u64, u64)| Choice { cost: cost as f64, weight: weight as f64, is_move: false };
    let question = Question {
        classes: &Vec::from_iter(0..classes.len()),
        choices: &|class, out| {
            out.extend(items(class).map(choice));
            Ok(())
        },
        capacity: capacity.min(EXACT) as f64,
        target: (most_cost as f64).next_up().max(JUST_ABOVE_NOTHING),
        is_exact: true,
        effort,
    };
    let link = proof.links.first().ok_or(Failure::Open)?;
    question.refute(link.price, link.knapsack.as_ref())
}

fn greatest_common_divisor(mut first: u64, mut second: u64) -> u64 {
    while second != 0 && first != 1 {
        (first, second) = (second, first % second);
    }
    first
}
