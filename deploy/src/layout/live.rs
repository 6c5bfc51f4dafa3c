//! A flow split so that each site's cut can change as it runs: one flow for all sites, and the cloud's.

use std::collections::HashMap;

use fogcut_formats::Error;
use fogcut_solver::{Application, NodeId, Plan, Problem};
use fogcut_words::quoted;
use serde_json::{Value, json};

use super::Layout;
use super::plan::Splitter;
use crate::Survey;
use crate::survey::Side;

/// What a site needs to follow a plan. A plan names operators, and a reading names sources, as the problem does.
pub(crate) struct Live {
    /// The operator of each node that a plan may move.
    pub movable: HashMap<usize, String>,
    /// The source of each node that is part of one.
    pub sources: HashMap<usize, String>,
    /// What the site checks a plan against.
    pub graph: Value,
}

impl Layout {
    /// One flow for all sites, with every node that they may run. The cloud is sized for the `plan`, or else for the
    /// most that it can be left to do.
    pub fn live(
        survey: &Survey,
        problem: &Problem,
        plan: Option<&Plan>,
        engines: Option<usize>,
    ) -> Result<Self, Error> {
        let splitter = Splitter::new(survey, problem)?;
        let application = problem.application();
        let least = application.smallest_cut();
        let most = application.largest_cut();
        let all_cloud = Plan::new(vec![least.clone()], vec![0; problem.sites().len()]);
        let all_cloud = all_cloud.map_err(|fault| survey.flow.error(fault))?;

        let mut live = Live { movable: HashMap::new(), sources: HashMap::new(), graph: graph(application) };
        let side = |node: usize| match (splitter.is_at_site(node, least), splitter.is_at_site(node, most)) {
            (true, _) => Some(Side::Site),
            (false, true) => None,
            (false, false) => Some(Side::Cloud),
        };
        for (node, leader) in
            survey.placed().filter_map(|node| Some((node, splitter.matching.leaders[node]?)))
        {
            let name = application.name(leader).to_owned();
            if matches!(leader, NodeId::Source(_)) {
                live.sources.insert(node, name);
            } else if side(node).is_none() {
                live.movable.insert(node, name);
            }
        }
        if let Some(node) = survey.placed().find(|&node| side(node).is_none() && survey.has_state(node)) {
            let cause = "keeps state, which a move would leave behind; pin it, or make it not replicable";
            return Err(survey.flow.error(format!("{} {cause}", quoted(&survey.flow.label(node)))));
        }
        // A unit is checked under every cut at once, since its members must all go with one operator.
        splitter.matching.check_units(|node| (side(node), live.movable.get(&node)))?;
        splitter.site_program(least)?;

        let mut layout = Self::default();
        splitter.add_cloud(&mut layout, plan.unwrap_or(&all_cloud), engines);
        layout
            .cloud
            .iter_mut()
            .for_each(|cloud| cloud.is_idle = survey.placed().all(|node| side(node) == Some(Side::Site)));
        let mut program = splitter.site_program(most)?;
        program.live = Some(live);
        splitter.add_sites(&mut layout, vec![program], |_| 0);
        splitter.account(&mut layout, side, |_| "either".into())?;
        Ok(layout)
    }
}

fn graph(application: &Application) -> Value {
    let operator = |index: usize| {
        let operator = &application.operators()[index];
        let is_an_operator = |name: &&str| application.find(name).and_then(NodeId::operator).is_some();
        let inputs: Vec<&str> =
            operator.inputs.iter().map(|input| input.from.as_str()).filter(is_an_operator).collect();
        json!({ "name": operator.name, "inputs": inputs, "pinned": application.smallest_cut().contains(index) })
    };
    json!({
        "operators": application.largest_cut().operators().map(operator).collect::<Value>(),
        "sources": application.sources().iter().map(|source| source.name.as_str()).collect::<Value>(),
    })
}
