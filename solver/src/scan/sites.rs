//! The sites' arrays, and the questions about one site at a time.

use std::borrow::Cow;
use std::ops::Range;

use super::kernel;
use super::priced::{PricedCuts, Stay};
use crate::Problem;
use crate::cuts::{Hull, Valuation};
use crate::knapsack::{Classes, Picks, Profile, Swap, Tariff};
use crate::threads::Threads;

/// A column that no site has a figure for is empty.
#[derive(Clone)]
pub(crate) struct SiteClasses<'a> {
    pub priced: &'a PricedCuts,
    pub rate: Cow<'a, [f64]>,
    pub(super) capacity: Cow<'a, [f64]>,
    pub(super) uplink: Cow<'a, [f64]>,
    pub(super) delay: Cow<'a, [f64]>,
    /// Each site's index into [`PricedCuts::stays`].
    pub(super) group: Cow<'a, [u32]>,
}

/// One site's figures.
struct One<'a> {
    priced: &'a PricedCuts,
    rate: f64,
    most_compute: f64,
    most_traffic: f64,
    /// What a unit of a cut's compute or traffic costs here.
    cost: Valuation,
    stay: Option<&'a Stay>,
}

impl One<'_> {
    #[inline]
    fn fits(&self, cut: usize) -> bool {
        let table = &self.priced.table;
        self.rate * table.compute[cut] <= self.most_compute
            && self.rate * table.traffic[cut] <= self.most_traffic
    }

    /// Capacity allows a prefix of the frontier, and an uplink a suffix.
    fn fitting(&self) -> Range<usize> {
        let (table, len) = (&self.priced.table, self.priced.table.frontier);
        table.traffic[..len].partition_point(|traffic| self.rate * traffic > self.most_traffic)
            ..table.compute[..len].partition_point(|compute| self.rate * compute <= self.most_compute)
    }

    fn valuation(&self, price: f64) -> Valuation {
        if price.is_infinite() {
            return Valuation { compute: 0.0, traffic: 1.0 };
        }
        Valuation { compute: self.cost.compute, traffic: self.cost.traffic + price * self.rate }
    }

    fn best_on(&self, hull: &Hull, price: f64) -> Option<usize> {
        let best = if self.rate == 0.0 { 0 } else { hull.best(self.valuation(price)) };
        if self.fits(best) {
            return Some(best);
        }
        let fitting = self.fitting();
        (!fitting.is_empty()).then(|| hull.best_within(self.valuation(price), best, fitting))
    }

    fn figures(&self, cut: u32) -> (f64, f64) {
        let compute = self.priced.table.compute[cut as usize];
        let traffic = self.priced.table.traffic[cut as usize];
        let charge = self.stay.filter(|stay| stay.cut != cut).map_or(0.0, |stay| stay.charge);
        (self.cost.compute * compute + self.cost.traffic * traffic + charge, self.rate * traffic)
    }

    /// Takes differences before it multiplies, so a small swap from a costly cut keeps its precision.
    #[inline]
    fn swap(&self, from: u32, to: u32) -> Swap {
        let table = &self.priced.table;
        let compute = table.compute[to as usize] - table.compute[from as usize];
        let traffic = table.traffic[to as usize] - table.traffic[from as usize];
        let charged = |stay: &Stay| stay.charge * (f64::from(from == stay.cut) - f64::from(to == stay.cut));
        let cost = self.cost.compute * compute + self.cost.traffic * traffic + self.stay.map_or(0.0, charged);
        Swap { item: to, cost, weight: self.rate * traffic }
    }
}

impl<'a> SiteClasses<'a> {
    pub fn new(problem: &'a Problem, priced: &'a PricedCuts) -> Self {
        Self {
            priced,
            rate: Cow::Borrowed(&problem.sites().rate),
            capacity: problem.capacities().into(),
            uplink: Cow::Borrowed(&problem.sites().uplink.0),
            delay: problem.delays().into(),
            group: problem.previous().map_or(&[][..], |previous| &previous.group_of).into(),
        }
    }

    /// The same sites with no previous plan, for the algorithms that take no notice of one.
    pub fn afresh(&self) -> Self {
        Self { group: Cow::Borrowed(&[]), ..self.clone() }
    }

    pub fn fits(&self, site: usize, cut: u32) -> bool {
        self.one(site).fits(cut as usize)
    }

    /// From the first frontier cut that meets the uplink to the first that is past the capacity.
    pub fn fitting(&self, site: usize) -> Range<usize> {
        self.one(site).fitting()
    }

    /// The site's previous cut, if it has one that is still legal.
    pub fn previous(&self, site: usize) -> Option<u32> {
        self.stay(site).map(|stay| stay.cut).filter(|&cut| cut != u32::MAX)
    }

