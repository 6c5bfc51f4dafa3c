//! Line charts as SVG.

use std::ops::Range;

use fogcut_words::show_number;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// The Okabe-Ito palette, which readers with any common colour blindness can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];
const SIZE: (u32, u32) = (860, 400);
const LEGEND_WIDTH: u32 = 220;
/// About how many characters of labels fit side by side along the x axis.
const AXIS_CHARACTERS: usize = 64;
const LONGEST_TICK: usize = 30;
const MOST_TICKS: usize = 9;
const FONT: &str = "Helvetica, Arial, sans-serif";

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
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    style: usize,
    points: Vec<(f64, f64)>,
    margins: Vec<f64>,
    is_step: bool,
}

/// Some series on one pair of axes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Chart {
    labels: [String; 2],
    scales: [Scale; 2],
    series: Vec<Series>,
    /// Names whose colours are fixed, so that they match across charts.
    palette: Vec<String>,
    /// Places on the x axis with their labels, in place of round numbers.
    x_ticks: Vec<(f64, String)>,
}

struct Axis {
    range: Range<f64>,
    is_log: bool,
    named_ticks: Vec<(f64, String)>,
}

impl Axis {
    fn new(scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)));
        let (low, high) = if low <= high { (low, high) } else { (1.0, 1.0) };
        let pad =
            if high - low > 1e-9 * high.abs() { 0.04 * (high - low) } else { 0.1 * high.abs().max(1e-9) };
        let range = match scale {
            Scale::Log if high < 10.0 * low => {
                10_f64.powf(low.log10().floor()) / 1.1..10_f64.powf(high.log10().ceil()) * 1.1
            }
            Scale::Log => low / (high / low).powf(0.04)..high * (high / low).powf(0.04),
            Scale::FromZero => low.min(0.0)..high + pad.max(0.04 * high),
            Scale::Linear => low - pad..high + pad,
        };
        Self { range, is_log: scale == Scale::Log, named_ticks: Vec::new() }
    }
}

// plotters gives linear and logarithmic axes different types, and labels the latter poorly.
impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let place = |value: f64| if self.is_log { value.ln() } else { value };
        let part =
            (place(*value) - place(self.range.start)) / (place(self.range.end) - place(self.range.start));
        from + (part.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.named_ticks.is_empty() && hint.max_num_points() > 0 {
            return self.named_ticks.iter().map(|tick| tick.0).collect();
        }
        if !self.is_log || hint.max_num_points() == 0 {
            return RangedCoordf64::from(self.range.clone()).key_points(hint);
        }
        let (first, last) = (self.range.start.log10().floor() as i32, self.range.end.log10().ceil() as i32);
        let steps: &[f64] = if last - first <= 3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (first..=last).filter(|power| power % (1 + (last - first) / 11) == 0);
        powers
            .flat_map(|power| steps.iter().map(move |step| step * 10_f64.powi(power)))
            .filter(|v| self.range.contains(v))
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        if let Some((_, name)) = self.named_ticks.iter().find(|tick| tick.0 == *value) {
            return name.clone();
        }
        let is_noise = !self.is_log && value.abs() < 1e-9 * (self.range.end - self.range.start);
        if *value >= 1e6 && self.is_log {
            format!("{value:.0e}")
        } else {
            show_number(if is_noise { 0.0 } else { *value }, 7)
        }
    }
}

/// Markers differ in shape too, for print without colour.
fn marker(style: usize) -> Vec<(i32, i32)> {
    match style % 5 {
        0 => vec![(-4, -2), (-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2)],
        1 => vec![(-3, -3), (3, -3), (3, 3), (-3, 3)],
        2 => vec![(0, -5), (4, 3), (-4, 3)],
        3 => vec![(0, -4), (4, 0), (0, 4), (-4, 0)],
        _ => vec![(0, 4), (4, -3), (-4, -3)],
    }
}

impl Chart {
    /// An empty chart with these axis labels.
    pub fn new(x: &str, y: &str) -> Self {
        Self { labels: [x.into(), y.into()], ..Self::default() }
    }

    /// Sets the scales of x and y.
    pub fn scales(self, x: Scale, y: Scale) -> Self {
        Self { scales: [x, y], ..self }
    }

    /// Gives each of these names one colour, whichever of them the chart has. A remark in brackets may follow it.
    pub fn palette(self, names: &[impl AsRef<str>]) -> Self {
        Self { palette: names.iter().map(|name| name.as_ref().into()).collect(), ..self }
    }

