//! Predictions against a real Node-RED and Mosquitto, on messages built from the reviews in `FOGCUT_DATA`.

use std::path::Path;
use std::process::Command;

use fogcut_formats::read_application;
use fogcut_reports::{Chart, Point, Report, mean_with_margin};
use fogcut_words::{show_number, show_rate};
use serde_json::{Value, json};

use crate::rivals::FOGCUT;
use crate::{heading, row};

const FLOW: &str = include_str!("../../../examples/sentiment/flows.json");
const SITES: &str =
    "name,rate,cores,relative_speed\nroomy,2 MB/s,4,1\ntight,1.5 MB/s,1,0.03\nnone,1 MB/s,1,0.01\n";
pub const PLACEMENTS: [&str; 6] = ["123|4|5", "12|34|5", "1|234|5", "1|23|45", "1|2|345", "12|3|45"];
const REPEATS: usize = 3;

pub fn fogcut(folder: &Path, line: &str) -> Value {
    let output =
        Command::new(FOGCUT).args(line.split(' ')).current_dir(folder).output().expect("fogcut starts");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// Forty messages of 4 to 24 KB.
pub fn reviews() -> String {
    let data = std::env::var("FOGCUT_DATA").expect("FOGCUT_DATA names the data folder");
    let reviews =
        std::fs::read_to_string(format!("{data}/sentiment/amazon_cells_labelled.txt")).expect("the reviews");
    let mut sentences = reviews.lines().filter_map(|line| line.split('\t').next()).cycle();
    let message = |id: usize| {
        let mut text = String::new();
        while text.len() < 4000 + 500 * (id * 17 % 40) {
            text += &format!("{} ", sentences.next().expect("a sentence"));
        }
        format!("{}\n", json!({ "id": id, "lang": if id % 10 == 3 { "fr" } else { "en" }, "text": text }))
    };
    (0..40).map(message).collect()
}

/// A folder with a flow, its samples, and `p.json` from a profiling run of its own.
pub fn profiled(flow: &str, samples: &str, sites: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a scratch folder");
    for (name, text) in [("flows.json", flow), ("samples.jsonl", samples), ("sites.csv", sites)] {
        std::fs::write(folder.path().join(name), text).expect("written");
    }
    fogcut(folder.path(), "profile flows.json --samples samples.jsonl --site-table sites.csv -o p.json");
    folder
}

/// The index of the layer that a placement gives an operator, which is numbered from 0.
pub fn layer_of(placement: &str, operator: usize) -> usize {
    placement.split('|').position(|layer| layer.contains(&(operator + 1).to_string())).expect("it is placed")
}

pub fn figure(value: &Value) -> f64 {
    value.as_f64().expect("a figure")
}

pub fn traffic() {
    let folder = profiled(FLOW, &reviews(), SITES);
    let problem = fogcut_formats::read_problem(folder.path().join("p.json")).expect("a problem").problem;
    let placement = |(site, count): (&str, usize)| json!({ "fog": problem.application().names(&(0..count).collect()), "sites": [site] });
    let plan = json!({ "placements": ([("roomy", 4), ("tight", 3), ("none", 0)].map(placement)) });
    std::fs::write(folder.path().join("plan.json"), plan.to_string()).expect("written");
    heading(&["Run", "The plan's B", "Payload measured", "Error", "MQTT's overhead"]);
    for run in 1..=REPEATS {
        let result = fogcut(
            folder.path(),
            "testbed p.json plan.json --flow flows.json --samples samples.jsonl --warm-up 2 --duration 6 --json",
        );
        let (planned, measured) =
            (figure(&result["predicted"]["traffic"]), figure(&result["measured"]["traffic"]));
        let [error, overhead] = [planned / measured - 1.0, figure(&result["measured"]["protocol_overhead"])]
            .map(|part| format!("{:+.2}%", 100.0 * part));
        row(&[run.to_string(), show_rate(planned), show_rate(measured), error, overhead]);
    }
}

/// Two devices, a gateway and a server, slowed until the slowest operator takes 0.4 MB/s on a device and 1.2 MB/s on the others.
fn deployment(folder: &Path, placement: &str, rate: f64) -> String {
    let application = read_application(folder.join("p.json")).expect("the profile");
    let slowest =
        application.operators().iter().filter_map(|operator| operator.speed).fold(f64::INFINITY, f64::min);
    let machine = |(name, layer, speed): (&str, &str, f64)| json!({ "name": name, "layer": layer, "cores": 4, "relative_speed": speed / slowest });
    let link = |(from, to, delay): (&str, &str, f64)| json!({ "between": [from, to], "bandwidth": 1.25e6, "delay": delay });
    let layers = [json!(["pi1", "pi2"]), json!(["gateway"]), json!(["server"])];
    let operator = |(index, operator): (usize, &fogcut_solver::Operator)| {
        let on = &layers[layer_of(placement, index)];
        json!({ "name": operator.name, "inputs": [operator.inputs[0].from], "selectivity": operator.selectivity, "speed": operator.speed, "on": on })
    };
    let sink = &application.sinks()[0];
    json!({
        "machines": ([("pi1", "iot", 0.4e6), ("pi2", "iot", 0.4e6), ("gateway", "edge", 1.2e6), ("server", "cloud", 1.2e6)].map(machine)),
        "links": ([("pi1", "gateway", 0.024), ("pi2", "gateway", 0.024), ("gateway", "server", 0.05)].map(link)),
        "sources": [{ "name": application.sources()[0].name, "on": layers[0], "rate": rate }],
        "operators": application.operators().iter().enumerate().map(operator).collect::<Value>(),
        "sinks": [{ "name": sink.name, "inputs": [sink.inputs[0].from], "on": layers[2] }],
    })
    .to_string()
}

/// One run: what was measured, and what each of the [`MODELS`] predicted.
pub struct Run {
    pub measured: f64,
    pub predicted: [f64; 2],
}

pub const MODELS: [&str; 2] = ["flow", "paper"];

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    mean_with_margin(&values.collect::<Vec<_>>()).0
}