    fn stay(&self, site: usize) -> Option<&'a Stay> {
        self.group.get(site).map(|&group| &self.priced.stays[group as usize])
    }

    #[inline]
    fn one(&self, site: usize) -> One<'a> {
        let (priced, rate, capacity) = (self.priced, self.rate[site], self.capacity[site]);
        let compute = if capacity > 0.0 { priced.compute_price * rate / capacity } else { 0.0 };
        let traffic = priced.traffic_price * self.delay.get(site).copied().unwrap_or(1.0) * rate;
        One {
            priced,
            rate,
            most_compute: capacity * priced.room,
            most_traffic: self.uplink.get(site).map_or(f64::INFINITY, |uplink| uplink * priced.room),
            cost: Valuation { compute, traffic },
            stay: self.stay(site),
        }
    }

    fn pick_on_hull(&self, hull: &Hull, price: f64, block: Range<usize>, picks: &mut Picks) {
        let table = &self.priced.table;
        for (position, site) in block.map(|site| self.one(site)).enumerate() {
            match site.best_on(hull, price) {
                Some(cut) => {
                    let cost =
                        site.cost.compute * table.compute[cut] + site.cost.traffic * table.traffic[cut];
                    picks.set(position, cut as u32, cost, site.rate * table.traffic[cut]);
                }
                None => picks.set(position, 0, 0.0, f64::INFINITY),
            }
        }
    }
}

impl Classes for SiteClasses<'_> {
    const SHARE_ITEMS: bool = true;

    fn len(&self) -> usize {
        self.rate.len()
    }

    fn width(&self) -> usize {
        self.priced.table.frontier
    }

    fn subset(&self, sites: &[u32], threads: Threads) -> Self {
        Self {
            priced: self.priced,
            rate: threads.gather(&self.rate, sites).into(),
            capacity: threads.gather(&self.capacity, sites).into(),
            uplink: threads.gather(&self.uplink, sites).into(),
            delay: threads.gather(&self.delay, sites).into(),
            group: threads.gather(&self.group, sites).into(),
        }
    }

    fn pick(&self, price: f64, block: Range<usize>, picks: &mut Picks) {
        self.pick_each(&[self.tariff(price)], block, std::slice::from_mut(picks));
    }

    fn pick_each(&self, tariffs: &[Tariff], block: Range<usize>, picks: &mut [Picks]) {
        for (tariff, picks) in tariffs.iter().zip(&mut *picks) {
            match &self.priced.hull {
                Some(hull) => self.pick_on_hull(hull, tariff.price, block.clone(), picks),
                None => kernel::best_cut(self, tariff.price, block.clone(), picks),
            }
        }
        if !self.group.is_empty() {
            kernel::stay_or_move(self, tariffs, block, picks);
        }
    }

    fn move_charge(&self) -> f64 {
        if self.group.is_empty() { 0.0 } else { self.priced.move_charge }
    }

    #[inline]
    fn is_move(&self, site: usize, cut: u32) -> bool {
        self.stay(site).is_some_and(|stay| (stay.cut != cut) & (stay.charge > 0.0))
    }

    #[inline]
    fn favourite(&self, site: usize) -> Option<u32> {
        self.previous(site)
    }

    fn figures(&self, site: usize, cut: u32) -> (f64, f64) {
        self.one(site).figures(cut)
    }

    fn profile(&self, site: usize) -> Profile {
        Profile { size: self.rate[site], kind: self.capacity[site].to_bits(), favourite: self.previous(site) }
    }

    fn swap(&self, site: usize, from: u32, to: u32) -> Swap {
        self.one(site).swap(from, to)
    }

    #[inline]
    fn swaps(&self, index: usize, from: u32, price: f64, threshold: f64, swaps: &mut Vec<Swap>) {
        let site = self.one(index);
        if site.rate == 0.0 {
            return;
        }
        let kept = self.previous(index);
        let mut range = 0..self.priced.table.frontier;
        if let Some((hull, centre)) =
            self.priced.hull.as_ref().and_then(|h| Some((h, site.best_on(h, price)?)))
        {
            let allowance = threshold - site.swap(from, centre as u32).reduced_cost(price);
            range = hull.around(site.valuation(price), centre, allowance);
        }
        for cut in range.clone().chain(kept.map(|cut| cut as usize).filter(|cut| !range.contains(cut))) {
            let swap = site.swap(from, cut as u32);
            if swap.reduced_cost(price) < threshold && swap.item != from && site.fits(cut) {
                swaps.push(swap);
            }
        }
    }
}
