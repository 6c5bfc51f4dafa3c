//! Reads a plan file, and sets its names against a problem's.

use std::path::Path;

use fogcut_solver::{Cut, NodeId, Plan, Previous, Problem, Sites};
use fogcut_words::{quoted, some_of, suggestion};
use hashbrown::HashMap;
use serde::Deserialize;

use super::Claims;
use crate::text::Text;
use crate::value::Name;
use crate::{Error, FileKind, limits};

/// Sites that run the same operators.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Placement"))]
struct Placed {
    /// The operators that these sites run.
    fog: Vec<Name>,
    sites: Vec<Name>,
}

/// Which operators each site runs, and how good that is.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(title = "fogcut plan"))]
pub(crate) struct PlanShape {
    /// What the file says of itself.
    #[serde(flatten)]
    claims: Claims,
    /// Absent when there is no plan.
    placements: Option<Vec<Placed>>,
}

/// A plan as its file gives it, by name. [`plan`](Self::plan) sets it against a problem.
#[derive(Clone, Debug)]
pub struct PlanFile {
    /// What the file says of itself.
    pub claims: Claims,
    placements: Option<Vec<Placed>>,
}

/// Why a file is not a plan for a problem.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", faults.join("; "))]
#[non_exhaustive]
pub struct Mismatch {
    /// Each cause, in words. There is at least one.
    pub faults: Vec<String>,
}

impl Mismatch {
    fn of(fault: impl ToString) -> Self {
        Self { faults: vec![fault.to_string()] }
    }
}

/// A plan file as the starting point for replanning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreviousPlan {
    /// What the problem's sites run, for [`Problem::with_previous`].
    pub cuts: Previous,
    /// The file's sites that the problem does not have.
    pub gone_sites: Vec<String>,
}

/// Reads a plan file. Only `placements` is needed, and unknown keys are skipped.
///
/// # Errors
/// The file cannot be read, is not such JSON, or has neither placements nor a status.
pub fn read_plan(path: impl AsRef<Path>) -> Result<PlanFile, Error> {
    PlanFile::parse(&Text::read_json(path.as_ref(), limits::DATA_BYTES)?)
}

/// Reads a plan from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_plan`].
pub fn parse_plan(path: impl AsRef<Path>, text: &str) -> Result<PlanFile, Error> {
    PlanFile::parse(&Text::new(path, text).into_json())
}

/// A plan file's keys from a program's values, as JSON.
///
/// # Errors
/// As for [`read_plan`].
pub fn plan_of_values(json: String) -> Result<PlanFile, Error> {
    PlanFile::parse(&Text::of_values("plan", json))
}

impl PlanFile {
    fn parse(text: &Text) -> Result<Self, Error> {
        let PlanShape { claims, placements } =
            text.parse_versioned(FileKind::Plan, |file: &PlanShape| file.claims.format)?;
        if placements.is_none() && claims.status.is_none() {
            return Err(Error::new(&text.path, "this is not a plan: it has no \"placements\""));
        }
        Ok(Self { claims, placements })
    }

