//! The CSV files in bare numbers that go beside a campaign's report.

use std::collections::BTreeMap;

use fogcut_formats::results::{Record, Verdict};

use super::Campaign;
use super::scores::grouped_by;
use crate::statistics::Quartiles;

type Rows = Vec<Vec<String>>;

fn cell(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

fn under(header: &str, rows: impl Iterator<Item = Vec<String>>) -> Rows {
    std::iter::once(header.split(',').map(String::from).collect()).chain(rows).collect()
}

/// Each file's name and rows.
pub(super) fn files(campaign: &Campaign) -> [(&'static str, Rows); 4] {
    [
        ("runs.csv", runs(campaign)),
        ("best.csv", best(campaign)),
        ("repeats.csv", repeats(campaign)),
        ("progress.csv", progress(campaign)),
    ]
}

fn runs(campaign: &Campaign) -> Rows {
    let header = "instance,group,sites,seed,solver,verdict,objective_value,lower_bound,gap_to_best,own_seconds,outside_seconds,\
                  peak_bytes,detail,repeat,run_seed,late,tightness,compute_weight,files";
    let row = |run: &Record| {
        vec![
            run.instance.clone(),
            run.group.clone(),
            run.sites.to_string(),
            run.seed.to_string(),
            run.solver.clone(),
            run.verdict.name().into(),
            cell(run.objective_value),
            cell(run.lower_bound),
            cell(campaign.gap(run)),
            cell(run.own_seconds),
            run.outside_seconds.to_string(),
            run.peak_bytes.to_string(),
            cell(run.detail.as_ref()),
            run.repeat.to_string(),
            cell(run.run_seed),
            run.late.to_string(),
            cell(run.tightness),
            cell(run.compute_weight),
            cell(run.files.as_ref()),
        ]
    };
    under(header, campaign.runs.iter().map(row))
}

/// The bound is fogcut's own, since no one can check another solver's.
fn best(campaign: &Campaign) -> Rows {
    let mut bounds = BTreeMap::new();
    for run in &campaign.runs {
        let is_own = run.algorithm.as_deref() == Some("exact") && run.verdict != Verdict::FalseClaim;
        let bound: &mut Option<f64> = bounds.entry(&run.instance).or_default();
        *bound = [*bound, run.best_bound, run.lower_bound.filter(|_| is_own)]
            .into_iter()
            .flatten()
            .reduce(f64::max);
    }
    let row = |(instance, bound): (&String, _)| {
        vec![instance.clone(), cell(campaign.best.get(instance)), cell(bound)]
    };
    under("instance,best,bound", bounds.into_iter().map(row))
}

/// The spread of each solver's gaps over its repeats on each instance.
fn repeats(campaign: &Campaign) -> Rows {
    let row = |((instance, solver), runs): ((&String, &String), Vec<&Record>)| {
        let gaps = Quartiles::of(runs.iter().filter_map(|run| campaign.standing(run)));
        let figures = gaps.map(|gaps| {
            [gaps.least, gaps.lower, gaps.median, gaps.upper, gaps.most].map(|gap| gap.to_string())
        });
        let names = [instance.clone(), runs[0].group.clone(), solver.clone(), runs.len().to_string()];
        names.into_iter().chain(figures.unwrap_or_default()).collect()
    };
    let header = "instance,group,solver,runs,best_gap,lower_quartile,median_gap,upper_quartile,worst_gap";
    under(header, grouped_by(campaign.runs.iter(), |run| (&run.instance, &run.solver)).into_iter().map(row))
}

fn progress(campaign: &Campaign) -> Rows {
    let of_run = |run: &Record| -> Rows {
        let row = |(seconds, value): &(f64, f64)| {
            vec![
                run.instance.clone(),
                run.solver.clone(),
                run.repeat.to_string(),
                seconds.to_string(),
                value.to_string(),
            ]
        };
        run.progress.iter().map(row).collect()
    };
    under("instance,solver,repeat,seconds,objective_value", campaign.runs.iter().flat_map(of_run))
}
