//! A campaign's line charts: profiles, convergence, and how figures grow with size.

use std::collections::HashMap;

use fogcut_formats::results::Record;

use super::Campaign;
use super::scores::{GAP_AXIS, charged, grouped_by, is_proven, medians_by_size};
use crate::statistics::median;
use crate::{Chart, Point, Report, Scale, Unit, fitted_exponent};

/// No clock here is finer than this many seconds.
const TICK: f64 = 1e-6;
/// A profile goes on for this factor past its last step, so that the step shows.
const OVERRUN: f64 = 2.0;
/// The times at which a convergence curve is worked out.
const CONVERGENCE_SAMPLES: u32 = 120;
/// A slope is fitted to at least this many sizes.
const LEAST_SIZES: usize = 3;

/// The share of some values that are at most each one, from `start` to `end`.
fn cumulative(mut values: Vec<f64>, start: f64, end: f64) -> Vec<(f64, f64)> {
    values.sort_by(f64::total_cmp);
    let share =
        |limit: f64| (limit, values.partition_point(|&value| value <= limit) as f64 / values.len() as f64);
    let steps = values.iter().copied().filter(|&value| start < value && value < end);
    let mut points: Vec<_> = std::iter::once(start).chain(steps).chain([end]).map(share).collect();
    points.dedup();
    points
}

/// For each solver, the share of its runs with a value up to each. A run with no value does not count.
fn profile(campaign: &Campaign, chart: Chart, start: f64, value: impl Fn(&Record) -> Option<f64>) -> Chart {
    let last_step =
        campaign.runs.iter().filter_map(&value).filter(|value| value.is_finite()).fold(start, f64::max);
    let end = OVERRUN * if last_step > 0.0 { last_step } else { 1.0 / OVERRUN };
    let solvers = campaign.solvers();
    solvers.iter().fold(chart.palette(&campaign.palette), |chart, solver| {
        chart.steps(
            solver,
            cumulative(campaign.runs_of(solver, None).filter_map(&value).collect(), start, end),
        )
    })
}

pub(super) fn add_profiles(campaign: &Campaign, report: &mut Report) {
    report.heading("Profiles");
    let (clock, seconds) = campaign.clock();
    let time = |run: &Record| seconds(run).max(TICK);
    // With one prover there is no race to a proof, so the race is to any sound answer.
    let provers =
        campaign.solvers().into_iter().filter(|solver| campaign.runs_of(solver, None).any(is_proven)).count();
    let (goal, reached): (_, fn(&Record) -> bool) =
        if provers > 1 { ("proof", is_proven) } else { ("answer", |run| !run.verdict.is_failure()) };
    let mut fastest: HashMap<&str, f64> = HashMap::new();
    for run in campaign.runs.iter().filter(|run| reached(run)) {
        fastest.entry(&run.instance).and_modify(|least| *least = least.min(time(run))).or_insert(time(run));
    }
    let slowdown = |run: &Record| {
        Some(if reached(run) { time(run) / fastest[run.instance.as_str()] } else { f64::INFINITY })
    };
    let chart = Chart::new(&format!("times slower than the fastest {goal}"), "share of runs");
    report.chart(
        "profile-time",
        profile(campaign, chart.scales(Scale::Log, Scale::FromZero).units(Unit::Plain, Unit::Percent), 1.0, slowdown),
        format!(
            "Performance profile (Dolan and Moré): the share of its runs in which a solver has its {goal} within a factor of \
             the fastest, by {clock}. Higher is better."
        ),
    );
    let chart = Chart::new(GAP_AXIS, "share of runs").scales(Scale::LogFromZero, Scale::FromZero);
    report.chart(
        "profile-gap",
        profile(campaign, chart.units(Unit::Percent, Unit::Percent), 0.0, |run| campaign.standing(run)),
        "The share of its runs in which a solver's plan is within a gap of the best known, on the instances that have a known \
         plan. Higher is better.",
    );
}

