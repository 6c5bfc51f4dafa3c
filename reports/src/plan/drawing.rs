//! A cut, drawn on the application's graph as SVG.

use fogcut_solver::{Cut, Edge, Flows, NodeId, Problem};
use fogcut_words::show_rate;
use html_escape::encode_safe;

use super::layout::{Layout, Slot};

/// Lengths, in pixels.
const ROW: f64 = 46.0;
const NODE_HEIGHT: f64 = 28.0;
const BETWEEN_COLUMNS: f64 = 62.0;
const MARGIN: f64 = 4.0;
const PADDING: f64 = 8.0;
const ARROW: f64 = 7.0;
/// About what a Latin letter takes at the font's size. Others may take twice that.
const CHARACTER: f64 = 6.8;
const MOST_CHARACTERS: usize = 20;

const AT_SITE: &str = "#1f5fa8";
const INK: &str = "#1c1c1c";
const LINE: &str = "#6b7280";
const CROSSING: &str = "#c2410c";
const IDLE_OPACITY: f64 = 0.3;

/// What the colours mean.
pub(super) const KEY: &str = "Blue runs at the site, and white in the cloud. An orange edge crosses the link, and is \
    marked with what these sites send over it together. What is faint has no load at any of them.";

/// What all of a problem's drawings share.
pub(super) struct Canvas<'a> {
    problem: &'a Problem,
    layout: Layout,
    /// Each column's left edge and width.
    columns: Vec<(f64, f64)>,
}

fn shortened(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    if name.chars().count() <= MOST_CHARACTERS {
        name
    } else {
        name.chars().take(MOST_CHARACTERS - 1).chain(['…']).collect()
    }
}

fn width(label: &str) -> f64 {
    let characters: usize = label.chars().map(|character| if character.len_utf8() > 2 { 2 } else { 1 }).sum();
    characters as f64 * CHARACTER + 2.0 * PADDING
}

impl<'a> Canvas<'a> {
    /// A canvas, unless the graph is too large to draw.
    pub fn new(problem: &'a Problem) -> Option<Self> {
        let layout = Layout::new(problem.application())?;
        let mut widths: Vec<f64> = vec![0.0; layout.columns];
        for slot in &layout.slots {
            let own = slot.node.map_or(0.0, |node| width(&shortened(problem.application().name(node))));
            widths[slot.column] = widths[slot.column].max(own);
        }
        let mut left = MARGIN;
        let mut columns = Vec::new();
        for width in widths {
            columns.push((left, width));
            left += width + BETWEEN_COLUMNS;
        }
        Some(Self { problem, layout, columns })
    }

    /// The cut that some sites run, whose `flows` are those of all of them together.
    pub fn draw(&self, cut: &Cut, flows: &Flows) -> String {
        let application = self.problem.application();
        let crossings: Vec<(&Edge, f64)> = self.problem.crossings(cut).collect();
        let mut body = String::new();
        for (edge, route) in application.edges().iter().zip(&self.layout.routes) {
            let crossing = crossings.iter().find(|(other, _)| std::ptr::eq(*other, edge));
            body += &self.edge(
                route,
                flows.carried(edge) > 0.0,
                crossing.map(|(_, share)| flows.emitted(edge.from) * share),
            );
        }
        for slot in &self.layout.slots {
            let Some(node) = slot.node else { continue };
            let has_load = flows.emitted(node) > 0.0
                || application.edges().iter().any(|edge| edge.to == node && flows.carried(edge) > 0.0);
            body += &self.node(slot, node, application.is_at_site(node, cut), has_load);
        }
        let width = self.columns.last().map_or(0.0, |(left, width)| left + width) + MARGIN;
        let height = self.layout.rows * ROW;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" \
             style=\"min-width:{:.0}px\" font-family=\"Helvetica,Arial,sans-serif\" font-size=\"12\" text-anchor=\"middle\">{body}</svg>",
            // Past this, the text would shrink too far, so the drawing scrolls instead.
            0.7 * width
        )
    }

    fn node(&self, slot: &Slot, node: NodeId, is_at_site: bool, has_load: bool) -> String {
        let name = self.problem.application().name(node);
        let (left, width) = self.columns[slot.column];
        let middle = slot.row * ROW;
        let (fill, stroke, ink) = if is_at_site { (AT_SITE, AT_SITE, "#fff") } else { ("#fff", LINE, INK) };
        let radius = if node.operator().is_some() { 3.0 } else { NODE_HEIGHT / 2.0 };
        format!(
            "<g opacity=\"{}\"><title>{}</title>\
             <rect x=\"{left:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{NODE_HEIGHT}\" rx=\"{radius}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\
             <text x=\"{:.1}\" y=\"{middle:.1}\" dy=\".35em\" fill=\"{ink}\">{}</text></g>",
            opacity(has_load),
            encode_safe(name),
            middle - NODE_HEIGHT / 2.0,
            left + width / 2.0,
            encode_safe(&shortened(name))
        )
    }

    /// An edge along its route. `sent` is what it puts on the link, if it leaves the site.
    fn edge(&self, route: &[usize], has_load: bool, sent: Option<f64>) -> String {
        let place = |&slot: &usize| {
            let slot = &self.layout.slots[slot];
            let (left, width) = self.columns[slot.column];
            (left, left + width, slot.row * ROW)
        };
        let places: Vec<(f64, f64, f64)> = route.iter().map(place).collect();
        let mut path = String::new();
        for pair in places.windows(2) {
            let ((_, start, from), (end, _, to)) = (pair[0], pair[1]);
            let command = if path.is_empty() { 'M' } else { 'L' };
            let bend = (start + end - ARROW) / 2.0;
            path += &format!(
                "{command}{start:.1} {from:.1}C{bend:.1} {from:.1} {bend:.1} {to:.1} {:.1} {to:.1}",
                end - ARROW
            );
        }
        let sent = sent.filter(|_| has_load);
        let (colour, thickness) = if sent.is_some() { (CROSSING, 2.0) } else { (LINE, 1.0) };
        let (tip, _, level) = places[places.len() - 1];
        let label = sent.map_or(String::new(), |sent| {
            let text = if sent > 0.0 { show_rate(sent) } else { "sent once".into() };
            let ((_, start, from), (end, _, to)) = (places[0], places[1]);
            format!(
                "<text x=\"{:.1}\" y=\"{:.1}\" dy=\"-.5em\" font-size=\"10\" fill=\"{CROSSING}\" stroke=\"#fff\" stroke-width=\"3\" paint-order=\"stroke\">{text}</text>",
                (start + end) / 2.0,
                (from + to) / 2.0
            )
        });
        format!(
            "<g opacity=\"{}\"><path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{thickness}\"/>\
             <path d=\"M{tip:.1} {level:.1}l-{ARROW} -{}v{ARROW}z\" fill=\"{colour}\"/>{label}</g>",
            opacity(has_load),
            ARROW / 2.0
        )
    }
}

fn opacity(has_load: bool) -> f64 {
    if has_load { 1.0 } else { IDLE_OPACITY }
}
