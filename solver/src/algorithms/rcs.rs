//! RCS, the SOO paper's baseline. The paper gives it two sentences, so this is a reconstruction.

use super::baseline::least_traffic;
use super::{Answer, Fleet, Task};
use crate::sum::Sum;

pub(super) fn run(task: Task<impl Fleet>) -> Option<Answer> {
    let Task { problem, sites, cloud, .. } = task;
    let (lightest, _) = least_traffic(&sites.afresh(), task.threads)?;
    let start = |site| Some(sites.favourite(site).unwrap_or(cloud)).filter(|&cut| sites.fits(site, cut));
    let mut cuts: Vec<u32> = (0..sites.len()).map(|site| start(site).unwrap_or(lightest[site])).collect();
    let mut traffic = Sum::default();
    cuts.iter().enumerate().for_each(|(site, &cut)| traffic.add(sites.figures(site, cut).1));

    let budget = problem.usable_budget();
    let rates = problem.sites().rates();
    let mut by_rate: Vec<usize> = (0..sites.len()).collect();
    by_rate.sort_by(|&a, &b| rates[b].total_cmp(&rates[a]));
    for &site in &by_rate {
        if traffic.value() <= budget {
            break;
        }
        traffic.add(sites.swap(site, cuts[site], lightest[site]).weight);
        cuts[site] = lightest[site];
    }
    if traffic.value() < task.watch.settings.rcs_floor * budget {
        for &site in by_rate.iter().rev().filter(|&&site| sites.fits(site, cloud)) {
            let added = sites.swap(site, cuts[site], cloud).weight;
            if traffic.value() + added <= budget {
                traffic.add(added);
                cuts[site] = cloud;
            }
        }
    }
    Some(cuts.into())
}
