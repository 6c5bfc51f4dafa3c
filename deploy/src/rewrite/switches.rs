//! The switches of a live flow, which send each message on at the site or to the cloud.

use serde_json::{Value, json};

use super::{MOST_TARGETS, Rewrite, token};

impl Rewrite<'_> {
    /// Leads an output through a switch, if a plan decides where it goes or it is a source's. Says whether it did.
    pub(super) fn switch_wires(&mut self, node: usize, port: usize, wires: &mut Vec<Value>) -> bool {
        let Some(live) = self.program.live.as_ref().filter(|_| self.program.nodes.contains(&node)) else {
            return false;
        };
        let survey = self.survey;
        let readers = &survey.flow.outputs[node][port];
        // A unit that has a message finishes with it, even if the cut has changed since.
        let leaves_the_unit = |reader: usize| survey.units.of[reader] != survey.units.of[node];
        let operator = |reader: usize| live.movable.get(&reader).filter(|_| leaves_the_unit(reader));
        let leaves_the_part =
            |&reader: &usize| survey.parts.of[reader].is_some_and(|part| Some(part) != survey.parts.of[node]);
        let mut source = live.sources.get(&node).filter(|_| readers.iter().any(leaves_the_part));
        if source.is_none() && readers.iter().all(|&reader| operator(reader).is_none()) {
            return false;
        }
        wires.clear();
        for readers in readers.chunks(MOST_TARGETS) {
            let entry = |&reader: &usize| {
                let is_here = !self.program.sends.contains_key(&(node, reader));
                let here = operator(reader).map_or(json!(is_here), |name| json!(name));
                json!({ "id": survey.flow.id(reader), "level": token(survey.flow.id(reader)), "here": here })
            };
            let mut switch = json!({ "lane": self.lane(readers), "readers": readers.iter().map(entry).collect::<Value>() });
            if let Some(source) = source.take() {
                switch["source"] = source.as_str().into();
            }
            let id = format!("fogcut-switch-{}", self.added.len() + 1);
            self.add_beside(
                node,
                &id,
                "here or in the cloud",
                &format!("at = {switch};"),
                "link.live.pass(at, msg);",
            );
            wires.push(id.into());
        }
        true
    }
}
