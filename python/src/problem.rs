//! Problems, and the keys that they are made from.

use std::path::PathBuf;
use std::sync::Arc;

use fogcut_formats::memory::{self, Frame, SitesFrom};
use fogcut_formats::units::Dimension;
use fogcut_formats::{ColumnMap, Overrides, ProblemFile};
use fogcut_solver::Objective;
use fogcut_words::by_name;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::answer::words;
use crate::columns::{self, Table};
use crate::errors::{Result, invalid};
use crate::plan::{Choices, Stored};
use crate::settings::{Quantity, at_least};
use crate::work::in_background;

/// A problem's keys, with its application validated and its sites not read yet.
#[pyclass(frozen, module = "_fogcut.native")]
pub struct Document {
    keys: Arc<memory::Document>,
    overrides: Overrides,
}

#[pymethods]
impl Document {
    #[new]
    fn new(py: Python, json: String) -> Result<Self> {
        let keys = py.detach(|| memory::Document::of_values(json))?;
        Ok(Self { keys: keys.into(), overrides: Overrides::default() })
    }

    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        objective: Option<&str>,
        max_cuts: Option<i128>,
        sheet: Option<String>,
        columns: Vec<(String, String)>,
    ) -> Result<Self> {
        let mut overrides = Overrides::default();
        let objective = objective.map(|name| by_name("objective", name, Objective::ALL, Objective::name));
        overrides.objective = objective.transpose().map_err(invalid)?;
        overrides.max_cuts = max_cuts.map(|cuts| at_least(1, "max_cuts", cuts)).transpose()?;
        overrides.sheet = sheet;
        for (key, heading) in columns {
            overrides.columns.merge(&ColumnMap::of_pair(&key, &heading).map_err(invalid)?);
        }
        let keys = in_background(py, move |_| Ok(memory::Document::read(&path)?))?;
        Ok(Self { keys: keys.with(&overrides).into(), overrides })
    }

    fn sources(&self) -> Vec<&str> {
        self.keys.application().sources().iter().map(|source| source.name.as_str()).collect()
    }

    fn knows_heading(&self, heading: &str) -> bool {
        self.keys.knows_heading(heading)
    }

    /// The problem with the sites that the keys list or name, or else with those in that file.
    fn with_own_sites(
        &self,
        py: Python,
        site_table: Option<PathBuf>,
        bandwidth: Option<Quantity>,
        headroom: Option<Quantity>,
    ) -> Result<Problem> {
        let mut overrides = self.overrides(bandwidth, headroom)?;
        overrides.site_table = site_table;
        let keys = self.keys.clone();
        in_background(py, move |_| Ok(keys.problem(&overrides, SitesFrom::Own)?.into()))
    }

    /// The problem with the sites in those columns.
    fn with_table(
        &self,
        py: Python,
        table: Table,
        bandwidth: Option<Quantity>,
        headroom: Option<Quantity>,
    ) -> Result<Problem> {
        let overrides = self.overrides(bandwidth, headroom)?;
        let frame = table.frame()?;
        Ok(py.detach(|| self.keys.problem(&overrides, SitesFrom::Frame(&frame)))?.into())
    }

    /// The same for a dict of columns, unless one of them needs converting.
    fn with_columns(
        &self,
        columns: &Bound<PyDict>,
        bandwidth: Option<Quantity>,
        headroom: Option<Quantity>,
    ) -> Result<Option<Problem>> {
        Table::of_dict(columns)
            .map(|table| self.with_table(columns.py(), table, bandwidth, headroom))
            .transpose()
    }

    /// The problem with the sites of another.
    fn with_sites_of(
        &self,
        py: Python,
        other: &Problem,
        bandwidth: Option<Quantity>,
        headroom: Option<Quantity>,
    ) -> Result<Problem> {
        let overrides = self.overrides(bandwidth, headroom)?;
        Ok(py.detach(|| self.keys.problem(&overrides, SitesFrom::Problem(&other.0)))?.into())
    }

    /// The problem that a pickle holds.
    fn restored(&self, py: Python, table: Table, conventions: &str, headroom: f64) -> Result<Problem> {
        let mut overrides = Overrides::default();
        overrides.headroom = Some(headroom);
        let frame = table.frame()?;
        Ok(py.detach(|| self.keys.restored(&frame, conventions, &overrides))?.into())
    }
}

