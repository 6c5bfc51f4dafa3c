use std::path::PathBuf;

use anyhow::Result;
use fogcut_deploy::{Flow, Layout, leftovers, settings_gaps, write_bundle};
use fogcut_formats::Overrides;
use fogcut_formats::brokers::read_broker_settings;
use fogcut_solver::throughput::{Deployment, Model};
use fogcut_solver::{Plan, Problem};
use fogcut_words::{count, some_of};

use crate::{Exit, inputs, terminal};

const HOSTS_SHOWN: usize = 11;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut deploy examples/sentiment/deployment.toml --flow examples/sentiment/flows.json --output split"
)]
pub struct Args {
    #[command(flatten)]
    split: SplitArgs,
    /// A TOML file with the brokers' addresses, TLS and credentials
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// The folder to write to
    #[arg(long, short, value_name = "DIR", default_value = "deployment")]
    output: PathBuf,
}

// A flow, and how to split it.
#[derive(clap::Args)]
pub struct SplitArgs {
    /// A problem if a plan follows, or else a three-layer deployment
    #[arg(value_name = "PROBLEM|DEPLOYMENT")]
    file: PathBuf,
    /// A plan for the problem
    plan: Option<PathBuf>,
    /// The flows.json that the problem was imported from
    #[arg(long, value_name = "FLOW")]
    flow: PathBuf,
}

pub enum Split {
    Plan(Box<Problem>, Plan),
    Layers(Box<Deployment>),
}

impl SplitArgs {
    pub fn read(&self) -> Result<(Flow, Layout, Split)> {
        let flow = Flow::read(&self.flow)?;
        let (layout, split) = if let Some(path) = &self.plan {
            let problem = inputs::problem(&self.file, &Overrides::default())?.problem;
            let plan = inputs::legal_plan(path, &problem)?;
            if plan.cuts().iter().any(|cut| problem.crossings(cut).any(|(edge, share)| share < edge.share)) {
                terminal::warn(
                    "the plan counts on send_once, but a split flow sends each wire apart, and so sends more",
                );
            }
            (Layout::of_plan(&flow, &problem, &plan)?, Split::Plan(problem.into(), plan))
        } else {
            let file = inputs::deployment(&self.file)?;
            file.deployment.predict(Model::Flow).map_err(|fault| file.locate(&fault))?;
            (Layout::of_deployment(&flow, &file.deployment)?, Split::Layers(file.deployment.into()))
        };
        Ok((flow, layout, split))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let (flow, layout, _) = args.split.read()?;
    let settings = args.settings.as_deref().map(read_broker_settings).transpose()?.unwrap_or_default();
    let rows = write_bundle(&args.output, &flow, &layout, &settings)?;
    settings_gaps(&settings, &layout).iter().for_each(terminal::warn);
    let stale = some_of(leftovers(&args.output, &rows)?);
    if !stale.is_empty() {
        terminal::warn(format!("{} also holds {stale}, which this plan does not use", args.output.display()));
    }
    let mut shown = vec![["host", "flow", "broker"].map(String::from)];
    shown.extend(rows.iter().take(HOSTS_SHOWN).cloned());
    terminal::print(&format!(
        "{}\nWrote {}; hosts.csv lists all {}. On each host, receivers first, run:\n  mosquitto -c BROKER\n  node-red --no-telemetry --settings settings.js FLOW",
        terminal::table(&shown),
        args.output.display(),
        count(rows.len(), "host")
    ))?;
    Ok(Exit::Done)
}
