//! A campaign's results: one JSON object on each line, each complete in itself.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::text::newer_format;
use crate::{Error, FORMAT};

/// How a run ended, by the checker and not by the solver's own word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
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
    /// It was killed at the time limit.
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
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

/// One solver's run on one instance.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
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
    /// The solver's name.
    pub solver: String,
    /// The built-in algorithm behind it, unless it is an outside command.
    pub algorithm: Option<String>,
    /// The solver's command or settings, and its limits.
    pub setup: String,
    /// The seconds it was allowed.
    pub time_limit: f64,
    /// How it ended.
    pub verdict: Verdict,
    /// What went wrong.
    pub detail: Option<String>,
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
    /// The release that ran the campaign.
    pub fogcut: String,
    /// The processor, memory and system.
    pub hardware: String,
}

impl Record {
    /// Marks the run as a false claim if a legal plan of objective `best` refutes it.
    pub fn refute(&mut self, best: f64) {
        // The extra thousandth is for the rounding of the two sums.
        let is_above = |value: f64| value - best > 1.001 * fogcut_solver::OPTIMAL_GAP * value;
        let claim = match (self.verdict, self.objective_value, self.lower_bound) {
            (Verdict::Infeasible, ..) => "that there is no plan".to_owned(),
            (Verdict::Optimal, Some(value), _) if is_above(value) => format!("that {value} is optimal"),
            (Verdict::Optimal | Verdict::Feasible, _, Some(bound)) if is_above(bound) => {
                format!("a lower bound of {bound}")
            }
            _ => return,
        };
        (self.verdict, self.detail) =
            (Verdict::FalseClaim, Some(format!("it claims {claim}, but a plan of {best} is known")));
    }
}

/// Reads a results file. A last line with no end was cut off by a kill, and does not count.
pub fn read_results(path: &Path) -> Result<Vec<Record>, Error> {
    let bytes =
        std::fs::read(path).map_err(|error| Error::new(path, format!("cannot read the file: {error}")))?;
    let parse = |(index, line): (usize, &[u8])| {
        let fault = |cause: String| Error::new(path, cause).on_line(index + 1);
        let value: serde_json::Value =
            serde_json::from_slice(line).map_err(|error| fault(format!("this is not a result: {error}")))?;
        match value["format"].as_u64() {
            Some(version) if version > FORMAT => Err(fault(newer_format(version))),
            _ => {
                serde_json::from_value(value).map_err(|error| fault(format!("this is not a result: {error}")))
            }
        }
    };
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').enumerate();
    lines.filter(|(_, line)| line.ends_with(b"\n") && !line.trim_ascii().is_empty()).map(parse).collect()
}

/// One of `count` parts of a campaign, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which part.
    pub index: usize,
    /// Of how many.
    pub count: usize,
}

impl Shard {
    /// The name of its results file.
    pub fn file_name(self) -> String {
        if self.count == 1 {
            "results.jsonl".into()
        } else {
            format!("results-{}-of-{}.jsonl", self.index, self.count)
        }
    }

    /// The shard whose results file has that name.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.strip_prefix("results")?.strip_suffix(".jsonl")? {
            "" => Some(Self { index: 1, count: 1 }),
            part => part.strip_prefix('-')?.replace("-of-", "/").parse().ok(),
        }
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= 100_000)
            .ok_or("a shard is I/N, with I from 1 to N, such as 2/8".into())
    }
}
