//! The `fogcut` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    fogcut::run(std::env::args_os()).into()
}
