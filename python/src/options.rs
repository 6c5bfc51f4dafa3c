//! Each site's options as rectangular arrays, and the scoring of picks among them.
//!
//! Sites differ in how many options they have. A shorter row repeats its last option, so that any column is a valid pick
//! at any site.

use std::collections::HashMap;

use fogcut_solver::{Cut, Score, SiteOption, SiteOptions, limits, site_options};
use fogcut_words::quoted;
use numpy::ndarray::ArrayView1;
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{Result, invalid};
use crate::plan::{Choices, operator_names};
use crate::problem::Problem;
use crate::work::{Signals, in_background};

/// What stands for no cut, and for no region.
const NONE: i32 = -1;

#[pyclass(frozen, module = "_fogcut.native")]
pub struct Options {
    problem: Problem,
    options: SiteOptions,
    counts: Vec<usize>,
    width: usize,
}

#[pymethods]
impl Options {
    #[new]
    fn new(py: Python, problem: Problem) -> Result<Self> {
        in_background(py, move |_| {
            let options = site_options(problem.get())?;
            let counts: Vec<usize> = (0..options.site_count()).map(|site| options.at(site).len()).collect();
            let width = counts.iter().copied().fold(1, usize::max);
            if width * counts.len() > limits::OPTIONS {
                let size = format!("{} sites with up to {width} options each", counts.len());
                return Err(invalid(format!("{size} are past the limit of {} in all", limits::OPTIONS)));
            }
            Ok(Self { problem, options, counts, width })
        })
    }

    fn cuts(&self) -> Vec<Vec<String>> {
        self.options.cuts().iter().map(|cut| operator_names(self.problem.get(), cut)).collect()
    }

    /// The arrays of `fogcut.Options`, by their names there.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let problem = self.problem.get();
        let sites = 0..self.counts.len();
        let index = |region: Option<usize>| region.map_or(NONE, |region| region as i32);
        let stays = |site: usize| {
            let first = self.options.at(site).next().map(|option| &self.options.cuts()[option.cut]);
            first.is_some() && first == problem.previous().and_then(|previous| previous.cut(site))
        };
        let regions = problem.regions();
        let arrays = PyDict::new(py);
        arrays.set_item("cost", self.grid(py, f64::INFINITY, |option| option.cost)?)?;
        arrays.set_item("traffic", self.grid(py, f64::INFINITY, |option| option.traffic)?)?;
        arrays.set_item("cut", self.grid(py, NONE, |option| option.cut as i32)?)?;
        arrays.set_item("count", PyArray1::from_iter(py, self.counts.iter().map(|&count| count as i64)))?;
        arrays.set_item("stays", PyArray1::from_iter(py, sites.clone().map(stays)))?;
        let own_region = |site| index(problem.regions_of(site).next());
        arrays.set_item("region", PyArray1::from_iter(py, sites.map(own_region)))?;
        let parents = (0..regions.len()).map(|region| index(problem.parent_of(region)));
        arrays.set_item("region_parent", PyArray1::from_iter(py, parents))?;
        let budgets = regions.iter().map(|region| self.usable(region.bandwidth));
        arrays.set_item("region_budget", PyArray1::from_iter(py, budgets))?;
        Ok(arrays)
    }

    fn budget(&self) -> f64 {
        self.usable(self.problem.get().bandwidth().unwrap_or(f64::INFINITY))
    }

    /// The arrays of `fogcut.Scores`, for a row of picks for each plan.
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        population: PyReadonlyArray2<i64>,
    ) -> Result<Bound<'py, PyDict>> {
        let population = population.as_array();
        let signals = Signals::new();
        let scores = py.detach(|| {
            let plans = population.rows().into_iter().take_while(|_| !signals.poll());
            plans
                .map(|row| Ok(self.options.score(self.problem.get(), &self.picks(row)?)?))
                .collect::<Result<Vec<Score>>>()
        });
        signals.check(py)?;
        let scores = scores?;
        let arrays = PyDict::new(py);
        let scores = || scores.iter();
        arrays.set_item(
            "objective_value",
            PyArray1::from_iter(py, scores().map(|score| score.objective_value)),
        )?;
        arrays.set_item("traffic", PyArray1::from_iter(py, scores().map(|score| score.traffic)))?;
        arrays.set_item("excess", PyArray1::from_iter(py, scores().map(|score| score.excess)))?;
        arrays.set_item(
            "distinct_cuts",
            PyArray1::from_iter(py, scores().map(|score| score.distinct_cuts as i64)),
        )?;
        arrays.set_item("valid", PyArray1::from_iter(py, scores().map(|score| score.is_valid)))?;
        Ok(arrays)
    }

    fn plan(&self, py: Python, picks: PyReadonlyArray1<i64>) -> Result<Choices> {
        let picks = picks.as_array();
        py.detach(|| Ok(Choices::of(self.problem.get(), &self.options.picked(&self.picks(picks)?)?)))
    }

    /// Each site's pick for its cut in a plan.
    fn picks_in<'py>(&self, py: Python<'py>, plan: Choices) -> Result<Bound<'py, PyArray1<i64>>> {
        let picks = py.detach(|| -> Result<Vec<i64>> {
            let plan = plan.plan(self.problem.get())?;
            let index_of: HashMap<&Cut, usize> = self.options.cuts().iter().zip(0..).collect();
            let wanted: Vec<Option<usize>> =
                plan.cuts().iter().map(|cut| index_of.get(cut).copied()).collect();
            let pick = |(site, &choice): (usize, &u32)| {
                let found =
                    self.options.at(site).position(|option| Some(option.cut) == wanted[choice as usize]);
                let cause =
                    "is not among its options: it does not fit, or another is as good on cost and on traffic";
                found
                    .map(|pick| pick as i64)
                    .ok_or_else(|| invalid(format!("the cut of site {} {cause}", self.name(site))))
            };
            plan.choices().iter().enumerate().map(pick).collect()
        })?;
        Ok(picks.into_pyarray(py))
    }
}

