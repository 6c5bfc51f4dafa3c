//! Reads a frame whose headings are just the keys of a site, with no turning of numbers into text and back.
//!
//! This is the quick way for arrays. It gives up at anything unusual, and the reader of tables then gives the warning
//! or the error.

use std::borrow::Cow;

use fogcut_solver::{Resource, Site, SiteColumns, Sites};
use hashbrown::HashMap;

use super::columns::{Key, SOURCE_PREFIX};
use super::frame::{Cells, Frame};
use super::layout::Wanted;
use super::loads::Loads;
use super::shape::ProblemShape;
use super::site_rows::{Labels, TOTAL_TOLERANCE, tags_in};
use super::site_table::SiteList;
use crate::table::trimmed;

type Texts<'a> = &'a [Cow<'a, str>];

/// A frame's columns by their keys. One that it lacks is empty.
#[derive(Default)]
pub(super) struct Keyed<'a> {
    numbers: [&'a [f64]; Key::ALL.len()],
    texts: [Texts<'a>; Key::ALL.len()],
    /// A column for each source, or none at all.
    by_source: Vec<&'a [f64]>,
    len: usize,
}

/// The sites that the reader of tables would give, if it would have nothing to say of them.
pub(super) fn read(frame: &Frame, file: &ProblemShape, resource: Resource) -> Option<SiteList> {
    let wanted = Wanted::by(file);
    let keyed = Keyed::new(frame, &wanted.sources).filter(|_| file.columns.is_none())?;
    let is_needed = |key: Key| {
        let needs = [
            (Key::Capacity, resource.includes(Resource::Memory)),
            (Key::Cores, resource.includes(Resource::Cpu)),
            (Key::Region, wanted.region),
        ];
        needs.contains(&(key, true))
    };
    let is_in_order = |key: Key| if keyed.has(key) { wanted.includes(key) } else { !is_needed(key) };
    if !(Key::ALL.into_iter().all(is_in_order) && keyed.has_plain_texts()) {
        return None;
    }
    let mut loads = Loads::of(file);
    let rates = keyed.rates(&mut loads)?;
    Some(SiteList { sites: keyed.sites(&rates)?, loads, warnings: Vec::new(), skipped_rows: Vec::new() })
}

impl<'a> Keyed<'a> {
    /// The columns, if each is headed by its own key, and holds that key's kind of cell.
    pub fn new(frame: &'a Frame, sources: &[String]) -> Option<Self> {
        let mut keyed = Self { len: frame.len, ..Self::default() };
        for (heading, cells) in &frame.columns {
            let key = Key::ALL.into_iter().find(|key| key.name() == heading);
            let is_new = match (key, cells) {
                (Some(key), Cells::Texts(texts)) if key.is_text() => {
                    std::mem::replace(&mut keyed.texts[key as usize], texts).is_empty()
                }
                (Some(key), Cells::Numbers(numbers)) if !key.is_text() => {
                    std::mem::replace(&mut keyed.numbers[key as usize], numbers).is_empty()
                }
                (None, Cells::Numbers(numbers)) => {
                    let name = heading.strip_prefix(SOURCE_PREFIX)?;
                    let source = sources.iter().position(|source| source == name)?;
                    keyed.by_source.resize(sources.len(), &[]);
                    std::mem::replace(&mut keyed.by_source[source], numbers).is_empty()
                }
                _ => false,
            };
            is_new.then_some(())?;
        }
        match &frame.labels {
            Some(Cells::Texts(labels)) if !keyed.has(Key::Name) => keyed.texts[Key::Name as usize] = labels,
            Some(Cells::Numbers(_)) => return None,
            Some(Cells::Texts(_)) | None => {}
        }
        keyed.by_source.iter().all(|column| !column.is_empty()).then_some(keyed)
    }

    fn has(&self, key: Key) -> bool {
        !(self.numbers[key as usize].is_empty() && self.texts[key as usize].is_empty())
    }

    /// The numbers under a key, as they are.
    pub fn numbers(&self, key: Key) -> &'a [f64] {
        self.numbers[key as usize]
    }

    /// Whether no text has anything to trim, and no name is that of a total.
    fn has_plain_texts(&self) -> bool {
        let mut labels = Labels::default();
        self.texts.iter().copied().flatten().all(|text| trimmed(text).len() == text.len())
            && !self.texts[Key::Name as usize].iter().any(|name| labels.is_summary(name))
    }

    /// Each site's whole stream, in bytes a second. It may be blank at a site that has a rate for each source.
    fn rates(&self, loads: &mut Loads) -> Option<Cow<'a, [f64]>> {
        let given = self.numbers(Key::Rate);
        if self.has(Key::Devices) {
            let is_the_only_load = given.is_empty() && self.by_source.is_empty();
            return is_the_only_load.then(|| loads.rates(&[], self.numbers(Key::Devices)))?.map(Cow::Owned);
        }
        if given.is_empty() {
            return (!self.by_source.is_empty()).then(|| vec![f64::NAN; self.len].into());
        }
        let factor = loads.rate_factor("").ok()?;
        Some(if factor == 1.0 { given.into() } else { given.iter().map(|rate| rate * factor).collect() })
    }

    /// The sites with these whole streams, unless there is a fault in them.
    pub fn sites(&self, rates: &[f64]) -> Option<Sites> {
        let source_rates = self.source_rates(rates)?;
        let hardware = self.texts[Key::Has as usize];
        let mut tags_of: HashMap<&str, Vec<String>> = HashMap::new();
        for cell in hardware {
            tags_of.entry(cell).or_insert_with(|| tags_in(cell));
        }
        let has: Vec<&[String]> = hardware.iter().map(|cell| tags_of[cell.as_ref()].as_slice()).collect();
        let regions = self.texts[Key::Region as usize].iter();
        let regions: Vec<Option<&str>> =
            regions.map(|name| (!name.is_empty()).then_some(name.as_ref())).collect();

        let mut columns = SiteColumns::new(rates);
        columns.rates = &source_rates;
        columns.capacity = self.numbers(Key::Capacity);
        columns.cores = self.numbers(Key::Cores);
        columns.relative_speed = self.numbers(Key::RelativeSpeed);
        columns.uplink = self.numbers(Key::Uplink);
        columns.delay = self.numbers(Key::Delay);
        columns.price_per_gb = self.numbers(Key::PricePerGb);
        columns.has = &has;
        columns.region = &regions;
        let names = self.texts[Key::Name as usize];
        if names.is_empty() { Sites::numbered(columns) } else { Sites::from_columns(names, columns) }.ok()
    }

    /// For each site in turn, a rate for each source, unless they disagree with the `totals`.
    fn source_rates(&self, totals: &[f64]) -> Option<Vec<f64>> {
        let sources = self.by_source.len();
        let mut rows = vec![f64::NAN; totals.len() * sources];
        for (site, (row, total)) in rows.chunks_exact_mut(sources.max(1)).zip(totals).enumerate() {
            // As in a table, the sources' rates count unless all are blank beside a total, and a blank among them is 0.
            let given = self.by_source.iter().map(|column| column[site]);
            if total.is_nan() || given.clone().any(|rate| !rate.is_nan()) {
                row.iter_mut()
                    .zip(given)
                    .for_each(|(cell, rate)| *cell = if rate.is_nan() { 0.0 } else { rate });
                let sum = Site::by_source("", row).rate;
                if (total - sum).abs() > TOTAL_TOLERANCE * sum {
                    return None;
                }
            }
        }
        Some(rows)
    }
}
