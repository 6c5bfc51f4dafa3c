//! The model in exact arithmetic, from a problem's raw figures. It shares no code with the solver.
//!
//! Every objective is multiplied by one common denominator, so that nothing is ever divided.

use fogcut_solver::{Cut, Objective, Plan, Problem};

use crate::dyadic::{Dyadic, exact};

/// What one site's cut costs, sends and needs.
struct Choice {
    cut: Cut,
    cost: Dyadic,
    traffic: Dyadic,
    memory: Dyadic,
}

pub struct Model<'a> {
    problem: &'a Problem,
    choices: Vec<Vec<Choice>>,
    denominator: Dyadic,
}

fn sum(terms: impl Iterator<Item = Dyadic>) -> Dyadic {
    terms.fold(exact(0.0), |total, term| total + &term)
}

fn product(factors: impl Iterator<Item = f64>) -> Dyadic {
    factors.fold(exact(1.0), |total, factor| total * &exact(factor))
}

/// Each legal cut of a tree, with its memory and its traffic for each byte.
fn legal_cuts(problem: &Problem) -> Vec<(Cut, Dyadic, Dyadic)> {
    let operators = problem.application().operators();
    let parent =
        |index: usize| operators.iter().position(|other| other.name == operators[index].inputs[0].from);
    let ancestors = |index: usize| std::iter::successors(parent(index), |&above| parent(above));
    let load = |index: usize| product(ancestors(index).map(|above| operators[above].selectivity));
    let is_leaf = |index: usize| (0..operators.len()).all(|other| parent(other) != Some(index));
    let measure = |set: u32| {
        let has = |index: usize| set >> index & 1 == 1;
        let is_fed = |index: usize| parent(index).is_none_or(has);
        let members = (0..operators.len()).filter(|&index| has(index));
        let memory = sum(members.clone().map(|index| load(index) * &exact(operators[index].cost.unwrap())));
        let to_operators = (0..operators.len()).filter(|&index| !has(index) && is_fed(index)).map(load);
        let leaves = members.clone().filter(|&index| is_leaf(index));
        let to_sink = leaves.map(|index| load(index) * &exact(operators[index].selectivity));
        members.clone().all(is_fed).then(|| (members.collect(), memory, sum(to_operators.chain(to_sink))))
    };
    (0..1 << operators.len()).filter_map(measure).collect()
}

impl<'a> Model<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let sites = problem.sites();
        let count = exact(sites.len() as f64);
        let capacity = |site: usize| sites.at(site).capacity.unwrap();
        let delay = |site: usize| exact(sites.at(site).delay.unwrap_or(1.0));
        let capacities = product((0..sites.len()).map(capacity));
        let network_scale = exact(problem.bandwidth().unwrap()) * &sum((0..sites.len()).map(delay));
        let denominator = count.clone() * &capacities * &network_scale;

        let cuts = legal_cuts(problem);
        let choices_of = |site: usize| {
            let other_capacities = product((0..sites.len()).filter(|&other| other != site).map(capacity));
            let (memory_price, traffic_price) = match problem.objective() {
                Objective::Traffic => (exact(0.0), denominator.clone()),
                Objective::Ru | Objective::Compute => (
                    exact(problem.compute_weight()) * &other_capacities * &network_scale,
                    exact(problem.network_weight()) * &delay(site) * &count * &count * &capacities,
                ),
                new @ (Objective::Cost | _) => panic!("there is no reference for {new:?}"),
            };
            let choice = |(cut, memory, traffic): &(Cut, Dyadic, Dyadic)| {
                let memory = exact(sites.at(site).rate) * memory;
                let traffic = exact(sites.at(site).rate) * traffic;
                let is_move = problem.previous().is_some_and(|previous| previous.is_move(site, cut));
                let charge = exact(if is_move { problem.move_cost() } else { 0.0 }) * &denominator;
                let cost = memory.clone() * &memory_price + &(traffic.clone() * &traffic_price) + &charge;
                Choice { cut: cut.clone(), cost, traffic, memory }
            };
            cuts.iter().map(choice).collect()
        };
        Self { problem, choices: (0..sites.len()).map(choices_of).collect(), denominator }
    }

    /// An objective in the units of this model.
    pub fn scaled(&self, objective: f64) -> Dyadic {
        exact(objective) * &self.denominator
    }

    /// A plan's objective, if it keeps every limit within a relative tolerance.
    pub fn objective(&self, plan: &Plan, tolerance: f64) -> Option<Dyadic> {
        let taken = |site: usize| self.fitting(site, tolerance).find(|choice| choice.cut == *plan.cut(site));
        let taken: Vec<&Choice> = (0..self.choices.len()).map(taken).collect::<Option<_>>()?;
        let traffic = sum(taken.iter().map(|choice| choice.traffic.clone()));
        let is_within = self.is_within(&traffic, self.problem.bandwidth(), tolerance);
        is_within.then(|| sum(taken.iter().map(|choice| choice.cost.clone())))
    }

    /// The least objective of those plans. It drops only partial plans that another beats on both counts.
    pub fn optimum(&self, tolerance: f64) -> Option<Dyadic> {
        let mut partial = vec![(exact(0.0), exact(0.0))];
        for site in 0..self.choices.len() {
            let mut sums = Vec::new();
            for choice in self.fitting(site, tolerance) {
                let with_choice = |(cost, traffic): &(Dyadic, Dyadic)| {
                    (cost.clone() + &choice.cost, traffic.clone() + &choice.traffic)
                };
                sums.extend(partial.iter().map(with_choice));
            }
            sums.sort();
            sums.dedup_by(|dearer, kept| dearer.1 >= kept.1);
            sums.retain(|(_, traffic)| self.is_within(traffic, self.problem.bandwidth(), tolerance));
            partial = sums;
        }
        partial.into_iter().next().map(|(cost, _)| cost)
    }

    fn fitting(&self, site: usize, tolerance: f64) -> impl Iterator<Item = &Choice> {
        let limits = self.problem.sites().at(site);
        self.choices[site].iter().filter(move |choice| {
            self.is_within(&choice.memory, limits.capacity, tolerance)
                && self.is_within(&choice.traffic, limits.uplink, tolerance)
        })
    }

    fn is_within(&self, amount: &Dyadic, limit: Option<f64>, tolerance: f64) -> bool {
        let raised = |by: f64| exact(1.0) + &exact(by);
        limit
            .is_none_or(|limit| raised(self.problem.headroom()) * amount <= raised(tolerance) * &exact(limit))
    }
}
