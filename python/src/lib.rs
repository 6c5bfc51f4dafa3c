//! The native half of the Python package. The `fogcut` folder beside this one gives it its public face, and
//! `_fogcut/native.pyi` lists what it offers.
//!
//! Arrays cross as arrays. Anything with keys crosses as the JSON that the command would print, so that the two agree.

mod answer;
mod campaign;
mod columns;
mod errors;
mod generate;
mod knapsack;
mod options;
mod outcome;
mod plan;
mod predict;
mod problem;
mod replay;
mod settings;
mod sweep;
mod verify;
mod work;

#[pyo3::pymodule]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use fogcut_catalog::Solver;
    use fogcut_formats::files::write_atomically;
    use fogcut_generators::Family;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::campaign::{Suite, supervise_fork};
    #[pymodule_export]
    use crate::generate::generate;
    #[pymodule_export]
    use crate::knapsack::Knapsack;
    #[pymodule_export]
    use crate::options::Options;
    #[pymodule_export]
    use crate::outcome::{Outcome, judge, solve};
    #[pymodule_export]
    use crate::plan::{changes, no_choices, per_site, placements, plan_in, tidy_plan};
    #[pymodule_export]
    use crate::predict::{predict_deployment, predict_plan};
    #[pymodule_export]
    use crate::problem::{Document, Problem};
    #[pymodule_export]
    use crate::replay::{read_trace, replay};
    #[pymodule_export]
    use crate::settings::Settings;
    #[pymodule_export]
    use crate::sweep::{sweep, sweep_caps};
    #[pymodule_export]
    use crate::verify::verify;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const PROBLEM_SCHEMA: &str = fogcut_formats::PROBLEM_SCHEMA;

    #[pyfunction]
    fn algorithms() -> Vec<&'static str> {
        Solver::all().filter(|solver| solver.require().is_ok()).map(Solver::name).collect()
    }

    #[pyfunction]
    fn families() -> Vec<&'static str> {
        Family::ALL.iter().copied().map(Family::name).collect()
    }

    #[pyfunction]
    fn write_text(py: Python, path: PathBuf, text: &str) -> PyResult<()> {
        Ok(py.detach(|| write_atomically(path, |out| out.write_all(text.as_bytes())))?)
    }

    /// Runs the command. `command_line` starts another process of it.
    #[pyfunction]
    fn run_command(py: Python, command_line: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| fogcut::run_carried(command_line, arguments))
    }
}
