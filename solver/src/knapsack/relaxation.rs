//! Solves the linear relaxation by searching for the price of weight: the capacity's Lagrange multiplier.
//!
//! A class that picks the same item at both ends of a bracket on the price is settled. A sample guesses a
//! narrow bracket, one scan confirms it, and the search goes on over the few classes left open.

use std::ops::Range;

use super::classes::{BLOCK, Classes, Picks, Swap, blocks};
use super::hash::mixed;
use super::ledger::{Arithmetic, SCAN_ERROR, SLACK_ERROR, lagrangian_bound};
use crate::sum::{Sum, accurate_sum, block_sum};
use crate::threads::{CHUNK, Threads};

/// Up to this many classes, scanning them all at each step is cheaper than sampling.
const FEW: usize = 4096;
/// A bracket this narrow holds one slope, shared by every class that is open in it.
const TIE: f64 = 1e-11;
/// The classes on each side of the split that are reported as near the price.
const WINDOW: usize = 256;
/// The guesses from a sample that are tried before the bracket is closed by full scans.
const GUESSES: usize = 6;
/// A sample holds one class in this many, within these limits.
const SAMPLE_STRIDE: u64 = 256;
const SAMPLE_SIZES: (u64, u64) = (1024, 32768);
/// A guess is widened by this many standard errors of the sample.
const STANDARD_ERRORS: f64 = 3.0;

/// The optimum of the relaxation, rounded down to whole items.
pub(crate) struct Relaxation {
    pub price: f64,
    /// An item for each class. They are legal, and each is best at the price.
    pub items: Vec<u32>,
    /// Their total cost, and how far that can be from the true one.
    pub cost: f64,
    pub cost_error: f64,
    /// The capacity that they leave is at least `slack`, and at most `slack_error` more.
    pub slack: f64,
    pub slack_error: f64,
    /// No solution costs less.
    pub bound: f64,
    /// The price that proves the bound, which rounding can set apart from the best one.
    pub(super) bound_price: f64,
    /// The class and swap that the relaxation takes a fraction of.
    pub split: Option<(usize, Swap)>,
    /// Some classes with a swap whose slope is close to the price.
    pub near: Vec<u32>,
}

impl Relaxation {
    /// Up to so many of the classes near the price, from both sides of the split one.
    pub(super) fn around_the_split(&self, count: usize) -> &[u32] {
        let split = self.split.map_or(0, |(class, _)| class as u32);
        let middle = self.near.partition_point(|&class| class < split);
        let end = self.near.len().min(count.max(middle + count / 2));
        &self.near[end.saturating_sub(count)..end]
    }
}

/// The totals when each class takes its best item at a price.
#[derive(Clone)]
struct Totals {
    price: f64,
    cost: f64,
    weight: f64,
    /// Cost and weight for each chunk.
    chunks: Vec<(f64, f64)>,
}

impl Totals {
    fn new(price: f64, chunks: Vec<(f64, f64)>) -> Self {
        let cost = accurate_sum(chunks.iter().map(|chunk| chunk.0));
        Self { price, cost, weight: accurate_sum(chunks.iter().map(|chunk| chunk.1)), chunks }
    }

    fn bound(&self, capacity: f64) -> Bound {
        Bound { value: lagrangian_bound(self.cost, self.weight, self.price, capacity), price: self.price }
    }
}

/// A Lagrangian bound, and the price behind it.
#[derive(Clone, Copy)]
struct Bound {
    value: f64,
    price: f64,
}

impl Bound {
    fn max(self, other: Self) -> Self {
        if other.value > self.value { other } else { self }
    }
}

/// The total cost and weight of some picks.
#[derive(Default)]
pub(super) struct Tally(Sum, Sum);

impl Tally {
    pub fn add(&mut self, picks: &Picks, len: usize) {
        self.0.add(block_sum(&picks.cost[..len]));
        self.1.add(block_sum(&picks.weight[..len]));
    }

