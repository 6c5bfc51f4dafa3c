//! Prices a menu at one site, and keeps the cuts that no other beats. Each lane is one cut, and no lane's arithmetic
//! depends on the width, so every machine gives the same bits.

use pulp::Simd;

use super::kind::rates_at;
use super::menu::{BATCH, Batch, Lanes, Menu};
use crate::limits::usable_part;
use crate::{Objective, Problem, Resource, SiteMeter, SitePrices};

/// Stands for infinity in a queue with no time to spare. Times no work it is 0, where infinity would give NaN.
const ENDLESS: f64 = 1e300;
/// Up to this many cuts, comparing every pair in vectors is quicker than a sort. Each needs a bit of a word.
const FEW_CUTS: usize = 64;

/// Adding this, 2⁵², to a small whole number leaves that number in the low bits of the sum.
const WHOLE_IN_LOW_BITS: f64 = (1_u64 << 52) as f64;

/// One site's rates, limits and prices. A limit that does not apply is infinite.
pub(super) struct Terms<'a> {
    problem: &'a Problem,
    site: usize,
    rates: &'a [f64],
    pub prices: SitePrices,
    /// What today's rates may use.
    pub most_memory: f64,
    pub most_cpu: f64,
    pub most_traffic: f64,
    /// What the queues go by.
    cores: f64,
    processing: f64,
    uplink: f64,
    delay: f64,
}

impl<'a> Terms<'a> {
    /// `usable` is the [`usable_part`] of each limit.
    #[inline(always)]
    pub fn new(problem: &'a Problem, site: usize, usable: f64) -> Self {
        let sites = problem.sites();
        let processing = problem.capacity(Resource::Cpu, site);
        let uplink = sites.uplink.get(site).unwrap_or(f64::INFINITY);
        let most = |resource: Resource, capacity: f64| {
            if problem.resource().includes(resource) { capacity * usable } else { f64::INFINITY }
        };
        Self {
            problem,
            site,
            rates: rates_at(problem, site),
            prices: match problem.objective() {
                // Traffic is a cut's other figure already, and CRU parts the cuts that send the same.
                Objective::Traffic => problem.compute_prices(site, 1.0),
                Objective::Ru | Objective::Compute | Objective::Cost => problem.site_prices(site),
            },
            most_memory: most(Resource::Memory, problem.capacity(Resource::Memory, site)),
            most_cpu: most(Resource::Cpu, processing),
            most_traffic: uplink * usable,
            cores: sites.cores.get(site).unwrap_or(1.0),
            processing,
            uplink,
            delay: sites.delay.get(site).unwrap_or(0.0),
        }
    }
}

/// A cut of a menu that fits a site.
#[derive(Clone, Copy)]
pub(super) struct Priced {
    pub index: usize,
    pub cost: f64,
    pub traffic: f64,
}

/// The figures of a batch of cuts at a site.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Row {
    /// Infinite where the cut does not fit.
    cost: Lanes,
    traffic: Lanes,
    /// The most that any response takes of its deadline.
    lateness: Lanes,
    /// How many cuts are cheaper, or [`FEW_CUTS`] if it is beaten or does not fit, plus [`WHOLE_IN_LOW_BITS`].
    rank: Lanes,
}

/// Room for one menu's figures at one site.
pub(super) struct Kernel {
    rows: Vec<Row>,
    rise: f64,
    /// The checker adds up a response in another order. It decides on a lateness that is between these two.
    surely_in_time: f64,
    surely_late: f64,
}

#[inline(always)]
fn load<S: Simd>(lanes: &Lanes, vector: usize) -> S::f64s {
    S::as_simd_f64s(lanes).0[vector]
}

#[inline(always)]
fn store<S: Simd>(lanes: &mut Lanes, vector: usize, value: S::f64s) {
    S::as_mut_simd_f64s(lanes).0[vector] = value;
}

/// `sum + factor × values`, rounded twice.
#[inline(always)]
fn plus<S: Simd>(simd: S, sum: S::f64s, factor: S::f64s, values: S::f64s) -> S::f64s {
    simd.add_f64s(sum, simd.mul_f64s(factor, values))
}

