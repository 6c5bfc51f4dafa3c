//! The fog sites, stored as one plain array for each figure.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::labels::Labels;
use super::names::Names;
use super::site_columns::SiteColumns;
use super::source_rates::{self, SourceRates};
use crate::limits::{self, Owner};
use crate::{Error, Subject};

/// One site's figures, on their way into or out of [`Sites`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site<'a> {
    /// A name that no other site has.
    pub name: &'a str,
    /// The bytes a second of its stream. With [`rates`](Self::rates), it is their sum.
    pub rate: f64,
    /// The bytes a second of each of the application's sources, in order. Without them, the sources share the stream.
    pub rates: Option<&'a [f64]>,
    /// Its bytes of memory.
    pub capacity: Option<f64>,
    /// Its processor cores.
    pub cores: Option<f64>,
    /// A core's speed against the one that the operators were measured on; 1 if not given.
    pub relative_speed: Option<f64>,
    /// The most bytes a second that it can send.
    pub uplink: Option<f64>,
    /// Its delay to the cloud in seconds, which weighs its traffic. Give every site one, or none.
    pub delay: Option<f64>,
    /// Its hardware, such as `gpu`, for operators that need some.
    pub has: &'a [String],
    /// What it pays to send 10⁹ bytes, in place of the problem's price.
    pub price_per_gb: Option<f64>,
    /// The name of the [`Region`](crate::Region) that it sends through. With none, it hangs from the top.
    pub region: Option<&'a str>,
}

impl<'a> Site<'a> {
    /// A site whose stream has `rate` bytes a second.
    pub fn new(name: &'a str, rate: f64) -> Self {
        Self {
            name,
            rate,
            rates: None,
            capacity: None,
            cores: None,
            relative_speed: None,
            uplink: None,
            delay: None,
            has: &[],
            price_per_gb: None,
            region: None,
        }
    }

    /// A site with so many bytes a second from each of the application's sources, in order.
    pub fn by_source(name: &'a str, rates: &'a [f64]) -> Self {
        Self { rates: Some(rates), ..Self::new(name, source_rates::total(rates)) }
    }

    /// Sets its bytes of memory.
    #[must_use]
    pub fn capacity(self, bytes: f64) -> Self {
        Self { capacity: Some(bytes), ..self }
    }

    /// Sets its processor cores.
    #[must_use]
    pub fn cores(self, cores: f64) -> Self {
        Self { cores: Some(cores), ..self }
    }

    /// Sets the speed of its cores.
    #[must_use]
    pub fn relative_speed(self, factor: f64) -> Self {
        Self { relative_speed: Some(factor), ..self }
    }

    /// Sets the most bytes a second that it can send.
    #[must_use]
    pub fn uplink(self, rate: f64) -> Self {
        Self { uplink: Some(rate), ..self }
    }

    /// Sets its delay to the cloud, in seconds.
    #[must_use]
    pub fn delay(self, seconds: f64) -> Self {
        Self { delay: Some(seconds), ..self }
    }

    /// Sets its hardware.
    #[must_use]
    pub fn has(self, tags: &'a [String]) -> Self {
        Self { has: tags, ..self }
    }

    /// Sets what it pays to send 10⁹ bytes.
    #[must_use]
    pub fn price_per_gb(self, price: f64) -> Self {
        Self { price_per_gb: Some(price), ..self }
    }

    /// Sets the region that it sends through.
    #[must_use]
    pub fn region(self, name: &'a str) -> Self {
        Self { region: Some(name), ..self }
    }

    #[inline(always)]
    fn validate(&self, index: usize) -> Result<(), Error> {
        let owner = Owner { subject: Subject::Site(index), name: self.name };
        owner.has_usable_name()?;
        match self.rates {
            Some(rates) => owner.has_usable_rates(rates)?,
            None => owner.non_negative("rate", self.rate)?,
        }
        owner.has_usable_tags("has", self.has)?;
        owner.non_negative("price_per_gb", self.price_per_gb)?;
        owner.non_negative("capacity", self.capacity)?;
        owner.non_negative("cores", self.cores)?;
        owner.positive("relative_speed", self.relative_speed)?;
        owner.positive("uplink", self.uplink)?;
        owner.positive("delay", self.delay)
    }
}

