//! The `fleet` family: unequal gateways, each with its own mix of sensors.

use std::fmt::Write;

use fogcut_solver::{
    Application, Error, Objective, Operator, Plan, Prices, Problem, Resource, Sink, Site, SiteOptions, Sites,
    Source, Violation, check, site_options,
};

use crate::budget::rounded_up;
use crate::random::{Purpose, Random};
use crate::{Family, Instance, Recipe, regional};

const MIB: f64 = 1_048_576.0;
const MEGABIT: f64 = 125_000.0;

/// Each kind of gateway's mebibytes, cores and relative speed.
const GATEWAYS: [(f64, f64, f64); 4] =
    [(256.0, 1.0, 0.25), (1024.0, 2.0, 0.5), (2048.0, 4.0, 0.5), (4096.0, 4.0, 1.0)];
/// Each kind of link's megabits a second, median delay in seconds, and price for a gigabyte.
const LINKS: [(f64, f64, f64); 3] = [(20.0, 0.04, 0.4), (50.0, 0.015, 0.05), (100.0, 0.008, 0.0)];
/// How likely a site is to have each source, and each tag that some operator needs.
const HAS_SOURCE: f64 = 0.75;
const HAS_TAG: f64 = 0.4;
/// The median bytes a second of a source.
const TYPICAL_RATE: f64 = 6e5;
const SEND_SPEED: f64 = 5e7;
/// A site that no cut fits has its rates halved, up to this many times.
const MOST_HALVINGS: usize = 30;
const CAP: usize = 4;
/// Rounding the budget to so few digits keeps the last bits of the solver's sums out of it.
const BUDGET_DIGITS: i32 = 5;

/// Whether an application has a key that only this family draws sites for.
pub(crate) fn has_fleet_keys(application: &Application) -> bool {
    let mut operators = application.operators().iter();
    application.has_deadlines() || operators.any(|each| each.footprint > 0.0 || !each.needs.is_empty())
}

pub(crate) fn generate(recipe: &Recipe) -> Result<Instance, Error> {
    let application = match &recipe.application {
        Some(application) => application.clone(),
        None => application(&mut Random::new(recipe.seed, Purpose::Application))?,
    };
    let objective = Random::new(recipe.seed, Purpose::Traits).one_of(&[Objective::Compute, Objective::Cost]);
    let fleet =
        Fleet::draw(&application, objective, recipe.sites, &mut Random::new(recipe.seed, Purpose::Sites));
    let (mut problem, options) = fleet.fitted(recipe.family == Family::Capped)?;

    let total = |pick: fn(f64, f64) -> f64| {
        let own = |site: usize| options.at(site).map(|option| option.traffic).reduce(pick);
        (0..recipe.sites).filter_map(own).sum::<f64>()
    };
    // Of a site's options, the cheapest sends most.
    let free = total(f64::max);
    let mut least = total(f64::min);
    if recipe.family == Family::Capped {
        problem = problem.into_builder().max_cuts(CAP).build()?;
        least = traffic_under_the_cap(&problem)?;
    }
    let free = free.max(least);
    let budget = budget_between(free, least, recipe.tightness.unwrap_or(0.5));
    let mut problem = problem.into_builder().bandwidth(budget).build()?;
    if recipe.family == Family::Regional {
        problem = regional::in_regions(problem, &options, recipe)?;
    }
    Ok(Instance {
        problem,
        device_rate: None,
        equilibrium: None,
        binds: free > budget,
        headroom: 0.0,
        replanning: None,
    })
}

/// A link's bandwidth: what its sites send if they are `free` to at a tightness of 0, and the `least` that they can at 1.
pub(crate) fn budget_between(free: f64, least: f64, tightness: f64) -> f64 {
    rounded_up((free - tightness * (free - least)).max(1.0), BUDGET_DIGITS)
}

/// The traffic of some plan that keeps the cap: the smallest cut, and then each time the one that lowers it most.
fn traffic_under_the_cap(problem: &Problem) -> Result<f64, Error> {
    let options = site_options(problem)?;
    let sites = 0..problem.sites().len();
    let sent =
        |site: usize| problem.sent(problem.application().smallest_cut(), &problem.source_rates([site]));
    let mut traffic: Vec<f64> = sites.clone().map(sent).collect();
    for _ in 1..CAP {
        let mut savings = vec![0.0; options.cuts().len()];
        for site in sites.clone() {
            options
                .at(site)
                .for_each(|option| savings[option.cut] += (traffic[site] - option.traffic).max(0.0));
        }
        let best = (0..savings.len()).max_by(|&a, &b| savings[a].total_cmp(&savings[b]));
        for site in sites.clone() {
            options
                .at(site)
                .filter(|option| Some(option.cut) == best)
                .for_each(|option| traffic[site] = traffic[site].min(option.traffic));
        }
    }
    Ok(traffic.iter().sum())
}

