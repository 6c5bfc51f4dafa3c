//! The model for unequal fleets, written out as the manual states it. It shares no code with the solver or the checker.

use std::collections::BTreeSet;

use fogcut_solver::{Cut, Input, Objective, Operator, Problem, Resource, Site};

use super::reference;

/// The kinds of limit at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Memory,
    Cpu,
    Uplink,
    Hardware,
    Deadline,
}

impl Rule {
    pub const ALL: [Self; 5] = [Self::Memory, Self::Cpu, Self::Uplink, Self::Hardware, Self::Deadline];
}

/// One cut at one site, with the rates multiplied by `rise`.
pub struct At<'a> {
    problem: &'a Problem,
    site: Site<'a>,
    cut: &'a Cut,
    rise: f64,
}

impl<'a> At<'a> {
    pub fn new(problem: &'a Problem, site: usize, cut: &'a Cut) -> Self {
        Self { problem, site: problem.sites().at(site), cut, rise: 1.0 }
    }

    fn operators(&self) -> &'a [Operator] {
        self.problem.application().operators()
    }

    fn operator(&self, name: &str) -> Option<&'a Operator> {
        self.operators().iter().find(|operator| operator.name == name)
    }

    fn is_at_site(&self, name: &str) -> bool {
        self.operators()
            .iter()
            .position(|operator| operator.name == name)
            .is_none_or(|index| self.cut.contains(index))
    }

    fn members(&self) -> impl Iterator<Item = &'a Operator> {
        self.cut.operators().map(|index| &self.operators()[index])
    }

    fn emitted(&self, name: &str) -> f64 {
        if let Some(operator) = self.operator(name) {
            return operator.selectivity * self.load(operator);
        }
        let sources = self.problem.application().sources();
        let index = sources.iter().position(|source| source.name == name).unwrap();
        let share = sources[index].share.unwrap_or(1.0 / sources.len() as f64);
        self.rise * self.site.rates.map_or(self.site.rate * share, |rates| rates[index])
    }

    fn carried(&self, input: &Input) -> f64 {
        input.share * self.emitted(&input.from)
    }

    fn load(&self, operator: &Operator) -> f64 {
        operator.inputs.iter().map(|input| self.carried(input)).sum()
    }

    pub fn traffic(&self) -> f64 {
        self.sent(|_| 1.0)
    }

    /// The sum of what each node puts on the link, times a figure of that node's.
    fn sent(&self, for_each_byte: impl Fn(&str) -> f64) -> f64 {
        let sinks = self.problem.application().sinks().iter().filter(|sink| !sink.local);
        let in_cloud = self.operators().iter().filter(|operator| !self.is_at_site(&operator.name));
        let inputs =
            in_cloud.flat_map(|operator| &operator.inputs).chain(sinks.flat_map(|sink| &sink.inputs));
        let leaving: Vec<&Input> = inputs.filter(|input| self.is_at_site(&input.from)).collect();
        let sent_by = |name: &String| {
            let sum: f64 =
                leaving.iter().filter(|input| input.from == *name).map(|input| self.carried(input)).sum();
            for_each_byte(name) * if self.problem.send_once() { sum.min(self.emitted(name)) } else { sum }
        };
        leaving.iter().map(|input| &input.from).collect::<BTreeSet<_>>().into_iter().map(sent_by).sum()
    }

    pub fn memory(&self) -> f64 {
        let busy = self.members().filter(|operator| self.load(operator) > 0.0);
        busy.map(|operator| {
            self.load(operator) * operator.window * operator.cost.unwrap() + operator.footprint
        })
        .sum()
    }

    pub fn cpu(&self) -> f64 {
        let work: f64 = self.members().map(|operator| self.load(operator) / operator.speed.unwrap()).sum();
        let send_time = |name: &str| {
            let source =
                || self.problem.application().sources().iter().find(|source| source.name == name).unwrap();
            self.operator(name).map_or_else(|| source().send_time, |operator| operator.send_time)
        };
        let messages =
            self.sent(|name| if send_time(name) > 0.0 { send_time(name) / self.size(name) } else { 0.0 });
        work + messages + self.problem.send_speed().map_or(0.0, |speed| self.traffic() / speed)
    }

    fn speed(&self) -> f64 {
        self.site.relative_speed.unwrap_or(1.0)
    }

    fn m(&self) -> f64 {
        if self.memory() == 0.0 { 0.0 } else { self.memory() / self.site.capacity.unwrap() }
    }

    fn rho(&self) -> f64 {
        if self.cpu() == 0.0 { 0.0 } else { self.cpu() / (self.site.cores.unwrap() * self.speed()) }
    }

    fn size(&self, name: &str) -> f64 {
        let Some(operator) = self.operator(name) else {
            return self
                .problem
                .application()
                .sources()
                .iter()
                .find(|source| source.name == name)
                .unwrap()
                .message_size
                .unwrap();
        };
        operator
            .message_size
            .unwrap_or_else(|| operator.inputs.iter().map(|input| self.size(&input.from)).fold(0.0, f64::max))
    }

    /// When a node with these inputs is done. A sink has no speed.
    fn ready(&self, inputs: &[Input], is_at_site: bool, speed: Option<f64>) -> f64 {
        let over = |amount: f64, divisor: f64| if divisor > 0.0 { amount / divisor } else { f64::INFINITY };
        let through = |input: &Input| {
            let size = self.size(&input.from);
            let before = self
                .operator(&input.from)
                .map_or(0.0, |from| self.ready(&from.inputs, self.is_at_site(&from.name), from.speed));
            let sending = self.site.uplink.map_or(0.0, |uplink| over(size, uplink - self.traffic()));
            let hop = if self.is_at_site(&input.from) && !is_at_site {
                self.site.delay.unwrap_or(0.0) + sending
            } else {
                0.0
            };
            let work = match speed {
                Some(speed) if is_at_site => over(size / speed, self.speed() * (1.0 - self.rho())),
                Some(speed) => size / speed,
                None => self.problem.engine_delay(),
            };
            before + hop + work
        };
        inputs.iter().filter(|input| self.carried(input) > 0.0).map(through).fold(0.0, f64::max)
    }

    /// The response time and the deadline of each sink that has one.
    pub fn responses(&self) -> Vec<(f64, f64)> {
        let sinks = self.problem.application().sinks().iter().filter(|sink| sink.deadline.is_some());
        sinks.map(|sink| (self.ready(&sink.inputs, sink.local, None), sink.deadline.unwrap())).collect()
    }

    /// The limits that it breaks, with the problem's headroom.
    pub fn broken(&self) -> Vec<Rule> {
        let risen = Self { rise: 1.0 + self.problem.headroom(), ..*self };
        let is_over = |used: f64, limit: f64| used > limit * (1.0 + 1e-12);
        let lacks = |operator: &Operator| {
            let has =
                |need: &String| self.site.has.iter().any(|tag| tag.to_lowercase() == need.to_lowercase());
            self.load(operator) > 0.0 && !operator.needs.iter().all(has)
        };
        let is_broken = |rule: &Rule| match rule {
            Rule::Memory => self.problem.resource() != Resource::Cpu && is_over(risen.m(), 1.0),
            Rule::Cpu => self.problem.resource() != Resource::Memory && is_over(risen.rho(), 1.0),
            Rule::Uplink => self.site.uplink.is_some_and(|uplink| is_over(risen.traffic(), uplink)),
            Rule::Hardware => self.members().any(lacks),
            Rule::Deadline => {
                risen.responses().into_iter().any(|(response, deadline)| is_over(response, deadline))
            }
        };
        Rule::ALL.into_iter().filter(is_broken).collect()
    }

    pub fn bill(&self) -> f64 {
        let prices = self.problem.money();
        let in_cloud = self.operators().iter().filter(|operator| !self.is_at_site(&operator.name));
        let cloud_cores: f64 = in_cloud.map(|operator| self.load(operator) / operator.speed.unwrap()).sum();
        let sending = self.site.price_per_gb.unwrap_or(prices.price_per_gb) * self.traffic() * 3600.0 / 1e9;
        730.0
            * (sending
                + prices.cloud_core_hour * cloud_cores
                + prices.site_core_hour * self.cpu() / self.speed())
    }

    /// What the site adds to the objective, without any move.
    pub fn objective(&self) -> f64 {
        let problem = self.problem;
        let count = problem.sites().len() as f64;
        let fullness = match problem.resource().name() {
            "memory" => self.m(),
            "cpu" => self.rho(),
            _ => (self.m() + self.rho()) / 2.0,
        };
        let mean_delay = problem.sites().iter().map(|site| site.delay.unwrap_or(1.0)).sum::<f64>() / count;
        let nru =
            || self.traffic() * self.site.delay.unwrap_or(1.0) / mean_delay / problem.bandwidth().unwrap();
        match problem.objective() {
            Objective::Ru => problem.compute_weight() * fullness / count + problem.network_weight() * nru(),
            Objective::Compute => fullness / count,
            Objective::Traffic => self.traffic(),
            Objective::Cost => self.bill(),
            new => panic!("there is no reference for {new:?}"),
        }
    }
}

