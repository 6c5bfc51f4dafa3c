//! From the entries of a suite file to its instances.

use std::path::Path;

use fogcut_formats::suite::InstancesEntry;
use fogcut_generators::{Family, PAPER_DEVICE_RATE, Recipe};
use fogcut_solver::limits;

use crate::case::{Case, Generated, Load, Origin};
use crate::names::scrambled;

const MOST_INSTANCES: usize = 100_000;
const MOST_STEPS: usize = 10_000;

/// Adds an entry's instances to those before it. Its paths are from `folder`.
pub(crate) fn expand(entry: &InstancesEntry, folder: &Path, cases: &mut Vec<Case>) -> Result<(), String> {
    validate(entry)?;
    let chain = cases.last().map_or(0, |case| case.chain + 1);
    let group = entry
        .group
        .as_ref()
        .or(entry.family.as_ref())
        .or(entry.problem.as_ref())
        .cloned()
        .unwrap_or_default();
    let trace = entry.trace.as_ref().map(|path| Load::File(folder.join(path)));
    let case = |name, origin, seed, chain| Case {
        name,
        group: group.clone(),
        origin,
        seed,
        load: trace.clone().or(entry.steps.map(Load::Hours)),
        move_cost: entry.move_cost.unwrap_or(0.0),
        chain,
        skip: entry.skip.clone(),
        parts: entry.application.iter().chain(&entry.site_table).map(|path| folder.join(path)).collect(),
    };
    if let Some(path) = &entry.problem {
        // Files of one group are a sequence.
        let chain = cases.last().filter(|last| last.group == group).map_or(chain, |last| last.chain);
        let name = joined([Some(path.clone())], entry);
        cases.push(case(name, Origin::File(folder.join(path)), 1, chain));
        return Ok(());
    }
    let base = base_recipe(entry, folder)?;
    let lengths = [
        entry.sites.len(),
        entry.devices.len(),
        entry.tightness.len(),
        entry.compute_weights.len(),
        entry.seeds.len(),
    ];
    let combinations = lengths.iter().fold(1_usize, |all, &length| all.saturating_mul(length.max(1)));
    if combinations.saturating_add(cases.len()) > MOST_INSTANCES {
        return Err(format!("the suite has more instances than the limit of {MOST_INSTANCES}"));
    }
    for (chain, sites) in (chain..).zip(each(&entry.sites)) {
        let start = cases.len();
        for generated in of_one_size(entry, &base, sites.unwrap_or(base.sites)) {
            generated.recipe.validate().map_err(|error| error.message)?;
            let seed = generated.recipe.seed;
            cases.push(case(
                instance_name(&generated, entry),
                Origin::Generated(Box::new(generated)),
                seed,
                chain,
            ));
        }
        if entry.shuffle {
            cases[start..].sort_by_cached_key(|case| scrambled(&case.name));
        }
    }
    Ok(())
}

fn validate(entry: &InstancesEntry) -> Result<(), String> {
    let mut file_alone = InstancesEntry::default();
    file_alone.problem.clone_from(&entry.problem);
    file_alone.group.clone_from(&entry.group);
    file_alone.skip.clone_from(&entry.skip);
    file_alone.trace.clone_from(&entry.trace);
    file_alone.steps = entry.steps;
    file_alone.move_cost = entry.move_cost;
    let is_a_figure = |value: &f64| *value == 0.0 || (limits::SMALLEST..=limits::LARGEST).contains(value);
    let faults = [
        (
            entry.problem.is_some() && *entry != file_alone,
            "a problem file takes only group, skip, trace, steps and move_cost beside it".into(),
        ),
        (
            entry.trace.is_some() && entry.problem.is_none(),
            "a trace goes with a problem file; a family takes steps".into(),
        ),
        (entry.trace.is_some() && entry.steps.is_some(), "give a trace or steps, and not both".into()),
        (
            entry.move_cost.is_some() && entry.trace.is_none() && entry.steps.is_none(),
            "move_cost needs a trace or steps".into(),
        ),
        (
            entry.steps.is_some_and(|steps| !(1..=MOST_STEPS).contains(&steps)),
            format!("steps must be from 1 to {MOST_STEPS}"),
        ),
        (entry.max_cuts == Some(0), "max_cuts must be at least 1".into()),
        (
            !entry.move_cost.iter().chain(&entry.compute_weights).all(is_a_figure),
            format!(
                "a move cost or a weight must be 0, or from {:e} to {:e}",
                limits::SMALLEST,
                limits::LARGEST
            ),
        ),
    ];
    faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))
}

