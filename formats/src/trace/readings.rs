//! Readings that come in any order, gathered and then given out a time at a time.

use std::path::{Path, PathBuf};

use fogcut_words::quoted;
use hashbrown::HashMap;

use super::TraceStep;
use super::gaps::{FILL_FLAGS, Gaps};
use super::series::Matcher;
use super::times::Moment;
use crate::{Error, limits};

#[derive(Clone, Copy)]
struct Reading {
    /// An index into the times.
    time: u32,
    lane: u32,
    rate: f64,
}

#[derive(Default)]
pub(super) struct Readings {
    /// Each time with its label, as they were first met.
    times: Vec<(Moment, String)>,
    index_of: HashMap<Moment, u32>,
    list: Vec<Reading>,
}

impl Readings {
    /// The index of a time. It becomes a step even if all its readings are missing.
    pub fn time(&mut self, moment: Moment, label: &str) -> Result<u32, String> {
        require_room(self.times.len())?;
        Ok(*self.index_of.entry(moment).or_insert_with(|| {
            self.times.push((moment, label.to_owned()));
            self.times.len() as u32 - 1
        }))
    }

    pub fn add(&mut self, time: u32, lane: usize, rate: f64) -> Result<(), String> {
        require_room(self.list.len())?;
        self.list.push(Reading { time, lane: lane as u32, rate });
        Ok(())
    }

    /// Puts the readings in order of time. Any fault is found now, before the first step is taken.
    pub fn into_steps(self, path: &Path, matcher: &Matcher) -> Result<Steps, String> {
        let gaps = matcher.finish()?;
        let mut times: Vec<_> = self.times.into_iter().enumerate().collect();
        times.sort_unstable_by_key(|(_, (moment, _))| *moment);
        let mut rank = vec![0; times.len()];
        for (place, (index, _)) in (0..).zip(&times) {
            rank[*index] = place;
        }
        let mut list = self.list;
        list.iter_mut().for_each(|reading| reading.time = rank[reading.time as usize]);
        // Sorting by rate too keeps a sum's rounding from depending on the order of the rows.
        list.sort_unstable_by_key(|reading| (reading.time, reading.lane, reading.rate.to_bits()));

        let labels = times.into_iter().map(|(_, (_, label))| label).collect();
        let mut steps =
            Steps { path: path.to_owned(), warnings: Vec::new(), labels, list, gaps, taken: 0, used: 0 };
        steps.merge_repeats(matcher.options.sum_series)?;
        if matcher.options.fill.is_none() {
            steps.require_no_gap()?;
        }
        Ok(steps)
    }
}

fn require_room(used: usize) -> Result<(), String> {
    if used < limits::TRACE_READINGS {
        return Ok(());
    }
    Err(format!(
        "there are more readings than the limit of {used}; a table with a column for each site has no limit"
    ))
}

/// Readings in order of time, and then of lane.
pub(super) struct Steps {
    pub path: PathBuf,
    pub warnings: Vec<String>,
    labels: Vec<String>,
    list: Vec<Reading>,
    gaps: Gaps,
    /// The steps that have been taken.
    taken: usize,
    /// The readings that went into them.
    used: usize,
}

impl Steps {
    /// Leaves a lane one reading at each time. Exports that overlap repeat readings, which does no harm.
    fn merge_repeats(&mut self, are_summed: bool) -> Result<(), String> {
        let mut conflict = None;
        self.list.dedup_by(|next, kept| {
            let is_repeat = (next.time, next.lane) == (kept.time, kept.lane);
            if is_repeat && are_summed {
                kept.rate += next.rate;
            } else if is_repeat && next.rate != kept.rate {
                conflict.get_or_insert(*kept);
            }
            is_repeat
        });
        let Some(Reading { time, lane, .. }) = conflict else { return Ok(()) };
        let remedy = "add them up with --sum-series, or keep one series with --select LABEL=VALUE";
        Err(format!("{} has two different readings; {remedy}", self.place(time as usize, lane as usize)))
    }

    fn require_no_gap(&self) -> Result<(), String> {
        let lanes = self.gaps.lane_count();
        let is_there = |index: usize| {
            let reading = self.list.get(index);
            reading.is_some_and(|reading| reading.time as usize * lanes + reading.lane as usize == index)
        };
        let first_gap = (0..self.labels.len() * lanes).find(|&index| !is_there(index));
        first_gap.map_or(Ok(()), |index| Err(self.gap_at(index / lanes, index % lanes)))
    }

    fn gap_at(&self, time: usize, lane: usize) -> String {
        format!("{} has no reading; {FILL_FLAGS}", self.place(time, lane))
    }

    fn place(&self, time: usize, lane: usize) -> String {
        format!("at {}, the series {}", quoted(&self.labels[time]), quoted(self.gaps.lane_name(lane)))
    }

    pub fn next_step(&mut self) -> Result<Option<TraceStep>, Error> {
        let time = self.taken;
        let Some(label) = self.labels.get(time).cloned() else { return Ok(None) };
        self.taken += 1;
        let mut readings = vec![None; self.gaps.lane_count()];
        for reading in self.list[self.used..].iter().take_while(|reading| reading.time as usize == time) {
            readings[reading.lane as usize] = Some(reading.rate);
            self.used += 1;
        }
        let step = self
            .gaps
            .step(label, &readings)
            .map_err(|lane| Error::new(&self.path, self.gap_at(time, lane)))?;
        if self.taken == self.labels.len() {
            let in_file = |warning| Error::new(&self.path, warning).to_string();
            self.warnings.extend(self.gaps.warnings().into_iter().map(in_file));
        }
        Ok(Some(step))
    }
}
