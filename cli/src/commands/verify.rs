use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::answers::VerifyAnswer;
use fogcut_formats::{Claims, Verification, read_plan};
use fogcut_solver::{Figures, Problem, Status};
use fogcut_words::{count, show_number, show_objective, show_rate};

use crate::options::{ProblemArgs, ReplanArgs};
use crate::traces::PeakArgs;
use crate::{Exit, terminal};

const VIOLATIONS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut verify examples/city/problem.toml plan.json")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The plan, in JSON
    plan: PathBuf,
    #[command(flatten)]
    replan: ReplanArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: PeakArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let problem = args.load.apply(args.problem.read()?)?.problem;
    let file = read_plan(&args.plan)?;
    let (problem, _gone) = args.replan.apply(problem, file.claims.move_cost.unwrap_or(0.0))?;
    let found = file.verify(&problem)?;
    found.warnings.iter().for_each(terminal::warn);
    if args.json {
        terminal::print_json(&VerifyAnswer::new(&problem, &found))?;
    } else {
        terminal::print(&text(&problem, &file.claims, &found))?;
    }
    Ok(if found.is_valid() { Exit::Done } else { Exit::Failed })
}

fn text(problem: &Problem, claims: &Claims, found: &Verification) -> String {
    let mut text =
        String::from(if found.is_valid() { "The plan is valid.\n" } else { "The plan is NOT valid:\n" });
    text.extend(found.violations.iter().take(VIOLATIONS_SHOWN).map(|fault| format!("  - {fault}\n")));
    if found.violations.len() > VIOLATIONS_SHOWN {
        text += "  and more, which --json lists\n";
    }
    let Some(figures) = &found.figures else { return text };
    text += &format!(
        "It has {}, and sends {}.\n",
        problem.objective().describe(figures),
        show_rate(figures.traffic)
    );
    if problem.previous().is_some() {
        let objective = show_objective(figures.objective_value);
        text += &format!("With its {}, the objective is {objective}.\n", count(figures.moves, "move"));
    }
    if let Some(bound) = found.certified_bound.filter(|_| found.is_valid()) {
        let gap = show_number(gap(figures, bound), 2);
        text += &format!(
            "Its price alone proves that no plan is below {}, a gap of {gap}.\n",
            show_objective(bound)
        );
    }
    if let Some(claim) = found.claim {
        let subject =
            if claims.has_status(Status::Optimal) { "Its claim to be optimal" } else { "Its lower bound" };
        text += &format!("{subject} is {}.\n", claim.name());
    }
    text
}

fn gap(figures: &Figures, bound: f64) -> f64 {
    if figures.objective_value > 0.0 { (1.0 - bound / figures.objective_value).max(0.0) } else { 0.0 }
}
