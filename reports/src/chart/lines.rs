//! Draws a line chart.

use super::axis::Axis;
use super::canvas::{Anchor, COLUMN_WIDTH, Canvas, INK, LINE_HEIGHT, MARGIN, Place, fitted, text_width};
use super::style::time_out;
use super::{Chart, Series, apart};

const PLOT_HEIGHT: f64 = 130.0;
/// The data stay this far inside the frame, which leaves room for markers, and for lines that are moved apart.
pub(super) const PADDING: f64 = 8.0;
pub(super) const GAP: f64 = 3.0;
/// A series with more points than this gets a few markers, and not one for each.
const MOST_MARKED_POINTS: usize = 24;
const FEW_MARKERS: usize = 4;
const WIDEST_NAME: f64 = 100.0;
const APART: &str = "Lines that would coincide are drawn slightly apart, each by up to 3% of the axis.";

/// The frame of a plot, and its x axis.
pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub bottom: f64,
    pub axis: Axis,
}

impl Frame {
    pub const RIGHT: f64 = COLUMN_WIDTH - MARGIN;

    pub fn x(&self, value: f64) -> f64 {
        self.left + PADDING + self.axis.part(value) * (Self::RIGHT - self.left - 2.0 * PADDING)
    }

    /// Draws it with the axis's ticks and label, and gives the chart's height.
    pub fn draw(&mut self, canvas: &mut Canvas, label: &str) -> f64 {
        let Self { left, top, bottom, .. } = *self;
        self.axis.thin_out(Self::RIGHT - left - 2.0 * PADDING);
        let mut taken = 0.0;
        for (value, name) in &self.axis.ticks {
            let x = self.x(*value);
            canvas.grid_line((x, top), (x, bottom));
            // A label at either end moves in, so that it stays on the page.
            let half = text_width(name) / 2.0;
            let middle = x.min(COLUMN_WIDTH - 1.0 - half).max(half + 1.0);
            if middle - half >= taken {
                canvas.text(name, (middle, bottom + 0.7 * LINE_HEIGHT), Anchor::Middle);
                taken = middle + half + GAP;
            }
        }
        canvas.line(&[(left, top), (left, bottom), (Self::RIGHT, bottom)], INK, 0.6, "");
        let label = fitted(label, Self::RIGHT - MARGIN);
        let middle = ((left + Self::RIGHT) / 2.0).min(Self::RIGHT - text_width(&label) / 2.0);
        canvas.text(&label, (middle, bottom + 1.8 * LINE_HEIGHT), Anchor::Middle);
        bottom + 2.3 * LINE_HEIGHT + MARGIN
    }
}

/// Gives the chart's height, and anything that its caption must say.
pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, top: f64) -> (f64, Option<&'static str>) {
    let mut across = Axis::new(chart.scales[0], chart.units[0], chart.points().map(|point| point.x));
    if !chart.x_names.is_empty() {
        across.ticks = chart.x_names.iter().map(|(x, name)| (*x, fitted(name, WIDEST_NAME))).collect();
    }
    let upward = Axis::new(chart.scales[1], chart.units[1], chart.heights());
    let widest = upward.ticks.iter().map(|(_, name)| text_width(name)).fold(0.0, f64::max);
    let left = MARGIN + LINE_HEIGHT + widest + 2.0 * GAP;
    let mut frame = Frame { left, top, bottom: top + PLOT_HEIGHT, axis: across };
    let y_of = |value: f64| top + PLOT_HEIGHT - PADDING - upward.part(value) * (PLOT_HEIGHT - 2.0 * PADDING);
    for (value, name) in &upward.ticks {
        canvas.grid_line((left, y_of(*value)), (Frame::RIGHT, y_of(*value)));
        canvas.text(name, (left - GAP, y_of(*value)), Anchor::End);
    }
    let label = fitted(&chart.labels[1], PLOT_HEIGHT + 2.0 * GAP);
    canvas.upright_text(&label, (MARGIN + LINE_HEIGHT / 2.0, top + PLOT_HEIGHT / 2.0));
    let height = frame.draw(canvas, &chart.labels[0]);

    let place = |x: f64, y: f64| (frame.x(x), y_of(y));
    let mut lines: Vec<Vec<Place>> = chart.series.iter().map(|series| course(series, place)).collect();
    let are_parted = apart::part_lines(&mut lines);
    chart.series.iter().zip(&lines).for_each(|(series, line)| series.style.line(canvas, line));

    // Markers go over all the lines.
    let mut marked = Vec::new();
    for (index, (series, line)) in chart.series.iter().zip(&lines).enumerate() {
        if is_marked_at_each_point(series) {
            marked.extend(series.points.iter().map(|point| (series.style, point)));
        } else {
            let phase = (index as f64 + 0.5) / chart.series.len() as f64;
            along(line, phase).for_each(|place| series.style.marker(canvas, place));
        }
    }
    let mut places: Vec<Place> = marked.iter().map(|(_, point)| place(point.x, point.y)).collect();
    apart::part_markers(&mut places, left + GAP, Frame::RIGHT - GAP);
    for ((style, point), (x, y)) in marked.into_iter().zip(places) {
        if let Some((low, high)) = point.spread {
            canvas.line(&[(x, y_of(low)), (x, y_of(high))], style.colour, 0.5, "");
        }
        if point.is_timed_out {
            time_out(canvas, (x, y));
        }
        style.marker(canvas, (x, y));
    }
    (height, are_parted.then_some(APART))
}

fn is_marked_at_each_point(series: &Series) -> bool {
    !series.is_step && series.points.len() <= MOST_MARKED_POINTS
}

/// The corners of a series's line.
fn course(series: &Series, place: impl Fn(f64, f64) -> Place) -> Vec<Place> {
    let mut line: Vec<Place> = Vec::new();
    for point in &series.points {
        let (x, y) = place(point.x, point.y);
        line.extend(line.last().filter(|_| series.is_step).map(|&(_, before)| (x, before)));
        line.push((x, y));
    }
    line
}

/// A few evenly spaced places on a line. Each series has a `phase` of its own, from 0 to 1, so that their markers do not meet.
fn along(line: &[Place], phase: f64) -> impl Iterator<Item = Place> {
    let (start, end) = (line[0].0, line[line.len() - 1].0);
    (0..FEW_MARKERS).filter_map(move |count| {
        let x = start + (end - start) * (count as f64 + phase) / FEW_MARKERS as f64;
        Some((x, apart::height_at(line, x)?))
    })
}
