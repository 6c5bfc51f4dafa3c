//! Decides which nodes of a flow may move. A split must do what the flow did, so all that is not known to be safe
//! stays where it runs today.

mod facts;
mod parts;
mod reasons;
mod sides;
mod ties;
mod units;

use fogcut_formats::{Error, FlowFacts, RunsOn};

pub(crate) use self::parts::{NO_STREAM, Outlet, Parts};
pub use self::reasons::Whereabouts;
use self::sides::Fixed;
pub(crate) use self::sides::Side;
use self::ties::Tie;
pub(crate) use self::ties::hears;
use self::units::Components;
pub(crate) use self::units::connected;
use crate::Flow;
use crate::behaviour::{self, Behaviour, Hold, is_watcher};

/// What a node is to a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// No message can reach it, or it is not a working node. It stays where the flow runs today.
    Idle,
    /// It changes nothing but what the editor or the log shows, so each host that has a use for it runs a copy.
    Rider,
    /// A site's message meets it on one host, at the site or in the cloud.
    Placed,
}

/// A flow, with what may move and why the rest may not.
pub struct Survey {
    pub(crate) flow: Flow,
    /// What the user said, with `runs_on` filled in.
    pub(crate) facts: FlowFacts,
    pub(crate) home: RunsOn,
    /// What `home` was inferred from, unless the user gave it.
    evidence: Option<String>,
    pub(crate) behaviours: Vec<Behaviour>,
    pub(crate) standings: Vec<Standing>,
    /// The catch, status and complete nodes whose handlers can run on every host.
    pub(crate) watchers: Vec<usize>,
    /// The sets of nodes that must be on one host.
    pub(crate) units: Components,
    /// For each node, the first thing that tied it to another.
    ties: Vec<Option<Tie>>,
    /// For each unit, where it must be, unless a plan may choose.
    fixed: Vec<Option<Fixed>>,
    pub(crate) parts: Parts,
}

impl Survey {
    /// Looks at every node of a flow.
    ///
    /// # Errors
    /// The facts name a node that the flow lacks, or ask for data to flow from the cloud to a site.
    pub fn new(flow: Flow, mut facts: FlowFacts) -> Result<Self, Error> {
        let mut behaviours = behaviour::of_nodes(&flow);
        let (home, evidence) = match facts.runs_on {
            Some(home) => (home, None),
            None => facts::infer_home(&flow, &behaviours),
        };
        facts.runs_on = Some(home);
        let asked = facts::apply(&flow, &facts, &mut behaviours)?;
        let watchers = harmless_watchers(&flow, &behaviours);
        let links = ties::find(&flow, &behaviours, &watchers, home);
        let mut survey = Self {
            ties: ties::first_of_each(&links, flow.nodes.len()),
            flow,
            facts,
            home,
            evidence,
            behaviours,
            standings: Vec::new(),
            watchers,
            units: Components::default(),
            fixed: Vec::new(),
            parts: Parts::default(),
        };
        survey.standings = units::standings(&survey, &links, &asked);
        survey.units = units::find(&survey, &links);
        survey.fix_sides(&asked)?;
        Ok(survey)
    }

    /// The flow that was surveyed.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    pub(crate) fn placed(&self) -> impl Iterator<Item = usize> {
        self.flow.working.iter().copied().filter(|&node| self.standings[node] == Standing::Placed)
    }

    /// The placed nodes that a node sends to, once for each wire.
    pub(crate) fn readers(&self, node: usize) -> impl Iterator<Item = usize> {
        self.flow.readers(node).filter(|&reader| self.standings[reader] == Standing::Placed)
    }

    /// Each wire between placed nodes.
    pub(crate) fn wires(&self) -> impl Iterator<Item = (usize, usize)> {
        self.placed().flat_map(|from| self.readers(from).map(move |to| (from, to)))
    }

    pub(crate) fn unit(&self, node: usize) -> &[usize] {
        &self.units.members[self.units.of[node]]
    }

    /// Where a placed node must be, unless a plan may choose.
    pub(crate) fn side(&self, node: usize) -> Option<Side> {
        self.fixed[self.units.of[node]].map(|fixed| fixed.side)
    }

    /// The side that the flow runs on today.
    pub(crate) fn home_side(&self) -> Side {
        match self.home {
            RunsOn::Gateways => Side::Site,
            RunsOn::Central => Side::Cloud,
        }
    }

    pub(crate) fn hold(&self, node: usize) -> Option<&Hold> {
        self.behaviours[node].holds.first()
    }

    pub(crate) fn has_state(&self, node: usize) -> bool {
        self.behaviours[node].holds.iter().any(Hold::is_state)
    }

    /// Marks the nodes that keep state for the whole fleet, or may, and all that they lead to.
    pub(crate) fn after_fleet_state(&self) -> Vec<bool> {
        let may_keep_state = |hold: &Hold| hold.is_state() || matches!(hold, Hold::Unclear(_));
        let is_for_the_fleet = |&node: &usize| {
            self.side(node) == Some(Side::Cloud) && self.behaviours[node].holds.iter().any(may_keep_state)
        };
        self.flow.downstream(self.placed().filter(is_for_the_fleet))
    }
}

/// The watchers that lead only to nodes which may run anywhere and as often as they like.
fn harmless_watchers(flow: &Flow, behaviours: &[Behaviour]) -> Vec<usize> {
    let is_harmless = |node: usize| {
        let behaviour = &behaviours[node];
        let is_free = behaviour.holds.is_empty() && behaviour.calls.is_empty() && !behaviour.reads_site;
        is_free && (!behaviour.is_output || flow.kind(node) == "debug")
    };
    let leads_to_harm =
        units::upstream(flow, flow.working.iter().copied().filter(|&node| !is_harmless(node)));
    flow.working
        .iter()
        .copied()
        .filter(|&node| is_watcher(&flow.nodes[node]) && !leads_to_harm[node])
        .collect()
}
