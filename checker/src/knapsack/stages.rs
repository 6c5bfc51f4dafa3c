//! A node as a list of single choices, for the dynamic programs.

use super::lagrangian::Lagrangian;
use super::node::Node;

/// One choice for a bundle of copies, which all take the same item.
pub(super) struct Stage {
    /// The items' indices in the node. The first is the *centre*: it has no reduced cost.
    pub items: Vec<usize>,
    pub copies: i128,
}

/// Stages that can make every solution whose reduced costs are within `most`.
///
/// Pieces are treated as copies of one where the `figures` of their items are the same.
pub(super) fn stages<F: Ord>(
    node: &Node,
    lagrangian: &Lagrangian,
    most: i128,
    figures: impl Fn(usize) -> F,
) -> Vec<Stage> {
    let reduced_costs = &lagrangian.reduced_costs;
    let piece = |range: std::ops::Range<usize>| {
        let copies = node.items[range.start].copies.into();
        let mut items: Vec<usize> = range.filter(|&item| reduced_costs[item] <= most).collect();
        items.sort_by_key(|&item| reduced_costs[item]);
        Stage { items, copies }
    };
    let mut pieces: Vec<Stage> = node.pieces().map(piece).collect();
    let all_figures = |stage: &Stage| -> Vec<_> {
        stage.items.iter().map(|&item| (figures(item), reduced_costs[item])).collect()
    };
    pieces.sort_by_cached_key(all_figures);

    let mut stages = Vec::new();
    for equal in pieces.chunk_by(|a, b| all_figures(a) == all_figures(b)) {
        let items = &equal[0].items;
        for copies in bundle_sizes(equal.iter().map(|piece| piece.copies).sum(), items.len() as i128) {
            let affordable = items.iter().copied().filter(|&item| reduced_costs[item] * copies <= most);
            stages.push(Stage { items: affordable.collect(), copies });
        }
    }
    stages
}

/// Bundles in which `count` copies can still be shared out among so many items in every way.
///
/// At most `items` of the shares are odd. Their number has the parity of `count`, so that many single copies or one fewer
/// cover them, and the rest can go in pairs. The same then holds for the pairs.
fn bundle_sizes(mut count: i128, items: i128) -> Vec<i128> {
    let mut sizes = Vec::new();
    let mut size = 1;
    while count > 0 {
        let singles = if count <= items { count } else { items - (count - items) % 2 };
        sizes.extend((0..singles).map(|_| size));
        count = (count - singles) / 2;
        size *= 2;
    }
    sizes
}
