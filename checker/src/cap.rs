//! The proof under a cap on configurations: branch and bound on which cuts are used.

use fogcut_certificate::{Cap, CapEnd, Link};

use crate::census::Census;
use crate::cuts::{Charges, Profile, profile_of};
use crate::interval::{Interval, exact, sum};
use crate::knapsack::Choice;
use crate::model::Model;
use crate::options::Menu;
use crate::site_terms::LOW;
use crate::{Checked, Effort, Failure, is_in_range, links};

/// A cut's figures are taken for another's if they are within this part of them.
const ROUNDING: f64 = 1e-12;

/// One cut's option at each site where it may fit.
type Column = Vec<Option<Choice>>;

/// The plans that use no cuts but the open ones, and as many free ones as the cap then allows.
#[derive(Clone)]
struct Node {
    open: Vec<usize>,
    free: Vec<usize>,
}

struct Search<'a> {
    model: &'a Model<'a>,
    most_cuts: usize,
    target: f64,
    columns: Vec<Column>,
    /// What each site pays for a byte a second, and what all the links' capacities are worth at those prices.
    prices: Vec<f64>,
    worth_of_links: Interval,
    effort: &'a Effort,
}

pub(crate) fn check(census: &Census, most_cuts: usize, target: f64, hints: &Cap, effort: &Effort) -> Checked {
    let model = census.model;
    let columns = columns(census, &hints.cuts, effort)?;
    let dearest =
        |site: usize| columns.iter().filter_map(|column| Some(column[site]?.cost)).fold(0.0, f64::max);
    // No plan costs more than its sites' dearest options, so a target above those is as good as infinite.
    let most = sum((0..model.site_count).map(dearest)).high;
    let target = target.min(if most > 0.0 { 1.5 * most } else { 0.5 });
    let (prices, worth_of_links) = prices(model, hints.proofs.first().map_or(&[], Vec::as_slice));
    let root = Node { open: Vec::new(), free: (0..columns.len()).collect() };
    let search = Search { model, most_cuts, target, columns, prices, worth_of_links, effort };

    let mut pending = vec![(0, root)];
    while let Some((index, mut node)) = pending.pop() {
        let branch = hints.branches.get(index).ok_or(Failure::Misfit("there is no such branch"))?;
        effort.spend(search.columns.len())?;
        effort.hold(pending.len() * search.columns.len())?;
        if node.open.len() == most_cuts {
            node.free.clear();
        }
        if !branch.offers.is_empty() && search.is_closed_by(&branch.offers, &mut node)? {
            continue;
        }
        match branch.end.ok_or(Failure::Open)? {
            CapEnd::Among(proof) => {
                search.check_among(
                    &node,
                    hints.proofs.get(proof as usize).ok_or(Failure::Misfit("there is no such proof"))?,
                )?;
            }
            CapEnd::Cut { cut, parts } => {
                if parts.iter().any(|&part| part as usize <= index) {
                    return Err(Failure::Misfit("a branch comes before its parent"));
                }
                if let Some(place) = node.free.iter().position(|&free| free == cut as usize) {
                    let cut = node.free.remove(place);
                    let open = [&node.open[..], &[cut]].concat();
                    pending.push((parts[1] as usize, Node { open, free: node.free.clone() }));
                }
                pending.push((parts[0] as usize, node));
            }
        }
    }
    Ok(())
}

/// Columns such that every legal cut has one that is as good at all sites. The first ones go with the `named` cuts.
///
/// Merging a cut into a column lowers that column to it, so it is safe to merge any cut into any column.
fn columns(census: &Census, named: &[Vec<u32>], effort: &Effort) -> Checked<Vec<Column>> {
    let Census { model, graph, fleet, kinds, kind_of } = census;
    effort.hold(kinds.len() * model.nodes.len())?;
    let charges = Charges::for_kinds(graph, kinds);
    let menu = Menu::new(&charges, effort)?;
    let profiles = menu.profiles.as_ref().ok_or(Failure::TooMuch("memory for the legal cuts"))?;
    effort.hold((named.len() + profiles.len() + menu.previous.len()) * model.site_count)?;
    // A cut with these operators is no move for the sites that ran it. One from the menu has none to show.
    let column = |profile: &Profile, operators: Option<&[usize]>| -> Checked<Column> {
        effort.spend(model.site_count + model.nodes.len() * (1 + model.previous_cuts.len()))?;
        let is_it = |old: &Option<Vec<usize>>| old.is_some() && old.as_deref() == operators;
        let stays: Vec<bool> = model.previous_cuts.iter().map(is_it).collect();
        let at = |site: usize| {
            let terms = fleet.terms(site, LOW);
            let is_move = terms.site.previous.is_some_and(|old| !stays[old]);
            menu.option(profile, &terms, kind_of[site] as usize, is_move.then_some(model.move_cost))
        };
        Ok((0..model.site_count).map(at).collect())
    };

    let mut columns = Vec::new();
    for operators in named {
        let operators: Vec<usize> = operators.iter().map(|&operator| operator as usize).collect();
        let profile = profile_of(&charges, &operators).ok_or(Failure::Misfit("a cut is not legal"))?;
        columns.push(column(&profile, Some(&operators))?);
    }
    let previous = menu.previous.iter().zip(&model.previous_cuts);
    let previous =
        previous.filter_map(|(profile, operators)| Some((profile.as_ref()?, operators.as_deref())));
    for (profile, operators) in profiles.iter().map(|profile| (profile, None)).chain(previous) {
        let own = column(profile, operators)?;
        effort.spend(columns.len())?;
        match columns.iter_mut().find(|other| is_about_as_good(other, &own)) {
            Some(other) => lower(other, &own),
            None => columns.push(own),
        }
    }
    Ok(columns)
}

