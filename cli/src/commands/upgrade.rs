use anyhow::{Result, ensure};
use fogcut_formats::answers::UpgradeAnswer;
use fogcut_formats::units::Dimension;
use fogcut_solver::{Error, Hardware, Objective, Outcome, Problem, Upgrade, upgrade};
use fogcut_words::{count, quoted, suggestion};

use crate::options::{ProblemArgs, SearchArgs, positive, quantity};
use crate::traces::PeakArgs;
use crate::{Exit, inputs, terminal};

const HEADING: &str = "The new hardware";
/// The sites after the chosen ones that are shown too.
const RUNNERS_UP: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut upgrade examples/gateways/problem.toml --count 10 --like gw-013")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// How many sites get the new hardware
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    #[command(flatten)]
    search: SearchArgs,
    /// Print the result as JSON, with the whole ranking
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hardware: HardwareArgs,
    #[command(flatten)]
    load: PeakArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct HardwareArgs {
    /// The memory, cores and speed of this site, and its tags besides a site's own. The flags below go first
    #[arg(long, value_name = "SITE", help_heading = HEADING)]
    like: Option<String>,
    /// Its memory, such as "16 GiB"
    #[arg(long, value_name = "SIZE", value_parser = positive(Dimension::Size), help_heading = HEADING)]
    capacity: Option<f64>,
    /// Its cores
    #[arg(long, value_name = "N", value_parser = positive(Dimension::Count), help_heading = HEADING)]
    cores: Option<f64>,
    /// The speed of each core
    #[arg(long, value_name = "FACTOR", value_parser = positive(Dimension::Ratio), help_heading = HEADING)]
    relative_speed: Option<f64>,
    /// Tags that it adds, such as gpu, separated by commas
    #[arg(long, value_name = "TAGS", value_delimiter = ',', help_heading = HEADING)]
    has: Vec<String>,
    /// Its uplink, such as "100 Mbit/s"
    #[arg(long, value_name = "RATE", value_parser = positive(Dimension::Rate), help_heading = HEADING)]
    uplink: Option<f64>,
    /// What it pays to send a gigabyte
    #[arg(long, value_name = "PRICE", value_parser = quantity(Dimension::Count), help_heading = HEADING)]
    price_per_gb: Option<f64>,
}

impl HardwareArgs {
    fn hardware(&self, problem: &Problem) -> Result<Hardware, Error> {
        let sites = problem.sites();
        let find = |name: &String| {
            let hint = || suggestion(name, sites.iter().map(|site| site.name));
            let found = sites.iter().find(|site| site.name == name);
            found
                .ok_or_else(|| Error::invalid(format!("--like: there is no site {}{}", quoted(name), hint())))
        };
        let like = self.like.as_ref().map(find).transpose()?;
        let mut hardware = Hardware::default();
        hardware.capacity = self.capacity.or(like.and_then(|site| site.capacity));
        hardware.cores = self.cores.or(like.and_then(|site| site.cores));
        hardware.relative_speed = self.relative_speed.or(like.map(|site| site.relative_speed.unwrap_or(1.0)));
        hardware.has = like.map_or(Vec::new(), |site| site.has.to_vec());
        hardware.has.extend(self.has.iter().map(|tag| tag.trim().to_owned()));
        hardware.uplink = self.uplink;
        hardware.price_per_gb = self.price_per_gb;
        Ok(hardware)
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let problem = args.load.apply(args.problem.read_on(args.search.threads())?)?.problem;
    let hardware = args.hardware.hardware(&problem)?;
    hardware.warnings(&problem).iter().for_each(terminal::warn);
    let settings = args.search.settings();
    let spinner = terminal::progress(None).with_message("ranking");
    let found = upgrade(&problem, &hardware, args.count as usize, &settings)
        .map_err(inputs::in_file(&args.problem.problem))?;
    drop(spinner);
    ensure!(!settings.is_cancelled(), "interrupted");
    if args.json {
        terminal::print_json(&UpgradeAnswer::new(&problem, &found))?;
    } else {
        terminal::print(&text(&problem, &found))?;
    }
    Ok(found.after.status.into())
}

fn text(problem: &Problem, found: &Upgrade) -> String {
    let objective = problem.objective();
    let mut totals = vec![["Now".to_owned(), solved(objective, &found.before)]];
    if found.chosen == 0 {
        return format!("The new hardware saves nothing at any site.\n\n{}", terminal::table(&totals));
    }
    let mut rows = vec![["Rank", "Site", "Saves", ""].map(String::from)];
    for (index, candidate) in found.ranking.iter().take(found.chosen + RUNNERS_UP).enumerate() {
        let saving = match candidate.saving {
            f64::INFINITY => "it gets a cut that fits".to_owned(),
            saving => found.ranked_by().describe_amount(saving),
        };
        let remark = if index < found.chosen { "" } else { "(not chosen)" };
        rows.push([
            (index + 1).to_string(),
            problem.sites().name(candidate.site).into(),
            saving,
            remark.into(),
        ]);
    }
    totals.push(["Upgraded".into(), solved(objective, &found.after)]);
    if let Some(saving) = found.saving() {
        let amount = objective.describe_amount(saving.abs());
        let (label, remark) = if saving >= 0.0 {
            ("Saving", "confirmed by solving both")
        } else {
            ("Extra", "to keep more of the limits")
        };
        totals.push([label.into(), format!("{amount}, {remark}")]);
    }
    totals.extend(found.regret().map(|regret| {
        let verdict = match regret {
            0.0 => "no other saves more".to_owned(),
            _ => format!("no other saves over {} more", objective.describe_amount(regret)),
        };
        ["Choice".into(), verdict]
    }));
    format!(
        "Upgrade {}, of the {} that would gain:\n\n{}\n{}",
        count(found.chosen, "site"),
        fogcut_words::grouped(found.ranking.len()),
        terminal::table(&rows),
        terminal::table(&totals)
    )
}

fn solved(objective: Objective, outcome: &Outcome) -> String {
    match &outcome.solution {
        Some(solution) => format!("{}: {}", outcome.headline(), objective.describe(&solution.figures)),
        None => outcome.headline(),
    }
}
