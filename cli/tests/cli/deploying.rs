//! Node-RED flows, split and run on a real Node-RED and Mosquitto.

use serde_json::{Value, json};

use crate::{Desk, assert_has, assert_near, eventually, is_running, root};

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

/// The forking flow imported as a central one into `p.toml`, with a plan that gives each named site its cut.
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
    desk.expect(0, "fogcut import flows.json --site-table sites.csv --runs-on central -o p.toml");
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
fn bytes_can_be_read_as_numbers_after_a_cut_and_sequences_compare_equal() {
    let desk = desk_with(&[("only", CUTS[1])]);
    let node = |id: &str, kind: &str, code: &str, next: &[&str]| json!({ "id": id, "type": kind, "func": code, "console": true, "x": 1, "y": 1, "wires": [next] });
    let read = "const { words, raw } = msg;
        return { payload: [new DataView(words.buffer).getFloat32(0, true), ...new Int32Array(raw.buffer, raw.byteOffset, 2)] };";
    let flow = json!([
        node("in", "udp in", "", &["enrich"]),
        node(
            "enrich",
            "function",
            "return { words: new Uint16Array([msg.payload, 0x41cf]), raw: Buffer.alloc(8, msg.payload) };",
            &["read"]
        ),
        node("read", "function", read, &["split"]),
        node("split", "split", "", &["out"]),
        node("out", "debug", "", &[]),
    ]);
    desk.write("flows.json", flow.to_string());
    desk.expect(0, "fogcut import flows.json --site-table sites.csv --runs-on gateways -o p.toml");
    outputs(&desk, "--warm-up 0 --duration 0.5", 60);
}

#[test]
fn nothing_is_lost_while_the_cloud_broker_is_down_for_ten_seconds() {
    outputs(&desk_with(&[("only", CUTS[2])]), "--warm-up 1 --outage 10 --duration 1", 1000);
}

/// A gateway's flow in which `number` counts its site's messages, and `tag` reads its site's variable.
fn gateway_desk(import_flags: &str) -> Desk {
    let desk = desk_with(&[("a", CUTS[0]), ("b", CUTS[0]), ("c", CUTS[0])]);
    let node = |id: &str, kind: &str, code: &str, next: &[&str]| json!({ "id": id, "type": kind, "z": "t", "func": code, "console": true, "x": 1, "y": 1, "wires": [next] });
    let flow = json!([
        { "id": "t", "type": "tab" },
        node("in", "udp in", "", &["tag"]),
        node("tag", "function", "msg.site = env.get('SITE_ID') ?? 'none'; return msg;", &["number"]),
        node("number", "function", "context.set('n', msg.n = (context.get('n') ?? 0) + 1); return msg;", &["pair"]),
        node("pair", "function", "return { payload: [msg.n, msg.payload], site: msg.site };", &["split", "out"]),
        node("split", "split", "", &["forget"]),
        node("forget", "function", "return { payload: msg.payload };", &["out"]),
        node("out", "debug", "", &[]),
    ]);
    desk.write("flows.json", flow.to_string());
    desk.expect(0, &format!("fogcut import flows.json --site-table sites.csv {import_flags} -o p.toml"));
    desk.expect(0, "fogcut solve p.toml --algorithm cloud -o plan.json");
    desk
}

#[test]
fn each_site_keeps_its_own_state_and_variables_while_two_engines_share_the_cloud() {
    let desk = gateway_desk("");
    assert_eq!(outputs(&desk, "--warm-up 0 --duration 0.5 --cloud-engines 2", 300)["duplicates"], 0);
}

#[test]
fn the_comparison_names_what_a_wrong_move_changes() {
    let desk = gateway_desk("--portable number");
    let merged = desk.expect(1, &format!("{TESTBED} --warm-up 0 --duration 0.3 --json")).json();
    assert!(merged["outputs"]["missing"].as_u64() > Some(0));
    assert_eq!(merged["differences"][0]["node"], "debug [out]");

    let desk = gateway_desk("--portable tag --portable number");
    let ran = desk.expect(1, &format!("{TESTBED} --warm-up 0 --duration 0.3"));
    assert_has(&ran.out, "msg.site is 'none', not 'a'");
}

