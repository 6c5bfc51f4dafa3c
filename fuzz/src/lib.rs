//! What the targets share. Each asks that bad input be an error, and that what is accepted be usable.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use fogcut_formats::{Draft, ProblemFile, import::parse_job, parse_problem, read_problem};
use fogcut_solver::{ErrorKind, Problem, Settings, solve};

pub const CITY_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/city/problem.toml");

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
    if let Err(error) = solve(problem, &brief()) {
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
