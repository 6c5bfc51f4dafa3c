//! The best that can be done where no plan keeps every limit.

use hashbrown::HashMap;

use crate::algorithms::on_own_options;
use crate::check::Legality;
use crate::options::{Extras, gather_unwatched};
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{
    Algorithm, Cut, Error, Plan, Previous, Problem, Settings, SiteMeter, UnfitSite, Usage, check, remedy,
};

/// A plan in which each unfit site takes the cut that comes closest to fitting it. The others are planned by the
/// settings' algorithm, within what is left of the budget, and failing that for least traffic.
pub(crate) fn around_unfit_sites(
    problem: &Problem,
    settings: &Settings,
    unfit: &[UnfitSite],
) -> Result<Plan, Error> {
    let sites: Vec<usize> = unfit.iter().map(|unfit| unfit.site).collect();
    let closest = remedy::for_each_site(problem, &sites, |trials| {
        let closest = trials.closest();
        (trials.site, (closest.cut.clone(), closest.usage.traffic))
    });
    let closest: HashMap<usize, (Cut, f64)> = closest.into_iter().collect();
    let mut options =
        gather_unwatched(problem, Extras { offers_nothing_else: false, ..settings.algorithm.extras() })?;
    options.fill_in(|site| closest.get(&site).map(|(cut, traffic)| (cut, *traffic)));

    let watch = Watch::new(settings);
    let plan_by = |algorithm| on_own_options(algorithm, problem, &options, &watch, Threads::ONE).plan;
    match plan_by(settings.algorithm) {
        Some(plan) => Ok(plan),
        None => plan_by(Algorithm::MinCut)
            .ok_or_else(|| Error::failed("a site has no cut, but was not found unfit")),
    }
}

/// The plan with each site left on its old cut where that sends just as much, fits, and costs no more than moving.
///
/// A relaxed plan is chosen for its traffic alone. At an idle site every cut sends nothing, so the choice there is
/// arbitrary, and would move the site now and back again later.
pub(crate) fn without_needless_moves(problem: &Problem, plan: Plan) -> Result<Plan, Error> {
    // Under a cap, an old cut may be one too many.
    let Some(previous) = problem.previous().filter(|_| problem.max_cuts().is_none()) else { return Ok(plan) };
    let unmoved = with_old_cuts(problem, previous, &plan);
    let old = SiteMeter::new(problem, &unmoved)?;
    let new = SiteMeter::new(problem, &plan)?;
    let is_needless = |site: usize| {
        let prices = problem.site_prices(site);
        let [old, new]: [Usage; 2] = [old.usage(site), new.usage(site)];
        let saving = prices.memory * (old.memory - new.memory)
            + prices.cpu * (old.cpu - new.cpu)
            + prices.cloud_cpu * (old.cloud_cpu - new.cloud_cpu);
        old.traffic == new.traffic && saving <= problem.move_cost()
    };
    let mut stays: Vec<bool> = (0..plan.site_count()).map(is_needless).collect();
    for site in check(problem, &unmoved)?.violations.iter().filter_map(|violation| violation.unfit_site()) {
        stays[site] = false;
    }
    let choice = |(site, stays): (usize, bool)| if stays { &unmoved } else { &plan }.choices[site] as usize;
    // An old cut may be one of the plan's own, and a plan lists each cut once.
    Plan::new(unmoved.cuts.clone(), stays.into_iter().enumerate().map(choice))
}

/// The plan with each site on its old cut, if that is still legal. The plan's own cuts keep their indices.
fn with_old_cuts(problem: &Problem, previous: &Previous, plan: &Plan) -> Plan {
    let legality = Legality::new(problem.application());
    let mut unmoved = plan.clone();
    let mut add = |cut: &Cut| {
        unmoved.cuts.push(cut.clone());
        unmoved.cuts.len() as u32 - 1
    };
    let legal = previous.groups.iter().map(|was| was.cut().filter(|cut| legality.allows(cut)));
    let old_choices: Vec<Option<u32>> = legal.map(|cut| cut.map(&mut add)).collect();
    for (choice, &group) in unmoved.choices.iter_mut().zip(&previous.group_of) {
        *choice = old_choices[group as usize].unwrap_or(*choice);
    }
    unmoved
}
