//! What a paper's evaluation needs of a campaign: repeats, plans that improve, honest times, parts of a suite, and traces.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use crate::campaigns::records;
use crate::{Desk, assert_has, assert_near};

const ONE_INSTANCE: &str = "instances = [{ family = 'mixed', sites = [12] }]";

/// The only run of a script, which gets the problem as $1 and its plan's file as $2. It may copy in `best.json`, `worse.json`
/// or `illegal.json`.
fn run_of(script: &str, time_limit: f64) -> (Desk, Value) {
    let desk = Desk::new();
    desk.write("suite.toml", format!("time_limit = {time_limit}\n{ONE_INSTANCE}"));
    desk.expect(0, "fogcut generate mixed --sites 12 -o p && fogcut solve p/problem.toml -o best.json");
    desk.expect(0, "fogcut solve p/problem.toml --algorithm min-cut -o worse.json");
    desk.run("fogcut solve p/problem.toml --algorithm cloud --relax -o illegal.json");
    desk.write("script", script);
    desk.expect(0, "fogcut bench suite.toml -o out --solver 'mine=sh script {problem} {plan}'");
    let run = records(&desk, "out/results.jsonl").remove(0);
    (desk, run)
}

fn objective(desk: &Desk, plan: &str) -> Value {
    serde_json::from_str::<Value>(&desk.read(plan)).unwrap()["objective_value"].take()
}

#[test]
fn repeats_have_seeds_of_their_own_which_no_shard_or_resumption_changes() {
    let desk = Desk::new();
    let solvers = "solvers = ['soo', { name = 'exact', repeats = 1 }]";
    desk.write(
        "suite.toml",
        format!("repeats = 3\n{solvers}\ninstances = [{{ family = 'mixed', sites = [5], seeds = [7, 8] }}]"),
    );
    desk.write("script", "echo $3 $4 $5; fogcut solve $1 -o $2 > /dev/null 2>&1");
    let line =
        "fogcut bench suite.toml --solver 'mine=sh script {problem} {plan} {instance} {seed} {run_seed}' -o";
    desk.expect(0, &format!("{line} whole"));
    let runs = records(&desk, "whole/results.jsonl");
    assert_eq!(runs.len(), 2 * (3 + 1 + 3));
    let mine = Vec::from_iter(runs.iter().filter(|run| run["solver"] == "mine"));
    assert_eq!(mine.iter().map(|run| run["run_seed"].as_u64()).collect::<HashSet<_>>().len(), 6);
    for run in mine {
        let told = format!("{} {} {}\n", run["instance"].as_str().unwrap(), run["seed"], run["run_seed"]);
        assert_eq!(desk.read(&format!("whole/{}/log.txt", run["files"].as_str().unwrap())), told);
        assert_eq!(run["format"], if run["repeat"] == 1 { 1 } else { 2 });
    }

    assert_has(&desk.expect(0, &format!("{line} whole --repeats 4")).err, "18 runs, 14 done already");
    desk.expect(
        0,
        &format!("for i in 1 2; do {line} parts --repeats 4 --shard $i/2; done; fogcut report parts"),
    );
    let seeds = |folder: &str| desk.expect(0, &format!("cut -d, -f1,5,14,15 {folder}/runs.csv | sort")).out;
    assert_eq!(seeds("parts"), seeds("whole"));
}

#[test]
fn the_best_plan_in_time_counts_when_a_solver_is_killed() {
    let writes = "for plan in worse best illegal worse; do cp $plan.json $2; sleep 0.2; done";
    let (desk, run) = run_of(&format!("{writes}; echo '{{' > $2; sleep 60"), 5.0);
    assert_eq!(run["objective_value"], objective(&desk, "best.json"));
    assert_eq!(run["late"], true);
    assert_has(run["detail"].as_str().unwrap(), "1 of the plans that it reported did not count");
    let progress = run["progress"].as_array().unwrap();
    assert_eq!(progress[0][1], objective(&desk, "worse.json"));
    assert!(progress.len() == 2 && progress[0][0].as_f64() < progress[1][0].as_f64());
    assert_eq!(
        desk.read(&format!("out/{}/plan.json", run["files"].as_str().unwrap())),
        desk.read("best.json")
    );
    assert_has(&desk.read("out/report.md"), "convergence-mixed.svg");
}

