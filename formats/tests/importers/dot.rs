//! DOT, as Graphviz reads it.

use fogcut_formats::import::parse_job;

use crate::{example, is_warned, operators, sinks};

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
fn all_of_the_grammar_is_read() {
    for (text, expected) in [
        ("/* job */ digraph { a -> b -> c }", "b<a 1?"),
        ("# 1 \"job.dot\"\n// a job\ndigraph { a -> b -> c };", "b<a 1?"),
        ("digraph { a -> \"b\" + \"2\" -> c; b2 [label=\"x\" + \"y\"] }", "b2<a 1?"),
        ("digraph { a, b -> c -> d }", "c<a,b 1?"),
        ("digraph { caméra -> détecte -> 警报 }", "détecte<caméra 1?"),
        ("DiGraph G { c; Node [selectivity=0.5]; a -> b -> c }", "b<a 0.5"),
        ("digraph { a:out:e -> b:in -> c; b [label=<<b>x</b> y>][selectivity=.5;] }", "b<a 0.5"),
        ("digraph { a -> <b> -> c; rankdir=LR; \"b\" [selectivity=\"0.\\\n5\"] }", "b<a 0.5"),
        ("digraph { \"a\\\\\" -> \"\\\"b\\\"\" -> 007 }", "\"b\"<a\\\\ 1?"),
        ("digraph { nodes -> edges -> graphs }", "edges<nodes 1?"),
    ] {
        assert_eq!(operators(&parse_job("job.dot", text).unwrap()), [expected], "{text}");
    }
}

#[test]
fn attributes_reach_the_nodes_and_edges_that_graphviz_gives_them_to() {
    for (text, expected) in [
        ("digraph { node [selectivity=\"\"]; a -> b -> c; b [selectivity=0.5] }", "b<a 0.5"),
        ("digraph { c; node [selectivity=0.5]; a -> b -> c; b [selectivity=\"\"] }", "b<a 1?"),
        ("digraph { a -> b -> c; node [selectivity=0.5]; b }", "b<a 1?"),
        ("digraph { subgraph s { node [selectivity=0.5] } a; c; subgraph s { b } a -> b -> c }", "b<a 0.5"),
        ("digraph { subgraph s { a } subgraph s { b } -> c -> d }", "c<a,b 1?"),
        ("strict digraph { a -> b -> c; a -> b [share=0.2] }", "b<a*0.2 1?"),
        ("strict digraph { a -> b -> c; edge [share=0.2]; a -> b }", "b<a 1?"),
        ("digraph { a -> b [key=k]; a -> b [key=k, share=0.2]; a -> b -> c }", "b<a*0.2,a 1?"),
    ] {
        assert_eq!(operators(&parse_job("job.dot", text).unwrap()), [expected], "{text}");
    }
}

#[test]
fn streams_follow_the_arrows_that_are_drawn() {
    let layout = "digraph { cam -> detect -> alerts; cam -> legend [style=\"dashed, invis\"] }";
    let imported = parse_job("job.dot", layout).unwrap();
    assert_eq!(sinks(&imported), ["alerts<detect"]);
    assert!(is_warned(&imported, "left out \"legend\""));

    for text in
        ["digraph { edge [dir=back]; c -> b -> a }", "graph { a -- b [dir=forward]; c -- b [dir=back] }"]
    {
        assert_eq!(operators(&parse_job("job.dot", text).unwrap()), ["b<a 1?"]);
    }
    assert!(is_warned(&parse_job("job.dot", "digraph { a -> b [dir=both] }").unwrap(), "no arrow, or two"));
}
