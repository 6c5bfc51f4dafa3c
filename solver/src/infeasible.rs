//! Why a problem has no plan, and the smallest change that would give it one.

use crate::cuts::KeptTable;
use crate::knapsack::{Classes, pick_all};
use crate::options::{Extras, OptionClasses, gather_unwatched};
use crate::remedy::{self, Remedy};
use crate::scan::{PricedCuts, SiteClasses};
use crate::threads::Threads;
use crate::{Error, Plan, Problem, Resource, Settings, Violation, cap, regions};

/// A site that no legal cut fits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnfitSite {
    /// Its index.
    pub site: usize,
    /// The least of the problem's resource that would do, if more of that is enough.
    pub min_capacity: Option<f64>,
    /// The least uplink that would do, if a faster one is enough.
    pub min_uplink: Option<f64>,
    /// Each change that alone would mend it.
    pub remedies: Vec<Remedy>,
    /// Where no one change is enough, the limits that are broken by the cut that comes closest to fitting.
    pub obstacles: Vec<Violation>,
}

/// The proof that a problem has no plan.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Infeasibility {
    /// The sites that no cut fits. When there are none, the budget or a region is at fault.
    pub sites: Vec<UnfitSite>,
    /// The least budget that would do, where raising it is enough.
    pub min_bandwidth: Option<f64>,
    /// The regions that no plan fits in, by index, each with the least bandwidth that would do. With those, and with
    /// any `min_bandwidth`, there is a plan.
    pub regions: Vec<(usize, f64)>,
    /// Where only the cap is at fault, the least that would do. If a limit on time ends the search for that, it is one
    /// that does. Where a link is too slow, the figures above are those with no cap.
    pub min_cuts: Option<usize>,
}

/// The plan of least traffic, where every site fits a cut, and what rules out all plans, if anything does.
pub(crate) fn diagnose(
    problem: &Problem,
    settings: &Settings,
    kept: &mut KeptTable,
) -> Result<(Option<Plan>, Option<Infeasibility>), Error> {
    if problem.is_plain() {
        let priced = PricedCuts::new(problem, kept.take_unwatched(problem)?);
        let sites = SiteClasses::new(problem, &priced).afresh();
        let diagnosis = match lightest(problem, &sites) {
            Ok((cuts, over)) => (Some(priced.table.plan(cuts)), over),
            Err(cuts) => {
                let unfit = (0..sites.len()).filter(|&site| !sites.fits(site, cuts[site]));
                (None, unfit_sites(unfit.map(|site| on_the_frontier(problem, &sites, site)).collect()))
            }
        };
        kept.keep(priced.table);
        return Ok(diagnosis);
    }
    let options = gather_unwatched(problem, Extras::NONE)?;
    Ok(match lightest(problem, &OptionClasses::new(problem, &options)) {
        Ok((cuts, None)) if problem.max_cuts().is_some() => {
            let too_few = |least| Infeasibility { min_cuts: Some(least), ..Infeasibility::default() };
            let plan = options.plan(cuts);
            let least = cap::least_that_would_do(problem, plan.placements().len(), settings)?;
            (Some(plan), least.map(too_few))
        }
        Ok((cuts, over)) => (Some(options.plan(cuts)), over),
        Err(_) => {
            let unfit: Vec<usize> =
                (0..options.site_count()).filter(|&site| options.at(site).len() == 0).collect();
            (
                None,
                unfit_sites(remedy::for_each_site(problem, &unfit, |trials| with_remedies(problem, trials))),
            )
        }
    })
}

fn unfit_sites(sites: Vec<UnfitSite>) -> Option<Infeasibility> {
    Some(Infeasibility { sites, ..Infeasibility::default() })
}

/// Each site's cut of least traffic, and whether even those are over the budget. The error is for sites that have none.
fn lightest(problem: &Problem, sites: &impl Classes) -> Result<(Vec<u32>, Option<Infeasibility>), Vec<u32>> {
    let mut cuts = vec![0; sites.len()];
    let (_, traffic) = pick_all(sites, f64::INFINITY, Threads::ONE, &mut cuts);
    if !traffic.is_finite() {
        return Err(cuts);
    }
    let rise = 1.0 + problem.headroom();
    let min_bandwidth = (!sites.are_within(&cuts, problem.usable_budget())).then_some(traffic * rise);
    let regions = regions::overfull_regions(problem, |site| sites.figures(site, cuts[site]).1);
    let regions: Vec<(usize, f64)> =
        regions.into_iter().map(|(region, traffic)| (region, traffic * rise)).collect();
    let is_over = min_bandwidth.is_some() || !regions.is_empty();
    Ok((cuts, is_over.then_some(Infeasibility { min_bandwidth, regions, ..Infeasibility::default() })))
}

/// On a frontier, the two remedies are at the ends of the ranges that capacity and uplink allow.
fn on_the_frontier(problem: &Problem, sites: &SiteClasses, site: usize) -> UnfitSite {
    let table = &sites.priced.table;
    let fitting = sites.fitting(site);
    let rate = sites.rate[site] * (1.0 + problem.headroom());
    let min_capacity = (fitting.start < table.frontier).then(|| rate * table.compute[fitting.start]);
    let min_uplink = fitting.end.checked_sub(1).map(|cut| rate * table.traffic[cut]);
    let more_capacity = min_capacity.map(|least| match problem.resource() {
        Resource::Memory | Resource::Both => Remedy::Memory(least),
        Resource::Cpu => Remedy::Cores(least / relative_speed(problem, site)),
    });
    let remedies = more_capacity.into_iter().chain(min_uplink.map(Remedy::Uplink)).collect();
    UnfitSite { site, min_capacity, min_uplink, remedies, obstacles: Vec::new() }
}

fn relative_speed(problem: &Problem, site: usize) -> f64 {
    problem.sites().relative_speed.get(site).unwrap_or(1.0)
}

fn with_remedies(problem: &Problem, trials: &remedy::Trials) -> UnfitSite {
    let site = trials.site;
    let mut unfit = UnfitSite {
        site,
        min_capacity: None,
        min_uplink: None,
        remedies: trials.remedies(),
        obstacles: Vec::new(),
    };
    for remedy in &unfit.remedies {
        match *remedy {
            Remedy::Memory(bytes) => unfit.min_capacity = Some(bytes),
            Remedy::Cores(cores) if problem.resource() == Resource::Cpu => {
                unfit.min_capacity = Some(cores * relative_speed(problem, site));
            }
            Remedy::Uplink(rate) => unfit.min_uplink = Some(rate),
            Remedy::Cores(_) | Remedy::Hardware(_) | Remedy::Deadline { .. } => {}
        }
    }
    if unfit.remedies.is_empty() {
        unfit.obstacles.clone_from(&trials.closest().violations);
    }
    unfit
}
