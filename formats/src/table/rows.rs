//! The rows of a delimited file or a worksheet.

use std::fmt::Display;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;
use fogcut_words::quoted;

use super::quotes::{END_LINE, END_MARK, NEVER_CLOSED};
use super::workbook::{OddCells, Sheet};
use super::{Row, trimmed};
use crate::files::{self, NOT_TEXT};
use crate::{Error, limits};

const BUFFER_BYTES: usize = 1 << 16;

/// Fails once a row has run on past the limit, so that a file with no line ends is not read whole.
struct RowLimit {
    bytes: Box<dyn Read + Send + Sync>,
    left: u64,
}

impl Read for RowLimit {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let too_long = || {
            let limit = limits::ROW_BYTES >> 20;
            io::Error::other(format!(
                "the row is longer than the limit of {limit} MiB; is a quote left open?"
            ))
        };
        self.left = self.left.checked_sub(count as u64).ok_or_else(too_long)?;
        Ok(count)
    }
}

enum Source {
    Text {
        reader: Box<csv::Reader<RowLimit>>,
        record: StringRecord,
        delimiter: u8,
    },
    /// A piece of text with no quotes, which the [`Row`] holds whole.
    Lines {
        delimiter: u8,
    },
    Sheet(Arc<Sheet>),
}

pub(super) struct Rows {
    source: Source,
    /// The rows taken so far.
    taken: usize,
    /// How many rows it takes to pass the header.
    header: usize,
    /// The byte at which the search for the current row began.
    start: u64,
    /// The cells in the header.
    width: usize,
}

impl Rows {
    fn new(source: Source) -> Self {
        Self { source, taken: 0, header: 0, start: 0, width: 0 }
    }

