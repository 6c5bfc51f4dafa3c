//! The whole program: the sites' blocks, the constant, and the budget's row.

use fogcut_solver::{Cut, Error, Plan, Problem, SiteOptions, site_options};

use crate::block::{Block, Variable, row_scale};
use crate::by_cuts::Cuts;
use crate::by_operators::{Operators, without_idle_operators};

/// The first column, which is fixed at 1. It carries the constants, whose sign readers of MPS disagree on.
pub(crate) const ONE: &str = "one";

/// What the variables stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formulation {
    /// One for each site and operator. It needs no list of cuts. A problem that is not
    /// [linear in them](Self::is_linear_in_operators) is stated by cuts instead.
    ByOperators,
    /// One for each site and frontier cut that fits it, or for each of the site's own options.
    ByCuts,
}

impl Formulation {
    /// Whether a problem has no deadline and no cap.
    pub fn is_linear_in_operators(problem: &Problem) -> bool {
        !problem.application().has_deadlines() && problem.max_cuts().is_none()
    }
}

/// The name of the column that is 1 if any site may take a cut.
pub(crate) fn open_column(cut: usize) -> String {
    format!("open_c{cut}")
}

/// The row that counts those columns.
pub(crate) const CAP: &str = "cap";

enum Shared {
    Operators(Operators),
    Cuts(Cuts),
    Options(SiteOptions),
}

/// A row that sites share, for the budget or a region: `constant + Σ blocks' terms ≤ limit`.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The region, by its index.
    region: Option<usize>,
    /// The coefficient of the column that is always 1.
    pub constant: f64,
    /// The right-hand side.
    pub limit: f64,
    scale: f64,
}

impl Budget {
    pub(crate) fn name(self) -> String {
        self.region.map_or("budget".into(), |region| format!("region{region}"))
    }

    /// A block's columns in this row, by their index in the block, with their coefficients.
    pub fn terms(self, block: &Block) -> impl Iterator<Item = (usize, f64)> {
        let counted = block.columns.iter().enumerate().filter(|(_, column)| column.counts(column.traffic));
        counted.map(move |(index, column)| (index, column.traffic * self.scale))
    }
}

/// Minimises the columns' cost. The columns are the one that is always 1, and then each block's.
pub struct Program<'a> {
    problem: &'a Problem,
    shared: Shared,
    constant_cost: f64,
    /// The row for each region and then for the budget, unless it has no limit or nothing is ever sent through it.
    budgets: Vec<Option<Budget>>,
    cost_scale: f64,
}

impl<'a> Program<'a> {
    /// The program for a problem. It fails only if it needs cuts and they cannot be listed.
    pub fn new(problem: &'a Problem, formulation: Formulation) -> Result<Self, Error> {
        let shared = match formulation {
            Formulation::ByOperators if Formulation::is_linear_in_operators(problem) => {
                Shared::Operators(Operators::new(problem))
            }
            Formulation::ByCuts if problem.is_plain() => Shared::Cuts(Cuts::new(problem)?),
            Formulation::ByOperators | Formulation::ByCuts => Shared::Options(site_options(problem)?),
        };
        let program = Self { problem, shared, constant_cost: 0.0, budgets: Vec::new(), cost_scale: 1.0 };
        let mut constant_cost = 0.0;
        let top = problem.regions().len();
        let mut constant_traffic = vec![0.0; top + 1];
        let mut largest_traffic = vec![0.0_f64; top + 1];
        for block in program.blocks() {
            constant_cost += block.base_cost;
            let counted = block.columns.iter().filter(|column| column.counts(column.traffic));
            let largest = counted.map(|column| column.traffic.abs()).fold(0.0, f64::max);
            for link in program.links(block.site) {
                constant_traffic[link] += block.base_traffic;
                largest_traffic[link] = largest_traffic[link].max(largest);
            }
        }
        let budget = |link: usize| {
            let region = problem.regions().get(link);
            let limit =
                region.map(|region| region.bandwidth).or(problem.bandwidth())? / (1.0 + problem.headroom());
            let scale = row_scale(largest_traffic[link].max(constant_traffic[link]), limit)?;
            Some(Budget {
                region: region.map(|_| link),
                constant: constant_traffic[link] * scale,
                limit: limit * scale,
                scale,
            })
        };
        Ok(Self { constant_cost, budgets: (0..=top).map(budget).collect(), ..program })
    }

