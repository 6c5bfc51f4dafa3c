//! What one site uses under a plan, by the checker's own arithmetic.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::graph::{Graph, Loads, Needs};
use super::plain::PlainMeter;
use super::response::{Activity, Queues, Timing};
use crate::limits::usable_part;
use crate::sum::Sum;
use crate::{Cut, Error, Plan, Problem, Resource, Subject, Violation};

const HOURS_IN_A_MONTH: f64 = 730.0;
const SECONDS_IN_AN_HOUR: f64 = 3600.0;
const GIGABYTE: f64 = 1e9;

/// What a site uses at today's rates. An operator's missing figure counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// The bytes a second that it sends.
    pub traffic: f64,
    /// Its bytes of memory, footprints included.
    pub memory: f64,
    /// Its work, sending included, in cores like those that the operators were measured on.
    pub cpu: f64,
    /// The work that it leaves to the cloud, in the same cores.
    pub cloud_cpu: f64,
    /// The part of `memory` that grows with the rates.
    windows: f64,
    footprints: f64,
}

/// One of the limits at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Limit {
    /// Its capacity.
    Memory,
    /// Its cores.
    Cpu,
    /// Its uplink.
    Uplink,
    /// The deadline of the sink at that index.
    Deadline(usize),
}

/// How much of a limit a site takes, once the rates have risen by any headroom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strain {
    /// Which limit.
    pub limit: Limit,
    /// What the site takes: bytes, cores, bytes a second or seconds.
    pub used: f64,
    /// What it may take.
    pub allowed: f64,
}

impl Strain {
    /// The part in use. Nothing of nothing is 0.
    pub fn part(&self) -> f64 {
        part(self.used, self.allowed)
    }
}

#[inline]
pub(super) fn part(used: f64, allowed: f64) -> f64 {
    if used == 0.0 { 0.0 } else { used / allowed }
}

/// What a site has. A figure that it lacks is infinite.
#[derive(Clone, Copy)]
pub(crate) struct Equipment {
    pub memory: f64,
    pub cores: f64,
    pub relative_speed: f64,
    pub uplink: f64,
}

impl Equipment {
    #[inline(always)]
    pub fn of(problem: &Problem, site: usize) -> Self {
        let sites = problem.sites();
        Self {
            memory: sites.capacity.get(site).unwrap_or(f64::INFINITY),
            cores: sites.cores.get(site).unwrap_or(f64::INFINITY),
            relative_speed: sites.relative_speed.get(site).unwrap_or(1.0),
            uplink: sites.uplink.get(site).unwrap_or(f64::INFINITY),
        }
    }
}

/// A cut's figures.
#[derive(Clone, Default)]
struct Profile {
    /// For each byte a second of a stream that the sources share.
    shared: Needs,
    /// For each byte a second of each source. It is empty unless some site has such rates.
    by_source: Vec<Needs>,
    /// The members whose footprint or hardware counts where they are busy.
    special: Vec<usize>,
}

/// Works out each site's figures under a plan, as [`check`](crate::check) does.
///
/// ```
/// use fogcut_solver::{Application, Operator, Plan, Problem, Sink, Site, SiteMeter, Sites, Source};
///
/// let detect = Operator::new("detect", ["camera"]).selectivity(0.25).cost(2.0).footprint(100.0);
/// let application = Application::new([Source::new("camera")], [detect], [Sink::new("out", ["detect"])])?;
/// let sites = Sites::from_list([Site::new("gate", 40.0).capacity(1e3), Site::new("shed", 0.0).capacity(1e3)])?;
/// let problem = Problem::builder(application, sites).bandwidth(50.0).build()?;
/// let plan = Plan::new(vec![[0].into_iter().collect()], [0, 0])?;
///
/// let meter = SiteMeter::new(&problem, &plan)?;
/// assert_eq!((meter.usage(0).memory, meter.usage(0).traffic), (180.0, 10.0));
/// assert_eq!(meter.usage(1).memory, 0.0);
/// # Ok::<(), fogcut_solver::Error>(())
/// ```
pub struct SiteMeter<'a> {
    problem: &'a Problem,
    cuts: &'a [Cut],
    choices: &'a [u32],
    pub(super) graph: Graph<'a>,
    timing: Timing,
    profiles: Vec<Profile>,
    /// Each cut that is in use, by its index, with the first site that runs it.
    pub(super) first_sites: Vec<(usize, usize)>,
    /// What the headroom multiplies rates by.
    rise: f64,
    /// The part of each limit that today's rates may use.
    usable: f64,
    can_bill: bool,
}

