//! A problem's keys, and the sites that make a problem of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fogcut_solver::{Application, Objective, Prices, Problem, ProblemBuilder, Resource, Sites, Subject};

use super::columns::{ColumnMap, Key};
use super::frame::Frame;
use super::layout::Wanted;
use super::loads::Loads;
use super::shape::{ProblemShape, RegionEntry};
use super::site_table::{Origin, SiteList, SiteTable, row_of};
use super::{Overrides, ProblemFile, graph, inline_sites, keyed, warnings};
use crate::text::{Step, Text};
use crate::value::{ObjectiveName, ShortOr, plain};
use crate::{Error, FileKind, Warning};

/// A problem's keys, with its application validated and its sites not read yet.
#[derive(Debug)]
pub struct Document {
    text: Text,
    pub(super) file: ProblemShape,
    pub(super) application: Arc<Application>,
    graph_warnings: Vec<String>,
    understated_format: Option<String>,
}

/// Which sites a [`Document`] gets.
#[derive(Clone, Copy, Debug)]
pub enum SitesFrom<'a> {
    /// Those that it lists or names, unless the overrides name a table.
    Own,
    /// A table that a program holds.
    Frame(&'a Frame<'a>),
    /// Those of another problem, as they are.
    Problem(&'a ProblemFile),
}

