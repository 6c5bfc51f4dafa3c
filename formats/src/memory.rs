//! Problems and plans that a program holds, and no file. This module is for fogcut's Python package, and its items may
//! change in any release.

use std::path::{Path, PathBuf};

pub use crate::answers::changes::change_rows;
pub use crate::answers::per_site::PerSite;
pub use crate::deployment::deployment_of_values;
pub use crate::plan::{claims_of, plan_of_values, previous_as_json};
pub use crate::problem::{Cells, Document, Frame, SitesFrom};

/// What errors call something that is in no file, such as `<problem>`.
pub fn label(what: &str) -> PathBuf {
    format!("<{what}>").into()
}

/// Whether an error's file is such a label.
pub fn is_label(file: &Path) -> bool {
    file.to_str().is_some_and(|name| name.starts_with('<') && name.ends_with('>'))
}
