//! The regions, as a plan file lists them.

use fogcut_solver::{Outcome, Problem};
use serde::{Deserialize, Serialize};

/// What a plan sends through a region.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RegionUse {
    /// Its name.
    pub name: String,
    /// The bytes a second that it may carry.
    pub bandwidth: Option<f64>,
    /// Those that it does.
    pub traffic: Option<f64>,
    /// Whether more bandwidth there is worth anything, if the algorithm can tell.
    pub binds: Option<bool>,
    /// What one more byte a second there is worth.
    pub price: Option<f64>,
    /// The least bandwidth that would do, where it has too little for any plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_bandwidth: Option<f64>,
}

impl RegionUse {
    /// One for each of a problem's regions.
    pub(crate) fn all(problem: &Problem, outcome: &Outcome) -> Vec<Self> {
        let solution = outcome.solution.as_ref();
        let mut all = Vec::new();
        for (index, region) in problem.regions().iter().enumerate() {
            let price = solution.and_then(|solution| solution.region_prices.get(index).copied());
            all.push(Self {
                name: region.name.clone(),
                bandwidth: Some(region.bandwidth),
                traffic: solution.map(|solution| solution.figures.region_traffic[index]),
                binds: price.map(|price| price > 0.0),
                price,
                min_bandwidth: None,
            });
        }
        for &(region, least) in outcome.infeasibility.iter().flat_map(|why| &why.regions) {
            all[region].min_bandwidth = Some(least);
        }
        all
    }
}
