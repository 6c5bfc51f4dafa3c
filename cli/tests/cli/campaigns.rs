//! `bench` and `report`, with solvers that misbehave in every way.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Desk, assert_has, eventually, is_running};

pub fn records(desk: &Desk, file: &str) -> Vec<Value> {
    desk.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn verdicts(desk: &Desk) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    records(desk, "out/results.jsonl")
        .iter()
        .map(|run| (text(&run["solver"]), text(&run["verdict"])))
        .collect()
}

#[test]
fn each_misbehaviour_is_a_recorded_result() {
    let desk = Desk::new();
    desk.write(
        "suite.toml",
        "time_limit = 0.5\nmemory_limit = '200 MiB'\ninstances = [{ family = 'mixed', sites = [5] }]",
    );
    let least = "fogcut solve $1 --algorithm min-cut --json";
    let scripts = [
        ("feasible", format!("{least} > $2")),
        ("crash", "echo oops; exit 7".into()),
        ("timeout", "setsid sleep 987.654 & sleep 987.654".into()),
        ("memory", "python3 -c 'import time; x = b\"x\" * 400_000_000; time.sleep(9)'".into()),
        ("illegal", "fogcut solve $1 --algorithm cloud --relax --json > $2".into()),
        ("false-claim", format!("{least} | sed s/feasible/optimal/ > $2")),
        ("false-claim-of-none", "echo '{\"status\": \"infeasible\"}' > $2".into()),
        ("crash-garbage", "echo '{' > $2".into()),
    ];
    let mut line = String::from("fogcut bench suite.toml -o out");
    for (name, script) in &scripts {
        desk.write(name, script);
        line += &format!(" --solver '{name}=sh {name} {{problem}} {{plan}}'");
    }
    desk.expect(0, &line);
    assert_eq!(verdicts(&desk).len(), scripts.len());
    verdicts(&desk)
        .iter()
        .for_each(|(solver, verdict)| assert!(solver.starts_with(verdict), "{solver} is {verdict}"));
    assert!(!is_running("987.654"));
    assert_has(&desk.read("out/report.md"), "exit status 7: oops");
}

#[test]
fn the_shipped_adapters_agree_with_exact() {
    let desk = Desk::new();
    desk.write("suite.toml", "solvers = ['exact']\ninstances = [{ family = 'links', sites = [12] }]");
    let solver = |name| {
        format!(" --solver '{name}=python3 examples/solvers/{name}.py {{problem}} {{plan}} {{time_limit}}'")
    };
    desk.expect(
        0,
        &format!("fogcut bench suite.toml -o out{}", ["heuristic", "scip", "cpsat"].map(solver).concat()),
    );
    assert_eq!(
        verdicts(&desk).into_values().collect::<Vec<_>>(),
        ["optimal", "optimal", "feasible", "optimal"]
    );
}

const SEQUENCE: &str = "solvers = ['rcs', 'soo']\n\
    instances = [{ family = 'paper-worst', devices = [45000, 30000, 10000], seeds = [1, 2] }]";

fn objectives(runs: Vec<Value>) -> Vec<String> {
    let mut lines: Vec<_> = runs
        .iter()
        .map(|run| format!("{} {} {}", run["instance"], run["solver"], run["objective_value"]))
        .collect();
    lines.sort();
    lines
}

#[test]
fn a_killed_campaign_resumes_with_nothing_lost_or_counted_twice() {
    let desk = Desk::new();
    desk.write("suite.toml", SEQUENCE);
    // It hangs on its third instance, once.
    desk.write(
        "stall",
        "echo >> calls; [ $(wc -l < calls) = 3 ] && exec sleep 876.543; fogcut solve $1 -o $2",
    );
    let line = "fogcut bench suite.toml --solver 'stall=sh stall {problem} {plan}' -o";
    let mut campaign = desk.command(&format!("exec {line} out 2> /dev/null")).spawn().unwrap();
    eventually(|| is_running("876.543"));
    campaign.kill().and_then(|()| campaign.wait()).unwrap();
    eventually(|| !is_running("876.543"));
    desk.write("out/results.jsonl", desk.read("out/results.jsonl") + "{\"format\":1,\"su");

    assert_has(&desk.expect(0, &format!("{line} out")).err, "18 runs, 8 done already");
    desk.expect(0, &format!("{line} whole"));
    assert_eq!(
        objectives(records(&desk, "out/results.jsonl")),
        objectives(records(&desk, "whole/results.jsonl"))
    );
    assert_has(&desk.expect(2, &format!("{line} out --time-limit 9")).err, "use another folder");
}

#[test]
fn shards_add_up_to_the_whole_and_a_missing_one_is_named() {
    let desk = Desk::new();
    desk.write("suite.toml", SEQUENCE);
    desk.expect(0, "fogcut bench suite.toml -o whole && for i in 1 3; do fogcut bench suite.toml -o out --shard $i/3; done");
    assert_has(&desk.expect(0, "fogcut report out").err, "Missing shards: 2/3.");
    desk.expect(0, "fogcut bench suite.toml -o other --shard 2/3");
    assert_eq!(desk.expect(0, "fogcut report out other").err, "");
    let shards = ["out/results-1-of-3.jsonl", "other/results-2-of-3.jsonl", "out/results-3-of-3.jsonl"]
        .map(|file| records(&desk, file));
    let whole = records(&desk, "whole/results.jsonl");
    // All-cloud would fit 30,000 devices, so any compute there was carried over from 45,000.
    assert!(
        whole
            .iter()
            .any(|run| run["solver"] == "rcs" && run["devices"] == 30_000 && run["cru"].as_f64() > Some(0.0))
    );
    assert_eq!(objectives(shards.concat()), objectives(whole));
}

#[test]
fn two_problems_of_one_name_are_never_compared() {
    let desk = Desk::new();
    desk.expect(0, "cp examples/city/* .");
    desk.write("paper.toml", "solvers = ['exact']\ninstances = [{ problem = 'problem.toml' }]");
    desk.expect(
        0,
        "fogcut bench paper.toml -o first && sed -i '$d' sites.csv && fogcut bench paper.toml -o second",
    );
    assert_has(&desk.expect(2, "fogcut bench paper.toml -o first").err, "from other files");
    assert_has(&desk.expect(2, "fogcut report first second").err, "two different problems");
    assert!(!desk.read("first/report.md").contains("claims"));
}

#[test]
fn a_solver_with_impossible_settings_is_bad_input() {
    let desk = Desk::new();
    for setting in ["threads = 0", "gap = 2"] {
        let instances = "instances = [{ family = 'mixed', tightness = ['50%'] }]";
        desk.write("suite.toml", format!("{instances}\nsolvers = [{{ name = 'exact', {setting} }}]"));
        assert_has(&desk.expect(2, "fogcut bench suite.toml -o out").err, "suite.toml:2");
    }
}

#[test]
fn the_built_in_suites_open() {
    for name in ["quick", "paper", "soo-gap", "scaling", "standard", "standard-2"] {
        assert_eq!(fogcut_benches::Suite::open(name).unwrap().name, name);
    }
}
