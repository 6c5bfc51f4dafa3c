//! What the algorithms ask of the sites, whether they share a frontier or each has its own options.

use super::soo::BackwardMoves;
use crate::knapsack::Classes;
use crate::options::OptionClasses;
use crate::scan::SiteClasses;

/// A class for each site, and an item for each cut.
pub(super) trait Fleet: Classes + BackwardMoves {
    /// The same sites with no previous plan, for the algorithms that take no notice of one.
    fn afresh(&self) -> Self;

    /// Whether a site can take its previous cut or the smallest one.
    fn fits(&self, site: usize, cut: u32) -> bool;

    /// False only if no step from a cut toward more traffic is within `slack`.
    fn has_room(&self, site: usize, cut: u32, slack: f64) -> bool;
}

impl Fleet for SiteClasses<'_> {
    fn afresh(&self) -> Self {
        self.afresh()
    }

    fn fits(&self, site: usize, cut: u32) -> bool {
        self.fits(site, cut)
    }

    #[inline]
    fn has_room(&self, site: usize, cut: u32, slack: f64) -> bool {
        let traffic = &self.priced.table.traffic;
        let step_fits = |next: usize| self.rate[site] * (traffic[next] - traffic[cut as usize]) <= slack;
        // A previous cut can lie anywhere between two on the frontier.
        self.previous(site).is_some() || (cut as usize).checked_sub(1).is_some_and(step_fits)
    }
}

impl Fleet for OptionClasses<'_> {
    fn afresh(&self) -> Self {
        self.afresh()
    }

    fn fits(&self, site: usize, cut: u32) -> bool {
        self.offers(site, cut)
    }

    fn has_room(&self, _: usize, _: u32, _: f64) -> bool {
        true
    }
}
