//! What each cut costs and sends at each site and step.

use super::Horizon;
use crate::limits::usable_part;
use crate::options::Dense;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{Cut, Error, Plan};

/// Traffic within this part of the least may be the same terms, added in another order.
const ROUNDING: f64 = 1e-14;

/// One cut at one site and step.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub cost: f64,
    pub traffic: f64,
}

impl Entry {
    /// It has no traffic, so that a price of 0 does not make its value NaN.
    const UNFIT: Self = Self { cost: f64::INFINITY, traffic: 0.0 };

    pub fn fits(self) -> bool {
        self.cost < f64::INFINITY
    }

    fn is_as_good_as(self, other: Self) -> bool {
        !other.fits() || (self.cost <= other.cost && self.traffic <= other.traffic)
    }
}

/// One site's part of the table. An *option* is a place in its list of cuts.
pub(super) struct SiteTable {
    /// Indices into [`Table::cuts`], in ascending order.
    pub cuts: Vec<u32>,
    /// What each option costs extra at the first step, for being a move.
    pub first_moves: Vec<f64>,
    /// The links that its traffic goes through.
    pub links: Vec<usize>,
    /// Each step's row in turn.
    entries: Vec<Entry>,
}

/// A cut for each site at each step: `schedule[step][site]` is an index into [`Table::cuts`].
pub(super) type Schedule = Vec<Vec<u32>>;

pub(super) struct Table {
    pub cuts: Vec<Cut>,
    pub sites: Vec<SiteTable>,
    /// What each link may carry: the regions, and then any budget.
    pub capacities: Vec<f64>,
    pub max_cuts: Option<usize>,
    pub move_cost: f64,
    /// For each step, whether it has no legal plan, so that neither the links nor the cap hold there.
    pub is_overloaded: Vec<bool>,
}

impl SiteTable {
    /// Each option's figures at a step.
    #[inline]
    pub fn row(&self, step: usize) -> &[Entry] {
        &self.entries[step * self.cuts.len()..][..self.cuts.len()]
    }

    pub fn option_of(&self, cut: u32) -> usize {
        self.cuts.binary_search(&cut).expect("a schedule's cuts are options")
    }

    /// Whether one option can stand in for another at every step, which never adds a move.
    fn stands_in(&self, option: usize, other: usize) -> bool {
        self.first_moves[option] <= self.first_moves[other]
            && self.entries.chunks(self.cuts.len()).all(|row| row[option].is_as_good_as(row[other]))
    }

    fn drop_beaten_cuts(&mut self) {
        let count = self.cuts.len();
        let beats = |option: usize, other: usize| {
            option != other
                && self.stands_in(option, other)
                && (option < other || !self.stands_in(other, option))
        };
        let kept: Vec<usize> =
            (0..count).filter(|&other| !(0..count).any(|option| beats(option, other))).collect();
        self.entries =
            self.entries.chunks(count).flat_map(|row| kept.iter().map(|&option| row[option])).collect();
        self.first_moves = kept.iter().map(|&option| self.first_moves[option]).collect();
        self.cuts = kept.iter().map(|&option| self.cuts[option]).collect();
    }
}

impl Table {
    pub fn new(horizon: &Horizon, move_cost: f64) -> Result<Self, Error> {
        let mut problem = horizon.problem.clone();
        let cuts = horizon.repertoire.cuts();
        let steps = horizon.loads.len();
        let budget_link = problem.bandwidth().map(|_| problem.regions().len());
        let site_table = |site: usize| {
            let is_move = |cut: &Cut| horizon.start.as_ref().is_some_and(|start| start.is_move(site, cut));
            SiteTable {
                cuts: (0..cuts.len() as u32).collect(),
                first_moves: cuts.iter().map(|cut| if is_move(cut) { move_cost } else { 0.0 }).collect(),
                links: problem.regions_of(site).chain(budget_link).collect(),
                entries: Vec::with_capacity(steps * cuts.len()),
            }
        };
        let mut sites: Vec<SiteTable> = (0..problem.sites().len()).map(site_table).collect();
        for (step, load) in horizon.loads.iter().enumerate() {
            problem.replace_load(load.clone());
            let columns = Dense::columns_of(&problem, cuts, Threads::ONE);
            for (index, site) in sites.iter_mut().enumerate() {
                for column in &columns {
                    let entry = Entry { cost: column.cost[index], traffic: column.traffic[index] };
                    site.entries.push(if entry.fits() { entry } else { Entry::UNFIT });
                }
                if !site.row(step).iter().any(|entry| entry.fits()) {
                    let cause = format!("no cut fits it at step {}, so no plans cover the trace", step + 1);
                    return Err(problem.sites().owner(index).error("rate", cause));
                }
            }
        }
        let bandwidths = problem.regions().iter().map(|region| region.bandwidth).chain(problem.bandwidth());
        Ok(Self {
            cuts: cuts.to_vec(),
            sites,
            capacities: bandwidths.map(|bandwidth| bandwidth * usable_part(problem.headroom())).collect(),
            max_cuts: problem.max_cuts(),
            move_cost,
            is_overloaded: vec![false; steps],
        })
    }

    pub fn step_count(&self) -> usize {
        self.is_overloaded.len()
    }

    /// Leaves each site only its cuts of least traffic at a step that has no legal plan.
    pub fn mark_overloaded(&mut self, step: usize) {
        self.is_overloaded[step] = true;
        for site in &mut self.sites {
            let row = &mut site.entries[step * site.cuts.len()..][..site.cuts.len()];
            let fitting = row.iter().filter(|entry| entry.fits());
            let least = fitting.map(|entry| entry.traffic).fold(f64::INFINITY, f64::min);
            row.iter_mut()
                .filter(|entry| entry.traffic > least * (1.0 + ROUNDING))
                .for_each(|entry| *entry = Entry::UNFIT);
        }
    }

    /// Drops each site's cuts that one other beats at every step. Under a cap, any cut may be the one to share.
    pub fn drop_beaten_cuts(&mut self) {
        if self.max_cuts.is_none() {
            self.sites.iter_mut().for_each(SiteTable::drop_beaten_cuts);
        }
    }

    /// What one site's cuts cost over the trace, with their moves.
    pub fn cost_at(&self, site: &SiteTable, cuts: impl Iterator<Item = u32>) -> f64 {
        let mut total = Sum::default();
        let mut before = None;
        for (step, cut) in cuts.enumerate() {
            let option = site.option_of(cut);
            total.add(site.row(step)[option].cost);
            total.add(self.move_to(site, before.replace(cut), option));
        }
        total.value()
    }

    /// What it costs a site to take an option after a cut, or at the first step.
    pub fn move_to(&self, site: &SiteTable, before: Option<u32>, option: usize) -> f64 {
        match before {
            None => site.first_moves[option],
            Some(cut) if cut == site.cuts[option] => 0.0,
            Some(_) => self.move_cost,
        }
    }

    pub fn cost(&self, schedule: &Schedule) -> f64 {
        let of_site = |(index, site)| self.cost_at(site, schedule.iter().map(|cuts| cuts[index]));
        self.sites.iter().enumerate().map(of_site).collect::<Sum>().value()
    }

    pub fn plans(&self, schedule: &Schedule) -> Vec<Plan> {
        schedule.iter().map(|choices| Plan { cuts: self.cuts.clone(), choices: choices.clone() }).collect()
    }
}
