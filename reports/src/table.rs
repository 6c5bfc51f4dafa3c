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
    /// Figures that read the same are tied, unless they are shares of such different wholes.
    const ROUNDING: f64 = 0.01;
    for column in 0..rows.first().map_or(0, Vec::len) {
        let scored = || rows.iter().filter_map(|row| Some((row[column].score?, &row[column].text)));
        let Some((least, text)) = scored().min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let is_tied = |score: f64, own: &String| {
            score == least || (own == text && score - least <= ROUNDING * least.abs())
        };
        if scored().all(|(score, own)| is_tied(score, own)) {
            continue;
        }
        let is_best =
            |row: &Vec<Cell>| row[column].score.is_some_and(|score| is_tied(score, &row[column].text));
        let marks: Vec<bool> = rows.iter().map(is_best).collect();
        rows.iter_mut().zip(marks).for_each(|(row, is_best)| row[column].is_best = is_best);
    }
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

    /// A table in which no cell is best.
    pub fn of_texts(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self::new(header, rows.into_iter().map(|row| row.into_iter().map(Cell::from).collect()).collect())
    }

    /// Its text, header first.
    pub fn texts(&self) -> Vec<Vec<String>> {
        let texts = |row: &Vec<Cell>| row.iter().map(|cell| cell.text.clone()).collect();
        std::iter::once(self.header.clone()).chain(self.rows.iter().map(texts)).collect()
    }

    /// Whether a column holds figures, which line up on the right. Words such as "none" may stand among them.
    pub fn has_figures(&self, column: usize) -> bool {
        let texts = || self.rows.iter().map(|row| row[column].text.as_str());
        let is_a_figure = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit() || "∞-<(".contains(c));
        let is_a_blank = |text: &&str| ["", "none", "not given", "not run"].contains(text);
        2 * texts().filter(is_a_figure).count() > texts().filter(|text| !is_a_blank(text)).count()
    }

    /// Whether a row is the first of a further group: a run of rows with the same first cell.
    pub fn starts_a_group(&self, row: usize) -> bool {
        let is_alike = |pair: &[Vec<Cell>]| pair[0][0].text == pair[1][0].text;
        self.header[0] == "Group" && row > 0 && !is_alike(&self.rows[row - 1..=row])
    }
}
