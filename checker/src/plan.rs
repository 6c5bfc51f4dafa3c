//! Whether a plan is legal, and the most that it can cost.

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};

use crate::census::Census;
use crate::cuts::{Charges, profile_of};
use crate::interval::Sum;
use crate::site_terms::{HIGH, LOW};
use crate::{Checked, Failure};

/// A cut for each site.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    /// Each lists its operators' indices, in rising order.
    pub cuts: Vec<Vec<usize>>,
    /// Each site's index among those.
    pub choices: &'a [u32],
}

pub(crate) fn cost(census: &Census, plan: &Plan) -> Checked<f64> {
    let Census { model, graph, fleet, kinds, kind_of } = census;
    if plan.choices.len() != model.site_count
        || plan.choices.iter().any(|&cut| cut as usize >= plan.cuts.len())
    {
        return Err(Failure::Illegal("it does not give each site one cut"));
    }
    let mut profiles = BTreeMap::new();
    let mut cost = Sum::default();
    let mut traffic = vec![Sum::default(); model.top() + 1];
    for (site, (&cut, &kind)) in plan.choices.iter().zip(kind_of).enumerate() {
        let operators = &plan.cuts[cut as usize];
        let profile = match profiles.entry((cut, kind)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let charges = Charges::for_kinds(graph, std::slice::from_ref(&kinds[kind as usize]));
                place.insert(profile_of(&charges, operators).ok_or(Failure::Illegal("a cut is not legal"))?)
            }
        };
        let terms = fleet.terms(site, HIGH);
        let streams = &kinds[kind as usize].streams;
        let least = terms.needs(profile, streams, LOW);
        if !terms.may_fit(least, profile, 0) {
            return Err(Failure::Illegal("a cut does not fit its site"));
        }
        cost.add(terms.cost(terms.needs(profile, streams, HIGH), profile.footprints[0].high) * terms.raised);
        if terms.site.previous.is_some_and(|old| model.previous_cuts[old].as_ref() != Some(operators)) {
            cost.add(model.move_cost);
        }
        for link in model.upward(terms.site.region.unwrap_or(model.top())) {
            traffic[link].add(least.traffic * terms.lowered);
        }
    }

    if traffic.iter().enumerate().any(|(link, sent)| sent.total().low > model.capacity(link)) {
        return Err(Failure::Illegal("a link is over its bandwidth"));
    }
    let used: BTreeSet<_> = profiles.keys().map(|&(cut, _)| &plan.cuts[cut as usize]).collect();
    if model.max_cuts.is_some_and(|most| used.len() > most) {
        return Err(Failure::Illegal("it has more cuts than the cap"));
    }
    Ok(cost.total().high)
}
