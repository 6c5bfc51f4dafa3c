//! Regions, and a cap on configurations.

use fogcut_generators::{Family, Recipe};
use fogcut_solver::{Algorithm, Problem, solve};

use crate::scale::MILLION;
use crate::{best_time, heading, over_seeds, problem, ratios, rivals, row, settings, times};

/// The gap to which a million sites in regions are solved.
const GAP_AT_SCALE: f64 = 1e-6;

fn regional(sites: usize, regions: usize, levels: usize, seed: u64) -> Problem {
    let mut recipe = Recipe::new(Family::Regional, sites, seed);
    recipe.regions = Some(regions);
    recipe.levels = Some(levels);
    recipe.generate().expect("a built-in family").problem
}

pub fn regions_beside_rivals() {
    rivals::heading_after(&["Sites", "Regions"]);
    for (sites, regions) in [(1000, 20), (1000, 100), (10_000, 100)] {
        rivals::race([sites.to_string(), regions.to_string()], |seed| regional(sites, regions, 1, seed));
    }
}

pub fn cap_beside_rivals() {
    rivals::beside_general_solvers(&[Family::Capped]);
}

pub fn regions_at_scale() {
    heading(&["No regions", "10,000 regions", "Ratio", "Two threads", "Speed-up"]);
    let time = |problem: &Problem, threads: usize| {
        let mut settings = settings(Algorithm::Exact, threads);
        settings.gap = GAP_AT_SCALE;
        best_time(|| {
            let outcome = solve(problem, &settings).expect("the solve runs");
            let gap = outcome.solution.and_then(|solution| solution.gap);
            if gap.is_some_and(|gap| gap <= GAP_AT_SCALE) {
                outcome.solve_time.as_secs_f64()
            } else {
                f64::INFINITY
            }
        })
    };
    let [flat, one, two] = over_seeds(|seed| {
        let flat = time(&problem(Family::Fleet, MILLION, seed), 1);
        let problem = regional(MILLION, 10_000, 3, seed);
        [flat, time(&problem, 1), time(&problem, 2)]
    });
    row(&[
        times(&flat),
        times(&one),
        ratios(&one, &flat, f64::max),
        times(&two),
        ratios(&one, &two, f64::min),
    ]);
}
