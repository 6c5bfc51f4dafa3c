//! What the tree can count. Any whole number for each item will do, since every solution's total is then whole.

use super::row::Row;
use super::simplex::Vertex;
use super::subproblem::{Item, Subproblem};
use super::table::Table;

/// A rough unit is sought among the swaps of this many classes, as one of them divided into a few parts.
const SAMPLE: usize = 32;
const MOST_PARTS: u32 = 4;
/// On average, weights with no pattern are a quarter of a unit from a multiple. These must be closer than this.
const MOST_MISFIT: f64 = 0.17;
/// Units this close, relatively, are one.
const SAME_UNIT: f64 = 0.05;
const MOST_UNITS: usize = 2;
/// No item counts for more units than this.
const MOST_MULTIPLE: f64 = 1e7;

/// The items that match every field.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CountSet {
    /// The item's index, or `None` for any but the class's favourite. For sites, a cut or a move.
    item: Option<u32>,
    /// The least and greatest size of the class.
    sizes: (f64, f64),
    kind: Option<u64>,
    favourite: Option<u32>,
}

impl CountSet {
    /// Sets that hold an entry or its class's moves, the likeliest to help first. One of them parts the classes
    /// that are like its own at a `middle` size.
    pub fn around(table: &Table, entry: u32, middle: f64) -> Vec<Self> {
        let member = table.member_of(entry);
        let profile = member.profile;
        let everywhere = Self {
            item: Some(table.entries[entry as usize].item),
            sizes: (0.0, f64::INFINITY),
            kind: None,
            favourite: None,
        };
        let in_group = Self { sizes: member.group, ..everywhere };
        let of_kind = Self { kind: Some(profile.kind), ..in_group };
        let of_favourite = Self { favourite: profile.favourite, ..of_kind };
        let larger = Self { sizes: (middle, f64::INFINITY), ..of_favourite };
        let equal = Self { sizes: (profile.size, profile.size), ..of_favourite };
        let moves = [everywhere, in_group].map(|set| Self { item: None, ..set });
        let moves = moves.into_iter().filter(|_| profile.favourite.is_some());
        moves.chain([everywhere, larger, in_group, of_kind, of_favourite, equal]).collect()
    }

    /// An entry's item in the classes that differ from its own only in size.
    pub fn of_like_classes(table: &Table, entry: u32) -> Self {
        let profile = table.member_of(entry).profile;
        let item = Some(table.entries[entry as usize].item);
        Self { item, sizes: (0.0, f64::INFINITY), kind: Some(profile.kind), favourite: profile.favourite }
    }

    /// Tells such sets apart.
    pub fn identity(&self) -> impl std::hash::Hash + Eq + use<> {
        (self.item, self.kind, self.favourite)
    }

    /// A row that counts the set's items in a subproblem, and allows any number.
    pub fn row(&self, subproblem: &Subproblem, table: &Table, id: u32) -> Row {
        let counts = subproblem.items.iter().map(|item| self.contains(table, item.entry).into());
        Row::new(counts.collect(), subproblem.sized_classes(), id)
    }

    #[inline]
    pub fn contains(&self, table: &Table, entry: u32) -> bool {
        let item = table.entries[entry as usize].item;
        let profile = &table.member_of(entry).profile;
        self.item.map_or(profile.favourite != Some(item), |wanted| wanted == item)
            && (self.sizes.0..=self.sizes.1).contains(&profile.size)
            && self.kind.is_none_or(|kind| kind == profile.kind)
            && (self.favourite.is_none() || self.favourite == profile.favourite)
    }
}

/// Units that the weights of the swaps nearest a tie are all close to multiples of, closest first.
///
/// With sites of about 1 and 2 MB/s, neither count says much, since one large site can stand in for two small ones.
/// But the number of small sites plus twice the number of large ones is whole too, and it nearly fixes the traffic.
pub(super) fn rough_units(subproblem: &Subproblem, vertex: &Vertex) -> Vec<f64> {
    let mut classes: Vec<usize> = (0..subproblem.class_count()).collect();
    if classes.len() > SAMPLE {
        classes.select_nth_unstable_by(SAMPLE, |&a, &b| vertex.nearness[a].total_cmp(&vertex.nearness[b]));
        classes.truncate(SAMPLE);
    }
    let weight = |item: u32| subproblem.items[item as usize].weight;
    let swap_weight = |&class: &usize| (weight(vertex.seconds[class]) - weight(vertex.keys[class])).abs();
    let mut weights: Vec<f64> = classes.iter().map(swap_weight).filter(|&weight| weight > 0.0).collect();
    weights.sort_unstable_by(f64::total_cmp);

    let shifted = vertex.shifts.iter().map(|shift| (weight(shift.to) - weight(shift.from)).abs());
    let quartiles = (0..4).filter_map(|quarter| weights.get(quarter * weights.len() / 4).copied());
    let mut units: Vec<(f64, f64)> = Vec::new();
    for guess in shifted.chain(quartiles).filter(|&weight| weight > 0.0) {
        for parts in 1..=MOST_PARTS {
            let unit = fitted(&weights, guess / f64::from(parts));
            let offset = |weight: &f64| (weight / unit - (weight / unit).round()).abs();
            let misfit = weights.iter().map(offset).sum::<f64>() / weights.len() as f64;
            let is_new = units.iter().all(|(_, known)| (known - unit).abs() > SAME_UNIT * unit);
            if misfit < MOST_MISFIT && is_new && unit <= 2.0 * weights[weights.len() / 2] {
                units.push((misfit, unit));
            }
        }
    }
    units.sort_by(|a, b| a.0.total_cmp(&b.0));
    units.into_iter().take(MOST_UNITS).map(|(_, unit)| unit).collect()
}

/// The unit near a guess that best fits the smaller multiples of it.
fn fitted(weights: &[f64], guess: f64) -> f64 {
    let near = weights.iter().filter(|&&weight| (0.5..f64::from(2 * MOST_PARTS)).contains(&(weight / guess)));
    let multiples: f64 = near.clone().map(|weight| (weight / guess).round()).sum();
    if multiples > 0.0 { near.sum::<f64>() / multiples } else { guess }
}

/// A row that counts each item's weight beyond its class's key in whole units, and allows any number.
pub(super) fn in_units(subproblem: &Subproblem, vertex: &Vertex, unit: f64, id: u32) -> Row {
    let mut counts = Vec::with_capacity(subproblem.items.len());
    for (class, &key) in subproblem.classes().zip(&vertex.keys) {
        let key_weight = subproblem.items[key as usize].weight;
        let multiple = |item: &Item| ((item.weight - key_weight) / unit).clamp(-MOST_MULTIPLE, MOST_MULTIPLE);
        counts.extend(
            subproblem.items[class].iter().map(multiple).map(|each| (each + 0.5_f64.copysign(each)) as i32),
        );
    }
    Row::new(counts, subproblem.sized_classes(), id)
}