    pub fn of_text(bytes: impl Read + Send + Sync + 'static, delimiter: u8) -> Self {
        let limited = RowLimit { bytes: Box::new(bytes.chain(END_LINE.as_bytes())), left: limits::ROW_BYTES };
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter).buffer_capacity(BUFFER_BYTES);
        Self::new(Source::Text {
            reader: Box::new(builder.from_reader(limited)),
            record: StringRecord::new(),
            delimiter,
        })
    }

    /// The rows of a piece of text, and the row to read them into.
    pub fn of_piece(piece: String, delimiter: u8) -> (Self, Row) {
        if memchr::memchr(b'"', piece.as_bytes()).is_some() || piece.contains(END_MARK) {
            return (Self::of_text(io::Cursor::new(piece), delimiter), Row::default());
        }
        (Self::new(Source::Lines { delimiter }), Row::before_lines(piece, delimiter))
    }

    pub fn of_sheet(sheet: Arc<Sheet>) -> Self {
        Self::new(Source::Sheet(sheet))
    }

    /// Notes that the current row is the header, for [`restart`](Self::restart).
    pub fn mark_header(&mut self) {
        self.header = self.taken;
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn set_width(&mut self, width: usize) {
        self.width = width;
    }

    /// The same rows from just after the header, if the file can be read twice.
    pub fn restart(&self, path: &Path) -> Option<Self> {
        let mut rows = match &self.source {
            Source::Text { delimiter, .. } => Self::of_text(reopen(path)?, *delimiter),
            Source::Lines { .. } => return None,
            Source::Sheet(sheet) => Self::of_sheet(sheet.clone()),
        };
        while rows.taken < self.header && rows.next(&mut Row::default()).ok()? {}
        Some(rows)
    }

    /// The bytes that follow the current row, if the file can be read twice.
    pub fn rest_of_text(&self, path: &Path) -> Option<impl Read + Send + use<>> {
        let Source::Text { reader, .. } = &self.source else { return None };
        let mut bytes = reopen(path)?;
        io::copy(&mut bytes.by_ref().take(reader.position().byte()), &mut io::sink()).ok()?;
        Some(bytes)
    }

    /// What separates the cells, unless this is a worksheet.
    #[inline]
    pub fn delimiter(&self) -> Option<u8> {
        match self.source {
            Source::Text { delimiter, .. } | Source::Lines { delimiter } => Some(delimiter),
            Source::Sheet(_) => None,
        }
    }

    /// The same, if this is a piece of text with no quotes.
    pub fn plain_delimiter(&self) -> Option<u8> {
        match self.source {
            Source::Lines { delimiter } => Some(delimiter),
            Source::Text { .. } | Source::Sheet(_) => None,
        }
    }

    fn sheet(&self) -> Option<&Sheet> {
        match &self.source {
            Source::Text { .. } | Source::Lines { .. } => None,
            Source::Sheet(sheet) => Some(sheet),
        }
    }

    pub fn sheet_name(&self) -> Option<&str> {
        self.sheet().map(|sheet| sheet.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The cells of a worksheet's current row that do not simply hold what they show.
    pub fn odd_cells(&self) -> &[OddCells] {
        let row = self.sheet().and_then(|sheet| sheet.rows.get(self.taken.checked_sub(1)?));
        row.map_or(&[], |row| &row.odd_cells)
    }

    /// Whether a cell of the current row runs over several lines.
    #[inline]
    pub fn has_line_break(&self) -> bool {
        let Source::Text { record, .. } = &self.source else { return false };
        memchr::memchr2(b'\n', b'\r', record.as_slice().as_bytes()).is_some()
    }

    /// Whether the current row is one line of text, with no more cells than the header.
    #[inline(always)]
    pub fn is_plain(&self, row: &Row) -> bool {
        self.delimiter().is_some() && row.len() <= self.width && !self.has_line_break()
    }

    /// Reads the next row that is not empty.
    #[inline(always)]
    pub fn next(&mut self, row: &mut Row) -> Result<bool, String> {
        loop {
            let found = match self.source {
                Source::Lines { delimiter } => row.next_line(delimiter),
                Source::Text { .. } | Source::Sheet(_) => self.copy_next(row)?,
            };
            self.taken += usize::from(found);
            let starts_with_text =
                row.bytes(0).and_then(<[u8]>::first).is_some_and(u8::is_ascii_alphanumeric);
            if !found || starts_with_text || !is_blank(row) {
                return Ok(found);
            }
        }
    }

    fn copy_next(&mut self, row: &mut Row) -> Result<bool, String> {
        let cells = match &mut self.source {
            Source::Text { reader, record, .. } => {
                self.start = reader.position().byte();
                read_row(reader, record)?.then_some(&*record)
            }
            Source::Sheet(sheet) => sheet.rows.get(self.taken).map(|found| &found.cells),
            Source::Lines { .. } => None,
        };
        Ok(cells.map(|cells| row.fill(cells)).is_some())
    }

    /// An error in the current row. `column` is the rest of the place, or empty.
    pub fn error(&self, path: &Path, column: &str, cause: impl Display) -> Error {
        if self.sheet().is_some_and(|sheet| sheet.name.is_empty()) {
            return self.error_in_memory(path, column, cause);
        }
        let line = self.line(path);
        let sheet = self.sheet_name().map_or_else(String::new, |name| format!("sheet {}, ", quoted(name)));
        Error::new(path, format!("{sheet}row {line}{column}: {cause}")).on_line(line)
    }

    /// A program counts its rows from 0, and its header is not one of them.
    fn error_in_memory(&self, label: &Path, column: &str, cause: impl Display) -> Error {
        let row = self.taken.checked_sub(self.header + 1).map_or("header".into(), |row| format!("row {row}"));
        Error::new(label, format!("{row}{column}: {cause}"))
    }

    /// The current row's number as an editor shows it. The parser's own count misses some line endings.
    fn line(&self, path: &Path) -> usize {
        if let Some(sheet) = self.sheet() {
            return sheet.rows.get(self.taken.saturating_sub(1)).map_or(1, |row| row.number);
        }
        let Some(bytes) = reopen(path) else { return self.taken };
        let mut line = 1;
        let mut before = 0;
        for (offset, byte) in (0..).zip(BufReader::new(bytes).bytes().map_while(Result::ok)) {
            if offset >= self.start && byte != b'\r' && byte != b'\n' {
                break;
            }
            line += usize::from(byte == b'\r' || (byte == b'\n' && before != b'\r'));
            before = byte;
        }
        line
    }
}

fn is_blank(row: &Row) -> bool {
    row.iter().all(|cell| trimmed(cell).is_empty())
}

#[inline]
fn read_row(reader: &mut csv::Reader<RowLimit>, row: &mut StringRecord) -> Result<bool, String> {
    reader.get_mut().left = limits::ROW_BYTES;
    let found = reader.read_record(row).map_err(|error| {
        let is_not_text = matches!(error.kind(), csv::ErrorKind::Utf8 { .. });
        if is_not_text { NOT_TEXT.to_owned() } else { error.to_string() }
    })?;
    if !row.as_slice().ends_with(END_MARK) {
        return Ok(found);
    }
    if row.as_slice() != END_MARK {
        return Err(NEVER_CLOSED.to_owned());
    }
    let is_last = reader.read_record(row).is_ok_and(|found| !found);
    if is_last { Ok(false) } else { Err(NOT_TEXT.to_owned()) }
}

fn reopen(path: &Path) -> Option<impl Read + use<>> {
    path.is_file().then(|| files::open(path, u64::MAX).ok().map(files::decoded))?
}
