//! What a run, or some runs together, are scored by.

use std::collections::BTreeMap;

use fogcut_formats::results::{Record, Verdict};
use fogcut_solver::OPTIMAL_GAP;
use fogcut_words::{show_number, show_percent};

use super::Campaign;
use crate::Point;
use crate::statistics::{Quartiles, median};

pub(super) const GAP_AXIS: &str = "gap to the best known";

pub(super) fn is_proven(run: &Record) -> bool {
    matches!(run.verdict, Verdict::Optimal | Verdict::Infeasible)
}

/// Whether the limit ended it, with or without a plan.
pub(super) fn is_timed_out(run: &Record) -> bool {
    run.verdict == Verdict::Timeout || run.late || run.outside_seconds >= run.time_limit
}

/// The solver's own time, or that from outside where it reports none.
pub(super) fn seconds(run: &Record) -> f64 {
    run.own_seconds.unwrap_or(run.outside_seconds)
}

/// A run's time by some clock. One that fails takes at least the time limit, so that failing early gains nothing.
pub(super) fn charged(run: &Record, seconds: f64) -> f64 {
    if run.verdict.is_failure() { seconds.max(run.time_limit) } else { seconds }
}

pub(super) fn percent(fraction: f64) -> String {
    show_percent(fraction, 3)
}

/// The middle half of some gaps.
pub(super) fn quartile_range(gaps: Quartiles) -> String {
    format!("{} to {}", percent(gaps.lower), percent(gaps.upper))
}

/// The least and the greatest weight of CRU in some runs, if any has one.
pub(super) fn weight_range<'a>(runs: impl Iterator<Item = &'a Record>) -> Option<String> {
    let weights = Quartiles::of(runs.filter_map(|run| run.compute_weight))?;
    Some(format!("{} to {}", show_number(weights.least, 3), show_number(weights.most, 3)))
}

impl Campaign {
    /// How far a run's plan is above the best known, relative to that.
    pub(super) fn gap(&self, run: &Record) -> Option<f64> {
        let value = run.objective_value?;
        let best = *self.best.get(&run.instance)?;
        Some(if value == best { 0.0 } else { value / best - 1.0 })
    }

    /// A run's gap for comparisons: 0 within the tolerance, and infinite with no plan. There is none on an instance that has
    /// no known plan, where nothing was missed.
    pub(super) fn standing(&self, run: &Record) -> Option<f64> {
        self.standing_of(run, run.objective_value)
    }

    /// The same for a value that the run had at some time.
    pub(super) fn standing_of(&self, run: &Record, value: Option<f64>) -> Option<f64> {
        let best = *self.best.get(&run.instance)?;
        let gap = |value: f64| if value <= best * (1.0 + OPTIMAL_GAP) { 0.0 } else { value / best - 1.0 };
        Some(value.map_or(f64::INFINITY, gap))
    }

    /// The quartiles of the instances' standings in some runs.
    pub(super) fn quartiles<'a>(&self, runs: impl Iterator<Item = &'a Record>) -> Option<Quartiles> {
        Quartiles::of(medians(runs, |run| self.standing(run)).into_values())
    }

    /// The name and the reading of the clock that all solvers can be compared by: their own, if each has one.
    pub(super) fn clock(&self) -> (&'static str, fn(&Record) -> f64) {
        if self.runs.iter().all(|run| run.own_seconds.is_some() || run.verdict.is_failure()) {
            ("own time", seconds)
        } else {
            ("outside time", |run| run.outside_seconds)
        }
    }

    /// The [`quartiles`](Self::quartiles) of some runs as a point, with a whisker.
    pub(super) fn gap_point(&self, x: f64, runs: &[&Record]) -> Option<Point> {
        let Quartiles { lower, median, upper, .. } = self.quartiles(runs.iter().copied())?;
        Some(Point {
            x,
            y: median,
            spread: Some((lower, upper)),
            is_timed_out: runs.iter().any(|run| is_timed_out(run)),
        })
    }
}

/// For each instance, the median of a figure over its runs. So repeats do not count as further instances.
pub(super) fn medians<'a>(
    runs: impl Iterator<Item = &'a Record>,
    figure: impl Fn(&Record) -> Option<f64>,
) -> BTreeMap<&'a str, f64> {
    let of_instance = |(instance, runs): (&'a str, Vec<&Record>)| {
        Some((instance, median(&runs.into_iter().map(&figure).collect::<Option<Vec<_>>>()?)))
    };
    grouped_by(runs, |run| run.instance.as_str()).into_iter().filter_map(of_instance).collect()
}

pub(super) fn grouped_by<'a, K: Ord>(
    runs: impl Iterator<Item = &'a Record>,
    key: impl Fn(&'a Record) -> K,
) -> BTreeMap<K, Vec<&'a Record>> {
    let mut groups: BTreeMap<K, Vec<&Record>> = BTreeMap::new();
    runs.for_each(|run| groups.entry(key(run)).or_default().push(run));
    groups
}

/// For each number of sites, the median of a figure. A failed run is marked as a time-out is, since it is charged as one.
pub(super) fn medians_by_size<'a>(
    runs: impl Iterator<Item = &'a Record>,
    figure: impl Fn(&Record) -> f64,
) -> Vec<Point> {
    let point = |(sites, runs): (usize, Vec<&Record>)| Point {
        x: sites as f64,
        y: median(&Vec::from_iter(runs.iter().map(|run| figure(run)))),
        spread: None,
        is_timed_out: runs.iter().any(|run| is_timed_out(run) || run.verdict.is_failure()),
    };
    grouped_by(runs, |run| run.sites).into_iter().map(point).collect()
}
