//! Plans, to and from Python.

use std::borrow::Cow;
use std::path::PathBuf;

use fogcut_formats::memory::{self, Cells, PerSite};
use fogcut_formats::{PlanFile, read_plan, write_bare_plan};
use fogcut_solver::{Cut, Error, NodeId, Plan};
use fogcut_words::{quoted, suggestion};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::answer::written;
use crate::columns;
use crate::errors::{Result, invalid};
use crate::problem::Problem;

/// What a file holds: the JSON itself, or the file's path.
#[derive(FromPyObject)]
pub enum Stored {
    Json(String),
    File(PathBuf),
}

impl Stored {
    /// What messages call a plan.
    pub fn label(&self) -> PathBuf {
        match self {
            Self::Json(_) => memory::label("plan"),
            Self::File(path) => path.clone(),
        }
    }

    pub fn plan_file(self) -> Result<PlanFile> {
        Ok(match self {
            Self::Json(json) => memory::plan_of_values(json)?,
            Self::File(path) => read_plan(path)?,
        })
    }
}

/// A plan as Python holds it: the names of each cut's operators, and each site's index into those cuts.
pub struct Choices {
    cuts: Vec<Vec<String>>,
    choices: Vec<i32>,
}

impl Choices {
    pub fn of(problem: &fogcut_solver::Problem, plan: &Plan) -> Self {
        let used = UsedCuts::of(plan);
        Self { cuts: used.names(problem), choices: used.choices() }
    }

    pub fn plan(&self, problem: &fogcut_solver::Problem) -> Result<Plan, Error> {
        let sites = problem.sites();
        if self.choices.len() != sites.len() {
            return Err(Error::invalid(format!(
                "the plan has {} sites, and the problem {}",
                self.choices.len(),
                sites.len()
            )));
        }
        let is_stray = |&choice: &i32| !usize::try_from(choice).is_ok_and(|choice| choice < self.cuts.len());
        if let Some(site) = self.choices.iter().position(is_stray) {
            let (name, choice) = (quoted(sites.name(site)), self.choices[site]);
            return Err(Error::invalid(format!(
                "site {name} takes cut {choice}, but there are {}",
                self.cuts.len()
            )));
        }
        let cuts = self.cuts.iter().map(|names| cut_of(problem, names)).collect::<Result<_, _>>()?;
        Plan::new(cuts, self.choices.iter().map(|&choice| choice as usize))
    }
}

/// The cuts that a plan's sites run, in the order of its placements.
pub struct UsedCuts<'a> {
    plan: &'a Plan,
    /// Their indices among the plan's own.
    indices: Vec<usize>,
}

impl<'a> UsedCuts<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut is_used = vec![false; plan.cuts().len()];
        plan.choices().iter().for_each(|&choice| is_used[choice as usize] = true);
        let mut indices: Vec<usize> = (0..is_used.len()).filter(|&cut| is_used[cut]).collect();
        indices.sort_by_key(|&cut| plan.cuts()[cut].operators().count());
        Self { plan, indices }
    }

    pub fn names(&self, problem: &fogcut_solver::Problem) -> Vec<Vec<String>> {
        self.indices.iter().map(|&cut| operator_names(problem, &self.plan.cuts()[cut])).collect()
    }

    /// Each site's place among them.
    pub fn choices(&self) -> Vec<i32> {
        let mut place_of = vec![0; self.plan.cuts().len()];
        self.indices.iter().zip(0..).for_each(|(&cut, place)| place_of[cut] = place);
        self.plan.choices().iter().map(|&choice| place_of[choice as usize]).collect()
    }
}

/// Choices as an array that cannot be changed, since a plan never is.
pub fn choices_array(py: Python<'_>, choices: Vec<i32>) -> Bound<'_, PyArray1<i32>> {
    let array = choices.into_pyarray(py);
    array.readwrite().make_nonwriteable();
    array
}

/// An array whose `base` is of the same type as that of any plan's choices.
#[pyfunction]
pub fn no_choices(py: Python<'_>) -> Bound<'_, PyArray1<i32>> {
    choices_array(py, Vec::new())
}

pub fn operator_names(problem: &fogcut_solver::Problem, cut: &Cut) -> Vec<String> {
    problem.application().names(cut).into_iter().map(str::to_owned).collect()
}

fn cut_of(problem: &fogcut_solver::Problem, names: &[String]) -> Result<Cut, Error> {
    let application = problem.application();
    let operator = |name: &String| {
        application.find(name).and_then(NodeId::operator).ok_or_else(|| {
            let known = application.operators().iter().map(|operator| operator.name.as_str());
            Error::invalid(format!("unknown operator {}{}", quoted(name), suggestion(name, known)))
        })
    };
    names.iter().map(operator).collect()
}

impl<'py> IntoPyObject<'py> for Choices {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (self.cuts, choices_array(py, self.choices)).into_pyobject(py)
    }
}

impl<'py> FromPyObject<'_, 'py> for Choices {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (cuts, choices): (_, PyReadonlyArray1<i32>) = pair.extract()?;
        Ok(Self { cuts, choices: choices.as_array().to_vec() })
    }
}

/// A user's plan, with each cut listed once, and only if it is in use.
#[pyfunction]
pub fn tidy_plan(py: Python, problem: &Problem, plan: Choices) -> Result<Choices> {
    py.detach(|| Ok(Choices::of(problem.get(), &plan.plan(problem.get())?)))
}

/// The plan in a file, for that problem's sites.
#[pyfunction]
pub fn plan_in(py: Python, problem: &Problem, stored: Stored) -> Result<Choices> {
    let label = stored.label();
    py.detach(|| {
        let plan = stored.plan_file()?.plan(problem.get());
        Ok(Choices::of(problem.get(), &plan.map_err(|mismatch| fogcut_formats::Error::new(label, mismatch))?))
    })
}

/// A plan file that claims nothing.
#[pyfunction]
pub fn placements(py: Python, problem: &Problem, plan: Choices) -> Result<String> {
    py.detach(|| {
        let plan = plan.plan(problem.get())?;
        written(|out| write_bare_plan(out, problem.get(), &plan))
    })
}

/// The columns of `--per-site`, but for the first two, which Python has already.
#[pyfunction]
pub fn per_site<'py>(py: Python<'py>, problem: &Problem, plan: Choices) -> Result<Bound<'py, PyDict>> {
    let columns = py.detach(|| -> Result<_> {
        let plan = plan.plan(problem.get())?;
        let table = PerSite::new(problem.get(), &plan)?;
        let headings = table.figure_headings();
        let mut columns = vec![Vec::with_capacity(plan.site_count()); headings.len()];
        for site in 0..plan.site_count() {
            for (column, figure) in columns.iter_mut().zip(table.figures(site)) {
                column.push(figure.unwrap_or(f64::NAN));
            }
        }
        let headings = headings.iter().cloned().map(Cow::Owned);
        Ok(headings.zip(columns).map(|(heading, column)| (heading, Cells::Numbers(column.into()))).collect())
    })?;
    Ok(columns::to_dict(py, columns)?)
}

/// The rows of `--changes`, header first.
#[pyfunction]
pub fn changes(py: Python, problem: &Problem, plan: Choices, gone: Vec<String>) -> Result<Vec<[String; 4]>> {
    py.detach(|| {
        let previous = problem.get().previous().ok_or_else(|| invalid("the problem has no previous plan"))?;
        let changes = previous.changes(&plan.plan(problem.get())?);
        Ok(memory::change_rows(problem.get(), &changes, &gone).collect())
    })
}
