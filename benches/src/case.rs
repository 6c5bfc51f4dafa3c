//! One instance of a suite: where its problem and its load come from.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fogcut_formats::files::create_folder;
use fogcut_formats::{Error, ProblemFile, Trace, TraceStep, read_problem};
use fogcut_generators::{Instance, Recipe, hourly_trace};
use fogcut_solver::{Objective, Problem};

use crate::{Contender, write_instance};

/// A family's instance, and what the suite changes in it.
pub(crate) struct Generated {
    pub recipe: Recipe,
    pub compute_weight: Option<f64>,
    pub max_cuts: Option<usize>,
}

pub(crate) enum Origin {
    Generated(Box<Generated>),
    File(PathBuf),
}

/// A load that changes.
#[derive(Clone)]
pub(crate) enum Load {
    /// So many hours of the generated trace that has the instance's seed.
    Hours(usize),
    File(PathBuf),
}

pub(crate) struct Case {
    pub name: String,
    pub group: String,
    pub origin: Origin,
    pub seed: u64,
    pub load: Option<Load>,
    pub move_cost: f64,
    /// Instances with the same number are a sequence to a solver that carries its plan along.
    pub chain: usize,
    pub skip: Vec<String>,
    /// The user's own files that a recipe takes parts from.
    pub parts: Vec<PathBuf>,
}

/// An instance in memory and on disk.
pub(crate) struct Staged {
    pub problem: Problem,
    pub file: PathBuf,
    /// The table of sites that a user's own file names.
    pub site_table: Option<PathBuf>,
    /// There are none unless its load changes.
    pub steps: Vec<TraceStep>,
}

impl Generated {
    fn generate(&self, name: &str) -> Result<Instance> {
        let mut instance = self.recipe.generate()?;
        if self.compute_weight.is_none() && self.max_cuts.is_none() {
            return Ok(instance);
        }
        let has_weights = instance.problem.objective() == Objective::Ru;
        ensure!(
            has_weights || self.compute_weight.is_none(),
            Error::new(name, "this instance does not minimise RU, so compute_weights would have no effect")
        );
        let compute_weight = self.compute_weight.unwrap_or(instance.problem.stated_weights()[0]);
        let max_cuts = self.max_cuts.or(instance.problem.max_cuts());
        instance.problem =
            instance.problem.into_builder().compute_weight(compute_weight).max_cuts(max_cuts).build()?;
        Ok(instance)
    }
}

impl Case {
    pub fn recipe(&self) -> Option<&Recipe> {
        match &self.origin {
            Origin::Generated(generated) => Some(&generated.recipe),
            Origin::File(_) => None,
        }
    }

    /// Whether a solver starts here from its plan for the instance before. Through a trace, it carries its plan from step
    /// to step instead.
    pub fn is_in_a_sequence_for(&self, contender: &Contender) -> bool {
        contender.is_stateful() && self.load.is_none()
    }

    /// Reads its own files as a run would, and gives their [`checksum`](Self::checksum). It generates nothing.
    pub fn read_files(&self) -> Result<Option<String>> {
        let Origin::File(path) = &self.origin else { return self.checksum(None) };
        let read = read_problem(path)?;
        if let Some(Load::File(trace)) = &self.load {
            read_steps(trace, &read)?;
        }
        self.checksum(read.site_table.as_ref())
    }

    /// A checksum of the files that it is read from, if there are any. `site_table` is a problem file's own.
    pub fn checksum(&self, site_table: Option<&PathBuf>) -> Result<Option<String>> {
        let mut files = Vec::from_iter(&self.parts);
        if let Origin::File(path) = &self.origin {
            files.push(path);
        }
        files.extend(site_table);
        if let Some(Load::File(trace)) = &self.load {
            files.push(trace);
        }
        let mut sum = crc32fast::Hasher::new();
        for file in &files {
            sum.update(&std::fs::read(file).map_err(|error| Error::new(file, error))?);
        }
        Ok((!files.is_empty()).then(|| format!("{:08x}", sum.finalize())))
    }

    pub fn problem(&self) -> Result<ProblemFile> {
        Ok(match &self.origin {
            Origin::File(path) => read_problem(path)?,
            Origin::Generated(generated) => {
                ProblemFile::of(generated.generate(&self.name)?.problem, Some(self.name.clone()))
            }
        })
    }

    /// Writes whatever is generated into a folder.
    pub fn stage(&self, folder: &Path) -> Result<Staged> {
        create_folder(folder)?;
        let (read, file) = match &self.origin {
            Origin::File(path) => (read_problem(path)?, std::path::absolute(path)?),
            Origin::Generated(generated) => {
                let mut instance = generated.generate(&self.name)?;
                // A campaign solves the problem file alone.
                instance.replanning = None;
                let file = write_instance(folder, &generated.recipe, &instance)?;
                (ProblemFile::of(instance.problem, None), file)
            }
        };
        let steps = self.steps(&read)?;
        Ok(Staged { problem: read.problem, file, site_table: read.site_table, steps })
    }

    /// Its problem's load at each step. There are none unless that changes.
    pub fn steps(&self, read: &ProblemFile) -> Result<Vec<TraceStep>> {
        match self.load {
            None => Ok(Vec::new()),
            Some(Load::File(ref trace)) => read_steps(trace, read),
            Some(Load::Hours(hours)) => {
                let hours = hourly_trace(read.problem.sites(), self.seed).take(hours);
                Ok(hours.map(|hour| TraceStep::new(hour.time, hour.rates)).collect())
            }
        }
    }
}

fn read_steps(path: &Path, problem: &ProblemFile) -> Result<Vec<TraceStep>> {
    let mut trace = Trace::open(path, problem).map_err(without_flags)?;
    let steps: Vec<TraceStep> = trace.by_ref().collect::<Result<_, _>>().map_err(without_flags)?;
    ensure!(!steps.is_empty(), trace.no_steps());
    Ok(steps)
}

/// An error in a trace may suggest a flag of `replay`, which a campaign does not have.
fn without_flags(mut error: Error) -> Error {
    if error.message.split(' ').any(|word| word.starts_with("--")) {
        error.message += ". A suite's trace takes no flags, so mend the file";
    }
    error
}
