//! Traces, and planning for each of their steps.

use std::path::PathBuf;
use std::sync::Arc;

use fogcut::replay::Replay;
use fogcut_benches::Planner;
use fogcut_catalog::Solver;
use fogcut_formats::answers::ReplayStep;
use fogcut_formats::{AmbiguousUnits, Fill, Trace, TraceOptions, TraceStep};
use fogcut_solver::{Error, Proposal};
use fogcut_words::by_name;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::json;

use crate::answer::{Answer, words};
use crate::errors::{Result, invalid};
use crate::outcome::proposal;
use crate::problem::Problem;
use crate::settings::{Quantity, Settings};
use crate::work::{Caller, in_background};

/// The keywords of `fogcut.read_trace`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    site_label: Option<String>,
    fill: Option<String>,
    skip_extra: bool,
    select: Vec<(String, String)>,
    sum_series: bool,
    unit: Option<String>,
    ambiguous_units: Option<String>,
    value_column: Option<String>,
    time_column: Option<String>,
    time_format: Option<String>,
    sheet: Option<String>,
}

impl Keywords {
    fn options(self) -> Result<TraceOptions, String> {
        let mut options = TraceOptions::default();
        options.site_label = self.site_label;
        options.fill = self.fill.map(|name| by_name("fill", &name, Fill::ALL, Fill::name)).transpose()?;
        options.skip_extra = self.skip_extra;
        options.select = self.select;
        options.sum_series = self.sum_series;
        options.unit = self.unit;
        let meaning = |name: String| by_name("meaning", &name, AmbiguousUnits::ALL, AmbiguousUnits::name);
        options.ambiguous_units = self.ambiguous_units.map(meaning).transpose()?;
        options.value_column = self.value_column;
        options.time_column = self.time_column;
        options.time_format = self.time_format;
        options.sheet = self.sheet;
        Ok(options)
    }
}

/// The times, the sites' rates and the sources' rates, each step after step; and the warnings.
pub type Read<'py> = (Vec<String>, Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>, Vec<String>);

/// A trace's times and rates, each step after step.
#[derive(Default)]
pub struct Columns {
    times: Vec<String>,
    rates: Vec<f64>,
    source_rates: Vec<f64>,
}

impl Columns {
    pub fn of(steps: Vec<TraceStep>) -> Self {
        let mut columns = Self::default();
        steps.into_iter().for_each(|step| columns.push(step));
        columns
    }

    fn push(&mut self, step: TraceStep) {
        self.times.push(step.time);
        self.rates.extend(step.rates);
        self.source_rates.extend(step.source_rates.into_iter().flatten());
    }

    pub fn into_read(self, py: Python<'_>, warnings: Vec<String>) -> Read<'_> {
        (self.times, self.rates.into_pyarray(py), self.source_rates.into_pyarray(py), warnings)
    }
}

#[pyfunction]
pub fn read_trace(py: Python<'_>, path: PathBuf, problem: Problem, keywords: Keywords) -> Result<Read<'_>> {
    let options = keywords.options().map_err(invalid)?;
    let (columns, warnings) = in_background(py, move |caller| {
        let mut trace = Trace::open_with(&path, &problem.0, &options)?;
        let mut columns = Columns::default();
        for step in trace.by_ref() {
            caller.go_on()?;
            columns.push(step?);
        }
        if columns.times.is_empty() {
            return Err(trace.no_steps().into());
        }
        Ok((columns, words(trace.take_warnings())))
    })?;
    Ok(columns.into_read(py, warnings))
}

/// The times, a row of the sites' rates for each, and perhaps a row of all their sources' rates.
#[derive(FromPyObject)]
pub struct Loads<'py>(Vec<String>, PyReadonlyArray2<'py, f64>, Option<PyReadonlyArray2<'py, f64>>);

impl Loads<'_> {
    fn steps(self) -> Vec<TraceStep> {
        let Self(times, rates, source_rates) = self;
        let rates = rates.as_array();
        let steps = times.into_iter().zip(rates.rows());
        let mut steps: Vec<_> = steps.map(|(time, rates)| TraceStep::new(time, rates.to_vec())).collect();
        if let Some(source_rates) = source_rates {
            for (step, rates) in steps.iter_mut().zip(source_rates.as_array().rows()) {
                step.source_rates = Some(rates.to_vec());
            }
        }
        steps
    }
}

/// One of fogcut's algorithms, or a function from a native problem to a plan or `None`.
#[derive(FromPyObject)]
pub enum Entrant {
    Named(String),
    Function(String, Py<PyAny>),
}

type Outside<'a> = Box<dyn Fn(&fogcut_solver::Problem) -> Result<Proposal, Error> + 'a>;

/// An algorithm that asks the caller to run a Python function.
fn outside<'a>(function: Py<PyAny>, start: &'a Problem, caller: &'a Caller) -> Outside<'a> {
    let function = Arc::new(function);
    Box::new(move |problem| {
        let function = function.clone();
        let copy = start.changed(problem.clone());
        proposal(problem, caller.call(move |py| function.call1(py, (copy,))?.extract(py))?)
    })
}

#[pyfunction]
pub fn replay(
    py: Python,
    problem: Problem,
    loads: Loads,
    entrants: Vec<Entrant>,
    move_costs: Vec<Quantity>,
    hindsight: bool,
    settings: &Settings,
) -> Result<Answer> {
    let loads = loads.steps();
    let move_costs = move_costs.iter().map(|cost| cost.parsed("move_cost", fogcut::move_cost));
    let move_costs: Vec<f64> = move_costs.collect::<Result<_>>()?;
    let mut settings = settings.0.clone();
    settings.relax = true;
    in_background(py, move |caller| {
        let ready = |entrant| match entrant {
            Entrant::Named(name) => (name, None),
            Entrant::Function(name, function) => (name, Some(outside(function, &problem, caller))),
        };
        let entrants: Vec<(String, Option<Outside>)> = entrants.into_iter().map(ready).collect();
        let mut planners = Vec::new();
        for (name, function) in &entrants {
            planners.push(match function {
                Some(function) => Planner::Outside(name, function),
                None => Planner::Named(name.parse::<Solver>()?.require()?),
            });
        }
        play(
            Replay::new(problem.get(), &planners, &move_costs, hindsight)?,
            &loads,
            &caller.stoppable(settings),
        )
    })
}

fn play(mut replay: Replay, loads: &[TraceStep], settings: &fogcut_solver::Settings) -> Result<Answer> {
    let mut steps = Vec::new();
    for load in loads.iter().take_while(|_| !settings.is_cancelled()) {
        replay.step(load, settings, |lane, step, _| {
            steps.push(ReplayStep::new(&load.time, lane.planner.name(), lane.move_cost, step, None));
            Ok(())
        })?;
    }
    let totals: Vec<_> =
        replay.lanes.iter().map(|lane| lane.stored_totals(replay.summary.move_costs())).collect();
    let mut keys = json!({ "steps": steps, "complete": true, "totals": totals });
    let warnings = replay.look_back(settings, |_, _, _| Ok(()))?;
    for (key, value) in json!(replay.stored_hindsight()).as_object().into_iter().flatten() {
        keys[key] = value.clone();
    }
    let summary = replay.summary;
    let answer = Answer::new(&keys, fogcut::steps::summary_text(&summary).unwrap_or_default())?;
    Ok(answer.report(Some(summary.report())).warnings(warnings))
}
