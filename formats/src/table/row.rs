//! The cells of one row.

use std::ops::Range;

/// A row's cells, as places in a text. That text may hold many rows, so that none has to be copied.
#[derive(Clone, Default)]
pub(crate) struct Row {
    /// Every cell is followed by one byte that is no part of it.
    text: String,
    /// Where each cell starts, and where one more would.
    starts: Vec<u32>,
    /// Which of those cells are this row's.
    cells: Range<usize>,
}

impl Row {
    /// Stands before the first line of a text that has no quotes, so that every delimiter ends a cell.
    pub fn before_lines(mut text: String, delimiter: u8) -> Self {
        text.push('\n');
        let mut ends_cell = [0; 256];
        for byte in [delimiter, b'\n', b'\r'] {
            ends_cell[usize::from(byte)] = 1;
        }
        // Cells differ in length, so a branch at each byte would often be mispredicted. Instead every byte writes
        // the next start, and only the end of a cell moves on from it.
        let mut starts = vec![0];
        let mut found = [0; 256];
        for (chunk, offset) in text.as_bytes().chunks(found.len() - 1).zip((1..).step_by(found.len() - 1)) {
            let mut count = 0_u8;
            for (&byte, after) in chunk.iter().zip(offset..) {
                found[usize::from(count)] = after;
                count += ends_cell[usize::from(byte)];
            }
            starts.extend_from_slice(&found[..usize::from(count)]);
        }
        Self { text, starts, cells: 0..0 }
    }

    /// Moves to the next line of such a text, if there is one.
    #[inline]
    pub fn next_line(&mut self, delimiter: u8) -> bool {
        let first = self.cells.end;
        let ends_line = |&start: &u32| self.text.as_bytes()[start as usize - 1] != delimiter;
        let Some(last) = self.starts[first + 1..].iter().position(ends_line) else { return false };
        self.cells = first..first + last + 1;
        true
    }

    /// Becomes a copy of these cells.
    #[inline]
    pub fn fill<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>) {
        self.text.clear();
        self.starts.clear();
        self.starts.push(0);
        for cell in cells {
            self.text.push_str(cell);
            self.text.push(' ');
            self.starts.push(self.text.len() as u32);
        }
        self.cells = 0..self.starts.len() - 1;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    fn place(&self, column: usize) -> Option<Range<usize>> {
        let cell = (column < self.len()).then(|| self.cells.start + column)?;
        Some(self.starts[cell] as usize..self.starts[cell + 1] as usize - 1)
    }

    #[inline]
    pub fn get(&self, column: usize) -> Option<&str> {
        self.text.get(self.place(column)?)
    }

    #[inline]
    pub fn bytes(&self, column: usize) -> Option<&[u8]> {
        self.text.as_bytes().get(self.place(column)?)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|column| self.get(column))
    }
}
