//! Classes whose items are listed one by one.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::classes::{Classes, Picks, Profile, Swap};
use crate::threads::Threads;

/// With classes this narrow on average, finding the best lane costs more than the vector saves.
const MOST_SCALAR_ITEMS: usize = 7;

#[derive(Clone, Debug)]
pub(crate) struct Listed {
    /// Class `c` holds the items from `starts[c]` up to `starts[c + 1]`.
    pub starts: Vec<usize>,
    pub cost: Vec<f64>,
    pub weight: Vec<f64>,
}

impl Listed {
    pub fn new() -> Self {
        Self { starts: vec![0], cost: Vec::new(), weight: Vec::new() }
    }

    /// Adds a class of `(cost, weight)` items.
    #[inline]
    pub fn push(&mut self, items: impl IntoIterator<Item = (f64, f64)>) {
        let mut columns = (std::mem::take(&mut self.cost), std::mem::take(&mut self.weight));
        columns.extend(items);
        (self.cost, self.weight) = columns;
        self.starts.push(self.cost.len());
    }

    /// Takes the last class off again.
    pub fn pop(&mut self) {
        self.starts.pop();
        self.cost.truncate(self.starts[self.len()]);
        self.weight.truncate(self.cost.len());
    }

    #[inline]
    pub fn items(&self, class: usize) -> impl Iterator<Item = (f64, f64)> + '_ {
        let range = self.starts[class]..self.starts[class + 1];
        self.cost[range.clone()].iter().copied().zip(self.weight[range].iter().copied())
    }

    #[inline]
    pub fn item(&self, class: usize, item: u32) -> (f64, f64) {
        let index = self.starts[class] + item as usize;
        (self.cost[index], self.weight[index])
    }

    /// Picks the first item of least `rank`, which is a value and what parts ties, one item at a time.
    fn pick_least(&self, block: Range<usize>, picks: &mut Picks, rank: impl Fn(f64, f64) -> (f64, f64)) {
        for (position, class) in block.enumerate() {
            let items = self.starts[class]..self.starts[class + 1];
            let costs = &self.cost[items.clone()];
            let weights = &self.weight[items];
            let mut best = 0;
            let mut least = rank(costs[0], weights[0]);
            for item in 1..costs.len() {
                let (value, tie) = rank(costs[item], weights[item]);
                let is_better = (value < least.0) | ((value == least.0) & (tie < least.1));
                (best, least) =
                    std::hint::select_unpredictable(is_better, (item, (value, tie)), (best, least));
            }
            picks.set(position, best as u32, costs[best], weights[best]);
        }
    }
}

/// The vector scan behind [`Classes::pick`]. Each lane is one item of a class.
struct Pick<'a> {
    listed: &'a Listed,
    price: f64,
    block: Range<usize>,
    picks: &'a mut Picks,
}

impl WithSimd for Pick<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { listed, price, block, picks } = self;
        let [per_cost, per_weight] = if price.is_infinite() { [0.0, 1.0] } else { [1.0, price] };
        for (position, class) in block.enumerate() {
            let items = listed.starts[class]..listed.starts[class + 1];
            let costs = &listed.cost[items.clone()];
            let weights = &listed.weight[items];
            let mut least = Least::new(simd, [per_cost, per_weight], costs.len());
            let (cost_vectors, last_costs) = S::as_simd_f64s(costs);
            let (weight_vectors, last_weights) = S::as_simd_f64s(weights);
            for (&cost, &weight) in cost_vectors.iter().zip(weight_vectors) {
                least.include(cost, weight);
            }
            if !last_costs.is_empty() {
                least.include(simd.partial_load_f64s(last_costs), simd.partial_load_f64s(last_weights));
            }
            let best = least.item();
            picks.set(position, best, costs[best as usize], weights[best as usize]);
        }
    }
}

