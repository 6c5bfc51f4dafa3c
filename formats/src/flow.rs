//! What a user says of a Node-RED flow that the flow itself cannot show.

use std::str::FromStr;

use fogcut_words::by_name;
use serde::{Deserialize, Serialize};

/// Where a flow runs before it is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RunsOn {
    /// Each site's gateway runs a copy, on its own stream.
    Gateways,
    /// One host runs it for all sites.
    Central,
}

impl RunsOn {
    /// Its spelling in a file or a flag.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gateways => "gateways",
            Self::Central => "central",
        }
    }
}

impl FromStr for RunsOn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        by_name("place", text, &[Self::Gateways, Self::Central], Self::name)
    }
}

/// What is known of the Node-RED flow that a problem came from. It changes no plan, and `deploy` reads it.
/// A list's entry is a node's id, name or type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FlowFacts {
    /// Where the flow runs today. By default it is inferred from the flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs_on: Option<RunsOn>,
    /// Nodes that keep no state, and do the same on any host.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub portable: Vec<String>,
    /// Nodes that must stay where they run today.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stay: Vec<String>,
    /// Nodes of which each site must have a copy, with state of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub site_state: Vec<String>,
    /// Nodes of which one copy must see all sites' messages.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fleet_state: Vec<String>,
}

impl FlowFacts {
    /// Adds what was said later. Its `runs_on` takes the place of this one's.
    pub fn merge(&mut self, later: Self) {
        self.runs_on = later.runs_on.or(self.runs_on);
        self.portable.extend(later.portable);
        self.stay.extend(later.stay);
        self.site_state.extend(later.site_state);
        self.fleet_state.extend(later.fleet_state);
    }
}
