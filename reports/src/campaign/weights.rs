//! How gaps go with the weight of compute and the tightness of the budget, in the groups that vary those.

use fogcut_formats::results::Record;
use fogcut_words::show_number;

use super::Campaign;
use super::scores::{GAP_AXIS, grouped_by, percent, quartile_range, weight_range};
use crate::{Chart, Report, Scale, Unit};

/// A group varies a figure if it has this many values of it.
const LEAST_VALUES: usize = 3;

/// A figure of 0 or more as a key, which sorts as the figure does.
fn key(figure: Option<f64>) -> Option<u64> {
    figure.map(f64::to_bits)
}

fn show(key: Option<u64>) -> String {
    key.map_or("the family's".into(), |bits| show_number(f64::from_bits(bits), 4))
}

/// Whether each instance is there with every one of several values of a figure, while the `rest` stays as it is. Only then
/// can the figure be what changes the gap.
fn varies(runs: &[&Record], figure: fn(&Record) -> Option<f64>, rest: fn(&Record) -> Option<f64>) -> bool {
    let instances =
        grouped_by(runs.iter().copied(), |run| (run.sites, run.devices, run.seed, key(rest(run))));
    let values = |runs: &[&Record]| grouped_by(runs.iter().copied(), |run| key(figure(run))).len();
    let all = values(runs);
    all >= LEAST_VALUES && instances.values().all(|runs| values(runs) == all)
}

pub(super) fn add(campaign: &Campaign, report: &mut Report) {
    let mut by_weight = Vec::new();
    let mut by_tightness = Vec::new();
    for group in campaign.groups() {
        for solver in campaign.solvers() {
            let runs = Vec::from_iter(campaign.runs_of(solver, Some(group)));
            if runs.iter().all(|run| campaign.standing(run).is_none_or(|gap| gap == 0.0)) {
                continue;
            }
            if varies(&runs, |run| run.compute_weight, |run| run.tightness) {
                by_weight.push((format!("{solver} on {group}"), runs));
            } else if varies(&runs, |run| run.tightness, |_| None) {
                by_tightness.extend(tightness_rows(campaign, &runs));
            }
        }
    }
    if by_weight.is_empty() && by_tightness.is_empty() {
        return;
    }
    report.heading("Against weight and tightness");
    report.text("The weight is that of CRU, where NRU has 1. A solver that is at best throughout a group is left out.");
    if !by_tightness.is_empty() {
        let header = ["Group", "Solver", "Tightness", "Weights", "Median gap", "Quartiles", "Worst gap"];
        let caption =
            "The gap at each tightness, with the range of the weights that the instances have there.";
        report.table("tightness", &header, by_tightness, caption);
    }
    by_weight.iter().for_each(|(title, runs)| add_weights(campaign, report, title, runs));
}

/// A generator's own weights at each tightness, and the gaps there.
fn tightness_rows(campaign: &Campaign, runs: &[&Record]) -> Vec<Vec<String>> {
    let row = |(tightness, runs): (Option<u64>, Vec<&Record>)| {
        let gaps = campaign.quartiles(runs.iter().copied())?;
        Some(vec![
            runs[0].group.clone(),
            runs[0].solver.clone(),
            show(tightness),
            weight_range(runs.iter().copied()).unwrap_or("none".into()),
            percent(gaps.median),
            quartile_range(gaps),
            percent(gaps.most),
        ])
    };
    grouped_by(runs.iter().copied(), |run| key(run.tightness)).into_iter().filter_map(row).collect()
}

fn add_weights(campaign: &Campaign, report: &mut Report, title: &str, runs: &[&Record]) {
    let by_tightness = grouped_by(runs.iter().copied(), |run| key(run.tightness));
    let names: Vec<String> =
        by_tightness.keys().map(|&tightness| format!("tightness {}", show(tightness))).collect();
    let row = |(weight, runs): (Option<u64>, Vec<&Record>)| {
        let cell = |&tightness: &Option<u64>| {
            let gaps = campaign.quartiles(runs.iter().copied().filter(|run| key(run.tightness) == tightness));
            gaps.map_or("none".into(), |gaps| format!("{} ({})", percent(gaps.median), percent(gaps.most)))
        };
        std::iter::once(show(weight)).chain(by_tightness.keys().map(cell)).collect()
    };
    let rows = grouped_by(runs.iter().copied(), |run| key(run.compute_weight)).into_iter().map(row);
    let header = Vec::from_iter(std::iter::once("Weight").chain(names.iter().map(String::as_str)));
    report.table(
        &format!("weights-{title}"),
        &header,
        rows,
        format!("{title}: the median gap, and in brackets the worst."),
    );

    let mut chart = Chart::new("weight of CRU", GAP_AXIS)
        .scales(Scale::Log, Scale::FromZero)
        .units(Unit::Plain, Unit::Percent);
    for (name, runs) in names.iter().zip(by_tightness.values()) {
        let by_weight = grouped_by(runs.iter().copied(), |run| key(run.compute_weight));
        let point = |(weight, runs): (&Option<u64>, &Vec<&Record>)| {
            campaign.gap_point(f64::from_bits((*weight)?), runs)
        };
        chart = chart.line(name, by_weight.iter().filter_map(point));
    }
    report.chart(
        &format!("gap-by-weight-{title}"),
        chart,
        format!("{title}: the median gap, with its quartiles."),
    );
}
