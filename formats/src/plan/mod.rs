//! Plan files, and what they say of themselves.

mod read;
mod regions;
mod unfit;
mod uses;
mod verify;
mod write;

use fogcut_solver::Status;
#[cfg(test)]
pub(crate) use read::PlanShape;
pub use read::{Mismatch, PlanFile, PreviousPlan, parse_plan, plan_of_values, read_plan};
pub use regions::RegionUse;
use serde::{Deserialize, Serialize};
pub use unfit::UnfitEntry;
pub use verify::Verification;
pub use write::{Provenance, claims_of, previous_as_json, write_bare_plan, write_plan};

/// How long each part of a run took.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Seconds {
    /// From the file to the problem in memory.
    pub read: Option<f64>,
    /// From the problem in memory to the plan in memory, cut table included.
    pub solve: Option<f64>,
    /// The checker.
    pub check: Option<f64>,
    /// Laying the placements out as JSON.
    pub write: Option<f64>,
}

/// What a plan file says of itself. A plan from another tool may say none of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Claims {
    /// The version of this format: 1.
    pub format: Option<u64>,
    /// What made the plan.
    pub algorithm: Option<String>,
    /// `optimal`, `feasible`, `infeasible`, `relaxed` or `unknown`.
    pub status: Option<String>,
    /// Why the search ended short of a proof: `gap`, `time`, `memory` or `interrupt`.
    pub stopped: Option<String>,
    /// RU, without the cost of any moves.
    pub ru: Option<f64>,
    /// The mean part of a site's capacity in use.
    pub cru: Option<f64>,
    /// The part of the budget in use, weighted by delay.
    pub nru: Option<f64>,
    /// B, in bytes a second.
    pub traffic: Option<f64>,
    /// Under the cost objective: the bill for a month, without the cost of any moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The bill if every site ran as little as it may, whether or not that keeps the limits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_cloud_cost: Option<f64>,
    /// The bill if every site ran as much as it may, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all_at_site_cost: Option<f64>,
    /// What was minimised: `ru`, `compute`, `traffic` or `cost`.
    pub objective: Option<String>,
    /// Its value, with the cost of any moves. `lower_bound` and `gap` refer to this.
    pub objective_value: Option<f64>,
    /// No plan's objective value is below this.
    pub lower_bound: Option<f64>,
    /// How far above the bound the plan is, relative to its own value.
    pub gap: Option<f64>,
    /// The price of a byte a second, from which anyone can check a bound.
    pub price: Option<f64>,
    /// The budget that the plan was made for.
    pub bandwidth: Option<f64>,
    /// The rise in all rates that its limits survive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headroom: Option<f64>,
    /// When replanning: the sites whose cut changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<usize>,
    /// When replanning: the cost of each move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_cost: Option<f64>,
    /// Why there is no legal plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The least budget that would do, where raising it is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_bandwidth: Option<f64>,
    /// The cap on different cuts that the plan was made for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_cuts: Option<usize>,
    /// The least cap that would do, where raising it is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_cuts: Option<usize>,
    /// Each region's traffic, and what more bandwidth there is worth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regions: Option<Vec<RegionUse>>,
    /// Every site that no cut fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfit_sites: Option<Vec<UnfitEntry>>,
    /// How long each part of the run took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<Seconds>,
}

impl Claims {
    /// Whether the file states that status.
    pub fn has_status(&self, status: Status) -> bool {
        self.status.as_deref() == Some(status.name())
    }
}
