//! Findings in words, which are for people and may change. They are in this crate so that a new kind of finding
//! does not compile until it has some.

use fogcut_words::{
    count, quoted, show_cores, show_money, show_number, show_objective, show_rate, show_size, show_time,
    some_of,
};

use crate::{
    Advice, Baseline, Figures, Infeasibility, Limit, Objective, Outcome, Problem, Remedy, Resource, Status,
    UnfitSite, Violation,
};

impl Resource {
    /// An amount of it, with its unit.
    pub fn describe(self, amount: f64) -> String {
        match self {
            Self::Memory | Self::Both => show_size(amount),
            Self::Cpu => show_cores(amount),
        }
    }
}

impl Limit {
    /// Its name, such as `memory` or `deadline of "alerts"`.
    pub fn describe(self, problem: &Problem) -> String {
        match self {
            Self::Memory => "memory".into(),
            Self::Cpu => "CPU".into(),
            Self::Uplink => "uplink".into(),
            Self::Deadline(sink) => {
                format!("deadline of {}", quoted(&problem.application().sinks()[sink].name))
            }
        }
    }

    /// An amount of it, with its unit.
    #[doc(hidden)]
    pub fn describe_amount(self, amount: f64) -> String {
        match self {
            Self::Memory => show_size(amount),
            Self::Cpu => show_cores(amount),
            Self::Uplink => show_rate(amount),
            Self::Deadline(_) if amount.is_infinite() => "no end".into(),
            Self::Deadline(_) => show_time(amount),
        }
    }
}

impl Baseline {
    /// The limits that it breaks, if any, such as `it is over the budget and does not fit 3 sites`.
    #[doc(hidden)]
    pub fn describe_faults(&self) -> Option<String> {
        let budget = self.is_over_budget.then(|| "is over the budget".to_owned());
        let sites =
            (self.unfit_sites > 0).then(|| format!("does not fit {}", count(self.unfit_sites, "site")));
        let faults: Vec<String> = budget.into_iter().chain(sites).collect();
        (!faults.is_empty()).then(|| format!("it {}", faults.join(" and ")))
    }
}

impl Objective {
    /// An amount of what it minimises.
    #[doc(hidden)]
    pub fn describe_amount(self, amount: f64) -> String {
        match self {
            Self::Ru => format!("{} RU", show_number(amount, 6)),
            Self::Compute => format!("{} CRU", show_number(amount, 6)),
            Self::Traffic => show_rate(amount),
            Self::Cost => format!("{} a month", show_money(amount)),
        }
    }

    /// Its name and its value in these figures, without the cost of any moves.
    pub fn describe(self, figures: &Figures) -> String {
        match self {
            Self::Ru => format!("RU {}", show_objective(figures.ru.unwrap_or(f64::NAN))),
            Self::Compute => format!("CRU {}", show_objective(figures.cru)),
            Self::Traffic => format!("traffic {}", show_rate(figures.traffic)),
            Self::Cost => format!("cost {} a month", show_money(figures.cost.unwrap_or(f64::NAN))),
        }
    }
}

impl Status {
    /// A headline for an outcome of this status.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Optimal => "Proven optimal",
            Self::Feasible => "Feasible, not proven optimal",
            Self::Infeasible => "Infeasible",
            Self::Relaxed => "Relaxed plan, OVER THE BUDGET",
            Self::Unknown => "No plan",
        }
    }
}

impl Outcome {
    /// Its status in words.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        match &self.infeasibility {
            Some(why) if self.status == Status::Relaxed && !why.sites.is_empty() => {
                format!("Relaxed plan, OVER THE LIMITS OF {}", count(why.sites.len(), "site").to_uppercase())
            }
            Some(why) if self.status == Status::Relaxed && why.min_cuts.is_some() => {
                "Relaxed plan, OVER THE CAP".into()
            }
            _ => self.status.describe().into(),
        }
    }

    /// Why there is no legal plan, and the smallest change that mends it. `None` if there is one.
    pub fn why_no_plan(&self, problem: &Problem) -> Option<String> {
        if let Some(infeasibility) = &self.infeasibility {
            return Some(describe_infeasibility(problem, infeasibility));
        }
        match (self.status, self.stopped) {
            (Status::Optimal | Status::Feasible | Status::Infeasible, _) => None,
            (Status::Relaxed, _) if problem.max_cuts().is_some() => {
                Some("this algorithm's plan is over a budget or the cap".into())
            }
            (Status::Relaxed, _) if !problem.regions().is_empty() => {
                Some("this algorithm's plan is over a budget".into())
            }
            (Status::Relaxed, _) => {
                Some(format!("this algorithm's plan is over the budget of {}", budget(problem)))
            }
            (Status::Unknown, Some(stop)) => {
                Some(format!("the search was stopped ({}) before it had a plan", stop.name()))
            }
            (Status::Unknown, None) => Some(
                "this algorithm found no plan within the limits; `exact` finds one if there is one".into(),
            ),
        }
    }
}

