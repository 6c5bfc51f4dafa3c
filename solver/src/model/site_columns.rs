//! Sites on their way in, a column at a time.

use super::sites::{Site, too_many};
use crate::Error;
use crate::limits::{self, Owner};

/// Sites' figures as one slice for each, as a data frame holds them.
/// See [`Sites::from_columns`](crate::Sites::from_columns).
///
/// Each field is the [`Site`]'s of that name. An empty slice means that no site has the figure, and NaN that one
/// site lacks it. `rates` has, for each site in turn, a rate for each source. Where those are not NaN, their sum takes
/// the place of the site's `rate`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are a site's own fields")]
pub struct SiteColumns<'a> {
    pub rate: &'a [f64],
    pub capacity: &'a [f64],
    pub cores: &'a [f64],
    pub relative_speed: &'a [f64],
    pub uplink: &'a [f64],
    pub delay: &'a [f64],
    pub price_per_gb: &'a [f64],
    pub rates: &'a [f64],
    pub has: &'a [&'a [String]],
    pub region: &'a [Option<&'a str>],
}

impl<'a> SiteColumns<'a> {
    /// A site for each of these rates, with no other figures yet.
    pub fn new(rate: &'a [f64]) -> Self {
        Self { rate, ..Self::default() }
    }

    /// The number of sites, on which all columns must agree.
    pub(super) fn count(&self) -> Result<usize, Error> {
        let count = self.rate.len();
        let lengths = [
            ("capacity", self.capacity.len()),
            ("cores", self.cores.len()),
            ("relative_speed", self.relative_speed.len()),
            ("uplink", self.uplink.len()),
            ("delay", self.delay.len()),
            ("price_per_gb", self.price_per_gb.len()),
            ("has", self.has.len()),
            ("region", self.region.len()),
        ];
        if let Some((key, length)) = lengths.into_iter().find(|&(_, length)| length != 0 && length != count) {
            return Err(self.length_error(key, &length.to_string()));
        }
        if self.rates.len() != count * self.sources() {
            return Err(self.length_error("rates", &self.rates.len().to_string()));
        }
        if count > limits::SITES { Err(too_many()) } else { Ok(count) }
    }

    pub(super) fn length_error(&self, key: &'static str, length: &str) -> Error {
        Owner::WHOLE.error(key, format!("{key} has a length of {length}, and rate of {}", self.rate.len()))
    }

    /// How many of the `rates` each site has.
    pub(super) fn sources(&self) -> usize {
        self.rates.len().checked_div(self.rate.len()).unwrap_or(0)
    }

    /// A site's rate for each source, if it has them.
    #[inline]
    pub(super) fn rates_of(&self, site: usize, sources: usize) -> Option<&'a [f64]> {
        let row = &self.rates[site * sources..(site + 1) * sources];
        row.iter().any(|rate| !rate.is_nan()).then_some(row)
    }

    /// Whether every figure would pass [`Site::validate`], with these sums as the rates. It has no early exit, so that
    /// it is vectorised.
    pub(super) fn are_in_range(&self, totals: &[f64]) -> bool {
        let all = |column: &[f64], may_be_zero: bool, may_lack: bool| {
            column.iter().fold(true, |all, &value| {
                let is_in_range = (limits::SMALLEST..=limits::LARGEST).contains(&value);
                all & (is_in_range | (may_be_zero & (value == 0.0)) | (may_lack & value.is_nan()))
            })
        };
        all(totals, true, false)
            && [self.capacity, self.cores, self.price_per_gb, self.rates]
                .iter()
                .all(|column| all(column, true, true))
            && [self.relative_speed, self.uplink, self.delay].iter().all(|column| all(column, false, true))
    }

    pub(super) fn site(&self, index: usize, name: &'a str) -> Site<'a> {
        let figure = |column: &[f64]| column.get(index).copied().filter(|value| !value.is_nan());
        Site {
            rates: self.rates_of(index, self.sources()),
            capacity: figure(self.capacity),
            cores: figure(self.cores),
            relative_speed: figure(self.relative_speed),
            uplink: figure(self.uplink),
            delay: figure(self.delay),
            price_per_gb: figure(self.price_per_gb),
            has: self.has.get(index).copied().unwrap_or_default(),
            region: self.region.get(index).copied().flatten(),
            ..Site::new(name, self.rate[index])
        }
    }
}
