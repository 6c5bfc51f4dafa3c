//! Predictions against a real Node-RED and Mosquitto, on messages built from the reviews in `FOGCUT_DATA`.

use std::path::Path;
use std::process::Command;

use fogcut_formats::read_application;
use fogcut_reports::{Chart, Point, Report, mean_with_margin};
use fogcut_words::{show_number, show_rate};
use serde_json::{Value, json};

use crate::rivals::FOGCUT;
use crate::{heading, row};

const FLOW: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/sentiment/flows.json");
const PLACEMENTS: [&str; 6] = ["123|4|5", "12|34|5", "1|234|5", "1|23|45", "1|2|345", "12|3|45"];
const REPEATS: usize = 3;

fn fogcut(folder: &Path, line: &str) -> Value {
    let output =
        Command::new(FOGCUT).args(line.split(' ')).current_dir(folder).output().expect("fogcut starts");
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// A folder with the flow, 40 messages of 4 to 24 KB, and `p.toml` from a profiling run of its own.
fn profiled() -> tempfile::TempDir {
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
    let folder = tempfile::tempdir().expect("a scratch folder");
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).expect("written");
    write("samples.jsonl", (0..40).map(message).collect());
    write("flows.json", std::fs::read_to_string(FLOW).expect("the flow"));
    write(
        "sites.csv",
        "name,rate,cores,relative_speed\nroomy,2 MB/s,4,1\ntight,1.5 MB/s,1,0.03\nnone,1 MB/s,1,0.01\n"
            .into(),
    );
    fogcut(folder.path(), "profile flows.json --samples samples.jsonl --site-table sites.csv -o p.toml");
    folder
}

fn figure(value: &Value) -> f64 {
    value.as_f64().expect("a figure")
}

pub fn traffic() {
    let folder = profiled();
    let problem = fogcut_formats::read_problem(folder.path().join("p.toml")).expect("a problem").problem;
    let placement = |(site, count): (&str, usize)| json!({ "fog": problem.application().names(&(0..count).collect()), "sites": [site] });
    let plan = json!({ "placements": ([("roomy", 4), ("tight", 3), ("none", 0)].map(placement)) });
    std::fs::write(folder.path().join("plan.json"), plan.to_string()).expect("written");
    heading(&["Run", "The plan's B", "Payload measured", "Error", "MQTT's overhead"]);
    for run in 1..=REPEATS {
        let result = fogcut(
            folder.path(),
            "testbed p.toml plan.json --flow flows.json --samples samples.jsonl --warm-up 2 --duration 6 --json",
        );
        let (planned, measured) =
            (figure(&result["predicted"]["traffic"]), figure(&result["measured"]["traffic"]));
        let [error, overhead] = [planned / measured - 1.0, figure(&result["measured"]["protocol_overhead"])]
            .map(|part| format!("{:+.2}%", 100.0 * part));
        row(&[run.to_string(), show_rate(planned), show_rate(measured), error, overhead]);
    }
}

/// Two devices, a gateway and a server. As stand-ins, they are slowed until the slowest operator takes
/// 0.4 MB/s on a device and 1.2 MB/s on the others. Otherwise each has one real core and fast links.
fn deployment(folder: &Path, placement: &str, is_stand_in: bool, rate: f64) -> String {
    let application = read_application(folder.join("p.toml")).expect("the profile");
    let slowest =
        application.operators().iter().filter_map(|operator| operator.speed).fold(f64::INFINITY, f64::min);
    let machine = |(name, layer, speed): (&str, &str, f64)| match is_stand_in {
        true => json!({ "name": name, "layer": layer, "cores": 4, "relative_speed": speed / slowest }),
        false => json!({ "name": name, "layer": layer }),
    };
    let link = |(from, to, bandwidth, delay): (&str, &str, f64, f64)| json!({ "between": [from, to], "bandwidth": if is_stand_in { bandwidth } else { 1e9 }, "delay": delay });
    let operator = |(operator, digit): (&fogcut_solver::Operator, char)| {
        let on = [json!(["pi1", "pi2"]), json!(["gateway"]), json!(["server"])]
            [placement.split('|').position(|layer| layer.contains(digit)).expect("placed")]
        .clone();
        json!({ "name": operator.name, "inputs": [operator.inputs[0].from], "selectivity": operator.selectivity, "speed": operator.speed, "on": on })
    };
    let sink = &application.sinks()[0];
    json!({
        "send_speed": fogcut_formats::read_problem(folder.join("p.toml")).expect("the profile").problem.send_speed().filter(|_| !is_stand_in),
        "machines": ([("pi1", "iot", 0.4e6), ("pi2", "iot", 0.4e6), ("gateway", "edge", 1.2e6), ("server", "cloud", 1.2e6)].map(machine)),
        "links": ([("pi1", "gateway", 1.25e6, 0.024), ("pi2", "gateway", 1.25e6, 0.024), ("gateway", "server", 1.25e6, 0.05)].map(link)),
        "sources": [{ "name": application.sources()[0].name, "on": ["pi1", "pi2"], "rate": rate }],
        "operators": application.operators().iter().zip('1'..).map(operator).collect::<Value>(),
        "sinks": [{ "name": sink.name, "inputs": [sink.inputs[0].from], "on": ["server"] }],
    })
    .to_string()
}

