//! From a file to a validated problem.

use std::path::{Path, PathBuf};

use fogcut_solver::{Application, Objective, Prices, Problem, Resource, Sites, Subject};

use super::columns::ColumnMap;
use super::loads::Loads;
use super::shape::{ProblemShape, RegionEntry};
use super::site_table::{SiteList, SiteTable, row_of};
use super::{graph, inline_sites, warnings};
use crate::text::{Step, Text};
use crate::value::{ObjectiveName, ShortOr, plain};
use crate::{Error, FileKind, Warning};

/// A problem, with what its file says beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemFile {
    /// The validated problem.
    pub problem: Problem,
    /// The name that the file gives it.
    pub name: Option<String>,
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
    document(&Text::read(path.as_ref())?, overrides)
}

/// Reads a problem from text, as if it were the file at `path`. A site table that it names is read from disk.
///
/// # Errors
/// As for [`read_problem`].
pub fn parse_problem(path: impl AsRef<Path>, text: &str) -> Result<ProblemFile, Error> {
    document(&Text::new(path, text), &Overrides::default())
}

/// Reads only the application of a problem file, which then needs no sites or budget.
///
/// # Errors
/// The file cannot be read, or its graph breaks a rule.
pub fn read_application(path: impl AsRef<Path>) -> Result<Application, Error> {
    parse(&Text::read(path.as_ref())?).map(|(_, application)| application)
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

fn parse(text: &Text) -> Result<(ProblemShape, Application), Error> {
    let file: ProblemShape = text.parse_versioned(FileKind::Problem, |file: &ProblemShape| file.format)?;
    for (key, value) in [("device_rate", plain(file.device_rate)), ("message_size", plain(file.message_size))]
    {
        if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
            return Err(text.error_at(
                &[Step::Key(key)],
                format!("{key} is {value}, but must be a finite number above 0"),
            ));
        }
    }
    if let Some((key, cause)) = file.columns.as_ref().and_then(ColumnMap::unknown_key) {
        return Err(text.error_at(&[Step::Key("columns"), Step::Key(key)], cause));
    }
    // Only a deadline needs the sources' sizes. Without one, the application is just what format 1 made of the file.
    let has_deadlines = file.sinks.iter().any(|sink| sink.deadline.is_some());
    let message_size = plain(file.message_size).filter(|_| has_deadlines);
    let application = graph::application(&file.sources, &file.operators, &file.sinks, message_size);
    Ok((file, application.map_err(|fault| text.locate(&fault))?))
}

fn document(text: &Text, overrides: &Overrides) -> Result<ProblemFile, Error> {
    let (mut file, application) = parse(text)?;
    let understated_format = warnings::understated_format(&file);
    let is_for_cost = file.objective.is_some_and(|name| name.0 == Objective::Cost);
    let objective = overrides.objective.or(overrides.objective_unless_cost.filter(|_| !is_for_cost));
    file.objective = objective.map(ObjectiveName).or(file.objective);
    if let Some(sheet) = &overrides.sheet {
        file.sheet = Some(sheet.as_str().into());
    }
    let mut columns = ColumnMap::of(file.columns.as_ref());
    columns.merge(&overrides.columns);
    file.columns = columns.stored();
    let resource = file.resource.map_or(Resource::Memory, |name| name.0);
    let table = match (&overrides.site_table, &file.sites) {
        (Some(path), _) => Some(path.clone()),
        (None, Some(ShortOr::Short(name))) => Some(text.path.with_file_name("").join(&name.0)),
        _ => None,
    };
    let SiteList { sites, loads, mut warnings, skipped_rows } = match (&table, &file.sites) {
        (Some(path), _) if overrides.site_table.is_none() && !path.exists() => {
            return Err(
                text.error_at(&[Step::Key("sites")], format!("there is no site table at {}", path.display()))
            );
        }
        (Some(path), _) => {
            SiteTable::open(path, &file)?.threads(overrides.threads).read(resource, Loads::of(&file))?
        }
        (None, Some(ShortOr::Long(entries))) => inline_sites::read(text, entries, Loads::of(&file))?,
        (None, _) => {
            return Err(Error::new(
                &text.path,
                "there are no sites; add sites = \"sites.csv\", or [[sites]] tables",
            ));
        }
    };
    let builder = Problem::builder(application, sites)
        .bandwidth(overrides.bandwidth.or(plain(file.bandwidth)))
        .objective(file.objective.map(|name| name.0).unwrap_or_default())
        .compute_weight(plain(file.compute_weight).unwrap_or(1.0))
        .network_weight(plain(file.network_weight).unwrap_or(1.0))
        .resource(resource)
        .send_speed(plain(file.send_speed))
        .regions(file.regions.iter().flatten().map(RegionEntry::region))
        .max_cuts(overrides.max_cuts.or(file.max_cuts))
        .send_once(file.send_once.unwrap_or(false))
        .money(prices(&file))
        .headroom(overrides.headroom.unwrap_or(0.0));
    let problem = builder.build().map_err(|fault| {
        let (Subject::Site(site), Some(path)) = (fault.subject, &table) else { return text.locate(&fault) };
        SiteTable::error_in_row(path, &file, row_of(site, &skipped_rows), fault.key, &fault)
    })?;
    warnings.extend(understated_format);
    warnings.extend(warnings::about(&file, &problem, &loads, table.is_some()));
    let warnings = Warning::list(warnings);
    Ok(ProblemFile { problem, name: file.name.map(|name| name.0), warnings, site_table: table, loads })
}

fn prices(file: &ProblemShape) -> Prices {
    let mut prices = Prices::default();
    prices.price_per_gb = plain(file.price_per_gb).unwrap_or(0.0);
    prices.cloud_core_hour = plain(file.cloud_core_hour).unwrap_or(0.0);
    prices.site_core_hour = plain(file.site_core_hour).unwrap_or(0.0);
    prices
}
