//! Finds the Pareto-best legal cuts without listing them all.
//!
//! Operators are decided one at a time, upstream first. Two partial cuts have the same future when they
//! *bar* the same undecided operators (those with a cloud operator upstream), so only a Pareto list is
//! kept for each barred set. The cost follows the graph's width, not its number of cuts.

use bumpalo::Bump;
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::Halt;
use crate::model::Dag;
use crate::settings::Watch;
use crate::{Cut, Error, NodeId, Problem, limits};

/// Work and memory past which a graph is refused as too wide: a few seconds, and some hundreds of megabytes.
const WORK_LIMIT: usize = 600_000_000;
const BYTE_LIMIT: usize = 400 << 20;
/// A table this small is finished even after a stop, so that there is a plan to return.
const UNINTERRUPTED_WORK: usize = 10_000_000;
/// What handling one barred set costs, against one partial cut.
const WORK_FOR_A_SET: usize = 100;

/// A cut's operators as a list that shares its tail with others.
struct Member<'arena> {
    operator: usize,
    rest: Option<&'arena Member<'arena>>,
}

#[derive(Clone, Copy)]
struct Partial<'arena> {
    compute: f64,
    /// Only edges with both ends decided or barred. It never falls, so nothing cancels.
    traffic: f64,
    size: u32,
    /// Holds the current operator, which joins `members` only if this partial cut survives.
    grown: bool,
    members: Option<&'arena Member<'arena>>,
}

type List<'arena> = SmallVec<[Partial<'arena>; 2]>;

/// The cuts that no other beats on both operator demand and traffic, by ascending demand.
pub(super) fn pareto_cuts(problem: &Problem, watch: &Watch) -> Result<Vec<Cut>, Halt> {
    let application = problem.application();
    let count = application.operators().len();
    let arena = Bump::new();
    let dag = Dag::new(&arena, count, application.edges());
    let mut walk = Walk { problem, dag, decided: FixedBitSet::with_capacity(count), work: 0 };

    let mut barred = FixedBitSet::with_capacity(count);
    barred.extend((0..count).filter(|&operator| !application.largest_cut().contains(operator)));
    let direct = application.edges().iter().filter(|edge| matches!(edge.from, NodeId::Source(_)));
    let traffic = direct.filter(|edge| walk.is_cloud(edge.to, &barred)).map(|edge| edge.flow).sum();
    let start = Partial { compute: 0.0, traffic, size: 0, grown: false, members: None };
    let mut states: Vec<(FixedBitSet, List)> = vec![(barred, smallvec![start])];

    for &operator in application.order() {
        states = walk.decide(operator, states)?;
        let mut bytes = arena.allocated_bytes() + states.len() * (count / 8 + 200);
        for (_, list) in &mut states {
            bytes += 3 * size_of_val(&list[..]);
            for partial in list.iter_mut().filter(|partial| partial.grown) {
                partial.members = Some(arena.alloc(Member { operator, rest: partial.members }));
                partial.grown = false;
            }
        }
        if bytes > BYTE_LIMIT {
            return Err(too_wide());
        }
        if let Some(stop) = watch.stopped().filter(|_| walk.work > UNINTERRUPTED_WORK) {
            return Err(Halt::Stopped(stop));
        }
    }
    let members = |partial: &Partial| {
        std::iter::successors(partial.members, |member| member.rest).map(|member| member.operator).collect()
    };
    Ok(states.iter().flat_map(|(_, list)| list.iter().map(members)).collect())
}

fn too_wide() -> Halt {
    Halt::Failed(Error::too_large(format!(
        "the application is too wide: its frontier of cuts is past the limit of {} cuts, or of the work to find \
         them. Merge or pin some parallel operators, or use the `highs` algorithm, which needs no frontier",
        limits::FRONTIER
    )))
}

struct Walk<'a> {
    problem: &'a Problem,
    dag: Dag<'a>,
    decided: FixedBitSet,
    work: usize,
}

