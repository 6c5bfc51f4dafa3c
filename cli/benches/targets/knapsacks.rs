//! Bare knapsacks of the kinds that stall the specialist solver mcknap, and any in `FOGCUT_DATA`.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use fogcut_reports::median;
use fogcut_solver::Algorithm;
use fogcut_solver::knapsack::Knapsack;
use fogcut_words::{show_number, show_time};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::rivals::{FOGCUT, LIMIT};
use crate::{best_time, heading, over_seeds, row, settings, timed, times};

type Class = Vec<(u64, u64)>;
type Draw<'a> = &'a mut dyn FnMut(u64) -> u64;

fn each(draw: Draw, item: fn(Draw) -> (u64, u64)) -> Class {
    (0..10).map(|_| item(draw)).collect()
}

fn strongly_correlated(draw: Draw) -> Class {
    let mut weights: Vec<u64> = (0..10).map(|_| draw(10_000)).collect();
    weights.sort_unstable();
    let running = |total: &mut (u64, u64), weight: u64| {
        *total = (total.0 + weight + 10, total.1 + weight);
        Some(*total)
    };
    weights.into_iter().scan((0, 0), running).collect()
}

fn proof_time(knapsack: &Knapsack) -> f64 {
    best_time(|| {
        let mut proven = false;
        let seconds = timed(|| {
            proven = knapsack
                .solve(&settings(Algorithm::Exact, 1))
                .expect("it runs")
                .is_some_and(|p| p.stopped.is_none())
        });
        if proven { seconds } else { f64::INFINITY }
    })
}

pub fn weak_spots() {
    type Kind = (&'static str, usize, fn(Draw) -> Class);
    let kinds: [Kind; 5] = [
        ("uncorrelated, range 10⁴", 1_000_000, |draw| each(draw, |draw| (draw(10_000), draw(10_000)))),
        ("weakly correlated, range 10⁴", 1_000_000, |draw| {
            each(draw, |draw| [draw(10_000)].map(|w| (w + draw(21), w))[0])
        }),
        ("strongly correlated, range 10⁴", 10_000, strongly_correlated),
        ("subset-sum, range 10⁹", 1000, |draw| each(draw, |draw| [draw(1_000_000_000)].map(|w| (w, w))[0])),
        ("subset-sum, even weights to 10⁹", 1000, |draw| {
            each(draw, |draw| [2 * draw(500_000_000)].map(|w| (w, w))[0])
        }),
    ];
    heading(&["Kind, 10 items a class, odd capacity", "Classes", "Time to a proof"]);
    for (name, count, class) in kinds {
        let [seconds] = over_seeds(|seed| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let classes: Vec<Class> =
                (0..count).map(|_| class(&mut |range| 1 + random.next_u64() % range)).collect();
            let total = |pick: fn(u64, u64) -> u64| {
                classes.iter().filter_map(|class| class.iter().map(|item| item.1).reduce(pick)).sum::<u64>()
            };
            // A quarter of the way up, so that the capacity binds in the uncorrelated kind too.
            let mut knapsack = Knapsack::new((total(u64::min) + (total(u64::max) - total(u64::min)) / 4) | 1);
            classes.into_iter().for_each(|class| knapsack.push_class(class).expect("within the limits"));
            [proof_time(&knapsack)]
        });
        row(&[name.into(), count.to_string(), times(&seconds)]);
    }
}

/// A class of so many items from one of Pisinger's families, with a range of 10⁴.
fn pisinger_class(family: &str, items: usize, draw: Draw) -> Class {
    const RANGE: u64 = 10_000;
    let mut sorted = || {
        let mut values: Vec<u64> = (0..items).map(|_| draw(RANGE)).collect();
        values.sort_unstable();
        values
    };
    match family {
        "zig-zag" => sorted().into_iter().zip(sorted()).collect(),
        "strongly correlated" => {
            let running = |total: &mut (u64, u64), value: u64| {
                let weight = value.div_ceil(items as u64);
                *total = (total.0 + weight + 10, total.1 + weight);
                Some(*total)
            };
            sorted().into_iter().scan((0, 0), running).collect()
        }
        _ => {
            let item = |_| match (family, draw(RANGE)) {
                ("subset-sum", weight) => (weight, weight),
                ("weakly correlated", weight) => ((weight + draw(21)).saturating_sub(11).max(1), weight),
                (_, weight) => (draw(RANGE), weight),
            };
            (0..items).map(item).collect()
        }
    }
}

