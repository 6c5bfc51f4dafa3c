//! Charts, laid out for one column of a two-column paper. All lengths are in points.

mod apart;
mod axis;
mod bars;
mod canvas;
mod legend;
mod lines;
mod style;

pub use axis::{Scale, Unit};
pub(crate) use canvas::{COLUMN_WIDTH, FONT, text_width};

use self::canvas::Canvas;
use self::style::Style;

/// One value of a series.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// Its place along the x axis, or the index of its category.
    pub x: f64,
    /// The value.
    pub y: f64,
    /// The ends of its whisker.
    pub spread: Option<(f64, f64)>,
    /// Whether some run behind it reached its time limit.
    pub is_timed_out: bool,
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, ..Self::default() }
    }
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    style: Style,
    points: Vec<Point>,
    is_step: bool,
}

/// Some series on one pair of axes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Chart {
    labels: [String; 2],
    scales: [Scale; 2],
    units: [Unit; 2],
    series: Vec<Series>,
    /// Names whose styles are fixed, so that they match across charts.
    palette: Vec<String>,
    /// Places on the x axis with their labels, in place of round numbers.
    x_names: Vec<(f64, String)>,
    /// If there are any, the series are bars.
    categories: Vec<String>,
}

/// A chart as SVG, and what its caption must add.
pub(crate) struct Drawn {
    pub svg: String,
    pub remark: Option<&'static str>,
}

impl Chart {
    /// An empty line chart with these axis labels.
    pub fn new(x: &str, y: &str) -> Self {
        Self { labels: [x.into(), y.into()], ..Self::default() }
    }

    /// An empty bar chart. A point's `x` is the index of its category, and its `y` goes along the labelled axis.
    pub fn bars(categories: &[impl AsRef<str>], label: &str) -> Self {
        let categories = categories.iter().map(|name| name.as_ref().into()).collect();
        Self { categories, ..Self::new("", label) }.scales(Scale::Linear, Scale::FromZero)
    }

    /// Sets the scales of x and y.
    pub fn scales(self, x: Scale, y: Scale) -> Self {
        Self { scales: [x, y], ..self }
    }

    /// Sets the units of x and y.
    pub fn units(self, x: Unit, y: Unit) -> Self {
        Self { units: [x, y], ..self }
    }

    /// Gives each of these names one style, whichever of them the chart has. A remark in brackets may follow it.
    pub fn palette(self, names: &[impl AsRef<str>]) -> Self {
        Self { palette: names.iter().map(|name| name.as_ref().into()).collect(), ..self }
    }

    /// Labels the x axis with as many of these places' names as fit, evenly chosen.
    pub fn x_names<'a>(self, places: impl Iterator<Item = (f64, &'a str)>) -> Self {
        Self { x_names: places.map(|(x, name)| (x, name.into())).collect(), ..self }
    }

    /// Adds a series: a line, or in a bar chart a bar for each point.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        self.add(name, points.into_iter().map(Into::into), false)
    }

    /// Adds a series that holds each value until the next.
    pub fn steps(self, name: &str, points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        self.add(name, points.into_iter().map(Into::into), true)
    }

    fn add(mut self, name: &str, points: impl Iterator<Item = Point>, is_step: bool) -> Self {
        let is_a_bar = !self.categories.is_empty();
        // A bar says that its value is infinite, where a line can only leave it out.
        let shows_y = |y: f64| self.scales[1].shows(y) || (is_a_bar && y == f64::INFINITY);
        let points: Vec<Point> =
            points.filter(|point| self.scales[0].shows(point.x) && shows_y(point.y)).collect();
        let with_a_remark =
            |known: &String| name.strip_prefix(known).is_some_and(|rest| rest.starts_with(" ("));
        let fixed = self.palette.iter().position(|known| known == name);
        let fixed = fixed.or_else(|| self.palette.iter().position(with_a_remark));
        let style = Style::new(fixed.unwrap_or(self.palette.len() + self.series.len()));
        if !points.is_empty() {
            self.series.push(Series { name: name.into(), style, points, is_step });
        }
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    /// Every value that the y axis must reach.
    fn heights(&self) -> impl Iterator<Item = f64> {
        let ends = self.points().flat_map(|point| point.spread).flat_map(|(low, high)| [low, high]);
        self.points().map(|point| point.y).chain(ends)
    }

    pub(crate) fn draw(&self) -> Drawn {
        let mut canvas = Canvas::default();
        let top = legend::draw(&mut canvas, self);
        let (height, remark) = if self.categories.is_empty() {
            lines::draw(&mut canvas, self, top)
        } else {
            (bars::draw(&mut canvas, self, top), None)
        };
        Drawn { svg: canvas.finish(height), remark }
    }
}
