//! Finds the legal cuts that no other beats on every measure, without listing them all.
//!
//! As for the frontier, operators are decided one at a time, upstream first, and partial cuts with the same future
//! share a Pareto list. Once a branch or an unconnected part is decided, all its partial cuts have the same future, so
//! the graph's parts are combined one by one and pruned each time. Unlike the frontier's, these lists have any number
//! of measures, and a cut must also have no deadline that is harder to meet than those of the cut that it beats.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::kind::Kind;
use super::measure::Measure;
use crate::cuts::{List, Members};
use crate::settings::Watch;
use crate::{Cut, NodeId, Stop, limits};

/// Figures this close may be the same terms, added in another order.
const ROUNDING: f64 = 1e-14;
/// What handling one future or one partial cut costs, against comparing two partial cuts.
const WORK_FOR_A_FUTURE: usize = 100;
const WORK_FOR_A_PARTIAL: usize = 10;
/// With [`limits::FRONTIER`] for one list, this keeps the partial cuts within some hundreds of megabytes.
const MOST_FIGURES: usize = 16_000_000;
/// Listings this small are finished even after a stop, so that there is a plan to return.
const UNINTERRUPTED_WORK: usize = 10_000_000;

/// Why there is no list.
pub(crate) enum Unlisted {
    TooMany,
    Stopped(Stop),
}

/// The work of some listings. It is counted in steps and not by the clock, so every machine gives the same answer.
pub(crate) struct Effort<'a> {
    watch: &'a Watch<'a>,
    done: usize,
    /// What `done` may reach in the current listing.
    most: usize,
}

impl<'a> Effort<'a> {
    pub fn new(watch: &'a Watch<'a>) -> Self {
        Self { watch, done: 0, most: 0 }
    }

    /// Allows the next listing so much work.
    pub fn allow(&mut self, work: usize) -> &mut Self {
        self.most = self.done.saturating_add(work);
        self
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), Unlisted> {
        self.done += work;
        if self.done > self.most { Err(Unlisted::TooMany) } else { Ok(()) }
    }

    fn check(&self) -> Result<(), Unlisted> {
        if self.done > UNINTERRUPTED_WORK { self.watch.check().map_err(Unlisted::Stopped) } else { Ok(()) }
    }
}

/// A set of small numbers, which takes no allocation for most graphs.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Bits(SmallVec<[u64; 2]>);

impl Bits {
    fn new(count: usize) -> Self {
        Self(smallvec![0; count.div_ceil(64)])
    }

    fn contains(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    fn set(&mut self, bit: usize, value: bool) {
        self.0[bit / 64] = self.0[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(word, outer)| word & !outer == 0)
    }
}

/// What some decisions add to a cut.
#[derive(Clone)]
struct Figures {
    /// One for each measure. None is below 0, so nothing cancels.
    measures: SmallVec<[f64; 10]>,
    /// The paths that must be in time, and all that they imply.
    paths: Bits,
}

#[derive(Clone)]
struct Partial {
    figures: Figures,
    members: List,
    size: u16,
}

impl Partial {
    fn precedes(&self, other: &Self) -> bool {
        (&self.figures.measures[..], self.size) <= (&other.figures.measures[..], other.size)
    }

    /// A cut with more operators must win by more than rounding, or an idle operator could win it a place.
    #[inline]
    fn beats(&self, other: &Self) -> bool {
        let mut pairs = self.figures.measures.iter().zip(&other.figures.measures);
        pairs.clone().all(|(own, others)| own <= others)
            && self.figures.paths.is_subset(&other.figures.paths)
            && (self.size <= other.size || pairs.any(|(own, others)| *own < others * (1.0 - ROUNDING)))
    }
}

/// All that the later decisions depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Future {
    /// The undecided operators that must run in the cloud.
    barred: Bits,
    /// Under `send_once`, the part of a sender's output that is on the link already, in the order of the senders.
    sent: SmallVec<[(usize, u64); 2]>,
}

