//! The sites' own options as knapsack classes. An item is a cut's id.

use std::ops::Range;

use super::store::{Entry, SiteOptions, Stay};
use crate::knapsack::{Classes, Picks, Profile, Swap, Tariff};
use crate::threads::Threads;
use crate::{Cut, Problem};

#[derive(Clone)]
pub(crate) struct OptionClasses<'a> {
    pub problem: &'a Problem,
    options: &'a SiteOptions,
    /// Each class's site, unless all sites are classes.
    sites: Option<Vec<u32>>,
    /// Whether the previous plan counts.
    charges_moves: bool,
    width: usize,
}

impl<'a> OptionClasses<'a> {
    pub fn new(problem: &'a Problem, options: &'a SiteOptions) -> Self {
        let width = options.entry_count().div_ceil(problem.sites().len());
        Self { problem, options, sites: None, charges_moves: !options.stays.is_empty(), width }
    }

    /// The same sites with no charge for a move.
    pub fn afresh(&self) -> Self {
        Self { charges_moves: false, ..self.clone() }
    }

    pub fn cut(&self, id: u32) -> &'a Cut {
        &self.options.cuts()[id as usize]
    }

    /// Whether a cut is one of a class's options.
    pub fn offers(&self, class: usize, cut: u32) -> bool {
        self.entries(class).iter().any(|entry| entry.cut == cut)
    }

    #[inline(always)]
    fn site(&self, class: usize) -> usize {
        self.sites.as_ref().map_or(class, |sites| sites[class] as usize)
    }

    #[inline(always)]
    fn entries(&self, class: usize) -> &'a [Entry] {
        self.options.entries(self.site(class))
    }

    #[inline]
    fn entry(&self, class: usize, cut: u32) -> Entry {
        *self
            .entries(class)
            .iter()
            .find(|entry| entry.cut == cut)
            .expect("an item is one of its class's options")
    }

    #[inline(always)]
    fn stay(&self, class: usize) -> Stay {
        if self.charges_moves { self.options.stay(self.site(class)) } else { Stay::FREE }
    }

    /// Picks each class's first entry of least `rank`, which is a value and what parts ties.
    #[inline(always)]
    fn pick_least(
        &self,
        block: Range<usize>,
        picks: &mut Picks,
        move_charge: f64,
        rank: impl Fn(f64, f64) -> (f64, f64),
    ) {
        for (position, class) in block.enumerate() {
            let entries = self.entries(class);
            let stay = self.stay(class);
            let stay = Stay { charge: if stay.charge > 0.0 { move_charge } else { 0.0 }, ..stay };
            let cost = |entry: &Entry| entry.cost + stay.charge_for(entry.cut);
            let mut best = 0;
            let mut least = (f64::INFINITY, f64::INFINITY);
            for (index, entry) in entries.iter().enumerate() {
                let (value, tie) = rank(cost(entry), entry.traffic);
                let is_better = (value < least.0) | ((value == least.0) & (tie < least.1));
                (best, least) =
                    std::hint::select_unpredictable(is_better, (index, (value, tie)), (best, least));
            }
            match entries.get(best) {
                Some(entry) => picks.set(position, entry.cut, cost(entry), entry.traffic),
                None => picks.set(position, 0, 0.0, f64::INFINITY),
            }
        }
    }

    /// Picks at several prices at once, where the entries are all by rising cost and falling traffic.
    #[inline(always)]
    fn pick_in_order<const N: usize>(&self, prices: [f64; N], block: Range<usize>, picks: &mut [Picks]) {
        let are_ends = prices.iter().all(|&price| price == 0.0 || price.is_infinite());
        for (position, class) in block.enumerate() {
            let entries = self.entries(class);
            let mut best = prices.map(|price| if price == 0.0 { 0 } else { entries.len().wrapping_sub(1) });
            // No value is below 0, so their bits are in the same order. Of equals, the last is the lightest.
            let mut least = [u64::MAX; N];
            for (index, entry) in entries.iter().enumerate().take_while(|_| !are_ends) {
                for side in (0..N).filter(|&side| prices[side].is_finite()) {
                    let value = (entry.cost + prices[side] * entry.traffic).to_bits();
                    best[side] = std::hint::select_unpredictable(value <= least[side], index, best[side]);
                    least[side] = least[side].min(value);
                }
            }
            for (picks, best) in picks.iter_mut().zip(best) {
                match entries.get(best) {
                    Some(entry) => picks.set(position, entry.cut, entry.cost, entry.traffic),
                    None => picks.set(position, 0, 0.0, f64::INFINITY),
                }
            }
        }
    }

    fn pick_at(&self, Tariff { price, move_charge }: Tariff, block: Range<usize>, picks: &mut Picks) {
        if !self.options.has_extras {
            self.pick_in_order([price], block, std::slice::from_mut(picks));
        } else if price.is_infinite() {
            self.pick_least(block, picks, move_charge, |cost, weight| (weight, cost));
        } else {
            self.pick_least(block, picks, move_charge, |cost, weight| (cost + price * weight, weight));
        }
    }
}

