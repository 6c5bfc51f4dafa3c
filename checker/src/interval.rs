//! Outward-rounded arithmetic on numbers that are 0 or more.
//!
//! An operation on floats gives the float nearest to the true result. So the true result lies between the two floats
//! beside that one.

use std::ops::{Add, AddAssign, Div, Mul};

/// Two floats that enclose a number. Nothing times infinity is 0, as nothing of nothing is in the model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The float before one that is 0 or more, but not below 0.
#[inline(always)]
fn below(value: f64) -> f64 {
    f64::from_bits(value.to_bits().saturating_sub(1))
}

/// The float after one that is 0 or more, but not past infinity.
#[inline(always)]
fn above(value: f64) -> f64 {
    f64::from_bits((value.to_bits() + 1).min(f64::INFINITY.to_bits()))
}

/// A number that is known exactly. Anything that is not above 0 becomes 0.
#[inline(always)]
pub(crate) fn exact(value: f64) -> Interval {
    let value = if value > 0.0 { value } else { 0.0 };
    Interval { low: value, high: value }
}

impl Interval {
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };
    pub const ONE: Self = Self { low: 1.0, high: 1.0 };

    /// The difference, or 0 if that is below 0. The other number must be finite.
    #[inline(always)]
    pub fn excess_over(self, other: Self) -> Self {
        Self {
            low: if self.low > other.high { below(self.low - other.high) } else { 0.0 },
            high: if self.high > other.low { above(self.high - other.low) } else { 0.0 },
        }
    }

    pub fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    /// It is 0 only if it truly is, since no positive result is ever rounded to a high end of 0.
    pub fn is_zero(self) -> bool {
        self.high == 0.0
    }
}

impl Add for Interval {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // Adding 0 is exact, and would otherwise widen a long sum of few terms.
        let rounded = |a: f64, b: f64, outward: fn(f64) -> f64| {
            if a == 0.0 || b == 0.0 { a + b } else { outward(a + b) }
        };
        Self { low: rounded(self.low, other.low, below), high: rounded(self.high, other.high, above) }
    }
}

impl AddAssign for Interval {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Interval {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let rounded = |a: f64, b: f64, outward: fn(f64) -> f64| {
            if a == 0.0 || b == 0.0 { 0.0 } else { outward(a * b) }
        };
        Self { low: rounded(self.low, other.low, below), high: rounded(self.high, other.high, above) }
    }
}

impl Div for Interval {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let rounded = |a: f64, b: f64, outward: fn(f64) -> f64| {
            if a == 0.0 || b == f64::INFINITY { 0.0 } else { outward(a / b) }
        };
        Self { low: rounded(self.low, other.high, below), high: rounded(self.high, other.low, above) }
    }
}

/// A long sum of floats that are 0 or more. Short blocks are added plainly, and then widened by all that this can be off.
/// The blocks are added in pairs, then pairs of pairs, so no term is rounded more than a few dozen times.
#[derive(Clone, Default)]
pub(crate) struct Sum {
    block: f64,
    terms_in_block: u32,
    blocks: u64,
    /// A sum of 2^k blocks for each bit k that is set in their count, the largest first.
    parts: Vec<Interval>,
}

impl Sum {
    const BLOCK: u32 = 16;

    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        self.block += term;
        self.terms_in_block += 1;
        if self.terms_in_block == Self::BLOCK {
            self.close_block();
        }
    }

    fn open_block(&self) -> Interval {
        let error = f64::from(self.terms_in_block) * f64::EPSILON;
        exact(self.block) * Interval { low: 1.0 - error, high: 1.0 + error }
    }

    fn close_block(&mut self) {
        let mut part = self.open_block();
        for _ in 0..self.blocks.trailing_ones() {
            part += self.parts.pop().unwrap_or_default();
        }
        self.parts.push(part);
        self.blocks += 1;
        self.block = 0.0;
        self.terms_in_block = 0;
    }

    pub fn total(&self) -> Interval {
        self.parts.iter().rev().fold(self.open_block(), |total, &part| total + part)
    }
}

pub(crate) fn sum(terms: impl IntoIterator<Item = f64>) -> Interval {
    let mut sum = Sum::default();
    terms.into_iter().for_each(|term| sum.add(term));
    sum.total()
}

#[cfg(test)]
mod tests {
    use super::{Interval, exact, sum};

    /// Whole numbers up to 2^128 are exact, and so is a float of 2^53 or more as one of those.
    fn encloses(interval: Interval, value: u128) -> bool {
        interval.low as u128 <= value && value <= interval.high as u128
    }

    #[test]
    fn results_enclose_the_true_ones() {
        let mut state = 1_u64;
        let mut draw = |shift: u32| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            u128::from(state >> 11 | 1 << 52) << shift
        };
        for round in 0..1000 {
            let large = draw(2 + round % 10);
            let small = draw(1);
            let [first, second] = [large, small].map(|value| exact(value as f64));
            assert!(encloses(first + second, large + small));
            assert!(encloses(first.excess_over(second), large - small));
            assert!(encloses(first * second, large * small));
            assert!(encloses(first * second / first, small));

            let terms: Vec<u128> = (0..round).map(|_| draw(1)).collect();
            let total = sum(terms.iter().map(|&term| term as f64));
            assert!(encloses(total, terms.iter().sum()));
            assert!(total.high - total.low <= 2e-14 * total.low);
        }
    }

    #[test]
    fn only_nothing_is_zero() {
        let endless = exact(f64::INFINITY);
        assert!((Interval::ZERO * endless).is_zero() && (Interval::ZERO / Interval::ZERO).is_zero());
        assert!(!(exact(1e-200) * exact(1e-200)).is_zero());
    }
}
