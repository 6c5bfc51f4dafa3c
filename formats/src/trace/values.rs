//! A trace's readings, in bytes a second.

use fogcut_solver::limits::{LARGEST, SMALLEST};
use fogcut_words::quoted;

use super::{AmbiguousUnits, TraceOptions};
use crate::Error;
use crate::problem::Loads;
use crate::table::Table;
use crate::units::{self, Dimension};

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
    bare_unit: String,
    ambiguous_units: Option<AmbiguousUnits>,
}

impl Values {
    pub fn new(loads: Loads, options: &TraceOptions) -> Result<Self, String> {
        let bare_unit = options.unit.as_deref().unwrap_or("").trim().to_owned();
        let values = Self { loads, bare_unit, ambiguous_units: options.ambiguous_units };
        if !values.bare_unit.is_empty() && units::factor(&values.bare_unit, Dimension::Count).is_err() {
            values.rate_factor(&values.bare_unit).map_err(|cause| format!("--unit: {cause}"))?;
        }
        Ok(values)
    }

    /// What a site's reading in that unit is multiplied by. Bare numbers are read as the problem reads the site's.
    pub fn factor(&self, site: usize, unit: &str) -> Result<f64, String> {
        let unit = if unit.is_empty() { &self.bare_unit } else { unit };
        match self.loads.device_rate_at(site) {
            Some(each) if units::factor(unit, Dimension::Count).is_ok() => Ok(each),
            _ if unit.is_empty() => Ok(self.loads.bare_rate()),
            _ => self.rate_factor(unit),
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
        site: usize,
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
            self.factor(site, unit).map_err(advice)
        };
        let Some(rate) = table.number(column, factor)? else { return Ok(None) };
        in_range(rate, table.cell(column)).map(Some).map_err(|cause| table.cell_error(column, cause))
    }
}