fn budget(problem: &Problem) -> String {
    show_rate(problem.bandwidth().unwrap_or(f64::INFINITY))
}

/// A least value, rounded up so that typing it back in is enough.
fn at_least(value: f64) -> String {
    if value >= 1000.0 { show_number(value.ceil(), 17) } else { show_number(value * (1.0 + 1e-6), 7) }
}

fn describe_infeasibility(problem: &Problem, why: &Infeasibility) -> String {
    let headroom = if problem.headroom() > 0.0 { " with the headroom" } else { "" };
    if let Some((least, cap)) = why.min_cuts.zip(problem.max_cuts()) {
        return format!(
            "no plan keeps every limit{headroom} with only {}. max_cuts = {least} would do",
            count(cap, "different cut")
        );
    }
    let shortage = |place: String, least: f64, budget: String| {
        format!(
            "the least traffic possible{place}{headroom} is {}, over the budget of {budget}. A bandwidth of {} bytes a second would do",
            show_rate(least),
            at_least(least)
        )
    };
    let mut shortages =
        Vec::from_iter(why.min_bandwidth.map(|least| shortage(String::new(), least, budget(problem))));
    for &(region, least) in &why.regions {
        let region = &problem.regions()[region];
        shortages.push(shortage(
            format!(" in region {}", quoted(&region.name)),
            least,
            show_rate(region.bandwidth),
        ));
    }
    match &shortages[..] {
        [] => {}
        [only] => return only.clone(),
        _ => return format!("{} links are too slow:\n  {}", shortages.len(), shortages.join("\n  ")),
    }
    let unfit = why.sites.len();
    let noun = if unfit == 1 { "site" } else { "sites" };
    let mut text = format!("no cut fits {unfit} {noun}{headroom}:");
    for site in &why.sites {
        text += &format!("\n  {}", site.describe(problem));
    }
    text
}

impl UnfitSite {
    /// The site's name, and what it needs.
    pub fn describe(&self, problem: &Problem) -> String {
        let name = quoted(problem.sites().name(self.site));
        if !self.remedies.is_empty() {
            let needs: Vec<String> =
                self.remedies.iter().map(|remedy| remedy.describe(problem, self.site)).collect();
            return format!("{name} needs {}", needs.join(" or "));
        }
        if self.obstacles.is_empty() {
            return format!("{name} needs both more capacity and a faster uplink");
        }
        let obstacles: Vec<String> =
            self.obstacles.iter().map(|fault| fault.describe_with(problem, |_| "it".into())).collect();
        format!("{name} needs more than one change. At best, {}", obstacles.join(", and "))
    }
}

impl Remedy {
    /// What a site needs, beside what it has.
    pub fn describe(&self, problem: &Problem, site: usize) -> String {
        let site = problem.sites().at(site);
        let beside = |least: f64, has: Option<f64>, show: fn(f64) -> String| {
            format!("{} ({}; it has {})", show(least), at_least(least), show(has.unwrap_or(0.0)))
        };
        match *self {
            Self::Memory(bytes) => format!("a capacity of {}", beside(bytes, site.capacity, show_size)),
            Self::Cores(cores) => beside(cores, site.cores, show_cores),
            Self::Uplink(rate) => format!("an uplink of {}", beside(rate, site.uplink, show_rate)),
            Self::Hardware(ref tags) => format!("the hardware {}", some_of(tags)),
            Self::Deadline { sink, seconds } => {
                let sink = &problem.application().sinks()[sink];
                format!(
                    "a deadline for {} of {}",
                    quoted(&sink.name),
                    beside(seconds, sink.deadline, show_time)
                )
            }
        }
    }
}

