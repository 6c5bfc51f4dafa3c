//! Finds a table's header: the delimiter or the worksheet, and the row.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;
use fogcut_words::{quoted, some_of, suggestion};

use super::rows::Rows;
use super::workbook::{self, Sheet, SheetRow};
use super::{Row, TableOptions, trimmed};
use crate::files::NOT_TEXT;
use crate::{Error, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const TITLE_ROWS: usize = 50;
/// The start of a text file is read in steps of this many bytes, until it has [`HEAD_LINES`].
const HEAD_STEP: u64 = 1 << 16;
const HEAD_LINES: usize = 8;
/// From this score up, a row may well be the header that is wanted.
const LIKELY: usize = 2;

/// The score of a row that can only be the header. No later row is looked at.
pub(crate) const CERTAIN: usize = usize::MAX;

/// Scores how much a row looks like the header.
pub(crate) type Likeness<'a> = &'a dyn Fn(&Row) -> usize;

/// A table that has been read as far as its header.
pub(super) struct Start {
    pub rows: Rows,
    pub header: Row,
    pub above: Vec<Row>,
    pub below: Row,
    pub warning: Option<String>,
}

/// The row that looks most like the header, under one delimiter or in one sheet.
#[derive(Default)]
struct Candidate {
    likeness: usize,
    /// With no known heading anywhere, the widest row is the one to show the user.
    width: usize,
    rows_above: usize,
    row_below: Row,
}

impl Candidate {
    fn best_of(mut rows: Rows, likeness: Likeness) -> Self {
        let mut best = Self::default();
        let mut row = Row::default();
        for rows_above in 0..TITLE_ROWS {
            if best.likeness == CERTAIN || !rows.next(&mut row).unwrap_or(false) {
                break;
            }
            let width = row.iter().filter(|cell| !trimmed(cell).is_empty()).count();
            let candidate = Self { likeness: likeness(&row), width, rows_above, row_below: Row::default() };
            if candidate.score() > best.score() {
                best = candidate;
            } else if rows_above == best.rows_above + 1 {
                best.row_below.clone_from(&row);
            }
        }
        best
    }

    fn score(&self) -> (usize, usize) {
        (self.likeness, self.width)
    }
}

/// The start of a text file that is open and decoded.
pub(super) fn in_text(
    path: &Path,
    mut bytes: impl Read + Send + Sync + 'static,
    options: TableOptions,
    likeness: Likeness,
) -> Result<Start, Error> {
    let head: Arc<[u8]> = read_head(&mut bytes).map_err(|cause| Error::new(path, cause))?.into();
    let candidates = DELIMITERS.map(|delimiter| {
        (delimiter, Candidate::best_of(Rows::of_text(Cursor::new(head.clone()), delimiter), likeness))
    });
    let (delimiter, best) =
        first_best(candidates, |(_, candidate)| candidate.score()).ok_or_else(|| empty(path))?;
    let mut start = read_to_header(path, Rows::of_text(Cursor::new(head).chain(bytes), delimiter), best)?;
    start.warning = options.sheet.map(|sheet| {
        format!("{}: the sheet {} had no effect: this is not a workbook", path.display(), quoted(sheet))
    });
    Ok(start)
}

pub(super) fn in_workbook(path: &Path, options: TableOptions, likeness: Likeness) -> Result<Start, Error> {
    let sheets = workbook::sheets(path, options.sheet)?;
    let candidates =
        sheets.iter().map(|sheet| (sheet, Candidate::best_of(Rows::of_sheet(sheet.clone()), likeness)));
    // A hidden sheet is often last year's, so it is read only if no sheet on show will do.
    let rank = |(sheet, candidate): &(&Arc<Sheet>, Candidate)| {
        let is_preferred = !sheet.is_hidden && candidate.likeness >= LIKELY;
        (is_preferred, candidate.likeness, !sheet.is_hidden, candidate.width)
    };
    let (sheet, best) = first_best(candidates, rank).ok_or_else(|| empty(path))?;
    let mut start = read_to_header(path, Rows::of_sheet(sheet.clone()), best)?;
    let others: Vec<&str> = sheets
        .iter()
        .filter(|other| !other.rows.is_empty() && !Arc::ptr_eq(other, sheet))
        .map(|other| other.name.as_str())
        .collect();
    start.warning = (!others.is_empty()).then(|| {
        format!(
            "{}: read the {}sheet {}, and not {}; choose one with {}",
            path.display(),
            if sheet.is_hidden { "hidden " } else { "" },
            quoted(&sheet.name),
            some_of(others),
            options.sheet_flag,
        )
    });
    Ok(start)
}

/// The start of a table that a program holds. Its first row is the header.
pub(super) fn in_memory(label: &Path, rows: impl Iterator<Item = StringRecord>) -> Result<Start, Error> {
    let rows = rows.zip(1..).map(|(cells, number)| SheetRow { number, cells, odd_cells: Vec::new() });
    let sheet = Sheet { name: String::new(), is_hidden: false, rows: rows.collect() };
    read_to_header(label, Rows::of_sheet(Arc::new(sheet)), Candidate::default())
}

/// The one of a workbook's sheets that the user asked for, in any letter case.
pub(super) fn named_sheet(wanted: &str, names: &[&str]) -> Result<usize, String> {
    let is_wanted = |name: &&str| name.trim().to_lowercase() == wanted.trim().to_lowercase();
    let found = names.iter().position(|&name| name == wanted).or_else(|| names.iter().position(is_wanted));
    found.ok_or_else(|| {
        let hint = suggestion(wanted, names.iter().copied());
        format!("there is no sheet {}; the sheets are {}{hint}", quoted(wanted), some_of(names))
    })
}

/// Of the items that rank highest, the first.
fn first_best<T, R: Ord>(items: impl IntoIterator<Item = T>, rank: impl Fn(&T) -> R) -> Option<T> {
    items.into_iter().min_by_key(|item| std::cmp::Reverse(rank(item)))
}

fn empty(path: &Path) -> Error {
    Error::new(path, "the table is empty")
}

fn read_to_header(path: &Path, mut rows: Rows, header: Candidate) -> Result<Start, Error> {
    let mut next = || {
        let mut row = Row::default();
        let found = rows.next(&mut row).map_err(|cause| rows.error(path, "", cause))?;
        if found { Ok(row) } else { Err(empty(path)) }
    };
    let above = (0..header.rows_above).map(|_| next()).collect::<Result<_, _>>()?;
    let below = header.row_below;
    let header = next()?;
    rows.mark_header();
    Ok(Start { rows, header, above, below, warning: None })
}

/// Enough of the start to hold the header whole. A trace's header can run to megabytes.
fn read_head(bytes: &mut impl Read) -> Result<Vec<u8>, String> {
    let mut head = Vec::new();
    let mut line_ends = 0;
    while line_ends < HEAD_LINES && (head.len() as u64) < limits::ROW_BYTES {
        let start = head.len();
        let count = bytes
            .take(HEAD_STEP)
            .read_to_end(&mut head)
            .map_err(|error| format!("cannot read the file: {error}"))?;
        if head[start..].contains(&0) {
            return Err(format!("{NOT_TEXT}, or as .xlsx"));
        }
        line_ends += memchr::memchr2_iter(b'\n', b'\r', &head[start..]).count();
        if count == 0 {
            break;
        }
    }
    Ok(head)
}
