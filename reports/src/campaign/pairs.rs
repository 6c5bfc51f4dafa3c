//! Which solver is better than which, and whether that could be chance.

use std::collections::BTreeMap;

use fogcut_formats::results::Record;
use fogcut_judge::has_a_late_plan;
use fogcut_solver::OPTIMAL_GAP;
use fogcut_words::{count, show_number};

use super::Campaign;
use super::scores::medians;
use crate::significance::{friedman, holm, signed_rank_sum, wilcoxon};
use crate::table::{Cell, Table, mark_best};
use crate::{Chart, Report};

/// The level at which a difference counts as significant.
const LEVEL: f64 = 0.05;

type Standings<'a> = BTreeMap<&'a str, f64>;

pub(super) fn add(campaign: &Campaign, report: &mut Report) {
    let solvers = campaign.solvers();
    if solvers.len() < 2 {
        return;
    }
    let in_time =
        |run: &Record| campaign.standing_of(run, run.objective_value.filter(|_| !has_a_late_plan(run)));
    let standings: Vec<Standings> =
        solvers.iter().map(|solver| medians(campaign.runs_of(solver, None), in_time)).collect();
    report.heading("Which is better");
    add_pairs(&solvers, &standings, report);
    add_ranks(&solvers, &standings, report);
}

/// One gap less another. Two within the tolerance are tied, and so are two runs with no plan.
fn difference(own: f64, other: f64) -> f64 {
    if own == other || (own - other).abs() <= OPTIMAL_GAP { 0.0 } else { own - other }
}

fn show_p(p: f64) -> String {
    /// Anything less is as good as 0, and may have rounded to it.
    const LEAST: f64 = 1e-300;
    if p < LEAST { format!("<{LEAST:e}") } else { show_number(p, 2) }
}

fn add_pairs(solvers: &[&str], standings: &[Standings], report: &mut Report) {
    let mut pairs = Vec::new();
    for first in 0..solvers.len() {
        for second in first + 1..solvers.len() {
            let shared =
                |(instance, &own): (&&str, &f64)| Some(difference(own, *standings[second].get(instance)?));
            let differences: Vec<f64> = standings[first].iter().filter_map(shared).collect();
            pairs.extend((!differences.is_empty()).then_some((solvers[first], solvers[second], differences)));
        }
    }
    let raw: Vec<f64> = pairs.iter().map(|(_, _, differences)| wilcoxon(differences)).collect();
    let corrected = holm(&raw);
    let row = |index: usize| {
        let (first, second, differences) = &pairs[index];
        let corrected = corrected[index];
        let count =
            |is_one: fn(&&f64) -> bool| Cell::from(differences.iter().filter(is_one).count().to_string());
        let lean = signed_rank_sum(differences);
        vec![
            Cell::best_if(*first, corrected < LEVEL && lean < 0.0),
            Cell::best_if(*second, corrected < LEVEL && lean > 0.0),
            count(|difference| **difference < 0.0),
            count(|difference| **difference == 0.0),
            count(|difference| **difference > 0.0),
            show_p(raw[index]).into(),
            show_p(corrected).into(),
        ]
    };
    let rows = (0..pairs.len()).map(row).collect();
    report.marked_table(
        "pairs",
        Table::new(&["Solver", "Against", "Wins", "Ties", "Losses", "p", "Holm's p"], rows),
        "Each pair's gaps, by Wilcoxon's signed-rank test. A solver in bold is the better, at the 5% level after Holm's correction.",
    );
    report.text(
        "A pair is compared on the instances that both ran and that have a known plan, by the median of each one's repeats. \
         Here and in the ranks, a plan that came late counts as none. The test is two-sided, and leaves out ties. Holm's correction allows for the number of pairs.",
    );
}

/// The same gaps, with each that is tied to a lesser one made equal to it.
fn with_ties(gaps: Vec<f64>) -> Vec<f64> {
    let least_tied =
        |&own: &f64| gaps.iter().copied().filter(|&other| difference(own, other) == 0.0).fold(own, f64::min);
    gaps.iter().map(least_tied).collect()
}

fn add_ranks(solvers: &[&str], standings: &[Standings], report: &mut Report) {
    let of_all = |instance: &&str| {
        standings.iter().map(|own| own.get(instance).copied()).collect::<Option<Vec<f64>>>()
    };
    let rows: Vec<Vec<f64>> = standings[0].keys().filter_map(of_all).map(with_ties).collect();
    if solvers.len() < 3 || rows.len() < 2 {
        return;
    }
    let test = friedman(&rows);
    let caption = format!(
        "Mean rank by gap, where 1 is best, on the {} that every solver ran. Friedman's test of equal ranks gives chi-square {} \
         with {} degrees of freedom, and p {}.",
        count(rows.len(), "instance"),
        show_number(test.chi_square, 3),
        solvers.len() - 1,
        show_p(test.p)
    );
    let mut ranked: Vec<(&str, f64)> = solvers.iter().copied().zip(test.mean_ranks).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let row = |&(solver, rank): &(&str, f64)| vec![solver.into(), Cell::scored(format!("{rank:.2}"), rank)];
    let mut cells: Vec<Vec<Cell>> = ranked.iter().map(row).collect();
    mark_best(&mut cells);
    report.marked_table("ranks", Table::new(&["Solver", "Mean rank"], cells), caption);
    let chart = Chart::bars(&Vec::from_iter(ranked.iter().map(|each| each.0)), "mean rank (1 is best)");
    let bars = ranked.iter().enumerate().map(|(index, each)| (index as f64, each.1));
    report.chart("mean-ranks", chart.line("mean rank", bars), "Each solver's mean rank by gap.");
}
