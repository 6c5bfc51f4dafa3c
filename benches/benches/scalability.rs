//! Leaves a report of solve time against sites, operators and threads in `target/scalability`.

use std::path::Path;
use std::time::Duration;

use fogcut_catalog::Solver;
use fogcut_generators::{Family, Recipe, Shape};
use fogcut_reports::{Chart, Point, Report, Scale, Unit, fitted_exponent, median};
use fogcut_solver::{Algorithm, Settings};

const LIMIT: f64 = 3.0;
const EXACT: Solver = Solver::BuiltIn(Algorithm::Exact);

/// The median solve time over three seeds.
fn seconds(solver: Solver, threads: usize, recipe: impl Fn(u64) -> Recipe) -> f64 {
    let mut settings = Settings::default();
    (settings.threads, settings.time_limit) = (Some(threads), Some(Duration::from_secs_f64(LIMIT)));
    let time = |seed| {
        solver.solve(&recipe(seed).generate().unwrap().problem, &settings).unwrap().solve_time.as_secs_f64()
    };
    median(&[1, 2, 3].map(time))
}

fn log_log(label: &str) -> Chart {
    Chart::new(label, "time").scales(Scale::Log, Scale::Log).units(Unit::Count, Unit::Time)
}

fn fitted(chart: Chart, name: &str, points: Vec<(f64, f64)>) -> Chart {
    let is_free = points.iter().all(|point| point.1 < LIMIT);
    chart.line(
        &if is_free { format!("{name} (slope {:.2})", fitted_exponent(&points)) } else { name.into() },
        points.iter().map(|&point| Point { is_timed_out: point.1 >= LIMIT, ..point.into() }),
    )
}

fn main() -> std::io::Result<()> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let mut report = Report::new("fogcut scalability");
    let solvers =
        [EXACT, Solver::BuiltIn(Algorithm::SooKnapsack), Solver::BuiltIn(Algorithm::Soo), Solver::HighsCuts];
    let mut chart = log_log("sites (N), with Bmax and M scaled alike");
    for solver in solvers.into_iter().filter(|solver| solver.require().is_ok()) {
        let sizes = (1..=if solver == Solver::HighsCuts { 4 } else { 6 }).map(|power| 10_usize.pow(power));
        let points = sizes.map(|sites| {
            (sites as f64, seconds(solver, 1, |seed| Recipe::new(Family::PaperWorst, sites, seed)))
        });
        chart = fitted(chart, solver.name(), points.collect());
    }
    report.chart("sites", chart, format!("The paper's worst case at its fixed equilibrium ratio of 0.368. Medians of three seeds on one thread, stopped at {LIMIT} s."));

    let mut chart = log_log("operators");
    for shape in [Shape::CHAIN, Shape::LAYERED, Shape::BRANCHES] {
        let recipe = |operators, seed| {
            let mut recipe = Recipe::new(Family::Mixed, 10_000, seed);
            (recipe.shape, recipe.operators) = (Some(shape), Some(operators));
            recipe
        };
        chart = fitted(
            chart,
            shape.name(),
            [10, 25, 50, 100, 200]
                .map(|count| (count as f64, seconds(EXACT, 1, |seed| recipe(count, seed))))
                .into(),
        );
    }
    report.chart("operators", chart, "exact on 10,000 mixed sites, cut table included.");

    let mut chart =
        Chart::new("threads", "time").scales(Scale::Linear, Scale::FromZero).units(Unit::Count, Unit::Time);
    let cores = std::thread::available_parallelism()?.get();
    for family in [Family::PaperWorst, Family::Mixed] {
        let counts = (0..).map(|power| 1 << power).take_while(|&threads| threads <= cores.max(2));
        chart = chart.line(
            family.name(),
            counts.map(|threads| {
                (threads as f64, seconds(EXACT, threads, |seed| Recipe::new(family, 1_000_000, seed)))
            }),
        );
    }
    report.chart("threads", chart, "exact on a million sites.");

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("scalability");
    report.write(&folder)?;
    println!("Wrote {}", folder.join("report.html").display());
    Ok(())
}
