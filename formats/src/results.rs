//! A campaign's results: one JSON object on each line, each complete in itself.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, FileKind, version};

/// How a run ended, by the checker and not by the solver's own word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// A legal plan, claimed to be optimal, and nothing known refutes that.
    Optimal,
    /// A legal plan.
    Feasible,
    /// A claim that there is no plan, and none is known.
    Infeasible,
    /// The solver gave up.
    #[default]
    NoPlan,
    /// It had no plan at the time limit.
    Timeout,
    /// It was killed at the memory limit.
    Memory,
    /// It failed, or wrote no plan file that can be read.
    Crash,
    /// Its plan breaks a rule.
    Illegal,
    /// A known plan refutes its claim of optimality, its bound, or its claim that there is no plan.
    FalseClaim,
}

impl Verdict {
    /// Its spelling in the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Feasible => "feasible",
            Self::Infeasible => "infeasible",
            Self::NoPlan => "no-plan",
            Self::Timeout => "timeout",
            Self::Memory => "memory",
            Self::Crash => "crash",
            Self::Illegal => "illegal",
            Self::FalseClaim => "false-claim",
        }
    }

    /// Whether the run ended with neither a legal plan nor a sound claim that there is none.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Optimal | Self::Feasible | Self::Infeasible)
    }

    /// Whether the solver did something wrong, beyond failing to find or prove a plan.
    pub fn is_fault(self) -> bool {
        match self {
            Self::Crash | Self::Illegal | Self::FalseClaim => true,
            Self::Optimal
            | Self::Feasible
            | Self::Infeasible
            | Self::NoPlan
            | Self::Timeout
            | Self::Memory => false,
        }
    }
}

/// One solver's run on one instance.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// The version of this format.
    pub format: u64,
    /// The suite's name.
    pub suite: String,
    /// The suite's version.
    pub suite_version: u64,
    /// How many runs the shard that made this one has in all.
    pub planned: usize,
    /// A name that fixes the instance.
    pub instance: String,
    /// A checksum of the user's own files that it came from, which its name does not fix.
    pub checksum: Option<String>,
    /// The set of instances that it is reported with.
    pub group: String,
    /// Its sites.
    pub sites: usize,
    /// Its operators.
    pub operators: usize,
    /// Its devices, where the suite states them.
    pub devices: Option<u64>,
    /// Its seed.
    pub seed: u64,
    /// How tight its budget is, where the suite states that.
    pub tightness: Option<f64>,
    /// The weight of CRU, where it minimises RU.
    pub compute_weight: Option<f64>,
    /// The steps of its trace, if its load changes. The run's objective and times are then sums over them.
    pub steps: Option<usize>,
    /// The solver's name.
    pub solver: String,
    /// The built-in algorithm behind it, unless it is an outside command.
    pub algorithm: Option<String>,
    /// The solver's command or settings, and its limits.
    pub setup: String,
    /// Which of the solver's runs on this instance it is, from 1.
    #[serde(default = "first_repeat")]
    pub repeat: u32,
    /// The seed for the solver's own random choices.
    pub run_seed: Option<u64>,
    /// How often this run had failed before. It replaces those earlier lines of its file.
    #[serde(default)]
    pub retries: u32,
    /// The seconds it was allowed.
    pub time_limit: f64,
    /// How it ended.
    pub verdict: Verdict,
    /// What went wrong.
    pub detail: Option<String>,
    /// Whether its process ran well past the time limit.
    #[serde(default)]
    pub late: bool,
    /// The legal plan's objective.
    pub objective_value: Option<f64>,
    /// Its CRU.
    pub cru: Option<f64>,
    /// Its NRU.
    pub nru: Option<f64>,
    /// The bound that the solver claims.
    pub lower_bound: Option<f64>,
    /// The best objective known apart from this campaign's runs.
    pub best_known: Option<f64>,
    /// The best bound known apart from them.
    pub best_bound: Option<f64>,
    /// The solve time that the solver reports.
    pub own_seconds: Option<f64>,
    /// Its process's time, from outside.
    pub outside_seconds: f64,
    /// Its peak resident memory.
    pub peak_bytes: u64,
    /// The seconds from its start and the objective of each legal plan that was its best so far.
    #[serde(default)]
    pub progress: Vec<(f64, f64)>,
    /// The folder with its plan and its log, from that of the results file.
    pub files: Option<String>,
    /// The release that ran the campaign.
    pub fogcut: String,
    /// The processor, memory and system.
    pub hardware: String,
}

fn first_repeat() -> u32 {
    1
}

impl Record {
    /// A run by this release in that suite, of which nothing else is known yet.
    pub fn new(suite: &str, suite_version: u64) -> Self {
        let fogcut = env!("CARGO_PKG_VERSION").to_owned();
        let suite = suite.to_owned();
        Self {
            format: version::FIRST,
            suite,
            suite_version,
            repeat: first_repeat(),
            fogcut,
            ..Self::default()
        }
    }

    /// The oldest format that holds it. A reader of the first would take a repeat or a retry for a duplicate.
    #[doc(hidden)]
    pub fn oldest_format(&self) -> u64 {
        if self.repeat > 1 || self.retries > 0 { version::SECOND } else { version::FIRST }
    }

    fn parse(line: &[u8]) -> Result<Self, String> {
        let no_result = |error| format!("this is not a result: {error}");
        let value: serde_json::Value = serde_json::from_slice(line).map_err(no_result)?;
        if let Some(cause) = value["format"].as_u64().and_then(|version| FileKind::Results.refusal(version)) {
            return Err(cause);
        }
        serde_json::from_value(value).map_err(no_result)
    }
}

/// Reads a results file. A last line with no end was cut off by a kill, and does not count.
///
/// # Errors
/// The file cannot be read, or a line is not a result.
pub fn read_results(path: impl AsRef<Path>) -> Result<Vec<Record>, Error> {
    let path = path.as_ref();
    let bytes =
        std::fs::read(path).map_err(|error| Error::new(path, format!("cannot read the file: {error}")))?;
    let mut records = Vec::new();
    for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        if line.ends_with(b"\n") && !line.trim_ascii().is_empty() {
            records.push(Record::parse(line).map_err(|cause| Error::new(path, cause).on_line(number))?);
        }
    }
    Ok(records)
}
