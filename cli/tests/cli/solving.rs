//! `solve`, `verify`, `export`, `knapsack` and `import`.

use crate::{CITY, Desk, assert_has, assert_near};

#[test]
fn a_plan_is_proven_written_and_verified() {
    let desk = Desk::new();
    let text = desk.expect(0, &format!("fogcut solve {CITY} --output plan.json")).out;
    ["Proven optimal: RU 4.05006678", "binds", "of all-cloud", "airport (35.1%)"]
        .iter()
        .for_each(|part| assert_has(&text, part));
    let (plan, verified) =
        (desk.expect(0, "cat plan.json").json(), desk.json(&format!("fogcut verify {CITY} plan.json")));
    assert_eq!(
        (&plan["status"], &verified["valid"], &verified["ru"]),
        (&"optimal".into(), &true.into(), &plan["ru"])
    );
    assert_near(&verified["certified_bound"], plan["ru"].as_f64().unwrap(), 0.05);
    assert!(verified["certified_bound"].as_f64() <= plan["lower_bound"].as_f64());

    desk.write("bad.json", desk.read("plan.json").replacen("\"drop-still-frames\",", "", 1));
    let verdict = desk.expect(1, &format!("fogcut verify {CITY} bad.json --json")).json();
    assert_has(
        verdict["violations"][0].as_str().unwrap(),
        "without \"drop-still-frames\", which is upstream",
    );
}

#[test]
fn infeasibility_is_explained_and_spares_the_old_plan() {
    let desk = Desk::new();
    desk.write("plan.json", "old");
    let answer =
        desk.expect(3, &format!("fogcut solve {CITY} --bandwidth 1000 --output plan.json --json")).json();
    assert_eq!((desk.read("plan.json").as_str(), answer.get("placements")), ("old", None));
    desk.expect(0, &format!("fogcut solve {CITY} --bandwidth {}", answer["min_bandwidth"]));
    assert_eq!(desk.json(&format!("fogcut solve {CITY} --bandwidth 1000 --relax"))["status"], "relaxed");
    desk.write("sites.csv", "name,capacity,devices,uplink\nkiosk,1 MiB,10,10 Mbit/s\n");
    assert_has(
        &desk.expect(3, &format!("fogcut solve {CITY} --site-table sites.csv")).out,
        "\"kiosk\" needs a capacity of 248 MiB (260000000; it has 1 MiB) or an uplink of 5 MB/s",
    );
    desk.expect(1, &format!("fogcut solve {CITY} --algorithm cloud"));
}

#[test]
fn a_hundred_devices_too_many_are_an_explained_infeasibility() {
    let desk = Desk::new();
    // At 0.672 of 4 KiB/s each, the budget carries 46,502 devices.
    desk.expect(
        0,
        "fogcut generate paper-identical --devices 46502 -o fits && fogcut solve fits/problem.toml",
    );
    let ran = desk.expect(
        3,
        "fogcut generate paper-identical --devices 46602 -o over && fogcut solve over/problem.toml",
    );
    assert_has(&ran.out, "A bandwidth of 128272565 bytes a second would do");
}

#[test]
fn bad_input_exits_2_and_shows_its_line() {
    let desk = Desk::new();
    desk.write("p.toml", desk.read(CITY).replace("[\"cameras\"]", "[\"camera\"]"));
    assert_has(
        &desk.expect(2, "fogcut solve p.toml").err,
        "p.toml:14:11: operator \"drop-still-frames\": unknown input \"camera\"; did you mean",
    );
    for line in [
        "solve missing.toml",
        "solve examples",
        &format!("solve {CITY} --gap 2"),
        &format!("solve {CITY} --bandwidth 1mb/s"),
        "knapsack p.toml",
    ] {
        desk.expect(2, &format!("fogcut {line}"));
    }
}

#[test]
fn highs_runs_or_says_how_to_get_it() {
    let (desk, line) = (Desk::new(), format!("fogcut solve {CITY} --algorithm highs"));
    if cfg!(feature = "highs") {
        assert_has(&desk.expect(0, &line).out, "Proven optimal: RU 4.05006678");
    } else {
        assert_has(&desk.expect(2, &line).err, "--features highs");
    }
}

/// The city, with names that are syntax somewhere.
fn hostile(desk: &Desk) {
    let name = r#""x\"; y -> z\\\n\u001b[31m<b>&amp; ENDATA""#;
    desk.write(
        "p.toml",
        desk.read(CITY).replace("\"crop-lanes\"", name).replace("sites.csv", "examples/city/sites.csv"),
    );
}

