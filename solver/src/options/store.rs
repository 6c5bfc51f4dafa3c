//! Every site's options, stored in one shelf for each chunk of sites.

use hashbrown::HashMap;

use crate::threads::CHUNK;
use crate::{Cut, Plan};

/// A legal cut that fits a site.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SiteOption {
    /// Its index among [`SiteOptions::cuts`].
    pub cut: usize,
    /// What the site then adds to the objective, any move included.
    pub cost: f64,
    /// The bytes a second that the site then sends.
    pub traffic: f64,
}

/// Each site's options. See [`site_options`](crate::site_options).
#[derive(Clone, Debug)]
pub struct SiteOptions {
    pub(super) cuts: CutIds,
    pub(super) shelves: Vec<Shelf>,
    /// Each site's index into `stays`. It is empty where no previous plan counts.
    pub(super) group_of: Vec<u32>,
    pub(super) stays: Vec<Stay>,
    /// Whether a site's entries may start with cuts that are out of their order.
    pub(super) has_extras: bool,
}

/// What staying means for a group of sites.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stay {
    /// The id of their previous cut, if it is still legal.
    pub cut: Option<u32>,
    /// What any other cut costs extra.
    pub charge: f64,
}

impl Stay {
    pub const FREE: Self = Self { cut: None, charge: 0.0 };

    #[inline(always)]
    pub fn charge_for(&self, cut: u32) -> f64 {
        if self.cut == Some(cut) { 0.0 } else { self.charge }
    }
}

/// Numbers cuts in the order in which they come.
#[derive(Clone, Debug, Default)]
pub(super) struct CutIds {
    pub list: Vec<Cut>,
    ids: HashMap<Cut, u32>,
}

impl CutIds {
    pub fn find(&self, cut: &Cut) -> Option<u32> {
        self.ids.get(cut).copied()
    }

    pub fn include(&mut self, cut: &Cut) -> u32 {
        self.find(cut).unwrap_or_else(|| {
            let id = self.list.len() as u32;
            self.ids.insert(cut.clone(), id);
            self.list.push(cut.clone());
            id
        })
    }
}

/// One option as it is stored: with its cut's id, and no charge for a move.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    pub cut: u32,
    pub cost: f64,
    pub traffic: f64,
}

/// The options of one chunk of sites.
#[derive(Clone, Debug)]
pub(super) struct Shelf {
    /// The chunk's site `s` has the entries from `starts[s]` up to `starts[s + 1]`.
    starts: Vec<u32>,
    pub entries: Vec<Entry>,
}

impl Shelf {
    pub fn new(sites: usize) -> Self {
        /// Most sites have about this many.
        const OPTIONS_FOR_A_SITE: usize = 6;
        let mut starts = Vec::with_capacity(sites + 1);
        starts.push(0);
        Self { starts, entries: Vec::with_capacity(sites * OPTIONS_FOR_A_SITE) }
    }

    #[inline]
    pub fn close_site(&mut self) {
        self.starts.push(self.entries.len() as u32);
    }

    fn sites(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn at(&self, position: usize) -> &[Entry] {
        &self.entries[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}

impl SiteOptions {
    /// The id of the smallest legal cut.
    pub(crate) const CLOUD: u32 = 0;

    /// The cuts that the options refer to. There may be some that no site has.
    pub fn cuts(&self) -> &[Cut] {
        &self.cuts.list
    }

    /// A site's options: its previous cut if that fits, and then the others by rising cost and falling traffic. There
    /// are none if no cut fits it.
    #[inline]
    pub fn at(&self, site: usize) -> impl ExactSizeIterator<Item = SiteOption> + DoubleEndedIterator + '_ {
        let stay = self.stay(site);
        self.entries(site).iter().map(move |&Entry { cut, cost, traffic }| SiteOption {
            cut: cut as usize,
            cost: cost + stay.charge_for(cut),
            traffic,
        })
    }

    /// The number of sites.
    pub fn site_count(&self) -> usize {
        self.shelves.last().map_or(0, |last| (self.shelves.len() - 1) * CHUNK + last.sites())
    }

    pub(super) fn entry_count(&self) -> usize {
        self.shelves.iter().map(|shelf| shelf.entries.len()).sum()
    }

    #[inline(always)]
    pub(super) fn entries(&self, site: usize) -> &[Entry] {
        self.shelves[site / CHUNK].at(site % CHUNK)
    }

    #[inline(always)]
    pub(super) fn stay(&self, site: usize) -> Stay {
        self.group_of.get(site).map_or(Stay::FREE, |&group| self.stays[group as usize])
    }

    /// Gives each site that has no option the cut and traffic that `stand_in` gives, at no cost.
    pub(crate) fn fill_in<'c>(&mut self, mut stand_in: impl FnMut(usize) -> Option<(&'c Cut, f64)>) {
        for (index, shelf) in self.shelves.iter_mut().enumerate() {
            let mut filled = Shelf::new(shelf.sites());
            for position in 0..shelf.sites() {
                filled.entries.extend(shelf.at(position));
                if shelf.at(position).is_empty()
                    && let Some((cut, traffic)) = stand_in(index * CHUNK + position)
                {
                    filled.entries.push(Entry { cut: self.cuts.include(cut), cost: 0.0, traffic });
                }
                filled.close_site();
            }
            *shelf = filled;
        }
    }

    /// The plan in which each site takes the cut with that id.
    pub(crate) fn plan(&self, choices: Vec<u32>) -> Plan {
        Plan { cuts: self.cuts.list.clone(), choices }
    }
}
