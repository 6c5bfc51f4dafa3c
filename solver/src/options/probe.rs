//! The unit that benchmarks of the sites' own options count in.

use pulp::{Simd, WithSimd};

use super::gather::Census;
use super::kernel::{Kernel, Terms};
use super::kind::Kinds;
use super::menu::Menu;
use super::repertoire::legal_cuts;
use crate::limits::usable_part;
use crate::threads::Threads;
use crate::{Cut, Problem};

/// One vector scan that prices every legal cut at every site, and picks each site's best. It stores no option.
pub struct FullPass<'a> {
    problem: &'a Problem,
    census: Census,
    /// For each kind of site.
    menus: Vec<Menu>,
    /// The legal cut that each site picked last, or `u32::MAX` where none fits.
    pub cuts: Vec<u32>,
}

impl<'a> FullPass<'a> {
    /// A scan on one thread. The application must have few enough legal cuts to list.
    pub fn new(problem: &'a Problem) -> Self {
        let legal = legal_cuts(problem.application(), usize::MAX).expect("there is no limit");
        let kinds = Kinds::new(problem);
        let census = Census::new(&kinds, Threads::ONE);
        let menus = census.kinds.iter().map(|&(key, _)| Menu::new(&kinds.kind(key), legal.clone())).collect();
        Self { problem, census, menus, cuts: vec![0; problem.sites().len()] }
    }

    /// Every legal cut.
    pub fn legal_cuts(&self) -> &[Cut] {
        &self.menus[0].cuts
    }

    /// Scans at a price, and gives the picks' total cost and traffic.
    pub fn run(&mut self, price: f64) -> (f64, f64) {
        pulp::Arch::new().dispatch(Scan { pass: self, price })
    }

    /// The same with no vector instructions.
    pub fn run_scalar(&mut self, price: f64) -> (f64, f64) {
        pulp::Arch::Scalar.dispatch(Scan { pass: self, price })
    }
}

struct Scan<'p, 'a> {
    pass: &'p mut FullPass<'a>,
    price: f64,
}

impl WithSimd for Scan<'_, '_> {
    type Output = (f64, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (f64, f64) {
        let FullPass { problem, census, menus, cuts } = self.pass;
        let usable = usable_part(problem.headroom());
        let mut kernel = Kernel::new(problem);
        let mut totals = (0.0, 0.0);
        for (site, cut) in cuts.iter_mut().enumerate() {
            let menu = &menus[census.kind_of(site)];
            kernel.price(simd, menu, &Terms::new(problem, site, usable));
            let best = kernel.best(simd, menu, self.price);
            *cut = best.map_or(u32::MAX, |best| best.index as u32);
            if let Some(best) = best {
                totals = (totals.0 + best.cost, totals.1 + best.traffic);
            }
        }
        totals
    }
}
