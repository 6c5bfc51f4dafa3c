//! The sheets of an `.xlsx` workbook, as rows of text.

use std::fs::File;
use std::io::BufReader;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use csv::StringRecord;

use super::header::named_sheet;
use crate::{Error, files, limits};

/// What stands for a formula with no stored value, so that its row is not taken for empty.
const UNSTORED: &str = "=";

pub(super) struct Sheet {
    /// It is empty for a table that a program holds, which is in no workbook.
    pub name: String,
    pub is_hidden: bool,
    /// Those that are not empty.
    pub rows: Vec<SheetRow>,
}

pub(super) struct SheetRow {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    pub cells: StringRecord,
    pub odd_cells: Vec<OddCells>,
}

/// Cells that do not simply hold what they show.
pub(super) struct OddCells {
    pub columns: RangeInclusive<usize>,
    pub kind: Oddity,
}

impl OddCells {
    fn at(column: usize, kind: Oddity) -> Self {
        Self { columns: column..=column, kind }
    }

    pub fn unstored_column(&self) -> Option<usize> {
        (self.kind == Oddity::UnstoredFormula).then_some(*self.columns.start())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Oddity {
    /// Scripts that write workbooks cannot work formulas out. Some store no value.
    UnstoredFormula,
    /// Others store 0, or empty text, for every one.
    BlankFormula,
    /// Merged with the cell above, whose value it is given.
    MergedDown,
    /// Merged with the cell to its left.
    MergedAcross,
}

impl Oddity {
    /// Whether the cell cannot be read. If it can, the user is warned.
    pub fn is_fault(self) -> bool {
        match self {
            Self::UnstoredFormula | Self::MergedAcross => true,
            Self::BlankFormula | Self::MergedDown => false,
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::UnstoredFormula => {
                "this is a formula with no stored value; open the workbook in a spreadsheet program, and save it"
            }
            Self::BlankFormula => {
                "no formula in this sheet has stored anything but 0 or empty text, and this one is read so; if a \
                 script wrote the workbook, recalculate it in a spreadsheet program, and save it"
            }
            Self::MergedDown => {
                "this cell is merged with the one above; every row of a merged cell is given its whole value"
            }
            Self::MergedAcross => {
                "this cell is merged with the one to its left, so it has no value of its own; unmerge them"
            }
        }
    }
}

/// Why a workbook cannot be read.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("cannot read the workbook: {0}")]
    Unreadable(#[from] XlsxError),
    #[error("the workbook is past the limit of {} cells; save it as CSV", limits::WORKSHEET_CELLS)]
    TooLarge,
}

/// How much of the limits a workbook has used. A small file can unpack to any size.
#[derive(Default)]
struct Usage {
    cells: usize,
    bytes: u64,
}

impl Usage {
    fn add(&mut self, cells: usize, bytes: usize) -> Result<(), Fault> {
        self.cells += cells;
        self.bytes += bytes as u64;
        let fits = self.cells <= limits::WORKSHEET_CELLS && self.bytes <= limits::DATA_BYTES;
        if fits { Ok(()) } else { Err(Fault::TooLarge) }
    }
}

type Workbook = Xlsx<BufReader<File>>;

/// Every worksheet, or only the one that is `wanted`.
pub(super) fn sheets(path: &Path, wanted: Option<&str>) -> Result<Vec<Arc<Sheet>>, Error> {
    let file = BufReader::new(files::open(path, limits::WORKBOOK_BYTES)?);
    let mut workbook = Xlsx::new(file).map_err(|error| Error::new(path, Fault::from(error)))?;
    let mut listed = workbook.sheets_metadata().to_vec();
    listed.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(wanted) = wanted {
        let names: Vec<&str> = listed.iter().map(|sheet| sheet.name.as_str()).collect();
        let index = named_sheet(wanted, &names).map_err(|cause| Error::new(path, cause))?;
        listed = vec![listed.swap_remove(index)];
    }
    let mut usage = Usage::default();
    let mut read = |sheet: calamine::Sheet| {
        let mut rows = read_rows(&mut workbook, &sheet.name, &mut usage)?;
        for merged in workbook.merge_cells_by_sheet_name(&sheet.name)? {
            spread(&mut rows, merged, &mut usage)?;
        }
        Ok(Arc::new(Sheet { name: sheet.name, is_hidden: sheet.visible != SheetVisible::Visible, rows }))
    };
    listed.into_iter().map(|sheet| read(sheet).map_err(|fault: Fault| Error::new(path, fault))).collect()
}

/// Cells stream in, so one far-off cell allocates no grid.
fn read_rows(workbook: &mut Workbook, sheet: &str, usage: &mut Usage) -> Result<Vec<SheetRow>, Fault> {
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let mut rows: Vec<SheetRow> = Vec::new();
    let mut was_calculated = false;
    while let Some(cell) = reader.next_cell_with_formula_metadata()? {
        let is_formula = cell.formula.is_some();
        let is_unstored = is_formula && cell.value == DataRef::Empty;
        let text = if is_unstored { UNSTORED.to_owned() } else { text_of(&cell.value) };
        if text.is_empty() && !is_formula {
            continue;
        }
        let number = cell.pos.0 as usize + 1;
        let column = cell.pos.1 as usize;
        let new_row = || SheetRow { number, cells: StringRecord::new(), odd_cells: Vec::new() };
        let mut row = rows.pop_if(|last| last.number == number).unwrap_or_else(new_row);
        usage.add(1 + column.saturating_sub(row.cells.len()), text.len())?;
        (row.cells.len()..column).for_each(|_| row.cells.push_field(""));
        row.cells.push_field(&text);
        if is_unstored {
            row.odd_cells.push(OddCells::at(column, Oddity::UnstoredFormula));
        } else if is_formula && matches!(text.as_str(), "0" | "") {
            row.odd_cells.push(OddCells::at(column, Oddity::BlankFormula));
        } else {
            was_calculated |= is_formula;
        }
        rows.push(row);
    }
    if was_calculated {
        rows.iter_mut().for_each(|row| row.odd_cells.retain(|odd| odd.kind != Oddity::BlankFormula));
    }
    Ok(rows)
}

/// Gives each row of a merged cell its value. The file holds that only in the top left corner.
fn spread(rows: &mut [SheetRow], merged: Dimensions, usage: &mut Usage) -> Result<(), Fault> {
    let top = merged.start.0 as usize + 1;
    let bottom = merged.end.0 as usize + 1;
    let left = merged.start.1 as usize;
    let right = merged.end.1 as usize;
    let first = rows.partition_point(|row| row.number < top);
    let corner = rows.get(first).filter(|row| row.number == top).and_then(|row| row.cells.get(left));
    let Some(value) = corner.filter(|value| !value.is_empty()).map(str::to_owned) else { return Ok(()) };

    for row in rows[first..].iter_mut().take_while(|row| row.number <= bottom) {
        usage.add(1, 0)?;
        if left < right {
            row.odd_cells.push(OddCells { columns: left + 1..=right, kind: Oddity::MergedAcross });
        }
        if row.number > top {
            let width = row.cells.len().max(left + 1);
            usage.add(width, value.len() + row.cells.as_slice().len())?;
            let cell = |column| if column == left { &value } else { row.cells.get(column).unwrap_or("") };
            row.cells = (0..width).map(cell).collect();
            row.odd_cells.push(OddCells::at(left, Oddity::MergedDown));
        }
    }
    Ok(())
}

/// A number as text that reads back as just that number.
pub(crate) fn number_cell(number: f64) -> String {
    // An exponent keeps 1.125 from looking like a number with a thousands separator.
    if number.fract() == 0.0 { number.to_string() } else { format!("{number:e}") }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "the library can show every other kind of cell")]
fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Float(number) => number_cell(*number),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
