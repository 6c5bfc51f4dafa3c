//! Every pair of the model's keys, with every command and algorithm, works or is refused with its reason.

use serde_json::{Value, json};

use crate::python_checker::CHECK;
use crate::{Desk, assert_near};

/// A key, or a few that only make sense together, as a change to the problem.
type Feature = (&'static str, fn(&mut Value));

fn at_each_site(problem: &mut Value, key: &str, values: [Value; 4]) {
    values.into_iter().enumerate().for_each(|(site, value)| problem["sites"][site][key] = value);
}

const FEATURES: [Feature; 18] = [
    ("compute", |problem| problem["objective"] = "compute".into()),
    ("traffic", |problem| problem["objective"] = "traffic".into()),
    ("cost", |problem| {
        problem["objective"] = "cost".into();
        problem["price_per_gb"] = 10.into();
        problem["cloud_core_hour"] = 0.04.into();
        problem["site_core_hour"] = 0.5.into();
    }),
    ("cpu", |problem| problem["resource"] = "cpu".into()),
    ("both", |problem| problem["resource"] = "both".into()),
    ("rates", |problem| {
        problem["sites"][0].as_object_mut().unwrap().remove("rate");
        problem["sites"][0]["rates"] = json!({ "camera": 900 });
    }),
    ("footprint", |problem| problem["operators"][1]["footprint"] = 2500.into()),
    ("needs", |problem| {
        problem["operators"][1]["needs"] = json!(["gpu"]);
        at_each_site(problem, "has", [json!(["gpu"]), json!([]), json!(["GPU"]), json!(["gpu"])]);
    }),
    ("deadline", |problem| {
        problem["sinks"][0]["deadline"] = 0.15.into();
        problem["engine_delay"] = 0.01.into();
    }),
    ("send_once", |problem| problem["send_once"] = true.into()),
    ("sending", |problem| {
        problem["send_speed"] = 2e4.into();
        problem["send_time"] = 0.002.into();
        problem["receive_time"] = 0.002.into();
    }),
    ("max_cores", |problem| problem["max_cores"] = 1.into()),
    ("links", |problem| {
        at_each_site(problem, "uplink", [9000, 4000, 9000, 1500].map(Value::from));
        at_each_site(problem, "delay", [0.01, 0.02, 0.005, 0.03].map(Value::from));
    }),
    ("regions", |problem| {
        problem["regions"] = json!([{ "name": "north", "bandwidth": 1500 }, { "name": "bay", "parent": "north", "bandwidth": 700 }]);
        problem["sites"][0]["region"] = "bay".into();
        problem["sites"][1]["region"] = "north".into();
    }),
    ("max_cuts", |problem| problem["max_cuts"] = 2.into()),
    ("pinned", |problem| problem["operators"][0]["pinned"] = true.into()),
    ("unreplicable", |problem| problem["operators"][2]["replicable"] = false.into()),
    ("local", |problem| {
        problem["sinks"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "name": "screen", "inputs": ["clean"], "local": true }));
    }),
];

/// The commands that must end well. `p.json` has a plan in `plan.json`, and a trace in `trace.csv`.
const COMMANDS: [&str; 16] = [
    "solve p.json --per-site sites.csv --report plan.html",
    "solve p.json --headroom 5% --from plan.json --move-cost 0.01 --changes changes.csv",
    "solve p.json --bandwidth 1 --relax",
    "solve p.json --peaks trace.csv --relax",
    "export p.json --format mps",
    "export p.json --format lp",
    "export p.json --format dot --plan plan.json",
    "predict p.json plan.json --dot d.dot",
    "predict p.json plan.json --model paper",
    "sweep p.json --points 3",
    "sweep p.json --caps --points 3",
    "upgrade p.json --count 1 --capacity 1MB --cores 4",
    "replay p.json trace.csv --algorithm exact,soo-knapsack,min-cut --move-cost 0.01 --relax",
    "replay p.json trace.csv --hindsight --move-cost 0.01",
    "bench suite.toml -o results",
    "report results -o report",
];

