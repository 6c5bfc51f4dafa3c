//! Suite files: the instances and solvers of a benchmark, and its limits.
//!
//! ```
//! let suite = fogcut_formats::suite::parse_suite("mine.toml", r#"
//!     time_limit = "2 min"
//!     solvers = ["exact"]
//!     instances = [{ family = "mixed", sites = [10, 100], tightness = ["50%"] }]
//! "#)?;
//! assert_eq!((suite.name.as_str(), suite.time_limit), ("mine", 120.0));
//! assert_eq!(suite.instances[0].tightness, [0.5]);
//! # Ok::<(), fogcut_formats::Error>(())
//! ```

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Deserializer};

use crate::text::{Step, Text};
use crate::value::{Ratio, ShortOr, Size, Time, plain};
use crate::{Error, FileKind};

const DEFAULT_SECONDS: f64 = 60.0;
const DEFAULT_BYTES: u64 = 4 << 30;
/// How often a solver may run on one instance.
pub const REPEATS: RangeInclusive<u32> = 1..=10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    format: Option<u64>,
    name: Option<String>,
    version: Option<u64>,
    time_limit: Option<Time>,
    memory_limit: Option<Size>,
    repeats: Option<u32>,
    #[serde(default)]
    solvers: Vec<ShortOr<SolverEntry>>,
    instances: Vec<InstancesEntry>,
}

/// A suite as its file gives it. Its names of families and algorithms are not looked up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SuiteFile {
    /// Its name, or else the file's.
    pub name: String,
    /// The version of the suite itself.
    pub version: u64,
    /// The seconds that each run may take.
    pub time_limit: f64,
    /// The bytes that each run may take.
    pub memory_limit: u64,
    /// How often each solver runs on each instance, unless it says otherwise.
    pub repeats: u32,
    /// Its solvers.
    pub solvers: Vec<SolverEntry>,
    /// Its sets of instances.
    pub instances: Vec<InstancesEntry>,
    text: Text,
}

/// A built-in algorithm or an outside command.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SolverEntry {
    /// The name that its results carry.
    pub name: String,
    /// An outside solver's command line.
    pub command: Option<String>,
    /// The built-in algorithm, where that is not the name.
    pub algorithm: Option<String>,
    /// The gap at which that may stop.
    #[serde(default, deserialize_with = "some_ratio")]
    pub gap: Option<f64>,
    /// The threads that it may use.
    pub threads: Option<u16>,
    /// How often it runs on each instance, in place of the suite's number.
    pub repeats: Option<u32>,
}

/// The short form: a built-in algorithm's name, or `NAME=COMMAND`.
impl From<&str> for SolverEntry {
    fn from(text: &str) -> Self {
        let (name, command) = text.split_once('=').unzip();
        let name = name.unwrap_or(text).to_owned();
        let command = command.map(str::to_owned);
        Self { name, command, algorithm: None, gap: None, threads: None, repeats: None }
    }
}

/// One problem file, or a family's instances for every combination of the lists. Paths are from the suite's folder.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InstancesEntry {
    /// The name that they are reported under.
    pub group: Option<String>,
    /// A problem file.
    pub problem: Option<String>,
    /// A family's name.
    pub family: Option<String>,
    /// Numbers of sites.
    pub sites: Vec<usize>,
    /// Numbers of devices.
    pub devices: Vec<u64>,
    /// How tight the budgets are, from 0 to 1.
    #[serde(deserialize_with = "ratios")]
    pub tightness: Vec<f64>,
    /// Weights of CRU, in place of the family's own. The budget stays as the tightness set it.
    pub compute_weights: Vec<f64>,
    /// Seeds.
    pub seeds: Vec<u64>,
    /// The paper's equilibrium ratio.
    pub equilibrium: Option<f64>,
    /// The name of the application's shape.
    pub shape: Option<String>,
    /// Its number of operators.
    pub operators: Option<usize>,
    /// The number of regions that have sites.
    pub regions: Option<usize>,
    /// The levels of regions.
    pub levels: Option<usize>,
    /// A cap on the number of different cuts, in place of the family's own.
    pub max_cuts: Option<usize>,
    /// The hours of a generated trace, through which the load changes.
    pub steps: Option<usize>,
    /// A trace for the problem file.
    pub trace: Option<String>,
    /// What each move adds to the objective, from one step of a trace to the next.
    pub move_cost: Option<f64>,
    /// A problem file to take the application from.
    pub application: Option<String>,
    /// A table to take the sites from.
    pub site_table: Option<String>,
    /// Whether the instances of each size run in a scrambled order.
    pub shuffle: bool,
    /// The solvers that do not run on them.
    pub skip: Vec<String>,
}

