//! Predicted capacity and response times beside measured ones, with the host under test on a core of its own.

use std::path::Path;

use fogcut_reports::Report;
use fogcut_words::{show_number, show_time};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::seeds;
use crate::testbed::{
    MODELS, PLACEMENTS, Run, draw, errors, figure, fogcut, layer_of, mean, profiled, publish, reviews,
};

const MACHINES: [(&str, &str); 3] = [("device", "iot"), ("gateway", "edge"), ("server", "cloud")];
/// The paper's, in seconds.
const DELAYS: [f64; 2] = [0.024, 0.05];
/// With no delay on the site's link, nothing hides an error in the rest of the formula.
const SITES: &str = "name,rate,cores\nsite,1 MB/s,1\n";
/// For response times, the site runs so many of the operators.
const CUT: usize = 3;
const TESTBED: &str = "--flow flows.json --samples samples.jsonl --json --warm-up 3";

struct Workload {
    name: &'static str,
    flow: &'static str,
    samples: String,
    placements: &'static [&'static str],
}

/// Forty bursts of 1,024 readings of a bearing that shakes more and more, as JSON text.
fn vibrations() -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let burst = |bearing: u32| {
        let shake = |step: u32| {
            20.0 * f64::from(bearing) * (f64::from(step) * (0.1 + f64::from(bearing) / 50.0)).sin()
        };
        let counts: Vec<i64> =
            (0..1024).map(|step| 2000 + shake(step) as i64 + i64::from(random.next_u32() % 100)).collect();
        format!("{}\n", json!(json!({ "bearing": bearing, "counts": counts }).to_string()))
    };
    (0..40).map(burst).collect()
}

fn read_profile(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join("p.json")).expect("the profile")).expect("JSON")
}

/// The profile's own figures, on three machines with fast links.
fn deployment(profile: &Value, placement: &str) -> Value {
    let link = |hop: usize| json!({ "between": [MACHINES[hop].0, MACHINES[hop + 1].0], "bandwidth": 1e9, "delay": DELAYS[hop] });
    let mut deployment = json!({
        "send_once": true,
        "machines": MACHINES.map(|(name, layer)| json!({ "name": name, "layer": layer })),
        "links": [link(0), link(1)],
    });
    for key in ["format", "send_speed", "receive_speed", "sources", "operators", "sinks"] {
        deployment[key] = profile[key].clone();
    }
    deployment["sources"][0]["rate"] = 1e6.into();
    for list in ["sources", "operators", "sinks"] {
        for (index, node) in deployment[list].as_array_mut().expect("a list").iter_mut().enumerate() {
            let layer = match list {
                "sources" => 0,
                "operators" => layer_of(placement, index),
                _ => 2,
            };
            node["on"] = json!([MACHINES[layer].0]);
        }
    }
    deployment
}

fn capacity(folder: &Path, placement: &str) -> Value {
    let deployment = deployment(&read_profile(folder), placement);
    std::fs::write(folder.join("d.json"), deployment.to_string()).expect("written");
    fogcut(folder, &format!("testbed d.json {TESTBED} --capacity --duration 8"))
}

fn responses(folder: &Path) -> Vec<Value> {
    let profile = read_profile(folder);
    let fog: Value = (0..CUT).map(|operator| profile["operators"][operator]["name"].clone()).collect();
    let plan = json!({ "placements": [{ "fog": fog, "sites": ["site"] }] });
    std::fs::write(folder.join("plan.json"), plan.to_string()).expect("written");
    let answer = fogcut(folder, &format!("testbed p.json plan.json {TESTBED} --response --duration 8"));
    answer["responses"].as_array().expect("a list").clone()
}

/// The standard deviation, as a part of the mean.
fn spread(values: impl Iterator<Item = f64> + Clone) -> String {
    let middle = mean(values.clone());
    let squares: f64 = values.clone().map(|value| (value / middle - 1.0).powi(2)).sum();
    format!("±{:.1}%", 100.0 * (squares / (values.count() - 1) as f64).sqrt())
}

