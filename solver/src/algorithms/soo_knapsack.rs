//! SOO made knapsack-aware: moves along each site's hull, in order of RU saved for each byte.
//!
//! The relaxation already holds every move up to the first that does not fit, and finds them without sorting.

use super::greedy::{Greedy, Offer};
use super::{Answer, Task};
use crate::knapsack::{Classes, Move, relax};
use crate::scan::SiteClasses;

pub(super) fn run(task: Task) -> Option<Answer> {
    let sites = &task.sites;
    let relaxation = relax(sites, sites.menu.budget, task.threads)?;
    let mut plan = Greedy { cuts: relaxation.items, slack: relaxation.slack };
    if relaxation.split.is_some() {
        let mut moves = Vec::new();
        let mut hull_move = |plan: &Greedy, site| {
            best_offer(sites, plan, site, &mut moves, |step| -step.cost / step.weight.max(0.0))
                .filter(|offer| offer.step.weight <= plan.slack)
        };
        // The best offers use up most of the slack, which rules out most others before they are ranked.
        let mut hopeful: Vec<usize> = (0..sites.len()).filter(|&site| has_room(sites, &plan, site)).collect();
        let mut offers: Vec<Offer> = hopeful.iter().filter_map(|&site| hull_move(&plan, site)).collect();
        while !offers.is_empty() {
            let rest = offers.len().saturating_sub(64.max(offers.len() / 16));
            let threshold = *offers.select_nth_unstable(rest).1;
            plan.take(offers.split_off(rest), |plan, site, applied| {
                let next = applied.then(|| hull_move(plan, site)).flatten();
                offers.extend(next.filter(|next| *next < threshold));
                next.filter(|next| *next >= threshold)
            });
            offers.retain(|offer| offer.step.weight <= plan.slack);
        }

        hopeful.retain(|&site| has_room(sites, &plan, site));
        let mut any_move = |plan: &Greedy, site| {
            best_offer(sites, plan, site, &mut moves, |step| {
                if step.weight <= plan.slack { -step.cost } else { 0.0 }
            })
        };
        let offers = hopeful.into_iter().filter_map(|site| any_move(&plan, site)).collect();
        plan.take(offers, |plan, site, _| any_move(plan, site));
    }
    Some(Answer {
        cuts: plan.cuts,
        bound: Some(relaxation.bound),
        price: Some(relaxation.price),
        stopped: None,
    })
}

/// Whether the site's smallest step toward more traffic could fit.
#[inline]
fn has_room(sites: &SiteClasses, plan: &Greedy, site: usize) -> bool {
    let (cut, table) = (plan.cuts[site] as usize, &sites.menu.table);
    // A previous cut can lie anywhere between two on the frontier.
    sites.previous(site).is_some()
        || cut
            .checked_sub(1)
            .is_some_and(|next| sites.rate[site] * (table.traffic[next] - table.traffic[cut]) <= plan.slack)
}

/// The site's saving move of highest rank; of equals, the shortest.
fn best_offer(
    sites: &SiteClasses,
    plan: &Greedy,
    site: usize,
    moves: &mut Vec<Move>,
    rank: impl Fn(&Move) -> f64,
) -> Option<Offer> {
    moves.clear();
    sites.moves(site, plan.cuts[site], 0.0, 0.0, moves);
    moves
        .iter()
        .map(|step| Offer { rank: rank(step), site: site as u32, step: *step })
        .filter(|offer| offer.rank > 0.0)
        .max()
}