const HEURISTICS: [&str; 5] = ["cloud", "min-cut", "soo", "soo-knapsack", "rcs"];
const RIVALS: &[&str] = if cfg!(feature = "highs") { &["highs", "highs-cuts"] } else { &[] };

fn base() -> Value {
    let site = |name: &str, rate: u32, capacity: u32, cores: u32| json!({ "name": name, "rate": rate, "capacity": capacity, "cores": cores });
    let operator = |name: &str, input: &str, selectivity: f64, speed: f64| json!({ "name": name, "inputs": [input], "selectivity": selectivity, "cost": 1, "speed": speed, "message_size": 50 });
    json!({
        "format": 2, "bandwidth": 3000, "compute_weight": 4,
        "sites": [site("a", 1000, 9000, 2), site("b", 700, 4000, 1), site("c", 1300, 6000, 4), site("d", 400, 3500, 1)],
        "sources": [{ "name": "camera", "share": 0.8, "message_size": 100 }, { "name": "meter", "share": 0.2, "message_size": 20 }],
        "operators": [
            operator("clean", "camera", 0.6, 9e3),
            operator("detect", "clean", 0.1, 2e3),
            operator("shrink", "clean", 0.3, 5e3),
            operator("average", "meter", 0.2, 8e3),
        ],
        "sinks": [{ "name": "alerts", "inputs": ["detect"] }, { "name": "archive", "inputs": ["shrink", "average"] }],
    })
}

fn check_algorithms(desk: &Desk) {
    let optimum = desk.json("fogcut solve p.json -o plan.json --certificate proof.json");
    let least = optimum["objective_value"].as_f64().unwrap();
    assert_eq!(optimum["status"], "optimal");
    assert_eq!(desk.json("fogcut verify p.json plan.json --certificate proof.json")["proven"], true);
    desk.expect(0, "fogcut export p.json --format json -o exported.json");
    assert_near(&desk.json("fogcut solve exported.json")["objective_value"], least, 1e-9);
    let second = desk.run(&format!("{CHECK} exported.json plan.json proof.json"));
    let is_refused = second.out.contains("leaves out proofs that use a cap");
    assert!(second.status == 0 || is_refused, "{}{}", second.out, second.err);
    for rival in RIVALS {
        assert_near(
            &desk.json(&format!("fogcut solve p.json --algorithm {rival}"))["objective_value"],
            least,
            1e-7,
        );
    }
    for heuristic in HEURISTICS {
        let ran = desk.run(&format!("fogcut solve p.json --algorithm {heuristic} --json -o other.json"));
        if ran.status == 2 {
            assert!(ran.err.contains("cannot plan for regions or a cap"), "{heuristic}: {}", ran.err);
            continue;
        }
        let plan = ran.json();
        if ran.status == 0 {
            assert!(plan["objective_value"].as_f64() >= Some(least * (1.0 - 1e-9)), "{heuristic}");
            desk.expect(0, "fogcut verify p.json other.json");
        } else {
            assert!(ran.status == 1 && plan["reason"].is_string(), "{heuristic}: {plan}");
        }
    }
}

fn check_pair(features: [&Feature; 2]) {
    let names = features.map(|feature| feature.0);
    println!("{names:?}");
    let desk = Desk::new();
    let mut problem = base();
    features.iter().for_each(|feature| feature.1(&mut problem));
    desk.write("p.json", problem.to_string());
    desk.write("trace.csv", "time,a,b,c,d\n0,900,700,1200,400\n1,1000,500,1300,300\n");
    desk.write("suite.toml", "solvers = ['exact', 'min-cut']\n[[instances]]\nproblem = 'p.json'");
    check_algorithms(&desk);
    for command in COMMANDS {
        desk.expect(0, &format!("fogcut {command}"));
    }
}

#[test]
fn each_pair_of_keys_works_with_each_command_and_algorithm() {
    for (index, first) in FEATURES.iter().enumerate() {
        FEATURES[index + 1..].iter().for_each(|second| check_pair([first, second]));
    }
}
