//! Kinds of site. At all sites of a kind, the same operators are busy and the same ones lack their hardware.

use hashbrown::HashMap;

use super::paths::Paths;
use crate::model::Flows;
use crate::{Cut, Edge, Problem, limits};

/// Tells kinds apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KindKey {
    /// A bit for each of the site's [rates](rates_at) that is above 0.
    emitting: [u64; limits::RATED_SOURCES.div_ceil(64)],
    /// Whether its one rate is a stream that the sources share.
    is_shared: bool,
    /// An index into [`Kinds::lacking`].
    hardware: u32,
}

/// A site's rate for each source, or else the one rate that its sources share.
#[inline]
pub(super) fn rates_at(problem: &Problem, site: usize) -> &[f64] {
    let sites = problem.sites();
    sites.source_rates.get(site).unwrap_or_else(|| std::slice::from_ref(&sites.rate[site]))
}

/// What a problem's kinds are worked out from.
pub(crate) struct Kinds<'a> {
    pub problem: &'a Problem,
    /// The flows for a byte a second of a shared stream, and of each source.
    shared: Flows,
    by_source: Vec<Flows>,
    /// The different sets of operators that some site lacks the hardware for.
    lacking: Vec<Cut>,
    /// Which of them goes with each list of tags.
    hardware_of_list: Vec<u32>,
}

/// One of a site's rates that is above 0.
#[derive(Clone, Copy)]
pub(super) struct Stream<'a> {
    /// Where it is among the site's [rates](rates_at).
    pub position: usize,
    /// The flows for a byte a second of it.
    pub flows: &'a Flows,
}

/// What holds at every site of one kind.
#[derive(Clone)]
pub(crate) struct Kind<'a> {
    pub(super) problem: &'a Problem,
    pub(super) streams: Vec<Stream<'a>>,
    pub(super) busy: Cut,
    /// The busy operators that lack their hardware.
    pub(super) ruled_out: Cut,
    pub(super) paths: Paths,
}

impl<'a> Kinds<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let application = problem.application();
        let sources = 0..application.sources().len();
        let shares = application.source_shares();
        let rated = sources.filter(|_| problem.sites().has_source_rates());
        let by_source = rated.map(|source| Flows::of_source(application, source)).collect();

        let operators = application.operators();
        let needy: Vec<usize> =
            (0..operators.len()).filter(|&each| !operators[each].needs.is_empty()).collect();
        let mut lacking = Vec::new();
        let mut index_of = HashMap::new();
        let mut hardware_of_list = Vec::new();
        for tags in problem.sites().tags.by_number() {
            let tags = tags.map_or(&[][..], Vec::as_slice);
            let lacks_some = |&operator: &usize| operators[operator].lacks(tags).next().is_some();
            let set: Cut = needy.iter().copied().filter(lacks_some).collect();
            let index = *index_of.entry(set).or_insert_with_key(|set| {
                lacking.push(set.clone());
                lacking.len() as u32 - 1
            });
            hardware_of_list.push(index);
        }
        Self { problem, shared: application.flows(&shares), by_source, lacking, hardware_of_list }
    }

    #[inline]
    pub fn key(&self, site: usize) -> KindKey {
        let sites = self.problem.sites();
        let mut key = KindKey {
            emitting: Default::default(),
            is_shared: sites.source_rates.get(site).is_none(),
            hardware: self.hardware_of_list[sites.tags.number(site)],
        };
        for (word, rates) in key.emitting.iter_mut().zip(rates_at(self.problem, site).chunks(64)) {
            *word = rates.iter().rev().fold(0, |bits, &rate| bits << 1 | u64::from(rate > 0.0));
        }
        key
    }

    pub fn kind(&self, key: KindKey) -> Kind<'_> {
        let all_flows = if key.is_shared { std::slice::from_ref(&self.shared) } else { &self.by_source };
        let all = all_flows.iter().enumerate().map(|(position, flows)| Stream { position, flows });
        let is_emitting =
            |stream: &Stream| key.emitting[stream.position / 64] >> (stream.position % 64) & 1 == 1;
        let streams: Vec<Stream> = all.filter(is_emitting).collect();

        let application = self.problem.application();
        let is_busy = |&operator: &usize| streams.iter().any(|stream| stream.flows.load(operator) > 0.0);
        let busy: Cut = (0..application.operators().len()).filter(is_busy).collect();
        let lacking = self.lacking[key.hardware as usize].operators();
        let ruled_out = lacking.filter(|&operator| busy.contains(operator)).collect();
        let carries = |edge: &Edge| streams.iter().any(|stream| stream.flows.carried(edge) > 0.0);
        let paths = Paths::new(self.problem, carries);
        Kind { problem: self.problem, streams, busy, ruled_out, paths }
    }
}

impl Kind<'_> {
    pub(super) fn has_deadlines(&self) -> bool {
        !self.paths.local.is_empty() || self.paths.timed_edges().next().is_some()
    }

    pub(super) fn without_deadlines(&self) -> Self {
        Self { paths: Paths::default(), ..self.clone() }
    }

    /// The same kind with all the hardware that it lacks, unless it lacks none.
    pub fn fully_equipped(&self) -> Option<Self> {
        self.ruled_out.operators().next().map(|_| Self { ruled_out: Cut::default(), ..self.clone() })
    }
}
