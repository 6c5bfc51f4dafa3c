//! Fixes each unit that may not move to the site or to the cloud.

use fogcut_formats::{Error, RunsOn};
use fogcut_words::quoted;

use super::{Parts, Standing, Survey};
use crate::behaviour::Hold;
use crate::flow::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Site,
    Cloud,
}

/// Why a unit cannot move. Each cause names the node that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// That member has a hold.
    Held(usize),
    /// The user said where that member's state is.
    Asked(usize),
    /// That member reads `msg.fogcut_site`.
    ReadsSite(usize),
    /// It is upstream of that node at the site, or downstream of it in the cloud.
    Follows(usize),
    /// It is an input of a central flow, which each site can run for its own devices.
    Copied,
    /// It gives the stream's results to a service.
    Result,
    /// No site's stream passes through it to a result.
    Aside,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fixed {
    pub side: Side,
    pub cause: Cause,
}

impl Survey {
    pub(super) fn fix_sides(&mut self, asked: &[Option<Side>]) -> Result<(), Error> {
        let is_fed = self.flow.downstream(self.wires().map(|(_, to)| to));
        let own_side = |members: &Vec<usize>| match members[..] {
            [input] if !is_fed[input] && self.can_be_copied(input) => {
                Ok(Some(Fixed { side: Side::Site, cause: Cause::Copied }))
            }
            _ => self.own_side(members, asked),
        };
        self.fixed = self.units.members.iter().map(own_side).collect::<Result<_, _>>()?;
        self.spread()?;
        self.parts = Parts::new(self);
        self.fix_loose_ends();
        self.spread()
    }

    /// Whether it is an input of a central flow that a site can run too, for the devices that are pointed at it.
    fn can_be_copied(&self, node: usize) -> bool {
        let entry = &self.flow.nodes[node];
        let listens = match self.flow.kind(node) {
            "mqtt in" => !text(entry, "topic").is_empty() && entry["inputs"] != 1,
            "udp in" => true,
            "tcp in" | "websocket in" => !matches!(text(entry, "server"), "" | "client"),
            _ => false,
        };
        let is_central = self.home == RunsOn::Central && self.standings[node] == Standing::Placed;
        is_central && listens && self.hold(node) != Some(&Hold::Asked) && self.readers(node).next().is_some()
    }

    /// Where a unit's own members need it to be.
    fn own_side(&self, members: &[usize], asked: &[Option<Side>]) -> Result<Option<Fixed>, Error> {
        if self.standings[members[0]] != Standing::Placed {
            return Ok(None);
        }
        let mut needs = Vec::new();
        for &node in members {
            needs.extend(asked[node].map(|side| Fixed { side, cause: Cause::Asked(node) }));
        }
        // What the user says of one member's state goes for the unit's.
        let counts = |hold: &&Hold| needs.is_empty() || !hold.is_state();
        let held = members.iter().filter_map(|&node| Some((self.hold(node).filter(counts)?, node))).min();
        needs.extend(held.map(|(_, node)| Fixed { side: self.home_side(), cause: Cause::Held(node) }));
        let reader = members.iter().find(|&&node| self.behaviours[node].reads_site);
        needs.extend(reader.map(|&node| Fixed { side: Side::Cloud, cause: Cause::ReadsSite(node) }));

        let [at_site, in_cloud] =
            [Side::Site, Side::Cloud].map(|side| needs.iter().copied().find(|need| need.side == side));
        match at_site.zip(in_cloud) {
            Some((at_site, in_cloud)) => Err(self.conflict(members[0], at_site, members[0], in_cloud)),
            None => Ok(at_site.or(in_cloud)),
        }
    }

    /// Fixes all that reads the cloud to the cloud, and all that feeds the site to the site.
    fn spread(&mut self) -> Result<(), Error> {
        let mut wires: Vec<(usize, usize)> = self.wires().collect();
        wires.sort_by_key(|&(from, _)| self.units.of[from]);
        for &(from, to) in &wires {
            self.pass_on(Side::Cloud, from, to)?;
        }
        for &(from, to) in wires.iter().rev() {
            self.pass_on(Side::Site, to, from)?;
        }
        Ok(())
    }

    fn pass_on(&mut self, side: Side, giver: usize, taker: usize) -> Result<(), Error> {
        let Some(given) = self.fixed[self.units.of[giver]].filter(|fixed| fixed.side == side) else {
            return Ok(());
        };
        let cause = Cause::Follows(given.cause.node().unwrap_or(giver));
        let taken = *self.fixed[self.units.of[taker]].get_or_insert(Fixed { side, cause });
        match side {
            _ if taken.side == side => Ok(()),
            Side::Cloud => Err(self.conflict(taker, taken, giver, given)),
            Side::Site => Err(self.conflict(giver, given, taker, taken)),
        }
    }

    /// A plan places only what is between a source and a sink.
    fn fix_loose_ends(&mut self) {
        let mut has_free_input = vec![false; self.fixed.len()];
        let mut has_reader = vec![false; self.fixed.len()];
        for (from, to) in self.wires().filter(|&(from, to)| self.units.of[from] != self.units.of[to]) {
            has_free_input[self.units.of[to]] |= self.side(from) != Some(Side::Site);
            has_reader[self.units.of[from]] = true;
        }
        for node in self.placed().collect::<Vec<_>>() {
            let unit = self.units.of[node];
            let is_on_stream = self.parts.of[node].is_some();
            if self.fixed[unit].is_some() || (is_on_stream && has_reader[unit]) {
                continue;
            }
            // A log is worth sending to the cloud only along with some work.
            let is_result = |&member: &usize| {
                self.behaviours[member].is_output || (self.behaviours[member].logs && has_free_input[unit])
            };
            self.fixed[unit] = Some(match is_on_stream && self.unit(node).iter().any(is_result) {
                true => Fixed { side: Side::Cloud, cause: Cause::Result },
                false => Fixed { side: self.home_side(), cause: Cause::Aside },
            });
        }
    }

    fn conflict(&self, site_node: usize, at_site: Fixed, cloud_node: usize, in_cloud: Fixed) -> Error {
        let describe = |node: usize, fixed: Fixed| {
            let root = fixed.cause.node().unwrap_or(node);
            let is_own = !matches!(fixed.cause, Cause::Follows(_));
            let why = if is_own { self.explain(root, fixed) } else { self.reason(root) };
            (quoted(&self.flow.label(root)), why)
        };
        let ((site, why_site), (cloud, why_cloud)) =
            (describe(site_node, at_site), describe(cloud_node, in_cloud));
        self.flow.error(format!(
            "{site} must be at the site ({why_site}), and depends on {cloud}, which must be in the cloud ({why_cloud}). \
             Data cannot come back from the cloud; if one of them can run anywhere, name it with --portable"
        ))
    }
}

impl Cause {
    pub fn node(self) -> Option<usize> {
        match self {
            Self::Held(node) | Self::Asked(node) | Self::ReadsSite(node) | Self::Follows(node) => Some(node),
            Self::Copied | Self::Result | Self::Aside => None,
        }
    }
}
