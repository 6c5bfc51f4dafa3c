//! A price for each link that sites share, and the bound that those prove.

use fogcut_certificate::Link;

use super::SUM_ERROR;
use crate::Problem;
use crate::limits::usable_part;
use crate::sum::accurate_sum;

/// The price of a byte a second at the top, and in each region besides. A site pays that at the top and those of all its regions.
#[derive(Clone, Default)]
pub(crate) struct LinkPrices {
    pub top: f64,
    /// It may be empty if no region has a price.
    pub regions: Vec<f64>,
}

impl LinkPrices {
    /// What a site pays beyond the price at the top.
    pub fn in_regions(&self, problem: &Problem, site: usize) -> f64 {
        problem.regions_of(site).filter_map(|region| self.regions.get(region)).sum()
    }

    pub fn at_each_site(&self, problem: &Problem) -> Vec<f64> {
        (0..problem.sites().len()).map(|site| self.top + self.in_regions(problem, site)).collect()
    }

    /// The same prices as a certificate gives them: each link's is all that its sites pay.
    pub fn hints(&self, problem: &Problem) -> Vec<Link> {
        let paid = |region: usize| {
            let upward = std::iter::successors(Some(region), |&region| problem.parent_of(region));
            self.top + upward.map(|region| self.regions[region]).sum::<f64>()
        };
        let priced = (0..self.regions.len()).filter(|&region| self.regions[region] > 0.0);
        let links =
            priced.map(|region| Link { region: Some(region as u32), price: paid(region), ..Link::default() });
        links.chain([Link { price: self.top, ..Link::default() }]).collect()
    }

    /// The Lagrangian bound, given the sum of each site's least cost plus priced traffic.
    pub fn bound(&self, problem: &Problem, worth: f64) -> f64 {
        let usable = usable_part(problem.headroom());
        let in_regions = self
            .regions
            .iter()
            .zip(problem.regions())
            .map(|(price, region)| price * region.bandwidth * usable);
        let budgets = self.top * problem.usable_budget() + accurate_sum(in_regions);
        worth * (1.0 - SUM_ERROR) - budgets * (1.0 + SUM_ERROR)
    }
}
