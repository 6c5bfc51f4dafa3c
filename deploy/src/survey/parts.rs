//! A flow as a problem's sources, operators and sinks.

use std::collections::BTreeMap;

use fogcut_formats::Error;
use fogcut_formats::import::{Imported, Part, Role, Sketch};

use super::units::{Components, reached};
use super::{Side, Survey};
use crate::behaviour::is_watcher;
use crate::flow::text;

/// The source and the sink of a problem whose flow has no stream to split.
pub(crate) const NO_STREAM: [&str; 2] = ["no stream", "nothing to move"];

/// The nodes that a site's stream passes through, in sets that are each one node of the problem. A unit that can move is
/// one set. Elsewhere only a loop is, so that each source keeps a rate of its own.
#[derive(Default)]
pub(crate) struct Parts {
    /// Each node's part.
    pub of: Vec<Option<usize>>,
    /// Each part's nodes, in the file's order. The part is named after the first.
    pub members: Vec<Vec<usize>>,
    pub roles: Vec<Role>,
}

/// An output of a node, with the other parts that read it, once for each wire.
pub(crate) struct Outlet {
    pub node: usize,
    pub port: usize,
    pub part: usize,
    pub readers: Vec<usize>,
}

impl Parts {
    pub(super) fn new(survey: &Survey) -> Self {
        let nodes = survey.flow.nodes.len();
        let free = survey.placed().filter(|&node| survey.side(node).is_none());
        let within_units = free.flat_map(|node| [(node, survey.unit(node)[0]), (survey.unit(node)[0], node)]);
        let sets = Components::new(nodes, survey.wires().chain(within_units));
        let wires = survey.wires().map(|(from, to)| (sets.of[from], sets.of[to]));
        let edges: Vec<(usize, usize)> = wires.filter(|(from, to)| from != to).collect();

        let mut is_fed = vec![false; sets.members.len()];
        let mut is_read = vec![false; sets.members.len()];
        for &(from, to) in &edges {
            is_read[from] = true;
            is_fed[to] = true;
        }
        let starts_at_site = |&node: &usize| {
            let starts = survey.behaviours[node].starts && !is_watcher(&survey.flow.nodes[node]);
            starts && survey.side(node).unwrap_or(survey.home_side()) == Side::Site
        };
        let sources = survey.placed().filter(starts_at_site).map(|node| sets.of[node]);
        let is_on_stream =
            reached(sets.members.len(), edges, sources.filter(|&set| is_read[set] && !is_fed[set]));

        let mut parts = Self { of: vec![None; nodes], ..Self::default() };
        for node in survey.placed().filter(|&node| is_on_stream[sets.of[node]]) {
            let set = sets.of[node];
            if parts.of[node].is_some() {
                continue;
            }
            sets.members[set].iter().for_each(|&member| parts.of[member] = Some(parts.members.len()));
            parts.members.push(sets.members[set].clone());
            parts.roles.push(match (is_fed[set], is_read[set]) {
                (false, _) => Role::Source,
                (true, true) => Role::Operator,
                (true, false) => Role::Sink,
            });
        }
        parts
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |&part| self.roles[part] == role)
    }

    pub fn role(&self, node: usize) -> Option<Role> {
        self.of[node].map(|part| self.roles[part])
    }
}

impl Survey {
    /// The node that stands for a source on the testbed: the first of its members that sends by itself.
    pub(crate) fn starter(&self, source: usize) -> usize {
        let members = &self.parts.members[source];
        members.iter().copied().find(|&node| self.behaviours[node].starts).unwrap_or(members[0])
    }

    pub(crate) fn part_name(&self, part: usize) -> String {
        match self.parts.members[part][..] {
            [first, ref others @ ..] if !others.is_empty() => {
                format!("{} and {} more [{}]", self.flow.name(first), others.len(), self.flow.id(first))
            }
            ref alone => self.flow.label(alone[0]),
        }
    }

