//! From prices to plans, and local search on those.

use super::paths::CostsToGo;
use super::prices::Prices;
use super::steps::{Alone, Steps};
use super::table::{Entry, Schedule, Table};

const MOST_ROUNDS: usize = 8;
/// Local search ends when a round gains less than this part of the total.
const LEAST_GAIN: f64 = 1e-7;
/// The traffic on a link is a plain running sum, so this part of the link is kept free.
const ROOM_FOR_ROUNDING: f64 = 1e-10;

/// The best schedule that is found, and a bound on every schedule's cost.
pub(super) fn search(table: &Table, steps: &mut Steps, alone: Alone) -> (Schedule, f64) {
    let Alone { schedule: fallback, mut prices, bound } = alone;
    let mut best = look_ahead(table, steps, &prices, &fallback);
    // Where moves cost next to nothing, the steps alone settle it.
    if table.cost(&best) - bound <= LEAST_GAIN * bound {
        return (best, bound);
    }
    let priced_bound = prices.improve(table, table.cost(&best), || steps.must_stop());
    let second = (!steps.must_stop()).then(|| look_ahead(table, steps, &prices, &fallback));
    if let Some(second) = second.filter(|second| table.cost(second) < table.cost(&best)) {
        best = second;
    }
    for _ in 0..MOST_ROUNDS {
        let before = table.cost(&best);
        reroute_each_site(table, &mut best);
        replan_each_step(table, steps, &mut best);
        if steps.must_stop() || table.cost(&best) >= before * (1.0 - LEAST_GAIN) {
            break;
        }
    }
    (best, bound.max(priced_bound))
}

/// Solves the steps in order. Each option bears its move, and what it would cost later at these prices.
fn look_ahead(table: &Table, steps: &mut Steps, prices: &Prices, fallback: &Schedule) -> Schedule {
    let mut costs = CostsToGo::default();
    let regrets_of = |site| -> Vec<f64> {
        prices.fill(&mut costs, table, site);
        (0..table.step_count()).flat_map(|step| costs.regrets(step)).collect()
    };
    let regrets: Vec<Vec<f64>> = table.sites.iter().map(regrets_of).collect();
    let mut schedule: Schedule = Vec::new();
    for (step, fallback) in fallback.iter().enumerate() {
        let extra = |index: usize, option: usize| {
            let site = &table.sites[index];
            let before = schedule.last().map(|cuts| cuts[index]);
            table.move_to(site, before, option) + regrets[index][step * site.cuts.len() + option]
        };
        // Only a search under a cap can stop with no plan, and there the table has dropped no cut.
        let cuts = steps.solve(table, step, extra).unwrap_or_else(|| fallback.clone());
        schedule.push(cuts);
    }
    schedule
}

/// Gives each step in turn its best plan between those of its neighbours.
fn replan_each_step(table: &Table, steps: &mut Steps, schedule: &mut Schedule) {
    for step in 0..schedule.len() {
        if steps.must_stop() {
            return;
        }
        let moves = |index: usize, option: usize| {
            let site = &table.sites[index];
            let before = step.checked_sub(1).map(|before| schedule[before][index]);
            let onward =
                schedule.get(step + 1).map_or(0.0, |after| table.move_to(site, Some(after[index]), option));
            table.move_to(site, before, option) + onward
        };
        let cost = |cuts: &[u32]| -> f64 {
            let of_site = |(index, &cut): (usize, &u32)| {
                let option = table.sites[index].option_of(cut);
                table.sites[index].row(step)[option].cost + moves(index, option)
            };
            cuts.iter().enumerate().map(of_site).sum()
        };
        if let Some(cuts) = steps.solve(table, step, moves).filter(|cuts| cost(cuts) < cost(&schedule[step]))
        {
            schedule[step] = cuts;
        }
    }
}

/// Gives each site in turn its shortest path within the room that the others leave.
fn reroute_each_site(table: &Table, schedule: &mut Schedule) {
    let mut usage = Usage::new(table, schedule);
    let mut costs = CostsToGo::default();
    for (index, site) in table.sites.iter().enumerate() {
        usage.count(index, schedule, -1);
        let value = |step: usize, option: usize, entry: Entry| {
            let is_unchanged = site.cuts[option] == schedule[step][index];
            if is_unchanged || usage.has_room(step, index, option) { entry.cost } else { f64::INFINITY }
        };
        costs.fill(table, site, value);
        let (_, options) = costs.shortest(site);
        schedule.iter_mut().zip(options).for_each(|(cuts, option)| cuts[index] = site.cuts[option]);
        usage.count(index, schedule, 1);
    }
}

/// What the sites take of the limits that they share.
struct Usage<'a> {
    table: &'a Table,
    /// For each step, the traffic on each link.
    traffic: Vec<Vec<f64>>,
    /// For each step, the sites that run each cut, and the number of cuts that any runs.
    users: Vec<Vec<i32>>,
    distinct: Vec<usize>,
}

impl<'a> Usage<'a> {
    fn new(table: &'a Table, schedule: &Schedule) -> Self {
        let mut usage = Self {
            table,
            traffic: vec![vec![0.0; table.capacities.len()]; schedule.len()],
            users: vec![vec![0; table.cuts.len()]; schedule.len()],
            distinct: vec![0; schedule.len()],
        };
        (0..table.sites.len()).for_each(|index| usage.count(index, schedule, 1));
        usage
    }

    /// Adds a site's part, or with a `sign` of −1 takes it away.
    fn count(&mut self, index: usize, schedule: &Schedule, sign: i32) {
        let site = &self.table.sites[index];
        for (step, cuts) in schedule.iter().enumerate() {
            let traffic = site.row(step)[site.option_of(cuts[index])].traffic;
            site.links.iter().for_each(|&link| self.traffic[step][link] += f64::from(sign) * traffic);
            let users = &mut self.users[step][cuts[index] as usize];
            self.distinct[step] -= usize::from(*users > 0);
            *users += sign;
            self.distinct[step] += usize::from(*users > 0);
        }
    }

    fn has_room(&self, step: usize, index: usize, option: usize) -> bool {
        let Table { sites, capacities, max_cuts, is_overloaded, .. } = self.table;
        let site = &sites[index];
        let traffic = site.row(step)[option].traffic;
        let carries = |&link: &usize| {
            self.traffic[step][link] + traffic <= capacities[link] * (1.0 - ROOM_FOR_ROUNDING)
        };
        let is_in_use = self.users[step][site.cuts[option] as usize] > 0;
        let is_within_the_cap = is_in_use || max_cuts.is_none_or(|cap| self.distinct[step] < cap);
        is_overloaded[step] || (is_within_the_cap && site.links.iter().all(carries))
    }
}
