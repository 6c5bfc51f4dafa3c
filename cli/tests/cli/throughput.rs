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