    pub(crate) fn outlets(&self) -> Vec<Outlet> {
        let mut outlets = Vec::new();
        for (node, part) in self.placed().filter_map(|node| Some((node, self.parts.of[node]?))) {
            for (port, ends) in self.flow.outputs[node].iter().enumerate() {
                let readers =
                    ends.iter().filter_map(|&end| self.parts.of[end]).filter(|&other| other != part);
                outlets.push(Outlet { node, port, part, readers: readers.collect() });
            }
        }
        outlets.retain(|outlet| !outlet.readers.is_empty());
        outlets
    }

    /// The parts with their edges, given what each outlet carries. Also gives what each part emits in all.
    pub(crate) fn sketch(&self, carried: impl Fn(&Outlet) -> f64) -> (Sketch, Vec<f64>) {
        let mut sketch = Sketch::default();
        for (index, members) in self.parts.members.iter().enumerate() {
            let mut part = Part::new(&self.part_name(index), self.parts.roles[index]);
            match self.side(members[0]) {
                Some(Side::Site) => part.anchor = Some(self.reason(members[0])),
                Some(Side::Cloud) => part.barrier = Some(self.reason(members[0])),
                None => {}
            }
            sketch.add(part);
        }
        let outlets = self.outlets();
        let mut emitted = vec![0.0; sketch.parts.len()];
        let mut outlet_counts = vec![0.0; sketch.parts.len()];
        for outlet in &outlets {
            emitted[outlet.part] += carried(outlet);
            outlet_counts[outlet.part] += 1.0;
        }
        let mut shares: BTreeMap<(usize, usize), f64> = BTreeMap::new();
        for outlet in &outlets {
            let all = emitted[outlet.part];
            let share = if all > 0.0 { carried(outlet) / all } else { 1.0 / outlet_counts[outlet.part] };
            outlet
                .readers
                .iter()
                .for_each(|&reader| *shares.entry((outlet.part, reader)).or_default() += share);
        }
        for ((from, to), share) in shares {
            sketch.parts[to].inputs.push((from, share));
        }
        (sketch, emitted)
    }

    /// Makes a sketch of this flow a problem, with what is true of every Node-RED.
    pub(crate) fn finish(&self, mut sketch: Sketch) -> Result<Imported, Error> {
        if sketch.parts.is_empty() {
            let source = sketch.add(Part::new(NO_STREAM[0], Role::Source));
            let mut sink = Part::new(NO_STREAM[1], Role::Sink);
            sink.inputs.push((source, 1.0));
            sink.anchor = Some(String::new());
            sketch.add(sink);
        }
        let mut imported = sketch.finish(&self.flow.path)?;
        imported.draft.send_once = self.outlets().iter().any(|outlet| outlet.readers.len() > 1);
        imported.draft.max_cores = Some(1.0);
        imported.draft.flow = Some(self.facts.clone());
        Ok(imported)
    }

    /// Whether a source is an inject node that only its button in the editor sets off.
    pub(crate) fn is_a_button(&self, source: usize) -> bool {
        let node = &self.flow.nodes[self.starter(source)];
        let has_a_timer = node["once"] == true || node["repeat"].is_number();
        let has_a_schedule = ["repeat", "crontab"].iter().any(|key| !text(node, key).is_empty());
        node["type"] == "inject" && !has_a_timer && !has_a_schedule
    }

    /// The flow as a problem whose figures are all assumed.
    pub fn import(&self) -> Result<Imported, Error> {
        let (mut sketch, outlet_counts) = self.sketch(|_| 1.0);
        if outlet_counts.iter().any(|&count| count > 1.0) {
            let warning =
                "a node with several outputs is assumed to use them evenly; `fogcut profile` measures that";
            sketch.warnings.push(warning.into());
        }
        let sources = || self.parts.with_role(Role::Source);
        if sources().any(|source| self.is_a_button(source))
            && !sources().all(|source| self.is_a_button(source))
        {
            for source in sources() {
                sketch.parts[source].volume = Some(f64::from(!self.is_a_button(source)));
                sketch.parts[source].output_is_assumed = true;
            }
        }
        self.finish(sketch)
    }
}
