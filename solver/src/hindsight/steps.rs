//! Exact solves of one step, with what its choices cost at other steps added in.

use std::time::Instant;

use super::Horizon;
use super::paths::place_of_least;
use super::prices::Prices;
use super::table::{Schedule, SiteTable, Table};
use crate::algorithms::on_own_options;
use crate::options::{Column, Dense};
use crate::settings::Watch;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{Algorithm, Error, Problem, Proposal, Settings, cap};

/// The costs at other steps are estimates, so a solve with them in need not be closer than this.
const GUIDED_GAP: f64 = 1e-6;

/// Solves steps.
pub(super) struct Steps<'a> {
    horizon: &'a Horizon,
    /// It has the load of the step in hand.
    problem: Problem,
    settings: Settings,
    /// When the steps' time limits together are used up.
    end: Option<Instant>,
}

/// What the steps give when each is solved as if there were no other.
pub(super) struct Alone {
    /// The cuts of their plans, of which the table may since have dropped some.
    pub schedule: Schedule,
    pub prices: Prices,
    /// The sum of their bounds. No move costs less than 0, so it is a bound on every total.
    pub bound: f64,
}

impl<'a> Steps<'a> {
    pub fn new(horizon: &'a Horizon, settings: &Settings) -> Self {
        let settings =
            Settings { algorithm: Algorithm::Exact, listener: None, certify: false, ..settings.clone() };
        let all_steps = settings.time_limit.and_then(|limit| limit.checked_mul(horizon.loads.len() as u32));
        let end = all_steps.and_then(|limit| Instant::now().checked_add(limit));
        Self { horizon, problem: horizon.problem.clone(), settings, end }
    }

    /// Whether to make do with the plans and the bound so far.
    pub fn must_stop(&self) -> bool {
        self.settings.is_cancelled() || self.end.is_some_and(|end| Instant::now() >= end)
    }

    /// It also marks the steps that have no legal plan.
    pub fn solve_each_alone(&mut self, table: &mut Table) -> Result<Alone, Error> {
        let links = table.capacities.len();
        let mut prices = vec![0.0; table.step_count() * links];
        let mut schedule = Vec::new();
        let mut bound = Sum::default();
        for step in 0..table.step_count() {
            let proposal = self.propose(table, step, self.settings.gap, |_, _| 0.0);
            if let Some(plan) = proposal.plan {
                let own = &mut prices[step * links..][..links];
                own.iter_mut().zip(&proposal.region_prices).for_each(|(price, found)| *price = *found);
                if self.problem.bandwidth().is_some() {
                    own[links - 1] = proposal.price.filter(|price| price.is_finite()).unwrap_or(0.0);
                }
                bound.add(proposal.lower_bound.unwrap_or(0.0));
                schedule.push(plan.choices);
            } else if let Some(stop) = proposal.stopped {
                let cause =
                    format!("the search of step {} stopped on {}, with no plan", step + 1, stop.name());
                return Err(Error::failed(cause));
            } else {
                table.mark_overloaded(step);
                let cheapest =
                    |site: &SiteTable| place_of_least(site.row(step).iter().map(|entry| entry.cost));
                table.sites.iter().for_each(|site| bound.add(cheapest(site).1));
                schedule.push(table.sites.iter().map(|site| site.cuts[cheapest(site).0]).collect());
            }
        }
        Ok(Alone { schedule, prices: Prices(prices), bound: bound.value() })
    }

    /// Each site's cut at a step, when each of its options costs `extra(site, option)` more than the table says.
    pub fn solve(
        &mut self,
        table: &Table,
        step: usize,
        extra: impl Fn(usize, usize) -> f64,
    ) -> Option<Vec<u32>> {
        if !table.is_overloaded[step] {
            let proposal = self.propose(table, step, self.settings.gap.max(GUIDED_GAP), extra);
            return proposal.plan.map(|plan| plan.choices);
        }
        let cheapest = |(index, site): (usize, &SiteTable)| {
            let costs =
                site.row(step).iter().enumerate().map(|(option, entry)| entry.cost + extra(index, option));
            site.cuts[place_of_least(costs).0]
        };
        Some(table.sites.iter().enumerate().map(cheapest).collect())
    }

    fn propose(
        &mut self,
        table: &Table,
        step: usize,
        gap: f64,
        extra: impl Fn(usize, usize) -> f64,
    ) -> Proposal {
        let mut columns = vec![Column::unfit(table.sites.len()); table.cuts.len()];
        for (index, site) in table.sites.iter().enumerate() {
            for (option, entry) in site.row(step).iter().enumerate().filter(|(_, entry)| entry.fits()) {
                let column = &mut columns[site.cuts[option] as usize];
                column.cost[index] = entry.cost + extra(index, option);
                column.traffic[index] = entry.traffic;
            }
        }
        let dense = Dense::of_columns(&table.cuts, columns);
        self.problem.replace_load(self.horizon.loads[step].clone());
        let settings = Settings { gap, ..self.settings.clone() };
        let watch = Watch::new(&settings);
        if let Some(cap) = table.max_cuts {
            return cap::propose_among(&self.problem, &dense, cap, true, &watch, Threads::ONE);
        }
        let options = dense.options_among(&Vec::from_iter(0..table.cuts.len()));
        on_own_options(Algorithm::Exact, &self.problem, &options, &watch, Threads::ONE)
    }
}
