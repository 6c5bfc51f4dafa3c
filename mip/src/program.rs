//! The whole program: the sites' blocks, the constant, and the budget's row.

use fogcut_solver::{Cut, Error, Plan, Problem, SiteOptions, site_options};

use crate::block::{Block, Variable, row_scale};
use crate::by_cuts::Cuts;
use crate::by_operators::{Operators, without_idle_operators};

/// The first column, which is fixed at 1. It carries the constants, whose sign readers of MPS disagree on.
pub(crate) const ONE: &str = "one";
/// The last row.
pub(crate) const BUDGET: &str = "budget";

/// What the variables stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formulation {
    /// One for each site and operator. It needs no list of cuts. A deadline is not linear in these variables, so a
    /// problem that has one is stated by cuts instead.
    ByOperators,
    /// One for each site and frontier cut that fits it, or for each of the site's own options.
    ByCuts,
}

enum Shared {
    Operators(Operators),
    Cuts(Cuts),
    Options(SiteOptions),
}

/// The row that all sites share: `constant + Σ blocks' terms ≤ limit`.
#[derive(Clone, Copy)]
pub struct Budget {
    /// The coefficient of the column that is always 1.
    pub constant: f64,
    /// The right-hand side.
    pub limit: f64,
    scale: f64,
}

impl Budget {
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
    budget: Option<Budget>,
    cost_scale: f64,
}

impl<'a> Program<'a> {
    /// The program for a problem. It fails only if it needs cuts and they cannot be listed.
    pub fn new(problem: &'a Problem, formulation: Formulation) -> Result<Self, Error> {
        let has_deadlines = problem.application().deadlines().next().is_some();
        let shared = match formulation {
            Formulation::ByOperators if !has_deadlines => Shared::Operators(Operators::new(problem)),
            Formulation::ByCuts if problem.is_plain() => Shared::Cuts(Cuts::new(problem)?),
            Formulation::ByOperators | Formulation::ByCuts => Shared::Options(site_options(problem)?),
        };
        let program = Self { problem, shared, constant_cost: 0.0, budget: None, cost_scale: 1.0 };
        let mut constant_cost = 0.0;
        let mut constant_traffic = 0.0;
        let mut largest_traffic: f64 = 0.0;
        for block in program.blocks() {
            constant_cost += block.base_cost;
            constant_traffic += block.base_traffic;
            for column in block.columns.iter().filter(|column| column.counts(column.traffic)) {
                largest_traffic = largest_traffic.max(column.traffic.abs());
            }
        }
        let budget = problem.bandwidth().and_then(|bandwidth| {
            let limit = bandwidth / (1.0 + problem.headroom());
            let scale = row_scale(largest_traffic.max(constant_traffic), limit)?;
            Some(Budget { constant: constant_traffic * scale, limit: limit * scale, scale })
        });
        Ok(Self { constant_cost, budget, ..program })
    }

    /// Multiplies every cost, for a solver whose tolerances are absolute.
    pub fn scale_costs(&mut self, factor: f64) {
        self.cost_scale *= factor;
    }

    /// The cost of the column that is always 1.
    pub fn constant_cost(&self) -> f64 {
        self.constant_cost * self.cost_scale
    }

    /// The budget's row, unless there is no budget or nothing is ever sent.
    pub fn budget(&self) -> Option<Budget> {
        self.budget
    }

    /// Each site's block, made afresh.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.problem.sites().len()).map(|site| {
            let mut block = match &self.shared {
                Shared::Operators(operators) => operators.block(self.problem, site),
                Shared::Cuts(cuts) => cuts.block(self.problem, site),
                Shared::Options(options) => Block::of_cuts(
                    site,
                    options.at(site).map(|option| (option.cut, option.cost, option.traffic)),
                ),
            };
            for column in &mut block.columns {
                column.cost *= self.cost_scale;
            }
            block
        })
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
