//! Which sites gain most from new hardware.
//!
//! Sites compete only for the budget. At a price for bandwidth they stop competing, and an upgrade's worth at a site is
//! what it takes off that site's best cost plus priced traffic. The best sites by that measure are upgraded, and a solve
//! confirms the total. The same figures give a Lagrangian bound on what any other choice of sites could save.

use crate::knapsack::lagrangian_bound;
use crate::sum::Sum;
use crate::{
    Error, OPTIMAL_GAP, Objective, Outcome, Problem, Settings, Site, SiteOptions, Sites, site_options, solve,
};

/// An upgrade lowers the price, which can change the ranking, so it is ranked up to this many times.
const MOST_ROUNDS: usize = 4;

/// What an upgraded site has. A figure that is not given stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hardware {
    /// Bytes of memory.
    pub capacity: Option<f64>,
    /// Processor cores.
    pub cores: Option<f64>,
    /// The speed of each.
    pub relative_speed: Option<f64>,
    /// The most bytes a second that it can send.
    pub uplink: Option<f64>,
    /// The price of sending 10⁹ bytes.
    pub price_per_gb: Option<f64>,
    /// Tags, besides those that it has.
    pub has: Vec<String>,
}

/// What upgrading one site is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its index.
    pub site: usize,
    /// What the objective would fall by, with the bandwidth that the site frees or takes at [`Upgrade::price`]. It is
    /// infinite at a site that no cut fits now.
    pub saving: f64,
}

/// What [`upgrade`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// Every site that gains, those that gain most first.
    pub ranking: Vec<Candidate>,
    /// How many of them, from the first, are upgraded.
    pub chosen: usize,
    /// The price of a byte a second behind the ranking. It is infinite where no choice meets the budget, and the
    /// savings are then in bytes a second.
    pub price: f64,
    /// The solve of the problem as it is. It is relaxed if that has no plan.
    pub before: Outcome,
    /// The problem with the chosen sites upgraded.
    pub problem: Problem,
    /// Its solve, relaxed likewise.
    pub after: Outcome,
    /// No choice of as many sites, or fewer, gives an objective below this.
    pub lower_bound: f64,
}

impl Upgrade {
    /// What the objective falls by, as the two solves found it.
    pub fn saving(&self) -> Option<f64> {
        Some(objective(&self.before)? - objective(&self.after)?)
    }

    /// What the ranking's savings are in.
    pub fn ranked_by(&self) -> Objective {
        if self.price.is_infinite() { Objective::Traffic } else { self.problem.objective() }
    }

    /// The most that another choice of sites could save besides, if this one gives a legal plan. It is 0 where the
    /// choice is proven the best.
    pub fn regret(&self) -> Option<f64> {
        let after = objective(&self.after).filter(|_| self.after.status.has_legal_plan())?;
        Some(if self.lower_bound >= after * (1.0 - OPTIMAL_GAP) { 0.0 } else { after - self.lower_bound })
    }

    /// Less is better: first the sites that no cut fits, then any traffic over the budget, and then the objective.
    fn rank(&self) -> (usize, f64, f64) {
        let why = self.after.infeasibility.as_ref();
        let over = why.and_then(|why| why.min_bandwidth).unwrap_or(0.0);
        (why.map_or(0, |why| why.sites.len()), over, objective(&self.after).unwrap_or(f64::INFINITY))
    }
}

fn objective(outcome: &Outcome) -> Option<f64> {
    outcome.solution.as_ref().map(|solution| solution.figures.objective_value)
}

