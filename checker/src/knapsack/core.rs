//! Finds the core: the items whose reduced cost is less than the gap between the Lagrangian bound and the target.

use std::collections::HashMap;

use fogcut_certificate::{Group, Knapsack, Ranks};

use super::node::{Item, Node, Scales};
use super::survey::{Survey, survey};
use super::{Choice, Question};
use crate::interval::exact;
use crate::{Checked, Failure, is_in_range};

/// The target and the capacity are scaled to whole numbers of about this many bits.
const BITS: i32 = 60;

/// The root of the tree, unless the price alone shows that there is no solution.
pub(super) fn root(
    question: &Question,
    outer_price: f64,
    price: f64,
    hints: &Knapsack,
) -> Checked<Option<Node>> {
    if !is_in_range(price) {
        return Err(Failure::Misfit("a figure is out of range"));
    }
    // Values are taken at the low end of the whole price, which only lowers them.
    let whole_price = (exact(outer_price) + exact(price)).low;
    let Some(Survey { gap, capacity, leaders }) = survey(question, whole_price, price)? else {
        return Ok(None);
    };
    let ranked_below = if let Some(Ranks::LighterBelow(threshold)) = hints.ranks { threshold } else { 0.0 };
    // A choice outside the core still counts toward the ranks of those in it.
    let listed_below = gap.max(ranked_below);
    let mut builder = Builder::new(question, outer_price, capacity, &hints.groups)?;
    let mut choices = Vec::new();
    let mut items = Vec::new();
    for (&class, leader) in question.classes.iter().zip(leaders.into_iter().flatten()) {
        let least = exact(leader.choice.value(whole_price));
        let reduced_cost = |choice: &Choice| exact(choice.value(whole_price)).excess_over(least).low;
        choices.clear();
        // Most classes keep only their leader, and their other choices need not be worked out again.
        if exact(leader.next_value).excess_over(least).low >= listed_below {
            choices.push(leader.choice);
        } else {
            (question.choices)(class, &mut choices)?;
        }
        choices.retain(|choice| reduced_cost(choice) < listed_below);
        choices.sort_by(|a, b| a.weight.total_cmp(&b.weight).then(a.cost.total_cmp(&b.cost)));
        question.effort.spend(choices.len())?;
        choices.dedup_by_key(|choice| choice.weight);

        items.clear();
        let mut cheapest = question.target;
        for (lighter, choice) in (0..).zip(&choices) {
            if choice.cost < cheapest && choice.weight <= capacity && reduced_cost(choice) < gap {
                cheapest = choice.cost;
                let label = if hints.ranks == Some(Ranks::Moves) { choice.is_move.into() } else { lighter };
                items.push(builder.item(choice, label));
            }
        }
        if items.is_empty() {
            return Ok(None);
        }
        builder.add_class(class, &items)?;
    }
    Ok(Some(builder.finish()))
}

/// A power of two that brings a figure to about 2^[`BITS`]. Multiplying by it is exact.
fn scale_for(figure: f64) -> Checked<f64> {
    const EXPONENT_BIAS: i32 = 1023;
    const MOST_EXPONENT: i32 = 800;
    let exponent = if figure > 0.0 { (figure.to_bits() >> 52) as i32 - EXPONENT_BIAS } else { 0 };
    if exponent.abs() > MOST_EXPONENT {
        return Err(Failure::TooMuch("precision"));
    }
    Ok(f64::from_bits(((BITS - exponent + EXPONENT_BIAS) as u64) << 52))
}

struct Builder<'a> {
    question: &'a Question<'a>,
    /// It has the classes that are in no group.
    node: Node,
    groups: &'a [Group],
    group_of: HashMap<usize, usize>,
    /// For each group, its members so far, and the least figures that each of its items has among them.
    members: Vec<u32>,
    merged: Vec<Vec<Option<Item>>>,
}

impl<'a> Builder<'a> {
    fn new(
        question: &'a Question<'a>,
        outer_price: f64,
        capacity: f64,
        groups: &'a [Group],
    ) -> Checked<Self> {
        question.effort.spend(groups.iter().map(|group| group.classes.len() + group.weights.len()).sum())?;
        let scales = Scales { cost: scale_for(question.target)?, weight: scale_for(capacity)? };
        let node = Node {
            items: Vec::new(),
            rows: Vec::new(),
            next_piece: groups.len() as u32,
            target: (question.target * scales.cost).ceil() as i128,
            capacity: (capacity * scales.weight) as i128,
            settled_cost: 0,
            settled_weight: 0,
            outer_price,
            scales,
            is_exact: question.is_exact,
        };
        let named = groups.iter().enumerate();
        let group_of =
            named.flat_map(|(index, group)| group.classes.iter().map(move |&class| (class as usize, index)));
        let merged = groups.iter().map(|group| vec![None; group.weights.len()]).collect();
        Ok(Self {
            question,
            node,
            groups,
            group_of: group_of.collect(),
            members: vec![0; groups.len()],
            merged,
        })
    }

    fn item(&self, choice: &Choice, label: u32) -> Item {
        let scales = self.node.scales;
        let cost = (choice.cost * scales.cost) as i64;
        Item { cost, weight: (choice.weight * scales.weight) as i64, piece: 0, label, copies: 1 }
    }

    /// The items come by rising weight and falling cost.
    fn add_class(&mut self, class: usize, items: &[Item]) -> Checked {
        let cheapest = items[items.len() - 1].cost;
        self.node.settled_cost += i128::from(cheapest);
        let items = items.iter().map(|&item| Item { cost: item.cost - cheapest, ..item });
        let Some(&group) = self.group_of.get(&class) else {
            if items.len() == 1 {
                self.node.settled_weight += items.map(|item| i128::from(item.weight)).sum::<i128>();
            } else {
                // The hints cannot know these pieces, so they are numbered from the far end.
                let piece = u32::MAX - self.node.items.len() as u32;
                self.node.items.extend(items.map(|item| Item { piece, ..item }));
            }
            return self.question.effort.hold(self.node.items.len());
        };

        // A group's item is as cheap and as light as any that goes to it. So every member can do as well as before.
        let weights = &self.groups[group].weights;
        self.question.effort.spend(items.len() * weights.len())?;
        self.members[group] += 1;
        for item in items {
            let own = item.weight as f64 / self.node.scales.weight;
            let distances = weights
                .iter()
                .enumerate()
                .filter_map(|(label, &weight)| Some((label, (weight? - own).abs())));
            let (label, _) = distances
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .ok_or(Failure::Misfit("a group has no items"))?;
            let merged = self.merged[group][label].get_or_insert(Item {
                piece: group as u32,
                label: label as u32,
                ..item
            });
            merged.cost = merged.cost.min(item.cost);
            merged.weight = merged.weight.min(item.weight);
        }
        Ok(())
    }

    fn finish(mut self) -> Node {
        for (items, copies) in self.merged.into_iter().zip(self.members) {
            self.node.items.extend(items.into_iter().flatten().map(|item| Item { copies, ..item }));
        }
        self.node
    }
}
