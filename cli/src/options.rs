//! Arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fogcut_catalog::Solver;
use fogcut_formats::units::{self, Dimension};
use fogcut_formats::{ColumnMap, Overrides, PreviousPlan, ProblemFile};
use fogcut_solver::{Objective, Problem, Settings, Statistics};

use crate::{inputs, terminal};

/// A parser for a quantity of 0 or more.
pub fn quantity(dimension: Dimension) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        units::parse(text, dimension)
            .map_err(|error| error.to_string())
            .and_then(|value| if value >= 0.0 { Ok(value) } else { Err("it must not be negative".into()) })
    }
}

/// A parser for a quantity above 0.
pub fn positive(dimension: Dimension) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        units::parse(text, dimension)
            .map_err(|error| error.to_string())
            .and_then(|value| if value > 0.0 { Ok(value) } else { Err("it must be above 0".into()) })
    }
}

/// A parser for one of some named values, which lists them in the help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: impl IntoIterator<Item = T>,
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let all: Vec<T> = all.into_iter().collect();
    PossibleValuesParser::new(all.iter().copied().map(name))
        .try_map(move |text| all.iter().copied().find(|&value| name(value) == text).ok_or("unknown"))
}

pub fn solver() -> impl TypedValueParser<Value = Solver> {
    one_of(Solver::all(), Solver::name).try_map(Solver::require)
}

/// Parses a rise in all rates, as a fraction.
pub fn headroom(text: &str) -> Result<f64, String> {
    let fraction = quantity(Dimension::Ratio)(text)?;
    if fraction >= 1.0 && !text.contains('%') {
        return Err(format!("{text} could be {text}% or {}%; write the one that you mean", fraction * 100.0));
    }
    Ok(fraction)
}

/// Parses what a move adds to the objective.
pub fn move_cost(text: &str) -> Result<f64, String> {
    if text.contains('%') {
        return Err("this is an amount of the objective, not a part of it".into());
    }
    quantity(Dimension::Ratio)(text)
}

#[derive(Args)]
pub struct ProblemArgs {
    /// The problem, in TOML or JSON
    #[arg(value_name = "PROBLEM")]
    pub problem: PathBuf,
    /// The budget for all sites together, such as "1 Gbit/s", in place of the file's
    #[arg(long, value_name = "RATE", value_parser = positive(Dimension::Rate))]
    pub bandwidth: Option<f64>,
    /// What to minimise, in place of the file's objective
    #[arg(long, value_parser = one_of(Objective::ALL.iter().copied(), Objective::name))]
    pub objective: Option<Objective>,
    #[command(flatten)]
    pub sites: SiteArgs,
}

#[derive(Args)]
pub struct SiteArgs {
    /// Every limit must still hold when all rates rise by this much, such as 20%
    #[arg(long, value_name = "PERCENT", value_parser = headroom)]
    pub headroom: Option<f64>,
    /// The most different cuts that the sites may run, in place of the file's cap
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_cuts: Option<u32>,
    /// A CSV or .xlsx table of sites, in place of the file's
    #[arg(long, value_name = "FILE")]
    pub site_table: Option<PathBuf>,
    #[command(flatten)]
    pub table: TableArgs,
}

// How to read a site table. As a doc comment, this would replace each command's summary in `--help`.
#[derive(Args)]
pub struct TableArgs {
    /// The worksheet that holds the sites [default: the visible one whose headings fit best]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The table's own heading for a key of a site, such as name=Gateway or "capacity=RAM (GiB)". Repeat it for each
    #[arg(long, visible_alias = "columns", value_name = "KEY=HEADING")]
    column: Vec<ColumnMap>,
}

impl TableArgs {
    pub fn columns(&self) -> ColumnMap {
        let mut columns = ColumnMap::default();
        self.column.iter().for_each(|more| columns.merge(more));
        columns
    }
}

impl SiteArgs {
    pub fn overrides(&self) -> Overrides {
        let mut overrides = Overrides::default();
        overrides.headroom = self.headroom;
        overrides.max_cuts = self.max_cuts.map(|cuts| cuts as usize);
        overrides.site_table.clone_from(&self.site_table);
        overrides.columns = self.table.columns();
        overrides.sheet.clone_from(&self.table.sheet);
        overrides
    }
}

