//! The checker. It takes legality and figures from the problem's raw figures, and trusts no algorithm or cut table.

mod graph;
mod meter;
mod nearest;
mod plain;
mod regions;
mod response;

use graph::Graph;
pub(crate) use meter::Equipment;
pub use meter::{Limit, SiteMeter, Strain, Usage};

use crate::limits::usable_part;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{Application, Cut, Error, Objective, Plan, Problem, Resource};

/// What a plan costs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The weighted sum of `cru` and `nru`. It is `cru` under [`Objective::Compute`], and otherwise needs a budget.
    pub ru: Option<f64>,
    /// The mean part of a site's capacity in use.
    pub cru: f64,
    /// The part of the budget in use, weighted by delay.
    pub nru: Option<f64>,
    /// B: the bytes a second that all sites send.
    pub traffic: f64,
    /// The same for each of the problem's regions, of the sites in or below it.
    pub region_traffic: Vec<f64>,
    /// The bill for a month. Only a problem with [`Objective::Cost`] has one.
    pub cost: Option<f64>,
    /// The sites whose cut differs from their previous one.
    pub moves: usize,
    /// What the problem minimises: RU, B or the bill, plus the cost of the moves.
    pub objective_value: f64,
}

impl Figures {
    /// What a problem with that objective minimises, without the cost of any moves.
    ///
    /// # Panics
    /// They are the figures of a problem with another objective, and lack this one's.
    pub fn before_moves(&self, objective: Objective) -> f64 {
        match objective {
            Objective::Ru | Objective::Compute => self.ru.expect("these objectives have RU"),
            Objective::Traffic => self.traffic,
            Objective::Cost => self.cost.expect("this objective has a bill"),
        }
    }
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
    /// The sites in or below a `region` have `used` more bytes a second than its `limit`.
    #[non_exhaustive]
    Region { region: usize, used: f64, limit: f64 },
    /// The sites have `used` more different cuts than the cap's `limit`.
    #[non_exhaustive]
    Cap { used: usize, limit: usize },
    /// `site` runs a busy `operator` without the hardware that it needs.
    #[non_exhaustive]
    Hardware { site: usize, operator: usize },
    /// At `site`, a `sink`'s response time has `used` more seconds than its deadline's `limit`. It may be infinite.
    #[non_exhaustive]
    Deadline { site: usize, sink: usize, used: f64, limit: f64 },
}

impl Violation {
    /// The site, if this is a legal cut that does not fit it.
    pub fn unfit_site(&self) -> Option<usize> {
        match *self {
            Self::Capacity { site, .. }
            | Self::Uplink { site, .. }
            | Self::Hardware { site, .. }
            | Self::Deadline { site, .. } => Some(site),
            Self::NotReplicable { .. }
            | Self::MissingPinned { .. }
            | Self::MissingUpstream { .. }
            | Self::Budget { .. }
            | Self::Region { .. }
            | Self::Cap { .. } => None,
        }
    }

    /// Whether it is of a link that sites share: the budget, or a region.
    pub fn is_over_a_budget(&self) -> bool {
        matches!(self, Self::Budget { .. } | Self::Region { .. })
    }

    /// Whether it is of such a link or of the cap, and so of no one site.
    pub(crate) fn is_across_sites(&self) -> bool {
        self.is_over_a_budget() || matches!(self, Self::Cap { .. })
    }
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
    check_with_headroom(problem, plan, problem.headroom(), threads)
}

pub(crate) fn check_with_headroom(
    problem: &Problem,
    plan: &Plan,
    headroom: f64,
    threads: Threads,
) -> Result<Check, Error> {
    Ok(audit(problem, plan, headroom, threads, SiteFaults::Listed)?.finish(problem, headroom))
}

/// A check that counts the sites which a plan does not fit, and does not list their faults.
pub(crate) fn check_counting(problem: &Problem, plan: &Plan) -> Result<(Check, usize), Error> {
    let audit = audit(problem, plan, problem.headroom(), Threads::ONE, SiteFaults::Counted)?;
    let unfit_sites = audit.found.unfit_sites;
    Ok((audit.finish(problem, problem.headroom()), unfit_sites))
}

#[derive(Clone, Copy, PartialEq)]
enum SiteFaults {
    Listed,
    Counted,
}

