//! Builds a small fleet whose sites differ, perhaps in regions or under a cap, solves it, and compares with brute force.
#![no_main]

#[path = "../../solver/tests/support/fleet_reference.rs"]
mod fleet_reference;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../solver/tests/support/reference.rs"]
mod reference;
#[path = "../../solver/tests/support/regions_reference.rs"]
mod regions_reference;

use fogcut_fuzz::{every_algorithm_respects, figure, respects};
use fogcut_solver::{Algorithm, Region, Sink, Site, Sites, Source};
use fogcut_solver::{Application, Input, Objective, Operator, Previous, Prices, Problem, Resource};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const SOURCES: usize = 2;
const REGIONS: [&str; 3] = ["a", "b", "c"];
/// Brute force tries every set of cuts under a cap.
const MOST_CAPPED_CUTS: usize = 10;

fn positive(input: &mut Unstructured) -> Result<f64> {
    Ok(0.1 + figure(input)?)
}

fn maybe(input: &mut Unstructured) -> Result<Option<f64>> {
    Ok(Some(positive(input)?).filter(|_| input.arbitrary().unwrap_or(false)))
}

fn tags(input: &mut Unstructured) -> Result<Vec<String>> {
    Ok(Vec::from_iter(input.ratio(1, 3)?.then(|| "gpu".to_owned())))
}

fn application(input: &mut Unstructured) -> Result<Option<Application>> {
    let mut names: Vec<String> = (0..SOURCES).map(|index| format!("in{index}")).collect();
    let sources = names
        .iter()
        .map(|name| Ok(Source::new(name).message_size(positive(input)?)))
        .collect::<Result<Vec<_>>>()?;
    let mut operators = Vec::new();
    for index in 0..input.int_in_range(1..=5)? {
        let mut edge =
            || Ok(Input::from((input.choose(&names)?.as_str(), *input.choose(&[1.0, 0.5, 0.3, 0.0])?)));
        let edges = [edge()?, edge()?];
        let kind = input.int_in_range(0..=15)?;
        let mut operator = Operator::new(format!("o{index}"), edges.into_iter().take(1 + kind % 2))
            .replicable(kind != 14)
            .pinned(kind == 15)
            .selectivity(figure(input)? / 4.0)
            .cost(figure(input)?)
            .speed(positive(input)?)
            .footprint(figure(input)?)
            .needs(tags(input)?);
        operator.message_size = maybe(input)?;
        operator.send_time = maybe(input)?.unwrap_or(0.0);
        operators.push(operator);
        names.push(format!("o{index}"));
    }
    let unread = names
        .iter()
        .filter(|name| operators.iter().flat_map(|each| &each.inputs).all(|edge| edge.from != **name));
    let mut sinks = [
        Sink::new("out", unread.cloned()),
        Sink::new("tap", [input.choose(&names)?.clone()]).local(input.ratio(1, 4)?),
    ];
    for sink in &mut sinks {
        sink.deadline = maybe(input)?.map(|seconds| 10.0 * seconds);
    }
    Ok(Application::new(sources, operators, sinks).ok())
}

fn problem(input: &mut Unstructured) -> Result<Option<Problem>> {
    let Some(application) = application(input)? else { return Ok(None) };
    let mut sites = Sites::new();
    let has_delays: bool = input.arbitrary()?;
    let regions = &REGIONS[..*input.choose(&[0, 0, 1, 2, 3])?];
    for index in 0..input.int_in_range(1..=6)? {
        let name = index.to_string();
        let rates: [f64; SOURCES] = [figure(input)?, figure(input)?];
        let has = tags(input)?;
        let site =
            if input.ratio(1, 5)? { Site::new(&name, rates[0]) } else { Site::by_source(&name, &rates) };
        let mut site = site.capacity(20.0 * figure(input)?).cores(20.0 * figure(input)?).has(&has);
        site.relative_speed = maybe(input)?;
        site.uplink = maybe(input)?.map(|rate| 4.0 * rate);
        site.price_per_gb = maybe(input)?.map(|price| 1e5 * price);
        site.delay = has_delays.then_some(positive(input)?);
        site.region = regions.get(input.int_in_range(0..=regions.len())?).copied();
        sites.push(site).unwrap();
    }
    let mut prices = Prices::default();
    prices.cloud_core_hour = figure(input)?;
    prices.site_core_hour = figure(input)?;
    let load: f64 = sites.rates().iter().sum();
    let mut links = Vec::new();
    for (index, &name) in regions.iter().enumerate() {
        let mut region = Region::new(name, 0.125 + load * f64::from(input.int_in_range(0..=32_u8)?) / 32.0);
        region.parent = regions[..index].get(input.int_in_range(0..=index)?).map(|&parent| parent.to_owned());
        links.push(region);
    }
    let builder = Problem::builder(application, sites)
        .regions(links)
        .bandwidth(0.125 + load * f64::from(input.int_in_range(0..=64_u8)?) / 32.0)
        .objective(*input.choose(Objective::ALL)?)
        .resource(*input.choose(Resource::ALL)?)
        .send_speed(maybe(input)?)
        .engine_delay(maybe(input)?.unwrap_or(0.0))
        .send_once(input.arbitrary()?)
        .headroom(*input.choose(&[0.0, 0.25])?)
        .money(prices);
    let mut problem = builder.build().unwrap();
    let legal = fleet_reference::legal_cuts(&problem);
    if legal.len() <= MOST_CAPPED_CUTS && input.ratio(1, 3)? {
        problem = problem.into_builder().max_cuts(input.int_in_range(1..=3_usize)?).build().unwrap();
    }
    if !input.arbitrary()? {
        return Ok(Some(problem));
    }
    let mut previous = Previous::new(problem.sites().len());
    for site in 0..problem.sites().len() {
        previous.set(Some(input.choose(&legal)?.clone()), [site]);
    }
    Ok(problem.with_previous(previous, figure(input)? / 10.0).ok())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Some(problem)) = problem(&mut Unstructured::new(bytes)) else { return };
    if problem.max_cuts().is_some() {
        respects(Algorithm::Exact, &problem, regions_reference::capped_optimum(&problem));
    } else if problem.regions().is_empty() {
        every_algorithm_respects(&problem, fleet_reference::optimum(&problem));
    } else {
        respects(Algorithm::Exact, &problem, regions_reference::optimum(&problem));
    }
});
