//! A deployed bundle loses no message, on real brokers and engines with the listener on.

use serde_json::{Value, json};

use crate::hosts::{Hosts, Process, program_sets};
use crate::{assert_has, eventually};

const COUNT: usize = 500;
/// While it stalls, all that it has sent is still on the wire to the next node.
const BURST: &str = "for (let n = 0; n < env.get('COUNT'); n++) {
    node.send({ payload: `${env.get('RUN')}-${n}`, bulk: Buffer.alloc(n === 1 ? Number(env.get('BULK')) : 0, 7) });
}
node.warn(`sent ${env.get('RUN')}`);
const end = Date.now() + Number(env.get('STALL_MS') ?? 0);
while (Date.now() < end);";
const SHOW: &str = "const isWhole = msg.bulk.every((byte) => byte === 7);
return { payload: `GOT ${msg.fogcut_site} ${msg.payload} ${isWhole && msg.bulk.length}` };";

/// Hosts whose sites each send a burst as they start, and whose cloud prints what it gets.
fn deployed(programs: &str, import_flags: &str) -> Hosts {
    let hosts = Hosts::new(programs);
    let function = |id: &str, code: &str, next: &str| json!({ "id": id, "type": "function", "z": "t", "func": code, "x": 1, "y": 1, "wires": [[next]] });
    let flow = json!([
        { "id": "t", "type": "tab" },
        { "id": "boot", "type": "inject", "z": "t", "once": true, "onceDelay": 0.001, "x": 1, "y": 1, "wires": [["burst"]] },
        function("burst", BURST, "copy"),
        function("copy", "return { payload: msg.payload, bulk: msg.bulk };", "show"),
        function("show", SHOW, "out"),
        { "id": "out", "type": "debug", "z": "t", "console": true, "tosidebar": false, "active": true, "x": 1, "y": 1, "wires": [] },
    ]);
    hosts.desk.write("flows.json", flow.to_string());
    deploy(&hosts, import_flags);
    hosts
}

/// Deploys the plan in which the sites run as little as they may.
fn deploy(hosts: &Hosts, import_flags: &str) {
    hosts.desk.expect(
        0,
        &format!(
            "fogcut import flows.json --site-table sites.csv {import_flags} -o p.toml && fogcut solve p.toml --algorithm cloud -o plan.json && \
             fogcut deploy p.toml plan.json --flow flows.json --settings brokers.toml -o out"
        ),
    );
}

/// Starts a site's engine, and waits until it has sent its burst.
fn burst(hosts: &Hosts, site: &str, run: &str, bulk: usize) -> Process {
    let engine = hosts.engine(site, &format!("COUNT={COUNT} RUN={run} BULK={bulk}"));
    hosts.wait_for(&format!("{site}.log"), &format!("sent {run}"));
    engine
}

/// Waits for a burst, which must come whole, once, in order and in its site's name.
#[track_caller]
fn assert_arrives(hosts: &Hosts, site: &str, run: &str, bulk: usize) {
    let line = |n: usize| format!("GOT {site} {run}-{n} {}", if n == 1 { bulk } else { 0 });
    hosts.wait_for("cloud.log", &line(COUNT - 1));
    let log = hosts.log("cloud.log");
    let came: Vec<&str> = log
        .lines()
        .filter_map(|text| Some(&text[text.find("GOT ")?..]))
        .filter(|text| text.contains(&format!(" {run}-")))
        .collect();
    assert_eq!(came, Vec::from_iter((0..COUNT).map(line)));
}

fn logging_all(configuration: String) -> String {
    format!("log_type all\n{configuration}")
}

/// Waits until the cloud's broker, which logs all, has acknowledged so many messages of a site.
fn wait_for_acknowledgements(hosts: &Hosts, site: &str, count: usize) {
    eventually(|| {
        hosts.log("cloud.broker.log").matches(&format!("PUBACK to fogcut-from-{site} ")).count() >= count
    });
}

#[test]
fn a_new_cloud_host_gets_what_was_queued_and_keeps_more_while_its_engine_is_down() {
    for programs in program_sets() {
        let hosts = deployed(&programs, "");
        let _site = (hosts.broker("a"), burst(&hosts, "a", "first", 0));
        let broker = hosts.broker_with("cloud", logging_all);
        wait_for_acknowledgements(&hosts, "a", COUNT);
        let engine = hosts.engine("cloud", "");
        assert_arrives(&hosts, "a", "first", 0);
        eventually(|| {
            hosts.log("cloud.broker.log").matches("Received PUBACK from fogcut-engine").count() >= COUNT
        });

        engine.stop();
        let _other = (hosts.broker("b"), burst(&hosts, "b", "second", 0));
        wait_for_acknowledgements(&hosts, "b", COUNT);
        broker.stop();
        let _cloud = (hosts.broker("cloud"), hosts.engine("cloud", ""));
        assert_arrives(&hosts, "b", "second", 0);
        assert_arrives(&hosts, "a", "first", 0);
    }
}

