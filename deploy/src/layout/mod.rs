//! Which host runs which of a flow's nodes, and where each wire leads from there.

mod engines;
mod layers;
mod live;
mod matching;
mod plan;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use engines::CloudSize;
pub(crate) use engines::{LANES, SINGLE_LANE};
pub(crate) use live::Live;
pub(crate) use matching::Matching;

use crate::Whereabouts;

/// A wire, by the nodes at its ends.
pub(crate) type Wire = (usize, usize);

/// One generated flow. Several hosts may run it.
#[derive(Default)]
pub(crate) struct Program {
    /// What its file's name starts with.
    pub name: String,
    /// The placed nodes that it runs.
    pub nodes: BTreeSet<usize>,
    /// Whether it takes the place of today's flow, and so has all that no message reaches.
    pub is_home: bool,
    /// The wires that leave it, each with the hosts that take its messages in turn. `None` is the host itself.
    pub sends: BTreeMap<Wire, Vec<Option<usize>>>,
    /// The nodes that other hosts may send to, if it is a flow that receives.
    pub entries: Option<BTreeSet<usize>>,
    /// What lets a site change its cut as it runs. Its `nodes` and `sends` are then those of the largest cut.
    pub live: Option<Live>,
    /// Which of its host's engines runs it, from 0.
    pub engine: usize,
    /// For the testbed: the measured speed of each operator's replicas together.
    pub speeds: HashMap<usize, f64>,
}

/// A machine with a broker, and an engine for each of its programs.
pub(crate) struct Host {
    pub name: String,
    pub programs: Vec<usize>,
    /// For the testbed: each source's bytes a second here, by its part.
    pub source_rates: BTreeMap<usize, f64>,
    /// For the testbed: its speed against the machine that the operators were measured on.
    pub relative_speed: f64,
}

impl Host {
    pub fn new(name: &str, program: usize) -> Self {
        Self {
            name: name.to_owned(),
            programs: vec![program],
            source_rates: BTreeMap::new(),
            relative_speed: 1.0,
        }
    }
}

/// A flow, split over hosts.
#[derive(Default)]
pub struct Layout {
    pub(crate) programs: Vec<Program>,
    pub(crate) hosts: Vec<Host>,
    /// For the testbed: the bandwidth and delay from one host to another.
    pub(crate) links: HashMap<(usize, usize), (f64, f64)>,
    /// The nodes that only the cloud's first engine runs.
    pub(crate) singles: BTreeSet<usize>,
    /// How the cloud's work is shared out. A three-layer deployment has an engine on each machine instead.
    pub cloud: Option<CloudSize>,
    /// Where each node runs.
    pub whereabouts: Vec<Whereabouts>,
    /// What the split may do otherwise than the flow did.
    pub warnings: Vec<String>,
}

impl Layout {
    /// The flow that a host sends from.
    pub(crate) fn program(&self, host: usize) -> &Program {
        &self.programs[self.hosts[host].programs[0]]
    }

    /// Whether its sites follow a controller.
    pub fn is_live(&self) -> bool {
        self.programs.iter().any(|program| program.live.is_some())
    }

    pub(crate) fn receives(&self, host: usize) -> bool {
        self.program(host).entries.is_some()
    }

    /// The other hosts that a host sends to. A site keeps its link while it sends nothing, for what an earlier plan queued.
    pub(crate) fn destinations(&self, host: usize) -> BTreeSet<usize> {
        if self.cloud.is_some() {
            return (host != plan::CLOUD).then_some(plan::CLOUD).into_iter().collect();
        }
        self.program(host).sends.values().flatten().flatten().copied().collect()
    }
}
