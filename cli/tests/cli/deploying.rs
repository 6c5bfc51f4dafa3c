//! Node-RED flows, split and run on a real Node-RED and Mosquitto.

use serde_json::{Value, json};

use crate::{Desk, assert_has, assert_near, eventually, is_running};

const TESTBED: &str = "fogcut testbed p.toml plan.json --flow flows.json --samples samples.jsonl --compare";
/// Every legal cut of the forking flow.
const CUTS: [&[&str]; 6] = [
    &[],
    &["enrich"],
    &["enrich", "parity"],
    &["enrich", "types"],
    &["enrich", "parity", "types"],
    &["enrich", "parity", "types", "merge"],
];

/// The forking flow imported as `p.toml`, with a plan that gives each named site its cut.
fn desk_with(sites: &[(&str, &[&str])]) -> Desk {
    let desk = Desk::new();
    desk.write("flows.json", include_str!("../forking-flow.json"));
    // More than are ever sent, so that no loss can hide behind a duplicate.
    desk.write("samples.jsonl", (0..5000).map(|number| format!("{number}\n")).collect::<String>());
    desk.write(
        "sites.csv",
        sites
            .iter()
            .fold("name,rate,capacity\n".to_owned(), |table, site| table + site.0 + ",4 kB/s,1 GiB\n"),
    );
    desk.expect(0, "fogcut import flows.json --site-table sites.csv -o p.toml");
    let name = |id: &&str| format!("{} [{id}]", if *id == "parity" { "switch" } else { "function" });
    let placement = |(site, cut): &(&str, &[&str])| json!({ "fog": cut.iter().map(name).collect::<Value>(), "sites": [site] });
    desk.write(
        "plan.json",
        json!({ "placements": sites.iter().map(placement).collect::<Value>() }).to_string(),
    );
    desk
}

fn outputs(desk: &Desk, flags: &str, at_least: u64) -> Value {
    let outputs = desk.json(&format!("{TESTBED} {flags}"))["outputs"].clone();
    assert!(outputs["expected"].as_u64() >= Some(at_least), "{outputs}");
    assert_eq!((&outputs["missing"], &outputs["unexpected"]), (&0.into(), &0.into()));
    outputs
}

#[test]
fn every_legal_cut_outputs_what_the_unsplit_flow_does() {
    for cut in CUTS {
        assert_eq!(outputs(&desk_with(&[("only", cut)]), "--warm-up 0 --duration 0.5", 20)["duplicates"], 0);
    }
}

#[test]
fn so_does_a_mix_of_cuts_over_three_sites() {
    let desk = desk_with(&[("a/#", CUTS[0]), ("b +", CUTS[3]), ("東京", CUTS[5])]);
    assert_eq!(outputs(&desk, "--warm-up 0 --duration 1", 100)["duplicates"], 0);
}

#[test]
fn nothing_is_lost_while_the_cloud_broker_is_down_for_ten_seconds() {
    outputs(&desk_with(&[("only", CUTS[2])]), "--warm-up 1 --outage 10 --duration 1", 1000);
}

#[test]
fn the_comparison_catches_a_node_that_was_wrongly_replicated() {
    let desk = desk_with(&[("a", CUTS[1]), ("b", CUTS[1])]);
    desk.write(
        "flows.json",
        desk.read("flows.json").replace(
            "Object.assign(msg",
            "context.set('n', msg.n = (context.get('n') ?? 0) + 1); Object.assign(msg",
        ),
    );
    assert!(
        desk.expect(1, &format!("{TESTBED} --warm-up 0 --duration 0.3 --json")).json()["outputs"]["missing"]
            .as_u64()
            > Some(0)
    );
}

#[test]
fn a_profile_measures_shares_and_touches_nothing() {
    let desk = desk_with(&[("only", CUTS[0])]);
    desk.write("samples.jsonl", "2\n4\n6\n7\n");
    let problem = desk.json("fogcut profile flows.json --samples samples.jsonl");
    let named = |list: &str, name: &str| {
        problem[list].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap().clone()
    };
    // Three of four samples are even.
    assert_near(&named("operators", "switch [parity]")["selectivity"], 0.75, 1e-3);
    assert_near(&named("sinks", "debug [odd]")["inputs"][0]["share"], 1.0 / 3.0, 1e-3);
    assert_eq!(
        (
            &named("operators", "function [count]")["replicable"],
            &named("operators", "function [merge]")["replicable"]
        ),
        (&false.into(), &Value::Null)
    );
    assert!(
        problem["send_speed"].as_f64() > Some(0.0)
            && named("operators", "function [types]")["speed"].as_f64() > Some(0.0)
    );
    assert!(!desk.path("touched").exists());
}

