//! The bound for cores whose weights are mostly multiples of one unit.
//!
//! A solution costs the Lagrangian bound, plus its swaps' reduced costs, plus the price of its unused capacity.
//! Swaps on the lattice cannot change the unused capacity modulo the unit. So only the odd classes matter,
//! and a small dynamic program over remainders finds the least that they and the waste must cost together.

use super::classes::Swap;
use super::core::Core;

/// The unit is sought among this many swaps nearest the price, out of about `SAMPLED_FROM` evenly spaced ones.
const SAMPLE: usize = 24;
const SAMPLED_FROM: usize = 512;
const MOST_UNITS: usize = 4;
/// A finer unit is sought among so many swaps, with so many tries, and is at most so many times finer.
const REFINED_FROM: usize = 4096;
const MOST_REFINEMENTS: usize = 8;
const FINEST: f64 = 1e4;
/// Beside a unit, or the price of one, this part of it is as good as nothing.
const NEGLIGIBLE: f64 = 1e-9;
/// A remainder is trusted to be a unit while its error is below this part of it.
const TRUSTED: f64 = 0.01;
/// With more odd classes than this that change for free, almost any remainder is in reach.
const MOST_FREE: usize = 40;
/// The program over remainders ends at this many states.
const MOST_REMAINDERS: usize = 4096;
/// Handling a remainder takes a division and a share of a sort.
const WORK_FOR_A_REMAINDER: usize = 8;
/// How far, relatively, a weight may be from a multiple of the unit and still be on the lattice.
const ON_LATTICE: f64 = 16.0 * f64::EPSILON;

/// The knapsack around a core.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub price: f64,
    /// No solution adds more weight to the centre.
    pub slack: f64,
    /// Swaps whose reduced cost reaches this are left out.
    pub threshold: f64,
    /// The most work for each unit's program over remainders.
    pub most_work: usize,
    /// There is no need to prove a greater excess.
    pub enough: f64,
}

pub(super) struct Lattice {
    /// What any solution costs above the Lagrangian bound.
    pub excess: f64,
    /// The unit that proves that.
    pub excess_unit: Option<f64>,
    /// Capacity that no solution can use.
    pub waste: f64,
    /// The unit that leaves that waste.
    pub unit: Option<f64>,
    /// Positions in the core of the odd classes that the best remainder changes.
    pub promising: Vec<u32>,
    pub work: usize,
}

#[derive(Clone, Copy)]
struct Remainder {
    unused: f64,
    reduced_cost: f64,
    link: usize,
}

/// The best bound from any of the units, which come largest first.
pub(super) fn bound(core: &Core, units: &[f64], question: Question) -> Lattice {
    let mut best =
        Lattice { excess: 0.0, excess_unit: None, waste: 0.0, unit: None, promising: Vec::new(), work: 0 };
    let mut work = 0;
    for &unit in units {
        // The excess is below the price of one unit, and the units come largest first.
        if question.price * unit <= best.excess || best.excess >= question.enough {
            break;
        }
        let found = bound_for_unit(core, question, unit);
        work += found.work;
        let wasteful =
            if found.waste > best.waste { (found.waste, found.unit) } else { (best.waste, best.unit) };
        if found.excess >= best.excess {
            best = found;
        }
        (best.waste, best.unit) = wasteful;
    }
    Lattice { work, ..best }
}

/// Units that at least half of the swaps nearest the price are multiples of, largest first.
pub(super) fn likely_units(swaps: &[Swap], price: f64) -> Vec<f64> {
    let stride = (swaps.len() / SAMPLED_FROM).max(1);
    let sampled = swaps.iter().step_by(stride).filter(|swap| swap.weight != 0.0);
    let mut nearest: Vec<(f64, f64)> = sampled
        .map(|swap| ((swap.reduced_cost(price) / (price * swap.weight)).abs(), swap.weight.abs()))
        .collect();
    if nearest.len() > SAMPLE {
        nearest.select_nth_unstable_by(SAMPLE, |a, b| a.0.total_cmp(&b.0));
        nearest.truncate(SAMPLE);
    }
    let weights: Vec<f64> = nearest.into_iter().map(|(_, weight)| weight).collect();
    let mut units: Vec<f64> = Vec::new();
    let mut chained = weights.first().copied();
    for pair in weights.windows(2) {
        let shared = common_unit(pair[0], pair[1]);
        // Pairs alone would miss the 1 that 6, 10 and 15 share.
        chained =
            shared.map(|unit| chained.and_then(|other| common_unit(unit, other)).unwrap_or(unit)).or(chained);
        for unit in [shared, chained].into_iter().flatten() {
            let multiples = || weights.iter().filter(|&&weight| is_multiple(weight, unit)).count();
            if !units.iter().any(|&known| are_the_same(known, unit)) && 2 * multiples() >= weights.len() {
                units.push(unit);
            }
        }
    }
    units.sort_by(|a, b| b.total_cmp(a));
    units.drain(..units.len().saturating_sub(MOST_UNITS));
    units.extend(units.last().and_then(|&smallest| finer_unit(swaps, smallest)));
    units
}

