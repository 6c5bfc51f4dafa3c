//! Works out every site's options.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use fogcut_words::{count, quoted};
use hashbrown::HashMap;
use pulp::{Simd, WithSimd};

use super::kernel::{Kernel, Priced, Terms};
use super::kind::{Kind, KindKey, Kinds};
use super::listing::{Effort, Unlisted, list_cuts};
use super::measure::{COST_AND_TRAFFIC, Measure};
use super::menu::Menu;
use super::store::{CutIds, Entry, Shelf, SiteOptions, Stay};
use crate::check::Legality;
use crate::cuts::Halt;
use crate::limits::{self, usable_part};
use crate::model::Was;
use crate::settings::Watch;
use crate::threads::{CHUNK, Threads};
use crate::{Error, Objective, Problem};

/// For fewer sites of a kind than this, a menu for each is quicker than one that they share.
const FEWEST_TO_SHARE: usize = 3;
/// The work that listing a menu may take: about a millisecond for each site that it serves, and a second at most.
const WORK_FOR_A_SITE: usize = 300_000;
const MOST_WORK_FOR_A_MENU: usize = 300_000_000;
/// Sites that need menus of their own share this much more between them: about half a minute.
const WORK_FOR_OWN_MENUS: usize = 10_000_000_000;

/// Cuts that a site is offered wherever they fit, even if another beats them.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    /// Its previous cut. Moves are charged for only with this.
    pub previous: bool,
    /// The smallest legal cut.
    pub cloud: bool,
    /// Whether these are all that it is offered, so that nothing need be listed.
    pub offers_nothing_else: bool,
}

impl Extras {
    pub const NONE: Self = Self { previous: false, cloud: false, offers_nothing_else: false };
}

pub(crate) fn gather(
    problem: &Problem,
    extras: Extras,
    watch: &Watch,
    threads: Threads,
) -> Result<SiteOptions, Halt> {
    let mut options = without_entries(problem, extras);
    let kinds = Kinds::new(problem);
    let census = Census::new(&kinds, threads);
    let menus = shared_menus(&kinds, &census, extras, &mut options.cuts, watch)?;
    let alone: usize =
        census.kinds.iter().zip(&menus).filter(|(_, menu)| menu.is_none()).map(|(kind, _)| kind.1).sum();
    let shared = Shared {
        kinds: &kinds,
        census: &census,
        menus: &menus,
        options: &options,
        extras,
        watch,
        work_for_a_menu: (WORK_FOR_OWN_MENUS / alone.max(1)).clamp(WORK_FOR_A_SITE, MOST_WORK_FOR_A_MENU),
        entries: AtomicUsize::new(0),
        has_halted: AtomicBool::new(false),
    };
    let parts = threads.map(problem.sites().len(), |chunk| shared.fill_shelf(chunk));
    for part in parts.into_iter().flatten() {
        let (mut shelf, own_cuts) = part?;
        renumber(&mut shelf, &own_cuts, &mut options.cuts)?;
        options.shelves.push(shelf);
    }
    Ok(options)
}

fn without_entries(problem: &Problem, extras: Extras) -> SiteOptions {
    let mut options = SiteOptions {
        cuts: CutIds::default(),
        shelves: Vec::new(),
        group_of: Vec::new(),
        stays: Vec::new(),
        has_extras: extras.cloud,
    };
    options.cuts.include(problem.application().smallest_cut());
    if let Some(previous) = problem.previous().filter(|_| extras.previous) {
        let legality = Legality::new(problem.application());
        let stay = |was: &Was| match was {
            Was::Absent => Stay::FREE,
            Was::Running(_) | Was::Obsolete => {
                let cut = was.cut().filter(|cut| legality.allows(cut));
                Stay { cut: cut.map(|cut| options.cuts.include(cut)), charge: problem.move_cost() }
            }
        };
        options.stays = previous.groups.iter().map(stay).collect();
        options.group_of.clone_from(&previous.group_of);
        options.has_extras = true;
    }
    options
}

