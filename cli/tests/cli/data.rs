//! Real inputs with known answers, which others made. `FOGCUT_DATA` names their folder, and the test
//! command includes these tests when it is set.

use std::path::PathBuf;

use crate::python_checker::CHECK;
use crate::{Desk, assert_near};

fn desk() -> Desk {
    let desk = Desk::new();
    let folder = PathBuf::from(std::env::var_os("FOGCUT_DATA").expect("FOGCUT_DATA is set"));
    std::os::unix::fs::symlink(folder.canonicalize().unwrap(), desk.path("data")).unwrap();
    desk
}

fn rows(desk: &Desk, file: &str) -> Vec<Vec<String>> {
    desk.read(file).lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn the_taxi_zones() {
    let desk = desk();
    for (algorithm, ru) in [("exact", 1.587402112387), ("soo", 1.676921051418), ("min-cut", 1.749954979120)] {
        assert_near(
            &desk.json(&format!("fogcut solve data/nyc-taxi/problem.toml --algorithm {algorithm}"))["ru"],
            ru,
            1e-12,
        );
    }
    let replay =
        desk.json("fogcut replay data/nyc-taxi/problem.toml data/nyc-taxi/week.csv --move-cost 0,1e-4,1e-3");
    assert!((0..3).all(|lane| replay["totals"][lane]["proven"] == 168));
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn the_cases_solved_in_exact_fractions() {
    let (desk, highs) = (desk(), if cfg!(feature = "highs") { "highs" } else { "exact" });
    let cases = rows(&desk, "data/cases/expected.csv");
    assert_eq!(cases.len(), 30);
    for row in cases {
        for (algorithm, expected) in [("exact", &row[1]), (highs, &row[1]), ("soo", &row[2])] {
            let line = format!("fogcut solve data/cases/{}.json --algorithm {algorithm}", row[0]);
            match expected.parse() {
                Ok(ru) => assert_near(&desk.json(&line)["ru"], ru, 1e-9),
                Err(_) => drop(desk.expect(3, &line)),
            }
        }
    }
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn the_knapsacks() {
    let desk = desk();
    for row in rows(&desk, "data/knapsack/optima.csv") {
        let (optimum, is_hard) = (row[1].parse::<u64>().ok(), row[2].starts_with("over"));
        let answer = desk.json(&format!(
            "fogcut knapsack data/knapsack/{}.txt {}",
            row[0],
            if is_hard { "--time-limit 0.3" } else { "" }
        ));
        assert!(
            answer["profit"].as_u64() <= optimum && optimum <= answer["upper_bound"].as_u64(),
            "{}",
            row[0]
        );
        assert!(is_hard || answer["status"] == "optimal", "{}", row[0]);
    }
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn every_engines_graph_imports_and_solves() {
    let desk = desk();
    let files = desk.expect(0, "ls data/graphs/*/*").out;
    assert_eq!(files.lines().count(), 18);
    for file in files.lines() {
        desk.write("sites.csv", "name,rate,capacity\na,1 MB/s,1 GiB\n");
        desk.expect(0, &format!("fogcut import {file} --site-table sites.csv -o job.toml"));
        let plan = desk.json("fogcut solve job.toml");
        if file.ends_with("sentiment-unchained.details.json") {
            assert_eq!(
                plan["placements"][0]["fog"],
                serde_json::json!(["clean", "tokenize", "keep-opinion-words"])
            );
            assert_near(&plan["traffic"], 1e6 * 18_122.0 / 65_285.0, 1e-3);
        }
    }
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn the_fleets_whose_sites_differ() {
    let desk = desk();
    let algorithms = if cfg!(feature = "highs") { &["exact", "highs", "highs-cuts"][..] } else { &["exact"] };
    let cases = rows(&desk, "data/fleet/expected.csv");
    assert_eq!(cases.len(), 60);
    for (row, algorithm) in
        cases.iter().flat_map(|row| algorithms.iter().map(move |algorithm| (row, algorithm)))
    {
        let line = format!("fogcut solve data/fleet/{} --algorithm {algorithm}", row[0]);
        let Ok(optimum) = row[2].parse() else {
            desk.expect(3, &line);
            continue;
        };
        let plan = desk.json(&line);
        assert_near(&plan["objective_value"], optimum, 1e-9);
        assert_eq!(plan["status"], "optimal");
    }
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn each_small_problem_is_certified() {
    let desk = desk();
    let fleets = rows(&desk, "data/fleet/expected.csv").into_iter().map(|row| format!("fleet/{}", row[0]));
    let cases =
        rows(&desk, "data/cases/expected.csv").into_iter().map(|row| format!("cases/{}.json", row[0]));
    for file in fleets.chain(cases) {
        desk.run(&format!("fogcut solve data/{file} --certificate proof.json --json > plan.json"));
        desk.expect(0, &format!("fogcut verify data/{file} plan.json --certificate proof.json"));
        desk.expect(0, &format!("fogcut export data/{file} --format json -o exported.json"));
        let second = desk.run(&format!("{CHECK} exported.json plan.json proof.json"));
        assert!(second.status == 0 || second.out.contains("proofs that use a cap"), "{file}: {}", second.out);
    }
}

#[test]
#[ignore = "needs FOGCUT_DATA"]
fn hindsight_is_within_a_thousandth_of_its_bound_on_the_taxi_week() {
    let line = "fogcut replay data/nyc-taxi/problem.toml data/nyc-taxi/week.csv --move-cost 1e-4,1e-3,1e-2 --hindsight";
    let answer = desk().json(line);
    let found = answer["hindsight"].as_array().unwrap();
    assert_eq!(found.len(), 3);
    found.iter().for_each(|each| assert!(each["gap"].as_f64().unwrap() < 1e-3, "{each}"));
}
