//! The sites' hardware tags. A fleet has few different lists of them, so each is stored once.

use hashbrown::HashMap;

/// It takes no room until a site has a tag.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags {
    /// The lists that are not empty. List `n` is at index `n - 1`, and list 0 is the empty one.
    lists: Vec<Vec<String>>,
    numbers: HashMap<Vec<String>, u32>,
    /// Each site's list, up to the last site that has a tag.
    list_of: Vec<u32>,
}

impl Tags {
    /// Every list in the order of their numbers, the empty one first.
    pub fn lists(&self) -> impl Iterator<Item = &[String]> {
        std::iter::once(&[][..]).chain(self.lists.iter().map(Vec::as_slice))
    }

    #[inline]
    pub fn number(&self, site: usize) -> usize {
        self.list_of.get(site).map_or(0, |&number| number as usize)
    }

    #[inline]
    pub fn get(&self, site: usize) -> &[String] {
        self.number(site).checked_sub(1).map_or(&[], |index| &self.lists[index])
    }

    /// Sets the tags of a site that comes after all those so far.
    #[inline]
    pub fn push(&mut self, site: usize, tags: &[String]) {
        if !tags.is_empty() {
            let number = self.include(tags);
            self.list_of.resize(site, 0);
            self.list_of.push(number);
        }
    }

    /// Adds the tags of other sites, after those of so many `sites`.
    pub fn append(&mut self, sites: usize, other: &Self) {
        if other.list_of.is_empty() {
            return;
        }
        let mut numbers = vec![0];
        numbers.extend(other.lists.iter().map(|tags| self.include(tags)));
        self.list_of.resize(sites, 0);
        self.list_of.extend(other.list_of.iter().map(|&number| numbers[number as usize]));
    }

    fn include(&mut self, tags: &[String]) -> u32 {
        if let Some(&number) = self.numbers.get(tags) {
            return number;
        }
        self.lists.push(tags.to_vec());
        self.numbers.insert(tags.to_vec(), self.lists.len() as u32);
        self.lists.len() as u32
    }
}
