//! Cuts as lists that share their tails.
//!
//! A chain of n operators has n cuts of up to n operators. As lists they take n links in all, and only the cuts
//! that a plan uses are ever spelt out.

use crate::Cut;
use crate::sum::Sum;

/// A list, by its first link.
#[derive(Clone, Copy)]
pub(crate) struct List(u32);

impl List {
    pub const EMPTY: Self = Self(u32::MAX);
}

struct Link {
    operator: u32,
    rest: List,
}

/// A link always comes after those in its rest.
#[derive(Default)]
pub(crate) struct Members(Vec<Link>);

impl Members {
    pub fn push(&mut self, operator: usize, rest: List) -> List {
        self.0.push(Link { operator: operator as u32, rest });
        List(self.0.len() as u32 - 1)
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<Link>()
    }

    pub fn operators(&self, list: List) -> impl Iterator<Item = usize> {
        let link = |list: List| self.0.get(list.0 as usize);
        std::iter::successors(link(list), move |last| link(last.rest)).map(|link| link.operator as usize)
    }

    /// For each list, the sum of a figure over its operators.
    pub fn sums(&self, lists: &[List], figure: impl Fn(usize) -> f64) -> Vec<f64> {
        self.fold(lists, |sum: &mut Sum, operator| sum.add(figure(operator)))
            .into_iter()
            .map(Sum::value)
            .collect()
    }

    pub fn cuts(&self, lists: &[List]) -> Vec<Cut> {
        self.fold(lists, Cut::insert)
    }

    /// Folds each list's operators. A list whose tail is another of the lists goes on from that one's result.
    fn fold<T: Clone + Default>(&self, lists: &[List], add: impl Fn(&mut T, usize)) -> Vec<T> {
        let mut results = vec![T::default(); lists.len()];
        let mut tails_first: Vec<usize> = (0..lists.len()).collect();
        tails_first.sort_unstable_by_key(|&index| lists[index].0);
        // For each link, the list that starts there and has its result.
        let mut done = vec![u32::MAX; self.0.len()];
        for index in tails_first {
            let first = lists[index].0 as usize;
            let links =
                std::iter::successors(Some(first), |&at| self.0.get(at).map(|link| link.rest.0 as usize));
            let is_new = |at: &usize| done.get(*at) == Some(&u32::MAX);
            let tail = links.clone().find(|at| !is_new(at)).and_then(|at| done.get(at));
            let mut result = tail.map_or_else(T::default, |&tail| results[tail as usize].clone());
            links.take_while(is_new).for_each(|at| add(&mut result, self.0[at].operator as usize));
            results[index] = result;
            if let Some(done) = done.get_mut(first) {
                *done = index as u32;
            }
        }
        results
    }
}
