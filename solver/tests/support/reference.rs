//! The model worked out the slow way from the raw figures, sharing no code with the solver.

use fogcut_solver::{Cut, Input, Objective, Problem, Resource};

/// A legal cut with its compute and traffic.
pub type Entry = (Cut, f64, f64);

fn emitted(problem: &Problem, name: &str) -> f64 {
    let application = problem.application();
    match application.operators().iter().find(|operator| operator.name == name) {
        Some(operator) => operator.selectivity * carried(problem, operator.inputs.iter()),
        None => {
            let source = application.sources().iter().find(|source| source.name == name).unwrap();
            source.share.unwrap_or(1.0 / application.sources().len() as f64)
        }
    }
}

fn carried<'a>(problem: &Problem, inputs: impl Iterator<Item = &'a Input>) -> f64 {
    inputs.map(|input| input.share * emitted(problem, &input.from)).sum()
}

/// Every legal cut, by trying every set of operators.
pub fn legal_cuts(problem: &Problem) -> Vec<Entry> {
    let (operators, sinks) = (problem.application().operators(), problem.application().sinks());
    let measure = |set: u32| {
        let at_site = |input: &&Input| {
            operators.iter().position(|o| o.name == input.from).is_none_or(|i| set >> i & 1 == 1)
        };
        let (mut compute, mut traffic) = (0.0, 0.0);
        for (index, operator) in operators.iter().enumerate() {
            let load = carried(problem, operator.inputs.iter().filter(at_site));
            match set >> index & 1 == 1 {
                true if !operator.replicable || !operator.inputs.iter().all(|input| at_site(&input)) => {
                    return None;
                }
                true if problem.resource() == Resource::Cpu => compute += load / operator.speed?,
                true => compute += load * operator.window * operator.cost?,
                false if operator.pinned => return None,
                false => traffic += load,
            }
        }
        for sink in sinks {
            if !sink.local {
                traffic += carried(problem, sink.inputs.iter().filter(at_site));
            } else if !sink.inputs.iter().all(|input| at_site(&input)) {
                return None;
            }
        }
        if problem.resource() == Resource::Cpu {
            compute += problem.send_speed().map_or(0.0, |speed| traffic / speed);
        }
        Some(((0..operators.len()).filter(|index| set >> index & 1 == 1).collect(), compute, traffic))
    };
    (0..1 << operators.len()).filter_map(measure).collect()
}

/// For each site, the `(objective, traffic)` of every legal cut that fits it.
pub fn site_options(problem: &Problem) -> Vec<Vec<(f64, f64)>> {
    let (cuts, sites) = (legal_cuts(problem), problem.sites());
    let count = sites.len() as f64;
    let mean_delay = sites.iter().map(|site| site.delay.unwrap_or(1.0)).sum::<f64>() / count;
    let within = |used: f64, limit: f64| used * (1.0 + problem.headroom()) <= limit * (1.0 + 1e-12);
    let options = |(index, site): (usize, fogcut_solver::Site)| {
        let capacity = match problem.resource() {
            Resource::Cpu => site.cores.unwrap() * site.relative_speed.unwrap_or(1.0),
            Resource::Memory => site.capacity.unwrap(),
            other @ (Resource::Both | _) => panic!("the plain reference has no {other:?}"),
        };
        let option = |(cut, compute, traffic): &Entry| {
            let (used, sent) = (site.rate * compute, site.rate * traffic);
            let cru = if used == 0.0 { 0.0 } else { used / capacity / count };
            let nru = || sent * site.delay.unwrap_or(1.0) / mean_delay / problem.bandwidth().unwrap();
            let cost = match problem.objective() {
                Objective::Traffic => sent,
                Objective::Compute => cru,
                Objective::Ru => problem.compute_weight() * cru + problem.network_weight() * nru(),
                other @ (Objective::Cost | _) => panic!("the plain reference has no {other:?}"),
            };
            let moved = problem.previous().is_some_and(|previous| previous.is_move(index, cut));
            let fits = within(used, capacity) && site.uplink.is_none_or(|uplink| within(sent, uplink));
            fits.then_some((cost + if moved { problem.move_cost() } else { 0.0 }, sent))
        };
        cuts.iter().filter_map(option).collect()
    };
    sites.iter().enumerate().map(options).collect()
}

/// The least objective of any legal plan. It drops only partial plans that another beats on both counts.
pub fn optimum(problem: &Problem) -> Option<f64> {
    optimum_of(problem, site_options(problem))
}

/// The same, given the `(objective, traffic)` of each site's options.
pub fn optimum_of(problem: &Problem, all_options: Vec<Vec<(f64, f64)>>) -> Option<f64> {
    let budget = problem.bandwidth().unwrap_or(f64::INFINITY) * (1.0 + 1e-12) / (1.0 + problem.headroom());
    let mut partial = vec![(0.0, 0.0)];
    for options in all_options {
        partial = partial.iter().flat_map(|a| options.iter().map(move |b| (a.0 + b.0, a.1 + b.1))).collect();
        partial.sort_by(|a: &(f64, f64), b| a.partial_cmp(b).unwrap());
        let mut lightest = f64::INFINITY;
        partial.retain(|&(_, traffic)| {
            let unbeaten = traffic < lightest;
            lightest = lightest.min(traffic);
            unbeaten && traffic <= budget
        });
    }
    partial.first().map(|best| best.0)
}
