//! Puts a trace's times in order.

use fogcut_words::quoted;
use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;
use jiff::{SignedDuration, Timestamp};

use super::headings::TimeColumns;
use crate::table::Table;

/// Ways to write a date, beside ISO 8601, that cannot be misread. `1/2/2026` could be either of two days.
const DATE_FORMATS: [&str; 5] =
    ["%Y/%m/%d %H:%M:%S", "%Y/%m/%d %H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d %H", "%Y/%m/%d"];
const TIME_FORMATS: [&str; 2] = ["%H:%M:%S", "%H:%M"];
/// A number is a time in any unit, and is kept to nine decimals.
const BILLION: i128 = 1_000_000_000;

/// Times of different kinds cannot be compared.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    /// A date and time with a zone.
    Instant,
    /// A date and time with none.
    Local,
    TimeOfDay,
}

/// A time's place in the order.
pub(super) type Moment = i128;

pub(super) struct Clock {
    format: Option<String>,
    /// The first time that was read.
    first: Option<(Kind, String)>,
}

impl Clock {
    pub fn new(format: Option<String>) -> Self {
        Self { format, first: None }
    }

    pub fn is_date(text: &str) -> bool {
        text.starts_with(|c: char| c.is_ascii_digit())
            && usual(text).is_some_and(|(kind, _)| kind != Kind::Number)
    }

    /// Whether the times are dates. Hours of the day, and numbers that may be those, start again every day.
    pub fn has_dates(&self) -> bool {
        matches!(self.first, Some((Kind::Instant | Kind::Local, _)))
    }

    pub fn moment(&mut self, text: &str) -> Result<Moment, String> {
        let (kind, moment) = match &self.format {
            Some(format) => formatted(format, text)
                .ok_or_else(|| format!("the time {} does not fit --time-format {}", quoted(text), quoted(format)))?,
            None => usual(text).ok_or_else(|| {
                format!(
                    "the time {} is neither a number nor like 2026-01-31 18:00, so the rows cannot be put in order; \
                     say how it is written, as in --time-format '%d/%m/%Y %H:%M'",
                    quoted(text)
                )
            })?,
        };
        let (first_kind, first) = self.first.get_or_insert_with(|| (kind, text.to_owned()));
        if *first_kind != kind {
            return Err(format!(
                "the time {} cannot be compared with the first, {}",
                quoted(text),
                quoted(first)
            ));
        }
        Ok(moment)
    }
}

/// The time of a table's current row, as it is written.
pub(super) fn label(table: &Table, columns: TimeColumns) -> String {
    columns.columns().map(|column| table.name(column)).collect::<Vec<_>>().join(" ")
}

/// A moment and its label, for seconds since 1970.
pub(super) fn of_epoch(seconds: f64) -> Option<(Moment, String)> {
    // Prometheus keeps milliseconds. Finer digits are only the float's.
    let instant = Timestamp::from_millisecond((seconds * 1000.0).round() as i64).ok()?;
    Some((instant.as_nanosecond(), instant.to_string()))
}

fn usual(text: &str) -> Option<(Kind, Moment)> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some((Kind::Number, i128::from(whole) * BILLION));
    }
    if let Ok(number) = text.parse::<f64>() {
        return number.is_finite().then_some((Kind::Number, (number * BILLION as f64) as i128));
    }
    let with_offset = text.strip_suffix(" UTC").map_or_else(|| text.to_owned(), |rest| format!("{rest}Z"));
    let instant =
        with_offset.parse::<Timestamp>().ok().map(|instant| (Kind::Instant, instant.as_nanosecond()));
    instant
        .or_else(|| text.parse().ok().map(local))
        .or_else(|| DATE_FORMATS.iter().chain(&TIME_FORMATS).find_map(|format| formatted(format, text)))
}

fn formatted(format: &str, text: &str) -> Option<(Kind, Moment)> {
    let parts = strtime::parse(format, text).ok()?;
    let since_midnight = |time: Time| SignedDuration::as_nanos(&time.duration_since(Time::MIN));
    let instant = parts.to_timestamp().ok().map(|instant| (Kind::Instant, instant.as_nanosecond()));
    // With a day but no year, as in `31/01 18:00`, the time of day alone would put the rows in the wrong order.
    let time_of_day = || parts.to_time().ok().filter(|_| parts.day().is_none() && parts.weekday().is_none());
    instant
        .or_else(|| parts.to_datetime().ok().map(local))
        .or_else(|| time_of_day().map(|time| (Kind::TimeOfDay, since_midnight(time))))
}

fn local(time: DateTime) -> (Kind, Moment) {
    (Kind::Local, time.duration_since(DateTime::MIN).as_nanos())
}