    /// Labels the x axis with as many of these places' names as fit, evenly chosen.
    pub fn x_names<'a>(self, places: impl Iterator<Item = (f64, &'a str)>) -> Self {
        let shown =
            |name: &str| name.replace(char::is_control, " ").chars().take(LONGEST_TICK).collect::<String>();
        let places: Vec<(f64, String)> = places.map(|(x, name)| (x, shown(name))).collect();
        let longest = places.iter().map(|(_, name)| name.chars().count()).max().unwrap_or(0);
        let fitting = (AXIS_CHARACTERS / (longest + 3)).min(MOST_TICKS);
        let stride = places.len().div_ceil(fitting).max(1);
        Self { x_ticks: places.into_iter().step_by(stride).collect(), ..self }
    }

    /// Adds a series.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.line_with_margins(name, points.into_iter().map(|(x, y)| (x, y, 0.0)))
    }

    /// Adds a series that holds each value until the next.
    pub fn steps(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(name, points.into_iter().map(|(x, y)| (x, y, 0.0)), true)
    }

    /// Adds a series with an error bar of `± margin` at each `(x, y, margin)`.
    pub fn line_with_margins(self, name: &str, points: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.add(name, points.into_iter(), false)
    }

    fn add(mut self, name: &str, points: impl Iterator<Item = (f64, f64, f64)>, is_step: bool) -> Self {
        let shows = |value: f64, scale: Scale| value.is_finite() && (scale != Scale::Log || value > 0.0);
        let drawable = points.filter(|&(x, y, _)| shows(x, self.scales[0]) && shows(y, self.scales[1]));
        let (points, margins): (Vec<_>, Vec<_>) = drawable.map(|(x, y, margin)| ((x, y), margin)).unzip();
        let is_named = |known: &String| {
            name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
        };
        let style = self.palette.iter().position(is_named).unwrap_or(self.palette.len() + self.series.len());
        if !points.is_empty() {
            self.series.push(Series {
                name: name.replace(char::is_control, " "),
                style,
                points,
                margins,
                is_step,
            });
        }
        self
    }

    pub(crate) fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
            .expect("drawing into a string cannot fail");
        svg
    }

    fn draw(
        &self,
        area: &DrawingArea<SVGBackend, plotters::coord::Shift>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        area.fill(&WHITE)?;
        let (plot, legend) = area.split_horizontally(SIZE.0 - LEGEND_WIDTH);
        let points = || self.series.iter().flat_map(|series| series.points.iter().zip(&series.margins));
        let heights = points().flat_map(|(point, margin)| [point.1 - margin, point.1 + margin]);
        let y =
            Axis::new(self.scales[1], heights.filter(|&height| self.scales[1] != Scale::Log || height > 0.0));
        let floor = y.range.start;
        let mut builder = ChartBuilder::on(&plot);
        builder.margin(12).margin_right(20).x_label_area_size(46).y_label_area_size(78);
        let x = Axis {
            named_ticks: self.x_ticks.clone(),
            ..Axis::new(self.scales[0], points().map(|(point, _)| point.0))
        };
        let mut chart = builder.build_cartesian_2d(x, y)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(RGBColor(226, 226, 226))
            .x_labels(MOST_TICKS)
            .y_labels(8)
            .label_style((FONT, 16));
        mesh.axis_desc_style((FONT, 18)).x_desc(&self.labels[0]).y_desc(&self.labels[1]).draw()?;

        for (row, series) in (0..).zip(&self.series) {
            let colour = COLOURS[series.style % COLOURS.len()];
            let mut path = Vec::new();
            for &(x, y) in &series.points {
                path.extend(path.last().filter(|_| series.is_step).map(|&(_, before)| (x, before)));
                path.push((x, y));
            }
            chart.draw_series(LineSeries::new(path, colour.stroke_width(2)))?;
            let bars = series.points.iter().zip(&series.margins).filter(|(_, margin)| **margin > 0.0);
            chart.draw_series(bars.map(|(&(x, y), margin)| {
                PathElement::new([(x, (y - margin).max(floor)), (x, y + margin)], colour)
            }))?;
            let mark = || Polygon::new(marker(series.style), colour.filled());
            let every = if series.points.len() <= 30 && !series.is_step {
                1
            } else {
                series.points.len().div_ceil(5)
            };
            chart.draw_series(
                series.points.iter().step_by(every).map(|&point| EmptyElement::at(point) + mark()),
            )?;

            let key = EmptyElement::at((14, 28 + 22 * row))
                + PathElement::new([(-12, 0), (12, 0)], colour.stroke_width(2))
                + mark();
            legend.draw(&(key + Text::new(series.name.clone(), (20, -6), (FONT, 16))))?;
        }
        Ok(area.present()?)
    }
}
