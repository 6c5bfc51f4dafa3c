//! What a fixed charge for each move lets one vector pass decide, where listing every class's swaps would take many.

use std::ops::Range;

use fogcut_certificate::Ranks;

use super::cardinality_pass::{Prices, Side};
use super::classes::{Classes, Picks, Tariff, blocks};
use super::ledger::{SCAN_ERROR, lagrangian_bound, lesser_bound, rounded_down};
use super::method::Method;
use super::relaxation::{Relaxation, Tally};
use crate::sum::accurate_sum;
use crate::threads::Threads;

/// A class must stay by this many thresholds. What is over 1 is for the scan's rounding.
const STAYING_MARGIN: f64 = 1.125;

/// The classes of a range that may have a swap whose reduced cost is below `threshold`.
///
/// A class that would stay at its favourite even if moves were cheaper by the threshold has no such swap.
pub(super) fn restless(
    classes: &impl Classes,
    centre: &Relaxation,
    range: Range<usize>,
    threshold: f64,
) -> Vec<usize> {
    let move_charge = classes.move_charge() - STAYING_MARGIN * threshold;
    if !(threshold > 0.0 && move_charge > 0.0) {
        return range.collect();
    }
    let price = centre.price;
    let most_worth = (STAYING_MARGIN - 1.0) * threshold / SCAN_ERROR - classes.move_charge();
    let mut picks = [Picks::new()];
    let mut restless = Vec::new();
    for block in blocks(range) {
        classes.pick_each(&[Tariff { price, move_charge }], block.clone(), &mut picks);
        let [picks] = &picks;
        for (at, class) in block.enumerate() {
            let stays =
                picks.item(at) == centre.items[class] && classes.favourite(class) == Some(picks.item(at));
            let is_precise = picks.cost[at] + price * picks.weight[at] < most_worth;
            if !(stays && is_precise) {
                restless.push(class);
            }
        }
    }
    restless
}

/// The cardinality bound with moves counted in place of ranks. It is a true bound on every solution's total cost,
/// and a good one if each step in rank was a move made or undone, as it is for the split class.
pub(super) fn bound(
    classes: &impl Classes,
    centre: &Relaxation,
    prices: &Prices,
    capacity: f64,
    threads: Threads,
) -> Option<(f64, Method)> {
    let (class, heavier) = centre.split?;
    let moves_for_a_rank = f64::from(classes.is_move(class, heavier.item))
        - f64::from(classes.is_move(class, centre.items[class]));
    if moves_for_a_rank == 0.0 {
        return None;
    }
    let tariffs = prices.sides.map(|Side { price, charge, .. }| Tariff {
        price,
        move_charge: (classes.move_charge() + moves_for_a_rank * charge).max(0.0),
    });
    let parts = threads.map(classes.len(), |chunk| {
        let moves = chunk.clone().filter(|&class| classes.is_move(class, centre.items[class])).count();
        (moves, totals(classes, &tariffs, chunk))
    });
    let moves_at_the_centre = parts.iter().map(|(moves, _)| moves).sum::<usize>() as f64;

    let bound_side = |side: usize| {
        let Tariff { price, move_charge } = tariffs[side];
        let cost = accurate_sum(parts.iter().map(|(_, totals)| totals[side].0));
        let weight = accurate_sum(parts.iter().map(|(_, totals)| totals[side].1));
        let moves = moves_at_the_centre + moves_for_a_rank * prices.sides[side].rank;
        let surcharge = move_charge - classes.move_charge();
        rounded_down([lagrangian_bound(cost, weight, price, capacity), -surcharge * moves])
    };
    let sides = tariffs.map(|tariff| (tariff.price, tariff.move_charge - classes.move_charge()));
    Some((
        lesser_bound(bound_side(0), bound_side(1)),
        Method::Ranks { ranks: Ranks::Moves, sides, unit: None },
    ))
}

