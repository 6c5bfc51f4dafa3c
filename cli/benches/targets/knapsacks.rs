//! Bare knapsacks of the kinds that stall the specialist solver mcknap, and any in `FOGCUT_DATA`.

use fogcut_solver::Algorithm;
use fogcut_solver::knapsack::Knapsack;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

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

pub fn files() {
    let folder =
        std::path::Path::new(&std::env::var_os("FOGCUT_DATA").expect("FOGCUT_DATA names the data folder"))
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
        let shown =
            if seconds.is_finite() { fogcut_formats::units::show_time(seconds) } else { "no proof".into() };
        row(&[path.file_stem().unwrap_or_default().display().to_string(), shown]);
    }
}
