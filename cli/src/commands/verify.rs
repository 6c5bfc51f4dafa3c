use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::answers::VerifyAnswer;
use fogcut_formats::certificate::{self, PackingVerification, Subject};
use fogcut_formats::{Claims, Verification, read_knapsack, read_plan};
use fogcut_solver::{Certificate, Figures, Problem};
use fogcut_words::{count, show_number, show_objective, show_rate};

use crate::options::{ProblemArgs, ReplanArgs};
use crate::traces::PeakArgs;
use crate::{Exit, terminal};

const VIOLATIONS_SHOWN: usize = 20;
const MOVE_COST_DIGITS: usize = 6;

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
    // A file that says there is no plan holds none to be valid.
    let is_only_a_claim = found.proof.is_some() && !file.has_placements();
    if args.json {
        terminal::print_json(&VerifyAnswer::new(&problem, &found))?;
    } else {
        let of_the_plan = if is_only_a_claim { String::new() } else { text(&problem, &found) };
        terminal::print(&(of_the_plan + &claim_text(&file.claims, &found)))?;
    }
    let holds = (found.is_valid() || is_only_a_claim) && !matches!(found.proof, Some(Err(_)));
    Ok(if holds { Exit::Done } else { Exit::Failed })
}

fn verify_packing(args: &Args, proof: &Certificate) -> Result<Exit> {
    let knapsack = read_knapsack(&args.problem.problem)?;
    let found = certificate::read_packing(&args.plan)?.verify(&knapsack, proof);
    if args.json {
        terminal::print_json(&found)?;
    } else {
        terminal::print(&packing_text(&found))?;
    }
    Ok(if found.proven { Exit::Done } else { Exit::Failed })
}

fn packing_text(found: &PackingVerification) -> String {
    let packing = found.profit.map(|profit| format!("The packing is valid, with a profit of {profit}.\n"));
    let proof = match (&found.proof_failure, found.upper_bound) {
        (Some(why), _) => format!("Its claim is NOT proven: {why}."),
        (None, Some(most)) => format!("The certificate proves that no profit is above {most}."),
        (None, None) => "The certificate proves that nothing fits.".into(),
    };
    packing.unwrap_or_default() + &proof
}

fn text(problem: &Problem, found: &Verification) -> String {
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
        let moves = count(figures.moves, "move");
        let move_cost = show_number(problem.move_cost(), MOVE_COST_DIGITS);
        text += &format!("With its {moves}, at a move cost of {move_cost}, the objective is {objective}.\n");
    }
    if let Some(bound) = found.certified_bound.filter(|_| found.is_valid()) {
        let subject = if found.proof.is_some() { "The certificate" } else { "Its price alone" };
        let gap = show_number(gap(figures, bound), 2);
        text +=
            &format!("{subject} proves that no plan is below {}, a gap of {gap}.\n", show_objective(bound));
    }
    text
}

fn claim_text(claims: &Claims, found: &Verification) -> String {
    let is_a_bound = claims.claimed_lower_bound().is_some();
    let subject = if is_a_bound { "Its lower bound" } else { "Its claim to be optimal" };
    match (&found.proof, found.claim) {
        (Some(Err(why)), Some(_)) => format!("{subject} is NOT proven: {why}.\n"),
        (Some(Err(why)), None) => format!("Its claim is NOT proven: {why}.\n"),
        (Some(Ok(_)), None) => "The certificate proves that there is no legal plan.\n".into(),
        (_, Some(claim)) => format!("{subject} is {}.\n", claim.name()),
        (None, None) => String::new(),
    }
}

fn gap(figures: &Figures, bound: f64) -> f64 {
    if figures.objective_value > 0.0 { (1.0 - bound / figures.objective_value).max(0.0) } else { 0.0 }
}
