//! What each operator and edge adds to a [`Profile`].

use super::deadlines::{Condition, conditions};
use super::graph::{Flows, Graph};
use super::profile::{Needs, Profile};
use crate::interval::{Interval, exact};
use crate::model::{Objective, Role, Site};

/// Sites of one kind have the same busy operators, and can run the same ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind<'a> {
    /// The streams whose rate is above 0. Stream 0 is the one that the sources share, and then each source has its own.
    pub streams: Vec<usize>,
    has: &'a [String],
}

impl<'a> Kind<'a> {
    pub const IDLE: Self = Self { streams: Vec::new(), has: &[] };

    /// Becomes the kind of a site.
    #[inline]
    pub fn set(&mut self, site: &Site<'a>) {
        self.streams.clear();
        match site.rates {
            Some(rates) => self.streams.extend((1..=rates.len()).filter(|stream| rates[stream - 1] > 0.0)),
            None => self.streams.extend((site.rate > 0.0).then_some(0)),
        }
        self.has = site.has;
    }

    /// The same as `==`, and quicker for short lists.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.streams.iter().eq(&other.streams) && self.has == other.has
    }

    #[inline(always)]
    pub fn rate(site: &Site, stream: usize) -> f64 {
        match (site.rates, stream.checked_sub(1)) {
            (Some(rates), Some(source)) => rates[source],
            (None, None) => site.rate,
            _ => 0.0,
        }
    }
}

/// What only the busy operators and edges of a kind add.
struct Activity<'a> {
    kind: Kind<'a>,
    flows: Flows,
    conditions: Vec<Option<Condition>>,
}

/// The least that some needs and footprints cost at a site.
pub(crate) type Pricing<'a> = &'a dyn Fn(Needs, Interval) -> Interval;

pub(crate) struct Charges<'a> {
    pub graph: &'a Graph<'a>,
    /// The streams that a profile has needs for.
    pub streams: Vec<usize>,
    flows: Vec<Flows>,
    activities: Vec<Activity<'a>>,
    pricing: Option<Pricing<'a>>,
    /// A figure that plays no part is left at 0, so that it keeps no cut on a menu.
    needs_cpu: bool,
    needs_cloud_cpu: bool,
}

