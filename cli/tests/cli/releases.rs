//! A script that was written against a release still works.
//!
//! Each `fixtures/release-*` has command lines, with the exit status and the JSON keys or CSV headings that the
//! release itself gave. They must never change. A key is a path, with the kind of its value unless that was null.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Desk;

const FLAGS: &str = include_str!("../fixtures/release-0.1/flags.txt");
const COMMANDS: &str = include_str!("../fixtures/release-0.1/commands.txt");
/// Those that start Node-RED.
const ENGINES: &str = include_str!("../fixtures/release-0.1/engines.txt");

/// Every path in a document, both bare and with the kind of its value.
fn add_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    keys.insert(path.to_owned());
    let kind = match value {
        Value::Object(map) => {
            return map.iter().for_each(|(key, inner)| add_keys(inner, &format!("{path}.{key}"), keys));
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| add_keys(item, &format!("{path}[]"), keys));
        }
        Value::Null => return,
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    keys.insert(format!("{path}:{kind}"));
}

/// Runs the lines among the files of some fixtures.
fn run_again(recording: &str, folders: &[&str]) {
    let desk = Desk::with_fixtures(folders);
    for run in recording.split("\n\n") {
        let field = |name: &str| run.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        let line = field("$").unwrap();
        let ran = desk.expect(field("exit").unwrap().parse().unwrap(), line);
        if let Some(promised) = field("keys") {
            let mut keys = BTreeSet::new();
            add_keys(&ran.json(), "", &mut keys);
            let lost: Vec<&str> = promised.split(' ').filter(|&key| !keys.contains(key)).collect();
            assert!(lost.is_empty(), "`{line}` has lost {lost:?}");
        }
        if let Some(promised) = field("headings") {
            // New columns may follow.
            let headings = format!("{},", ran.out.trim_end());
            assert!(headings.starts_with(&format!("{promised},")), "`{line}` gives {headings}");
        }
    }
}

#[test]
fn the_commands_of_release_0_1_keep_their_statuses_and_keys() {
    run_again(COMMANDS, &["format-1", "release-0.1"]);
}

#[test]
fn so_do_those_that_start_engines() {
    run_again(ENGINES, &["format-1", "release-0.1"]);
}

#[test]
fn the_commands_of_release_0_2_keep_their_statuses_and_keys() {
    // The flow, its table and the knapsack are those of release 0.1.
    run_again(include_str!("../fixtures/release-0.2/commands.txt"), &["release-0.1", "format-2"]);
}

#[test]
fn the_flags_of_release_0_2_are_still_known() {
    let desk = Desk::new();
    let is_known = |line: &str| !desk.run(line).err.contains("unexpected argument");
    assert!(!is_known("fogcut solve --unheard-of"));
    for listed in include_str!("../fixtures/release-0.2/flags.txt").lines() {
        let (command, flags) = listed.split_once(' ').unwrap();
        for flag in flags.split(' ') {
            assert!(is_known(&format!("fogcut {command} {flag}")), "{command} {flag}");
        }
    }
}

#[test]
fn the_recordings_of_release_0_1_use_every_flag_and_status() {
    let lines = || COMMANDS.lines().chain(ENGINES.lines());
    let calls: Vec<Vec<&str>> = lines()
        .flat_map(|line| line.split("fogcut ").skip(1))
        .map(|call| call.split(' ').collect())
        .collect();
    for listed in FLAGS.lines() {
        let command = listed.split(' ').next().unwrap();
        for word in listed.split(' ') {
            assert!(calls.iter().any(|call| call[0] == command && call.contains(&word)), "{command} {word}");
        }
    }
    let statuses: BTreeSet<&str> = lines().filter_map(|line| line.strip_prefix("exit ")).collect();
    assert_eq!(Vec::from_iter(statuses), ["0", "1", "2", "3"]);
}
