//! An axis: where a value goes, and the labelled ticks.

use fogcut_words::{grouped, show_number, show_percent, show_rate, show_size, show_time};

use super::canvas::text_width;

/// About how many ticks an axis has at most.
const MOST_TICKS: f64 = 7.0;
const TICK_DIGITS: usize = 7;
/// The least room between two labels that are side by side.
const LABEL_GAP: f64 = 5.0;

/// How an axis is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scale {
    /// Evenly, over the data's range.
    #[default]
    Linear,
    /// Evenly, from 0.
    FromZero,
    /// By powers of ten. Values of 0 or less are left out.
    Log,
    /// By powers of ten, with 0 a tick below the least of them.
    LogFromZero,
}

/// What an axis measures. Its ticks are written as a table's cells are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Unit {
    /// A bare number.
    #[default]
    Plain,
    /// A whole number.
    Count,
    /// A fraction, shown as a percentage.
    Percent,
    /// Seconds.
    Time,
    /// Bytes.
    Size,
    /// Bytes a second.
    Rate,
}

impl Scale {
    pub(super) fn shows(self, value: f64) -> bool {
        value.is_finite() && (self != Self::Log || value > 0.0)
    }

    fn is_log(self) -> bool {
        matches!(self, Self::Log | Self::LogFromZero)
    }
}

impl Unit {
    pub(crate) fn show(self, value: f64, digits: usize) -> String {
        match self {
            _ if value == 0.0 && self != Self::Percent => "0".into(),
            Self::Plain | Self::Count if value.fract() == 0.0 && (1e3..1e9).contains(&value) => {
                grouped(value as usize)
            }
            Self::Plain | Self::Count => show_number(value, digits),
            Self::Percent => show_percent(value, digits),
            Self::Time => show_time(value),
            Self::Size => show_size(value),
            Self::Rate => show_rate(value),
        }
    }
}

pub(super) struct Axis {
    is_log: bool,
    /// The values at its ends. Anything lower goes at the start.
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    pub fn new(scale: Scale, unit: Unit, values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.filter(|&value| scale.shows(value)).collect();
        let placed = || values.iter().copied().filter(|&value| !scale.is_log() || value > 0.0);
        let low = placed().reduce(f64::min);
        let high = placed().reduce(f64::max);
        let has_zero = scale == Scale::LogFromZero && values.iter().any(|&value| value <= 0.0);
        let (low, high, ticks) = match scale {
            Scale::Linear => even(low.unwrap_or(0.0), high.unwrap_or(1.0), unit),
            Scale::FromZero => even(low.unwrap_or(0.0).min(0.0), high.unwrap_or(1.0), unit),
            Scale::Log | Scale::LogFromZero => {
                by_powers(low.unwrap_or(0.01), high.unwrap_or(0.01), unit, has_zero)
            }
        };
        let ticks = ticks.into_iter().map(|tick| (tick, unit.show(tick, TICK_DIGITS))).collect();
        Self { is_log: scale.is_log(), low, high, ticks }
    }

    /// How far along it a value is, from 0 to 1.
    pub fn part(&self, value: f64) -> f64 {
        let place = |value: f64| if self.is_log { value.ln() } else { value };
        (place(value.clamp(self.low, self.high)) - place(self.low)) / (place(self.high) - place(self.low))
    }

    /// Keeps every second tick, or third and so on, until the labels fit side by side along that length.
    pub fn thin_out(&mut self, length: f64) {
        let fits = |stride: &usize| {
            let kept = Vec::from_iter(self.ticks.iter().step_by(*stride));
            kept.windows(2).all(|pair| {
                let distance = length * (self.part(pair[1].0) - self.part(pair[0].0));
                distance >= (text_width(&pair[0].1) + text_width(&pair[1].1)) / 2.0 + LABEL_GAP
            })
        };
        let stride = (1..=self.ticks.len()).find(fits).unwrap_or(1);
        self.ticks = std::mem::take(&mut self.ticks).into_iter().step_by(stride).collect();
    }
}

