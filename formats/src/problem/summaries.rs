//! Finds the rows of a site table that sum others: totals and subtotals, under any name.
//!
//! Taken for a site, such a row doubles the load of its group. But a real site's figures can be the sum of its
//! neighbours' by chance, so a sum alone only draws a warning. A row is skipped when there is a second sign:
//! its name says "total", it could not be a site, or the whole table is made of groups that each end in a sum.

use fogcut_solver::{Site, Sites};

/// A sum may be off by this part of itself, since sheets show rounded figures.
const TOLERANCE: f64 = 1e-3;
/// The fewest figures, counted as rows times columns, whose adding up is unlikely to be chance.
const TELLING_FIGURES: usize = 3;
/// Skipping subtotals can lay bare the totals of those, and so on up to this depth.
const MOST_LEVELS: usize = 4;

/// The words by which spreadsheet programs and people mark a summary, in lower case.
const SUMMARY_WORDS: [&str; 28] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "sum",
    "overall",
    "average",
    "avg",
    "mean",
    "median",
    "summe",
    "zwischensumme",
    "gesamt",
    "gesamtsumme",
    "ergebnis",
    "gesamtergebnis",
    "somme",
    "totale",
    "subtotale",
    "totaal",
    "subtotaal",
    "suma",
    "soma",
    "summa",
    "razem",
    "итого",
    "итог",
    "всего",
];
/// The same in scripts that put no space between words.
const SUMMARY_SIGNS: [&str; 9] = ["合計", "小計", "総計", "集計", "合计", "小计", "总计", "합계", "소계"];

/// Whether a name has a word such as `total` in it.
pub(crate) fn has_summary_word(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    if name.is_ascii() {
        return words.any(|word| SUMMARY_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)));
    }
    words.any(|word| SUMMARY_WORDS.contains(&word.to_lowercase().as_str()))
        || SUMMARY_SIGNS.iter().any(|sign| name.contains(sign))
}

/// Whether two names look like members of one series, as `gw1` and `gw12` or `a` and `b` do.
fn are_alike(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.chars().filter(|c| !c.is_ascii_digit()).collect::<String>();
    let is_one_letter = |name: &str| name.chars().count() == 1;
    letters(a) == letters(b) || (is_one_letter(a) && is_one_letter(b))
}

/// Rows by their indices, in ascending order.
#[derive(Default)]
pub(super) struct Summaries {
    pub skipped: Vec<usize>,
    /// Those that are kept as sites, though they add up.
    pub doubtful: Vec<usize>,
}

/// Judges the rows of a table. `labelled` lists those with a summary's name or with none, in ascending order.
/// A row that `has_limit` denies could not be a site.
pub(super) fn find(rows: &Sites, labelled: &[usize], has_limit: fn(&Site) -> bool) -> Summaries {
    let greatest_rate = rows.rates().iter().copied().fold(0.0, f64::max);
    let mut search = Search { rows, labelled, has_limit, greatest_rate, found: Summaries::default() };
    for _ in 0..MOST_LEVELS {
        let before = search.found.skipped.len();
        search.found.doubtful.clear();
        // A sum may stand below its group or above it. Names go first, as they are the better evidence.
        search.skip_labelled(0..rows.len());
        search.skip_labelled((0..rows.len()).rev());
        search.skip_unlabelled(0..rows.len());
        search.skip_unlabelled((0..rows.len()).rev());
        if search.found.skipped.len() == before {
            break;
        }
    }
    let Summaries { skipped, mut doubtful } = search.found;
    doubtful.retain(|row| skipped.binary_search(row).is_err());
    doubtful.sort_unstable();
    doubtful.dedup();
    Summaries { skipped, doubtful }
}

/// The sums over all the sites before some place in the table.
#[derive(Clone, Copy, Default)]
struct Running {
    sites: usize,
    rate: f64,
    limits: [f64; 3],
}

fn limits(site: &Site) -> [Option<f64>; 3] {
    [site.capacity, site.cores, site.uplink]
}

fn is_close(figure: f64, sum: f64) -> bool {
    (figure - sum).abs() <= TOLERANCE * sum
}

impl Running {
    fn add(&mut self, site: &Site) {
        self.sites += 1;
        self.rate += site.rate;
        for (sum, limit) in self.limits.iter_mut().zip(limits(site)) {
            *sum += limit.unwrap_or(0.0);
        }
    }

    /// The last of the places in `starts` from which the rates up to here add up to the row's.
    fn start_of_sum(&self, row: &Site, starts: &[Self]) -> Option<Self> {
        let far_enough = starts.partition_point(|start| {
            start.sites < self.sites && (self.rate - start.rate) * (1.0 + TOLERANCE) >= row.rate
        });
        let start = starts[far_enough.checked_sub(1)?];
        is_close(row.rate, self.rate - start.rate).then_some(start)
    }

    /// How many of a row's limits are their sums from `start`, and how many it gives.
    fn summed_limits(&self, row: &Site, start: &Self) -> (usize, usize) {
        let sums = self.limits.iter().zip(start.limits).map(|(end, start)| end - start);
        let given: Vec<_> =
            limits(row).into_iter().zip(sums).filter_map(|(own, sum)| Some((own?, sum))).collect();
        (given.iter().filter(|&&(own, sum)| is_close(own, sum)).count(), given.len())
    }
}