/// A unit that also fits some of the swaps that are odd for this one. Rates that are rounded to two digits have
/// a finer unit among the few smallest sites than among the rest, and a sample can miss them.
fn finer_unit(swaps: &[Swap], coarse: f64) -> Option<f64> {
    let mut unit = coarse;
    let mut tries = 0;
    for weight in swaps.iter().step_by(swaps.len().div_ceil(REFINED_FROM)).map(|swap| swap.weight.abs()) {
        if tries < MOST_REFINEMENTS && !is_multiple(weight, unit) {
            tries += 1;
            unit = common_unit(unit, weight).filter(|&finer| finer * FINEST > coarse).unwrap_or(unit);
        }
    }
    (unit < coarse).then_some(unit)
}

pub(super) fn are_the_same(unit: f64, other: f64) -> bool {
    (unit - other).abs() <= NEGLIGIBLE * other
}

pub(super) fn is_multiple(weight: f64, unit: f64) -> bool {
    offset(weight, unit) <= ON_LATTICE * weight
}

#[inline]
fn offset(weight: f64, unit: f64) -> f64 {
    // Adding and taking away 2^52 rounds to a whole number without a call into the maths library.
    const WHOLE: f64 = 4_503_599_627_370_496.0;
    (weight - ((weight / unit + WHOLE) - WHOLE) * unit).abs()
}

/// The largest unit that both weights are multiples of, by Euclid's algorithm. A wrong unit weakens the bound
/// but cannot make it false, since each weight's offset from the lattice is measured afterwards.
fn common_unit(first: f64, second: f64) -> Option<f64> {
    let are_whole = first.fract() == 0.0 && second.fract() == 0.0 && first.max(second) < 2_f64.powi(53);
    let noise = if are_whole { 0.0 } else { 2.0 * f64::EPSILON };
    let mut larger = Residue { value: first, error: noise * first, seconds: 0.0 };
    let mut smaller = Residue { value: second, error: noise * second, seconds: 1.0 };
    while smaller.value.abs() > smaller.error {
        let times = (larger.value / smaller.value).round();
        let next = Residue {
            value: (-times).mul_add(smaller.value, larger.value),
            error: larger.error + times.abs() * smaller.error,
            seconds: larger.seconds - times * smaller.seconds,
        };
        larger = std::mem::replace(&mut smaller, next);
    }
    // The last residue that is not 0 has lost most of its digits, but the whole numbers have lost none: a
    // multiple of `first` has met `seconds` times `second`, so `first` is that many units.
    (smaller.error < TRUSTED * larger.value.abs()).then(|| first / smaller.seconds.abs())
}

/// A sum of whole multiples of two weights.
#[derive(Clone, Copy)]
struct Residue {
    value: f64,
    error: f64,
    /// The multiple of the second weight.
    seconds: f64,
}

/// How one class's swaps lie on a lattice.
pub(super) struct Fit {
    /// The most by which rounding can shift a remainder.
    pub drift: f64,
    /// The least reduced cost of a swap that is off the lattice; infinite if none is.
    pub least_odd: f64,
}

impl Fit {
    #[inline]
    pub fn of<'a>(swaps: impl Iterator<Item = &'a Swap>, unit: f64, price: f64) -> Self {
        let mut drift = 0.0_f64;
        let mut least_odd = f64::INFINITY;
        for swap in swaps {
            let (size, offset) = (swap.weight.abs(), offset(swap.weight.abs(), unit));
            if offset <= ON_LATTICE * size {
                drift = drift.max(offset + f64::EPSILON * size);
            } else {
                least_odd = least_odd.min(swap.reduced_cost(price));
                drift = drift.max(f64::EPSILON * (size + unit));
            }
        }
        Self { drift, least_odd }
    }
}