fn audit(
    problem: &Problem,
    plan: &Plan,
    headroom: f64,
    threads: Threads,
    faults: SiteFaults,
) -> Result<Audit, Error> {
    let meter = SiteMeter::with_headroom(problem, plan, headroom)?;
    let mut audit = Audit::default();
    for &(choice, site) in &meter.first_sites {
        audit.found.violations.extend(meter.graph.illegalities(&plan.cuts[choice], site));
    }
    let plain = meter.plain();
    let parts = threads.map(plan.site_count(), |chunk| {
        let mut part = Audit::default();
        let mut found = Findings::default();
        for (site, &choice) in chunk.clone().zip(&plan.choices[chunk]) {
            let (fullness, traffic) = match plain.as_ref().map(|plain| plain.read(site)) {
                Some(reading) if reading.fits => (reading.fullness, reading.traffic),
                _ => inspect(problem, &meter, site, choice as usize, faults, &mut found),
            };
            part.add_site(fullness, traffic, problem.sites().delay.get(site));
            let is_move =
                problem.previous().is_some_and(|old| old.is_move(site, &plan.cuts[choice as usize]));
            part.moves += usize::from(is_move);
        }
        Audit { found, ..part }
    });
    parts.into_iter().for_each(|part| audit.append(part));
    let used = meter.first_sites.len();
    audit
        .found
        .violations
        .extend(problem.max_cuts().filter(|&limit| used > limit).map(|limit| Violation::Cap { used, limit }));
    audit.regions = regions::traffic(problem, &meter);
    Ok(audit)
}

/// A site's part of CRU and its traffic, by the full meter.
#[inline(never)]
fn inspect(
    problem: &Problem,
    meter: &SiteMeter,
    site: usize,
    choice: usize,
    faults: SiteFaults,
    found: &mut Findings,
) -> (f64, f64) {
    let equipment = Equipment::of(problem, site);
    let usage = meter.inspect(site, &equipment, choice, &mut found.violations);
    if problem.objective() == Objective::Cost {
        found.bill.add(meter.bill(site, &usage));
    }
    if faults == SiteFaults::Counted {
        found.unfit_sites += usize::from(!found.violations.is_empty());
        found.violations.clear();
    }
    (meter.fullness(&equipment, &usage), usage.traffic)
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
#[derive(Default)]
struct Audit {
    fullness: Sum,
    traffic: Sum,
    /// Each site's traffic times its delay.
    delayed: Sum,
    delays: Sum,
    moves: usize,
    /// Each region's traffic, once all sites are in.
    regions: Vec<Sum>,
    found: Findings,
}

/// What only the full meter finds.
#[derive(Default)]
struct Findings {
    bill: Sum,
    violations: Vec<Violation>,
    /// Those whose faults were counted and not listed.
    unfit_sites: usize,
}

impl Audit {
    #[inline(always)]
    fn add_site(&mut self, fullness: f64, traffic: f64, delay: Option<f64>) {
        self.fullness.add(fullness);
        self.traffic.add(traffic);
        if let Some(delay) = delay {
            self.delayed.add(delay * traffic);
            self.delays.add(delay);
        }
    }

    /// Adds the sites that follow these.
    fn append(&mut self, more: Self) {
        self.fullness.add_sum(more.fullness);
        self.traffic.add_sum(more.traffic);
        self.delayed.add_sum(more.delayed);
        self.delays.add_sum(more.delays);
        self.found.bill.add_sum(more.found.bill);
        self.moves += more.moves;
        self.found.unfit_sites += more.found.unfit_sites;
        self.found.violations.extend(more.found.violations);
    }

    fn finish(mut self, problem: &Problem, headroom: f64) -> Check {
        let traffic = self.traffic.value();
        let is_over = |limit: &f64| !self.traffic.is_at_most(limit * usable_part(headroom));
        if let Some(limit) = problem.bandwidth().filter(is_over) {
            self.found.violations.push(Violation::Budget { used: traffic * (1.0 + headroom), limit });
        }
        let count = problem.sites().len() as f64;
        let mean_delay = self.delays.value() / count;
        let weighted_traffic = if mean_delay > 0.0 { self.delayed.value() / mean_delay } else { traffic };
        let cru = self.fullness.value() / count;
        let nru = problem.bandwidth().map(|budget| weighted_traffic / budget);
        let ru = nru.map(|nru| problem.compute_weight() * cru + problem.network_weight() * nru);
        let ru = ru.or((problem.objective() == Objective::Compute).then_some(cru));
        for (region, (figures, traffic)) in problem.regions().iter().zip(&self.regions).enumerate() {
            if !traffic.is_at_most(figures.bandwidth * usable_part(headroom)) {
                let used = traffic.value() * (1.0 + headroom);
                self.found.violations.push(Violation::Region { region, used, limit: figures.bandwidth });
            }
        }
        let region_traffic = self.regions.into_iter().map(Sum::value).collect();
        let cost = (problem.objective() == Objective::Cost).then(|| self.found.bill.value());
        let mut figures =
            Figures { ru, cru, nru, traffic, region_traffic, cost, moves: self.moves, objective_value: 0.0 };
        figures.objective_value =
            figures.before_moves(problem.objective()) + self.moves as f64 * problem.move_cost();
        Check { figures, violations: self.found.violations }
    }
}
