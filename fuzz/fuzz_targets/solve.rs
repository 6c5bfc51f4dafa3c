//! Builds a small problem, solves it, and compares with brute force.
#![no_main]

#[path = "../../solver/tests/support/reference.rs"]
mod reference;

use fogcut_fuzz::{every_algorithm_respects, figure};
use fogcut_solver::{Application, Input, Objective, Operator, Previous, Problem, Resource};
use fogcut_solver::{Sink, Site, Sites, Source};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

fn problem(input: &mut Unstructured) -> Result<Option<Problem>> {
    let (mut names, mut operators) = (vec!["in".to_owned()], Vec::new());
    for index in 0..input.int_in_range(1..=6)? {
        let mut edge = || Ok(Input::from((input.choose(&names)?.as_str(), *input.choose(&[1.0, 0.5, 0.3])?)));
        let (edges, kind) = ([edge()?, edge()?], input.int_in_range(0..=15)?);
        let operator = Operator::new(format!("o{index}"), edges.into_iter().take(1 + kind % 2))
            .replicable(kind != 14)
            .pinned(kind == 15);
        operators.push(
            operator.selectivity(figure(input)? / 4.0).cost(figure(input)?).speed(0.1 + figure(input)?),
        );
        names.push(format!("o{index}"));
    }
    let unread =
        names.iter().filter(|name| operators.iter().flat_map(|o| &o.inputs).all(|edge| edge.from != **name));
    let sink = Sink::new("out", unread.cloned());
    let Ok(application) = Application::new([Source::new("in")], operators, [sink]) else { return Ok(None) };

    let (mut sites, has_delays, mut load) = (Sites::new(), input.arbitrary::<bool>()?, 0.0);
    for index in 0..input.int_in_range(1..=7)? {
        let (name, capacity) = (index.to_string(), 20.0 * figure(input)?);
        let mut site = Site::new(&name, figure(input)?).capacity(capacity).cores(capacity);
        site.uplink = input.ratio(1, 6)?.then_some(0.1 + figure(input)?);
        site.delay = has_delays.then_some(0.1 + figure(input)?);
        load += site.rate;
        sites.push(site).unwrap();
    }
    let builder = Problem::builder(application, sites)
        .bandwidth(0.125 + load * f64::from(input.int_in_range(0..=64_u8)?) / 32.0)
        .objective(*input.choose(&[Objective::Ru, Objective::Compute, Objective::Traffic])?)
        .resource(*input.choose(&[Resource::Memory, Resource::Cpu])?)
        .send_speed(input.ratio(1, 2)?.then_some(4.0))
        .compute_weight(10.0 * figure(input)?)
        .network_weight(figure(input)?);
    let problem = builder.build().unwrap();
    if !input.arbitrary()? {
        return Ok(Some(problem));
    }
    let (legal, mut previous) = (reference::legal_cuts(&problem), Previous::new(problem.sites().len()));
    for site in 0..problem.sites().len() {
        previous.set(Some(input.choose(&legal)?.0.clone()), [site]);
    }
    Ok(problem.with_previous(previous, figure(input)? / 10.0).ok())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Some(problem)) = problem(&mut Unstructured::new(bytes)) else { return };
    every_algorithm_respects(&problem, reference::optimum(&problem));
});
