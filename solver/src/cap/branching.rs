//! Branch and bound on which cuts are open.
//!
//! Let each site *offer* any amount, and let a cut's *gain* be the sum of the offers above its values. Then no set's total
//! value is below the sum of the offers less its cuts' gains. The bound for a node takes the open cuts and the free ones
//! that gain most, and subgradient steps move the offers to raise it.
//!
//! That bound is no better than the linear relaxation's, which is weak for few sites or many full regions. Where the
//! difference could decide a node, its problem with no cap is solved exactly, and it branches on a cut of that plan.

use super::record::{Links, Record};
use super::sets::{Aim, Sets};
use super::values::{SUM_ERROR, Values, lower, sum};
use crate::Stop;
use crate::regions::LinkPrices;

/// The subgradient steps at the root, and at any other node, which starts from its parent's offers.
const STEPS_AT_THE_ROOT: usize = 80;
const STEPS_AT_A_NODE: usize = 12;
/// The steps are halved after so many that do not raise the bound.
const PATIENCE: usize = 4;
/// The other prices that a set is tested at before it is solved.
const RECENT_PRICES: usize = 6;

pub(super) fn search(sets: &mut Sets, values: Values) -> Result<(), Stop> {
    // A site's offer moves in proportion to how much its values differ.
    let mut typical = vec![0.0; values.least.len()];
    for column in &values.columns {
        let fitting = column.iter().zip(&values.least).zip(&values.highest);
        let spreads =
            fitting.map(|((&value, least), &highest)| if value < highest { value - least } else { 0.0 });
        typical
            .iter_mut()
            .zip(spreads)
            .for_each(|(typical, spread)| *typical += spread / values.columns.len() as f64);
    }
    let mean = sum(&typical) / typical.len() as f64;
    let scales = typical.into_iter().map(|own| if mean > 0.0 { 0.5 + own / mean } else { 1.0 }).collect();
    let root = Node {
        open: Vec::new(),
        free: (0..values.columns.len()).collect(),
        offers: values.least.clone(),
        used: Vec::new(),
        branch: Record::ROOT,
    };
    let links = sets.links_at(&values.prices);
    sets.record = Record::new(sets.watch.settings.certify, &links);
    let mut branching = Branching { sets, values, links, scales, recent: Vec::new() };
    let mut pending = vec![root];
    let mut is_root = true;
    while let Some(node) = pending.pop().filter(|_| !branching.sets.is_done()) {
        branching.sets.watch.check()?;
        branching.sets.statistics.nodes += 1;
        pending.extend(branching.split(node, std::mem::take(&mut is_root))?.into_iter().flatten());
    }
    if !sets.is_done() {
        sets.finish();
    }
    Ok(())
}

/// The sets that have all the `open` cuts, and others only from the `free` ones.
#[derive(Clone)]
struct Node {
    open: Vec<usize>,
    free: Vec<usize>,
    offers: Vec<f64>,
    /// The cuts of the best plan with no cap, at the nearest node above where that was searched for.
    used: Vec<usize>,
    /// Its place in the record.
    branch: u32,
}

/// A bound, with the free cuts' gains behind it, the greatest first.
struct Bound {
    value: f64,
    gains: Vec<(usize, f64)>,
}

struct Branching<'s, 'a> {
    sets: &'s mut Sets<'a>,
    values: Values,
    /// Their prices, as a proof.
    links: Links,
    /// How far each site's offer moves, beside the others'.
    scales: Vec<f64>,
    /// Prices that have ruled a set out, each with its price at every site and as a proof. The latest to do so is first.
    recent: Vec<(LinkPrices, Vec<f64>, Links)>,
}

impl Branching<'_, '_> {
    /// Settles a node, or gives its two halves, of which the last is the more hopeful.
    fn split(&mut self, mut node: Node, is_root: bool) -> Result<Option<[Node; 2]>, Stop> {
        let places = self.sets.cap - node.open.len();
        let allowed = |node: &Node| [&node.open[..], &node.free].concat();
        if node.free.len() <= places {
            let links = self.try_set(&allowed(&node));
            self.sets.record.close(node.branch, &links);
            return Ok(None);
        }
        if places == 1 {
            return self.try_each_last_cut(&node).map(|()| None);
        }
        let bound = self.ascend(&mut node, if is_root { STEPS_AT_THE_ROOT } else { STEPS_AT_A_NODE });
        self.sets.record.offers(node.branch, &node.offers);
        if is_root {
            self.sets.raise_bound(bound.value, None);
        }
        if self.sets.rules_out(bound.value) {
            return Ok(None);
        }
        // A cut that is not among those that gain most would take the place of the last of them.
        let last_gain = bound.gains[places - 1].1;
        let hopeful = bound.gains.iter().filter(|&&(_, gain)| {
            gain >= last_gain || !self.sets.rules_out(bound.value + (last_gain - gain))
        });
        node.free = hopeful.map(|&(cut, _)| cut).collect();
        let allowed = allowed(&node);
        let is_worth_solving = self.sets.aim == Aim::AnyPlan
            || !self.sets.has_plan()
            || self.sets.is_within_the_integrality_gap(bound.value);
        let has_the_same_plan = !node.used.is_empty() && node.used.iter().all(|cut| allowed.contains(cut));
        if is_worth_solving && !has_the_same_plan {
            let trial = self.sets.try_among(&allowed);
            if trial.is_settled {
                self.sets.record.close(node.branch, &trial.links);
                return Ok(None);
            }
            node.used = trial.used;
        }
        // Closing a cut that the best plan does not use would leave that plan the best.
        let first_used = node.free.iter().position(|cut| node.used.contains(cut));
        let cut = node.free.remove(first_used.unwrap_or(0));
        let mut with_it = node.clone();
        with_it.open.push(cut);
        [node.branch, with_it.branch] = self.sets.record.split(node.branch, cut);
        Ok(Some([node, with_it]))
    }