#[test]
fn a_late_plan_counts_only_where_there_is_no_other_and_is_flagged() {
    let (desk, run) = run_of("cp worse.json $2; sleep 2; cp best.json $2", 1.5);
    assert_eq!((&run["objective_value"], &run["late"]), (&objective(&desk, "worse.json"), &true.into()));
    let (desk, run) = run_of("sleep 0.5; cp best.json $2", 0.1);
    assert_eq!((&run["objective_value"], &run["late"]), (&objective(&desk, "best.json"), &true.into()));
    assert_has(&desk.read("out/failures.csv"), "counted, and late");
    desk.expect(0, "fogcut bench suite.toml -o out --solver min-cut");
    assert_has(&desk.read("out/pairs.csv"), "mine,min-cut,0,0,1,");
    assert_eq!(run_of("cp best.json $2; sleep 2; exit 1", 1.5).1["verdict"], "optimal");
    assert_eq!(run_of("cp best.json $2; sleep 0.2; exit 1", 60.0).1["verdict"], "crash");
    assert_eq!(run_of("cp best.json $2", 60.0).1["late"], false);
}

#[test]
fn a_time_longer_than_the_process_is_not_believed() {
    let (_, run) = run_of(r#"echo '{"status": "unknown", "seconds": {"solve": 999}}' > $2"#, 1000.0);
    assert!(run["own_seconds"].is_null());
    assert_has(run["detail"].as_str().unwrap(), "it reports 999 s");
}

#[test]
fn a_retry_replaces_only_what_failed() {
    let (desk, run) = run_of("exit 1", 60.0);
    assert_eq!(run["verdict"], "crash");
    desk.write("script", "cp best.json $2");
    let line = "fogcut bench suite.toml -o out --solver 'mine=sh script {problem} {plan}' --solver exact";
    assert_has(&desk.expect(0, line).err, "2 runs, 1 done already");
    assert_has(&desk.expect(0, &format!("{line} --retry")).err, "2 runs, 1 done already");
    assert_eq!(desk.expect(0, &format!("{line} --retry")).err, "suite: 2 runs, 2 done already\n");
    assert_eq!(
        desk.expect(0, "cut -d, -f5,6 out/runs.csv").out,
        "solver,verdict\nmine,optimal\nexact,optimal\n"
    );
    assert_has(&desk.read("out/report.md"), "1 of the runs of mine failed at first");
}

#[test]
fn groups_and_solvers_can_be_picked() {
    let desk = Desk::new();
    desk.expect(0, "fogcut bench quick -o out --group tight,links --only soo,min-cut");
    assert_eq!(records(&desk, "out/results.jsonl").len(), 12);
    desk.expect(0, "fogcut report out -o part --group links --only soo");
    assert_eq!(desk.expect(0, "cut -d, -f2,5 part/runs.csv | uniq").out, "group,solver\nlinks,soo\n");
    assert_has(&desk.expect(2, "fogcut bench quick -o out --group tigt").err, "did you mean \"tight\"?");
    assert_has(&desk.expect(2, "fogcut report out -o part --only exact").err, "there are soo, min-cut");
}

#[test]
fn a_solver_keeps_its_colour_when_others_are_left_out() {
    let desk = Desk::new();
    desk.expect(0, "fogcut bench quick -o out --group links --only soo,min-cut");
    let colours = |solvers: &str| {
        desk.expect(0, &format!("fogcut report out -o part --only {solvers}"));
        let lines =
            desk.expect(0, "grep -o '<polyline[^>]*>' part/profile-gap.svg | grep -o 'stroke=\"#[^\"]*'");
        BTreeSet::from_iter(lines.out.lines().map(String::from))
    };
    let [first, second] = ["soo", "min-cut"].map(colours);
    assert_ne!(first, second);
    assert_eq!(&first | &second, colours("soo,min-cut"));
}

#[test]
fn each_latex_caption_names_the_suite_and_its_time_limit() {
    let desk = Desk::new();
    desk.expect(0, "fogcut bench quick -o out --group links --only soo,min-cut --time-limit 7");
    for file in ["tables", "figures"] {
        let captions = desk.expect(0, &format!("grep -F caption{{ out/{file}.tex")).out;
        captions.lines().for_each(|caption| assert_has(caption, " Suite: quick. Time limit: 7 s.}"));
    }
}

#[test]
fn an_instance_with_no_plan_is_no_miss() {
    let desk = Desk::new();
    let instances = "instances = [{ family = 'paper-worst', devices = [5000, 90000] }]";
    desk.write("suite.toml", format!("solvers = ['exact', 'soo']\n{instances}"));
    desk.expect(0, "fogcut bench suite.toml -o out");
    assert_has(&desk.read("out/runs.csv"), "infeasible");
    assert_has(&desk.read("out/profile-gap.svg"), ">100%<");
    assert_has(&desk.read("out/pairs.csv"), "exact,soo,0,1,0,");
}

#[test]
fn a_trace_is_scored_as_a_replay_of_its_export_is() {
    let desk = Desk::new();
    desk.write(
        "day.csv",
        "time,site,source,value\n1,north,sensors,9e6\n1,south,sensors,2e7\n1,east,sensors,1e6\n",
    );
    let families = ["paper-worst", "fleet"]
        .map(|name| format!("{{ family = '{name}', sites = [8], steps = 6, move_cost = 1e-3 }}"));
    let own = "{ problem = 'examples/three-sites.toml', trace = 'day.csv' }";
    desk.write("suite.toml", format!("solvers = ['exact']\ninstances = [{}, {own}]", families.join(", ")));
    desk.expect(0, "fogcut bench suite.toml -o out && fogcut bench suite.toml --export all");
    let index = desk.read("all/instances.csv");
    let runs = records(&desk, "out/results.jsonl");
    assert_eq!(runs.len(), 3);
    for (row, run) in index.lines().skip(1).zip(runs) {
        let cells = Vec::from_iter(row.split(','));
        let (folder, move_cost) = (cells[2], cells[5]);
        let line = format!(
            "fogcut replay all/{folder}/problem.json all/{folder}/trace.csv --move-cost {move_cost} --hindsight"
        );
        let replay = desk.json(&line);
        assert_eq!(run["verdict"], "feasible");
        assert_near(&run["objective_value"], replay["totals"][0]["total_objective"].as_f64().unwrap(), 1e-8);
        assert_near(&run["best_bound"], replay["hindsight_bound"].as_f64().unwrap(), 1e-8);
    }
}

#[test]
fn the_genetic_algorithm_has_a_legal_plan_on_every_kind_of_instance() {
    let desk = Desk::new();
    let kinds = [
        "family = 'mixed'",
        "family = 'regional', regions = 2",
        "family = 'capped'",
        "family = 'links', steps = 2",
    ];
    let instances = kinds.map(|kind| format!("{{ {kind}, sites = [6] }}")).join(", ");
    desk.write("suite.toml", format!("instances = [{instances}]"));
    let solver = "ga=python3 examples/solvers/genetic.py {problem} {plan} {time_limit} {run_seed}";
    desk.expect(0, &format!("fogcut bench suite.toml -o out --solver '{solver}'"));
    assert_eq!(desk.expect(0, "cut -d, -f6 out/runs.csv | uniq").out, "verdict\nfeasible\n");
}

#[test]
fn a_suite_s_new_keys_are_checked() {
    let desk = Desk::new();
    for (keys, cause) in [
        ("family = 'mixed', move_cost = 1", "move_cost needs a trace or steps"),
        ("family = 'mixed', steps = 0", "steps must be from 1"),
        ("family = 'mixed', steps = 2, move_cost = -1", "must be 0, or from"),
        ("family = 'mixed', trace = 'week.csv'", "a trace goes with a problem file"),
        ("family = 'mixed', regions = 2", "for the regional family"),
        ("family = 'fleet', compute_weights = [2]", "does not minimise RU"),
        ("problem = 'examples/three-sites.toml', trace = 'week.csv'", "week.csv"),
    ] {
        desk.write("suite.toml", format!("solvers = ['exact']\ninstances = [{{ {keys} }}]"));
        assert_has(&desk.expect(2, "fogcut bench suite.toml -o out").err, cause);
    }
    desk.write("week.csv", "time,north,south,east\n1,1,1,1\n2,1,,1\n");
    let error = desk.expect(2, "fogcut bench suite.toml -o out").err;
    assert_has(&error, "week.csv:3");
    assert_has(&error, "A suite's trace takes no flags, so mend the file");
    desk.write("week.csv", "time,north,south,east\n1,1,1,1\n2,1,--,1\n");
    let error = desk.expect(2, "fogcut bench suite.toml -o out").err;
    assert_has(&error, "\"--\" is not a number");
    assert!(!error.contains("takes no flags"), "{error}");
    desk.write("suite.toml", format!("repeats = 0\n{ONE_INSTANCE}"));
    assert_has(&desk.expect(2, "fogcut bench suite.toml -o out").err, "suite.toml:1");
}

#[test]
fn giving_up_on_a_step_that_has_a_plan_is_a_false_claim() {
    let desk = Desk::new();
    desk.write("day.csv", "time,north,south,east\n1,1,1,1\n2,1e9,1e9,1e9\n");
    desk.write("suite.toml", "instances = [{ problem = 'examples/three-sites.toml', trace = 'day.csv' }]");
    desk.write("script", r#"echo '{"status": "infeasible"}' > $1"#);
    desk.expect(0, "fogcut bench suite.toml -o out --solver exact --solver 'mine=sh script {plan}'");
    assert_eq!(desk.expect(0, "cut -d, -f6 out/runs.csv").out, "verdict\ninfeasible\nfalse-claim\n");
}

#[test]
fn shards_that_ran_a_solver_in_different_ways_draw_a_warning() {
    let desk = Desk::new();
    let line = "fogcut bench quick -o out --group links --only soo";
    desk.expect(0, &format!("{line} --shard 1/2 && {line} --shard 2/2 --time-limit 9"));
    assert_has(&desk.expect(0, "fogcut report out").err, "do not all have the same command and limits");
}