    pub fn value(&self) -> (f64, f64) {
        (self.0.value(), self.1.value())
    }
}

fn scan_chunk(classes: &impl Classes, price: f64, chunk: Range<usize>, items: &mut [u32]) -> (f64, f64) {
    let (mut picks, mut tally) = (Picks::new(), Tally::default());
    let mut outputs = items.chunks_mut(BLOCK);
    for block in blocks(chunk) {
        classes.pick(price, block.clone(), &mut picks);
        tally.add(&picks, block.len());
        if let Some(items) = outputs.next() {
            picks.copy_items(items);
        }
    }
    tally.value()
}

fn totals(classes: &impl Classes, price: f64, threads: Threads) -> Totals {
    Totals::new(price, threads.map(classes.len(), |chunk| scan_chunk(classes, price, chunk, &mut [])))
}

/// One pass: writes each class's best item at a price, and returns the total cost and weight.
pub(crate) fn pick_all(
    classes: &impl Classes,
    price: f64,
    threads: Threads,
    items: &mut [u32],
) -> (f64, f64) {
    let all =
        Totals::new(price, threads.map_mut(items, |chunk, items| scan_chunk(classes, price, chunk, items)));
    (all.cost, all.weight)
}

/// Prices at which the picks are too heavy (`low`) and light enough (`high`).
#[derive(Clone)]
struct Bracket {
    low: Totals,
    high: Totals,
}

impl Bracket {
    /// Scans at both prices. Where `items` is not empty, writes the picks at `high` to it and lists the
    /// classes whose picks differ.
    fn scan(
        classes: &impl Classes,
        low: f64,
        high: f64,
        threads: Threads,
        items: &mut [u32],
    ) -> (Self, Vec<u32>) {
        let tariffs = [low, high].map(|price| classes.tariff(price));
        let both = |chunk: Range<usize>, items: &mut [u32]| {
            let mut picks = [Picks::new(), Picks::new()];
            let (mut heavy_tally, mut light_tally) = (Tally::default(), Tally::default());
            let (mut open, mut found) = (Vec::new(), [0; BLOCK]);
            let mut outputs = items.chunks_mut(BLOCK);
            for block in blocks(chunk) {
                classes.pick_each(&tariffs, block.clone(), &mut picks);
                let [heavy, light] = &picks;
                heavy_tally.add(heavy, block.len());
                light_tally.add(light, block.len());
                if let Some(items) = outputs.next() {
                    light.copy_items(items);
                    let mut count = 0;
                    for position in 0..items.len().min(BLOCK) {
                        found[count % BLOCK] = (block.start + position) as u32;
                        count += usize::from(heavy.item(position) != light.item(position));
                    }
                    open.extend_from_slice(&found[..count]);
                }
            }
            (heavy_tally.value(), light_tally.value(), open)
        };
        let parts = if items.is_empty() {
            threads.map(classes.len(), |chunk| both(chunk, &mut []))
        } else {
            threads.map_mut(items, both)
        };
        let low = Totals::new(low, parts.iter().map(|part| part.0).collect());
        let high = Totals::new(high, parts.iter().map(|part| part.1).collect());
        (Self { low, high }, parts.iter().map(|part| &part.2[..]).collect::<Vec<_>>().concat())
    }

    /// The price at which the two ends' picks are worth the same.
    fn chord(&self) -> f64 {
        (self.high.cost - self.low.cost) / (self.low.weight - self.high.weight)
    }

    /// Cuts the bracket at its chord, again and again, until both ends are optimal at the chord or their
    /// weights are within `precision`. Returns the best bound met.
    fn close(&mut self, classes: &impl Classes, capacity: f64, precision: f64, threads: Threads) -> Bound {
        let mut bound = self.low.bound(capacity).max(self.high.bound(capacity));
        while self.low.weight - self.high.weight > precision {
            let price = self.chord();
            if !(price > self.low.price && price < self.high.price) {
                break;
            }
            let middle = totals(classes, price, threads);
            bound = bound.max(middle.bound(capacity));
            let end = if middle.weight > capacity { &mut self.low } else { &mut self.high };
            let nothing_new = middle.weight == end.weight;
            *end = middle;
            if nothing_new {
                break;
            }
        }
        bound
    }

