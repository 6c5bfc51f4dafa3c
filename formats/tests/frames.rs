//! Problems from a program's values and columns.

use std::borrow::Cow;

use fogcut_formats::memory::{Cells, Document, Frame, SitesFrom};
use fogcut_formats::{Error, Overrides, ProblemFile, parse_problem};
use serde_json::{Value, json};

const NAN: f64 = f64::NAN;

type Column = (&'static str, Cells<'static>);

fn keys(more: Value) -> Value {
    let mut keys = json!({
        "format": 2,
        "bandwidth": 1e6,
        "sources": [{ "name": "a" }, { "name": "b" }],
        "operators": [{ "name": "filter", "inputs": ["a", "b"], "selectivity": 0.5, "cost": 1, "speed": 1e6 }],
        "sinks": [{ "name": "out", "inputs": ["filter"] }],
    });
    keys.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    keys
}

fn numbers(heading: &'static str, cells: [f64; 3]) -> Column {
    (heading, Cells::Numbers(cells.to_vec().into()))
}

fn texts(heading: &'static str, cells: [&'static str; 3]) -> Column {
    (heading, Cells::Texts(cells.map(Cow::from).into()))
}

fn of_frame(keys: &Value, columns: &[Column]) -> Result<ProblemFile, Error> {
    let columns = columns.iter().map(|(heading, cells)| (Cow::from(*heading), cells.clone())).collect();
    let document = Document::of_values(keys.to_string())?;
    document.problem(&Overrides::default(), SitesFrom::Frame(&Frame::new(columns, None)?))
}

