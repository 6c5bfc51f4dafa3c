//! A report's content, and the files that it becomes.

use std::io;
use std::path::Path;

use fogcut_formats::files::{create_folder, write_atomically, write_csv};

use crate::table::Table;
use crate::{Chart, pdf};

pub(crate) enum Block {
    Heading(String),
    Text(String),
    Table { name: String, table: Table, caption: String },
    Figure { name: String, svg: String, caption: String, is_a_chart: bool },
}

/// Headings, paragraphs, tables and charts. All text is plain, and is escaped for each format.
pub struct Report {
    pub(crate) title: String,
    /// What ends each LaTeX caption, since a float is read apart from the report's paragraphs.
    pub(crate) setting: String,
    pub(crate) blocks: Vec<Block>,
}

impl Report {
    /// An empty report.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), setting: String::new(), blocks: Vec::new() }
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
        self.marked_table(name, Table::of_texts(header, rows), caption);
    }

    pub(crate) fn marked_table(&mut self, name: &str, table: Table, caption: impl Into<String>) {
        self.blocks.push(Block::Table { name: self.file_stem(name), table, caption: caption.into() });
    }

    /// Adds a chart, unless it has nothing to show. `name` is for its SVG and PDF files.
    pub fn chart(&mut self, name: &str, chart: Chart, caption: impl Into<String>) {
        if chart.is_empty() {
            return;
        }
        let drawn = chart.draw();
        let mut caption = caption.into();
        caption.extend(drawn.remark.map(|remark| format!(" {remark}")));
        self.blocks.push(Block::Figure {
            name: self.file_stem(name),
            svg: drawn.svg,
            caption,
            is_a_chart: true,
        });
    }

    /// Adds a drawing, in which any text is escaped already.
    pub(crate) fn figure(&mut self, name: &str, svg: String, caption: impl Into<String>) {
        self.blocks.push(Block::Figure {
            name: self.file_stem(name),
            svg,
            caption: caption.into(),
            is_a_chart: false,
        });
    }

    /// A name that is safe in a path and a link, and not yet taken.
    fn file_stem(&self, name: &str) -> String {
        let stem: String = name
            .chars()
            .take(80)
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
            .collect();
        let has_the_name = |block: &Block, stem: &str| matches!(block, Block::Table { name, .. } | Block::Figure { name, .. } if name == stem);
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut names = std::iter::once(stem.clone()).chain(numbered);
        names.find(|stem| !self.blocks.iter().any(|block| has_the_name(block, stem))).unwrap_or_default()
    }

    /// Writes `report.html`, `report.md`, `tables.tex` and `figures.tex`, a CSV file for each table, and each chart as SVG
    /// and PDF.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        create_folder(folder)?;
        let file = |name: &str, text: &str| {
            write_atomically(folder.join(name), |out| out.write_all(text.as_bytes()))
        };
        for block in &self.blocks {
            match block {
                Block::Table { name, table, .. } => {
                    let rows = table.stored.clone().unwrap_or_else(|| table.texts());
                    write_atomically(folder.join(format!("{name}.csv")), |out| write_csv(out, rows))?;
                }
                Block::Figure { name, svg, is_a_chart, .. } => {
                    file(&format!("{name}.svg"), svg)?;
                    if *is_a_chart {
                        write_atomically(folder.join(format!("{name}.pdf")), |out| {
                            out.write_all(&pdf::of_chart(svg)?)
                        })?;
                    }
                }
                Block::Heading(_) | Block::Text(_) => {}
            }
        }
        file("report.md", &self.markdown())?;
        file("tables.tex", &self.latex_tables())?;
        file("figures.tex", &self.latex_figures())?;
        file("report.html", &self.html())
    }
}
