//! What a new plan changes, for whoever must act on it.

use hashbrown::HashMap;

use crate::{Cut, Plan, Previous};

/// What a changed site ran before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Another cut of this application.
    Moved,
    /// A cut with an operator that no longer exists, all of which must stop.
    Replaced,
    /// Nothing: it is new.
    Added,
}

impl ChangeKind {
    /// What follows a count of such sites, for people.
    #[doc(hidden)]
    pub fn remark(self) -> &'static str {
        match self {
            Self::Moved => "",
            Self::Replaced => ", whose old operators no longer all exist: stop those",
            Self::Added => ", new",
        }
    }

    /// Its spelling in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Moved => "moved",
            Self::Replaced => "replaced",
            Self::Added => "added",
        }
    }
}

/// Sites that make the same change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// What they ran before.
    pub kind: ChangeKind,
    /// The operators that they start.
    pub start: Cut,
    /// Those that they stop.
    pub stop: Cut,
    /// Their indices, in ascending order.
    pub sites: Vec<usize>,
}

impl Previous {
    /// What a plan for the same sites changes, in the order of each change's first site. To compare two plans, start
    /// from `Previous::from(&old)`.
    ///
    /// # Panics
    /// The plan is for another number of sites.
    pub fn changes(&self, plan: &Plan) -> Vec<Change> {
        assert_eq!(plan.site_count(), self.group_of.len(), "the plan is for other sites");
        let mut changes: Vec<Change> = Vec::new();
        let mut index_of = HashMap::new();
        for site in 0..plan.site_count() {
            let old = self.cut(site);
            let new = plan.cut(site);
            let kind = match old {
                Some(old) if old == new => continue,
                Some(_) => ChangeKind::Moved,
                None if self.is_move(site, new) => ChangeKind::Replaced,
                None => ChangeKind::Added,
            };
            let index = *index_of.entry((kind, old, new)).or_insert(changes.len());
            if index == changes.len() {
                let nothing = Cut::default();
                let old = old.unwrap_or(&nothing);
                changes.push(Change {
                    kind,
                    start: without(new, old),
                    stop: without(old, new),
                    sites: Vec::new(),
                });
            }
            changes[index].sites.push(site);
        }
        changes
    }
}

fn without(cut: &Cut, other: &Cut) -> Cut {
    cut.operators().filter(|&operator| !other.contains(operator)).collect()
}