    fn matched(&self, problem: &Problem) -> Result<Matched<'_>, Mismatch> {
        let placements = self.placements.as_ref().ok_or_else(|| Mismatch::of("the file holds no placements"));
        Ok(Matched::new(placements?, problem))
    }

    /// Whether it holds a plan, and not only the reason why there is none.
    pub fn has_placements(&self) -> bool {
        self.placements.is_some()
    }

    /// The plan for a problem's sites. It is not checked for legality.
    ///
    /// # Errors
    /// Each way in which it fails to give every site one cut of the problem's operators.
    pub fn plan(&self, problem: &Problem) -> Result<Plan, Mismatch> {
        let matched = self.matched(problem)?;
        let mut faults = matched.repeats();
        for name in matched.unknown_operators.iter().take(20) {
            let known = problem.application().operators().iter().map(|operator| operator.name.as_str());
            faults.push(format!("unknown operator {}{}", quoted(name), suggestion(name, known)));
        }
        if !matched.unknown_sites.is_empty() {
            faults.push(format!("unknown sites: {}", some_of(&matched.unknown_sites)));
        }
        if matched.choices.contains(&None) {
            let missing = matched.choices.iter().enumerate().filter(|(_, choice)| choice.is_none());
            faults.push(format!(
                "sites with no placement: {}",
                some_of(missing.map(|(site, _)| problem.sites().name(site)))
            ));
        }
        if !faults.is_empty() {
            return Err(Mismatch { faults });
        }
        let choices = matched.choices.into_iter().flatten().map(|choice| choice as usize);
        Plan::new(matched.cuts.into_iter().flatten().collect(), choices).map_err(Mismatch::of)
    }

    /// The plan as the starting point for replanning. Sites and operators may have come or gone since it was made.
    ///
    /// # Errors
    /// It holds no placements, or places a site twice.
    pub fn previous(&self, problem: &Problem) -> Result<PreviousPlan, Mismatch> {
        let matched = self.matched(problem)?;
        matched.repeats().pop().map_or(Ok(()), |fault| Err(Mismatch::of(fault)))?;
        let mut members = vec![Vec::new(); matched.cuts.len()];
        for (site, choice) in matched.choices.iter().enumerate() {
            choice.inspect(|&choice| members[choice as usize].push(site));
        }
        let mut previous = Previous::new(problem.sites().len());
        matched.cuts.into_iter().zip(members).for_each(|(cut, sites)| previous.set(cut, sites));
        Ok(PreviousPlan {
            cuts: previous,
            gone_sites: matched.unknown_sites.into_iter().map(str::to_owned).collect(),
        })
    }
}

/// A file's placements, set against a problem's names.
#[derive(Default)]
struct Matched<'a> {
    /// `None` where a placement names an unknown operator.
    cuts: Vec<Option<Cut>>,
    choices: Vec<Option<u32>>,
    unknown_operators: Vec<&'a str>,
    unknown_sites: Vec<&'a str>,
    repeated_sites: Vec<&'a str>,
}

impl<'a> Matched<'a> {
    fn new(placements: &'a [Placed], problem: &Problem) -> Self {
        let find_operator = |name: &Name| problem.application().find(&name.0).and_then(NodeId::operator);
        let mut matched = Self::default();
        for placement in placements {
            matched.cuts.push(placement.fog.iter().map(find_operator).collect());
            let unknown = placement.fog.iter().filter(|name| find_operator(name).is_none());
            matched.unknown_operators.extend(unknown.map(|name| name.0.as_str()));
        }
        matched.unknown_operators.sort_unstable();
        matched.unknown_operators.dedup();
        match choices_in_order(placements, problem.sites()) {
            Some(choices) => matched.choices = choices,
            None => matched.look_up_sites(placements, problem.sites()),
        }
        matched
    }

    fn look_up_sites(&mut self, placements: &'a [Placed], sites: &Sites) {
        let find_site = sites.finder();
        self.choices = vec![None; sites.len()];
        for (index, placement) in (0..).zip(placements) {
            for Name(name) in &placement.sites {
                match find_site(name).map(|site| self.choices[site].replace(index)) {
                    None => self.unknown_sites.push(name),
                    Some(Some(_)) => self.repeated_sites.push(name),
                    Some(None) => {}
                }
            }
        }
    }

    fn repeats(&self) -> Vec<String> {
        let fault = || format!("sites placed more than once: {}", some_of(&self.repeated_sites));
        (!self.repeated_sites.is_empty()).then(fault).into_iter().collect()
    }
}

/// Each site's placement, if every site is listed once and each list is in the problem's order, as fogcut writes them.
/// The next site is then at the head of some list, which saves a table of all the names and a cache miss for each.
fn choices_in_order(placements: &[Placed], sites: &Sites) -> Option<Vec<Option<u32>>> {
    if placements.iter().map(|placement| placement.sites.len()).sum::<usize>() != sites.len() {
        return None;
    }
    let mut lists: Vec<_> = placements.iter().map(|placement| placement.sites.iter()).collect();
    let mut heads = HashMap::new();
    for (index, list) in (0_u32..).zip(&mut lists) {
        heads.extend(list.next().map(|name| (name.0.as_str(), index)));
    }
    let mut choices = Vec::with_capacity(sites.len());
    for site in 0..sites.len() {
        let index = heads.remove(sites.name(site))?;
        heads.extend(lists[index as usize].next().map(|name| (name.0.as_str(), index)));
        choices.push(Some(index));
    }
    Some(choices)
}
