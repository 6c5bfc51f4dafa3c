//! Quantities with units, read and shown.
//!
//! ```
//! use fogcut_formats::units::{Dimension, parse, show_rate};
//!
//! assert_eq!(parse("8 Mbit/s", Dimension::Rate), Ok(1e6));
//! assert!(parse("8 mb/s", Dimension::Rate).is_err());
//! assert_eq!(show_rate(1.25e9), "1.25 GB/s");
//! ```

use fogcut_words::quoted;

use crate::number::{self, Decimal, Reading};

/// What a quantity measures, and so which units it may carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// Bytes.
    Size,
    /// Bytes a second.
    Rate,
    /// Seconds.
    Time,
    /// A pure number, or a percentage.
    Ratio,
    /// A number of things, such as cores or devices.
    Count,
}

/// Reads a bare number, or one with a unit, as bytes, bytes a second or seconds.
///
/// # Errors
/// The text is not such a quantity, or could be read two ways. The message says which.
pub fn parse(text: &str, dimension: Dimension) -> Result<f64, ParseError> {
    read(text, dimension).map_err(ParseError)
}

/// Why a text is not a quantity, or whatever else it was read as.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

pub(crate) fn read(text: &str, dimension: Dimension) -> Result<f64, String> {
    read_with(text, |unit| factor(unit, dimension))
}

/// Reads a price, with or without its currency.
pub(crate) fn read_price(text: &str) -> Result<f64, String> {
    read_with(without_currency_sign(text), price_factor)
}

const CURRENCY_SIGNS: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];

/// A price without a sign such as `$` in front of it.
pub(crate) fn without_currency_sign(text: &str) -> &str {
    text.trim_start().trim_start_matches(CURRENCY_SIGNS).trim_start()
}

/// What a price's unit multiplies its number by. All prices are in one currency, so its sign or code is just skipped.
pub(crate) fn price_factor(unit: &str) -> Result<f64, String> {
    let squeezed: String = unit.replace("per ", "/").split_whitespace().collect();
    let currency = squeezed.strip_suffix("/GB").unwrap_or(&squeezed).trim_end_matches(CURRENCY_SIGNS);
    let is_code = currency.len() == 3 && currency.bytes().all(|letter| letter.is_ascii_uppercase());
    if currency.is_empty() || is_code {
        return Ok(1.0);
    }
    Err(format!(
        "unknown unit {}; a price is for 1 GB or 1 hour, as a plain number, perhaps with a currency such as € or USD",
        quoted(unit)
    ))
}

fn read_with(text: &str, factor: impl FnOnce(&str) -> Result<f64, String>) -> Result<f64, String> {
    let (reading, unit) = number::split(text.trim())?;
    if let Reading::Either { mark: Decimal::Comma, fraction, whole } = reading {
        return Err(format!("{}; write the one that you mean", number::both_readings(text, fraction, whole)));
    }
    Ok(reading.under(Decimal::Point) * factor(unit)?)
}

/// What a unit multiplies its number by.
pub(crate) fn factor(unit: &str, dimension: Dimension) -> Result<f64, String> {
    let unit: String = unit.split_whitespace().collect();
    let lower = unit.to_lowercase();
    let (found, wanted) = match dimension {
        _ if unit.is_empty() => return Ok(1.0),
        Dimension::Size => (bytes(&unit, &unit, false)?, "a size, such as B, kB, MB, MiB or GiB"),
        Dimension::Rate => match per_time(&unit) {
            Some((amount, seconds)) => (bytes(amount, &unit, true)?.map(|bytes| bytes / seconds), RATES),
            None => (None, RATES),
        },
        Dimension::Time => (seconds(&lower), "a time, such as ms, s, min or h"),
        Dimension::Ratio => (
            (unit == "%").then_some(0.01).or(matches!(&*lower, "x" | "×").then_some(1.0)),
            "a plain number or a percentage",
        ),
        Dimension::Count => {
            let counted = matches!(
                lower.trim_end_matches('s'),
                "core" | "cpu" | "vcpu" | "device" | "count" | "n" | "#"
            );
            (counted.then_some(1.0), "a plain number")
        }
    };
    found.ok_or_else(|| format!("unknown unit {}; this must be {wanted}", quoted(&unit)))
}

