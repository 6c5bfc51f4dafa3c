//! The plans that need no search.

use super::{Answer, Fleet, Task};
use crate::Objective;
use crate::knapsack::{Classes, pick_all};
use crate::threads::Threads;

pub(super) fn cloud(task: Task<impl Fleet>) -> Option<Answer> {
    let sites = task.sites.len();
    (0..sites).all(|site| task.sites.fits(site, task.cloud)).then(|| vec![task.cloud; sites].into())
}

pub(super) fn min_cut(task: Task<impl Fleet>) -> Option<Answer> {
    let (cuts, traffic) = least_traffic(&task.sites.afresh(), task.threads)?;
    let proven = task.problem.objective() == Objective::Traffic;
    Some(Answer { bound: proven.then_some(traffic), price: proven.then_some(0.0), ..cuts.into() })
}

/// Each site's fitting cut of least traffic and their total, unless some site fits no cut.
pub(super) fn least_traffic(sites: &impl Classes, threads: Threads) -> Option<(Vec<u32>, f64)> {
    let mut cuts = vec![0; sites.len()];
    let (_, traffic) = pick_all(sites, f64::INFINITY, threads, &mut cuts);
    traffic.is_finite().then_some((cuts, traffic))
}
