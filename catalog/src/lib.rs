//! Every algorithm that fogcut offers, by name: the solver's own, and those of HiGHS with the `highs` feature.
//!
//! ```
//! use fogcut_catalog::Solver;
//! use fogcut_solver::Algorithm;
//!
//! assert_eq!("soo".parse(), Ok(Solver::BuiltIn(Algorithm::Soo)));
//! let solver: Solver = "highs-cuts".parse()?;
//! assert_eq!(solver.require().is_ok(), cfg!(feature = "highs"));
//! # Ok::<(), fogcut_solver::Error>(())
//! ```

use fogcut_mip::Formulation;
#[cfg(feature = "highs")]
use fogcut_oracle::propose;
use fogcut_solver::{Algorithm, Error, Outcome, Problem, Replanner, Settings, Step, solve, solve_with};
use fogcut_words::by_name;

const NO_HIGHS: &str = "this build has no HiGHS. Install cmake, libclang and a C++ compiler, \
    then build with `cargo install --path cli --locked --features highs`";

#[cfg(not(feature = "highs"))]
fn propose(_: &Problem, _: &Settings, _: Formulation) -> Result<fogcut_solver::Proposal, Error> {
    Err(Error::failed(NO_HIGHS))
}

/// Any algorithm that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// One of the solver library's own.
    BuiltIn(Algorithm),
    /// HiGHS, with a variable for each site and operator.
    Highs,
    /// HiGHS, with a variable for each site and frontier cut.
    HighsCuts,
}

/// What runs an algorithm.
enum Engine {
    Own(Algorithm),
    Highs(Formulation),
}

impl Solver {
    /// All of them, whether or not this build can run them.
    pub fn all() -> impl Iterator<Item = Self> {
        Algorithm::ALL.iter().copied().map(Self::BuiltIn).chain([Self::Highs, Self::HighsCuts])
    }

    /// Its spelling in flags and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::BuiltIn(algorithm) => algorithm.name(),
            Self::Highs => "highs",
            Self::HighsCuts => "highs-cuts",
        }
    }

    fn engine(self) -> Engine {
        match self {
            Self::BuiltIn(algorithm) => Engine::Own(algorithm),
            Self::Highs => Engine::Highs(Formulation::ByOperators),
            Self::HighsCuts => Engine::Highs(Formulation::ByCuts),
        }
    }

    /// The solver itself, if this build can run it.
    ///
    /// # Errors
    /// It cannot. The message says how to get a build that can.
    pub fn require(self) -> Result<Self, Error> {
        match self.engine() {
            Engine::Highs(_) if !cfg!(feature = "highs") => Err(Error::invalid(NO_HIGHS)),
            Engine::Own(_) | Engine::Highs(_) => Ok(self),
        }
    }

    /// The solver itself, if its bounds come with a [certificate](Settings::certify).
    ///
    /// # Errors
    /// They do not.
    pub fn require_certificates(self) -> Result<Self, Error> {
        if matches!(self, Self::BuiltIn(algorithm) if algorithm.gives_a_bound()) {
            return Ok(self);
        }
        let name = self.name();
        Err(Error::invalid(format!(
            "{name} writes no certificate; one from exact can prove any algorithm's plan optimal"
        )))
    }

    /// Whether a move cost changes its plan.
    pub fn weighs_moves(self) -> bool {
        match self.engine() {
            Engine::Own(algorithm) => algorithm.weighs_moves(),
            Engine::Highs(_) => true,
        }
    }

    /// Whether it carries on from its previous plan, even where moves are free.
    pub fn is_stateful(self) -> bool {
        match self.engine() {
            Engine::Own(algorithm) => algorithm.is_stateful(),
            Engine::Highs(_) => false,
        }
    }

    /// Solves a problem and checks the plan. The settings' own algorithm is ignored.
    ///
    /// # Errors
    /// As for [`solve`]; or this build cannot run it, or HiGHS fails.
    pub fn solve(self, problem: &Problem, settings: &Settings) -> Result<Outcome, Error> {
        match self.engine() {
            Engine::Own(algorithm) => solve(problem, &running(algorithm, settings)),
            Engine::Highs(formulation) => {
                solve_with(problem, settings, |problem, settings| propose(problem, settings, formulation))
            }
        }
    }

    /// Takes a replanner's next step. The settings' own algorithm is ignored.
    ///
    /// # Errors
    /// As for [`Replanner::step`]; or this build cannot run it, or HiGHS fails.
    pub fn step(
        self,
        replanner: &mut Replanner,
        rates: Vec<f64>,
        settings: &Settings,
    ) -> Result<Step, Error> {
        match self.engine() {
            Engine::Own(algorithm) => replanner.step(rates, &running(algorithm, settings)),
            Engine::Highs(formulation) => replanner
                .step_with(rates, settings, |problem, settings| propose(problem, settings, formulation)),
        }
    }
}

fn running(algorithm: Algorithm, settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.algorithm = algorithm;
    settings
}

impl std::str::FromStr for Solver {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("algorithm", name, &Vec::from_iter(Self::all()), Self::name).map_err(Error::invalid)
    }
}