    /// The indices into `budgets` of the links that a site sends through.
    fn links(&self, site: usize) -> impl Iterator<Item = usize> {
        self.problem.regions_of(site).chain([self.problem.regions().len()])
    }

    /// Multiplies every cost, for a solver whose tolerances are absolute.
    pub fn scale_costs(&mut self, factor: f64) {
        self.cost_scale *= factor;
    }

    /// The cost of the column that is always 1.
    pub fn constant_cost(&self) -> f64 {
        self.constant_cost * self.cost_scale
    }

    /// The rows that sites share, each with a number of its own.
    pub fn budgets(&self) -> impl Iterator<Item = (usize, Budget)> {
        self.budgets.iter().enumerate().filter_map(|(link, budget)| Some((link, (*budget)?)))
    }

    /// Those of them that a block has terms in.
    pub fn budgets_of(&self, block: &Block) -> impl Iterator<Item = (usize, Budget)> {
        self.links(block.site).filter_map(|link| Some((link, self.budgets[link]?)))
    }

    /// For each of those rows, by its number, its sites.
    pub(crate) fn sites_of_budgets(&self) -> Vec<Vec<u32>> {
        let mut sites = vec![Vec::new(); self.budgets.len()];
        for site in 0..self.problem.sites().len() {
            self.links(site).for_each(|link| sites[link].push(site as u32));
        }
        sites
    }

    /// Each site's block, made afresh.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.problem.sites().len()).map(|site| self.block(site))
    }

    pub(crate) fn block(&self, site: usize) -> Block {
        let mut block = match &self.shared {
            Shared::Operators(operators) => operators.block(self.problem, site),
            Shared::Cuts(cuts) => cuts.block(self.problem, site),
            Shared::Options(options) => {
                Block::of_cuts(site, options.at(site).map(|option| (option.cut, option.cost, option.traffic)))
            }
        };
        if self.problem.max_cuts().is_some() {
            block.require_open_cuts();
        }
        for column in &mut block.columns {
            column.cost *= self.cost_scale;
        }
        block
    }

    /// Under a cap: the number of cuts, each of which has a column after all the blocks', and how many of them may be 1.
    pub fn cap(&self) -> Option<(usize, usize)> {
        let Shared::Options(options) = &self.shared else { return None };
        Some((options.cuts().len(), self.problem.max_cuts()?))
    }

    /// The indices of the cuts that have such a column.
    pub(crate) fn capped_cuts(&self) -> std::ops::Range<usize> {
        0..self.cap().map_or(0, |(cuts, _)| cuts)
    }

    /// The cuts that its variables stand for, unless they stand for operators.
    pub fn cuts(&self) -> Option<Vec<Cut>> {
        match &self.shared {
            Shared::Operators(_) => None,
            Shared::Cuts(cuts) => Some(cuts.all()),
            Shared::Options(options) => Some(options.cuts().to_vec()),
        }
    }

    /// Every column's name in the files, in order.
    pub fn column_names(&self) -> Vec<String> {
        let mut names = vec![ONE.to_owned()];
        for block in self.blocks() {
            names.extend(block.columns.iter().map(|column| block.name(column.variable).to_string()));
        }
        names.extend(self.capped_cuts().map(open_column));
        names
    }

    /// The plan that a value for each column stands for, once rounded. It fails if a site takes no cut.
    pub fn plan(&self, values: &[f64]) -> Result<Plan, Error> {
        let mut values = values.iter().skip(1);
        let mut cuts = self.cuts().unwrap_or_default();
        let mut choices = Vec::new();
        for block in self.blocks() {
            let mut operators = Vec::new();
            let mut choice = usize::MAX;
            for (column, _) in block.columns.iter().zip(&mut values).filter(|&(_, &value)| value > 0.5) {
                match column.variable {
                    Variable::RunsOperator(operator) => operators.push(operator),
                    Variable::TakesCut(cut) => choice = cut,
                    Variable::SendsWhole { .. } | Variable::SendsShare { .. } | Variable::Moved => {}
                }
            }
            if let Shared::Operators(_) = self.shared {
                choice = cuts.len();
                let cut = Cut::from_iter(operators);
                // An idle operator costs nothing, so a solver may run it or not. It matters only to a move.
                let is_kept =
                    self.problem.previous().is_some_and(|previous| previous.cut(block.site) == Some(&cut));
                cuts.push(if is_kept { cut } else { without_idle_operators(self.problem, block.site, &cut) });
            }
            choices.push(choice);
        }
        Plan::new(cuts, choices)
    }
}
