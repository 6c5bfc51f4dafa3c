//! What things cost: in money, and in whatever a problem minimises.

use super::{Objective, Problem, Resource};
use crate::Usage;

const HOURS_IN_A_MONTH: f64 = 730.0;
/// The gigabytes that a byte a second comes to in an hour.
const GIGABYTES_AN_HOUR: f64 = 3600.0 / 1e9;

/// The prices behind [`Objective::Cost`], in any one currency. Each is 0 by default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prices {
    /// Of sending 10⁹ bytes, from a site that has no price of its own.
    pub price_per_gb: f64,
    /// Of a cloud core for an hour.
    pub cloud_core_hour: f64,
    /// Of a site's core for an hour.
    pub site_core_hour: f64,
}

/// What a unit of each thing that a site uses adds to the objective. See [`Problem::site_prices`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SitePrices {
    /// A byte of its memory.
    pub memory: f64,
    /// A core's worth of work at the site, as operators' speeds measure it.
    pub cpu: f64,
    /// The same in the cloud.
    pub cloud_cpu: f64,
    /// A byte a second that it sends.
    pub traffic: f64,
}

impl SitePrices {
    /// What a site that uses so much adds to the objective.
    pub(crate) fn of(&self, usage: &Usage) -> f64 {
        self.memory * usage.memory
            + self.cpu * usage.cpu
            + self.cloud_cpu * usage.cloud_cpu
            + self.traffic * usage.traffic
    }
}

impl Problem {
    /// What a unit of each thing that a site uses adds to the objective.
    #[inline]
    pub fn site_prices(&self, site: usize) -> SitePrices {
        match self.objective() {
            Objective::Ru | Objective::Compute => {
                let (compute, traffic) = self.unit_prices();
                let delay = self.delays().get(site).copied().unwrap_or(1.0);
                SitePrices { traffic: traffic * delay, ..self.compute_prices(site, compute) }
            }
            Objective::Traffic => SitePrices { traffic: 1.0, ..SitePrices::default() },
            Objective::Cost => self.monthly_prices(site),
        }
    }

    /// The prices under which a full site costs so much.
    #[inline]
    pub(crate) fn compute_prices(&self, site: usize, when_full: f64) -> SitePrices {
        let price = |resource: Resource, part: f64| {
            let capacity = self.capacity(resource, site);
            if capacity > 0.0 { part * when_full / capacity } else { 0.0 }
        };
        let (memory, cpu) = match self.resource() {
            Resource::Memory => (price(Resource::Memory, 1.0), 0.0),
            Resource::Cpu => (0.0, price(Resource::Cpu, 1.0)),
            Resource::Both => (price(Resource::Memory, 0.5), price(Resource::Cpu, 0.5)),
        };
        SitePrices { memory, cpu, ..SitePrices::default() }
    }

    #[inline]
    fn monthly_prices(&self, site: usize) -> SitePrices {
        let prices = self.money();
        let price_per_gb = self.sites().price_per_gb.get(site).unwrap_or(prices.price_per_gb);
        let relative_speed = self.sites().relative_speed.get(site).unwrap_or(1.0);
        SitePrices {
            memory: 0.0,
            cpu: HOURS_IN_A_MONTH * prices.site_core_hour / relative_speed,
            cloud_cpu: HOURS_IN_A_MONTH * prices.cloud_core_hour,
            traffic: HOURS_IN_A_MONTH * GIGABYTES_AN_HOUR * price_per_gb,
        }
    }
}
