//! The families, and the sites that each draws.

use std::fmt::Write;

use fogcut_solver::{Error, Site, Sites};

use crate::Shape;
use crate::random::Random;

const MIB: f64 = 1_048_576.0;
/// What a device sends in the SOO paper: 4 KiB/s.
pub const PAPER_DEVICE_RATE: f64 = 4096.0;

/// A kind of instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// The SOO paper's best case: sites of 256 MiB, 1 GiB and 2 GiB, in the ratio 2 : 3 : 5.
    PaperBest,
    /// Its worst case and scaling family: equal sites of 256 MiB, with 4,000 devices on average.
    PaperWorst,
    /// The worst case with up to five odd sites, of another capacity or a fractional device count.
    PaperOdd,
    /// The worst case with the same devices at every site.
    PaperIdentical,
    /// The worst case with real-valued rates.
    PaperReal,
    /// Unequal capacities, log-normal rates, and a random DAG with at least eight frontier cuts.
    Mixed,
    /// Mixed sites under 200 operators in 40 parallel branches.
    Wide,
    /// Heavy-tailed load, so that a few sites carry most of it.
    Skewed,
    /// Capacities so small that most sites fit only some of the cuts.
    Tight,
    /// Unequal delays, and uplinks that rule cuts out.
    Links,
    /// One large site whose move `soo` takes first, leaving no room for all the others'.
    SooTrap,
    /// One to three types of hardware, and rates that are alike, tiered, Zipf, uniform, or a few huge among
    /// small. The seed also draws the objective, any headroom, and for half of them a plan to replan from.
    Natural,
    /// Unequal gateways with up to three kinds of sensor, under an application with 39 legal cuts. Memory, CPU,
    /// uplinks, hardware and a deadline all rule some out. The seed also draws the objective: compute or cost.
    Fleet,
    /// The same fleet, with its sites spread over regions whose links are unequally tight.
    Regional,
    /// The same fleet under a cap of four cuts, with each site's load low enough for it to send it all.
    Capped,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = &[
        Self::PaperBest,
        Self::PaperWorst,
        Self::PaperOdd,
        Self::PaperIdentical,
        Self::PaperReal,
        Self::Mixed,
        Self::Wide,
        Self::Skewed,
        Self::Tight,
        Self::Links,
        Self::SooTrap,
        Self::Natural,
        Self::Fleet,
        Self::Regional,
        Self::Capped,
    ];

    /// Its spelling in commands and suites.
    pub fn name(self) -> &'static str {
        match self {
            Self::PaperBest => "paper-best",
            Self::PaperWorst => "paper-worst",
            Self::PaperOdd => "paper-odd",
            Self::PaperIdentical => "paper-identical",
            Self::PaperReal => "paper-real",
            Self::Mixed => "mixed",
            Self::Wide => "wide",
            Self::Skewed => "skewed",
            Self::Tight => "tight",
            Self::Links => "links",
            Self::SooTrap => "soo-trap",
            Self::Natural => "natural",
            Self::Fleet => "fleet",
            Self::Regional => "regional",
            Self::Capped => "capped",
        }
    }

    /// The number of sites when none is asked for. A paper family has the paper's budget at this size.
    pub fn default_sites(self) -> usize {
        self.defaults().0
    }

    /// Whether it draws gateways that each have their own sources.
    pub fn is_fleet(self) -> bool {
        matches!(self, Self::Fleet | Self::Regional | Self::Capped)
    }

    pub(crate) fn is_paper(self) -> bool {
        self.name().starts_with("paper")
    }

    pub(crate) fn shape(self) -> Shape {
        self.defaults().1
    }

    /// The number of sites, and the application's shape.
    fn defaults(self) -> (usize, Shape) {
        match self {
            Self::PaperBest => (30, Shape::PAPER),
            Self::PaperWorst | Self::PaperOdd | Self::PaperIdentical | Self::PaperReal => (10, Shape::PAPER),
            Self::Wide => (100, Shape::BRANCHES),
            Self::Mixed
            | Self::Skewed
            | Self::Tight
            | Self::Links
            | Self::SooTrap
            | Self::Natural
            | Self::Fleet
            | Self::Regional
            | Self::Capped => (100, Shape::DAG),
        }
    }
}

