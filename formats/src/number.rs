//! Numbers as people type them: with decimal commas, and with thousands separators.

use fogcut_words::quoted;

/// Which mark comes before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub const ALL: &[Self] = &[Self::Point, Self::Comma];

    pub fn name(self) -> &'static str {
        match self {
            Self::Point => ".",
            Self::Comma => ",",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// The value, and the decimal mark that its spelling shows to be in use.
    Sure(f64, Option<Decimal>),
    /// Such as `1,250`: one value if `mark` is the decimal mark, and another if it groups thousands.
    Either { mark: Decimal, fraction: f64, whole: f64 },
}

impl Reading {
    pub fn under(self, decimal: Decimal) -> f64 {
        match self {
            Self::Sure(value, _) => value,
            Self::Either { mark, fraction, whole } => {
                if mark == decimal {
                    fraction
                } else {
                    whole
                }
            }
        }
    }
}

pub(crate) fn both_readings(text: &str, fraction: f64, whole: f64) -> String {
    format!("{} could be {fraction} or {whole}", quoted(text))
}

fn is_spacer(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' | '_')
}

/// Splits text into its number and the rest, which may be a unit.
#[inline]
pub(crate) fn split(text: &str) -> Result<(Reading, &str), String> {
    match fast_float2::parse_partial::<f64, _>(text) {
        Ok((value, end)) if value.is_finite() => {
            let (digits, rest) = (&text.as_bytes()[..end], &text[end..]);
            let unit = rest.strip_prefix(' ').unwrap_or(rest);
            // The plain case, which most cells of a large file are. An underflow to 0 is not plain.
            let ends_here = unit.as_bytes().first().is_none_or(u8::is_ascii_alphabetic);
            if ends_here && (value != 0.0 || end == 1) {
                match digits.iter().position(|&byte| byte == b'.') {
                    None => return Ok((Reading::Sure(value, None), unit)),
                    // Three digits after the point could be a thousand, unless the number starts as 0.125 does.
                    Some(at) if (end - at != 4 || digits.starts_with(b"0.")) && !digits.contains(&b'e') => {
                        return Ok((Reading::Sure(value, Some(Decimal::Point)), unit));
                    }
                    Some(_) => {}
                }
            }
            split_slowly(text)
        }
        _ => split_slowly(text),
    }
}

fn split_slowly(text: &str) -> Result<(Reading, &str), String> {
    let not_a_number = || format!("{} is not a number", quoted(text));
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let sign = if text.starts_with(['-', '−']) { "-" } else { "" };
    let end = unsigned.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',' || is_spacer(c)));
    let mantissa = unsigned[..end.unwrap_or(unsigned.len())].trim_end_matches(is_spacer);
    let rest = &unsigned[mantissa.len()..];
    let power = rest.strip_prefix(['e', 'E']).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
    let unit = power
        .filter(|p| p.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(rest, |p| p.trim_start_matches(|c: char| c.is_ascii_digit()));
    let exponent = &rest[..rest.len() - unit.len()];

    let value_under = |decimal: Decimal| {
        let (whole, fraction) =
            mantissa.split_once(if decimal == Decimal::Point { '.' } else { ',' }).unwrap_or((mantissa, ""));
        let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
        // Groups of two are the Indian style, as in 12,34,567.
        let grouped = match groups[..] {
            [first, ref middle @ .., last] => {
                let fits = (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3;
                fits && middle.iter().all(|group| matches!(group.len(), 2 | 3)) && exponent.is_empty()
            }
            _ => true,
        };
        format!("{sign}{}.{fraction}{exponent}", groups.concat()).parse::<f64>().ok().filter(|_| grouped)
    };
    let reading = match (value_under(Decimal::Point), value_under(Decimal::Comma)) {
        (None, None) => return Err(not_a_number()),
        (Some(a), Some(b)) if a == b => Reading::Sure(a, None),
        (Some(a), Some(b)) => {
            let mark = if mantissa.contains('.') { Decimal::Point } else { Decimal::Comma };
            let (fraction, whole) = if mark == Decimal::Point { (a, b) } else { (b, a) };
            Reading::Either { mark, fraction, whole }
        }
        // Programs write exponents with a point in any locale, so those show nothing.
        (Some(value), None) => Reading::Sure(value, exponent.is_empty().then_some(Decimal::Point)),
        (None, Some(value)) => Reading::Sure(value, Some(Decimal::Comma)),
    };
    let value = reading.under(Decimal::Point);
    if value.is_infinite() || (value == 0.0 && mantissa.contains(|c: char| matches!(c, '1'..='9'))) {
        return Err(format!(
            "{} is too {} to represent",
            quoted(text),
            if value == 0.0 { "small" } else { "large" }
        ));
    }
    Ok((reading, unit.trim()))
}
