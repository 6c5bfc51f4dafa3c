//! Settles whether a table's `1,250` is 1.25 or 1250, from its other cells.

use super::{Row, Table, trimmed};
use crate::Error;
use crate::number::{self, Decimal, Reading};

const STATE_THE_MARK: &str =
    "Add decimal = \",\" or decimal = \".\" to the problem, to say which mark the table uses";

/// What is known of a table's decimal mark.
#[derive(Clone)]
pub(super) struct Marks {
    stated: Option<Decimal>,
    /// Whether a cell has shown the point, or the comma, to be the mark.
    seen: [bool; 2],
    /// The mark by which an ambiguous cell was read, with that cell.
    relied: Option<(Decimal, String)>,
}

impl Marks {
    pub fn new(stated: Option<Decimal>) -> Self {
        Self { stated, seen: [false; 2], relied: None }
    }

    /// Adds what another piece of the table showed. Returns `None` if a cell may then have been misread.
    pub fn merge(&mut self, other: Self) -> Option<()> {
        for mark in Decimal::ALL.iter().copied() {
            let is_relied_on = other.relied.as_ref().is_some_and(|relied| relied.0 == mark);
            self.seen[mark as usize] |= other.seen[mark as usize] || is_relied_on;
        }
        self.relied = self.relied.take().or(other.relied);
        (self.relied.is_none() || self.seen != [true, true]).then_some(())
    }
}

impl Table {
    /// Records the mark that a cell shows. An earlier cell must not have been read by the other.
    pub(super) fn note_mark(&mut self, column: usize, mark: Decimal) -> Result<(), Error> {
        self.marks.seen[mark as usize] = true;
        match &self.marks.relied {
            Some((relied, earlier)) if *relied != mark => {
                let cause = format!(
                    "this cell uses another decimal mark than those before it, so the earlier {earlier}"
                );
                Err(self.cell_error(column, format!("{cause}. {STATE_THE_MARK}")))
            }
            _ => Ok(()),
        }
    }

    /// The mark to read a cell by that is `fraction` if its own `mark` is the decimal one, and else `whole`.
    pub(super) fn decide_mark(
        &mut self,
        column: usize,
        mark: Decimal,
        fraction: f64,
        whole: f64,
    ) -> Result<Decimal, Error> {
        if let Some(known) = self.marks.stated.or(self.marks.relied.as_ref().map(|relied| relied.0)) {
            return Ok(known);
        }
        let readings = number::both_readings(self.cell(column), fraction, whole);
        let is_comma_separated = self.rows.delimiter() == Some(b',');
        let found = match self.marks.seen {
            [true, false] => Some(Decimal::Point),
            [false, true] => Some(Decimal::Comma),
            [true, true] => None,
            [false, false] if mark == Decimal::Point && is_comma_separated => Some(Decimal::Point),
            [false, false] => self.first_mark(),
        };
        let decimal = found.ok_or_else(|| {
            self.cell_error(column, format!("{readings}, and no other cell settles it. {STATE_THE_MARK}"))
        })?;
        self.marks.relied = Some((decimal, readings));
        Ok(decimal)
    }

    /// Reads the file again, as far as the first cell that shows the decimal mark.
    fn first_mark(&self) -> Option<Decimal> {
        let mut rows = self.rows.restart(&self.path)?;
        let mut row = Row::default();
        while rows.next(&mut row).ok()? {
            for cell in self.numeric.iter().filter_map(|&column| row.get(column)) {
                if let Ok((Reading::Sure(_, Some(mark)), _)) = number::split(trimmed(cell)) {
                    return Some(mark);
                }
            }
        }
        None
    }
}
