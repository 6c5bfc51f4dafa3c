//! Problem and plan files: faults point at their place, idle keys are told of, and what is written reads back.

use fogcut_formats::files::write_atomically;
use fogcut_formats::{Draft, TraceStep, export, parse_plan, parse_problem, write_sites, write_trace};
use fogcut_solver::frontier;

const PROBLEM: &str = r#"bandwidth = "1 MB/s"
[[sources]]
name = "rides"
[[operators]]
name = "parse"
inputs = ["rides"]
selectivity = 0.5
cost = 2
[[sinks]]
name = "out"
inputs = ["parse"]
[[sites]]
name = 42
rate = "1 MB/s"
capacity = "1 GiB"
"#;

#[test]
fn a_fault_points_at_its_line() {
    for (old, new, line, cause) in [
        ("bandwidth", "bandwith", 1, "unknown key \"bandwith\"; did you mean \"bandwidth\"?"),
        ("\"1 MB/s\"", "\"1 mb/s\"", 1, "could be bits"),
        ("\"1 MB/s\"", "0", 1, "must be above 0"),
        ("[\"rides\"]", "[\n\"rides\",\n\"ride\"]", 8, "did you mean \"rides\"?"),
        ("[\"rides\"]", "[{ from = \"rides\", shar = 1 }]", 6, "did you mean \"share\"?"),
        ("[\"rides\"]", "[\"parse\"]", 6, "cycle: parse -> parse"),
        ("0.5", "nan", 7, "operator \"parse\": selectivity is NaN"),
        ("0.5", "0,5", 7, "expected newline"),
        ("cost = 2", "", 4, "it has no cost"),
        ("\"1 GiB\"", "-1", 15, "site \"42\": capacity is -1"),
        ("bandwidth", "format = 3\nnew_key", 1, "newer than format 2"),
    ] {
        let error = parse_problem("p.toml", &PROBLEM.replacen(old, new, 1)).unwrap_err();
        assert!(error.message.contains(cause) && error.line == Some(line), "{error}");
    }
}

#[test]
fn exported_json_reads_back_and_its_faults_have_lines_too() {
    let (problem, mut json) = (parse_problem("p.toml", PROBLEM).unwrap().problem, Vec::new());
    export::write_json(&mut json, &problem, &frontier(&problem).unwrap()).unwrap();
    let json = String::from_utf8(json).unwrap();
    let again = parse_problem("p.json", &json).unwrap().problem;
    assert_eq!(again.application().operators(), problem.application().operators());
    assert_eq!((again.sites().at(0), again.bandwidth()), (problem.sites().at(0), Some(1e6)));
    let error = parse_problem("p.json", &json.replace("\"rate\":1", "\"rate\":-1")).unwrap_err();
    assert_eq!(error.line, json.lines().position(|line| line.contains("\"rate\"")).map(|index| index + 1));
}

#[test]
fn deep_nesting_is_refused() {
    for (file, start) in [("p.toml", "sites = "), ("p.json", "{\"frontier\": ")] {
        assert!(parse_problem(file, &format!("{start}{}", "[".repeat(100_000))).is_err());
    }
}

#[test]
fn a_key_with_no_effect_is_told_of() {
    assert_eq!(parse_problem("p.toml", PROBLEM).unwrap().warnings, []);
    for (before, added, key) in [
        ("bandwidth", "device_rate = 1", "device_rate"),
        ("bandwidth", "message_size = 1", "message_size"),
        ("bandwidth", "send_speed = 1", "send_speed"),
        ("bandwidth", "columns = { name = 'a' }", "[columns]"),
        ("bandwidth", "objective = 'compute'\nnetwork_weight = 2", "network_weight"),
        ("cost", "speed = 1", "speed"),
        ("cost", "on = ['a']", "on"),
        ("capacity", "cores = 1", "cores"),
        ("capacity", "relative_speed = 1", "relative_speed"),
    ] {
        let warnings = parse_problem("p.toml", &PROBLEM.replacen(before, &format!("{added}\n{before}"), 1))
            .unwrap()
            .warnings;
        assert!(warnings[0].message.starts_with(&format!("{key} had no effect")), "{warnings:?}");
    }
}

#[test]
fn a_guess_is_warned_of_until_the_figure_changes() {
    let marked = PROBLEM.replace("cost = 2", "cost = 2\nassumed = { cost = 2 }");
    assert!(
        parse_problem("p.toml", &marked).unwrap().warnings[0]
            .message
            .contains("cost of \"parse\" is assumed")
    );
    assert!(
        parse_problem("p.toml", &marked.replacen("cost = 2", "cost = 3", 1)).unwrap().warnings.is_empty()
    );
}

