use std::path::PathBuf;

use anyhow::Result;
use fogcut_formats::units::{show_number, show_rate};
use fogcut_formats::{Claims, explain, read_plan};
use fogcut_solver::{Check, Figures, OPTIMAL_GAP, Problem, certified_bound, check};
use serde_json::json;

use crate::options::{ProblemArgs, ReplanArgs};
use crate::{Exit, summary, terminal};

const MOST_VIOLATIONS: usize = 1000;

/// Check a plan from any tool, and work out its figures afresh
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
}

pub fn run(args: Args) -> Result<Exit> {
    let (document, file) = (args.problem.read()?, read_plan(&args.plan)?);
    let (problem, _) = args.replan.apply(document.problem, file.claims.move_cost.unwrap_or(0.0))?;
    let (figures, violation_count, violations) = match file.plan(&problem) {
        Err(mismatch) => (None, mismatch.faults.len(), mismatch.faults),
        Ok(plan) => {
            let Check { figures, violations, .. } = check(&problem, &plan)?;
            let words =
                violations.iter().take(MOST_VIOLATIONS).map(|fault| explain::violation(&problem, fault));
            (Some(figures), violations.len(), words.collect())
        }
    };
    let figures = figures.as_ref();
    let bound = file.claims.price.map(|price| certified_bound(&problem, price)).transpose();
    let bound = bound
        .inspect_err(|error| terminal::warn(format!("no bound can be certified: {error}")))
        .ok()
        .flatten();
    figures.iter().flat_map(|figures| doubts(&problem, &file.claims, figures)).for_each(terminal::warn);

    if args.json {
        terminal::print_json(&json!({
            "valid": violations.is_empty(),
            "violations": violations,
            "violation_count": violation_count,
            "ru": figures.and_then(|figures| figures.ru),
            "cru": figures.map(|figures| figures.cru),
            "nru": figures.and_then(|figures| figures.nru),
            "traffic": figures.map(|figures| figures.traffic),
            "moves": figures.filter(|_| problem.previous().is_some()).map(|figures| figures.moves),
            "objective_value": figures.map(|figures| figures.objective_value),
            "certified_bound": bound,
        }))?;
    } else {
        terminal::print(&text(&problem, figures, &violations, bound))?;
    }
    Ok(if violations.is_empty() { Exit::Done } else { Exit::Failed })
}

fn text(problem: &Problem, figures: Option<&Figures>, violations: &[String], bound: Option<f64>) -> String {
    let mut text =
        String::from(if violations.is_empty() { "The plan is valid.\n" } else { "The plan is NOT valid:\n" });
    text.extend(violations.iter().take(20).map(|fault| format!("  - {fault}\n")));
    if violations.len() > 20 {
        text += "  and more, which --json lists\n";
    }
    let Some(figures) = figures else { return text };
    text +=
        &format!("It has {}, and sends {}.\n", summary::score(problem, figures), show_rate(figures.traffic));
    if problem.previous().is_some() {
        text += &format!(
            "With its {}, the objective is {}.\n",
            terminal::count(figures.moves, "move"),
            summary::precise(figures.objective_value)
        );
    }
    if let Some(bound) = bound.filter(|_| violations.is_empty()) {
        let gap = if figures.objective_value > 0.0 {
            (1.0 - bound / figures.objective_value).max(0.0)
        } else {
            0.0
        };
        text += &format!(
            "Its price alone proves that no plan is below {}, a gap of {}.\n",
            summary::precise(bound),
            show_number(gap, 2)
        );
    }
    text
}

/// Where what the file says of itself differs from what was found.
fn doubts(problem: &Problem, claims: &Claims, figures: &Figures) -> Vec<String> {
    let other_settings = [
        ("bandwidth", claims.bandwidth.is_some() && claims.bandwidth != problem.bandwidth()),
        ("objective", claims.objective.as_ref().is_some_and(|name| name != problem.objective().name())),
        ("headroom", claims.headroom.is_some_and(|headroom| headroom != problem.headroom())),
        ("from", claims.move_cost.is_some_and(|cost| cost > 0.0) && problem.previous().is_none()),
    ];
    let flags = other_settings.iter().filter(|setting| setting.1);
    let mut doubts: Vec<String> = flags
        .map(|(flag, _)| {
            format!("the plan was made with another --{flag}; give the same one to check it as it was made")
        })
        .collect();
    if !doubts.is_empty() {
        return doubts;
    }
    for (key, stated, found) in
        [("ru", claims.ru, figures.ru), ("traffic", claims.traffic, Some(figures.traffic))]
    {
        if let Some((stated, found)) =
            stated.zip(found).filter(|(stated, found)| (stated - found).abs() > OPTIMAL_GAP * found)
        {
            doubts.push(format!("the plan states a {key} of {stated}, but it is {found}"));
        }
    }
    if let Some(bound) =
        claims.lower_bound.filter(|&bound| bound > figures.objective_value * (1.0 + OPTIMAL_GAP))
    {
        doubts.push(format!("the plan states a lower_bound of {bound}, which is above its own value"));
    }
    doubts
}