    /// Prices that should enclose the optimal one, judged from a sample.
    fn guess(&self, classes: &impl Classes, capacity: f64) -> (f64, f64) {
        let len = classes.len() as u64;
        let size = (len / SAMPLE_STRIDE).clamp(SAMPLE_SIZES.0, SAMPLE_SIZES.1);
        // One class from each stretch, at an offset that no period in the input can match.
        let stride = len / size;
        let offset = |index: u64| (mixed(0, index) >> 32) % stride;
        let chosen: Vec<u32> = (0..size).map(|index| (index * len / size + offset(index)) as u32).collect();
        let sample = classes.subset(&chosen, Threads::ONE);
        let (whole, _) = Self::scan(&sample, self.low.price, self.high.price, Threads::ONE, &mut []);

        let fraction = (capacity - self.high.weight) / (self.low.weight - self.high.weight);
        let span = whole.low.weight - whole.high.weight;
        let (target, mut bracket) = (whole.high.weight + fraction * span, whole.clone());
        // The totals at both ends are known, so the sample errs only by how unevenly classes change between them.
        bracket.close(&sample, target, span / 16.0, Threads::ONE);
        let [heavy, middle, light] =
            [&whole.low, &bracket.high, &whole.high].map(|end| weights(&sample, end.price));
        let residual = |class: usize| middle[class] - light[class] - fraction * (heavy[class] - light[class]);
        let squares: f64 = (0..sample.len()).map(|class| residual(class).powi(2)).sum();
        let margin = STANDARD_ERRORS * squares.sqrt() + span / size as f64;

        let mut enclose = |weight: f64| {
            if !(weight >= whole.high.weight && weight < whole.low.weight) {
                return None;
            }
            if weight < bracket.high.weight {
                bracket = Self { low: bracket.high.clone(), high: whole.high.clone() };
            } else if weight >= bracket.low.weight {
                bracket = Self { low: whole.low.clone(), high: bracket.low.clone() };
            }
            bracket.close(&sample, weight, margin / 2.0, Threads::ONE);
            let jumps = bracket.low.weight - bracket.high.weight > margin / 2.0;
            let (chord, ends) = (bracket.chord(), (bracket.low.price, bracket.high.price));
            Some(if jumps { (chord * (1.0 - TIE / 4.0), chord * (1.0 + TIE / 4.0)) } else { ends })
        };
        let low = enclose(target + margin).map_or(self.low.price, |ends| ends.0.max(self.low.price));
        let high = enclose(target - margin).map_or(self.high.price, |ends| ends.1.min(self.high.price));
        if low < high { (low, high) } else { (self.low.price, self.high.price) }
    }
}

fn weights(classes: &impl Classes, price: f64) -> Vec<f64> {
    let (mut picks, mut weights) = (Picks::new(), Vec::with_capacity(classes.len()));
    for block in blocks(0..classes.len()) {
        classes.pick(price, block.clone(), &mut picks);
        weights.extend_from_slice(&picks.weight[..block.len()]);
    }
    weights
}

/// Visits each class whose picks at the two ends differ, with its light item and the swap to its heavy one.
fn each_open(
    classes: &impl Classes,
    ends: &Bracket,
    range: Range<usize>,
    mut visit: impl FnMut(usize, u32, Swap),
) {
    let (mut heavy, mut light) = (Picks::new(), Picks::new());
    for block in blocks(range) {
        classes.pick(ends.low.price, block.clone(), &mut heavy);
        classes.pick(ends.high.price, block.clone(), &mut light);
        for (at, class) in block.enumerate().filter(|&(at, _)| heavy.item(at) != light.item(at)) {
            let (cost, weight) = (heavy.cost[at] - light.cost[at], heavy.weight[at] - light.weight[at]);
            visit(class, light.item(at), Swap { item: heavy.item(at), cost, weight });
        }
    }
}

