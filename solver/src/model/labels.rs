//! A label for each site, such as its hardware tags or its region. A fleet has few different ones, so each is stored once.

use std::borrow::Borrow;
use std::hash::Hash;

use hashbrown::HashMap;

/// It takes no room until a site has a label.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels<T> {
    /// Label `n` is at index `n - 1`, and 0 stands for none.
    labels: Vec<T>,
    numbers: HashMap<T, u32>,
    /// Each site's number, up to the last site that has a label.
    number_of: Vec<u32>,
}

impl<T: Clone + Eq + Hash> Labels<T> {
    /// The label for each number in turn, from 0.
    pub fn by_number(&self) -> impl Iterator<Item = Option<&T>> {
        std::iter::once(None).chain(self.labels.iter().map(Some))
    }

    #[inline]
    pub fn number(&self, site: usize) -> usize {
        self.number_of.get(site).map_or(0, |&number| number as usize)
    }

    #[inline]
    pub fn get(&self, site: usize) -> Option<&T> {
        self.labels.get(self.number(site).checked_sub(1)?)
    }

    /// Sets the label of a site that comes after all those so far.
    #[inline]
    pub fn push<L>(&mut self, site: usize, label: Option<&L>)
    where
        L: Eq + Hash + ToOwned<Owned = T> + ?Sized,
        T: Borrow<L>,
    {
        let Some(label) = label else { return };
        let number = self.numbers.get(label).copied().unwrap_or_else(|| self.add(label.to_owned()));
        self.number_of.resize(site, 0);
        self.number_of.push(number);
    }

    /// Adds the labels of other sites, after those of so many `sites`.
    pub fn append(&mut self, sites: usize, other: &Self) {
        if other.number_of.is_empty() {
            return;
        }
        let mut numbers = vec![0];
        for label in &other.labels {
            numbers.push(self.numbers.get(label).copied().unwrap_or_else(|| self.add(label.clone())));
        }
        self.number_of.resize(sites, 0);
        self.number_of.extend(other.number_of.iter().map(|&number| numbers[number as usize]));
    }

    fn add(&mut self, label: T) -> u32 {
        self.labels.push(label.clone());
        self.numbers.insert(label, self.labels.len() as u32);
        self.labels.len() as u32
    }
}
