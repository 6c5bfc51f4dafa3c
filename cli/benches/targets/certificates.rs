//! What certificates cover, what they cost, and a third opinion from SCIP's exact mode.

use std::path::Path;
use std::process::Command;

use fogcut_benches::write_instance;
use fogcut_formats::certificate::{self, Claimed, Subject};
use fogcut_formats::export::write_mps;
use fogcut_formats::files::write_atomically;
use fogcut_generators::{Family, Recipe};
use fogcut_solver::{Algorithm, OPTIMAL_GAP, Problem, Settings, Status, solve};
use fogcut_words::show_number;

use crate::rivals::FOGCUT;
use crate::scale::MILLION;
use crate::{best_time, heading, median, natural, over_seeds, problem, ratios, row, settings, timed, times};

fn certifying() -> Settings {
    let mut settings = settings(Algorithm::Exact, 1);
    settings.certify = true;
    settings
}

/// The time of a solve that writes a certificate to memory, as a multiple of one that does not.
fn overhead(problem: &Problem) -> f64 {
    let time = |settings: &Settings| {
        timed(|| {
            let certificate = solve(problem, settings).expect("the solve runs").certificate;
            let mut text = Vec::new();
            certificate.inspect(|own| certificate::write(&mut text, own, Subject::Problem).expect("written"));
            text
        })
    };
    best_time(|| time(&certifying())) / best_time(|| time(&settings(Algorithm::Exact, 1)))
}

pub fn natural_fleets() {
    let mut proven = 0;
    let mut certified = 0;
    let mut check_times = Vec::new();
    let mut overheads = Vec::new();
    for seed in 1..=natural::FLEETS {
        let (_, problem) = natural::instance(seed);
        let outcome = solve(&problem, &certifying()).expect("the solve runs");
        let claimed = Claimed::by(&outcome).expect("there is a plan");
        let hints = outcome.certificate.as_ref().expect("it was asked for");
        let mut holds = false;
        check_times.push(timed(|| holds = certificate::check(&problem, claimed, hints).is_ok()));
        proven += usize::from(outcome.status == Status::Optimal);
        certified += usize::from(outcome.status == Status::Optimal && holds);
        overheads.push(overhead(&problem));
    }
    overheads.sort_by(f64::total_cmp);
    heading(&["Proven", "Certified", "Checking", "Solve with one / without: median", "90th percentile"]);
    row(&[
        format!("{proven} of {}", natural::FLEETS),
        certified.to_string(),
        times(&check_times),
        show_number(median(&overheads), 3),
        show_number(overheads[overheads.len() * 9 / 10], 3),
    ]);
}

pub fn at_scale() {
    heading(&[
        "Family",
        "Sites",
        "`solve`",
        "With a certificate / without",
        "`verify`",
        "`verify` / `solve`",
    ]);
    let millions = [Family::PaperWorst, Family::Mixed, Family::Fleet].map(|family| (family, MILLION));
    for (family, sites) in millions.into_iter().chain([(Family::Capped, 10_000)]) {
        let [plain, writing, checking] = over_seeds(|seed| {
            let folder = tempfile::tempdir().expect("a scratch folder");
            let recipe = Recipe::new(family, sites, seed);
            write_instance(folder.path(), &recipe, &recipe.generate().expect("a built-in family"))
                .expect("written");
            let run = |line: &str| {
                let mut command = Command::new(FOGCUT);
                command.args(line.split(' ')).current_dir(&folder);
                timed(|| assert!(command.output().expect("it starts").status.success(), "{line}"))
            };
            // Each try writes new files, so that none is timed for replacing the last one's.
            let solve = |flags: &str| {
                best_time(|| {
                    for file in ["plan.json", "proof.json"] {
                        let _ = std::fs::remove_file(folder.path().join(file));
                    }
                    run(&format!("solve problem.toml --output plan.json{flags}"))
                })
            };
            let plain = solve("");
            let writing = solve(" --certificate proof.json");
            [plain, writing, best_time(|| run("verify problem.toml plan.json --certificate proof.json"))]
        });
        row(&[
            family.name().into(),
            sites.to_string(),
            times(&plain),
            ratios(&writing, &plain, f64::max),
            times(&checking),
            ratios(&checking, &plain, f64::max),
        ]);
    }
}

/// `SCIP` names a SCIP program that has the exact mode.
pub fn beside_exact_scip() {
    const FAMILIES: [Family; 6] =
        [Family::PaperWorst, Family::Mixed, Family::Links, Family::Fleet, Family::Regional, Family::Capped];
    const SEEDS: u64 = 7;
    const SITES: usize = 6;
    heading(&[
        "Family",
        "Certified optima that SCIP agrees with",
        "SCIP did not finish",
        "Greatest relative difference",
    ]);
    for family in FAMILIES {
        let mut differences = Vec::new();
        for seed in 1..=SEEDS {
            let problem = problem(family, SITES, seed);
            let outcome = solve(&problem, &certifying()).expect("the solve runs");
            let solution = outcome.solution.expect("there is a plan");
            let hints = outcome.certificate.expect("it was asked for");
            certificate::check(&problem, Claimed::Optimal(&solution.plan), &hints).expect("it is certified");
            let folder = tempfile::tempdir().expect("a scratch folder");
            write_atomically(folder.path().join("model.mps"), |out| write_mps(out, &problem))
                .expect("written");
            let optimum = exact_scip(folder.path());
            let own = solution.figures.objective_value;
            differences.extend(optimum.map(|optimum| (optimum - own).abs() / own));
        }
        let agreed = differences.iter().filter(|&&difference| difference <= OPTIMAL_GAP).count();
        let unfinished = SEEDS as usize - differences.len();
        let greatest = differences.into_iter().fold(0.0, f64::max);
        row(&[
            family.name().into(),
            format!("{agreed} of {SEEDS}"),
            unfinished.to_string(),
            show_number(greatest, 2),
        ]);
    }
}

/// The optimum of the model in a folder, if SCIP proves one in exact arithmetic. It is infinite if there is no plan.
fn exact_scip(folder: &Path) -> Option<f64> {
    let script = "set exact enable TRUE set limits time 30 read model.mps optimize quit";
    let program = std::env::var("SCIP").unwrap_or("scip".into());
    let output =
        Command::new(program).args(["-c", script]).current_dir(folder).output().expect("SCIP starts");
    let log = String::from_utf8_lossy(&output.stdout);
    let value_of = |label: &str| {
        log.lines().find_map(|line| line.strip_prefix(label)?.split_once(':')).map(|pair| pair.1)
    };
    if value_of("SCIP Status").is_some_and(|status| status.contains("[infeasible]")) {
        return Some(f64::INFINITY);
    }
    value_of("Exact Primal Bound")?;
    value_of("SCIP Status").filter(|status| status.contains("optimal solution found"))?;
    value_of("Primal Bound")?.split_whitespace().next()?.parse().ok()
}
