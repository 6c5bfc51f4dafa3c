//! The settings of a search, from keywords that take what the command's flags take.

use std::time::Duration;

use fogcut_formats::units::Dimension;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::{Result, invalid};

/// A bare number, or text with a unit.
pub enum Quantity {
    Number(f64),
    Text(String),
}

impl<'py> FromPyObject<'_, 'py> for Quantity {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            value.extract().map(Self::Text)
        } else {
            value.extract().map(Self::Number)
        }
    }
}

impl Quantity {
    /// Its value, by the parser of the flag that the keyword stands for.
    pub fn parsed(&self, keyword: &str, parse: impl Fn(&str) -> Result<f64, String>) -> Result<f64> {
        let text = match self {
            Self::Number(number) => &number.to_string(),
            Self::Text(text) => text,
        };
        parse(text).map_err(|cause| invalid(format!("invalid value {text:?} for {keyword}: {cause}")))
    }

    pub fn amount(&self, keyword: &str, dimension: Dimension) -> Result<f64> {
        self.parsed(keyword, fogcut::quantity(dimension))
    }

    fn is_unlimited(&self) -> bool {
        matches!(self, Self::Number(f64::INFINITY))
    }
}

/// A count that a keyword gives. Python's numbers may be negative.
pub fn at_least(least: usize, keyword: &str, count: i128) -> Result<usize> {
    let refuse = || invalid(format!("{keyword} is {count}, which is out of range"));
    usize::try_from(count).ok().filter(|&count| count >= least).ok_or_else(refuse)
}

#[pyclass(frozen, module = "_fogcut.native")]
pub struct Settings(pub fogcut_solver::Settings);

#[pymethods]
impl Settings {
    #[new]
    #[pyo3(signature = (gap=None, time_limit=None, memory_limit=None, threads=None, rcs_floor=None, relax=false, certify=false))]
    fn new(
        gap: Option<Quantity>,
        time_limit: Option<Quantity>,
        memory_limit: Option<Quantity>,
        threads: Option<i128>,
        rcs_floor: Option<Quantity>,
        relax: bool,
        certify: bool,
    ) -> Result<Self> {
        let mut settings = fogcut_solver::Settings::default();
        if let Some(gap) = gap {
            settings.gap = gap.amount("gap", Dimension::Ratio)?;
        }
        if let Some(limit) = time_limit.filter(|limit| !limit.is_unlimited()) {
            settings.time_limit =
                Duration::try_from_secs_f64(limit.amount("time_limit", Dimension::Time)?).ok();
        }
        if let Some(limit) = memory_limit {
            settings.memory_limit = limit.parsed("memory_limit", fogcut::positive(Dimension::Size))? as usize;
        }
        if let Some(floor) = rcs_floor {
            settings.rcs_floor = floor.amount("rcs_floor", Dimension::Ratio)?;
        }
        settings.threads = threads.map(|threads| at_least(1, "threads", threads)).transpose()?;
        settings.relax = relax;
        settings.relax_sites = relax;
        settings.certify = certify;
        Ok(Self(settings))
    }

    #[getter]
    fn time_limit(&self) -> Option<f64> {
        self.0.time_limit.map(|limit| limit.as_secs_f64())
    }
}
