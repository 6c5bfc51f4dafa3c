//! A plain problem's sites need only two products each, so millions of them are measured by this shorter way. Any site
//! that is near a limit of interest goes to the full [`SiteMeter`](super::SiteMeter).

use super::graph::Needs;
use super::meter::part;
use crate::{Problem, Resource};

pub(super) struct PlainMeter<'a> {
    rates: &'a [f64],
    capacities: &'a [f64],
    /// It is empty if no site has one.
    uplinks: &'a [f64],
    choices: &'a [u32],
    /// Each cut's compute and traffic, for a byte a second.
    cuts: Vec<(f64, f64)>,
    /// The part of each limit that today's rates may use.
    usable: f64,
    rise: f64,
}

/// One site's figures at today's rates.
pub(super) struct Reading {
    /// The part of its capacity in use.
    pub fullness: f64,
    pub traffic: f64,
    pub uplink: f64,
    pub fits: bool,
}

impl<'a> PlainMeter<'a> {
    pub fn new(
        problem: &'a Problem,
        choices: &'a [u32],
        needs: impl Iterator<Item = Needs>,
        usable: f64,
    ) -> Self {
        let is_cpu = problem.resource() == Resource::Cpu;
        Self {
            rates: problem.sites().rates(),
            capacities: problem.capacities(),
            uplinks: &problem.sites().uplink.0,
            choices,
            cuts: needs.map(|needs| (if is_cpu { needs.cpu } else { needs.memory }, needs.traffic)).collect(),
            usable,
            rise: 1.0 + problem.headroom(),
        }
    }

    #[inline(always)]
    pub fn read(&self, site: usize) -> Reading {
        let (compute, traffic) = self.cuts[self.choices[site] as usize];
        let used = self.rates[site] * compute;
        let traffic = self.rates[site] * traffic;
        let capacity = self.capacities[site];
        let uplink = self.uplinks.get(site).copied().unwrap_or(f64::INFINITY);
        let fits = used <= capacity * self.usable && traffic <= uplink * self.usable;
        Reading { fullness: part(used, capacity), traffic, uplink, fits }
    }

    /// Whether a site uses more than these parts of its capacity or its uplink, once the rates have risen.
    #[inline(always)]
    pub fn exceeds(&self, site: usize, [of_capacity, of_uplink]: [f64; 2]) -> bool {
        let reading = self.read(site);
        let is_uplink_fuller =
            reading.uplink.is_finite() && reading.traffic * self.rise > of_uplink * reading.uplink;
        reading.fullness * self.rise > of_capacity || is_uplink_fuller
    }
}
