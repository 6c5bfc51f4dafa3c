//! One node's knapsack, solved at its parent's price.
//!
//! A region that is not likely to fill is *dissolved*: its limit is ignored, and its sites are classes of the nearest
//! node above that is *kept*. A kept region is one class there. Its items are its *points*: the plans for all its sites
//! that are nearly the best. A plan's *value* is its cost plus its traffic at the parent's price.

use fogcut_certificate::Link;

use super::SUM_ERROR;
use super::tree::Tree;
use crate::knapsack::{
    Arithmetic, Listed, Margins, Relaxation, Request, Tolerance, near_best, relax, search,
};
use crate::settings::Watch;
use crate::sum::Sum;
use crate::threads::Threads;
use crate::{SiteOption, Statistics, Stop};

/// Up to so many classes, the simple listing is tried before the full search, with this width.
const FEW_CLASSES: usize = 2000;
const FIRST_WIDTH: usize = 1024;

/// A class of a node's knapsack.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Site(u32),
    Region(u32),
}

/// A plan for all the sites below a node.
pub(super) struct Point {
    pub cost: f64,
    pub traffic: f64,
    /// The parts whose items differ from the base's, or `None` for every part's lightest.
    changes: Option<Vec<(u32, u32)>>,
}

/// What a node is solved for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms {
    /// Its parent's price, and the price at which its own kept children were solved, which is no lower.
    pub outer_price: f64,
    pub inner_price: f64,
    /// How far above the best value its points go. At 0, it has only the best.
    pub allowance: f64,
    /// The part of its value by which the best may be missed.
    pub gap: f64,
    pub width: usize,
}

pub(super) struct Solved {
    pub terms: Terms,
    parts: Vec<Part>,
    /// An item for each part: an index among a site's options, or a region's points.
    base: Vec<u32>,
    /// The best is first, and the lightest last.
    pub points: Vec<Point>,
    /// The point that follows the legal plan that it was given, or else the best.
    known_point: usize,
    /// Every plan whose value is below this is a point, or is beaten by one.
    complete_below: f64,
    /// No plan's value is below this.
    pub bound: f64,
    /// How far the best value is above the Lagrangian bound at the inner price. A better plan can have no point of a
    /// child that is further than this above that child's best.
    pub duality_gap: f64,
    pub was_narrowed: bool,
    pub stopped: Option<Stop>,
    pub statistics: Statistics,
    /// They name a class by its index among the parts.
    hints: fogcut_certificate::Knapsack,
}

/// A node's classes.
struct Knapsack {
    parts: Vec<Part>,
    /// Each item's cost is its value.
    listed: Listed,
    /// The same items' own costs.
    costs: Vec<f64>,
    lightest: Point,
    /// The sum of each part's least value at the inner price, as far as that is proven.
    least_worth: Sum,
    /// How far above its bound every child's points are complete.
    margin: f64,
}

impl Knapsack {
    fn new(tree: &Tree, node: usize, solved: &[Option<Solved>], terms: &Terms) -> Self {
        let mut parts = Vec::new();
        let mut pending = vec![node];
        while let Some(dissolved) = pending.pop() {
            parts.extend(tree.fetched_sites(dissolved).iter().map(|&site| Part::Site(site)));
            for &child in &tree.children[dissolved] {
                match solved[child as usize] {
                    Some(_) => parts.push(Part::Region(child)),
                    None => pending.push(child as usize),
                }
            }
        }
        let mut listed = Listed::new();
        let mut costs = Vec::new();
        let mut least_worth = Sum::default();
        let mut margin = f64::INFINITY;
        let mut lightest = [Sum::default(); 2];
        let mut items: Vec<(f64, f64)> = Vec::new();
        for &part in &parts {
            items.clear();
            match part {
                Part::Site(site) => {
                    items.extend(tree.options.at(site as usize).map(|option| (option.cost, option.traffic)));
                    least_worth.add(
                        items
                            .iter()
                            .map(|(cost, traffic)| cost + terms.inner_price * traffic)
                            .fold(f64::INFINITY, f64::min),
                    );
                }
                Part::Region(child) => {
                    let child = child_of(solved, child);
                    items.extend(child.points.iter().map(|point| (point.cost, point.traffic)));
                    least_worth.add(child.bound);
                    margin = margin.min(child.complete_below - child.bound);
                }
            }
            let (cost, traffic) = items[lightest_of(items.iter().copied())];
            lightest[0].add(cost);
            lightest[1].add(traffic);
            costs.extend(items.iter().map(|item| item.0));
            listed.push(items.iter().map(|&(cost, traffic)| (cost + terms.outer_price * traffic, traffic)));
        }
        let lightest = Point { cost: lightest[0].value(), traffic: lightest[1].value(), changes: None };
        Self { parts, listed, costs, lightest, least_worth, margin }
    }

