//! Optima with regions and under a cap, by brute force.

use fogcut_solver::{Problem, Region};

use super::fleet_reference::{Choice, choices};

/// The least objective of any plan from these `(objective, traffic)` at each site, with the regions that are `lifted`
/// as wide as need be.
pub fn optimum_of(
    problem: &Problem,
    options: &[Vec<(f64, f64)>],
    lifted: &dyn Fn(&Region) -> bool,
) -> Option<f64> {
    pareto(problem, options, lifted, None).first().map(|best| best.0)
}

pub fn fitting(problem: &Problem) -> Vec<Vec<(f64, f64)>> {
    let own = |choices: Vec<Choice>| {
        choices.iter().filter(|each| each.broken.is_empty()).map(|each| (each.cost, each.traffic)).collect()
    };
    choices(problem).into_iter().map(own).collect()
}

pub fn optimum(problem: &Problem) -> Option<f64> {
    optimum_of(problem, &fitting(problem), &|_| false)
}

/// The plans for the sites below a region, or the top, that no other beats on both counts.
fn pareto(
    problem: &Problem,
    options: &[Vec<(f64, f64)>],
    lifted: &dyn Fn(&Region) -> bool,
    region: Option<&Region>,
) -> Vec<(f64, f64)> {
    let name = region.map(|region| region.name.as_str());
    let bandwidth =
        region.map_or(problem.bandwidth(), |region| Some(region.bandwidth).filter(|_| !lifted(region)));
    let limit = bandwidth.unwrap_or(f64::INFINITY) * (1.0 + 1e-12) / (1.0 + problem.headroom());
    let sites = problem
        .sites()
        .iter()
        .zip(options)
        .filter(|(site, _)| site.region == name)
        .map(|(_, own)| own.clone());
    let children = problem.regions().iter().filter(|child| child.parent.as_deref() == name);
    let mut partial = vec![(0.0, 0.0)];
    for part in sites.chain(children.map(|child| pareto(problem, options, lifted, Some(child)))) {
        partial = partial.iter().flat_map(|a| part.iter().map(move |b| (a.0 + b.0, a.1 + b.1))).collect();
        partial.sort_by(|a: &(f64, f64), b| a.partial_cmp(b).unwrap());
        let mut lightest = f64::INFINITY;
        partial.retain(|&(_, traffic)| {
            let is_unbeaten = traffic < lightest;
            lightest = lightest.min(traffic);
            is_unbeaten && traffic <= limit
        });
    }
    partial
}

/// The least objective under the problem's cap, by trying every set of that many legal cuts.
pub fn capped_optimum(problem: &Problem) -> Option<f64> {
    let all = choices(problem);
    let cuts = all[0].len();
    let size = problem.max_cuts().unwrap_or(cuts).min(cuts);
    let among = |set: u32| {
        let own = |choices: &Vec<Choice>| {
            let allowed = choices
                .iter()
                .enumerate()
                .filter(|(cut, each)| set >> cut & 1 == 1 && each.broken.is_empty());
            allowed.map(|(_, each)| (each.cost, each.traffic)).collect()
        };
        optimum_of(problem, &all.iter().map(own).collect::<Vec<_>>(), &|_| false)
    };
    (0..1_u32 << cuts).filter(|set| set.count_ones() as usize == size).filter_map(among).reduce(f64::min)
}
