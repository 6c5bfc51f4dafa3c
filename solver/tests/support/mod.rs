//! Random problems that shrink, and small helpers.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod fleet;
pub mod fleet_reference;
pub mod reference;
pub mod regions;
pub mod regions_reference;

use std::cell::Cell;

use fogcut_solver::{Algorithm, Application, Input, Objective, Operator, Outcome, Problem, Resource};
use fogcut_solver::{Settings, Sink, Site, Sites, Source, solve};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Runs a seeded property test. `test` says whether a case was of the interesting kind, and at least
/// `share` of them must be.
pub fn holds<S: Strategy>(cases: u32, share: f64, strategy: S, test: impl Fn(S::Value) -> bool) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(2021), failure_persistence: None, ..Config::default() };
    let interesting = Cell::new(0);
    let result = TestRunner::new(config).run(&strategy, |value| {
        interesting.set(interesting.get() + u32::from(test(value)));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(
        f64::from(interesting.get()) >= share * f64::from(cases),
        "only {interesting:?} of {cases} cases count"
    );
}

#[derive(Clone, Debug)]
pub struct OperatorDraw {
    inputs: Vec<(usize, u32)>,
    selectivity: u32,
    cost: u32,
    window: u32,
    /// 0 is not replicable, 1 is pinned, 2 feeds a local sink, and 3 feeds an extra sink in the cloud.
    kind: u32,
}

#[derive(Clone, Debug)]
pub struct SiteDraw {
    pub rate: f64,
    pub capacity: f64,
    pub uplink: Option<f64>,
    pub delay: f64,
}

/// A problem in the numbers that it was drawn from.
#[derive(Clone, Debug)]
pub struct Draw {
    pub sources: usize,
    pub operators: Vec<OperatorDraw>,
    pub sites: Vec<SiteDraw>,
    pub delays: bool,
    pub cpu: bool,
    pub objective: Objective,
    pub compute_weight: f64,
    pub tightness: f64,
}

pub fn draws(most_operators: usize, sites: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Draw> {
    let operator = (vec((0..3_usize, 1..=4_u32), 1..=2), 0..24_u32, 0..30_u32, 1..3_u32, 0..24_u32).prop_map(
        |(inputs, selectivity, cost, window, kind)| OperatorDraw { inputs, selectivity, cost, window, kind },
    );
    let rate = prop_oneof![1 => Just(0.0), 10 => (1..40_u32).prop_map(f64::from), 10 => 0.5..40.0];
    let capacity = prop_oneof![1 => Just(0.0), 20 => Just(400.0), 20 => 30.0..900.0];
    let site = (rate, capacity, proptest::option::weighted(0.1, 10.0..60.0), 0.01..0.1)
        .prop_map(|(rate, capacity, uplink, delay)| SiteDraw { rate, capacity, uplink, delay });
    let objective =
        prop_oneof![6 => Just(Objective::Ru), 3 => Just(Objective::Compute), 1 => Just(Objective::Traffic)];
    let tightness = prop_oneof![1 => Just(0.0), 12 => -0.05..1.1];
    (
        1..3_usize,
        vec(operator, 1..=most_operators),
        vec(site, sites),
        any::<[bool; 3]>(),
        objective,
        5.0..200.0,
        tightness,
    )
        .prop_map(|(sources, operators, sites, flags, objective, compute_weight, tightness)| Draw {
            sources,
            operators,
            sites,
            delays: flags[0],
            cpu: flags[1] && flags[2],
            objective,
            compute_weight,
            tightness,
        })
}

impl Draw {
    pub fn application(&self) -> Application {
        let mut names: Vec<String> = (0..self.sources).map(|index| format!("in{index}")).collect();
        let sources: Vec<_> = names.iter().map(Source::new).collect();
        let (mut operators, mut sinks, mut barred) = (Vec::<Operator>::new(), Vec::new(), Vec::new());
        for (index, draw) in self.operators.iter().enumerate() {
            let input = |&(back, share): &(usize, u32)| {
                Input::from((names[names.len() - 1 - back % names.len()].as_str(), f64::from(share) / 4.0))
            };
            let name = format!("o{index}");
            let inputs: Vec<Input> = draw.inputs.iter().map(input).collect();
            let free = draw.kind != 0 && inputs.iter().all(|input| !barred.contains(&input.from));
            match draw.kind {
                _ if !free => barred.push(name.clone()),
                2 | 3 => sinks.push(Sink::new(format!("tap{index}"), [name.as_str()]).local(draw.kind == 2)),
                _ => {}
            }
            let operator = Operator::new(&name, inputs).selectivity(f64::from(draw.selectivity) / 20.0);
            let operator = operator.cost(f64::from(draw.cost) / 10.0).speed(10.0 / f64::from(draw.cost + 1));
            operators.push(
                operator.window(draw.window.into()).replicable(draw.kind != 0).pinned(draw.kind == 1 && free),
            );
            names.push(name);
        }
        let unread =
            |name: &&String| operators.iter().flat_map(|o| &o.inputs).all(|input| input.from != **name);
        sinks.push(Sink::new("out", names.iter().filter(unread).map(String::as_str)));
        // Listed downstream first, so that nothing can rely on the order.
        Application::new(sources, operators.into_iter().rev(), sinks).unwrap()
    }

    /// The problem, with its budget at `tightness` between the least traffic and that of the free optimum.
    pub fn problem(&self) -> Problem {
        let mut problem = self.with_budget(1.0, 1e9);
        let total = |problem: &Problem, key: fn(&(f64, f64)) -> (f64, f64)| -> f64 {
            let best = |options: &Vec<(f64, f64)>| {
                options
                    .iter()
                    .min_by(|a, b| key(a).partial_cmp(&key(b)).unwrap())
                    .map_or(0.0, |option| option.1)
            };
            reference::site_options(problem).iter().map(best).sum()
        };
        let least = total(&problem, |option| (option.1, option.0));
        // The budget is in the objective too, so the free optimum moves with it.
        for _ in 0..3 {
            let free = total(&problem, |option| *option);
            problem = self.with_budget(1.0, (least + self.tightness * (free - least)).max(1e-3));
        }
        problem
    }

    /// The problem with every size multiplied by `scale`.
    pub fn with_budget(&self, scale: f64, budget: f64) -> Problem {
        let mut sites = Sites::new();
        for (index, draw) in self.sites.iter().enumerate() {
            let name = format!("s{index}");
            let mut site = Site::new(&name, draw.rate * scale)
                .capacity(draw.capacity * scale)
                .cores(draw.capacity * scale);
            site.uplink = draw.uplink.map(|uplink| uplink * scale);
            site.delay = self.delays.then_some(draw.delay);
            sites.push(site).unwrap();
        }
        let builder =
            Problem::builder(self.application(), sites).bandwidth(budget * scale).objective(self.objective);
        let builder = if self.cpu { builder.resource(Resource::Cpu).send_speed(4.0) } else { builder };
        builder.compute_weight(self.compute_weight).build().unwrap()
    }
}

pub fn run(problem: &Problem, algorithm: Algorithm) -> Outcome {
    solve(problem, &Settings::from(algorithm)).unwrap()
}

pub fn objective(outcome: &Outcome) -> Option<f64> {
    outcome.solution.as_ref().map(|solution| solution.figures.objective_value)
}

pub fn binds(outcome: &Outcome) -> bool {
    outcome.solution.as_ref().is_some_and(|solution| solution.price.is_some_and(|price| price > 0.0))
}

#[track_caller]
pub fn assert_at_most(a: f64, b: f64) {
    assert!(a <= b + 1e-11 * b.abs(), "{a} is above {b}");
}

#[track_caller]
pub fn assert_close(a: Option<f64>, b: Option<f64>, relative: f64) {
    let close = a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() <= relative * a.abs().max(b.abs()));
    assert!(close, "{a:?} is not {b:?}");
}

/// The five operators of the SOO paper's Table I.
pub fn paper_application() -> Application {
    let figures = [(0.8, 1.5), (1.2, 1.6), (0.7, 1.7), (1.4, 1.8), (0.9, 1.9)];
    let operator = |(index, (selectivity, cost)): (usize, (f64, f64))| {
        Operator::new(format!("o{}", index + 1), [format!("o{index}")]).selectivity(selectivity).cost(cost)
    };
    Application::new(
        [Source::new("o0")],
        figures.into_iter().enumerate().map(operator),
        [Sink::new("out", ["o5"])],
    )
    .unwrap()
}

/// The paper's worst case: sites of 256 MiB with these devices, and a budget of 3.125 KiB/s for each device.
pub fn paper_problem(devices: &[f64]) -> Problem {
    let mut sites = Sites::new();
    for (index, count) in devices.iter().enumerate() {
        sites.push(Site::new(&index.to_string(), count * 4096.0).capacity(268_435_456.0)).unwrap();
    }
    Problem::builder(paper_application(), sites)
        .bandwidth(devices.iter().sum::<f64>() * 3200.0)
        .build()
        .unwrap()
}
