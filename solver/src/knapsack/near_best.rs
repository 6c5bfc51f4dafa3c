//! Lists all the solutions that are nearly the best, for a knapsack that is a part of a larger one.
//!
//! It is the search's dynamic program in its simplest form (Pisinger, 1995). Classes join in the order of how near their
//! swaps' slopes are to the price, and a state is dropped once the slopes that are left cannot bring it near the best.
//! A state's *excess* is its cost above the Lagrangian bound: its reduced costs, plus the price of its unused capacity.

use super::classes::{Classes, Swap};
use super::listed::Listed;
use super::relaxation::Relaxation;
use crate::Stop;
use crate::settings::Watch;

/// The states between two looks at the clock.
const WORK_BETWEEN_CHECKS: usize = 1 << 14;
const NO_LINK: u32 = u32::MAX;
/// The listing ends early once its trail has this many links for each state of its width.
const LINKS_FOR_A_STATE: usize = 32;

/// Which solutions are wanted, and what may be spent on them.
#[derive(Clone, Copy)]
pub(crate) struct Margins {
    /// Those that cost less than this above the best. Below 0, it is how much better than the best found one may be missed.
    pub allowance: f64,
    /// The part of each item's cost that is only a price on its weight. A solution beats another only if it is lighter,
    /// and cheaper without that.
    pub weight_price: f64,
    /// Past so many states, the least hopeful are dropped.
    pub width: usize,
}

pub(crate) struct NearBest {
    /// Each solution's classes and items, where those differ from the centre's. The best is first.
    pub solutions: Vec<Vec<(u32, u32)>>,
    /// Every solution that costs less than this is listed, or is beaten by one that is.
    pub complete_below: f64,
    /// Whether the width held it back.
    pub was_narrowed: bool,
}

#[derive(Clone, Copy)]
struct State {
    weight: f64,
    reduced_cost: f64,
    link: u32,
    /// The swap made at this stage, by its index, which joins the trail only if the state survives.
    fresh: u32,
}

/// A class with a swap worth trying.
struct Stage {
    class: u32,
    swaps: std::ops::Range<usize>,
    /// The least reduced cost for each unit of weight, of the swaps that add weight and of those that shed it.
    slopes: [f64; 2],
}

struct Link {
    class: u32,
    item: u32,
    rest: u32,
}

struct Listing {
    margins: Margins,
    price: f64,
    /// A state up to the first weight is legal, and none past the second is.
    certain_slack: f64,
    possible_slack: f64,
    /// Each has its reduced cost in place of its cost.
    swaps: Vec<Swap>,
    trail: Vec<Link>,
    best_excess: f64,
    best_link: u32,
    /// The least excess of anything that was dropped for the width, or for being legal only perhaps.
    least_dropped: f64,
    was_narrowed: bool,
}

pub(crate) fn near_best(
    classes: &Listed,
    centre: &Relaxation,
    capacity: f64,
    margins: Margins,
    watch: &Watch,
) -> Result<NearBest, Stop> {
    // Each stage adds one rounding to a state's figures.
    let rounding = (classes.len() + 64) as f64 * f64::EPSILON;
    let drift = rounding.min(MOST_DRIFT) * capacity;
    let possible_slack = centre.slack + centre.slack_error + drift;
    let mut listing = Listing {
        margins,
        price: centre.price,
        certain_slack: centre.slack - drift,
        possible_slack,
        swaps: Vec::new(),
        trail: Vec::new(),
        best_excess: centre.price * possible_slack,
        best_link: NO_LINK,
        least_dropped: f64::INFINITY,
        was_narrowed: false,
    };
    let stages = listing.stages(classes, centre);
    let states = listing.expand(&stages, watch)?;

    let mut solutions = vec![listing.changes(listing.best_link)];
    for state in states.iter().filter(|state| state.link != listing.best_link) {
        if state.weight <= listing.certain_slack {
            solutions.push(listing.changes(state.link));
        } else {
            listing.least_dropped = listing.least_dropped.min(listing.excess(state));
        }
    }
    let error = centre.cost_error + rounding * (centre.cost.abs() + centre.price * capacity);
    let lagrangian_bound = centre.cost - centre.price * possible_slack - error;
    let complete_below = lagrangian_bound + listing.threshold().min(listing.least_dropped);
    Ok(NearBest { solutions, complete_below, was_narrowed: listing.was_narrowed })
}

/// A state that is near the best makes few swaps, so its weight is off by no more than this part of the capacity. It
/// leaves room for a solution that fills the capacity exactly, within the 1e-12 that limits hold to.
const MOST_DRIFT: f64 = 2e-13;

impl Listing {
    fn threshold(&self) -> f64 {
        self.best_excess + self.margins.allowance
    }

    fn excess(&self, state: &State) -> f64 {
        state.reduced_cost + self.price * (self.possible_slack - state.weight)
    }

    /// The least excess that a state can come to, by swaps with at least these slopes.
    #[inline(always)]
    fn bound(&self, state: &State, [up, down]: [f64; 2]) -> f64 {
        let room = self.possible_slack - state.weight;
        state.reduced_cost + if room >= 0.0 { up.min(self.price) * room } else { -down * room }
    }

