//! A chart as PDF, one column wide, with its font embedded as publishers ask.

use std::io;

use svg2pdf::usvg::{Options, Tree};
use svg2pdf::{ConversionOptions, PageOptions};

use crate::chart::{COLUMN_WIDTH, FONT};

const POINTS_IN_AN_INCH: f32 = 72.0;

pub(crate) fn of_chart(svg: &str) -> io::Result<Vec<u8>> {
    // With no font but the built-in one, every machine gives the same file.
    let mut options = Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(FONT.to_vec());
    let family = fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name.clone()).next();
    fonts.set_sans_serif_family(family.unwrap_or_default());
    let tree = Tree::from_str(svg, &options).map_err(io::Error::other)?;
    let page = PageOptions { dpi: POINTS_IN_AN_INCH * tree.size().width() / COLUMN_WIDTH as f32 };
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), page)
        .map_err(|error| io::Error::other(error.to_string()))
}
