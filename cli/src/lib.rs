//! The `fogcut` command: arguments and printing.
//!
//! It is a library so that the Python package can carry it. Its items may change in any release.

mod changes;
mod commands;
mod experiments;
mod flows;
pub mod forecast;
mod inputs;
mod options;
pub mod replay;
pub mod steps;
pub mod summary;
pub mod sweeps;
mod terminal;
mod traces;
pub mod verdict;

use std::ffi::OsString;
use std::io;
use std::sync::OnceLock;

use clap::Parser;
use fogcut_solver::Status;

pub use crate::options::{headroom, move_cost, positive, quantity};
pub use crate::terminal::table;

/// The command line that starts this command, where the program that it runs in is another.
static CARRIED_BY: OnceLock<Vec<OsString>> = OnceLock::new();

/// Decides which stream operators each fog site runs, and proves how good the plan is.
#[derive(Parser)]
#[command(
    name = "fogcut",
    version,
    max_term_width = 110,
    help_template = commands::help_template(),
    after_help = "\
Exit status: 0 done; 1 a check failed, no plan was found, or the run failed; 2 bad input or usage;
3 the problem is infeasible. `fogcut COMMAND --help` shows an example."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// The exit statuses that scripts rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Infeasible = 3,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        if status.has_plan() {
            Self::Done
        } else if status == Status::Infeasible {
            Self::Infeasible
        } else {
            Self::Failed
        }
    }
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        let is_refusal = error.downcast_ref().is_some_and(fogcut_solver::Error::is_bad_input);
        if is_refusal || error.is::<fogcut_formats::Error>() { Self::BadInput } else { Self::Failed }
    }
}

/// The command line that starts another process of this command.
fn own_command_line() -> io::Result<Vec<OsString>> {
    match CARRIED_BY.get() {
        Some(words) => Ok(words.clone()),
        None => Ok(vec![std::env::current_exe()?.into()]),
    }
}

/// The same as [`run`], inside another program. `command_line` starts that program as this command.
pub fn run_carried(command_line: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    CARRIED_BY.get_or_init(|| command_line);
    run(arguments)
}

/// Runs the command, and gives its exit status. The first argument is its own name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let exit = Cli::parse_from(arguments).command.run().unwrap_or_else(|error| {
        terminal::show_error(&error);
        Exit::from(&error)
    });
    exit as u8
}