type States = Vec<(Future, Vec<Partial>)>;

/// The cuts that a site of this kind needs, by those measures, with the fewest operators first.
pub(crate) fn list_cuts(
    kind: &Kind,
    measures: &[Measure],
    effort: &mut Effort,
) -> Result<Vec<Cut>, Unlisted> {
    let application = kind.problem.application();
    if kind.ruled_out.operators().any(|operator| application.smallest_cut().contains(operator)) {
        return Ok(Vec::new());
    }
    let mut walk = Walk::new(kind, measures, effort)?;
    let mut states = vec![walk.start()];
    for &operator in application.order() {
        states = walk.decide(operator, states, effort)?;
        effort.check()?;
    }
    let mut finished: Vec<Partial> = states.into_iter().flat_map(|(_, list)| list).collect();
    finished.sort_by_key(|partial| partial.size);
    effort.spend(finished.len() * application.edges().len())?;
    Ok(finished.iter().map(|partial| walk.members.operators(partial.members).collect()).collect())
}

struct Walk<'a> {
    kind: &'a Kind<'a>,
    measures: &'a [Measure<'a>],
    /// The edges from each source and then each operator, by index. See [`Walk::sender`].
    outputs: Vec<SmallVec<[usize; 4]>>,
    /// For each edge that has a path, the paths that it implies.
    implied: HashMap<usize, Bits>,
    is_decided: Vec<bool>,
    members: Members,
    /// The work since it was last counted.
    work: usize,
}

impl<'a> Walk<'a> {
    fn new(kind: &'a Kind, measures: &'a [Measure], effort: &mut Effort) -> Result<Self, Unlisted> {
        let application = kind.problem.application();
        let timed: Vec<_> = kind.paths.timed_edges().collect();
        effort.spend(timed.len() * timed.len() + application.edges().len())?;
        let mut implied = HashMap::with_capacity(timed.len());
        for &(edge, path) in &timed {
            let mut bits = Bits::new(timed.len());
            timed.iter().enumerate().for_each(|(bit, (_, other))| bits.set(bit, path.implies(other)));
            implied.insert(edge, bits);
        }
        let operators = application.operators().len();
        let mut walk = Self {
            kind,
            measures,
            outputs: vec![SmallVec::new(); application.sources().len() + operators],
            implied,
            is_decided: vec![false; operators],
            members: Members::default(),
            work: 0,
        };
        for (index, edge) in application.edges().iter().enumerate() {
            let sender = walk.sender(edge.from);
            walk.outputs[sender].push(index);
        }
        Ok(walk)
    }

    /// A number for each source and operator.
    fn sender(&self, node: NodeId) -> usize {
        match node {
            NodeId::Source(source) => source,
            NodeId::Operator(operator) => self.kind.problem.application().sources().len() + operator,
            NodeId::Sink(_) => unreachable!("a sink sends nothing"),
        }
    }

    fn nothing(&self) -> Figures {
        Figures { measures: smallvec![0.0; self.measures.len()], paths: Bits::new(self.implied.len()) }
    }

    /// The empty cut, with all that cannot run at the site barred.
    fn start(&mut self) -> (Future, Vec<Partial>) {
        let application = self.kind.problem.application();
        let mut future = Future { barred: Bits::new(self.is_decided.len()), sent: SmallVec::new() };
        let mut figures = self.nothing();
        for source in 0..application.sources().len() {
            self.send_to_the_cloud(NodeId::Source(source), &mut future, &mut figures);
        }
        for operator in 0..self.is_decided.len() {
            let is_unfit =
                !application.largest_cut().contains(operator) || self.kind.ruled_out.contains(operator);
            if is_unfit && !future.barred.contains(operator) {
                self.bar(operator, &mut future, &mut figures);
            }
        }
        (future, vec![Partial { figures, members: List::EMPTY, size: 0 }])
    }

