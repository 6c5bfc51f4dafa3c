//! Random problems with the keys for unequal fleets.

use fogcut_solver::{Application, Objective, Previous, Prices, Problem, Resource, Site, Sites};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::fleet_reference::{At, Choice, choices, legal_cuts};
use super::{Draw, draws};

/// A plain problem's graph, and a seed for all the rest.
#[derive(Clone, Debug)]
pub struct FleetDraw {
    plain: Draw,
    seed: u64,
    /// Whether each site's limits are raised until some cut fits it.
    pub is_fitted: bool,
}

pub fn fleet_draws(
    most_operators: usize,
    sites: std::ops::RangeInclusive<usize>,
) -> impl Strategy<Value = FleetDraw> {
    (draws(most_operators, sites), 1..=3_usize, any::<u64>()).prop_map(|(plain, sources, seed)| FleetDraw {
        plain: Draw { sources, ..plain },
        seed,
        is_fitted: true,
    })
}

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.next_u32()) / f64::from(u32::MAX)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    fn maybe(&mut self, probability: f64, low: f64, high: f64) -> Option<f64> {
        let value = self.between(low, high);
        self.chance(probability).then_some(value)
    }

    pub fn one_of<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.0.next_u32() as usize % all.len()].clone()
    }
}

impl FleetDraw {
    /// The problem, with limits that are near what the cuts use, and a budget that is likely to bind.
    pub fn problem(&self) -> Problem {
        let dice = &mut Dice::new(self.seed);
        let mut prices = Prices::default();
        prices.price_per_gb = dice.between(0.0, 2e5);
        prices.cloud_core_hour = dice.maybe(0.8, 0.0, 2.0).unwrap_or(0.0);
        prices.site_core_hour = dice.maybe(0.9, 0.0, 3.0).unwrap_or(0.0);
        let unlimited = Problem::builder(self.application(dice), self.unlimited_sites(dice))
            .objective(dice.one_of(&[
                Objective::Ru,
                Objective::Compute,
                Objective::Cost,
                Objective::Cost,
                self.plain.objective,
            ]))
            .resource(dice.one_of(&[
                Resource::Both,
                Resource::Both,
                Resource::Both,
                Resource::Memory,
                Resource::Cpu,
            ]))
            .compute_weight(self.plain.compute_weight)
            .send_speed(dice.maybe(0.5, 10.0, 100.0))
            .send_once(dice.chance(0.4))
            .engine_delay(dice.maybe(0.3, 0.0, 5.0).unwrap_or(0.0))
            .headroom(dice.maybe(0.3, 0.0, 0.3).unwrap_or(0.0))
            .money(prices)
            .bandwidth(100.0);
        let problem = self.with_deadlines(self.with_limits(unlimited.build().unwrap(), dice), dice);
        self.with_budget(if dice.chance(0.3) { with_previous(problem, dice) } else { problem })
    }

    fn application(&self, dice: &mut Dice) -> Application {
        let plain = self.plain.application();
        let mut sources = plain.sources().to_vec();
        sources.iter_mut().for_each(|source| source.message_size = Some(dice.between(0.5, 8.0)));
        let timed = dice.one_of(&[0.0, 0.0, 0.8]);
        sources.iter_mut().for_each(|source| source.send_time = dice.maybe(timed, 0.0, 0.5).unwrap_or(0.0));
        let mut operators = plain.operators().to_vec();
        for (index, operator) in operators.iter_mut().enumerate() {
            operator.send_time = dice.maybe(timed, 0.0, 0.5).unwrap_or(0.0);
            operator.footprint = dice.maybe(0.4, 0.0, 40.0).unwrap_or(0.0);
            operator.message_size = dice.maybe(0.5, 0.1, 8.0);
            if dice.chance(0.25) && !(self.is_fitted && plain.smallest_cut().contains(index)) {
                operator.needs = dice.one_of(&tag_lists()[1..]);
            }
        }
        Application::new(sources, operators, plain.sinks().to_vec()).unwrap()
    }

    fn unlimited_sites(&self, dice: &mut Dice) -> Sites {
        let mut sites = Sites::new();
        for (index, draw) in self.plain.sites.iter().enumerate() {
            let name = format!("s{index}");
            let rates: Vec<f64> =
                (0..self.plain.sources).map(|_| dice.maybe(0.8, 0.5, 30.0).unwrap_or(0.0)).collect();
            let tags = dice.one_of(&tag_lists());
            let site =
                if dice.chance(0.8) { Site::by_source(&name, &rates) } else { Site::new(&name, draw.rate) };
            let mut site = site.capacity(1e9).cores(1e9).has(&tags);
            site.relative_speed = dice.maybe(0.7, 0.25, 2.0);
            site.price_per_gb = dice.maybe(0.5, 0.0, 4e5);
            site.delay = self.plain.delays.then_some(20.0 * draw.delay);
            sites.push(site).unwrap();
        }
        sites
    }

