//! Tries sets of cuts, and keeps the best plan and the bound.

use hashbrown::HashSet;

use crate::algorithms::on_own_options;
use crate::options::{Dense, SiteOptions};
use crate::regions::{LinkPrices, Rounded};
use crate::settings::Watch;
use crate::sum::accurate_sum;
use crate::threads::Threads;
use crate::{Algorithm, Plan, Problem, Proposal, Settings, Statistics, Stop};

/// The part of the gap that a set may be better by and still be ruled out, and that one set's own search may leave.
const FOR_RULING_OUT: f64 = 0.9;
const FOR_ONE_SET: f64 = 0.9;

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Proof,
    GoodPlan,
    /// A legal plan, or the proof that there is none.
    AnyPlan,
}

struct Best {
    cuts: Vec<u32>,
    cost: f64,
    prices: LinkPrices,
}

pub(super) struct Sets<'a> {
    pub problem: &'a Problem,
    pub dense: &'a Dense,
    pub cap: usize,
    pub aim: Aim,
    pub watch: &'a Watch<'a>,
    threads: Threads,
    best: Option<Best>,
    /// No plan costs this much.
    ceiling: f64,
    /// No plan costs less than this.
    bound: f64,
    /// The least bound of the sets that have been solved or ruled out.
    least_settled: f64,
    solved: HashSet<Vec<usize>>,
    /// Why one set's own search fell short, if any did.
    stopped: Option<Stop>,
    pub statistics: Statistics,
}

impl<'a> Sets<'a> {
    pub fn new(
        problem: &'a Problem,
        dense: &'a Dense,
        cap: usize,
        aim: Aim,
        watch: &'a Watch,
        threads: Threads,
    ) -> Self {
        let mut dearest = vec![0.0_f64; problem.sites().len()];
        for column in &dense.columns {
            let costs = column.cost.iter().map(|&cost| if cost.is_finite() { cost } else { 0.0 });
            dearest.iter_mut().zip(costs).for_each(|(dearest, cost)| *dearest = dearest.max(cost));
        }
        let most: f64 = dearest.iter().sum();
        Self {
            problem,
            dense,
            cap,
            aim,
            watch,
            threads,
            best: None,
            ceiling: if most > 0.0 { 2.0 * most } else { 1.0 },
            bound: 0.0,
            least_settled: f64::INFINITY,
            solved: HashSet::new(),
            stopped: None,
            statistics: Statistics::default(),
        }
    }

    pub fn has_plan(&self) -> bool {
        self.best.is_some()
    }

    pub fn best_prices(&self) -> Option<&LinkPrices> {
        self.best.as_ref().map(|best| &best.prices)
    }

    /// Sets whose bound reaches this are not worth trying.
    pub fn cutoff(&self) -> f64 {
        self.best.as_ref().map_or(self.ceiling, |best| best.cost * (1.0 - FOR_RULING_OUT * self.watch.gap()))
    }

    pub fn is_done(&self) -> bool {
        self.has_plan() && (self.aim == Aim::AnyPlan || self.bound >= self.cutoff())
    }

    /// Takes a bound on every plan.
    pub fn raise_bound(&mut self, bound: f64) {
        self.bound = self.bound.max(bound);
    }

    /// Says whether a bound rules some sets out, and if so records it.
    pub fn rules_out(&mut self, bound: f64) -> bool {
        let is_enough = bound >= self.cutoff();
        if is_enough {
            self.least_settled = self.least_settled.min(bound);
        }
        is_enough
    }

    /// Every set has been solved or ruled out.
    pub fn finish(&mut self) {
        self.raise_bound(self.least_settled);
    }

