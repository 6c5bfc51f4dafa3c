//! Finds a good set of cuts: greedily, then by swaps, and again at the prices that the set gives.

use super::sets::Sets;
use super::values::Values;
use crate::regions::LinkPrices;
use crate::{Stop, regions};

const MOST_ROUNDS: usize = 24;
/// While the sets have no plan, the prices of the links that they overfill grow by this factor.
const GROWTH: f64 = 2.0;
/// A swap must save this part of the total, so that rounding cannot make it go round in circles.
const LEAST_SAVING: f64 = 1e-12;

/// Gives the values at the best prices that it found, for a proof to go on from.
pub(super) fn search(sets: &mut Sets, mut prices: LinkPrices) -> Result<Values, Stop> {
    let mut set = Vec::new();
    let mut tried: Vec<Vec<usize>> = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let values = Values::new(sets.problem, sets.dense, prices, sets.cutoff());
        improve(&values, &mut set, sets.cap);
        set.sort_unstable();
        if sets.has_plan() && tried.contains(&set) {
            prices = values.prices;
            break;
        }
        let own_prices = if tried.contains(&set) { None } else { sets.try_among(&set).prices };
        tried.push(set.clone());
        prices = own_prices.unwrap_or_else(|| raised(sets, &set, values.prices));
        if sets.is_done() {
            break;
        }
        if sets.has_plan() {
            sets.watch.check()?;
        }
    }
    let prices = sets.best_prices().cloned().unwrap_or(prices);
    Ok(Values::new(sets.problem, sets.dense, prices, sets.cutoff()))
}

/// Fills a set up to the cap, and swaps its cuts one at a time for as long as that saves anything.
fn improve(values: &Values, set: &mut Vec<usize>, cap: usize) {
    let best_addition = |others: &[usize]| {
        let paid = values.best_of(others.iter().copied());
        let totals = (0..values.columns.len())
            .filter(|cut| !others.contains(cut))
            .map(|cut| (cut, values.total_with(cut, &paid)));
        totals.min_by(|a, b| a.1.total_cmp(&b.1))
    };
    while set.len() < cap {
        let Some((cut, _)) = best_addition(set) else { return };
        set.push(cut);
    }
    let mut total = f64::INFINITY;
    let mut unchanged = 0;
    while unchanged < cap {
        let old = set.remove(0);
        let better = best_addition(set).filter(|&(_, new_total)| new_total < total * (1.0 - LEAST_SAVING));
        let (cut, new_total) = better.unwrap_or((old, total));
        unchanged = if cut == old { unchanged + 1 } else { 1 };
        total = new_total;
        set.push(cut);
    }
}

/// Higher prices for the links that even a set's lightest plan overfills.
fn raised(sets: &Sets, set: &[usize], mut prices: LinkPrices) -> LinkPrices {
    let problem = sets.problem;
    let lightest = |site: usize| {
        let traffic =
            set.iter().map(|&cut| sets.dense.columns[cut].traffic[site]).fold(f64::INFINITY, f64::min);
        if traffic.is_finite() { traffic } else { 0.0 }
    };
    let traffic: f64 = (0..problem.sites().len()).map(lightest).sum();
    // A price from which traffic starts to count beside the cost.
    let least = sets.cutoff() / traffic.max(f64::MIN_POSITIVE) / 256.0;
    let raise = |price: &mut f64| *price = (GROWTH * *price).max(least);
    if traffic > problem.usable_budget() {
        raise(&mut prices.top);
    }
    regions::overfull_regions(problem, lightest)
        .into_iter()
        .for_each(|(region, _)| raise(&mut prices.regions[region]));
    prices
}
