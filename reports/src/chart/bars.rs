//! Draws a bar chart. The bars lie on their sides, so that the categories' names can be read.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, INK, LINE_HEIGHT, MARGIN, fitted, text_width};
use super::lines::{Frame, GAP};
use super::style::{Style, time_out};
use super::{Chart, Point};

/// The height that each bar has to itself, and the part of that which it fills.
const PITCH: f64 = 7.0;
const HALF_THICKNESS: f64 = 1.9;
const BETWEEN_CATEGORIES: f64 = 6.0;
const WIDEST_NAME: f64 = 100.0;

/// Gives the chart's height.
pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, top: f64) -> f64 {
    let bars_of = |category: usize| -> Vec<(Style, Point)> {
        let own = |series: &super::Series| {
            Some((series.style, *series.points.iter().find(|point| point.x == category as f64)?))
        };
        chart.series.iter().filter_map(own).collect()
    };
    let names = chart.categories.iter().map(|name| fitted(name, WIDEST_NAME));
    let categories: Vec<(String, Vec<(Style, Point)>)> = names.zip((0..).map(bars_of)).collect();
    let height_of = |bars: usize| (PITCH * bars as f64 + BETWEEN_CATEGORIES).max(LINE_HEIGHT);
    let widest = categories.iter().map(|(name, _)| text_width(name)).fold(0.0, f64::max);
    let mut frame = Frame {
        left: MARGIN + widest + GAP,
        top,
        bottom: top + categories.iter().map(|(_, bars)| height_of(bars.len())).sum::<f64>(),
        axis: Axis::new(chart.scales[1], chart.units[1], chart.heights()),
    };
    let height = frame.draw(canvas, &chart.labels[1]);

    let mut start = top;
    for (name, bars) in &categories {
        let middle = start + height_of(bars.len()) / 2.0;
        canvas.text(name, (frame.left - GAP, middle), Anchor::End);
        for (index, (style, point)) in bars.iter().enumerate() {
            draw_bar(
                canvas,
                &frame,
                middle + PITCH * (index as f64 - (bars.len() - 1) as f64 / 2.0),
                *style,
                point,
            );
        }
        if start > top {
            canvas.grid_line((frame.left, start), (Frame::RIGHT, start));
        }
        start += height_of(bars.len());
    }
    height
}

/// A marker ends each bar. It tells the series apart in grey print, and shows a value of 0.
fn draw_bar(canvas: &mut Canvas, frame: &Frame, y: f64, style: Style, point: &Point) {
    let zero = frame.x(0.0);
    let end = if point.y.is_finite() { frame.x(point.y) } else { Frame::RIGHT - GAP };
    if point.y.is_finite() {
        let (above, below) = (y - HALF_THICKNESS, y + HALF_THICKNESS);
        let tint = format!("{}70", style.colour);
        canvas.polygon(&[(zero, above), (end, above), (end, below), (zero, below)], &tint, "none");
        if let Some((low, high)) = point.spread {
            canvas.line(&[(frame.x(low), y), (frame.x(high), y)], INK, 0.5, "");
        }
    } else {
        canvas.text("no plan", (end - 2.0 * GAP, y), Anchor::End);
    }
    if point.is_timed_out {
        time_out(canvas, (end, y));
    }
    style.marker(canvas, (end, y));
}