#[test]
fn a_problem_that_overrules_the_flow_is_warned_of_and_one_that_tears_it_is_refused() {
    let desk = gateway_desk("");
    desk.write("p.toml", desk.read("p.toml").replace("pinned = true", ""));
    desk.expect(0, "fogcut solve p.toml --algorithm cloud -o plan.json");
    let ran = desk.expect(0, "fogcut deploy p.toml plan.json --flow flows.json");
    assert_has(
        &ran.err,
        "\"function [number]\" would run in the cloud, but it keeps state across messages. The sites' streams would merge",
    );
    assert_has(&ran.err, "\"function [tag]\" would run in the cloud, but it reads its host's variable");

    // As release 0.1 imported these.
    for (name, source, operators, sink, cause) in [
        (
            "websocket-reply",
            "in",
            "{ name = 'f', inputs = ['in'], selectivity = 1, cost = 1 }",
            "{ name = 'wo', inputs = ['f'] }",
            "tied by a shared connection",
        ),
        (
            "polled-device",
            "every-second",
            "{ name = 'read', inputs = ['every-second'], selectivity = 1, cost = 1 }, { name = 'scale', inputs = ['read'], selectivity = 1, cost = 1 }",
            "{ name = 'store', inputs = ['scale'] }",
            "talks to hardware",
        ),
    ] {
        let flow = root().join(format!("deploy/tests/flows/{name}.json"));
        desk.write("p.toml", format!("objective = 'traffic'\nsites = 'sites.csv'\nsources = [{{ name = '{source}' }}]\noperators = [{operators}]\nsinks = [{sink}]"));
        desk.expect(0, "fogcut solve p.toml --algorithm cloud -o plan.json");
        assert_has(
            &desk.expect(2, &format!("fogcut deploy p.toml plan.json --flow '{}'", flow.display())).err,
            cause,
        );
    }
}

#[test]
fn the_cloud_gets_the_engines_that_its_load_needs_where_state_allows() {
    let needs = |import_flags: &str| {
        let desk = gateway_desk(import_flags);
        // Each site then leaves half a core's work to the cloud.
        desk.write("p.toml", format!("send_speed = 8000\n{}", desk.read("p.toml")));
        let ran = desk.expect(0, "fogcut deploy p.toml plan.json --flow flows.json");
        (desk.read("deployment/hosts.csv").matches("\ncloud,").count(), ran.err.contains("will fall behind"))
    };
    assert_eq!(needs(""), (3, false));
    assert_eq!(needs("--fleet-state number"), (1, true));
}

