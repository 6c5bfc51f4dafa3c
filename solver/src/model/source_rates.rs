//! The sites' rates for each source.

use crate::limits;

/// A row for each site, with a rate for each source. It takes no room until a site has one, and NaN marks the
/// rows of sites that give only a total.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceRates {
    sources: usize,
    values: Vec<f64>,
}

/// A site's whole stream. Sources that are each within the limits may add up to more.
pub(crate) fn total(rates: &[f64]) -> f64 {
    rates.iter().sum::<f64>().min(limits::LARGEST) + 0.0
}

impl SourceRates {
    pub fn from_rows(sources: usize, values: Vec<f64>) -> Self {
        Self { sources, values }
    }

    /// The length of a row, unless there are none.
    pub fn sources(&self) -> Option<usize> {
        (!self.values.is_empty()).then_some(self.sources)
    }

    #[inline]
    pub fn get(&self, site: usize) -> Option<&[f64]> {
        let row = self.values.get(site * self.sources..(site + 1) * self.sources)?;
        row.first().is_some_and(|first| !first.is_nan()).then_some(row)
    }

    /// Adds the row of the site at that index, which must be as long as any other.
    #[inline]
    pub fn push(&mut self, site: usize, rates: Option<&[f64]>) {
        match rates {
            Some(rates) => {
                self.pad(rates.len(), site);
                // Adding 0 turns -0 into 0.
                self.values.extend(rates.iter().map(|rate| rate + 0.0));
            }
            None if self.values.is_empty() => {}
            None => self.pad(self.sources, site + 1),
        }
    }

    /// Adds the rows of `more` sites, after those of so many `sites`.
    pub fn append(&mut self, sites: usize, other: &Self, more: usize) {
        if let Some(sources) = other.sources() {
            self.pad(sources, sites);
            self.values.extend(&other.values);
        } else if let Some(sources) = self.sources() {
            self.pad(sources, sites + more);
        }
    }

    fn pad(&mut self, sources: usize, sites: usize) {
        self.sources = sources;
        self.values.resize(sites * sources, f64::NAN);
    }

    /// Each site's sources in the same proportions, under new totals. A silent site has none, so the sources' shares
    /// apply to it.
    pub fn scaled_to(&self, totals: &[f64]) -> Self {
        let mut scaled = self.clone();
        for (row, &new_total) in scaled.values.chunks_exact_mut(self.sources.max(1)).zip(totals) {
            let old_total = total(row);
            if old_total == new_total {
                continue;
            }
            for rate in row {
                // 0/0 is the mark of a row with no rates.
                let part = *rate / old_total * new_total;
                *rate = if 0.0 < part && part < limits::SMALLEST { limits::SMALLEST } else { part };
            }
        }
        scaled
    }
}

#[cfg(test)]
mod tests {
    use super::SourceRates;

    #[test]
    fn new_totals_keep_each_site_s_mix() {
        let mut rates = SourceRates::default();
        for (site, row) in [None, Some(&[1.0, 3.0][..]), Some(&[0.0, 0.0]), None].into_iter().enumerate() {
            rates.push(site, row);
        }
        let scaled = rates.scaled_to(&[5.0, 8.0, 2.0, 1.0]);
        assert_eq!([0, 1, 2, 3].map(|site| scaled.get(site)), [None, Some(&[2.0, 6.0][..]), None, None]);
    }
}
