//! Makes a legal plan from one that overfills some dissolved regions.
//!
//! Rounding loses a little in every full region. So the kept regions that are legal throughout keep their exact plans, and
//! only the other sites are rounded again.

use super::greedy;
use super::prices::Prices;
use super::tree::Tree;
use crate::threads::Threads;

/// There is none if the regions that keep their plans leave too little room for the rest.
pub(super) fn repaired(
    tree: &Tree,
    cuts: &[u32],
    is_kept: &[bool],
    overfull: &[usize],
    threads: Threads,
) -> Option<Vec<u32>> {
    let mut is_legal = vec![true; is_kept.len()];
    overfull.iter().flat_map(|&node| tree.upward(node)).for_each(|node| is_legal[node] = false);
    let mut is_fixed = vec![false; is_kept.len()];
    for region in tree.downward() {
        let is_in_a_fixed_one = tree.parent(region).is_some_and(|parent| is_fixed[parent]);
        is_fixed[region] = is_in_a_fixed_one || (is_kept[region] && is_legal[region]);
    }
    let mut rest = tree.clone();
    rest.fixed =
        cuts.iter().enumerate().map(|(site, &cut)| is_fixed[tree.node_of(site)].then_some(cut)).collect();
    let (cuts, _) = greedy::plan(&rest, &Prices::new(&rest, &rest.capacities, threads), threads);
    tree.overfull_links(&cuts).is_empty().then_some(cuts)
}
