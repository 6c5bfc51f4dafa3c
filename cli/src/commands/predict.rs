use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::answers::PredictAnswer;
use fogcut_formats::{Overrides, export};
use fogcut_solver::throughput::{Deployment, Model};

use crate::{Exit, forecast, inputs, options, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut predict examples/throughput/123-4-5.toml --dot deployment.dot")]
pub struct Args {
    /// A deployment, or a problem if a plan follows
    #[arg(value_name = "DEPLOYMENT|PROBLEM")]
    file: PathBuf,
    /// A plan for the problem, whose operators need speeds and whose sites need cores
    plan: Option<PathBuf>,
    /// The model
    #[arg(long, default_value = "flow", value_parser = options::one_of(Model::ALL.iter().copied(), Model::name))]
    model: Model,
    /// Draw the deployment, with its bottleneck marked, in this Graphviz file
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Print the prediction as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    inputs::refuse_to_overwrite(&args.dot, args.plan.iter().chain([&args.file]))?;
    let (deployment, prediction) = if let Some(plan) = &args.plan {
        let fogcut_formats::ProblemFile { problem, site_table, .. } =
            inputs::problem(&args.file, &Overrides::default())?;
        inputs::refuse_to_overwrite(&args.dot, &site_table)?;
        let deployment = Deployment::from_plan(&problem, &inputs::legal_plan(plan, &problem)?);
        let deployment = deployment.map_err(|fault| fogcut_formats::Error::new(&args.file, fault))?;
        deployment.predict(args.model).map(|prediction| (deployment, prediction))?
    } else {
        let file = inputs::deployment(&args.file)?;
        let prediction = file.deployment.predict(args.model).map_err(|fault| file.locate(&fault))?;
        forecast::unlinked(&file.deployment).into_iter().for_each(terminal::warn);
        (file.deployment, prediction)
    };
    forecast::unheeded(&deployment, args.model).into_iter().for_each(terminal::warn);
    if let Some(path) = &args.dot {
        terminal::emit(Some(path), |out| export::write_deployment_dot(out, &deployment, &prediction))?;
    }
    if args.json {
        terminal::print_json(&PredictAnswer::new(&deployment, &prediction, args.model))?;
    } else {
        terminal::print(&forecast::text(&deployment, &prediction))?;
    }
    Ok(Exit::Done)
}
