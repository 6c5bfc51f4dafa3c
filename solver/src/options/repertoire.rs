//! The cuts that can be worth taking where a choice does not stand alone: under a cap, or over many steps with a cost for
//! each move. A cut that is beaten at each site and step can then still be the best to share, or to keep.

use super::gather::Census;
use super::kind::{KindKey, Kinds};
use super::listing::{Effort, Unlisted, list_cuts};
use super::measure::Measure;
use super::store::CutIds;
use crate::check::Legality;
use crate::cuts::Halt;
use crate::settings::Watch;
use crate::threads::Threads;
use crate::{Application, Cut, Error, Previous, Problem, Settings, limits};

const WORK_FOR_THE_LIST: usize = 300_000_000;

/// Those cuts for all the loads of one problem that it has been shown.
#[derive(Default)]
pub(crate) struct Repertoire {
    /// The first two kinds of busy site. More would change nothing.
    busy: Vec<KindKey>,
    cuts: Vec<Cut>,
}

impl Repertoire {
    /// Makes it serve the problem's present load too.
    pub fn cover(&mut self, problem: &Problem, previous: Option<&Previous>) -> Result<(), Error> {
        let kinds = Kinds::new(problem);
        let known = self.busy.len();
        for key in busy_kinds(&kinds, &Census::new(&kinds, Threads::ONE)) {
            if self.busy.len() < 2 && !self.busy.contains(&key) {
                self.busy.push(key);
            }
        }
        if self.cuts.is_empty() || self.busy.len() > known {
            let settings = Settings::default();
            let cuts = cuts_to_try(&kinds, &self.busy, previous, limits::CAPPED_CUTS, &Watch::new(&settings));
            self.cuts =
                cuts.map_err(Halt::into_error)?.ok_or_else(|| too_wide("hindsight", limits::CAPPED_CUTS))?;
        }
        Ok(())
    }

    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }
}

pub(super) fn busy_kinds(kinds: &Kinds, census: &Census) -> impl Iterator<Item = KindKey> {
    census.kinds.iter().map(|&(key, _)| key).filter(|&key| !kinds.kind(key).streams.is_empty())
}

pub(super) fn too_wide(purpose: &str, most: usize) -> Error {
    Error::too_large(format!(
        "the application is too wide for {purpose}: there are more cuts to choose among than the limit of {most}. Merge or pin some parallel operators"
    ))
}

/// Every legal cut, unless there are more than so many.
pub(super) fn legal_cuts(application: &Application, most: usize) -> Option<Vec<Cut>> {
    let mut legal = vec![application.smallest_cut().clone()];
    for &operator in
        application.order().iter().filter(|&&operator| application.largest_cut().contains(operator))
    {
        let inputs = &application.edges()[application.inputs_of(operator)];
        let can_join = |cut: &&Cut| {
            !cut.contains(operator) && inputs.iter().all(|edge| application.is_at_site(edge.from, cut))
        };
        let grown: Vec<Cut> =
            legal.iter().filter(can_join).map(|cut| cut.operators().chain([operator]).collect()).collect();
        legal.extend(grown);
        if legal.len() > most {
            return None;
        }
    }
    Some(legal)
}

/// The cuts for sites of these `busy` kinds, those with the fewest operators first, unless there are more than `most`.
/// Where all busy sites are of one kind, a cut that is off its menu is beaten by the same cut at all of them.
pub(super) fn cuts_to_try(
    kinds: &Kinds,
    busy: &[KindKey],
    previous: Option<&Previous>,
    most: usize,
    watch: &Watch,
) -> Result<Option<Vec<Cut>>, Halt> {
    let application = kinds.problem.application();
    let listed = match busy {
        [] => Some(vec![application.smallest_cut().clone()]),
        &[key] => {
            let kind = kinds.kind(key);
            match list_cuts(&kind, &Measure::for_a_kind(&kind), Effort::new(watch).allow(WORK_FOR_THE_LIST)) {
                Ok(cuts) => Some(cuts),
                Err(Unlisted::TooMany) => None,
                Err(Unlisted::Stopped(stop)) => return Err(Halt::Stopped(stop)),
            }
        }
        _ => legal_cuts(application, most),
    };
    let Some(listed) = listed else { return Ok(None) };
    let legality = Legality::new(application);
    let old = previous.into_iter().flat_map(|previous| &previous.groups).filter_map(|was| was.cut());
    let mut cuts = CutIds::default();
    for cut in listed.iter().chain(old.filter(|cut| legality.allows(cut))) {
        cuts.include(cut);
    }
    cuts.list.sort_by_cached_key(|cut| cut.operators().count());
    Ok(Some(cuts.list).filter(|cuts| cuts.len() <= most))
}