/// Every combination of the entry's other lists.
fn of_one_size(entry: &InstancesEntry, base: &Recipe, sites: usize) -> Vec<Generated> {
    let mut all = Vec::new();
    for devices in each(&entry.devices) {
        for tightness in each(&entry.tightness) {
            for compute_weight in each(&entry.compute_weights) {
                for seed in each(&entry.seeds) {
                    let mut recipe = base.clone();
                    recipe.sites = sites;
                    recipe.seed = seed.unwrap_or(1);
                    recipe.devices = devices;
                    recipe.tightness = tightness;
                    all.push(Generated { recipe, compute_weight, max_cuts: entry.max_cuts });
                }
            }
        }
    }
    all
}

/// Each value, or one `None` if there are none.
fn each<T: Copy>(values: &[T]) -> impl Iterator<Item = Option<T>> {
    values.iter().copied().map(Some).chain(values.is_empty().then_some(None))
}

fn base_recipe(entry: &InstancesEntry, folder: &Path) -> Result<Recipe, String> {
    let words = |error: fogcut_solver::Error| error.message;
    let family: Family = entry.family.as_ref().ok_or("give a family or a problem")?.parse().map_err(words)?;
    let mut recipe = Recipe::new(family, family.default_sites(), 1);
    recipe.equilibrium = entry.equilibrium;
    recipe.operators = entry.operators;
    recipe.regions = entry.regions;
    recipe.levels = entry.levels;
    recipe.shape = entry.shape.as_deref().map(str::parse).transpose().map_err(words)?;
    if let Some(path) = &entry.application {
        recipe.application =
            Some(fogcut_formats::read_application(folder.join(path)).map_err(|error| error.to_string())?);
    }
    if let Some(path) = &entry.site_table {
        if !entry.sites.is_empty() {
            return Err("a site table has its own number of sites".into());
        }
        let (sites, _) = fogcut_formats::read_sites(folder.join(path), Some(PAPER_DEVICE_RATE))
            .map_err(|error| error.to_string())?;
        (recipe.sites, recipe.site_table) = (sites.len(), Some(sites));
    }
    Ok(recipe)
}

/// Everything that the instance depends on, so that one name is one instance in every campaign.
fn instance_name(
    Generated { recipe, compute_weight, max_cuts }: &Generated,
    entry: &InstancesEntry,
) -> String {
    let parts = [
        Some(recipe.family.name().to_owned()),
        entry.shape.clone().or(entry.application.clone()),
        entry.site_table.clone(),
        recipe.operators.map(|count| format!("o{count}")),
        Some(format!("n{}", recipe.sites)),
        recipe.regions.map(|count| format!("r{count}")),
        recipe.levels.map(|count| format!("l{count}")),
        max_cuts.map(|count| format!("k{count}")),
        recipe.devices.map(|count| format!("m{count}")),
        recipe.equilibrium.map(|ratio| format!("e{ratio}")),
        recipe.tightness.map(|tightness| format!("t{tightness}")),
        compute_weight.map(|weight| format!("w{weight}")),
        Some(format!("s{}", recipe.seed)),
    ];
    joined(parts, entry)
}

/// The parts of a problem's name, and then those of any changing load.
fn joined(parts: impl IntoIterator<Item = Option<String>>, entry: &InstancesEntry) -> String {
    let load = [
        entry.trace.clone(),
        entry.steps.map(|steps| format!("h{steps}")),
        entry.move_cost.map(|cost| format!("c{cost}")),
    ];
    parts.into_iter().chain(load).flatten().collect::<Vec<_>>().join("-")
}
