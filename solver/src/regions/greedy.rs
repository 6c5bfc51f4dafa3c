//! The relaxation rounded down, and then filled greedily.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::prices::{Prices, hull, slope};
use super::tree::Tree;
use crate::SiteOption;
use crate::sum::Sum;
use crate::threads::Threads;

/// A site's next step along its hull. The steepest goes first, and of equals the earlier site's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    slope_bits: u64,
    site: Reverse<u32>,
    /// Where it is on its hull.
    corner: u32,
    traffic_bits: u64,
}

impl Offer {
    fn new(site: usize, corners: &[SiteOption], corner: usize) -> Option<Self> {
        let next = corners.get(corner + 1)?;
        Some(Self {
            slope_bits: slope(&corners[corner], next).to_bits(),
            site: Reverse(site as u32),
            corner: corner as u32,
            traffic_bits: (next.traffic - corners[corner].traffic).to_bits(),
        })
    }
}

/// A cut for each site, and the relaxation's bound.
pub(super) fn plan(tree: &Tree, prices: &Prices, threads: Threads) -> (Vec<u32>, f64) {
    let mut cuts = vec![0; tree.problem.sites().len()];
    let parts = threads.map_mut(&mut cuts, |chunk, cuts| {
        let mut worth = Sum::default();
        let mut offers = Vec::new();
        let mut corners = Vec::new();
        for (site, cut) in chunk.zip(cuts) {
            let price = prices.of(tree.node_of(site));
            hull(tree, site, &mut corners);
            let corner = corners.windows(2).take_while(|pair| slope(&pair[0], &pair[1]) > price).count();
            *cut = corners[corner].cut as u32;
            worth.add(
                corners
                    .iter()
                    .map(|option| option.cost + price * option.traffic)
                    .fold(f64::INFINITY, f64::min),
            );
            offers.extend(Offer::new(site, &corners, corner));
        }
        (worth, offers)
    });
    let mut worth = Sum::default();
    parts.iter().for_each(|(part, _)| worth.add_sum(*part));
    fill(tree, &mut cuts, parts.into_iter().flat_map(|(_, offers)| offers));
    (cuts, prices.of_links(tree).bound(tree.problem, worth.value()))
}

/// Takes each step that fits every link above its site, steepest first.
fn fill(tree: &Tree, cuts: &mut [u32], offers: impl Iterator<Item = Offer>) {
    let mut traffic = tree.traffic(cuts);
    let fits = |traffic: &[Sum], offer: &Offer| {
        let mut links = tree.upward(tree.node_of(offer.site.0 as usize));
        links.all(|node| traffic[node].value() + f64::from_bits(offer.traffic_bits) <= tree.capacities[node])
    };
    let mut offers: BinaryHeap<Offer> = offers.filter(|offer| fits(&traffic, offer)).collect();
    let mut corners = Vec::new();
    let mut misses = 0;
    while let Some(offer) = offers.pop() {
        if !fits(&traffic, &offer) {
            // Links fill up early, and dropping the offers that no longer fit is quicker than sorting them.
            misses += 1;
            if misses > offers.len() / 16 {
                misses = 0;
                offers.retain(|offer| fits(&traffic, offer));
            }
            continue;
        }
        let site = offer.site.0 as usize;
        tree.upward(tree.node_of(site))
            .for_each(|node| traffic[node].add(f64::from_bits(offer.traffic_bits)));
        hull(tree, site, &mut corners);
        let corner = offer.corner as usize + 1;
        cuts[site] = corners[corner].cut as u32;
        offers.extend(Offer::new(site, &corners, corner));
    }
}
