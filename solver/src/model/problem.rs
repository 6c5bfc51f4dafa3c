//! An application, its sites and what to minimise.

use std::sync::Arc;

use super::{
    Application, Cut, Edge, NodeId, Previous, Prices, Region, Regions, Sites, SourceRates, required,
    source_rates,
};
use crate::Error;
use crate::limits::Owner;
use crate::sum::accurate_sum;

/// What a plan should minimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// RU: the weighted sum of compute usage (CRU) and network usage (NRU).
    #[default]
    Ru,
    /// CRU alone, within the budget.
    Compute,
    /// Traffic, and then CRU. It needs no budget.
    Traffic,
    /// The bill for a month of 730 hours, at the problem's [`Prices`]. It needs no budget.
    Cost,
}

impl Objective {
    /// Every objective.
    pub const ALL: &[Self] = &[Self::Ru, Self::Compute, Self::Traffic, Self::Cost];

    /// Its spelling in files and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ru => "ru",
            Self::Compute => "compute",
            Self::Traffic => "traffic",
            Self::Cost => "cost",
        }
    }

    fn needs_budget(self, has_regions: bool) -> bool {
        match self {
            Self::Ru => true,
            Self::Compute => !has_regions,
            Self::Traffic | Self::Cost => false,
        }
    }
}

/// What limits the operators that a site can run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// Bytes: operators' `cost` and `window`, against a site's `capacity`.
    #[default]
    Memory,
    /// Cores: operators' `speed`, against a site's `cores` and `relative_speed`.
    Cpu,
    /// Memory and CPU at once. A site's part of CRU is the mean of the two. Where one amount is asked of it, as by
    /// [`Problem::capacity`], it stands for memory.
    Both,
}

impl Resource {
    /// Every resource.
    pub const ALL: &[Self] = &[Self::Memory, Self::Cpu, Self::Both];

    /// Its spelling in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Cpu => "cpu",
            Self::Both => "both",
        }
    }

    /// Whether this is that resource, or both.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Both
    }
}

/// Every site's rates.
#[derive(Clone, Debug)]
pub(crate) struct Load {
    totals: Vec<f64>,
    pub by_source: SourceRates,
}

/// A validated placement problem.
#[derive(Clone, Debug)]
pub struct Problem {
    application: Arc<Application>,
    sites: Sites,
    bandwidth: Option<f64>,
    regions: Regions,
    max_cuts: Option<usize>,
    objective: Objective,
    compute_weight: f64,
    network_weight: f64,
    resource: Resource,
    send_speed: Option<f64>,
    receive_speed: Option<f64>,
    engine_delay: f64,
    send_once: bool,
    max_cores: Option<f64>,
    prices: Prices,
    headroom: f64,
    previous: Option<Previous>,
    move_cost: f64,
    /// Cores times relative speed; empty unless the resource is CPU.
    processing: Vec<f64>,
    mean_delay: f64,
}

/// A [`Problem`] that is not validated yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct ProblemBuilder(Problem);

impl ProblemBuilder {
    /// Sets Bmax, the bytes a second that all sites together may send.
    pub fn bandwidth(self, rate: impl Into<Option<f64>>) -> Self {
        Self(Problem { bandwidth: rate.into(), ..self.0 })
    }

    /// Sets the links that groups of sites share.
    pub fn regions(self, regions: impl IntoIterator<Item = Region>) -> Self {
        let regions = Regions { list: regions.into_iter().collect(), ..Regions::default() };
        Self(Problem { regions, ..self.0 })
    }

    /// Sets the most different cuts that a plan's sites may run, the empty one included.
    pub fn max_cuts(self, cuts: impl Into<Option<usize>>) -> Self {
        Self(Problem { max_cuts: cuts.into(), ..self.0 })
    }

    /// Sets what to minimise.
    pub fn objective(self, objective: Objective) -> Self {
        Self(Problem { objective, ..self.0 })
    }

    /// Sets the weight of CRU in RU, which is 1 by default.
    pub fn compute_weight(self, compute_weight: f64) -> Self {
        Self(Problem { compute_weight, ..self.0 })
    }

    /// Sets the weight of NRU in RU, which is 1 by default.
    pub fn network_weight(self, network_weight: f64) -> Self {
        Self(Problem { network_weight, ..self.0 })
    }

