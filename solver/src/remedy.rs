//! What would let a site that no cut fits have one. The checker tries the cuts, so it has passed every remedy.

use hashbrown::HashMap;

use crate::check::Equipment;
use crate::options::{Effort, Kind, KindKey, Kinds, Measure, list_cuts};
use crate::settings::Watch;
use crate::{Cut, Problem, Resource, Settings, SiteMeter, Usage, Violation, limits};

/// The work that listing the cuts to try may take: for a kind of site, and failing that for each site.
const WORK_FOR_A_KIND: usize = 3_000_000;
const WORK_FOR_A_SITE: usize = 30_000_000;
/// The cores or the uplink that a deadline needs are found to within this, relatively.
const PRECISION: f64 = 1e-8;

/// A change that alone gives a site a cut that fits. Amounts allow for any headroom.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Remedy {
    /// A capacity of so many bytes.
    Memory(f64),
    /// So many cores, at the site's own relative speed.
    Cores(f64),
    /// An uplink of so many bytes a second.
    Uplink(f64),
    /// These tags, besides those that it has.
    Hardware(Vec<String>),
    /// A later deadline.
    #[non_exhaustive]
    Deadline {
        /// The sink's index.
        sink: usize,
        /// The deadline that would do.
        seconds: f64,
    },
}

/// One cut at one site.
pub(crate) struct Trial<'a> {
    pub cut: &'a Cut,
    pub violations: Vec<Violation>,
    pub usage: Usage,
}

/// A site's trials of every cut that could be the first to fit it.
pub(crate) struct Trials<'a> {
    pub site: usize,
    problem: &'a Problem,
    meter: &'a SiteMeter<'a>,
    equipment: Equipment,
    /// In the order of the meter's cuts.
    list: Vec<Trial<'a>>,
}

/// What `conclude` makes of each site's trials, in the order of the sites.
pub(crate) fn for_each_site<T>(
    problem: &Problem,
    sites: &[usize],
    conclude: impl Fn(&Trials) -> T,
) -> Vec<T> {
    let kinds = Kinds::new(problem);
    let mut by_kind: HashMap<KindKey, Vec<usize>> = HashMap::new();
    sites.iter().for_each(|&site| by_kind.entry(kinds.key(site)).or_default().push(site));

    let mut conclusions = Vec::with_capacity(sites.len());
    let mut try_cuts = |sites: &[usize], cuts: &[Cut]| {
        let meter = SiteMeter::for_trials(problem, cuts);
        conclusions
            .extend(sites.iter().map(|&site| (site, conclude(&Trials::new(problem, &meter, cuts, site)))));
    };
    for (key, sites) in by_kind {
        let kind = kinds.kind(key);
        if let Some(cuts) = cuts_to_try(problem, &kind, &Measure::for_a_kind(&kind), WORK_FOR_A_KIND) {
            try_cuts(&sites, &cuts);
            continue;
        }
        for site in sites {
            let flows = problem.application().flows(&problem.source_rates([site]));
            let listed = cuts_to_try(problem, &kind, &Measure::for_limits(&kind, &flows), WORK_FOR_A_SITE);
            // With too many to try, a remedy may be more than the least, but it still does.
            let extremes = || {
                [problem.application().smallest_cut(), problem.application().largest_cut()].map(Cut::clone)
            };
            try_cuts(&[site], &listed.unwrap_or_else(|| extremes().into()));
        }
    }
    conclusions.sort_unstable_by_key(|&(site, _)| site);
    conclusions.into_iter().map(|(_, conclusion)| conclusion).collect()
}

/// The cuts that no other beats, with the hardware that a kind has and with all that it lacks.
fn cuts_to_try(problem: &Problem, kind: &Kind, measures: &[Measure], work: usize) -> Option<Vec<Cut>> {
    let settings = Settings::default();
    let watch = Watch::new(&settings);
    let mut effort = Effort::new(&watch);
    let mut cuts = vec![problem.application().smallest_cut().clone()];
    for kind in std::iter::once(kind).chain(&kind.fully_equipped()) {
        cuts.extend(list_cuts(kind, measures, effort.allow(work)).ok()?);
    }
    let mut seen = hashbrown::HashSet::new();
    cuts.retain(|cut| seen.insert(cut.clone()));
    Some(cuts)
}

impl<'a> Trials<'a> {
    fn new(problem: &'a Problem, meter: &'a SiteMeter, cuts: &'a [Cut], site: usize) -> Self {
        let equipment = Equipment::of(problem, site);
        let trial = |(choice, cut): (usize, &'a Cut)| {
            let (violations, usage) = meter.trial(site, &equipment, choice);
            Trial { cut, violations, usage }
        };
        Self { site, problem, meter, equipment, list: cuts.iter().enumerate().map(trial).collect() }
    }