#[test]
fn a_profile_measures_shares_and_touches_nothing() {
    let desk = desk_with(&[("only", CUTS[0])]);
    desk.write("samples.jsonl", "2\n4\n6\n7\n");
    let problem =
        desk.json("fogcut profile flows.json --samples samples.jsonl --runs-on central --time-limit 1");
    let named = |list: &str, name: &str| {
        problem[list].as_array().unwrap().iter().find(|node| node["name"] == name).unwrap().clone()
    };
    // Three of four samples are even.
    assert_near(&named("operators", "switch [parity]")["selectivity"], 0.75, 1e-3);
    let enrich = named("operators", "function [enrich]");
    assert!(enrich["message_size"].as_f64() > problem["sources"][0]["message_size"].as_f64());
    assert!(enrich["cost"].as_f64() > Some(0.0) && enrich["assumed"].is_null());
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
fn a_profile_measures_state_and_each_sources_rate_and_looks_inside_subflows() {
    let desk = Desk::new();
    let flow = json!([
        { "id": "s", "type": "subflow", "in": [{ "wires": [{ "id": "half" }] }], "out": [{ "wires": [{ "id": "half", "port": 0 }] }] },
        { "id": "half", "type": "function", "z": "s", "func": "return msg.payload % 2 ? msg : null;", "x": 1, "y": 1, "wires": [[]] },
        { "id": "fast", "type": "udp in", "name": "fast", "x": 1, "y": 1, "wires": [["sub"]] },
        { "id": "slow", "type": "udp in", "name": "slow", "x": 1, "y": 1, "wires": [["model"]] },
        { "id": "sub", "type": "subflow:s", "x": 1, "y": 1, "wires": [["out"]] },
        { "id": "model", "type": "function", "initialize": "weights = new Float64Array(5e6).fill(1);", "func": "return weights && msg;", "x": 1, "y": 1, "wires": [["out"]] },
        { "id": "out", "type": "debug", "x": 1, "y": 1, "wires": [] },
    ]);
    desk.write("flows.json", flow.to_string());
    let sample = |source: &str, n: usize, time: f64| {
        format!("{}\n", json!({ "fogcut_source": source, "fogcut_time": time, "payload": n }))
    };
    let fast = (0..40).map(|n| sample("fast", n, n as f64 / 4.0));
    desk.write("samples.jsonl", fast.chain((0..10).map(|n| sample("slow", n, n as f64))).collect::<String>());
    desk.write("sites.csv", "name,capacity,cores,Fast msgs/s,Slow msgs/s\na,1 GiB,4,1,\n");
    let ran = desk.expect(
        0,
        "fogcut profile flows.json --samples samples.jsonl --site-table sites.csv --time-limit 1 -o p.json",
    );
    assert_has(&ran.err, "4 msgs/s");
    let problem: Value = serde_json::from_str(&desk.read("p.json")).unwrap();
    assert_near(&problem["sources"][0]["share"], 0.8, 1e-6);
    assert_near(&problem["operators"][0]["selectivity"], 0.5, 1e-6);
    assert_near(&problem["operators"][1]["footprint"], 40e6, 0.05);
    assert_eq!((&problem["resource"], &problem["max_cores"]), (&json!("both"), &json!(1.0)));
    assert_eq!(problem["columns"]["rate.slow [slow]"], "Slow msgs/s");
    desk.expect(0, "fogcut solve p.json");
}

#[test]
fn settings_reach_the_bridges_and_never_a_flow() {
    let desk = desk_with(&[("../a #", CUTS[1]), ("b", CUTS[1]), ("c", CUTS[4])]);
    desk.write("brokers.toml", "username = 'u'\npassword = 'bridge-secret'\nca_file = 'ca.pem'\naddresses = { cloud = 'hub.example:8883' }");
    desk.expect(0, "fogcut deploy p.toml plan.json --flow flows.json --settings brokers.toml -o out");
    assert_eq!(desk.expect(0, "ls out/flows | cut -d - -f 1").out, "cloud\nsite\nsite\n");
    desk.expect(0, "cd out/flows; for file in *; do [ ${file#*-} = $(sha256sum $file | cut -c 1-12).json ] || exit 1; done");
    assert_eq!(desk.expect(0, "stat -c %a out/brokers/* | sort -u").out, "600\n");
    desk.expect(1, "grep -r -e -secret -e hub.example out/flows out/settings.js");
    assert_has(
        &desk.read("out/brokers/%2E%2E%2Fa%20%23.conf"),
        "topic # out 1 fogcut/out/cloud/ fogcut/in/%2E%2E%2Fa%20%23/\nbridge_cafile ca.pem",
    );
    assert_eq!(desk.expect(0, "grep -h ^listener out/brokers/* | sort -u").out, "listener 18830 127.0.0.1\n");

    desk.write("out/flows/cut-3.json", "[]");
    let again = "fogcut deploy p.toml plan.json --flow flows.json --settings brokers.toml -o out";
    assert_has(&desk.expect(0, again).err, "also holds \"flows/cut-3.json\", which");
    for (status, keys, words) in [
        (2, "", "needs a password_file"),
        (2, "password_file = ' '", "brokers.toml:4:17: listener.password_file is empty"),
        (2, "password_file = 'p'\nca_file = 'ca'", "a ca_file needs TLS"),
        (2, "password_file = 'p'\ncert_file = 'c'", "both a cert_file and a key_file"),
        (0, "password_file = 'p'", "takes passwords and data unencrypted"),
        (0, "password_file = 'p'", "any of them can publish as another"),
    ] {
        desk.write("brokers.toml", format!("[listener]\naddress = '0.0.0.0'\nport = 8883\n{keys}"));
        assert_has(&desk.expect(status, again).err, words);
    }
    for (line, cause) in [
        (r#"password = "7714\t""#, "password is empty, or holds"),
        ("password = 7714", "a password is text in quotes"),
        ("password = '7714", "brokers.toml:1:"),
        ("pasword = '7714'", "did you mean \"password\"?"),
    ] {
        desk.write("brokers.toml", line);
        let error = desk.expect(2, again).err;
        assert_has(&error, cause);
        assert!(!error.contains("7714"), "the password is shown: {error}");
    }
    desk.write("flows.json", desk.read("flows.json").replace("[[\"count\"]]", "[[\"count\", \"out\"]]"));
    assert_has(
        &desk.expect(2, "fogcut deploy p.toml plan.json --flow flows.json").err,
        "differ in the wires \"function [merge] -> file [out]\"",
    );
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
