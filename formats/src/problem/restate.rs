//! A problem that a program holds, stated again as keys: to change it, to write it, or to pass it to another process.

use std::io;
use std::path::Path;

use fogcut_solver::{Problem, Site};

use super::columns::Key;
use super::document::Document;
use super::frame::Frame;
use super::keyed::Keyed;
use super::loads::Loads;
use super::shape::{ProblemShape, SiteEntry};
use super::{Draft, Overrides, ProblemFile};
use crate::files::{has_extension, write_atomically};
use crate::memory::label;
use crate::printing::{to_json, to_toml};
use crate::text::Text;
use crate::value::{Pairs, Rate, ShortOr};
use crate::{Error, limits};

const WHAT: &str = "problem";

impl Document {
    /// A problem file's keys from a program's values, as JSON. Errors give the keys that lead to a fault, and no line.
    ///
    /// # Errors
    /// The keys or the graph break a rule.
    pub fn of_values(json: String) -> Result<Self, Error> {
        Self::parse(Text::of_values(WHAT, json))
    }

    /// The problem whose [`Frame::of`] and [`ProblemFile::conventions`] these are. Every cell is taken as it is.
    ///
    /// # Errors
    /// They are not.
    pub fn restored(
        &self,
        sites: &Frame,
        conventions: &str,
        overrides: &Overrides,
    ) -> Result<ProblemFile, Error> {
        let loads: Loads = Text::of_values(WHAT, conventions.into()).parse()?;
        let sites = Keyed::new(sites, &loads.sources).and_then(|keyed| keyed.sites(keyed.numbers(Key::Rate)));
        let sites = sites.ok_or_else(|| Error::new(label(WHAT), "the stored sites are damaged"))?;
        let problem =
            self.builder(sites, overrides).build().map_err(|fault| Error::new(label(WHAT), fault))?;
        let name = self.file.name.as_ref().map(|name| name.0.clone());
        Ok(ProblemFile { loads, flow: self.file.flow.clone(), ..ProblemFile::of(problem, name) })
    }
}

/// These are for fogcut's Python package.
#[doc(hidden)]
impl ProblemFile {
    /// A problem that came from no file. A trace for it counts bytes.
    pub fn of(problem: Problem, name: Option<String>) -> Self {
        let sources = problem.application().sources();
        let loads = Loads::of_sources(sources);
        Self { problem, name, flow: None, warnings: Vec::new(), site_table: None, loads }
    }

    /// Another state of the same sites, such as under another load.
    pub fn with_problem(&self, problem: Problem) -> Self {
        Self {
            problem,
            name: self.name.clone(),
            flow: self.flow.clone(),
            warnings: Vec::new(),
            site_table: None,
            loads: self.loads.clone(),
        }
    }

    /// Its keys but for the sites, as JSON.
    pub fn keys(&self) -> String {
        serde_json::json!(self.shape()).to_string()
    }

    /// What the bare numbers of a trace for it count, as JSON.
    pub fn conventions(&self) -> String {
        serde_json::json!(self.loads).to_string()
    }

    /// What the bare numbers of its sites' load counted, unless that was bytes.
    pub fn counted(&self) -> Option<&'static str> {
        if self.loads.bare_rate() != 1.0 {
            return Some("messages");
        }
        self.loads.by_devices.contains(&true).then_some("devices")
    }

    /// One JSON file that lists the sites too. It has no place for headroom or a previous plan.
    pub fn to_json(&self) -> String {
        to_json(&self.shape_with_sites())
    }

    /// Writes that file, as TOML unless its name ends in `.json`. It is refused if it would be too large to read back.
    pub fn write(&self, path: &Path) -> Result<io::Result<()>, Error> {
        /// No site's entry is shorter, so more sites than this allows need not be laid out to be refused.
        const LEAST_SITE_BYTES: u64 = 30;
        let is_json = has_extension(path, "json");
        let limit = if is_json { limits::DATA_BYTES } else { limits::TEXT_BYTES };
        let laid_out = || if is_json { self.to_json() } else { to_toml(&[], &self.shape_with_sites()) };
        let text = (self.problem.sites().len() as u64 * LEAST_SITE_BYTES <= limit).then(laid_out);
        let Some(text) = text.filter(|text| text.len() as u64 <= limit) else {
            let hint = if is_json { "" } else { "; a name that ends in .json allows more" };
            return Err(Error::new(
                path,
                format!("the file would be past the limit of {} MiB{hint}", limit >> 20),
            ));
        };
        Ok(write_atomically(path, |out| out.write_all(text.as_bytes())))
    }

    fn shape(&self) -> ProblemShape {
        let mut draft = Draft::from(&self.problem);
        draft.name.clone_from(&self.name);
        draft.flow.clone_from(&self.flow);
        [draft.compute_weight, draft.network_weight] = self.problem.stated_weights();
        draft.file()
    }

    fn shape_with_sites(&self) -> ProblemShape {
        let sources = self.problem.application().sources();
        let entry = |site: Site| {
            let by_name = |rates: &[f64]| {
                Pairs(
                    sources
                        .iter()
                        .zip(rates)
                        .map(|(source, &rate)| (source.name.clone(), Rate(rate)))
                        .collect(),
                )
            };
            let rate = site.rates.is_none().then_some(Rate(site.rate));
            SiteEntry { rate, rates: site.rates.map(by_name), ..SiteEntry::without_load(site) }
        };
        let sites = Some(ShortOr::Long(self.problem.sites().iter().map(entry).collect()));
        let file = ProblemShape { sites, ..self.shape() };
        ProblemShape { format: Some(file.oldest_format()).max(file.format), ..file }
    }
}