    fn decide(&mut self, operator: usize, states: States, effort: &mut Effort) -> Result<States, Unlisted> {
        let is_optional = !self.kind.problem.application().smallest_cut().contains(operator);
        let mut branches: States = Vec::with_capacity(2 * states.len());
        let mut held = 0;
        for (mut future, mut list) in states {
            held += 2 * list.len() * (self.measures.len() + WORK_FOR_A_PARTIAL + self.implied.len() / 64);
            held += 2 * (WORK_FOR_A_FUTURE + future.barred.0.len());
            if held > MOST_FIGURES {
                return Err(Unlisted::TooMany);
            }
            if !future.barred.contains(operator) {
                if is_optional {
                    let mut in_cloud = (future.clone(), list.clone());
                    let mut added = self.nothing();
                    self.bar(operator, &mut in_cloud.0, &mut added);
                    self.add(&added, &mut in_cloud.1);
                    branches.push(in_cloud);
                }
                self.include(operator, &mut future, &mut list);
            }
            branches.push((future, list));
            effort.spend(std::mem::take(&mut self.work))?;
        }
        self.is_decided[operator] = true;

        // A list beside the map keeps the order, and so the choice among equal cuts, the same in every run.
        let mut slots: HashMap<Future, usize> = HashMap::with_capacity(branches.len());
        let mut next: States = Vec::with_capacity(branches.len());
        for (mut future, list) in branches.into_iter().filter(|(_, list)| !list.is_empty()) {
            effort.spend(WORK_FOR_A_FUTURE + future.barred.0.len())?;
            future.barred.set(operator, false);
            let Future { barred, sent } = &mut future;
            sent.retain(|(sender, _)| self.may_send_more(*sender, barred));
            let slot = *slots.entry(future.clone()).or_insert(next.len());
            match next.get_mut(slot) {
                Some((_, other)) => *other = merge(std::mem::take(other), list, effort)?,
                None => next.push((future, list)),
            }
        }
        Ok(next)
    }

    /// Whether one of a sender's readers could still go either way.
    fn may_send_more(&self, sender: usize, barred: &Bits) -> bool {
        let edges = self.kind.problem.application().edges();
        let mut readers = self.outputs[sender].iter().filter_map(|&index| edges[index].to.operator());
        readers.any(|reader| !self.is_decided[reader] && !barred.contains(reader))
    }

    /// Runs an operator at the site.
    fn include(&mut self, operator: usize, future: &mut Future, list: &mut Vec<Partial>) {
        let mut added = self.nothing();
        for (figure, measure) in added.measures.iter_mut().zip(self.measures) {
            *figure = measure.at_site(self.kind, operator);
        }
        self.send_to_the_cloud(NodeId::Operator(operator), future, &mut added);
        self.add(&added, list);
        for partial in list {
            partial.members = self.members.push(operator, partial.members);
            partial.size += 1;
        }
    }

    /// Sends a node's output to those of its readers that are known to be in the cloud.
    fn send_to_the_cloud(&mut self, node: NodeId, future: &mut Future, added: &mut Figures) {
        let application = self.kind.problem.application();
        let outputs = &self.outputs[self.sender(node)];
        for &index in outputs {
            let is_in_cloud = match application.edges()[index].to {
                NodeId::Operator(reader) => future.barred.contains(reader),
                NodeId::Sink(sink) => !application.sinks()[sink].local,
                NodeId::Source(_) => false,
            };
            if is_in_cloud {
                self.cross(index, future, added);
            }
        }
        self.work += outputs.len() * (1 + self.measures.len());
    }

