//! Scores plans that take one option at each site, as quickly as a search over many of them needs.

use super::SiteOptions;
use crate::limits::usable_part;
use crate::sum::Sum;
use crate::{Error, Plan, Problem, Subject, check};

/// The options' traffic and the checker's are rounded differently. This near a link's limit, the checker decides.
const TOO_NEAR: f64 = 1e-13;

/// What [`SiteOptions::score`] finds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// What the problem minimises, with the cost of any moves.
    pub objective_value: f64,
    /// The bytes a second that all sites send.
    pub traffic: f64,
    /// The bytes a second by which the budget and the regions are exceeded, added up. It is 0 for a valid plan.
    pub excess: f64,
    /// How many different cuts the sites run.
    pub distinct_cuts: usize,
    /// Whether the plan keeps every limit, as [`check`] would find.
    pub is_valid: bool,
}

impl SiteOptions {
    /// Scores the plan in which each site in turn takes the option at that place among [its own](Self::at).
    ///
    /// ```
    /// use fogcut_solver::{Application, Objective, Operator, Problem, Sink, Site, Sites, Source, site_options};
    ///
    /// let filter = Operator::new("filter", ["camera"]).selectivity(0.25).cost(1.0);
    /// let application = Application::new([Source::new("camera")], [filter], [Sink::new("out", ["filter"])])?;
    /// let sites = Sites::from_list(["gate", "shed"].map(|name| Site::new(name, 8.0).capacity(16.0)))?;
    /// let problem = Problem::builder(application, sites).objective(Objective::Compute).bandwidth(10.0).build()?;
    /// let options = site_options(&problem)?;
    ///
    /// assert!(!options.score(&problem, &[0, 0])?.is_valid);
    /// assert_eq!(options.score(&problem, &[0, 1])?.objective_value, 0.25);
    /// # Ok::<(), fogcut_solver::Error>(())
    /// ```
    ///
    /// # Errors
    /// The picks or the problem are for another number of sites, or a site has no option at its pick.
    pub fn score(&self, problem: &Problem, picks: &[usize]) -> Result<Score, Error> {
        self.require_sites(problem.sites().len())?;
        self.require_sites(picks.len())?;
        let mut objective = Sum::default();
        let mut traffic = Sum::default();
        let mut region_traffic = vec![Sum::default(); problem.regions().len()];
        let mut is_used = vec![false; self.cuts().len()];
        for (site, &pick) in picks.iter().enumerate() {
            let entry = *self.entries(site).get(pick).ok_or_else(|| self.no_such_option(site, pick))?;
            objective.add(entry.cost + self.stay(site).charge_for(entry.cut));
            traffic.add(entry.traffic);
            is_used[entry.cut as usize] = true;
            if !region_traffic.is_empty() {
                problem.regions_of(site).for_each(|region| region_traffic[region].add(entry.traffic));
            }
        }

        let regions = problem.regions().iter().map(|region| region.bandwidth).zip(region_traffic);
        let mut excess = 0.0;
        let mut is_too_near = false;
        for (bandwidth, used) in
            problem.bandwidth().map(|budget| (budget, traffic)).into_iter().chain(regions)
        {
            let over = used.value() - bandwidth * usable_part(problem.headroom());
            excess += over.max(0.0);
            is_too_near |= over.abs() <= TOO_NEAR * bandwidth;
        }
        let distinct_cuts = is_used.into_iter().filter(|&is_used| is_used).count();
        let is_valid = if is_too_near {
            check(problem, &self.picked(picks)?)?.violations.is_empty()
        } else {
            excess == 0.0 && problem.max_cuts().is_none_or(|cap| distinct_cuts <= cap)
        };
        let excess = if is_valid { 0.0 } else { excess };
        Ok(Score {
            objective_value: objective.value(),
            traffic: traffic.value(),
            excess,
            distinct_cuts,
            is_valid,
        })
    }

    /// The plan in which each site in turn takes the option at that place among [its own](Self::at).
    ///
    /// # Errors
    /// As for [`score`](Self::score).
    pub fn picked(&self, picks: &[usize]) -> Result<Plan, Error> {
        self.require_sites(picks.len())?;
        let cut_of = |(site, &pick): (usize, &usize)| {
            self.entries(site).get(pick).map(|entry| entry.cut).ok_or_else(|| self.no_such_option(site, pick))
        };
        Ok(self.plan(picks.iter().enumerate().map(cut_of).collect::<Result<_, _>>()?))
    }

    fn require_sites(&self, count: usize) -> Result<(), Error> {
        if count == self.site_count() {
            return Ok(());
        }
        Err(Error::invalid(format!("the options are for {} sites, and not {count}", self.site_count())))
    }

    #[cold]
    fn no_such_option(&self, site: usize, pick: usize) -> Error {
        let count = self.entries(site).len();
        Error::about(Subject::Site(site), format!("site {site} takes option {pick}, but has only {count}"))
    }
}
