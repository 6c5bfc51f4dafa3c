//! A program in CPLEX's LP format. Each section goes through all the blocks again.

use std::fmt::Display;
use std::io::{self, Write};

use crate::Program;
use crate::program::{CAP, ONE, open_column};

/// Readers limit the length of a line.
const TERMS_ON_A_LINE: usize = 4;

/// A named sum on its way out.
struct Sum<'a> {
    out: &'a mut dyn Write,
    /// Its name counts as one.
    terms: usize,
}

impl<'a> Sum<'a> {
    fn start(out: &'a mut dyn Write, name: impl Display) -> io::Result<Self> {
        write!(out, " {name}:")?;
        Ok(Self { out, terms: 1 })
    }

    fn add(&mut self, coefficient: f64, column: impl Display) -> io::Result<()> {
        let space = if self.terms.is_multiple_of(TERMS_ON_A_LINE) { "\n  " } else { " " };
        let sign = if coefficient < 0.0 { '-' } else { '+' };
        self.terms += 1;
        write!(self.out, "{space}{sign} {:?} {column}", coefficient.abs())
    }

    /// Ends it as a row.
    fn end(mut self, constant: f64, relation: &str, limit: f64) -> io::Result<()> {
        // A row needs a term, even that of a site which no cut fits.
        if constant != 0.0 || self.terms == 1 {
            self.add(constant, ONE)?;
        }
        writeln!(self.out, " {relation} {limit:?}")
    }
}

impl Program<'_> {
    /// Writes it in CPLEX's LP format.
    pub fn write_lp(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Minimize")?;
        self.write_objective(out)?;
        // Some readers refuse a program with no rows.
        writeln!(out, "\nSubject To\n constant: + 1 {ONE} = 1")?;
        self.write_sites_rows(out)?;
        self.write_budgets(out)?;
        writeln!(out, "Bounds")?;
        self.write_ranges(out)?;
        writeln!(out, "Generals")?;
        self.write_names(out)?;
        writeln!(out, "End")
    }

    fn write_objective(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sum = Sum::start(out, "objective")?;
        sum.add(self.constant_cost(), ONE)?;
        for block in self.blocks() {
            for column in &block.columns {
                sum.add(column.cost, block.name(column.variable))?;
            }
        }
        Ok(())
    }

    fn write_sites_rows(&self, out: &mut dyn Write) -> io::Result<()> {
        for block in self.blocks() {
            for row in &block.rows {
                let mut sum = Sum::start(out, block.name(row.rule))?;
                for &(column, coefficient) in &row.terms {
                    sum.add(coefficient, block.name(block.columns[column].variable))?;
                }
                row.opened_cut().map_or(Ok(()), |cut| sum.add(-1.0, open_column(cut)))?;
                sum.end(row.constant, if row.is_equality { "=" } else { "<=" }, row.limit)?;
            }
        }
        Ok(())
    }

    fn write_budgets(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some((_, most)) = self.cap() {
            let mut sum = Sum::start(out, CAP)?;
            self.capped_cuts().try_for_each(|cut| sum.add(1.0, open_column(cut)))?;
            sum.end(0.0, "<=", most as f64)?;
        }
        let sites = self.sites_of_budgets();
        for (number, budget) in self.budgets() {
            let mut sum = Sum::start(out, budget.name())?;
            for block in sites[number].iter().map(|&site| self.block(site as usize)) {
                for (column, coefficient) in budget.terms(&block) {
                    sum.add(coefficient, block.name(block.columns[column].variable))?;
                }
            }
            sum.end(budget.constant, "<=", budget.limit)?;
        }
        Ok(())
    }

    fn write_ranges(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, " {ONE} = 1")?;
        self.capped_cuts().try_for_each(|cut| writeln!(out, " 0 <= {} <= 1", open_column(cut)))?;
        for block in self.blocks() {
            for column in &block.columns {
                let name = block.name(column.variable);
                match column.fixed {
                    Some(value) => writeln!(out, " {name} = {}", u8::from(value))?,
                    None => writeln!(out, " 0 <= {name} <= 1")?,
                }
            }
        }
        Ok(())
    }

    fn write_names(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, " {ONE}")?;
        self.capped_cuts().try_for_each(|cut| writeln!(out, " {}", open_column(cut)))?;
        for block in self.blocks() {
            for column in &block.columns {
                writeln!(out, " {}", block.name(column.variable))?;
            }
        }
        Ok(())
    }
}