fn is_about_as_good(column: &Column, other: &Column) -> bool {
    let is_near = |own: f64, other: f64| own <= other * (1.0 + ROUNDING);
    column.iter().zip(other).all(|(own, other)| {
        other.is_none_or(|other| {
            own.is_some_and(|own| is_near(own.cost, other.cost) && is_near(own.weight, other.weight))
        })
    })
}

fn lower(column: &mut Column, to: &Column) {
    for (own, other) in column.iter_mut().zip(to) {
        if let Some(other) = *other {
            let own = own.get_or_insert(other);
            own.cost = own.cost.min(other.cost);
            own.weight = own.weight.min(other.weight);
        }
    }
}

/// Each site pays the highest price on its way to the top. A link's capacity is worth what it adds to that.
fn prices(model: &Model, hints: &[Link]) -> (Vec<f64>, Interval) {
    let mut own = vec![0.0; model.top() + 1];
    for hints in hints.iter().filter(|hints| is_in_range(hints.price)) {
        own[hints.region.map_or(model.top(), |region| model.top().min(region as usize))] = hints.price;
    }
    let paid = |link: usize, skipped: usize| {
        model.upward(link).skip(skipped).map(|link| own[link]).fold(0.0, f64::max)
    };
    let worth =
        |link| (exact(paid(link, 0)).excess_over(exact(paid(link, 1))) * exact(model.capacity(link))).high;
    let at_site = |site| paid(model.sites.site(site).region.unwrap_or(model.top()), 0);
    ((0..model.site_count).map(at_site).collect(), sum((0..=model.top()).map(worth)))
}

impl Search<'_> {
    /// A cut's *gain* is the sum over the sites of how far their offers are above its values. A plan's values add up to at
    /// least all the offers, less the gains of its cuts. If that does not close the node, it may rule out some cuts.
    fn is_closed_by(&self, offers: &[f64], node: &mut Node) -> Checked<bool> {
        if offers.len() != self.prices.len() || !offers.iter().all(|&offer| is_in_range(offer)) {
            return Err(Failure::Misfit("it does not have one offer for each site"));
        }
        self.effort.spend(offers.len() * (node.open.len() + node.free.len()))?;
        let gain = |cut: usize| {
            let sites = self.columns[cut].iter().zip(offers).zip(&self.prices);
            let gains = sites.filter_map(|((choice, &offer), &price)| {
                Some(exact(offer).excess_over(exact(choice.as_ref()?.value(price))).high)
            });
            sum(gains).high
        };
        let mut free: Vec<(f64, usize)> = node.free.iter().map(|&cut| (gain(cut), cut)).collect();
        free.sort_by(|a, b| b.0.total_cmp(&a.0));
        let offered = sum(offers.iter().copied().map(|offer| offer.max(0.0))).low;
        let open = sum(node.open.iter().map(|&cut| gain(cut)));
        let to_cover = exact(self.target) + self.worth_of_links + open;
        let with_best = |count: usize| to_cover + sum(free.iter().take(count).map(|&(gain, _)| gain));

        let places = self.most_cuts - node.open.len();
        if with_best(places).high <= offered {
            return Ok(true);
        }
        let with_the_others = with_best(places.saturating_sub(1));
        let hopeful = free.iter().filter(|&&(gain, _)| (with_the_others + exact(gain)).high > offered);
        node.free = hopeful.map(|&(_, cut)| cut).collect();
        Ok(false)
    }

    fn check_among(&self, node: &Node, hints: &[Link]) -> Checked {
        let options = |site: usize, out: &mut Vec<Choice>| {
            out.extend(node.open.iter().chain(&node.free).filter_map(|&cut| self.columns[cut][site]));
            self.effort.spend(node.open.len() + node.free.len())
        };
        links::check(self.model, &options, self.target, hints, self.effort)
    }
}
