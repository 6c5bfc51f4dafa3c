//! Small knapsacks with trees of random hints, against brute force.

use fogcut_certificate::{Branch, End, Group, Knapsack, Lattice, Link, Multipliers, Proof, Ranks};
use fogcut_checker::{Effort, Failure, check_packing};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const MOST_GROUPS: u32 = 5;
const MOST_ITEMS: u32 = 3;
const ROWS: u32 = 3;
/// A full tree of this many branches, of which the first half are split.
const BRANCHES: u32 = 15;

type Class = Vec<(u64, u64)>;

/// Some classes with their copies. Most weights are multiples of 4, and profits are near to them.
fn groups() -> impl Strategy<Value = Vec<(Class, usize)>> {
    let item = (0..8_u64, prop_oneof![4 => Just(0), 1 => 0..4_u64], 0..4_u64);
    let item = item.prop_map(|(units, odd, bonus)| (4 * units + bonus, 4 * units + odd));
    vec((vec(item, 1..=MOST_ITEMS as usize), 1..=4_usize), 1..=MOST_GROUPS as usize)
}

fn multipliers() -> impl Strategy<Value = Multipliers> {
    let less = option::weighted(0.3, (0..ROWS, (-8..8).prop_map(f64::from)));
    let lattice =
        option::of(((1..9).prop_map(f64::from), less).prop_map(|(unit, less)| Lattice { unit, less }));
    let cost = prop_oneof![5 => Just(1.0), 1 => Just(0.0)];
    (cost, prop_oneof![Just(1.0), 0.0..2.0], vec((0..ROWS, -4.0..4.0), 0..3), lattice)
        .prop_map(|(cost, price, rows, lattice)| Multipliers { cost, price, rows, lattice })
}

fn branch(index: u32) -> impl Strategy<Value = Branch> {
    let parts = [2 * index + 1, 2 * index + 2];
    let on_count = (0..ROWS, -2..6_i64).prop_map(move |(row, at_most)| End::Count { row, at_most, parts });
    let on_item = (0..3_u32, 0..MOST_ITEMS, 0..2_u32).prop_map(move |(piece, item, at_most)| End::Item {
        piece,
        item,
        at_most,
        parts,
    });
    let end = match parts[1] < BRANCHES {
        true => prop_oneof![3 => on_count, 1 => on_item].boxed(),
        false => multipliers().prop_map(End::Enumerate).boxed(),
    };
    (vec(multipliers(), 0..3), end).prop_map(|(bounds, end)| Branch { bounds, end: Some(end) })
}

fn trees() -> impl Strategy<Value = Knapsack> {
    let row = vec(-1..3_i32, (MOST_GROUPS * MOST_ITEMS) as usize).prop_map(|counts| {
        (0..).zip(counts).map(|(index, count)| (index / MOST_ITEMS, index % MOST_ITEMS, count)).collect()
    });
    (0.0..2.0, vec(row, ROWS as usize), Vec::from_iter((0..BRANCHES).map(branch)))
        .prop_map(|(price, rows, branches)| Knapsack { price, rows, branches, ..Knapsack::default() })
}

fn best_profit(classes: &[Class], capacity: u64) -> Option<u64> {
    let mut best = vec![Some(0); capacity as usize + 1];
    for class in classes {
        let within = |room: u64| {
            let with =
                |&(profit, weight): &(u64, u64)| Some(best[room.checked_sub(weight)? as usize]? + profit);
            class.iter().filter_map(with).max()
        };
        best = (0..=capacity).map(within).collect();
    }
    best[capacity as usize]
}

/// Checks that no claim below the optimum passes, and counts the verdicts on the optimum itself that are `counted`.
fn verdicts(hints: impl Strategy<Value = Knapsack>, counted: impl Fn(Result<(), Failure>) -> bool) -> u32 {
    let config =
        Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let count = std::cell::Cell::new(0);
    let result =
        TestRunner::new(config).run(&(groups(), 0.0..1.0, hints), |(groups, fullness, mut hints)| {
            let mut classes: Vec<Class> = Vec::new();
            for (class, copies) in groups {
                let names = (classes.len()..classes.len() + copies).map(|name| name as u32).collect();
                let weights = class.iter().map(|item| Some(item.1 as f64)).collect();
                hints.groups.extend(hints.ranks.is_none().then_some(Group { classes: names, weights }));
                classes.extend(vec![class; copies]);
            }
            let heaviest: u64 =
                classes.iter().filter_map(|class| class.iter().map(|item| item.1).max()).sum();
            let capacity = (fullness * heaviest as f64) as u64;
            let proof = Proof {
                links: vec![Link { price: hints.price, knapsack: Some(hints), ..Link::default() }],
                cap: None,
            };
            let check = |most| check_packing(&classes, capacity, most, &proof, &Effort::default());
            let best = best_profit(&classes, capacity);
            prop_assert_eq!(check(None).is_ok(), best.is_none());
            if let Some(best @ 1..) = best {
                prop_assert!(check(Some(best - 1)).is_err());
                count.set(count.get() + u32::from(counted(check(Some(best)))));
            }
            Ok(())
        });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    count.get()
}

#[test]
fn any_tree_whose_leaves_are_enumerated_proves_the_optimum_and_no_less() {
    let proven = verdicts(trees(), |verdict| {
        assert_ne!(verdict, Err(Failure::Open));
        verdict.is_ok()
    });
    assert!(proven > 5000, "only {proven} trees fitted their knapsacks");
}

#[test]
fn no_charges_for_rank_prove_less_than_the_optimum() {
    let side = |charges| (0.5..1.5, charges);
    let hints = (0.5..1.5, 0.0..20.0, side(0.0..3.0), side(-3.0..0.0), option::of(Just(4.0)));
    let hints = hints.prop_map(|(price, threshold, below, above, unit)| Knapsack {
        price,
        ranks: Some(Ranks::LighterBelow(threshold)),
        branches: vec![Branch {
            bounds: Vec::new(),
            end: Some(End::Ranks { sides: vec![below, above], unit }),
        }],
        ..Knapsack::default()
    });
    let proven = verdicts(hints, |verdict| verdict.is_ok());
    assert!(proven > 2000, "only {proven} were proven");
}

#[test]
fn a_tree_that_leads_to_its_branches_again_and_again_runs_out_of_work() {
    let split = |index: u32| End::Count { row: index, at_most: 0, parts: [index + 1; 2] };
    let mut branches: Vec<Branch> =
        (0..40).map(|index| Branch { bounds: Vec::new(), end: Some(split(index)) }).collect();
    branches.push(Branch { bounds: Vec::new(), end: Some(End::Enumerate(Multipliers::default())) });
    let groups =
        (0..40).map(|class| Group { classes: vec![class], weights: vec![Some(0.0), Some(2.0)] }).collect();
    let rows = (0..40).map(|piece| vec![(piece, 1, 1)]).collect();
    let knapsack = Some(Knapsack { price: 1.0, ranks: None, groups, rows, branches });
    let proof = Proof { links: vec![Link { price: 1.0, knapsack, ..Link::default() }], cap: None };
    let mut classes = vec![vec![(0, 0), (2, 2)]; 40];
    classes.push(vec![(0, 0), (1, 41)]);
    let verdict = check_packing(&classes, 41, Some(40), &proof, &Effort::new(1_000_000, 1 << 20));
    assert_eq!(verdict, Err(Failure::TooMuch("work")));
}
