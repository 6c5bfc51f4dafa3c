//! Checks that a problem is of this flow, and that a placement does not change what the flow does.

use std::collections::{BTreeSet, HashMap};

use fogcut_formats::{Error, RunsOn};
use fogcut_solver::{Application, NodeId};
use fogcut_words::{quoted, some_of};

use crate::Survey;
use crate::behaviour::Hold;
use crate::survey::{NO_STREAM, Standing};

const AGAIN: &str = "import or profile the flow again";

/// An application's nodes as a flow's.
pub(crate) struct Matching<'a> {
    survey: &'a Survey,
    /// The flow's node for each of the application's.
    pub nodes: HashMap<NodeId, usize>,
    /// For each of the flow's placed nodes, the application's node that it goes with, if any.
    pub leaders: Vec<Option<NodeId>>,
}

impl<'a> Matching<'a> {
    /// The two must have the same stream. The application may name each node of a part, and nodes that are in none,
    /// as an import by release 0.1 did.
    pub fn new(survey: &'a Survey, application: &Application) -> Result<Self, Error> {
        let flow = &survey.flow;
        let mut nodes = HashMap::new();
        let mut leaders = vec![None; flow.nodes.len()];
        for node in application.nodes().filter(|&node| !NO_STREAM.contains(&application.name(node))) {
            let name = application.name(node);
            let found = flow.find(name).filter(|found| flow.working.binary_search(found).is_ok());
            let found = found
                .ok_or_else(|| flow.error(format!("the flow has no node for {}; {AGAIN}", quoted(name))))?;
            nodes.insert(node, found);
            leaders[found] = Some(node).filter(|_| survey.standings[found] == Standing::Placed);
        }
        for members in survey.parts.members.iter().chain(&survey.units.members) {
            let leader = members.iter().find_map(|&member| leaders[member]);
            members.iter().for_each(|&member| leaders[member] = leaders[member].or(leader));
        }
        let matching = Self { survey, nodes, leaders };
        matching.check_wires(application)?;
        Ok(matching)
    }

    fn check_wires(&self, application: &Application) -> Result<(), Error> {
        let Survey { flow, parts, .. } = self.survey;
        let between_parts =
            |(from, to): (usize, usize)| parts.of[from].zip(parts.of[to]).filter(|(a, b)| a != b);
        let edges = application.edges().iter();
        let edges = edges.filter_map(|edge| Some((*self.nodes.get(&edge.from)?, *self.nodes.get(&edge.to)?)));
        let theirs: BTreeSet<_> = edges.filter_map(between_parts).collect();
        let ours: BTreeSet<_> = self.survey.wires().filter_map(between_parts).collect();
        let name = |&(from, to): &(usize, usize)| {
            format!("{} -> {}", self.survey.part_name(from), self.survey.part_name(to))
        };
        let differing = some_of(theirs.symmetric_difference(&ours).map(name));
        if differing.is_empty() {
            return Ok(());
        }
        Err(flow.error(format!("the flow and the application differ in the wires {differing}; {AGAIN}")))
    }

    /// The speed of each operator that has one, by the node that it is named after.
    pub fn speeds(&self, application: &Application) -> HashMap<usize, f64> {
        let speed = |node: NodeId| application.operators()[node.operator()?].speed;
        self.nodes.iter().filter_map(|(&node, &found)| Some((found, speed(node)?))).collect()
    }

    /// The part that one of the application's sources feeds on the testbed.
    pub fn source_part(&self, source: usize) -> Option<usize> {
        self.survey.parts.of[*self.nodes.get(&NodeId::Source(source))?]
    }

    /// Refuses a placement that parts the members of a unit.
    pub fn check_units<P: PartialEq>(&self, place: impl Fn(usize) -> P) -> Result<(), Error> {
        let survey = self.survey;
        let Some(node) = survey.placed().find(|&node| place(node) != place(survey.unit(node)[0])) else {
            return Ok(());
        };
        let [first, second] = [survey.unit(node)[0], node].map(|node| quoted(&survey.flow.label(node)));
        let tie = survey.tie_in_words(node);
        Err(survey
            .flow
            .error(format!("{first} and {second} would run apart, but are tied by {tie}; {AGAIN}")))
    }

    /// The warning for a node that is not where the survey has it. The user may know better, but hardware cannot move.
    pub fn doubt(&self, node: usize, place: &str) -> Result<Option<String>, Error> {
        let survey = self.survey;
        if !survey.is_fixed_by_itself(node) {
            return Ok(None);
        }
        let doubt =
            format!("{} would run {place}, but {}", quoted(&survey.flow.label(node)), survey.reason(node));
        if survey.home == RunsOn::Gateways && survey.hold(node) == Some(&Hold::Hardware) {
            return Err(survey.flow.error(format!("{doubt}; {AGAIN}, or name it with --portable")));
        }
        let effect = match (survey.has_state(node), survey.home) {
            (true, RunsOn::Gateways) => "The sites' streams would merge there",
            (true, RunsOn::Central) => "No copy would see the whole stream",
            (false, _) => "It may then do something else",
        };
        Ok(Some(format!("{doubt}. {effect}; if that is not meant, {AGAIN}")))
    }
}