/// A knapsack file whose capacity is halfway from the lightest packing to the heaviest.
fn pisinger_file(family: &str, (count, items): (usize, usize), seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut lines = String::new();
    let mut extremes = 0;
    for _ in 0..count {
        let class = pisinger_class(family, items, &mut |range| 1 + random.next_u64() % range);
        let weights = class.iter().map(|item| item.1);
        extremes += weights.clone().min().unwrap_or(0) + weights.max().unwrap_or(0);
        lines += &items.to_string();
        class.iter().for_each(|(profit, weight)| write!(lines, " {profit} {weight}").expect("a string"));
        lines.push('\n');
    }
    format!("{count} {}\n{lines}", extremes / 2)
}

/// The seconds that a new process takes on a knapsack file, and what it prints. One that gives up at the limit prints nothing.
fn whole_run(program: &str, path: &Path) -> (f64, String) {
    let mut command = Command::new(program);
    command.arg("knapsack").arg(path).args(["--time-limit", &LIMIT.to_string()]);
    let mut printed = String::new();
    let seconds = best_time(|| {
        let started = Instant::now();
        let output = command.output().expect("it starts");
        let seconds = started.elapsed().as_secs_f64();
        assert!(output.status.success() || seconds >= LIMIT, "{program} failed: {output:?}");
        printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        seconds.min(LIMIT)
    });
    (seconds, printed)
}

/// The whole of `fogcut knapsack`, and beside it the rival that `MCKNAP` names, if any. That gets the same arguments, and must
/// print the optimum and nothing else.
pub fn new_processes() {
    const SIZES: [(usize, usize); 5] = [(1000, 10), (10_000, 10), (1000, 100), (100, 1000), (300_000, 10)];
    let rival = std::env::var("MCKNAP").ok();
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("knapsack.txt");
    let sizes = SIZES.map(|(classes, items)| format!("{classes} × {items}"));
    heading(&[&["Classes × items"][..], &sizes.each_ref().map(String::as_str)].concat());
    for family in ["uncorrelated", "weakly correlated", "subset-sum", "zig-zag", "strongly correlated"] {
        let cell = |size: (usize, usize)| {
            let [seconds, speed_ups] = over_seeds(|seed| {
                std::fs::write(&path, pisinger_file(family, size, seed)).expect("written");
                let (seconds, answer) = whole_run(FOGCUT, &path);
                assert!(answer.starts_with("Proven optimal"), "{answer}");
                let Some(rival) = &rival else { return [seconds, f64::NAN] };
                let (rival_seconds, optimum) = whole_run(rival, &path);
                let agrees = answer.contains(&format!("profit {optimum},"));
                assert!(agrees || rival_seconds == LIMIT, "the rival has {optimum}, against: {answer}");
                [seconds, rival_seconds / seconds]
            });
            let speed_up = rival.as_ref().map(|_| format!(", {}×", show_number(median(&speed_ups), 2)));
            show_time(median(&seconds)) + &speed_up.unwrap_or_default()
        };
        let sizes = &SIZES[..SIZES.len() - usize::from(family == "strongly correlated")];
        row(&[vec![family.to_owned()], sizes.iter().copied().map(cell).collect()].concat());
    }
}

pub fn files() {
    let folder = Path::new(&std::env::var_os("FOGCUT_DATA").expect("FOGCUT_DATA names the data folder"))
        .join("knapsack");
    let mut paths: Vec<_> = folder
        .read_dir()
        .expect("a folder of knapsacks")
        .map(|entry| entry.expect("an entry").path())
        .collect();
    paths.sort();
    heading(&["File", "Time to a proof"]);
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
        let seconds = proof_time(&fogcut_formats::read_knapsack(path).expect("a knapsack"));
        let shown = if seconds.is_finite() { show_time(seconds) } else { "no proof".into() };
        row(&[path.file_stem().unwrap_or_default().display().to_string(), shown]);
    }
}
