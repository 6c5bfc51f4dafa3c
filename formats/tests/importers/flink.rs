//! Flink's plans and job details.

use fogcut_formats::import::{Imported, parse_job};
use serde_json::json;

use crate::{example, is_warned, operators, sinks};

/// Job details with a vertex a line: `name | inputs | bytes read | bytes written | parallelism`. An input is an
/// earlier line's index, and then perhaps its exchange.
fn details(lines: &[&str]) -> Imported {
    let mut vertices = Vec::new();
    let mut nodes = Vec::new();
    for (id, line) in lines.iter().enumerate() {
        let fields: Vec<&str> = line.split('|').map(str::trim).collect();
        let number = |field: usize| fields.get(field).map_or(1, |text| text.parse::<u64>().unwrap());
        let input = |input: &str| json!({"id": &input[..1], "ship_strategy": &input[1..]});
        let metrics = json!({"read-bytes": number(2), "write-bytes": number(3)});
        vertices.push(json!({"id": id, "name": fields[0], "parallelism": number(4), "metrics": metrics}));
        nodes.push(json!({"id": id, "inputs": fields[1].split_whitespace().map(input).collect::<Vec<_>>()}));
    }
    parse_job("job.json", &json!({"vertices": vertices, "plan": {"nodes": nodes}}).to_string()).unwrap()
}

/// Each source's share, and whether it is assumed.
fn shares(imported: &Imported) -> Vec<(f64, bool)> {
    imported
        .draft
        .application
        .sources()
        .iter()
        .map(|source| (source.share.unwrap(), source.assumed))
        .collect()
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
    let imported = details(&["in||0|100", "split|0|100|100", "a|1|80|8", "b|1|20|0", "out|2|8|0"]);
    assert_eq!(operators(&imported), ["split<in 0.8", "a<split 0.1"]);
    assert_eq!(sinks(&imported), ["b<split*0.25", "out<a"]);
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
fn a_writer_in_a_forked_chain_is_a_sink_of_the_whole_stream() {
    for chain in [
        "clean -> (archive: Writer, alarms)",
        "clean -> (alarms, archive: Writer)",
        "clean -> (archive: Writer -> archive: Committer, alarms)",
    ] {
        let imported =
            details(&["in||0|100000", &format!("{chain}|0|100000|1000"), "rank -> out: Writer|1HASH|1000|0"]);
        assert_eq!(
            operators(&imported),
            ["clean -> alarms<in 1?", "rank<clean -> alarms*0.01? 1?!"],
            "{chain}"
        );
        assert_eq!(sinks(&imported), ["archive: Writer<clean -> alarms*1?", "out: Writer<rank"], "{chain}");
    }
    let at_source = details(&["in -> (raw: Writer, alarms)||0|1000", "Sink: out|0|1000|0"]);
    assert_eq!(sinks(&at_source), ["raw: Writer<in*1?", "Sink: out<alarms"]);
}

#[test]
fn what_follows_a_writer_is_no_part_of_the_stream() {
    for (writer, rest) in [
        ("StreamingFileWriter", ["end: Writer|2|70|0"].as_slice()),
        (
            "streaming-writer",
            &["compact-coordinator|2|70|70", "compact-operator|3|70|9", "PartitionCommitter|4|9|0"],
        ),
        ("files: Writer", &["files: merge small files|2|70|70", "files: Committer|3|70|0"]),
        ("IcebergStreamWriter", &["IcebergFilesCommitter -> Sink: IcebergSink t|2|70|0"]),
        ("Writer : orders", &["Global Committer : orders -> end: Writer|2|70|0"]),
        ("LakeWriteTask", &["LakeCommitter|2|70|0"]),
    ] {
        let apart = format!("{writer}|1|50000|57");
        let imported = details(&[&["in||0|100000", "half|0|100000|50000", &apart], rest].concat());
        assert_eq!(operators(&imported), ["half<in 0.5"], "{writer}");
        assert_eq!(sinks(&imported), [format!("{writer}<half")]);

        let chained = format!("half -> {writer}|1|100000|57");
        let imported = details(&[&["in||0|100000", "same|0|100000|100000", &chained], rest].concat());
        assert_eq!(operators(&imported), ["same<in 1", "half<same 1?"], "{writer}");
        assert_eq!(sinks(&imported), [format!("{writer}<half")]);
    }
}

#[test]
fn a_writer_that_passes_its_stream_on_stays_in_the_cloud() {
    let apart = details(&["in||0|1000", "LogFileWriter|0|1000|1000", "count|1|1000|10", "Sink: out|2|10|0"]);
    assert_eq!(operators(&apart), ["LogFileWriter<in 1!", "count<LogFileWriter 0.01"]);
    let chained = details(&["in||0|1000", "LogFileWriter -> count|0|1000|10", "Sink: out|1|10|0"]);
    assert_eq!(operators(&chained), ["LogFileWriter -> count<in 0.01!"]);
    let namesake = details(&["in||0|1000", "parseCommitter|0|1000|10", "Sink: out|1|10|0"]);
    assert_eq!(operators(&namesake), ["parseCommitter<in 0.01"]);
}

#[test]
fn a_broadcast_counts_once() {
    let imported =
        details(&["in||0|10000", "half|0|10000|20000", "match|1BROADCAST|20000|500|4", "out|2|500|0"]);
    assert_eq!(operators(&imported), ["half<in 0.5", "match<half 0.1!"]);

    let joined = details(&["data||0|9000", "rules||0|4000", "match|0 1BROADCAST|13000|100|4", "out|2|100|0"]);
    assert_eq!(shares(&joined), [(0.9, false), (0.1, false)]);
    assert_eq!(operators(&joined), ["match<data,rules 0.01!"]);
}

#[test]
fn a_source_that_counts_what_it_reads_is_as_large_as_that() {
    let counted = details(&["cameras -> rare||100000|1000", "meters||100000|50000", "out|0 1|51000|0"]);
    assert_eq!(shares(&counted), [(0.5, false); 2]);
    assert_eq!(operators(&counted), ["rare<cameras 0.01", "meters (decode)<meters 0.5"]);

    let uncounted = details(&["cameras -> rare||0|1000", "meters||0|99000", "out|0 1|100000|0"]);
    assert_eq!(shares(&uncounted), [(0.01, true), (0.99, true)]);
}

#[test]
fn counts_that_contradict_each_other_give_assumed_figures() {
    let imported =
        details(&["readings||0|9000", "assets||0|1000", "join|0HASH 1HASH|50000|4000", "out|2|4000|0"]);
    assert_eq!(shares(&imported), [(0.9, true), (0.1, true)]);
    assert_eq!(operators(&imported), ["join<readings,assets 0.4?!"]);
    assert!(is_warned(&imported, "the bytes counted at \"join\" contradict"));

    let in_flight = details(&["in||0|100000", "half|0|98000|50000", "out|1|50013|0"]);
    assert_eq!(operators(&in_flight), ["half<in 0.5"]);
    assert!(in_flight.warnings.is_empty());
}