impl Document {
    fn overrides(&self, bandwidth: Option<Quantity>, headroom: Option<Quantity>) -> Result<Overrides> {
        let mut overrides = self.overrides.clone();
        let rate = fogcut::positive(Dimension::Rate);
        overrides.bandwidth = bandwidth.map(|bandwidth| bandwidth.parsed("bandwidth", rate)).transpose()?;
        overrides.headroom =
            headroom.map(|headroom| headroom.parsed("headroom", fogcut::headroom)).transpose()?;
        Ok(overrides)
    }
}

#[pyclass(frozen, from_py_object, module = "_fogcut.native")]
#[derive(Clone)]
pub struct Problem(pub Arc<ProblemFile>);

impl From<ProblemFile> for Problem {
    fn from(file: ProblemFile) -> Self {
        Self(file.into())
    }
}

impl Problem {
    pub fn get(&self) -> &fogcut_solver::Problem {
        &self.0.problem
    }

    /// What a summary calls it.
    pub fn title(&self) -> &str {
        self.0.name.as_deref().unwrap_or("problem")
    }

    /// The same sites in another state.
    pub fn changed(&self, problem: fogcut_solver::Problem) -> Self {
        self.0.with_problem(problem).into()
    }
}

#[pymethods]
impl Problem {
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        words(&self.0.warnings)
    }

    #[getter]
    fn site_count(&self) -> usize {
        self.get().sites().len()
    }

    #[getter]
    fn objective(&self) -> &'static str {
        self.get().objective().name()
    }

    #[getter]
    fn bandwidth(&self) -> Option<f64> {
        self.get().bandwidth()
    }

    #[getter]
    fn max_cuts(&self) -> Option<usize> {
        self.get().max_cuts()
    }

    #[getter]
    fn headroom(&self) -> f64 {
        self.get().headroom()
    }

    /// It is `None` unless there is a previous plan.
    #[getter]
    fn move_cost(&self) -> Option<f64> {
        self.get().previous().map(|_| self.get().move_cost())
    }

    #[getter]
    fn counted(&self) -> Option<&'static str> {
        self.0.counted()
    }

    fn site_names(&self) -> Vec<&str> {
        (0..self.site_count()).map(|site| self.get().sites().name(site)).collect()
    }

    fn keys(&self) -> String {
        self.0.keys()
    }

    fn conventions(&self, py: Python) -> String {
        py.detach(|| self.0.conventions())
    }

    fn sites<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        columns::to_dict(py, py.detach(|| Frame::of(self.get()).into_columns()))
    }

    fn json(&self, py: Python) -> String {
        py.detach(|| self.0.to_json())
    }

    fn write(&self, py: Python, path: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.0.write(&path))??)
    }

    /// The same problem under another load: a rate for each site, or for each site in turn a rate for each source.
    fn with_rates(&self, py: Python, rates: PyReadonlyArray1<f64>, is_by_source: bool) -> Result<Self> {
        let rates = rates.as_array().to_vec();
        py.detach(|| {
            let problem = self.get().clone();
            Ok(self.changed(if is_by_source {
                problem.with_source_rates(rates)
            } else {
                problem.with_rates(rates)
            }?))
        })
    }

    /// The problem for a fleet that runs that plan now, the plan's sites that are gone, and the warnings.
    fn with_previous(
        &self,
        py: Python,
        plan: Stored,
        move_cost: Quantity,
    ) -> Result<(Self, Vec<String>, Vec<String>)> {
        let move_cost = move_cost.parsed("move_cost", fogcut::move_cost)?;
        let label = plan.label();
        py.detach(|| {
            let (previous, warnings) = plan.plan_file()?.running(&label, self.get())?;
            let problem = self.get().clone().with_previous(previous.cuts, move_cost)?;
            Ok((self.changed(problem), previous.gone_sites, words(warnings)))
        })
    }

    fn previous_json(&self, py: Python) -> Option<String> {
        py.detach(|| memory::previous_as_json(self.get()))
    }

    fn previous_plan(&self, py: Python) -> Option<Choices> {
        py.detach(|| Some(Choices::of(self.get(), &self.get().previous()?.plan()?)))
    }
}
