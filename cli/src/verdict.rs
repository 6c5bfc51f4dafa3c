//! What a check found, told to a person.

use fogcut_formats::certificate::PackingVerification;
use fogcut_formats::{Claims, PlanFile, Verification};
use fogcut_solver::{Problem, relative_gap};
use fogcut_words::{count, show_number, show_objective, show_rate};

const VIOLATIONS_SHOWN: usize = 20;
const MOVE_COST_DIGITS: usize = 6;

/// Whether the plan is valid, and what is known of its claim.
pub fn text(problem: &Problem, file: &PlanFile, found: &Verification) -> String {
    let of_the_plan = if found.is_of_a_bare_claim { String::new() } else { plan_text(problem, found) };
    of_the_plan + &claim_text(&file.claims, found)
}

pub(crate) fn packing_text(found: &PackingVerification) -> String {
    let packing = found.profit.map(|profit| format!("The packing is valid, with a profit of {profit}.\n"));
    let proof = match (&found.proof_failure, found.upper_bound) {
        (Some(why), _) => format!("Its claim is NOT proven: {why}."),
        (None, Some(most)) => format!("The certificate proves that no profit is above {most}."),
        (None, None) => "The certificate proves that nothing fits.".into(),
    };
    packing.unwrap_or_default() + &proof
}

fn plan_text(problem: &Problem, found: &Verification) -> String {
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
        let gap = show_number(relative_gap(figures.objective_value, bound), 2);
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
