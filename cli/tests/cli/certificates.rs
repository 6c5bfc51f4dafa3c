//! Writing a certificate, and proving a plan's claim with it.

use crate::python_checker::CHECK;
use crate::{CITY, Desk, assert_has, assert_near};

const THREE_SITES: &str = "examples/three-sites.toml";
const REGIONS: &str = "examples/regions/problem.toml";

#[test]
fn each_kind_of_problem_is_proven() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {CITY} --algorithm min-cut -o old.json"));
    for problem in [
        THREE_SITES.to_owned(),
        "examples/gateways/problem.toml".to_owned(),
        REGIONS.to_owned(),
        format!("{REGIONS} --max-cuts 2"),
        format!("{CITY} --headroom 5%"),
        format!("{CITY} --objective traffic"),
        format!("{CITY} --from old.json --move-cost 0.01"),
    ] {
        let plan = desk.json(&format!("fogcut solve {problem} -o plan.json --certificate proof.json"));
        let found = desk.json(&format!("fogcut verify {problem} plan.json --certificate proof.json"));
        assert!(found["proven"] == true && found["claim"] == "proven", "{problem}: {found}");
        assert_near(&found["certified_bound"], plan["objective_value"].as_f64().unwrap(), 1.001e-9);
    }
}

#[test]
fn without_a_certificate_a_claim_to_be_optimal_draws_a_warning() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {THREE_SITES} -o plan.json --certificate proof.json"));
    let ran = desk.expect(0, &format!("fogcut verify {THREE_SITES} plan.json --json"));
    assert_has(&ran.err, "claim to be optimal is unchecked");
    assert!(ran.json().get("proven").is_none());
    let ran = desk.expect(0, &format!("fogcut verify {THREE_SITES} plan.json --certificate proof.json"));
    assert_has(&ran.out, "Its claim to be optimal is proven.");
    assert_eq!(ran.err, "");
}

#[test]
fn a_worse_plan_or_a_changed_problem_fails() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {THREE_SITES} -o plan.json --certificate proof.json"));
    desk.expect(0, &format!("fogcut solve {THREE_SITES} --algorithm min-cut -o worse.json"));
    for files in ["worse.json", "plan.json --bandwidth 28MB/s"] {
        let line = format!("fogcut verify {THREE_SITES} {files} --certificate proof.json");
        assert_has(&desk.expect(1, &line).out, "is NOT proven");
        let found = desk.expect(1, &format!("{line} --json")).json();
        assert!(found["valid"] == true && found["proven"] == false, "{found}");
    }
}

#[test]
fn a_bound_and_the_lack_of_a_plan_are_proven() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {THREE_SITES} --gap 0.9 -o loose.json --certificate proof.json"));
    let ran = desk.expect(0, &format!("fogcut verify {THREE_SITES} loose.json --certificate proof.json"));
    assert_has(&ran.out, "Its lower bound is proven.");

    desk.expect(
        3,
        &format!("fogcut solve {THREE_SITES} --bandwidth 1MB/s -o none.json --certificate proof.json"),
    );
    let line = format!("fogcut verify {THREE_SITES} none.json --certificate proof.json");
    let ran = desk.expect(0, &format!("{line} --bandwidth 1MB/s"));
    assert_eq!(ran.out, "The certificate proves that there is no legal plan.\n");
    assert_has(&desk.expect(1, &line).out, "NOT proven");
}

#[test]
fn what_is_proven_is_what_the_plan_states() {
    const ALL_AT_SITE: &str = r#""placements": [{"fog": ["filter"], "sites": ["north", "south", "east"]}]"#;
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {THREE_SITES} -o plan.json --certificate proof.json"));
    desk.expect(0, &format!("fogcut export {THREE_SITES} --format json -o exported.json"));
    let verify = format!("fogcut verify {THREE_SITES} other.json --certificate proof.json");
    let second = &format!("{CHECK} exported.json other.json proof.json");
    for (status, bound, verdict) in
        [(0, 0.1, "Its lower bound is proven"), (1, 0.2, "Its lower bound is NOT")]
    {
        desk.write("other.json", format!(r#"{{"lower_bound": {bound}, {ALL_AT_SITE}}}"#));
        assert_has(&desk.expect(status, &verify).out, verdict);
        desk.expect(status, second);
    }
    desk.write("other.json", format!(r#"{{"lower_bound": 0.1, "objective_value": 0.1, {ALL_AT_SITE}}}"#));
    assert_has(&desk.expect(0, &verify).err, "objective_value as 0.1, but it is 0.29");
    assert_has(&desk.expect(1, second).out, "another objective_value");
}

#[test]
fn a_knapsacks_answer_is_proven() {
    let desk = Desk::new();
    desk.write("k.txt", "2 10\n3 0 0 6 5 9 8\n2 1 1 7 5\n");
    desk.expect(0, "fogcut knapsack k.txt --certificate proof.json --json > best.json");
    let ran = desk.expect(0, "fogcut verify k.txt best.json --certificate proof.json");
    assert_has(&ran.out, "no profit is above 13.");
    for choices in ["[2, 0]", "[2, 1]", "[1]", "[1, 7]"] {
        desk.write("other.json", format!(r#"{{"choices": {choices}}}"#));
        let found = desk.expect(1, "fogcut verify k.txt other.json --certificate proof.json --json").json();
        assert_eq!(found["valid"], choices == "[2, 0]");
    }
    for (status, claims) in [
        (0, r#""upper_bound": 14"#),
        (1, r#""upper_bound": 12"#),
        (1, r#""status": "optimal", "upper_bound": 12"#),
        (1, r#""status": "infeasible""#),
        (1, r#""profit": 99"#),
    ] {
        desk.write("other.json", format!(r#"{{"choices": [1, 1], {claims}}}"#));
        desk.expect(status, "fogcut verify k.txt other.json --certificate proof.json");
        desk.expect(status, &format!("{CHECK} k.txt other.json proof.json"));
    }
}

#[test]
fn what_is_no_certificate_is_refused_with_the_cause() {
    let desk = Desk::new();
    let ran = desk.expect(2, &format!("fogcut solve {CITY} --algorithm soo --certificate proof.json"));
    assert_has(&ran.err, "soo writes no certificate");
    desk.expect(0, &format!("fogcut solve {CITY} -o plan.json"));
    desk.write("newer.json", r#"{"format": 2, "certificate": "problem", "proof": 1}"#);
    desk.write("typo.json", r#"{"certificate": "problem", "proof": {"links": [{"prize": 1}]}}"#);
    for (file, cause) in
        [("plan.json", "not a certificate"), ("newer.json", "format 2"), ("typo.json", "prize")]
    {
        assert_has(
            &desk.expect(2, &format!("fogcut verify {CITY} plan.json --certificate {file}")).err,
            cause,
        );
    }
}
