//! Suite files, expanded into their instances and solvers.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fogcut_formats::suite::{parse_suite, read_suite};
use fogcut_formats::{Error, ProblemFile, TraceStep};
use fogcut_words::{distinct, require_known};
use serde::Serialize;

use crate::Contender;
use crate::case::Case;
use crate::entries::expand;

const BUILT_IN: [(&str, &str); 6] = [
    ("quick", include_str!("../suites/quick.toml")),
    ("paper", include_str!("../suites/paper.toml")),
    ("soo-gap", include_str!("../suites/soo-gap.toml")),
    ("scaling", include_str!("../suites/scaling.toml")),
    ("standard", include_str!("../suites/standard.toml")),
    ("standard-2", include_str!("../suites/standard-2.toml")),
];
const BEST_KNOWN: [&str; 2] =
    [include_str!("../suites/standard-best.csv"), include_str!("../suites/standard-2-best.csv")];

/// Instances, solvers and limits.
pub struct Suite {
    /// Its name.
    pub name: String,
    /// The seconds that each run may take.
    pub time_limit: f64,
    /// How often each solver runs on each instance, unless it has a number of its own.
    pub repeats: u32,
    /// The groups that are left out.
    pub(crate) dropped_groups: HashSet<String>,
    pub(crate) version: u64,
    pub(crate) memory_limit: u64,
    pub(crate) contenders: Vec<Contender>,
    pub(crate) cases: Vec<Case>,
}

/// The committed best value and bound of each instance of the standard suites.
pub(crate) fn best_known() -> csv::Result<HashMap<String, (f64, f64)>> {
    let mut known = HashMap::new();
    let rows = |table: &'static str| csv::Reader::from_reader(table.as_bytes()).into_deserialize();
    for row in BEST_KNOWN.into_iter().flat_map(rows) {
        let (instance, best, bound, _certified): (String, Option<f64>, Option<f64>, bool) = row?;
        // An infeasible instance has neither.
        known.extend(best.zip(bound).map(|figures| (instance, figures)));
    }
    Ok(known)
}

/// What a suite says of one of its instances.
#[derive(Serialize)]
pub struct Listed<'a> {
    /// Its name in a campaign's results.
    pub name: &'a str,
    /// The name that it is reported under.
    pub group: &'a str,
    /// Its seed.
    pub seed: u64,
    /// What each move costs, if its load changes.
    pub move_cost: Option<f64>,
    /// The objective of the best known plan.
    pub best_known: Option<f64>,
    /// The best known bound.
    pub best_bound: Option<f64>,
}

impl Suite {
    /// Its instances, in the order in which a campaign runs them.
    pub fn listed(&self) -> anyhow::Result<Vec<Listed<'_>>> {
        let known = best_known()?;
        let listed = self.kept_cases().map(|(_, case)| {
            let (best_known, best_bound) = known.get(&case.name).copied().unzip();
            let move_cost = case.load.as_ref().map(|_| case.move_cost);
            Listed {
                name: &case.name,
                group: &case.group,
                seed: case.seed,
                move_cost,
                best_known,
                best_bound,
            }
        });
        Ok(listed.collect())
    }

    /// The instances of the groups that are kept, with their places among all.
    pub(crate) fn kept_cases(&self) -> impl Iterator<Item = (usize, &Case)> {
        self.cases.iter().enumerate().filter(|(_, case)| !self.dropped_groups.contains(&case.group))
    }

    fn case(&self, name: &str) -> Result<&Case, Error> {
        let case = self.cases.iter().find(|case| case.name == name);
        case.ok_or_else(|| Error::new(&self.name, format!("there is no instance {name:?}")))
    }

    /// Generates or reads the instance of that name.
    pub fn problem(&self, name: &str) -> anyhow::Result<ProblemFile> {
        self.case(name)?.problem()
    }

    /// Its load at each step. There are none unless that changes.
    pub fn steps(&self, name: &str) -> anyhow::Result<Vec<TraceStep>> {
        let case = self.case(name)?;
        case.steps(&case.problem()?)
    }

    /// Leaves out all other groups of instances than these, if any are named.
    pub fn keep_groups(&mut self, names: &[String]) -> Result<(), fogcut_solver::Error> {
        let groups = distinct(self.cases.iter().map(|case| case.group.as_str()));
        require_known("group", names, &groups).map_err(|cause| self.bad_choice(&cause))?;
        let is_dropped = |group: &&str| !names.is_empty() && !names.iter().any(|name| name == group);
        self.dropped_groups = groups.into_iter().filter(is_dropped).map(String::from).collect();
        Ok(())
    }

    /// Adds some solvers, beside `only` those of its own that are named, or else all. It leaves out those of its own that
    /// this build cannot run, and says why for each.
    pub fn enter(
        &mut self,
        only: Option<&[String]>,
        more: Vec<Contender>,
    ) -> Result<Vec<String>, fogcut_solver::Error> {
        if let Some(names) = only {
            let known = Vec::from_iter(self.contenders.iter().chain(&more).map(|each| each.name.as_str()));
            require_known("solver", names, &known)
                .map_err(|cause| self.bad_choice(&format!("{cause}; add any other with --solver")))?;
            self.contenders.retain(|contender| names.contains(&contender.name));
        }
        let why =
            |contender: &Contender| Some(format!("skipping {}: {}", contender.name, contender.obstacle()?));
        let skipped = self.contenders.iter().filter_map(why).collect();
        self.contenders.retain(|contender| contender.obstacle().is_none());
        self.contenders.extend(more);
        Ok(skipped)
    }

    fn bad_choice(&self, cause: &str) -> fogcut_solver::Error {
        fogcut_solver::Error::invalid(format!("{}: {cause}", self.name))
    }

    /// A built-in suite by its name, or else a suite file.
    pub fn open(name: &str) -> Result<Self, Error> {
        let file = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) => parse_suite(name, text)?,
            None if Path::new(name).exists() => read_suite(name)?,
            None => {
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                return Err(Error::new(
                    name,
                    format!("there is no such file; the built-in suites are {names}"),
                ));
            }
        };
        let contender =
            |(index, entry)| Contender::of(entry).map_err(|cause| file.solver_error(index, cause));
        let mut suite = Self {
            name: file.name.clone(),
            contenders: file.solvers.iter().enumerate().map(contender).collect::<Result<_, _>>()?,
            time_limit: file.time_limit,
            repeats: file.repeats,
            dropped_groups: HashSet::new(),
            version: file.version,
            memory_limit: file.memory_limit,
            cases: Vec::new(),
        };
        let folder = Path::new(name).with_file_name("");
        let mut names = HashSet::new();
        for (index, entry) in file.instances.iter().enumerate() {
            let fault = |cause: String| file.instances_error(index, cause);
            let is_solver = |name: &String| suite.contenders.iter().any(|contender| contender.name == *name);
            if let Some(unknown) = entry.skip.iter().find(|name| !is_solver(name)) {
                return Err(fault(format!("skip names {unknown:?}, which is not among the solvers")));
            }
            let first = suite.cases.len();
            expand(entry, &folder, &mut suite.cases).map_err(fault)?;
            if let Some(repeated) = suite.cases[first..].iter().find(|case| !names.insert(case.name.clone()))
            {
                return Err(fault(format!("the instance {:?} is listed twice", repeated.name)));
            }
        }
        Ok(suite)
    }
}
