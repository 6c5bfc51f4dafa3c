//! The built-in algorithms. Each takes the sites as knapsack classes and gives a cut for each.

mod baseline;
mod exact;
mod fleet;
mod greedy;
mod rcs;
mod soo;
mod soo_knapsack;

use fleet::Fleet;

use crate::cuts::{Halt, KeptTable};
use crate::options::{Extras, OptionClasses, SiteOptions, gather};
use crate::scan::{PricedCuts, SiteClasses};
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Error, Plan, Problem, Proposal, Settings, Statistics, Stop, cap, regions};

/// A built-in algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// A plan proven to be within [`Settings::gap`] of the optimum.
    #[default]
    Exact,
    /// The smallest legal cut everywhere.
    Cloud,
    /// Each site's fitting cut of least traffic. It finds a plan if there is one.
    MinCut,
    /// The heuristic of Ntumba, Georgantas and Christophides (2021). Optimal when the budget does not bind.
    Soo,
    /// Moves in order of RU saved for each byte. At most one move's saving above the LP bound.
    SooKnapsack,
    /// That paper's stateful baseline, reconstructed. It starts from [`Problem::previous`].
    Rcs,
}

impl Algorithm {
    /// Every built-in algorithm.
    pub const ALL: &[Self] =
        &[Self::Exact, Self::Cloud, Self::MinCut, Self::Soo, Self::SooKnapsack, Self::Rcs];

    /// Its spelling in flags and plan files.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Whether a move cost changes its plan.
    pub fn weighs_moves(self) -> bool {
        self.entry().previous == PreviousPlan::Weighed
    }

    /// Whether it carries on from its previous plan, even where moves are free.
    pub fn is_stateful(self) -> bool {
        self.entry().previous == PreviousPlan::Continued
    }

    fn entry(self) -> Entry {
        let entry = |name, previous| Entry { name, previous };
        match self {
            Self::Exact => entry("exact", PreviousPlan::Weighed),
            Self::Cloud => entry("cloud", PreviousPlan::Ignored),
            Self::MinCut => entry("min-cut", PreviousPlan::Ignored),
            Self::Soo => entry("soo", PreviousPlan::Ignored),
            Self::SooKnapsack => entry("soo-knapsack", PreviousPlan::Weighed),
            Self::Rcs => entry("rcs", PreviousPlan::Continued),
        }
    }

    fn run(self, task: Task<impl Fleet>) -> Option<Answer> {
        match self {
            Self::Exact => exact::run(task),
            Self::Cloud => baseline::cloud(task),
            Self::MinCut => baseline::min_cut(task),
            Self::Soo => soo::run(task),
            Self::SooKnapsack => soo_knapsack::run(task),
            Self::Rcs => rcs::run(task),
        }
    }

    /// Whether it proves a lower bound, and so can write a certificate, and weighs regions and a cap.
    #[doc(hidden)]
    pub fn gives_a_bound(self) -> bool {
        match self {
            Self::Exact | Self::SooKnapsack => true,
            Self::Cloud | Self::MinCut | Self::Soo | Self::Rcs => false,
        }
    }

    /// Refuses a problem with a limit that it knows nothing of.
    fn require_able(self, problem: &Problem) -> Result<(), Error> {
        let is_able = match self {
            Self::Exact | Self::SooKnapsack | Self::Cloud | Self::MinCut => true,
            Self::Soo | Self::Rcs => false,
        };
        if is_able || (problem.regions().is_empty() && problem.max_cuts().is_none()) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "`{}` cannot plan for regions or a cap; `exact` and `soo-knapsack` can",
            self.name()
        )))
    }

    /// The cuts that it may take even where another beats them.
    pub(crate) fn extras(self) -> Extras {
        Extras {
            previous: self.entry().previous != PreviousPlan::Ignored,
            cloud: matches!(self, Self::Cloud | Self::Rcs),
            offers_nothing_else: self == Self::Cloud,
        }
    }
}