    /// An item's cost and traffic.
    fn figures(&self, class: usize, item: u32) -> [f64; 2] {
        let index = self.listed.starts[class] + item as usize;
        [self.costs[index], self.listed.weight[index]]
    }

    /// The changes from a base that give the sites these cuts, and each kept child its known point.
    fn changes_to(
        &self,
        cuts: &[u32],
        base: &[u32],
        tree: &Tree,
        solved: &[Option<Solved>],
    ) -> Vec<(u32, u32)> {
        let item = |part: &Part| match *part {
            Part::Site(site) => {
                let is_its_cut = |option: SiteOption| option.cut == cuts[site as usize] as usize;
                tree.options.at(site as usize).position(is_its_cut).expect("a plan's cuts are options") as u32
            }
            Part::Region(child) => child_of(solved, child).known_point as u32,
        };
        let items = (0..).zip(self.parts.iter().map(item));
        items.zip(base).filter(|((_, item), base)| item != *base).map(|(change, _)| change).collect()
    }

    fn points(&self, base: &[u32], solutions: Vec<Vec<(u32, u32)>>) -> Vec<Point> {
        let add = |sums: &mut [Sum; 2], figures: [f64; 2]| {
            [0, 1].into_iter().for_each(|index| sums[index].add(figures[index]))
        };
        let mut of_base = [Sum::default(); 2];
        base.iter().enumerate().for_each(|(class, &item)| add(&mut of_base, self.figures(class, item)));
        let point = |changes: Vec<(u32, u32)>| {
            let mut sums = of_base;
            for &(class, item) in &changes {
                add(&mut sums, self.figures(class as usize, base[class as usize]).map(|figure| -figure));
                add(&mut sums, self.figures(class as usize, item));
            }
            Point {
                cost: sums[0].value().max(0.0),
                traffic: sums[1].value().max(0.0),
                changes: Some(changes),
            }
        };
        solutions.into_iter().map(point).collect()
    }
}

fn child_of(solved: &[Option<Solved>], region: u32) -> &Solved {
    solved[region as usize].as_ref().expect("a region that is a part has been solved")
}

/// The index of the `(cost, traffic)` of least traffic, and of those the cheapest.
fn lightest_of(items: impl Iterator<Item = (f64, f64)>) -> usize {
    items
        .enumerate()
        .min_by_key(|(_, (cost, traffic))| (traffic.to_bits(), cost.to_bits()))
        .map_or(0, |(index, _)| index)
}

/// What a knapsack's own search found.
#[derive(Default)]
struct Found {
    base: Vec<u32>,
    solutions: Vec<Vec<(u32, u32)>>,
    complete_below: f64,
    was_narrowed: bool,
    stopped: Option<Stop>,
    statistics: Statistics,
    hints: fogcut_certificate::Knapsack,
}

impl Found {
    fn new(
        listed: &Listed,
        centre: Relaxation,
        capacity: f64,
        terms: &Terms,
        watch: &Watch,
        threads: Threads,
    ) -> Self {
        let wants_only_the_best = terms.allowance == 0.0;
        if !wants_only_the_best || (centre.items.len() <= FEW_CLASSES && capacity < f64::MAX / 2.0) {
            let margins = match wants_only_the_best {
                true => Margins {
                    allowance: -terms.gap * centre.bound.max(0.0),
                    weight_price: 0.0,
                    width: FIRST_WIDTH.min(terms.width),
                },
                false => Margins {
                    allowance: terms.allowance,
                    weight_price: terms.outer_price,
                    width: terms.width,
                },
            };
            let hints = fogcut_certificate::Knapsack { price: centre.price, ..Default::default() };
            match near_best(listed, &centre, capacity, margins, watch) {
                Ok(near) if near.was_narrowed && wants_only_the_best => {}
                Ok(near) => {
                    let (solutions, complete_below, was_narrowed) =
                        (near.solutions, near.complete_below, near.was_narrowed);
                    return Self {
                        base: centre.items,
                        solutions,
                        complete_below,
                        was_narrowed,
                        hints,
                        ..Self::default()
                    };
                }
                Err(stop) => {
                    let solutions = vec![Vec::new()];
                    return Self {
                        base: centre.items,
                        solutions,
                        complete_below: centre.bound,
                        stopped: Some(stop),
                        hints,
                        ..Self::default()
                    };
                }
            }
        }
        let request =
            Request { capacity, arithmetic: Arithmetic::Real, tolerance: Tolerance::Gap(terms.gap) };
        let searched = search(listed, centre, request, watch, threads);
        Self {
            base: searched.items,
            solutions: vec![Vec::new()],
            complete_below: searched.bound,
            was_narrowed: false,
            stopped: searched.stopped,
            statistics: searched.statistics,
            hints: searched.hints,
        }
    }
}

