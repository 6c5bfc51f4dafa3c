//! Sites that share backhaul links, against brute force.

mod support;

use std::cell::Cell;
use std::time::Duration;

use fogcut_solver::{
    Algorithm, ErrorKind, Objective, Problem, Region, Settings, Sites, Status, Stop, limits, solve,
};
use proptest::collection::vec;
use proptest::prelude::*;
use support::regions::regional_draws;
use support::regions_reference as model;
use support::{assert_at_most, assert_close, holds, objective, paper_problem, reference, run};

#[test]
fn exact_finds_the_optimum_where_regions_and_their_parents_bind() {
    const CASES: u32 = 2500;
    let parents_bind = Cell::new(0);
    holds(CASES, 0.25, regional_draws(6, 3..=14), |problem| {
        let options = model::fitting(&problem);
        let optimum = model::optimum_of(&problem, &options, &|_| false);
        let outcome = run(&problem, Algorithm::Exact);
        assert_close(objective(&outcome), optimum, 1e-9);
        assert_eq!(outcome.status, if optimum.is_some() { Status::Optimal } else { Status::Infeasible });
        let Some(optimum) = optimum else { return false };
        let is_parent = |region: &Region| {
            problem.regions().iter().any(|child| child.parent.as_ref() == Some(&region.name))
        };
        let binds = |lifted: &dyn Fn(&Region) -> bool| {
            model::optimum_of(&problem, &options, lifted).unwrap() < optimum * (1.0 - 1e-9)
        };
        parents_bind.set(parents_bind.get() + u32::from(binds(&is_parent)));
        binds(&|region| !is_parent(region))
    });
    assert!(parents_bind.get() >= CASES / 10, "{parents_bind:?}");
}

#[test]
fn every_other_algorithm_gives_a_legal_plan_or_says_that_it_cannot() {
    holds(600, 0.25, regional_draws(6, 3..=12), |problem| {
        let Some(optimum) = model::optimum(&problem) else { return false };
        let mut stopped = Settings::default();
        stopped.time_limit = Some(Duration::ZERO);
        for settings in [Algorithm::SooKnapsack.into(), Algorithm::MinCut.into(), stopped] {
            let outcome = solve(&problem, &settings).unwrap();
            assert!(outcome.status.has_legal_plan() && [None, Some(Stop::Time)].contains(&outcome.stopped));
            let solution = outcome.solution.unwrap();
            assert_at_most(optimum * (1.0 - 1e-9), solution.figures.objective_value);
            assert_at_most(solution.lower_bound.unwrap_or(0.0), optimum);
        }
        for algorithm in [Algorithm::Soo, Algorithm::Rcs] {
            assert_eq!(solve(&problem, &algorithm.into()).unwrap_err().kind, ErrorKind::Invalid);
        }
        run(&problem, Algorithm::SooKnapsack).solution.unwrap().region_prices.iter().any(|&price| price > 0.0)
    });
}

#[test]
fn an_infeasible_problem_names_the_least_bandwidth_of_each_region() {
    holds(400, 0.5, (regional_draws(5, 3..=8), 0.3..1.0), |(problem, factor)| {
        let with = |bandwidths: &dyn Fn(usize, f64) -> f64| {
            let mut regions = problem.regions().to_vec();
            regions
                .iter_mut()
                .enumerate()
                .for_each(|(index, region)| region.bandwidth = bandwidths(index, region.bandwidth * factor));
            problem.clone().into_builder().regions(regions).bandwidth(1e9).build().unwrap()
        };
        let Some(why) =
            run(&with(&|_, own| own), Algorithm::Exact).infeasibility.filter(|why| why.sites.is_empty())
        else {
            return false;
        };
        let least = |index: usize, own: f64| {
            why.regions.iter().find(|short| short.0 == index).map_or(own, |short| short.1)
        };
        assert_eq!(run(&with(&least), Algorithm::Exact).status, Status::Optimal);
        for &(region, _) in &why.regions {
            let less =
                |index: usize, own: f64| least(index, own) * if index == region { 1.0 - 1e-9 } else { 1.0 };
            assert_eq!(model::optimum(&with(&less)), None);
        }
        true
    });
}

/// The paper's equal sites, dealt out to regions that each allow a part of their sites' streams.
fn equal_sites_in_regions(devices: &[f64], parts: &[f64]) -> Problem {
    let plain = paper_problem(devices);
    let mut regions: Vec<Region> =
        (0..parts.len()).map(|index| Region::new(index.to_string(), 1.0)).collect();
    let mut sites = Sites::new();
    for (index, site) in plain.sites().iter().enumerate() {
        let region = &mut regions[index % parts.len()];
        region.bandwidth += site.rate * parts[index % parts.len()];
        sites.push(site.region(&region.name)).unwrap();
    }
    plain.into_builder().sites(sites).regions(regions).build().unwrap()
}

#[test]
fn equal_slopes_are_no_obstacle() {
    let devices = prop_oneof![8 => (1..9_u32).prop_map(|n| f64::from(n) * 1000.0), 1 => 1.0..8000.0];
    holds(200, 0.9, (vec(devices, 4..24), vec(0.7..0.9, 1..4)), |(devices, parts)| {
        let problem = equal_sites_in_regions(&devices, &parts);
        let optimum = model::optimum_of(&problem, &reference::site_options(&problem), &|_| false);
        let outcome = run(&problem, Algorithm::Exact);
        assert_close(objective(&outcome), optimum, 1e-9);
        outcome.status == Status::Optimal
    });
    let devices: Vec<f64> =
        (1..=2000).map(|site| (f64::from(site).powf(1.7) * 0.618).fract() * 8000.0).collect();
    let parts: Vec<f64> = (0..20).map(|region| 0.72 + 0.008 * f64::from(region)).collect();
    let mut settings = Settings::default();
    settings.memory_limit = 64 << 20;
    assert_eq!(solve(&equal_sites_in_regions(&devices, &parts), &settings).unwrap().status, Status::Optimal);
}

#[test]
fn a_faulty_tree_is_refused_with_its_cause() {
    let with = |regions: Vec<Region>| paper_problem(&[1.0]).into_builder().regions(regions);
    let refusal = |regions: Vec<Region>| with(regions).build().unwrap_err().message;
    let region = |name: &str| Region::new(name, 1.0);
    assert!(refusal(vec![region("a"), region("a")]).contains("an earlier region has the same name"));
    assert!(refusal(vec![region("north"), region("b").parent("nort")]).contains("did you mean \"north\""));
    assert!(
        refusal(vec![region("a").parent("b"), region("b").parent("a")])
            .contains("cycle: \"a\" -> \"b\" -> \"a\"")
    );
    assert!(refusal(vec![Region::new("a", 0.0)]).contains("must be above 0"));
    let chain = |depth: usize| {
        (1..depth)
            .map(|level| region(&level.to_string()).parent((level - 1).to_string()))
            .chain([region("0")])
            .collect()
    };
    assert!(refusal(chain(limits::REGION_DEPTH + 1)).contains("levels below the top"));
    let unbudgeted = with(chain(limits::REGION_DEPTH)).bandwidth(None);
    assert!(unbudgeted.clone().build().is_err());
    assert_eq!(
        objective(&run(&unbudgeted.objective(Objective::Compute).build().unwrap(), Algorithm::Exact)),
        Some(0.0)
    );
}