fn some_ratio<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Option::<Ratio>::deserialize(deserializer).map(plain)
}

fn ratios<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    Ok(Vec::<Ratio>::deserialize(deserializer)?.into_iter().map(f64::from).collect())
}

/// Reads a suite from TOML, or from JSON if the file's name ends in `.json`.
///
/// # Errors
/// The file cannot be read, or a limit is out of range.
pub fn read_suite(path: impl AsRef<Path>) -> Result<SuiteFile, Error> {
    SuiteFile::parse(Text::read(path.as_ref())?)
}

/// Reads a suite from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_suite`].
pub fn parse_suite(path: impl AsRef<Path>, text: &str) -> Result<SuiteFile, Error> {
    SuiteFile::parse(Text::new(path, text))
}

impl SuiteFile {
    fn parse(text: Text) -> Result<Self, Error> {
        let file: Shape = text.parse_versioned(FileKind::Suite, |file: &Shape| file.format)?;
        let time_limit = plain(file.time_limit).unwrap_or(DEFAULT_SECONDS);
        let memory_limit = plain(file.memory_limit).map_or(DEFAULT_BYTES, |bytes| bytes as u64);
        for (key, limit) in [("time_limit", time_limit), ("memory_limit", memory_limit as f64)] {
            if !(limit > 0.0 && limit.is_finite()) {
                return Err(
                    text.error_at(&[Step::Key(key)], format!("{key} must be a finite number above 0"))
                );
            }
        }
        let solver = |entry| match entry {
            ShortOr::Short(name) => SolverEntry::from(name.0.as_str()),
            ShortOr::Long(entry) => entry,
        };
        let solvers: Vec<SolverEntry> = file.solvers.into_iter().map(solver).collect();
        let is_out_of_range =
            |repeats: Option<u32>| repeats.is_some_and(|repeats| !REPEATS.contains(&repeats));
        let range = format!("repeats must be from {} to {}", REPEATS.start(), REPEATS.end());
        if is_out_of_range(file.repeats) {
            return Err(text.error_at(&[Step::Key("repeats")], range));
        }
        if let Some(index) = solvers.iter().position(|solver| is_out_of_range(solver.repeats)) {
            return Err(text.error_at(&[Step::Key("solvers"), Step::Index(index)], range));
        }
        let file_name = || text.path.file_stem().unwrap_or_default().display().to_string();
        Ok(Self {
            name: file.name.unwrap_or_else(file_name),
            version: file.version.unwrap_or(1),
            time_limit,
            memory_limit,
            repeats: file.repeats.unwrap_or(1),
            solvers,
            instances: file.instances,
            text,
        })
    }

    /// An error that points at one of the [`solvers`](Self::solvers).
    #[doc(hidden)]
    pub fn solver_error(&self, index: usize, cause: impl Display) -> Error {
        self.text.error_at(&[Step::Key("solvers"), Step::Index(index)], cause)
    }

    /// An error that points at one of the [`instances`](Self::instances).
    #[doc(hidden)]
    pub fn instances_error(&self, index: usize, cause: impl Display) -> Error {
        self.text.error_at(&[Step::Key("instances"), Step::Index(index)], cause)
    }
}