impl Options {
    /// What today's rates may use of a link, so that the headroom is left.
    fn usable(&self, bandwidth: f64) -> f64 {
        bandwidth / (1.0 + self.problem.get().headroom())
    }

    fn name(&self, site: usize) -> String {
        quoted(self.problem.get().sites().name(site))
    }

    /// A figure of each option, with a row for each site. A site that no cut fits has `unfit` throughout.
    fn grid<'py, T: Element + Copy>(
        &self,
        py: Python<'py>,
        unfit: T,
        figure: fn(SiteOption) -> T,
    ) -> PyResult<Bound<'py, numpy::PyArray2<T>>> {
        let cells = py.detach(|| {
            let mut cells = Vec::with_capacity(self.counts.len() * self.width);
            for site in 0..self.counts.len() {
                cells.extend(self.options.at(site).map(figure));
                let last = self.options.at(site).next_back().map_or(unfit, figure);
                cells.resize((site + 1) * self.width, last);
            }
            cells
        });
        cells.into_pyarray(py).reshape([self.counts.len(), self.width])
    }

    /// Each site's place among its own options, for a column of the arrays.
    fn picks(&self, columns: ArrayView1<i64>) -> Result<Vec<usize>> {
        if columns.len() != self.counts.len() {
            return Err(invalid(format!(
                "there are {} picks for {} sites",
                columns.len(),
                self.counts.len()
            )));
        }
        let is_stray = |(&column, &count): (&i64, &usize)| column as u64 >= self.width as u64 || count == 0;
        if let Some(site) = columns.iter().zip(&self.counts).position(is_stray) {
            return Err(invalid(match self.counts[site] {
                0 => format!(
                    "no cut fits site {}, so there is no plan; solve says what it needs",
                    self.name(site)
                ),
                _ => format!(
                    "the pick of site {} is {}, but must be from 0 to {}",
                    self.name(site),
                    columns[site],
                    self.width - 1
                ),
            }));
        }
        Ok(columns
            .iter()
            .zip(&self.counts)
            .map(|(&column, &count)| (column as usize).min(count - 1))
            .collect())
    }
}
