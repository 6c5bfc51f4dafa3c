//! Files of a released format must open in every later release, and a seed must always give the same bytes.
//! Nothing under `fixtures` may ever change.

use crate::{Desk, assert_has, assert_near};

#[test]
fn files_of_format_1_open() {
    let desk = Desk::with_fixtures(&["format-1"]);
    assert_near(&desk.json("fogcut solve problem.toml")["ru"], 4.050066788015, 1e-9);
    assert_near(&desk.json("fogcut verify problem.toml plan.json")["ru"], 4.050066788015, 1e-12);
    assert_near(
        &desk.json("fogcut predict deployment.toml")["throughput"],
        5e6 * 0.913 * 0.476 * 2.171,
        1e-12,
    );
    assert_has(&desk.expect(0, "fogcut bench suite.toml -o results").err, "6 runs, 6 done already");
    assert_has(&desk.read("results/summary.csv"), "\nexact,3,3,3,0,");
}

#[test]
fn files_of_format_2_open() {
    const COST: f64 = 536.008_323_94;
    let desk = Desk::with_fixtures(&["format-2"]);
    assert_near(&desk.json("fogcut solve problem.toml")["cost"], COST, 1e-9);
    let verified = desk.json("fogcut verify problem.toml plan.json --certificate certificate.json");
    assert_near(&verified["cost"], COST, 1e-9);
    assert_eq!(verified["proven"], true);
    assert_near(&desk.json("fogcut predict deployment.toml")["throughput"], 1e6 / 0.52, 1e-12);
    assert_has(&desk.expect(0, "fogcut bench suite.toml -o results").err, "12 runs, 12 done already");
    assert_has(&desk.read("results/summary.csv"), "\nexact,");
}

#[test]
fn a_newer_format_is_named_as_such() {
    let desk = Desk::with_fixtures(&["format-1"]);
    for (file, line) in [
        ("plan.json", "verify problem.toml plan.json"),
        ("deployment.toml", "predict deployment.toml"),
        ("problem.toml", "solve problem.toml"),
        ("results/results.jsonl", "report results"),
        ("suite.toml", "bench suite.toml -o out"),
    ] {
        desk.expect(0, &format!("sed -i -E 's/(format\"? ?[:=] ?)1/\\199/' {file}"));
        assert_has(&desk.expect(2, &format!("fogcut {line}")).err, "format 99, which is newer");
    }
}

#[test]
fn generated_files_keep_their_bytes() {
    let (desk, known) = (Desk::new(), include_str!("../fixtures/generated.txt"));
    assert!(known.lines().count() > 20);
    for (sum, arguments) in known.lines().map(|line| line.split_once(' ').unwrap()) {
        let line = format!(
            "fogcut generate {arguments} -o out > /dev/null && cat out/problem.toml out/sites.csv | cksum"
        );
        assert_eq!(desk.expect(0, &line).out.split(' ').next(), Some(sum), "{arguments}");
    }
}
