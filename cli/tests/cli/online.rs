//! `replay` with an algorithm of the user's, and in hindsight.

use crate::{CITY, Desk, assert_has, assert_near};

fn with_a_trace() -> (Desk, String) {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut trace {CITY} --steps 24 -o day.csv"));
    (desk, format!("fogcut replay {CITY} day.csv"))
}

#[test]
fn a_command_that_solves_each_step_totals_what_exact_does() {
    let (desk, replay) = with_a_trace();
    desk.write(
        "script",
        "echo $5 >> $6/steps; cp $6/steps .; fogcut solve $1 -o $2 --from $3 --move-cost $4",
    );
    let solver = "mine=sh script {problem} {plan} {previous} {move_cost} {step} {state}";
    let totals = desk.json(&format!("{replay} --move-cost 0.01 --solver '{solver}'"))["totals"].take();
    assert_eq!(totals[1]["algorithm"], "mine");
    assert_near(&totals[1]["total_objective"], totals[0]["total_objective"].as_f64().unwrap(), 1e-9);
    assert_eq!(desk.read("steps"), desk.expect(0, "seq 24").out);
}

#[test]
fn a_command_that_fails_is_named_with_its_step() {
    let (desk, replay) = with_a_trace();
    desk.write("crash", "echo oops; exit 3");
    let ran = desk.run(&format!("{replay} --solver 'mine=sh crash {{plan}}'"));
    assert_ne!(ran.status, 0);
    assert_has(&ran.err, "mine at day 1 00:00: exit status 3: oops");
    desk.write("cloud", "fogcut solve $1 --algorithm cloud --relax --json > $2; true");
    let totals =
        desk.json(&format!("{replay} --solver 'mine=sh cloud {{problem}} {{plan}}'"))["totals"].take();
    assert_eq!(totals[1]["no_plan"], 24);
    assert_has(&desk.expect(2, &format!("{replay} --solver 'exact=sh crash {{plan}}'")).err, "is taken");
}

#[test]
fn hindsight_is_below_every_algorithm_and_its_plans_add_up_to_its_total() {
    let (desk, replay) = with_a_trace();
    let answer = desk
        .json(&format!("{replay} --algorithm exact,soo --move-cost 0.05 --hindsight --plans plans -o out"));
    let objective = answer["hindsight_objective"].as_f64().unwrap();
    assert!(answer["hindsight_bound"].as_f64().unwrap() <= objective);
    for totals in answer["totals"].as_array().unwrap() {
        assert!(objective < totals["total_objective_at"][0]["total_objective"].as_f64().unwrap());
    }
    assert_has(&desk.read("out/totals.csv"), "\nhindsight,24,");

    desk.write("script", "cp $(printf plans/hindsight-%06d.json $2) $1");
    let again = desk.json(&format!("{replay} --move-cost 0.05 --solver 'again=sh script {{plan}} {{step}}'"));
    assert_near(&again["totals"][1]["total_objective"], objective, 1e-12);
    assert!(again.get("hindsight_bound").is_none());
}

#[test]
fn where_no_cut_fits_a_site_there_is_no_hindsight_but_the_rest_stands() {
    let desk = Desk::new();
    desk.expect(0, "fogcut generate links --sites 2 -o p");
    desk.write("day.csv", "time,1,2\n1,1,1\n2,1,1e15\n");
    let ran = desk.expect(0, "fogcut replay p/problem.toml day.csv --hindsight --json");
    assert_has(&ran.err, "no cut fits it at step 2");
    assert!(ran.json()["hindsight_bound"].is_null() && ran.json()["complete"] == true);
}
