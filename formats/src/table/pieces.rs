//! Reads a large text table on several threads, in pieces that end at line ends.
//!
//! A piece does not know what came before it. So any doubt, such as a line end that may be inside quotes, gives
//! up the attempt. The caller then reads row by row, which also finds the first fault and its exact place.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use rayon::prelude::*;

use super::Table;
use super::marks::Marks;
use super::rows::Rows;
use crate::Error;

/// A piece of this size, and what is read from it, stay in the processor's cache.
const PIECE_BYTES: u64 = 64 << 10;
const USUAL_LINE_BYTES: usize = 1 << 10;
/// Below this size, starting threads costs more than it saves.
const WORTH_SPLITTING: u64 = 1 << 20;
/// Threads wait for each other after each batch, so a batch has several pieces for each.
const PIECES_FOR_A_THREAD: usize = 8;

impl Table {
    /// Whether the file is large, and can be read a second time.
    pub fn is_worth_splitting(&self) -> bool {
        let is_large = self.path.metadata().is_ok_and(|file| file.is_file() && file.len() >= WORTH_SPLITTING);
        is_large && self.rows.delimiter().is_some()
    }

    /// Calls `read` on each piece of the rows that are left, and `gather` on the results in order. The table itself
    /// does not move. Returns `None` if any of it failed.
    pub fn read_in_pieces<T: Send>(
        &self,
        read: impl Fn(&mut Self) -> Result<T, Error> + Sync,
        mut gather: impl FnMut(T) -> Option<()> + Send,
    ) -> Option<()> {
        let delimiter = self.rows.delimiter()?;
        let mut bytes = BufReader::new(self.rows.rest_of_text(&self.path)?);
        let read_piece = |piece: Vec<u8>| {
            let mut table = self.of_piece(String::from_utf8(piece).ok()?, delimiter);
            let result = read(&mut table).ok()?;
            Some((result, table.marks))
        };
        let mut marks = self.marks.clone();
        let mut pieces = next_batch(&mut bytes).ok()?;
        let mut results: Vec<(T, Marks)> = Vec::new();
        while !(pieces.is_empty() && results.is_empty()) {
            // One thread gathers the last batch and fetches the next, and then helps with this one.
            let gather_and_fetch = || {
                for (result, own_marks) in results {
                    marks.merge(own_marks)?;
                    gather(result)?;
                }
                next_batch(&mut bytes).ok()
            };
            let read_batch = || pieces.into_par_iter().with_max_len(1).map(read_piece).collect::<Option<_>>();
            let (fetched, read) = rayon::join(gather_and_fetch, read_batch);
            pieces = fetched?;
            results = read?;
        }
        Some(())
    }

    /// A table with the same header and columns. It has no path, so that it never reads the file again.
    fn of_piece(&self, piece: String, delimiter: u8) -> Self {
        let (mut rows, row) = Rows::of_piece(piece, delimiter);
        rows.set_width(self.rows.width());
        Self {
            row,
            header: self.header.clone(),
            used: self.used.clone(),
            numeric: self.numeric.clone(),
            marks: self.marks.clone(),
            ..Self::new(Path::new(""), rows, None)
        }
    }
}

fn next_batch(bytes: &mut impl BufRead) -> io::Result<Vec<Vec<u8>>> {
    let pieces = std::iter::from_fn(|| next_piece(bytes).transpose());
    pieces.take(PIECES_FOR_A_THREAD * rayon::current_num_threads()).collect()
}

fn next_piece(bytes: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut piece = Vec::with_capacity(PIECE_BYTES as usize + USUAL_LINE_BYTES);
    bytes.take(PIECE_BYTES).read_to_end(&mut piece)?;
    let rest_of_line = bytes.take(PIECE_BYTES).read_until(b'\n', &mut piece)?;
    if rest_of_line as u64 == PIECE_BYTES {
        return Err(io::Error::other("the line is too long to split at"));
    }
    Ok(Some(piece).filter(|piece| !piece.is_empty()))
}
