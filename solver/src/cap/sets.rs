//! Tries sets of cuts, and keeps the best plan and the bound.

use fogcut_certificate::Proof;
use hashbrown::HashMap;

use super::record::{Links, Record};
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
/// Other sets may have so many times the greatest integrality gap that has been seen.
const INTEGRALITY_MARGIN: f64 = 2.0;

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

/// What came of solving the problem among some cuts, with no cap.
pub(super) struct Trial {
    /// There are none if those cuts have no plan.
    pub prices: Option<LinkPrices>,
    /// Whether no set of those cuts is left to try.
    pub is_settled: bool,
    /// The cuts of their best plan, if that was searched for.
    pub used: Vec<usize>,
    /// What proves their bound.
    pub links: Links,
}

/// An exact solve's bound with its proof, and the cuts of its plan if it has one.
struct Exact {
    bound: f64,
    links: Links,
    used: Vec<usize>,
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
    /// The most by which an exact solve's bound has been above its relaxation's.
    integrality_gap: f64,
    solved: HashMap<Vec<usize>, Links>,
    pub record: Record,
    /// What proves the bound, unless that takes the record.
    links: Option<Links>,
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
            integrality_gap: 0.0,
            solved: HashMap::new(),
            record: Record::default(),
            links: Some(Links::default()),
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

    /// Takes a bound on every plan, with its proof if that ignores the cap.
    pub fn raise_bound(&mut self, bound: f64, links: Option<Links>) {
        if bound > self.bound {
            self.bound = bound;
            self.links = links;
        }
    }

    /// Prices as a proof, if one is wanted.
    pub fn links_at(&self, prices: &LinkPrices) -> Links {
        Links::new(if self.watch.settings.certify { prices.hints(self.problem) } else { Vec::new() })
    }

    /// Says whether a bound rules some sets out, and if so records it.
    pub fn rules_out(&mut self, bound: f64) -> bool {
        let is_enough = bound >= self.cutoff();
        if is_enough {
            self.least_settled = self.least_settled.min(bound);
        }
        is_enough
    }

    /// Whether a bound may fall short only because it rests on a relaxation, which takes fractions of sites.
    pub fn is_within_the_integrality_gap(&self, bound: f64) -> bool {
        bound + INTEGRALITY_MARGIN * self.integrality_gap >= self.cutoff()
    }

    /// Every set has been solved or ruled out.
    pub fn finish(&mut self) {
        self.raise_bound(self.least_settled, None);
    }

    /// Gives the prices with every cut allowed, unless that leaves nothing to search for.
    pub fn try_without_the_cap(&mut self) -> Result<Option<LinkPrices>, Stop> {
        let all = Vec::from_iter(0..self.dense.columns.len());
        let options = self.dense.options_among(&all);
        let Some(rounded) = Rounded::new(self.problem, &options, self.threads) else { return Ok(None) };
        self.raise_bound(rounded.bound, Some(self.links_at(&rounded.prices)));
        let prices = rounded.prices;
        // An exact plan is unlikely to keep a cap that the rounded one is well past.
        let is_near = distinct(&rounded.cuts).len() <= self.cap + 1;
        self.offer(rounded.cuts, &prices);
        if self.aim == Aim::Proof && is_near {
            let Exact { bound, used, links } = self.solve_exactly(&options, &prices);
            self.raise_bound(bound, Some(links));
            if self.keeps_the_cap(&used) {
                return self.stopped.map_or(Ok(None), Err);
            }
        }
        Ok(Some(prices))
    }

    /// Solves the problem among some cuts, which may be more than the cap.
    pub fn try_among(&mut self, allowed: &[usize]) -> Trial {
        let mut allowed = allowed.to_vec();
        allowed.sort_unstable();
        let options = self.dense.options_among(&allowed);
        self.statistics.linear_programs += 1;
        let Some(rounded) = Rounded::new(self.problem, &options, self.threads) else {
            return Trial { prices: None, is_settled: true, used: Vec::new(), links: Links::default() };
        };
        let prices = rounded.prices;
        self.offer(rounded.cuts, &prices);
        let is_settled = self.rules_out(rounded.bound);
        if is_settled || self.aim != Aim::Proof {
            return Trial {
                links: self.links_at(&prices),
                prices: Some(prices),
                is_settled,
                used: Vec::new(),
            };
        }
        if let Some(links) = self.solved.get(&allowed).cloned() {
            return Trial { prices: Some(prices), is_settled: true, used: Vec::new(), links };
        }
        let Exact { bound, used, links } = self.solve_exactly(&options, &prices);
        self.integrality_gap = self.integrality_gap.max(bound - rounded.bound);
        let is_within_the_cap = self.keeps_the_cap(&used);
        if is_within_the_cap {
            self.least_settled = self.least_settled.min(bound);
            self.solved.insert(allowed, links.clone());
        }
        Trial { prices: Some(prices), is_settled: is_within_the_cap || self.rules_out(bound), used, links }
    }

    /// Whether these are a plan's cuts, and few enough.
    fn keeps_the_cap(&self, used: &[usize]) -> bool {
        (1..=self.cap).contains(&used.len())
    }

    fn solve_exactly(&mut self, options: &SiteOptions, prices: &LinkPrices) -> Exact {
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
        let mut used = Vec::new();
        if let Some(plan) = found.plan {
            used = distinct(&plan.choices);
            self.offer(plan.choices, prices);
        }
        let links = Links::new(found.proof.unwrap_or_default().links);
        Exact { bound: found.lower_bound.unwrap_or(0.0), used, links }
    }

    /// Takes a plan if it is the best so far that keeps the cap.
    fn offer(&mut self, cuts: Vec<u32>, prices: &LinkPrices) {
        if distinct(&cuts).len() > self.cap {
            return;
        }
        let cost = accurate_sum(
            cuts.iter().enumerate().map(|(site, &cut)| self.dense.columns[cut as usize].cost[site]),
        );
        if self.best.as_ref().is_none_or(|best| cost < best.cost) {
            self.best = Some(Best { cuts, cost, prices: prices.clone() });
            self.statistics.improvements += 1;
            self.watch.report(cost, self.bound.min(cost));
        }
    }

    pub fn proposal(self, stopped: Option<Stop>) -> Proposal {
        let proof = Some(match self.links {
            Some(links) => Proof { links: Links::unwrap_or_clone(links), cap: None },
            None => Proof { links: Vec::new(), cap: Some(self.record.finish(self.dense.cuts())) },
        });
        let Some(best) = self.best else { return Proposal { proof, ..Proposal::nothing().stopped(stopped) } };
        let plan = Plan { cuts: self.dense.cuts().to_vec(), choices: best.cuts };
        let mut proposal = Proposal::new(plan)
            .lower_bound(self.bound.min(best.cost))
            .price(best.prices.top)
            .stopped(stopped.or(self.stopped));
        proposal.proof = proof;
        proposal.region_prices = best.prices.regions;
        proposal.statistics = (self.aim == Aim::Proof).then_some(self.statistics);
        proposal
    }
}

/// The different cuts of a plan.
fn distinct(cuts: &[u32]) -> Vec<usize> {
    let mut seen = Vec::new();
    for &cut in cuts {
        seen.resize(seen.len().max(cut as usize + 1), false);
        seen[cut as usize] = true;
    }
    (0..).zip(seen).filter_map(|(cut, is_seen)| is_seen.then_some(cut)).collect()
}