/// A figure that sites may lack. It takes no room until one has it, and infinity marks the gaps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column(pub Vec<f64>);

impl Column {
    /// From figures in which NaN marks the gaps.
    fn of(values: &[f64]) -> Self {
        if values.iter().all(|value| value.is_nan()) {
            return Self::default();
        }
        Self(values.iter().map(|&value| if value.is_nan() { f64::INFINITY } else { value + 0.0 }).collect())
    }

    #[inline(always)]
    fn push(&mut self, site: usize, value: Option<f64>) {
        if value.is_some() && self.0.is_empty() {
            self.0.resize(site, f64::INFINITY);
        }
        if value.is_some() || !self.0.is_empty() {
            // Adding 0 turns -0 into 0.
            self.0.push(value.map_or(f64::INFINITY, |value| value + 0.0));
        }
    }

    /// Adds the figures of `more` sites, after those of so many `sites`.
    fn append(&mut self, sites: usize, other: &Self, more: usize) {
        if !other.0.is_empty() {
            self.0.resize(sites, f64::INFINITY);
            self.0.extend(&other.0);
        } else if !self.0.is_empty() {
            self.0.resize(sites + more, f64::INFINITY);
        }
    }

    #[inline]
    pub fn get(&self, site: usize) -> Option<f64> {
        self.0.get(site).copied().filter(|value| value.is_finite())
    }

    /// Lowers each figure that is above `most`, and leaves the gaps.
    pub fn limit_to(&mut self, most: f64) {
        for value in self.0.iter_mut().filter(|value| value.is_finite()) {
            *value = value.min(most);
        }
    }

    pub fn first_gap(&self) -> Option<usize> {
        if self.0.is_empty() { Some(0) } else { self.0.iter().position(|value| value.is_infinite()) }
    }
}

#[cold]
pub(super) fn too_many() -> Error {
    Error::too_large(format!("there are more sites than the limit of {}", limits::SITES))
}

/// A list of sites, compact enough for millions.
#[derive(Clone, Debug, Default)]
pub struct Sites {
    names: Names,
    pub(crate) rate: Vec<f64>,
    pub(crate) capacity: Column,
    pub(crate) cores: Column,
    pub(crate) relative_speed: Column,
    pub(crate) uplink: Column,
    pub(crate) delay: Column,
    pub(crate) price_per_gb: Column,
    pub(crate) source_rates: SourceRates,
    pub(crate) tags: Labels<Vec<String>>,
    pub(crate) regions: Labels<String>,
}

