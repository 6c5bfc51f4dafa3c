//! The key to a chart's series, in columns above it.

use super::Chart;
use super::canvas::{Anchor, COLUMN_WIDTH, Canvas, LINE_HEIGHT, MARGIN, fitted, text_width};
use super::style::time_out;

/// The length of a line's sample, and the room after it and after its name.
const SAMPLE: f64 = 22.0;
const GAP: f64 = 3.0;
const TIME_OUT: &str = "time limit";

/// Gives the height at which the plot may start.
pub(super) fn draw(canvas: &mut Canvas, chart: &Chart) -> f64 {
    let room = COLUMN_WIDTH - 2.0 * MARGIN;
    let is_lone_bar = !chart.categories.is_empty() && chart.series.len() == 1;
    let series = chart.series.iter().filter(|_| !is_lone_bar);
    let mut entries: Vec<_> =
        series.map(|series| (fitted(&series.name, room - SAMPLE - 2.0 * GAP), Some(series.style))).collect();
    entries.extend(chart.points().any(|point| point.is_timed_out).then(|| (TIME_OUT.into(), None)));

    let width = entries.iter().map(|(name, _)| text_width(name)).fold(0.0, f64::max) + SAMPLE + 2.0 * GAP;
    let columns = ((room / width) as usize).clamp(1, entries.len().max(1));
    for (index, (name, style)) in entries.iter().enumerate() {
        let x = MARGIN + room * (index % columns) as f64 / columns as f64;
        let y = MARGIN + LINE_HEIGHT * ((index / columns) as f64 + 0.5);
        let middle = (x + SAMPLE / 2.0, y);
        match style {
            Some(style) if chart.categories.is_empty() => {
                style.line(canvas, &[(x, y), (x + SAMPLE, y)]);
                style.marker(canvas, middle);
            }
            Some(style) => style.marker(canvas, middle),
            None => time_out(canvas, middle),
        }
        canvas.text(name, (x + SAMPLE + GAP, y), Anchor::Start);
    }
    MARGIN + LINE_HEIGHT * entries.len().div_ceil(columns) as f64 + GAP
}
