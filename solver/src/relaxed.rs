//! Takes the needless moves out of a relaxed plan.
//!
//! A relaxed plan is chosen for its traffic alone. At an idle site every cut sends nothing, so the choice there is
//! arbitrary, and would move the site now and back again later.

use crate::check::Legality;
use crate::{Cut, Error, Plan, Previous, Problem, Violation, check};

/// The plan with each site left on its old cut where that sends just as much, fits, and costs no more than moving.
pub(crate) fn without_needless_moves(problem: &Problem, plan: Plan) -> Result<Plan, Error> {
    let Some(previous) = problem.previous() else { return Ok(plan) };
    let mut settled = plan.clone();
    let old_choices = add_old_cuts(problem, previous, &mut settled);
    let needs: Vec<(f64, f64)> = settled
        .cuts
        .iter()
        .map(|cut| (problem.compute(problem.resource(), cut), problem.traffic(cut)))
        .collect();
    for (site, choice) in settled.choices.iter_mut().enumerate() {
        let Some(old) = old_choices[previous.group_of[site] as usize] else { continue };
        let rate = problem.sites().rate[site];
        let (old_compute, old_traffic) = needs[old as usize];
        let (new_compute, new_traffic) = needs[*choice as usize];
        let (compute_price, _) = problem.prices(site);
        let saving = rate * compute_price * (old_compute - new_compute);
        if rate * old_traffic == rate * new_traffic && saving <= problem.move_cost() {
            *choice = old;
        }
    }
    for violation in check(problem, &settled)?.violations {
        if let Violation::Capacity { site, .. } | Violation::Uplink { site, .. } = violation {
            settled.choices[site] = plan.choices[site];
        }
    }
    // An old cut may be one of the plan's own, and a plan lists each cut once.
    Plan::new(settled.cuts, settled.choices.into_iter().map(|choice| choice as usize))
}

/// Lists the old cuts that are still legal in the plan, and gives each group of sites the index of its own.
fn add_old_cuts(problem: &Problem, previous: &Previous, plan: &mut Plan) -> Vec<Option<u32>> {
    let legality = Legality::new(problem.application());
    let mut add = |cut: &Cut| {
        plan.cuts.push(cut.clone());
        plan.cuts.len() as u32 - 1
    };
    previous.groups.iter().map(|was| was.cut().filter(|cut| legality.allows(cut)).map(&mut add)).collect()
}
