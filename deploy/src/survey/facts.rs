//! What the user says of a flow, and what is inferred where they do not say.

use fogcut_formats::{Error, FlowFacts, RunsOn};
use fogcut_words::{quoted, suggestion};

use super::Side;
use crate::Flow;
use crate::behaviour::{Behaviour, Hold, is_public};
use crate::flow::text;

/// A flow is taken to be central only if it shows no sign of a gateway, and all its input comes from a broker on the
/// internet. The mistake of taking a central flow for a gateway's moves less, so that is the default.
pub(super) fn infer_home(flow: &Flow, behaviours: &[Behaviour]) -> (RunsOn, Option<String>) {
    let is_public_input = |node: usize| {
        flow.kind(node) == "mqtt in"
            && is_public(text(flow.configured(&flow.nodes[node], "broker"), "broker"))
    };
    let is_fed = flow.downstream(flow.working.iter().flat_map(|&node| flow.readers(node)));
    let is_other_input = |node: usize| !is_fed[node] && behaviours[node].starts && !is_public_input(node);
    let is_a_sign = |&(hold, node): &(&Hold, usize)| {
        matches!(hold, Hold::Hardware | Hold::Variable(_) | Hold::LocalAddress(_))
            || (is_other_input(node) && !matches!(hold, Hold::Dashboard | Hold::Serves))
    };
    let holds =
        flow.working.iter().flat_map(|&node| behaviours[node].holds.iter().map(move |hold| (hold, node)));
    let sign = holds.filter(is_a_sign).min();
    let input = flow.working.iter().copied().find(|&node| is_public_input(node));
    let (home, evidence) = match (sign, input) {
        (Some((hold, node)), _) => (RunsOn::Gateways, format!("{} {hold}", quoted(&flow.label(node)))),
        (None, Some(_)) => (RunsOn::Central, "it reads only from a broker on the internet".into()),
        (None, None) => (RunsOn::Gateways, "nothing in it shows otherwise".into()),
    };
    (home, Some(evidence))
}

/// Changes the behaviours as the facts say. Gives, for each node, the side on which its state was asked for.
pub(super) fn apply(
    flow: &Flow,
    facts: &FlowFacts,
    behaviours: &mut [Behaviour],
) -> Result<Vec<Option<Side>>, Error> {
    for node in named(flow, "portable", &facts.portable)? {
        let behaviour = &mut behaviours[node];
        // Whatever it did with its messages, it must go on doing once for each.
        behaviour.is_output |= behaviour.holds.iter().any(Hold::reaches_out);
        behaviour.holds.clear();
        behaviour.makes_objects = false;
    }
    for node in named(flow, "stay", &facts.stay)? {
        behaviours[node].holds.insert(Hold::Asked);
    }
    let mut asked = vec![None; flow.nodes.len()];
    let states =
        [("site-state", &facts.site_state, Side::Site), ("fleet-state", &facts.fleet_state, Side::Cloud)];
    for (flag, names, side) in states {
        for node in named(flow, flag, names)? {
            if asked[node].replace(side).is_some_and(|other| other != side) {
                let name = quoted(&flow.label(node));
                return Err(flow.error(format!("{name} is named by both --site-state and --fleet-state")));
            }
            behaviours[node].holds.insert(Hold::State);
        }
    }
    Ok(asked)
}

/// The working nodes that have any of these as their id, their name in a problem, their own name or their type.
fn named(flow: &Flow, flag: &str, names: &[String]) -> Result<Vec<usize>, Error> {
    let mut nodes = Vec::new();
    for name in names {
        let by_id = flow.find(name);
        let is_meant = |&node: &usize| match by_id {
            Some(found) => node == found || flow.definition(node) == Some(found),
            None => flow.kind(node) == name || flow.name(node) == *name,
        };
        let before = nodes.len();
        nodes.extend(flow.working.iter().copied().filter(is_meant));
        if nodes.len() == before {
            let known: Vec<String> = flow.working.iter().map(|&node| flow.name(node)).collect();
            let hint = suggestion(name, known.iter().map(String::as_str));
            let cause = "but no enabled node on a tab has that id, name or type";
            return Err(flow.error(format!("--{flag} names {}, {cause}{hint}", quoted(name))));
        }
    }
    Ok(nodes)
}
