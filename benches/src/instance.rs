//! Generated instances as files.

use std::io;
use std::path::{Path, PathBuf};

use fogcut_formats::files::{create_folder, write_atomically};
use fogcut_formats::{Draft, write_bare_plan, write_site_table};
use fogcut_generators::{Instance, Recipe};

/// The file that holds the plan which an instance is replanned from.
pub const PREVIOUS_PLAN: &str = "previous.json";

/// The name in a generated problem's file.
pub fn instance_title(recipe: &Recipe, instance: &Instance) -> String {
    format!("{}-{}-{}", recipe.family.name(), instance.problem.sites().len(), recipe.seed)
}

/// A warning, if a tight budget was asked for in vain.
pub fn idle_tightness(recipe: &Recipe, instance: &Instance) -> Option<&'static str> {
    let is_idle = recipe.tightness.is_some_and(|tightness| tightness > 0.0) && !instance.binds;
    is_idle.then_some(
        "the budget does not bind: these sites and operators leave no choice between compute and traffic",
    )
}

/// Writes `problem.toml`, `sites.csv` and any [`PREVIOUS_PLAN`] into a folder, and returns the path of the first.
pub fn write_instance(folder: &Path, recipe: &Recipe, instance: &Instance) -> io::Result<PathBuf> {
    let mut draft = Draft::from(&instance.problem);
    draft.name = Some(instance_title(recipe, instance));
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