/// Solves the relaxation, or gives `None` when even the lightest items do not fit.
pub(crate) fn relax(
    classes: &impl Classes,
    capacity: f64,
    arithmetic: Arithmetic,
    threads: Threads,
) -> Option<Relaxation> {
    relax_with_margin(classes, capacity, arithmetic.rounding(SLACK_ERROR * capacity), threads)
}

/// Keeps a margin of the capacity free, so that the items are legal whatever the rounding of the scans.
pub(super) fn relax_with_margin(
    classes: &impl Classes,
    capacity: f64,
    margin: f64,
    threads: Threads,
) -> Option<Relaxation> {
    let (bracket, _) = Bracket::scan(classes, 0.0, f64::INFINITY, threads, &mut []);
    if bracket.high.weight - margin > capacity {
        return None;
    }
    let safe_capacity = capacity - margin;
    let mut items = vec![0; classes.len()];
    let mut found = if bracket.low.weight <= safe_capacity {
        pick_all(classes, 0.0, threads, &mut items);
        unpriced(items, &bracket.low, &bracket.low, safe_capacity)
    } else if bracket.high.weight <= safe_capacity {
        narrow(classes, safe_capacity, bracket, threads, items)
    } else {
        // The lightest items are within the margin, and only their exact sum can tell whether they fit.
        pick_all(classes, f64::INFINITY, threads, &mut items);
        if !classes.are_within(&items, capacity) {
            return None;
        }
        unpriced(items, &bracket.high, &bracket.low, safe_capacity)
    };
    found.slack_error = 2.0 * margin;
    found.bound -= found.bound_price * margin;
    Some(found)
}

/// Items with these `totals` at a price of 0, where the bound is the cost of the `cheapest` items.
fn unpriced(items: Vec<u32>, totals: &Totals, cheapest: &Totals, capacity: f64) -> Relaxation {
    Relaxation {
        price: 0.0,
        items,
        cost: totals.cost,
        cost_error: SCAN_ERROR * totals.cost.abs(),
        slack: (capacity - totals.weight).max(0.0),
        slack_error: 0.0,
        bound: cheapest.bound(capacity).value,
        bound_price: 0.0,
        split: None,
        near: Vec::new(),
    }
}

fn narrow<C: Classes>(
    classes: &C,
    capacity: f64,
    mut bracket: Bracket,
    threads: Threads,
    mut items: Vec<u32>,
) -> Relaxation {
    let is_tie = |low: f64, high: f64| high - low <= TIE * low;
    let mut last_open = classes.len();
    for _ in 0..if classes.len() > FEW { GUESSES } else { 0 } {
        let (low, high) = bracket.guess(classes, capacity);
        let output = if is_tie(low, high) { &mut [] } else { &mut items[..] };
        let (trial, open) = Bracket::scan(classes, low, high, threads, output);
        if trial.low.weight <= capacity {
            bracket.high = trial.low;
        } else if trial.high.weight > capacity {
            bracket.low = trial.high;
        } else if is_tie(low, high) {
            let bound = trial.low.bound(capacity).max(trial.high.bound(capacity));
            return round_down(classes, capacity, &trial, bound, threads, items);
        } else {
            // Copying the open classes out pays once they are few, or once sampling has stopped helping.
            let stalled = open.len() > last_open / 2 && last_open < classes.len();
            if open.len() <= classes.len() / if stalled { 2 } else { 8 } {
                return narrow_open(classes, capacity, &trial, &open, threads, items);
            }
            (bracket, last_open) = (trial, open.len().min(classes.len() - 1));
            if stalled {
                break;
            }
        }
    }
    let bound = bracket.close(classes, capacity, 0.0, threads);
    round_down(classes, capacity, &bracket, bound, threads, items)
}

