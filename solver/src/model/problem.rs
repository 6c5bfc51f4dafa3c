//! An application, its sites and what to minimise.

use super::{Application, Cut, NodeId, Previous, Sites};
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
}

impl Objective {
    /// Every objective.
    pub const ALL: &[Self] = &[Self::Ru, Self::Compute, Self::Traffic];

    /// Its spelling in files and flags.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ru => "ru",
            Self::Compute => "compute",
            Self::Traffic => "traffic",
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
}

impl Resource {
    /// Every resource.
    pub const ALL: &[Self] = &[Self::Memory, Self::Cpu];

    /// Its spelling in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Cpu => "cpu",
        }
    }
}

/// A validated placement problem.
#[derive(Clone, Debug)]
pub struct Problem {
    application: Application,
    sites: Sites,
    bandwidth: Option<f64>,
    objective: Objective,
    compute_weight: f64,
    network_weight: f64,
    resource: Resource,
    send_speed: Option<f64>,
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
        let (whole, sites) = (Owner::WHOLE, &problem.sites);
        match problem.bandwidth {
            Some(bandwidth) => whole.positive("bandwidth", bandwidth)?,
            None if problem.objective == Objective::Traffic => {}
            None => {
                let cause = "there is no bandwidth; only the \"traffic\" objective needs no budget";
                return Err(whole.error("bandwidth", cause));
            }
        }
        whole.non_negative("compute_weight", problem.compute_weight)?;
        whole.non_negative("network_weight", problem.network_weight)?;
        whole.non_negative("headroom", problem.headroom)?;
        whole.positive("send_speed", problem.send_speed)?;
        if sites.is_empty() {
            return Err(whole.error("sites", "there are no sites"));
        }
        if let Some(site) = sites.first_repeat() {
            return Err(sites.owner(site).error("name", "an earlier site has the same name"));
        }
        problem.require_figures_for(problem.resource)?;
        if !sites.delay.0.is_empty() {
            if let Some(site) = sites.delay.first_gap() {
                return Err(sites
                    .owner(site)
                    .error("delay", "it has no delay; give every site one, or none"));
            }
            problem.mean_delay = accurate_sum(sites.delay.0.iter().copied()) / sites.len() as f64;
        }
        problem.processing = match problem.resource {
            Resource::Memory => Vec::new(),
            Resource::Cpu => (0..sites.len()).map(|site| problem.capacity(Resource::Cpu, site)).collect(),
        };
        Ok(problem)
    }
}

