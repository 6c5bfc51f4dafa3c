//! From a family and its options to a problem.

use fogcut_solver::{Application, Error, Plan, Problem, Sites, limits};

use crate::family::{self, PAPER_DEVICE_RATE};
use crate::random::{Purpose, Random};
use crate::regional::MOST_LEAVES;
use crate::shape::memory_frontier;
use crate::{Family, Shape, budget, fleet, natural, shape};

/// The SOO paper's Bmax and M, at its own number of sites.
const PAPER_BUDGET: f64 = 125_000.0 * 1024.0;
const PAPER_DEVICES: f64 = 40_000.0;
/// What `mixed` and its kin promise of their own DAG.
const LEAST_FRONTIER: usize = 8;

/// What to generate. Start from [`Recipe::new`] and change its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The kind of instance.
    pub family: Family,
    /// N, unless there is a `site_table`. In the paper's families, the budget and the devices scale with it.
    pub sites: usize,
    /// The same seed gives the same instance on every platform and release.
    pub seed: u64,
    /// M, the devices of all sites together, in the paper's families.
    pub devices: Option<u64>,
    /// The equilibrium ratio to reach by scaling all capacities, in the paper's families.
    pub equilibrium: Option<f64>,
    /// Where the budget lies: 0 is the traffic of the unconstrained optimum, and 1 the least possible.
    /// The default is the paper's budget in its families, the seed's draw in `natural`, and 0.5 in the others.
    pub tightness: Option<f64>,
    /// The application's shape, in place of the family's own.
    pub shape: Option<Shape>,
    /// The number of operators, for a shape that has no fixed one.
    pub operators: Option<usize>,
    /// The regions that have sites, in [`Family::Regional`]. The default is one for each 50 sites.
    pub regions: Option<usize>,
    /// The levels of regions there, which is 1 by default. Each has fewer than the one below, by the same factor.
    pub levels: Option<usize>,
    /// Your own application, in place of a generated one.
    pub application: Option<Application>,
    /// Your own sites, in place of generated ones.
    pub site_table: Option<Sites>,
}

/// A generated problem.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The problem as its file states it. [`Instance::posed`] adds what a file has no place for.
    pub problem: Problem,
    /// What one device sends, where the sites' load is a count of devices.
    pub device_rate: Option<f64>,
    /// The SOO paper's equilibrium ratio, for applications of up to 16 operators.
    pub equilibrium: Option<f64>,
    /// Whether the unconstrained optimum is over the budget.
    pub binds: bool,
    /// The headroom to solve it with. It is 0 outside [`Family::Natural`].
    pub headroom: f64,
    /// What to replan it from. There is none outside [`Family::Natural`].
    pub replanning: Option<Replanning>,
}

/// What the fleet of an [`Instance`] runs now, and what a change costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replanning {
    /// A good plan for an earlier load.
    pub previous: Plan,
    /// What each site that changes its cut adds to the objective.
    pub move_cost: f64,
}

impl Instance {
    /// The problem with the instance's headroom and previous plan.
    ///
    /// # Errors
    /// A field was changed to a value that is out of range.
    pub fn posed(&self) -> Result<Problem, Error> {
        let problem = self.problem.clone().into_builder().headroom(self.headroom).build()?;
        match &self.replanning {
            Some(Replanning { previous, move_cost }) => problem.with_previous(previous.clone(), *move_cost),
            None => Ok(problem),
        }
    }
}

impl Recipe {
    /// A family's instance with none of its defaults changed.
    pub fn new(family: Family, sites: usize, seed: u64) -> Self {
        Self {
            family,
            sites,
            seed,
            devices: None,
            equilibrium: None,
            tightness: None,
            shape: None,
            operators: None,
            regions: None,
            levels: None,
            application: None,
            site_table: None,
        }
    }

    /// Generates the instance.
    ///
    /// # Errors
    /// An option is out of range or would have no effect, or your own part breaks a rule of the model.
    pub fn generate(&self) -> Result<Instance, Error> {
        self.validate()?;
        if self.family.is_fleet() {
            return fleet::generate(self);
        }
        let application = self.draw_application()?;
        if self.family == Family::Natural {
            return natural::generate(self, application);
        }
        let count = self.site_count();
        let scale = count as f64 / self.family.default_sites() as f64;
        let random = &mut Random::new(self.seed, Purpose::Sites);
        let sites = match &self.site_table {
            Some(sites) => sites.clone(),
            None if self.family.is_paper() => family::paper_sites(
                self.family,
                count,
                self.devices.unwrap_or((PAPER_DEVICES * scale).round() as u64),
                random,
            )?,
            None if self.family == Family::SooTrap => family::trap_sites(count, random)?,
            None => family::mixed_sites(self.family, count, &frontier_of(&application)?, random)?,
        };
        let all_cloud = || sites.iter().map(|site| site.rate).sum::<f64>();
        let (bandwidth, weight) = if self.family == Family::SooTrap {
            (0.75 * all_cloud(), 100.0 * count as f64)
        } else {
            (PAPER_BUDGET * count as f64 / self.family.default_sites() as f64, 1.0)
        };
        let mut problem =
            Problem::builder(application, sites).bandwidth(bandwidth).compute_weight(weight).build()?;
        if let Some(ratio) = self.equilibrium {
            problem = at_equilibrium(&problem, ratio)?;
        }
        let own_budget = self.family.is_paper() || self.family == Family::SooTrap;
        if let Some(tightness) = self.tightness.or((!own_budget).then_some(0.5)) {
            problem = budget::tighten(problem, tightness)?;
        }
        Ok(Instance {
            device_rate: (self.family.is_paper() && self.site_table.is_none()).then_some(PAPER_DEVICE_RATE),
            equilibrium: budget::equilibrium(&problem),
            binds: budget::binds(&problem)?,
            problem,
            headroom: 0.0,
            replanning: None,
        })
    }