/// Goes on with the open classes alone. `items` holds the picks at the bracket's high end.
fn narrow_open<C: Classes>(
    classes: &C,
    capacity: f64,
    outer: &Bracket,
    open: &[u32],
    threads: Threads,
    mut items: Vec<u32>,
) -> Relaxation {
    let subset = classes.subset(open, threads);
    let (inner, _) = Bracket::scan(&subset, outer.low.price, outer.high.price, threads, &mut []);
    let inner_cost = inner.high.cost;
    let settled_cost = outer.high.cost - inner_cost;
    let room = inner.high.weight + (capacity - outer.high.weight);
    let found = narrow(&subset, room, inner, threads, vec![0; open.len()]);
    open.iter().zip(&found.items).for_each(|(&class, &item)| items[class as usize] = item);
    let error = SCAN_ERROR * (outer.high.cost.abs() + found.bound_price * outer.high.weight.abs());
    Relaxation {
        items,
        cost: settled_cost + found.cost,
        cost_error: found.cost_error + SCAN_ERROR * (outer.high.cost.abs() + inner_cost.abs()),
        bound: settled_cost + found.bound - error,
        split: found.split.map(|(class, swap)| (open[class] as usize, swap)),
        near: found.near.iter().map(|&class| open[class as usize]).collect(),
        ..found
    }
}

/// Both ends are optimal at the price, so classes take their heavy pick in order until one does not fit.
fn round_down(
    classes: &impl Classes,
    capacity: f64,
    bracket: &Bracket,
    bound: Bound,
    threads: Threads,
    mut items: Vec<u32>,
) -> Relaxation {
    let Bracket { low, high } = bracket;
    let (mut slack, mut cost) = (Sum::default(), Sum::default());
    slack.add(capacity - high.weight);
    cost.add(high.cost);
    let mut boundary = 0;
    while boundary + 1 < low.chunks.len() {
        let (heavy, light) = (low.chunks[boundary], high.chunks[boundary]);
        if heavy.1 - light.1 > slack.value() {
            break;
        }
        slack.add(light.1 - heavy.1);
        cost.add(heavy.0 - light.0);
        boundary += 1;
    }
    let start = boundary * CHUNK;
    threads.map_mut(&mut items, |chunk, items| {
        scan_chunk(classes, if chunk.start < start { low.price } else { high.price }, chunk, items)
    });

    let (mut split, mut last) = (None, None);
    each_open(classes, bracket, start..classes.len().min(start + CHUNK), |class, light, swap| {
        if split.is_some() {
            return;
        }
        if swap.weight > 0.0 {
            last = Some((class, light, swap.item));
        }
        if swap.weight > slack.value().max(0.0) {
            split = Some((class, classes.swap(class, light, swap.item)));
        } else {
            items[class] = swap.item;
            slack.add(-swap.weight);
            cost.add(swap.cost);
        }
    });
    // One class's own slope has none of the rounding of the totals.
    let slope =
        last.map(|(class, light, heavy)| classes.swap(class, light, heavy)).map(|m| -m.cost / m.weight);
    let price = slope.filter(|slope| slope.is_finite()).unwrap_or(low.price).clamp(low.price, high.price);
    let centre = last.map_or(start, |(class, ..)| class);
    let reach = if classes.len() <= FEW { FEW } else { WINDOW };
    let near = (centre.saturating_sub(reach) as u32..classes.len().min(centre + reach) as u32).collect();
    Relaxation {
        price,
        items,
        cost: cost.value(),
        // The cost came down from that of the light picks, so its error is in proportion to theirs.
        cost_error: 2.0 * SCAN_ERROR * high.cost.abs().max(low.cost.abs()),
        slack: slack.value().max(0.0),
        slack_error: 0.0,
        bound: bound.value,
        bound_price: bound.price,
        split,
        near,
    }
}
