//! Regions and the cap on configurations, through every command.

use serde_json::{Value, json};

use crate::{Desk, assert_has, assert_near};

/// Shrinking a stream leaves a tenth of it. Only the harbour's link is too slow, and `a` is the cheaper site to shrink.
const SMALL: &str = r#"
format = 2
objective = "compute"
resource = "cpu"
sources = [{ name = "in" }]
operators = [{ name = "shrink", inputs = ["in"], selectivity = 0.1, speed = 1000 }]
sinks = [{ name = "out", inputs = ["shrink"] }]
regions = [
  { name = "<harbour>", parent = "north", bandwidth = 220 },
  { name = "north", bandwidth = 1000 },
]
sites = [
  { name = "a", rate = 100, cores = 1, region = "<harbour>" },
  { name = "b", rate = 200, cores = 1, region = "<harbour>" },
  { name = "c", rate = 300, cores = 1, region = "north" },
  { name = "d", rate = 400, cores = 1 },
]
"#;

fn desk_with(changes: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write(
        "small.toml",
        changes.iter().fold(SMALL.to_owned(), |text, (old, new)| text.replace(old, new)),
    );
    desk
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_plan_gives_each_regions_traffic_and_price() {
    let desk = desk_with(&[]);
    let plan = desk.json("fogcut solve small.toml --report plan.html -o plan.json");
    assert_eq!(plan["status"], "optimal");
    assert_eq!(column(&plan["regions"], "traffic"), json!([210.0, 510.0]));
    assert_eq!(column(&plan["regions"], "binds"), json!([true, false]));
    desk.expect(0, "fogcut verify small.toml plan.json");
    assert_has(&desk.expect(0, "fogcut solve small.toml").out, "<harbour>");
    assert_has(&desk.read("plan.html"), "&lt;harbour&gt;");

    desk.write("slower.toml", SMALL.replace("220", "200"));
    assert_has(&desk.expect(1, "fogcut verify slower.toml plan.json").out, "region \"<harbour>\" sends");
    assert_has(
        &desk.expect(1, "fogcut verify small.toml plan.json --max-cuts 1").out,
        "more than the cap of 1",
    );
}

#[test]
fn a_table_names_regions_and_an_export_keeps_them() {
    let desk = desk_with(&[]);
    let inline = desk.json("fogcut solve small.toml");
    desk.write(
        "sites.csv",
        "name,rate,cores,region\na,100,1,<harbour>\nb,200,1, <harbour> \nc,300,1,north\nd,400,1,\n",
    );
    assert_eq!(desk.json("fogcut solve small.toml --site-table sites.csv")["regions"], inline["regions"]);
    desk.expect(0, "fogcut export small.toml --max-cuts 2 --format json --output copy.json");
    let copy = desk.json("fogcut solve copy.json");
    assert_eq!(copy["regions"], inline["regions"]);
    assert_eq!(copy["max_cuts"], 2);
}

#[test]
fn no_plan_names_the_bandwidths_or_the_cap_that_would_do() {
    let desk = desk_with(&[("220", "20"), ("bandwidth = 1000", "bandwidth = 50")]);
    let regions = &desk.expect(3, "fogcut solve small.toml --json").json()["regions"];
    assert_near(&regions[0]["min_bandwidth"], 30.0, 1e-9);
    assert_near(&regions[1]["min_bandwidth"], 60.0, 1e-9);

    // `d` cannot shrink its stream, and the harbour must.
    let desk = desk_with(&[("rate = 400", "rate = 4000")]);
    assert_eq!(desk.expect(3, "fogcut solve small.toml --max-cuts 1 --json").json()["min_cuts"], 2);
    assert_has(&desk.expect(3, "fogcut solve small.toml --max-cuts 1").out, "max_cuts = 2 would do");
}

#[test]
fn a_sweep_varies_the_cap_or_one_region() {
    let desk = desk_with(&[]);
    let caps = desk.json("fogcut sweep small.toml --caps");
    // With one cut, all 1,000 B/s are shrunk, and with two only 100.
    assert_near(&caps["points"][0]["extra"], 9.0, 1e-12);
    assert_eq!(caps["points"][1]["extra"], 0.0);

    let swept = desk.json("fogcut sweep small.toml --region north --points 2");
    assert_eq!(column(&swept["points"], "status"), json!(["optimal", "optimal"]));
    let values = column(&swept["points"], "objective_value");
    assert_near(&values[0], 6.0 * values[1].as_f64().unwrap(), 1e-12);
    assert_has(&desk.expect(2, "fogcut sweep small.toml --region nort").err, "\"north\"");
}

#[test]
fn an_algorithm_that_cannot_says_so() {
    let desk = desk_with(&[]);
    assert_has(
        &desk.expect(2, "fogcut solve small.toml --algorithm soo").err,
        "cannot plan for regions or a cap",
    );
    assert_eq!(
        desk.json("fogcut solve small.toml --algorithm soo-knapsack --max-cuts 1")["regions"][0]["traffic"],
        30.0
    );
}

#[test]
fn a_bad_region_or_cap_is_refused_with_its_place() {
    let faults = [
        (("region = \"north\"", "region = \"nrth\""), "small.toml:15", "unknown region \"nrth\""),
        (("parent = \"north\"", "parent = \"south\""), "small.toml:9", "unknown region \"south\""),
        (("name = \"north\"", "name = \"<harbour>\""), "small.toml:10", "the same name"),
        (("name = \"north\"", "name = \"north\", parent = \"<harbour>\""), "small.toml:9", "form a cycle"),
        (("format = 2", "format = 2\nmax_cuts = 0"), "small.toml:3", "max_cuts"),
    ];
    for (change, place, cause) in faults {
        let message = desk_with(&[change]).expect(2, "fogcut solve small.toml").err;
        assert_has(&message, place);
        assert_has(&message, cause);
    }
}
