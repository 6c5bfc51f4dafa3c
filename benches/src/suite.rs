//! Suite files, expanded into their instances and solvers.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fogcut_formats::suite::{InstancesEntry, parse_suite, read_suite};
use fogcut_formats::{Error, ProblemFile, read_problem};
use fogcut_generators::{Family, PAPER_DEVICE_RATE, Recipe};
use serde::Serialize;

use crate::Contender;

const BUILT_IN: [(&str, &str); 4] = [
    ("quick", include_str!("../suites/quick.toml")),
    ("paper", include_str!("../suites/paper.toml")),
    ("scaling", include_str!("../suites/scaling.toml")),
    ("standard", include_str!("../suites/standard.toml")),
];
const STANDARD_BEST: &str = include_str!("../suites/standard-best.csv");
const MOST_INSTANCES: usize = 100_000;

pub(crate) enum Origin {
    Generated(Box<Recipe>),
    File(PathBuf),
}

pub(crate) struct Case {
    pub name: String,
    pub group: String,
    pub origin: Origin,
    pub seed: u64,
    /// Instances with the same number are a sequence to a solver that carries its plan along.
    pub chain: usize,
    pub skip: Vec<String>,
    /// The user's own files that a recipe takes parts from.
    parts: Vec<PathBuf>,
}

impl Case {
    /// A checksum of the files that it is read from, if there are any. `site_table` is a problem file's own.
    pub fn checksum(&self, site_table: Option<PathBuf>) -> Result<Option<String>, Error> {
        let files = match &self.origin {
            Origin::File(path) => [path.clone()].into_iter().chain(site_table).collect(),
            Origin::Generated(_) => self.parts.clone(),
        };
        let mut sum = crc32fast::Hasher::new();
        for file in &files {
            sum.update(&std::fs::read(file).map_err(|error| Error::new(file, error))?);
        }
        Ok((!files.is_empty()).then(|| format!("{:08x}", sum.finalize())))
    }
}

/// Instances, solvers and limits.
pub struct Suite {
    /// Its name.
    pub name: String,
    /// The solvers, to which a caller may add.
    pub contenders: Vec<Contender>,
    /// The seconds that each run may take.
    pub time_limit: f64,
    pub(crate) version: u64,
    pub(crate) memory_limit: u64,
    pub(crate) cases: Vec<Case>,
}

/// The committed best value and bound of each instance of the `standard` suite.
pub(crate) fn best_known() -> csv::Result<HashMap<String, (f64, f64)>> {
    let mut known = HashMap::new();
    for row in csv::Reader::from_reader(STANDARD_BEST.as_bytes()).into_deserialize() {
        let (instance, best, bound, _certified): (String, Option<f64>, Option<f64>, bool) = row?;
        // An infeasible instance has neither.
        known.extend(best.zip(bound).map(|figures| (instance, figures)));
    }
    Ok(known)
}

/// What a suite says of one of its instances.
#[derive(Serialize)]
pub struct Listed<'a> {
    name: &'a str,
    group: &'a str,
    seed: u64,
    best_known: Option<f64>,
    best_bound: Option<f64>,
}