impl<'a> SiteMeter<'a> {
    /// A meter for a plan, legal or not.
    ///
    /// # Errors
    /// The plan is for another number of sites, or holds an operator index that the application lacks.
    pub fn new(problem: &'a Problem, plan: &'a Plan) -> Result<Self, Error> {
        Self::with_headroom(problem, plan, problem.headroom())
    }

    pub(super) fn with_headroom(problem: &'a Problem, plan: &'a Plan, headroom: f64) -> Result<Self, Error> {
        let sites = problem.sites().len();
        if plan.site_count() != sites {
            let message = format!("the plan has {} sites, and the problem {sites}", plan.site_count());
            return Err(Error::invalid(message));
        }
        let first_sites = first_sites(plan);
        for &(choice, site) in &first_sites {
            if let Some(stray) = super::stray_operator(problem.application(), &plan.cuts[choice]) {
                return Err(Error::about(Subject::Site(site), format!("there is no operator {stray}")));
            }
        }
        Ok(Self::of_cuts(problem, &plan.cuts, &plan.choices, first_sites, headroom))
    }

    fn of_cuts(
        problem: &'a Problem,
        cuts: &'a [Cut],
        choices: &'a [u32],
        first_sites: Vec<(usize, usize)>,
        headroom: f64,
    ) -> Self {
        let graph = Graph::new(problem.application());
        let timing = Timing::new(&graph);
        let profiles = profiles(problem, &graph, &timing, cuts, &first_sites);
        let rise = 1.0 + headroom;
        let usable = usable_part(headroom);
        let can_bill = problem.has_figures_for_prices();
        Self { problem, cuts, choices, graph, timing, profiles, first_sites, rise, usable, can_bill }
    }

    /// A meter with no plan, for trying some legal cuts at any site.
    pub(crate) fn for_trials(problem: &'a Problem, cuts: &'a [Cut]) -> Self {
        let all = (0..cuts.len()).map(|choice| (choice, 0)).collect();
        Self::of_cuts(problem, cuts, &[], all, problem.headroom())
    }

    /// The limits that a site with that equipment would break under one of the meter's cuts, and what it would use.
    pub(crate) fn trial(&self, site: usize, equipment: &Equipment, choice: usize) -> (Vec<Violation>, Usage) {
        let mut violations = Vec::new();
        let usage = self.inspect(site, equipment, choice, &mut violations);
        (violations, usage)
    }

    /// Whether one site would keep all its limits under a legal cut.
    #[cold]
    pub(crate) fn allows(problem: &Problem, site: usize, cut: &Cut) -> bool {
        let meter = SiteMeter::for_trials(problem, std::slice::from_ref(cut));
        meter.trial(site, &Equipment::of(problem, site), 0).0.is_empty()
    }

