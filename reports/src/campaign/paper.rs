//! The SOO paper's figures 4 to 11 and its claims, beside what the `paper` suite measures.

use std::collections::{BTreeMap, HashMap};

use fogcut_formats::results::{Record, Verdict};

use super::Campaign;
use super::scores::{GAP_AXIS, grouped_by, is_timed_out, medians_by_size, percent, seconds, weight_range};
use crate::statistics::mean;
use crate::{Chart, Point, Report, Scale, Unit, mean_with_margin};

const BEST: &str = "best case";
const WORST: &str = "worst case";
const SCALING: &str = "scaling";

fn devices(run: &Record) -> u64 {
    run.devices.unwrap_or(0)
}

/// A figure's values at each value of `x`.
fn by<'a>(
    runs: impl Iterator<Item = &'a Record>,
    x: fn(&Record) -> u64,
    y: impl Fn(&Record) -> Option<f64>,
) -> BTreeMap<u64, Vec<f64>> {
    let mut values: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
    runs.filter_map(|run| Some((x(run), y(run)?))).for_each(|(x, y)| values.entry(x).or_default().push(y));
    values
}

fn means(values: BTreeMap<u64, Vec<f64>>) -> impl Iterator<Item = Point> {
    values.into_iter().map(|(x, values)| {
        let (y, margin) = mean_with_margin(&values);
        Point {
            x: x as f64,
            y,
            spread: margin.map(|margin| ((y - margin).max(0.0), y + margin)),
            is_timed_out: false,
        }
    })
}

/// Whether these are the built-in suite's results, and not those of another with its name.
pub(super) fn has_its_groups(campaign: &Campaign) -> bool {
    campaign.groups().iter().any(|group| [BEST, WORST].contains(group))
}