impl Kernel {
    pub fn new(problem: &Problem) -> Self {
        let doubt = (2 * problem.application().operators().len() + 32) as f64 * f64::EPSILON;
        Self {
            rows: Vec::new(),
            rise: 1.0 + problem.headroom(),
            surely_in_time: usable_part(0.0) - doubt,
            surely_late: usable_part(0.0) + doubt,
        }
    }

    /// Adds the cuts that fit a site and that no other beats, by rising cost and falling traffic.
    #[inline(always)]
    pub fn undominated<S: Simd>(&mut self, simd: S, menu: &Menu, terms: &Terms, kept: &mut Vec<Priced>) {
        self.price(simd, menu, terms);
        let start = kept.len();
        if menu.cuts.len() <= FEW_CUTS {
            self.compare_pairs(simd, menu.cuts.len());
            if self.keep_by_rank(menu.cuts.len(), kept) {
                return;
            }
        }
        kept.truncate(start);
        self.keep_by_sorting(menu, terms, kept);
    }

    /// For each cut, counts the cheaper ones, and finds the least traffic among them. It has no branch that
    /// depends on the figures, where a sort would be mispredicted at every step.
    #[inline(always)]
    fn compare_pairs<S: Simd>(&mut self, simd: S, cuts: usize) {
        let nothing = simd.splat_f64s(f64::INFINITY);
        let zero = simd.splat_f64s(0.0);
        for vector in 0..cuts.div_ceil(S::F64_LANES) {
            let row = vector * S::F64_LANES / BATCH;
            let vector = vector % (BATCH / S::F64_LANES);
            let own = load::<S>(&self.rows[row].cost, vector);
            // Two of each, so that one step need not wait for the last.
            let mut cheaper = [zero; 2];
            let mut lightest = [nothing; 2];
            for (index, other) in self.rows[..cuts.div_ceil(BATCH)].iter().enumerate() {
                for pair in 0..(cuts - index * BATCH).min(BATCH).div_ceil(2) {
                    for side in 0..2 {
                        let lane = (2 * pair + side) % BATCH;
                        let is_cheaper = simd.less_than_f64s(simd.splat_f64s(other.cost[lane]), own);
                        let traffic =
                            simd.select_f64s(is_cheaper, simd.splat_f64s(other.traffic[lane]), nothing);
                        lightest[side] = simd.min_f64s(lightest[side], traffic);
                        cheaper[side] = simd.add_f64s(
                            cheaper[side],
                            simd.select_f64s(is_cheaper, simd.splat_f64s(1.0), zero),
                        );
                    }
                }
            }
            let row = &mut self.rows[row];
            let is_unbeaten =
                simd.less_than_f64s(load::<S>(&row.traffic, vector), simd.min_f64s(lightest[0], lightest[1]));
            let is_kept = simd.and_m64s(is_unbeaten, simd.less_than_f64s(own, nothing));
            let rank = simd.select_f64s(
                is_kept,
                simd.add_f64s(cheaper[0], cheaper[1]),
                simd.splat_f64s(FEW_CUTS as f64),
            );
            store::<S>(&mut row.rank, vector, simd.add_f64s(rank, simd.splat_f64s(WHOLE_IN_LOW_BITS)));
        }
    }

    /// Adds the unbeaten cuts in the order of their ranks. It gives up if one's lateness is in doubt.
    #[inline(always)]
    fn keep_by_rank(&self, cuts: usize, kept: &mut Vec<Priced>) -> bool {
        let mut index_at = [0_u8; FEW_CUTS + 1];
        let mut ranks = 0_u64;
        for index in 0..cuts {
            let rank = usize::from(self.rows[index / BATCH].rank[index % BATCH].to_bits() as u8);
            let bit = u64::from(rank < FEW_CUTS) << (rank % FEW_CUTS);
            // Cuts of the same cost have the same rank.
            if ranks & bit != 0 && self.priced(index_at[rank].into()).traffic <= self.priced(index).traffic {
                continue;
            }
            ranks |= bit;
            index_at[rank] = index as u8;
        }
        let mut is_sure = true;
        while ranks != 0 {
            let index = usize::from(index_at[ranks.trailing_zeros() as usize]);
            ranks &= ranks - 1;
            is_sure &= self.rows[index / BATCH].lateness[index % BATCH] <= self.surely_in_time;
            kept.push(self.priced(index));
        }
        is_sure
    }

