//! What a price proves.

use crate::cuts::CutTable;
use crate::knapsack::{lagrangian_bound, pick_all};
use crate::limits::Owner;
use crate::options::OptionClasses;
use crate::scan::{PricedCuts, SiteClasses};
use crate::threads::Threads;
use crate::{Error, Problem, site_options};

/// The lower bound on the objective that a price of bandwidth proves, with no trust in whoever found it.
/// It is infinite when some site fits no cut.
///
/// # Errors
/// The price is negative or not finite, or the application is too wide for its cuts to be listed.
pub fn certified_bound(problem: &Problem, price: f64) -> Result<f64, Error> {
    if !(price >= 0.0 && price.is_finite()) {
        return Err(Owner::WHOLE.error("price", format!("price is {price}, but must be 0 or more")));
    }
    let mut cuts = vec![0; problem.sites().len()];
    let (cost, traffic) = if problem.is_plain() {
        let priced = PricedCuts::new(problem, CutTable::unwatched(problem)?);
        pick_all(&SiteClasses::new(problem, &priced), price, Threads::ONE, &mut cuts)
    } else {
        let options = site_options(problem)?;
        pick_all(&OptionClasses::new(problem, &options), price, Threads::ONE, &mut cuts)
    };
    if traffic.is_infinite() {
        return Ok(f64::INFINITY);
    }
    // With no budget, any price but 0 charges for an endless one, and so proves nothing.
    Ok(lagrangian_bound(cost, traffic, price, problem.usable_budget()).max(0.0))
}