impl Solved {
    /// Solves a node, given its kept children's points. The other children have none.
    ///
    /// Where many plans tie for the best, the one that is found may suit the parent badly. So the node's part of a
    /// `known` legal plan can be made a point too.
    pub fn new(
        tree: &Tree,
        node: usize,
        solved: &[Option<Solved>],
        terms: Terms,
        known: Option<&[u32]>,
        watch: &Watch,
        threads: Threads,
    ) -> Self {
        let knapsack = Knapsack::new(tree, node, solved, &terms);
        let capacity = tree.capacities[node];
        // With no relaxation, even the lightest plan is legal only by the last bits of the limit.
        let centre = relax(&knapsack.listed, capacity, Arithmetic::Real, threads);
        let found = centre.map_or_else(Found::default, |centre| {
            Found::new(&knapsack.listed, centre, capacity, &terms, watch, threads)
        });
        let mut points = knapsack.points(&found.base, found.solutions);
        let mut known_point = 0;
        if let Some(cuts) = known.filter(|_| !points.is_empty()) {
            let changes = knapsack.changes_to(cuts, &found.base, tree, solved);
            let point = knapsack.points(&found.base, vec![changes]).pop();
            if let Some(point) = point.filter(|point| point.traffic <= capacity) {
                known_point = points.len();
                points.push(point);
            }
        }
        points.push(knapsack.lightest);

        let for_the_link = (terms.inner_price - terms.outer_price) * capacity;
        let lagrangian_bound =
            knapsack.least_worth.value() * (1.0 - SUM_ERROR) - for_the_link * (1.0 + SUM_ERROR);
        let best = points[0].cost + terms.outer_price * points[0].traffic;
        let complete_below = found.complete_below.min(lagrangian_bound + knapsack.margin);
        Self {
            terms,
            parts: knapsack.parts,
            base: found.base,
            points,
            known_point,
            complete_below,
            bound: complete_below.min(best * (1.0 - SUM_ERROR)),
            duality_gap: best - lagrangian_bound,
            was_narrowed: found.was_narrowed,
            stopped: found.stopped,
            statistics: found.statistics,
            hints: found.hints,
        }
    }

    /// What a checker needs to prove its bound.
    pub fn hints(&self, tree: &Tree, node: usize) -> Link {
        // A checker finds the Lagrangian bound itself, and might not reach one that is above it only by rounding.
        const ROUNDING: f64 = 1e-12;
        let lagrangian_bound = self.unproven() + self.bound - self.duality_gap;
        let is_needed = self.bound * (1.0 - ROUNDING) > lagrangian_bound;
        let mut knapsack = self.hints.clone();
        for class in knapsack.groups.iter_mut().flat_map(|group| &mut group.classes) {
            *class = match self.parts[*class as usize] {
                Part::Site(site) => site,
                Part::Region(region) => tree.problem.sites().len() as u32 + region,
            };
        }
        let region = (node != tree.top()).then_some(node as u32);
        let bound = (is_needed && region.is_some()).then_some(self.bound);
        Link { region, price: self.terms.inner_price, bound, knapsack: Some(knapsack) }
    }

    /// How far its best value is above its bound.
    pub fn unproven(&self) -> f64 {
        self.points[0].cost + self.terms.outer_price * self.points[0].traffic - self.bound
    }

    /// Writes the cuts of one of its points.
    pub fn spell_out(&self, point: usize, tree: &Tree, solved: &[Option<Solved>], cuts: &mut [u32]) {
        let items = self.points[point].changes.as_ref().map(|changes| {
            let mut items = self.base.clone();
            changes.iter().for_each(|&(class, item)| items[class as usize] = item);
            items
        });
        for (class, &part) in self.parts.iter().enumerate() {
            let item = items.as_ref().map(|items| items[class] as usize);
            match part {
                Part::Site(site) => {
                    let site = site as usize;
                    let option =
                        item.map_or_else(|| tree.lightest(site), |item| tree.options.at(site).nth(item));
                    cuts[site] = option.expect("an item is one of its site's options").cut as u32;
                }
                Part::Region(child) => {
                    let child = child_of(solved, child);
                    let lightest =
                        || lightest_of(child.points.iter().map(|point| (point.cost, point.traffic)));
                    child.spell_out(item.unwrap_or_else(lightest), tree, solved, cuts);
                }
            }
        }
    }
}