#[test]
fn exports_solve_to_the_same_ru_in_glpk() {
    let desk = Desk::new();
    hostile(&desk);
    let ru = desk.json("fogcut solve p.toml")["ru"].as_f64().unwrap();
    for (format, flag) in [("mps", "--freemps"), ("lp", "--lp")] {
        desk.expect(
            0,
            &format!("fogcut export p.toml --format {format} -o model && glpsol {flag} model --write answer"),
        );
        let answer = desk.read("answer");
        let fields: Vec<&str> =
            answer.lines().find(|line| line.starts_with("s mip")).unwrap().split(' ').collect();
        assert_eq!(fields[4], "o");
        assert_near(&fields[5].parse().unwrap(), ru, 1e-9);
    }
}

/// Solves the export of a problem with the shipped scripts, which hold the manual's settings.
fn assert_general_solvers_find(desk: &Desk, problem: &str, optimum: f64) {
    desk.expect(0, &format!("fogcut export {problem} --format mps -o model.mps"));
    for solver in ["highs", "scip"] {
        desk.expect(0, &format!("python3 examples/solvers/{solver}_mps.py model.mps answer.json 60"));
        let answer: serde_json::Value = serde_json::from_str(&desk.read("answer.json")).unwrap();
        assert_eq!(answer["proven"], true, "{solver}");
        assert_near(&answer["objective"], optimum, 1e-9);
    }
}

#[test]
fn highs_and_scip_keep_a_budget_that_is_one_byte_short() {
    let desk = Desk::new();
    desk.write(
        "p.toml",
        "bandwidth = '1999999 B/s'\nobjective = 'compute'\nsources = [{ name = 'in' }]\n\
         operators = [{ name = 'half', inputs = ['in'], selectivity = 0.5, cost = 1 }]\n\
         sinks = [{ name = 'out', inputs = ['half'] }]\n\
         sites = [{ name = 'a', rate = 1e6, capacity = 1e7 }, { name = 'b', rate = 1e6, capacity = 1e7 }]",
    );
    assert_general_solvers_find(&desk, "p.toml", 0.05);
}

#[test]
fn highs_and_scip_agree_where_the_best_plan_is_just_over_the_budget() {
    // With default tolerances, both take that plan on the natural fleet. HiGHS also stops short on the paper's.
    for recipe in ["natural --sites 30 --seed 3", "paper-worst --sites 30 --seed 5"] {
        let desk = Desk::new();
        desk.expect(0, &format!("fogcut generate {recipe} -o p"));
        let traffic = desk.json("fogcut solve p/problem.toml")["traffic"].as_f64().unwrap();
        let tighter = format!("p/problem.toml --bandwidth {}", traffic * (1.0 - 1e-7));
        let optimum = desk.json(&format!("fogcut solve {tighter}"))["objective_value"].as_f64().unwrap();
        assert_general_solvers_find(&desk, &tighter, optimum);
    }
}

#[test]
fn the_cp_sat_adapter_takes_streams_far_above_the_budget() {
    let desk = Desk::new();
    desk.write(
        "p.toml",
        "bandwidth = '10 kB/s'\nsources = [{ name = 'camera' }]\n\
         operators = [{ name = 'detect', inputs = ['camera'], selectivity = 0.0001, cost = 1 }]\n\
         sinks = [{ name = 'alerts', inputs = ['detect'] }]\n\
         sites = [{ name = 'a', rate = 25e6, capacity = 1e9 }, { name = 'b', rate = 25e6, capacity = 1e9 }]",
    );
    desk.expect(0, "fogcut export p.toml --format json -o p.json");
    desk.expect(0, "python3 examples/solvers/cpsat.py p.json plan.json 60");
    assert_near(&desk.json("fogcut verify p.toml plan.json")["ru"], 0.525, 1e-12);
}

#[test]
fn names_stay_text_in_drawings_and_on_the_terminal() {
    let desk = Desk::new();
    hostile(&desk);
    assert!(!desk.expect(0, "fogcut solve p.toml -o plan.json").out.contains('\u{1b}'));
    for plan in ["", "--plan plan.json"] {
        let svg = desk.expect(0, &format!("fogcut export p.toml --format dot {plan} | dot -Tsvg")).out;
        assert_has(&svg, "x&quot;; y &#45;&gt; z\\");
        assert_has(&svg, "&lt;b&gt;&amp;amp; ENDATA");
    }
}