/// The cost and weight of some classes' picks at each tariff.
fn totals(classes: &impl Classes, tariffs: &[Tariff; 2], range: Range<usize>) -> [(f64, f64); 2] {
    let mut picks = [Picks::new(), Picks::new()];
    let mut tallies = [Tally::default(), Tally::default()];
    for block in blocks(range) {
        classes.pick_each(tariffs, block.clone(), &mut picks);
        tallies.iter_mut().zip(&picks).for_each(|(tally, picks)| tally.add(picks, block.len()));
    }
    tallies.map(|tally| tally.value())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::cuts::CutTable;
    use crate::knapsack::tests::runner;
    use crate::knapsack::{Arithmetic, relax};
    use crate::scan::{PricedCuts, SiteClasses};
    use crate::{
        Application, Objective, Operator, Previous, Problem, Settings, Sink, Site, Sites, Source, solve,
    };

    /// Sites of like rates on a chain of two operators. Some ran part of it before, and some are new.
    fn replanned() -> impl Strategy<Value = Problem> {
        (vec((1.0..1.2, 0..4_usize), 4..12), 0.3..0.9, 0.0..0.01).prop_map(|(fleet, share, move_cost)| {
            let first = Operator::new("first", ["in"]).selectivity(0.5).cost(1.0);
            let second = Operator::new("second", ["first"]).selectivity(0.5).cost(4.0);
            let application =
                Application::new([Source::new("in")], [first, second], [Sink::new("out", ["second"])]);
            let names: Vec<String> = (0..fleet.len()).map(|index| format!("s{index}")).collect();
            let sites =
                names.iter().zip(&fleet).map(|(name, &(rate, _))| Site::new(name, rate).capacity(10.0));
            let sites = Sites::from_list(sites).unwrap();
            let mut previous = Previous::new(fleet.len());
            for (site, &(_, operators)) in fleet.iter().enumerate().filter(|(_, site)| site.1 <= 2) {
                previous.set(Some((0..operators).collect()), [site]);
            }
            let budget = share * fleet.iter().map(|site| site.0).sum::<f64>();
            let builder = Problem::builder(application.unwrap(), sites).objective(Objective::Compute);
            builder.bandwidth(budget).build().unwrap().with_previous(previous, move_cost).unwrap()
        })
    }

    fn with_centre<T>(problem: &Problem, work: impl FnOnce(&SiteClasses, &Relaxation) -> T) -> T {
        let priced = PricedCuts::new(problem, CutTable::unwatched(problem).unwrap());
        let sites = SiteClasses::new(problem, &priced);
        work(&sites, &relax(&sites, problem.usable_budget(), Arithmetic::Real, Threads::ONE).unwrap())
    }

    #[test]
    fn a_class_that_is_not_restless_has_no_swap() {
        let spared = Cell::new(0);
        let result = runner(3000).run(&(replanned(), 0.0..0.01), |(problem, threshold)| {
            with_centre(&problem, |sites, centre| {
                let restless = restless(sites, centre, 0..sites.len(), threshold);
                let mut swaps = Vec::new();
                for site in (0..sites.len()).filter(|site| !restless.contains(site)) {
                    sites.swaps(site, centre.items[site], centre.price, threshold, &mut swaps);
                    spared.set(spared.get() + 1);
                }
                prop_assert_eq!(swaps, []);
                Ok(())
            })
        });
        result.unwrap_or_else(|failure| panic!("{failure}"));
        assert!(spared.get() >= 1000, "only {spared:?} classes were spared");
    }

    #[test]
    fn any_prices_of_weight_and_moves_give_a_true_bound() {
        let raised = Cell::new(0);
        let side = || (0.97..1.03, 0.0..1.5);
        let result =
            runner(10_000).run(&(replanned(), -1..2, side(), side()), |(problem, rank, below, above)| {
                let optimum =
                    solve(&problem, &Settings::default()).unwrap().solution.unwrap().figures.objective_value;
                with_centre(&problem, |sites, centre| {
                    let side = |(price, charge): (f64, f64), sign: f64, rank: i32| Side {
                        price: price * centre.price,
                        charge: sign * charge * problem.move_cost(),
                        rank: rank.into(),
                    };
                    let sides = [side(below, 1.0, rank), side(above, -1.0, rank + 1)];
                    let prices = Prices { bound: 0.0, sides, threshold: 0.0, unit: None };
                    let bound = bound(sites, centre, &prices, problem.usable_budget(), Threads::ONE)
                        .map_or(0.0, |found| found.0);
                    prop_assert!(bound <= optimum, "{bound} is above {optimum}");
                    raised.set(raised.get() + u32::from(bound > centre.bound));
                    Ok(())
                })
            });
        result.unwrap_or_else(|failure| panic!("{failure}"));
        assert!(raised.get() >= 50, "only {raised:?} bounds were above the relaxation's");
    }
}
