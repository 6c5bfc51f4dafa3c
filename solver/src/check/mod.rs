//! The checker. It takes legality and figures from the problem's raw figures, and trusts no algorithm or cut table.

mod graph;

use graph::{Flows, Graph, Needs};

use crate::limits::usable_part;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{Application, Cut, Error, Objective, Plan, Problem, Resource, Subject};

/// What a plan costs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The weighted sum of `cru` and `nru`. A problem with no budget has none.
    pub ru: Option<f64>,
    /// The mean part of a site's capacity in use.
    pub cru: f64,
    /// The part of the budget in use, weighted by delay.
    pub nru: Option<f64>,
    /// B: the bytes a second that all sites send.
    pub traffic: f64,
    /// The sites whose cut differs from their previous one.
    pub moves: usize,
    /// What the problem minimises: RU, or B under [`Objective::Traffic`], plus the cost of the moves.
    pub objective_value: f64,
}

/// A rule that a plan breaks. Operators and sites are indices; amounts include any headroom.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is named in its variant's line")]
pub enum Violation {
    /// `site`, the first of those with its cut, runs an `operator` that is not replicable.
    #[non_exhaustive]
    NotReplicable { site: usize, operator: usize },
    /// `site`, the first of those with its cut, lacks an `operator` that is pinned or feeds a local sink.
    #[non_exhaustive]
    MissingPinned { site: usize, operator: usize },
    /// `site`, the first of those with its cut, runs `operator` but not the `upstream` one that it reads.
    #[non_exhaustive]
    MissingUpstream { site: usize, operator: usize, upstream: usize },
    /// `site` has `used` more of a `resource` than its `limit`.
    #[non_exhaustive]
    Capacity { site: usize, resource: Resource, used: f64, limit: f64 },
    /// `site` has `used` more bytes a second than its uplink's `limit`.
    #[non_exhaustive]
    Uplink { site: usize, used: f64, limit: f64 },
    /// All sites together have `used` more bytes a second than the budget's `limit`.
    #[non_exhaustive]
    Budget { used: f64, limit: f64 },
}

/// What [`check`] finds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The plan's figures, legal or not.
    pub figures: Figures,
    /// Empty when the plan is legal.
    pub violations: Vec<Violation>,
}

/// Checks a plan against every rule, and works out its figures.
///
/// # Errors
/// The plan is for another number of sites, or holds an operator index that the application lacks.
pub fn check(problem: &Problem, plan: &Plan) -> Result<Check, Error> {
    check_on(problem, plan, Threads::ONE)
}

pub(crate) fn check_on(problem: &Problem, plan: &Plan, threads: Threads) -> Result<Check, Error> {
    let sites = problem.sites();
    if plan.site_count() != sites.len() {
        let message = format!("the plan has {} sites, and the problem {}", plan.site_count(), sites.len());
        return Err(Error::invalid(message));
    }
    let flows = Flows::new(problem.application());
    let mut audit = Audit::new(problem);
    let mut needs = vec![Needs::default(); plan.cuts.len()];
    for (choice, site) in first_sites(plan) {
        let cut = &plan.cuts[choice];
        if let Some(stray) = stray_operator(problem.application(), cut) {
            return Err(Error::about(Subject::Site(site), format!("there is no operator {stray}")));
        }
        audit.violations.extend(flows.graph.illegalities(cut, site));
        needs[choice] = flows.needs(problem, cut);
    }
    let parts = threads.map(sites.len(), |chunk| {
        let mut part = Audit::new(problem);
        for (site, &choice) in chunk.clone().zip(&plan.choices[chunk]) {
            part.add_site(site, &plan.cuts[choice as usize], needs[choice as usize]);
        }
        part
    });
    parts.into_iter().for_each(|part| audit.append(part));
    Ok(audit.finish())
}

/// Each cut that a plan uses, by its index, with the first site that runs it.
fn first_sites(plan: &Plan) -> Vec<(usize, usize)> {
    let mut is_seen = vec![false; plan.cuts.len()];
    let mut firsts = Vec::new();
    for (site, &choice) in plan.choices.iter().enumerate() {
        if !is_seen[choice as usize] {
            is_seen[choice as usize] = true;
            firsts.push((choice as usize, site));
        }
    }
    firsts
}

