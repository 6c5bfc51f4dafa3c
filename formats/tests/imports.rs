//! Each importer on the project's own examples, and on malformed jobs.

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

#[test]
fn kafka_sub_topologies_join_through_their_topics() {
    let imported = example("kafka-topology.txt");
    assert_eq!(
        operators(&imported),
        ["drop-idle<meters 1?", "total<drop-idle 1?!", "load-tariffs<tariffs 1?!"]
    );
    let by_pattern = "Sub-topology: 0\nSource: in (topics: [a])\n--> to\nSink: to (topic: mid-1)\n\
        Sub-topology: 1\nSource: from (topics: mid-\\d)\n--> p\nProcessor: p (stores: [])\n--> out\nSink: out (topic: z)";
    assert_eq!(operators(&parse_job("job.txt", by_pattern).unwrap()), ["p<from,in 1?!"]);
}

#[test]
fn dot_attributes_are_figures() {
    assert_eq!(
        operators(&example("pipeline.dot")),
        ["detect<camera 0.05", "thumbnail<camera 0.1", "census<detect 0.01!"]
    );
    let slip = parse_job("job.dot", "digraph { a -> b -> c; b [selectivty=0.5] }").unwrap();
    assert!(slip.warnings[0].message.contains("\"selectivty\" had no effect"));
    let grouped =
        parse_job("job.dot", "digraph { {rank=same; a b} -> c -> subgraph s { d e } -> f }").unwrap();
    assert_eq!(operators(&grouped), ["c<a,b 1?", "d<c 1?", "e<c 1?"]);
}

#[test]
fn a_malformed_job_is_refused_with_its_cause() {
    let deep = format!("digraph {}", "{".repeat(100_000));
    for (text, cause) in [
        ("digraph { a -> b -> c -> b; c -> d }", "cycle: b -> c -> b"),
        ("digraph { a -> b -> a }", "cycle: a -> b -> a"),
        ("digraph { a -> b -> c; b [selectivity=half] }", "node \"b\": selectivity"),
        ("digraph {\na -> ; }", "job:2: this is not valid DOT"),
        ("graph { a -- b }", "undirected"),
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
fn a_kafka_pattern_in_square_brackets_is_not_a_list_of_topics() {
    let job = "Sub-topology: 0\nSource: a (topics: [raw])\n--> w\nSink: w (topic: clean-1)\n\
        Sub-topology: 1\nSource: b (topics: [a-z]+-[0-9])\n--> p\nProcessor: p (stores: [])\n--> out\nSink: out (topic: OUT)";
    assert_eq!(operators(&parse_job("job.txt", job).unwrap()), ["p<b,a 1?!"]);
}

/// A Kafka Streams job in which one processor feeds several, each with a sink of its own.
fn kafka_fork(parent: &str, children: &[&str]) -> Imported {
    let mut job = format!("Sub-topology: 0\nSource: in (topics: [in])\n--> {parent}\n");
    job += &format!("Processor: {parent} (stores: [])\n--> {}\n", children.join(", "));
    for (index, child) in children.iter().enumerate() {
        job += &format!("Processor: {child} (stores: [])\n--> k{index}\nSink: k{index} (topic: t{index})\n");
    }
    parse_job("job.txt", &job).unwrap()
}

#[test]
fn a_kafka_branch_splits_its_stream_and_any_other_fork_copies_it() {
    let unnamed = kafka_fork("b", &["KSTREAM-BRANCHCHILD-02", "KSTREAM-BRANCHCHILD-03"]);
    assert_eq!(
        operators(&unnamed)[1..],
        ["KSTREAM-BRANCHCHILD-02<b*0.5? 1?", "KSTREAM-BRANCHCHILD-03<b*0.5? 1?"]
    );
    let named = kafka_fork("by-", &["by-hot", "by-cold", "by-2", "by-0"]);
    assert_eq!(operators(&named)[1], "by-hot<by-*0.25? 1?");
    assert!(named.warnings[0].message.contains("\"by-\" is taken for a branch"));
    assert_eq!(operators(&kafka_fork("parse", &["parse-hot", "archive"]))[1], "parse-hot<parse 1?");
}

#[test]
fn an_assumed_share_is_warned_of_until_it_is_changed() {
    let written = kafka_fork("by-", &["by-hot", "by-cold"]).draft.to_toml();
    assert!(written.contains("format = 2"), "{written}");
    let share_warnings = |text: &str| {
        let text = format!("sites = [{{ name = \"a\", rate = 1e6, capacity = 1e9 }}]\n{text}");
        let warnings = fogcut_formats::parse_problem("job.toml", &text).unwrap().warnings;
        let messages = warnings.into_iter().map(|warning| warning.message);
        messages.filter(|message| message.contains("share")).collect::<Vec<_>>()
    };
    assert!(share_warnings(&written)[0].contains("share of an input of \"by-hot\", \"by-cold\" is assumed"));
    assert_eq!(share_warnings(&written.replace("share = 0.5,", "share = 0.4,")), [""; 0]);
    assert!(kafka_fork("parse", &["hot", "cold"]).draft.to_toml().contains("format = 1"));
}
