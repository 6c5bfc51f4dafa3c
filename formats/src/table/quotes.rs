//! Finds quotes that were opened by mistake. To a CSV parser, all that follows one is a single cell.

use super::{Row, looks_like_number, trimmed};

/// A line that is put after a file's last. It comes back as a row of its own unless a quote is still open.
/// Unicode reserves U+FFFF for such uses, so no text holds it.
pub(super) const END_LINE: &str = "\n\u{ffff}";
pub(super) const END_MARK: &str = "\u{ffff}";

pub(super) const NEVER_CLOSED: &str =
    "a quote (\") opens in this row and is never closed, which hides every row after it; close or remove it";
pub(super) const HIDES_ROWS: &str = "a quote (\") opens in this cell and closes in a later row, which hides \
    the rows between; close or remove it";

/// The column of a cell that holds the start of other rows, as happens between two stray quotes.
///
/// A note may well run over several lines. It is taken for rows only if, were it not in quotes, every cell
/// that it gave to a `numeric` column would be a number.
pub(super) fn cell_that_hides_rows(row: &Row, delimiter: u8, numeric: &[usize]) -> Option<usize> {
    row.iter().enumerate().position(|(column, cell)| hides_rows(cell, column, char::from(delimiter), numeric))
}

fn hides_rows(cell: &str, column: usize, delimiter: char, numeric: &[usize]) -> bool {
    let Some((own_line, rest)) = cell.split_once(['\n', '\r']) else { return false };
    let next_line = rest.split(['\n', '\r']).find(|line| !line.is_empty()).unwrap_or("");
    let own_cells = (column..).zip(own_line.split(delimiter));
    let next_cells = (0..).zip(next_line.split(delimiter));
    let figures: Vec<&str> = own_cells
        .chain(next_cells)
        .filter(|(column, _)| numeric.binary_search(column).is_ok())
        .map(|(_, cell)| trimmed(cell))
        .filter(|cell| !cell.is_empty())
        .collect();
    let has_cells = cell.contains(delimiter);
    has_cells && !figures.is_empty() && figures.into_iter().all(looks_like_number)
}
