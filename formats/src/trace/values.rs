//! A trace's readings, in bytes a second.

use fogcut_solver::Site;
use fogcut_solver::limits::{LARGEST, SMALLEST};
use fogcut_words::quoted;

use super::series::Target;
use super::{AmbiguousUnits, TraceOptions};
use crate::problem::Loads;
use crate::table::Table;
use crate::units::{self, Dimension};
use crate::{Error, ProblemFile};

/// How tools write a missing reading, in lower case.
const GAPS: [&str; 9] = ["", "nan", "null", "none", "na", "n/a", "#n/a", "-", "undefined"];

pub(super) fn is_gap(text: &str) -> bool {
    GAPS.iter().any(|gap| text.eq_ignore_ascii_case(gap))
}

/// Refuses a rate that no site can have. `text` is how the trace wrote it.
pub(super) fn in_range(rate: f64, text: &str) -> Result<f64, String> {
    if rate == 0.0 || (SMALLEST..=LARGEST).contains(&rate) {
        return Ok(rate);
    }
    Err(format!("{} {}", quoted(text), if rate < 0.0 { "is negative" } else { "is outside the limits" }))
}

pub(super) struct Values {
    loads: Loads,
    /// The mean size of each site's messages, where it has a rate for each source and those have sizes.
    mean_sizes: Vec<Option<f64>>,
    bare_unit: String,
    ambiguous_units: Option<AmbiguousUnits>,
}

impl Values {
    pub fn new(file: &ProblemFile, options: &TraceOptions) -> Result<Self, String> {
        let loads = file.loads.clone();
        let sites = file.problem.sites();
        let mean_size = |site: Site| {
            let emitting = site.rates?.iter().zip(&loads.source_sizes).filter(|(rate, _)| **rate > 0.0);
            let messages: f64 = emitting.map(|(rate, size)| Some(rate / (*size)?)).sum::<Option<f64>>()?;
            (messages > 0.0).then(|| site.rate / messages)
        };
        let mean_sizes =
            if sites.has_source_rates() { sites.iter().map(mean_size).collect() } else { Vec::new() };
        let bare_unit = options.unit.as_deref().unwrap_or("").trim().to_owned();
        let values = Self { loads, mean_sizes, bare_unit, ambiguous_units: options.ambiguous_units };
        let is_count = |unit: &str| {
            units::factor(unit, Dimension::Count).is_ok() || units::message_factor(unit).is_some()
        };
        if !is_count(&values.bare_unit) {
            values.rate_factor(&values.bare_unit).map_err(|cause| format!("--unit: {cause}"))?;
        }
        Ok(values)
    }

    /// What a reading in that unit is multiplied by. Bare numbers are read as the problem reads the site's.
    pub fn factor(&self, Target { site, source }: Target, unit: &str) -> Result<f64, String> {
        let unit = if unit.is_empty() { &self.bare_unit } else { unit };
        if let Some(each) =
            self.loads.device_rate_at(site).filter(|_| units::factor(unit, Dimension::Count).is_ok())
        {
            return Ok(each);
        }
        if unit.is_empty() && self.loads.sources_count_messages {
            return Err("the site table counts messages, so a bare number could be messages or bytes; give --unit msgs/s or --unit B/s".into());
        }
        let unit = if unit.is_empty() && self.loads.counts_messages { "msgs/s" } else { unit };
        let mean_size = self.mean_sizes.get(site).copied().flatten();
        match (units::message_factor(unit), source, mean_size) {
            (Some(_), Some(source), _) => self.loads.source_factor(source, unit),
            (Some(factor), None, Some(size)) => Ok(factor * size),
            (Some(_), None, None) | (None, ..) => self.rate_factor(unit),
        }
    }

    fn rate_factor(&self, unit: &str) -> Result<f64, String> {
        self.loads.stated_rate_factor(unit).or_else(|cause| {
            let meaning = self.ambiguous_units.unwrap_or(AmbiguousUnits::Bits);
            let settled = units::spelled_out(unit, meaning.name());
            match (settled.and_then(|unit| units::factor(&unit, Dimension::Rate).ok()), self.ambiguous_units) {
                (Some(factor), Some(_)) => Ok(factor),
                (Some(_), None) => Err(format!(
                    "{} could be bits or bytes; say which with --ambiguous-units bits or --ambiguous-units bytes",
                    quoted(unit)
                )),
                (None, _) => Err(cause),
            }
        })
    }

    /// A cell's reading for a site, or `None` for a gap. `heading_unit` is that of a bare number, if it is not empty.
    pub fn read(
        &self,
        table: &mut Table,
        column: usize,
        target: Target,
        heading_unit: &str,
    ) -> Result<Option<f64>, Error> {
        if is_gap(table.cell(column)) {
            return Ok(None);
        }
        let factor = |unit: &str| {
            // The user's word counts for more than a heading's.
            let unit = if unit.is_empty() && self.bare_unit.is_empty() { heading_unit } else { unit };
            let advice = |cause: String| match cause.starts_with("unknown") {
                true => format!("{cause}. Export bare numbers, and give their unit with --unit"),
                false => cause,
            };
            self.factor(target, unit).map_err(advice)
        };
        let Some(rate) = table.number(column, factor)? else { return Ok(None) };
        in_range(rate, table.cell(column)).map(Some).map_err(|cause| table.cell_error(column, cause))
    }
}