/// The kind of each site.
pub(super) struct Census {
    /// Each kind with the number of its sites, in the order of their first sites.
    pub kinds: Vec<(KindKey, usize)>,
    /// For each chunk, its sites' indices into `kinds`.
    chunks: Vec<Vec<u32>>,
}

impl Census {
    pub fn new(kinds: &Kinds, threads: Threads) -> Self {
        let parts = threads.map(kinds.problem.sites().len(), |chunk| {
            let mut tally = Tally::default();
            let indices: Vec<u32> = chunk.map(|site| tally.add(kinds.key(site), 1)).collect();
            (tally.kinds, indices)
        });
        let mut all = Tally::default();
        let mut chunks = Vec::new();
        for (kinds, mut indices) in parts {
            let renumbered: Vec<u32> = kinds.into_iter().map(|(key, sites)| all.add(key, sites)).collect();
            indices.iter_mut().for_each(|index| *index = renumbered[*index as usize]);
            chunks.push(indices);
        }
        Self { kinds: all.kinds, chunks }
    }

    #[inline(always)]
    pub fn kind_of(&self, site: usize) -> usize {
        self.chunks[site / CHUNK][site % CHUNK] as usize
    }
}

#[derive(Default)]
struct Tally {
    kinds: Vec<(KindKey, usize)>,
    index_of: HashMap<KindKey, u32>,
}

impl Tally {
    #[inline]
    fn add(&mut self, key: KindKey, sites: usize) -> u32 {
        let index = *self.index_of.entry(key).or_insert_with(|| {
            self.kinds.push((key, 0));
            self.kinds.len() as u32 - 1
        });
        self.kinds[index as usize].1 += sites;
        index
    }
}

/// The menu for all sites of a kind, with its cuts' ids.
struct SharedMenu<'a> {
    kind: Kind<'a>,
    menu: Menu,
    ids: Vec<u32>,
}

/// A menu for each kind, unless its sites are few or its cuts too many.
fn shared_menus<'a>(
    kinds: &'a Kinds,
    census: &Census,
    extras: Extras,
    cuts: &mut CutIds,
    watch: &Watch,
) -> Result<Vec<Option<Box<SharedMenu<'a>>>>, Halt> {
    let mut effort = Effort::new(watch);
    let mut menu_for = |&(key, sites): &(KindKey, usize)| {
        if extras.offers_nothing_else {
            let kind = kinds.kind(key);
            return Ok(Some(Box::new(SharedMenu {
                menu: Menu::new(&kind, Vec::new()),
                kind,
                ids: Vec::new(),
            })));
        }
        if sites < FEWEST_TO_SHARE || cuts.list.len() > limits::OPTION_CUTS / 2 {
            return Ok(None);
        }
        let kind = kinds.kind(key);
        let work =
            sites.saturating_mul(WORK_FOR_A_SITE).min(MOST_WORK_FOR_A_MENU / census.kinds.len().isqrt());
        match list_cuts(&kind, &Measure::for_a_kind(&kind), effort.allow(work)) {
            Ok(listed) => {
                let ids = listed.iter().map(|cut| cuts.include(cut)).collect();
                Ok(Some(Box::new(SharedMenu { menu: Menu::new(&kind, listed), kind, ids })))
            }
            Err(Unlisted::TooMany) => Ok(None),
            Err(Unlisted::Stopped(stop)) => Err(Halt::Stopped(stop)),
        }
    };
    census.kinds.iter().map(&mut menu_for).collect()
}

/// Until the shelves are put together, the cuts that only one chunk knows have ids from here up.
const FIRST_OWN_ID: u32 = 1 << 31;

fn renumber(shelf: &mut Shelf, own_cuts: &CutIds, all: &mut CutIds) -> Result<(), Halt> {
    if own_cuts.list.is_empty() {
        return Ok(());
    }
    let ids: Vec<u32> = own_cuts.list.iter().map(|cut| all.include(cut)).collect();
    for entry in shelf.entries.iter_mut().filter(|entry| entry.cut >= FIRST_OWN_ID) {
        entry.cut = ids[(entry.cut - FIRST_OWN_ID) as usize];
    }
    within_the_limit(all.list.len(), limits::OPTION_CUTS, "different cuts")
}

