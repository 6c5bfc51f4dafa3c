//! Gives each series of a trace to its site.

use std::cell::OnceCell;

use fogcut_solver::{Problem, Sites, limits};
use fogcut_words::{quoted, some_of, suggestion};
use hashbrown::HashMap;

use super::gaps::Gaps;
use super::{TraceOptions, headings};
use crate::ProblemFile;
use crate::problem::{no_such_source, source_named, split_rate_heading};
use crate::table::folded;

/// The label under which Prometheus keeps a metric's name.
pub(super) const METRIC_LABEL: &str = "__name__";

const SKIP: &str = "--skip-extra leaves such a series out";

/// What a trace says of one run of readings.
#[derive(Clone, Default)]
pub(super) struct Series {
    /// Its heading, without the labels.
    pub name: String,
    pub labels: Vec<(String, String)>,
}

impl Series {
    /// Reads a legend: `gw1`, `rx{instance="gw1", job="node"}`, `net.mean {host: gw1}` or `host=gw1,dev=eth0`.
    pub fn parse(legend: &str) -> Self {
        let braced = legend.split_once('{').and_then(|(name, rest)| Some((name, rest.rsplit_once('}')?.0)));
        let (name, list, signs): (_, _, &[char]) = match braced {
            Some((name, list)) => (name, list, &['=', ':']),
            None => (legend, legend, &['=']),
        };
        let mut is_quoted = false;
        let ends_label = |c: char| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        };
        let bare = |text: &str| text.trim().trim_matches('"').to_owned();
        let label = |pair: &str| pair.split_once(signs).map(|(key, value)| (bare(key), bare(value)));
        let labels: Vec<_> = list.split(ends_label).filter_map(label).collect();
        Self { name: if labels.is_empty() { legend } else { name }.trim().to_owned(), labels }
    }

    pub fn label(&self, wanted: &str) -> Option<&str> {
        let exact = self.labels.iter().find(|(key, _)| key == wanted);
        let found = exact.or_else(|| self.labels.iter().find(|(key, _)| folded(key) == folded(wanted)));
        found.map(|(_, value)| value.as_str())
    }

    /// For messages.
    pub fn describe(&self) -> String {
        let labels: Vec<String> = self.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        if labels.is_empty() || self.name.contains('=') { self.name.clone() } else { labels.join(", ") }
    }

    /// By Prometheus's convention, a metric whose name ends so is a running total and not a rate.
    fn counter_name(&self) -> Option<&str> {
        let name = self.label(METRIC_LABEL).unwrap_or(&self.name);
        (!self.labels.is_empty() && name.ends_with("_total")).then_some(name)
    }
}

/// The label that names a series' source.
pub(super) const SOURCE_LABEL: &str = "source";

/// What a series is the load of: one source at a site, or the site's whole stream.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub site: usize,
    pub source: Option<usize>,
}

/// A series that is read, as one of the loads of its site.
pub(super) struct Lane {
    pub target: Target,
    pub series: Series,
}

type SiteFinder<'a> = Box<dyn Fn(&str) -> Option<usize> + 'a>;

/// Finds the site of each series, and keeps those that are read.
pub(super) struct Matcher<'a> {
    problem: &'a Problem,
    sites: &'a Sites,
    sources: &'a [String],
    pub options: &'a TraceOptions,
    by_name: SiteFinder<'a>,
    /// Each site by its name in any letter case and spacing, or `None` where that fits several.
    by_folded_name: OnceCell<HashMap<String, Option<usize>>>,
    /// The label that names the site, once it is known.
    site_label: Option<String>,
    pub lanes: Vec<Lane>,
    /// For a site and a source, the lanes by their identities.
    lanes_of: HashMap<(usize, String), HashMap<String, usize>>,
    /// For each of the options' selections, whether any series has had its label.
    is_select_used: Vec<bool>,
    skipped: Vec<String>,
}

