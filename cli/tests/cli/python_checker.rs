//! The second checker proves what is true, and refuses a claim that is a little too strong.

use serde_json::{Value, json};

use crate::{Desk, assert_has};

pub const CHECK: &str = "python3 -I -S checker/python/check.py";
const FILES: &str = "exported.json plan.json proof.json";

fn solve(desk: &Desk, problem: &str, flags: &str) -> Value {
    desk.run(&format!("fogcut solve {problem} {flags} --certificate proof.json --json > plan.json"));
    desk.expect(0, &format!("fogcut export {problem} --format json -o exported.json"));
    serde_json::from_str(&desk.read("plan.json")).unwrap()
}

/// The plan itself refutes a lower bound that is above it by more than the gap.
#[track_caller]
fn assert_proves_the_optimum_and_no_more(desk: &Desk, problem: &str, flags: &str) {
    let mut plan = solve(desk, problem, flags);
    assert_eq!(plan["status"], "optimal", "{problem}");
    assert_has(&desk.expect(0, &format!("{CHECK} {FILES} {flags}")).out, "Proven: no plan is below");
    plan["status"] = json!("feasible");
    plan["lower_bound"] = json!(plan["objective_value"].as_f64().unwrap() * (1.0 + 2e-9));
    desk.write("plan.json", plan.to_string());
    assert_has(&desk.expect(1, &format!("{CHECK} {FILES} {flags}")).out, "room for something better");
}

#[test]
fn the_generated_families() {
    for family in ["paper-odd", "paper-identical", "natural", "links", "fleet", "regional --regions 3"] {
        for seed in 1..=2 {
            let desk = Desk::new();
            desk.expect(0, &format!("fogcut generate {family} --sites 12 --seed {seed} -o made"));
            assert_proves_the_optimum_and_no_more(&desk, "made/problem.toml", "");
        }
    }
}

#[test]
fn objectives_regions_headroom_and_moves() {
    let desk = Desk::new();
    desk.expect(0, "fogcut generate natural --sites 20 --seed 3 -o made");
    desk.expect(0, "fogcut solve made/problem.toml --algorithm min-cut -o old.json");
    for (problem, flags) in [
        ("examples/regions/problem.toml", ""),
        ("made/problem.toml --objective traffic", ""),
        ("made/problem.toml", "--headroom 5%"),
        ("made/problem.toml", "--from old.json --move-cost 0.0001"),
    ] {
        assert_proves_the_optimum_and_no_more(&desk, problem, flags);
    }
}

#[test]
fn a_worse_plan_an_illegal_one_and_the_lack_of_any() {
    let desk = Desk::new();
    let check = |status, part| assert_has(&desk.expect(status, &format!("{CHECK} {FILES}")).out, part);
    solve(&desk, "examples/three-sites.toml", "");
    desk.expect(0, "fogcut solve examples/three-sites.toml --algorithm min-cut -o plan.json");
    check(1, "room for something better");
    desk.expect(0, "fogcut solve examples/three-sites.toml --bandwidth 1GB/s -o plan.json");
    check(1, "a link is over its bandwidth");
    solve(&desk, "examples/three-sites.toml --bandwidth 1MB/s", "");
    check(0, "there is no legal plan");
    desk.expect(0, "fogcut export examples/three-sites.toml --format json -o exported.json");
    check(1, "another bandwidth");
    desk.write("plan.json", r#"{"status": "infeasible"}"#);
    check(1, "there is a plan");
}

#[test]
fn it_refuses_a_problem_that_was_not_exported_and_a_plan_for_other_settings() {
    let desk = Desk::new();
    let mut plan = solve(&desk, "examples/three-sites.toml", "");
    plan["headroom"] = json!(0.2);
    desk.write("other.json", plan.to_string());
    assert_has(
        &desk.expect(1, &format!("{CHECK} exported.json other.json proof.json")).out,
        "another headroom",
    );
    assert_has(&desk.expect(1, &format!("{CHECK} {FILES} --from plan.json --move-cost=-1")).out, "below 0");

    let mut problem: Value = serde_json::from_str(&desk.read("exported.json")).unwrap();
    problem.as_object_mut().unwrap().remove("frontier");
    desk.write("exported.json", problem.to_string());
    assert_has(&desk.expect(1, &format!("{CHECK} {FILES}")).out, "fogcut export");
}

#[test]
fn a_knapsack() {
    let desk = Desk::new();
    desk.write("k.txt", "2 10\n3 0 0 6 5 9 8\n2 1 1 7 5\n");
    desk.expect(0, "fogcut knapsack k.txt --certificate proof.json --json > best.json");
    assert_has(&desk.expect(0, &format!("{CHECK} k.txt best.json proof.json")).out, "no profit is above 13");
    desk.write("worse.json", r#"{"choices": [2, 0]}"#);
    desk.expect(1, &format!("{CHECK} k.txt worse.json proof.json"));
}

#[test]
fn it_says_what_it_leaves_out() {
    let desk = Desk::new();
    for (family, cause) in [("capped", "proofs that use a cap"), ("wide", "graphs of over 5000 cuts")] {
        desk.expect(0, &format!("fogcut generate {family} --sites 20 -o {family}"));
        solve(&desk, &format!("{family}/problem.toml"), "");
        assert_has(&desk.expect(1, &format!("{CHECK} {FILES}")).out, &format!("leaves out {cause}"));
    }
}

#[test]
fn both_checkers_match_hardware_in_any_letter_case() {
    let desk = Desk::new();
    let problem = json!({
        "format": 2, "objective": "traffic",
        "sites": [{ "name": "gate", "rate": 100, "capacity": 1000, "has": ["GPU"] }],
        "sources": [{ "name": "camera" }],
        "operators": [{ "name": "detect", "inputs": ["camera"], "selectivity": 0.1, "cost": 1, "needs": ["gpu"] }],
        "sinks": [{ "name": "alerts", "inputs": ["detect"] }],
    });
    desk.write("p.json", problem.to_string());
    assert_eq!(solve(&desk, "p.json", "")["traffic"], 10.0);
    let checks =
        [format!("{CHECK} {FILES}"), "fogcut verify p.json plan.json --certificate proof.json".into()];
    checks.iter().for_each(|check| drop(desk.expect(0, check)));

    // Sending everything is the best plan only to a checker that overlooks the site's hardware.
    desk.write("p.json", problem.to_string().replace("GPU", "fan"));
    assert_eq!(solve(&desk, "p.json", "")["traffic"], 100.0);
    desk.write("p.json", problem.to_string());
    desk.expect(0, "fogcut export p.json --format json -o exported.json");
    checks.iter().for_each(|check| drop(desk.expect(1, check)));
}
