use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fogcut_benches::PREVIOUS_PLAN;
use fogcut_formats::answers::GenerateAnswer;
use fogcut_formats::units::Dimension;
use fogcut_generators::{Family, Instance, PAPER_DEVICE_RATE, Recipe, Shape};
use fogcut_solver::Error;
use fogcut_words::{count, show_number, show_rate};

use crate::options::{one_of, quantity};
use crate::{Exit, inputs, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut generate mixed --sites 1000 --seed 1 --output mixed-1000")]
pub struct Args {
    /// The kind of instance
    #[arg(value_parser = one_of(Family::ALL.iter().copied(), Family::name))]
    family: Family,
    /// The number of sites. In the paper's families, the budget and the devices scale with it
    #[arg(long, value_name = "N", conflicts_with = "site_table")]
    sites: Option<usize>,
    /// The seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The devices of all sites together, in the paper's families
    #[arg(long, value_name = "M")]
    devices: Option<u64>,
    /// The paper's equilibrium ratio, reached by scaling all capacities
    #[arg(long, value_name = "RATIO")]
    equilibrium: Option<f64>,
    /// Where the budget lies, from the unconstrained optimum's traffic (0) to the least possible (1)
    #[arg(long, value_parser = quantity(Dimension::Ratio))]
    tightness: Option<f64>,
    /// The application's shape, in place of the family's own
    #[arg(long, value_parser = one_of(Shape::all(), Shape::name))]
    shape: Option<Shape>,
    /// The number of operators, for a shape with no fixed one
    #[arg(long, value_name = "N")]
    operators: Option<usize>,
    /// The regions that have sites, in the regional family [default: one for each 50 sites]
    #[arg(long, value_name = "N")]
    regions: Option<usize>,
    /// The levels of regions [default: 1]
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    /// Take the application from this problem file
    #[arg(long, value_name = "PROBLEM")]
    application: Option<PathBuf>,
    /// Take the sites from this table. A device sends 4 KiB/s
    #[arg(long, value_name = "FILE")]
    site_table: Option<PathBuf>,
    /// The folder for problem.toml and sites.csv
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Print the instance's figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let outputs = ["problem.toml", "sites.csv", PREVIOUS_PLAN].map(|name| args.output.join(name));
    inputs::refuse_to_overwrite(outputs, args.application.iter().chain(&args.site_table))?;
    let mut recipe = Recipe::new(args.family, args.sites.unwrap_or(args.family.default_sites()), args.seed);
    recipe.devices = args.devices;
    recipe.equilibrium = args.equilibrium;
    recipe.tightness = args.tightness;
    recipe.shape = args.shape;
    recipe.operators = args.operators;
    recipe.regions = args.regions;
    recipe.levels = args.levels;
    recipe.application = args.application.map(fogcut_formats::read_application).transpose()?;
    if let Some(path) = &args.site_table {
        ensure!(
            !args.family.is_fleet(),
            Error::invalid("fleet draws its own sites, so it takes no --site-table")
        );
        let (sites, warnings) = fogcut_formats::read_sites(path, Some(PAPER_DEVICE_RATE))?;
        warnings.iter().for_each(terminal::warn);
        recipe.site_table = Some(sites);
    }
    let instance = recipe.generate()?;
    let path = fogcut_benches::write_instance(&args.output, &recipe, &instance)?;

    fogcut_benches::idle_tightness(&recipe, &instance).into_iter().for_each(terminal::warn);
    let previous = args.output.join(PREVIOUS_PLAN);
    if args.json {
        terminal::print_json(&answer(&instance, &path, &previous))?;
    } else {
        terminal::print(&(text(&instance, &path) + &flags_to_solve(&instance, &previous)))?;
    }
    Ok(Exit::Done)
}

fn answer(instance: &Instance, path: &Path, previous: &Path) -> GenerateAnswer {
    let mut answer = GenerateAnswer::new(path, &instance.problem);
    answer.binds = instance.binds;
    answer.equilibrium = instance.equilibrium;
    answer.headroom = instance.headroom;
    if let Some(replanning) = &instance.replanning {
        answer.from = Some(previous.display().to_string());
        answer.move_cost = Some(replanning.move_cost);
    }
    answer
}

fn text(instance: &Instance, path: &Path) -> String {
    let problem = &instance.problem;
    let sites = count(problem.sites().len(), "site");
    let operators = count(problem.application().operators().len(), "operator");
    let budget = show_rate(problem.bandwidth().unwrap_or(0.0));
    let binds = if instance.binds { "binds" } else { "does not bind" };
    let mut text =
        format!("Wrote {}: {sites}, {operators}.\nThe budget of {budget} {binds}.", path.display());
    if let Some(ratio) = instance.equilibrium {
        text += &format!(" The equilibrium ratio is {}.", show_number(ratio, 3));
    }
    text
}

/// A line on the parts of an instance that its problem file has no place for, if it has any.
fn flags_to_solve(instance: &Instance, previous: &Path) -> String {
    let mut flags = String::new();
    if instance.headroom > 0.0 {
        flags += &format!(" --headroom {}", terminal::percent(instance.headroom));
    }
    if let Some(replanning) = &instance.replanning {
        flags += &format!(" --from {} --move-cost {:e}", previous.display(), replanning.move_cost);
    }
    if flags.is_empty() { flags } else { format!("\nSolve it with:{flags}") }
}
