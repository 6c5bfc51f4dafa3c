//! Each region's traffic, from the names as they were given.

use hashbrown::HashMap;

use super::SiteMeter;
use crate::Problem;
use crate::sum::Sum;

pub(super) fn traffic(problem: &Problem, meter: &SiteMeter) -> Vec<Sum> {
    let regions = problem.regions();
    if regions.is_empty() {
        return Vec::new();
    }
    let index_of: HashMap<&str, usize> = regions.iter().map(|region| region.name.as_str()).zip(0..).collect();
    let mut own = vec![Sum::default(); regions.len()];
    for site in 0..problem.sites().len() {
        if let Some(name) = problem.sites().regions.get(site) {
            own[index_of[name.as_str()]].add(meter.usage(site).traffic);
        }
    }
    let mut all = vec![Sum::default(); regions.len()];
    for (region, &traffic) in own.iter().enumerate() {
        let parent = |&region: &usize| regions[region].parent.as_deref().map(|name| index_of[name]);
        std::iter::successors(Some(region), parent).for_each(|above| all[above].add_sum(traffic));
    }
    all
}
