//! Takes several planners through a trace side by side, for the command and for Python.

use anyhow::Result;
use fogcut_benches::{Lane, Planner, Retrospect};
use fogcut_formats::TraceStep;
use fogcut_formats::answers::ReplayHindsight;
use fogcut_reports::replay::Summary;
use fogcut_solver::{Hindsight, Problem, Settings, Step};

/// A replay under way.
pub struct Replay<'a> {
    /// One for each planner and move cost.
    pub lanes: Vec<Lane<'a>>,
    /// What they have done so far.
    pub summary: Summary,
    retrospect: Option<Retrospect>,
    /// What that found at each move cost.
    hindsight: Vec<(f64, Hindsight)>,
}

impl<'a> Replay<'a> {
    /// One that has taken no step.
    pub fn new(
        problem: &Problem,
        planners: &[Planner<'a>],
        move_costs: &[f64],
        has_hindsight: bool,
    ) -> Result<Self> {
        let lanes = Lane::all(problem, planners, move_costs)?;
        let summary =
            Summary::new(problem.objective(), move_costs, lanes.iter().map(|lane| lane.label.as_str()));
        Ok(Self {
            lanes,
            summary,
            retrospect: has_hindsight.then(|| Retrospect::new(problem)),
            hindsight: Vec::new(),
        })
    }

    /// Plans for one load in each lane.
    pub fn step(
        &mut self,
        load: &TraceStep,
        settings: &Settings,
        mut in_each_lane: impl FnMut(&Lane<'a>, &Step, &Summary) -> Result<()>,
    ) -> Result<()> {
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            let step = lane.step(load, settings)?;
            self.summary.add(index, &load.time, &step, lane.totals());
            in_each_lane(lane, &step, &self.summary)?;
        }
        Ok(self.retrospect.iter_mut().try_for_each(|retrospect| retrospect.push(load, &self.lanes))?)
    }

    /// Plans in hindsight, if that was asked for, and takes those plans through the trace as further runs of the summary.
    /// Where there are no such plans it gives a warning, and what the planners did still stands.
    pub fn look_back(
        &mut self,
        settings: &Settings,
        mut at_each_step: impl FnMut(&Lane, &TraceStep, &Step) -> Result<()>,
    ) -> Result<Option<String>> {
        let Some(retrospect) = &self.retrospect else { return Ok(None) };
        let found = retrospect.solve(self.summary.move_costs(), settings);
        anyhow::ensure!(!settings.is_cancelled(), "interrupted while planning in hindsight");
        self.hindsight = match found {
            Ok(found) => found,
            Err(cause) => return Ok(Some(format!("there is no hindsight: {cause}"))),
        };
        for (mut lane, (move_cost, found)) in
            retrospect.lanes(&self.hindsight)?.into_iter().zip(&self.hindsight)
        {
            let index = self.summary.add_run(&lane.label);
            self.summary.add_bound(*move_cost, found);
            for load in retrospect.loads() {
                let step = lane.step(load, settings)?;
                self.summary.add(index, &load.time, &step, lane.totals());
                at_each_step(&lane, load, &step)?;
            }
        }
        Ok(None)
    }

    /// The keys that hindsight adds to the answer, if it was asked for.
    pub fn stored_hindsight(&self) -> Option<ReplayHindsight> {
        self.retrospect.as_ref().map(|_| ReplayHindsight::new(&self.hindsight))
    }
}