    /// Sets the resource that limits a site.
    pub fn resource(self, resource: Resource) -> Self {
        Self(Problem { resource, ..self.0 })
    }

    /// Sets the bytes a second that one core can send, so that traffic costs CPU too.
    pub fn send_speed(self, rate: impl Into<Option<f64>>) -> Self {
        Self(Problem { send_speed: rate.into(), ..self.0 })
    }

    /// Sets the bytes a second that one core can receive. It changes no plan, only the size of the cloud that one needs.
    pub fn receive_speed(self, rate: impl Into<Option<f64>>) -> Self {
        Self(Problem { receive_speed: rate.into(), ..self.0 })
    }

    /// Sets the seconds that the engines and brokers add to every response time.
    pub fn engine_delay(self, seconds: f64) -> Self {
        Self(Problem { engine_delay: seconds, ..self.0 })
    }

    /// Sets whether a stream that several cloud nodes read crosses a site's link only once.
    pub fn send_once(self, send_once: bool) -> Self {
        Self(Problem { send_once, ..self.0 })
    }

    /// Sets the most cores that the engine can use at a site. A site with more then has just so many.
    pub fn max_cores(self, cores: impl Into<Option<f64>>) -> Self {
        Self(Problem { max_cores: cores.into(), ..self.0 })
    }

    /// Sets the prices behind [`Objective::Cost`].
    pub fn money(self, prices: Prices) -> Self {
        Self(Problem { prices, ..self.0 })
    }

    /// Puts other sites in place. Any previous plan must be for as many.
    pub fn sites(self, sites: Sites) -> Self {
        Self(Problem { sites, ..self.0 })
    }

    /// Demands that every limit hold when all rates rise by this fraction. RU stays that of today's rates.
    pub fn headroom(self, fraction: f64) -> Self {
        Self(Problem { headroom: fraction, ..self.0 })
    }

    /// Validates the problem.
    ///
    /// # Errors
    /// There are no sites, two share a name, or a figure that the problem needs is missing or out of range.
    pub fn build(self) -> Result<Problem, Error> {
        let mut problem = self.0;
        Owner::WHOLE.positive("max_cores", problem.max_cores)?;
        if let Some(most) = problem.max_cores {
            problem.sites.cores.limit_to(most);
        }
        let (whole, sites) = (Owner::WHOLE, &problem.sites);
        match problem.bandwidth {
            Some(bandwidth) => whole.positive("bandwidth", bandwidth)?,
            None if !problem.objective.needs_budget(!problem.regions.list.is_empty()) => {}
            None if !problem.regions.list.is_empty() => {
                return Err(whole
                    .error("bandwidth", "there is no bandwidth, which scales NRU in the \"ru\" objective"));
            }
            None => {
                let cause =
                    "there is no bandwidth; only the \"traffic\" and \"cost\" objectives need no budget";
                return Err(whole.error("bandwidth", cause));
            }
        }
        whole.non_negative("compute_weight", problem.compute_weight)?;
        whole.non_negative("network_weight", problem.network_weight)?;
        whole.non_negative("headroom", problem.headroom)?;
        whole.positive("send_speed", problem.send_speed)?;
        whole.positive("receive_speed", problem.receive_speed)?;
        whole.non_negative("engine_delay", problem.engine_delay)?;
        whole.non_negative("price_per_gb", problem.prices.price_per_gb)?;
        whole.non_negative("cloud_core_hour", problem.prices.cloud_core_hour)?;
        whole.non_negative("site_core_hour", problem.prices.site_core_hour)?;
        if problem.max_cuts == Some(0) {
            return Err(whole.error("max_cuts", "max_cuts is 0, but must be at least 1"));
        }
        if sites.is_empty() {
            return Err(whole.error("sites", "there are no sites"));
        }
        if let Some(site) = sites.first_repeat() {
            return Err(sites.owner(site).error("name", "an earlier site has the same name"));
        }
        if let Some(previous) = &problem.previous {
            problem.require_one_for_each_site("previous cuts", previous.group_of.len())?;
        }
        problem.regions = Regions::new(std::mem::take(&mut problem.regions.list), sites)?;
        required::for_source_rates(&problem.application, sites)?;
        required::for_resource(&problem, problem.resource)?;
        required::for_deadlines(&problem)?;
        if problem.objective == Objective::Cost {
            required::for_prices(&problem)?;
        }
        problem.mean_delay = 1.0;
        if !sites.delay.0.is_empty() {
            if let Some(site) = sites.delay.first_gap() {
                return Err(sites
                    .owner(site)
                    .error("delay", "it has no delay; give every site one, or none"));
            }
            problem.mean_delay = accurate_sum(sites.delay.0.iter().copied()) / sites.len() as f64;
        }
        problem.processing = match problem.resource {
            Resource::Memory | Resource::Both => Vec::new(),
            Resource::Cpu => (0..sites.len()).map(|site| problem.capacity(Resource::Cpu, site)).collect(),
        };
        Ok(problem)
    }
}

