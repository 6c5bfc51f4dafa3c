//! The 0/1 program as MPS and LP text, under a legend of its variables.

use std::io::{self, Write};

use fogcut_mip::{Formulation, Program};
use fogcut_solver::Problem;

/// Readers limit the length of a line, even a comment's.
const MOST_NAME_CHARACTERS: usize = 60;
const OPERATORS_ON_A_LINE: usize = 10;

/// Writes the legend in comments that start with `mark`, and gives the program.
fn start<'a>(out: &mut impl Write, mark: char, problem: &'a Problem) -> io::Result<Program<'a>> {
    let program = Program::new(problem, Formulation::ByOperators).map_err(io::Error::other)?;
    let cuts = program.cuts();
    let meaning = match cuts {
        None => "sJ_oK is 1 when site J runs operator K. Both count from 0, in the problem's order.",
        Some(_) => {
            "sJ_cK is 1 when site J takes cut K. Sites and operators count from 0, in the problem's order."
        }
    };
    writeln!(out, "{mark} {meaning}")?;
    for (index, operator) in problem.application().operators().iter().enumerate() {
        let name: String = operator.name.escape_default().take(MOST_NAME_CHARACTERS).collect();
        writeln!(out, "{mark} o{index}: {name}")?;
    }
    for (index, cut) in cuts.iter().flatten().enumerate() {
        write!(out, "{mark} c{index}:")?;
        for (place, operator) in cut.operators().enumerate() {
            if place > 0 && place % OPERATORS_ON_A_LINE == 0 {
                write!(out, "\n{mark} c{index}:")?;
            }
            write!(out, " o{operator}")?;
        }
        writeln!(out)?;
    }
    Ok(program)
}

/// Writes the program, with a variable for each site and operator, in free MPS. It holds one site's part at a time.
///
/// A deadline or a cap is not linear in those variables, so a problem that has one gets a variable for each site and option.
///
/// # Errors
/// `out` fails, or the options cannot be listed.
pub fn write_mps(mut out: impl Write, problem: &Problem) -> io::Result<()> {
    start(&mut out, '*', problem)?.write_mps(&mut out)
}

/// Writes the same program as [`write_mps`], in CPLEX's LP format.
///
/// # Errors
/// `out` fails.
pub fn write_lp(mut out: impl Write, problem: &Problem) -> io::Result<()> {
    start(&mut out, '\\', problem)?.write_lp(&mut out)
}
