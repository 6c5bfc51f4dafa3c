//! The sites that are nearest each limit.

use super::{Limit, SiteMeter, Strain};

type Ranking = Vec<(usize, Strain)>;

impl SiteMeter<'_> {
    /// For each limit that some site uses any of, up to so many sites that use most of it, the fullest first.
    pub fn nearest_limits(&self, most: usize) -> Vec<(Limit, Vec<(usize, Strain)>)> {
        let plain = self.plain();
        let mut nearest: Vec<(Limit, Ranking)> = Vec::new();
        // What a plain site must exceed, of its capacity or its uplink, to get a place.
        let mut bars = [0.0; 2];
        for site in 0..self.site_count() {
            if plain.as_ref().is_some_and(|plain| !plain.exceeds(site, bars)) {
                continue;
            }
            self.each_strain(site, |strain| {
                let index =
                    nearest.iter().position(|(limit, _)| *limit == strain.limit).unwrap_or_else(|| {
                        nearest.push((strain.limit, Vec::new()));
                        nearest.len() - 1
                    });
                bars[usize::from(strain.limit == Limit::Uplink)] =
                    enter(&mut nearest[index].1, site, strain, most);
            });
        }
        nearest.retain(|(_, ranking)| !ranking.is_empty());
        nearest.sort_by_key(|(limit, _)| *limit);
        nearest
    }
}

/// Gives a site any place that it earns among so many, and returns the part that the next must exceed.
fn enter(ranking: &mut Ranking, site: usize, strain: Strain, most: usize) -> f64 {
    let bar = |ranking: &Ranking| ranking.get(most.saturating_sub(1)).map_or(0.0, |(_, last)| last.part());
    if strain.part() > bar(ranking) {
        ranking.insert(ranking.partition_point(|(_, other)| other.part() >= strain.part()), (site, strain));
        ranking.truncate(most);
    }
    bar(ranking)
}