impl Problem {
    /// Starts a problem that minimises RU under the sites' memory.
    pub fn builder(application: Application, sites: Sites) -> ProblemBuilder {
        Self::sharing(application.into(), sites)
    }

    /// The same as [`builder`](Self::builder), for an application that many problems share.
    pub fn sharing(application: Arc<Application>, sites: Sites) -> ProblemBuilder {
        ProblemBuilder(Self {
            application,
            sites,
            bandwidth: None,
            regions: Regions::default(),
            max_cuts: None,
            objective: Objective::Ru,
            compute_weight: 1.0,
            network_weight: 1.0,
            resource: Resource::Memory,
            send_speed: None,
            receive_speed: None,
            engine_delay: 0.0,
            send_once: false,
            max_cores: None,
            prices: Prices::default(),
            headroom: 0.0,
            previous: None,
            move_cost: 0.0,
            processing: Vec::new(),
            mean_delay: 1.0,
        })
    }

    /// Reopens the problem, to change its settings.
    pub fn into_builder(self) -> ProblemBuilder {
        ProblemBuilder(self)
    }

    /// The same problem under another load: a rate for each site, in order. Where a site has a rate for each
    /// source, they keep their proportions.
    ///
    /// # Errors
    /// The count is not that of the sites, or a rate is out of range.
    pub fn with_rates(mut self, rates: Vec<f64>) -> Result<Self, Error> {
        let load = self.load_of_totals(rates, &self.sites.source_rates)?;
        self.replace_load(load);
        Ok(self)
    }

    /// The same problem under another load: for each site in turn, a rate for each source.
    ///
    /// # Errors
    /// The count is not that of the sites times the sources, or a rate is out of range.
    pub fn with_source_rates(mut self, rates: Vec<f64>) -> Result<Self, Error> {
        let load = self.load_of_sources(rates)?;
        self.replace_load(load);
        Ok(self)
    }

    /// The load in which the sites have these totals, shared among their sources as in `mix`.
    pub(crate) fn load_of_totals(&self, totals: Vec<f64>, mix: &SourceRates) -> Result<Load, Error> {
        self.require_one_for_each_site("rates", totals.len())?;
        for (site, &rate) in totals.iter().enumerate() {
            self.sites.owner(site).non_negative("rate", rate)?;
        }
        Ok(Load { by_source: mix.scaled_to(&totals), totals })
    }

    pub(crate) fn load_of_sources(&self, rates: Vec<f64>) -> Result<Load, Error> {
        let sources = self.application.sources().len();
        let sites = self.sites.len();
        if rates.len() != sites * sources {
            let cause = format!("there are {} rates for {sites} sites with {sources} sources", rates.len());
            return Err(Owner::WHOLE.error("sites", cause));
        }
        for (site, row) in rates.chunks(sources).enumerate() {
            self.sites.owner(site).has_usable_rates(row)?;
        }
        required::flows_of_each_source(&self.application)?;
        let totals = rates.chunks(sources).map(source_rates::total).collect();
        Ok(Load { totals, by_source: SourceRates::from_rows(sources, rates) })
    }

    /// Puts another load in place, and gives the old one.
    pub(crate) fn replace_load(&mut self, load: Load) -> Load {
        Load {
            totals: std::mem::replace(&mut self.sites.rate, load.totals),
            by_source: std::mem::replace(&mut self.sites.source_rates, load.by_source),
        }
    }

    /// Puts other old cuts in place, which must be for these sites, and gives those that were.
    pub(crate) fn replace_previous(
        &mut self,
        previous: Option<Previous>,
        move_cost: f64,
    ) -> Option<Previous> {
        self.move_cost = move_cost;
        std::mem::replace(&mut self.previous, previous)
    }

