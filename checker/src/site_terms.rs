//! What a cut costs at one site, and whether it fits there.
//!
//! This is done millions of times, so it uses plain floats, and rounds outward once at the end. That is safe because all
//! its terms are 0 or more: after n additions, products and quotients, the result is off by at most n half-units in the last
//! place. A valid problem's figures are far from where floats overflow or lose digits.

use crate::cuts::{Condition, Kind, Needs, Profile};
use crate::interval::Interval;
use crate::model::{Model, Objective, Site, tolerated};

const HOURS_IN_A_MONTH: f64 = 730.0;
const SECONDS_IN_AN_HOUR: f64 = 3600.0;
const GIGABYTE: f64 = 1e9;

/// No result here is rounded more often than this, and once more for each stream.
const MOST_ROUNDINGS: usize = 24;

/// One end of all a profile's intervals.
pub(crate) type End = fn(Interval) -> f64;
pub(crate) const LOW: End = |interval| interval.low;
pub(crate) const HIGH: End = |interval| interval.high;

/// What is the same at all sites.
pub(crate) struct Fleet<'a> {
    model: &'a Model<'a>,
    rise: f64,
    tolerance: f64,
    /// The cores for each byte a second that is sent.
    sending: f64,
    /// What the objective gains when one resource of one site is full.
    fullness: f64,
    mean_delay: Interval,
}

/// One site's prices and limits.
pub(crate) struct SiteTerms<'a> {
    fleet: &'a Fleet<'a>,
    pub site: Site<'a>,
    /// The cost of one unit of each need.
    prices: Needs<f64>,
    /// Its cores times their speed.
    processing: f64,
    /// The most memory, CPU and traffic that it may use, with the tolerance.
    most: [f64; 3],
    /// What makes up for all rounding, as a factor that lowers a result and one that raises it.
    pub lowered: f64,
    pub raised: f64,
}

impl<'a> Fleet<'a> {
    pub fn new(model: &'a Model<'a>, mean_delay: Interval) -> Self {
        let resources = f64::from(u8::from(model.counts_memory) + u8::from(model.counts_cpu));
        let fullness = match model.objective {
            Objective::Usage { compute_weight, .. } => compute_weight / (model.site_count as f64 * resources),
            Objective::Traffic | Objective::Money { .. } => 0.0,
        };
        let sending = model.send_speed.map_or(0.0, f64::recip);
        Self {
            model,
            rise: model.rise().low,
            tolerance: tolerated(Interval::ONE).high,
            sending,
            fullness,
            mean_delay,
        }
    }

    /// Its prices are for that `end` of a cost.
    #[inline(always)]
    pub fn terms(&'a self, index: usize, end: End) -> SiteTerms<'a> {
        let model = self.model;
        let site = model.sites.site(index);
        let or_endless = |figure: Option<f64>| figure.unwrap_or(f64::INFINITY);
        let speed = site.relative_speed.unwrap_or(1.0);
        let memory = or_endless(site.capacity);
        let processing = or_endless(site.cores) * speed;
        let prices = match model.objective {
            Objective::Traffic => Needs { traffic: 1.0, ..Needs::default() },
            Objective::Usage { network_weight, .. } => {
                // Where there is none of a resource, only a cut that needs none fits.
                let price =
                    |counts: bool, all: f64| if counts && all > 0.0 { self.fullness / all } else { 0.0 };
                let mean_delay = end(Interval { low: self.mean_delay.high, high: self.mean_delay.low });
                let delay_factor =
                    if self.mean_delay.is_zero() { 1.0 } else { site.delay.unwrap_or(0.0) / mean_delay };
                Needs {
                    traffic: network_weight / or_endless(model.bandwidth) * delay_factor,
                    memory: price(model.counts_memory, memory),
                    cpu: price(model.counts_cpu, processing),
                    cloud_cpu: 0.0,
                }
            }
            Objective::Money { price_per_gb, cloud_core_hour, site_core_hour } => Needs {
                traffic: HOURS_IN_A_MONTH * SECONDS_IN_AN_HOUR * site.price_per_gb.unwrap_or(price_per_gb)
                    / GIGABYTE,
                memory: 0.0,
                cpu: HOURS_IN_A_MONTH * site_core_hour / speed,
                cloud_cpu: HOURS_IN_A_MONTH * cloud_core_hour,
            },
        };
        let most_cpu = if model.counts_cpu { processing } else { f64::INFINITY };
        let most = [memory, most_cpu, or_endless(site.uplink)].map(|limit| limit * self.tolerance);
        let error = (MOST_ROUNDINGS + site.rates.map_or(0, <[f64]>::len)).next_multiple_of(2) as f64
            * f64::EPSILON
            / 2.0;
        SiteTerms { fleet: self, site, prices, processing, most, lowered: 1.0 - error, raised: 1.0 + error }
    }
}

impl SiteTerms<'_> {
    /// One end of a profile's needs at this site's rates, given the streams that it is for.
    #[inline(always)]
    pub fn needs(&self, profile: &Profile, streams: &[usize], end: End) -> Needs<f64> {
        let mut total = Needs::default();
        for (needs, &stream) in profile.needs.iter().zip(streams) {
            let rate = Kind::rate(&self.site, stream);
            total = total.plus(needs.map(|need| end(need) * rate));
        }
        total
    }

    #[inline(always)]
    fn cpu(&self, needs: Needs<f64>) -> f64 {
        needs.cpu + needs.traffic * self.fleet.sending
    }

    /// It has yet to be [`lowered`](Self::lowered) or [`raised`](Self::raised).
    #[inline(always)]
    pub fn cost(&self, needs: Needs<f64>, footprints: f64) -> f64 {
        self.prices.traffic * needs.traffic
            + self.prices.memory * (needs.memory + footprints)
            + self.prices.cpu * self.cpu(needs)
            + self.prices.cloud_cpu * needs.cloud_cpu
    }

    /// Whether a profile with these low needs may keep every limit. The site is of that `kind` in it.
    #[inline(always)]
    pub fn may_fit(&self, needs: Needs<f64>, profile: &Profile, kind: usize) -> bool {
        let rise = self.fleet.rise;
        let memory = (needs.memory * rise + profile.footprints[kind].low) * self.lowered;
        let cpu = self.cpu(needs) * rise * self.lowered;
        let traffic = needs.traffic * rise * self.lowered;
        let may_meet =
            |(own, condition): &(usize, Condition)| *own != kind || self.may_meet(condition, cpu, traffic);
        (memory <= self.most[0]) & (cpu <= self.most[1]) & (traffic <= self.most[2])
            && profile.conditions.iter().all(may_meet)
    }

    /// The CPU and traffic are true lower bounds, so what they leave spare is not too little.
    #[inline]
    fn may_meet(&self, condition: &Condition, cpu: f64, traffic: f64) -> bool {
        let site = &self.site;
        let time = |amount: f64, spare: f64| match amount {
            0.0 => 0.0,
            _ if spare > 0.0 => amount / spare,
            _ => f64::INFINITY,
        };
        let spare_speed = match site.cores {
            Some(cores) => (self.processing * self.raised - cpu) / cores,
            None => site.relative_speed.unwrap_or(1.0),
        };
        let mut seconds = time(condition.work, spare_speed);
        if let Some(bytes) = condition.bytes {
            seconds +=
                site.delay.unwrap_or(0.0) + site.uplink.map_or(0.0, |uplink| time(bytes, uplink - traffic));
        }
        seconds * self.lowered <= condition.seconds
    }
}
