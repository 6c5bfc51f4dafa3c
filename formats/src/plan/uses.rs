//! What a command needs of a plan before it builds on it.

use std::path::Path;

use fogcut_solver::{Plan, Problem, check, is_legal};

use super::{PlanFile, PreviousPlan};
use crate::{Error, Warning};

const VIOLATIONS_SHOWN: usize = 5;

/// These are for fogcut's own command and its Python package. Each `path` is what the messages call the plan.
#[doc(hidden)]
impl PlanFile {
    /// A plan that must give each site a legal cut. A limit that it breaks is only warned of.
    pub fn legal_plan(&self, path: &Path, problem: &Problem) -> Result<(Plan, Vec<Warning>), Error> {
        let refuse =
            |faults: String| Error::new(path, format!("this is not a plan for the problem: {faults}"));
        let plan = self.plan(problem).map_err(|mismatch| refuse(mismatch.to_string()))?;
        let violations = check(problem, &plan).map_err(|fault| refuse(fault.message))?.violations;
        let words: Vec<_> =
            violations.iter().take(VIOLATIONS_SHOWN).map(|fault| fault.describe(problem)).collect();
        if !plan.placements().iter().all(|placement| is_legal(problem.application(), placement.cut)) {
            return Err(refuse(words.join("; ")));
        }
        Ok((plan, Warning::list(words)))
    }

    /// The plan that a fleet runs now, whose sites and operators may have changed since.
    pub fn running(&self, path: &Path, problem: &Problem) -> Result<(PreviousPlan, Vec<Warning>), Error> {
        let previous = self.previous(problem).map_err(|mismatch| Error::new(path, mismatch))?;
        let is_known = |site| {
            previous.cuts.cut(site).is_some()
                || previous.cuts.is_move(site, problem.application().smallest_cut())
        };
        let mut warnings = Vec::new();
        if !previous.gone_sites.is_empty() && !(0..problem.sites().len()).any(is_known) {
            warnings
                .push(format!("{} has none of this problem's sites; is it the right plan?", path.display()));
        }
        Ok((previous, Warning::list(warnings)))
    }
}
