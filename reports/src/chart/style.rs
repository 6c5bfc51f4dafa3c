//! How a series looks. Each of the first twelve has a colour, a marker and a pattern of dashes of its own, so that any one
//! of those tells it apart: on a screen, in grey print, or to a reader who is colour-blind.

use super::canvas::{Canvas, INK, Place};

/// Okabe and Ito's palette without its yellow, and then five of Paul Tol's muted colours.
const COLOURS: [&str; 12] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#282828", "#882255", "#999933",
    "#332288", "#888888", "#117733",
];
const DASHES: [&str; 12] = [
    "",
    "5 2",
    "1.2 1.4",
    "6 1.5 1.2 1.5",
    "2.6 1.4",
    "10 2",
    "6 1.5 1.2 1.5 1.2 1.5",
    "1.2 3.2",
    "4 4",
    "10 1.5 3 1.5",
    "1.2 1.2 1.2 4",
    "3 1.2 3 4",
];
/// Regular polygons, as their corners, the turn of the first in degrees, and a radius that gives about equal areas.
const SHAPES: [(u32, f64, f64); 6] =
    [(16, 0.0, 2.0), (4, 45.0, 2.5), (3, -90.0, 2.9), (4, 0.0, 2.7), (3, 90.0, 2.9), (3, 0.0, 2.9)];
const LINE_WIDTH: f64 = 1.0;
const CROSS_RADIUS: f64 = 3.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Style {
    pub colour: &'static str,
    dashes: &'static str,
    shape: usize,
    is_hollow: bool,
}

impl Style {
    pub fn new(index: usize) -> Self {
        // Past twelve, the colours come again with other markers and dashes.
        let turned = (index + index / COLOURS.len()) % DASHES.len();
        Self {
            colour: COLOURS[index % COLOURS.len()],
            dashes: DASHES[turned],
            shape: turned % SHAPES.len(),
            is_hollow: turned >= SHAPES.len(),
        }
    }

    pub fn line(self, canvas: &mut Canvas, places: &[Place]) {
        canvas.line(places, self.colour, LINE_WIDTH, self.dashes);
    }

    pub fn marker(self, canvas: &mut Canvas, (x, y): Place) {
        let (corners, turn, radius) = SHAPES[self.shape];
        let corner = |index: u32| {
            let angle = (turn + 360.0 * f64::from(index) / f64::from(corners)).to_radians();
            (x + radius * angle.cos(), y + radius * angle.sin())
        };
        let fill = if self.is_hollow { "#fff" } else { self.colour };
        canvas.polygon(&Vec::from_iter((0..corners).map(corner)), fill, self.colour);
    }
}

/// Marks a value that rests on a run which reached its time limit.
pub(super) fn time_out(canvas: &mut Canvas, (x, y): Place) {
    for rise in [CROSS_RADIUS, -CROSS_RADIUS] {
        canvas.line(&[(x - CROSS_RADIUS, y - rise), (x + CROSS_RADIUS, y + rise)], INK, 0.6, "");
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Style;

    #[test]
    fn twelve_series_differ_in_every_way() {
        let styles = || (0..12).map(Style::new);
        assert_eq!(styles().map(|style| style.colour).collect::<HashSet<_>>().len(), 12);
        assert_eq!(styles().map(|style| style.dashes).collect::<HashSet<_>>().len(), 12);
        assert_eq!(styles().map(|style| (style.shape, style.is_hollow)).collect::<HashSet<_>>().len(), 12);
        assert!(styles().all(|style| style != Style::new(12)));
    }
}
