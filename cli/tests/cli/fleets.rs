//! Fleets whose sites differ, through every command.

use serde_json::json;

use crate::{Desk, assert_has, assert_near};

const GATEWAYS: &str = "examples/gateways/problem.toml";

/// At 1 GB a month for each 380.5 B/s, `gate` pays 2,628 to send its camera's stream, or 262.8 to send its labels.
const SMALL: &str = r#"
format = 2
objective = "cost"
resource = "both"
price_per_gb = 1
sources = [{ name = "camera", message_size = 1e4 }, { name = "meter", message_size = 100 }]
operators = [
  { name = "<detect>", inputs = ["camera"], selectivity = 0.1, cost = 2, speed = 2e6, footprint = 1e6, needs = ["gpu"], message_size = 1e3 },
]
sinks = [{ name = "alerts", inputs = ["<detect>"], deadline = 0.1 }, { name = "store", inputs = ["meter"] }]
sites = [
  { name = "gate", rates = { camera = 1e6 }, capacity = 4e6, cores = 1, uplink = 2e6, has = ["GPU"] },
  { name = "=shed", rates = { camera = 5e5, meter = 1e3 }, capacity = 4e6, cores = 1, uplink = 2e6 },
  { name = "yard", rates = { camera = 2e5 }, capacity = 4e6, cores = 1, uplink = 2e6 },
]
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("small.toml", SMALL);
    desk
}