    /// The stages in order, each with the slopes of all those after it.
    fn stages(&mut self, classes: &Listed, centre: &Relaxation) -> Vec<Stage> {
        let mut stages = Vec::new();
        let threshold = self.threshold();
        for (class, &item) in centre.items.iter().enumerate() {
            let start = self.swaps.len();
            classes.swaps(class, item, self.price, threshold, &mut self.swaps);
            let mut slopes = [f64::INFINITY; 2];
            for swap in &mut self.swaps[start..] {
                swap.cost = swap.reduced_cost(self.price).max(0.0);
                let side = usize::from(swap.weight < 0.0);
                slopes[side] = slopes[side].min(swap.cost / swap.weight.abs());
            }
            if self.swaps.len() > start {
                stages.push(Stage { class: class as u32, swaps: start..self.swaps.len(), slopes });
            }
        }
        stages.sort_by_key(|stage| stage.slopes[0].min(stage.slopes[1]).to_bits());
        let mut later = [f64::INFINITY; 2];
        for stage in stages.iter_mut().rev() {
            let own = std::mem::replace(&mut stage.slopes, later);
            later = [0, 1].map(|side| later[side].min(own[side]));
        }
        stages
    }

    fn expand(&mut self, stages: &[Stage], watch: &Watch) -> Result<Vec<State>, Stop> {
        let mut states = vec![State { weight: 0.0, reduced_cost: 0.0, link: NO_LINK, fresh: NO_LINK }];
        let mut next = Vec::new();
        let mut work = 0;
        for stage in stages {
            let is_hopeful =
                |listing: &Self, state: &State| listing.bound(state, stage.slopes) < listing.threshold();
            next.clear();
            next.extend(states.iter().filter(|state| is_hopeful(self, state)));
            let kept = next.len();
            for index in stage.swaps.clone() {
                let swap = self.swaps[index];
                if swap.cost >= self.threshold() {
                    continue;
                }
                for old in &states {
                    let reduced_cost = old.reduced_cost + swap.cost;
                    let mut state = State {
                        weight: old.weight + swap.weight,
                        reduced_cost,
                        link: old.link,
                        fresh: index as u32,
                    };
                    if state.weight <= self.certain_slack && self.excess(&state) < self.best_excess {
                        self.join_trail(stage, &mut state);
                        self.best_excess = self.excess(&state);
                        self.best_link = state.link;
                    }
                    if is_hopeful(self, &state) {
                        next.push(state);
                    }
                }
                if next.len() > self.margins.width.saturating_mul(2) {
                    self.prune(stage, &mut next);
                }
                work += states.len();
                if work > WORK_BETWEEN_CHECKS {
                    work = 0;
                    watch.check()?;
                }
            }
            if next.len() != kept || next.iter().any(|state| state.fresh != NO_LINK) {
                self.prune(stage, &mut next);
                next.iter_mut().for_each(|state| self.join_trail(stage, state));
            }
            std::mem::swap(&mut states, &mut next);
            if states.is_empty() {
                break;
            }
            if self.trail.len() > self.margins.width.saturating_mul(LINKS_FOR_A_STATE) {
                let bounds = states.iter().map(|state| self.bound(state, stage.slopes));
                self.least_dropped = bounds.fold(self.least_dropped, f64::min);
                self.was_narrowed = true;
                states.retain(|state| state.weight <= self.certain_slack);
                break;
            }
        }
        Ok(states)
    }

    /// Leaves the states that no other beats, by rising weight, and no more than the width.
    fn prune(&mut self, stage: &Stage, states: &mut Vec<State>) {
        states.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        let whole_price = self.price + self.margins.weight_price;
        let mut least = f64::INFINITY;
        states.retain(|state| {
            let cost = state.reduced_cost - whole_price * state.weight;
            let is_unbeaten = cost < least;
            least = least.min(cost);
            is_unbeaten
        });
        if states.len() > self.margins.width {
            // Where all bounds are equal, those nearest to filling the capacity are the likeliest to.
            let hope = |state: &State| {
                (
                    self.bound(state, stage.slopes).to_bits(),
                    (self.possible_slack - state.weight).abs().to_bits(),
                )
            };
            let (_, first_dropped, _) = states.select_nth_unstable_by_key(self.margins.width, hope);
            self.least_dropped = self.least_dropped.min(self.bound(first_dropped, stage.slopes));
            self.was_narrowed = true;
            states.truncate(self.margins.width);
            states.sort_unstable_by(|a, b| a.weight.total_cmp(&b.weight));
        }
    }

    fn join_trail(&mut self, stage: &Stage, state: &mut State) {
        if state.fresh != NO_LINK {
            self.trail.push(Link {
                class: stage.class,
                item: self.swaps[state.fresh as usize].item,
                rest: state.link,
            });
            state.link = self.trail.len() as u32 - 1;
            state.fresh = NO_LINK;
        }
    }

    fn changes(&self, link: u32) -> Vec<(u32, u32)> {
        let links =
            std::iter::successors(self.trail.get(link as usize), |link| self.trail.get(link.rest as usize));
        links.map(|link| (link.class, link.item)).collect()
    }
}
