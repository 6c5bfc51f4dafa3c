//! Goes through the legal cuts, by deciding each node from upstream to downstream.
//!
//! A node is run at the site, or left to the cloud together with everything downstream of it. An edge is charged as soon
//! as it is known to leave. Two partial cuts with the same [`Outlook`] then have the same choices ahead, at the same
//! charges, so one that is dominated can be left out.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::charges::Charges;
use super::profile::{Comparison, Profile, undominated};
use crate::interval::Interval;
use crate::model::Role;
use crate::{Checked, Effort};

/// All that a partial cut means for the nodes that are not yet decided.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Outlook {
    /// Those of them that must be in the cloud.
    in_cloud: FixedBitSet,
    /// Under `send_once`: the share of a sender's stream that has not yet left, as the bits of an interval. It is 1 if the
    /// sender has no entry.
    unsent: BTreeMap<usize, [u64; 2]>,
}

/// A choice for one node: the outlook after it, and what it adds.
type Step = (Outlook, Profile);

struct Walk<'a> {
    charges: &'a Charges<'a>,
    /// Each node's place in the order.
    places: Vec<usize>,
    /// The last place of an operator that reads each node.
    last_read: Vec<usize>,
}

/// Profiles such that every legal cut has one that stands for it, unless that takes more than `most` at some time.
pub(crate) fn menu(
    charges: &Charges,
    comparison: Comparison,
    most: usize,
    effort: &Effort,
) -> Checked<Option<Vec<Profile>>> {
    let walk = Walk::new(charges);
    let mut partial = BTreeMap::from([(walk.start(), vec![charges.nothing()])]);
    for &node in &charges.graph.order {
        let mut next: BTreeMap<Outlook, Vec<Profile>> = BTreeMap::new();
        for (outlook, profiles) in &partial {
            effort.spend(walk.places.len())?;
            for (after, more) in [walk.run(node, outlook), walk.leave(node, outlook)].into_iter().flatten() {
                next.entry(after).or_default().extend(profiles.iter().map(|own| own.clone().plus(&more)));
            }
        }
        for profiles in next.values_mut() {
            *profiles = undominated(std::mem::take(profiles), comparison, effort)?;
        }
        if next.values().map(Vec::len).sum::<usize>() > most {
            return Ok(None);
        }
        partial = next;
    }
    Ok(Some(partial.into_values().flatten().collect()))
}

/// The profile of the cut that has these operators, if that is legal.
pub(crate) fn profile_of(charges: &Charges, operators: &[usize]) -> Option<Profile> {
    let graph = charges.graph;
    let mut is_at_site: Vec<bool> =
        graph.model.nodes.iter().map(|node| is_always_at_site(&node.role)).collect();
    for &operator in operators {
        graph.operator(operator)?;
        is_at_site[operator] = true;
    }
    let walk = Walk::new(charges);
    let mut outlook = walk.start();
    let mut profile = charges.nothing();
    for &node in &graph.order {
        let (after, more) =
            if is_at_site[node] { walk.run(node, &outlook) } else { walk.leave(node, &outlook) }?;
        outlook = after;
        profile = profile.plus(&more);
    }
    Some(profile)
}

fn is_always_at_site(role: &Role) -> bool {
    match role {
        Role::Source { .. } => true,
        Role::Operator(_) => false,
        Role::Sink { is_local, .. } => *is_local,
    }
}

impl<'a> Walk<'a> {
    fn new(charges: &'a Charges<'a>) -> Self {
        let graph = charges.graph;
        let mut places = vec![0; graph.order.len()];
        graph.order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let mut last_read = vec![0; places.len()];
        for edge in graph.edges.iter().filter(|edge| graph.operator(edge.to).is_some()) {
            last_read[edge.from] = last_read[edge.from].max(places[edge.to]);
        }
        Self { charges, places, last_read }
    }

    fn start(&self) -> Outlook {
        let mut in_cloud = FixedBitSet::with_capacity(self.places.len());
        for (index, node) in self.charges.graph.model.nodes.iter().enumerate() {
            in_cloud.set(index, matches!(node.role, Role::Sink { is_local: false, .. }));
        }
        Outlook { in_cloud, unsent: BTreeMap::new() }
    }

    /// Puts a node at the site, if it can be.
    fn run(&self, node: usize, before: &Outlook) -> Option<Step> {
        let graph = self.charges.graph;
        if before.in_cloud[node] || graph.operator(node).is_some_and(|operator| !operator.is_replicable) {
            return None;
        }
        let mut outlook = before.clone();
        let mut more = self.charges.nothing();
        self.charges.add_at_site(node, &mut more);
        for &edge in &graph.out_of[node] {
            let reader = graph.edges[edge].to;
            if before.in_cloud[reader] {
                self.send(edge, &mut outlook, &mut more);
            } else if is_always_at_site(&graph.model.nodes[reader].role) {
                self.charges.add_last_edge(edge, Interval::ZERO, &mut more);
            }
        }
        Some(self.finished(node, outlook, more))
    }

    /// Leaves a node and all downstream of it to the cloud, if they can be.
    fn leave(&self, node: usize, before: &Outlook) -> Option<Step> {
        let graph = self.charges.graph;
        let mut outlook = before.clone();
        let mut more = self.charges.nothing();
        let mut pending = vec![node];
        while let Some(reader) = pending.pop() {
            if outlook.in_cloud.put(reader) {
                continue;
            }
            let is_pinned = graph.operator(reader).is_some_and(|operator| operator.is_pinned);
            if is_pinned || is_always_at_site(&graph.model.nodes[reader].role) {
                return None;
            }
            self.charges.add_in_cloud(reader, &mut more);
            // Its senders that are decided are at the site, or it would have been in the cloud already.
            for &edge in &graph.into[reader] {
                if self.places[graph.edges[edge].from] < self.places[node] {
                    self.send(edge, &mut outlook, &mut more);
                }
            }
            pending.extend(graph.out_of[reader].iter().map(|&edge| graph.edges[edge].to));
        }
        Some(self.finished(node, outlook, more))
    }

    fn send(&self, index: usize, outlook: &mut Outlook, more: &mut Profile) {
        let graph = self.charges.graph;
        let edge = &graph.edges[index];
        let mut share = edge.share;
        if graph.model.send_once {
            let bits = outlook.unsent.entry(edge.from).or_insert([1.0_f64.to_bits(); 2]);
            let unsent = Interval { low: f64::from_bits(bits[0]), high: f64::from_bits(bits[1]) };
            let left = unsent.excess_over(share);
            *bits = [left.low.to_bits(), left.high.to_bits()];
            share = share.min(unsent);
        }
        self.charges.add_last_edge(index, share, more);
    }

    /// Forgets what no later node depends on.
    fn finished(&self, node: usize, mut outlook: Outlook, more: Profile) -> Step {
        outlook.in_cloud.remove(node);
        outlook.unsent.retain(|&sender, _| self.last_read[sender] > self.places[node]);
        (outlook, self.charges.priced(more))
    }
}
