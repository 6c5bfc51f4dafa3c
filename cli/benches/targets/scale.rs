//! Millions of sites: passes, threads, memory, the heuristics, and replanning.

use fogcut_benches::write_instance;
use fogcut_formats::{read_plan, write_sites};
use fogcut_generators::{Family, Recipe, hourly_trace};
use fogcut_solver::probe::Pass;
use fogcut_solver::{Algorithm, Problem, Sites};
use fogcut_words::show_number;

use crate::rivals::{FOGCUT, supervised};
use crate::{best_time, exact_time, heading, over_seeds, problem, ratios, row, run, spread, timed, times};

const FAMILIES: [Family; 2] = [Family::PaperWorst, Family::Mixed];
pub const MILLION: usize = 1_000_000;

fn table_of(sites: &Sites, device_rate: Option<f64>) -> Vec<u8> {
    let mut text = Vec::new();
    write_sites(&mut text, sites, device_rate).expect("written");
    text
}

/// Splits the sites' CSV into fields and parses its numbers, from memory, keeping nothing.
fn bare_parse(text: &[u8]) -> f64 {
    best_time(|| {
        timed(|| {
            let (mut reader, mut record, mut sum) =
                (csv::Reader::from_reader(text), csv::StringRecord::new(), 0.0);
            while reader.read_record(&mut record).expect("a row") {
                sum += record.iter().skip(1).map(|cell| cell.parse::<f64>().expect("a number")).sum::<f64>();
            }
            sum
        })
    })
}

pub fn passes() {
    heading(&[
        "Family",
        "1M: `exact`",
        "1M: bare parse",
        "1M: passes",
        "10M: `exact`",
        "10M: passes",
        "10M passes / 1M passes",
    ]);
    for family in FAMILIES {
        let [small, parse, few, large, many] = over_seeds(|seed| {
            let measure = |problem: &Problem| {
                let mut pass = Pass::new(problem).expect("a frontier");
                let (pass, exact) = (best_time(|| timed(|| pass.run(1e-9))), exact_time(problem, 1));
                (exact, exact / pass)
            };
            let instance = Recipe::new(family, MILLION, seed).generate().expect("a built-in family");
            let (small, large) = (measure(&instance.problem), measure(&problem(family, 10 * MILLION, seed)));
            let parse = bare_parse(&table_of(instance.problem.sites(), instance.device_rate));
            [small.0, parse, small.1, large.0, large.1]
        });
        let count = |passes: &[f64]| spread(passes, f64::max, |passes| show_number(passes, 3));
        row(&[
            family.name().into(),
            times(&small),
            times(&parse),
            count(&few),
            times(&large),
            count(&many),
            ratios(&many, &few, f64::max),
        ]);
    }
}

pub fn threads() {
    heading(&["Family, 1M sites", "One thread", "Two threads", "Speed-up"]);
    for family in FAMILIES {
        let [one, two] = over_seeds(|seed| {
            let problem = problem(family, MILLION, seed);
            [1, 2].map(|threads| best_time(|| exact_time(&problem, threads)))
        });
        row(&[family.name().into(), times(&one), times(&two), ratios(&one, &two, f64::min)]);
    }
}

pub fn memory() {
    memory_of(FAMILIES.into_iter().flat_map(|family| [(family, MILLION), (family, 10 * MILLION)]));
}

pub fn memory_of(cases: impl Iterator<Item = (Family, usize)>) {
    heading(&["Family", "Sites", "Peak bytes a site", "Whole run", "Read", "Solve", "Check", "Write"]);
    for (family, sites) in cases {
        let [bytes, parts @ ..] = over_seeds(|seed| {
            let (folder, recipe) =
                (tempfile::tempdir().expect("a scratch folder"), Recipe::new(family, sites, seed));
            let input =
                write_instance(folder.path(), &recipe, &recipe.generate().expect("a built-in family"))
                    .expect("written");
            let [input, output] =
                [input, folder.path().join("plan.json")].map(|path| path.display().to_string());
            let ran = supervised(
                &[FOGCUT, "solve", &input, "--threads", "1", "--output", &output],
                120.0,
                folder.path(),
            );
            let own = read_plan(&output).expect("a plan").claims.seconds.expect("its times");
            let [read, solve, check, write] =
                [own.read, own.solve, own.check, own.write].map(|time| time.expect("a time"));
            [ran.bytes as f64 / sites as f64, ran.seconds, read, solve, check, write]
        });
        let start = [
            family.name().into(),
            sites.to_string(),
            spread(&bytes, f64::max, |bytes| format!("{bytes:.0}")),
        ];
        row(&[&start[..], &parts.map(|part| times(&part))].concat());
    }
}

/// The same sites in a scrambled order, so that their names no longer count upward.
fn shuffled(sites: &Sites) -> Sites {
    // The stride is a prime that does not divide the count, so every site comes up once.
    const STRIDE: usize = 618_031;
    Sites::from_list((0..sites.len()).map(|index| sites.at(index * STRIDE % sites.len())))
        .expect("the same sites")
}

