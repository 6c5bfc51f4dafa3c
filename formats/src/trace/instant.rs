//! One answer of Prometheus to an instant query, for a controller that must go on past a bad series.

use std::path::Path;

use fogcut_words::quoted;

use super::series::{Matcher, Series, Target};
use super::values::{Values, in_range};
use super::{TraceOptions, prometheus};
use crate::text::Text;
use crate::{Error, ProblemFile};

/// The rates in an answer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Snapshot {
    /// Each series' site, its source if it is for just one, and its bytes a second.
    pub rates: Vec<(usize, Option<usize>, f64)>,
    /// Each series that could not be read, with the cause.
    pub dropped: Vec<String>,
}

impl Snapshot {
    /// Reads the JSON of an answer. A site with a bad series gets no rate at all, since its others would be too little.
    ///
    /// # Errors
    /// It is not such an answer, the query failed, or the options' unit is unknown.
    pub fn parse(json: String, file: &ProblemFile, options: &TraceOptions) -> Result<Self, Error> {
        let path = Path::new("Prometheus");
        let values = Values::new(file, options).map_err(|cause| Error::new(path, cause))?;
        let mut matcher = Matcher::new(file, options);
        let mut snapshot = Self::default();
        let mut is_spoiled = vec![false; file.problem.sites().len()];
        for samples in prometheus::parse(&Text::json(path, json))?.0 {
            let text = samples.value.map(|(_, text)| text).unwrap_or_default();
            let series = Series { name: String::new(), labels: samples.metric.into_iter().collect() };
            match read(&series, &text, &mut matcher, &values) {
                Ok(rate) => {
                    snapshot.rates.extend(rate.map(|(target, rate)| (target.site, target.source, rate)))
                }
                Err(cause) => {
                    matcher.any_site_in(&series).into_iter().for_each(|site| is_spoiled[site] = true);
                    snapshot.dropped.push(format!("the series {}: {cause}", quoted(&series.describe())));
                }
            }
        }
        snapshot.rates.retain(|&(site, ..)| !is_spoiled[site]);
        Ok(snapshot)
    }
}

fn read(
    series: &Series,
    text: &str,
    matcher: &mut Matcher,
    values: &Values,
) -> Result<Option<(Target, f64)>, String> {
    let Some(lane) = matcher.lane(series.clone(), series.describe())? else { return Ok(None) };
    let target = matcher.lanes[lane].target;
    let number = text.parse::<f64>().ok().filter(|number| !number.is_nan());
    let number = number.ok_or_else(|| format!("{} is not a number", quoted(text)))?;
    Ok(Some((target, in_range(number * values.factor(target, "")?, text)?)))
}
