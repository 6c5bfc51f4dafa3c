use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use fogcut_control::{MetricsServer, Policy, Prometheus, Task, Watch};
use fogcut_formats::TraceOptions;
use fogcut_formats::answers::WatchEvent;
use fogcut_formats::brokers::read_broker_settings;
use fogcut_formats::units::Dimension;

use crate::options::{self, LimitArgs, ProblemArgs, quantity};
use crate::{Exit, inputs, terminal};

const METRICS_PORT: &str = "9464";
/// The seconds that a site accepts between its readings.
const INTERVALS: std::ops::RangeInclusive<f64> = 0.1..=86_400.0;
const PROMETHEUS: &str = "Rates from Prometheus, in place of the flows' meters";

#[derive(clap::Args)]
#[command(
    mut_arg("headroom", |arg| arg.help("Plan so that every limit holds when all rates rise by this much [default: 10%]")),
    mut_arg("time_limit", |arg| arg.help("Stop each round's search after this long, with its best plan [default: 500ms]")),
    after_help = "Usual use, for a fleet that `deploy --live` wrote:\n  fogcut watch problem.toml --settings brokers.toml\n\n\
    Example:\n  fogcut testbed examples/live/problem.toml --live --flow examples/sentiment/flows.json --samples examples/sentiment/samples.jsonl --duration 6"
)]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The file that the fleet was deployed with. It gives the broker's address, TLS and credentials
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// The time between a site's readings
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = interval)]
    interval: Duration,
    /// What each site that changes its cut adds to the objective [default: 5% of a site's mean share of it]
    #[arg(long, value_name = "COST", value_parser = options::move_cost)]
    move_cost: Option<f64>,
    /// How slowly a fall in a rate counts: at 70%, a drop from 100 to 0 is 70 after one reading. A rise counts at once [default: 70%]
    #[arg(long, value_name = "PART", value_parser = smoothing)]
    smoothing: Option<f64>,
    /// Only log what would change
    #[arg(long)]
    dry_run: bool,
    /// End after so many rounds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rounds: Option<u64>,
    /// Put the fleet on this plan, and end
    #[arg(long, value_name = "PLAN", conflicts_with_all = ["rounds", "prometheus", "metrics"])]
    apply: Option<PathBuf>,
    /// Where to serve metrics: a port on loopback, or HOST:PORT [default: 9464]
    #[arg(long, value_name = "ADDRESS")]
    metrics: Option<String>,
    /// Log a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// The server, such as http://localhost:9090
    #[arg(long, value_name = "URL", requires = "query", help_heading = PROMETHEUS)]
    prometheus: Option<String>,
    /// A query with a series for each site, or for each site and source
    #[arg(long, requires = "prometheus", help_heading = PROMETHEUS)]
    query: Option<String>,
    /// The label that names a series' site, such as instance. A port after the name is dropped
    #[arg(long, value_name = "LABEL", requires = "prometheus", help_heading = PROMETHEUS)]
    site_label: Option<String>,
    /// The unit of the query's numbers, such as kbit/s or msgs/s [default: that of the problem's sites]
    #[arg(long, requires = "prometheus", help_heading = PROMETHEUS)]
    unit: Option<String>,
}

fn interval(text: &str) -> Result<Duration, String> {
    let seconds = Some(quantity(Dimension::Time)(text)?).filter(|seconds| INTERVALS.contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "it must be from 100ms to a day".into())
}

fn smoothing(text: &str) -> Result<f64, String> {
    let part = Some(quantity(Dimension::Ratio)(text)?).filter(|&part| part < 1.0);
    part.ok_or_else(|| "it must be below 1 or 100%, such as 0.7 or 70%".into())
}

pub fn run(args: Args) -> Result<Exit> {
    let file = args.problem.read()?;
    let settings = args.settings.as_deref().map(read_broker_settings).transpose()?.unwrap_or_default();
    let plan = args.apply.as_deref().map(|path| inputs::legal_plan(path, &file.problem)).transpose()?;
    let mut options = TraceOptions::default();
    options.site_label.clone_from(&args.site_label);
    options.unit.clone_from(&args.unit);
    let prometheus = args.prometheus.as_ref().zip(args.query.as_ref());
    let prometheus =
        prometheus.map(|(url, query)| Prometheus::new(url, query, file.clone(), options, &settings));
    let metrics = match &args.metrics {
        Some(address) => Some(MetricsServer::start(address)?),
        None if plan.is_some() => None,
        // A second controller on this host finds the usual port taken.
        None => MetricsServer::start(METRICS_PORT).inspect_err(|fault| terminal::warn(fault)).ok(),
    };
    let watch = Watch {
        problem: file.problem,
        policy: args.policy(),
        task: plan.as_ref().map_or(Task::Follow(args.rounds), Task::Set),
        settings: &settings,
        prometheus: prometheus.transpose()?,
        metrics,
        interrupt: &terminal::interrupt(),
    };
    // A log that cannot be written is no reason to stop steering.
    watch.run(&mut |event| match args.json {
        true => _ = terminal::emit(None, |out| writeln!(out, "{}", serde_json::json!(event))),
        false => _ = terminal::print(&line(event)),
    })?;
    Ok(Exit::Done)
}

pub fn line(event: &WatchEvent) -> String {
    format!("{}  {:9}  {}", event.time, event.event, event.text)
}

impl Args {
    fn policy(&self) -> Policy {
        let usual = Policy::every(self.interval);
        let mut search = self.limits.settings();
        search.gap = usual.search.gap;
        search.time_limit = search.time_limit.or(usual.search.time_limit);
        Policy {
            interval: self.interval,
            smoothing: self.smoothing.unwrap_or(usual.smoothing),
            headroom: self.problem.sites.headroom.unwrap_or(usual.headroom),
            move_cost: self.move_cost,
            search,
            is_dry_run: self.dry_run,
        }
    }
}
