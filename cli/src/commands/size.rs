use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::answers::SizeAnswer;
use fogcut_formats::files::has_extension;
use fogcut_formats::units::Dimension;
use fogcut_solver::throughput::{Deployment, SizedDeployment, Sizing, best_split, size_for};
use fogcut_solver::{NodeId, Status};
use fogcut_words::{count, show_rate};

use crate::{Exit, forecast, inputs, options, terminal};

const MACHINES_SHOWN: usize = 6;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut size examples/throughput/1-234-5.toml --target '12 MB/s' --output sized.toml"
)]
pub struct Args {
    /// The deployment. Its operators need not be placed; with --target, their layers are kept if they are
    deployment: PathBuf,
    /// What the sinks must get. The sources' rates are scaled to offer it
    #[arg(long, value_name = "RATE", value_parser = options::positive(Dimension::Rate))]
    target: Option<f64>,
    /// Write the deployment to this file
    #[arg(long, short, value_name = "DEPLOYMENT")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    inputs::refuse_to_overwrite(&args.output, [&args.deployment])?;
    let mut file = inputs::deployment(&args.deployment)?;
    let sizing = match args.target {
        Some(target) => size_for(&file.deployment, target),
        None => best_split(&file.deployment).map(Sizing::Met),
    };
    let sizing = sizing.map_err(|fault| file.locate(&fault))?;
    let original = file.deployment.clone();
    if let Ok(sized) = sizing.met() {
        forecast::unlinked(&sized.deployment).into_iter().for_each(terminal::warn);
        if let Some(path) = &args.output {
            file.deployment.clone_from(&sized.deployment);
            let text = if has_extension(path, "json") { file.to_json()? } else { file.to_toml()? };
            terminal::emit(Some(path), |out| out.write_all(text.as_bytes()))?;
        }
    }
    if args.json {
        terminal::print_json(&SizeAnswer::new(&original, &sizing))?;
    } else {
        terminal::print(&text(&original, &sizing, args.target.is_some()))?;
    }
    Ok(sizing.status().into())
}

fn text(original: &Deployment, sizing: &Sizing, has_target: bool) -> String {
    let SizedDeployment { deployment, prediction, proven, .. } = match sizing.met() {
        Ok(sized) => sized,
        Err(obstacle) if sizing.status() == Status::Infeasible => {
            return format!("The target is impossible: {}.", obstacle.describe(original));
        }
        Err(obstacle) => {
            let reason = obstacle.describe(original);
            return format!("The target was not met, though it is not proven impossible: {reason}.");
        }
    };
    let headline = match (has_target, proven) {
        (true, true) => "The target is met. Proven: this split needs no fewer replicas.",
        (true, false) => "The target is met. Not proven: fewer replicas might do.",
        (false, true) => {
            "Proven best among the splits with a replica on each machine, or each core, of an operator's layer."
        }
        (false, false) => "The best split found. Not proven: there are too many to try.",
    };
    let mut text = format!("{headline}\n\n{}\n", replicas(deployment));
    if has_target {
        text += &needed_rates(original, deployment);
    }
    text + &needed_links(original, deployment) + &forecast::text(deployment, prediction)
}

fn replicas(deployment: &Deployment) -> String {
    let machines = deployment.machines();
    let row = |&operator: &usize| {
        let node = NodeId::Operator(operator);
        let on = deployment.machines_of(node);
        [
            deployment.application().name(node).to_owned(),
            machines[on[0]].layer.name().to_owned(),
            count(on.len(), "replica"),
            terminal::some(on.iter().map(|&machine| machines[machine].name.as_str()), MACHINES_SHOWN),
        ]
    };
    terminal::table(&deployment.application().order().iter().map(row).collect::<Vec<_>>())
}

fn needed_rates(original: &Deployment, sized: &Deployment) -> String {
    let mut text = String::new();
    for (index, source) in sized.application().sources().iter().enumerate() {
        let [needed, now] = [sized, original].map(|deployment| show_rate(deployment.rates(index)[0]));
        text += &format!("{:?} must give {needed} on each machine, and gives {now} now.\n", source.name);
    }
    text
}

fn needed_links(original: &Deployment, sized: &Deployment) -> String {
    let mut text = String::new();
    for (old, new) in original.links().iter().zip(sized.links()) {
        if new.bandwidth > old.bandwidth {
            let [from, to] = new.between.map(|machine| &sized.machines()[machine].name);
            let [needed, now] = [new.bandwidth, old.bandwidth].map(show_rate);
            text += &format!("The link between {from:?} and {to:?} needs {needed}, and has {now} now.\n");
        }
    }
    text
}