impl<'a> Matcher<'a> {
    pub fn new(file: &'a ProblemFile, options: &'a TraceOptions) -> Self {
        let sites = file.problem.sites();
        Self {
            problem: &file.problem,
            sites,
            sources: &file.loads.sources,
            options,
            by_name: Box::new(sites.finder()),
            by_folded_name: OnceCell::new(),
            site_label: options.site_label.clone(),
            lanes: Vec::new(),
            lanes_of: HashMap::new(),
            is_select_used: vec![false; options.select.len()],
            skipped: Vec::new(),
        }
    }

    /// The site of that name, in any letter case and spacing.
    pub fn site(&self, name: &str) -> Option<usize> {
        let loosely = || {
            let sites = self.by_folded_name.get_or_init(|| by_folded_name(self.sites));
            // The number 1.5 is not the site 15.
            *sites.get(&folded(name)).filter(|_| name.contains(char::is_alphabetic))?
        };
        (self.by_name)(name).or_else(|| (self.by_name)(name.strip_prefix('\'')?)).or_else(loosely)
    }

    /// The site of a name that may have a port after it, as Prometheus's `instance` does.
    fn site_at(&self, address: &str) -> Option<usize> {
        let host = address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        let by_host = || self.site(host?.0.trim_matches(['[', ']']));
        (self.by_name)(address).or_else(by_host).or_else(|| self.site(address))
    }

    /// The site that a series' name gives, perhaps before a unit.
    fn site_by_name(&self, series: &Series) -> Option<usize> {
        self.site_at(&series.name).or_else(|| self.site_at(split_rate_heading(&series.name).0.trim()))
    }

    /// A site that a series has anything to do with.
    pub fn any_site_in(&self, series: &Series) -> Option<usize> {
        self.site_by_name(series).or_else(|| series.labels.iter().find_map(|(_, value)| self.site_at(value)))
    }

    /// The lane that a series is read into, or `None` if it is left out.
    ///
    /// Series of one site and source share a lane if they have the same `identity`.
    pub fn lane(&mut self, series: Series, identity: String) -> Result<Option<usize>, String> {
        if !self.is_selected(&series) {
            return Ok(None);
        }
        let Some(site) = self.site_of(&series)? else {
            if !self.options.skip_extra {
                return Err(self.why_no_site(&series));
            }
            self.skipped.push(self.site_name_in(&series).map_or_else(|| series.describe(), str::to_owned));
            return Ok(None);
        };
        if let Some(counter) = series.counter_name().filter(|_| self.options.unit.is_none()) {
            return Err(format!(
                "{} is a counter, which only grows; export its rate(), or give --unit if it is a rate already",
                quoted(counter)
            ));
        }
        let source_name = self.source_name_in(&series).to_owned();
        let can_be_rated = !source_name.is_empty() && self.sources.len() <= limits::RATED_SOURCES;
        let source = can_be_rated.then(|| source_named(self.sources, &source_name)).flatten();
        // Where the sources share each site's stream, parts of it under other names just add up.
        if can_be_rated && source.is_none() && self.sites.has_source_rates() {
            if !self.options.skip_extra {
                return Err(format!("{} ({SKIP})", no_such_source(self.sources, &source_name)));
            }
            self.skipped.push(source_name);
            return Ok(None);
        }
        let source_name = source.map_or(source_name, |source| self.sources[source].clone());
        let known = self.lanes_of.entry((site, source_name)).or_default();
        if let Some(&lane) = known.get(&identity) {
            return Ok(Some(lane));
        }
        if let Some(&other) = known.values().next().filter(|_| !self.options.sum_series) {
            return Err(second_series(self.sites.name(site), &self.lanes[other].series, &series));
        }
        known.insert(identity, self.lanes.len());
        self.lanes.push(Lane { target: Target { site, source }, series });
        Ok(Some(self.lanes.len() - 1))
    }

