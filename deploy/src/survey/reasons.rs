//! Where each node runs, and why, in words.

use fogcut_formats::RunsOn;
use fogcut_words::quoted;

use super::sides::{Cause, Fixed};
use super::{Side, Standing, Survey};

/// Where a node runs, and why.
pub struct Whereabouts {
    /// The node's name and id.
    pub node: String,
    /// Such as `site`, `cloud` or `either`.
    pub place: String,
    /// `each site's` or `the fleet's`, or nothing for a node that is not known to keep state.
    pub state: &'static str,
    /// The reason for the place.
    pub why: String,
}

impl Side {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Site => "site",
            Self::Cloud => "cloud",
        }
    }
}

impl Survey {
    /// A sentence on where the flow runs today.
    pub fn home_in_words(&self) -> String {
        let (place, other) = match self.home {
            RunsOn::Gateways => ("on each gateway", RunsOn::Central),
            RunsOn::Central => ("centrally", RunsOn::Gateways),
        };
        match &self.evidence {
            Some(evidence) => format!(
                "The flow seems to run {place} today, since {evidence}. If it does not, add --runs-on {}.",
                other.name()
            ),
            None => format!("The flow runs {place} today."),
        }
    }

    /// Whether some node could run elsewhere than it does today.
    pub fn has_something_to_move(&self) -> bool {
        self.placed().any(|node| self.side(node) != Some(self.home_side()) && !self.is_copied(node))
    }

    /// Whether it is an input of a central flow, which each site runs too.
    pub(crate) fn is_copied(&self, node: usize) -> bool {
        self.fixed[self.units.of[node]].is_some_and(|fixed| fixed.cause == Cause::Copied)
    }

    /// Where each working node may run, before any plan.
    pub fn whereabouts(&self) -> Vec<Whereabouts> {
        self.whereabouts_under(|node| {
            let side = self.side(node);
            (side.map_or("either", Side::name).into(), side)
        })
    }

    /// The same under a plan, which gives each placed node's place in words, and its side if it has just one.
    pub(crate) fn whereabouts_under(
        &self,
        place: impl Fn(usize) -> (String, Option<Side>),
    ) -> Vec<Whereabouts> {
        let of_node = |&node: &usize| {
            let (place, side) = match self.standings[node] {
                Standing::Idle => (self.home_side().name().into(), None),
                Standing::Rider => ("any".into(), None),
                Standing::Placed => place(node),
            };
            let state = match side.filter(|_| self.has_state(node)) {
                Some(Side::Site) => "each site's",
                Some(Side::Cloud) => "the fleet's",
                None => "",
            };
            let is_overruled = self.side(node).is_some_and(|fixed| Some(fixed) != side);
            let why = self.reason(node);
            let why = if is_overruled { format!("the plan says so, though {why}") } else { why };
            Whereabouts { node: self.flow.label(node), place, state, why }
        };
        self.flow.working.iter().map(of_node).collect()
    }

    /// Why a node is where it is.
    pub(crate) fn reason(&self, node: usize) -> String {
        match (self.standings[node], self.fixed[self.units.of[node]]) {
            (Standing::Idle, _) => "no message reaches it".into(),
            (Standing::Rider, _) => "it leads to no result, so it runs wherever its messages are".into(),
            (Standing::Placed, Some(fixed)) => self.explain(node, fixed),
            (Standing::Placed, None) if self.unit(node).len() == 1 => "it does the same on any host".into(),
            (Standing::Placed, None) => {
                let unit = self.parts.of[node].map(|part| self.part_name(part)).unwrap_or_default();
                format!("it moves with all of {}, tied by {}", quoted(&unit), self.tie_in_words(node))
            }
        }
    }

    /// Whether a node is fixed for a cause in itself, and not for the sake of another.
    pub(crate) fn is_fixed_by_itself(&self, node: usize) -> bool {
        let Some(Fixed { side, cause }) = self.fixed[self.units.of[node]] else { return false };
        let is_held = side == self.home_side() && self.hold(node).is_some();
        is_held || cause == Cause::Asked(node) || cause == Cause::ReadsSite(node)
    }

    /// What ties a node into its unit. One that is only wired between tied nodes gets theirs.
    pub(crate) fn tie_in_words(&self, node: usize) -> String {
        let tie = self.ties[node].or_else(|| self.unit(node).iter().find_map(|&member| self.ties[member]));
        tie.map_or("a loop".into(), |tie| tie.to_string())
    }

    pub(super) fn explain(&self, node: usize, Fixed { side, cause }: Fixed) -> String {
        let other = cause.node().map(|other| quoted(&self.flow.label(other))).unwrap_or_default();
        let own_hold = self.hold(node).filter(|_| side == self.home_side());
        match (cause, own_hold, side) {
            (Cause::Asked(asked), _, Side::Site) if asked == node => "it is named by --site-state".into(),
            (Cause::Asked(asked), _, Side::Cloud) if asked == node => "it is named by --fleet-state".into(),
            (Cause::ReadsSite(reader), ..) if reader == node => "it reads msg.fogcut_site".into(),
            (Cause::Copied, ..) => {
                "each site runs a copy for its own devices, and the cloud keeps its own".into()
            }
            (_, Some(hold), _) => format!("it {hold}"),
            (Cause::Held(_) | Cause::Asked(_) | Cause::ReadsSite(_), ..) => {
                format!("it is tied to {other} by {}", self.tie_in_words(node))
            }
            (Cause::Follows(_), _, Side::Site) => format!("it feeds {other}"),
            (Cause::Follows(_), _, Side::Cloud) => format!("it is fed by {other}"),
            (Cause::Result, ..) if self.unit(node).len() > 1 && !self.behaviours[node].is_output => {
                format!("it is tied to an output that any host can run, by {}", self.tie_in_words(node))
            }
            (Cause::Result, ..) => "it gives out results, and can do so from any host".into(),
            (Cause::Aside, ..) => "moving it would gain nothing".into(),
        }
    }
}
