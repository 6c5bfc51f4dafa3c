//! What a command would print, for Python to wrap.

use fogcut_reports::Report;
use pyo3::prelude::*;
use serde::Serialize;

use crate::errors::Result;

/// It crosses as a tuple.
#[derive(IntoPyObject)]
pub struct Answer(
    /// What the command prints with `--json`.
    String,
    /// What it prints without.
    String,
    /// Its report, for a notebook.
    Option<String>,
    /// Its warnings.
    Vec<String>,
);

impl Answer {
    pub fn new(keys: &impl Serialize, text: String) -> Result<Self> {
        Ok(Self(serde_json::to_string(keys)?, text, None, Vec::new()))
    }

    pub fn report(mut self, report: Option<Report>) -> Self {
        self.2 = report.as_ref().map(Report::html_fragment);
        self
    }

    pub fn warnings(mut self, warnings: impl IntoIterator<Item = impl ToString>) -> Self {
        self.3.extend(words(warnings));
        self
    }
}

pub fn words(warnings: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    warnings.into_iter().map(|warning| warning.to_string()).collect()
}

/// What some writer of files writes, as text.
pub fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}
