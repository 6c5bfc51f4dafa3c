//! The frontier with its figures, plus any other cuts that an algorithm may pick.

use super::frontier::pareto_cuts;
use crate::settings::Watch;
use crate::{Application, Cut, Error, Objective, Plan, Problem, Settings, Site, Sites, Stop};

/// Figures this close are the same number rounded two ways, such as 0.8 × 1.25 and 1.
const ROUNDING: f64 = 4e-15;

/// Why there is no table.
#[derive(Debug)]
pub(crate) enum Halt {
    Stopped(Stop),
    Failed(Error),
}

/// A legal cut that no other beats on both compute and traffic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontierCut {
    /// Its operators.
    pub cut: Cut,
    /// What it needs of the problem's resource, for each byte a second of a site's stream.
    pub compute: f64,
    /// The bytes it sends for each byte of a site's stream.
    pub traffic: f64,
}

/// The only cuts that an optimal plan needs, by rising compute and falling traffic. When replanning, a
/// site may also do best to keep its previous cut.
///
/// # Errors
/// The application is too wide: see [`limits::FRONTIER`](crate::limits::FRONTIER).
pub fn frontier(problem: &Problem) -> Result<Vec<FrontierCut>, Error> {
    reduced(problem, &Watch::new(&Settings::default())).map_err(|halt| match halt {
        Halt::Failed(error) => error,
        Halt::Stopped(stop) => Error::failed(format!("stopped: {}", stop.name())),
    })
}

/// The frontier of an application on its own, by its operators' memory.
pub fn memory_frontier(application: Application) -> Result<Vec<FrontierCut>, Error> {
    let sites = Sites::from_list([Site::new("any", 1.0).capacity(1.0)])?;
    frontier(&Problem::builder(application, sites).objective(Objective::Traffic).build()?)
}

fn measured(problem: &Problem, cut: Cut) -> FrontierCut {
    FrontierCut { compute: problem.compute(problem.resource(), &cut), traffic: problem.traffic(&cut), cut }
}

/// Measures each cut afresh and filters again, since the cost of sending can push a cut off the frontier.
fn reduced(problem: &Problem, watch: &Watch) -> Result<Vec<FrontierCut>, Halt> {
    let mut cuts: Vec<_> =
        pareto_cuts(problem, watch)?.into_iter().map(|cut| measured(problem, cut)).collect();
    cuts.sort_by(|a, b| a.compute.total_cmp(&b.compute));
    let below = |a: f64, b: f64| a < b * (1.0 - ROUNDING);
    let mut kept: Vec<FrontierCut> = Vec::with_capacity(cuts.len());
    for cut in cuts {
        match kept.last_mut() {
            Some(last) if !below(last.compute, cut.compute) => {
                let smaller = cut.cut.operators().count() < last.cut.operators().count();
                if below(cut.traffic, last.traffic) || (smaller && cut.traffic <= last.traffic) {
                    *last = cut;
                }
            }
            Some(last) if !below(cut.traffic, last.traffic) => {}
            _ => kept.push(cut),
        }
    }
    Ok(kept)
}

/// Cuts by index: the frontier first, then the others.
pub(crate) struct CutTable {
    pub cuts: Vec<Cut>,
    pub compute: Vec<f64>,
    pub traffic: Vec<f64>,
    pub frontier: usize,
}

impl CutTable {
    /// The table, however long it takes.
    pub fn unwatched(problem: &Problem) -> Result<Self, Error> {
        frontier(problem).map(Self::of)
    }

    pub fn new(problem: &Problem, watch: &Watch) -> Result<Self, Halt> {
        reduced(problem, watch).map(Self::of)
    }

    fn of(frontier: Vec<FrontierCut>) -> Self {
        let mut table = Self { cuts: vec![], compute: vec![], traffic: vec![], frontier: frontier.len() };
        frontier.into_iter().for_each(|entry| table.push(entry));
        table
    }

    /// The index of a legal cut, which is added if it is not there.
    pub fn include(&mut self, problem: &Problem, cut: &Cut) -> u32 {
        let index = self.cuts.iter().position(|other| other == cut).unwrap_or_else(|| {
            self.push(measured(problem, cut.clone()));
            self.cuts.len() - 1
        });
        index as u32
    }

    pub fn plan(&self, choices: Vec<u32>) -> Plan {
        Plan { cuts: self.cuts.clone(), choices }
    }

    fn push(&mut self, entry: FrontierCut) {
        self.cuts.push(entry.cut);
        self.compute.push(entry.compute);
        self.traffic.push(entry.traffic);
    }
}
