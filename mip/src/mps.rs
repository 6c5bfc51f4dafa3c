//! A program in free MPS. Each section goes through all the blocks again.

use std::io::{self, Write};

use crate::Program;
use crate::block::{Block, Rule};
use crate::program::{CAP, ONE, open_column};

impl Program<'_> {
    /// Writes it in free MPS.
    pub fn write_mps(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "NAME fogcut FREE\nROWS")?;
        self.write_rows(out)?;
        writeln!(out, "COLUMNS\n begin 'MARKER' 'INTORG'")?;
        self.write_constants(out)?;
        self.write_columns(out)?;
        self.write_open_columns(out)?;
        writeln!(out, " end 'MARKER' 'INTEND'\nRHS")?;
        self.write_limits(out)?;
        writeln!(out, "BOUNDS")?;
        self.write_bounds(out)?;
        writeln!(out, "ENDATA")
    }

    fn write_rows(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, " N objective")?;
        self.cap().map_or(Ok(()), |_| writeln!(out, " L {CAP}"))?;
        for block in self.blocks() {
            for row in &block.rows {
                let sense = if row.is_equality { 'E' } else { 'L' };
                writeln!(out, " {sense} {}", block.name(row.rule))?;
            }
        }
        self.budgets().try_for_each(|(_, budget)| writeln!(out, " L {}", budget.name()))
    }

    fn write_constants(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, " {ONE} objective {:?}", self.constant_cost())?;
        for block in self.blocks() {
            for row in block.rows.iter().filter(|row| row.constant != 0.0) {
                writeln!(out, " {ONE} {} {:?}", block.name(row.rule), row.constant)?;
            }
        }
        let mut budgets = self.budgets().filter(|(_, budget)| budget.constant != 0.0);
        budgets.try_for_each(|(_, budget)| writeln!(out, " {ONE} {} {:?}", budget.name(), budget.constant))
    }

    fn write_columns(&self, out: &mut dyn Write) -> io::Result<()> {
        for block in self.blocks() {
            // The format wants each column's entries together, so the block is transposed.
            let row_names: Vec<String> =
                block.rows.iter().map(|row| block.name(row.rule).to_string()).collect();
            let mut entries: Vec<Vec<(&str, f64)>> = vec![Vec::new(); block.columns.len()];
            for (row, name) in block.rows.iter().zip(&row_names) {
                for &(column, coefficient) in &row.terms {
                    entries[column].push((name, coefficient));
                }
            }
            let budgets: Vec<_> =
                self.budgets_of(&block).map(|(_, budget)| (budget, budget.name())).collect();
            for (budget, name) in &budgets {
                budget
                    .terms(&block)
                    .for_each(|(column, coefficient)| entries[column].push((name, coefficient)));
            }
            for (column, entries) in block.columns.iter().zip(entries) {
                let name = block.name(column.variable).to_string();
                writeln!(out, " {name} objective {:?}", column.cost)?;
                for (row, coefficient) in entries {
                    writeln!(out, " {name} {row} {coefficient:?}")?;
                }
            }
        }
        Ok(())
    }

    fn write_open_columns(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some((cuts, _)) = self.cap() else { return Ok(()) };
        let mut sites_of = vec![Vec::new(); cuts];
        for block in self.blocks() {
            block
                .rows
                .iter()
                .filter_map(|row| row.opened_cut())
                .for_each(|cut| sites_of[cut].push(block.site));
        }
        for (cut, sites) in sites_of.into_iter().enumerate() {
            let column = open_column(cut);
            writeln!(out, " {column} {CAP} 1")?;
            for site in sites {
                writeln!(
                    out,
                    " {column} {} -1",
                    Block { site, ..Block::default() }.name(Rule::Open { cut })
                )?;
            }
        }
        Ok(())
    }

    fn write_limits(&self, out: &mut dyn Write) -> io::Result<()> {
        self.cap().map_or(Ok(()), |(_, most)| writeln!(out, " limit {CAP} {most}"))?;
        for block in self.blocks() {
            for row in block.rows.iter().filter(|row| row.limit != 0.0) {
                writeln!(out, " limit {} {:?}", block.name(row.rule), row.limit)?;
            }
        }
        self.budgets()
            .try_for_each(|(_, budget)| writeln!(out, " limit {} {:?}", budget.name(), budget.limit))
    }

    fn write_bounds(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, " FX bound {ONE} 1")?;
        self.capped_cuts().try_for_each(|cut| writeln!(out, " UP bound {} 1", open_column(cut)))?;
        for block in self.blocks() {
            for column in &block.columns {
                let name = block.name(column.variable);
                match column.fixed {
                    Some(value) => writeln!(out, " FX bound {name} {}", u8::from(value))?,
                    None => writeln!(out, " UP bound {name} 1")?,
                }
            }
        }
        Ok(())
    }
}
