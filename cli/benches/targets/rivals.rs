//! `exact` beside HiGHS and SCIP. `PYTHON` names an interpreter that has PySCIPOpt.

use std::path::Path;

use fogcut_benches::{Job, Ran};
use fogcut_formats::files::write_atomically;
use fogcut_formats::{export, read_plan};
use fogcut_generators::{Family, Recipe, Shape};
use fogcut_solver::{Problem, frontier, site_options};

use crate::{best_time, exact_time, heading, over_seeds, problem, ratios, row, spread, timed, times};

pub const FOGCUT: &str = env!("CARGO_BIN_EXE_fogcut");
pub const LIMIT: f64 = 30.0;

pub fn supervised(command: &[&str], seconds: f64, folder: &Path) -> Ran {
    let command = command.iter().map(|&word| word.to_owned()).collect();
    Job::new(command, seconds, 16 << 30, folder.join("log"))
        .run(&fogcut_benches::Host::new([FOGCUT]))
        .expect("the job runs")
}

/// A rival's own time to reach its gap, without its start-up or reading. A time-out counts as the limit.
fn rival(problem: &Problem, name: &str, gap: &str) -> f64 {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let [input, output] =
        ["problem.json", "plan.json"].map(|file| folder.path().join(file).display().to_string());
    write_atomically(&input, |out| export::write_json(out, problem, &frontier(problem).unwrap_or_default()))
        .expect("written");
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let ran = match name {
        "scip" => supervised(
            &[
                &python,
                concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/solvers/scip.py"),
                &input,
                &output,
                "30",
            ],
            LIMIT + 10.0,
            folder.path(),
        ),
        _ => supervised(
            &[
                FOGCUT,
                "solve",
                &input,
                "--algorithm",
                name,
                "--gap",
                gap,
                "--time-limit",
                "30",
                "--output",
                &output,
            ],
            LIMIT + 10.0,
            folder.path(),
        ),
    };
    let Ok(plan) = read_plan(&output) else {
        assert!(
            ran.seconds >= LIMIT,
            "{name} failed: {:?}",
            std::fs::read_to_string(folder.path().join("log"))
        );
        return LIMIT;
    };
    plan.claims.seconds.and_then(|seconds| seconds.solve).expect("a time").min(LIMIT)
}

pub fn general_solvers() {
    beside_general_solvers(&[Family::PaperWorst, Family::Mixed]);
}

pub fn beside_general_solvers(families: &[Family]) {
    heading_after(&["Family", "Sites"]);
    for (family, sites) in families.iter().flat_map(|&family| [(family, 1000), (family, 10_000)]) {
        race([family.name().into(), sites.to_string()], |seed| problem(family, sites, seed));
    }
}

pub fn heading_after(labels: &[&str; 2]) {
    heading(&[&labels[..], &["`exact`", "HiGHS", "SCIP", "Times faster than the faster"]].concat());
}

/// Prints one row of `exact` and both rivals, over the seeds.
pub fn race(labels: [String; 2], problem_of: impl Fn(u64) -> Problem) {
    let [exact, highs, scip] = over_seeds(|seed| {
        let problem = problem_of(seed);
        // HiGHS's time has the listing of each site's options in it, which it should get for free.
        let listing = if problem.is_plain() { 0.0 } else { best_time(|| timed(|| site_options(&problem))) };
        [
            exact_time(&problem, 1),
            rival(&problem, "highs-cuts", "1e-9") - listing,
            rival(&problem, "scip", ""),
        ]
    });
    let faster: Vec<f64> = highs.iter().zip(&scip).map(|(a, b)| a.min(*b)).collect();
    row(&[&labels[..], &[times(&exact), times(&highs), times(&scip), ratios(&faster, &exact, f64::min)]]
        .concat());
}

pub fn degenerate() {
    const SIZES: [usize; 9] = [10, 20, 30, 50, 100, 300, 1000, 10_000, 100_000];
    let families = [Family::PaperWorst, Family::PaperOdd, Family::PaperIdentical, Family::PaperReal];
    heading(&[&["Sites"][..], &families.map(Family::name)].concat());
    for sites in SIZES {
        let cell = |family| times(&over_seeds(|seed| [exact_time(&problem(family, sites, seed), 1)])[0]);
        row(&[&[sites.to_string()][..], &families.map(cell)].concat());
    }
    if cfg!(feature = "highs") {
        let [highs] =
            over_seeds(|seed| [rival(&problem(Family::PaperWorst, 10_000, seed), "highs-cuts", "1e-4")]);
        println!("\nHiGHS reaches a gap of 1e-4 on 10,000 paper-worst sites in {}.", times(&highs));
    }
}

pub fn wide() {
    heading(&["Graph", "Frontier", "`exact`, 10,000 sites", "`highs`, 100 sites", "Times faster"]);
    for shape in [Shape::BRANCHES, Shape::LAYERED] {
        let [cuts, exact, highs] = over_seeds(|seed| {
            let [large, small] = [10_000, 100].map(|sites| {
                let mut recipe = Recipe::new(Family::Wide, sites, seed);
                recipe.shape = Some(shape);
                recipe.generate().expect("a built-in family").problem
            });
            [
                frontier(&small).expect("a frontier").len() as f64,
                exact_time(&large, 1),
                rival(&small, "highs", "1e-9"),
            ]
        });
        row(&[
            shape.name().into(),
            spread(&cuts, f64::max, |cuts| format!("{cuts:.0}")),
            times(&exact),
            times(&highs),
            ratios(&highs, &exact, f64::min),
        ]);
    }
}
