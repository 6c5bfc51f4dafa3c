//! What a user should know about a problem and its plan, beyond their figures.

use crate::limits::usable_part;
use crate::{
    Application, Flows, FrontierCut, Objective, Operator, Plan, Problem, Resource, Sink, Site, SiteMeter,
    Sites, frontier,
};

/// A saving below this part of the traffic is not worth a word.
const NEGLIGIBLE: f64 = 1e-6;

/// Something to know. Operators and sites are indices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is named in its variant's line")]
pub enum Advice {
    /// Were the `operators` replicable, the least traffic would fall from `least_traffic` to `least_if_replicable`.
    #[non_exhaustive]
    OutOfReach { operators: Vec<usize>, least_traffic: f64, least_if_replicable: f64 },
    /// So many `sites` need more than they have of a `resource` that the plan was not made for. The worst `site`
    /// has `used` more than its `limit`.
    #[non_exhaustive]
    Overrun { resource: Resource, sites: usize, site: usize, used: f64, limit: f64 },
    /// At so many `sites`, an operator needs more than the one core that a replica can use. At worst, `operator`
    /// needs that many `cores` at `site`.
    #[non_exhaustive]
    NeedsParallelism { sites: usize, site: usize, operator: usize, cores: f64 },
}

/// Advice on a problem, and on a plan for it if there is one. [`Advice::describe`] puts it in words.
///
/// # Panics
/// The plan is for another problem.
pub fn advise(problem: &Problem, plan: Option<&Plan>) -> Vec<Advice> {
    let mut advice = Vec::from_iter(out_of_reach(problem));
    if let Some(plan) = plan {
        assert_eq!(plan.site_count(), problem.sites().len(), "the plan is for other sites");
        match problem.resource() {
            Resource::Memory => advice.extend(overrun(problem, plan, Resource::Cpu)),
            Resource::Cpu => {
                advice.extend(overrun(problem, plan, Resource::Memory));
                advice.extend(needs_parallelism(problem, plan));
            }
            Resource::Both => advice.extend(needs_parallelism(problem, plan)),
        }
    }
    advice
}

fn out_of_reach(problem: &Problem) -> Option<Advice> {
    let application = problem.application();
    let is_barrier = |&operator: &usize| !application.operators()[operator].replicable;
    (0..application.operators().len()).find(is_barrier)?;
    if problem.send_once() {
        // The lightest cut is then no longer the one that the frontier ends in.
        return None;
    }
    let rates = problem.source_rates(0..problem.sites().len());
    let now = lightest_cut(application, &rates, false)?;
    let freed = lightest_cut(application, &rates, true)?;
    let least_traffic = problem.sent(&now.cut, &rates);
    let least_if_replicable = problem.sent(&freed.cut, &rates);
    let operators = freed.cut.operators().filter(is_barrier).collect();
    (least_if_replicable < least_traffic * (1.0 - NEGLIGIBLE)).then_some(Advice::OutOfReach {
        operators,
        least_traffic,
        least_if_replicable,
    })
}

/// The legal cut of least traffic when the sources emit so much, whatever it needs of a site.
fn lightest_cut(application: &Application, rates: &[f64], all_replicable: bool) -> Option<FrontierCut> {
    let total: f64 = rates.iter().sum();
    let sources =
        application.sources().iter().zip(rates).map(|(source, rate)| source.clone().share(rate / total));
    // With no costs, that one cut is the whole frontier.
    let operators = application.operators().iter().map(|operator| {
        let replicable = all_replicable || operator.replicable;
        Operator { needs: Vec::new(), ..operator.clone() }.cost(0.0).footprint(0.0).replicable(replicable)
    });
    let sinks = application.sinks().iter().map(|sink| Sink { deadline: None, ..sink.clone() });
    let free = Application::new(sources, operators, sinks).ok()?;
    let any_site = Sites::from_list([Site::new("any", 1.0).capacity(1.0)]).ok()?;
    let problem = Problem::builder(free, any_site).objective(Objective::Traffic).build().ok()?;
    frontier(&problem).ok()?.pop()
}

/// How many sites have some fault, and what was found at the one that has it worst.
#[derive(Default)]
struct Worst<T> {
    sites: usize,
    severity: f64,
    found: Option<T>,
}

impl<T> Worst<T> {
    fn add(&mut self, severity: f64, found: T) {
        self.sites += 1;
        if severity >= self.severity {
            self.severity = severity;
            self.found = Some(found);
        }
    }
}

fn overrun(problem: &Problem, plan: &Plan, resource: Resource) -> Option<Advice> {
    if !problem.has_figures_for(resource) {
        return None;
    }
    let meter = SiteMeter::new(problem, plan).ok()?;
    let mut worst = Worst::default();
    for site in 0..plan.site_count() {
        let used = meter.usage(site).with_headroom(resource, problem.headroom());
        let limit = problem.capacity(resource, site);
        if used > limit * usable_part(0.0) {
            worst.add(used / limit, (site, used, limit));
        }
    }
    let (site, used, limit) = worst.found?;
    Some(Advice::Overrun { resource, sites: worst.sites, site, used, limit })
}

fn needs_parallelism(problem: &Problem, plan: &Plan) -> Option<Advice> {
    let application = problem.application();
    let mut worst = Worst::default();
    // An operator needs no more than it would if every source had the site's whole stream.
    let all_sources = application.flows(&vec![1.0; application.sources().len()]);
    let cores_under = |flows: &Flows, operator: usize| {
        application.operators()[operator].speed.map_or(0.0, |speed| flows.load(operator) / speed)
    };
    for placement in plan.placements() {
        let heaviest = |demand: &dyn Fn(usize) -> f64| {
            placement
                .cut
                .operators()
                .map(|operator| (operator, demand(operator)))
                .max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let Some((usual, demand)) = heaviest(&|operator| problem.demand(Resource::Cpu, operator)) else {
            continue;
        };
        let (_, most_demand) = heaviest(&|operator| cores_under(&all_sources, operator))?;
        for &site in &placement.sites {
            let figures = problem.sites().at(site);
            let speed = figures.relative_speed.unwrap_or(1.0);
            let (operator, cores) = match figures.rates {
                Some(_) if figures.rate * most_demand <= speed => continue,
                Some(rates) => {
                    let flows = application.flows(rates);
                    heaviest(&|operator| cores_under(&flows, operator))?
                }
                None => (usual, figures.rate * demand),
            };
            if cores > speed {
                worst.add(cores / speed, (site, operator));
            }
        }
    }
    let (site, operator) = worst.found?;
    Some(Advice::NeedsParallelism { sites: worst.sites, site, operator, cores: worst.severity })
}