fn of_file(keys: &Value, columns: &[Column]) -> Result<ProblemFile, Error> {
    let cell = |cells: &Cells, row: usize| match cells {
        Cells::Numbers(numbers) if numbers[row].is_nan() => String::new(),
        Cells::Numbers(numbers) => format!("{:e}", numbers[row]),
        Cells::Texts(texts) => texts[row].to_string(),
    };
    let mut lines = vec![Vec::from_iter(columns.iter().map(|column| column.0)).join(",")];
    lines.extend(
        (0..3).map(|row| Vec::from_iter(columns.iter().map(|column| cell(&column.1, row))).join(",")),
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sites.csv"), lines.join("\n")).unwrap();
    let mut keys = keys.clone();
    keys["sites"] = "sites.csv".into();
    parse_problem(folder.path().join("problem.json"), &keys.to_string())
}

/// A message without the place that it starts with.
fn cause(message: &str) -> &str {
    let is_a_place =
        |start: &str| start.starts_with("row ") || start.starts_with("header") || start.ends_with(['>', 'v']);
    message.split_once(": ").filter(|(start, _)| is_a_place(start)).map_or(message, |(_, rest)| rest)
}

#[test]
fn a_frame_means_what_its_file_would() {
    let names =
        [texts("name", ["x", "y", "z"]), texts("name", ["x", " y", "z"]), texts("name", ["x", "y", "x"])];
    let loads = [
        vec![numbers("rate", [1.125, 2e5, 0.0])],
        vec![numbers("rate", [1.0, NAN, 3.0])],
        vec![numbers("rate", [1.0, -2.0, f64::MAX])],
        vec![numbers("rate (kB/s)", [1.125, 20.0, 7.0])],
        vec![texts("rate", ["2 MB/s", "5", "1e3"])],
        vec![numbers("devices", [1.0, 20.0, 300.0])],
        vec![numbers("devices", [1.0, NAN, 300.0]), numbers("rate", [NAN, 5.0, NAN])],
        vec![numbers("rate.a", [1.0, NAN, 30.0]), numbers("rate.b", [NAN, NAN, 4.0])],
        vec![numbers("rate.a", [1.0, 20.0, 300.0])],
        vec![
            numbers("rate.b", [1.0, NAN, 3.0]),
            numbers("rate.a", [1.0, NAN, 4.0]),
            numbers("rate", [2.0, 19.0, NAN]),
        ],
        vec![
            numbers("rate.b", [1.0, 2.0, 3.0]),
            numbers("rate.a", [1.0, 2.0, 4.0]),
            numbers("rate", [2.0, 9.0, 7.0]),
        ],
    ];
    let others = [
        vec![],
        vec![numbers("cores", [1.0, 2.0, 8.0]), numbers("uplink", [NAN, 1e6, NAN])],
        vec![texts("has", ["gpu tpu", "", "gpu"]), numbers("price_per_gb", [0.5, NAN, 0.0])],
        vec![texts("region", ["north", "", "north"]), numbers("delay", [0.01, 0.5, 0.125])],
        vec![numbers("capacity", [1.0, 2.0, 7.0])],
    ];
    let gpu = json!([{ "name": "filter", "inputs": ["a"], "selectivity": 0.5, "cost": 1, "needs": ["gpu"] }]);
    let settings = [
        json!({}),
        json!({ "message_size": "1 kB", "device_rate": "4 KiB/s" }),
        json!({ "resource": "both" }),
        json!({ "objective": "cost", "operators": gpu }),
        json!({ "regions": [{ "name": "north", "bandwidth": 1e5 }] }),
    ];
    let mut outcomes = [0; 2];
    for keys in settings.map(keys) {
        for name in &names {
            for (load, other) in loads.iter().flat_map(|load| others.iter().map(move |other| (load, other))) {
                let columns =
                    [&[name.clone(), numbers("capacity", [1e9, 3e9, 7e9])], &load[..], other].concat();
                match (of_frame(&keys, &columns), of_file(&keys, &columns)) {
                    (Ok(frame), Ok(file)) => {
                        assert!(frame.problem.sites().iter().eq(file.problem.sites().iter()), "{columns:?}");
                        let warnings = |file: &ProblemFile| {
                            Vec::from_iter(file.warnings.iter().map(|each| cause(&each.message).to_owned()))
                        };
                        assert_eq!(warnings(&frame), warnings(&file));
                        outcomes[0] += 1;
                    }
                    (Err(frame), Err(file)) => {
                        assert_eq!(cause(&frame.message), cause(&file.message));
                        outcomes[1] += 1;
                    }
                    (frame, file) => panic!("{columns:?}: {:?} and {:?}", frame.err(), file.err()),
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_row_that_sums_others_stays_and_is_warned_of() {
    let columns = [
        texts("name", ["x", "y", "Total"]),
        numbers("rate", [1.0, 2.0, 3.0]),
        numbers("capacity", [4.0, 5.0, 9.0]),
    ];
    assert_eq!(of_file(&keys(json!({})), &columns).unwrap().problem.sites().len(), 2);
    let file = of_frame(&keys(json!({})), &columns).unwrap();
    assert_eq!(file.problem.sites().len(), 3);
    assert_eq!(
        file.warnings[0].message,
        "<sites>: the row \"Total\" is taken for a site; remove it if it is a summary"
    );
}

#[test]
fn an_error_names_the_row_or_the_keys_that_lead_to_the_fault() {
    let columns = [numbers("rate", [1.0, -2.0, 3.0]), numbers("capacity", [9.0; 3])];
    let message = |more: Value| of_frame(&keys(more), &columns).unwrap_err().to_string();
    assert!(message(json!({})).starts_with("<sites>: row 1, column 1 (\"rate\"): site \"1\": rate is -2"));
    assert!(message(json!({ "bandwith": 1 })).starts_with("<problem>: bandwith: unknown key \"bandwith\""));
    let sinks = json!({ "sinks": [{ "name": "out", "inputs": ["filter", "fliter"] }] });
    assert!(message(sinks).starts_with("<problem>: sinks[0].inputs[1]: "));
    let sinks = json!({ "sinks": [{ "name": "out", "inputs": ["filter"], "deadline": "soon" }] });
    assert!(message(sinks).starts_with("<problem>: sinks[0].deadline: "));
}