const RATES: &str = "a rate, such as kB/s, MiB/s or Mbit/s";

/// What a unit such as `msgs/s` multiplies its number by, to give messages a second.
pub(crate) fn message_factor(unit: &str) -> Option<f64> {
    let unit: String =
        unit.to_lowercase().replace(" per ", "/").replace("_per_", "/").split_whitespace().collect();
    let (things, seconds) = if unit == "hz" || unit == "fps" { ("msg", 1.0) } else { per_time(&unit)? };
    matches!(things.trim_end_matches('s'), "msg" | "message" | "event" | "record" | "tuple" | "frame")
        .then(|| seconds.recip())
}

/// What a unit such as Kubernetes's `m` multiplies its number by, to give cores.
pub(crate) fn millicore_factor(unit: &str) -> Option<f64> {
    let is_milli =
        matches!(unit.to_lowercase().trim_end_matches('s'), "milli" | "millicore" | "millicpu" | "mcpu");
    (is_milli || unit == "m").then_some(1e-3)
}

/// A rate's unit with its `b` or `B` written as that word: `kb/s` with `bits` is `kbits/s`.
pub(crate) fn spelled_out(unit: &str, word: &str) -> Option<String> {
    let (amount, _) = per_time(unit)?;
    let prefix = amount.trim_end().strip_suffix(['b', 'B'])?;
    Some(format!("{prefix}{word}{}", &unit[amount.len()..]))
}

fn per_time(unit: &str) -> Option<(&str, f64)> {
    match unit.rsplit_once('/') {
        Some((amount, time)) => Some((amount, seconds(&time.to_lowercase())?)),
        None => Some((unit.strip_suffix("ps").or_else(|| unit.strip_suffix("PS"))?, 1.0)),
    }
}

fn seconds(unit: &str) -> Option<f64> {
    Some(match unit {
        "ns" => 1e-9,
        "us" | "µs" | "μs" => 1e-6,
        "ms" | "msec" | "millisecond" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => 86400.0,
        _ => return None,
    })
}

/// The bytes in `amount`, which is `unit` without its time.
fn bytes(amount: &str, unit: &str, is_rate: bool) -> Result<Option<f64>, String> {
    let power = amount
        .chars()
        .next()
        .and_then(|first| "kmgtp".find(first.to_ascii_lowercase()))
        .map_or(0, |at| at + 1);
    let rest = &amount[power.min(1)..];
    let (binary, base) =
        rest.strip_prefix(['i', 'I']).filter(|_| power > 0).map_or((false, rest), |base| (true, base));
    let multiple = (if binary { 1024_u64 } else { 1000 }).pow(power as u32) as f64;
    let capital = amount.starts_with(char::is_uppercase);
    let is_bits = match (base, base.to_lowercase().trim_end_matches('s')) {
        (_, "bit") => Some(true),
        (_, "byte") => Some(false),
        ("", _) if binary => Some(false),
        // All capitals hide the difference between Mbps and MBps.
        ("B", _) => (!unit.ends_with("PS")).then_some(false),
        ("b", _) if binary && !capital => Some(false),
        // Memory is never meant in bits, so there `Mb` is more likely a slip.
        ("b", _) => (is_rate && (capital || matches!(unit, "kbps" | "bps"))).then_some(true),
        _ => return Ok(None),
    };
    let is_bits = is_bits.ok_or_else(|| {
        let prefix = amount[..amount.len() - 1]
            .to_uppercase()
            .replace('I', "i")
            .replace('K', if binary { "K" } else { "k" });
        let time = if is_rate { "/s" } else { "" };
        format!(
            "{} could be bits ({prefix}bit{time}) or bytes ({prefix}B{time}); write the one that you mean",
            quoted(unit)
        )
    })?;
    Ok(Some(if is_bits { multiple / 8.0 } else { multiple }))
}

/// Bytes for a person, such as `256 MiB`.
pub fn show_size(bytes: f64) -> String {
    fogcut_words::show_size(bytes)
}

/// Bytes a second for a person, such as `1.25 GB/s`.
pub fn show_rate(bytes_a_second: f64) -> String {
    fogcut_words::show_rate(bytes_a_second)
}
