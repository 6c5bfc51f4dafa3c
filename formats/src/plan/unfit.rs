//! The sites that no cut fits, as a plan file lists them.

use std::collections::BTreeMap;

use fogcut_solver::{Problem, Remedy, UnfitSite};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// A site that no cut fits. Any one of its figures, in place of the problem's, would give it one.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnfitEntry {
    /// Its name.
    pub site: String,
    /// Bytes of memory.
    pub capacity: Option<f64>,
    /// Cores, at its own relative speed.
    pub cores: Option<f64>,
    /// Bytes a second.
    pub uplink: Option<f64>,
    /// Hardware, besides what it has.
    pub has: Option<Vec<String>>,
    /// Seconds, for any one of these sinks.
    pub deadline: Option<BTreeMap<String, f64>>,
    /// The same in words, or else what stands in the way.
    pub reason: Option<String>,
}

impl UnfitEntry {
    pub(crate) fn of(problem: &Problem, unfit: &UnfitSite) -> Self {
        let site = problem.sites().name(unfit.site).to_owned();
        let mut entry = Self { site, reason: Some(unfit.describe(problem)), ..Self::default() };
        for remedy in &unfit.remedies {
            match remedy {
                Remedy::Memory(bytes) => entry.capacity = Some(*bytes),
                Remedy::Cores(cores) => entry.cores = Some(*cores),
                Remedy::Uplink(rate) => entry.uplink = Some(*rate),
                Remedy::Hardware(tags) => entry.has = Some(tags.clone()),
                Remedy::Deadline { sink, seconds, .. } => {
                    let sink = problem.application().sinks()[*sink].name.clone();
                    entry.deadline.get_or_insert_default().insert(sink, *seconds);
                }
                // It is in the reason.
                _ => {}
            }
        }
        entry
    }
}
