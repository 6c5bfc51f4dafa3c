//! What all sites share: the cuts on offer, and their prices.

use std::cell::LazyCell;

use crate::Problem;
use crate::check::Legality;
use crate::cuts::{CutTable, Hull};
use crate::knapsack::Picks;
use crate::limits::usable_part;
use crate::model::Was;

/// Past this many cuts, searching the hull beats a vector scan of them all.
const LONG_FRONTIER: usize = 96;

/// The choice of keeping a previous cut, for one group of sites.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    /// Its index in the table, or `u32::MAX` when there is nothing to keep.
    pub cut: u32,
    /// Infinite when there is nothing to keep, but NaN at a new site, where no cut is a move.
    pub compute: f64,
    pub traffic: f64,
    /// What any other cut costs extra.
    pub charge: f64,
}

/// A vertex of the frontier's hull.
pub(super) struct Corner {
    /// Its index, compute and traffic.
    pub cut: [f64; 3],
    /// What a unit of traffic must be worth for it to beat the corner before.
    pub worth: f64,
}

pub(crate) struct PricedCuts {
    pub table: CutTable,
    pub(super) corners: Vec<Corner>,
    /// Present when the frontier is too long for the vector scan.
    pub(super) hull: Option<Hull>,
    pub(super) stays: Vec<Stay>,
    pub(super) move_charge: f64,
    pub(super) compute_price: f64,
    pub(super) traffic_price: f64,
    /// The part of each limit that a plan may use.
    pub(super) room: f64,
    pub arch: pulp::Arch,
}

impl PricedCuts {
    pub fn new(problem: &Problem, mut table: CutTable) -> Self {
        let (compute_price, traffic_price) = problem.unit_prices();
        let hull = Hull::new(&table.compute, &table.traffic);
        let corner = |(cut, slope): (usize, f64)| Corner {
            cut: [Picks::encode(cut as u32), table.compute[cut], table.traffic[cut]],
            worth: compute_price / slope,
        };
        let corners = hull.corners().map(corner).collect();
        let hull = Some(hull).filter(|_| table.frontier > LONG_FRONTIER);
        let charge = problem.move_cost();
        let nothing = Stay { cut: u32::MAX, compute: f64::INFINITY, traffic: f64::INFINITY, charge };
        let legality = LazyCell::new(|| Legality::new(problem.application()));
        let stay = |was: &Was| match was {
            Was::Absent => Stay { compute: f64::NAN, charge: 0.0, ..nothing },
            Was::Running(cut) if legality.allows(cut) => {
                let cut = table.include(problem, cut);
                Stay {
                    cut,
                    compute: table.compute[cut as usize],
                    traffic: table.traffic[cut as usize],
                    charge,
                }
            }
            Was::Running(_) | Was::Obsolete => nothing,
        };
        let stays =
            problem.previous().map_or(&[][..], |previous| &previous.groups).iter().map(stay).collect();
        let room = usable_part(problem.headroom());
        Self {
            table,
            corners,
            hull,
            stays,
            move_charge: charge,
            compute_price,
            traffic_price,
            room,
            arch: pulp::Arch::new(),
        }
    }
}
