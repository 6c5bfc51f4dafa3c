//! Reproducible instances of the fog placement problem: the same seed gives the same instance on every
//! platform and release.
//!
//! ```
//! use fogcut_generators::{Family, Recipe};
//! use fogcut_solver::{Settings, Status, solve};
//!
//! let mut recipe = Recipe::new(Family::Mixed, 1000, 7);
//! recipe.tightness = Some(0.8);
//! let instance = recipe.generate()?;
//! assert!(instance.binds);
//! assert_eq!(solve(&instance.problem, &Settings::default())?.status, Status::Optimal);
//! # Ok::<(), fogcut_solver::Error>(())
//! ```

mod budget;
mod family;
mod fleet;
mod natural;
mod published;
mod random;
mod recipe;
mod regional;
mod shape;
mod sum;
mod trace;
mod unbudgeted;

pub use family::{Family, PAPER_DEVICE_RATE};
use fogcut_solver::Error;
use fogcut_words::by_name;
pub use recipe::{Instance, Recipe, Replanning};
pub use shape::Shape;
pub use trace::{Hour, hourly_trace};

impl std::str::FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("family", name, Self::ALL, Self::name).map_err(Error::invalid)
    }
}

impl std::str::FromStr for Shape {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name("shape", name, &Vec::from_iter(Self::all()), Self::name).map_err(Error::invalid)
    }
}
