//! Which sites gain most from new hardware.
//!
//! Sites compete only for bandwidth. At a price for bandwidth they stop competing, and an upgrade's worth at a site is
//! what it takes off that site's best cost plus priced traffic. The best sites by that measure are upgraded, and a solve
//! confirms the total. The same figures give a Lagrangian bound on what any other choice of sites could save.

use fogcut_words::{quoted, suggestion};
use hashbrown::HashMap;

use crate::regions::LinkPrices;
use crate::sum::accurate_sum;
use crate::{
    Error, OPTIMAL_GAP, Objective, Outcome, Problem, Settings, Site, SiteMeter, SiteOptions, Sites,
    site_options, solve,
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

impl Hardware {
    /// What seems amiss with it for a problem, in words.
    pub fn warnings(&self, problem: &Problem) -> Vec<String> {
        let needs = || problem.application().operators().iter().flat_map(|operator| &operator.needs);
        let is_known = |tag: &&String| {
            let mut known = needs().chain(problem.sites().tags.by_number().flatten().flatten());
            known.any(|other| other.eq_ignore_ascii_case(tag))
        };
        let unknown = |tag: &String| {
            format!("no operator needs {}{}", quoted(tag), suggestion(tag, needs().map(String::as_str)))
        };
        let mut doubts: Vec<String> = self.has.iter().filter(|tag| !is_known(tag)).map(unknown).collect();
        let sites = problem.sites();
        for (key, new, old) in
            [("capacity", self.capacity, &sites.capacity.0), ("uplink", self.uplink, &sites.uplink.0)]
        {
            if new.is_some_and(|new| !old.is_empty() && old.iter().all(|&old| new < old)) {
                doubts.push(format!("the new {key} is less than every site has now. Is a unit missing?"));
            }
        }
        doubts
    }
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
    /// The price of a byte a second behind the ranking. It is infinite where no choice meets the budget or a region's, and the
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
        let excess = |&(region, least): &(usize, f64)| least - self.problem.regions()[region].bandwidth;
        let over = why.map_or(0.0, |why| {
            let at_the_top =
                why.min_bandwidth.zip(self.problem.bandwidth()).map_or(0.0, |(least, budget)| least - budget);
            at_the_top + why.regions.iter().map(excess).sum::<f64>()
        });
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

    let relaxed = relaxed_options(problem, &before)?;
    let mut prices = match prices_of(problem, &before) {
        Some(prices) => prices,
        None => prices_of(problem, &solve(&all_upgraded, settings)?).unwrap_or_default(),
    };
    let mut best: Option<Upgrade> = None;
    let mut lower_bound: f64 = 0.0;
    let mut tried: Vec<Vec<bool>> = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let ranking = ranking(problem, &options, &prices, &relaxed);
        let chosen = count.min(ranking.len());
        let mut is_chosen = vec![false; problem.sites().len()];
        ranking[..chosen].iter().for_each(|candidate| is_chosen[candidate.site] = true);
        lower_bound = lower_bound.max(bound(problem, &options, &is_chosen, &prices));
        if tried.contains(&is_chosen) || (best.is_some() && settings.is_cancelled()) {
            break;
        }
        let problem = upgraded(problem, hardware, &is_chosen)?;
        let after = solve(&problem, settings)?;
        let price = prices.top;
        prices = prices_of(&problem, &after).unwrap_or(prices);
        let round = Upgrade { ranking, chosen, price, before: before.clone(), problem, after, lower_bound };
        best = Some(best.filter(|best| best.rank() <= round.rank()).unwrap_or(round));
        tried.push(is_chosen);
    }
    Ok(Upgrade { lower_bound, ..best.expect("the first round always solves") })
}

/// The prices that a solve found. Where a link is too slow for any plan, only the traffic through it counts.
fn prices_of(problem: &Problem, outcome: &Outcome) -> Option<LinkPrices> {
    let Some(why) =
        outcome.infeasibility.as_ref().filter(|why| why.sites.is_empty() && why.min_cuts.is_none())
    else {
        let solution = outcome.solution.as_ref()?;
        return Some(LinkPrices { top: solution.price?, regions: solution.region_prices.clone() });
    };
    // An empty list stands for every site.
    let mut regions = Vec::new();
    if why.min_bandwidth.is_none() {
        regions = vec![0.0; problem.regions().len()];
        why.regions.iter().for_each(|&(region, _)| regions[region] = 1.0);
    }
    Some(LinkPrices { top: f64::INFINITY, regions })
}

/// What a site's cost and its traffic count for.
fn weights(problem: &Problem, prices: &LinkPrices, site: usize) -> [f64; 2] {
    let in_regions = prices.in_regions(problem, site);
    match prices.top {
        f64::INFINITY => [0.0, f64::from(prices.regions.is_empty() || in_regions > 0.0)],
        top => [1.0, top + in_regions],
    }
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

/// The cost and traffic of each unfit site under a relaxed plan.
fn relaxed_options(problem: &Problem, outcome: &Outcome) -> Result<HashMap<usize, (f64, f64)>, Error> {
    let Some((why, solution)) = outcome.infeasibility.as_ref().zip(outcome.solution.as_ref()) else {
        return Ok(HashMap::new());
    };
    let meter = SiteMeter::new(problem, &solution.plan)?;
    let option = |site: usize| {
        let usage = meter.usage(site);
        (site, (problem.site_prices(site).of(&usage), usage.traffic))
    };
    Ok(why.sites.iter().map(|unfit| option(unfit.site)).collect())
}

fn worth(cost: f64, traffic: f64, weights: [f64; 2]) -> f64 {
    weights[0] * cost + weights[1] * traffic
}

/// The worth of a site's best option, which is infinite if it has none.
fn best_worth(options: &SiteOptions, site: usize, weights: [f64; 2]) -> f64 {
    options.at(site).map(|option| worth(option.cost, option.traffic, weights)).fold(f64::INFINITY, f64::min)
}

/// The sites that no cut fits now come first, by what they would save on their `relaxed` cuts.
fn ranking(
    problem: &Problem,
    [now, upgraded]: &[SiteOptions; 2],
    prices: &LinkPrices,
    relaxed: &HashMap<usize, (f64, f64)>,
) -> Vec<Candidate> {
    let candidate = |site: usize| {
        let weights = weights(problem, prices, site);
        let after = best_worth(upgraded, site, weights);
        let saving = best_worth(now, site, weights) - after;
        let on_relaxed =
            relaxed.get(&site).map_or(0.0, |&(cost, traffic)| worth(cost, traffic, weights) - after);
        // It is NaN at a site that no cut fits either way.
        (saving > 0.0).then_some((Candidate { site, saving }, on_relaxed))
    };
    let mut ranking: Vec<(Candidate, f64)> = (0..now.site_count()).filter_map(candidate).collect();
    ranking.sort_by(|a, b| b.0.saving.total_cmp(&a.0.saving).then(b.1.total_cmp(&a.1)));
    ranking.into_iter().map(|(candidate, _)| candidate).collect()
}

/// The bound that some prices prove, given that no choice of sites is better at those prices than this one.
fn bound(problem: &Problem, options: &[SiteOptions; 2], is_chosen: &[bool], prices: &LinkPrices) -> f64 {
    if prices.top.is_infinite() {
        return 0.0;
    }
    let own = |(site, &is_chosen): (usize, &bool)| {
        best_worth(&options[usize::from(is_chosen)], site, weights(problem, prices, site))
    };
    let worth = accurate_sum(is_chosen.iter().enumerate().map(own));
    prices.bound(problem, worth)
}