impl ProblemArgs {
    pub fn read(&self) -> Result<ProblemFile> {
        self.read_on(None)
    }

    /// Reads the problem on so many threads, or one for each core.
    pub fn read_on(&self, threads: Option<usize>) -> Result<ProblemFile> {
        let mut overrides = self.sites.overrides();
        overrides.bandwidth = self.bandwidth;
        overrides.objective = self.objective;
        overrides.threads = threads;
        inputs::problem(&self.problem, &overrides)
    }
}

#[derive(Args)]
pub struct ReplanArgs {
    /// The plan that the fleet runs now
    #[arg(long, value_name = "PLAN")]
    pub from: Option<PathBuf>,
    /// What each site that changes its cut adds to the objective
    #[arg(long, value_name = "COST", requires = "from", value_parser = move_cost)]
    pub move_cost: Option<f64>,
}

impl ReplanArgs {
    /// The problem with its previous plan, and the names of that plan's sites that are gone.
    pub fn apply(&self, problem: Problem, default_cost: f64) -> Result<(Problem, Vec<String>)> {
        let Some(path) = &self.from else { return Ok((problem, Vec::new())) };
        let PreviousPlan { cuts, gone_sites, .. } = inputs::previous_plan(path, &problem)?;
        Ok((problem.with_previous(cuts, self.move_cost.unwrap_or(default_cost))?, gone_sites))
    }
}

#[derive(Args)]
pub struct LimitArgs {
    /// Stop a search after this long, such as 30 or 500ms, with its best answer
    #[arg(long, value_name = "SECONDS", value_parser = quantity(Dimension::Time))]
    time_limit: Option<f64>,
    /// The most memory for a search [default: 2 GiB, or half of what the process or container has left]
    #[arg(long, value_name = "SIZE", value_parser = positive(Dimension::Size))]
    memory_limit: Option<f64>,
    /// How many threads may work [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
}

#[derive(Args)]
pub struct VerboseArg {
    /// Log what the exact search did, on standard error
    #[arg(long, short)]
    verbose: bool,
}

impl VerboseArg {
    pub fn log(&self, title: &str, statistics: Option<Statistics>) {
        if let Some(statistics) = statistics.filter(|_| self.verbose) {
            let lines: String = statistics.to_string().lines().map(|line| format!("\n  {line}")).collect();
            let lines = if lines.is_empty() { " none was needed" } else { &lines };
            terminal::note(&format!("{title}:{lines}"));
        }
    }
}

impl LimitArgs {
    pub fn threads(&self) -> Option<usize> {
        self.threads.map(usize::from)
    }

    /// Settings that also stop at Ctrl-C.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.time_limit = self.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        settings.memory_limit = self.memory_limit.map_or(settings.memory_limit, |bytes| bytes as usize);
        settings.threads = self.threads();
        settings.interrupt = Some(terminal::interrupt());
        settings
    }
}

#[derive(Args)]
pub struct SearchArgs {
    /// Stop once the plan is proven to be this close to the optimum, such as 1e-4 or 1%
    #[arg(long, default_value = "1e-9", value_parser = quantity(Dimension::Ratio))]
    gap: f64,
    #[command(flatten)]
    limits: LimitArgs,
}

impl SearchArgs {
    pub fn threads(&self) -> Option<usize> {
        self.limits.threads()
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.limits.settings();
        settings.gap = self.gap;
        settings
    }
}

// The settings of every algorithm.
#[derive(Args)]
pub struct TuningArgs {
    #[command(flatten)]
    search: SearchArgs,
    /// Bmin of rcs, as a part of the budget
    #[arg(long, value_name = "PERCENT", default_value = "60%", value_parser = quantity(Dimension::Ratio))]
    rcs_floor: f64,
}

impl TuningArgs {
    pub fn threads(&self) -> Option<usize> {
        self.search.threads()
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.search.settings();
        settings.rcs_floor = self.rcs_floor;
        settings
    }
}
