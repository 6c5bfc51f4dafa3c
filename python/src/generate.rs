//! Instances of the families.

use std::path::PathBuf;

use fogcut_benches::instance_title;
use fogcut_formats::units::Dimension;
use fogcut_formats::{ProblemFile, read_application, read_sites};
use fogcut_generators::{Family, PAPER_DEVICE_RATE, Recipe};
use pyo3::prelude::*;

use crate::answer::words;
use crate::errors::Result;
use crate::problem::Problem;
use crate::settings::{Quantity, at_least};
use crate::work::in_background;

/// Where a part of an instance is taken from.
#[derive(FromPyObject)]
enum Part {
    Problem(Problem),
    File(PathBuf),
}

/// The keywords of `fogcut.generate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    family: String,
    sites: Option<i128>,
    seed: i128,
    devices: Option<i128>,
    equilibrium: Option<f64>,
    tightness: Option<Quantity>,
    shape: Option<String>,
    operators: Option<i128>,
    regions: Option<i128>,
    levels: Option<i128>,
    application: Option<Part>,
    site_table: Option<Part>,
    posed: bool,
}

impl Keywords {
    fn recipe(&self, warnings: &mut Vec<String>) -> Result<Recipe> {
        let count = |keyword, count: Option<i128>| count.map(|count| at_least(0, keyword, count)).transpose();
        let family: Family = self.family.parse()?;
        let sites = count("sites", self.sites)?.unwrap_or(family.default_sites());
        let mut recipe = Recipe::new(family, sites, at_least(0, "seed", self.seed)? as u64);
        recipe.devices = count("devices", self.devices)?.map(|devices| devices as u64);
        recipe.equilibrium = self.equilibrium;
        recipe.tightness =
            self.tightness.as_ref().map(|part| part.amount("tightness", Dimension::Ratio)).transpose()?;
        recipe.shape = self.shape.as_deref().map(str::parse).transpose()?;
        recipe.operators = count("operators", self.operators)?;
        recipe.regions = count("regions", self.regions)?;
        recipe.levels = count("levels", self.levels)?;
        recipe.application = match &self.application {
            Some(Part::Problem(problem)) => Some(problem.get().application().clone()),
            Some(Part::File(path)) => Some(read_application(path)?),
            None => None,
        };
        recipe.site_table = match &self.site_table {
            Some(Part::Problem(problem)) => Some(problem.get().sites().clone()),
            Some(Part::File(path)) => {
                let (sites, of_the_table) = read_sites(path, Some(PAPER_DEVICE_RATE))?;
                warnings.extend(words(of_the_table));
                Some(sites)
            }
            None => None,
        };
        Ok(recipe)
    }
}

/// The instance, and the warnings.
#[pyfunction]
pub fn generate(py: Python, keywords: Keywords) -> Result<(Problem, Vec<String>)> {
    in_background(py, move |_| {
        let mut warnings = Vec::new();
        let recipe = keywords.recipe(&mut warnings)?;
        let instance = recipe.generate()?;
        warnings.extend(fogcut_benches::idle_tightness(&recipe, &instance).map(String::from));
        let title = instance_title(&recipe, &instance);
        let problem = if keywords.posed { instance.posed()? } else { instance.problem };
        Ok((ProblemFile::of(problem, Some(title)).into(), warnings))
    })
}
