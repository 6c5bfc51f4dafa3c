//! A report's content, and the files that it becomes.

use std::io;
use std::path::Path;

use fogcut_formats::files::{create_folder, write_atomically, write_csv};

use crate::Chart;

pub(crate) enum Block {
    Heading(String),
    Text(String),
    /// The first row is the header.
    Table {
        name: String,
        rows: Vec<Vec<String>>,
        caption: String,
    },
    Figure {
        name: String,
        svg: String,
        caption: String,
    },
}

/// Headings, paragraphs, tables and charts. All text is plain, and is escaped for each format.
pub struct Report {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

impl Report {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    /// Adds a table. `name` is for its CSV file.
    pub fn table(
        &mut self,
        name: &str,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
        caption: impl Into<String>,
    ) {
        let rows =
            std::iter::once(header.iter().map(|&heading| heading.into()).collect()).chain(rows).collect();
        self.blocks.push(Block::Table { name: self.file_stem(name), rows, caption: caption.into() });
    }

    /// Adds a chart. `name` is for its SVG file.
    pub fn chart(&mut self, name: &str, chart: Chart, caption: impl Into<String>) {
        self.figure(name, chart.svg(), caption);
    }

    /// Adds a drawing, in which any text is escaped already.
    pub(crate) fn figure(&mut self, name: &str, svg: String, caption: impl Into<String>) {
        self.blocks.push(Block::Figure { name: self.file_stem(name), svg, caption: caption.into() });
    }

    /// A name that is safe in a path and a link, and not yet taken.
    fn file_stem(&self, name: &str) -> String {
        let stem: String = name
            .chars()
            .take(80)
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        let is_taken = |block: &Block| matches!(block, Block::Table { name, .. } | Block::Figure { name, .. } if *name == stem);
        if self.blocks.iter().any(is_taken) { format!("{stem}-{}", self.blocks.len()) } else { stem }
    }

    /// Writes `report.html`, `report.md` and `tables.tex`, a CSV file for each table, and an SVG file for each chart.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        create_folder(folder)?;
        let file = |name: &str, text: &str| {
            write_atomically(folder.join(name), |out| out.write_all(text.as_bytes()))
        };
        for block in &self.blocks {
            match block {
                Block::Table { name, rows, .. } => {
                    write_atomically(folder.join(format!("{name}.csv")), |out| write_csv(out, rows))?
                }
                Block::Figure { name, svg, .. } => file(&format!("{name}.svg"), svg)?,
                Block::Heading(_) | Block::Text(_) => {}
            }
        }
        file("report.md", &self.markdown())?;
        file("tables.tex", &self.latex())?;
        file("report.html", &self.html())
    }
}
