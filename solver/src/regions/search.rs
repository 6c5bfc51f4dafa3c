//! The exact search. Each *round* solves the kept nodes from the leaves up, which gives a true bound and a plan. Between
//! rounds, it does the first of these that applies:
//!
//! 1. It keeps the dissolved regions that the plan overfills, and [repairs](super::repair) the plan.
//! 2. It finds the prices again, with each full region sending only what it was found to, and not its whole bandwidth.
//! 3. It lets each region's points go further above its best, up to where no better plan could use them.

use fogcut_certificate::Link;

use super::SUM_ERROR;
use super::node::{Solved, Terms};
use super::prices::Prices;
use super::repair::repaired;
use super::tree::Tree;
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Settings, Statistics, Stop};

/// The part of the gap that a proof may use, and the part that the nodes' own searches may give away between them.
const ACCEPTED: f64 = 0.99;
const FOR_THE_NODES: f64 = 0.4;
/// Within so many times the gap, new prices are not worth solving every region again.
const NEARLY_PROVEN: f64 = 8.0;
/// The part of the gap that may be left at nodes whose children are given no more points.
const LEFT_OPEN: f64 = 0.6;
/// An allowance starts at this part of what a proof needs, since a better plan soon lowers that. It then grows by a factor.
const FIRST_ALLOWANCE: f64 = 1.0 / 16.0;
const GROWTH: f64 = 4.0;
const ALLOWANCE_MARGIN: f64 = 1.001;
/// The states that a listing may hold at first.
const FIRST_WIDTH: usize = 1 << 12;
/// What a state of a listing takes, with its links and its point.
const BYTES_FOR_A_STATE: usize = 1024;

pub(super) struct Searched {
    pub cuts: Vec<u32>,
    pub bound: f64,
    pub stopped: Option<Stop>,
    pub statistics: Statistics,
    /// What proves the bound, if that was raised and a certificate is wanted.
    pub hints: Option<Vec<Link>>,
}

