//! Plans for sites that share backhaul links, in a tree of regions.
//!
//! The linear relaxation gives each region a price ([`prices`]), and rounding it down gives a plan ([`greedy`]). Its bound
//! is weak, since every full region wastes a little of its link. So each full region is solved exactly at its parent's
//! price, and stands in its parent's knapsack as one class ([`node`]), until the gap is closed ([`search`]).

mod greedy;
mod link_prices;
mod node;
mod prices;
mod repair;
mod search;
mod tree;

use fogcut_certificate::Proof;
pub(crate) use link_prices::LinkPrices;
use prices::Prices;
use tree::Tree;

use crate::limits::usable_part;
use crate::options::SiteOptions;
use crate::settings::Watch;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{Problem, Proposal};

/// The relative error of a compensated sum of a few products each.
const SUM_ERROR: f64 = 32.0 * f64::EPSILON;

/// A plan from the relaxation, which `is_exact` goes on to better and to prove.
pub(crate) fn propose(
    problem: &Problem,
    options: &SiteOptions,
    is_exact: bool,
    watch: &Watch,
    threads: Threads,
) -> Proposal {
    let tree = Tree::new(problem, options);
    let Some((rounded, prices)) = Rounded::with_prices(&tree, threads) else { return Proposal::nothing() };
    let Rounded { cuts, cost, bound, prices: link_prices } = rounded;
    let proof = Some(Proof { links: link_prices.hints(problem), cap: None });
    let mut proposal =
        Proposal { region_prices: link_prices.regions, proof, ..Proposal::nothing().price(link_prices.top) };
    if !is_exact {
        return Proposal { plan: Some(options.plan(cuts)), ..proposal }.lower_bound(bound);
    }
    let found = search::search(&tree, prices, (cuts, cost), bound, watch, threads);
    proposal.plan = Some(options.plan(found.cuts));
    proposal.statistics = Some(found.statistics);
    proposal.proof = found.hints.map(|links| Proof { links, cap: None }).or(proposal.proof);
    proposal.lower_bound(found.bound).stopped(found.stopped)
}

/// The relaxation of a problem with or without regions, and the plan that it rounds to.
pub(crate) struct Rounded {
    pub cuts: Vec<u32>,
    pub cost: f64,
    pub bound: f64,
    pub prices: LinkPrices,
}

impl Rounded {
    /// There is none if no plan is legal.
    pub fn new(problem: &Problem, options: &SiteOptions, threads: Threads) -> Option<Self> {
        Self::with_prices(&Tree::new(problem, options), threads).map(|(rounded, _)| rounded)
    }

    fn with_prices(tree: &Tree, threads: Threads) -> Option<(Self, Prices)> {
        let lightest = tree.lightest_plan()?;
        let prices = Prices::new(tree, &tree.capacities, threads);
        let (cuts, bound) = greedy::plan(tree, &prices, threads);
        // Within rounding of a limit, only the lightest plan is known to be legal.
        let cuts = if tree.overfull_links(&cuts).is_empty() { cuts } else { lightest };
        let rounded = Self { cost: tree.cost(&cuts), cuts, bound, prices: prices.of_links(tree) };
        Some((rounded, prices))
    }
}

/// The regions that are over their bandwidth when each site sends so much, with their traffic.
pub(crate) fn overfull_regions(problem: &Problem, traffic_of: impl Fn(usize) -> f64) -> Vec<(usize, f64)> {
    let regions = problem.regions();
    if regions.is_empty() {
        return Vec::new();
    }
    let mut traffic = vec![Sum::default(); regions.len()];
    for site in 0..problem.sites().len() {
        let own = traffic_of(site);
        problem.regions_of(site).for_each(|region| traffic[region].add(own));
    }
    let usable = usable_part(problem.headroom());
    let over =
        (0..regions.len()).filter(|&region| !traffic[region].is_at_most(regions[region].bandwidth * usable));
    over.map(|region| (region, traffic[region].value())).collect()
}
