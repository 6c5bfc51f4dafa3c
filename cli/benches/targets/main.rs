//! Measures the speed targets, and prints each as a Markdown table. Name the sections to run:
//!
//! ```text
//! cargo bench -p fogcut --features highs --bench targets -- passes threads
//! ```

mod across_sites;
mod certificates;
mod fleets;
mod knapsacks;
mod natural;
mod real_cpu;
mod rivals;
mod scale;
mod testbed;
mod throughput;
mod watching;

use std::time::Instant;

use fogcut_generators::{Family, Recipe};
use fogcut_reports::median;
use fogcut_solver::{Algorithm, Outcome, Problem, Settings, Status, solve};
use fogcut_words::{show_number, show_time};

const SECTIONS: [(&str, fn()); 27] = [
    ("certificates", certificates::at_scale),
    ("natural-certificates", certificates::natural_fleets),
    ("exact-scip", certificates::beside_exact_scip),
    ("region-rivals", across_sites::regions_beside_rivals),
    ("region-scale", across_sites::regions_at_scale),
    ("cap-rivals", across_sites::cap_beside_rivals),
    ("fleet-rivals", fleets::beside_rivals),
    ("fleet-scale", fleets::at_scale),
    ("natural", natural::fleets),
    ("natural-rivals", natural::beside_rivals),
    ("knapsack-process", knapsacks::new_processes),
    ("rivals", rivals::general_solvers),
    ("degenerate", rivals::degenerate),
    ("wide", rivals::wide),
    ("passes", scale::passes),
    ("threads", scale::threads),
    ("memory", scale::memory),
    ("reading", scale::reading),
    ("heuristics", scale::heuristics),
    ("replan", scale::replan),
    ("watch", watching::many_sites),
    ("predict", throughput::predictions),
    ("traffic", testbed::traffic),
    ("stand-ins", testbed::stand_ins),
    ("real-cpu", real_cpu::capacity_and_responses),
    ("knapsack", knapsacks::weak_spots),
    ("knapsack-files", knapsacks::files),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, section) in
        SECTIONS.into_iter().filter(|section| wanted.iter().any(|name| name == "all" || name == section.0))
    {
        println!("\n### {name}\n");
        section();
    }
    if wanted.is_empty() {
        println!(
            "The speed targets take hours, so name `all` or some of: {}",
            SECTIONS.map(|section| section.0).join(", ")
        );
    }
}

fn seeds() -> std::ops::RangeInclusive<u64> {
    1..=std::env::var("FOGCUT_SEEDS").map_or(10, |text| text.parse().expect("FOGCUT_SEEDS is a number"))
}

fn problem(family: Family, sites: usize, seed: u64) -> Problem {
    Recipe::new(family, sites, seed).generate().expect("a built-in family").problem
}

/// The least of a few timings, since noise only ever adds. Slow work is timed once.
fn best_time(mut work: impl FnMut() -> f64) -> f64 {
    let (started, mut best) = (Instant::now(), work());
    for _ in 1..5 {
        if started.elapsed().as_secs_f64() < 1.0 {
            best = best.min(work());
        }
    }
    best
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed().as_secs_f64()
}

fn settings(algorithm: Algorithm, threads: usize) -> Settings {
    let mut settings = Settings::from(algorithm);
    (settings.threads, settings.time_limit) = (Some(threads), Some(std::time::Duration::from_secs(30)));
    settings
}

fn run(problem: &Problem, algorithm: Algorithm, threads: usize) -> Outcome {
    solve(problem, &settings(algorithm, threads)).expect("the solve runs")
}

/// The seconds that `exact` takes to a proof, or infinity without one.
fn exact_time(problem: &Problem, threads: usize) -> f64 {
    best_time(|| {
        let outcome = run(problem, Algorithm::Exact, threads);
        if outcome.status == Status::Optimal { outcome.solve_time.as_secs_f64() } else { f64::INFINITY }
    })
}

/// The median, and in brackets the worst.
fn spread(values: &[f64], worse: fn(f64, f64) -> f64, show: impl Fn(f64) -> String) -> String {
    format!("{} ({})", show(median(values)), show(values.iter().copied().reduce(worse).unwrap_or(f64::NAN)))
}

fn times(values: &[f64]) -> String {
    spread(
        values,
        f64::max,
        |seconds| if seconds.is_finite() { show_time(seconds) } else { "no proof".into() },
    )
}

fn ratios(above: &[f64], below: &[f64], worse: fn(f64, f64) -> f64) -> String {
    let each: Vec<f64> = above.iter().zip(below).map(|(a, b)| a / b).collect();
    spread(&each, worse, |ratio| show_number(ratio, 3))
}

/// Measures each seed, and gives a list for each figure.
fn over_seeds<const N: usize>(measure: impl FnMut(u64) -> [f64; N]) -> [Vec<f64>; N] {
    let rows: Vec<[f64; N]> = seeds().map(measure).collect();
    std::array::from_fn(|figure| rows.iter().map(|row| row[figure]).collect())
}

fn heading(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}