#[test]
fn a_knapsack_is_solved_exactly() {
    let desk = Desk::new();
    let answer = desk.json("fogcut knapsack examples/knapsack.txt");
    assert_eq!((&answer["status"], &answer["profit"]), (&"optimal".into(), &24.into()));
    desk.write("heavy.txt", "1 3\n1 5 4\n");
    desk.expect(3, "fogcut knapsack heavy.txt");
}

#[test]
fn an_import_with_a_sheet_solves_at_once_and_repeats_its_warnings() {
    let desk = Desk::new();
    desk.expect(0, "fogcut import examples/import/flink-details.json --site-table examples/import/gateways.csv > job.toml");
    let ran = desk.expect(0, "fogcut solve job.toml --json");
    // One gateway has too few cores for `spectrum`: 3.5 MB/s × 0.84, and 15.8 MB/s × 0.16 from the rest.
    assert_near(&ran.json()["traffic"], 5.468e6, 1e-12);
    assert_has(&ran.err, "is assumed, not measured");
    assert_has(&ran.err, "\"spectrum\" needs 3 cores at \"assembly\"");
    assert_has(&ran.err, "\"rank-machines\". Up to 3.057 MB/s is at stake");
    desk.write("job.toml", desk.read("job.toml").replace("resource = \"cpu\"", ""));
    assert_has(
        &desk.expect(0, "fogcut solve job.toml").err,
        "overruns the cpu of 1 site: at worst, \"test-track\" needs 2.17 cores",
    );
}

#[test]
fn a_sheet_with_no_memory_draws_no_warning_about_costs() {
    let desk = Desk::new();
    desk.expect(0, "fogcut import examples/import/flink-details.json --site-table examples/sentiment/sites.csv > job.toml");
    assert!(!desk.expect(0, "fogcut solve job.toml").err.contains("cost"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = Desk::new();
    let ran = desk.expect(0, &format!("(fogcut trace {CITY} --steps 100000; echo $? >&2) | head -n 1"));
    assert_eq!(ran.err, "0\n");
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files() {
    let desk = Desk::new();
    desk.expect(
        0,
        &format!("fogcut solve {CITY} -o plan.json && fogcut trace {CITY} --steps 3 -o trace.csv"),
    );
    for (status, line) in [
        (1, format!("verify {CITY} plan.json --bandwidth 1MB/s")),
        (3, format!("solve {CITY} --bandwidth 1MB/s")),
        (0, format!("replay {CITY} trace.csv -o out")),
    ] {
        let writer = std::io::pipe().unwrap().1;
        let ran = desk.command(&format!("fogcut {line}")).stdout(writer).output().unwrap();
        assert_eq!(ran.status.code(), Some(status), "{line}");
    }
    assert_eq!(desk.read("out/steps.csv").lines().count(), 4);
}

#[test]
fn a_flag_that_could_be_misread_is_refused() {
    let desk = Desk::new();
    for (line, cause) in [
        (format!("solve {CITY} --headroom 1"), "could be 1% or 100%"),
        (format!("replay {CITY} trace.csv --move-cost 5%"), "an amount of the objective"),
        (format!("solve {CITY} --from old.json -o new --changes new"), "two outputs"),
        ("import examples/import/pipeline.dot --json -o job.toml".into(), "must end in .json"),
    ] {
        assert_has(&desk.expect(2, &format!("fogcut {line}")).err, cause);
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let desk = Desk::new();
    desk.expect(0, "cp examples/city/* examples/import/pipeline.dot examples/throughput/123-4-5.toml .");
    desk.expect(0, "fogcut solve problem.toml -o plan.json && fogcut trace problem.toml -o steps.csv");
    for line in [
        "solve problem.toml -o ./sites.csv",
        "export problem.toml --format lp -o problem.toml",
        "trace problem.toml -o sites.csv",
        "import pipeline.dot -o pipeline.dot",
        "solve problem.toml --from plan.json --changes plan.json",
        "generate mixed --application problem.toml -o .",
        "predict 123-4-5.toml --dot 123-4-5.toml",
        "size 123-4-5.toml -o 123-4-5.toml",
        "replay problem.toml steps.csv -o .",
    ] {
        assert_has(&desk.expect(2, &format!("fogcut {line}")).err, "would replace this input");
    }
}

#[test]
fn a_plan_for_least_traffic_says_what_holds_it_back() {
    let line = "fogcut solve examples/gateways/problem.toml --objective traffic";
    assert_has(&Desk::new().expect(0, line).out, "but it does not fit 199 sites");
}