/// A chart for each group in which some solver reported more than one plan.
pub(super) fn add_convergence(campaign: &Campaign, report: &mut Report) {
    let improves = |group: &&str| campaign.runs_in(group).any(|run| run.progress.len() > 1);
    let groups: Vec<&str> = campaign.groups().into_iter().filter(improves).collect();
    if !groups.is_empty() {
        report.heading("Convergence");
    }
    let solvers = campaign.solvers();
    for group in groups {
        let times =
            || campaign.runs_in(group).flat_map(|run| &run.progress).map(|&(seconds, _)| seconds.max(TICK));
        let first = times().fold(f64::INFINITY, f64::min);
        let last = times().chain(campaign.runs_in(group).map(|run| run.time_limit)).fold(first, f64::max);
        let time = |sample: u32| {
            last * (first / last)
                .powf(f64::from(CONVERGENCE_SAMPLES - sample) / f64::from(CONVERGENCE_SAMPLES))
        };
        let mut chart =
            Chart::new("time from the start of its process", GAP_AXIS).scales(Scale::Log, Scale::LogFromZero);
        chart = chart.units(Unit::Time, Unit::Percent).palette(&campaign.palette);
        for solver in &solvers {
            let runs = Vec::from_iter(campaign.runs_of(solver, Some(group)));
            let gap_by = |time: f64| {
                let best_by = |run: &Record| {
                    run.progress.iter().rfind(|(seen, _)| *seen <= time).map(|&(_, value)| value)
                };
                (
                    time,
                    median(&Vec::from_iter(
                        runs.iter().filter_map(|run| campaign.standing_of(run, best_by(run))),
                    )),
                )
            };
            chart = chart.steps(solver, (0..=CONVERGENCE_SAMPLES).map(time).map(gap_by));
        }
        let caption = format!(
            "{group}: the median gap of a run's best plan so far. A line starts once over half of the runs have a plan.{}",
            campaign.note_on_forks()
        );
        report.chart(&format!("convergence-{group}"), chart, caption);
    }
}

pub(super) fn add_sizes(campaign: &Campaign, report: &mut Report) {
    let solvers = campaign.solvers();
    let chart = |label: &str, scale: Scale, unit: Unit| {
        Chart::new("sites", label)
            .scales(Scale::Log, scale)
            .units(Unit::Count, unit)
            .palette(&campaign.palette)
    };
    let (clock, seconds) = campaign.clock();
    let sizes = |group: &str| grouped_by(campaign.runs_in(group), |run| run.sites).len();
    let groups: Vec<&str> = campaign.groups().into_iter().filter(|group| sizes(group) > 1).collect();
    report.heading(if groups.is_empty() { "Memory" } else { "Against size" });
    for group in groups {
        let mut gaps = chart(GAP_AXIS, Scale::LogFromZero, Unit::Percent);
        let mut times = chart(clock, Scale::Log, Unit::Time);
        for solver in &solvers {
            let by_size = grouped_by(campaign.runs_of(solver, Some(group)), |run| run.sites);
            gaps = gaps.line(
                solver,
                by_size.iter().filter_map(|(&sites, runs)| campaign.gap_point(sites as f64, runs)),
            );
            let points =
                medians_by_size(campaign.runs_of(solver, Some(group)), |run| charged(run, seconds(run)));
            times = times.line(&with_slope(solver, &points), points);
        }
        let caption = format!(
            "{group}: the median gap, with its quartiles. A size at which most runs have no plan is left out."
        );
        report.chart(&format!("gap-{group}"), gaps, caption);
        let caption = format!(
            "{group}: the median {clock}, where a failed run counts as at least the limit. A slope is the exponent fitted to \
             the sizes at which no run failed or reached the limit."
        );
        report.chart(&format!("scaling-{group}"), times, caption);
    }
    let peaks = |solver: &str| -> Vec<(f64, f64)> {
        let medians = medians_by_size(campaign.runs_of(solver, None), |run| run.peak_bytes as f64);
        medians.iter().map(|point| (point.x, point.y)).collect()
    };
    let memory = if grouped_by(campaign.runs.iter(), |run| run.sites).len() > 1 {
        solvers.iter().fold(chart("peak memory", Scale::Log, Unit::Size), |chart, solver| {
            chart.line(solver, peaks(solver))
        })
    } else {
        let bars = solvers.iter().enumerate().map(|(index, solver)| (index as f64, peaks(solver)[0].1));
        Chart::bars(&solvers, "peak memory").units(Unit::Plain, Unit::Size).line("peak memory", bars)
    };
    let caption = "The median peak resident memory of the whole process, over all groups.";
    report.chart("memory", memory, format!("{caption}{}", campaign.note_on_forks()));
}

fn with_slope(solver: &str, points: &[Point]) -> String {
    let free = points.iter().filter(|point| !point.is_timed_out && point.y > 0.0);
    let free: Vec<(f64, f64)> = free.map(|point| (point.x, point.y)).collect();
    if free.len() < LEAST_SIZES {
        solver.to_owned()
    } else {
        format!("{solver} (slope {:.2})", fitted_exponent(&free))
    }
}