/// A row with no summary's name whose rate is the sum of those just before it.
struct Sum {
    row: usize,
    /// How many sites came before its group.
    start: usize,
    /// How many sites it sums.
    sites: usize,
    is_telling: bool,
}

struct Search<'a> {
    rows: &'a Sites,
    labelled: &'a [usize],
    has_limit: fn(&Site) -> bool,
    greatest_rate: f64,
    found: Summaries,
}

impl Search<'_> {
    fn is_skipped(&self, row: usize) -> bool {
        self.found.skipped.binary_search(&row).is_ok()
    }

    fn is_labelled(&self, row: usize) -> bool {
        self.labelled.binary_search(&row).is_ok()
    }

    fn skip(&mut self, rows: Vec<usize>) {
        self.found.skipped.extend(rows);
        self.found.skipped.sort_unstable();
    }

    /// Skips each labelled row that sums a whole group, or two or more rows, just before it in that `order`.
    fn skip_labelled(&mut self, order: impl Iterator<Item = usize>) {
        if self.labelled.iter().all(|&row| self.is_skipped(row)) {
            return;
        }
        let mut running = Running::default();
        let mut group_starts = vec![running];
        let mut group_rates: Vec<f64> = Vec::new();
        let mut skipped = Vec::new();
        for row in order {
            let site = self.rows.at(row);
            if !self.is_labelled(row) {
                if !self.is_skipped(row) {
                    running.add(&site);
                    group_rates.push(site.rate);
                }
                continue;
            }
            let sums_last_rows = || {
                let sums = group_rates.iter().rev().scan(0.0, |sum, rate| {
                    *sum += rate;
                    Some(*sum)
                });
                sums.skip(1).any(|sum| is_close(site.rate, sum))
            };
            if !self.is_skipped(row)
                && (running.start_of_sum(&site, &group_starts).is_some() || sums_last_rows())
            {
                skipped.push(row);
            }
            group_starts.push(running);
            group_rates.clear();
        }
        self.skip(skipped);
    }

    /// Skips, or doubts, the other rows that sum the group just before them in that `order`.
    fn skip_unlabelled(&mut self, order: impl Iterator<Item = usize>) {
        let (sums, ends_in_sum) = self.unlabelled_sums(order);
        let is_all_groups = ends_in_sum && sums.iter().filter(|sum| sum.is_telling).count() >= 2;
        let mut skipped = Vec::new();
        for sum in sums {
            let could_be_site = (self.has_limit)(&self.rows.at(sum.row));
            if is_all_groups || (!could_be_site && sum.sites > 1) {
                skipped.push(sum.row);
            } else if sum.is_telling {
                self.found.doubtful.push(sum.row);
            }
        }
        self.skip(skipped);
    }

    /// The rows that sum a group, and whether the last row is one of them.
    fn unlabelled_sums(&self, order: impl Iterator<Item = usize>) -> (Vec<Sum>, bool) {
        let mut running = Running::default();
        let mut group_starts = vec![running];
        let mut sums: Vec<Sum> = Vec::new();
        let mut last_site = "";
        let mut ends_in_sum = false;
        for row in order {
            if self.is_labelled(row) || self.is_skipped(row) {
                group_starts.push(running);
                continue;
            }
            // No row can sum a group this large, which ends the search of a plain table after a few rows.
            let group_rate = running.rate - group_starts[group_starts.len() - 1].rate;
            if group_rate * (1.0 - TOLERANCE) > self.greatest_rate && self.labelled.is_empty() {
                return (sums, false);
            }
            let site = self.rows.at(row);
            let start = running.start_of_sum(&site, &group_starts);
            let start = start.filter(|_| site.rate > 0.0 && !are_alike(site.name, last_site));
            let sum = start.and_then(|start| Sum::new(row, &site, &start, &running));
            ends_in_sum = sum.is_some();
            // A row that repeats a lone site may be its subtotal or its twin, so it stays in the running sums.
            if sum.as_ref().is_none_or(|sum| sum.sites == 1) {
                running.add(&site);
                last_site = site.name;
            }
            if let Some(sum) = sum {
                // Twins inside a larger group are sites.
                while sums.pop_if(|inner| inner.sites == 1 && inner.start >= sum.start).is_some() {}
                sums.push(sum);
                group_starts.push(running);
            }
        }
        (sums, ends_in_sum)
    }
}

impl Sum {
    /// Weighs a row whose rate is the sum from `start` to `end`. A lone site's subtotal must repeat it whole.
    fn new(row: usize, site: &Site, start: &Running, end: &Running) -> Option<Self> {
        let sites = end.sites - start.sites;
        let (summed, given) = end.summed_limits(site, start);
        let is_telling = sites > 1 && sites * (1 + summed) >= TELLING_FIGURES;
        (summed == given || is_telling).then_some(Self { row, start: start.sites, sites, is_telling })
    }
}
