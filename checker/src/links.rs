//! The proof for a tree of shared links.
//!
//! A link that has hints is *kept*, and the others' limits are ignored. A kept link's classes are its sites and the kept
//! regions next below it. A plan for all that is below a link is a *point*. Its *value* is its cost plus its traffic at the
//! price of the kept link above. From the leaves up, each region gets a bound on its points' values. Where a link needs
//! more than those bounds, its regions list all their points that are near enough to them to matter.

use std::collections::HashMap;

use fogcut_certificate::Link;

use crate::interval::{Interval, Sum, exact};
use crate::knapsack::{Choice, Choices, Question, least_value};
use crate::model::Model;
use crate::{Checked, Effort, Failure, is_in_range};

/// A hinted bound is lowered by this part, since the solver's figures and those here are rounded differently.
const BOUND_MARGIN: f64 = 1e-12;

struct Kept<'a> {
    hints: &'a Link,
    capacity: f64,
    /// Its sites, and its kept regions by their indices plus the number of sites.
    classes: Vec<usize>,
    /// The price of the kept link above it, and its own, which is no lower.
    outer_price: f64,
    price: f64,
    /// No point's value is below either of these. The first is from prices and its regions' bounds alone.
    lagrangian: Lagrangian,
    bound: f64,
}

/// The least value of a link's classes at its own price, less what its capacity is worth beyond the outer price.
#[derive(Clone, Copy, Default)]
struct Lagrangian {
    classes: Interval,
    capacity: Interval,
}

impl Lagrangian {
    /// How far a value is above it.
    fn gap_to(&self, value: f64) -> f64 {
        (exact(value) + self.capacity).excess_over(self.classes).high
    }
}

struct Links<'a> {
    sites: usize,
    options: Choices<'a>,
    kept: HashMap<usize, Kept<'a>>,
    effort: &'a Effort,
}

/// Proves that no plan from these options keeps every link's limit and costs less than the target.
pub(crate) fn check(
    model: &Model,
    options: Choices,
    target: f64,
    hints: &[Link],
    effort: &Effort,
) -> Checked {
    effort.spend(model.site_count + model.regions.len() + hints.len())?;
    if hints.is_empty() || target == f64::INFINITY {
        return check_that_nothing_fits(model, options);
    }
    let (kept, downward) = keep(model, hints)?;
    let mut links = Links { sites: model.site_count, options, kept, effort };
    for &link in downward.iter().rev() {
        let hinted = links.kept[&link].hints.bound.map_or(0.0, |bound| bound * (1.0 - BOUND_MARGIN));
        links.prove_bound(link, if link == model.top() { target } else { exact(hinted).low })?;
    }
    Ok(())
}

/// Each site's lightest option is the lightest for every link at once.
fn check_that_nothing_fits(model: &Model, options: Choices) -> Checked {
    let mut traffic = vec![Sum::default(); model.top() + 1];
    let mut choices = Vec::new();
    for site in 0..model.site_count {
        choices.clear();
        options(site, &mut choices)?;
        let Some(lightest) = choices.iter().map(|choice| choice.weight).reduce(f64::min) else {
            return Ok(());
        };
        let link = model.sites.site(site).region.unwrap_or(model.top());
        model.upward(link).for_each(|link| traffic[link].add(lightest));
    }
    let is_over = traffic.iter().enumerate().any(|(link, least)| least.total().low > model.capacity(link));
    if is_over { Ok(()) } else { Err(Failure::Open) }
}

/// The kept links by their indices, and those indices from the top down.
fn keep<'a>(model: &Model, hints: &'a [Link]) -> Checked<(HashMap<usize, Kept<'a>>, Vec<usize>)> {
    let mut kept = HashMap::new();
    for hints in hints {
        let link = hints.region.map_or(model.top(), |region| region as usize);
        if hints.region.is_some() && link >= model.top() {
            return Err(Failure::Misfit("there is no such region"));
        }
        if !(is_in_range(hints.price) && hints.bound.is_none_or(is_in_range)) {
            return Err(Failure::Misfit("a figure is out of range"));
        }
        let capacity = model.capacity(link);
        let lagrangian = Lagrangian::default();
        kept.insert(
            link,
            Kept {
                hints,
                capacity,
                classes: Vec::new(),
                outer_price: 0.0,
                price: 0.0,
                lagrangian,
                bound: 0.0,
            },
        );
    }
    if !kept.contains_key(&model.top()) {
        return Err(Failure::Misfit("it has no price for the top"));
    }
    let keeper = |link| model.upward(link).find(|above| kept.contains_key(above)).unwrap_or(model.top());
    let keepers: Vec<usize> = (0..=model.top()).map(keeper).collect();
    let mut classes = vec![Vec::new(); keepers.len()];
    for site in 0..model.site_count {
        let region = if kept.len() > 1 { model.sites.site(site).region } else { None };
        classes[keepers[region.unwrap_or(model.top())]].push(site);
    }
    let mut downward: Vec<usize> = kept.keys().copied().collect();
    downward.sort_by_cached_key(|&link| (model.upward(link).count(), link));
    let above = |link: usize| model.upward(link).nth(1).map(|parent| keepers[parent]);
    for &link in &downward {
        above(link).into_iter().for_each(|keeper| classes[keeper].push(model.site_count + link));
    }
    for &link in &downward {
        let outer_price = above(link).map_or(0.0, |keeper| kept[&keeper].price);
        kept.entry(link).and_modify(|own| {
            own.classes = std::mem::take(&mut classes[link]);
            own.outer_price = outer_price;
            own.price = own.hints.price.max(outer_price);
        });
    }
    Ok((kept, downward))
}

