//! The linear relaxation, solved from the leaves up.
//!
//! Each site starts at its lightest option, and can take *steps* along its convex hull, each of which saves some cost
//! for more traffic. A node takes the steepest steps below it until its link is full, and offers only those to its
//! parent. The slope at which it filled is its *own* price. A site pays the highest own price on its way to the top.

use super::LinkPrices;
use super::tree::Tree;
use crate::SiteOption;
use crate::sum::Sum;
use crate::threads::Threads;

/// Steps are added up plainly, so this part of each link is kept free for their rounding.
const ROOM_FOR_ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Step {
    /// The cost that it saves for each byte a second.
    slope: f64,
    traffic: f64,
}

/// What a node asks of its parent's link.
#[derive(Default)]
struct Demand {
    least: Sum,
    steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) struct Prices {
    own: Vec<f64>,
    /// What each node's sites pay.
    paid: Vec<f64>,
}

impl Prices {
    /// The prices when each node offers its parent no more traffic than it `passes`. That is its capacity, or else what
    /// it has been found to send when full.
    pub fn new(tree: &Tree, passes: &[f64], threads: Threads) -> Self {
        let mut own = vec![0.0; tree.capacities.len()];
        let mut demands: Vec<Demand> = own.iter().map(|_| Demand::default()).collect();
        for level in tree.levels.iter().rev() {
            let filled = threads.map_each(level, |&node| {
                let node = node as usize;
                let mut demand = gather(tree, node, &demands);
                let price = demand.cut_to(tree.capacities[node]);
                if passes[node] < tree.capacities[node] {
                    demand.cut_to(passes[node]);
                }
                (price, demand)
            });
            for (&node, (price, demand)) in level.iter().zip(filled) {
                tree.children[node as usize]
                    .iter()
                    .for_each(|&child| demands[child as usize] = Demand::default());
                own[node as usize] = price;
                demands[node as usize] = demand;
            }
        }
        let mut paid = own.clone();
        for node in tree.downward() {
            paid[node] = tree.parent(node).map_or(0.0, |parent| paid[parent]).max(own[node]);
        }
        Self { own, paid }
    }

    /// What a node's sites pay.
    pub fn of(&self, node: usize) -> f64 {
        self.paid[node]
    }

    /// What each region's sites pay beyond its parent's, which is what more of its own bandwidth is worth.
    pub fn beyond_parents(&self, tree: &Tree) -> Vec<f64> {
        (0..tree.top())
            .map(|region| self.paid[region] - tree.parent(region).map_or(0.0, |parent| self.paid[parent]))
            .collect()
    }

    pub fn of_links(&self, tree: &Tree) -> LinkPrices {
        LinkPrices { top: self.of(tree.top()), regions: self.beyond_parents(tree) }
    }

    /// Whether a region is full at its parent's price, by more than the rounding of equal slopes.
    pub fn binds(&self, tree: &Tree, region: usize) -> bool {
        const TIE: f64 = 1e-11;
        tree.parent(region).is_some_and(|parent| self.own[region] > self.paid[parent] * (1.0 + TIE))
    }
}

fn gather(tree: &Tree, node: usize, demands: &[Demand]) -> Demand {
    let mut demand = Demand::default();
    let mut corners = Vec::new();
    for &site in tree.fetched_sites(node) {
        hull(tree, site as usize, &mut corners);
        demand.least.add(corners[0].traffic);
        let step = |pair: &[SiteOption]| Step {
            slope: slope(&pair[0], &pair[1]),
            traffic: pair[1].traffic - pair[0].traffic,
        };
        demand.steps.extend(corners.windows(2).map(step));
    }
    for child in tree.children[node].iter().map(|&child| &demands[child as usize]) {
        demand.least.add_sum(child.least);
        demand.steps.extend(&child.steps);
    }
    demand
}

impl Demand {
    /// Keeps the steepest steps that fit a capacity, with a part of the next, and gives that one's slope.
    fn cut_to(&mut self, capacity: f64) -> f64 {
        let traffic = |steps: &[Step]| steps.iter().map(|step| step.traffic).sum::<f64>();
        let mut room = (capacity * (1.0 - ROOM_FOR_ROUNDING) - self.least.value()).max(0.0);
        if traffic(&self.steps) <= room {
            return 0.0;
        }
        // All steps before `start` fit, and the first that does not is before `end`.
        let mut start = 0;
        let mut end = self.steps.len();
        while end - start > 1 {
            let half = (end - start) / 2;
            let (steeper, ..) = self.steps[start..end]
                .select_nth_unstable_by_key(half, |step| std::cmp::Reverse(step.slope.to_bits()));
            let steeper = traffic(steeper);
            if steeper <= room {
                room -= steeper;
                start += half;
            } else {
                end = start + half;
            }
        }
        self.steps.truncate(start + 1);
        self.steps[start].traffic = room;
        self.steps[start].slope
    }
}

#[inline]
pub(super) fn slope(lighter: &SiteOption, heavier: &SiteOption) -> f64 {
    (lighter.cost - heavier.cost) / (heavier.traffic - lighter.traffic)
}

/// Fills `corners` with the options on a site's lower convex hull, from the lightest to the cheapest.
#[inline]
pub(super) fn hull(tree: &Tree, site: usize, corners: &mut Vec<SiteOption>) {
    corners.clear();
    if let Some(only) = tree.fixed_option(site) {
        corners.push(only);
        return;
    }
    corners.extend(tree.options.at(site).rev());
    // Only a previous cut can be out of order.
    if !corners.is_sorted_by(|a, b| a.traffic < b.traffic) {
        corners.sort_by_key(|option| (option.traffic.to_bits(), option.cost.to_bits()));
    }
    let mut kept = 1;
    for index in 1..corners.len() {
        let next = corners[index];
        if next.cost >= corners[kept - 1].cost {
            continue;
        }
        while kept > 1 && slope(&corners[kept - 2], &corners[kept - 1]) <= slope(&corners[kept - 1], &next) {
            kept -= 1;
        }
        corners[kept] = next;
        kept += 1;
    }
    corners.truncate(kept);
}