impl Walk<'_> {
    fn is_cloud(&self, node: NodeId, barred: &FixedBitSet) -> bool {
        match node {
            NodeId::Source(_) => false,
            NodeId::Operator(operator) => barred.contains(operator),
            NodeId::Sink(sink) => !self.problem.application().sinks()[sink].local,
        }
    }

    fn decide<'arena>(
        &mut self,
        operator: usize,
        states: Vec<(FixedBitSet, List<'arena>)>,
    ) -> Result<Vec<(FixedBitSet, List<'arena>)>, Halt> {
        let demand = self.problem.demand(self.problem.resource(), operator);
        let optional = !self.problem.application().smallest_cut().contains(operator);
        // A list beside the map keeps the order, and so the choice among equal cuts, the same in every run.
        let mut slots: HashMap<FixedBitSet, usize> = HashMap::with_capacity(states.len());
        let mut next: Vec<(FixedBitSet, List)> = Vec::with_capacity(states.len());
        for (barred, mut list) in states {
            let mut branches: SmallVec<[(FixedBitSet, List); 2]> = SmallVec::new();
            if !barred.contains(operator) {
                if optional {
                    let mut barred = barred.clone();
                    let traffic = self.bar(operator, &mut barred);
                    let sent =
                        list.iter().map(|partial| Partial { traffic: partial.traffic + traffic, ..*partial });
                    branches.push((barred, sent.collect()));
                }
                let leaving =
                    self.dag.outgoing(operator).iter().filter(|edge| self.is_cloud(edge.to, &barred));
                let traffic: f64 = leaving.map(|edge| edge.flow).sum();
                self.work += self.dag.outgoing(operator).len();
                for partial in &mut list {
                    partial.compute += demand;
                    partial.traffic += traffic;
                    partial.size += 1;
                    partial.grown = true;
                }
            }
            branches.push((barred, list));
            for (mut barred, list) in branches {
                barred.remove(operator);
                self.work += WORK_FOR_A_SET + barred.len() / 64 + list.len();
                if let Some(&slot) = slots.get(&barred) {
                    self.work += next[slot].1.len();
                    next[slot].1 = merge(&next[slot].1, &list);
                    if next[slot].1.len() > limits::FRONTIER {
                        return Err(too_wide());
                    }
                } else {
                    slots.insert(barred.clone(), next.len());
                    next.push((barred, list));
                }
            }
            if self.work > WORK_LIMIT {
                return Err(too_wide());
            }
        }
        self.decided.insert(operator);
        Ok(next)
    }

    /// Sends an operator and all downstream of it to the cloud, and returns the traffic that this adds.
    fn bar(&mut self, operator: usize, barred: &mut FixedBitSet) -> f64 {
        let mut traffic = 0.0;
        let mut pending: SmallVec<[usize; 16]> = smallvec![operator];
        barred.insert(operator);
        while let Some(operator) = pending.pop() {
            // It was not barred, so whatever upstream of it is decided runs at the site.
            let incoming = self.dag.incoming(operator);
            let fed = incoming.iter().filter(|edge| edge.from.operator().is_none_or(|u| self.decided[u]));
            traffic += fed.map(|edge| edge.flow).sum::<f64>();
            pending.extend(self.dag.downstream(operator).filter(|&next| !barred.put(next)));
            self.work += incoming.len();
        }
        traffic
    }
}

fn merge<'arena>(left: &[Partial<'arena>], right: &[Partial<'arena>]) -> List<'arena> {
    let key = |partial: &Partial| (partial.compute, partial.traffic, partial.size);
    let mut merged = Vec::with_capacity(left.len() + right.len());
    let (mut l, mut r, mut least) = (0, 0, f64::INFINITY);
    while l < left.len() || r < right.len() {
        let from_left = r == right.len() || (l < left.len() && key(&left[l]) <= key(&right[r]));
        let (list, position) = if from_left { (left, &mut l) } else { (right, &mut r) };
        let partial = list[*position];
        *position += 1;
        if partial.traffic < least {
            least = partial.traffic;
            merged.push(partial);
        }
    }
    merged.into()
}