#[test]
fn a_plan_says_what_it_saves_and_what_each_site_does() {
    let desk = desk();
    let plan = desk.json("fogcut solve small.toml --per-site sites.csv --report plan.html -o plan.json");
    assert_near(&plan["cost"], 2628.0 * 0.801, 1e-12);
    assert_near(&plan["all_cloud_cost"], 2628.0 * 1.701, 1e-12);
    assert_near(&plan["all_at_site_cost"], 2628.0 * 0.171, 1e-12);
    assert_eq!(desk.json("fogcut verify small.toml plan.json")["claim"], "proven");

    let table = desk.read("sites.csv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["site", "fog", "traffic", "memory", "cpu", "cost", "response.alerts"]);
    assert_eq!(rows[1][..5], ["gate", "<detect>", "100000", "3000000", "0.5"]);
    assert_near(&json!(rows[1][6].parse::<f64>().unwrap()), 0.01 + 1e3 / 1.9e6, 1e-12);
    assert_eq!(rows[2][..3], ["'=shed", "", "501000"]);

    let page = desk.read("plan.html");
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(!page.contains("<detect>") && !page.contains("src=") && !page.contains("href="));
    assert_has(&page, "2,365.20 a month");
    assert_has(&desk.expect(0, "fogcut solve small.toml").out, "449.39 a month (it does not fit 2 sites)");
}

#[test]
fn every_unfit_site_is_named_and_the_others_are_still_planned() {
    let desk = desk();
    let slow = |index| {
        format!(
            "  {{ name = \"slow{index}\", rates = {{ camera = 5e5 }}, capacity = 4e6, cores = 1, uplink = 4e5 }},\n"
        )
    };
    desk.write(
        "unfit.toml",
        SMALL.replace("sites = [\n", &format!("sites = [\n{}", (0..12).map(slow).collect::<String>())),
    );
    assert_has(&desk.expect(3, "fogcut solve unfit.toml").out, "\"slow11\" needs an uplink of 605.3 kB/s");
    let unfit = &desk.expect(3, "fogcut solve unfit.toml --json").json()["unfit_sites"];
    assert_eq!(unfit.as_array().unwrap().len(), 12);
    assert_near(&unfit[11]["uplink"], 5e5 + 1e4 / 0.095, 1e-7);
    assert_eq!(unfit[11]["has"], json!(["gpu"]));

    let relaxed = desk.json("fogcut solve unfit.toml --relax -o plan.json");
    assert_eq!(relaxed["status"], "relaxed");
    assert_eq!(relaxed["placements"][1], json!({ "fog": ["<detect>"], "sites": ["gate"] }));
    desk.expect(1, "fogcut verify unfit.toml plan.json");
    desk.expect(0, "fogcut solve unfit.toml --relax --report plan.html");
    assert_eq!(desk.read("plan.html").matches("it does not fit 12 sites").count(), 2);
    desk.expect(0, "fogcut export unfit.toml --format lp -o model.lp && glpsol --lp model.lp");
    desk.write("dearest.toml", desk.read("unfit.toml").replace("\"slow7\",", "\"slow7\", price_per_gb = 2,"));
    assert_eq!(desk.json("fogcut upgrade dearest.toml --count 1 --has gpu")["upgraded"], json!(["slow7"]));
    assert_has(
        &desk.expect(0, "fogcut upgrade unfit.toml --count 1 --has gup").err,
        "no operator needs \"gup\"",
    );
    let mended = desk.json("fogcut upgrade unfit.toml --count 12 --has gpu");
    assert_eq!(
        (&mended["before"]["unfit_sites"], &mended["after"]["status"]),
        (&json!(12), &json!("optimal"))
    );
}

#[test]
fn an_upgrade_goes_to_the_site_that_saves_most() {
    let upgrade = desk().json("fogcut upgrade small.toml --count 1 --like gate");
    assert_eq!(upgrade["upgraded"], json!(["=shed"]));
    assert_near(&upgrade["saving"], 2628.0 * 0.45, 1e-12);
    assert_near(&upgrade["ranking"][1]["saving"], 2628.0 * 0.18, 1e-12);
    assert_eq!(upgrade["regret"], 0.0);
}

#[test]
fn a_trace_may_give_each_source_or_each_site_s_total() {
    let desk = desk();
    let rows = ["1,gate,camera,1e6", "2,gate,camera,0", "1,gate,meter,0", "2,gate,meter,4e5"];
    desk.write("long.csv", format!("time,site,source,value\n{}\n", rows.join("\n")));
    let steps = &desk.json("fogcut replay small.toml long.csv --fill zero")["steps"];
    assert_eq!([&steps[0]["traffic"], &steps[1]["traffic"]], [1e5, 4e5]);
    assert_eq!(desk.json("fogcut solve small.toml --peaks long.csv --fill zero")["traffic"], 5e5);
    desk.write("sensors.csv", desk.read("long.csv").replace("source", "sensor"));
    assert_eq!(desk.json("fogcut solve small.toml --peaks sensors.csv --fill zero")["traffic"], 5e5);
    desk.write("typo.csv", "time,site,source,value\n1,gate,camra,5\n");
    assert_has(&desk.expect(2, "fogcut replay small.toml typo.csv").err, "did you mean \"camera\"");

    desk.write("wide.csv", "time,gate,yard\n1,2e5,1e5\n");
    assert_eq!(desk.json("fogcut replay small.toml wide.csv --fill zero")["steps"][0]["traffic"], 1.2e5);
    desk.write("bare.csv", "time,gw-000\n1,56\n");
    assert_has(
        &desk.expect(2, &format!("fogcut replay {GATEWAYS} bare.csv --fill previous")).err,
        "--unit msgs/s",
    );
    let same = desk.json(&format!("fogcut solve {GATEWAYS} --peaks bare.csv --fill previous --unit msgs/s"));
    assert_near(
        &same["cost"],
        desk.json(&format!("fogcut solve {GATEWAYS}"))["cost"].as_f64().unwrap(),
        1e-9,
    );
}

#[test]
fn the_gateways_go_through_every_command() {
    let desk = desk();
    let ran = desk.expect(0, &format!("fogcut solve {GATEWAYS} -o plan.json --json"));
    assert!(!ran.err.contains("inherited"), "{}", ran.err);
    let plan = ran.json();
    let cost = plan["cost"].as_f64().unwrap();
    assert!(plan["status"] == "optimal" && cost < plan["all_cloud_cost"].as_f64().unwrap());

    desk.expect(0, &format!("fogcut export {GATEWAYS} --format json -o problem.json"));
    assert_near(&desk.json("fogcut solve problem.json")["cost"], cost, 1e-9);
    let sweep = desk.json(&format!("fogcut sweep {GATEWAYS} --points 3 --gap 1e-6"));
    assert!(sweep["points"][2]["cost"].as_f64().unwrap() <= cost * (1.0 + 1e-6));
    assert_near(
        &desk.json(&format!("fogcut solve {GATEWAYS} --from plan.json --move-cost 1"))["objective_value"],
        cost,
        1e-9,
    );
    let prediction = desk.json(&format!("fogcut predict {GATEWAYS} plan.json"));
    // A plan keeps every site's and link's limit, but takes each operator to run in parallel where it must.
    assert!(prediction["bottlenecks"].as_array().unwrap().iter().all(|each| each["kind"] == "replica"));
    desk.expect(0, &format!("fogcut export {GATEWAYS} --format dot --plan plan.json | dot -Tsvg > plan.svg"));
    desk.expect(0, &format!("fogcut trace {GATEWAYS} --steps 3 -o day.csv"));
    assert_eq!(desk.json(&format!("fogcut replay {GATEWAYS} day.csv"))["totals"][0]["proven"], 3);
    desk.expect(
        0,
        &format!("fogcut generate fleet --application {GATEWAYS} -o own && fogcut solve own/problem.toml"),
    );
}

#[test]
fn an_outside_solver_gets_the_options_and_one_for_plain_problems_fails() {
    let desk = desk();
    desk.expect(0, "fogcut generate fleet --sites 30 -o fleet && fogcut export fleet/problem.toml --format json -o fleet.json");
    let optimum = desk.json("fogcut solve fleet/problem.toml")["objective_value"].as_f64().unwrap();
    assert_has(&desk.expect(1, "python3 examples/solvers/heuristic.py fleet.json old.json").err, "KeyError");
    desk.expect(0, "python3 -B examples/solvers/scip.py fleet.json plan.json 60");
    assert_near(&desk.json("fogcut verify fleet/problem.toml plan.json")["objective_value"], optimum, 1e-8);
    desk.expect(0, "fogcut export fleet/problem.toml --format mps -o fleet.mps");
    desk.expect(0, "python3 examples/solvers/highs_mps.py fleet.mps answer.json 60");
    assert_near(
        &serde_json::from_str::<serde_json::Value>(&desk.read("answer.json")).unwrap()["objective"],
        optimum,
        1e-8,
    );
}