    /// The cut that comes closest to fitting. Missing hardware counts most, then the worst overrun of what the site
    /// has, and then the worst of a deadline: late results are better than none.
    pub fn closest(&self) -> &Trial<'a> {
        let distance = |trial: &&Trial| {
            let mut worst = [0.0_f64; 3];
            for violation in &trial.violations {
                match *violation {
                    Violation::Capacity { used, limit, .. } | Violation::Uplink { used, limit, .. } => {
                        worst[1] = worst[1].max(used / limit);
                    }
                    Violation::Deadline { used, limit, .. } => worst[2] = worst[2].max(used / limit),
                    Violation::Hardware { .. }
                    | Violation::NotReplicable { .. }
                    | Violation::MissingPinned { .. }
                    | Violation::MissingUpstream { .. }
                    | Violation::Cap { .. }
                    | Violation::Region { .. }
                    | Violation::Budget { .. } => worst[0] += 1.0,
                }
            }
            // No figure is below 0, so their bits are in the same order.
            (worst.map(f64::to_bits), trial.usage.traffic.to_bits())
        };
        self.list.iter().min_by_key(distance).expect("the smallest cut is always tried")
    }

    pub fn remedies(&self) -> Vec<Remedy> {
        let memory = self.least_alone(|violation| {
            let Violation::Capacity { resource: Resource::Memory, used, .. } = *violation else {
                return None;
            };
            Some(used)
        });
        let rise = 1.0 + self.problem.headroom();
        let cores = self.least_of(
            |usage| usage.cpu * rise / self.equipment.relative_speed,
            |cores| Equipment { cores, ..self.equipment },
        );
        let uplink =
            self.least_of(|usage| usage.traffic * rise, |uplink| Equipment { uplink, ..self.equipment });
        let mut remedies = Vec::from_iter(memory.map(Remedy::Memory));
        let is_usable = |cores: &f64| self.problem.max_cores().is_none_or(|most| *cores <= most);
        remedies.extend(cores.filter(is_usable).map(Remedy::Cores));
        remedies.extend(uplink.map(Remedy::Uplink));
        remedies.extend(self.fewest_tags().map(Remedy::Hardware));
        for (sink, _) in self.problem.application().deadlines() {
            let seconds = self.least_alone(|violation| {
                let Violation::Deadline { sink: late, used, .. } = *violation else { return None };
                (late == sink && used.is_finite()).then_some(used)
            });
            remedies.extend(seconds.map(|seconds| Remedy::Deadline { sink, seconds }));
        }
        remedies
    }

    /// The least `amount` among the cuts that break just one limit.
    fn least_alone(&self, amount: impl Fn(&Violation) -> Option<f64>) -> Option<f64> {
        let alone = self.list.iter().filter(|trial| trial.violations.len() == 1);
        alone.filter_map(|trial| amount(&trial.violations[0])).reduce(f64::min)
    }

    /// The least of one figure of the equipment with which some cut fits. A cut needs at least its `used`, and a
    /// deadline needs some more than that to spare, which is found by bisection.
    fn least_of(&self, used: impl Fn(&Usage) -> f64, equipped: impl Fn(f64) -> Equipment) -> Option<f64> {
        let mut least = None;
        for (choice, trial) in self.list.iter().enumerate() {
            let fits = |amount: f64| self.meter.trial(self.site, &equipped(amount), choice).0.is_empty();
            let mut low = used(&trial.usage).max(limits::SMALLEST);
            let mut high = least.unwrap_or(limits::LARGEST);
            if low >= high || !fits(high) {
                continue;
            }
            if fits(low) {
                high = low;
            }
            while high > low * (1.0 + PRECISION) {
                let middle = (low * high).sqrt();
                *(if fits(middle) { &mut high } else { &mut low }) = middle;
            }
            least = Some(high);
        }
        least
    }

    /// The fewest tags that are all that some cut lacks.
    fn fewest_tags(&self) -> Option<Vec<String>> {
        let has = self.problem.sites().has(self.site);
        let lacking = |trial: &Trial| {
            let mut tags: Vec<String> = Vec::new();
            for violation in &trial.violations {
                let Violation::Hardware { operator, .. } = *violation else { return None };
                for tag in self.problem.application().operators()[operator].lacks(has) {
                    if !tags.iter().any(|other| other.eq_ignore_ascii_case(tag)) {
                        tags.push(tag.clone());
                    }
                }
            }
            Some(tags)
        };
        self.list.iter().filter_map(lacking).min_by_key(Vec::len)
    }
}
