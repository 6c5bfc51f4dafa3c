//! What a fleet runs now, as the starting point for replanning.

use super::{Cut, Plan};

/// What a group of sites ran before.
#[derive(Clone, Debug)]
pub(crate) enum Was {
    /// They have just joined, so no cut counts as a move.
    Absent,
    /// Their cut names an operator that is gone, so every cut counts as a move.
    Obsolete,
    Running(Cut),
}

impl Was {
    pub fn cut(&self) -> Option<&Cut> {
        if let Self::Running(cut) = self { Some(cut) } else { None }
    }
}

/// The cuts that a problem's sites run now. See [`Problem::with_previous`](crate::Problem::with_previous).
#[derive(Clone, Debug)]
pub struct Previous {
    pub(crate) groups: Vec<Was>,
    pub(crate) group_of: Vec<u32>,
}

impl Previous {
    /// A fleet of that many sites, all new. A new site is not charged for its first cut.
    pub fn new(sites: usize) -> Self {
        Self { groups: vec![Was::Absent], group_of: vec![0; sites] }
    }

    /// Records that these sites run `cut`, or with `None` a cut that the application no longer has.
    ///
    /// # Panics
    /// A site's index is out of range.
    pub fn set(&mut self, cut: Option<Cut>, sites: impl IntoIterator<Item = usize>) {
        let group = self.groups.len() as u32;
        self.groups.push(cut.map_or(Was::Obsolete, Was::Running));
        sites.into_iter().for_each(|site| self.group_of[site] = group);
    }

    /// What a site runs now, unless it is new or its cut no longer exists.
    pub fn cut(&self, site: usize) -> Option<&Cut> {
        self.was(site).cut()
    }

    /// Whether taking `cut` counts as a move for that site.
    pub fn is_move(&self, site: usize, cut: &Cut) -> bool {
        !matches!(self.was(site), Was::Absent) && self.cut(site) != Some(cut)
    }

    /// What the fleet runs now, if that gives every site a cut.
    pub fn plan(&self) -> Option<Plan> {
        let cuts = self.groups.iter().map(|was| was.cut().cloned().unwrap_or_default()).collect();
        let groups = || self.group_of.iter().map(|&group| group as usize);
        let is_whole = groups().all(|group| self.groups[group].cut().is_some());
        is_whole.then(|| Plan::new(cuts, groups()).ok())?
    }

    fn was(&self, site: usize) -> &Was {
        &self.groups[self.group_of[site] as usize]
    }
}

impl From<Plan> for Previous {
    fn from(plan: Plan) -> Self {
        Self::from(&plan)
    }
}

impl From<&Plan> for Previous {
    fn from(plan: &Plan) -> Self {
        let mut previous = Self::new(plan.site_count());
        for placement in plan.placements() {
            previous.set(Some(placement.cut.clone()), placement.sites);
        }
        previous
    }
}