    /// The same problem for a fleet that already runs something: each site whose cut changes adds
    /// `move_cost` to the objective, and a site's old cut stays a choice even when it is off the frontier.
    ///
    /// # Errors
    /// `previous` is for another number of sites, or the cost is out of range.
    pub fn with_previous(self, previous: impl Into<Previous>, move_cost: f64) -> Result<Self, Error> {
        let previous = previous.into();
        self.require_one_for_each_site("previous cuts", previous.group_of.len())?;
        Owner::WHOLE.non_negative("move_cost", move_cost)?;
        Ok(Self { previous: Some(previous), move_cost, ..self })
    }

    /// The graph that every site runs.
    pub fn application(&self) -> &Application {
        &self.application
    }

    /// The sites.
    pub fn sites(&self) -> &Sites {
        &self.sites
    }

    /// Bmax, in bytes a second.
    pub fn bandwidth(&self) -> Option<f64> {
        self.bandwidth
    }

    /// The most different cuts that a plan's sites may run: the *cap*.
    pub fn max_cuts(&self) -> Option<usize> {
        self.max_cuts
    }

    /// The links that groups of sites share, as given.
    pub fn regions(&self) -> &[Region] {
        &self.regions.list
    }

    /// The regions that a site's traffic goes through, by index, its own first.
    #[inline]
    pub fn regions_of(&self, site: usize) -> impl Iterator<Item = usize> + Clone {
        let own = self.regions.of_label[self.sites.regions.number(site)];
        std::iter::successors(own.map(|region| region as usize), |&region| self.parent_of(region))
    }

    /// The region that a region sends through.
    #[inline]
    pub fn parent_of(&self, region: usize) -> Option<usize> {
        self.regions.parents[region].map(|parent| parent as usize)
    }

    /// What a plan should minimise.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The weight of CRU in RU: 1 under [`Objective::Compute`].
    pub fn compute_weight(&self) -> f64 {
        match self.objective {
            Objective::Ru | Objective::Traffic | Objective::Cost => self.compute_weight,
            Objective::Compute => 1.0,
        }
    }

    /// The weight of NRU in RU: 0 under [`Objective::Compute`].
    pub fn network_weight(&self) -> f64 {
        match self.objective {
            Objective::Ru | Objective::Traffic | Objective::Cost => self.network_weight,
            Objective::Compute => 0.0,
        }
    }

    /// The weights of CRU and NRU as they were given, whatever the objective. It is for fogcut's own crates.
    #[doc(hidden)]
    pub fn stated_weights(&self) -> [f64; 2] {
        [self.compute_weight, self.network_weight]
    }

    /// The resource that CRU measures, and that limits a site. Only [`check`](crate::check) knows every limit.
    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The bytes a second that one core can send.
    pub fn send_speed(&self) -> Option<f64> {
        self.send_speed
    }

    /// The bytes a second that one core can receive.
    pub fn receive_speed(&self) -> Option<f64> {
        self.receive_speed
    }

    /// The seconds that the engines and brokers add to every response time.
    pub fn engine_delay(&self) -> f64 {
        self.engine_delay
    }

    /// Whether a stream that several cloud nodes read crosses a site's link only once.
    pub fn send_once(&self) -> bool {
        self.send_once
    }

    /// The most cores that the engine can use at a site. The [`sites`](Self::sites) have no more.
    pub fn max_cores(&self) -> Option<f64> {
        self.max_cores
    }

    /// The prices behind [`Objective::Cost`].
    pub fn money(&self) -> Prices {
        self.prices
    }

    /// Whether one [`frontier`](crate::frontier) serves every site, as it does unless the problem has rates for
    /// each source, both resources, footprints, hardware, deadlines, sending once, a `send_time`, regions, a cap or the
    /// cost objective. Otherwise each site has [options of its own](crate::site_options).
    pub fn is_plain(&self) -> bool {
        let mut operators = self.application.operators().iter();
        !(self.sites.has_source_rates()
            || self.resource == Resource::Both
            || self.objective == Objective::Cost
            || self.send_once
            || self.max_cuts.is_some()
            || !self.regions.list.is_empty()
            || self.application.has_deadlines()
            || self.application.nodes().any(|node| self.application.send_work(node) > 0.0)
            || operators.any(|operator| operator.footprint > 0.0 || !operator.needs.is_empty()))
    }