impl Sites {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// A list of these sites.
    ///
    /// # Errors
    /// As for [`push`](Self::push).
    pub fn from_list<'a>(list: impl IntoIterator<Item = Site<'a>>) -> Result<Self, Error> {
        let mut sites = Self::new();
        list.into_iter().try_for_each(|site| sites.push(site))?;
        Ok(sites)
    }

    /// A list from a name for each site, and a column for each figure.
    ///
    /// ```
    /// use fogcut_solver::{SiteColumns, Sites};
    ///
    /// let mut columns = SiteColumns::new(&[1e6, 2e6]);
    /// columns.capacity = &[64e6, 16e6];
    /// columns.uplink = &[f64::NAN, 5e5];
    /// let sites = Sites::from_columns(["harbour", "airport"], columns)?;
    /// assert_eq!((sites.at(0).uplink, sites.at(1).uplink), (None, Some(5e5)));
    /// # Ok::<(), fogcut_solver::Error>(())
    /// ```
    ///
    /// # Errors
    /// The names or a column differ in length from the rates; or as for [`push`](Self::push).
    pub fn from_columns(
        names: impl IntoIterator<Item = impl AsRef<str>>,
        columns: SiteColumns,
    ) -> Result<Self, Error> {
        let count = columns.count()?;
        let mut listed = Names::with_capacity(count);
        let mut are_usable = true;
        for name in names.into_iter().take(count + 1) {
            are_usable &= limits::is_usable_name(name.as_ref());
            listed.push(name.as_ref());
        }
        if listed.len() < count {
            return Err(columns.length_error("name", &listed.len().to_string()));
        }
        if listed.len() > count {
            return Err(columns.length_error("name", &format!("more than {count}")));
        }
        Self::named(listed, are_usable, columns)
    }

    /// A list from a column for each figure, in which each site's name is its index: `0`, `1` and so on.
    ///
    /// # Errors
    /// As for [`from_columns`](Self::from_columns).
    pub fn numbered(columns: SiteColumns) -> Result<Self, Error> {
        Self::named(Names::numbered(columns.count()?), true, columns)
    }

    fn named(names: Names, are_names_usable: bool, columns: SiteColumns) -> Result<Self, Error> {
        let mut sites = Self {
            names,
            rate: columns.rate.iter().map(|rate| rate + 0.0).collect(),
            capacity: Column::of(columns.capacity),
            cores: Column::of(columns.cores),
            relative_speed: Column::of(columns.relative_speed),
            uplink: Column::of(columns.uplink),
            delay: Column::of(columns.delay),
            price_per_gb: Column::of(columns.price_per_gb),
            ..Self::default()
        };
        let are_rows_whole = sites.take_source_rates(columns);
        for (site, &tags) in columns.has.iter().enumerate() {
            sites.tags.push(site, Some(tags).filter(|tags| !tags.is_empty()));
        }
        for (site, &region) in columns.region.iter().enumerate() {
            sites.regions.push(site, region);
        }
        let are_tags_usable =
            sites.tags.by_number().flatten().all(|tags| Owner::WHOLE.has_usable_tags("has", tags).is_ok());
        // Only if something is wrong is each site looked at, to say what.
        if !(are_names_usable && are_rows_whole && are_tags_usable && columns.are_in_range(&sites.rate)) {
            (0..sites.len()).try_for_each(|index| columns.site(index, sites.name(index)).validate(index))?;
        }
        Ok(sites)
    }

    /// Stores the columns' rates for each source, and their sums. It says whether no site lacks just some of them.
    fn take_source_rates(&mut self, columns: SiteColumns) -> bool {
        if columns.rates.iter().all(|rate| rate.is_nan()) {
            return true;
        }
        let sources = columns.sources();
        self.source_rates =
            SourceRates::from_rows(sources, columns.rates.iter().map(|rate| rate + 0.0).collect());
        let mut are_whole = true;
        for (site, total) in self.rate.iter_mut().enumerate() {
            if let Some(row) = columns.rates_of(site, sources) {
                *total = source_rates::total(row);
                are_whole &= !row.iter().any(|rate| rate.is_nan());
            }
        }
        are_whole
    }

    /// Adds a site.
    ///
    /// # Errors
    /// Its name is empty, a figure is out of range, it has rates for another number of sources than the others, or
    /// the list is at its limit.
    #[inline(always)]
    pub fn push(&mut self, site: Site) -> Result<(), Error> {
        let index = self.len();
        if index == limits::SITES {
            return Err(too_many());
        }
        site.validate(index)?;
        self.require_as_many_sources(site.rates.map(<[f64]>::len))?;
        self.names.push(site.name);
        self.rate.push(site.rates.map_or(site.rate + 0.0, source_rates::total));
        self.source_rates.push(index, site.rates);
        self.tags.push(index, Some(site.has).filter(|tags| !tags.is_empty()));
        self.regions.push(index, site.region);
        self.price_per_gb.push(index, site.price_per_gb);
        self.capacity.push(index, site.capacity);
        self.cores.push(index, site.cores);
        self.relative_speed.push(index, site.relative_speed);
        self.uplink.push(index, site.uplink);
        self.delay.push(index, site.delay);
        Ok(())
    }

    /// Adds all the sites of another list.
    ///
    /// # Errors
    /// The list would be past its limit, or the two have rates for different numbers of sources.
    pub fn append(&mut self, other: &Self) -> Result<(), Error> {
        let sites = self.len();
        let more = other.len();
        if sites + more > limits::SITES {
            return Err(too_many());
        }
        self.require_as_many_sources(other.source_rates.sources())?;
        self.names.append(&other.names);
        self.source_rates.append(sites, &other.source_rates, more);
        self.tags.append(sites, &other.tags);
        self.regions.append(sites, &other.regions);
        self.price_per_gb.append(sites, &other.price_per_gb, more);
        self.rate.extend(&other.rate);
        self.capacity.append(sites, &other.capacity, more);
        self.cores.append(sites, &other.cores, more);
        self.relative_speed.append(sites, &other.relative_speed, more);
        self.uplink.append(sites, &other.uplink, more);
        self.delay.append(sites, &other.delay, more);
        Ok(())
    }

    #[inline(always)]
    fn require_as_many_sources(&self, sources: Option<usize>) -> Result<(), Error> {
        match sources.zip(self.source_rates.sources()) {
            Some((new, old)) if new != old => Err(Owner::WHOLE
                .error("sites", format!("some sites have rates for {old} sources, and some for {new}"))),
            _ => Ok(()),
        }
    }

    /// Whether any site gives a rate for each source.
    pub fn has_source_rates(&self) -> bool {
        self.source_rates.sources().is_some()
    }

    /// The number of sites.
    pub fn len(&self) -> usize {
        self.rate.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rate.is_empty()
    }

    /// The name of the site at that index.
    #[inline]
    pub fn name(&self, site: usize) -> &str {
        self.names.get(site)
    }

    /// Each site's bytes a second, in order.
    pub fn rates(&self) -> &[f64] {
        &self.rate
    }

    /// The figures that sites may lack, as they are stored: infinity marks a gap. It is for fogcut's own crates.
    #[doc(hidden)]
    pub fn stored(&self) -> SiteColumns<'_> {
        SiteColumns {
            capacity: &self.capacity.0,
            cores: &self.cores.0,
            relative_speed: &self.relative_speed.0,
            uplink: &self.uplink.0,
            delay: &self.delay.0,
            price_per_gb: &self.price_per_gb.0,
            ..SiteColumns::new(&self.rate)
        }
    }

    /// The first site with each different list of hardware, in order.
    #[doc(hidden)]
    pub fn first_with_each_hardware(&self) -> impl Iterator<Item = Site<'_>> {
        let mut is_seen = vec![false; self.tags.by_number().count()];
        let is_first = move |&site: &usize| !std::mem::replace(&mut is_seen[self.tags.number(site)], true);
        (0..self.len()).filter(is_first).map(|site| self.at(site))
    }

    /// The site at that index.
    #[inline]
    pub fn at(&self, site: usize) -> Site<'_> {
        Site {
            name: self.name(site),
            rate: self.rate[site],
            rates: self.source_rates.get(site),
            capacity: self.capacity.get(site),
            cores: self.cores.get(site),
            relative_speed: self.relative_speed.get(site),
            uplink: self.uplink.get(site),
            delay: self.delay.get(site),
            has: self.has(site),
            region: self.regions.get(site).map(String::as_str),
            price_per_gb: self.price_per_gb.get(site),
        }
    }

    /// The sites, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Site<'_>> {
        (0..self.len()).map(|site| self.at(site))
    }

    /// Indexes the names, and returns a function from a name to its site.
    pub fn finder(&self) -> impl Fn(&str) -> Option<usize> + '_ {
        let hasher = DefaultHashBuilder::default();
        let mut table = HashTable::with_capacity(self.len());
        for site in 0..self.len() as u32 {
            let hash = |site: &u32| hasher.hash_one(self.name(*site as usize));
            table.insert_unique(hash(&site), site, hash);
        }
        move |name| {
            let found = table.find(hasher.hash_one(name), |&site| self.name(site as usize) == name);
            found.map(|&site| site as usize)
        }
    }

    #[inline]
    pub(crate) fn has(&self, site: usize) -> &[String] {
        self.tags.get(site).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn owner(&self, site: usize) -> Owner<'_> {
        Owner { subject: Subject::Site(site), name: self.name(site) }
    }

    /// The first site whose name an earlier one has.
    pub(crate) fn first_repeat(&self) -> Option<usize> {
        self.names.first_repeat()
    }
}
