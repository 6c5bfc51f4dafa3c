//! A piece of a table whose lines all have the header's cells, so that it can be read a column at a time.
//!
//! A loop over one column meets cells of one kind, and runs several times as fast as a loop over rows.

use super::{Table, as_name, trimmed};

/// Where a piece's lines are among its cells.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub lines: usize,
    /// The cells from one line's first to the next's. The gap inside `\r\n` counts as one.
    stride: usize,
}

impl Table {
    /// The grid of a piece, if it has no quotes, and no line that is blank, short or long.
    pub fn grid(&self) -> Option<Grid> {
        let (lines, stride) = self.row.even_lines(self.rows.width(), self.rows.plain_delimiter()?)?;
        Some(Grid { lines, stride })
    }

    /// Makes that line the current row. [`rewind`](Self::rewind) undoes it.
    pub fn go_to(&mut self, grid: Grid, line: usize) {
        let first = line * grid.stride;
        self.row.show(first..first + self.rows.width());
    }

    /// Stands before a piece's first line again.
    pub fn rewind(&mut self) {
        self.row.show(0..0);
    }

    /// [`name`](Self::name) for each line.
    pub fn names(&self, grid: Grid, column: usize) -> impl Iterator<Item = &str> {
        self.row.every(column, grid.stride).take(grid.lines).map(|cell| as_name(trimmed(cell)))
    }

    /// [`whole_number`](Self::whole_number) for each line, as far as the first that has none.
    pub fn whole_numbers(&self, grid: Grid, column: usize) -> impl Iterator<Item = f64> {
        self.row.whole_numbers(column, grid.stride).take(grid.lines)
    }
}
