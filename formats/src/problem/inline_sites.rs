//! Reads the sites that a problem file lists itself.

use fogcut_solver::{Site, Sites};
use fogcut_words::quoted;
use hashbrown::HashMap;

use super::loads::Loads;
use super::shape::SiteEntry;
use super::site_table::SiteList;
use super::source_columns::no_such_source;
use crate::Error;
use crate::text::{Step, Text};
use crate::value::{Pairs, Rate, plain};

pub(super) fn read(text: &Text, entries: &[SiteEntry], mut loads: Loads) -> Result<SiteList, Error> {
    let sources = loads.sources.clone();
    let index_of: HashMap<&str, usize> = sources.iter().map(String::as_str).zip(0..).collect();
    let mut sites = Sites::new();
    for (index, entry) in entries.iter().enumerate() {
        let name = &entry.name.0;
        let error_at = |keys: &[&str], cause: String| {
            let steps = [Step::Key("sites"), Step::Index(index)]
                .into_iter()
                .chain(keys.iter().map(|key| Step::Key(key)));
            text.error_at(&steps.collect::<Vec<_>>(), cause)
        };
        let about_site = |cause: &str| format!("site {}: {cause}", quoted(name));
        let source_rates;
        let mut site = match &entry.rates {
            Some(_) if entry.rate.is_some() || entry.devices.is_some() => {
                return Err(error_at(
                    &["rates"],
                    about_site("it has rates beside a rate or devices; give one"),
                ));
            }
            Some(rates) => {
                source_rates = in_order(rates, &sources, &index_of)
                    .map_err(|(source, cause)| error_at(&["rates", source], about_site(&cause)))?;
                loads.add_site_by_source();
                Site::by_source(name, &source_rates)
            }
            None => {
                let rate = loads.rate(name, plain(entry.rate), plain(entry.devices));
                Site::new(name, rate.map_err(|cause| error_at(&["name"], cause))?)
            }
        };
        let tags: Vec<String> = entry.has.iter().flatten().map(|tag| tag.0.clone()).collect();
        site.has = &tags;
        site.region = entry.region.as_ref().map(|name| name.0.as_str());
        site.capacity = plain(entry.capacity);
        site.cores = plain(entry.cores);
        site.relative_speed = plain(entry.relative_speed);
        site.uplink = plain(entry.uplink);
        site.delay = plain(entry.delay);
        site.price_per_gb = plain(entry.price_per_gb);
        sites.push(site).map_err(|fault| match fault.entry.filter(|_| fault.key == Some("rates")) {
            Some(source) => error_at(&["rates", &sources[source]], fault.to_string()),
            None => text.locate(&fault),
        })?;
    }
    Ok(SiteList { sites, loads, warnings: Vec::new(), skipped_rows: Vec::new() })
}

/// A rate for each source. The error has the key that is at fault.
fn in_order<'a>(
    rates: &'a Pairs<Rate>,
    sources: &[String],
    index_of: &HashMap<&str, usize>,
) -> Result<Vec<f64>, (&'a str, String)> {
    let mut ordered = vec![None; sources.len()];
    for (name, Rate(rate)) in &rates.0 {
        let &source =
            index_of.get(name.as_str()).ok_or_else(|| (name.as_str(), no_such_source(sources, name)))?;
        if ordered[source].replace(*rate).is_some() {
            return Err((name, format!("it has two rates for {}", quoted(name))));
        }
    }
    Ok(ordered.into_iter().map(|rate| rate.unwrap_or(0.0)).collect())
}
