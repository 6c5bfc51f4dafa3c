//! The `fogcut` command: arguments and printing.

mod advice;
mod changes;
mod commands;
mod forecast;
mod inputs;
mod options;
mod steps;
mod summary;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Decides which stream operators each fog site runs, and proves how good the plan is.
#[derive(Parser)]
#[command(
    name = "fogcut",
    version,
    max_term_width = 110,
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

impl From<fogcut_solver::Status> for Exit {
    fn from(status: fogcut_solver::Status) -> Self {
        match status {
            fogcut_solver::Status::Infeasible => Self::Infeasible,
            fogcut_solver::Status::Unknown => Self::Failed,
            _ => Self::Done,
        }
    }
}

fn main() -> ExitCode {
    let exit = Cli::parse().command.run().unwrap_or_else(|error| {
        terminal::show_error(&error);
        let refused = error
            .downcast_ref::<fogcut_solver::Error>()
            .is_some_and(|error| error.kind != fogcut_solver::ErrorKind::Failed);
        if refused || error.is::<fogcut_formats::Error>() { Exit::BadInput } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
}