    /// The bytes a second that a source emits at a site.
    #[inline]
    pub fn source_rate(&self, site: usize, source: usize) -> f64 {
        match self.sites.source_rates.get(site) {
            Some(rates) => rates[source],
            None => self.sites.rate[site] * self.application.source_share(source),
        }
    }

    /// Each source's part of a site's stream. At a silent site these are the sources' shares.
    #[doc(hidden)]
    pub fn source_parts(&self, site: usize) -> impl Iterator<Item = f64> {
        let total = self.sites.rate[site];
        let own = self.sites.source_rates.get(site).filter(|_| total > 0.0);
        let part = move |source: usize| {
            own.map_or(self.application.source_share(source), |rates| rates[source] / total)
        };
        (0..self.application.sources().len()).map(part)
    }

    /// What each source emits at some sites together, for [`Application::flows`].
    pub fn source_rates(&self, sites: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut rates = vec![0.0; self.application.sources().len()];
        let mut shared = 0.0;
        for site in sites {
            match self.sites.source_rates.get(site) {
                Some(own) => rates.iter_mut().zip(own).for_each(|(rate, own)| *rate += own),
                None => shared += self.sites.rate[site],
            }
        }
        for (source, rate) in rates.iter_mut().enumerate() {
            *rate += shared * self.application.source_share(source);
        }
        rates
    }

    /// The rise in all rates that every limit must survive.
    pub fn headroom(&self) -> f64 {
        self.headroom
    }

    /// What the fleet runs now, when replanning.
    pub fn previous(&self) -> Option<&Previous> {
        self.previous.as_ref()
    }

    /// What each site that changes its cut adds to the objective.
    pub fn move_cost(&self) -> f64 {
        self.move_cost
    }

    /// Whether every operator and site has the figures for a resource.
    pub fn has_figures_for(&self, resource: Resource) -> bool {
        required::has_figures(self, resource)
    }

    /// Whether the operators have the speeds that the prices need.
    pub(crate) fn has_figures_for_prices(&self) -> bool {
        required::for_prices(self).is_ok()
    }

    /// How much of a resource a site has; infinite where the figure is missing.
    #[inline]
    pub fn capacity(&self, resource: Resource, site: usize) -> f64 {
        let sites = &self.sites;
        let capacity = match resource {
            Resource::Memory | Resource::Both => sites.capacity.get(site),
            Resource::Cpu => sites.cores.get(site).map(|n| n * sites.relative_speed.get(site).unwrap_or(1.0)),
        };
        capacity.unwrap_or(f64::INFINITY)
    }

    /// What an operator needs of a resource for each byte a second of a site's stream; 0 where the figure
    /// is missing.
    pub fn demand(&self, resource: Resource, operator: usize) -> f64 {
        let (load, operator) = (self.application.load(operator), &self.application.operators()[operator]);
        match resource {
            Resource::Memory | Resource::Both => load * operator.window * operator.cost.unwrap_or(0.0),
            Resource::Cpu => operator.speed.map_or(0.0, |speed| load / speed),
        }
    }

    /// What sending a byte a second needs of a resource.
    pub fn send_demand(&self, resource: Resource) -> f64 {
        match resource {
            Resource::Memory | Resource::Both => 0.0,
            Resource::Cpu => self.send_speed.map_or(0.0, f64::recip),
        }
    }

    /// What a cut needs of a resource for each byte a second of a site's stream; missing figures count as 0.
    /// This and [`traffic`](Self::traffic) go by the sources' shares, and leave out footprints. A
    /// [`SiteMeter`](crate::SiteMeter) gives any site's own figures.
    pub fn compute(&self, resource: Resource, cut: &Cut) -> f64 {
        let operators = accurate_sum(cut.operators().map(|operator| self.demand(resource, operator)));
        let send = self.send_demand(resource);
        let bytes = if send > 0.0 { send * self.traffic(cut) } else { 0.0 };
        operators + bytes + if resource == Resource::Cpu { self.work_on_messages(cut) } else { 0.0 }
    }