    /// With one place left, each set's value is known exactly.
    fn try_each_last_cut(&mut self, node: &Node) -> Result<(), Stop> {
        let paid = self.values.best_of(node.open.iter().copied());
        let bound = |&cut: &usize| {
            (
                cut,
                self.values
                    .prices
                    .bound(self.sets.problem, self.values.total_with(cut, &paid) * (1.0 - SUM_ERROR)),
            )
        };
        let mut bounds: Vec<(usize, f64)> = node.free.iter().map(bound).collect();
        bounds.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut rest = node.branch;
        for (tried, &(cut, bound)) in bounds.iter().enumerate() {
            if self.sets.is_done() {
                break;
            }
            let mut links = self.links.clone();
            if !self.sets.rules_out(bound) {
                self.sets.watch.check()?;
                links = self.try_set(&[&node.open[..], &[cut]].concat());
            }
            let mut branch = rest;
            if tried + 1 < bounds.len() {
                [rest, branch] = self.sets.record.split(rest, cut);
            }
            self.sets.record.close(branch, &links);
        }
        Ok(())
    }

    /// A set's own prices can be far from those of the search, so it is first tested at some others. It gives the
    /// proof that settled the set.
    fn try_set(&mut self, set: &[usize]) -> Links {
        let columns = &self.sets.dense.columns;
        let mut best = vec![f64::INFINITY; self.scales.len()];
        set.iter().for_each(|&cut| lower(&mut best, &columns[cut].traffic));
        if sum(&best) * (1.0 - SUM_ERROR) > self.sets.problem.usable_budget() {
            return Links::default();
        }
        for index in 0..self.recent.len() {
            let (prices, at_sites, _) = &self.recent[index];
            best.fill(f64::INFINITY);
            for column in set.iter().map(|&cut| &columns[cut]) {
                for (((best, cost), traffic), price) in
                    best.iter_mut().zip(&column.cost).zip(&column.traffic).zip(at_sites)
                {
                    *best = best.min(cost + price * traffic);
                }
            }
            if self.sets.rules_out(prices.bound(self.sets.problem, sum(&best) * (1.0 - SUM_ERROR))) {
                self.recent[..=index].rotate_right(1);
                return self.recent[0].2.clone();
            }
        }
        let trial = self.sets.try_among(set);
        if let Some(prices) = trial.prices {
            let at_sites = prices.at_each_site(self.sets.problem);
            let links = self.sets.links_at(&prices);
            self.recent.insert(0, (prices, at_sites, links));
            self.recent.truncate(RECENT_PRICES);
        }
        trial.links
    }

    /// The best bound that some steps reach. The node is left with the offers behind it.
    fn ascend(&self, node: &mut Node, steps: usize) -> Bound {
        let places = self.sets.cap - node.open.len();
        // No site offers more than an open cut's value, so those cuts gain nothing.
        let most = self.values.best_of(node.open.iter().copied());
        lower(&mut node.offers, &most);
        let mut offers = node.offers.clone();
        let mut direction = vec![0.0; offers.len()];
        let mut best = self.bound(&node.free, places, &offers);
        let mut chosen: Vec<usize> = best.gains[..places].iter().map(|gain| gain.0).collect();
        let mut value = best.value;
        let mut length = 1.5;
        let mut failures = 0;
        for _ in 0..steps {
            let shortfall = self.sets.cutoff() - value;
            if best.value >= self.sets.cutoff() {
                break;
            }
            // A site that no chosen cut serves raises its offer, and one that several serve lowers it.
            direction.iter_mut().for_each(|slope| *slope = 0.5 * *slope + 1.0);
            for &cut in &chosen {
                let pairs = self.values.columns[cut].iter().zip(&offers);
                direction
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(slope, (value, offer))| *slope -= f64::from(value < offer));
            }
            for ((slope, offer), most) in direction.iter_mut().zip(&offers).zip(&most) {
                *slope = if offer >= most { slope.min(0.0) } else { *slope };
            }
            let steepness: f64 =
                direction.iter().zip(&self.scales).map(|(slope, scale)| slope * slope * scale).sum();
            if steepness == 0.0 {
                break;
            }
            let step = length * shortfall / steepness;
            for (site, offer) in offers.iter_mut().enumerate() {
                *offer = (*offer + step * self.scales[site] * direction[site])
                    .min(most[site])
                    .max(self.values.least[site]);
            }
            let bound = self.bound(&node.free, places, &offers);
            chosen = bound.gains[..places].iter().map(|gain| gain.0).collect();
            value = bound.value;
            if bound.value > best.value {
                best = bound;
                node.offers.clone_from(&offers);
                failures = 0;
            } else {
                failures += 1;
                length /= if failures % PATIENCE == 0 { 2.0 } else { 1.0 };
            }
        }
        best
    }

    fn bound(&self, free: &[usize], places: usize, offers: &[f64]) -> Bound {
        let mut gains: Vec<(usize, f64)> =
            free.iter().map(|&cut| (cut, self.values.gain(cut, offers))).collect();
        gains.sort_by(|a, b| b.1.total_cmp(&a.1));
        let gained: f64 = gains[..places].iter().map(|gain| gain.1).sum();
        let offered = sum(offers);
        let error = SUM_ERROR * (offered + gained) * (places + 1) as f64;
        Bound {
            value: self.values.prices.bound(self.sets.problem, (offered - gained - error).max(0.0)),
            gains,
        }
    }
}
