//! What the commands for Node-RED flows share: the flags that describe a flow, and the account of its nodes.

use anyhow::Result;
use fogcut_deploy::{Flow, Survey, Whereabouts};
use fogcut_formats::{FlowFacts, RunsOn};

use crate::terminal;

const NAMES_SHOWN: usize = 3;

// What a flow itself cannot show. A problem keeps these, so they need giving only once.
#[derive(clap::Args)]
#[command(next_help_heading = "A Node-RED flow (NODE is an id, a name or a type)")]
pub struct FlowArgs {
    /// Where the flow runs today: gateways or central [default: inferred]
    #[arg(long, value_name = "PLACE")]
    runs_on: Option<RunsOn>,
    /// This node keeps no state, and does the same on any host
    #[arg(long, value_name = "NODE")]
    portable: Vec<String>,
    /// This node must stay where it runs today
    #[arg(long, value_name = "NODE")]
    stay: Vec<String>,
    /// Each site must have a copy of this node, with state of its own
    #[arg(long, value_name = "NODE")]
    site_state: Vec<String>,
    /// One copy of this node must see all sites' messages
    #[arg(long, value_name = "NODE")]
    fleet_state: Vec<String>,
}

impl FlowArgs {
    pub fn facts(&self) -> FlowFacts {
        let mut facts = FlowFacts::default();
        facts.runs_on = self.runs_on;
        facts.portable.clone_from(&self.portable);
        facts.stay.clone_from(&self.stay);
        facts.site_state.clone_from(&self.site_state);
        facts.fleet_state.clone_from(&self.fleet_state);
        facts
    }

    /// Surveys a flow with these flags added to what a problem has `stored`.
    pub fn survey(&self, flow: Flow, stored: Option<FlowFacts>) -> Result<Survey> {
        let mut facts = stored.unwrap_or_default();
        facts.merge(self.facts());
        Ok(Survey::new(flow, facts)?)
    }
}

/// Says what may move in a flow that is being imported, and what its hosts will need.
pub fn note_survey(survey: &Survey) {
    let verdict = match survey.has_something_to_move() {
        true => "",
        false => {
            "Nothing in it is known to be safe to move. If you know of a node that is, name it with --portable.\n"
        }
    };
    let table = table(&survey.whereabouts());
    terminal::note(&format!(
        "{}\n\n{table}\n{verdict}{}",
        survey.home_in_words(),
        by_hand(&survey.supplies())
    ));
}

/// A row for each place and reason, with the nodes that share them.
pub fn table(whereabouts: &[Whereabouts]) -> String {
    let mut groups: Vec<(&Whereabouts, Vec<&str>)> = Vec::new();
    let mut group_of = std::collections::HashMap::new();
    for each in whereabouts {
        let group = *group_of.entry((&each.place, each.state, &each.why)).or_insert(groups.len());
        if group == groups.len() {
            groups.push((each, Vec::new()));
        }
        groups[group].1.push(&each.node);
    }
    let mut rows = vec![["Runs at", "Node", "Why"].map(String::from)];
    for (first, names) in groups {
        let state =
            if first.state.is_empty() { String::new() } else { format!("; its state is {}", first.state) };
        let mut lead = [first.place.clone(), format!("{}{state}", first.why)];
        let more = (names.len() > NAMES_SHOWN + 1).then(|| format!("and {} more", names.len() - NAMES_SHOWN));
        let shown = names.iter().take(if more.is_some() { NAMES_SHOWN } else { names.len() });
        for name in shown.map(|&name| name.to_owned()).chain(more.clone()) {
            let [place, why] = std::mem::take(&mut lead);
            rows.push([place, name, why]);
        }
    }
    terminal::table(&rows)
}

pub fn by_hand(supplies: &[String]) -> String {
    if supplies.is_empty() {
        return String::new();
    }
    supplies
        .iter()
        .fold("To supply by hand:\n".to_owned(), |text, line| text + "  - " + &terminal::safe(line) + "\n")
}
