//! Every cut that is worth sharing, at every site. A cap needs this, since a cut that is beaten at each site can still be
//! the best for many together.

use pulp::{Simd, WithSimd};

use super::gather::Census;
use super::kernel::{Kernel, Terms};
use super::kind::Kinds;
use super::menu::Menu;
use super::repertoire::{busy_kinds, cuts_to_try, too_wide};
use super::store::{CutIds, Entry, Shelf, SiteOptions};
use crate::cuts::Halt;
use crate::limits::{self, usable_part};
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Cut, Objective, Problem};

/// One cut's figures at each site. Both are infinite where it does not fit, and the cost has any move in it.
#[derive(Clone, Default)]
pub(crate) struct Column {
    pub cost: Vec<f64>,
    pub traffic: Vec<f64>,
}

pub(crate) struct Dense {
    /// Those with the fewest operators first.
    cuts: CutIds,
    pub columns: Vec<Column>,
    sites: usize,
}

impl Dense {
    pub fn new(problem: &Problem, watch: &Watch, threads: Threads) -> Result<Self, Halt> {
        let kinds = Kinds::new(problem);
        let census = Census::new(&kinds, threads);
        let sites = problem.sites().len();
        let most = limits::CAPPED_CUTS.min(limits::OPTIONS / sites);
        let busy = Vec::from_iter(busy_kinds(&kinds, &census).take(2));
        let cuts = cuts_to_try(&kinds, &busy, problem.previous(), most, watch)?;
        let cuts = cuts.ok_or_else(|| Halt::Failed(too_wide("a cap", most)))?;
        let columns = priced(&kinds, &census, &cuts, threads);
        let mut dense = Self { cuts: CutIds::default(), columns: Vec::new(), sites };
        let is_beaten = |index: usize| {
            let beats = |other: usize| {
                columns[other].is_as_good_as(&columns[index])
                    && (other < index || !columns[index].is_as_good_as(&columns[other]))
            };
            (0..columns.len()).any(|other| other != index && beats(other))
        };
        let is_kept: Vec<bool> = (0..columns.len()).map(|index| !is_beaten(index)).collect();
        for ((cut, column), _) in cuts.iter().zip(columns).zip(is_kept).filter(|(_, is_kept)| *is_kept) {
            dense.cuts.include(cut);
            dense.columns.push(column);
        }
        Ok(dense)
    }

    /// A column for each of some legal cuts.
    pub fn columns_of(problem: &Problem, cuts: &[Cut], threads: Threads) -> Vec<Column> {
        let kinds = Kinds::new(problem);
        priced(&kinds, &Census::new(&kinds, threads), cuts, threads)
    }

    /// Some different cuts, with figures that the caller has worked out.
    pub fn of_columns(cuts: &[Cut], columns: Vec<Column>) -> Self {
        let mut ids = CutIds::default();
        cuts.iter().for_each(|cut| _ = ids.include(cut));
        Self { cuts: ids, sites: columns[0].cost.len(), columns }
    }

    pub fn cuts(&self) -> &[Cut] {
        &self.cuts.list
    }

    /// Each site's options, beaten or not.
    pub fn all_options(&self) -> SiteOptions {
        SiteOptions { has_extras: true, ..self.options(&Vec::from_iter(0..self.columns.len()), |_| {}) }
    }

    /// Each site's options when only some cuts are allowed, by their ascending indices.
    pub fn options_among(&self, allowed: &[usize]) -> SiteOptions {
        self.options(allowed, |entries| {
            entries.sort_by_key(|entry| (entry.cost.to_bits(), entry.traffic.to_bits()));
            entries.dedup_by(|later, kept| later.traffic >= kept.traffic);
        })
    }

    fn options(&self, allowed: &[usize], prune: impl Fn(&mut Vec<Entry>) + Sync) -> SiteOptions {
        let shelves = Threads::ONE.map(self.sites, |chunk| {
            let mut shelf = Shelf::new(chunk.len());
            let mut entries = Vec::new();
            for site in chunk {
                let entry = |&cut: &usize| Entry {
                    cut: cut as u32,
                    cost: self.columns[cut].cost[site],
                    traffic: self.columns[cut].traffic[site],
                };
                entries.clear();
                entries.extend(allowed.iter().map(entry).filter(|entry| entry.cost < f64::INFINITY));
                prune(&mut entries);
                shelf.entries.extend(&entries);
                shelf.close_site();
            }
            shelf
        });
        SiteOptions {
            cuts: self.cuts.clone(),
            shelves,
            group_of: Vec::new(),
            stays: Vec::new(),
            has_extras: false,
        }
    }
}

fn priced(kinds: &Kinds, census: &Census, cuts: &[Cut], threads: Threads) -> Vec<Column> {
    let parts = threads.map(kinds.problem.sites().len(), |chunk| {
        pulp::Arch::new().dispatch(Pricing { kinds, census, cuts, chunk })
    });
    let mut columns = vec![Column::default(); cuts.len()];
    for part in parts {
        for (column, more) in columns.iter_mut().zip(part) {
            column.cost.extend(more.cost);
            column.traffic.extend(more.traffic);
        }
    }
    columns
}

impl Column {
    /// That of a cut which fits none of so many sites.
    pub fn unfit(sites: usize) -> Self {
        Self { cost: vec![f64::INFINITY; sites], traffic: vec![f64::INFINITY; sites] }
    }

    fn is_as_good_as(&self, other: &Self) -> bool {
        (0..self.cost.len())
            .all(|site| self.cost[site] <= other.cost[site] && self.traffic[site] <= other.traffic[site])
    }
}

/// The work on one chunk of sites.
struct Pricing<'a> {
    kinds: &'a Kinds<'a>,
    census: &'a Census,
    cuts: &'a [Cut],
    chunk: std::ops::Range<usize>,
}

impl WithSimd for Pricing<'_> {
    type Output = Vec<Column>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Column> {
        let problem = self.kinds.problem;
        let usable = usable_part(problem.headroom());
        let is_for_traffic = problem.objective() == Objective::Traffic;
        let mut columns = vec![Column::unfit(self.chunk.len()); self.cuts.len()];
        let mut kernel = Kernel::new(problem);
        // A kind at a time, so that only one menu is held.
        let mut sites: Vec<usize> = self.chunk.clone().collect();
        sites.sort_by_key(|&site| self.census.kind_of(site));
        for sites in sites.chunk_by(|&a, &b| self.census.kind_of(a) == self.census.kind_of(b)) {
            let menu = Menu::new(&self.kinds.kind(self.kinds.key(sites[0])), self.cuts.to_vec());
            for &site in sites {
                let terms = Terms::new(problem, site, usable);
                kernel.price(simd, &menu, &terms);
                for (index, column) in columns.iter_mut().enumerate() {
                    let Some(priced) = kernel.fitting(&menu, &terms, index) else { continue };
                    let is_move =
                        problem.previous().is_some_and(|previous| previous.is_move(site, &self.cuts[index]));
                    let cost = if is_for_traffic { priced.traffic } else { priced.cost };
                    column.cost[site - self.chunk.start] =
                        cost + if is_move { problem.move_cost() } else { 0.0 };
                    column.traffic[site - self.chunk.start] = priced.traffic;
                }
            }
        }
        columns
    }
}