/// Ranks the sites by what new hardware would save at each, upgrades the best `count`, and solves again.
///
/// # Errors
/// A figure of the hardware is out of range; or as for [`solve`] and [`site_options`].
pub fn upgrade(
    problem: &Problem,
    hardware: &Hardware,
    count: usize,
    settings: &Settings,
) -> Result<Upgrade, Error> {
    let settings = &Settings { relax: true, relax_sites: true, ..settings.clone() };
    let all_upgraded = upgraded(problem, hardware, &vec![true; problem.sites().len()])?;
    let options = [site_options(problem)?, site_options(&all_upgraded)?];
    let before = solve(problem, settings)?;

    let mut price = match price_of(&before) {
        Some(price) => price,
        None => price_of(&solve(&all_upgraded, settings)?).unwrap_or(0.0),
    };
    let mut best: Option<Upgrade> = None;
    let mut lower_bound: f64 = 0.0;
    let mut tried: Vec<Vec<bool>> = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let ranking = ranking(&options, price);
        let chosen = count.min(ranking.len());
        let mut is_chosen = vec![false; problem.sites().len()];
        ranking[..chosen].iter().for_each(|candidate| is_chosen[candidate.site] = true);
        lower_bound = lower_bound.max(bound(problem, &options, &is_chosen, price));
        if tried.contains(&is_chosen) || (best.is_some() && settings.is_cancelled()) {
            break;
        }
        let problem = upgraded(problem, hardware, &is_chosen)?;
        let after = solve(&problem, settings)?;
        let next_price = price_of(&after).unwrap_or(price);
        let round = Upgrade { ranking, chosen, price, before: before.clone(), problem, after, lower_bound };
        best = Some(best.filter(|best| best.rank() <= round.rank()).unwrap_or(round));
        tried.push(is_chosen);
        price = next_price;
    }
    Ok(Upgrade { lower_bound, ..best.expect("the first round always solves") })
}

/// The price of bandwidth that a solve found. Where the budget cannot be met, only traffic counts.
fn price_of(outcome: &Outcome) -> Option<f64> {
    let is_over_budget = outcome.infeasibility.as_ref().is_some_and(|why| why.min_bandwidth.is_some());
    if is_over_budget { Some(f64::INFINITY) } else { outcome.solution.as_ref()?.price }
}

fn upgraded(problem: &Problem, hardware: &Hardware, is_chosen: &[bool]) -> Result<Problem, Error> {
    let mut sites = Sites::new();
    for (site, &is_chosen) in problem.sites().iter().zip(is_chosen) {
        if !is_chosen {
            sites.push(site)?;
            continue;
        }
        let tags = [site.has, &hardware.has].concat();
        sites.push(Site {
            capacity: hardware.capacity.or(site.capacity),
            cores: hardware.cores.or(site.cores),
            relative_speed: hardware.relative_speed.or(site.relative_speed),
            uplink: hardware.uplink.or(site.uplink),
            price_per_gb: hardware.price_per_gb.or(site.price_per_gb),
            has: &tags,
            ..site
        })?;
    }
    problem.clone().into_builder().sites(sites).build()
}

/// The worth of a site's best option at a price, and its cost and traffic. All are infinite if it has none.
fn best_option(options: &SiteOptions, site: usize, price: f64) -> [f64; 3] {
    let worth = |cost: f64, traffic: f64| if price.is_infinite() { traffic } else { cost + price * traffic };
    let all =
        options.at(site).map(|option| [worth(option.cost, option.traffic), option.cost, option.traffic]);
    all.min_by(|a, b| a[0].total_cmp(&b[0])).unwrap_or([f64::INFINITY; 3])
}

fn ranking([now, upgraded]: &[SiteOptions; 2], price: f64) -> Vec<Candidate> {
    let candidate = |site: usize| {
        let saving = best_option(now, site, price)[0] - best_option(upgraded, site, price)[0];
        // It is NaN at a site that no cut fits either way.
        (saving > 0.0).then_some(Candidate { site, saving })
    };
    let mut ranking: Vec<Candidate> = (0..now.site_count()).filter_map(candidate).collect();
    ranking.sort_by(|a, b| b.saving.total_cmp(&a.saving));
    ranking
}

/// The bound that a price proves, given that no choice of sites is better at that price than this one.
fn bound(problem: &Problem, options: &[SiteOptions; 2], is_chosen: &[bool], price: f64) -> f64 {
    let mut cost = Sum::default();
    let mut traffic = Sum::default();
    for (site, &is_chosen) in is_chosen.iter().enumerate() {
        let [_, own_cost, own_traffic] = best_option(&options[usize::from(is_chosen)], site, price);
        cost.add(own_cost);
        traffic.add(own_traffic);
    }
    if cost.value().is_infinite() {
        return f64::INFINITY;
    }
    lagrangian_bound(cost.value(), traffic.value(), price, problem.usable_budget())
}
