//! Replanning, headroom, `replay` and `sweep`.

use serde_json::Value;

use crate::{CITY, Desk, assert_has, assert_near};

#[test]
fn replanning_reports_its_moves_and_copes_with_a_changed_fleet() {
    let desk = Desk::new();
    desk.expect(0, &format!("fogcut solve {CITY} -o old.json"));
    desk.write(
        "old.json",
        desk.read("old.json").replace("\"hillside\"", "\"quarry\"").replace("\"read-plates\"", "\"retired\""),
    );
    let replan = format!("{CITY} --from old.json --move-cost 5");
    let text = desk.expect(0, &format!("fogcut solve {replan} -o new.json --changes changes.csv")).out;
    ["1 site, new: hillside", "1 site, gone: quarry", "no longer all exist: stop those: airport"]
        .iter()
        .for_each(|part| assert_has(&text, part));
    assert_has(&desk.read("changes.csv"), "quarry,gone,,");

    let (plan, verified) = (
        desk.expect(0, "cat new.json").json(),
        desk.json(&format!("fogcut verify {CITY} new.json --from old.json")),
    );
    assert_eq!(
        (&plan["moves"], &verified["moves"], &plan["status"]),
        (&1.into(), &1.into(), &"optimal".into())
    );
    assert_near(&plan["objective_value"], plan["ru"].as_f64().unwrap() + 5.0, 1e-15);
    assert!(
        verified["certified_bound"].as_f64() > Some(5.0)
            && verified["certified_bound"].as_f64() <= plan["objective_value"].as_f64()
    );
}

#[test]
fn headroom_survives_the_rise() {
    let desk = Desk::new();
    desk.write(
        "risen.toml",
        desk.read(CITY).replace("500 kB/s", "600 kB/s").replace("sites.csv", "examples/city/sites.csv"),
    );
    desk.expect(
        0,
        &format!("fogcut solve {CITY} --headroom 20% -o plan.json && fogcut verify risen.toml plan.json"),
    );
    desk.expect(1, &format!("fogcut solve {CITY} -o plan.json && fogcut verify risen.toml plan.json"));
}

const TWO_SITES: &str = "bandwidth = 10\nsources = [{name='in'}]\nsinks = [{name='out',inputs=['half']}]\ncompute_weight = 100\n\
    operators = [{name='half',inputs=['in'],selectivity=0.5,cost=1}]\n\
    sites = [{name='a',rate=1,capacity=100},{name='b',rate=1,capacity=50}]";

fn column(steps: &Value, key: &str) -> String {
    steps.as_array().unwrap().iter().map(|step| step[key].to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_replay_worked_out_by_hand() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("trace.csv", "t,a,b\ncalm,4,4\nbusy,6,6\nflood,20,20\ncalm,4,4\n");
    let replay = desk.json("fogcut replay p.toml trace.csv -o out");
    assert_eq!(column(&replay["steps"], "status"), r#""optimal" "optimal" "relaxed" "optimal""#);
    assert_eq!(column(&replay["steps"], "traffic"), "8.0 9.0 20.0 8.0");
    assert_eq!(column(&replay["steps"], "moves"), "0 1 1 2");
    assert_eq!(column(&replay["steps"], "previous_breaks"), "false true true false");
    assert_has(&desk.read("out/report.html"), "<svg");
    let totals = &desk.json("fogcut replay p.toml trace.csv --algorithm exact,rcs --move-cost 100")["totals"];
    assert_eq!([column(totals, "moves"), column(totals, "no_plan")], ["2 4", "1 1"]);
}

#[test]
fn a_replay_starts_from_the_given_plan() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("cloud.json", r#"{"placements": [{"fog": [], "sites": ["a", "b"]}]}"#);
    desk.write("other.json", r#"{"placements": [{"fog": [], "sites": ["c"]}]}"#);
    desk.write("trace.csv", "t,a,b\nbusy,6,6\n");
    let steps = &desk.json("fogcut replay p.toml trace.csv --from cloud.json")["steps"];
    assert_eq!([column(steps, "moves"), column(steps, "previous_breaks")], ["1", "true"]);
    assert_has(
        &desk.expect(0, "fogcut replay p.toml trace.csv --from other.json").err,
        "is it the right plan?",
    );
    desk.write("trace.csv", "t,a,b\n");
    assert_eq!(desk.expect(2, "fogcut replay p.toml trace.csv --json").json()["complete"], false);
}

#[test]
fn the_steps_before_a_bad_row_stay() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("trace.csv", "t,a,b\n=first,4,4\nsecond,,6\n");
    let ran = desk.expect(2, "fogcut replay p.toml trace.csv -o out --json");
    assert_has(&ran.err, "row 3, column 2");
    assert_eq!(
        (column(&ran.json()["steps"], "time").as_str(), &ran.json()["complete"]),
        ("\"=first\"", &false.into())
    );
    assert_has(&desk.read("out/steps.csv"), "\n'=first,exact,0,optimal");
}

#[test]
fn a_sweep_worked_out_by_hand() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    let sweep = desk.json("fogcut sweep p.toml --points 3");
    let points = &sweep["points"];
    assert_eq!(sweep["status"], "optimal");
    assert_eq!([column(points, "bandwidth"), column(points, "cru")], ["1.0 1.5 2.0", "0.015 0.005 0.0"]);
    let ran = desk.expect(0, "fogcut sweep p.toml");
    assert_has(&ran.out, "not comparable");
    assert_eq!(ran.err, "");
}

#[test]
fn a_plan_for_the_peaks_holds_at_every_step() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("trace.csv", "time,site,value\n0,a,1\n0,b,2\n1,a,9\n1,b,2\n2,a,1\n2,b,4\n3,b,1\n");
    assert_has(&desk.expect(2, "fogcut solve p.toml --peaks trace.csv").err, "--fill");

    let peaks = "--peaks trace.csv --fill zero";
    assert_eq!(desk.json(&format!("fogcut solve p.toml {peaks} -o plan.json"))["traffic"], 8.5);
    desk.expect(0, &format!("fogcut verify p.toml plan.json {peaks}"));
    let replay = desk.json("fogcut replay p.toml trace.csv --fill zero --from plan.json --move-cost 1e9");
    assert_eq!(column(&replay["steps"], "previous_breaks"), "false false false false");

    assert_eq!(desk.json(&format!("fogcut solve p.toml {peaks} --quantile 75%"))["traffic"], 3.0);
    for wrong in
        ["--quantile 0.5", "--fill zero", "--peaks trace.csv --quantile 95", &format!("{peaks} -o trace.csv")]
    {
        desk.expect(2, &format!("fogcut solve p.toml {wrong}"));
    }
}

