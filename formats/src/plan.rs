//! Plan files: written from an outcome, and read back against a problem.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use fogcut_solver::{Cut, NodeId, Outcome, Plan, Previous, Problem, suggestion};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{quoted, some_of};
use crate::text::Text;
use crate::value::Name;
use crate::{Error, FORMAT, explain, limits};

/// How long each part of a run took.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Seconds {
    /// From the file to the problem in memory.
    pub read: Option<f64>,
    /// From the problem in memory to the plan in memory, cut table included.
    pub solve: Option<f64>,
    /// The checker.
    pub check: Option<f64>,
    /// Laying the placements out as JSON.
    pub write: Option<f64>,
}

/// Sites that run the same operators.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(rename = "Placement")]
struct Placed<T> {
    /// The operators that these sites run.
    fog: Vec<T>,
    sites: Vec<T>,
}

/// What a plan file says of itself. A plan from another tool may say none of it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Claims {
    /// The version of this format: 1.
    pub format: Option<u64>,
    /// What made the plan.
    pub algorithm: Option<String>,
    /// `optimal`, `feasible`, `infeasible`, `relaxed` or `unknown`.
    pub status: Option<String>,
    /// Why the search ended short of a proof: `gap`, `time`, `memory` or `interrupt`.
    pub stopped: Option<String>,
    /// RU, without the cost of any moves.
    pub ru: Option<f64>,
    /// The mean part of a site's capacity in use.
    pub cru: Option<f64>,
    /// The part of the budget in use, weighted by delay.
    pub nru: Option<f64>,
    /// B, in bytes a second.
    pub traffic: Option<f64>,
    /// What was minimised: `ru`, `compute` or `traffic`.
    pub objective: Option<String>,
    /// Its value, with the cost of any moves. `lower_bound` and `gap` refer to this.
    pub objective_value: Option<f64>,
    /// No plan's objective value is below this.
    pub lower_bound: Option<f64>,
    /// How far above the bound the plan is, relative to its own value.
    pub gap: Option<f64>,
    /// The price of a byte a second, from which anyone can check a bound.
    pub price: Option<f64>,
    /// The budget that the plan was made for.
    pub bandwidth: Option<f64>,
    /// The rise in all rates that its limits survive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headroom: Option<f64>,
    /// When replanning: the sites whose cut changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<usize>,
    /// When replanning: the cost of each move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_cost: Option<f64>,
    /// Why there is no legal plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The least budget that would do, where raising it is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_bandwidth: Option<f64>,
    /// How long each part of the run took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<Seconds>,
}

impl Claims {
    fn of(problem: &Problem, algorithm: &str, outcome: &Outcome) -> Self {
        let solution = outcome.solution.as_ref();
        let figures = solution.map(|solution| solution.figures);
        let replanned = problem.previous().is_some();
        Self {
            format: Some(FORMAT),
            algorithm: Some(algorithm.to_owned()),
            status: Some(outcome.status.name().to_owned()),
            stopped: outcome.stopped.map(|stop| stop.name().to_owned()),
            ru: figures.and_then(|figures| figures.ru),
            cru: figures.map(|figures| figures.cru),
            nru: figures.and_then(|figures| figures.nru),
            traffic: figures.map(|figures| figures.traffic),
            objective: Some(problem.objective().name().to_owned()),
            objective_value: figures.map(|figures| figures.objective),
            lower_bound: solution.and_then(|solution| solution.lower_bound),
            gap: solution.and_then(|solution| solution.gap),
            price: solution.and_then(|solution| solution.price),
            bandwidth: problem.bandwidth(),
            headroom: Some(problem.headroom()).filter(|&headroom| headroom > 0.0),
            moves: figures.filter(|_| replanned).map(|figures| figures.moves),
            move_cost: replanned.then(|| problem.move_cost()),
            reason: explain::no_plan(problem, outcome),
            min_bandwidth: outcome.infeasibility.as_ref().and_then(|why| why.min_bandwidth),
            seconds: None,
        }
    }
}

/// Writes an outcome as a plan file. `read_time` is how long the problem took to read.
///
/// # Errors
/// `out` fails.
pub fn write_plan(
    mut out: impl Write,
    problem: &Problem,
    algorithm: &str,
    outcome: &Outcome,
    read_time: Duration,
) -> io::Result<()> {
    let started = std::time::Instant::now();
    out.write_all(b"{\n")?;
    for (key, value) in
        serde_json::json!(Claims::of(problem, algorithm, outcome)).as_object().into_iter().flatten()
    {
        writeln!(out, "  \"{key}\": {value},")?;
    }
    // Written by hand so that a million names go straight out, one placement to a line.
    if let Some(solution) = &outcome.solution {
        out.write_all(b"  \"placements\": [")?;
        let mut line = Vec::new();
        for (index, placement) in solution.plan.placements().iter().enumerate() {
            let fog = serde_json::json!(problem.application().names(placement.cut));
            write!(line, "{}\n    {{ \"fog\": {fog}, \"sites\": [", if index == 0 { "" } else { "," })?;
            for &site in &placement.sites {
                if line.len() > 1 << 16 {
                    out.write_all(&line)?;
                    line.clear();
                }
                serde_json::to_writer(&mut line, problem.sites().name(site))?;
                line.push(b',');
            }
            line.pop();
            line.extend(b"] }");
        }
        out.write_all(&line)?;
        out.write_all(b"\n  ],\n")?;
    }
    let times = [read_time, outcome.solve_time, outcome.check_time, started.elapsed()];
    let [read, solve, check, write] = times.map(|time| Some(time.as_secs_f64()));
    writeln!(out, "  \"seconds\": {}\n}}", serde_json::json!(Seconds { read, solve, check, write }))
}

