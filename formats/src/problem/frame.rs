//! A table of sites that a program holds, a column at a time.

use std::borrow::Cow;

use csv::StringRecord;
use fogcut_solver::{Problem, Site, limits};
use fogcut_words::quoted;

use super::columns::{ColumnMap, Key, SOURCE_PREFIX};
use crate::Error;
use crate::table::{number_cell, text_cell};

/// The cells of one column. NaN and the empty text are blanks.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells<'a> {
    /// Bare numbers.
    Numbers(Cow<'a, [f64]>),
    /// Names, or figures that may have units.
    Texts(Vec<Cow<'a, str>>),
}

impl Cells<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.len(),
        }
    }

    fn is_blank(&self) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
            Self::Texts(texts) => texts.iter().all(|text| text.is_empty()),
        }
    }

    fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Numbers(numbers) if numbers[row].is_nan() => "".into(),
            Self::Numbers(numbers) => number_cell(numbers[row]).into(),
            // A table drops the apostrophe that guards a formula, so one that is part of the text needs a guard too.
            Self::Texts(texts) if texts[row].starts_with('\'') => text_cell(&texts[row]),
            Self::Texts(texts) => texts[row].as_ref().into(),
        }
    }
}

/// Columns of equal length under their headings. It is read as a file with those cells would be, except that it needs
/// no names, and that no row is skipped as a total.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub(super) columns: Vec<(Cow<'a, str>, Cells<'a>)>,
    /// The sites' names, unless a column has them. With neither, the sites are numbered from 0.
    pub(super) labels: Option<Cells<'a>>,
    pub(super) len: usize,
}

impl<'a> Frame<'a> {
    /// What errors call a frame.
    pub(super) const LABEL: &'static str = "<sites>";

    /// A frame. The `labels` name the sites if no column does.
    ///
    /// # Errors
    /// The columns differ in length, or are past the limit.
    pub fn new(columns: Vec<(Cow<'a, str>, Cells<'a>)>, labels: Option<Cells<'a>>) -> Result<Self, Error> {
        let refuse = |cause: String| Err(Error::new(Self::LABEL, cause));
        let Some((first, len)) = columns.first().map(|(heading, cells)| (heading, cells.len())) else {
            return refuse("there are no columns".into());
        };
        let lengths = columns.iter().map(|(heading, cells)| (heading.as_ref(), cells.len()));
        let mut lengths = lengths.chain(labels.iter().map(|cells| ("index", cells.len())));
        if let Some((heading, other)) = lengths.find(|&(_, other)| other != len) {
            return refuse(format!(
                "{} has a length of {other}, and {} of {len}",
                quoted(heading),
                quoted(first)
            ));
        }
        if len > limits::SITES {
            return refuse(format!("there are more sites than the limit of {}", limits::SITES));
        }
        Ok(Self { columns, labels, len })
    }

    /// A problem's sites in bare numbers, under their keys. A column that would be all blanks is left out.
    pub fn of(problem: &'a Problem) -> Self {
        let sites = problem.sites();
        let texts = |text: fn(Site<'a>) -> Cow<'a, str>| Cells::Texts(sites.iter().map(text).collect());
        let numbers = |figure: &dyn Fn(Site) -> Option<f64>| {
            Cells::Numbers(sites.iter().map(|site| figure(site).unwrap_or(f64::NAN)).collect())
        };
        let mut columns: Vec<(Cow<str>, Cells)> = vec![
            (Key::Name.name().into(), texts(|site| site.name.into())),
            (Key::Rate.name().into(), Cells::Numbers(sites.rates().into())),
        ];
        let sources = problem.application().sources().iter().filter(|_| sites.has_source_rates());
        for (index, source) in sources.enumerate() {
            let heading = format!("{SOURCE_PREFIX}{}", source.name);
            columns.push((heading.into(), numbers(&|site| Some(site.rates?[index]))));
        }
        let mut add = |key: Key, cells: Cells<'a>| {
            if !cells.is_blank() {
                columns.push((key.name().into(), cells));
            }
        };
        add(Key::Capacity, numbers(&|site| site.capacity));
        add(Key::Cores, numbers(&|site| site.cores));
        add(Key::RelativeSpeed, numbers(&|site| site.relative_speed));
        add(Key::Uplink, numbers(&|site| site.uplink));
        add(Key::Delay, numbers(&|site| site.delay));
        add(Key::PricePerGb, numbers(&|site| site.price_per_gb));
        add(Key::Has, texts(|site| site.has.join(" ").into()));
        add(Key::Region, texts(|site| site.region.unwrap_or("").into()));
        Self { columns, labels: None, len: sites.len() }
    }

    /// Each heading, with its cells.
    pub fn into_columns(self) -> Vec<(Cow<'a, str>, Cells<'a>)> {
        self.columns
    }

    /// The header and the rows as text, with a last column of names if the `mapping` finds none.
    pub(super) fn rows(&self, mapping: &ColumnMap) -> impl Iterator<Item = StringRecord> {
        let headings = || self.columns.iter().map(|(heading, _)| heading.as_ref());
        let has_names = mapping.heading(Key::Name).is_some()
            || headings().any(|heading| Key::Name.unit_in(heading.trim(), mapping).is_some());
        let header = headings().chain((!has_names).then(|| Key::Name.name())).collect();
        let row = move |row: usize| {
            let label =
                || self.labels.as_ref().map_or_else(|| row.to_string().into(), |labels| labels.text(row));
            let cells = self.columns.iter().map(|(_, cells)| cells.text(row));
            cells.chain((!has_names).then(label)).collect()
        };
        std::iter::once(header).chain((0..self.len).map(row))
    }
}
