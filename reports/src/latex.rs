//! A report's tables and figures as LaTeX floats that fit a two-column paper.
//!
//! Widths are estimated in the charts' font, which is wider than the Times of IEEEtran. A table takes one column if it
//! can, and else both. If that is still too little, its widest columns wrap.

use crate::Report;
use crate::chart::{COLUMN_WIDTH, text_width};
use crate::report::Block;
use crate::table::{Cell, Table};

/// The width of both columns, in points.
const PAGE_WIDTH: f64 = 516.0;
/// The room on each side of a cell.
const CELL_PADDING: f64 = 3.0;
/// A longer table goes on in another float, since one cannot break across pages.
const MOST_LINES: usize = 50;

fn character(c: char) -> String {
    match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After `\\`, a bracket or a star would be read as its argument.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '`' => "\\`{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        'µ' => "$\\mu$".into(),
        '±' => "$\\pm$".into(),
        '−' => "$-$".into(),
        '×' => "$\\times$".into(),
        '∞' => "$\\infty$".into(),
        '²' => "$^2$".into(),
        c if c.is_control() => " ".into(),
        c if c.is_ascii() || (('À'..='ÿ').contains(&c) && !"ÐÞðþ÷".contains(c)) => c.into(),
        // pdfLaTeX stops at a character that it has no font for.
        c => format!("(U+{:04X})", u32::from(c)),
    }
}

fn escaped(text: &str) -> String {
    text.chars().map(character).collect()
}

