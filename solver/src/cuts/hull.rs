//! Finds the best cut on a long frontier by searching its convex hull instead of trying each cut.

use std::ops::Range;

/// A site's valuation of cuts: `compute × self.compute + traffic × self.traffic`.
#[derive(Clone, Copy)]
pub(crate) struct Valuation {
    pub compute: f64,
    pub traffic: f64,
}

pub(crate) struct Hull {
    points: Vec<(f64, f64)>,
    vertices: Vec<usize>,
    /// Following these from cut `i` walks the hull of the cuts up to `i`. An end points to itself.
    before: Vec<usize>,
    /// Likewise for the cuts from `i` on.
    after: Vec<usize>,
    /// The hull's traffic at each cut's compute.
    envelope: Vec<f64>,
}

fn slope(a: (f64, f64), b: (f64, f64)) -> f64 {
    (a.1 - b.1) / (b.0 - a.0)
}

impl Hull {
    pub fn new(compute: &[f64], traffic: &[f64]) -> Self {
        let points: Vec<(f64, f64)> = compute.iter().copied().zip(traffic.iter().copied()).collect();
        let slope = |a: usize, b: usize| slope(points[a], points[b]);
        let bends = |a, b, c| slope(a, b) > slope(b, c);
        let last = points.len() - 1;
        let (mut before, mut after) = (vec![0; last + 1], vec![last; last + 1]);
        for i in 1..=last {
            let mut top = i - 1;
            while before[top] != top && !bends(before[top], top, i) {
                top = before[top];
            }
            before[i] = top;
        }
        for i in (0..last).rev() {
            let mut top = i + 1;
            while after[top] != top && !bends(i, top, after[top]) {
                top = after[top];
            }
            after[i] = top;
        }
        let vertices: Vec<usize> =
            std::iter::successors(Some(0), |&i| (i < last).then(|| after[i])).collect();
        let mut envelope = traffic.to_vec();
        for pair in vertices.windows(2) {
            let (a, b) = (pair[0], pair[1]);
            for i in a + 1..b {
                envelope[i] = traffic[i].min(traffic[b] + slope(a, b) * (compute[b] - compute[i]));
            }
        }
        Self { points, vertices, before, after, envelope }
    }

    /// The vertices, each with the traffic saved for each unit of compute on the way to it.
    pub fn corners(&self) -> impl Iterator<Item = (usize, f64)> {
        let edge = |pair: &[usize]| (pair[1], slope(self.points[pair[0]], self.points[pair[1]]));
        std::iter::once((0, f64::INFINITY)).chain(self.vertices.windows(2).map(edge))
    }

    /// Whether `later` is at least as good as `earlier`. Differences lose less to rounding than values do.
    #[inline]
    fn pays(&self, by: Valuation, earlier: usize, later: usize) -> bool {
        let (a, b) = (self.points[earlier], self.points[later]);
        by.compute * (b.0 - a.0) <= by.traffic * (a.1 - b.1)
    }

    /// The best of all cuts; of equals, the one with least traffic.
    pub fn best(&self, by: Valuation) -> usize {
        let edges = &self.vertices[..self.vertices.len() - 1];
        self.vertices[edges.partition_point(|&vertex| self.pays(by, vertex, self.after[vertex]))]
    }

    /// The best cut in a range that is not empty and leaves out `best`, the best of all.
    pub fn best_within(&self, by: Valuation, best: usize, range: Range<usize>) -> usize {
        let mut cut = best.clamp(range.start, range.end - 1);
        if best >= range.end {
            while self.before[cut] != cut && !self.pays(by, self.before[cut], cut) {
                cut = self.before[cut];
            }
        } else {
            while self.after[cut] != cut && self.pays(by, cut, self.after[cut]) {
                cut = self.after[cut];
            }
        }
        if range.contains(&cut) {
            return cut;
        }
        range.clone().fold(range.start, |best, cut| if self.pays(by, best, cut) { cut } else { best })
    }

    /// A range around `centre` that holds every cut worth at most `allowance` more than it.
    pub fn around(&self, by: Valuation, centre: usize, allowance: f64) -> Range<usize> {
        let value = |compute: f64, traffic: f64| by.compute * compute + by.traffic * traffic;
        let limit =
            (value(self.points[centre].0, self.points[centre].1) + allowance.max(0.0)) * (1.0 + 1e-13);
        // The envelope is convex, so once it is past the limit it stays there.
        let past = |&cut: &usize| value(self.points[cut].0, self.envelope[cut]) > limit;
        let start = (0..centre).rev().find(past).map_or(0, |cut| cut + 1);
        start..(centre + 1..self.points.len()).find(past).unwrap_or(self.points.len())
    }
}