impl Suite {
    /// Its instances, in the order in which a campaign runs them.
    pub fn listed(&self) -> anyhow::Result<Vec<Listed<'_>>> {
        let known = best_known()?;
        let listed = self.cases.iter().map(|case| {
            let (best_known, best_bound) = known.get(&case.name).copied().unzip();
            Listed { name: &case.name, group: &case.group, seed: case.seed, best_known, best_bound }
        });
        Ok(listed.collect())
    }

    /// Generates or reads the instance of that name.
    pub fn problem(&self, name: &str) -> anyhow::Result<ProblemFile> {
        let case = self.cases.iter().find(|case| case.name == name);
        match &case.ok_or_else(|| Error::new(&self.name, format!("there is no instance {name:?}")))?.origin {
            Origin::File(path) => Ok(read_problem(path)?),
            Origin::Generated(recipe) => Ok(ProblemFile::of(recipe.generate()?.problem, Some(name.into()))),
        }
    }

    /// Leaves out the solvers that this build cannot run, and says why for each.
    pub fn skip_unrunnable(&mut self) -> Vec<String> {
        let why =
            |contender: &Contender| Some(format!("skipping {}: {}", contender.name, contender.obstacle()?));
        let skipped = self.contenders.iter().filter_map(why).collect();
        self.contenders.retain(|contender| contender.obstacle().is_none());
        skipped
    }

    /// The names and recipes of its generated instances.
    pub fn recipes(&self) -> impl Iterator<Item = (&str, &Recipe)> {
        self.cases.iter().filter_map(|case| match &case.origin {
            Origin::Generated(recipe) => Some((case.name.as_str(), &**recipe)),
            Origin::File(_) => None,
        })
    }

    /// A built-in suite by its name, or else a suite file.
    pub fn open(name: &str) -> Result<Self, Error> {
        let file = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) => parse_suite(name, text)?,
            None if Path::new(name).exists() => read_suite(name)?,
            None => {
                let cause =
                    "there is no such file; the built-in suites are quick, paper, scaling and standard";
                return Err(Error::new(name, cause));
            }
        };
        let contender =
            |(index, entry)| Contender::of(entry).map_err(|cause| file.solver_error(index, cause));
        let mut suite = Self {
            name: file.name.clone(),
            contenders: file.solvers.iter().enumerate().map(contender).collect::<Result<_, _>>()?,
            time_limit: file.time_limit,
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
            suite.expand(entry, &folder).map_err(fault)?;
            if let Some(repeated) = suite.cases[first..].iter().find(|case| !names.insert(case.name.clone()))
            {
                return Err(fault(format!("the instance {:?} is listed twice", repeated.name)));
            }
        }
        Ok(suite)
    }

    fn expand(&mut self, entry: &InstancesEntry, folder: &Path) -> Result<(), String> {
        let chain = self.cases.last().map_or(0, |case| case.chain + 1);
        let group = entry
            .group
            .as_ref()
            .or(entry.family.as_ref())
            .or(entry.problem.as_ref())
            .cloned()
            .unwrap_or_default();
        let case = |name, origin, seed, chain| Case {
            name,
            group: group.clone(),
            origin,
            seed,
            chain,
            skip: entry.skip.clone(),
            parts: entry.application.iter().chain(&entry.site_table).map(|path| folder.join(path)).collect(),
        };
        if let Some(path) = &entry.problem {
            let mut file_alone = InstancesEntry::default();
            file_alone.problem.clone_from(&entry.problem);
            file_alone.group.clone_from(&entry.group);
            file_alone.skip.clone_from(&entry.skip);
            if *entry != file_alone {
                return Err("a problem file takes only group and skip beside it".into());
            }
            // Files of one group are a sequence.
            let chain = self.cases.last().filter(|last| last.group == group).map_or(chain, |last| last.chain);
            self.cases.push(case(path.clone(), Origin::File(folder.join(path)), 1, chain));
            return Ok(());
        }
        let base = base_recipe(entry, folder)?;
        let lengths = [entry.sites.len(), entry.devices.len(), entry.tightness.len(), entry.seeds.len()];
        if lengths
            .iter()
            .fold(1_usize, |all, &len| all.saturating_mul(len.max(1)))
            .saturating_add(self.cases.len())
            > MOST_INSTANCES
        {
            return Err(format!("the suite has more instances than the limit of {MOST_INSTANCES}"));
        }
        for (chain, sites) in (chain..).zip(each(&entry.sites)) {
            let start = self.cases.len();
            for (devices, tightness) in each(&entry.devices)
                .flat_map(|devices| each(&entry.tightness).map(move |tightness| (devices, tightness)))
            {
                for seed in each(&entry.seeds) {
                    let mut recipe = base.clone();
                    recipe.sites = sites.unwrap_or(base.sites);
                    recipe.seed = seed.unwrap_or(1);
                    recipe.devices = devices;
                    recipe.tightness = tightness;
                    recipe.validate().map_err(|error| error.message)?;
                    self.cases.push(case(
                        instance_name(&recipe, entry),
                        Origin::Generated(Box::new(recipe.clone())),
                        recipe.seed,
                        chain,
                    ));
                }
            }
            if entry.shuffle {
                self.cases[start..].sort_by_cached_key(|case| scrambled(&case.name));
            }
        }
        Ok(())
    }
}

/// Each value, or one `None` if there are none.
fn each<T: Copy>(values: &[T]) -> impl Iterator<Item = Option<T>> {
    values.iter().copied().map(Some).chain(values.is_empty().then_some(None))
}

/// A hash that no release of Rust changes.
pub(crate) fn scrambled(text: &str) -> u64 {
    text.bytes().chain([0; 2]).fold(0, |hash: u64, byte| {
        (hash.rotate_left(31) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

fn base_recipe(entry: &InstancesEntry, folder: &Path) -> Result<Recipe, String> {
    let words = |error: fogcut_solver::Error| error.message;
    let family: Family = entry.family.as_ref().ok_or("give a family or a problem")?.parse().map_err(words)?;
    let mut recipe = Recipe::new(family, family.default_sites(), 1);
    (recipe.equilibrium, recipe.operators) = (entry.equilibrium, entry.operators);
    recipe.shape = entry.shape.as_deref().map(str::parse).transpose().map_err(words)?;
    if let Some(path) = &entry.application {
        recipe.application =
            Some(fogcut_formats::read_application(folder.join(path)).map_err(|error| error.to_string())?);
    }
    if let Some(path) = &entry.site_table {
        if !entry.sites.is_empty() {
            return Err("a site table has its own number of sites".into());
        }
        let (sites, _) = fogcut_formats::read_sites(folder.join(path), Some(PAPER_DEVICE_RATE))
            .map_err(|error| error.to_string())?;
        (recipe.sites, recipe.site_table) = (sites.len(), Some(sites));
    }
    Ok(recipe)
}

/// Everything that the instance depends on, so that one name is one instance in every campaign.
fn instance_name(recipe: &Recipe, entry: &InstancesEntry) -> String {
    let parts = [
        Some(recipe.family.name().to_owned()),
        entry.shape.clone().or(entry.application.clone()),
        entry.site_table.clone(),
        recipe.operators.map(|count| format!("o{count}")),
        Some(format!("n{}", recipe.sites)),
        recipe.devices.map(|count| format!("m{count}")),
        recipe.equilibrium.map(|ratio| format!("e{ratio}")),
        recipe.tightness.map(|tightness| format!("t{tightness}")),
        Some(format!("s{}", recipe.seed)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("-")
}
