//! A prediction, told to a person.

use std::collections::HashSet;

use fogcut_solver::throughput::{Deployment, Layer, Model, Prediction};
use fogcut_words::show_rate;

use crate::terminal::{percent, some, table};

const MOST_ROWS: usize = 12;
const BOTTLENECKS_SHOWN: usize = 5;
const NODES_SHOWN: usize = 5;
const HOPS_SHOWN: usize = 4;
const BAR_WIDTH: usize = 10;

type Row = [String; 5];

/// The throughput and its bottlenecks; then the layers from top to bottom, each with its machines and links.
pub fn text(deployment: &Deployment, prediction: &Prediction) -> String {
    let forecast = Forecast { deployment, prediction };
    let mut rows = Vec::new();
    for &layer in Layer::ALL {
        let leaving = format!("{} out", show_rate(prediction.leaving(layer)));
        rows.push([layer.name(), &leaving, "", "", ""].map(String::from));
        rows.extend(forecast.machine_rows(layer));
        rows.extend(forecast.link_rows(layer));
    }
    format!("{}\n{}", forecast.headlines(), table(&rows))
}

struct Forecast<'a> {
    deployment: &'a Deployment,
    prediction: &'a Prediction,
}

impl Forecast<'_> {
    fn headlines(&self) -> String {
        let Prediction { throughput, offered, ref bottlenecks, .. } = *self.prediction;
        let part = percent(if offered > 0.0 { throughput / offered } else { 1.0 });
        let [throughput, offered] = [throughput, offered].map(show_rate);
        let mut text =
            format!("Throughput: {throughput}, {part} of the {offered} that the sources could give.\n");
        for full in bottlenecks.iter().take(BOTTLENECKS_SHOWN) {
            text += &format!("Bottleneck: {}.\n", full.describe(self.deployment));
        }
        if bottlenecks.is_empty() {
            text += "No resource is full, so the sources set the pace.\n";
        } else if bottlenecks.len() > BOTTLENECKS_SHOWN {
            let more = bottlenecks.len() - BOTTLENECKS_SHOWN;
            text += &format!("There are {more} more bottlenecks, which --json lists.\n");
        }
        text
    }

    fn machine_rows(&self, layer: Layer) -> Vec<Row> {
        let machines = self.deployment.machines();
        let full: HashSet<usize> =
            self.prediction.bottlenecks.iter().filter_map(|full| full.machine()).collect();
        let in_layer = (0..machines.len()).filter(|&machine| machines[machine].layer == layer).collect();
        // A machine with a full replica goes first, however idle its other cores.
        let rank = |machine: usize| self.prediction.machines[machine] + f64::from(full.contains(&machine));
        busiest(in_layer, rank, |machine| {
            let name = machines[machine].name.clone();
            row(name, self.prediction.machines[machine], self.nodes_on(machine), full.contains(&machine))
        })
    }

    fn nodes_on(&self, machine: usize) -> String {
        let application = self.deployment.application();
        let mut names = Vec::new();
        for node in application.nodes() {
            let on = self.deployment.machines_of(node);
            let copies =
                on.partition_point(|&other| other <= machine) - on.partition_point(|&other| other < machine);
            match copies {
                0 => {}
                1 => names.push(application.name(node).to_owned()),
                2.. => names.push(format!("{} × {copies}", application.name(node))),
            }
        }
        some(names.iter().map(String::as_str), NODES_SHOWN)
    }

    /// A link is listed under the earlier of its two layers.
    fn link_rows(&self, layer: Layer) -> Vec<Row> {
        let links = self.deployment.links();
        let ends = |link: usize| links[link].between.map(|machine| &self.deployment.machines()[machine]);
        let in_layer =
            (0..links.len()).filter(|&link| ends(link).iter().map(|end| end.layer).min() == Some(layer));
        let full: HashSet<usize> =
            self.prediction.bottlenecks.iter().filter_map(|full| Some(full.link()?.0)).collect();
        let busy = |link: usize| self.prediction.carried(link) / links[link].bandwidth;
        busiest(in_layer.collect(), busy, |link| {
            let name = ends(link).map(|end| end.name.as_str()).join(" ── ");
            let [carried, bandwidth] = [self.prediction.carried(link), links[link].bandwidth].map(show_rate);
            row(name, busy(link), format!("{carried} of {bandwidth}"), full.contains(&link))
        })
    }
}

/// A row for each index in order, or only for the busiest if they are many.
fn busiest(mut indices: Vec<usize>, busy: impl Fn(usize) -> f64, row: impl Fn(usize) -> Row) -> Vec<Row> {
    let hidden = indices.len().saturating_sub(MOST_ROWS);
    if hidden == 0 {
        return indices.into_iter().map(row).collect();
    }
    indices.sort_by(|&a, &b| busy(b).total_cmp(&busy(a)));
    let rest = ["", &format!("and {hidden} less busy"), "", "", ""].map(String::from);
    indices.into_iter().take(MOST_ROWS).map(row).chain([rest]).collect()
}

fn row(name: String, busy: f64, detail: String, is_full: bool) -> Row {
    let filled = BAR_WIDTH.min((BAR_WIDTH as f64 * busy).round() as usize);
    let bar = format!("{:░<BAR_WIDTH$} {}", "█".repeat(filled), percent(busy));
    let remark = if is_full { "<- bottleneck" } else { "" };
    [String::new(), name, bar, detail, remark.into()]
}

/// A warning of a key that the model has no use for.
pub fn unheeded(deployment: &Deployment, model: Model) -> Option<&'static str> {
    let application = deployment.application();
    let has_time = |node| application.send_work(node) + application.receive_work(node) > 0.0;
    let warning = if deployment.receive_speed().is_some()
        || deployment.send_once()
        || application.nodes().any(has_time)
    {
        Some("the keys for sending and receiving had no effect: the paper's model has no such costs")
    } else {
        deployment
            .send_speed()
            .and(Some("send_speed had no effect: the paper's model has no cost for sending"))
    };
    warning.filter(|_| model == Model::Paper)
}

/// A warning of data that the model lets through for free, for want of a link.
pub fn unlinked(deployment: &Deployment) -> Option<String> {
    let name = |machine: usize| deployment.machines()[machine].name.as_str();
    let hops: Vec<String> =
        deployment.unlinked_hops(HOPS_SHOWN).iter().map(|hop| hop.map(name).join(" to ")).collect();
    (!hops.is_empty()).then(|| format!("no link limits some of the data, such as from {}", hops.join(", ")))
}