/// The ends of a linear axis, and ticks at 1, 2 or 5 times a power of ten. Sizes go by powers of two.
fn even(low: f64, high: f64, unit: Unit) -> (f64, f64, Vec<f64>) {
    /// Ticks any closer than this part of their value would have equal labels.
    const FINEST: f64 = 1e-5;
    let (low, high) = match high - low {
        span if span > FINEST * high.abs() => (low, high),
        _ if high == 0.0 => (0.0, 1.0),
        _ => (low - 0.1 * low.abs(), high + 0.1 * high.abs()),
    };
    let least = ((high - low) / (MOST_TICKS - 1.0)).max(if unit == Unit::Count { 1.0 } else { 0.0 });
    let power = 10_f64.powf(least.log10().floor());
    let decimal = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= least);
    let step = if unit == Unit::Size { least.log2().ceil().exp2() } else { decimal.unwrap_or(10.0 * power) };
    let ticks =
        ((low / step).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(|count| count as f64 * step);
    (low, high, ticks.collect())
}

/// The ends of a logarithmic axis, and its ticks.
fn by_powers(low: f64, high: f64, unit: Unit, has_zero: bool) -> (f64, f64, Vec<f64>) {
    let base: f64 = if unit == Unit::Size { 2.0 } else { 10.0 };
    // The allowance is for a value that is a power but for rounding.
    let first = (low.log(base) + 1e-9).floor() as i32;
    let last = (high.log(base) - 1e-9).ceil().max(f64::from(first + 1)) as i32;
    let stride = (f64::from(last - first) / (MOST_TICKS - 1.0)).ceil() as i32;
    let mut ticks: Vec<f64> = (first..=last).step_by(stride as usize).map(|power| base.powi(power)).collect();
    if has_zero {
        let high = high.max(ticks[0]);
        ticks.retain(|&tick| tick <= high * (1.0 + 1e-9));
        ticks.insert(0, 0.0);
        return (base.powi(first - stride), high, ticks);
    }
    if last - first <= 2 && unit != Unit::Size {
        ticks = ticks.iter().flat_map(|power| [1.0, 2.0, 5.0].map(|factor| factor * power)).collect();
    }
    // The axis starts at a tick, and ends at the data or the second tick.
    ticks.drain(..ticks.iter().rposition(|&tick| tick <= low * (1.0 + 1e-9)).unwrap_or(0));
    let high = high.max(ticks.get(1).copied().unwrap_or(base * ticks[0]));
    ticks.retain(|&tick| tick <= high * (1.0 + 1e-9));
    (ticks[0], high, ticks)
}

#[cfg(test)]
mod tests {
    use super::{Axis, Scale, Unit};

    fn labels(scale: Scale, unit: Unit, values: &[f64]) -> String {
        let axis = Axis::new(scale, unit, values.iter().copied());
        assert!(values.iter().all(|&value| (0.0..=1.0).contains(&axis.part(value))), "{values:?}");
        axis.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn ticks_are_round_and_in_the_units_of_the_tables() {
        assert_eq!(labels(Scale::Log, Unit::Time, &[2e-4, 3.0]), "100 µs|1 ms|10 ms|100 ms|1 s");
        assert_eq!(labels(Scale::LogFromZero, Unit::Percent, &[0.0, 2e-3, 0.5]), "0%|0.1%|1%|10%");
        assert_eq!(labels(Scale::Log, Unit::Size, &[5e6, 2e7]), "4 MiB|8 MiB|16 MiB");
        assert_eq!(labels(Scale::FromZero, Unit::Count, &[1.0, 2.0]), "0|1|2");
        assert_eq!(labels(Scale::FromZero, Unit::Percent, &[0.3]), "0%|5%|10%|15%|20%|25%|30%");
    }

    #[test]
    fn any_values_have_an_axis() {
        for scale in [Scale::Linear, Scale::FromZero, Scale::Log, Scale::LogFromZero] {
            for values in [&[][..], &[0.0], &[7.0], &[1.0, 1.0 + 1e-15], &[1e-30, 1e30]] {
                assert!(!labels(scale, Unit::Plain, values).is_empty());
            }
        }
    }
}
