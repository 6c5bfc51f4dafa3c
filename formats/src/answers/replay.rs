//! `fogcut replay`.

use std::io::{self, Write};

use fogcut_solver::{Step, Totals};
use serde::Serialize;

/// What one algorithm did at one step.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayStep<'a> {
    time: &'a str,
    algorithm: &'a str,
    move_cost: f64,
    status: &'static str,
    ru: Option<f64>,
    traffic: f64,
    moves: usize,
    previous_breaks: bool,
    objective_value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<String>,
}

impl<'a> ReplayStep<'a> {
    /// The headings of `steps.csv`.
    pub const CSV_HEADER: &'static [&'static str] = &[
        "time",
        "algorithm",
        "move_cost",
        "status",
        "ru",
        "traffic",
        "moves",
        "previous_breaks",
        "objective_value",
        "plan",
    ];

    /// The step at a trace's `time`. `plan` is the name of its plan's file, if that was written.
    pub fn new(time: &'a str, algorithm: &'a str, move_cost: f64, step: &Step, plan: Option<String>) -> Self {
        Self {
            time,
            algorithm,
            move_cost,
            status: step.status.name(),
            ru: step.figures.ru,
            traffic: step.figures.traffic,
            moves: step.figures.moves,
            previous_breaks: step.previous_breaks,
            objective_value: step.figures.objective_value,
            plan,
        }
    }

    /// Its label in the trace.
    pub fn time(&self) -> &str {
        self.time
    }

    /// Its row in `steps.csv`.
    pub fn csv_row(&self) -> Vec<String> {
        vec![
            self.time.into(),
            self.algorithm.into(),
            self.move_cost.to_string(),
            self.status.into(),
            self.ru.map_or(String::new(), |ru| ru.to_string()),
            self.traffic.to_string(),
            self.moves.to_string(),
            self.previous_breaks.to_string(),
            self.objective_value.to_string(),
            self.plan.clone().unwrap_or_default(),
        ]
    }
}

/// What one algorithm did over all steps.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayTotals<'a> {
    algorithm: &'a str,
    move_cost: f64,
    steps: usize,
    proven: usize,
    no_plan: usize,
    mean_ru: Option<f64>,
    mean_traffic: Option<f64>,
    moves: usize,
    previous_breaks: usize,
    total_objective: f64,
    total_objective_at: Vec<PricedTotal>,
}

/// The same total with moves at another cost, so that algorithms can be compared at one.
#[derive(Clone, Debug, Serialize)]
struct PricedTotal {
    move_cost: f64,
    total_objective: f64,
}

impl<'a> ReplayTotals<'a> {
    /// The totals of an algorithm at its own move cost, and at each of those that are `compared`.
    pub fn new(algorithm: &'a str, move_cost: f64, totals: &Totals, compared: &[f64]) -> Self {
        let priced =
            |&move_cost: &f64| PricedTotal { move_cost, total_objective: totals.total_objective(move_cost) };
        Self {
            algorithm,
            move_cost,
            steps: totals.steps,
            proven: totals.proven,
            no_plan: totals.no_plan,
            mean_ru: totals.mean_ru(),
            mean_traffic: totals.mean_traffic(),
            moves: totals.moves,
            previous_breaks: totals.previous_breaks,
            total_objective: totals.total_objective(move_cost),
            total_objective_at: compared.iter().map(priced).collect(),
        }
    }
}

/// Writes a replay's JSON a step at a time, so that a long trace takes no more memory than a short one.
#[derive(Debug)]
pub struct ReplayWriter {
    has_steps: bool,
}

impl ReplayWriter {
    /// Writes the start.
    ///
    /// # Errors
    /// `out` fails.
    pub fn start(mut out: impl Write) -> io::Result<Self> {
        write!(out, "{{\n  \"steps\": [")?;
        Ok(Self { has_steps: false })
    }

    /// Writes a step, on a line of its own.
    ///
    /// # Errors
    /// `out` fails.
    pub fn step(&mut self, mut out: impl Write, step: &ReplayStep) -> io::Result<()> {
        let comma = if self.has_steps { "," } else { "" };
        self.has_steps = true;
        write!(out, "{comma}\n    {}", serde_json::to_string(step)?)
    }

    /// Writes the end. A replay is not complete if it was stopped, or met a bad row.
    ///
    /// # Errors
    /// `out` fails.
    pub fn finish(self, mut out: impl Write, totals: &[ReplayTotals], is_complete: bool) -> io::Result<()> {
        let totals = serde_json::to_string(totals)?;
        writeln!(out, "\n  ],\n  \"complete\": {is_complete},\n  \"totals\": {totals}\n}}")
    }
}
