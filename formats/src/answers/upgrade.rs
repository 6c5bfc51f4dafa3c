//! `fogcut upgrade`.

use fogcut_solver::{Candidate, Outcome, Problem, Upgrade};
use serde::Serialize;

/// Which sites to upgrade, and what that saves.
#[derive(Clone, Debug, Serialize)]
pub struct UpgradeAnswer<'a> {
    objective: &'static str,
    before: Solved,
    after: Solved,
    saving: Option<f64>,
    /// The most that another choice of sites could save besides.
    regret: Option<f64>,
    /// What the ranking's savings are in: the objective, or `traffic` where the budget cannot be met.
    ranked_by: &'static str,
    upgraded: Vec<&'a str>,
    ranking: Vec<Ranked<'a>>,
}

#[derive(Clone, Debug, Serialize)]
struct Solved {
    status: &'static str,
    objective_value: Option<f64>,
    traffic: Option<f64>,
    unfit_sites: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Ranked<'a> {
    site: &'a str,
    /// There is none at a site that no cut fits now.
    saving: Option<f64>,
}

impl Solved {
    fn of(outcome: &Outcome) -> Self {
        let figures = outcome.solution.as_ref().map(|solution| &solution.figures);
        Self {
            status: outcome.status.name(),
            objective_value: figures.map(|figures| figures.objective_value),
            traffic: figures.map(|figures| figures.traffic),
            unfit_sites: outcome.infeasibility.as_ref().map_or(0, |why| why.sites.len()),
        }
    }
}

impl<'a> UpgradeAnswer<'a> {
    /// The answer for an upgrade of that problem.
    pub fn new(problem: &'a Problem, upgrade: &Upgrade) -> Self {
        let name = |candidate: &Candidate| problem.sites().name(candidate.site);
        let ranked = |each: &Candidate| Ranked {
            site: name(each),
            saving: each.saving.is_finite().then_some(each.saving),
        };
        Self {
            objective: problem.objective().name(),
            before: Solved::of(&upgrade.before),
            after: Solved::of(&upgrade.after),
            saving: upgrade.saving(),
            regret: upgrade.regret(),
            ranked_by: upgrade.ranked_by().name(),
            upgraded: upgrade.ranking[..upgrade.chosen].iter().map(name).collect(),
            ranking: upgrade.ranking.iter().map(ranked).collect(),
        }
    }
}