pub(super) fn add(campaign: &Campaign, report: &mut Report) {
    report.heading("The paper's claims");
    report.text("From Ntumba, Georgantas and Christophides, Efficient Scheduling of Streaming Operators for IoT Edge Analytics, FMEC 2021. \
        HiGHS at gaps of 0 (highs) and 50% (highs-50) stands in for CPLEX. M is the number of devices.");
    report.table(
        "claims",
        &["Claim", "Paper", "Measured", "Verdict"],
        claims(campaign),
        "The paper's claims, beside what is measured.",
    );
    report.text("A figure agrees when it is within a tenth of the paper's. The paper's times include rewriting and deploying the \
        application; these are of the solve alone.");

    report.heading("The paper's figures");
    let solvers = campaign.solvers();
    type Figure = (&'static str, fn(&Record) -> Option<f64>);
    let figures: [Figure; 3] =
        [("RU", |run| run.objective_value), ("CRU", |run| run.cru), ("NRU", |run| run.nru)];
    for (number, (group, (label, figure))) in
        (4..).zip([BEST, WORST].into_iter().flat_map(|group| figures.map(|figure| (group, figure))))
    {
        let chart = Chart::new("devices (M)", label)
            .scales(Scale::Linear, Scale::FromZero)
            .palette(&campaign.palette);
        let chart = solvers.iter().fold(chart, |chart, solver| {
            chart.line(solver, means(by(campaign.runs_of(solver, Some(group)), devices, figure)))
        });
        report.chart(
            &format!("figure-{number}"),
            chart,
            format!("Figure {number}: mean {label} in the {group}, with 95% intervals."),
        );
    }
    let against_sites = |label: &str, scale: Scale, unit: Unit| {
        let chart = Chart::new("sites (N), with Bmax and M scaled alike", label).scales(Scale::Log, scale);
        chart.units(Unit::Count, unit).palette(&campaign.palette)
    };
    let mut times = against_sites("own time", Scale::Log, Unit::Time);
    let mut gaps = against_sites(GAP_AXIS, Scale::LogFromZero, Unit::Percent);
    for solver in &solvers {
        let runs = campaign.runs_of(solver, Some(SCALING));
        times = times.line(solver, medians_by_size(runs.clone(), seconds));
        let mean_gap = |(sites, runs): (usize, Vec<&Record>)| Point {
            is_timed_out: runs.iter().any(|run| is_timed_out(run)),
            ..(sites as f64, mean(&Vec::from_iter(runs.iter().filter_map(|run| campaign.standing(run)))))
                .into()
        };
        gaps = gaps.line(solver, grouped_by(runs, |run| run.sites).into_iter().map(mean_gap));
    }
    report.chart("figure-10", times, "Figure 10: median solve time.");
    report.chart(
        "figure-11",
        gaps,
        "Figure 11: mean RU, drawn as its gap, since the values themselves coincide.",
    );
    add_tight_budgets(campaign, report);
}

fn add_tight_budgets(campaign: &Campaign, report: &mut Report) {
    let row = |group: &str| {
        let weights = weight_range(campaign.runs_in(group)).unwrap_or("not recorded".into());
        let gaps = |solver| {
            let gaps = campaign.quartiles(campaign.runs_of(solver, Some(group)));
            gaps.map_or(["not run"; 2].map(String::from), |gaps| [percent(gaps.median), percent(gaps.most)])
        };
        [[group.to_owned(), weights], gaps("soo"), gaps("soo-knapsack")].concat()
    };
    let mut others = campaign.groups();
    others.retain(|group| ![BEST, WORST, SCALING].contains(group));
    if others.is_empty() {
        return;
    }
    report.heading("What the paper lacks: compute that weighs more than traffic");
    let header = [
        "Family",
        "Weights of CRU",
        "soo, median",
        "soo, worst",
        "soo-knapsack, median",
        "soo-knapsack, worst",
    ];
    report.table(
        "unequal-sites",
        &header,
        others.into_iter().map(row),
        "RU above the optimum, where the budget binds.",
    );
    report.text("The paper weighs CRU and NRU alike. These families raise the weight of CRU until the budget binds. Their sites \
        are unequal too, but the suite soo-gap varies each thing alone, and finds gaps like these on equal sites.");
}

fn verdict(agrees: bool) -> String {
    if agrees { "agrees" } else { "differs" }.into()
}

fn claims(campaign: &Campaign) -> Vec<Vec<String>> {
    let soo: HashMap<&str, &Record> =
        campaign.runs_of("soo", None).map(|run| (run.instance.as_str(), run)).collect();
    let beside_soo = |run: &Record| soo.get(run.instance.as_str()).copied();
    let figure = |claim: &str, paper: f64, measured: f64| {
        if measured.is_nan() {
            return vec![claim.into(), percent(paper), "not run".into(), String::new()];
        }
        vec![claim.into(), percent(paper), percent(measured), verdict((measured / paper - 1.0).abs() <= 0.1)]
    };
    let mut rows = Vec::new();
    for (group, at, paper) in
        [(BEST, 5000, 0.4396), (WORST, 5000, 0.1477), (BEST, 45_000, 0.0248), (WORST, 45_000, 0.0076)]
    {
        let excess = by(campaign.runs_of("rcs", Some(group)), devices, |run| {
            Some(run.objective_value? / beside_soo(run)?.objective_value? - 1.0)
        });
        rows.push(figure(
            &format!("RCS above SOO at M = {at}, {group}"),
            paper,
            excess.get(&at).map_or(f64::NAN, |values| mean(values)),
        ));
    }
    let light = [BEST, WORST]
        .into_iter()
        .flat_map(|group| campaign.runs_of("rcs", Some(group)))
        .filter(|run| devices(run) <= 20_000);
    let no_fog = mean(&light.map(|run| f64::from(run.cru == Some(0.0))).collect::<Vec<_>>());
    rows.extend((!no_fog.is_nan()).then(|| {
        let measured = format!("in {} of runs", percent(no_fog));
        vec!["RCS uses no fog up to M = 20000".into(), "always".into(), measured, verdict(no_fog == 1.0)]
    }));

    let with = |wanted: Verdict| {
        let found =
            by(campaign.runs_of("soo", Some(WORST)), devices, |run| (run.verdict == wanted).then_some(0.0));
        found.keys().map(u64::to_string).collect::<Vec<_>>().join(", ")
    };
    let greedy = with(Verdict::Feasible);
    let measured = format!("{greedy}; no plan exists in runs at {}", with(Verdict::Infeasible));
    rows.extend(campaign.runs_of("soo", Some(WORST)).next().map(|_| {
        let claim = "M at which SOO needs its greedy steps, worst case";
        vec![claim.into(), "40000, 45000".into(), measured, verdict(greedy == "40000, 45000")]
    }));
    let gaps: Vec<f64> = campaign
        .runs_of("soo", Some(WORST))
        .filter(|run| run.verdict == Verdict::Feasible)
        .filter_map(|run| campaign.gap(run))
        .collect();
    rows.push(figure("SOO above the optimum there, mean", 1e-4, mean(&gaps)));
    rows.push(figure("the same, worst", 1e-4, gaps.iter().copied().fold(f64::NAN, f64::max)));
    let gaps_by_size =
        |solver| by(campaign.runs_of(solver, Some(SCALING)), |run| run.sites as u64, |run| campaign.gap(run));
    let own = gaps_by_size("soo");
    if let Some((sites, gaps)) = own.last_key_value() {
        rows.push(figure(
            &format!("SOO above the optimum at the largest N, which is {sites} here"),
            3e-6,
            mean(gaps),
        ));
    }
    rows.push(beats_the_loose_solver(&own, &gaps_by_size("highs-50")));
    for (solver, gap, paper) in [("highs", "0", 0.54..=0.70), ("highs-50", "50%", 0.01..=0.30)] {
        let paired = campaign.runs_of(solver, Some(SCALING)).filter(|run| beside_soo(run).is_some());
        let saved = medians_by_size(paired, |run| 1.0 - seconds(soo[run.instance.as_str()]) / seconds(run));
        let range = |pick: fn(f64, f64) -> f64| saved.iter().map(|point| point.y).reduce(pick);
        let (measured, agrees) = range(f64::min).zip(range(f64::max)).map_or(
            ("not run: no HiGHS".into(), String::new()),
            |(least, most)| {
                (
                    format!("{:.2}% to {:.2}%", 100.0 * least, 100.0 * most),
                    verdict(paper.contains(&least) && paper.contains(&most)),
                )
            },
        );
        rows.push(vec![
            format!("SOO's time below the MIP solver's, at gap {gap}"),
            format!("{} to {}", percent(*paper.start()), percent(*paper.end())),
            measured,
            agrees,
        ]);
    }
    rows
}

/// The row for the claim that SOO has the better plan at every size, from each one's gaps at each.
fn beats_the_loose_solver(soo: &BTreeMap<u64, Vec<f64>>, loose: &BTreeMap<u64, Vec<f64>>) -> Vec<String> {
    let is_lower = |(sites, own): (&u64, &Vec<f64>)| Some((*sites, mean(own) < mean(loose.get(sites)?)));
    let sizes: Vec<(u64, bool)> = soo.iter().filter_map(is_lower).collect();
    let lower: Vec<String> = sizes.iter().filter(|each| each.1).map(|each| each.0.to_string()).collect();
    let (measured, agrees) = match (sizes.len(), lower.len()) {
        (0, _) => ("not run: no HiGHS".into(), String::new()),
        (all, 0) => (format!("at none of {all}"), verdict(false)),
        (all, some) => (format!("at {some} of {all}: N = {}", lower.join(", ")), verdict(some == all)),
    };
    vec!["SOO's mean RU below the MIP solver's at gap 50%".into(), "at every N".into(), measured, agrees]
}