struct Entry {
    name: &'static str,
    previous: PreviousPlan,
}

/// What an algorithm makes of [`Problem::previous`].
#[derive(PartialEq)]
enum PreviousPlan {
    Ignored,
    Weighed,
    Continued,
}

/// What an algorithm is given.
struct Task<'a, F> {
    problem: &'a Problem,
    sites: F,
    /// The item that is the smallest legal cut.
    cloud: u32,
    watch: &'a Watch<'a>,
    threads: Threads,
}

/// A cut for each site, which fits the site but may be over the budget.
struct Answer {
    cuts: Vec<u32>,
    bound: Option<f64>,
    price: Option<f64>,
    stopped: Option<Stop>,
    statistics: Option<Statistics>,
    /// What proves the bound, if the price does not.
    hints: Option<fogcut_certificate::Knapsack>,
}

impl From<Vec<u32>> for Answer {
    fn from(cuts: Vec<u32>) -> Self {
        Self { cuts, bound: None, price: None, stopped: None, statistics: None, hints: None }
    }
}

impl Answer {
    fn proposal(self, plan: impl FnOnce(Vec<u32>) -> Plan) -> Proposal {
        let Self { cuts, bound, price, stopped, statistics, hints } = self;
        Proposal {
            plan: Some(plan(cuts)),
            lower_bound: bound,
            price,
            stopped,
            statistics,
            proof: Some(crate::certificate::for_one_link(price.unwrap_or(0.0), hints)),
            ..Proposal::nothing()
        }
    }
}

pub(crate) fn propose(
    problem: &Problem,
    settings: &Settings,
    kept: &mut KeptTable,
) -> Result<Proposal, Error> {
    settings.algorithm.require_able(problem)?;
    let watch = Watch::new(settings);
    let proposal = Threads::scope(settings, problem.sites().len(), |threads| {
        if problem.is_plain() {
            return on_the_frontier(problem, kept, &watch, threads);
        }
        if let Some(cap) = problem.max_cuts().filter(|_| settings.algorithm.gives_a_bound()) {
            return cap::propose(problem, cap, settings.algorithm == Algorithm::Exact, &watch, threads);
        }
        let options = gather(problem, settings.algorithm.extras(), &watch, threads)?;
        Ok(on_own_options(settings.algorithm, problem, &options, &watch, threads))
    })?;
    match proposal {
        Ok(proposal) => Ok(proposal),
        Err(Halt::Stopped(stop)) => Ok(Proposal::nothing().stopped(stop)),
        Err(Halt::Failed(error)) => Err(error),
    }
}

fn on_the_frontier(
    problem: &Problem,
    kept: &mut KeptTable,
    watch: &Watch,
    threads: Threads,
) -> Result<Proposal, Halt> {
    let mut priced = PricedCuts::new(problem, kept.take(problem, watch)?);
    let cloud = priced.table.include(problem, problem.application().smallest_cut());
    let sites = SiteClasses::new(problem, &priced);
    let answer = watch.settings.algorithm.run(Task { problem, sites, cloud, watch, threads });
    let proposal =
        answer.map_or_else(Proposal::nothing, |answer| answer.proposal(|cuts| priced.table.plan(cuts)));
    kept.keep(priced.table);
    Ok(proposal)
}

/// Runs an algorithm on options that have its [extras](Algorithm::extras).
pub(crate) fn on_own_options(
    algorithm: Algorithm,
    problem: &Problem,
    options: &SiteOptions,
    watch: &Watch,
    threads: Threads,
) -> Proposal {
    if !problem.regions().is_empty() && algorithm.gives_a_bound() {
        return regions::propose(problem, options, algorithm == Algorithm::Exact, watch, threads);
    }
    let sites = OptionClasses::new(problem, options);
    let answer = algorithm.run(Task { problem, sites, cloud: SiteOptions::CLOUD, watch, threads });
    answer.map_or_else(Proposal::nothing, |answer| answer.proposal(|cuts| options.plan(cuts)))
}
