//! The `fogcut` command: arguments and printing.

mod changes;
mod commands;
mod forecast;
mod inputs;
mod options;
mod steps;
mod summary;
mod terminal;
mod traces;

use std::process::ExitCode;

use clap::Parser;
use fogcut_solver::Status;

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

fn main() -> ExitCode {
    let exit = Cli::parse().command.run().unwrap_or_else(|error| {
        terminal::show_error(&error);
        Exit::from(&error)
    });
    ExitCode::from(exit as u8)
}
