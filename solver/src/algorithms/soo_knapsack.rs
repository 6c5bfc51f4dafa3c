//! SOO made knapsack-aware: moves along each site's hull, in order of RU saved for each byte.
//!
//! The relaxation already holds every move up to the first that does not fit, and finds them without sorting.

use super::greedy::{Greedy, Offer};
use super::{Answer, Fleet, Task};
use crate::knapsack::{Arithmetic, Classes, Swap, relax};

pub(super) fn run(task: Task<impl Fleet>) -> Option<Answer> {
    let sites = &task.sites;
    let relaxation = relax(sites, task.problem.usable_budget(), Arithmetic::Real, task.threads)?;
    let mut plan = Greedy { cuts: relaxation.items, slack: relaxation.slack };
    if relaxation.split.is_some() {
        let mut swaps = Vec::new();
        let mut hull_move = |plan: &Greedy, site| {
            best_offer(sites, plan, site, &mut swaps, |swap| -swap.cost / swap.weight.max(0.0))
                .filter(|offer| offer.swap.weight <= plan.slack)
        };
        // The best offers use up most of the slack, which rules out most others before they are ranked.
        let mut hopeful: Vec<usize> =
            (0..sites.len()).filter(|&site| sites.has_room(site, plan.cuts[site], plan.slack)).collect();
        let mut offers: Vec<Offer> = hopeful.iter().filter_map(|&site| hull_move(&plan, site)).collect();
        while !offers.is_empty() {
            let rest = offers.len().saturating_sub(64.max(offers.len() / 16));
            let threshold = *offers.select_nth_unstable(rest).1;
            plan.take(offers.split_off(rest), |plan, site, applied| {
                let next = applied.then(|| hull_move(plan, site)).flatten();
                offers.extend(next.filter(|next| *next < threshold));
                next.filter(|next| *next >= threshold)
            });
            offers.retain(|offer| offer.swap.weight <= plan.slack);
        }

        hopeful.retain(|&site| sites.has_room(site, plan.cuts[site], plan.slack));
        let mut any_move = |plan: &Greedy, site| {
            best_offer(sites, plan, site, &mut swaps, |swap| {
                if swap.weight <= plan.slack { -swap.cost } else { 0.0 }
            })
        };
        let offers = hopeful.into_iter().filter_map(|site| any_move(&plan, site)).collect();
        plan.take(offers, |plan, site, _| any_move(plan, site));
    }
    Some(Answer { bound: Some(relaxation.bound), price: Some(relaxation.price), ..plan.cuts.into() })
}

/// The site's saving move of highest rank; of equals, the shortest.
fn best_offer(
    sites: &impl Classes,
    plan: &Greedy,
    site: usize,
    swaps: &mut Vec<Swap>,
    rank: impl Fn(&Swap) -> f64,
) -> Option<Offer> {
    swaps.clear();
    sites.swaps(site, plan.cuts[site], 0.0, 0.0, swaps);
    swaps
        .iter()
        .map(|swap| Offer { rank: rank(swap), site: site as u32, swap: *swap })
        .filter(|offer| offer.rank > 0.0)
        .max()
}
