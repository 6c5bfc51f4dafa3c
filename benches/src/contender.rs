//! A solver in a campaign, and the command line that runs it.

use std::ffi::OsString;
use std::path::Path;

use fogcut_catalog::Solver;
use fogcut_formats::suite::SolverEntry;

/// A built-in algorithm, an outside command or a function of the [`Host`](crate::Host)'s, under the name that results carry.
#[derive(Clone, Debug)]
pub struct Contender {
    /// Its name.
    pub name: String,
    pub(crate) kind: Kind,
    /// How often it runs on each instance, in place of the suite's number.
    pub(crate) repeats: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    BuiltIn { solver: Solver, gap: f64, threads: u16 },
    Outside(Vec<String>),
    Function { description: String, is_stateful: bool },
}

/// What a solver is told of its task, beside the problem.
#[derive(Clone, Copy)]
pub struct Brief<'a> {
    /// The instance's name.
    pub instance: &'a str,
    /// The instance's seed.
    pub seed: u64,
    /// The seed for the solver's own random choices.
    pub run_seed: u64,
    /// The seconds that it should keep to.
    pub time_limit: f64,
    /// The bytes at which it is killed.
    pub memory_limit: u64,
    /// Which step of a trace this is, from 1.
    pub step: Option<usize>,
    /// What each move adds to the objective there.
    pub move_cost: f64,
    /// A folder that is the solver's own, from the first step to the last.
    pub state: &'a Path,
}

/// What fills a command's placeholders.
pub(crate) struct Arguments<'a> {
    pub problem: &'a Path,
    pub plan: &'a Path,
    pub previous: &'a Path,
    pub brief: Brief<'a>,
}

impl Contender {
    pub(crate) fn of(entry: &SolverEntry) -> Result<Self, String> {
        let SolverEntry { name, command, algorithm, gap, threads, repeats, .. } = entry;
        let contender = match command {
            None => Self::built_in(name, algorithm.as_ref().unwrap_or(name), *gap, *threads),
            Some(_) if algorithm.is_some() || gap.is_some() || threads.is_some() => {
                Err("algorithm, gap and threads are for built-in solvers, not for a command".into())
            }
            Some(command) => Self::outside(name, command),
        };
        Ok(Self { repeats: *repeats, ..contender? })
    }

    /// A function that the host runs. Results with another `description` under its name are never mixed with its own.
    pub fn function(name: String, description: String, is_stateful: bool) -> Self {
        Self { name, kind: Kind::Function { description, is_stateful }, repeats: None }
    }

    /// A built-in algorithm by its name, or else a command.
    pub fn named(name: &str, what: &str) -> Result<Self, String> {
        if what.contains([' ', '{']) {
            Self::outside(name, what)
        } else {
            Self::built_in(name, what, None, None)
        }
    }

    fn built_in(name: &str, algorithm: &str, gap: Option<f64>, threads: Option<u16>) -> Result<Self, String> {
        if gap.is_some_and(|gap| !(0.0..=1.0).contains(&gap)) || threads == Some(0) {
            return Err("gap must be from 0 to 1, and threads at least 1".into());
        }
        let kind = Kind::BuiltIn {
            solver: algorithm.parse().map_err(|error: fogcut_solver::Error| error.message)?,
            gap: gap.unwrap_or(fogcut_solver::OPTIMAL_GAP),
            threads: threads.unwrap_or(1),
        };
        Ok(Self { name: name.into(), kind, repeats: None })
    }

    fn outside(name: &str, command: &str) -> Result<Self, String> {
        let words = shlex::split(command).ok_or("the command has an unclosed quote")?;
        if name.trim().is_empty() || !words.iter().any(|word| word.contains("{plan}")) {
            return Err("a solver needs a name, and {plan} in its command, as in 'mine=python3 mine.py {problem} {plan}'".into());
        }
        Ok(Self { name: name.into(), kind: Kind::Outside(words), repeats: None })
    }

    /// Why this build cannot run it, if it cannot.
    pub fn obstacle(&self) -> Option<fogcut_solver::Error> {
        match self.kind {
            Kind::BuiltIn { solver, .. } => solver.require().err(),
            Kind::Outside(_) | Kind::Function { .. } => None,
        }
    }

    /// Whether it starts from its plan for the instance before.
    pub(crate) fn is_stateful(&self) -> bool {
        match &self.kind {
            Kind::BuiltIn { solver, .. } => solver.is_stateful(),
            Kind::Outside(words) => words.iter().any(|word| word.contains("{previous}")),
            Kind::Function { is_stateful, .. } => *is_stateful,
        }
    }

    /// The built-in algorithm that it is, if it is one.
    pub fn algorithm(&self) -> Option<Solver> {
        if let Kind::BuiltIn { solver, .. } = self.kind { Some(solver) } else { None }
    }

    pub(crate) fn describe(&self) -> String {
        match &self.kind {
            Kind::BuiltIn { solver, gap, threads } => {
                format!("{} --gap {gap:e} --threads {threads}", solver.name())
            }
            Kind::Outside(words) => format!("{words:?}"),
            Kind::Function { description, .. } => description.clone(),
        }
    }

    /// The command line that runs it. A function has none.
    pub(crate) fn command(&self, fogcut: &[OsString], arguments: &Arguments) -> Vec<String> {
        let brief = arguments.brief;
        let values = [
            ("{problem}", arguments.problem.display().to_string()),
            ("{plan}", arguments.plan.display().to_string()),
            ("{previous}", arguments.previous.display().to_string()),
            ("{state}", brief.state.display().to_string()),
            ("{instance}", brief.instance.to_owned()),
            ("{seed}", brief.seed.to_string()),
            ("{run_seed}", brief.run_seed.to_string()),
            ("{time_limit}", brief.time_limit.to_string()),
            ("{step}", brief.step.unwrap_or(1).to_string()),
            ("{move_cost}", brief.move_cost.to_string()),
        ];
        // One pass over each word, so that a path is never searched for placeholders itself.
        let fill = |word: &str| -> String {
            let part = |part: &str| {
                values
                    .iter()
                    .find_map(|(key, value)| Some(format!("{}{value}", part.strip_suffix(key)?)))
                    .unwrap_or(part.into())
            };
            word.split_inclusive('}').map(part).collect()
        };
        match &self.kind {
            Kind::Function { .. } => Vec::new(),
            Kind::Outside(words) => words.iter().map(|word| fill(word)).collect(),
            Kind::BuiltIn { solver, gap, threads } => {
                let options = [
                    ("--algorithm", solver.name().to_owned()),
                    ("--gap", gap.to_string()),
                    ("--threads", threads.to_string()),
                    ("--time-limit", fill("{time_limit}")),
                    // The search should stop with its best plan well before its whole process is killed.
                    ("--memory-limit", brief.memory_limit.div_ceil(2).to_string()),
                    ("--output", fill("{plan}")),
                ];
                let from =
                    (solver.is_stateful() || brief.step.is_some()).then(|| ("--from", fill("{previous}")));
                let move_cost = brief.step.map(|_| ("--move-cost", fill("{move_cost}")));
                let options = options.into_iter().chain(from).chain(move_cost);
                let options = options.flat_map(|(flag, value)| [flag.into(), value]);
                let fogcut = fogcut.iter().map(|word| word.display().to_string());
                fogcut.chain(["solve".into(), fill("{problem}")]).chain(options).collect()
            }
        }
    }
}

impl std::str::FromStr for Contender {
    type Err = String;

    /// `NAME=COMMAND`, or a built-in algorithm's name.
    fn from_str(text: &str) -> Result<Self, String> {
        Self::of(&text.into())
    }
}
