//! The cells of one row.

use std::ops::Range;

use super::bytes;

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
        let starts = bytes::cell_starts(text.as_bytes(), delimiter);
        text.extend([' '; bytes::WINDOW]);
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

    /// How many lines such a text has, and how many cells apart they start, if all have `width` cells and end alike.
    pub fn even_lines(&self, width: usize, delimiter: u8) -> Option<(usize, usize)> {
        let bytes = &self.text.as_bytes()[..*self.starts.last()? as usize];
        let line_end: &[u8] = if memchr::memchr(b'\r', bytes).is_some() { b"\r\n" } else { b"\n" };
        let stride = width.checked_sub(1)? + line_end.len();
        let lines = (self.starts.len() - 1) / stride;
        let ends_rightly = |starts: &[u32]| {
            let end = starts[width - 1] as usize - 1;
            bytes[end] == line_end[0] && bytes.get(end + line_end.len() - 1) == Some(&b'\n')
        };
        // With every line end where it should be, the count shows that all other cells end in the delimiter.
        let is_even = self.starts[1..].chunks_exact(stride).all(ends_rightly)
            && memchr::memchr_iter(delimiter, bytes).count() == lines * (width - 1)
            && self.starts[lines * stride] as usize + 1 >= bytes.len();
        is_even.then_some((lines, stride))
    }

    /// Moves to those cells of such a text.
    pub fn show(&mut self, cells: Range<usize>) {
        self.cells = cells;
    }

    /// The places of one cell in every `stride` of such a text, from the `first`.
    #[inline(always)]
    fn places(&self, first: usize, stride: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = self.starts[first..].chunks(stride).map_while(<[u32]>::first_chunk);
        starts.map(|&[start, next]| start as usize..next as usize - 1)
    }

    /// Those cells.
    #[inline(always)]
    pub fn every(&self, first: usize, stride: usize) -> impl Iterator<Item = &str> {
        self.places(first, stride).map(|place| &self.text[place])
    }

    /// Their values, as far as the first that is not just digits.
    #[inline(always)]
    pub fn whole_numbers(&self, first: usize, stride: usize) -> impl Iterator<Item = f64> {
        let text = self.text.as_bytes();
        let value =
            |place: Range<usize>| bytes::whole_number(text[place.start..].first_chunk()?, place.len());
        self.places(first, stride).map_while(value)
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
