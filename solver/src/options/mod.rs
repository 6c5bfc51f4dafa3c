//! Each site's own options, for the problems that one frontier cannot serve.
//!
//! A site's *options* are the legal cuts that fit it and that no other such cut beats on both cost and traffic. They
//! are found in three steps:
//!
//! 1. Sites with the same busy sources and the same hardware are of one [`kind`].
//! 2. A kind's [`menu`] has the cuts that could be best at some site of that kind. The [`listing`] finds them without
//!    trying every legal cut. Where that leaves too many, each site gets a menu of its own, for its own figures.
//! 3. The [`kernel`] prices the menu at each site, and the cuts that remain go in the [`store`].

mod classes;
mod dense;
mod gather;
mod kernel;
mod kind;
mod listing;
mod measure;
mod menu;
mod paths;
#[cfg(feature = "bench")]
mod probe;
mod repertoire;
mod score;
mod store;

pub(crate) use classes::OptionClasses;
pub(crate) use dense::{Column, Dense};
pub(crate) use gather::{Extras, gather};
pub(crate) use kind::{Kind, KindKey, Kinds};
pub(crate) use listing::{Effort, list_cuts};
pub(crate) use measure::Measure;
#[cfg(feature = "bench")]
pub use probe::FullPass;
pub(crate) use repertoire::Repertoire;
pub use score::Score;
pub use store::{SiteOption, SiteOptions};

use crate::cuts::Halt;
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Error, Problem, Settings};

/// The only cuts that an optimal plan needs at each site, for any problem. Taking one option at each site, with
/// their traffic within the budget and the least total cost, solves it. Regions and a cap are further limits on that
/// choice. Under a cap, a site's options are all the cuts worth sharing that fit it, even those that another beats there.
///
/// ```
/// use fogcut_solver::{Application, Objective, Operator, Problem, Sink, Site, Sites, Source, site_options};
///
/// let detect = Operator::new("detect", ["camera"]).selectivity(0.25).cost(1.0).needs(["gpu"]);
/// let application = Application::new([Source::new("camera")], [detect], [Sink::new("out", ["detect"])])?;
/// let gpu = ["gpu".to_owned()];
/// let sites = [Site::new("gate", 8.0).capacity(16.0).has(&gpu), Site::new("shed", 8.0).capacity(16.0)];
/// let builder = Problem::builder(application, Sites::from_list(sites)?);
/// let options = site_options(&builder.objective(Objective::Compute).bandwidth(10.0).build()?)?;
///
/// let figures = |site| options.at(site).map(|option| (option.cost, option.traffic)).collect::<Vec<_>>();
/// assert_eq!(figures(0), [(0.0, 8.0), (0.25, 2.0)]);
/// assert_eq!(figures(1), [(0.0, 8.0)]);
/// # Ok::<(), fogcut_solver::Error>(())
/// ```
///
/// # Errors
/// The application is too wide, or the options are past [`limits::OPTIONS`](crate::limits::OPTIONS).
pub fn site_options(problem: &Problem) -> Result<SiteOptions, Error> {
    if problem.max_cuts().is_some() {
        let dense =
            Dense::new(problem, &Watch::new(&Settings::default()), Threads::ONE).map_err(Halt::into_error)?;
        return Ok(dense.all_options());
    }
    gather_unwatched(problem, Extras { previous: true, ..Extras::NONE })
}

/// The options, however long they take.
pub(crate) fn gather_unwatched(problem: &Problem, extras: Extras) -> Result<SiteOptions, Error> {
    gather(problem, extras, &Watch::new(&Settings::default()), Threads::ONE).map_err(Halt::into_error)
}
