//! The files that commands read: opened with their warnings shown, and kept safe from outputs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fogcut_formats::{DeploymentFile, Error, Overrides, PreviousPlan, ProblemFile};
use fogcut_formats::{read_deployment, read_plan, read_problem_with};
use fogcut_solver::{Plan, Problem};

use crate::terminal;

pub fn problem(path: &Path, overrides: &Overrides) -> Result<ProblemFile> {
    let file = read_problem_with(path, overrides)?;
    file.warnings.iter().for_each(terminal::warn);
    Ok(file)
}

pub fn deployment(path: &Path) -> Result<DeploymentFile> {
    let file = read_deployment(path)?;
    file.warnings.iter().for_each(terminal::warn);
    Ok(file)
}

/// A plan that must give each site a legal cut. It may be over a limit.
pub fn legal_plan(path: &Path, problem: &Problem) -> Result<Plan> {
    let (plan, warnings) = read_plan(path)?.legal_plan(path, problem)?;
    warnings.iter().for_each(terminal::warn);
    Ok(plan)
}

/// The plan that a fleet runs now, whose sites and operators may have changed since.
pub fn previous_plan(path: &Path, problem: &Problem) -> Result<PreviousPlan> {
    let (previous, warnings) = read_plan(path)?.running(path, problem)?;
    warnings.iter().for_each(terminal::warn);
    Ok(previous)
}

/// Says which file a problem was too large in.
pub fn in_file(path: &Path) -> impl Fn(fogcut_solver::Error) -> anyhow::Error {
    move |error| {
        let is_too_large = error.kind == fogcut_solver::ErrorKind::TooLarge;
        if is_too_large { Error::new(path, error).into() } else { error.into() }
    }
}

/// Refuses outputs that would replace one of the inputs, or one another.
pub fn refuse_to_overwrite<'a>(
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<_> =
        inputs.into_iter().map(|input| (resolved(input), "the output would replace this input")).collect();
    for output in outputs {
        let (output, target) = (output.as_ref(), resolved(output.as_ref()));
        // A device or a pipe is written to, not replaced.
        if output.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            continue;
        }
        if let Some((_, cause)) = taken.iter().find(|(path, _)| *path == target) {
            return Err(Error::new(output, cause).into());
        }
        taken.push((target, "two outputs would go to this one file"));
    }
    Ok(())
}