/// Rounding must never carry a remainder of 0 round to a whole unit, so it is pushed up, to be taken off again.
fn unused(slack: f64, unit: f64, error: f64) -> f64 {
    (slack + error).rem_euclid(unit)
}

/// The slack that swaps on the lattice cannot use, if their drifts add up to `error`.
pub(super) fn waste(slack: f64, unit: f64, error: f64) -> f64 {
    (unused(slack, unit, error) - 2.0 * error).max(0.0)
}

fn bound_for_unit(core: &Core, question: Question, unit: f64) -> Lattice {
    let Question { price, slack, threshold, .. } = question;
    let mut error = 0.0;
    let mut odd: Vec<(f64, u32)> = Vec::new();
    for position in 0..core.classes.len() {
        let open = core.swaps_of(position).iter().filter(|swap| swap.reduced_cost(price) < threshold);
        let Fit { drift, least_odd } = Fit::of(open, unit, price);
        error += drift;
        if least_odd.is_finite() {
            odd.push((least_odd, position as u32));
        }
    }
    let waste = if odd.is_empty() { waste(slack, unit, error) } else { 0.0 };
    let program = least_excess(core, question, (unit, error), unused(slack, unit, error), odd);
    Lattice {
        excess: (program.least - 2.0 * error * price).max(0.0),
        excess_unit: Some(unit),
        waste,
        unit: Some(unit),
        promising: program.promising,
        work: core.swaps.len() + program.work,
    }
}

/// What the program over remainders finds.
#[derive(Default)]
struct LeastExcess {
    /// The least sum of odd swaps' reduced costs and the price of the remainder.
    least: f64,
    promising: Vec<u32>,
    work: usize,
}

fn least_excess(
    core: &Core,
    Question { price, most_work, .. }: Question,
    (unit, error): (f64, f64),
    unused: f64,
    mut odd: Vec<(f64, u32)>,
) -> LeastExcess {
    let mut best = Remainder { unused, reduced_cost: 0.0, link: usize::MAX };
    let excess = |state: &Remainder| state.reduced_cost + price * state.unused;
    odd.retain(|&(reduced_cost, _)| reduced_cost < excess(&best));
    // Remainders that differ only by rounding count as one, and each round gives that much away.
    let tie = price * error.min(NEGLIGIBLE * unit);
    let mut given_away = 0.0;
    if odd.iter().filter(|class| class.0 < NEGLIGIBLE * price * unit).count() > MOST_FREE {
        return LeastExcess::default();
    }
    odd.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut states = vec![best];
    let mut trail = Vec::new();
    let mut work = 0;
    let mut unexplored = f64::INFINITY;
    for (least_reduced_cost, position) in odd {
        let swaps = core.swaps_of(position as usize);
        work += WORK_FOR_A_REMAINDER * states.len() * swaps.len();
        if least_reduced_cost >= excess(&best) || states.len() > MOST_REMAINDERS || work > most_work {
            unexplored = least_reduced_cost.max(0.0);
            break;
        }
        for index in 0..states.len() {
            let from = states[index];
            for swap in swaps {
                let reduced_cost = from.reduced_cost + swap.reduced_cost(price).max(0.0);
                if reduced_cost < excess(&best) {
                    trail.push((from.link, position));
                    let state = Remainder {
                        unused: (from.unused - swap.weight).rem_euclid(unit),
                        reduced_cost,
                        link: trail.len() - 1,
                    };
                    best = if excess(&state) < excess(&best) { state } else { best };
                    states.push(state);
                }
            }
        }
        // A state can be imitated by one with a larger remainder that leaves the difference unused.
        states.sort_by(|a, b| b.unused.total_cmp(&a.unused).then(a.reduced_cost.total_cmp(&b.reduced_cost)));
        given_away += tie;
        let mut imitation = f64::INFINITY;
        states.retain(|state| {
            let needed = excess(state) < imitation - tie;
            imitation = if needed { excess(state) } else { imitation };
            needed && state.reduced_cost < excess(&best)
        });
    }
    let path = std::iter::successors(trail.get(best.link), |link| trail.get(link.0));
    let promising = path.map(|link| link.1).collect();
    LeastExcess { least: excess(&best).min(unexplored) - given_away, promising, work }
}