fn experiment(is_stand_in: bool) {
    let (folder, mut rows, mut results) = (profiled(), Vec::new(), Vec::new());
    for placement in PLACEMENTS {
        let write = |rate: f64| {
            std::fs::write(
                folder.path().join("d.json"),
                deployment(folder.path(), placement, is_stand_in, rate),
            )
            .expect("written")
        };
        // The sources offer a fifth more than is predicted to get through.
        write(1e9);
        let flooded = fogcut(folder.path(), "predict d.json --json");
        write(1.2e9 * figure(&flooded["throughput"]) / figure(&flooded["offered"]));
        let flags = if is_stand_in { "--limit-speeds --duration 8" } else { "--duration 3" };
        let runs = [(); REPEATS].map(|()| {
            fogcut(
                folder.path(),
                &format!(
                    "testbed d.json --flow flows.json --samples samples.jsonl --warm-up 2 {flags} --json"
                ),
            )
        });
        let measured = runs.each_ref().map(|run| figure(&run["measured"]["throughput"]) / 1e3);
        let predicted = ["flow", "paper"].map(|model| figure(&runs[0]["models"][model]["throughput"]) / 1e3);
        let errors = predicted.map(|predicted| {
            let each = measured.map(|measured| 100.0 * (predicted / measured - 1.0));
            format!(
                "{:+.2}% ({:+.2} to {:+.2})",
                mean_with_margin(&each).0,
                each.into_iter().fold(f64::MAX, f64::min),
                each.into_iter().fold(f64::MIN, f64::max)
            )
        });
        let limit = flooded["bottlenecks"][0]["description"]
            .as_str()
            .unwrap_or_default()
            .split(',')
            .next()
            .unwrap_or_default()
            .to_owned();
        rows.push(
            [vec![placement.to_owned(), limit, show_number(mean_with_margin(&measured).0, 4)], errors.into()]
                .concat(),
        );
        results.push((measured, predicted));
    }
    let (name, how) = if is_stand_in {
        ("stand-ins", "Rate-limited links and operators stand in for slow devices.")
    } else {
        ("real-cpu", "Each machine is a Node-RED that the model gives one real core.")
    };
    let placements: Vec<String> = rows.iter().map(|row| row[0].clone()).collect();
    let mut report = Report::new(format!("The throughput experiment: {name}"));
    report.text(format!("{how} Predictions come from a separate profiling run. Each placement, as iot | edge | cloud, ran {REPEATS} times."));
    report.table(
        "errors",
        &["Placement", "Predicted bottleneck", "Measured kB/s", "Error of flow", "Error of paper"],
        rows,
        "Mean error, with the least and the greatest over the repeats.",
    );
    let chart = |label: &str| Chart::bars(&placements, label).palette(&["measured", "flow", "paper"]);
    let numbered = || (0..).map(f64::from).zip(&results);
    let means = numbered().map(|(x, result)| {
        let (y, margin) = mean_with_margin(&result.0);
        Point { x, y, spread: margin.map(|margin| (y - margin, y + margin)), is_timed_out: false }
    });
    let mut throughput = chart("throughput (kB/s)").line("measured", means);
    let mut squares = chart("mean square error ((kB/s)²)");
    for (model, label) in ["flow", "paper"].into_iter().enumerate() {
        throughput = throughput.line(label, numbered().map(|(x, result)| (x, result.1[model])));
        squares = squares.line(
            label,
            numbered().map(|(x, result)| {
                (x, mean_with_margin(&result.0.map(|found| (found - result.1[model]).powi(2))).0)
            }),
        );
    }
    report.chart("figure-7", throughput, "Figure 7: mean throughput, with 95% intervals, and its estimates.");
    report.chart("figure-8", squares, "Figure 8: mean square error of the estimates.");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(format!("testbed-{name}"));
    report.write(&target).expect("written");
    println!("Wrote {}", target.join("report.md").display());
}

pub fn stand_ins() {
    experiment(true);
}

pub fn real_cpu() {
    experiment(false);
}