/// The mean of some runs' errors under a model, with the least and the greatest.
pub fn errors(runs: &[Run], model: usize) -> String {
    let each = || runs.iter().map(|run| 100.0 * (run.predicted[model] / run.measured - 1.0));
    format!(
        "{:+.1}% ({:+.1} to {:+.1})",
        mean(each()),
        each().fold(f64::MAX, f64::min),
        each().fold(f64::MIN, f64::max)
    )
}

/// Draws the paper's figures 7 and 8, from each placement's runs.
pub fn draw(report: &mut Report, prefix: &str, placements: &[&str], runs: &[Vec<Run>], unit: &str) {
    let chart = |label: &str| Chart::bars(placements, label).palette(&["measured", "flow", "paper"]);
    let numbered = || (0..).map(f64::from).zip(runs);
    let means = numbered().map(|(x, runs)| {
        let (y, margin) = mean_with_margin(&runs.iter().map(|run| run.measured).collect::<Vec<_>>());
        Point { x, y, spread: margin.map(|margin| (y - margin, y + margin)), is_timed_out: false }
    });
    let mut throughput = chart(&format!("throughput ({unit})")).line("measured", means);
    let mut squares = chart(&format!("mean square error (({unit})²)"));
    for (model, label) in MODELS.into_iter().enumerate() {
        let square = |run: &Run| (run.measured - run.predicted[model]).powi(2);
        throughput = throughput
            .line(label, numbered().map(|(x, runs)| (x, mean(runs.iter().map(|run| run.predicted[model])))));
        squares = squares.line(label, numbered().map(|(x, runs)| (x, mean(runs.iter().map(square)))));
    }
    report.chart(
        &format!("{prefix}figure-7"),
        throughput,
        "Mean throughput, with 95% intervals, and its estimates, as in the paper's figure 7.",
    );
    report.chart(
        &format!("{prefix}figure-8"),
        squares,
        "Mean square error of the estimates, as in its figure 8.",
    );
}

pub fn publish(report: &Report, name: &str) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(format!("testbed-{name}"));
    report.write(&target).expect("written");
    println!("Wrote {}", target.join("report.md").display());
}

pub fn stand_ins() {
    let folder = profiled(FLOW, &reviews(), SITES);
    let folder = folder.path();
    let mut rows = Vec::new();
    let mut results = Vec::new();
    for placement in PLACEMENTS {
        let write = |rate: f64| {
            std::fs::write(folder.join("d.json"), deployment(folder, placement, rate)).expect("written")
        };
        // The sources offer a fifth more than is predicted to get through.
        write(1e9);
        let flooded = fogcut(folder, "predict d.json --json");
        write(1.2e9 * figure(&flooded["throughput"]) / figure(&flooded["offered"]));
        let run = |_| {
            let line = "testbed d.json --flow flows.json --samples samples.jsonl --warm-up 2 --limit-speeds --duration 8 --json";
            let answer = fogcut(folder, line);
            let predicted = MODELS.map(|model| figure(&answer["models"][model]["throughput"]) / 1e3);
            Run { measured: figure(&answer["measured"]["throughput"]) / 1e3, predicted }
        };
        let runs: Vec<Run> = (0..REPEATS).map(run).collect();
        let limit = flooded["bottlenecks"][0]["description"].as_str().and_then(|text| text.split(',').next());
        let measured = show_number(mean(runs.iter().map(|run| run.measured)), 4);
        rows.push(vec![
            placement.into(),
            limit.unwrap_or_default().into(),
            measured,
            errors(&runs, 0),
            errors(&runs, 1),
        ]);
        results.push(runs);
    }
    let mut report = Report::new("The throughput experiment, with stand-ins");
    report.text(format!(
        "Rate-limited links and operators stand in for slow devices. Predictions come from a separate profiling run. \
         Each placement, as iot | edge | cloud, ran {REPEATS} times."
    ));
    let headings = ["Placement", "Predicted bottleneck", "Measured kB/s", "Error of flow", "Error of paper"];
    report.table("errors", &headings, rows, "Mean error, with the least and the greatest over the repeats.");
    draw(&mut report, "", &PLACEMENTS, &results, "kB/s");
    publish(&report, "stand-ins");
}