/// Whether a cut holds only replicable operators, every pinned one, and all upstream of its members.
pub fn is_legal(application: &Application, cut: &Cut) -> bool {
    Legality::new(application).allows(cut)
}

/// [`is_legal`] for many cuts of one application.
pub(crate) struct Legality<'a> {
    application: &'a Application,
    graph: Graph<'a>,
}

impl<'a> Legality<'a> {
    pub fn new(application: &'a Application) -> Self {
        Self { application, graph: Graph::new(application) }
    }

    pub fn allows(&self, cut: &Cut) -> bool {
        stray_operator(self.application, cut).is_none() && self.graph.illegalities(cut, 0).is_empty()
    }
}

fn stray_operator(application: &Application, cut: &Cut) -> Option<usize> {
    cut.operators().find(|&operator| operator >= application.operators().len())
}

/// The sums over the sites so far, and the limits that they break.
struct Audit<'a> {
    problem: &'a Problem,
    capacities: &'a [f64],
    /// The part of each limit that today's rates may use.
    usable: f64,
    /// What the headroom multiplies rates by.
    rise: f64,
    usage: Sum,
    traffic: Sum,
    /// Each site's traffic times its delay.
    delayed: Sum,
    delays: Sum,
    moves: usize,
    violations: Vec<Violation>,
}

impl<'a> Audit<'a> {
    fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            capacities: problem.capacities(),
            usable: usable_part(problem.headroom()),
            rise: 1.0 + problem.headroom(),
            usage: Sum::default(),
            traffic: Sum::default(),
            delayed: Sum::default(),
            delays: Sum::default(),
            moves: 0,
            violations: Vec::new(),
        }
    }

    #[inline(always)]
    fn add_site(&mut self, site: usize, cut: &Cut, needs: Needs) {
        let sites = self.problem.sites();
        let used = sites.rate[site] * needs.compute;
        let sent = sites.rate[site] * needs.traffic;
        let capacity = self.capacities[site];
        if used > capacity * self.usable {
            let resource = self.problem.resource();
            self.violations.push(Violation::Capacity {
                site,
                resource,
                used: used * self.rise,
                limit: capacity,
            });
        }
        if let Some(limit) = sites.uplink.get(site).filter(|limit| sent > limit * self.usable) {
            self.violations.push(Violation::Uplink { site, used: sent * self.rise, limit });
        }
        self.usage.add(if used == 0.0 { 0.0 } else { used / capacity });
        self.traffic.add(sent);
        if let Some(delay) = sites.delay.get(site) {
            self.delayed.add(delay * sent);
            self.delays.add(delay);
        }
        self.moves += usize::from(self.problem.previous().is_some_and(|old| old.is_move(site, cut)));
    }

    /// Adds the sites that follow these.
    fn append(&mut self, more: Self) {
        self.usage.add_sum(more.usage);
        self.traffic.add_sum(more.traffic);
        self.delayed.add_sum(more.delayed);
        self.delays.add_sum(more.delays);
        self.moves += more.moves;
        self.violations.extend(more.violations);
    }

    fn finish(mut self) -> Check {
        let problem = self.problem;
        let traffic = self.traffic.value();
        if let Some(limit) = problem.bandwidth().filter(|limit| !self.traffic.is_at_most(limit * self.usable))
        {
            self.violations.push(Violation::Budget { used: traffic * self.rise, limit });
        }
        let count = problem.sites().len() as f64;
        let mean_delay = self.delays.value() / count;
        let weighted_traffic = if mean_delay > 0.0 { self.delayed.value() / mean_delay } else { traffic };
        let cru = self.usage.value() / count;
        let nru = problem.bandwidth().map(|budget| weighted_traffic / budget);
        let ru = nru.map(|nru| problem.compute_weight() * cru + problem.network_weight() * nru);
        let before_moves = match problem.objective() {
            Objective::Ru | Objective::Compute => ru.expect("these objectives need a budget"),
            Objective::Traffic => traffic,
        };
        let objective_value = before_moves + self.moves as f64 * problem.move_cost();
        let figures = Figures { ru, cru, nru, traffic, moves: self.moves, objective_value };
        Check { figures, violations: self.violations }
    }
}
