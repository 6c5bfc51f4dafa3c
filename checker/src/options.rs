//! Each site's options: for every legal cut that fits it, one that is no dearer and no heavier.

use crate::census::Census;
use crate::cuts::{Charges, Comparison, Needs, Profile, menu, profile_of};
use crate::interval::exact;
use crate::knapsack::Choice;
use crate::site_terms::{LOW, SiteTerms};
use crate::{Checked, Effort, Failure};

/// The most profiles on a menu. With more than two figures to compare, long ones take too long to prune.
const LONGEST_MENU: usize = 1 << 20;
const LONGEST_MENU_FOR_SEVERAL_FIGURES: usize = 1 << 13;
/// Pricing a profile is far quicker than handling a state.
const PROFILES_FOR_A_UNIT_OF_WORK: usize = 8;

/// The profiles that serve some kinds of site.
pub(crate) struct Menu {
    pub streams: Vec<usize>,
    /// There are none if they would be too many.
    pub profiles: Option<Vec<Profile>>,
    /// For each of the model's previous cuts that is legal.
    pub previous: Vec<Option<Profile>>,
}

impl Menu {
    pub fn new(charges: &Charges, effort: &Effort) -> Checked<Self> {
        let model = charges.graph.model;
        effort.spend(model.nodes.len() * (1 + model.previous_cuts.len()))?;
        let most = if charges.has_two_figures() { LONGEST_MENU } else { LONGEST_MENU_FOR_SEVERAL_FIGURES };
        Ok(Self {
            streams: charges.streams.clone(),
            profiles: menu(charges, Comparison::Everything, most, effort)?,
            previous: model.previous_cuts.iter().map(|cut| profile_of(charges, cut.as_ref()?)).collect(),
        })
    }

    /// The option that one of its profiles gives a site of that `kind`, if it may fit. `move_cost` is for a move alone.
    #[inline(always)]
    pub fn option(
        &self,
        profile: &Profile,
        terms: &SiteTerms,
        kind: usize,
        move_cost: Option<f64>,
    ) -> Option<Choice> {
        option(profile, terms.needs(profile, &self.streams, LOW), terms, kind, move_cost)
    }
}

#[inline(always)]
fn option(
    profile: &Profile,
    needs: Needs<f64>,
    terms: &SiteTerms,
    kind: usize,
    move_cost: Option<f64>,
) -> Option<Choice> {
    if !terms.may_fit(needs, profile, kind) {
        return None;
    }
    Some(choice(terms.cost(needs, profile.footprints[kind].low), needs.traffic, terms, move_cost))
}

#[inline(always)]
fn choice(cost: f64, traffic: f64, terms: &SiteTerms, move_cost: Option<f64>) -> Choice {
    let cost = (cost + move_cost.unwrap_or(0.0)) * terms.lowered;
    Choice { cost, weight: traffic * terms.lowered, is_move: move_cost.is_some() }
}

pub(crate) struct Options<'a> {
    census: &'a Census<'a>,
    /// For each kind.
    menus: Vec<Menu>,
    effort: &'a Effort,
}

impl<'a> Options<'a> {
    pub fn new(census: &'a Census<'a>, effort: &'a Effort) -> Checked<Self> {
        let mut menus = Vec::new();
        let mut held = 0;
        for kind in census.kinds.chunks(1) {
            let menu = Menu::new(&Charges::for_kinds(&census.graph, kind), effort)?;
            held += (menu.previous.len() + menu.profiles.as_ref().map_or(0, Vec::len)) * menu.streams.len();
            effort.hold(held)?;
            menus.push(menu);
        }
        Ok(Self { census, menus, effort })
    }

    /// Adds a site's options to a list. All those from a menu count as moves, since its previous cut is there besides.
    pub fn at(&self, site: usize, out: &mut Vec<Choice>) -> Checked {
        let terms = self.census.fleet.terms(site, LOW);
        let menu = &self.menus[self.census.kind_of[site] as usize];
        let move_cost = terms.site.previous.map(|_| self.census.model.move_cost);
        if let Some(profile) = terms.site.previous.and_then(|cut| menu.previous[cut].as_ref()) {
            out.extend(menu.option(profile, &terms, 0, None));
        }
        let Some(profiles) = &menu.profiles else { return self.of_one_site(&terms, move_cost, out) };
        for profile in profiles {
            if let Some(option) = menu.option(profile, &terms, 0, move_cost) {
                out.push(option);
            }
        }
        self.effort.spend(profiles.len() / PROFILES_FOR_A_UNIT_OF_WORK)
    }

    /// A site's own menu. One that ignores its limits is far shorter, and is as good if all on it may fit.
    #[cold]
    fn of_one_site(&self, terms: &SiteTerms, move_cost: Option<f64>, out: &mut Vec<Choice>) -> Checked {
        let least_cost =
            |needs: Needs, footprints| exact(terms.cost(needs.map(LOW), LOW(footprints)) * terms.lowered);
        let charges = Charges::for_site(&self.census.graph, &terms.site, &least_cost);
        let list = |comparison| {
            menu(&charges, comparison, LONGEST_MENU, self.effort)?
                .ok_or(Failure::TooMuch("memory for the legal cuts"))
        };
        let option = |profile: &Profile| option(profile, profile.needs[0].map(LOW), terms, 0, move_cost);
        let best = list(Comparison::CostAndTraffic)?;
        if best.iter().all(|profile| option(profile).is_some()) {
            out.extend(
                best.iter().map(|best| choice(best.cost.low, best.needs[0].traffic.low, terms, move_cost)),
            );
        } else {
            out.extend(list(Comparison::Everything)?.iter().filter_map(option));
        }
        Ok(())
    }
}