    /// Checks the options without generating anything.
    ///
    /// # Errors
    /// An option is out of range, or would have no effect.
    pub fn validate(&self) -> Result<(), Error> {
        let shape = self.shape.unwrap_or(self.family.shape());
        let own_graph = self.shape.is_some() || self.operators.is_some();
        let faults = [
            (
                !(1..=limits::SITES).contains(&self.site_count()),
                format!("sites must be from 1 to {}", limits::SITES),
            ),
            (
                self.operators.is_some_and(|count| !(1..=limits::NODES - 2).contains(&count)),
                format!("operators must be from 1 to {}", limits::NODES - 2),
            ),
            (
                self.tightness.is_some_and(|value| !(0.0..=1.0).contains(&value)),
                "tightness must be from 0 to 1".into(),
            ),
            (
                self.equilibrium.is_some_and(|ratio| !(1e-9..=1e9).contains(&ratio)),
                "equilibrium must be from 1e-9 to 1e9".into(),
            ),
            (
                self.devices.or(self.equilibrium.map(|_| 0)).is_some() && !self.family.is_paper(),
                "devices and equilibrium are for the paper's families".into(),
            ),
            (
                self.regions.or(self.levels).is_some() && self.family != Family::Regional,
                "regions and levels are for the regional family".into(),
            ),
            (
                self.regions.is_some_and(|count| !(1..=self.sites.min(MOST_LEAVES)).contains(&count)),
                format!("regions must be from 1 to {}", self.sites.min(MOST_LEAVES)),
            ),
            (
                self.levels.is_some_and(|count| !(1..=limits::REGION_DEPTH).contains(&count)),
                format!("levels must be from 1 to {}", limits::REGION_DEPTH),
            ),
            (self.devices.is_some() && self.site_table.is_some(), "a site table has its own devices".into()),
            (
                self.equilibrium.is_some() && self.tightness.is_some(),
                "tightness moves the equilibrium; give one of them".into(),
            ),
            (
                own_graph && self.application.is_some(),
                "your own application has its own shape and operators".into(),
            ),
            (
                self.operators.is_some() && shape.default_operators().is_none(),
                format!("the shape {} has a fixed number of operators", shape.name()),
            ),
            (
                self.family == Family::SooTrap
                    && (own_graph || self.application.is_some() || self.site_table.is_some()),
                "soo-trap needs its own application and sites".into(),
            ),
            (
                self.family.is_fleet() && (own_graph || self.site_table.is_some()),
                "fleet draws its own sites, and takes no shape; it can take your application".into(),
            ),
            (
                !self.family.is_fleet() && self.application.as_ref().is_some_and(fleet::has_fleet_keys),
                "only the fleet family takes an application with footprints, hardware needs or deadlines"
                    .into(),
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::invalid(fault.1)))
    }

    fn site_count(&self) -> usize {
        self.site_table.as_ref().map_or(self.sites, Sites::len)
    }

    fn draw_application(&self) -> Result<Application, Error> {
        if let Some(application) = &self.application {
            return Ok(application.clone());
        }
        if self.family == Family::SooTrap {
            return shape::chain(&[(0.5, 1.0)]);
        }
        let random = &mut Random::new(self.seed, Purpose::Application);
        if self.family == Family::Natural && self.shape.is_none() && self.operators.is_none() {
            return natural::application(random);
        }
        let shape = self.shape.unwrap_or(self.family.shape());
        let operators = self.operators.or(shape.default_operators()).unwrap_or(0);
        loop {
            let application = shape.draw(operators, random)?;
            if shape != Shape::DAG || operators < 12 || frontier_of(&application)?.len() >= LEAST_FRONTIER {
                return Ok(application);
            }
        }
    }
}

/// The compute and traffic of each frontier cut.
fn frontier_of(application: &Application) -> Result<Vec<(f64, f64)>, Error> {
    Ok(memory_frontier(application.clone())?.iter().map(|cut| (cut.compute, cut.traffic)).collect())
}

fn at_equilibrium(problem: &Problem, ratio: f64) -> Result<Problem, Error> {
    let now = budget::equilibrium(problem)
        .ok_or_else(|| Error::invalid("equilibrium needs an application of 1 to 16 operators"))?;
    let scaled = problem
        .sites()
        .iter()
        .map(|site| site.capacity((site.capacity.unwrap_or(0.0) * now / ratio).round()));
    Problem::builder(problem.application().clone(), Sites::from_list(scaled)?)
        .bandwidth(problem.bandwidth())
        .build()
}