    /// The text that should be a source's name, or nothing. Where sites have a rate for each source, any label that
    /// names one will do, such as `sensor`.
    fn source_name_in<'s>(&self, series: &'s Series) -> &'s str {
        let site_label = self.site_label.as_deref().map(folded);
        let mut labels = series.labels.iter().filter(|(key, _)| Some(folded(key)) != site_label);
        let headed = labels.clone().find(|(key, _)| folded(key) == SOURCE_LABEL);
        let naming =
            || labels.find(|(_, value)| self.sites.has_source_rates() && self.sources.contains(value));
        headed.or_else(naming).map_or("", |(_, value)| value)
    }

    fn is_selected(&mut self, series: &Series) -> bool {
        let select = &self.options.select;
        let mut is_selected = true;
        for ((key, _), is_used) in select.iter().zip(&mut self.is_select_used) {
            let Some(value) = series.label(key) else { continue };
            *is_used = true;
            is_selected &= select.iter().any(|(other_key, wanted)| other_key == key && wanted == value);
        }
        is_selected
    }

    /// The text that should be a site's name, if it is known which that is.
    fn site_name_in<'s>(&self, series: &'s Series) -> Option<&'s str> {
        let own_name = series.labels.is_empty().then_some(series.name.as_str());
        self.site_label.as_ref().and_then(|label| series.label(label)).or(own_name)
    }

    fn site_of(&mut self, series: &Series) -> Result<Option<usize>, String> {
        if let Some(value) = self.site_label.as_ref().and_then(|label| series.label(label)) {
            return Ok(self.site_at(value));
        }
        let by_name = self.site_by_name(series);
        if by_name.is_some() || self.site_label.is_some() {
            return Ok(by_name);
        }
        let mut naming: Vec<(&str, usize)> =
            series.labels.iter().filter_map(|(key, value)| Some((key.as_str(), self.site(value)?))).collect();
        if naming.iter().any(|(key, _)| headings::is_usual_for_site(key)) {
            naming.retain(|(key, _)| headings::is_usual_for_site(key));
        }
        let Some(&(label, site)) = naming.first() else { return Ok(None) };
        if naming.iter().any(|&(_, other)| other != site) {
            let labels = some_of(naming.iter().map(|(key, _)| key));
            return Err(format!("the labels {labels} name different sites; choose one with --site-label"));
        }
        self.site_label = Some(label.to_owned());
        Ok(Some(site))
    }

    fn why_no_site(&self, series: &Series) -> String {
        if let Some(name) = self.site_name_in(series) {
            let hint = suggestion(name, self.sites.iter().map(|site| site.name));
            return format!("the problem has no such site as {} ({SKIP}){hint}", quoted(name));
        }
        let described = quoted(&series.describe());
        if let Some(label) = &self.site_label {
            return format!(
                "the series {described} has no label {}; check --site-label, or {SKIP}",
                quoted(label)
            );
        }
        match series.labels.iter().find(|(_, value)| self.site_at(value).is_some()) {
            Some((label, _)) => {
                let label = shlex::try_quote(label).unwrap_or_default();
                format!("no label of the series {described} is just a site's name; give --site-label {label}")
            }
            None => format!(
                "no label of the series {described} names a site; choose one with --site-label, or {SKIP}"
            ),
        }
    }

    /// Ends the matching. Every site needs a series, unless gaps are filled.
    pub fn finish(&self) -> Result<Gaps, String> {
        if let Some(unused) = self.is_select_used.iter().position(|is_used| !is_used) {
            return Err(format!(
                "no series has the label {} that --select names",
                quoted(&self.options.select[unused].0)
            ));
        }
        if self.lanes.is_empty() {
            let skipped = if self.skipped.is_empty() {
                String::new()
            } else {
                format!(", only {}", some_of(&self.skipped))
            };
            return Err(format!(
                "there is no series for any site of the problem{skipped}; check --site-label and --select"
            ));
        }
        if self.options.fill.is_none() && self.sites_without_series().next().is_some() {
            return Err(format!(
                "there is no series for the site {}; --fill previous keeps the problem's rate, and --fill zero gives it none",
                some_of(self.sites_without_series())
            ));
        }
        let is_by_source = self.sites_by_source();
        if let Some(lane) =
            self.lanes.iter().find(|lane| lane.target.source.is_none() && is_by_source[lane.target.site])
        {
            return Err(format!(
                "the site {} has series for its sources, and {} is for none of them; leave that out with --select",
                quoted(self.sites.name(lane.target.site)),
                quoted(&lane.series.describe())
            ));
        }
        Ok(Gaps::new(self.problem, &self.lanes, self.options.fill))
    }

    /// Whether each site has a series for one of the problem's sources.
    fn sites_by_source(&self) -> Vec<bool> {
        let mut is_by_source = vec![false; self.sites.len()];
        self.lanes.iter().for_each(|lane| is_by_source[lane.target.site] |= lane.target.source.is_some());
        is_by_source
    }

    /// The sources that emit at a site in the problem, but have no series beside its others.
    fn silenced_sources(&self) -> Vec<String> {
        let is_by_source = self.sites_by_source();
        let mut silenced = Vec::new();
        for site in (0..self.sites.len()).filter(|&site| is_by_source[site]) {
            let is_silenced = |&(source, name): &(usize, &String)| {
                self.problem.source_rate(site, source) > 0.0
                    && !self.lanes_of.contains_key(&(site, name.clone()))
            };
            let names = self.sources.iter().enumerate().filter(is_silenced);
            silenced.extend(names.map(|(_, name)| format!("{name} at {}", self.sites.name(site))));
        }
        silenced
    }

    fn sites_without_series(&self) -> impl Iterator<Item = &str> {
        let mut has_series = vec![false; self.sites.len()];
        self.lanes.iter().for_each(|lane| has_series[lane.target.site] = true);
        (0..self.sites.len()).filter(move |&site| !has_series[site]).map(|site| self.sites.name(site))
    }

    pub fn warnings(mut self) -> Vec<String> {
        let mut warnings = Vec::new();
        let guessed_label = self.site_label.as_ref().filter(|_| self.options.site_label.is_none());
        if let Some(label) = guessed_label.filter(|label| !headings::is_usual_for_site(label)) {
            warnings.push(format!("took {} to name the sites; --site-label chooses another", quoted(label)));
        }
        if self.sites_without_series().next().is_some() {
            warnings
                .push(format!("there is no series for the site {}", some_of(self.sites_without_series())));
        }
        let silenced = some_of(self.silenced_sources());
        if !silenced.is_empty() {
            warnings.push(format!("there is no series for the source {silenced}, so it is silent there"));
        }
        self.skipped.sort_unstable();
        self.skipped.dedup();
        if !self.skipped.is_empty() {
            warnings.push(format!("skipped the extra series {}", some_of(&self.skipped)));
        }
        warnings
    }
}

/// Says how a site's two series differ, and so what to select.
fn second_series(site: &str, first: &Series, second: &Series) -> String {
    let differs = |(key, value): &&(String, String)| second.label(key) != Some(value);
    let select = match first.labels.iter().find(differs) {
        Some((key, value)) => shlex::try_quote(&format!("{key}={value}")).unwrap_or_default().into_owned(),
        None => "LABEL=VALUE".to_owned(),
    };
    format!(
        "the site {} has a second series here; add them up with --sum-series, or keep one with --select {select}",
        quoted(site)
    )
}

fn by_folded_name(sites: &Sites) -> HashMap<String, Option<usize>> {
    let mut found = HashMap::new();
    for site in 0..sites.len() {
        found.entry(folded(sites.name(site))).and_modify(|only| *only = None).or_insert(Some(site));
    }
    found.remove("");
    found
}
