//! No certificate proves a bound that is above a known plan, and none takes more than its limits allow.
#![no_main]

use std::sync::LazyLock;

use fogcut_checker::Effort;
use fogcut_formats::certificate::{Claimed, check_within, parse};
use fogcut_formats::read_problem;
use fogcut_solver::{Certificate, Problem, Settings, solve};

/// Some problems, each with a bound that is a little too high.
static FALSE_CLAIMS: LazyLock<Vec<(Problem, f64)>> = LazyLock::new(|| {
    let example =
        |name| read_problem(format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap().problem;
    let regions = example("regions/problem.toml");
    let capped = regions.clone().into_builder().max_cuts(2).build().unwrap();
    let with_claim = |problem| {
        let optimum =
            solve(&problem, &Settings::default()).unwrap().solution.unwrap().figures.objective_value;
        (problem, optimum * (1.0 + 2e-9))
    };
    [example("three-sites.toml"), example("city/problem.toml"), regions, capped].map(with_claim).into()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(file) = parse("certificate.json", text) else { return };
    let hints = Certificate { bound: None, ..file.certificate };
    for (problem, bound) in FALSE_CLAIMS.iter() {
        for claimed in [Claimed::Bound(*bound), Claimed::NoPlan] {
            assert!(check_within(problem, claimed, &hints, &Effort::new(1_000_000, 1 << 16)).is_err());
        }
    }
});
