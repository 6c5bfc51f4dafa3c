//! The testbed's measurements on the real processor, told to a person.

use anyhow::Result;
use fogcut_deploy::{Experiment, Predicted, find_capacity, time_responses};
use fogcut_formats::answers::{CapacityAnswer, ResponseAnswer};
use fogcut_words::{quoted, show_number, show_percent, show_size, show_time};

use crate::commands::deploy::Split;
use crate::terminal;

/// Measures response times if they are wanted, and else the capacity.
pub fn run(experiment: &Experiment, split: &Split, wants_responses: bool, json: bool) -> Result<()> {
    let spinner = terminal::progress(None).with_message("running the testbed");
    let (answer, text, errors) = match split {
        Split::Plan(problem, plan) if wants_responses => {
            let answer = time_responses(experiment, problem, plan)?;
            (serde_json::to_value(&answer)?, responses_text(&answer), answer.errors)
        }
        Split::Plan(problem, plan) => capacity(experiment, &Predicted::plan_here(problem, plan)?)?,
        Split::Layers(deployment) => capacity(experiment, &Predicted::deployment_here(deployment)?)?,
        Split::Live(_) => unreachable!("the flags conflict"),
    };
    drop(spinner);
    errors.iter().for_each(|error| terminal::warn(format!("a flow logged: {error}")));
    Ok(if json { terminal::print_json(&answer) } else { terminal::print(&text) }?)
}

fn capacity(
    experiment: &Experiment,
    deployment: &fogcut_solver::throughput::Deployment,
) -> Result<(serde_json::Value, String, Vec<String>)> {
    let answer = find_capacity(experiment, deployment)?;
    Ok((serde_json::to_value(&answer)?, capacity_text(&answer), answer.errors))
}

fn percent(part: f64) -> String {
    format!("{:.0}%", 100.0 * part)
}

fn capacity_text(answer: &CapacityAnswer) -> String {
    let rate = |messages: f64| format!("{} msgs/s", show_number(messages, 4));
    let [first, last] = answer.queue;
    let mut text = format!(
        "Sustained {} of {} each. The queue was {first:.0} long in the first half, and {last:.0} in the second.\n",
        rate(answer.measured),
        show_size(answer.message_size)
    );
    for (model, predicted) in [("flow", answer.predicted), ("paper's", answer.predicted_by_paper)] {
        let error = 100.0 * (predicted / answer.measured - 1.0);
        text += &format!("The {model} model predicts {}, an error of {error:+.1}%.\n", rate(predicted));
    }
    let mut rows = vec![["Host", "Engine", "Broker", "Of a core", "Predicted"].map(String::from)];
    for host in &answer.hosts {
        let predicted = host.predicted.map_or(String::new(), percent);
        rows.push([
            host.name.clone(),
            percent(host.engine),
            percent(host.broker),
            percent(host.cores()),
            predicted,
        ]);
    }
    let verdict = match answer.is_bottleneck {
        true => "was the bottleneck",
        false => "is not shown to be the bottleneck, so the error says little of its processor",
    };
    format!(
        "{text}\n{}\n{} had a core to itself, and {verdict}. All else took {} of the other cores.",
        terminal::table(&rows),
        quoted(&answer.host),
        percent(answer.other_cores)
    )
}

fn responses_text(answer: &ResponseAnswer) -> String {
    let headings = [
        "Load",
        "Rate",
        "Core used",
        "Sink",
        "Messages",
        "Predicted",
        "With 10% headroom",
        "Measured",
        "Deadline",
    ];
    let mut rows = vec![headings.map(String::from)];
    for response in &answer.responses {
        let deadline = response.deadline.map(|deadline| {
            let is_missed = response.measured.is_some_and(|measured| measured > deadline);
            format!("{}{}", show_time(deadline), if is_missed { ", missed" } else { "" })
        });
        rows.push([
            show_percent(response.load, 2),
            format!("{} msgs/s", show_number(response.rate, 4)),
            percent(response.busy),
            response.sink.clone(),
            response.messages.to_string(),
            show_time(response.predicted),
            show_time(response.predicted_with_headroom),
            response.measured.map_or("none".into(), show_time),
            deadline.unwrap_or_default(),
        ]);
    }
    format!(
        "Mean response times at {}, which had a core to itself:\n\n{}",
        quoted(&answer.host),
        terminal::table(&rows)
    )
}
