//! Each importer on the project's own examples, and on malformed jobs.

mod dot;
mod flink;
mod flink_sql;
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
        ("== Abstract Syntax Tree ==\nLogicalSink(table=[t])", "is it cut short?"),
        ("== Optimized Execution Plan ==\nSink(table=[t])\n+- Calc(select=[a])", "\"Calc\" has no input"),
        (
            "== Optimized Execution Plan ==\nSink(table=[t])\n+- Reused(reference_id=[1])",
            "job:3: no operator above",
        ),
        (
            "== Optimized Execution Plan ==\nSink(table=[t])\n   +- Values(x)",
            "job:3: this line is not indented",
        ),
        ("\n\n== Physical Execution Plan ==\n{\n\"nodes\": [}", "job:5"),
        (r#"{"flinkVersion":"2.0","nodes":[],"edges":[{"source":1,"target":2}]}"#, "unknown node \"2\""),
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
