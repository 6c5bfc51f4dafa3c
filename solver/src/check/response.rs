//! A sink's mean response time at a site, worked out edge by edge.
//!
//! A site's processor and its uplink are each one processor-sharing queue, in which a job takes its own time divided
//! by the part of the server that is spare. The cloud has no queue.

use std::borrow::Cow;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, Sizes, Stream};
use super::meter::Equipment;
use crate::{Cut, NodeId};

/// Graphs up to this size are worked on with no allocation.
const FEW_NODES: usize = 32;

/// With up to this many sources, the activity for each set of them is kept once it has been worked out.
const FEW_SOURCES: usize = 10;

/// What does not depend on the site.
pub(super) struct Timing {
    /// The operators, each after those that it reads.
    pub order: Vec<usize>,
    /// The sinks that have one, with their deadlines.
    pub deadlines: Vec<(usize, f64)>,
    pub sizes: Sizes,
    /// By a bit for each source that emits. It is empty if the sources are many.
    activities: Vec<OnceLock<Activity>>,
}

impl Timing {
    pub fn new(graph: &Graph) -> Self {
        let application = graph.application;
        let sinks = application.sinks().iter().enumerate();
        let deadlines = sinks.filter_map(|(index, sink)| Some((index, sink.deadline?))).collect();
        let sources = application.sources().len();
        let activities = vec![OnceLock::new(); if sources <= FEW_SOURCES { 1 << sources } else { 0 }];
        let order = graph.order();
        Self { sizes: Sizes::new(graph, &order), order, deadlines, activities }
    }

    /// The activity at a site where those sources emit.
    #[inline]
    pub fn activity(&self, graph: &Graph, is_emitting: impl Fn(usize) -> bool) -> Cow<'_, Activity> {
        if self.activities.is_empty() {
            return Cow::Owned(Activity::new(graph, self, is_emitting));
        }
        let sources = 0..graph.application.sources().len();
        let bits: usize = sources.map(|source| usize::from(is_emitting(source)) << source).sum();
        Cow::Borrowed(self.activities[bits].get_or_init(|| Activity::new(graph, self, is_emitting)))
    }
}

/// What a site's processor and uplink have to spare.
pub(super) struct Queues {
    /// `relative_speed × (1 − ρ)`.
    spare_speed: f64,
    spare_uplink: f64,
    delay: f64,
}

impl Queues {
    pub fn new(equipment: &Equipment, delay: f64, cpu: f64, traffic: f64) -> Self {
        let Equipment { cores, relative_speed, uplink, .. } = *equipment;
        let spare_speed = match cores {
            f64::INFINITY => relative_speed,
            0.0 => 0.0,
            _ => (cores * relative_speed - cpu) / cores,
        };
        Self { spare_speed, spare_uplink: uplink - traffic, delay }
    }

    fn work(&self, seconds_alone: f64) -> f64 {
        if self.spare_speed > 0.0 { seconds_alone / self.spare_speed } else { f64::INFINITY }
    }

    fn hop(&self, bytes: f64) -> f64 {
        if self.spare_uplink > 0.0 { self.delay + bytes / self.spare_uplink } else { f64::INFINITY }
    }
}

/// A busy edge on the way to a deadline.
#[derive(Clone)]
struct Leg {
    /// The operator that sends, or `None` for a source.
    sender: Option<usize>,
    size: f64,
}

/// Which nodes have anything to do at a site.
#[derive(Clone)]
pub(super) struct Activity {
    is_busy: Vec<bool>,
    /// The legs into operators, upstream first, each with its reader and the seconds that a free core takes over it.
    into_operators: Vec<(Leg, usize, f64)>,
    /// For each deadline, whether its sink is local, and the legs into it.
    into_sinks: Vec<(bool, Vec<Leg>)>,
}

impl Activity {
    fn new(graph: &Graph, timing: &Timing, is_emitting: impl Fn(usize) -> bool) -> Self {
        let application = graph.application;
        let operators = application.operators();
        let carries = |is_busy: &[bool], stream: &Stream| {
            let emits = match stream.from {
                NodeId::Source(source) => is_emitting(source),
                NodeId::Operator(sender) => is_busy[sender] && operators[sender].selectivity > 0.0,
                NodeId::Sink(_) => false,
            };
            emits && stream.share > 0.0
        };
        let mut is_busy = vec![false; operators.len()];
        for &operator in &timing.order {
            is_busy[operator] =
                graph.operator_inputs[operator].iter().any(|stream| carries(&is_busy, stream));
        }
        let legs = |inputs: &[Stream]| -> Vec<Leg> {
            let busy = inputs.iter().filter(|stream| carries(&is_busy, stream));
            busy.map(|stream| Leg {
                sender: stream.from.operator(),
                size: timing.sizes.of(graph, stream.from),
            })
            .collect()
        };

        let into_sink =
            |&(sink, _): &(usize, f64)| (application.sinks()[sink].local, legs(&graph.sink_inputs[sink]));
        let into_sinks: Vec<(bool, Vec<Leg>)> = timing.deadlines.iter().map(into_sink).collect();
        let mut is_timed = vec![false; operators.len()];
        into_sinks
            .iter()
            .flat_map(|(_, legs)| legs)
            .filter_map(|leg| leg.sender)
            .for_each(|sender| is_timed[sender] = true);
        let mut into_operators = Vec::new();
        for &reader in timing.order.iter().rev() {
            if !is_timed[reader] {
                continue;
            }
            for leg in legs(&graph.operator_inputs[reader]) {
                leg.sender.inspect(|&sender| is_timed[sender] = true);
                let alone = leg.size / operators[reader].speed.unwrap_or(f64::INFINITY);
                into_operators.push((leg, reader, alone));
            }
        }
        into_operators.reverse();
        Self { is_busy, into_operators, into_sinks }
    }

    #[inline]
    pub fn is_busy(&self, operator: usize) -> bool {
        self.is_busy[operator]
    }

    /// The response time of each sink that has a deadline.
    pub fn responses(&self, cut: &Cut, queues: &Queues, engine_delay: f64) -> SmallVec<[f64; 4]> {
        // When a message that came over this leg has reached its reader.
        let arrival = |ready: &[f64], leg: &Leg, is_read_at_site: bool| {
            let is_sent_from_site = leg.sender.is_none_or(|sender| cut.contains(sender));
            let hop = if is_sent_from_site && !is_read_at_site { queues.hop(leg.size) } else { 0.0 };
            leg.sender.map_or(0.0, |sender| ready[sender]) + hop
        };
        let mut ready: SmallVec<[f64; FEW_NODES]> = smallvec![0.0; self.is_busy.len()];
        let ready = ready.as_mut_slice();
        for (leg, reader, alone) in &self.into_operators {
            let is_at_site = cut.contains(*reader);
            let work = if is_at_site { queues.work(*alone) } else { *alone };
            ready[*reader] = ready[*reader].max(arrival(ready, leg, is_at_site) + work);
        }
        let response = |(is_local, legs): &(bool, Vec<Leg>)| {
            legs.iter().map(|leg| arrival(ready, leg, *is_local) + engine_delay).fold(0.0, f64::max)
        };
        self.into_sinks.iter().map(response).collect()
    }
}