fn report_capacity(report: &mut Report, workload: &Workload, answers: &[Vec<Value>]) {
    let run = |answer: &Value| Run {
        measured: figure(&answer["measured"]),
        predicted: ["predicted", "predicted_by_paper"].map(|key| figure(&answer[key])),
    };
    let runs: Vec<Vec<Run>> = answers.iter().map(|answers| answers.iter().map(run).collect()).collect();
    let row = |((placement, runs), answers): ((&&str, &Vec<Run>), &Vec<Value>)| {
        let confirmed = answers.iter().filter(|answer| answer["confirmed"] == true).count();
        let measured = runs.iter().map(|run| run.measured);
        vec![
            placement.to_string(),
            format!("{}, in {confirmed} of {}", answers[0]["host"].as_str().expect("a name"), runs.len()),
            show_number(mean(measured.clone()), 4),
            spread(measured),
            spread(runs.iter().map(|run| run.predicted[0])),
            errors(runs, 0),
            errors(runs, 1),
        ]
    };
    report.table(
        &format!("{}-capacity", workload.name),
        &["Placement", "Confirmed bottleneck", "Measured msgs/s", "Spread of runs", "Spread of profiles", "Error of flow", "Error of paper"],
        workload.placements.iter().zip(&runs).zip(answers).map(row).collect::<Vec<_>>(),
        "Spreads are standard deviations. An error is the mean over the repeats, with the least and the greatest.",
    );
    for (model, name) in MODELS.into_iter().enumerate() {
        let error = |run: &Run| 100.0 * (run.predicted[model] / run.measured - 1.0);
        report.text(format!(
            "The {name} model's mean error is {:.1}% on average over the placements, whatever its sign. One run's is {:.1}%.",
            mean(runs.iter().map(|runs| mean(runs.iter().map(error)).abs())),
            mean(runs.iter().flatten().map(|run| error(run).abs()))
        ));
    }
    draw(report, &format!("{}-", workload.name), workload.placements, &runs, "msgs/s");
}

fn report_responses(report: &mut Report, workload: &Workload, repeats: &[Vec<Value>]) {
    let row = |index: usize| {
        let all = |key: &'static str| repeats.iter().map(move |responses| figure(&responses[index][key]));
        let in_time = |key: &'static str| {
            let met = all("measured").zip(all(key)).filter(|(measured, predicted)| measured <= predicted);
            format!("{} of {}", met.count(), repeats.len())
        };
        vec![
            format!("{:.0}%", 100.0 * mean(all("load"))),
            format!("{:.0}%", 100.0 * mean(all("busy"))),
            repeats[0][index]["sink"].as_str().expect("a name").to_owned(),
            show_time(mean(all("predicted"))),
            format!(
                "{} ({})",
                show_time(mean(all("measured"))),
                show_time(all("measured").fold(0.0, f64::max))
            ),
            in_time("predicted"),
            in_time("predicted_with_headroom"),
        ]
    };
    report.table(
        &format!("{}-responses", workload.name),
        &["Load", "Core used", "Sink", "Predicted", "Measured", "Runs in time", "With 10% headroom"],
        (0..repeats[0].len()).map(row).collect::<Vec<_>>(),
        format!(
            "Mean response times at a site that runs the first {CUT} operators, with the worst run's in brackets. A run is in \
             time if it would have met the tightest deadline that the formula allows."
        ),
    );
}

pub fn capacity_and_responses() {
    let workloads = [
        Workload {
            name: "sentiment",
            flow: include_str!("../flows/sentiment.json"),
            samples: reviews(),
            placements: &PLACEMENTS,
        },
        Workload {
            name: "vibration",
            flow: include_str!("../flows/vibration.json"),
            samples: vibrations(),
            placements: &["12|3|45", "1|23|45", "|1|2345"],
        },
    ];
    let repeats = seeds().count();
    let mut report = Report::new("Throughput and response time on a real CPU");
    report.text(format!(
        "Each of {repeats} repeats profiles the flow afresh, and predicts from that alone. It then runs each placement, as \
         iot | edge | cloud, with the busiest machine's Node-RED and Mosquitto on a core of their own."
    ));
    for workload in &workloads {
        let mut capacities = vec![Vec::new(); workload.placements.len()];
        let mut timings = Vec::new();
        for repeat in 1..=repeats {
            eprintln!("{}, repeat {repeat}", workload.name);
            let folder = profiled(workload.flow, &workload.samples, SITES);
            timings.push(responses(folder.path()));
            for (answers, placement) in capacities.iter_mut().zip(workload.placements) {
                answers.push(capacity(folder.path(), placement));
            }
        }
        report.heading(format!("The {} flow", workload.name));
        report_capacity(&mut report, workload, &capacities);
        report_responses(&mut report, workload, &timings);
    }
    publish(&report, "real-cpu");
}
