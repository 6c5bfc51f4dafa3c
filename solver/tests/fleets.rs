//! Fleets whose sites differ, against the model as the manual states it.

mod support;

use std::cell::RefCell;
use std::collections::BTreeMap;

use fogcut_formats::certificate::{self, Claimed};
use fogcut_solver::Certificate;
use fogcut_solver::probe::FullPass;
use fogcut_solver::throughput::{Deployment, Model};
use fogcut_solver::{
    Algorithm, Application, Cut, ErrorKind, Hardware, Objective, Operator, Plan, Problem, Remedy, Replanner,
    Resource, Settings, Sink, Site, SiteMeter, Sites, Source, Status, certified_bound, check, frontier,
    site_options, solve, upgrade,
};
use proptest::prelude::*;
use support::fleet::{FleetDraw, fleet_draws, like};
use support::fleet_reference::{self as model, At, Rule};
use support::{assert_at_most, assert_close, binds, holds, objective, run};

#[test]
fn exact_finds_the_optimum_and_every_kind_of_limit_binds() {
    const CASES: u32 = 2500;
    let binding = RefCell::new(BTreeMap::new());
    holds(CASES, 0.3, fleet_draws(7, 3..=10), |draw| {
        let problem = draw.problem();
        let choices = model::choices(&problem);
        let optimum = model::optimum_without(&problem, &choices, None);
        let outcome = run(&problem, Algorithm::Exact);
        assert_close(objective(&outcome), optimum, 1e-9);
        assert_eq!(outcome.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
        let Some((solution, optimum)) = outcome.solution.as_ref().zip(optimum) else { return false };
        assert_at_most(certified_bound(&problem, solution.price.unwrap()).unwrap(), optimum);
        for rule in Rule::ALL {
            let is_binding =
                model::optimum_without(&problem, &choices, Some(rule)).unwrap() < optimum * (1.0 - 1e-9);
            *binding.borrow_mut().entry(rule).or_insert(0) += u32::from(is_binding);
        }
        binds(&outcome)
    });
    assert!(binding.borrow().values().all(|&cases| cases >= CASES / 15), "{binding:?}");
}

#[test]
fn the_checker_measures_any_plan_as_the_model_does() {
    holds(600, 0.4, (fleet_draws(6, 1..=5), any::<[u8; 5]>()), |(draw, picks)| {
        let problem = draw.problem();
        let cuts = model::legal_cuts(&problem);
        let choices = picks.iter().take(problem.sites().len()).map(|&pick| usize::from(pick) % cuts.len());
        let plan = Plan::new(cuts.clone(), choices).unwrap();
        let meter = SiteMeter::new(&problem, &plan).unwrap();
        let report = check(&problem, &plan).unwrap();
        for site in 0..plan.site_count() {
            let at = At::new(&problem, site, plan.cut(site));
            let usage = meter.usage(site);
            let figures = [
                (usage.memory, at.memory()),
                (usage.cpu, at.cpu()),
                (usage.traffic, at.traffic()),
                (meter.cost(site).unwrap(), at.bill()),
            ];
            let responses =
                meter.responses(site).into_iter().zip(at.responses().into_iter().map(|each| each.0));
            for (found, expected) in
                figures.into_iter().chain(responses).filter(|(found, expected)| found != expected)
            {
                assert_close(Some(found), Some(expected), 1e-9);
            }
            let is_unfit = report.violations.iter().any(|violation| violation.unfit_site() == Some(site));
            assert_eq!(is_unfit, !at.broken().is_empty());
        }
        !report.violations.is_empty()
    });
}

#[test]
fn the_heuristics_give_legal_plans_from_each_site_s_own_options() {
    holds(600, 0.25, fleet_draws(6, 2..=9), |draw| {
        let problem = draw.problem();
        let Some(optimum) = model::optimum(&problem) else { return false };
        for algorithm in [Algorithm::Soo, Algorithm::SooKnapsack, Algorithm::MinCut, Algorithm::Rcs] {
            let solution =
                run(&problem, algorithm).solution.unwrap_or_else(|| panic!("{algorithm:?} has no plan"));
            assert_at_most(optimum * (1.0 - 1e-9), solution.figures.objective_value);
            assert_at_most(solution.lower_bound.unwrap_or(0.0), optimum);
        }
        let lightest = |choices: &Vec<model::Choice>| {
            choices
                .iter()
                .filter(|each| each.broken.is_empty())
                .map(|each| each.traffic)
                .fold(f64::INFINITY, f64::min)
        };
        let least: f64 = model::choices(&problem).iter().map(lightest).sum();
        assert_close(
            run(&problem, Algorithm::MinCut).solution.map(|solution| solution.figures.traffic),
            Some(least),
            1e-9,
        );
        binds(&run(&problem, Algorithm::SooKnapsack))
    });
}

/// The problem for some of another's sites, each as often as it is listed.
fn of_sites(problem: &Problem, listed: impl Iterator<Item = usize>) -> Problem {
    let mut sites = Sites::new();
    for (index, original) in listed.enumerate() {
        let name = index.to_string();
        let mut site = problem.sites().at(original);
        site.name = &name;
        sites.push(site).unwrap();
    }
    like(problem, problem.application().clone(), sites)
}

#[test]
fn a_site_has_the_same_options_alone_as_among_many_of_its_kind() {
    holds(600, 0.2, fleet_draws(8, 1..=1), |draw| {
        let problem = draw.problem();
        let is_billed = problem.objective() == Objective::Cost;
        let objective = if is_billed { Objective::Cost } else { Objective::Compute };
        let problem = problem.into_builder().objective(objective).build().unwrap();
        let [alone, among_many] = [1, 9].map(|copies| {
            let options = site_options(&of_sites(&problem, std::iter::repeat_n(0, copies))).unwrap();
            let scale = if is_billed { 1.0 } else { copies as f64 };
            options.at(0).map(|each| (each.cost * scale, each.traffic)).collect::<Vec<_>>()
        });
        for (one, other) in [(&alone, &among_many), (&among_many, &alone)] {
            let is_as_good =
                |a: &(f64, f64), b: &(f64, f64)| a.0 <= b.0 * (1.0 + 1e-12) && a.1 <= b.1 * (1.0 + 1e-12);
            assert!(
                one.iter().all(|wanted| other.iter().any(|found| is_as_good(found, wanted))),
                "{one:?} {other:?}"
            );
        }
        alone.len() > 1
    });
}

#[test]
fn no_site_runs_an_idle_operator_that_it_need_not() {
    holds(800, 0.2, fleet_draws(7, 1..=9), |draw| {
        let problem = draw.problem();
        let problem = of_sites(&problem, 0..problem.sites().len());
        let Some(solution) = run(&problem, Algorithm::Exact).solution.filter(|_| !problem.is_plain()) else {
            return false;
        };
        let legal = model::legal_cuts(&problem);
        let mut could_have = false;
        for site in 0..problem.sites().len() {
            let flows = problem.application().flows(&problem.source_rates([site]));
            let cut = solution.plan.cut(site);
            for idle in
                (0..problem.application().operators().len()).filter(|&operator| flows.load(operator) == 0.0)
            {
                let without: Cut = cut.operators().filter(|&operator| operator != idle).collect();
                assert!(!(cut.contains(idle) && legal.contains(&without)), "site {site} runs {idle}");
                could_have |= !cut.contains(idle) && legal.contains(&cut.operators().chain([idle]).collect());
            }
        }
        could_have
    });
}

/// The problem for one site alone, once a remedy has been multiplied by a factor and applied.
fn remedied(problem: &Problem, index: usize, remedy: &Remedy, factor: f64) -> Problem {
    let mut site = problem.sites().at(index);
    let mut sinks = problem.application().sinks().to_vec();
    let mut tags = site.has.to_vec();
    match remedy {
        Remedy::Memory(bytes) => site.capacity = Some(bytes * factor),
        Remedy::Cores(cores) => site.cores = Some(cores * factor),
        Remedy::Uplink(rate) => site.uplink = Some(rate * factor),
        Remedy::Hardware(more) => tags.extend(more.iter().skip(usize::from(factor < 1.0)).cloned()),
        Remedy::Deadline { sink, seconds, .. } => sinks[*sink].deadline = Some(seconds * factor),
        new => panic!("{new:?} is not tested"),
    }
    let application = problem.application();
    let application =
        Application::new(application.sources().to_vec(), application.operators().to_vec(), sinks);
    like(problem, application.unwrap(), Sites::from_list([site.has(&tags)]).unwrap())
}

fn unfitted(most_operators: usize, sites: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Problem> {
    fleet_draws(most_operators, sites).prop_map(|mut draw: FleetDraw| {
        draw.is_fitted = false;
        draw.problem()
    })
}

fn has_fitting_cut(choices: &[model::Choice]) -> bool {
    choices.iter().any(|choice| choice.broken.is_empty())
}

#[test]
fn every_unfit_site_is_listed_with_the_least_that_would_do() {
    let kinds = RefCell::new(std::collections::HashSet::new());
    holds(700, 0.3, unfitted(5, 1..=6), |problem| {
        let choices = model::choices(&problem);
        let expected: Vec<usize> =
            (0..choices.len()).filter(|&site| !has_fitting_cut(&choices[site])).collect();
        let found = run(&problem, Algorithm::Exact).infeasibility.map_or(Vec::new(), |why| why.sites);
        assert_eq!(found.iter().map(|unfit| unfit.site).collect::<Vec<_>>(), expected);
        for unfit in &found {
            for remedy in &unfit.remedies {
                let fits = |factor| {
                    has_fitting_cut(&model::choices(&remedied(&problem, unfit.site, remedy, factor))[0])
                };
                assert!(fits(1.0 + 1e-9), "{remedy:?} does not do");
                let is_least = match remedy {
                    Remedy::Memory(_) | Remedy::Cores(_) | Remedy::Uplink(_) => true,
                    Remedy::Deadline { .. } => problem.application().deadlines().count() == 1,
                    Remedy::Hardware(_) | _ => false,
                };
                assert!(!(is_least && fits(1.0 - 1e-6)), "less than {remedy:?} would do");
                kinds.borrow_mut().insert(std::mem::discriminant(remedy));
            }
            let is_one_change_enough = choices[unfit.site]
                .iter()
                .any(|choice| matches!(choice.broken[..], [rule] if rule != Rule::Deadline));
            assert!(!(is_one_change_enough && unfit.remedies.is_empty()));
            assert!(problem.is_plain() || unfit.remedies.is_empty() != unfit.obstacles.is_empty());
        }
        !found.is_empty()
    });
    assert_eq!(kinds.borrow().len(), 5);
}

#[test]
fn a_relaxed_plan_is_the_best_for_the_sites_that_fit() {
    let mut settings = Settings::default();
    settings.relax_sites = true;
    holds(700, 0.1, unfitted(5, 2..=6), |problem| {
        let choices = model::choices(&problem);
        let unfit: Vec<usize> = (0..choices.len()).filter(|&site| !has_fitting_cut(&choices[site])).collect();
        if unfit.is_empty() {
            return false;
        }
        // The drawn budget is for the other sites alone.
        let first = solve(&problem, &settings).unwrap().solution.unwrap().plan;
        let extra: f64 = unfit.iter().map(|&site| At::new(&problem, site, first.cut(site)).traffic()).sum();
        let budget = problem.bandwidth().unwrap() + extra * (1.0 + problem.headroom());
        let problem = problem.into_builder().bandwidth(budget).build().unwrap();
        let mut choices = model::choices(&problem);
        let outcome = solve(&problem, &settings).unwrap();
        assert_eq!(outcome.status, Status::Relaxed);
        let plan = outcome.solution.unwrap().plan;
        let cuts = model::legal_cuts(&problem);
        let mut own = 0.0;
        for (site, choices) in choices.iter_mut().enumerate() {
            let taken = &choices[cuts.iter().position(|cut| cut == plan.cut(site)).unwrap()];
            if unfit.contains(&site) {
                *choices = vec![model::Choice { cost: 0.0, traffic: taken.traffic, broken: Vec::new() }];
            } else {
                assert!(taken.broken.is_empty());
                own += taken.cost;
            }
        }
        let optimum = model::optimum_without(&problem, &choices, None);
        optimum.inspect(|&optimum| assert_close(Some(own + 1e-9), Some(optimum + 1e-9), 1e-6)).is_some()
    });
}

#[test]
fn an_upgrade_is_confirmed_and_its_bound_holds_for_every_choice_of_sites() {
    let mut hardware = Hardware::default();
    hardware.capacity = Some(500.0);
    hardware.cores = Some(100.0);
    hardware.has = vec!["gpu".into()];
    holds(200, 0.4, fleet_draws(5, 4..=4), |draw| {
        let problem = draw.problem();
        let problem = of_sites(&problem, 0..4);
        let optimum_with = |chosen: &[usize]| {
            let mut sites = Sites::new();
            for (index, site) in problem.sites().iter().enumerate() {
                let tags = [site.has, &hardware.has].concat();
                sites
                    .push(if chosen.contains(&index) {
                        site.capacity(500.0).cores(100.0).has(&tags)
                    } else {
                        site
                    })
                    .unwrap();
            }
            model::optimum(&like(&problem, problem.application().clone(), sites))
        };
        let found = upgrade(&problem, &hardware, 2, &Settings::default()).unwrap();
        let chosen: Vec<usize> = found.ranking[..found.chosen].iter().map(|each| each.site).collect();
        let after = objective(&found.after).filter(|_| found.after.status.has_legal_plan());
        assert_close(after, optimum_with(&chosen), 1e-9);
        let pairs = (0..4).flat_map(|a| (a..4).map(move |b| vec![a, b])).chain([Vec::new()]);
        let Some(best) = pairs.filter_map(|pair| optimum_with(&pair)).reduce(f64::min) else { return false };
        assert_at_most(found.lower_bound, best);
        found.chosen > 0 && after.is_some_and(|after| after <= best * (1.0 + 1e-9))
    });
}

#[test]
fn the_vector_kernel_gives_the_bits_of_the_scalar_one() {
    holds(200, 0.3, (fleet_draws(7, 1..=12), 0.0..0.1), |(draw, price)| {
        let problem = draw.problem();
        let [mut vector, mut scalar] = [(); 2].map(|()| FullPass::new(&problem));
        assert_eq!(vector.run(price), scalar.run_scalar(price));
        assert_eq!(vector.cuts, scalar.cuts);
        vector.legal_cuts().len() > 4
    });
}

#[test]
fn the_plan_is_the_same_on_any_number_of_threads() {
    const SITES: usize = 40_000;
    holds(5, 0.2, fleet_draws(6, 20..=20), |draw| {
        let few = draw.problem();
        let builder = of_sites(&few, (0..SITES).map(|index| index % 20)).into_builder();
        let scale = (SITES / 20) as f64;
        let many = builder.bandwidth(few.bandwidth().unwrap() * scale).build().unwrap();
        let shrunk = |(index, rate): (usize, &f64)| rate * (1.0 - 0.01 * (index as f64 * 0.618).fract());
        let problem =
            many.clone().with_rates(many.sites().rates().iter().enumerate().map(shrunk).collect()).unwrap();
        for &algorithm in Algorithm::ALL {
            let plan = |threads| {
                let mut settings = Settings::from(algorithm);
                settings.threads = Some(threads);
                settings.gap = 1e-6;
                solve(&problem, &settings).unwrap().solution.map(|solution| solution.plan)
            };
            assert!(plan(1) == plan(3), "{algorithm:?}");
        }
        binds(&run(&problem, Algorithm::SooKnapsack))
    });
}

/// So many sources, each with a chain of two operators, on a few sites that have all of them.
fn parallel_chains(chains: usize, resource: Resource, capacity: f64) -> Problem {
    let figure = |index: usize, salt: f64| 0.1 + 0.8 * ((index + 1) as f64 * salt).fract();
    let mut operators = Vec::new();
    for chain in 0..2 * chains {
        let input = if chain < chains { format!("in{chain}") } else { format!("o{}", chain - chains) };
        let operator = Operator::new(format!("o{chain}"), [input]).selectivity(figure(chain, 0.618));
        operators.push(operator.cost(figure(chain, 0.414)).speed(1.0 / figure(chain, 0.732)));
    }
    let sources = (0..chains).map(|chain| Source::new(format!("in{chain}")));
    let sink = Sink::new("out", (chains..2 * chains).map(|chain| format!("o{chain}")));
    let mut sites = Sites::new();
    for site in 0..4 {
        let rates: Vec<f64> = (0..chains).map(|chain| figure(chain + site * chains, 0.236)).collect();
        sites.push(Site::by_source(&site.to_string(), &rates).capacity(capacity).cores(capacity)).unwrap();
    }
    let builder = Problem::builder(Application::new(sources, operators, [sink]).unwrap(), sites);
    builder.resource(resource).objective(Objective::Compute).bandwidth(1.2 * chains as f64).build().unwrap()
}

#[test]
fn a_graph_with_too_many_cuts_to_list_is_pruned_or_refused() {
    // Each has 3³⁰ legal cuts.
    for (resource, capacity) in [(Resource::Memory, 5.0), (Resource::Both, 100.0)] {
        let outcome = run(&parallel_chains(30, resource, capacity), Algorithm::Exact);
        assert!(outcome.status == Status::Optimal && binds(&outcome), "{resource:?}");
    }
    // A deadline that rules nothing out does not get in the way.
    let free = parallel_chains(30, Resource::Memory, 1e3);
    let application = free.application();
    let sources = application.sources().iter().map(|source| source.clone().message_size(1.0));
    let sink = application.sinks()[0].clone().deadline(1e3);
    let timed = Application::new(sources, application.operators().to_vec(), [sink]).unwrap();
    let timed = like(&free, timed, free.sites().clone());
    assert_close(objective(&run(&timed, Algorithm::Exact)), objective(&run(&free, Algorithm::Exact)), 1e-9);

    let error = solve(&parallel_chains(200, Resource::Both, 40.0), &Settings::default()).unwrap_err();
    assert!(
        error.kind == ErrorKind::TooLarge && error.message.contains("too wide: at site \"0\""),
        "{error}"
    );
}

#[test]
fn a_graph_with_too_many_cuts_to_list_is_certified() {
    let mut settings = Settings::default();
    settings.certify = true;
    for (resource, capacity) in [(Resource::Memory, 5.0), (Resource::Both, 100.0)] {
        let problem = parallel_chains(30, resource, capacity);
        let outcome = solve(&problem, &settings).unwrap();
        let hints = Certificate { bound: None, ..outcome.certificate.clone().unwrap() };
        let check = |claimed| certificate::check(&problem, claimed, &hints);
        let bound = check(Claimed::by(&outcome).unwrap()).unwrap();
        assert!(check(Claimed::Bound(bound * (1.0 + 1e-8))).is_err(), "{resource:?}");
    }
}

/// A source, an operator that halves it, and two readers in the cloud.
fn forked(site: Site, deadline: Option<f64>) -> Problem {
    let halve = Operator::new("halve", ["in"]).selectivity(0.5).cost(1.0).speed(16.0).message_size(2.0);
    let mut alerts = Sink::new("alerts", ["halve"]);
    alerts.deadline = deadline;
    let application = Application::new(
        [Source::new("in").message_size(4.0)],
        [halve],
        [alerts, Sink::new("store", ["halve"])],
    );
    let builder =
        Problem::builder(application.unwrap(), Sites::from_list([site.capacity(8.0).cores(1.0)]).unwrap());
    builder.objective(Objective::Traffic).send_once(true).build().unwrap()
}

#[test]
fn a_deadline_that_is_met_exactly_is_met() {
    // At the site: 4/16 s of work at half load, then 0.125 s of delay, and 2 bytes on 16 − 4 spare.
    let response = 0.5 + 0.125 + 2.0 / 12.0;
    let traffic = |deadline: f64| {
        let problem = forked(Site::new("only", 8.0).uplink(16.0).delay(0.125), Some(deadline));
        run(&problem, Algorithm::Exact).solution.map(|solution| solution.figures.traffic)
    };
    assert_eq!(traffic(response), Some(4.0));
    assert_eq!(traffic(response * (1.0 - 1e-11)), None);
    // Around the tolerance's own edge, the solver must not offer what the checker refuses.
    let edge =
        (-40..40).map(|steps| traffic(response / (1.0 + 1e-12) + f64::from(steps) * f64::EPSILON / 2.0));
    assert!(edge.collect::<Vec<_>>().is_sorted());
}

#[test]
fn a_prediction_sends_once_too() {
    let problem = forked(Site::new("only", 8.0).uplink(4.0), None);
    let plan = run(&problem, Algorithm::Exact).solution.unwrap().plan;
    let prediction = Deployment::from_plan(&problem, &plan).unwrap().predict(Model::Flow).unwrap();
    assert_eq!(prediction.throughput, 8.0);
    assert_eq!(frontier(&problem).unwrap_err().kind, ErrorKind::Invalid);
}

#[test]
fn a_replanner_keeps_each_site_s_mix_through_a_silent_step() {
    let keep = Operator::new("keep", ["camera"]).selectivity(0.25).cost(1.0);
    let application = Application::new(
        [Source::new("camera"), Source::new("meter")],
        [keep],
        [Sink::new("out", ["keep", "meter"])],
    );
    let sites = Sites::from_list([Site::by_source("only", &[4.0, 0.0]).capacity(99.0)]).unwrap();
    let problem =
        Problem::builder(application.unwrap(), sites).objective(Objective::Traffic).build().unwrap();
    let mut replanner = Replanner::new(problem, 0.0).unwrap();
    let traffic = |replanner: &mut Replanner, rate| {
        replanner.step(vec![rate], &Settings::default()).unwrap().figures.traffic
    };
    assert_eq!([0.0, 8.0].map(|rate| traffic(&mut replanner, rate)), [0.0, 2.0]);
    replanner.set_source_proportions(vec![1.0, 1.0]).unwrap();
    assert_eq!(traffic(&mut replanner, 8.0), 5.0);
}

#[test]
fn the_sites_nearest_each_limit_are_those_that_use_most_of_it() {
    let problems = prop_oneof![
        support::draws(5, 1..=30).prop_map(|draw| draw.problem()),
        fleet_draws(5, 1..=9).prop_map(|draw| draw.problem())
    ];
    holds(300, 0.5, problems, |problem| {
        let cuts = model::legal_cuts(&problem);
        let plan = Plan::new(cuts.clone(), (0..problem.sites().len()).map(|site| site % cuts.len())).unwrap();
        let meter = SiteMeter::new(&problem, &plan).unwrap();
        let mut parts = BTreeMap::<_, Vec<f64>>::new();
        for site in 0..plan.site_count() {
            meter.each_strain(site, |strain| {
                parts.entry(strain.limit).or_default().extend(Some(strain.part()).filter(|&part| part > 0.0))
            });
        }
        parts.retain(|_, parts| !parts.is_empty());
        for parts in parts.values_mut() {
            parts.sort_by(|a, b| b.total_cmp(a));
            parts.truncate(2);
        }
        let found = meter
            .nearest_limits(2)
            .into_iter()
            .map(|(limit, top)| (limit, top.iter().map(|each| each.1.part()).collect()));
        assert_eq!(found.collect::<BTreeMap<_, Vec<f64>>>(), parts);
        parts.len() > 1
    });
}
