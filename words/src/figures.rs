//! Numbers, with their units.

/// Outside this range a number is shown with an exponent.
const PLAIN: std::ops::Range<f64> = 1e-4..1e15;
/// The significant digits of an amount that has a unit.
const DIGITS: usize = 4;
/// From here up, an amount rounds to 1 at [`DIGITS`] digits.
const NEARLY_ONE: f64 = 0.99995;

/// A number to that many significant digits, without trailing zeros, and with an exponent only if extreme.
pub fn show_number(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value);
    if rounded == 0.0 || PLAIN.contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// An objective's value, to enough digits to tell apart two that differ by the default gap.
pub fn show_objective(value: f64) -> String {
    show_number(value, 13)
}

/// An amount in the largest unit of which it is at least one. Each unit is `step` times the one before.
fn show_scaled(value: f64, step: f64, units: [&str; 5]) -> String {
    let size = |power: usize| step.powi(power as i32);
    let power = (1..units.len()).take_while(|&power| value.abs() >= size(power) * NEARLY_ONE).count();
    format!("{} {}", show_number(value / size(power), DIGITS), units[power])
}

/// Bytes, such as `256 MiB`.
pub fn show_size(bytes: f64) -> String {
    show_scaled(bytes, 1024.0, ["B", "KiB", "MiB", "GiB", "TiB"])
}

/// Bytes a second, such as `1.25 GB/s`.
pub fn show_rate(bytes_a_second: f64) -> String {
    show_scaled(bytes_a_second, 1000.0, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"])
}

/// Processor cores, such as `1.5 cores`.
pub fn show_cores(cores: f64) -> String {
    let noun = if cores == 1.0 { "core" } else { "cores" };
    format!("{} {noun}", show_number(cores, DIGITS))
}

/// Seconds, such as `420 µs`.
pub fn show_time(seconds: f64) -> String {
    const NEARLY_ONE_AT_THREE_DIGITS: f64 = 0.9995;
    let larger = [(1.0, "s"), (1e-3, "ms")]
        .into_iter()
        .find(|&(scale, _)| seconds >= scale * NEARLY_ONE_AT_THREE_DIGITS);
    let (scale, unit) = larger.unwrap_or((1e-6, "µs"));
    format!("{} {unit}", show_number(seconds / scale, 3))
}

/// An amount of money in no currency, such as `12,345.60`. One below 1 keeps its significant digits.
pub fn show_money(amount: f64) -> String {
    if !(1.0..PLAIN.end).contains(&amount.abs()) {
        return show_number(amount, DIGITS);
    }
    let cents = (amount.abs() * 100.0).round() as usize;
    let sign = if amount < 0.0 { "-" } else { "" };
    format!("{sign}{}.{:02}", grouped(cents / 100), cents % 100)
}

/// A fraction as a percentage, to that many significant digits.
pub fn show_percent(fraction: f64, digits: usize) -> String {
    if fraction == f64::INFINITY {
        return "∞".into();
    }
    format!("{}%", show_number(100.0 * fraction, digits))
}

/// A whole number with its digits in threes, such as `1,024`.
pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// `1 site`, or `1,024 sites`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

#[cfg(test)]
mod tests {
    use super::{count, show_money, show_rate};

    #[test]
    fn counts_keep_their_zeros() {
        let shown = [0, 1, 999, 1000, 20_000_005].map(|number| count(number, "site"));
        assert_eq!(shown, ["0 sites", "1 site", "999 sites", "1,000 sites", "20,000,005 sites"]);
    }

    #[test]
    fn money_has_cents_unless_it_is_small() {
        assert_eq!([1234.5, -9.999, 0.004_321, 0.0].map(show_money), ["1,234.50", "-10.00", "0.004321", "0"]);
    }

    #[test]
    fn an_amount_that_rounds_up_takes_the_larger_unit() {
        assert_eq!([999_940.0, 999_960.0].map(show_rate), ["999.9 kB/s", "1 MB/s"]);
    }
}
