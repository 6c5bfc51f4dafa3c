//! The testbed's measurements of capacity and response time. How close the predictions come is a benchmark.

use serde_json::json;

use crate::{Desk, assert_has, assert_near};

const TESTBED: &str =
    "fogcut testbed p.toml plan.json --flow flows.json --samples samples.jsonl --warm-up 0.5";

/// A site whose one operator spins for 5 ms, behind a link with a delay of 30 ms. The problem has both right.
fn desk() -> Desk {
    let desk = Desk::new();
    let node = |id: &str, kind: &str, code: &str, next: &[&str]| json!({ "id": id, "type": kind, "func": code, "console": true, "x": 1, "y": 1, "wires": [next] });
    let spin = "for (const end = Date.now() + 6; Date.now() < end; ); return { payload: [1, 2] };";
    let flow = [
        node("in", "udp in", "", &["spin"]),
        node("spin", "function", spin, &["split"]),
        node("split", "split", "", &["out"]),
        node("out", "debug", "", &[]),
    ];
    desk.write("flows.json", json!(flow).to_string());
    desk.write("samples.jsonl", format!("\"{}\"", "x".repeat(1000)));
    desk.write(
        "p.toml",
        "objective = 'traffic'\nresource = 'cpu'\nmessage_size = '1 kB'\nengine_delay = '2 ms'
        sites = [{ name = 'a', rate = '1 kB/s', cores = 4, relative_speed = 3, delay = '30 ms' }]
        sources = [{ name = 'in' }]
        operators = [
          { name = 'spin', inputs = ['in'], selectivity = 0.1, speed = '200 kB/s', pinned = true },
          { name = 'split', inputs = ['spin'], selectivity = 2, speed = '1e20 B/s' },
        ]
        sinks = [{ name = 'out', inputs = ['split'], deadline = '1 s' }]",
    );
    desk.expect(0, "fogcut solve p.toml -o plan.json");
    desk
}

#[test]
fn capacity_is_counted_in_messages_and_is_no_more_than_the_work_allows() {
    let answer = desk().json(&format!("{TESTBED} --capacity --duration 3"));
    let figure = |key: &str| answer[key].as_f64().unwrap();
    // The prediction is for one core of this machine, whatever the site has.
    assert_near(&answer["predicted"], 200e3 / figure("message_size"), 1e-6);
    // A busy machine can only make it lower. The file's own rate is one message a second.
    assert!((10.0..=220.0).contains(&figure("measured")), "{answer}");
    assert_eq!((&answer["host"], &answer["hosts"][1]["name"]), (&"a".into(), &"a".into()));
    assert!(
        answer["hosts"][1]["engine_cores"].as_f64() > answer["hosts"][0]["engine_cores"].as_f64(),
        "{answer}"
    );
}

#[test]
fn each_sink_is_timed_at_three_loads_beside_the_formula() {
    let desk = desk();
    let answer = desk.json(&format!("{TESTBED} --response --duration 0.5"));
    let responses = answer["responses"].as_array().unwrap();
    assert_eq!(responses.len(), 3);
    for (response, load) in responses.iter().zip([0.3, 0.6, 0.9]) {
        assert_near(&response["predicted"], 0.005 / (1.0 - load) + 0.032, 1e-9);
        assert_near(&response["messages"], 2.0 * 200.0 * load * 0.5, 1e-9);
        assert!((0.035..60.0).contains(&response["measured"].as_f64().unwrap()), "{response}");
    }
    assert_has(&desk.expect(2, &format!("{TESTBED} --response --isolate b")).err, "unknown host \"b\"");
    assert_has(&desk.expect(1, &format!("taskset -c 0 {TESTBED} --capacity")).err, "two or more");
}
