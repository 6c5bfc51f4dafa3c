//! A problem as the checker is given it: its figures as they were written, and nothing that was worked out from them.
//!
//! It must be a valid problem. The graph has no cycle, indices are in range, and each figure is 0 or from 1e-30 to 1e30.
//! Amounts are in bytes and seconds.

use crate::interval::{Interval, exact};

/// A limit holds within this relative amount.
const TOLERANCE: f64 = 1e-12;

/// A placement problem.
pub struct Model<'a> {
    /// The operators first, so that an operator's index is its node's. Sources are in the order of [`Site::rates`].
    pub nodes: Vec<Node>,
    /// The number of sites.
    pub site_count: usize,
    /// The sites themselves.
    pub sites: &'a dyn Sites,
    /// The limit on all sites' traffic.
    pub bandwidth: Option<f64>,
    /// The links that some sites share.
    pub regions: Vec<Region>,
    /// The most different cuts in a plan.
    pub max_cuts: Option<usize>,
    /// What is minimised.
    pub objective: Objective,
    /// Whether memory limits a site, and is a part of CRU.
    pub counts_memory: bool,
    /// The same for its processor.
    pub counts_cpu: bool,
    /// The bytes a second that one core can send.
    pub send_speed: Option<f64>,
    /// What every response time is longer by.
    pub engine_delay: f64,
    /// Whether a stream that several cloud nodes read crosses the link once.
    pub send_once: bool,
    /// The part by which all rates may rise before a limit breaks.
    pub headroom: f64,
    /// The cuts that sites ran before, as rising lists of operators. `None` is one that the application no longer has.
    pub previous_cuts: Vec<Option<Vec<usize>>>,
    /// What a change of a site's cut costs.
    pub move_cost: f64,
}

/// Gives sites one at a time, so that millions need not be copied.
pub trait Sites: Sync {
    /// The site at an index.
    fn site(&self, index: usize) -> Site<'_>;
}

/// A source, operator or sink.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it is.
    pub role: Role,
    /// The nodes that it reads, each with the share of its stream.
    pub inputs: Vec<(usize, f64)>,
    /// The bytes in a message that it emits. By default that is the largest of its inputs'.
    pub message_size: Option<f64>,
    /// The seconds of a core that sending one of those takes, beside the time for its bytes.
    pub send_time: f64,
}

/// What a node is.
#[derive(Clone, Debug)]
pub enum Role {
    /// A source.
    Source {
        /// Its part of a site's stream. By default, the sources have equal parts.
        share: Option<f64>,
    },
    /// An operator.
    Operator(Operator),
    /// A sink.
    Sink {
        /// Whether it is at the site.
        is_local: bool,
        /// The limit on its mean response time.
        deadline: Option<f64>,
    },
}

/// An operator's figures.
#[derive(Clone, Debug)]
pub struct Operator {
    /// The bytes that it emits for each that it reads.
    pub selectivity: f64,
    /// The seconds of its load that it holds.
    pub window: f64,
    /// The bytes of memory for each of those.
    pub cost: f64,
    /// The memory that it takes wherever it is busy.
    pub footprint: f64,
    /// The bytes a second that one core can put through it.
    pub speed: Option<f64>,
    /// The hardware that it needs wherever it is busy. The case of an ASCII letter does not matter.
    pub needs: Vec<String>,
    /// Whether a site may run it.
    pub is_replicable: bool,
    /// Whether a site must.
    pub is_pinned: bool,
}

/// A site's figures. A limit that it lacks does not hold it back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site<'a> {
    /// The rate of the stream that its sources share.
    pub rate: f64,
    /// A rate for each source, in place of that.
    pub rates: Option<&'a [f64]>,
    /// Its memory.
    pub capacity: Option<f64>,
    /// Its processor cores.
    pub cores: Option<f64>,
    /// Their speed beside those that the operators were measured on. It is 1 by default.
    pub relative_speed: Option<f64>,
    /// The most that it can send.
    pub uplink: Option<f64>,
    /// Its delay to the cloud.
    pub delay: Option<f64>,
    /// Its hardware.
    pub has: &'a [String],
    /// Its own price for 10⁹ bytes.
    pub price_per_gb: Option<f64>,
    /// The index of its region.
    pub region: Option<usize>,
    /// Its index in [`Model::previous_cuts`], unless it is new.
    pub previous: Option<usize>,
}

/// A link that some sites share.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// The index of the region above it.
    pub parent: Option<usize>,
    /// The limit on the traffic of the sites in or below it.
    pub bandwidth: f64,
}

/// What is minimised, besides the cost of moves.
#[derive(Clone, Copy, Debug)]
pub enum Objective {
    /// A weighted sum of CRU and NRU.
    Usage {
        /// The weight of CRU.
        compute_weight: f64,
        /// The weight of NRU.
        network_weight: f64,
    },
    /// All sites' traffic.
    Traffic,
    /// The bill for a month.
    Money {
        /// For sending 10⁹ bytes.
        price_per_gb: f64,
        /// For an hour of a core in the cloud.
        cloud_core_hour: f64,
        /// For an hour of a core at a site.
        site_core_hour: f64,
    },
}

impl Model<'_> {
    /// What the headroom multiplies rates by.
    pub(crate) fn rise(&self) -> Interval {
        Interval::ONE + exact(self.headroom)
    }

    /// Links are the regions, by their indices, and then the top.
    pub(crate) fn top(&self) -> usize {
        self.regions.len()
    }

    /// A link and all those above it.
    pub(crate) fn upward(&self, link: usize) -> impl Iterator<Item = usize> {
        let parent = |&link: &usize| Some(self.regions.get(link)?.parent.unwrap_or(self.top()));
        std::iter::successors(Some(link), parent)
    }

    /// No legal plan sends more through a link at today's rates. It may be infinite.
    pub(crate) fn capacity(&self, link: usize) -> f64 {
        let bandwidth = self.regions.get(link).map(|region| region.bandwidth).or(self.bandwidth);
        bandwidth.map_or(f64::INFINITY, |bandwidth| (tolerated(exact(bandwidth)) / self.rise()).high)
    }
}

/// A limit with its tolerance.
#[inline(always)]
pub(crate) fn tolerated(limit: Interval) -> Interval {
    limit * (Interval::ONE + exact(TOLERANCE))
}
