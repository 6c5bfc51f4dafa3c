//! The sites' names, end to end in one string.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use hashbrown::DefaultHashBuilder;

use super::numerals::Numerals;

/// With this many bits for each name, about one in 16 shares its hash by chance.
const BITS_FOR_A_NAME: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    text: String,
    ends: Vec<usize>,
    /// Whether some name does not [follow](follows) the one before it. Tables mostly count upward, which proves
    /// their names distinct with no hashing.
    is_unordered: bool,
    /// Where the sites go by their indices, these stand in for the text.
    numerals: Option<Numerals>,
}

/// Whether a name comes after another in the order that sorts whole numbers: by length, and then by bytes.
#[inline]
fn follows(name: &str, before: &str) -> bool {
    // Such short texts are compared sooner here than by a call to the C library.
    before.len() < name.len() || (before.len() == name.len() && before.bytes().lt(name.bytes()))
}

impl Names {
    pub fn with_capacity(names: usize) -> Self {
        Self { ends: Vec::with_capacity(names), ..Self::default() }
    }

    /// The names `0`, `1` and so on.
    pub fn numbered(count: usize) -> Self {
        Self { numerals: Some(Numerals::new(count)), ..Self::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.numerals.as_ref().map_or(self.ends.len(), Numerals::len)
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        if let Some(numerals) = &self.numerals {
            return numerals.get(index);
        }
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    #[inline(always)]
    fn note_order(&mut self, next: &str) {
        if !self.is_unordered && !self.ends.is_empty() {
            self.is_unordered = !follows(next, self.get(self.len() - 1));
        }
    }

    #[inline(always)]
    pub fn push(&mut self, name: &str) {
        if self.numerals.is_some() {
            *self = self.written_out();
        }
        self.note_order(name);
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }

    #[cold]
    fn written_out(&self) -> Self {
        let mut names = Self::with_capacity(self.len());
        (0..self.len()).for_each(|index| names.push(self.get(index)));
        names
    }

    pub fn append(&mut self, other: &Self) {
        if self.numerals.is_some() || other.numerals.is_some() {
            return (0..other.len()).for_each(|index| self.push(other.get(index)));
        }
        if !other.ends.is_empty() {
            self.note_order(other.get(0));
        }
        self.is_unordered |= other.is_unordered;
        let before = self.text.len();
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|end| before + end));
    }

    /// The first name that is the same as an earlier one.
    pub fn first_repeat(&self) -> Option<usize> {
        if !self.is_unordered {
            return None;
        }
        let mut seen = hashbrown::HashSet::new();
        self.possible_repeats().into_iter().find(|&index| !seen.insert(self.get(index)))
    }

    /// The names whose hash another's shares, in order. A set of all names would miss the cache at each one, where
    /// a bit for each hash does not.
    fn possible_repeats(&self) -> Vec<usize> {
        let bits = (BITS_FOR_A_NAME * self.len()).next_power_of_two();
        let hasher = DefaultHashBuilder::default();
        let hash = |index| (hasher.hash_one(self.get(index)) as usize & (bits - 1)) as u32;
        let hashes: Vec<u32> = (0..self.len()).map(hash).collect();
        let mut seen = FixedBitSet::with_capacity(bits);
        let shared: Vec<u32> = hashes.iter().copied().filter(|&hash| seen.put(hash as usize)).collect();
        seen.clear();
        seen.extend(shared.into_iter().map(|hash| hash as usize));
        (0..self.len()).filter(|&index| seen.contains(hashes[index] as usize)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    fn names(list: &[&str]) -> Names {
        let mut names = Names::default();
        list.iter().for_each(|name| names.push(name));
        names
    }

    #[test]
    fn numbered_names_take_others_after_them() {
        let mut all = Names::numbered(2);
        all.push("x");
        assert_eq!(all.first_repeat(), None);
        all.append(&Names::numbered(1));
        assert_eq!((0..all.len()).map(|index| all.get(index)).collect::<Vec<_>>(), ["0", "1", "x", "0"]);
        assert_eq!(all.first_repeat(), Some(3));
    }

    #[test]
    fn a_repeat_is_found_within_a_list_and_across_two() {
        let cases: [(&[&str], &[&str], _); 5] = [
            (&["8", "9"], &["10", "11"], None),
            (&["b", "a"], &["c"], None),
            (&["8", "9"], &["9", "10"], Some(2)),
            (&["8"], &["9", "8"], Some(2)),
            (&["8", "8"], &[], Some(1)),
        ];
        for (first, second, repeat) in cases {
            let mut all = names(first);
            all.append(&names(second));
            assert_eq!(all.first_repeat(), repeat, "{first:?} {second:?}");
        }
    }
}
