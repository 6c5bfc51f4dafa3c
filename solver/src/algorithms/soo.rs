//! SOO: Algorithm 1 of Ntumba, Georgantas and Christophides, FMEC 2021.

use std::ops::Range;

use super::greedy::{Greedy, Offer};
use super::{Answer, Fleet, Task};
use crate::knapsack::{BLOCK, Classes, Picks, Swap, blocks, pick_all};
use crate::options::OptionClasses;
use crate::scan::SiteClasses;
use crate::threads::Threads;

pub(super) fn run(task: Task<impl Fleet>) -> Option<Answer> {
    let sites = task.sites.afresh();
    let budget = task.problem.usable_budget();
    let mut cuts = vec![0; sites.len()];

    // RUminCut
    let (ru, traffic) = pick_all(&sites, 0.0, task.threads, &mut cuts);
    if traffic <= budget {
        return Some(Answer { bound: Some(ru), price: Some(0.0), ..cuts.into() });
    }
    // dataMinCut
    let (_, traffic) = pick_all(&sites, f64::INFINITY, task.threads, &mut cuts);
    if traffic > budget {
        return None;
    }
    // edgeCutMove
    let mut plan = Greedy { cuts, slack: budget - traffic };
    sites.take_backward_moves(&mut plan, task.threads);
    Some(plan.cuts.into())
}

/// A *backward move* takes a site to a cut inside the one that it has.
pub(super) trait BackwardMoves {
    /// Lets each site make at most one, those that save most first.
    fn take_backward_moves(&self, plan: &mut Greedy, threads: Threads);
}

impl BackwardMoves for SiteClasses<'_> {
    fn take_backward_moves(&self, plan: &mut Greedy, threads: Threads) {
        let backward = Backward::new(self, &plan.cuts);
        let offers = threads.map(self.len(), |chunk| backward.first_offers(chunk)).concat();
        plan.take(
            offers,
            |plan, site, applied| if applied { None } else { backward.best_that_fits(plan, site) },
        );
    }
}

impl BackwardMoves for OptionClasses<'_> {
    fn take_backward_moves(&self, plan: &mut Greedy, threads: Threads) {
        let best_that_fits = |plan: &Greedy, site: usize, savings: &mut Vec<Swap>| {
            let from = plan.cuts[site];
            savings.clear();
            self.swaps(site, from, 0.0, 0.0, savings);
            let backward = savings.iter().filter(|swap| self.cut(swap.item).is_subset(self.cut(from)));
            let fitting = backward.filter(|swap| swap.weight <= plan.slack);
            fitting.map(|&swap| Offer { rank: -swap.cost, site: site as u32, swap }).max()
        };
        let first_offers = |chunk: Range<usize>| {
            let mut savings = Vec::new();
            chunk.filter_map(|site| best_that_fits(plan, site, &mut savings)).collect::<Vec<_>>()
        };
        let offers = threads.map(self.len(), first_offers).concat();
        let mut savings = Vec::new();
        plan.take(
            offers,
            |plan, site, applied| if applied { None } else { best_that_fits(plan, site, &mut savings) },
        );
    }
}

/// The backward moves on a shared frontier.
struct Backward<'a> {
    sites: &'a SiteClasses<'a>,
    /// For each cut that some site starts from, the frontier cuts inside it.
    inside: Vec<fixedbitset::FixedBitSet>,
}

impl<'a> Backward<'a> {
    fn new(sites: &'a SiteClasses<'a>, starts: &[u32]) -> Self {
        let cuts = sites.priced.table.frontier_cuts();
        let mut used = vec![false; cuts.len()];
        starts.iter().for_each(|&cut| used[cut as usize] = true);
        let inside = |outer: usize| {
            (0..outer).filter(|&inner| used[outer] && cuts[inner].is_subset(&cuts[outer])).collect()
        };
        Self { sites, inside: (0..cuts.len()).map(inside).collect() }
    }

    /// Each site's backward move of lowest ΔRU, if that is below 0.
    fn first_offers(&self, chunk: Range<usize>) -> Vec<Offer> {
        let (mut offers, mut start, mut changes) = (Vec::new(), Picks::new(), [0.0; BLOCK]);
        for block in blocks(chunk) {
            self.sites.pick(f64::INFINITY, block.clone(), &mut start);
            let mut best = [(0.0, 0); BLOCK];
            for cut in 0..(0..block.len()).map(|at| start.item(at)).max().unwrap_or(0) {
                self.sites.changes(block.clone(), &start, cut as usize, &mut changes);
                for at in 0..block.len() {
                    if changes[at] <= best[at].0
                        && self.inside[start.item(at) as usize].contains(cut as usize)
                    {
                        best[at] = (changes[at], cut);
                    }
                }
            }
            let gaining = block.enumerate().filter(|&(at, _)| best[at].0 < 0.0);
            offers.extend(gaining.filter_map(|(at, site)| self.offer(site, start.item(at), best[at].1)));
        }
        offers
    }

    /// The slack only shrinks, so a move that does not fit now need never be offered.
    fn best_that_fits(&self, plan: &Greedy, site: usize) -> Option<Offer> {
        let from = plan.cuts[site];
        let nearest_first = self.inside[from as usize].ones().rev().map(|cut| cut as u32);
        let fitting = nearest_first.take_while(|&cut| self.sites.swap(site, from, cut).weight <= plan.slack);
        fitting.filter(|&cut| self.sites.fits(site, cut)).filter_map(|cut| self.offer(site, from, cut)).max()
    }

    fn offer(&self, site: usize, from: u32, to: u32) -> Option<Offer> {
        let swap = self.sites.swap(site, from, to);
        (swap.cost < 0.0).then_some(Offer { rank: -swap.cost, site: site as u32, swap })
    }
}