pub fn reading() {
    heading(&[
        "Family, 1M sites",
        "Rows",
        "Bare parse",
        "One thread",
        "Two threads",
        "Two threads / bare parse",
    ]);
    for (family, order) in
        FAMILIES.into_iter().flat_map(|family| [(family, "in order"), (family, "shuffled")])
    {
        let [parse, one, two] = over_seeds(|seed| {
            let folder = tempfile::tempdir().expect("a scratch folder");
            let recipe = Recipe::new(family, MILLION, seed);
            let instance = recipe.generate().expect("a built-in family");
            let problem = write_instance(folder.path(), &recipe, &instance).expect("written");
            let sites = instance.problem.sites();
            let sites = if order == "shuffled" { &shuffled(sites) } else { sites };
            let table = table_of(sites, instance.device_rate);
            std::fs::write(folder.path().join("sites.csv"), &table).expect("written");
            let whole_run = |threads: &str| {
                let mut command = std::process::Command::new(FOGCUT);
                command.arg("solve").arg(&problem).args(["--threads", threads, "--output", "plan.json"]);
                command.current_dir(&folder);
                best_time(|| {
                    let time = timed(|| assert!(command.output().expect("it starts").status.success()));
                    // Otherwise the next try would also time the file system's work to replace it.
                    std::fs::remove_file(folder.path().join("plan.json")).expect("a plan");
                    time
                })
            };
            [bare_parse(&table), whole_run("1"), whole_run("2")]
        });
        row(&[
            family.name().into(),
            order.into(),
            times(&parse),
            times(&one),
            times(&two),
            ratios(&two, &parse, f64::max),
        ]);
    }
}

pub fn heuristics() {
    heading(&[
        "Family",
        "Sites",
        "`soo`",
        "`soo-knapsack`",
        "Time ratio",
        "`soo` above the bound",
        "`soo-knapsack` above it",
        "Times closer",
    ]);
    for (family, sites) in
        FAMILIES.into_iter().flat_map(|family| [1000, 10_000, MILLION].map(|sites| (family, sites)))
    {
        let [soo, soo_gap, knapsack, knapsack_gap] = over_seeds(|seed| {
            let problem = problem(family, sites, seed);
            let bound = run(&problem, Algorithm::Exact, 1)
                .solution
                .and_then(|solution| solution.lower_bound)
                .expect("a bound");
            let [soo, knapsack] = [Algorithm::Soo, Algorithm::SooKnapsack].map(|algorithm| {
                let value = run(&problem, algorithm, 1).solution.expect("a plan").figures.objective_value;
                (
                    best_time(|| run(&problem, algorithm, 1).solve_time.as_secs_f64()),
                    (value / bound - 1.0).max(1e-16),
                )
            });
            [soo.0, soo.1, knapsack.0, knapsack.1]
        });
        let gaps = |gaps: &[f64]| spread(gaps, f64::max, |gap| format!("{gap:.1e}"));
        let speed = [
            family.name().into(),
            sites.to_string(),
            times(&soo),
            times(&knapsack),
            ratios(&knapsack, &soo, f64::max),
        ];
        row(&[&speed[..], &[gaps(&soo_gap), gaps(&knapsack_gap), ratios(&soo_gap, &knapsack_gap, f64::min)]]
            .concat());
    }
}

pub fn replan() {
    heading(&["Family, 1M sites", "Move cost", "Fresh solve", "Replanning", "Ratio", "Moves"]);
    for (family, cost) in
        FAMILIES.into_iter().flat_map(|family| [1e-10, 1e-8, 1e-6].map(|cost| (family, cost)))
    {
        let [fresh, again, moves] = over_seeds(|seed| {
            // The plan for 17:00 of a generated day, under the load of 18:00.
            let peak = problem(family, MILLION, seed);
            let mut hours = hourly_trace(peak.sites(), seed)
                .skip(17)
                .map(|hour| peak.clone().with_rates(hour.rates).expect("rates"));
            let (before, now) = (hours.next().expect("a step"), hours.next().expect("a step"));
            let plan = run(&before, Algorithm::Exact, 1).solution.expect("a plan").plan;
            let fresh = exact_time(&now, 1);
            let replanned = now.with_previous(plan, cost).expect("the same sites");
            [
                fresh,
                exact_time(&replanned, 1),
                run(&replanned, Algorithm::Exact, 1).solution.expect("a plan").figures.moves as f64,
            ]
        });
        let moves = spread(&moves, f64::max, |moves| format!("{moves:.0}"));
        row(&[
            family.name().into(),
            format!("{cost:e}"),
            times(&fresh),
            times(&again),
            ratios(&again, &fresh, f64::max),
            moves,
        ]);
    }
}
