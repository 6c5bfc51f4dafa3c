//! The `fleet` family, whose sites each have options of their own.

use fogcut_generators::Family;
use fogcut_solver::probe::FullPass;
use fogcut_words::show_number;

use crate::scale::{MILLION, memory_of};
use crate::{best_time, exact_time, heading, over_seeds, problem, ratios, rivals, row, spread, timed, times};

pub fn beside_rivals() {
    rivals::beside_general_solvers(&[Family::Fleet]);
}

pub fn at_scale() {
    heading(&["Legal cuts", "One pass", "`exact`", "Passes", "Two threads", "Speed-up"]);
    let [cuts, pass, one, two] = over_seeds(|seed| {
        let problem = problem(Family::Fleet, MILLION, seed);
        let mut pass = FullPass::new(&problem);
        let pass_time = best_time(|| timed(|| pass.run(1e-9)));
        [pass.legal_cuts().len() as f64, pass_time, exact_time(&problem, 1), exact_time(&problem, 2)]
    });
    row(&[
        spread(&cuts, f64::max, |cuts| show_number(cuts, 3)),
        times(&pass),
        times(&one),
        ratios(&one, &pass, f64::max),
        times(&two),
        ratios(&one, &two, f64::min),
    ]);
    println!();
    memory_of(std::iter::once((Family::Fleet, MILLION)));
}