/// Three chains of 3, 2 and 2 operators, of which the first two are fused for alerts that have a deadline.
fn application(random: &mut Random) -> Result<Application, Error> {
    let mut operators = Vec::new();
    let mut add = |name: &str, inputs: &[&str], message_size: f64| {
        let operator = Operator::new(name, inputs.iter().copied())
            .selectivity(random.figure(0.1, 0.9))
            .cost(rounded_up(random.log_uniform(4.0, 60.0), 3))
            .speed(rounded_up(random.log_uniform(4e6, 4e7), 3))
            .footprint(random.one_of(&[0.0, 32.0, 128.0]) * MIB)
            .message_size(message_size);
        operators.push(if name == "detect" { operator.needs(["gpu"]) } else { operator });
    };
    add("decode", &["video"], 1e5);
    add("crop", &["decode"], 4e4);
    add("detect", &["crop"], 2e3);
    add("denoise", &["sound"], 5e4);
    add("spectrum", &["denoise"], 8e3);
    add("parse", &["meter"], 300.0);
    add("average", &["parse"], 300.0);
    add("fuse", &["detect", "spectrum"], 500.0);
    let sources = [("video", 2e5), ("sound", 1e5), ("meter", 300.0)]
        .map(|(name, size)| Source::new(name).message_size(size));
    let alerts = Sink::new("alerts", ["fuse"]).deadline(random.figure(0.3, 0.5));
    Application::new(sources, operators, [alerts, Sink::new("store", ["spectrum", "average"])])
}

/// Sites that may not all fit a cut yet.
struct Fleet<'a> {
    application: &'a Application,
    objective: Objective,
    /// For each site in turn, a rate for each source.
    rates: Vec<f64>,
    gateways: Vec<Gateway>,
    /// The lists of tags that sites have.
    tags: [Vec<String>; 2],
}

struct Gateway {
    kind: u8,
    link: u8,
    is_equipped: bool,
    delay: f64,
}

impl<'a> Fleet<'a> {
    fn draw(application: &'a Application, objective: Objective, sites: usize, random: &mut Random) -> Self {
        let mut needed: Vec<String> =
            application.operators().iter().flat_map(|each| each.needs.clone()).collect();
        needed.sort_unstable();
        needed.dedup();
        let mut fleet = Self {
            application,
            objective,
            rates: Vec::new(),
            gateways: Vec::new(),
            tags: [Vec::new(), needed],
        };
        let sources = application.sources().len();
        for _ in 0..sites {
            let surely_there = random.below(sources);
            for source in 0..sources {
                let is_there = random.unit() <= HAS_SOURCE || source == surely_there;
                fleet.rates.push(if is_there { random.log_normal(TYPICAL_RATE, 0.7).ceil() } else { 0.0 });
            }
            let link = random.below(LINKS.len());
            fleet.gateways.push(Gateway {
                kind: random.below(GATEWAYS.len()) as u8,
                link: link as u8,
                is_equipped: random.unit() <= HAS_TAG,
                delay: (LINKS[link].1 * random.between(0.5, 2.0) * 1000.0).round() / 1000.0,
            });
        }
        fleet
    }

    fn problem(&self) -> Result<Problem, Error> {
        let is_billed = self.objective == Objective::Cost;
        let mut sites = Sites::new();
        let mut name = String::new();
        for (gateway, rates) in self.gateways.iter().zip(self.rates.chunks(self.application.sources().len()))
        {
            name.clear();
            let _ = write!(name, "{}", sites.len() + 1);
            let (mebibytes, cores, relative_speed) = GATEWAYS[usize::from(gateway.kind)];
            let (megabits, _, price_per_gb) = LINKS[usize::from(gateway.link)];
            let site = Site::by_source(&name, rates)
                .capacity(mebibytes * MIB)
                .cores(cores)
                .relative_speed(relative_speed)
                .has(&self.tags[usize::from(gateway.is_equipped)])
                .uplink(megabits * MEGABIT)
                .delay(gateway.delay);
            sites.push(if is_billed { site.price_per_gb(price_per_gb) } else { site })?;
        }
        let mut prices = Prices::default();
        if is_billed {
            // A gateway's core is the dearer, so that on a free link only the budget makes it work.
            prices.cloud_core_hour = 0.04;
            prices.site_core_hour = 0.1;
        }
        let builder =
            Problem::builder(self.application.clone(), sites).objective(self.objective).bandwidth(1.0);
        builder.resource(Resource::Both).send_speed(SEND_SPEED).money(prices).build()
    }

    /// The problem, once each site's load is low enough for some cut to fit it, or else for the smallest to.
    fn fitted(mut self, must_fit_the_smallest: bool) -> Result<(Problem, SiteOptions), Error> {
        let sources = self.application.sources().len();
        let smallest =
            Plan::new(vec![self.application.smallest_cut().clone()], self.gateways.iter().map(|_| 0))?;
        for _ in 0..MOST_HALVINGS {
            let problem = self.problem()?;
            let options = site_options(&problem)?;
            let mut is_unfit: Vec<bool> =
                (0..self.gateways.len()).map(|site| options.at(site).len() == 0).collect();
            if must_fit_the_smallest {
                check(&problem, &smallest)?
                    .violations
                    .iter()
                    .filter_map(Violation::unfit_site)
                    .for_each(|site| is_unfit[site] = true);
            }
            let mut is_any_unfit = false;
            for (rates, _) in self.rates.chunks_mut(sources).zip(is_unfit).filter(|(_, is_unfit)| *is_unfit) {
                is_any_unfit = true;
                rates.iter_mut().for_each(|rate| *rate = (*rate / 2.0).floor());
            }
            if !is_any_unfit {
                return Ok((problem, options));
            }
        }
        Err(Error::invalid("no cut of the application fits these gateways"))
    }
}