fn within_the_limit(count: usize, limit: usize, what: &str) -> Result<(), Halt> {
    if count <= limit {
        return Ok(());
    }
    Err(Halt::Failed(Error::too_large(format!(
        "the sites have more than the limit of {limit} {what} between them. Merge or pin some parallel operators"
    ))))
}

/// What every chunk reads.
struct Shared<'a> {
    kinds: &'a Kinds<'a>,
    census: &'a Census,
    menus: &'a [Option<Box<SharedMenu<'a>>>],
    /// The ids and the stays, with no shelves yet.
    options: &'a SiteOptions,
    extras: Extras,
    watch: &'a Watch<'a>,
    work_for_a_menu: usize,
    /// Those on all shelves so far.
    entries: AtomicUsize,
    has_halted: AtomicBool,
}

impl Shared<'_> {
    /// A chunk's options and the cuts that only it knows, unless another chunk has halted the work.
    fn fill_shelf(&self, chunk: Range<usize>) -> Option<Result<(Shelf, CutIds), Halt>> {
        if self.has_halted.load(Ordering::Relaxed) {
            return None;
        }
        let filler = Filler {
            shared: self,
            kernel: Kernel::new(self.kinds.problem),
            effort: Effort::new(self.watch),
            shelf: Shelf::new(chunk.len()),
            own_cuts: CutIds::default(),
            extra_menus: HashMap::new(),
            priced: Vec::new(),
            chunk,
        };
        let filled = pulp::Arch::new().dispatch(filler);
        self.has_halted.fetch_or(filled.is_err(), Ordering::Relaxed);
        Some(filled)
    }
}

/// The work on one chunk.
struct Filler<'a> {
    shared: &'a Shared<'a>,
    chunk: Range<usize>,
    kernel: Kernel,
    effort: Effort<'a>,
    shelf: Shelf,
    own_cuts: CutIds,
    /// A menu of one cut, for each kind and id that has been an extra.
    extra_menus: HashMap<(usize, u32), Menu>,
    priced: Vec<Priced>,
}

impl WithSimd for Filler<'_> {
    type Output = Result<(Shelf, CutIds), Halt>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        /// Long lists are counted against the limit as they grow, and not only at a chunk's end.
        const ENTRIES_BETWEEN_COUNTS: usize = 1 << 20;
        let problem = self.shared.kinds.problem;
        let usable = usable_part(problem.headroom());
        let mut counted = 0;
        for site in self.chunk.clone() {
            self.add_site(simd, site, &Terms::new(problem, site, usable))?;
            let uncounted = self.shelf.entries.len() - counted;
            if uncounted >= ENTRIES_BETWEEN_COUNTS || site + 1 == self.chunk.end {
                counted += uncounted;
                let before = self.shared.entries.fetch_add(uncounted, Ordering::Relaxed);
                within_the_limit(before + uncounted, limits::OPTIONS, "options")?;
                if uncounted >= ENTRIES_BETWEEN_COUNTS {
                    self.shared.watch.check().map_err(Halt::Stopped)?;
                }
            }
        }
        self.shelf.entries.shrink_to_fit();
        Ok((self.shelf, self.own_cuts))
    }
}

