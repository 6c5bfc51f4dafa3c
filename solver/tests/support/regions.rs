//! Random problems with regions, or under a cap.

use fogcut_solver::{Problem, Region, Settings, Sites, solve};
use proptest::prelude::*;

use super::fleet::{Dice, fleet_draws};
use super::fleet_reference::{Choice, choices};

/// A fleet in up to four regions, each with a bandwidth between the least that its sites send and what they would like to.
pub fn regional_draws(
    most_operators: usize,
    sites: std::ops::RangeInclusive<usize>,
) -> impl Strategy<Value = Problem> {
    (fleet_draws(most_operators, sites), any::<u64>())
        .prop_map(|(draw, seed)| in_regions(draw.problem(), &mut Dice::new(seed)))
}

fn in_regions(problem: Problem, dice: &mut Dice) -> Problem {
    let names = &["a", "b", "c", "d"][..dice.one_of(&[1, 2, 3, 3, 4, 4])];
    let mut regions: Vec<Region> = names.iter().map(|&name| Region::new(name, 1.0)).collect();
    for index in 0..names.len() - 1 {
        regions[index].parent = dice.chance(0.6).then(|| dice.one_of(&names[index + 1..]).to_owned());
    }
    let mut sites = Sites::new();
    for site in problem.sites().iter() {
        sites.push(if dice.chance(0.9) { site.region(dice.one_of(names)) } else { site }).unwrap();
    }
    let unsized_links = problem.into_builder().sites(sites).regions(regions.clone()).build().unwrap();
    let all = choices(&unsized_links);
    let rise = 1.0 + unsized_links.headroom();
    let between = |name: Option<&str>, tightness: f64| {
        let total = |key: fn(&&Choice) -> u64| -> f64 {
            let members =
                (0..all.len()).filter(|&site| name.is_none_or(|name| is_below(&unsized_links, site, name)));
            members
                .filter_map(|site| all[site].iter().filter(|each| each.broken.is_empty()).min_by_key(key))
                .map(|each| each.traffic)
                .sum()
        };
        let least = total(|choice| choice.traffic.abs().to_bits());
        (least + tightness * (total(|choice| choice.cost.abs().to_bits()) - least)).max(1e-3) * rise
    };
    for region in &mut regions {
        let tightness = if dice.chance(0.05) { 0.0 } else { dice.between(-0.02, 1.0) };
        region.bandwidth = between(Some(&region.name), tightness);
    }
    let budget = between(None, dice.between(0.2, 1.3));
    let weight = unsized_links.network_weight() * budget / unsized_links.bandwidth().unwrap();
    unsized_links
        .clone()
        .into_builder()
        .regions(regions)
        .bandwidth(budget)
        .network_weight(weight)
        .build()
        .unwrap()
}

fn is_below(problem: &Problem, site: usize, name: &str) -> bool {
    let parent =
        |own: &&str| problem.regions().iter().find(|region| region.name == *own).unwrap().parent.as_deref();
    std::iter::successors(problem.sites().at(site).region, parent).any(|own| own == name)
}

/// A fleet with up to a dozen legal cuts, perhaps in regions, under a cap that is likely to bind.
pub fn capped_draws(sites: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Problem> {
    let problems =
        prop_oneof![regional_draws(5, sites.clone()), fleet_draws(5, sites).prop_map(|draw| draw.problem())];
    let problems = problems.prop_filter("few cuts", |problem| {
        (3..=12).contains(&super::fleet_reference::legal_cuts(problem).len())
    });
    let draws = (problems, 1..=3_usize, 1.0..1.3);
    draws.prop_filter_map("with no cap, the sites run several cuts", |(problem, cap, room)| {
        let mut regions = problem.regions().to_vec();
        regions.iter_mut().for_each(|region| region.bandwidth *= room);
        let budget = problem.bandwidth().unwrap() * room;
        let problem = problem.into_builder().regions(regions).bandwidth(budget).build().unwrap();
        let free = solve(&problem, &Settings::default()).unwrap().solution?;
        let too_few = free.plan.placements().len() - 1;
        (too_few > 0).then(|| problem.into_builder().max_cuts(cap.min(too_few)).build().unwrap())
    })
}
