//! From a file to a validated problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fogcut_solver::{Application, Objective, Problem, Resource, Sites};

use super::columns::ColumnMap;
use super::document::{Document, SitesFrom};
use super::loads::Loads;
use super::shape::ProblemShape;
use super::site_table::SiteTable;
use crate::text::Text;
use crate::{Error, FlowFacts, Warning};

/// A problem, with what its file says beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemFile {
    /// The validated problem.
    pub problem: Problem,
    /// The name that the file gives it.
    pub name: Option<String>,
    /// What the file says of the Node-RED flow that it came from.
    pub flow: Option<FlowFacts>,
    /// What the user should be told: skipped columns, keys with no effect, assumed figures, doubtful units.
    pub warnings: Vec<Warning>,
    /// The file that the sites came from, unless they are in the problem's own.
    pub site_table: Option<PathBuf>,
    pub(crate) loads: Loads,
}

/// Settings that take the place of the file's own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// Bmax, in bytes a second.
    pub bandwidth: Option<f64>,
    /// What to minimise.
    pub objective: Option<Objective>,
    /// What to minimise in place of any objective but the cost, unless `objective` is given.
    pub objective_unless_cost: Option<Objective>,
    /// The rise in all rates that every limit must survive, as a fraction.
    pub headroom: Option<f64>,
    /// The most different cuts that the sites may run.
    pub max_cuts: Option<usize>,
    /// A site table.
    pub site_table: Option<PathBuf>,
    /// The worksheet that holds the sites.
    pub sheet: Option<String>,
    /// Headings of the site table, for some keys.
    pub columns: ColumnMap,
    /// How many threads may read a large site table. The default is one for each core.
    pub threads: Option<usize>,
}

/// Reads a problem from TOML, or from JSON if the file's name ends in `.json`.
///
/// # Errors
/// The file or its site table cannot be read, or breaks a rule.
pub fn read_problem(path: impl AsRef<Path>) -> Result<ProblemFile, Error> {
    read_problem_with(path, &Overrides::default())
}

/// Reads a problem with some of its settings replaced.
///
/// # Errors
/// As for [`read_problem`].
pub fn read_problem_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<ProblemFile, Error> {
    Document::read(path.as_ref())?.with(overrides).problem(overrides, SitesFrom::Own)
}

/// Reads a problem from text, as if it were the file at `path`. A site table that it names is read from disk.
///
/// # Errors
/// As for [`read_problem`].
pub fn parse_problem(path: impl AsRef<Path>, text: &str) -> Result<ProblemFile, Error> {
    Document::parse(Text::new(path, text))?.problem(&Overrides::default(), SitesFrom::Own)
}

/// Reads only the application of a problem file, which then needs no sites or budget.
///
/// # Errors
/// The file cannot be read, or its graph breaks a rule.
pub fn read_application(path: impl AsRef<Path>) -> Result<Application, Error> {
    Document::read(path.as_ref()).map(|document| Arc::unwrap_or_clone(document.application))
}

/// Reads a site table on its own, and gives the warnings with it. It needs `name`, `capacity`, and
/// `rate` or `devices`.
///
/// # Errors
/// The table cannot be read, or breaks a rule.
pub fn read_sites(path: impl AsRef<Path>, device_rate: Option<f64>) -> Result<(Sites, Vec<Warning>), Error> {
    let path = path.as_ref();
    let loads = Loads::of_devices(device_rate);
    let list = SiteTable::open(path, &ProblemShape::default())?.read(Resource::Memory, loads)?;
    Ok((list.sites, Warning::list(list.warnings)))
}