impl Filler<'_> {
    #[inline(always)]
    fn add_site<S: Simd>(&mut self, simd: S, site: usize, terms: &Terms) -> Result<(), Halt> {
        let shared = self.shared;
        let kind_index = shared.census.kind_of(site);
        let own;
        let (kind, menu, ids) = match &shared.menus[kind_index] {
            Some(common) => (&common.kind, &common.menu, Some(&common.ids)),
            None => {
                own = own_menu(shared, site, terms, &mut self.effort)?;
                (&own.0, &own.1, None)
            }
        };
        let is_for_traffic = kind.problem.objective() == Objective::Traffic;
        let entry = |cut: u32, priced: &Priced| Entry {
            cut,
            cost: if is_for_traffic { priced.traffic } else { priced.cost },
            traffic: priced.traffic,
        };

        let previous = shared.options.stay(site).cut;
        let cloud = Some(SiteOptions::CLOUD).filter(|&cloud| shared.extras.cloud && previous != Some(cloud));
        for id in [previous, cloud].into_iter().flatten() {
            let only = || Menu::new(kind, vec![shared.options.cuts()[id as usize].clone()]);
            let menu = self.extra_menus.entry((kind_index, id)).or_insert_with(only);
            self.priced.clear();
            self.kernel.undominated(simd, menu, terms, &mut self.priced);
            self.shelf.entries.extend(self.priced.first().map(|priced| entry(id, priced)));
        }

        self.priced.clear();
        self.kernel.undominated(simd, menu, terms, &mut self.priced);
        // Where traffic is the cost too, the lightest beats all the others.
        let beaten = if is_for_traffic { self.priced.len().saturating_sub(1) } else { 0 };
        for priced in &self.priced[beaten..] {
            let id = match ids {
                Some(ids) => ids[priced.index],
                None => {
                    let cut = &menu.cuts[priced.index];
                    within_the_limit(self.own_cuts.list.len(), limits::OPTION_CUTS, "different cuts")?;
                    shared.options.cuts.find(cut).unwrap_or_else(|| FIRST_OWN_ID + self.own_cuts.include(cut))
                }
            };
            if Some(id) != previous && Some(id) != cloud {
                self.shelf.entries.push(entry(id, priced));
            }
        }
        self.shelf.close_site();
        Ok(())
    }
}

/// A menu for one site alone. Its own rates and prices prune far more than holds for a whole kind.
#[inline(never)]
fn own_menu<'a>(
    shared: &Shared<'a>,
    site: usize,
    terms: &Terms,
    effort: &mut Effort,
) -> Result<(Kind<'a>, Menu), Halt> {
    let problem = shared.kinds.problem;
    let kind = shared.kinds.kind(shared.kinds.key(site));
    let flows = problem.application().flows(&problem.source_rates([site]));
    let untimed = kind.without_deadlines();
    let measures = Measure::for_a_site(&untimed, &flows, terms);
    let mut menu_by = |listed_for: &Kind, measures: &[Measure]| match list_cuts(
        listed_for,
        measures,
        effort.allow(shared.work_for_a_menu),
    ) {
        Ok(cuts) => Ok(Menu::new(&kind, cuts)),
        Err(Unlisted::Stopped(stop)) => Err(Halt::Stopped(stop)),
        Err(Unlisted::TooMany) => {
            Err(Halt::Failed(too_wide(problem, site, measures.len(), listed_for.has_deadlines())))
        }
    };
    // Each limit that cuts are compared on keeps many more of them. If those that are best without it all fit, no other
    // is needed.
    let mut kernel = Kernel::new(problem);
    let mut menu = menu_by(&untimed, &measures[..COST_AND_TRAFFIC])?;
    if measures.len() > COST_AND_TRAFFIC && !kernel.all_fit(&menu, terms) {
        menu = menu_by(&untimed, &measures)?;
    }
    if kind.has_deadlines() && !kernel.all_fit(&menu, terms) {
        menu = menu_by(&kind, &Measure::for_a_site(&kind, &flows, terms))?;
    }
    Ok((kind, menu))
}

#[cold]
fn too_wide(problem: &Problem, site: usize, measures: usize, is_for_deadlines: bool) -> Error {
    let against = match (is_for_deadlines, measures > COST_AND_TRAFFIC) {
        (true, _) => "cost, traffic and time to a deadline",
        (false, true) => "cost, traffic and the site's limits",
        (false, false) => "cost and traffic",
    };
    let has_deadlines = problem.application().has_deadlines();
    let other_way = if has_deadlines { "" } else { ", or use the `highs` algorithm, which lists no cuts" };
    Error::too_large(format!(
        "the application is too wide: at site {}, too many of its cuts trade {against} against one another to list them \
         for {}. Merge or pin some parallel operators{other_way}",
        quoted(problem.sites().name(site)),
        count(problem.sites().len(), "site")
    ))
}
