//! One site's columns and rows.

use std::fmt::{self, Display};

/// Limits are scaled to this, so that a solver's absolute tolerance of 1e-6 is the model's relative 1e-12.
/// That does not tighten a relative tolerance such as SCIP's, or the one on a variable's being whole.
const SCALED_LIMIT: f64 = 1e6;

/// What it means for a column to be 1.
#[derive(Clone, Copy)]
pub(crate) enum Variable {
    RunsOperator(usize),
    TakesCut(usize),
    /// The sender of that edge puts its whole output on the link.
    SendsWhole {
        edge: usize,
    },
    SendsShare {
        edge: usize,
    },
    Moved,
}

/// What a row demands.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    After {
        operator: usize,
        upstream: usize,
    },
    /// Memory, or CPU where that is the only resource.
    Capacity,
    Cpu,
    Uplink,
    Hardware {
        operator: usize,
    },
    /// An edge that leaves the site is sent one way or the other.
    Delivered {
        edge: usize,
    },
    MovedIfChanged {
        operator: usize,
    },
    OneCut,
    /// A site takes a cut only if that is one of those that the cap allows.
    Open {
        cut: usize,
    },
}

impl Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RunsOperator(operator) => write!(f, "o{operator}"),
            Self::TakesCut(cut) => write!(f, "c{cut}"),
            Self::SendsWhole { edge } => write!(f, "whole{edge}"),
            Self::SendsShare { edge } => write!(f, "share{edge}"),
            Self::Moved => f.write_str("moved"),
        }
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::After { operator, upstream } => write!(f, "o{operator}_after_o{upstream}"),
            Self::Capacity => f.write_str("capacity"),
            Self::Cpu => f.write_str("cpu"),
            Self::Hardware { operator } => write!(f, "o{operator}_hardware"),
            Self::Delivered { edge } => write!(f, "edge{edge}"),
            Self::Uplink => f.write_str("uplink"),
            Self::MovedIfChanged { operator } => write!(f, "o{operator}_moved"),
            Self::Open { cut } => write!(f, "c{cut}_open"),
            Self::OneCut => f.write_str("one_cut"),
        }
    }
}

/// A column's or row's name. It is made of numbers, so no user's name reaches a file's syntax.
pub(crate) struct Name<T> {
    site: usize,
    part: T,
}

impl<T: Display> Display for Name<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "s{}_{}", self.site, self.part)
    }
}

/// A variable that is 0 or 1.
pub struct Column {
    pub(crate) variable: Variable,
    /// What it adds to the objective.
    pub cost: f64,
    /// Its value, if it has no choice.
    pub fixed: Option<bool>,
    /// What it adds to the site's traffic.
    pub(crate) traffic: f64,
}

impl Column {
    /// A free variable that adds nothing.
    pub(crate) fn new(variable: Variable) -> Self {
        Self { variable, cost: 0.0, fixed: None, traffic: 0.0 }
    }

    /// Whether a coefficient for this column can make any difference.
    pub(crate) fn counts(&self, coefficient: f64) -> bool {
        coefficient != 0.0 && self.fixed != Some(false)
    }
}

/// `constant + Σ coefficient × column ≤ limit`, or `= limit`.
pub struct Row {
    pub(crate) rule: Rule,
    /// Each column's index in the block, and its coefficient.
    pub terms: Vec<(usize, f64)>,
    /// The coefficient of the program's column that is always 1.
    pub constant: f64,
    /// Whether the sum must be the limit exactly.
    pub is_equality: bool,
    /// The right-hand side.
    pub limit: f64,
}

impl Row {
    /// The cut whose own column, which all sites share, has a coefficient of −1 here.
    pub fn opened_cut(&self) -> Option<usize> {
        if let Rule::Open { cut } = self.rule { Some(cut) } else { None }
    }

    pub(crate) fn at_most(rule: Rule, terms: Vec<(usize, f64)>, limit: f64) -> Self {
        Self { rule, terms, constant: 0.0, is_equality: false, limit }
    }
}

/// One site's columns, and the rows that hold only those.
#[derive(Default)]
pub struct Block {
    pub(crate) site: usize,
    /// Its variables.
    pub columns: Vec<Column>,
    /// Its constraints.
    pub rows: Vec<Row>,
    /// The site's cost when all its columns are 0.
    pub(crate) base_cost: f64,
    /// Its traffic then.
    pub(crate) base_traffic: f64,
}

impl Block {
    /// A block in which the site takes exactly one of some cuts, each given as its index, cost and traffic.
    pub(crate) fn of_cuts(site: usize, cuts: impl Iterator<Item = (usize, f64, f64)>) -> Self {
        let column = |(cut, cost, traffic)| Column { cost, traffic, ..Column::new(Variable::TakesCut(cut)) };
        let columns: Vec<Column> = cuts.map(column).collect();
        let each_once = (0..columns.len()).map(|column| (column, 1.0)).collect();
        let rows = vec![Row { is_equality: true, ..Row::at_most(Rule::OneCut, each_once, 1.0) }];
        Self { site, columns, rows, ..Self::default() }
    }

    /// Lets the site take only the cuts that are open.
    pub(crate) fn require_open_cuts(&mut self) {
        for (index, column) in self.columns.iter().enumerate() {
            if let Variable::TakesCut(cut) = column.variable {
                self.rows.push(Row::at_most(Rule::Open { cut }, vec![(index, 1.0)], 0.0));
            }
        }
    }

    pub(crate) fn name<T>(&self, part: T) -> Name<T> {
        Name { site: self.site, part }
    }

    /// Adds `constant + Σ coefficient × column ≤ limit`, scaled, with a coefficient for each column in turn.
    pub(crate) fn limit(&mut self, rule: Rule, constant: f64, coefficients: &[f64], limit: f64) {
        let mut terms: Vec<(usize, f64)> = coefficients.iter().copied().enumerate().collect();
        terms.retain(|&(column, coefficient)| self.columns[column].counts(coefficient));
        let largest = terms.iter().map(|&(_, coefficient)| coefficient.abs()).fold(constant, f64::max);
        let Some(scale) = row_scale(largest, limit) else { return };
        for (_, coefficient) in &mut terms {
            *coefficient *= scale;
        }
        self.rows.push(Row { constant: constant * scale, ..Row::at_most(rule, terms, limit * scale) });
    }
}

/// What a row is multiplied by, given its largest term. A row with no terms is left out.
pub(crate) fn row_scale(largest: f64, limit: f64) -> Option<f64> {
    // Beside a tiny limit, the largest term sets the scale, so that it does not grow past what solvers take.
    let size = if limit > 0.0 { limit.max(largest / SCALED_LIMIT) } else { largest };
    (largest > 0.0).then(|| SCALED_LIMIT / size)
}