impl Document {
    /// Reads a problem file.
    ///
    /// # Errors
    /// The file cannot be read, or its keys or its graph break a rule.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(Text::read(path)?)
    }

    pub(super) fn parse(text: Text) -> Result<Self, Error> {
        let file: ProblemShape =
            text.parse_versioned(FileKind::Problem, |file: &ProblemShape| file.format)?;
        for (key, value) in
            [("device_rate", plain(file.device_rate)), ("message_size", plain(file.message_size))]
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
        // Where nothing needs the sources' sizes, the application is just what format 1 made of the file.
        let message_size = file.message_size.filter(|_| file.needs_message_sizes());
        let defaults =
            graph::Defaults { message_size, send_time: file.send_time, receive_time: file.receive_time };
        let application = graph::application(&file.sources, &file.operators, &file.sinks, defaults);
        let application = application.map_err(|fault| text.locate(&fault))?;
        Ok(Self {
            understated_format: warnings::understated_format(&file),
            graph_warnings: warnings::about_the_graph(&file, &application),
            application: application.into(),
            text,
            file,
        })
    }

    /// Takes the overrides that bear on how a site table is read: the objective, the sheet and the columns.
    #[must_use]
    pub fn with(mut self, overrides: &Overrides) -> Self {
        let file = &mut self.file;
        let is_for_cost = file.objective.is_some_and(|name| name.0 == Objective::Cost);
        let objective = overrides.objective.or(overrides.objective_unless_cost.filter(|_| !is_for_cost));
        file.objective = objective.map(ObjectiveName).or(file.objective);
        if let Some(sheet) = &overrides.sheet {
            file.sheet = Some(sheet.as_str().into());
        }
        let mut columns = ColumnMap::of(file.columns.as_ref());
        columns.merge(&overrides.columns);
        file.columns = columns.stored();
        self
    }

    /// The problem with those sites, and with the overrides that [`with`](Self::with) does not take.
    ///
    /// # Errors
    /// The sites cannot be read, or the problem breaks a rule.
    pub fn problem(&self, overrides: &Overrides, from: SitesFrom) -> Result<ProblemFile, Error> {
        let site_table = if matches!(from, SitesFrom::Own) { self.site_table(overrides)? } else { None };
        let table = match from {
            SitesFrom::Frame(frame) => Some(Origin::Frame(frame)),
            SitesFrom::Own | SitesFrom::Problem(_) => site_table.as_deref().map(Origin::File),
        };
        let SiteList { sites, loads, mut warnings, skipped_rows } = match (table, from) {
            (Some(table), _) => self.sites_in(table, overrides.threads)?,
            (None, SitesFrom::Problem(other)) => self.sites_of(other)?,
            (None, _) => self.own_sites()?,
        };
        let problem = self.builder(sites, overrides).build().map_err(|fault| {
            let (Subject::Site(site), Some(table)) = (fault.subject, table) else {
                return self.text.locate(&fault);
            };
            SiteTable::error_in_row(table, &self.file, row_of(site, &skipped_rows), fault.key, &fault)
        })?;
        warnings.extend(self.understated_format.clone());
        warnings.extend(warnings::about(&self.file, &self.graph_warnings, &problem, &loads, table.is_some()));
        let name = self.file.name.as_ref().map(|name| name.0.clone());
        let flow = self.file.flow.clone();
        Ok(ProblemFile { problem, name, flow, warnings: Warning::list(warnings), site_table, loads })
    }

    /// The graph that every site runs.
    pub fn application(&self) -> &Application {
        &self.application
    }

    /// Whether a site table's column with that heading stands for some key.
    pub fn knows_heading(&self, heading: &str) -> bool {
        ColumnMap::of(self.file.columns.as_ref()).knows(heading)
    }

    fn resource(&self) -> Resource {
        self.file.resource.map_or(Resource::Memory, |name| name.0)
    }

    /// The file that holds the sites, if one is named.
    fn site_table(&self, overrides: &Overrides) -> Result<Option<PathBuf>, Error> {
        let (None, Some(ShortOr::Short(name))) = (&overrides.site_table, &self.file.sites) else {
            return Ok(overrides.site_table.clone());
        };
        let path = self.text.path.with_file_name("").join(&name.0);
        if !path.exists() {
            let cause = format!("there is no site table at {}", path.display());
            return Err(self.text.error_at(&[Step::Key("sites")], cause));
        }
        Ok(Some(path))
    }

    fn sites_in(&self, table: Origin, threads: Option<usize>) -> Result<SiteList, Error> {
        if let Origin::Frame(frame) = table
            && let Some(list) = keyed::read(frame, &self.file, self.resource())
        {
            return Ok(list);
        }
        SiteTable::at(table, &self.file)?.threads(threads).read(self.resource(), Loads::of(&self.file))
    }

    fn own_sites(&self) -> Result<SiteList, Error> {
        let Some(ShortOr::Long(entries)) = &self.file.sites else {
            let cause = "there are no sites; add sites = \"sites.csv\", or [[sites]] tables";
            return Err(Error::new(&self.text.path, cause));
        };
        inline_sites::read(&self.text, entries, Loads::of(&self.file))
    }

    fn sites_of(&self, other: &ProblemFile) -> Result<SiteList, Error> {
        let sites = other.problem.sites();
        let own = Loads::of(&self.file);
        let has_same_sources = own.sources == other.loads.sources;
        if sites.has_source_rates() && !has_same_sources {
            let cause = "the sites have rates for other sources than these, so give the sites too";
            return Err(self.text.error_at(&[Step::Key("sources")], cause));
        }
        let unread_keys = other.loads.unread_keys.clone();
        let wanted = Wanted::by(&self.file);
        let is_lacking =
            |key: &Key| wanted.includes(*key) && unread_keys.iter().any(|unread| unread == key.name());
        if let Some(key) = Key::OPTIONAL.into_iter().find(is_lacking) {
            let cause = format!(
                "these keys need the sites' column {}, which was skipped when they were read; give the sites again",
                key.name()
            );
            return Err(Error::new(&self.text.path, cause));
        }
        // A trace for these sites counts what their table counted, unless the keys say anew what that is.
        let is_restated = self.file.device_rate.is_some() || self.file.message_size.is_some();
        let mut loads = if has_same_sources && !is_restated { other.loads.clone() } else { own };
        loads.unread_keys = unread_keys;
        Ok(SiteList { sites: sites.clone(), loads, warnings: Vec::new(), skipped_rows: Vec::new() })
    }

    pub(super) fn builder(&self, sites: Sites, overrides: &Overrides) -> ProblemBuilder {
        let file = &self.file;
        Problem::sharing(self.application.clone(), sites)
            .bandwidth(overrides.bandwidth.or(plain(file.bandwidth)))
            .objective(file.objective.map(|name| name.0).unwrap_or_default())
            .compute_weight(plain(file.compute_weight).unwrap_or(1.0))
            .network_weight(plain(file.network_weight).unwrap_or(1.0))
            .resource(self.resource())
            .send_speed(plain(file.send_speed))
            .receive_speed(plain(file.receive_speed))
            .engine_delay(plain(file.engine_delay).unwrap_or(0.0))
            .regions(file.regions.iter().flatten().map(RegionEntry::region))
            .max_cuts(overrides.max_cuts.or(file.max_cuts))
            .send_once(file.send_once.unwrap_or(false))
            .max_cores(plain(file.max_cores))
            .money(prices(file))
            .headroom(overrides.headroom.unwrap_or(0.0))
    }
}

fn prices(file: &ProblemShape) -> Prices {
    let mut prices = Prices::default();
    prices.price_per_gb = plain(file.price_per_gb).unwrap_or(0.0);
    prices.cloud_core_hour = plain(file.cloud_core_hour).unwrap_or(0.0);
    prices.site_core_hour = plain(file.site_core_hour).unwrap_or(0.0);
    prices
}