    /// A cut of the menu that was priced last, if it fits.
    #[inline(always)]
    pub fn fitting(&self, menu: &Menu, terms: &Terms, index: usize) -> Option<Priced> {
        Some(self.priced(index)).filter(|cut| cut.cost.is_finite() && self.is_in_time(menu, terms, index))
    }

    /// Whether every cut of a menu surely fits a site.
    pub fn all_fit(&mut self, menu: &Menu, terms: &Terms) -> bool {
        self.price(pulp::Scalar::new(), menu, terms);
        let is_in_time =
            |index: usize| self.rows[index / BATCH].lateness[index % BATCH] <= self.surely_in_time;
        (0..menu.cuts.len()).all(|index| self.priced(index).cost.is_finite() && is_in_time(index))
    }

    /// Works out every cut's figures.
    #[inline(always)]
    pub fn price<S: Simd>(&mut self, simd: S, menu: &Menu, terms: &Terms) {
        if self.rows.len() < menu.batches.len() {
            self.rows.resize(menu.batches.len(), Row::default());
        }
        for (index, batch) in menu.batches.iter().enumerate() {
            for vector in 0..BATCH / S::F64_LANES {
                if index * BATCH + vector * S::F64_LANES < menu.cuts.len().next_multiple_of(2) {
                    let [cost, traffic, lateness] = self.price_vector(simd, menu, batch, vector, terms);
                    let row = &mut self.rows[index];
                    store::<S>(&mut row.cost, vector, cost);
                    store::<S>(&mut row.traffic, vector, traffic);
                    store::<S>(&mut row.lateness, vector, lateness);
                }
            }
        }
    }

    #[inline(always)]
    fn price_vector<S: Simd>(
        &self,
        simd: S,
        menu: &Menu,
        batch: &Batch,
        vector: usize,
        terms: &Terms,
    ) -> [S::f64s; 3] {
        let [mut windows, mut cpu, mut cloud_cpu, mut traffic] = [simd.splat_f64s(0.0); 4];
        for (needs, &position) in batch.needs.iter().zip(&menu.positions) {
            let rate = simd.splat_f64s(terms.rates[position]);
            windows = plus(simd, windows, rate, load::<S>(&needs.memory, vector));
            cpu = plus(simd, cpu, rate, load::<S>(&needs.cpu, vector));
            cloud_cpu = plus(simd, cloud_cpu, rate, load::<S>(&needs.cloud_cpu, vector));
            traffic = plus(simd, traffic, rate, load::<S>(&needs.traffic, vector));
        }
        let memory = simd.add_f64s(windows, load::<S>(&batch.footprints, vector));
        let memory_today = simd.add_f64s(windows, load::<S>(&batch.footprints_today, vector));
        let lateness = self.lateness(simd, batch, vector, terms, cpu, traffic);

        let mut cost = load::<S>(&batch.penalty, vector);
        cost = plus(simd, cost, simd.splat_f64s(terms.prices.memory), memory);
        cost = plus(simd, cost, simd.splat_f64s(terms.prices.cpu), cpu);
        cost = plus(simd, cost, simd.splat_f64s(terms.prices.cloud_cpu), cloud_cpu);
        cost = plus(simd, cost, simd.splat_f64s(terms.prices.traffic), traffic);

        let mut fits = simd.less_than_or_equal_f64s(memory_today, simd.splat_f64s(terms.most_memory));
        for (used, most) in
            [(cpu, terms.most_cpu), (traffic, terms.most_traffic), (lateness, self.surely_late)]
        {
            fits = simd.and_m64s(fits, simd.less_than_or_equal_f64s(used, simd.splat_f64s(most)));
        }
        [simd.select_f64s(fits, cost, simd.splat_f64s(f64::INFINITY)), traffic, lateness]
    }

