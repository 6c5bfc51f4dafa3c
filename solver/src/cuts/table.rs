//! The frontier with its figures, plus any other cuts that an algorithm may pick.

use hashbrown::HashMap;

use super::frontier::pareto_cuts;
use super::members::{List, Members};
use crate::settings::Watch;
use crate::{Cut, Error, Plan, Problem, Settings, Stop};

/// Figures this close are the same number rounded two ways, such as 0.8 × 1.25 and 1.
const ROUNDING: f64 = 4e-15;

/// Why there is no table.
#[derive(Debug)]
pub(crate) enum Halt {
    Stopped(Stop),
    Failed(Error),
}

impl Halt {
    /// For work that nothing was to stop.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Stopped(stop) => Error::failed(format!("stopped: {}", stop.name())),
        }
    }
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
/// The application is too wide: see [`limits::FRONTIER`](crate::limits::FRONTIER). Or the problem is not
/// [plain](Problem::is_plain), so that each site has [options of its own](crate::site_options).
pub fn frontier(problem: &Problem) -> Result<Vec<FrontierCut>, Error> {
    let table = CutTable::unwatched(problem)?;
    let figures = table.compute.iter().zip(&table.traffic);
    let entry = |(cut, (&compute, &traffic))| FrontierCut { cut, compute, traffic };
    Ok(table.frontier_cuts().into_iter().zip(figures).map(entry).collect())
}

/// A cut on its way into the table.
struct Candidate {
    members: List,
    size: u16,
    compute: f64,
    traffic: f64,
}

/// Filters the cuts again by their final figures, since the cost of sending can push a cut off the frontier.
fn reduced(mut cuts: Vec<Candidate>) -> Vec<Candidate> {
    cuts.sort_by(|a, b| a.compute.total_cmp(&b.compute));
    let below = |a: f64, b: f64| a < b * (1.0 - ROUNDING);
    let mut kept: Vec<Candidate> = Vec::with_capacity(cuts.len());
    for cut in cuts {
        match kept.last_mut() {
            Some(last) if !below(last.compute, cut.compute) => {
                if below(cut.traffic, last.traffic) || (cut.size < last.size && cut.traffic <= last.traffic) {
                    *last = cut;
                }
            }
            Some(last) if !below(cut.traffic, last.traffic) => {}
            _ => kept.push(cut),
        }
    }
    kept
}

/// A table that is kept from one solve to the next. The frontier does not depend on rates, limits or moves.
#[derive(Default)]
pub(crate) struct KeptTable(Option<CutTable>);

impl KeptTable {
    /// The table, which is listed if none is kept.
    pub fn take(&mut self, problem: &Problem, watch: &Watch) -> Result<CutTable, Halt> {
        self.0.take().map_or_else(|| CutTable::new(problem, watch), Ok)
    }

    /// The table, however long it takes.
    pub fn take_unwatched(&mut self, problem: &Problem) -> Result<CutTable, Error> {
        self.0.take().map_or_else(|| CutTable::unwatched(problem), Ok)
    }

    /// Keeps the frontier, and drops the other cuts that one solve added.
    pub fn keep(&mut self, mut table: CutTable) {
        table.compute.truncate(table.frontier);
        table.traffic.truncate(table.frontier);
        table.others.clear();
        self.0 = Some(table);
    }
}

/// Cuts by index: the frontier first, then the others.
pub(crate) struct CutTable {
    pub compute: Vec<f64>,
    pub traffic: Vec<f64>,
    /// The number of cuts on the frontier.
    pub frontier: usize,
    members: Members,
    lists: Vec<List>,
    sizes: Vec<u16>,
    /// The index of each cut that is off the frontier.
    others: HashMap<Cut, u32>,
}

impl CutTable {
    /// The table, however long it takes.
    pub fn unwatched(problem: &Problem) -> Result<Self, Error> {
        Self::new(problem, &Watch::new(&Settings::default())).map_err(Halt::into_error)
    }

    pub fn new(problem: &Problem, watch: &Watch) -> Result<Self, Halt> {
        if !problem.is_plain() {
            let cause = "no one frontier serves all of this problem's sites; each has options of its own";
            return Err(Halt::Failed(Error::invalid(cause)));
        }
        let (partials, members) = pareto_cuts(problem, watch)?;
        let lists: Vec<List> = partials.iter().map(|partial| partial.members).collect();
        let demands = members.sums(&lists, |operator| problem.demand(problem.resource(), operator));
        let sending = problem.send_demand(problem.resource());
        let candidates = partials.iter().zip(demands).map(|(partial, demand)| {
            let traffic = partial.traffic.value();
            Candidate {
                members: partial.members,
                size: partial.size,
                compute: demand + sending * traffic,
                traffic,
            }
        });
        let cuts = reduced(candidates.collect());
        Ok(Self {
            compute: cuts.iter().map(|cut| cut.compute).collect(),
            traffic: cuts.iter().map(|cut| cut.traffic).collect(),
            frontier: cuts.len(),
            members,
            lists: cuts.iter().map(|cut| cut.members).collect(),
            sizes: cuts.iter().map(|cut| cut.size).collect(),
            others: HashMap::new(),
        })
    }

    pub fn frontier_cuts(&self) -> Vec<Cut> {
        self.members.cuts(&self.lists)
    }

    /// The index of a legal cut, which is added if it is not there.
    pub fn include(&mut self, problem: &Problem, cut: &Cut) -> u32 {
        let compute = problem.compute(problem.resource(), cut);
        let first = self.compute[..self.frontier].partition_point(|&each| each < compute * (1.0 - ROUNDING));
        let mut alike =
            (first..self.frontier).take_while(|&index| self.compute[index] <= compute * (1.0 + ROUNDING));
        let size = cut.operators().count();
        let is_cut = |&index: &usize| {
            usize::from(self.sizes[index]) == size
                && self.members.operators(self.lists[index]).all(|each| cut.contains(each))
        };
        if let Some(index) = alike.find(is_cut) {
            return index as u32;
        }
        *self.others.entry(cut.clone()).or_insert_with(|| {
            self.compute.push(compute);
            self.traffic.push(problem.traffic(cut));
            self.compute.len() as u32 - 1
        })
    }

    pub fn plan(&self, choices: Vec<u32>) -> Plan {
        let mut lists = self.lists.clone();
        // Spelling out a long frontier takes longer than finding the few cuts on it that are taken.
        if self.sizes.iter().map(|&size| usize::from(size)).sum::<usize>() > choices.len() {
            lists.fill(List::EMPTY);
            for index in choices.iter().map(|&choice| choice as usize).filter(|&index| index < self.frontier)
            {
                lists[index] = self.lists[index];
            }
        }
        let mut cuts = self.members.cuts(&lists);
        cuts.resize(self.compute.len(), Cut::default());
        self.others.iter().for_each(|(cut, &index)| cuts[index as usize] = cut.clone());
        Plan { cuts, choices }
    }
}