#[test]
fn any_name_survives_a_draft() {
    let text = PROBLEM.replace("\"parse\"", r#""a\"\\\n]]#\u007f\u001b東京""#);
    let problem = parse_problem("p.toml", &text).unwrap().problem;
    let written = Draft::from(&problem).to_toml() + &PROBLEM[PROBLEM.find("[[sites]]").unwrap()..];
    assert_eq!(
        parse_problem("p.toml", &written).unwrap().problem.application().operators(),
        problem.application().operators()
    );
}

#[test]
fn a_plan_must_place_each_site_once() {
    let problem = parse_problem("p.toml", PROBLEM).unwrap().problem;
    let plan = |placements: &str| {
        parse_plan("plan.json", &format!("{{\"placements\": [{placements}]}}")).unwrap().plan(&problem)
    };
    assert!(plan(r#"{"fog": ["parse"], "sites": [42]}"#).unwrap().cut(0).contains(0));
    for (placements, cause) in [
        ("", "sites with no placement: \"42\""),
        (r#"{"fog": [], "sites": ["42", "42"]}"#, "more than once"),
        (r#"{"fog": [], "sites": ["42", "43"]}"#, "unknown sites: \"43\""),
        (r#"{"fog": ["prase"], "sites": ["42"]}"#, "did you mean \"parse\"?"),
    ] {
        assert!(plan(placements).unwrap_err().faults[0].contains(cause), "{cause}");
    }
    assert!(
        parse_plan("plan.json", r#"{"format": 2, "placements": 1}"#).unwrap_err().message.contains("newer")
    );
}

#[test]
fn a_plan_lists_its_sites_in_any_order() {
    let site = |name| format!("[[sites]]\nname = \"{name}\"\nrate = 1000\ncapacity = 1e9\n");
    let text = PROBLEM[..PROBLEM.find("[[sites]]").unwrap()].to_owned() + &["a", "b", "c"].map(site).concat();
    let problem = parse_problem("p.toml", &text).unwrap().problem;
    let plan = |parsing: &[&str], raw: &[&str]| {
        let placements =
            format!(r#"{{"fog": ["parse"], "sites": {parsing:?}}}, {{"fog": [], "sites": {raw:?}}}"#);
        parse_plan("plan.json", &format!("{{\"placements\": [{placements}]}}")).unwrap().plan(&problem)
    };
    for parsing in [["a", "c"], ["c", "a"]] {
        let plan = plan(&parsing, &["b"]).unwrap();
        assert_eq!([0, 1, 2].map(|site| plan.cut(site).contains(0)), [true, false, true]);
    }
    for raw in ["a", "b"] {
        assert!(plan(&["a", "b"], &[raw]).unwrap_err().faults[0].contains("more than once"));
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.json");
    std::fs::write(&path, "old").unwrap();
    assert!(
        write_atomically(&path, |out| out
            .write_all(&[0; 200_000])
            .and(Err(std::io::ErrorKind::StorageFull.into())))
        .is_err()
    );
    assert_eq!(
        (std::fs::read_to_string(path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
        ("old", 1)
    );
}

#[test]
fn text_is_parsed_as_its_file_would_be() {
    for ending in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", PROBLEM.replace('\n', ending));
        assert_eq!(parse_problem("p.toml", &saved).unwrap().problem.bandwidth(), Some(1e6));
    }
    assert!(parse_plan("plan.json", "\u{feff}{\"placements\": []}").unwrap().has_placements());
    assert!(fogcut_formats::parse_knapsack("k.txt", "\u{feff}1 5\r1 2 3\r").is_ok());
}

#[test]
fn a_writer_refuses_what_its_file_cannot_hold() {
    let file = parse_problem("p.toml", PROBLEM).unwrap();
    let cautious = file.problem.clone().into_builder().headroom(0.2).build().unwrap();
    for (written, cause) in [
        (export::write_json(Vec::new(), &cautious, &[]), "headroom"),
        (write_sites(Vec::new(), file.problem.sites(), Some(0.0)), "device_rate"),
        (write_trace(Vec::new(), &file, [TraceStep::new("noon", vec![1.0, 2.0])]), "one rate for each site"),
    ] {
        assert!(written.unwrap_err().to_string().contains(cause), "{cause}");
    }
}

// Bindings to other languages need to move these between threads.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(fogcut_formats::Trace, fogcut_formats::ProblemFile, fogcut_formats::PlanFile)>();
    is_shareable::<(fogcut_formats::DeploymentFile, Draft, fogcut_formats::Error)>();
    is_shareable::<(fogcut_solver::Settings, fogcut_solver::Outcome, fogcut_solver::knapsack::Knapsack)>();
};
