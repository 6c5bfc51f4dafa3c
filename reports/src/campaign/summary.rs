//! The tables of solvers: over all instances, in each group, and where they failed.

use fogcut_formats::results::{Record, Verdict};
use fogcut_words::{distinct, show_size, show_time};

use super::Campaign;
use super::scores::{GAP_AXIS, charged, grouped_by, is_proven, percent, quartile_range, seconds};
use crate::statistics::shifted_geometric_mean;
use crate::table::{Cell, Table, mark_best};
use crate::{Chart, Report, Scale, Unit};

pub(super) const HEADER: [&str; 12] = [
    "Solver",
    "Runs",
    "Proven",
    "At best",
    "Failed",
    "Late",
    "Median gap",
    "Quartiles",
    "Worst legal gap",
    "Own time",
    "Outside time",
    "Peak memory",
];
/// The seconds by which times are shifted in their geometric mean.
const SHIFT: f64 = 1e-3;
/// More would not fit on a page.
const MOST_BARS: usize = 48;

const EXPLANATION: &str = "\
    Proven: claimed optimal or infeasible, and not refuted. At best: within 1e-9 of the best known value. Late: its process ran \
    over a tenth and 0.1 s past the time limit. A gap is to the best known value; it is 0 within 1e-9, and ∞ for a run with no \
    plan where one is known. An instance's gap is the median of its repeats, and the table has the median and quartiles of those. \
    Times are geometric means shifted by 1 ms, and a failed run counts as at least the time \
    limit. Own time is what the solver reports; outside time is its whole process. Counts are compared as shares of the runs. \
    A suite may keep a solver from some instances, so see too the pairs below, which compare like with like.";

fn row(campaign: &Campaign, solver: &str, runs: &[&Record]) -> Vec<Cell> {
    let count = |is_one: &dyn Fn(&Record) -> bool| runs.iter().filter(|run| is_one(run)).count();
    let share = |count: usize| Cell::scored(count.to_string(), -(count as f64) / runs.len() as f64);
    let gap = |gap: Option<f64>| gap.map_or("none".into(), |gap| Cell::scored(percent(gap), gap));
    let time = |clock: fn(&Record) -> f64| {
        let mean =
            shifted_geometric_mean(&Vec::from_iter(runs.iter().map(|run| charged(run, clock(run)))), SHIFT);
        Cell::scored(show_time(mean), mean)
    };
    let quartiles = campaign.quartiles(runs.iter().copied());
    let with_a_plan = runs.iter().filter(|run| run.objective_value.is_some());
    let peak = runs.iter().map(|run| run.peak_bytes).max().unwrap_or(0) as f64;
    let cells = vec![
        solver.into(),
        runs.len().to_string().into(),
        share(count(&is_proven)),
        share(count(&|run| run.verdict == Verdict::Infeasible || campaign.standing(run) == Some(0.0))),
        count(&|run| run.verdict.is_failure()).to_string().into(),
        count(&|run| run.late).to_string().into(),
        gap(quartiles.map(|each| each.median)),
        quartiles.map_or("none".into(), quartile_range).into(),
        gap(with_a_plan.filter_map(|run| campaign.standing(run)).reduce(f64::max)),
        if count(&|run| run.own_seconds.is_some()) > 0 { time(seconds) } else { "not given".into() },
        time(|run| run.outside_seconds),
        Cell::scored(show_size(peak), peak),
    ];
    // A solver that never has an answer is best at nothing.
    let always_fails = runs.iter().all(|run| run.verdict.is_failure());
    cells.into_iter().map(|cell| if always_fails { cell.text.into() } else { cell }).collect()
}

pub(super) fn rows(campaign: &Campaign, group: Option<&str>) -> Vec<Vec<Cell>> {
    let of_solver = |solver: &str| {
        let runs = Vec::from_iter(campaign.runs_of(solver, group));
        (!runs.is_empty()).then(|| row(campaign, solver, &runs))
    };
    let mut rows: Vec<Vec<Cell>> = campaign.solvers().into_iter().filter_map(of_solver).collect();
    mark_best(&mut rows);
    rows
}

pub(super) fn add_solvers(campaign: &Campaign, report: &mut Report) {
    report.heading("Solvers");
    report.marked_table(
        "summary",
        Table::new(&HEADER, rows(campaign, None)),
        format!(
            "Each solver's runs. Gaps are to the best known value, and times are shifted geometric means. The best is in bold.{}",
            campaign.note_on_forks()
        ),
    );
    report.text(EXPLANATION);
}

pub(super) fn add_groups(campaign: &Campaign, report: &mut Report) {
    let groups = campaign.groups();
    if groups.len() < 2 {
        return;
    }
    report.heading("By group");
    let named = |group: &&str| {
        let name = Cell::from(*group);
        rows(campaign, Some(group)).into_iter().map(move |row| [vec![name.clone()], row].concat())
    };
    let table = Table::new(&[&["Group"][..], &HEADER].concat(), groups.iter().flat_map(named).collect());
    report.marked_table("groups", table, "Each solver's runs in each group. The best of a group is in bold.");
    let solvers = campaign.solvers();
    for groups in groups.chunks((MOST_BARS / solvers.len()).max(1)) {
        let mut chart = Chart::bars(groups, GAP_AXIS).scales(Scale::Linear, Scale::LogFromZero);
        chart = chart.units(Unit::Plain, Unit::Percent).palette(&campaign.palette);
        for solver in &solvers {
            let bar = |(index, group): (usize, &&str)| {
                campaign.gap_point(index as f64, &Vec::from_iter(campaign.runs_of(solver, Some(group))))
            };
            chart = chart.line(solver, groups.iter().enumerate().filter_map(bar));
        }
        report.chart("gap-by-group", chart, "The median gap in each group, with its quartiles.");
    }
}

/// What went wrong in a run, if anything did.
fn trouble(run: &Record) -> Option<&'static str> {
    if run.verdict.is_failure() {
        Some(run.verdict.name())
    } else if run.detail.is_some() {
        Some("counted, with a remark")
    } else {
        run.late.then_some("counted, and late")
    }
}

pub(super) fn add_failures(campaign: &Campaign, report: &mut Report) {
    let troubled = campaign.runs.iter().filter(|run| trouble(run).is_some());
    let kinds = grouped_by(troubled, |run| (run.solver.as_str(), trouble(run).unwrap_or_default()));
    let row = |((solver, trouble), runs): ((&str, &str), Vec<&Record>)| {
        let first = runs[0];
        let lateness =
            || format!("it took {} of {}", show_time(first.outside_seconds), show_time(first.time_limit));
        let cause = first.detail.clone().or_else(|| first.late.then(lateness)).unwrap_or_default();
        vec![solver.into(), trouble.into(), runs.len().to_string(), first.instance.clone(), cause]
    };
    let retried = distinct(campaign.runs.iter().filter(|run| run.retries > 0).map(|run| run.solver.as_str()));
    if !kinds.is_empty() || !retried.is_empty() {
        report.heading("Failed and late runs");
    }
    if !kinds.is_empty() {
        let header = ["Solver", "Verdict", "Runs", "First instance", "Its cause"];
        report.table(
            "failures",
            &header,
            kinds.into_iter().map(row),
            "What went wrong. runs.csv lists every run.",
        );
    }
    for solver in retried {
        let count = campaign.runs_of(solver, None).filter(|run| run.retries > 0).count();
        report.text(format!(
            "{count} of the runs of {solver} failed at first and were retried. The last try counts."
        ));
    }
}