    /// Sets each limit between what one cut that the site can run needs and what any cut does.
    fn with_limits(&self, problem: Problem, dice: &mut Dice) -> Problem {
        let cuts = legal_cuts(&problem);
        let rise = 1.0 + problem.headroom();
        let mut sites = Sites::new();
        for (index, mut site) in problem.sites().iter().enumerate() {
            let all: Vec<At> = cuts.iter().map(|cut| At::new(&problem, index, cut)).collect();
            let runnable: Vec<&At> =
                all.iter().filter(|at| !self.is_fitted || at.broken().is_empty()).collect();
            // A cut that needs little leaves more of the others to be ruled out.
            let few = [(); 3].map(|()| dice.one_of(&runnable));
            let need = dice.one_of(&[At::memory, At::cpu, At::traffic]);
            let safe = few.into_iter().min_by_key(|at| need(at).abs().to_bits()).unwrap();
            let mut limit = |used: &dyn Fn(&At) -> f64| {
                let most = all.iter().map(used).fold(0.0, f64::max);
                let least = if self.is_fitted { 1.02 * used(safe) } else { 0.7 * used(safe) };
                let spare = dice.between(0.0, 1.1).powi(2);
                rise * (least + spare * (1.3 * most - least))
            };
            site.capacity = Some(limit(&|at| at.memory()));
            site.cores = Some(limit(&|at| at.cpu()) / site.relative_speed.unwrap_or(1.0));
            site.uplink = Some(limit(&|at| at.traffic()) + 1e-3).filter(|_| dice.chance(0.75));
            sites.push(site).unwrap();
        }
        problem.into_builder().sites(sites).build().unwrap()
    }

    /// Gives some sinks deadlines that are a little past the slowest response of each site's quickest cut.
    fn with_deadlines(&self, problem: Problem, dice: &mut Dice) -> Problem {
        let application = problem.application();
        let with = |deadlines: &[Option<f64>]| {
            let mut sinks = application.sinks().to_vec();
            sinks.iter_mut().zip(deadlines).for_each(|(sink, deadline)| sink.deadline = *deadline);
            let graph =
                Application::new(application.sources().to_vec(), application.operators().to_vec(), sinks);
            like(&problem, graph.unwrap(), problem.sites().clone())
        };
        let mut deadlines: Vec<Option<f64>> =
            application.sinks().iter().map(|_| dice.chance(0.45).then_some(1e9)).collect();
        let loose = with(&deadlines);
        let risen = loose
            .clone()
            .with_rates(loose.sites().rates().iter().map(|rate| rate * (1.0 + loose.headroom())).collect())
            .unwrap();
        let cuts = legal_cuts(&loose);
        let mut slowest = vec![1e-3_f64; application.sinks().len()];
        for site in 0..loose.sites().len() {
            let fitting = cuts.iter().filter(|cut| At::new(&loose, site, cut).broken().is_empty());
            let total =
                |responses: &Vec<(f64, f64)>| responses.iter().map(|each| each.0).sum::<f64>().to_bits();
            let quickest = fitting.map(|cut| At::new(&risen, site, cut).responses()).min_by_key(total);
            slowest
                .iter_mut()
                .zip(quickest.unwrap_or_default())
                .for_each(|(slowest, (own, _))| *slowest = slowest.max(own));
        }
        let least = if self.is_fitted { 1.001 } else { 0.5 };
        deadlines
            .iter_mut()
            .flatten()
            .zip(slowest)
            .for_each(|(deadline, slowest)| *deadline = slowest * dice.between(least, 1.6));
        with(&deadlines)
    }

    fn with_budget(&self, problem: Problem) -> Problem {
        let all = choices(&problem);
        let total = |key: fn(&&Choice) -> u64| -> f64 {
            let best = |choices: &Vec<Choice>| {
                choices.iter().filter(|each| each.broken.is_empty()).min_by_key(key).map(|each| each.traffic)
            };
            all.iter().filter_map(best).sum()
        };
        let least = total(|choice| choice.traffic.abs().to_bits());
        let free = total(|choice| choice.cost.abs().to_bits());
        let budget = (least + self.plain.tightness * (free - least)).max(1e-3) * (1.0 + problem.headroom());
        // The weight keeps the price of traffic as it was.
        problem.into_builder().bandwidth(budget).network_weight(budget / 100.0).build().unwrap()
    }
}

fn tag_lists() -> [Vec<String>; 4] {
    [&[][..], &["gpu"], &["Tpu"], &["GPU", "tpu"]].map(|tags| tags.iter().map(|&tag| tag.into()).collect())
}

fn with_previous(problem: Problem, dice: &mut Dice) -> Problem {
    let cuts = legal_cuts(&problem);
    let mut previous = Previous::new(problem.sites().len());
    for site in 0..problem.sites().len() {
        let cut = Some(dice.one_of(&cuts)).filter(|_| dice.chance(0.9));
        previous.set(cut, dice.chance(0.9).then_some(site));
    }
    let typical = At::new(&problem, 0, &cuts[0]).objective().clamp(0.01, 1e6);
    problem.with_previous(previous, dice.maybe(0.8, 0.0, 0.3 * typical).unwrap_or(0.0)).unwrap()
}

/// A problem with another's settings, and no previous plan.
pub fn like(problem: &Problem, application: Application, sites: Sites) -> Problem {
    let builder = Problem::builder(application, sites)
        .objective(problem.objective())
        .resource(problem.resource())
        .compute_weight(problem.compute_weight())
        .network_weight(problem.network_weight())
        .send_speed(problem.send_speed())
        .send_once(problem.send_once())
        .engine_delay(problem.engine_delay())
        .headroom(problem.headroom())
        .money(problem.money())
        .regions(problem.regions().to_vec())
        .bandwidth(problem.bandwidth());
    builder.build().unwrap()
}
