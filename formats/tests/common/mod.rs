//! A small problem around a site table.

#![allow(dead_code, reason = "each test program uses a part")]

use std::path::Path;

use fogcut_formats::{Error, ProblemFile, read_problem};

pub const GRAPH: &str = r#"
sources = [{ name = "in" }]
operators = [{ name = "filter", inputs = ["in"], selectivity = 0.5, cost = 1 }]
sinks = [{ name = "out", inputs = ["filter"] }]
bandwidth = "1 Gbit/s"
"#;

pub const EXPECTED: [(&str, f64, Option<f64>); 2] =
    [("0042", 1250.0, Some(1_572_864.0)), ("東京", 2.5, Some(2_147_483_648.0))];

/// Reads a problem whose sites are in that file, and which has some `extra` lines.
pub fn read_in(folder: &Path, file: &str, extra: &str) -> Result<ProblemFile, Error> {
    std::fs::write(folder.join("problem.toml"), format!("{GRAPH}sites = {file:?}\n{extra}")).unwrap();
    read_problem(folder.join("problem.toml"))
}

pub fn read(table: impl AsRef<[u8]>, extra: &str) -> Result<ProblemFile, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sites.csv"), table).unwrap();
    read_in(folder.path(), "sites.csv", extra)
}

pub fn figures(file: &ProblemFile) -> Vec<(&str, f64, Option<f64>)> {
    file.problem.sites().iter().map(|site| (site.name, site.rate, site.capacity)).collect()
}

/// All the warnings, a line each.
pub fn warnings(file: &ProblemFile) -> String {
    file.warnings.iter().map(|warning| warning.message.as_str()).collect::<Vec<_>>().join("\n")
}
