//! Kafka Streams topologies.

use fogcut_formats::import::{Imported, parse_job};

use crate::{example, operators};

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
