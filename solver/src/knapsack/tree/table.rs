//! Every item that the tree may choose, with its own cost and weight and not a difference from the centre.
//!
//! Equal classes are kept once, with their number of *copies*. A fleet with a few rates is then a tiny problem.

use std::ops::Range;

use hashbrown::HashMap;

use crate::knapsack::classes::{Classes, Profile};
use crate::knapsack::core::Core;
use crate::knapsack::hash::mixed;
use crate::knapsack::incumbent::Change;

/// Sizes belong to one group until the next is this many times the last.
const GROUP_GAP: f64 = 1.15;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub item: u32,
    pub cost: f64,
    pub weight: f64,
    /// Its place in [`Table::members`].
    member: u32,
}

/// One or more equal classes of the core.
pub(super) struct Member {
    /// Any one of them.
    pub class: u32,
    pub copies: u32,
    pub entries: Range<usize>,
    pub profile: Profile,
    /// The least and greatest size in its group of like sizes.
    pub group: (f64, f64),
}

/// A class of the core.
struct Seat {
    member: u32,
    class: u32,
    centre: u32,
}

pub(super) struct Table {
    pub entries: Vec<Entry>,
    pub members: Vec<Member>,
    /// Member by member.
    seats: Vec<Seat>,
}

impl Table {
    pub fn new(classes: &impl Classes, centre: &[u32], core: &Core) -> Self {
        let mut table = Self { entries: Vec::new(), members: Vec::new(), seats: Vec::new() };
        let mut by_hash = HashMap::with_capacity(core.classes.len());
        let mut items = Vec::new();
        for (position, &(class, _)) in core.classes.iter().enumerate() {
            let own = centre[class as usize];
            items.clear();
            items.extend(core.swaps_of(position).iter().map(|swap| swap.item).chain([own]));
            items.sort_unstable();
            let member = table.include(classes, class, &items, &mut by_hash);
            table.members[member as usize].copies += 1;
            table.seats.push(Seat { member, class, centre: own });
        }
        table.seats.sort_by_key(|seat| seat.member);
        group_by_size(&mut table.members);
        table
    }

    /// The member that equals a class with these items, which is added if there is none.
    fn include(
        &mut self,
        classes: &impl Classes,
        class: u32,
        items: &[u32],
        by_hash: &mut HashMap<u64, u32>,
    ) -> u32 {
        let new = self.members.len() as u32;
        let start = self.entries.len();
        let mut hash = 0;
        for &item in items {
            let (cost, weight) = classes.figures(class as usize, item);
            self.entries.push(Entry { item, cost, weight, member: new });
            hash = mixed(mixed(hash, cost.to_bits()), weight.to_bits());
        }
        let known = *by_hash.entry(hash).or_insert(new);
        let figures = |entries: Range<usize>| {
            self.entries[entries].iter().map(|each| (each.item, each.cost, each.weight))
        };
        let entries = start..self.entries.len();
        if known != new && figures(self.members[known as usize].entries.clone()).eq(figures(entries.clone()))
        {
            self.entries.truncate(start);
            return known;
        }
        let profile = classes.profile(class as usize);
        self.members.push(Member { class, copies: 0, entries, profile, group: (0.0, 0.0) });
        new
    }

    pub fn member_of(&self, entry: u32) -> &Member {
        &self.members[self.entries[entry as usize].member as usize]
    }

    /// An entry's index among its member's.
    pub fn label(&self, entry: u32) -> u32 {
        entry - self.member_of(entry).entries.start as u32
    }

    /// The classes that each member stands for.
    pub fn classes_of_members(&self) -> impl Iterator<Item = Vec<u32>> {
        let of_members = self.seats.chunk_by(|a, b| a.member == b.member);
        of_members.map(|seats| seats.iter().map(|seat| seat.class).collect())
    }

    /// The changes from the centre that a whole solution makes, given its entries and the copies that take each.
    pub fn changes(&self, mut taken: Vec<(u32, u32)>) -> Vec<Change> {
        // Entries, like the seats, are in the order of their members.
        taken.sort_unstable();
        let one_each =
            taken.into_iter().flat_map(|(entry, copies)| std::iter::repeat_n(entry, copies as usize));
        debug_assert_eq!(one_each.clone().count(), self.seats.len());
        let items = one_each.map(|entry| self.entries[entry as usize].item).zip(&self.seats);
        items.filter(|(item, seat)| *item != seat.centre).map(|(item, seat)| (seat.class, item)).collect()
    }
}

fn group_by_size(members: &mut [Member]) {
    let mut by_size: Vec<(f64, &mut Member)> =
        members.iter_mut().map(|member| (member.profile.size, member)).collect();
    by_size.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    for group in by_size.chunk_by_mut(|a, b| b.0 <= GROUP_GAP * a.0) {
        let sizes = (group[0].0, group[group.len() - 1].0);
        group.iter_mut().for_each(|(_, member)| member.group = sizes);
    }
}