impl<'a> Charges<'a> {
    /// For each byte a second of each stream of some kinds.
    pub fn for_kinds(graph: &'a Graph<'a>, kinds: &[Kind<'a>]) -> Self {
        let mut streams: Vec<usize> = kinds.iter().flat_map(|kind| &kind.streams).copied().collect();
        streams.sort_unstable();
        streams.dedup();
        let flows = streams.iter().map(|&stream| flows_of(graph, &[stream], |_| 1.0)).collect();
        Self::new(graph, streams, flows, kinds)
    }

    /// For one site, with all that it reads as one stream.
    pub fn for_site(graph: &'a Graph<'a>, site: &Site<'a>, pricing: Pricing<'a>) -> Self {
        let mut kind = Kind::IDLE;
        kind.set(site);
        let flows = flows_of(graph, &kind.streams, |stream| Kind::rate(site, stream));
        Self { pricing: Some(pricing), ..Self::new(graph, Vec::new(), vec![flows], &[kind]) }
    }

    fn new(graph: &'a Graph<'a>, streams: Vec<usize>, flows: Vec<Flows>, kinds: &[Kind<'a>]) -> Self {
        let activity = |kind: &Kind<'a>| {
            let flows = flows_of(graph, &kind.streams, |_| 1.0);
            Activity { kind: kind.clone(), conditions: conditions(graph, &flows), flows }
        };
        let model = graph.model;
        let has_deadline =
            model.nodes.iter().any(|node| matches!(node.role, Role::Sink { deadline: Some(_), .. }));
        let (pays_at_site, pays_in_cloud) = match model.objective {
            Objective::Money { site_core_hour, cloud_core_hour, .. } => {
                (site_core_hour > 0.0, cloud_core_hour > 0.0)
            }
            Objective::Usage { .. } | Objective::Traffic => (false, false),
        };
        Self {
            graph,
            streams,
            flows,
            activities: kinds.iter().map(activity).collect(),
            pricing: None,
            needs_cpu: model.counts_cpu || has_deadline || pays_at_site,
            needs_cloud_cpu: pays_in_cloud,
        }
    }

    /// Whether profiles differ in little but traffic and one more figure.
    pub fn has_two_figures(&self) -> bool {
        let others = [self.graph.model.counts_memory, self.needs_cpu, self.needs_cloud_cpu];
        self.flows.len() * others.into_iter().filter(|&is_needed| is_needed).count() <= 1
    }

    pub(super) fn nothing(&self) -> Profile {
        Profile {
            needs: vec![Needs::default(); self.flows.len()],
            footprints: vec![Interval::ZERO; self.activities.len()],
            conditions: Vec::new(),
            cost: Interval::ZERO,
        }
    }

    pub(super) fn add_at_site(&self, node: usize, profile: &mut Profile) {
        let Some(operator) = self.graph.operator(node) else { return };
        let counts_memory = self.graph.model.counts_memory;
        for (needs, flows) in profile.needs.iter_mut().zip(&self.flows) {
            if counts_memory {
                needs.memory += flows.loads[node] * exact(operator.window) * exact(operator.cost);
            }
            if let Some(speed) = operator.speed.filter(|_| self.needs_cpu) {
                needs.cpu += flows.loads[node] / exact(speed);
            }
        }
        for (kind, activity) in self.activities.iter().enumerate() {
            if activity.flows.loads[node].is_zero() {
                continue;
            }
            if counts_memory {
                profile.footprints[kind] += exact(operator.footprint);
            }
            let is_met = |need: &String| activity.kind.has.iter().any(|tag| tag.eq_ignore_ascii_case(need));
            if !operator.needs.iter().all(is_met) {
                profile.require(kind, Condition::IMPOSSIBLE);
            }
        }
    }

    pub(super) fn add_in_cloud(&self, node: usize, profile: &mut Profile) {
        if let Some(speed) = self.graph.operator(node).and_then(|operator| operator.speed)
            && self.needs_cloud_cpu
        {
            for (needs, flows) in profile.needs.iter_mut().zip(&self.flows) {
                needs.cloud_cpu += flows.loads[node] / exact(speed);
            }
        }
    }

    /// Adds an edge that is the last one at the site, and sends that share of its sender's stream.
    pub(super) fn add_last_edge(&self, edge: usize, share: Interval, profile: &mut Profile) {
        let sender = self.graph.edges[edge].from;
        let send_time = self.graph.model.nodes[sender].send_time;
        for (needs, flows) in profile.needs.iter_mut().zip(&self.flows) {
            let sent = flows.emitted[sender] * share;
            needs.traffic += sent;
            if self.needs_cpu && send_time > 0.0 {
                needs.cpu += sent / exact(self.graph.sizes[sender]) * exact(send_time);
            }
        }
        for (kind, activity) in self.activities.iter().enumerate() {
            activity.conditions[edge].into_iter().for_each(|condition| profile.require(kind, condition));
        }
    }

    pub(super) fn priced(&self, profile: Profile) -> Profile {
        let cost =
            self.pricing.map_or(Interval::ZERO, |price| price(profile.needs[0], profile.footprints[0]));
        Profile { cost, ..profile }
    }
}

/// The flows of some streams together, each at its rate.
fn flows_of(graph: &Graph, streams: &[usize], rate: impl Fn(usize) -> f64) -> Flows {
    let mut rates = vec![Interval::ZERO; graph.sources.len()];
    for &stream in streams {
        match stream.checked_sub(1) {
            Some(source) => rates[source] = exact(rate(stream)),
            None => rates = graph.shares().into_iter().map(|share| share * exact(rate(stream))).collect(),
        }
    }
    graph.flows(&rates)
}