impl Problem {
    /// Starts a problem that minimises RU under the sites' memory.
    pub fn builder(application: Application, sites: Sites) -> ProblemBuilder {
        ProblemBuilder(Self {
            application,
            sites,
            bandwidth: None,
            objective: Objective::Ru,
            compute_weight: 1.0,
            network_weight: 1.0,
            resource: Resource::Memory,
            send_speed: None,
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

    /// The same problem under another load: a rate for each site, in order.
    ///
    /// # Errors
    /// The count is not that of the sites, or a rate is out of range.
    pub fn with_rates(mut self, rates: Vec<f64>) -> Result<Self, Error> {
        self.replace_rates(rates)?;
        Ok(self)
    }

    /// Puts other rates in place, and gives the old ones. On an error, nothing has changed.
    pub(crate) fn replace_rates(&mut self, rates: Vec<f64>) -> Result<Vec<f64>, Error> {
        self.require_one_for_each_site("rates", rates.len())?;
        for (site, &rate) in rates.iter().enumerate() {
            self.sites.owner(site).non_negative("rate", rate)?;
        }
        Ok(std::mem::replace(&mut self.sites.rate, rates))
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

    /// What a plan should minimise.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// The weight of CRU in RU: 1 under [`Objective::Compute`].
    pub fn compute_weight(&self) -> f64 {
        match self.objective {
            Objective::Ru | Objective::Traffic => self.compute_weight,
            Objective::Compute => 1.0,
        }
    }

    /// The weight of NRU in RU: 0 under [`Objective::Compute`].
    pub fn network_weight(&self) -> f64 {
        match self.objective {
            Objective::Ru | Objective::Traffic => self.network_weight,
            Objective::Compute => 0.0,
        }
    }

    /// The resource that CRU measures, and that limits a site. Only [`check`](crate::check) knows every limit.
    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The bytes a second that one core can send.
    pub fn send_speed(&self) -> Option<f64> {
        self.send_speed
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
        self.require_figures_for(resource).is_ok()
    }

    /// How much of a resource a site has; infinite where the figure is missing.
    #[inline]
    pub fn capacity(&self, resource: Resource, site: usize) -> f64 {
        let sites = &self.sites;
        let capacity = match resource {
            Resource::Memory => sites.capacity.get(site),
            Resource::Cpu => sites.cores.get(site).map(|n| n * sites.relative_speed.get(site).unwrap_or(1.0)),
        };
        capacity.unwrap_or(f64::INFINITY)
    }

    /// What an operator needs of a resource for each byte a second of a site's stream; 0 where the figure
    /// is missing.
    pub fn demand(&self, resource: Resource, operator: usize) -> f64 {
        let (load, operator) = (self.application.load(operator), &self.application.operators()[operator]);
        match resource {
            Resource::Memory => load * operator.window * operator.cost.unwrap_or(0.0),
            Resource::Cpu => operator.speed.map_or(0.0, |speed| load / speed),
        }
    }

    /// What sending a byte a second needs of a resource.
    pub fn send_demand(&self, resource: Resource) -> f64 {
        match resource {
            Resource::Memory => 0.0,
            Resource::Cpu => self.send_speed.map_or(0.0, f64::recip),
        }
    }

    /// What a cut needs of a resource for each byte a second of a site's stream; missing figures count as 0.
    pub fn compute(&self, resource: Resource, cut: &Cut) -> f64 {
        let operators = accurate_sum(cut.operators().map(|operator| self.demand(resource, operator)));
        let send = self.send_demand(resource);
        if send > 0.0 { operators + send * self.traffic(cut) } else { operators }
    }

    /// The bytes that a cut sends for each byte of a site's stream.
    pub fn traffic(&self, cut: &Cut) -> f64 {
        accurate_sum(self.application.leaving(cut).map(|edge| edge.flow))
    }

    /// The bytes a second that all sites send when each runs as little as it may.
    pub fn all_cloud_traffic(&self) -> f64 {
        self.sites.rate.iter().sum::<f64>() * self.traffic(self.application.smallest_cut())
    }

    /// A site's `(compute_price, traffic_price)`: it adds
    /// `rate × (compute_price × compute + traffic_price × traffic)` to the objective.
    pub fn prices(&self, site: usize) -> (f64, f64) {
        let (compute, traffic) = self.unit_prices();
        let capacity = self.capacities()[site];
        let delay = self.delays().get(site).copied().unwrap_or(1.0);
        (if capacity > 0.0 { compute / capacity } else { 0.0 }, traffic * delay)
    }

    /// The prices at a site whose capacity and delay are 1.
    pub(crate) fn unit_prices(&self) -> (f64, f64) {
        match self.objective {
            Objective::Ru | Objective::Compute => {
                let budget = self.bandwidth.expect("these objectives need a budget");
                let compute = self.compute_weight() / self.sites.len() as f64;
                (compute, self.network_weight() / (budget * self.mean_delay))
            }
            Objective::Traffic => (0.0, 1.0),
        }
    }

    pub(crate) fn capacities(&self) -> &[f64] {
        match self.resource {
            Resource::Memory => &self.sites.capacity.0,
            Resource::Cpu => &self.processing,
        }
    }

    /// The delays that weigh traffic in the objective; empty when none do.
    pub(crate) fn delays(&self) -> &[f64] {
        match self.objective {
            Objective::Ru => &self.sites.delay.0,
            Objective::Compute | Objective::Traffic => &[],
        }
    }

    fn require_one_for_each_site(&self, what: &str, count: usize) -> Result<(), Error> {
        if count == self.sites.len() {
            return Ok(());
        }
        Err(Owner::WHOLE.error("sites", format!("there are {count} {what} for {} sites", self.sites.len())))
    }

    fn require_figures_for(&self, resource: Resource) -> Result<(), Error> {
        let name = resource.name();
        let (operator_key, site_key, column) = match resource {
            Resource::Memory => ("cost", "capacity", &self.sites.capacity),
            Resource::Cpu => ("speed", "cores", &self.sites.cores),
        };
        let missing = |owner: Owner, key| {
            Err(owner.error(key, format!("it has no {key}, which resource = {name:?} needs")))
        };
        for (index, operator) in self.application.operators().iter().enumerate() {
            let figure = match resource {
                Resource::Memory => operator.cost,
                Resource::Cpu => operator.speed,
            };
            if figure.is_none() && self.application.largest_cut().contains(index) {
                return missing(self.application.owner(NodeId::Operator(index)), operator_key);
            }
        }
        column.first_gap().map_or(Ok(()), |site| missing(self.sites.owner(site), site_key))
    }
}
