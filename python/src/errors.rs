//! Gives each kind of failure its Python exception, with the command's message.

use std::fmt::Display;
use std::io;

use fogcut_formats::memory;
use fogcut_solver::ErrorKind;
use pyo3::{PyErr, import_exception};

import_exception!(fogcut._errors, InputError);
import_exception!(fogcut._errors, MissingFileError);
import_exception!(fogcut._errors, SolverError);

/// Any failure, on its way to Python.
pub struct Failure(anyhow::Error);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

/// Bad input that is in no file.
pub fn invalid(cause: impl Display) -> Failure {
    fogcut_solver::Error::invalid(cause.to_string()).into()
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let message = format!("{error:#}");
        if let Some(fault) = error.downcast_ref::<fogcut_formats::Error>() {
            return in_file(fault, message);
        }
        if let Some(fault) = error.downcast_ref::<fogcut_solver::Error>() {
            let is_failed = fault.kind == ErrorKind::Failed;
            return if is_failed { SolverError::new_err(message) } else { InputError::new_err(message) };
        }
        if let Some(fault) = error.downcast_ref::<io::Error>() {
            return io::Error::new(fault.kind(), message).into();
        }
        error.downcast().unwrap_or_else(|_| SolverError::new_err(message))
    }
}

fn in_file(fault: &fogcut_formats::Error, message: String) -> PyErr {
    if memory::is_label(&fault.file) {
        return InputError::new_err(message);
    }
    let arguments = (message, fault.file.clone(), fault.line, fault.column);
    let is_missing = matches!(fault.file.try_exists(), Ok(false));
    if is_missing { MissingFileError::new_err(arguments) } else { InputError::new_err(arguments) }
}