/// The points of some regions, by their classes' names.
type Points = HashMap<usize, Vec<Choice>>;

impl Links<'_> {
    /// Proves a bound of at least `wanted` for a link whose regions have theirs.
    fn prove_bound(&mut self, link: usize, wanted: f64) -> Checked {
        // With no regions below it, a knapsack's own proof starts with the same sum.
        let own = &self.kept[&link];
        // Regions are numbered after all sites, and come last among a link's classes.
        let has_no_regions = own.classes.last().is_none_or(|&class| class < self.sites);
        let is_needless = wanted > 0.0 && own.hints.knapsack.is_some() && has_no_regions;
        let lagrangian = if is_needless { Lagrangian::default() } else { self.lagrangian(own)? };
        let bound = lagrangian.classes.excess_over(lagrangian.capacity).low;
        self.kept.entry(link).and_modify(|own| {
            own.lagrangian = lagrangian;
            own.bound = bound.max(wanted);
        });
        if bound >= wanted {
            return Ok(());
        }
        let own = &self.kept[&link];
        let hints = own.hints.knapsack.as_ref().ok_or(Failure::Open)?;
        let points = self.points_of_regions(own, wanted)?;
        let valued = |class: usize, out: &mut Vec<Choice>| {
            self.choices(class, &points, out)?;
            out.iter_mut().for_each(|choice| choice.cost = choice.value(own.outer_price));
            Ok(())
        };
        self.question(own, &valued, wanted).refute(hints.price, Some(hints))
    }

    fn lagrangian(&self, own: &Kept) -> Checked<Lagrangian> {
        let mut classes = Sum::default();
        let mut choices = Vec::new();
        for &class in &own.classes {
            let least = match class.checked_sub(self.sites) {
                Some(region) => self.kept[&region].bound,
                None => {
                    choices.clear();
                    (self.options)(class, &mut choices)?;
                    least_value(&choices, own.price)
                }
            };
            classes.add(least);
        }
        let capacity = exact(own.price).excess_over(exact(own.outer_price)) * exact(own.capacity);
        Ok(Lagrangian { classes: classes.total(), capacity })
    }

    /// Points of a link such that any whose value is below `target` is matched on both cost and traffic by one of them.
    fn points(&self, own: &Kept, target: f64) -> Checked<Vec<Choice>> {
        let points = self.points_of_regions(own, target)?;
        let price = own.hints.knapsack.as_ref().map_or(own.price - own.outer_price, |hints| hints.price);
        self.question(own, &|class, out| self.choices(class, &points, out), target)
            .list(own.outer_price, price)
    }

    /// A point is above the Lagrangian bound by at least as much as any region's part of it is above that region's bound.
    fn points_of_regions(&self, own: &Kept, target: f64) -> Checked<Points> {
        let gap = exact(own.lagrangian.gap_to(target));
        let mut points = Points::new();
        let mut held = 0;
        for &class in own.classes.iter().filter(|&&class| class >= self.sites) {
            let region = &self.kept[&(class - self.sites)];
            let listed = self.points(region, (exact(region.bound) + gap).high)?;
            held += listed.len();
            self.effort.hold(held)?;
            points.insert(class, listed);
        }
        Ok(points)
    }

    fn choices(&self, class: usize, points: &Points, out: &mut Vec<Choice>) -> Checked {
        if class < self.sites {
            return (self.options)(class, out);
        }
        out.extend(&points[&class]);
        Ok(())
    }

    fn question<'q>(&'q self, own: &'q Kept, choices: Choices<'q>, target: f64) -> Question<'q> {
        Question {
            classes: &own.classes,
            choices,
            capacity: own.capacity,
            target,
            is_exact: false,
            effort: self.effort,
        }
    }
}
