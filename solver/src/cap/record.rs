//! Notes the search's bounds and splits for a certificate. It does nothing unless one is wanted.

use std::rc::Rc;

use fogcut_certificate::{Cap, CapBranch, CapEnd, Link};
use hashbrown::HashMap;

use crate::Cut;

/// A proof that ignores the cap. One with no links says that nothing fits.
pub(super) type Links = Rc<Vec<Link>>;

#[derive(Default)]
pub(super) struct Record {
    is_wanted: bool,
    branches: Vec<CapBranch>,
    proofs: Vec<Links>,
    /// Many sets are ruled out by the same prices, which are kept once.
    indices: HashMap<*const Vec<Link>, u32>,
}

impl Record {
    /// The branch of the root.
    pub const ROOT: u32 = 0;

    /// `prices` are those of all offers.
    pub fn new(is_wanted: bool, prices: &Links) -> Self {
        let mut record = Self { is_wanted, branches: vec![CapBranch::default()], ..Self::default() };
        record.index_of(prices);
        record
    }

    fn index_of(&mut self, links: &Links) -> u32 {
        *self.indices.entry(Rc::as_ptr(links)).or_insert_with(|| {
            self.proofs.push(Rc::clone(links));
            self.proofs.len() as u32 - 1
        })
    }

    pub fn offers(&mut self, branch: u32, offers: &[f64]) {
        if self.is_wanted {
            self.branches[branch as usize].offers = offers.to_vec();
        }
    }

    pub fn close(&mut self, branch: u32, links: &Links) {
        if self.is_wanted {
            self.branches[branch as usize].end = Some(CapEnd::Among(self.index_of(links)));
        }
    }

    /// The branches without a cut, and with it open.
    pub fn split(&mut self, branch: u32, cut: usize) -> [u32; 2] {
        if !self.is_wanted {
            return [Self::ROOT; 2];
        }
        let first = self.branches.len() as u32;
        let parts = [first, first + 1];
        self.branches.extend([CapBranch::default(), CapBranch::default()]);
        self.branches[branch as usize].end = Some(CapEnd::Cut { cut: cut as u32, parts });
        parts
    }

    pub fn finish(self, cuts: &[Cut]) -> Cap {
        Cap {
            cuts: cuts.iter().map(|cut| cut.operators().map(|operator| operator as u32).collect()).collect(),
            proofs: self.proofs.into_iter().map(Rc::unwrap_or_clone).collect(),
            branches: self.branches,
        }
    }
}
