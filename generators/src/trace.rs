//! Load that follows the day, with devices that move between sites.

use fogcut_solver::Sites;

use crate::random::{Purpose, Random};

/// The part of its peak that the load falls to at night.
const NIGHT: f64 = 0.3;
/// The part of a site's own devices that leave in an hour, on average, and of its visitors that go home.
const LEAVING: f64 = 0.05;
const RETURNING: f64 = 0.2;

/// One step of an [`hourly_trace`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hour {
    /// A label such as `day 1 18:00`.
    pub time: String,
    /// Each site's bytes a second.
    pub rates: Vec<f64>,
}

/// An endless trace of hourly steps, from midnight.
///
/// A site's own rate is its evening peak, give or take two hours. Devices that move keep their load.
pub fn hourly_trace(sites: &Sites, seed: u64) -> impl Iterator<Item = Hour> + use<> {
    let mut random = Random::new(seed, Purpose::Trace);
    let own: Vec<f64> = sites.iter().map(|site| site.rate).collect();
    let peaks: Vec<f64> = own.iter().map(|_| random.between(16.0, 20.0)).collect();
    let mut present = own.clone();
    (0_u64..).map(move |hour| {
        present.iter_mut().zip(&own).for_each(|(now, own)| *now += RETURNING * (own - *now));
        for site in 0..own.len() {
            // Devices go to a neighbour in the list, which takes no more than its own load can stand.
            let other = (site + 1 + random.below(4)) % own.len();
            let moving = (own[site].min(own[other]) * random.between(0.0, 2.0 * LEAVING)).min(present[site]);
            present[site] -= moving;
            present[other] += moving;
        }
        let daily = |peak: f64| {
            NIGHT
                + (1.0 - NIGHT) * (1.0 + libm::cos((hour as f64 - peak) / 24.0 * std::f64::consts::TAU)) / 2.0
        };
        let rates = present.iter().zip(&peaks).map(|(rate, &peak)| rate * daily(peak)).collect();
        Hour { time: format!("day {} {:02}:00", hour / 24 + 1, hour % 24), rates }
    })
}