impl Violation {
    /// The broken rule, with names in place of indices.
    pub fn describe(&self, problem: &Problem) -> String {
        self.describe_with(problem, |site| format!("site {}", quoted(problem.sites().name(site))))
    }

    fn describe_with(&self, problem: &Problem, at: impl Fn(usize) -> String) -> String {
        let name = |operator: usize| quoted(&problem.application().operators()[operator].name);
        let over = |used: f64, limit: f64| format!("{}% over", show_number((used / limit - 1.0) * 100.0, 3));
        match *self {
            Self::NotReplicable { site, operator } => {
                format!("{} runs {}, which is not replicable", at(site), name(operator))
            }
            Self::MissingPinned { site, operator } => {
                format!("{} does not run {}, which is pinned or feeds a local sink", at(site), name(operator))
            }
            Self::MissingUpstream { site, operator, upstream } => {
                format!(
                    "{} runs {} without {}, which is upstream of it",
                    at(site),
                    name(operator),
                    name(upstream)
                )
            }
            Self::Capacity { site, resource, used, limit } => {
                let [used, limit] = [used, limit].map(|amount| resource.describe(amount));
                format!("{} needs {used}, more than its capacity of {limit}", at(site))
            }
            Self::Uplink { site, used, limit } => {
                let excess = over(used, limit);
                format!("{} sends {}, {excess} its uplink of {}", at(site), show_rate(used), show_rate(limit))
            }
            Self::Cap { used, limit } => {
                format!("the sites run {used} different cuts, more than the cap of {limit}")
            }
            Self::Region { region, used, limit } => {
                let region = quoted(&problem.regions()[region].name);
                format!(
                    "region {region} sends {}, {} its bandwidth of {}",
                    show_rate(used),
                    over(used, limit),
                    show_rate(limit)
                )
            }
            Self::Hardware { site, operator } => {
                let lacking = problem.application().operators()[operator].lacks(problem.sites().at(site).has);
                format!("{} runs {} without the hardware {}", at(site), name(operator), some_of(lacking))
            }
            Self::Deadline { site, sink, used, limit } => {
                let sink = quoted(&problem.application().sinks()[sink].name);
                let deadline = show_time(limit);
                if used.is_finite() {
                    format!(
                        "{} takes {} to reach {sink}, past the deadline of {deadline}",
                        at(site),
                        show_time(used)
                    )
                } else {
                    format!("{} has no CPU or uplink to spare, so misses the deadline of {sink}", at(site))
                }
            }
            Self::Budget { used, limit } => {
                let excess = over(used, limit);
                format!(
                    "the traffic of {} is {excess} the bandwidth budget of {}",
                    show_rate(used),
                    show_rate(limit)
                )
            }
        }
    }
}

impl Advice {
    /// The advice, with names in place of indices.
    pub fn describe(&self, problem: &Problem) -> String {
        let name = |operator: usize| &problem.application().operators()[operator].name;
        match *self {
            Self::OutOfReach { ref operators, least_traffic, least_if_replicable } => format!(
                "not replicable, and so in the cloud: {}. Up to {} is at stake: given the capacity, the least traffic would fall from {} to {}",
                some_of(operators.iter().copied().map(name)),
                show_rate(least_traffic - least_if_replicable),
                show_rate(least_traffic),
                show_rate(least_if_replicable)
            ),
            Self::Overrun { resource, sites, site, used, limit } => format!(
                "the plan overruns the {0} of {1}: at worst, {2:?} needs {3} and has {4}. resource = \"both\" would plan for that too",
                resource.name(),
                count(sites, "site"),
                problem.sites().name(site),
                resource.describe(used),
                resource.describe(limit)
            ),
            Self::NeedsParallelism { sites, site, operator, cores } => format!(
                "at {} an operator needs more than one core, so run it there in parallel: at most, {:?} needs {} at {:?}",
                count(sites, "site"),
                name(operator),
                show_cores(cores),
                problem.sites().name(site)
            ),
        }
    }
}