#[test]
fn settings_reach_the_bridges_and_never_a_flow() {
    let desk = desk_with(&[("../a #", CUTS[1]), ("b", CUTS[1]), ("c", CUTS[4])]);
    desk.write("brokers.toml", "username = 'u'\npassword = 'bridge-secret'\nca_file = 'ca.pem'\naddresses = { cloud = 'hub.example:8883' }");
    desk.expect(0, "fogcut deploy p.toml plan.json --flow flows.json --settings brokers.toml -o out");
    assert_eq!(desk.expect(0, "ls out/flows").out, "cloud.json\ncut-1.json\ncut-2.json\n");
    desk.expect(1, "grep -r -e secret -e hub.example out/flows out/settings.js");
    assert_has(
        &desk.read("out/brokers/%2E%2E%2Fa%20%23.conf"),
        "topic # out 1 fogcut/out/cloud/ fogcut/in/%2E%2E%2Fa%20%23/\nbridge_cafile ca.pem",
    );
    assert_eq!(desk.expect(0, "grep -h ^listener out/brokers/* | sort -u").out, "listener 1883 127.0.0.1\n");
    assert_eq!(desk.read("out/flows/cloud.json").matches("\"mqtt in\"").count(), 7);

    desk.write("out/flows/cut-3.json", "[]");
    let again = "fogcut deploy p.toml plan.json --flow flows.json --settings brokers.toml -o out";
    assert_has(&desk.expect(0, again).err, "also holds \"flows/cut-3.json\", which");
    for (status, keys, words) in [
        (2, "", "needs a password_file"),
        (2, "password_file = 'p'\nca_file = 'ca'", "a ca_file needs TLS"),
        (2, "password_file = 'p'\ncert_file = 'c'", "both a cert_file and a key_file"),
        (0, "password_file = 'p'", "takes passwords and data unencrypted"),
    ] {
        desk.write("brokers.toml", format!("[listener]\naddress = '0.0.0.0'\nport = 8883\n{keys}"));
        assert_has(&desk.expect(status, again).err, words);
    }
    desk.write("flows.json", desk.read("flows.json").replace("[[\"count\"]]", "[[\"count\", \"odd\"]]"));
    assert_has(
        &desk.expect(2, "fogcut deploy p.toml plan.json --flow flows.json").err,
        "differ in the wires \"function [merge] -> debug [odd]\"",
    );
}

#[test]
fn what_cannot_be_split_is_named() {
    let desk = desk_with(&[("only", CUTS[0])]);
    for (old, new, cause) in [
        ("\"type\": \"switch\"", "\"type\": \"link call\"", "\"link call [parity]\": a link call returns"),
        ("\"type\": \"debug\"", "\"type\": \"http response\"", "\"http response [odd]\": it answers"),
        (
            "\"type\": \"inject\", \"z\": \"t3\"",
            "\"type\": \"catch\", \"z\": \"t1\"",
            "\"file [out]\": a catch",
        ),
        ("[[\"count\"]]", "[[\"count\", \"enrich\"]]", "form a cycle"),
    ] {
        desk.write("bad.json", desk.read("flows.json").replace(old, new));
        assert_has(&desk.expect(2, "fogcut import bad.json").err, cause);
    }
}

#[test]
fn ctrl_c_stops_all_that_the_testbed_started_and_a_missing_program_is_explained() {
    let desk = desk_with(&[("only", CUTS[1])]);
    let scratch = desk.path("scratch").display().to_string();
    let mut testbed = desk
        .command(&format!("mkdir scratch; TMPDIR=$PWD/scratch exec {TESTBED} --duration 100 2> /dev/null"))
        .spawn()
        .unwrap();
    eventually(|| desk.run("find scratch -name flows.json").out.lines().count() == 2);
    assert!(is_running(&scratch));
    desk.expect(0, &format!("kill -INT {}", testbed.id()));
    assert_eq!(testbed.wait().unwrap().code(), Some(1));
    assert!(!is_running(&scratch) && desk.run("ls -A scratch").out.is_empty());
    assert_has(
        &desk.expect(1, &format!("PATH=$(dirname $(command -v fogcut)) {TESTBED}")).err,
        "npm install --global node-red@4",
    );
}