/// The best item so far in each lane: of least value, then least in what parts ties, and then the first.
struct Least<S: Simd> {
    simd: S,
    /// What a unit of cost and a unit of weight add to an item's value.
    factors: [f64; 2],
    /// The indices of the items that come next, and of the first past the class's end.
    next: S::f64s,
    end: S::f64s,
    value: S::f64s,
    tie: S::f64s,
    item: S::f64s,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    fn new(simd: S, factors: [f64; 2], items: usize) -> Self {
        const LANE_NUMBERS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
        let next = S::as_simd_f64s(&LANE_NUMBERS).0[0];
        let nothing = simd.splat_f64s(f64::INFINITY);
        let end = simd.splat_f64s(f64::from(items as u32));
        Self { simd, factors, next, end, value: nothing, tie: nothing, item: simd.splat_f64s(0.0) }
    }

    #[inline(always)]
    fn include(&mut self, cost: S::f64s, weight: S::f64s) {
        let simd = self.simd;
        let [per_cost, per_weight] = self.factors;
        let value = simd.add_f64s(
            simd.mul_f64s(simd.splat_f64s(per_cost), cost),
            simd.mul_f64s(simd.splat_f64s(per_weight), weight),
        );
        let tie = if per_cost == 0.0 { cost } else { weight };
        let wins_tie = simd.and_m64s(simd.equal_f64s(value, self.value), simd.less_than_f64s(tie, self.tie));
        let wins = simd.or_m64s(simd.less_than_f64s(value, self.value), wins_tie);
        let is_better = simd.and_m64s(wins, simd.less_than_f64s(self.next, self.end));
        self.value = simd.select_f64s(is_better, value, self.value);
        self.tie = simd.select_f64s(is_better, tie, self.tie);
        self.item = simd.select_f64s(is_better, self.next, self.item);
        self.next = simd.add_f64s(self.next, simd.splat_f64s(S::F64_LANES as f64));
    }

    /// The best of all lanes.
    #[inline(always)]
    fn item(&self) -> u32 {
        let ties = self.where_least(self.value, self.tie);
        self.simd.reduce_min_f64s(self.where_least(ties, self.item)) as u32
    }

    /// `values` in the lanes whose keys are least, and infinity in the others.
    #[inline(always)]
    fn where_least(&self, keys: S::f64s, values: S::f64s) -> S::f64s {
        let simd = self.simd;
        let is_least = simd.equal_f64s(keys, simd.splat_f64s(simd.reduce_min_f64s(keys)));
        simd.select_f64s(is_least, values, simd.splat_f64s(f64::INFINITY))
    }
}

impl Classes for Listed {
    const SHARE_ITEMS: bool = false;

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn width(&self) -> usize {
        self.cost.len() / self.len().max(1)
    }

    fn subset(&self, classes: &[u32], _: Threads) -> Self {
        let mut subset = Self::new();
        classes.iter().for_each(|&class| subset.push(self.items(class as usize)));
        subset
    }

    fn pick(&self, price: f64, block: Range<usize>, picks: &mut Picks) {
        if self.width() > MOST_SCALAR_ITEMS {
            pulp::Arch::new().dispatch(Pick { listed: self, price, block, picks });
        } else if price.is_infinite() {
            self.pick_least(block, picks, |cost, weight| (weight, cost));
        } else {
            self.pick_least(block, picks, |cost, weight| (cost + price * weight, weight));
        }
    }

    fn figures(&self, class: usize, item: u32) -> (f64, f64) {
        self.item(class, item)
    }

    fn profile(&self, class: usize) -> Profile {
        Profile {
            size: self.items(class).map(|(_, weight)| weight).fold(0.0, f64::max),
            ..Profile::default()
        }
    }

    fn swap(&self, class: usize, from: u32, to: u32) -> Swap {
        let (old, new) = (self.item(class, from), self.item(class, to));
        Swap { item: to, cost: new.0 - old.0, weight: new.1 - old.1 }
    }

    fn swaps(&self, class: usize, from: u32, price: f64, threshold: f64, swaps: &mut Vec<Swap>) {
        let old = self.item(class, from);
        let all = (0..).zip(self.items(class)).map(|(item, new)| Swap {
            item,
            cost: new.0 - old.0,
            weight: new.1 - old.1,
        });
        swaps.extend(all.filter(|swap| swap.reduced_cost(price) < threshold && swap.item != from));
    }
}
