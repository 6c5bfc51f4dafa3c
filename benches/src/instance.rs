//! Generated instances as files.

use std::io;
use std::path::{Path, PathBuf};

use fogcut_formats::files::{create_folder, write_atomically};
use fogcut_formats::{Draft, write_bare_plan, write_site_table};
use fogcut_generators::{Instance, Recipe};

/// The file that holds the plan which an instance is replanned from.
pub const PREVIOUS_PLAN: &str = "previous.json";

/// Writes `problem.toml`, `sites.csv` and any [`PREVIOUS_PLAN`] into a folder, and returns the path of the first.
pub fn write_instance(folder: &Path, recipe: &Recipe, instance: &Instance) -> io::Result<PathBuf> {
    let sites = instance.problem.sites();
    let mut draft = Draft::from(&instance.problem);
    draft.name = Some(format!("{}-{}-{}", recipe.family.name(), sites.len(), recipe.seed));
    draft.device_rate = instance.device_rate;
    draft.site_table = Some("sites.csv".into());
    let credit = recipe.shape.and_then(|shape| shape.credit());
    draft
        .comments
        .extend(credit.map(|credit| format!("The shape is from {credit}. Every figure is assumed.")));

    create_folder(folder)?;
    let path = folder.join("problem.toml");
    write_atomically(folder.join("sites.csv"), |out| {
        write_site_table(out, &instance.problem, instance.device_rate)
    })?;
    if let Some(replanning) = &instance.replanning {
        let previous = &replanning.previous;
        write_atomically(folder.join(PREVIOUS_PLAN), |out| {
            write_bare_plan(out, &instance.problem, previous)
        })?;
    }
    write_atomically(&path, |out| out.write_all(draft.to_toml().as_bytes()))?;
    Ok(path)
}