/// Which operators each site runs, and how good that is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(title = "fogcut plan")]
pub struct PlanFile {
    /// What the file says of itself.
    #[serde(flatten)]
    pub claims: Claims,
    /// Absent when there is no plan.
    placements: Option<Vec<Placed<Name>>>,
}

/// Reads a plan file. Only `placements` is needed, and unknown keys are skipped.
///
/// # Errors
/// The file cannot be read, is not such JSON, or has neither placements nor a status.
pub fn read_plan(path: impl AsRef<Path>) -> Result<PlanFile, Error> {
    PlanFile::parse(&Text::read_json(path.as_ref(), limits::DATA_BYTES)?)
}

/// Reads a plan from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_plan`].
pub fn parse_plan(path: impl AsRef<Path>, text: &str) -> Result<PlanFile, Error> {
    PlanFile::parse(&Text::new(path, text.to_owned()).into_json())
}

impl PlanFile {
    fn parse(text: &Text) -> Result<Self, Error> {
        let file: Self = text.parse_versioned(|file: &Self| file.claims.format)?;
        if file.placements.is_none() && file.claims.status.is_none() {
            return Err(Error::new(&text.path, "this is not a plan: it has no \"placements\""));
        }
        Ok(file)
    }

    /// Whether it holds a plan, and not only the reason why there is none.
    pub fn has_placements(&self) -> bool {
        self.placements.is_some()
    }

    /// The plan for a problem's sites. It is not checked for legality.
    ///
    /// # Errors
    /// Each way in which it fails to give every site one cut of the problem's operators.
    pub fn plan(&self, problem: &Problem) -> Result<Plan, Vec<String>> {
        let Some(placements) = &self.placements else {
            return Err(vec!["the file holds no placements".into()]);
        };
        let matched = Matched::new(placements, problem);
        let mut faults = matched.repeats();
        for name in matched.unknown_operators.iter().take(20) {
            let known = problem.application().operators().iter().map(|operator| operator.name.as_str());
            faults.push(format!("unknown operator {}{}", quoted(name), suggestion(name, known)));
        }
        if !matched.unknown_sites.is_empty() {
            faults.push(format!("unknown sites: {}", some_of(&matched.unknown_sites)));
        }
        if matched.choices.contains(&None) {
            let missing = matched.choices.iter().enumerate().filter(|(_, choice)| choice.is_none());
            faults.push(format!(
                "sites with no placement: {}",
                some_of(missing.map(|(site, _)| problem.sites().name(site)))
            ));
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        let choices = matched.choices.into_iter().flatten().map(|choice| choice as usize);
        Plan::new(matched.cuts.into_iter().flatten().collect(), choices)
            .map_err(|error| vec![error.to_string()])
    }

    /// The plan as the starting point for replanning, and the names of its sites that are gone.
    /// Sites and operators may have come or gone since it was made.
    ///
    /// # Errors
    /// It holds no placements, or places a site twice.
    pub fn previous(&self, problem: &Problem) -> Result<(Previous, Vec<&str>), String> {
        let matched = Matched::new(self.placements.as_ref().ok_or("the file holds no placements")?, problem);
        matched.repeats().pop().map_or(Ok(()), Err)?;
        let mut members = vec![Vec::new(); matched.cuts.len()];
        for (site, choice) in matched.choices.iter().enumerate() {
            choice.inspect(|&choice| members[choice as usize].push(site));
        }
        let mut previous = Previous::new(problem.sites().len());
        matched.cuts.into_iter().zip(members).for_each(|(cut, sites)| previous.set(cut, sites));
        Ok((previous, matched.unknown_sites))
    }
}

/// A file's placements, set against a problem's names.
#[derive(Default)]
struct Matched<'a> {
    /// `None` where a placement names an unknown operator.
    cuts: Vec<Option<Cut>>,
    choices: Vec<Option<u32>>,
    unknown_operators: Vec<&'a str>,
    unknown_sites: Vec<&'a str>,
    repeated_sites: Vec<&'a str>,
}

impl<'a> Matched<'a> {
    fn new(placements: &'a [Placed<Name>], problem: &Problem) -> Self {
        let find_site = problem.sites().finder();
        let find_operator = |name: &Name| problem.application().find(&name.0).and_then(NodeId::operator);
        let mut matched = Self { choices: vec![None; problem.sites().len()], ..Self::default() };
        for (index, placement) in (0..).zip(placements) {
            matched.cuts.push(placement.fog.iter().map(find_operator).collect());
            let unknown = placement.fog.iter().filter(|name| find_operator(name).is_none());
            matched.unknown_operators.extend(unknown.map(|name| name.0.as_str()));
            for Name(name) in &placement.sites {
                match find_site(name).map(|site| matched.choices[site].replace(index)) {
                    None => matched.unknown_sites.push(name),
                    Some(Some(_)) => matched.repeated_sites.push(name),
                    Some(None) => {}
                }
            }
        }
        matched.unknown_operators.sort_unstable();
        matched.unknown_operators.dedup();
        matched
    }

    fn repeats(&self) -> Vec<String> {
        let fault = || format!("sites placed more than once: {}", some_of(&self.repeated_sites));
        (!self.repeated_sites.is_empty()).then(fault).into_iter().collect()
    }
}
