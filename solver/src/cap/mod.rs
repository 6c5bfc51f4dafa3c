//! Plans under a cap on the number of different cuts.
//!
//! At given prices for bandwidth, choosing the cuts is a p-median problem: open so many, and let each site take its best
//! open one. Local search finds a good set ([`local`]). Branch and bound, on the Lagrangian bound of Cornuéjols, Fisher and
//! Nemhauser (1977), rules out nearly all the others ([`branching`]). Each set that is left is solved as a problem with no cap.

mod branching;
mod local;
mod record;
mod sets;
mod sweep;
mod values;

use sets::{Aim, Sets};
pub use sweep::{CapPoint, CapSweep, sweep_cap};

use crate::cuts::Halt;
use crate::options::Dense;
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Error, Problem, Proposal, Settings, Stop};

/// A plan by local search, which `is_exact` goes on to better and to prove.
pub(crate) fn propose(
    problem: &Problem,
    cap: usize,
    is_exact: bool,
    watch: &Watch,
    threads: Threads,
) -> Result<Proposal, Halt> {
    Ok(propose_among(problem, &Dense::new(problem, watch, threads)?, cap, is_exact, watch, threads))
}

/// The same among cuts whose figures are given.
pub(crate) fn propose_among(
    problem: &Problem,
    dense: &Dense,
    cap: usize,
    is_exact: bool,
    watch: &Watch,
    threads: Threads,
) -> Proposal {
    let aim = if is_exact { Aim::Proof } else { Aim::GoodPlan };
    let mut sets = Sets::new(problem, dense, cap, aim, watch, threads);
    let stopped = search(&mut sets).err();
    sets.proposal(stopped)
}

fn search(sets: &mut Sets) -> Result<(), Stop> {
    let Some(prices) = sets.try_without_the_cap()? else { return Ok(()) };
    let values = local::search(sets, prices)?;
    if sets.aim == Aim::GoodPlan || sets.is_done() { Ok(()) } else { branching::search(sets, values) }
}

/// The least cap that has a plan, if the problem's own is proven to have none. A cap of `enough` is known to have one.
pub(crate) fn least_that_would_do(
    problem: &Problem,
    enough: usize,
    settings: &Settings,
) -> Result<Option<usize>, Error> {
    let Some(own) = problem.max_cuts().filter(|&own| own < enough) else { return Ok(None) };
    let settings = Settings { listener: None, ..settings.clone() };
    let watch = Watch::new(&settings);
    let dense = match Dense::new(problem, &watch, Threads::ONE) {
        Ok(dense) => dense,
        Err(Halt::Stopped(_)) => return Ok(None),
        Err(Halt::Failed(error)) => return Err(error),
    };
    for cap in own..enough {
        let mut sets = Sets::new(problem, &dense, cap, Aim::AnyPlan, &watch, Threads::ONE);
        let is_stopped = search(&mut sets).is_err();
        if sets.has_plan() || is_stopped {
            return Ok((cap > own).then_some(if sets.has_plan() { cap } else { enough }));
        }
    }
    Ok(Some(enough))
}