    /// A quicker meter for the same plan, if the problem is plain.
    pub(super) fn plain(&self) -> Option<PlainMeter<'a>> {
        let needs = self.profiles.iter().map(|profile| profile.shared);
        self.problem.is_plain().then(|| PlainMeter::new(self.problem, self.choices, needs, self.usable))
    }

    pub(super) fn site_count(&self) -> usize {
        self.choices.len()
    }

    /// What a site uses.
    #[inline]
    pub fn usage(&self, site: usize) -> Usage {
        self.usage_under(site, self.choices[site] as usize)
    }

    /// What a site adds to the bill for a month, unless a price needs a speed that is missing.
    pub fn cost(&self, site: usize) -> Option<f64> {
        self.can_bill.then(|| self.bill(site, &self.usage(site)))
    }

    /// The mean response time at a site of each sink that has a deadline, in their order and at today's rates. It is
    /// infinite where a queue has no time to spare.
    pub fn responses(&self, site: usize) -> Vec<f64> {
        let choice = self.choices[site] as usize;
        let responses =
            self.responses_under(site, &Equipment::of(self.problem, site), choice, &self.usage(site), 1.0);
        responses.into_vec()
    }

    /// Calls `visit` with each limit that the plan must keep at a site.
    #[inline]
    pub fn each_strain(&self, site: usize, mut visit: impl FnMut(Strain)) {
        let choice = self.choices[site] as usize;
        let equipment = Equipment::of(self.problem, site);
        self.each_limit(site, &equipment, choice, &self.usage(site), |strain, _| visit(strain));
    }

    #[inline(always)]
    fn usage_under(&self, site: usize, choice: usize) -> Usage {
        let profile = &self.profiles[choice];
        let sites = self.problem.sites();
        let mut usage = Usage::default();
        match sites.source_rates.get(site) {
            Some(rates) => {
                rates.iter().zip(&profile.by_source).for_each(|(&rate, needs)| usage.add(rate, needs))
            }
            None => usage.add(sites.rate[site], &profile.shared),
        }
        if !profile.special.is_empty() {
            usage.footprints = self.footprints(site, profile);
        }
        usage.memory = usage.windows + usage.footprints;
        usage
    }

    #[inline]
    fn activity(&self, site: usize) -> Cow<'_, Activity> {
        let sites = self.problem.sites();
        match sites.source_rates.get(site) {
            Some(rates) => self.timing.activity(&self.graph, |source| rates[source] > 0.0),
            None => self
                .timing
                .activity(&self.graph, |source| sites.rate[site] > 0.0 && self.graph.share(source) > 0.0),
        }
    }

    fn footprints(&self, site: usize, profile: &Profile) -> f64 {
        let activity = self.activity(site);
        let busy = profile.special.iter().filter(|&&operator| activity.is_busy(operator));
        busy.map(|&operator| self.problem.application().operators()[operator].footprint)
            .collect::<Sum>()
            .value()
    }

    fn responses_under(
        &self,
        site: usize,
        equipment: &Equipment,
        choice: usize,
        usage: &Usage,
        rise: f64,
    ) -> SmallVec<[f64; 4]> {
        if self.timing.deadlines.is_empty() {
            return SmallVec::new();
        }
        let delay = self.problem.sites().delay.get(site).unwrap_or(0.0);
        let queues = Queues::new(equipment, delay, usage.cpu * rise, usage.traffic * rise);
        self.activity(site).responses(&self.cuts[choice], &queues, self.problem.engine_delay())
    }

    /// Calls `visit` with each limit at a site, and whether it is broken.
    #[inline(always)]
    fn each_limit(
        &self,
        site: usize,
        equipment: &Equipment,
        choice: usize,
        usage: &Usage,
        mut visit: impl FnMut(Strain, bool),
    ) {
        let problem = self.problem;
        if problem.resource().includes(Resource::Memory) {
            let allowed = equipment.memory;
            let used = usage.windows * self.rise + usage.footprints;
            // Footprints do not rise, so they count for less against the part that today's rates may use.
            let today = if usage.footprints > 0.0 {
                usage.windows + usage.footprints / self.rise
            } else {
                usage.windows
            };
            visit(Strain { limit: Limit::Memory, used, allowed }, today > allowed * self.usable);
        }
        if problem.resource().includes(Resource::Cpu) {
            let allowed = equipment.cores * equipment.relative_speed;
            let strain = Strain { limit: Limit::Cpu, used: usage.cpu * self.rise, allowed };
            visit(strain, usage.cpu > allowed * self.usable);
        }
        if equipment.uplink.is_finite() {
            let allowed = equipment.uplink;
            let strain = Strain { limit: Limit::Uplink, used: usage.traffic * self.rise, allowed };
            visit(strain, usage.traffic > allowed * self.usable);
        }
        if !self.timing.deadlines.is_empty() {
            let responses = self.responses_under(site, equipment, choice, usage, self.rise);
            for (used, &(sink, allowed)) in responses.into_iter().zip(&self.timing.deadlines) {
                visit(
                    Strain { limit: Limit::Deadline(sink), used, allowed },
                    used > allowed * usable_part(0.0),
                );
            }
        }
    }

    /// What a site uses under a cut. The limits that it breaks are added to `violations`.
    #[inline(always)]
    pub(super) fn inspect(
        &self,
        site: usize,
        equipment: &Equipment,
        choice: usize,
        violations: &mut Vec<Violation>,
    ) -> Usage {
        let usage = self.usage_under(site, choice);
        if !self.profiles[choice].special.is_empty() {
            self.inspect_hardware(site, &self.profiles[choice], violations);
        }
        self.each_limit(site, equipment, choice, &usage, |strain, is_broken| {
            if is_broken {
                violations.push(violation(site, strain));
            }
        });
        usage
    }

    fn inspect_hardware(&self, site: usize, profile: &Profile, violations: &mut Vec<Violation>) {
        let has = self.problem.sites().has(site);
        for &operator in &profile.special {
            let is_lacking = self.problem.application().operators()[operator].lacks(has).next().is_some();
            if is_lacking && self.activity(site).is_busy(operator) {
                violations.push(Violation::Hardware { site, operator });
            }
        }
    }

    /// A site's part of CRU.
    #[inline(always)]
    pub(super) fn fullness(&self, equipment: &Equipment, usage: &Usage) -> f64 {
        let memory = || part(usage.memory, equipment.memory);
        let cpu = || part(usage.cpu, equipment.cores * equipment.relative_speed);
        match self.problem.resource() {
            Resource::Memory => memory(),
            Resource::Cpu => cpu(),
            Resource::Both => (memory() + cpu()) / 2.0,
        }
    }

    pub(super) fn bill(&self, site: usize, usage: &Usage) -> f64 {
        let prices = self.problem.money();
        let sites = self.problem.sites();
        let price_per_gb = sites.price_per_gb.get(site).unwrap_or(prices.price_per_gb);
        let sending = price_per_gb * usage.traffic * SECONDS_IN_AN_HOUR / GIGABYTE;
        let in_cloud = prices.cloud_core_hour * usage.cloud_cpu;
        let at_site = prices.site_core_hour * usage.cpu / sites.relative_speed.get(site).unwrap_or(1.0);
        HOURS_IN_A_MONTH * (sending + in_cloud + at_site)
    }
}

