//! `fogcut replay`.

use std::io::{self, Write};

use fogcut_solver::{Hindsight, Step, Totals};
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

/// The keys that `--hindsight` adds at the top. The first two are for the first move cost.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayHindsight {
    hindsight_bound: Option<f64>,
    hindsight_objective: Option<f64>,
    hindsight: Vec<PricedHindsight>,
}

#[derive(Clone, Debug, Serialize)]
struct PricedHindsight {
    move_cost: f64,
    lower_bound: f64,
    objective_value: f64,
    gap: f64,
    moves: usize,
    overloaded_steps: usize,
}

impl ReplayHindsight {
    /// What was found at each move cost. With nothing, the bound and the objective are null.
    pub fn new(found: &[(f64, Hindsight)]) -> Self {
        let priced = |(move_cost, found): &(f64, Hindsight)| PricedHindsight {
            move_cost: *move_cost,
            lower_bound: found.lower_bound,
            objective_value: found.objective_value,
            gap: found.gap(),
            moves: found.moves,
            overloaded_steps: found.overloaded_steps,
        };
        let hindsight: Vec<PricedHindsight> = found.iter().map(priced).collect();
        Self {
            hindsight_bound: hindsight.first().map(|first| first.lower_bound),
            hindsight_objective: hindsight.first().map(|first| first.objective_value),
            hindsight,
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
    pub fn finish(
        self,
        mut out: impl Write,
        totals: &[ReplayTotals],
        hindsight: Option<&ReplayHindsight>,
        is_complete: bool,
    ) -> io::Result<()> {
        writeln!(out, "\n  ],\n  \"complete\": {is_complete},")?;
        for (key, value) in serde_json::json!(hindsight).as_object().into_iter().flatten() {
            writeln!(out, "  \"{key}\": {value},")?;
        }
        writeln!(out, "  \"totals\": {}\n}}", serde_json::to_string(totals)?)
    }
}