/// Sites named by number, from 1.
pub(crate) fn numbered(count: usize, mut site: impl FnMut(usize) -> Site<'static>) -> Result<Sites, Error> {
    let (mut sites, mut name) = (Sites::new(), String::new());
    for index in 0..count {
        name.clear();
        let _ = write!(name, "{}", index + 1);
        let mut site: Site = site(index);
        site.name = &name;
        sites.push(site)?;
    }
    Ok(sites)
}

/// Splits the devices in proportion to uniform draws. Rounding the running total keeps the sum exact.
pub(crate) fn paper_sites(
    family: Family,
    count: usize,
    devices: u64,
    random: &mut Random,
) -> Result<Sites, Error> {
    let draws: Vec<f64> =
        (0..count).map(|_| if family == Family::PaperIdentical { 1.0 } else { random.unit() }).collect();
    let (total, mut drawn, mut given) = (draws.iter().sum::<f64>(), 0.0, 0.0);
    let odd_every = (count / 5).max(4);
    numbered(count, |index| {
        drawn += draws[index];
        let whole = (devices as f64 * (drawn / total)).round() - given;
        given += whole;
        let is_odd = family == Family::PaperOdd && index % odd_every == 0 && index / odd_every < 5;
        let has_real_devices = matches!(family, Family::PaperReal | Family::PaperIdentical);
        let is_best = family == Family::PaperBest;
        let (devices, mebibytes) = if has_real_devices {
            (devices as f64 * draws[index] / total, 256.0)
        } else if is_best && 10 * index >= 5 * count {
            (whole, 2048.0)
        } else if is_best && 10 * index >= 2 * count {
            (whole, 1024.0)
        } else if is_odd && (index / odd_every).is_multiple_of(2) {
            (whole + random.unit(), 256.0)
        } else if is_odd {
            (whole, random.between(240.0, 272.0).round())
        } else {
            (whole, 256.0)
        };
        Site::new("", devices * PAPER_DEVICE_RATE).capacity(mebibytes * MIB)
    })
}

/// The sites of the families that are not the paper's. `cuts` is the frontier's compute and traffic.
pub(crate) fn mixed_sites(
    family: Family,
    count: usize,
    cuts: &[(f64, f64)],
    random: &mut Random,
) -> Result<Sites, Error> {
    let (first, last) = (cuts[0], cuts[cuts.len() - 1]);
    numbered(count, |_| {
        let rate = if family == Family::Skewed {
            1e6 / libm::pow(random.unit(), 1.0 / 1.2)
        } else {
            random.log_normal(4e6, 1.0)
        };
        let rate = rate.ceil();
        let capacity = if family == Family::Tight {
            rate * (first.0 + (last.0 - first.0) * random.between(0.05, 1.2))
        } else {
            random.log_uniform(256.0 * MIB, 8192.0 * MIB)
        };
        let site = Site::new("", rate).capacity(capacity.max(rate * first.0).ceil());
        if family != Family::Links {
            return site;
        }
        let least = cuts.iter().rfind(|cut| rate * cut.0 <= capacity).unwrap_or(&first).1;
        let uplink = rate * (least + (first.1 - least) * random.between(0.1, 2.0));
        site.uplink(uplink.ceil() + 1.0).delay(random.log_uniform(5.0, 200.0).round() / 1000.0)
    })
}

/// Under one operator that costs 1, the small sites are 80 to 90% full, and the last, with as much load
/// as all of them, is quite full. So its move saves the most, and takes all the slack.
pub(crate) fn trap_sites(count: usize, random: &mut Random) -> Result<Sites, Error> {
    let mut total = 0.0_f64;
    numbered(count, |index| {
        if index + 1 == count {
            return Site::new("", total.max(1.0)).capacity(total.max(1.0));
        }
        let rate = random.between(5e5, 15e5).round();
        total += rate;
        Site::new("", rate).capacity((rate / random.between(0.8, 0.9)).round())
    })
}