impl std::fmt::Debug for SiteMeter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SiteMeter").finish_non_exhaustive()
    }
}

impl Usage {
    /// What it needs of a resource once the rates have risen by a fraction.
    pub(crate) fn with_headroom(&self, resource: Resource, headroom: f64) -> f64 {
        match resource {
            Resource::Memory | Resource::Both => self.windows * (1.0 + headroom) + self.footprints,
            Resource::Cpu => self.cpu * (1.0 + headroom),
        }
    }

    #[inline(always)]
    fn add(&mut self, rate: f64, needs: &Needs) {
        self.windows += rate * needs.memory;
        self.cpu += rate * needs.cpu;
        self.cloud_cpu += rate * needs.cloud_cpu;
        self.traffic += rate * needs.traffic;
    }
}

#[cold]
fn violation(site: usize, strain: Strain) -> Violation {
    let Strain { used, allowed: limit, .. } = strain;
    match strain.limit {
        Limit::Memory => Violation::Capacity { site, resource: Resource::Memory, used, limit },
        Limit::Cpu => Violation::Capacity { site, resource: Resource::Cpu, used, limit },
        Limit::Uplink => Violation::Uplink { site, used, limit },
        Limit::Deadline(sink) => Violation::Deadline { site, sink, used, limit },
    }
}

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

/// The figures of the cuts that are in use.
fn profiles(
    problem: &Problem,
    graph: &Graph,
    timing: &Timing,
    cuts: &[Cut],
    in_use: &[(usize, usize)],
) -> Vec<Profile> {
    let application = problem.application();
    let sources = 0..application.sources().len();
    let loads = |parts: Vec<f64>| Loads::new(graph, &timing.order, &timing.sizes, parts);
    let shared = loads(sources.clone().map(|source| graph.share(source)).collect());
    let alone = |only: usize| loads(sources.clone().map(|source| f64::from(source == only)).collect());
    let by_source: Vec<Loads> =
        sources.clone().filter(|_| problem.sites().has_source_rates()).map(alone).collect();
    let is_special = |&operator: &usize| {
        let operator = &application.operators()[operator];
        operator.footprint > 0.0 || !operator.needs.is_empty()
    };
    let mut profiles = vec![Profile::default(); cuts.len()];
    for &(choice, _) in in_use {
        let cut = &cuts[choice];
        let leaving = graph.leaving(cut, problem.send_once());
        profiles[choice] = Profile {
            shared: shared.needs(problem, cut, &leaving),
            by_source: by_source.iter().map(|loads| loads.needs(problem, cut, &leaving)).collect(),
            special: cut.operators().filter(is_special).collect(),
        };
    }
    profiles
}
