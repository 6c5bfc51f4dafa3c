use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::answers::VerifyAnswer;
use fogcut_formats::certificate::{self, Subject};
use fogcut_formats::{read_knapsack, read_plan};
use fogcut_solver::Certificate;

use crate::options::{ProblemArgs, ReplanArgs};
use crate::traces::PeakArgs;
use crate::{Exit, terminal, verdict};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fogcut verify examples/city/problem.toml plan.json")]
pub struct Args {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The plan, in JSON
    plan: PathBuf,
    #[command(flatten)]
    replan: ReplanArgs,
    /// Prove the plan's claim with this certificate. With one from `fogcut knapsack`, give its file and its JSON answer
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: PeakArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let proof = args.certificate.as_ref().map(certificate::read).transpose()?;
    if let Some(proof) = proof.as_ref().filter(|proof| proof.subject == Subject::Knapsack) {
        return verify_packing(&args, &proof.certificate);
    }
    let (problem, file) = rayon::join(|| args.problem.read(), || read_plan(&args.plan));
    let problem = args.load.apply(problem?)?.problem;
    let file = file?;
    let (problem, _gone) = args.replan.apply(problem, file.claims.move_cost.unwrap_or(0.0))?;
    let found = match &proof {
        Some(proof) => file.verify_with(&problem, &proof.certificate)?,
        None => file.verify(&problem)?,
    };
    found.warnings.iter().for_each(terminal::warn);
    if args.json {
        terminal::print_json(&VerifyAnswer::new(&problem, &found))?;
    } else {
        terminal::print(&verdict::text(&problem, &file, &found))?;
    }
    Ok(if found.holds() { Exit::Done } else { Exit::Failed })
}

fn verify_packing(args: &Args, proof: &Certificate) -> Result<Exit> {
    let knapsack = read_knapsack(&args.problem.problem)?;
    let found = certificate::read_packing(&args.plan)?.verify(&knapsack, proof);
    if args.json {
        terminal::print_json(&found)?;
    } else {
        terminal::print(&verdict::packing_text(&found))?;
    }
    Ok(if found.proven { Exit::Done } else { Exit::Failed })
}