pub(super) fn search(
    tree: &Tree,
    prices: Prices,
    (cuts, cost): (Vec<u32>, f64),
    bound: f64,
    watch: &Watch,
    threads: Threads,
) -> Searched {
    // A node's figures are not a plan's, so its search tells no listener.
    let quiet = Settings { listener: None, ..watch.settings.clone() };
    let nodes = tree.capacities.len();
    let mut search = Search {
        tree,
        watch,
        quiet: &watch.under(&quiet),
        threads,
        is_kept: (0..nodes).map(|node| node == tree.top() || prices.binds(tree, node)).collect(),
        prices,
        allowances: vec![0.0; nodes],
        width: FIRST_WIDTH,
        solved: (0..nodes).map(|_| None).collect(),
        cost,
        cuts,
        bound,
        hints: None,
    };
    let stopped = search.run().err();
    let statistics = search.solved[tree.top()].as_ref().map(|top| top.statistics).unwrap_or_default();
    Searched { cuts: search.cuts, bound: search.bound, stopped, statistics, hints: search.hints }
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    watch: &'a Watch<'a>,
    quiet: &'a Watch<'a>,
    threads: Threads,
    prices: Prices,
    is_kept: Vec<bool>,
    allowances: Vec<f64>,
    width: usize,
    /// The last round's result for each kept node.
    solved: Vec<Option<Solved>>,
    /// The best plan, and its cost.
    cuts: Vec<u32>,
    cost: f64,
    bound: f64,
    hints: Option<Vec<Link>>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        if self.settle()? || (!self.is_within(NEARLY_PROVEN) && self.price_again()?) {
            return Ok(());
        }
        loop {
            let all = vec![true; self.is_kept.len()];
            if !self.raise_allowances(&self.worst_keepers()) && !self.raise_allowances(&all) {
                self.widen()?;
            }
            if self.settle()? {
                return Ok(());
            }
        }
    }

    fn is_proven(&self) -> bool {
        self.is_within(ACCEPTED)
    }

    /// Whether the best plan is within so many times the wanted gap.
    fn is_within(&self, gaps: f64) -> bool {
        self.cost * (1.0 + SUM_ERROR) - self.bound.max(0.0) <= gaps * self.watch.gap() * self.cost
    }

    /// Runs rounds until one's plan is legal, and says whether there is a proof.
    fn settle(&mut self) -> Result<bool, Stop> {
        let mut is_first_round = true;
        while !self.is_proven() {
            let cuts = self.round()?;
            let overfull = self.tree.overfull_links(&cuts);
            if overfull.is_empty() {
                self.offer(cuts);
                break;
            }
            if std::mem::take(&mut is_first_round)
                && let Some(legal) = repaired(self.tree, &cuts, &self.is_kept, &overfull, self.threads)
            {
                self.offer(legal);
            }
            if overfull.iter().all(|&node| self.is_kept[node]) {
                return Err(Stop::Precision);
            }
            overfull.into_iter().for_each(|node| self.is_kept[node] = true);
        }
        Ok(self.is_proven())
    }

    /// Takes a legal plan if it is the best so far.
    fn offer(&mut self, cuts: Vec<u32>) {
        let cost = self.tree.cost(&cuts);
        if cost < self.cost {
            self.cost = cost;
            self.cuts = cuts;
        }
        self.watch.report(self.cost, self.bound.min(self.cost));
    }

    /// Solves the kept nodes whose terms or children have changed, and gives the top's best plan.
    fn round(&mut self) -> Result<Vec<u32>, Stop> {
        self.watch.check()?;
        let tree = self.tree;
        let gap = self.gap_for_a_node();
        let mut has_new_child = vec![false; tree.capacities.len()];
        for level in tree.levels.iter().rev() {
            let due = |&node: &u32| {
                let node = node as usize;
                let terms = self.is_kept[node].then(|| self.terms(node, gap))?;
                let is_current = self.solved[node].as_ref().is_some_and(|old| still_holds(old, &terms));
                (has_new_child[node] || !is_current).then_some((node, terms))
            };
            let due: Vec<(usize, Terms)> = level.iter().filter_map(due).collect();
            let inner_threads = if due.len() == 1 { self.threads } else { Threads::ONE };
            let solve = |&(node, terms): &(usize, Terms)| {
                self.quiet.check()?;
                let may_tie = node != tree.top() && !self.prices.binds(tree, node);
                let known = may_tie.then_some(&self.cuts[..]);
                Ok(Solved::new(tree, node, &self.solved, terms, known, self.quiet, inner_threads))
            };
            for (&(node, _), solved) in due.iter().zip(self.threads.map_each(&due, solve)) {
                self.solved[node] = Some(solved?);
                tree.upward(node).for_each(|above| has_new_child[above] = true);
            }
        }
        let mut cuts = vec![0; self.cuts.len()];
        self.top().spell_out(0, tree, &self.solved, &mut cuts);
        if self.top().bound > self.bound {
            self.bound = self.top().bound;
            let kept = self.solved.iter().enumerate();
            let links = kept.filter_map(|(node, solved)| Some(solved.as_ref()?.hints(tree, node)));
            self.hints = self.watch.settings.certify.then(|| links.collect());
        }
        Ok(cuts)
    }

    fn top(&self) -> &Solved {
        self.solved[self.tree.top()].as_ref().expect("a round has been run")
    }

    /// The nearest node above that is kept.
    fn keeper(&self, node: usize) -> Option<usize> {
        self.tree.upward(node).skip(1).find(|&above| self.is_kept[above])
    }

    fn terms(&self, node: usize, gap: f64) -> Terms {
        Terms {
            outer_price: self.keeper(node).map_or(0.0, |keeper| self.prices.of(keeper)),
            inner_price: self.prices.of(node),
            allowance: self.allowances[node],
            gap,
            width: self.width,
        }
    }

    /// A node's value has its priced traffic in it, and every level can give away as much again.
    fn gap_for_a_node(&self) -> f64 {
        let tree = self.tree;
        let prices = self.prices.beyond_parents(tree).into_iter().chain([self.prices.of(tree.top())]);
        let priced_traffic: f64 =
            prices.zip(&tree.capacities).map(|(price, capacity)| price * capacity).sum();
        let part_that_is_cost = self.cost / (self.cost + priced_traffic);
        FOR_THE_NODES * self.watch.gap() * part_that_is_cost / tree.levels.len() as f64
    }

    /// A full region sends a little less than its bandwidth, which leaves more for the others and lowers their price.
    /// The new prices are kept only if they give a better bound.
    fn price_again(&mut self) -> Result<bool, Stop> {
        let tree = self.tree;
        let mut passes = tree.capacities.clone();
        for region in (0..tree.top()).filter(|&region| self.prices.binds(tree, region)) {
            self.solved[region].iter().for_each(|solved| passes[region] = solved.points[0].traffic);
        }
        let bound_before = self.top().bound;
        let old_prices = std::mem::replace(&mut self.prices, Prices::new(tree, &passes, self.threads));
        (0..tree.top()).for_each(|region| self.is_kept[region] |= self.prices.binds(tree, region));
        if self.settle()? {
            return Ok(true);
        }
        if self.top().bound < bound_before {
            self.prices = old_prices;
            return self.settle();
        }
        Ok(false)
    }

    /// The nodes at which most of the gap arises. Under a wide gap, it is enough to close theirs.
    fn worst_keepers(&self) -> Vec<bool> {
        let unproven = |node: usize| self.solved[node].as_ref().map_or(0.0, Solved::unproven);
        let mut arising: Vec<f64> = (0..self.solved.len()).map(unproven).collect();
        for node in self.tree.downward() {
            self.keeper(node).into_iter().for_each(|keeper| arising[keeper] -= unproven(node));
        }
        let mut nodes: Vec<usize> = (0..arising.len()).collect();
        nodes.sort_by(|&a, &b| arising[a].total_cmp(&arising[b]));
        let mut room = LEFT_OPEN * self.watch.gap() * self.cost;
        let mut is_among_the_worst = vec![false; arising.len()];
        for node in nodes {
            room -= arising[node].max(0.0);
            is_among_the_worst[node] = room < 0.0;
        }
        is_among_the_worst
    }

    /// Says whether any allowance was short of what it takes to close the gaps of the nodes that are `wanted`.
    fn raise_allowances(&mut self, wanted: &[bool]) -> bool {
        let mut needs = vec![0.0; self.allowances.len()];
        let mut has_risen = false;
        for node in self.tree.downward().filter(|&node| self.is_kept[node]) {
            let Some(keeper) = self.keeper(node) else { continue };
            let duality_gap = self.solved[keeper]
                .as_ref()
                .filter(|_| wanted[keeper])
                .map_or(0.0, |solved| solved.duality_gap);
            needs[node] = ALLOWANCE_MARGIN * (needs[keeper] + duality_gap);
            let old = self.allowances[node];
            if old * ALLOWANCE_MARGIN.sqrt() < needs[node] {
                self.allowances[node] = needs[node].min((FIRST_ALLOWANCE * needs[node]).max(GROWTH * old));
                has_risen = true;
            }
        }
        has_risen
    }

    /// With every allowance as high as it need be, only a listing's width or a node's own stop is in the way.
    fn widen(&mut self) -> Result<(), Stop> {
        self.watch.check()?;
        let solved = || self.solved.iter().flatten();
        let narrowed = solved().filter(|solved| solved.was_narrowed).count();
        if narrowed == 0 {
            return Err(solved().find_map(|solved| solved.stopped).unwrap_or(Stop::Precision));
        }
        self.width *= GROWTH as usize;
        let spare = fogcut_system::memory_left().map_or(usize::MAX, |available| available / 2);
        let bytes = self.width.saturating_mul(BYTES_FOR_A_STATE).saturating_mul(narrowed.isqrt());
        if bytes > self.watch.settings.memory_limit.min(spare) { Err(Stop::Memory) } else { Ok(()) }
    }
}

/// Whether a node's last result is what these terms would give.
fn still_holds(old: &Solved, terms: &Terms) -> bool {
    let width = if old.was_narrowed { terms.width } else { old.terms.width };
    old.terms == Terms { width, gap: old.terms.gap, ..*terms }
}