#[test]
fn what_a_site_sends_under_a_newer_plan_waits_until_the_cloud_has_it() {
    for programs in program_sets() {
        let hosts = deployed(&programs, "--stay copy");
        let _broker = hosts.broker_with("cloud", logging_all);
        let old = hosts.engine("cloud", "");
        hosts.wait_for("cloud.log", "own broker has connected");
        deploy(&hosts, "");
        let _site = (hosts.broker("a"), burst(&hosts, "a", "new", 0));
        hosts.wait_for("cloud.log", "takes none for the node \"copy\"");
        eventually(|| {
            hosts.log("cloud.broker.log").matches("Received PUBACK from fogcut-engine").count() >= COUNT
        });
        old.stop();
        let _new = hosts.engine("cloud", "");
        assert_arrives(&hosts, "a", "new", 0);
    }
}

#[test]
fn the_first_messages_wait_for_the_right_broker_and_a_large_one_blocks_none() {
    const BULK: usize = 5_000_000;
    // The limit that Mosquitto has from version 2.1.
    let limited = |configuration: String| format!("max_packet_size 2000000\n{configuration}");
    for programs in program_sets() {
        let hosts = deployed(&programs, "");
        let _cloud = (hosts.broker_with("cloud", limited), hosts.engine("cloud", ""));
        burst(&hosts, "a", "unsent", BULK).stop();

        let stranger = hosts.any_broker(
            "stranger",
            &format!("log_type all\nlistener {} 127.0.0.1\nallow_anonymous true", hosts.port("a")),
        );
        let _engine = burst(&hosts, "a", "misled", 0);
        hosts.wait_for("stranger.broker.log", "Sending SUBACK");
        hosts.wait_for("a.log", "own broker is not at");
        stranger.stop();
        assert!(!hosts.log("stranger.broker.log").contains("Received PUBLISH"));

        let _broker = hosts.broker_with("a", limited);
        assert_arrives(&hosts, "a", "unsent", BULK);
        assert_arrives(&hosts, "a", "misled", 0);
    }
}

#[test]
fn what_is_on_a_sites_wires_when_it_is_stopped_goes_at_its_next_start() {
    for programs in program_sets() {
        let hosts = deployed(&programs, "--stay copy");
        let engine = hosts.engine("a", &format!("COUNT={COUNT} RUN=last BULK=0 STALL_MS=1000"));
        hosts.wait_for("a.log", "sent last");
        engine.stop();

        let _cloud = (hosts.broker("cloud"), hosts.engine("cloud", ""));
        let _site = (hosts.broker("a"), hosts.engine("a", "COUNT=0"));
        assert_arrives(&hosts, "a", "last", 0);
    }
}

#[test]
fn a_site_whose_wires_are_never_empty_still_stops() {
    for programs in program_sets() {
        let hosts = deployed(&programs, "");
        let mut flow: Vec<Value> = serde_json::from_str(&hosts.desk.read("flows.json")).unwrap();
        flow.iter_mut().find(|node| node["id"] == "copy").unwrap()["wires"] = json!([["copy"]]);
        hosts.desk.write("loop.json", json!(flow).to_string());
        let engine = hosts.engine_with("a", "COUNT=1 RUN=loop BULK=0", "loop.json");
        hosts.wait_for("a.log", "sent loop");
        engine.stop();
        assert_has(&hosts.log("a.log"), "Stopped flows");
    }
}

#[test]
fn a_site_can_neither_publish_as_another_nor_read_its_messages() {
    for programs in program_sets() {
        let hosts = deployed(&programs, "");
        let _cloud = (hosts.broker_with("cloud", logging_all), hosts.engine("cloud", ""));
        let as_a = |configuration: String| {
            configuration.replace("fogcut/in/b/", "fogcut/in/a/\ntopic fogcut/in/# in 1")
        };
        let _impostor = (hosts.broker_with("b", as_a), burst(&hosts, "b", "forged", 0));
        wait_for_acknowledgements(&hosts, "b", COUNT);
        let _site = (hosts.broker("a"), burst(&hosts, "a", "honest", 0));
        assert_arrives(&hosts, "a", "honest", 0);
        assert!(!hosts.log("cloud.log").contains("forged"));
        let log = hosts.log("cloud.broker.log");
        assert_has(&log, "Received SUBSCRIBE from fogcut-from-b");
        assert!(!log.contains("Sending PUBLISH to fogcut-from-"));
    }
}

#[test]
fn the_cloud_takes_messages_from_a_site_that_release_0_1_deployed() {
    let hosts = deployed(&program_sets()[0], "");
    let pack = "return { topic: 'fogcut/out/cloud/burst/copy', payload: v8.serialize({ payload: 'old', bulk: Buffer.alloc(0) }) };";
    let flow = json!([
        { "id": "t", "type": "tab" },
        { "id": "mq", "type": "mqtt-broker", "broker": "127.0.0.1", "port": hosts.port("a") },
        { "id": "tick", "type": "inject", "z": "t", "repeat": "0.2", "x": 1, "y": 1, "wires": [["pack"]] },
        { "id": "pack", "type": "function", "z": "t", "func": pack, "libs": [{ "var": "v8", "module": "v8" }], "x": 1, "y": 1, "wires": [["send"]] },
        { "id": "send", "type": "mqtt out", "z": "t", "qos": "1", "broker": "mq", "x": 1, "y": 1, "wires": [] },
    ]);
    hosts.desk.write("old.json", flow.to_string());
    let _running = [
        hosts.broker("cloud"),
        hosts.engine("cloud", ""),
        hosts.broker("a"),
        hosts.engine_with("a", "", "old.json"),
    ];
    eventually(|| hosts.log("cloud.log").matches("GOT a old 0").count() > 1);
}
