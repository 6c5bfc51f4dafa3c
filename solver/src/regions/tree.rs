//! The regions as a tree whose *nodes* are the regions, by their indices, and then the top.

use crate::limits::usable_part;
use crate::options::SiteOptions;
use crate::sum::{Sum, accurate_sum};
use crate::{Problem, SiteOption};

/// A node's traffic is the rounded sum of its children's, so the search keeps this part of each link free.
const ROOM_FOR_ROUNDING: f64 = 1e-14;

#[derive(Clone)]
pub(super) struct Tree<'a> {
    pub problem: &'a Problem,
    pub options: &'a SiteOptions,
    /// What each node may send at today's rates.
    pub capacities: Vec<f64>,
    pub children: Vec<Vec<u32>>,
    /// The sites that hang from each node itself.
    pub sites: Vec<Vec<u32>>,
    /// The nodes at each depth, from the top down.
    pub levels: Vec<Vec<u32>>,
    /// The cut that the relaxation must give each site, if any. It is empty if all are free.
    pub fixed: Vec<Option<u32>>,
}

impl<'a> Tree<'a> {
    pub fn new(problem: &'a Problem, options: &'a SiteOptions) -> Self {
        let top = problem.regions().len();
        let usable = usable_part(problem.headroom());
        let capacities =
            problem.regions().iter().map(|region| region.bandwidth * usable).chain([problem.usable_budget()]);
        let mut children = vec![Vec::new(); top + 1];
        (0..top).for_each(|region| children[problem.parent_of(region).unwrap_or(top)].push(region as u32));
        let mut sites = vec![Vec::new(); top + 1];
        for site in 0..problem.sites().len() {
            sites[problem.regions_of(site).next().unwrap_or(top)].push(site as u32);
        }
        let below = |level: &Vec<u32>| {
            let next: Vec<u32> = level.iter().flat_map(|&node| &children[node as usize]).copied().collect();
            (!next.is_empty()).then_some(next)
        };
        let levels = std::iter::successors(Some(vec![top as u32]), below).collect();
        let capacities = capacities.map(|capacity| capacity * (1.0 - ROOM_FOR_ROUNDING)).collect();
        Self { problem, options, capacities, children, sites, levels, fixed: Vec::new() }
    }

    pub fn top(&self) -> usize {
        self.problem.regions().len()
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        (node != self.top()).then(|| self.problem.parent_of(node).unwrap_or(self.top()))
    }

    /// A node and all above it.
    pub fn upward(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// Every region, each after its parent.
    pub fn downward(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.levels[1..].iter().flatten().map(|&node| node as usize)
    }

    /// The sites that hang from a node, with their options fetched into the cache. They lie far apart, and a loop that does
    /// nothing else waits for many at once.
    pub fn fetched_sites(&self, node: usize) -> &[u32] {
        let sites = &self.sites[node];
        let first_options = sites.iter().filter_map(|&site| self.options.at(site as usize).next());
        std::hint::black_box(
            first_options.map(|option| option.cost + option.traffic + option.cut as f64).sum::<f64>(),
        );
        sites
    }

    pub fn node_of(&self, site: usize) -> usize {
        self.problem.regions_of(site).next().unwrap_or(self.top())
    }

    /// A site's option of least traffic, and of those the cheapest.
    #[inline]
    pub fn lightest(&self, site: usize) -> Option<SiteOption> {
        self.options.at(site).min_by_key(|option| (option.traffic.to_bits(), option.cost.to_bits()))
    }

    /// Each site's lightest cut, if that is a legal plan. Otherwise there is none.
    pub fn lightest_plan(&self) -> Option<Vec<u32>> {
        let sites = 0..self.problem.sites().len();
        let cuts: Vec<u32> =
            sites.map(|site| Some(self.lightest(site)?.cut as u32)).collect::<Option<_>>()?;
        self.overfull_links(&cuts).is_empty().then_some(cuts)
    }

    #[inline]
    fn option(&self, site: usize, cut: u32) -> SiteOption {
        self.options.at(site).find(|option| option.cut == cut as usize).expect("a plan's cuts are options")
    }

    #[inline]
    pub fn fixed_option(&self, site: usize) -> Option<SiteOption> {
        self.fixed.get(site).copied().flatten().map(|cut| self.option(site, cut))
    }

    pub fn cost(&self, cuts: &[u32]) -> f64 {
        accurate_sum(cuts.iter().enumerate().map(|(site, &cut)| self.option(site, cut).cost))
    }

    /// What each node sends under a plan.
    pub fn traffic(&self, cuts: &[u32]) -> Vec<Sum> {
        let mut traffic = vec![Sum::default(); self.capacities.len()];
        for (site, &cut) in cuts.iter().enumerate() {
            traffic[self.node_of(site)].add(self.option(site, cut).traffic);
        }
        for node in self.downward().rev() {
            let own = traffic[node];
            self.parent(node).into_iter().for_each(|parent| traffic[parent].add_sum(own));
        }
        traffic
    }

    /// The nodes that a plan sends too much through, by the limits themselves.
    pub fn overfull_links(&self, cuts: &[u32]) -> Vec<usize> {
        let usable = usable_part(self.problem.headroom());
        let limit = |node: usize| {
            self.problem
                .regions()
                .get(node)
                .map_or(self.problem.usable_budget(), |region| region.bandwidth * usable)
        };
        let traffic = self.traffic(cuts);
        (0..traffic.len()).filter(|&node| !traffic[node].is_at_most(limit(node))).collect()
    }
}
