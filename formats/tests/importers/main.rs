//! Each importer on the project's own examples, and on malformed jobs.

mod dot;
mod kafka;

use fogcut_formats::import::{Imported, parse_job, read_job};
use fogcut_solver::{Input, OperatorFigure};

fn example(name: &str) -> Imported {
    read_job(format!("{}/../examples/import/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each input as `name`, or `name*share`, with `?` if the share is assumed.
fn inputs(inputs: &[Input]) -> String {
    let show = |input: &Input| match (input.share, input.assumed) {
        (1.0, false) => input.from.clone(),
        (share, assumed) => format!("{}*{share}{}", input.from, if assumed { "?" } else { "" }),
    };
    inputs.iter().map(show).collect::<Vec<_>>().join(",")
}

/// Each operator as `name<inputs selectivity`, with `!` if it is not replicable and `?` if that figure is assumed.
fn operators(imported: &Imported) -> Vec<String> {
    let line = |o: &fogcut_solver::Operator| {
        let marks = [(o.assumed.contains(&OperatorFigure::Selectivity), "?"), (!o.replicable, "!")]
            .map(|(is, mark)| if is { mark } else { "" });
        format!("{}<{} {}{}", o.name, inputs(&o.inputs), o.selectivity, marks.concat())
    };
    imported.draft.application.operators().iter().map(line).collect()
}

/// Each sink as `name<inputs`.
fn sinks(imported: &Imported) -> Vec<String> {
    let sinks = imported.draft.application.sinks().iter();
    sinks.map(|sink| format!("{}<{}", sink.name, inputs(&sink.inputs))).collect()
}

fn is_warned(imported: &Imported, words: &str) -> bool {
    imported.warnings.iter().any(|warning| warning.message.contains(words))
}

#[test]
fn a_malformed_job_is_refused_with_its_cause() {
    let deep = format!("digraph {}", "{".repeat(100_000));
    for (text, cause) in [
        ("digraph { a -> b -> c -> b; c -> d }", "cycle: b -> c -> b"),
        ("digraph { a -> b -> a }", "cycle: a -> b -> a"),
        ("digraph { a -> b -> c; b [selectivity=half] }", "node \"b\": selectivity"),
        ("digraph {\na -> ; }", "job:2:6: this is not valid DOT"),
        ("graph { a -- b }", "undirected"),
        ("digraph { a -- b }", "expected `->`, but found `--`"),
        ("digraph { a -> b }\ndigraph { c -> d }", "job:2:1: a second graph"),
        ("digraph { a -> b [label=\"x] }", "a quote is never closed"),
        ("digraph { a -> b /* }", "a comment is never closed"),
        ("digraph { a -> b -> c; b [speed=5MB] }", "\"5MB\" is no plain name or number, so it needs quotes"),
        ("digraph { a -> b", "found the end of the file"),
        ("digraph {}", "no operators"),
        (&deep, "nest deeper"),
        (
            "Sub-topology: 0\nSource: a (topics: [t])\n--> b\nProcessor: b (stores: [])\n--> c\nSink: c (topic: t)",
            "cycle: b -> b",
        ),
        ("Sub-topology: 0\nSource: a (topics: [t])\n--> c\nSink: c (topic: t)", "cycle through"),
        (
            "Sub-topology: 0\nSource: a (topics: [t])\n--> gone",
            "job:3: the arrow leads to the unknown node \"gone\"",
        ),
        (r#"{"nodes":[{"id":1,"type":"a","predecessors":[{"id":2}]}]}"#, "unknown node \"2\""),
        (r#"{"nodes":[{"id":-1,"type":"IterationSource-2"}]}"#, "cycle"),
        ("{}", "not a Flink job"),
        ("hello", "this is not a Flink plan"),
    ] {
        let message = parse_job("job", text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn flink_details_give_measured_figures_and_a_copy_is_no_growth() {
    let imported = example("flink-details.json");
    let expected = [
        "decode<Source: vibration 0.8",
        "spectrum<decode 0.15",
        "peaks<decode 0.05",
        "rank-machines<spectrum,peaks 0.01!",
    ];
    assert_eq!(operators(&imported), expected);
    assert_eq!(
        (imported.draft.application.operators()[0].speed, imported.message_size),
        (Some(5e6), Some(500.0))
    );
    assert!(imported.draft.to_toml().contains("# Not replicable: it reads a keyed shuffle"));
}

#[test]
fn a_flink_split_gives_shares() {
    let vertex = |id: &str, read: u32, written: u32| {
        format!(r#"{{"id":"{id}","name":"{id}","metrics":{{"read-bytes":{read},"write-bytes":{written}}}}}"#)
    };
    let node = |id: &str, from: &str| format!(r#"{{"id":"{id}","inputs":[{{"id":"{from}"}}]}}"#);
    let vertices = [
        vertex("in", 0, 100),
        vertex("split", 100, 100),
        vertex("a", 80, 8),
        vertex("b", 20, 0),
        vertex("out", 8, 0),
    ]
    .join(",");
    let nodes = [
        r#"{"id":"in"}"#.into(),
        node("split", "in"),
        node("a", "split"),
        node("b", "split"),
        node("out", "a"),
    ]
    .join(",");
    let imported =
        parse_job("job.json", &format!(r#"{{"vertices":[{vertices}],"plan":{{"nodes":[{nodes}]}}}}"#))
            .unwrap();
    assert_eq!(operators(&imported), ["split<in 0.8", "a<split 0.1"]);
    assert_eq!(imported.draft.application.sinks()[0].inputs[0].share, 0.25);
}

#[test]
fn a_flink_chain_is_one_operator_and_says_how_to_split_it() {
    let plan = r#"{"plan":{"nodes":[{"id":"1","description":"Source: s<br/>+- a<br/>   +- b<br/>"},
        {"id":"2","description":"sum<br/>+- Sink: k<br/>","inputs":[{"id":"1","ship_strategy":"HASH"}]}]}}"#;
    let imported = parse_job("plan.json", plan).unwrap();
    assert_eq!(operators(&imported), ["a -> b<Source: s 1?", "sum<a -> b 1?!"]);
    assert!(imported.warnings[0].message.contains("pipeline.operator-chaining.enabled"));
}