    /// Sends an operator, and all downstream of it, to the cloud.
    fn bar(&mut self, operator: usize, future: &mut Future, added: &mut Figures) {
        let application = self.kind.problem.application();
        let edges = application.edges();
        let mut pending: SmallVec<[usize; 16]> = smallvec![operator];
        future.barred.set(operator, true);
        while let Some(operator) = pending.pop() {
            for (figure, measure) in added.measures.iter_mut().zip(self.measures) {
                *figure += measure.in_cloud(self.kind, operator);
            }
            // It was not barred, so whatever upstream of it is decided runs at the site.
            for index in application.inputs_of(operator) {
                if edges[index].from.operator().is_none_or(|sender| self.is_decided[sender]) {
                    self.cross(index, future, added);
                }
            }
            self.work += (1 + application.inputs_of(operator).len()) * (1 + self.measures.len());
            let outputs = &self.outputs[self.sender(NodeId::Operator(operator))];
            for reader in outputs.iter().filter_map(|&index| edges[index].to.operator()) {
                if !future.barred.contains(reader) {
                    future.barred.set(reader, true);
                    pending.push(reader);
                }
            }
        }
    }

    /// Lets an edge leave the site.
    fn cross(&self, index: usize, future: &mut Future, added: &mut Figures) {
        let edge = &self.kind.problem.application().edges()[index];
        let mut share = edge.share;
        if self.kind.problem.send_once() {
            let sender = self.sender(edge.from);
            let at = future.sent.partition_point(|&(other, _)| other < sender);
            if future.sent.get(at).is_none_or(|&(other, _)| other != sender) {
                future.sent.insert(at, (sender, 0.0_f64.to_bits()));
            }
            let sent = f64::from_bits(future.sent[at].1);
            share = share.min(1.0 - sent);
            future.sent[at].1 = (sent + edge.share).min(1.0).to_bits();
        }
        for (figure, measure) in added.measures.iter_mut().zip(self.measures) {
            *figure += measure.sent(self.kind, edge.from) * share;
        }
        if let Some(implied) = self.implied.get(&index) {
            added.paths.add(implied);
        }
    }

    /// Adds to every partial cut of a list, and drops those that then fit nowhere.
    fn add(&mut self, added: &Figures, list: &mut Vec<Partial>) {
        self.work += list.len() * (WORK_FOR_A_PARTIAL + self.measures.len());
        list.retain_mut(|Partial { figures, .. }| {
            figures.measures.iter_mut().zip(&added.measures).for_each(|(figure, more)| *figure += more);
            figures.paths.add(&added.paths);
            figures.measures.iter().zip(self.measures).all(|(&figure, measure)| figure <= measure.most)
        });
    }
}

/// Merges two lists that are in the order of their figures, in which a cut can be beaten only by an earlier one.
fn merge(left: Vec<Partial>, right: Vec<Partial>, effort: &mut Effort) -> Result<Vec<Partial>, Unlisted> {
    let mut kept: Vec<Partial> = Vec::with_capacity(left.len() + right.len());
    let mut least: SmallVec<[f64; 10]> = smallvec![f64::INFINITY; left[0].figures.measures.len()];
    let mut left = left.into_iter().peekable();
    let mut right = right.into_iter().peekable();
    while let Some(partial) =
        left.next_if(|first| right.peek().is_none_or(|other| first.precedes(other))).or_else(|| right.next())
    {
        // The best so far on some measure needs no comparing. With two measures, that is every cut that is kept.
        let mut is_a_record = false;
        for (least, &figure) in least.iter_mut().zip(&partial.figures.measures) {
            is_a_record |= figure < *least;
            *least = least.min(figure);
        }
        let rivals = if is_a_record { &[][..] } else { &kept };
        let beaten_at = rivals.iter().rev().position(|rival| rival.beats(&partial));
        effort.spend(WORK_FOR_A_PARTIAL + beaten_at.unwrap_or(rivals.len()))?;
        if beaten_at.is_none() {
            kept.push(partial);
        }
    }
    if kept.len() > limits::FRONTIER { Err(Unlisted::TooMany) } else { Ok(kept) }
}