/// A legal cut at a site.
pub struct Choice {
    pub cost: f64,
    pub traffic: f64,
    pub broken: Vec<Rule>,
}

pub fn legal_cuts(problem: &Problem) -> Vec<Cut> {
    reference::legal_cuts(problem).into_iter().map(|(cut, ..)| cut).collect()
}

/// Every legal cut at every site.
pub fn choices(problem: &Problem) -> Vec<Vec<Choice>> {
    let cuts = legal_cuts(problem);
    let choice = |site: usize, cut: &Cut| {
        let at = At::new(problem, site, cut);
        let is_move = problem.previous().is_some_and(|previous| previous.is_move(site, cut));
        Choice {
            cost: at.objective() + if is_move { problem.move_cost() } else { 0.0 },
            traffic: at.traffic(),
            broken: at.broken(),
        }
    };
    (0..problem.sites().len()).map(|site| cuts.iter().map(|cut| choice(site, cut)).collect()).collect()
}

/// The least objective of any plan that keeps every limit but the one that is `lifted`.
pub fn optimum_without(problem: &Problem, choices: &[Vec<Choice>], lifted: Option<Rule>) -> Option<f64> {
    let fitting = |choices: &Vec<Choice>| {
        let fits = |choice: &&Choice| choice.broken.iter().all(|&rule| Some(rule) == lifted);
        choices.iter().filter(fits).map(|choice| (choice.cost, choice.traffic)).collect()
    };
    reference::optimum_of(problem, choices.iter().map(fitting).collect())
}

pub fn optimum(problem: &Problem) -> Option<f64> {
    optimum_without(problem, &choices(problem), None)
}
