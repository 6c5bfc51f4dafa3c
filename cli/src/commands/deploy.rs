use std::num::NonZeroU8;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fogcut_deploy::{Bundle, CloudSize, Flow, Layout, Survey};
use fogcut_formats::Overrides;
use fogcut_formats::brokers::read_broker_settings;
use fogcut_solver::throughput::{Deployment, Model};
use fogcut_solver::{Plan, Problem};
use fogcut_words::{count, show_cores, some_of};

use crate::flows::{self, FlowArgs};
use crate::{Exit, inputs, terminal};

const ENGINES_SHOWN: usize = 11;
const LIVE: &str =
    "A site runs as little as it may until it is given a cut. With the same problem and settings, run one of:
  fogcut watch PROBLEM --settings FILE              to follow the load
  fogcut watch PROBLEM --settings FILE --apply PLAN   to put the fleet on one plan
";

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  fogcut deploy examples/sentiment/deployment.toml --flow examples/sentiment/flows.json --output split"
)]
pub struct Args {
    /// A TOML file with the brokers' addresses, TLS and credentials
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// The folder to write to
    #[arg(long, short, value_name = "DIR", default_value = "deployment")]
    output: PathBuf,
    #[command(flatten)]
    split: SplitArgs,
}

// A flow, and how to split it.
#[derive(clap::Args)]
pub struct SplitArgs {
    /// A problem if a plan or --live follows, or else a three-layer deployment
    #[arg(value_name = "PROBLEM|DEPLOYMENT")]
    file: PathBuf,
    /// A plan for the problem
    plan: Option<PathBuf>,
    /// The flows.json that the problem was imported from
    #[arg(long, value_name = "FLOW")]
    flow: PathBuf,
    /// Give all sites one flow, whose cut `fogcut watch` changes as it runs. A plan then only sizes the cloud
    #[arg(long)]
    live: bool,
    /// How many Node-REDs the cloud runs [default: as many as its load needs]
    #[arg(long, value_name = "N")]
    cloud_engines: Option<NonZeroU8>,
    #[command(flatten)]
    facts: FlowArgs,
}

pub enum Split {
    Plan(Box<Problem>, Plan),
    Live(Box<Problem>),
    Layers(Box<Deployment>),
}

impl SplitArgs {
    pub fn read(&self) -> Result<(Survey, Layout, Split)> {
        let flow = Flow::read(&self.flow)?;
        let (survey, layout, split) = match self.plan.is_some() || self.live {
            true => self.read_problem(flow)?,
            false => self.read_deployment(flow)?,
        };
        layout.warnings.iter().for_each(terminal::warn);
        Ok((survey, layout, split))
    }

    fn read_deployment(&self, flow: Flow) -> Result<(Survey, Layout, Split)> {
        let cause =
            "--cloud-engines needs a plan or --live; a three-layer deployment has an engine on each machine";
        ensure!(self.cloud_engines.is_none(), fogcut_solver::Error::invalid(cause));
        let file = inputs::deployment(&self.file)?;
        file.deployment.predict(Model::Flow).map_err(|fault| file.locate(&fault))?;
        let survey = self.facts.survey(flow, None)?;
        let layout = Layout::of_deployment(&survey, &file.deployment)?;
        Ok((survey, layout, Split::Layers(file.deployment.into())))
    }

    fn read_problem(&self, flow: Flow) -> Result<(Survey, Layout, Split)> {
        let file = inputs::problem(&self.file, &Overrides::default())?;
        let plan = self.plan.as_deref().map(|path| inputs::legal_plan(path, &file.problem)).transpose()?;
        let survey = self.facts.survey(flow, file.flow)?;
        let engines = self.cloud_engines.map(|engines| engines.get().into());
        let problem = Box::new(file.problem);
        let (layout, split) = match plan {
            Some(plan) if !self.live => {
                (Layout::of_plan(&survey, &problem, &plan, engines)?, Split::Plan(problem, plan))
            }
            _ => (Layout::live(&survey, &problem, plan.as_ref(), engines)?, Split::Live(problem)),
        };
        Ok((survey, layout, split))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let (survey, layout, _) = args.split.read()?;
    let settings = args.settings.as_deref().map(read_broker_settings).transpose()?.unwrap_or_default();
    let bundle = Bundle::new(&survey, &layout, &settings)?;
    let stale = some_of(bundle.write(&args.output)?);
    bundle.warnings().iter().for_each(terminal::warn);
    if !stale.is_empty() {
        terminal::warn(format!("{} also holds {stale}, which this plan does not use", args.output.display()));
    }
    let mut rows = vec![["host", "flow", "broker"].map(String::from)];
    rows.extend(bundle.engines().take(ENGINES_SHOWN).map(|engine| [engine.host, engine.flow, engine.broker]));
    let sections = [
        format!("{}\n", survey.home_in_words()),
        flows::table(&layout.whereabouts),
        layout.cloud.as_ref().map(cloud_in_words).unwrap_or_default(),
        terminal::table(&rows),
        format!(
            "Wrote {}; hosts.csv lists all {}, and nodes.csv every node. On each host, in any order, run:\n  mosquitto -c BROKER\n  node-red --no-telemetry --settings settings.js FLOW\n",
            args.output.display(),
            count(bundle.engines().count(), "engine")
        ),
        if layout.is_live() { LIVE.into() } else { String::new() },
        flows::by_hand(&bundle.supplies()),
    ];
    let sections: Vec<String> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    terminal::print(&sections.join("\n"))?;
    Ok(Exit::Done)
}

fn cloud_in_words(cloud: &CloudSize) -> String {
    let engines = count(cloud.engines, "engine");
    let mut text = match cloud.cores {
        _ if cloud.is_idle => "The sites send nothing to the cloud, so the split changes nothing.\n".into(),
        Some(cores) => format!("The cloud's work takes {}, so it gets {engines}.\n", show_cores(cores)),
        None => format!("The cloud gets {engines}. `fogcut profile` measures how many it needs.\n"),
    };
    if cloud.engines > 1 {
        text += "They share the sites and one broker. Start each after the first with --port 0.\n";
    }
    if cloud.busiest > 1.0 {
        let cause = match cloud.single >= cloud.busiest {
            true => "only one engine may run its nodes, which keep state or are not known to be safe to copy",
            false => "it has too many sites, or one that is too busy",
        };
        terminal::warn(format!(
            "an engine in the cloud needs {}, and will fall behind: {cause}",
            show_cores(cloud.busiest)
        ));
    }
    text
}
