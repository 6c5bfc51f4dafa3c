//! A table's cells, and which of them are best.

/// Some text, and how good the figure in it is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Less is better. A cell with none is never best.
    score: Option<f64>,
    pub is_best: bool,
}

impl Cell {
    pub fn scored(text: impl Into<String>, score: f64) -> Self {
        Self { score: Some(score), ..text.into().into() }
    }

    pub fn best_if(text: impl Into<String>, is_best: bool) -> Self {
        Self { is_best, ..text.into().into() }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Marks the best cells of each column. Where all are as good, none stands out.
pub(crate) fn mark_best(rows: &mut [Vec<Cell>]) {
    for column in 0..rows.first().map_or(0, Vec::len) {
        let scores = || rows.iter().filter_map(|row| row[column].score);
        let least = scores().fold(f64::INFINITY, f64::min);
        if scores().all(|score| score == least) {
            continue;
        }
        rows.iter_mut().for_each(|row| row[column].is_best = row[column].score == Some(least));
    }
}

/// A score in which figures that look equal at three digits are equal.
pub(crate) fn as_shown(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

pub(crate) struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// What its CSV file has, header first, where that differs from what is shown.
    pub stored: Option<Vec<Vec<String>>>,
}

impl Table {
    pub fn new(header: &[impl AsRef<str>], rows: Vec<Vec<Cell>>) -> Self {
        Self { header: header.iter().map(|heading| heading.as_ref().into()).collect(), rows, stored: None }
    }

    /// Its text, header first.
    pub fn texts(&self) -> Vec<Vec<String>> {
        let texts = |row: &Vec<Cell>| row.iter().map(|cell| cell.text.clone()).collect();
        std::iter::once(self.header.clone()).chain(self.rows.iter().map(texts)).collect()
    }

    /// Whether a column holds figures, which line up on the right.
    pub fn has_figures(&self, column: usize) -> bool {
        let is_a_figure = |row: &&Vec<Cell>| {
            row[column].text.starts_with(|c: char| c.is_ascii_digit() || "∞-<".contains(c))
        };
        2 * self.rows.iter().filter(is_a_figure).count() > self.rows.len()
    }
}