/// Text for a column that wraps at a width. A word that is wider may break after any character.
fn breakable(text: &str, widest: f64) -> String {
    let word = |word: &str| {
        let between = if width(word) > widest { "\\allowbreak{}" } else { "" };
        word.chars().map(character).collect::<Vec<_>>().join(between)
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn width(text: &str) -> f64 {
    let set = |c: char| if character(c).starts_with("(U+") { character(c) } else { c.into() };
    text_width(&text.chars().map(set).collect::<String>())
}

/// How wide each column is, and whether it wraps.
struct Layout {
    widths: Vec<f64>,
    /// Any column that is wider wraps at this width.
    widest: f64,
    is_wide: bool,
}

impl Layout {
    fn new(table: &Table) -> Self {
        let of_column = |(column, heading): (usize, &String)| {
            let cells = table.rows.iter().map(|row| row[column].text.as_str());
            cells.chain(heading.split(' ')).map(width).fold(0.0, f64::max)
        };
        let widths: Vec<f64> = table.header.iter().enumerate().map(of_column).collect();
        let total =
            |widest: f64| widths.iter().map(|width| width.min(widest) + 2.0 * CELL_PADDING).sum::<f64>();
        let widest = (1..=PAGE_WIDTH as u32).rev().map(f64::from).find(|&widest| total(widest) <= PAGE_WIDTH);
        Self { is_wide: total(f64::INFINITY) > COLUMN_WIDTH, widest: widest.unwrap_or(1.0), widths }
    }

    fn wraps(&self, column: usize) -> bool {
        self.widths[column] > self.widest
    }

    fn lines(&self, row: &[Cell]) -> usize {
        row.iter().map(|cell| (width(&cell.text) / self.widest).ceil() as usize).max().unwrap_or(1)
    }

    /// A heading, on as many lines as its column's width needs.
    fn heading(&self, column: usize, heading: &str, side: char) -> String {
        let mut lines: Vec<String> = Vec::new();
        for word in heading.split(' ') {
            match lines.last_mut().filter(|line| width(&format!("{line} {word}")) <= self.widths[column]) {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(word.into()),
            }
        }
        if lines.len() == 1 || self.wraps(column) {
            return self.cell(column, &heading.into());
        }
        let lines = Vec::from_iter(lines.iter().map(|line| escaped(line))).join("\\\\");
        format!("\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines}\\end{{tabular}}")
    }

    fn cell(&self, column: usize, cell: &Cell) -> String {
        let text = if self.wraps(column) { breakable(&cell.text, self.widest) } else { escaped(&cell.text) };
        let text = if cell.is_best { format!("\\textbf{{{text}}}") } else { text };
        if self.wraps(column) { format!("\\raggedright {text}") } else { text }
    }
}

fn floats(name: &str, table: &Table, caption: &str) -> String {
    let layout = Layout::new(table);
    let columns = 0..table.header.len();
    let side = |column: usize| if table.has_figures(column) { 'r' } else { 'l' };
    let format =
        |column| if layout.wraps(column) { format!("p{{{}pt}}", layout.widest) } else { side(column).into() };
    let formats: String = columns.clone().map(format).collect();
    // In a cell that is ragged right, `\\` would end a line of the cell and not the row.
    let end = if layout.wraps(columns.end - 1) { "\\tabularnewline" } else { "\\\\" };
    let line = |cells: Vec<String>| format!("{} {end}\n", cells.join(" & "));
    let header =
        line(columns.map(|column| layout.heading(column, &table.header[column], side(column))).collect());

    let mut parts = vec![(0, String::new())];
    for (index, row) in table.rows.iter().enumerate() {
        if parts.last().is_some_and(|(lines, _)| *lines > 0 && lines + layout.lines(row) > MOST_LINES) {
            parts.push((0, String::new()));
        }
        if let Some((lines, body)) = parts.last_mut() {
            if *lines > 0 && table.starts_a_group(index) {
                *lines += 1;
                *body += "\\midrule\n";
            }
            *lines += layout.lines(row);
            *body += &line(row.iter().enumerate().map(|(column, cell)| layout.cell(column, cell)).collect());
        }
    }
    let kind = if layout.is_wide { "table*" } else { "table" };
    let float = |(index, (_, body)): (usize, &(usize, String))| {
        let caption = match index {
            0 => format!("\\caption{{{}}}\\label{{tab:{name}}}", escaped(caption)),
            _ => format!("\\caption{{Table~\\ref{{tab:{name}}}, continued}}"),
        };
        format!(
            "\n\\begin{{{kind}}}\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{{CELL_PADDING}pt}}\n{caption}\n\
             \\begin{{tabular}}{{{formats}}}\n\\toprule\n{header}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n\\end{{{kind}}}\n"
        )
    };
    parts.iter().enumerate().map(float).collect()
}

impl Report {
    fn float_caption(&self, caption: &str) -> String {
        format!("{caption}{}", self.setting)
    }

    pub(crate) fn latex_tables(&self) -> String {
        // The paragraphs define what the tables hold, so an author gets them as comments.
        let table = |block: &Block| match block {
            Block::Table { name, table, caption } => Some(floats(name, table, &self.float_caption(caption))),
            Block::Text(text) => Some(format!("% {}\n", escaped(text))),
            Block::Heading(_) | Block::Figure { .. } => None,
        };
        format!(
            "% Needs \\usepackage{{booktabs}}.\n{}",
            self.blocks.iter().filter_map(table).collect::<String>()
        )
    }

    pub(crate) fn latex_figures(&self) -> String {
        let figure = |block: &Block| {
            let Block::Figure { name, caption, is_a_chart: true, .. } = block else { return None };
            Some(format!(
                "\n\\begin{{figure}}\n\\centering\n\\includegraphics[width=\\columnwidth]{{{name}}}\n\
                 \\caption{{{}}}\\label{{fig:{name}}}\n\\end{{figure}}\n",
                escaped(&self.float_caption(caption))
            ))
        };
        let needs = "% Needs \\usepackage{graphicx}, and this folder in \\graphicspath.\n\
            \\ifdefined\\pdfsuppresswarningpagegroup\\pdfsuppresswarningpagegroup=1\\fi";
        format!("{needs}\n{}", self.blocks.iter().filter_map(figure).collect::<String>())
    }
}
