//! Which operators each site runs.

use fixedbitset::FixedBitSet;

use crate::{Error, Subject, limits};

/// The operators that a site runs, as indices into [`Application::operators`](crate::Application::operators).
///
/// Collect one from indices. Only [`check`](crate::check) says whether it is legal.
#[derive(Clone, Default)]
pub struct Cut(FixedBitSet);

impl Cut {
    /// Whether the site runs that operator.
    pub fn contains(&self, operator: usize) -> bool {
        self.0.contains(operator)
    }

    /// Its operators, in ascending order.
    pub fn operators(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.ones()
    }

    /// Whether all its operators are in `other` too.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    pub(crate) fn insert(&mut self, operator: usize) {
        self.0.grow_and_insert(operator);
    }
}

impl FromIterator<usize> for Cut {
    fn from_iter<I: IntoIterator<Item = usize>>(operators: I) -> Self {
        let mut cut = Self::default();
        // An index that no application has must not size the set. The checker refuses the limit just the same.
        operators.into_iter().for_each(|operator| cut.insert(operator.min(limits::NODES)));
        cut
    }
}

// A bitset's own equality and hash count its length, which depends on how it was built.
impl PartialEq for Cut {
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl Eq for Cut {}

impl std::hash::Hash for Cut {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.operators().for_each(|operator| state.write_usize(operator));
    }
}

impl std::fmt::Debug for Cut {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_set().entries(self.operators()).finish()
    }
}

/// A cut for each site.
#[derive(Clone, Debug)]
pub struct Plan {
    /// May hold cuts that no site runs.
    pub(crate) cuts: Vec<Cut>,
    pub(crate) choices: Vec<u32>,
}

/// The sites of a [`Plan`] that run the same cut.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// What they run.
    pub cut: &'a Cut,
    /// Their indices, in ascending order.
    pub sites: Vec<usize>,
}

impl Plan {
    /// A plan in which each site in turn runs the cut at its index in `cuts`.
    ///
    /// # Errors
    /// An index is past the end of `cuts`.
    pub fn new(cuts: Vec<Cut>, choices: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let mut first = hashbrown::HashMap::new();
        let canonical: Vec<u32> = (0..).zip(&cuts).map(|(i, cut)| *first.entry(cut).or_insert(i)).collect();
        drop(first);
        let lookup = |(site, choice): (usize, usize)| {
            canonical.get(choice).copied().ok_or_else(|| {
                Error::about(Subject::Site(site), format!("site {site} takes cut {choice} of {}", cuts.len()))
            })
        };
        let choices = choices.into_iter().enumerate().map(lookup).collect::<Result<_, _>>()?;
        Ok(Self { cuts, choices })
    }

    /// A plan in which so many sites all run one cut.
    pub(crate) fn everywhere(cut: &Cut, sites: usize) -> Self {
        Self { cuts: vec![cut.clone()], choices: vec![0; sites] }
    }

    /// The number of sites.
    pub fn site_count(&self) -> usize {
        self.choices.len()
    }

    /// What a site runs.
    pub fn cut(&self, site: usize) -> &Cut {
        &self.cuts[self.choices[site] as usize]
    }

    /// The cuts that [`choices`](Self::choices) refers to. There may be some that no site runs.
    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    /// Each site's index into [`cuts`](Self::cuts). Sites that run the same cut have the same index.
    pub fn choices(&self) -> &[u32] {
        &self.choices
    }

    /// The sites grouped by cut, smallest cut first.
    pub fn placements(&self) -> Vec<Placement<'_>> {
        let mut counts = vec![0; self.cuts.len()];
        self.choices.iter().for_each(|&choice| counts[choice as usize] += 1);
        let empty = |(cut, count)| Placement { cut, sites: Vec::with_capacity(count) };
        let mut placements: Vec<_> = self.cuts.iter().zip(counts).map(empty).collect();
        for (site, &choice) in self.choices.iter().enumerate() {
            placements[choice as usize].sites.push(site);
        }
        placements.retain(|placement| !placement.sites.is_empty());
        placements.sort_by_cached_key(|placement| placement.cut.operators().count());
        placements
    }
}

impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        self.site_count() == other.site_count()
            && (0..self.site_count()).all(|site| self.cut(site) == other.cut(site))
    }
}
