use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use fogcut_control::{Policy, Task, Watch};
use fogcut_deploy::{Experiment, Measured, Predicted, SURGE, Samples, Trial};
use fogcut_formats::answers::{Difference, Outputs};
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::units::Dimension;
use fogcut_words::{quoted, show_rate};

use super::deploy::{Split, SplitArgs};
use crate::options::{positive, quantity};
use crate::{Exit, experiments, terminal};

/// A run is short, so its sites report often.
const LIVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut testbed examples/sentiment/deployment.toml --flow examples/sentiment/flows.json --samples examples/sentiment/samples.jsonl --duration 3"
)]
pub struct Args {
    /// Sample messages, one JSON value on each line. Each source sends them in turn, at its rate
    #[arg(long, value_name = "FILE")]
    samples: PathBuf,
    /// How long to measure
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = positive(Dimension::Time))]
    duration: f64,
    /// How long to run before that
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = quantity(Dimension::Time))]
    warm_up: f64,
    /// Hold each operator to its speed times its machine's relative_speed, to stand in for slow devices
    #[arg(long)]
    limit_speeds: bool,
    /// Check that the outputs are those of each site's own unsplit flow, and exit 1 if not
    #[arg(long)]
    compare: bool,
    /// Take the cloud's broker down for this long after the warm-up
    #[arg(long, value_name = "SECONDS", requires = "compare", value_parser = positive(Dimension::Time))]
    outage: Option<f64>,
    /// Raise the sources' rates to the most that is sustained, with one host on a core of its own
    #[arg(long, group = "experiment", conflicts_with_all = ["limit_speeds", "compare", "live"])]
    capacity: bool,
    /// Time each sink at 30%, 60% and 90% of one site's capacity, with that site on a core of its own
    #[arg(long, group = "experiment", requires = "plan", conflicts_with_all = ["limit_speeds", "compare", "live"])]
    response: bool,
    /// The host that gets that core [default: the one that is predicted to be busiest]
    #[arg(long, value_name = "HOST", requires = "experiment")]
    isolate: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    split: SplitArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let (survey, layout, split) = args.split.read()?;
    let samples = Samples::read(&args.samples, &survey)?;
    if args.capacity || args.response {
        let experiment = Experiment {
            survey: &survey,
            layout: &layout,
            samples: &samples,
            host: args.isolate.as_deref(),
            warm_up: args.warm_up,
            duration: args.duration,
            interrupt: terminal::interrupt(),
        };
        experiments::run(&experiment, &split, args.response, args.json)?;
        return Ok(Exit::Done);
    }
    let steer = |settings: &BrokerSettings, interrupt: &AtomicBool| {
        let Split::Live(problem) = &split else { return Ok(()) };
        let first = quoted(problem.sites().name(0));
        terminal::note(&format!("In the second third of the run, {first} reads {SURGE} times its rate."));
        let policy = Policy::every(LIVE_INTERVAL);
        let task = Task::Follow(None);
        let watch = Watch {
            problem: (**problem).clone(),
            policy,
            task,
            settings,
            prometheus: None,
            metrics: None,
            interrupt,
        };
        watch.run(&mut |event| terminal::note(&super::watch::line(event)))
    };
    let trial = Trial {
        survey: &survey,
        layout: &layout,
        samples: &samples,
        seconds: (args.warm_up, args.duration),
        limit_speeds: args.limit_speeds,
        outage: args.outage.unwrap_or(0.0),
        compare: args.compare,
        pilot: layout.is_live().then_some(&steer),
    };
    let spinner = (!layout.is_live()).then(|| terminal::progress(None).with_message("running the testbed"));
    let measured = trial.run(terminal::interrupt())?;
    drop(spinner);
    for error in &measured.errors {
        terminal::warn(format!("a flow logged: {error}"));
    }
    let predicted = match &split {
        Split::Plan(problem, plan) => Some(Predicted::of_plan(problem, plan)?),
        Split::Live(_) => None,
        Split::Layers(deployment) => Some(Predicted::of_deployment(deployment)?),
    };
    // After an outage the links carry its backlog, which says nothing of the prediction.
    let predicted = predicted.filter(|_| args.outage.is_none());

    if args.json {
        terminal::print_json(&measured.answer(predicted))?;
    } else {
        terminal::print(&text(&measured, predicted, args.limit_speeds))?;
    }
    Ok(if measured.changed_outputs() { Exit::Failed } else { Exit::Done })
}

fn text(measured: &Measured, predicted: Option<Predicted>, limited_speeds: bool) -> String {
    let mut text = predicted.map_or(String::new(), |predicted| errors(measured, predicted) + "\n");
    text += &format!("The sources sent {}.\n", show_rate(measured.fed));
    let overhead = measured.protocol_overhead();
    if overhead.is_finite() {
        text += &format!("MQTT added {} to the payload, before TCP and IP.\n", terminal::percent(overhead));
    }
    if limited_speeds {
        text += "Rate-limited operators and links stood in for slow devices.\n";
    }
    if let Some(Outputs { expected, missing, duplicates, unexpected, .. }) = measured.comparison {
        text += &format!(
            "Of the unsplit flow's {expected} outputs, {missing} are missing and {duplicates} came twice. There were {unexpected} others.\n"
        );
    }
    if !measured.differences.is_empty() {
        text += &format!("\n{}", differences(&measured.differences));
    }
    text
}

fn differences(differences: &[Difference]) -> String {
    let mut rows = vec![
        ["Site", "Node", "Expected", "Missing", "Twice", "Others", "For example"].map(String::from).to_vec(),
    ];
    for Difference { site, node, outputs, example, .. } in differences {
        let counts = [outputs.expected, outputs.missing, outputs.duplicates, outputs.unexpected];
        let mut row = vec![site.clone().unwrap_or("all".into()), node.clone()];
        row.extend(counts.map(|count| count.to_string()));
        row.push(example.clone());
        rows.push(row);
    }
    terminal::table(&rows)
}

/// A table of each prediction beside its measurement.
fn errors(measured: &Measured, predicted: Predicted) -> String {
    let figures = match predicted {
        Predicted::Plan { throughput, traffic } => [
            ("Traffic, as payload", traffic, measured.payload),
            ("Throughput, into the sinks", throughput, measured.throughput),
        ],
        Predicted::Layers { flow, paper } => [
            ("Throughput, flow model", flow, measured.throughput),
            ("Throughput, paper model", paper, measured.throughput),
        ],
    };
    let mut rows = vec![["", "Predicted", "Measured", "Error"].map(String::from)];
    for (label, predicted, found) in figures {
        let error = format!("{:+.2}%", 100.0 * (predicted / found - 1.0));
        rows.push([label.into(), show_rate(predicted), show_rate(found), error]);
    }
    terminal::table(&rows)
}
