//! The few shapes that charts are made of, as SVG.

use std::fmt::Write;
use std::sync::LazyLock;

use html_escape::encode_safe;
use ttf_parser::Face;

/// The width of a column in IEEEtran: 3.5 inches.
pub(crate) const COLUMN_WIDTH: f64 = 252.0;
/// The size of all text, which is that of a caption there.
pub(super) const TEXT_SIZE: f64 = 8.0;
pub(super) const LINE_HEIGHT: f64 = 10.0;
/// The blank edge around a chart.
pub(super) const MARGIN: f64 = 2.0;
pub(super) const INK: &str = "#1c1c1c";
/// On a screen, a chart is this much larger than in print.
const PIXELS_FOR_A_POINT: f64 = 2.0;

/// The font that PDF files carry. It is about as wide as the Helvetica that a browser is asked for.
pub(crate) static FONT: LazyLock<&[u8]> = LazyLock::new(dejavu::sans_condensed::regular);

pub(super) type Place = (f64, f64);

/// The width of some text at [`TEXT_SIZE`].
pub(crate) fn text_width(text: &str) -> f64 {
    static FACE: LazyLock<Face> =
        LazyLock::new(|| Face::parse(&FONT, 0).expect("the built-in font is sound"));
    let em = FACE.units_per_em();
    let advance = |c: char| FACE.glyph_index(c).and_then(|glyph| FACE.glyph_hor_advance(glyph)).unwrap_or(em);
    text.chars().map(|c| f64::from(advance(c))).sum::<f64>() * TEXT_SIZE / f64::from(em)
}

/// Some text on one line. If that is too wide, its middle gives way, since names often differ only at their ends.
pub(super) fn fitted(text: &str, width: f64) -> String {
    /// No more than this fit in a column.
    const MOST_CHARACTERS: usize = 120;
    let text: Vec<char> = text.replace(char::is_control, " ").chars().collect();
    let with = |kept: usize| -> String {
        if kept == text.len() {
            return text.iter().collect();
        }
        text[..kept.div_ceil(2)].iter().chain(&['…']).chain(&text[text.len() - kept / 2..]).collect()
    };
    (0..=text.len().min(MOST_CHARACTERS))
        .rev()
        .map(with)
        .find(|text| text_width(text) <= width)
        .unwrap_or_default()
}

/// Which part of a text is at its place.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    /// A line through some places. `dashes` is empty for a solid one.
    pub fn line(&mut self, places: &[Place], colour: &str, width: f64, dashes: &str) {
        let dashes =
            if dashes.is_empty() { String::new() } else { format!(" stroke-dasharray=\"{dashes}\"") };
        let points = listed(places);
        let _ = writeln!(
            self.0,
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>"#
        );
    }

    pub fn polygon(&mut self, places: &[Place], fill: &str, outline: &str) {
        let _ = writeln!(
            self.0,
            r#"<polygon points="{}" fill="{fill}" stroke="{outline}" stroke-width=".7"/>"#,
            listed(places)
        );
    }

    pub fn grid_line(&mut self, from: Place, to: Place) {
        self.line(&[from, to], "#ddd", 0.4, "");
    }

    /// Text whose middle is at the height of `place`.
    pub fn text(&mut self, text: &str, (x, y): Place, anchor: Anchor) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        // A browser has fonts of its own, which must take no more room than the layout gave.
        let fit = format!(r#"textLength="{:.1}" lengthAdjust="spacingAndGlyphs""#, text_width(text));
        let baseline = y + 0.35 * TEXT_SIZE;
        let _ = writeln!(
            self.0,
            r#"<text x="{x:.1}" y="{baseline:.1}" text-anchor="{anchor}" {fit}>{}</text>"#,
            encode_safe(text)
        );
    }

    /// Text that reads upward, with its centre at `place`.
    pub fn upright_text(&mut self, text: &str, (x, y): Place) {
        let _ = writeln!(self.0, r#"<g transform="rotate(-90 {x:.1} {y:.1})">"#);
        self.text(text, (x, y), Anchor::Middle);
        self.0 += "</g>\n";
    }

    pub fn finish(self, height: f64) -> String {
        let height = height.ceil();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {COLUMN_WIDTH} {height}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{TEXT_SIZE}\" fill=\"{INK}\" stroke-linejoin=\"round\">\n\
             <rect width=\"{COLUMN_WIDTH}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            PIXELS_FOR_A_POINT * COLUMN_WIDTH,
            PIXELS_FOR_A_POINT * height,
            self.0
        )
    }
}

fn listed(places: &[Place]) -> String {
    places.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