    /// Gives the prices with every cut allowed, unless that leaves nothing to search for.
    pub fn try_without_the_cap(&mut self) -> Result<Option<LinkPrices>, Stop> {
        let all = Vec::from_iter(0..self.dense.columns.len());
        let options = self.dense.options_among(&all);
        let Some(rounded) = Rounded::new(self.problem, &options, self.threads) else { return Ok(None) };
        self.raise_bound(rounded.bound);
        let prices = rounded.prices;
        // An exact plan is unlikely to keep a cap that the rounded one is well past.
        let is_near = distinct(&rounded.cuts).len() <= self.cap + 1;
        self.offer(rounded.cuts, &prices);
        if self.aim == Aim::Proof && is_near {
            let (bound, is_within_the_cap) = self.solve_exactly(&options, &prices);
            self.raise_bound(bound);
            if is_within_the_cap {
                return self.stopped.map_or(Ok(None), Err);
            }
        }
        Ok(Some(prices))
    }

    /// Solves the problem among some cuts, which may be more than the cap. It gives their prices, unless they have no plan,
    /// and says whether that settles every set of them.
    pub fn try_among(&mut self, allowed: &[usize]) -> (Option<LinkPrices>, bool) {
        let mut allowed = allowed.to_vec();
        allowed.sort_unstable();
        let options = self.dense.options_among(&allowed);
        self.statistics.linear_programs += 1;
        let Some(rounded) = Rounded::new(self.problem, &options, self.threads) else { return (None, true) };
        let prices = rounded.prices;
        self.offer(rounded.cuts, &prices);
        if self.rules_out(rounded.bound) || self.solved.contains(&allowed) {
            return (Some(prices), true);
        }
        if self.aim != Aim::Proof {
            return (Some(prices), false);
        }
        let (bound, is_within_the_cap) = self.solve_exactly(&options, &prices);
        if is_within_the_cap {
            self.least_settled = self.least_settled.min(bound);
            self.solved.insert(allowed);
        }
        (Some(prices), is_within_the_cap || self.rules_out(bound))
    }

    /// The bound for those options, and whether the plan that goes with it keeps the cap.
    fn solve_exactly(&mut self, options: &SiteOptions, prices: &LinkPrices) -> (f64, bool) {
        let settings =
            Settings { listener: None, gap: FOR_ONE_SET * self.watch.gap(), ..self.watch.settings.clone() };
        let found = on_own_options(
            Algorithm::Exact,
            self.problem,
            options,
            &self.watch.under(&settings),
            self.threads,
        );
        self.stopped = self.stopped.or(found.stopped);
        let is_within_the_cap = found.plan.is_some_and(|plan| self.offer(plan.choices, prices));
        (found.lower_bound.unwrap_or(0.0), is_within_the_cap)
    }

    /// Takes a plan if it is the best so far, and says whether it keeps the cap.
    fn offer(&mut self, cuts: Vec<u32>, prices: &LinkPrices) -> bool {
        if distinct(&cuts).len() > self.cap {
            return false;
        }
        let cost = accurate_sum(
            cuts.iter().enumerate().map(|(site, &cut)| self.dense.columns[cut as usize].cost[site]),
        );
        if self.best.as_ref().is_none_or(|best| cost < best.cost) {
            self.best = Some(Best { cuts, cost, prices: prices.clone() });
            self.statistics.improvements += 1;
            self.watch.report(cost, self.bound.min(cost));
        }
        true
    }

    pub fn proposal(self, stopped: Option<Stop>) -> Proposal {
        let Some(best) = self.best else { return Proposal::nothing().stopped(stopped) };
        let plan = Plan { cuts: self.dense.cuts().to_vec(), choices: best.cuts };
        let mut proposal = Proposal::new(plan)
            .lower_bound(self.bound.min(best.cost))
            .price(best.prices.top)
            .stopped(stopped.or(self.stopped));
        proposal.region_prices = best.prices.regions;
        proposal.statistics = (self.aim == Aim::Proof).then_some(self.statistics);
        proposal
    }
}

/// The different cuts of a plan.
fn distinct(cuts: &[u32]) -> Vec<u32> {
    let mut seen = Vec::new();
    for &cut in cuts {
        seen.resize(seen.len().max(cut as usize + 1), false);
        seen[cut as usize] = true;
    }
    (0..).zip(seen).filter_map(|(cut, is_seen)| is_seen.then_some(cut)).collect()
}
