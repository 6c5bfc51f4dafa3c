//! The `regional` family: a fleet's sites, spread over a tree of backhaul links.

use fogcut_solver::{Error, Problem, Region, SiteOptions, Sites, limits};

use crate::Recipe;
use crate::fleet::budget_between;
use crate::random::{Purpose, Random};

/// With so many regions that have sites, the deepest tree is still within the limit.
pub(crate) const MOST_LEAVES: usize = limits::REGIONS / limits::REGION_DEPTH;
const SITES_IN_A_REGION: usize = 50;
/// A region's tightness is the problem's, give or take this much. So about half of them bind.
const SPREAD: f64 = 0.3;

/// A region's traffic when all its sites take their cheapest options, and their lightest.
#[derive(Clone, Copy, Default)]
struct Span {
    free: f64,
    least: f64,
}

pub(crate) fn in_regions(problem: Problem, options: &SiteOptions, recipe: &Recipe) -> Result<Problem, Error> {
    let random = &mut Random::new(recipe.seed, Purpose::Regions);
    let levels = recipe.levels.unwrap_or(1);
    let leaves = recipe.regions.unwrap_or(recipe.sites.div_ceil(SITES_IN_A_REGION).min(MOST_LEAVES));
    let name = |level: usize, index: usize| {
        if level == 0 { format!("r{}", index + 1) } else { format!("level{}-{}", level + 1, index + 1) }
    };

    let mut sites = Sites::new();
    let mut spans = vec![Span::default(); leaves];
    for (index, site) in problem.sites().iter().enumerate() {
        // The first sites leave no region empty.
        let leaf = if index < leaves { index } else { random.below(leaves) };
        sites.push(site.region(&name(0, leaf)))?;
        spans[leaf].free += options.at(index).next().map_or(0.0, |cheapest| cheapest.traffic);
        spans[leaf].least += options.at(index).next_back().map_or(0.0, |lightest| lightest.traffic);
    }

    let mut regions = Vec::new();
    for level in 0..levels {
        let parents =
            libm::round(libm::pow(leaves as f64, (levels - level - 1) as f64 / levels as f64)) as usize;
        let mut above = vec![Span::default(); parents];
        for (index, Span { free, least }) in spans.into_iter().enumerate() {
            let tightness =
                (recipe.tightness.unwrap_or(0.5) + random.between(-SPREAD, SPREAD)).clamp(0.0, 1.0);
            let region = Region::new(name(level, index), budget_between(free, least, tightness));
            let parent = index % parents;
            regions.push(if level + 1 < levels { region.parent(name(level + 1, parent)) } else { region });
            above[parent].free += free;
            above[parent].least += least;
        }
        spans = above;
    }
    problem.into_builder().sites(sites).regions(regions).build()
}