    /// The cores that the `send_time` of a cut's messages takes, for each byte a second of a site's stream.
    fn work_on_messages(&self, cut: &Cut) -> f64 {
        let application = &self.application;
        let timed =
            self.crossings(cut).filter(|(edge, _)| application.send_work(edge.from) * edge.share > 0.0);
        accurate_sum(
            timed.map(|(edge, share)| edge.flow / edge.share * share * application.send_work(edge.from)),
        )
    }

    /// The bytes that a cut sends for each byte of a site's stream.
    pub fn traffic(&self, cut: &Cut) -> f64 {
        if self.send_once {
            return self.sent(cut, &self.application.source_shares());
        }
        accurate_sum(self.application.leaving(cut).map(|edge| edge.flow))
    }

    /// The bytes a second that a cut sends when the sources emit so much. See [`source_rates`](Self::source_rates).
    pub fn sent(&self, cut: &Cut, source_rates: &[f64]) -> f64 {
        let flows = self.application.flows(source_rates);
        accurate_sum(self.crossings(cut).map(|(edge, share)| flows.emitted(edge.from) * share))
    }

    /// The edges that leave a site that runs `cut`, each with the part of its sender's output that it puts on the
    /// link. That is its share, except that under [`send_once`](Self::send_once) a sender's parts stop at the whole.
    pub fn crossings<'a>(&'a self, cut: &'a Cut) -> impl Iterator<Item = (&'a Edge, f64)> {
        let mut unsent = hashbrown::HashMap::<NodeId, f64>::new();
        self.application.leaving(cut).map(move |edge| {
            if !self.send_once {
                return (edge, edge.share);
            }
            let left = unsent.entry(edge.from).or_insert(1.0);
            let share = edge.share.min(*left);
            *left -= share;
            (edge, share)
        })
    }

    /// The bytes a second that all sites send when each runs as little as it may.
    pub fn all_cloud_traffic(&self) -> f64 {
        let cut = self.application.smallest_cut();
        if self.sites.has_source_rates() {
            return self.sent(cut, &self.source_rates(0..self.sites.len()));
        }
        self.sites.rate.iter().sum::<f64>() * self.traffic(cut)
    }

    /// A site's `(compute_price, traffic_price)`: it adds
    /// `rate × (compute_price × compute + traffic_price × traffic)` to the objective, if the problem
    /// [is plain](Self::is_plain). [`site_prices`](Self::site_prices) holds for any problem.
    pub fn prices(&self, site: usize) -> (f64, f64) {
        let (compute, traffic) = self.unit_prices();
        let capacity = self.capacities()[site];
        let delay = self.delays().get(site).copied().unwrap_or(1.0);
        (if capacity > 0.0 { compute / capacity } else { 0.0 }, traffic * delay)
    }

    /// The prices at a site whose capacity and delay are 1.
    pub(crate) fn unit_prices(&self) -> (f64, f64) {
        match self.objective {
            Objective::Ru => {
                let budget = self.bandwidth.expect("this objective needs a budget");
                (
                    self.compute_weight / self.sites.len() as f64,
                    self.network_weight / (budget * self.mean_delay),
                )
            }
            Objective::Compute => (1.0 / self.sites.len() as f64, 0.0),
            Objective::Traffic => (0.0, 1.0),
            Objective::Cost => (0.0, 0.0),
        }
    }

    /// The most that all sites may send at today's rates.
    pub(crate) fn usable_budget(&self) -> f64 {
        self.bandwidth.map_or(f64::MAX, |bandwidth| bandwidth * crate::limits::usable_part(self.headroom))
    }

    pub(crate) fn capacities(&self) -> &[f64] {
        match self.resource {
            Resource::Memory | Resource::Both => &self.sites.capacity.0,
            Resource::Cpu => &self.processing,
        }
    }

    /// The delays that weigh traffic in the objective; empty when none do.
    pub(crate) fn delays(&self) -> &[f64] {
        match self.objective {
            Objective::Ru => &self.sites.delay.0,
            Objective::Compute | Objective::Traffic | Objective::Cost => &[],
        }
    }

    fn require_one_for_each_site(&self, what: &str, count: usize) -> Result<(), Error> {
        if count == self.sites.len() {
            return Ok(());
        }
        Err(Owner::WHOLE.error("sites", format!("there are {count} {what} for {} sites", self.sites.len())))
    }
}