#[inline]
fn swap_between(from: &Entry, to: &Entry, stay: Stay) -> Swap {
    let charge = stay.charge_for(to.cut) - stay.charge_for(from.cut);
    Swap { item: to.cut, cost: (to.cost - from.cost) + charge, weight: to.traffic - from.traffic }
}

impl Classes for OptionClasses<'_> {
    const SHARE_ITEMS: bool = true;

    fn len(&self) -> usize {
        self.sites.as_ref().map_or(self.problem.sites().len(), Vec::len)
    }

    fn width(&self) -> usize {
        self.width
    }

    fn subset(&self, classes: &[u32], _: Threads) -> Self {
        let sites = classes.iter().map(|&class| self.site(class as usize) as u32).collect();
        Self { sites: Some(sites), ..*self }
    }

    fn pick(&self, price: f64, block: Range<usize>, picks: &mut Picks) {
        self.pick_at(self.tariff(price), block, picks);
    }

    fn pick_each(&self, tariffs: &[Tariff], block: Range<usize>, picks: &mut [Picks]) {
        if let ([low, high], false) = (tariffs, self.options.has_extras) {
            return self.pick_in_order([low.price, high.price], block, picks);
        }
        tariffs.iter().zip(picks).for_each(|(&tariff, picks)| self.pick_at(tariff, block.clone(), picks));
    }

    fn move_charge(&self) -> f64 {
        if self.charges_moves { self.problem.move_cost() } else { 0.0 }
    }

    fn is_move(&self, class: usize, cut: u32) -> bool {
        self.stay(class).charge_for(cut) > 0.0
    }

    fn favourite(&self, class: usize) -> Option<u32> {
        self.stay(class).cut
    }

    fn figures(&self, class: usize, cut: u32) -> (f64, f64) {
        let entry = self.entry(class, cut);
        (entry.cost + self.stay(class).charge_for(cut), entry.traffic)
    }

    fn profile(&self, class: usize) -> Profile {
        let site = self.site(class);
        let kind = self.problem.capacities()[site].to_bits();
        Profile { size: self.problem.sites().rate[site], kind, favourite: self.favourite(class) }
    }

    fn swap(&self, class: usize, from: u32, to: u32) -> Swap {
        swap_between(&self.entry(class, from), &self.entry(class, to), self.stay(class))
    }

    #[inline]
    fn swaps(&self, class: usize, from: u32, price: f64, threshold: f64, swaps: &mut Vec<Swap>) {
        let old = self.entry(class, from);
        let stay = self.stay(class);
        let all = self.entries(class).iter().map(|new| swap_between(&old, new, stay));
        swaps.extend(all.filter(|swap| swap.reduced_cost(price) < threshold && swap.item != from));
    }
}