#[test]
fn a_relaxed_step_moves_no_idle_site() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("trace.csv", "t,a,b\ncalm,4,4\nflood,40,0\nflood,0,40\nflood,40,0\n");
    for move_cost in ["0", "0.5"] {
        let steps = &desk.json(&format!("fogcut replay p.toml trace.csv --move-cost {move_cost}"))["steps"];
        assert_eq!([column(steps, "moves"), column(steps, "traffic")], ["0 1 1 0", "8.0 20.0 20.0 20.0"]);
    }
}

#[test]
fn a_replay_totals_its_objective_and_writes_each_plan() {
    let desk = Desk::new();
    desk.write("p.toml", TWO_SITES);
    desk.write("trace.csv", "t,a,b\nMon <09:00>,4,4\nMon 10:00,6,6\n");
    let line = "fogcut replay p.toml trace.csv --algorithm exact,soo --move-cost 0.5";
    let replay = desk.json(&format!("{line} --plans plans -o out"));
    // RU is 0.8 with nothing placed. Then site a filters: 100 × 6/100 / 2 for its memory, and 0.9 for traffic.
    assert_near(&replay["totals"][0]["total_objective"], 0.8 + 3.9 + 0.5, 1e-12);
    assert_near(&replay["steps"][2]["objective_value"], 3.9 + 0.5, 1e-12);
    let soo = &replay["totals"][1];
    let with_moves = soo["total_objective"].as_f64().unwrap() + 0.5 * soo["moves"].as_f64().unwrap();
    assert_near(&soo["total_objective_at"][0]["total_objective"], with_moves, 1e-12);

    assert_eq!(replay["steps"][2]["plan"], "exact-000002.json");
    let verified = desk.json("fogcut verify p.toml plans/exact-000002.json --peaks trace.csv");
    assert_eq!(verified["traffic"], 9.0);
    assert_has(&desk.read("out/ru.svg"), "Mon &lt;09:00&gt;");

    let summary = desk.expect(0, line).out;
    assert_has(&summary, "2 steps, from Mon <09:00> to Mon 10:00.");
    assert!(summary.contains(" 5.2\n") && !summary.contains("optimal"), "{summary}");
    assert_eq!(desk.expect(0, &format!("{line} --steps")).out.matches("Mon 10:00 ").count(), 2);

    let by_traffic = desk.json("fogcut replay p.toml trace.csv --objective traffic -o out");
    assert_eq!(by_traffic["totals"][0]["total_objective"], 10.0);
    let page = desk.read("out/report.html");
    assert!(page.lines().any(|line| line.contains("Over time: traffic") && line.contains("the objective")));
}
