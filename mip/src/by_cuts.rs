//! A variable for each site and cut that fits it: those on the frontier, and the site's old one.

use std::collections::HashMap;

use fogcut_solver::{Cut, Error, Problem, frontier, is_legal};

use crate::block::Block;

/// A limit holds to within this factor.
const ROOM: f64 = 1.0 + 1e-12;

/// Figures are for each byte a second of a site's stream.
struct Choice {
    cut: Cut,
    compute: f64,
    traffic: f64,
}

/// What all sites' blocks have in common.
pub(crate) struct Cuts {
    /// The frontier, and then the legal old cuts that are off it.
    choices: Vec<Choice>,
    on_frontier: usize,
    /// For each old cut, the choice that it adds, unless it is on the frontier or not legal.
    extra_choice: HashMap<Cut, Option<usize>>,
}

impl Cuts {
    pub fn new(problem: &Problem) -> Result<Self, Error> {
        let mut choices = Vec::new();
        let mut extra_choice = HashMap::new();
        for entry in frontier(problem)? {
            extra_choice.insert(entry.cut.clone(), None);
            choices.push(Choice { cut: entry.cut, compute: entry.compute, traffic: entry.traffic });
        }
        let on_frontier = choices.len();
        for old in (0..problem.sites().len()).filter_map(|site| problem.previous()?.cut(site)) {
            if extra_choice.contains_key(old) {
                continue;
            }
            let index = is_legal(problem.application(), old).then_some(choices.len());
            extra_choice.insert(old.clone(), index);
            if index.is_some() {
                let compute = problem.compute(problem.resource(), old);
                choices.push(Choice { cut: old.clone(), compute, traffic: problem.traffic(old) });
            }
        }
        Ok(Self { choices, on_frontier, extra_choice })
    }

    pub fn all(&self) -> Vec<Cut> {
        self.choices.iter().map(|choice| choice.cut.clone()).collect()
    }

    pub fn block(&self, problem: &Problem, index: usize) -> Block {
        let site = problem.sites().at(index);
        let room = ROOM / (1.0 + problem.headroom());
        let most_compute = problem.capacity(problem.resource(), index) * room;
        let most_traffic = site.uplink.map_or(f64::INFINITY, |uplink| uplink * room);
        let (compute_price, traffic_price) = problem.prices(index);
        let old = problem.previous().and_then(|previous| self.extra_choice[previous.cut(index)?]);

        let mut fitting = Vec::new();
        for choice in (0..self.on_frontier).chain(old) {
            let compute = site.rate * self.choices[choice].compute;
            let traffic = site.rate * self.choices[choice].traffic;
            if compute > most_compute || traffic > most_traffic {
                continue;
            }
            let is_move = problem.previous().is_some_and(|old| old.is_move(index, &self.choices[choice].cut));
            let charge = if is_move { problem.move_cost() } else { 0.0 };
            let cost = compute_price * compute + traffic_price * traffic + charge;
            fitting.push((choice, cost, traffic));
        }
        Block::of_cuts(index, fitting.into_iter())
    }
}
