//! The few statistics that reports use.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The five figures that sum up some values. One that falls between two values is interpolated.
#[derive(Clone, Copy)]
pub(crate) struct Quartiles {
    pub least: f64,
    pub lower: f64,
    pub median: f64,
    pub upper: f64,
    pub most: f64,
}

impl Quartiles {
    /// There are none of no values. A value may be infinite.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(values);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let at = |part: f64| {
            let place = part * last as f64;
            let below = sorted[place.floor() as usize];
            let above = sorted[place.ceil() as usize];
            if below == above { below } else { below + place.fract() * (above - below) }
        };
        Some(Self { least: at(0.0), lower: at(0.25), median: at(0.5), upper: at(0.75), most: at(1.0) })
    }
}

/// The middle value, or NaN of none.
pub fn median(values: &[f64]) -> f64 {
    Quartiles::of(values.iter().copied()).map_or(f64::NAN, |quartiles| quartiles.median)
}

/// The mean, and half the width of its 95% confidence interval by Student's t. One value has no interval.
pub fn mean_with_margin(values: &[f64]) -> (f64, Option<f64>) {
    let (mean, count) = (mean(values), values.len() as f64);
    let t = match values.len() {
        0 | 1 => return (mean, None),
        few @ 2..=5 => [12.706, 4.303, 3.182, 2.776][few - 2],
        // The Cornish-Fisher series, which is within 0.2% from five degrees of freedom.
        _ => 1.96 + 2.372 / (count - 1.0) + 2.823 / (count - 1.0).powi(2) + 2.556 / (count - 1.0).powi(3),
    };
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (mean, Some(t * (variance / count).sqrt()))
}

/// A geometric mean that the shift keeps the smallest values from dominating.
pub(crate) fn shifted_geometric_mean(values: &[f64], shift: f64) -> f64 {
    mean(&values.iter().map(|value| (value + shift).ln()).collect::<Vec<_>>()).exp() - shift
}

/// The `k` of the best fit of `y = a·xᵏ`, by least squares on the logarithms.
pub fn fitted_exponent(points: &[(f64, f64)]) -> f64 {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().map(|(x, y)| (x.ln(), y.ln())).unzip();
    let (mean_x, mean_y) = (mean(&xs), mean(&ys));
    let covariance: f64 = xs.iter().zip(&ys).map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    covariance / xs.iter().map(|x| (x - mean_x).powi(2)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_worked_out_by_hand() {
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), 3.0);
        let quartiles = Quartiles::of([f64::INFINITY, 1.0, 2.0, 4.0]).unwrap();
        assert_eq!([quartiles.lower, quartiles.median, quartiles.upper], [1.75, 3.0, f64::INFINITY]);
        assert!((shifted_geometric_mean(&[1.0, 7.0], 1.0) - 3.0).abs() < 1e-12);
        assert!((fitted_exponent(&[(1.0, 3.0), (10.0, 300.0), (100.0, 30_000.0)]) - 2.0).abs() < 1e-12);
        // A standard error of 1/3, and t = 2.262 at nine degrees of freedom.
        let (mean, margin) = mean_with_margin(&[0.0, 2.0].repeat(5));
        assert!(mean == 1.0 && (margin.unwrap() - 2.262 / 3.0).abs() < 1e-3);
    }
}
