//! What the targets share. Each asks that bad input be an error, and that what is accepted be usable.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use fogcut_formats::{Draft, ProblemFile, import::parse_job, parse_problem, read_problem};
use fogcut_solver::{Algorithm, ErrorKind, Problem, Settings, Status, solve};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

pub const CITY_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/city/problem.toml");

pub const GATEWAYS_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/gateways/problem.toml");

pub static CITY: LazyLock<ProblemFile> = LazyLock::new(|| read_problem(CITY_FILE).unwrap());

/// The input as a file, for the readers that stream.
pub fn file_of(bytes: &[u8]) -> PathBuf {
    static FILE: LazyLock<tempfile::NamedTempFile> =
        LazyLock::new(|| tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&*FILE, bytes).unwrap();
    FILE.path().to_owned()
}

pub fn brief() -> Settings {
    let mut settings = Settings::default();
    (settings.time_limit, settings.memory_limit) = (Some(Duration::from_millis(50)), 64 << 20);
    settings
}

/// The only error that a valid problem may give is that it is too wide.
pub fn solves(problem: &Problem) {
    let mut settings = brief();
    settings.relax_sites = true;
    if let Err(error) = solve(problem, &settings) {
        assert_eq!(error.kind, ErrorKind::TooLarge, "{error}");
    }
}

pub fn imports(text: &str) {
    if let Ok(imported) = parse_job("job", text) {
        reads_back(&imported.draft);
    }
}

/// An imported job must be written as a problem that reads back with the same operators.
pub fn reads_back(draft: &Draft) {
    let written = draft.to_toml() + "\n[[sites]]\nname = 'a'\nrate = 1\ncapacity = 1";
    let problem = parse_problem("job.toml", &written).unwrap().problem;
    let mut operators = draft.application.operators().to_vec();
    operators.iter_mut().for_each(|operator| operator.note = None);
    assert_eq!(problem.application().operators(), operators);
}

/// Mostly round figures, which make ties, and now and then a tiny or a huge one.
pub fn figure(input: &mut Unstructured) -> Result<f64> {
    let scale = *input.choose(&[0.125, 0.125, 0.1, 1.0, 0.013, 1e-4, 1e3])?;
    Ok(f64::from(input.int_in_range(0..=40_u8)?) * scale)
}

pub fn every_algorithm_respects(problem: &Problem, optimum: Option<f64>) {
    Algorithm::ALL.iter().for_each(|&algorithm| respects(algorithm, problem, optimum));
}

/// No plan is below the true optimum and no bound above it, and `exact` proves it.
pub fn respects(algorithm: Algorithm, problem: &Problem, optimum: Option<f64>) {
    let outcome = solve(problem, &Settings::from(algorithm)).unwrap();
    assert_eq!(outcome.status == Status::Infeasible, optimum.is_none(), "{algorithm:?}");
    if let Some((solution, optimum)) = outcome.solution.zip(optimum) {
        let value = solution.figures.objective_value;
        assert!(
            solution.lower_bound.unwrap_or(0.0) <= optimum * (1.0 + 1e-10),
            "{algorithm:?}: {solution:?} for {optimum}"
        );
        assert!(value >= optimum * (1.0 - 1e-10), "{algorithm:?}: {value} for {optimum}");
        assert!(
            outcome.status != Status::Optimal || value <= optimum * (1.0 + 1.1e-9),
            "{algorithm:?}: {value} for {optimum}"
        );
        assert!(algorithm != Algorithm::Exact || outcome.status == Status::Optimal, "{solution:?}");
    }
}
