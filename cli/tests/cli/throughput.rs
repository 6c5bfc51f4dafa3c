//! `predict` and `size`.

use crate::{Desk, assert_has, assert_near};

const EXAMPLE: &str = "examples/throughput/123-4-5.toml";

#[test]
fn the_papers_first_placement_is_held_by_its_third_operator() {
    let desk = Desk::new();
    // Each device runs it at a quarter of 5 MB/s.
    let prediction = desk.json(&format!("fogcut predict {EXAMPLE}"));
    assert_near(&prediction["layers"]["iot"], 2.5e6 * 0.913, 1e-12);
    assert_near(&prediction["throughput"], 2.5e6 * 0.913 * 0.476 * 2.171, 1e-12);
    assert_eq!(prediction["bottlenecks"][0]["operator"], "non-sentiment-words");
    assert_has(
        &desk.expect(0, &format!("fogcut predict {EXAMPLE} --dot d.dot > /dev/null && dot -Tsvg d.dot")).out,
        "(bottleneck)",
    );
    desk.expect(
        0,
        "for file in examples/throughput/*; do fogcut predict $file --model paper || exit 1; done",
    );
}

#[test]
fn predict_confirms_what_size_writes() {
    let desk = Desk::new();
    let best = desk.json(&format!("fogcut size {EXAMPLE} -o best.toml"));
    assert_near(
        &desk.json("fogcut predict best.toml")["throughput"],
        best["throughput"].as_f64().unwrap(),
        1e-12,
    );
    desk.write("free.toml", desk.read(EXAMPLE).replace("\non = ", "\n# "));
    desk.expect(0, "fogcut size free.toml --target '30 MB/s' -o sized.json");
    assert_near(&desk.json("fogcut predict sized.json")["throughput"], 30e6, 1e-9);
    assert_has(
        &desk.expect(3, &format!("fogcut size {EXAMPLE} --target '30 MB/s'")).out,
        "the iot layer needs",
    );
}

#[test]
fn a_plan_can_be_predicted() {
    let desk = Desk::new();
    desk.expect(0, "fogcut import examples/import/flink-details.json --site-table examples/import/gateways.csv -o job.toml && fogcut solve job.toml -o plan.json");
    // The plan counts whole machines, but one replica of `spectrum` has only one core.
    assert_eq!(desk.json("fogcut predict job.toml plan.json")["bottlenecks"][0]["kind"], "replica");
}

#[test]
fn a_fault_exits_2_with_its_place() {
    let desk = Desk::new();
    for (old, new, cause) in [
        (
            "on = [\"gateway\"]",
            "on = [\"gatway\"]",
            "d.toml:51:7: unknown machine \"gatway\"; did you mean \"gateway\"?",
        ),
        ("on = [\"gateway\"]", "", "d.toml:45:1: operator \"word-counter\": it is placed nowhere"),
        ("\non = [\"server\"]", "\non = [\"pi1\"]", "d.toml:59:6: operator \"scorer\": data would flow down"),
        ("speed = \"9 MB/s\"", "speed = 0", "d.toml:49:9: operator \"word-counter\": speed is 0"),
    ] {
        desk.write("d.toml", desk.read(EXAMPLE).replacen(old, new, 1));
        assert_has(&desk.expect(2, "fogcut predict d.toml").err, cause);
    }
}

#[test]
fn a_time_for_each_message_moves_the_cut_and_the_prediction_agrees() {
    let desk = Desk::new();
    let problem = "objective = 'compute'\nresource = 'cpu'\nbandwidth = '1 MB/s'\nmessage_size = 100\nsend_speed = '1 MB/s'
        sites = [{ name = 'a', rate = '10 kB/s', cores = 1 }]
        sources = [{ name = 'in' }]
        operators = [{ name = 'batch', inputs = ['in'], selectivity = 1, speed = '1 MB/s', message_size = '10 kB' }]
        sinks = [{ name = 'out', inputs = ['batch'] }]";
    desk.write("p.toml", problem);
    assert_near(&desk.json("fogcut solve p.toml")["objective_value"], 0.01, 1e-12);
    // A hundred messages a second now take a tenth of the core, and one batch a thousandth.
    desk.write("p.toml", format!("send_time = '1 ms'\n{problem}"));
    let plan = desk.json("fogcut solve p.toml -o plan.json --certificate proof.json");
    assert_near(&plan["objective_value"], 0.021, 1e-12);
    assert_eq!(desk.json("fogcut verify p.toml plan.json --certificate proof.json")["proven"], true);
    assert_has(&desk.expect(0, "fogcut predict p.toml plan.json").out, "2.1%");

    desk.write("p.toml", desk.read("p.toml").replace("message_size = 100", ""));
    assert_has(&desk.expect(2, "fogcut solve p.toml").err, "it has no message_size, which a send_time needs");
}

#[test]
fn a_large_fleet_is_drawn_by_its_cuts() {
    let desk = Desk::new();
    let rows: String =
        (0..300).map(|site| format!("s{site},1 MB/s,{},10 MB/s\n", [0.01, 2.0, 4.0][site % 3])).collect();
    desk.write("sites.csv", format!("name,rate,cores,uplink\n{rows}"));
    desk.write(
        "p.toml",
        "objective = 'traffic'\nresource = 'cpu'\nsites = 'sites.csv'\nsources = [{ name = 'in' }]
        operators = [{ name = 'trim', inputs = ['in'], selectivity = 0.1, speed = '1 MB/s' }]
        sinks = [{ name = 'out', inputs = ['trim'] }]",
    );
    desk.expect(
        0,
        "fogcut solve p.toml -o plan.json && fogcut predict p.toml plan.json --dot d.dot && dot -Tsvg d.dot",
    );
    let drawing = desk.read("d.dot");
    assert_eq!((drawing.matches("shape=box, label").count(), drawing.matches("->").count()), (3, 2));
    assert_has(&drawing, "200 machines: 25% to 50% busy");
    assert_has(&drawing, "100 MB/s on 100 links");
}