    #[inline(always)]
    fn lateness<S: Simd>(
        &self,
        simd: S,
        batch: &Batch,
        vector: usize,
        terms: &Terms,
        cpu: S::f64s,
        traffic: S::f64s,
    ) -> S::f64s {
        let mut latest = simd.splat_f64s(0.0);
        if batch.timings.is_empty() {
            return latest;
        }
        let for_work = self.over_spare(simd, terms.cores, terms.processing, cpu);
        let for_a_byte = self.over_spare(simd, 1.0, terms.uplink, traffic);
        for timing in &batch.timings {
            let mut lateness = load::<S>(&timing.cloud_work, vector);
            lateness = plus(simd, lateness, for_work, load::<S>(&timing.site_work, vector));
            lateness = plus(simd, lateness, for_a_byte, load::<S>(&timing.size, vector));
            lateness = plus(simd, lateness, simd.splat_f64s(terms.delay), load::<S>(&timing.hops, vector));
            latest = simd.max_f64s(latest, lateness);
        }
        latest
    }

    /// `amount` divided by what a queue has to spare once the rates have risen.
    #[inline(always)]
    fn over_spare<S: Simd>(&self, simd: S, amount: f64, capacity: f64, used: S::f64s) -> S::f64s {
        let spare = simd.sub_f64s(simd.splat_f64s(capacity), simd.mul_f64s(used, simd.splat_f64s(self.rise)));
        let has_some = simd.greater_than_f64s(spare, simd.splat_f64s(0.0));
        simd.select_f64s(has_some, simd.div_f64s(simd.splat_f64s(amount), spare), simd.splat_f64s(ENDLESS))
    }

    /// Of the priced cuts, the first with the least cost plus `price` times traffic.
    #[cfg(feature = "bench")]
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, menu: &Menu, price: f64) -> Option<Priced> {
        const LANE_NUMBERS: Lanes = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        let nothing = simd.splat_f64s(f64::INFINITY);
        let mut least = nothing;
        let mut best = nothing;
        let mut indices = load::<S>(&LANE_NUMBERS, 0);
        for vector in 0..menu.cuts.len().div_ceil(S::F64_LANES) {
            let row = &self.rows[vector * S::F64_LANES / BATCH];
            let vector = vector % (BATCH / S::F64_LANES);
            let value = plus(
                simd,
                load::<S>(&row.cost, vector),
                simd.splat_f64s(price),
                load::<S>(&row.traffic, vector),
            );
            best = simd.select_f64s(simd.less_than_f64s(value, least), indices, best);
            least = simd.min_f64s(value, least);
            indices = simd.add_f64s(indices, simd.splat_f64s(S::F64_LANES as f64));
        }
        let is_least = simd.equal_f64s(least, simd.splat_f64s(simd.reduce_min_f64s(least)));
        let index = simd.reduce_min_f64s(simd.select_f64s(is_least, best, nothing));
        index.is_finite().then(|| self.priced(index as u32 as usize))
    }

    #[inline(always)]
    fn priced(&self, index: usize) -> Priced {
        let row = &self.rows[index / BATCH];
        Priced { index, cost: row.cost[index % BATCH], traffic: row.traffic[index % BATCH] }
    }

    #[inline(always)]
    fn is_in_time(&self, menu: &Menu, terms: &Terms, index: usize) -> bool {
        self.rows[index / BATCH].lateness[index % BATCH] <= self.surely_in_time
            || SiteMeter::allows(terms.problem, terms.site, &menu.cuts[index])
    }

    #[inline(never)]
    fn keep_by_sorting(&self, menu: &Menu, terms: &Terms, kept: &mut Vec<Priced>) {
        let all = (0..menu.cuts.len()).map(|index| self.priced(index));
        let mut fitting: Vec<Priced> = all.filter(|cut| cut.cost.is_finite()).collect();
        // No figure is below 0, so their bits are in the same order.
        fitting.sort_by_key(|cut| (cut.cost.to_bits(), cut.traffic.to_bits()));
        let mut lightest = f64::INFINITY;
        for cut in fitting {
            if cut.traffic < lightest && self.is_in_time(menu, terms, cut.index) {
                lightest = cut.traffic;
                kept.push(cut);
            }
        }
    }
}
