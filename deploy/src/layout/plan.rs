//! A flow split by a plan: a flow for each cut, and the cloud's.

use std::collections::BTreeSet;

use fogcut_formats::{Error, RunsOn};
use fogcut_solver::{Cut, Plan, Problem};
use fogcut_words::{count, quoted, show_cores};

use super::engines::{self, CloudSize};
use super::matching::Matching;
use super::{Host, Layout, Program};
use crate::Survey;
use crate::survey::Side;

/// The cloud's index among the hosts. The sites follow it, in the problem's order.
pub(super) const CLOUD: usize = 0;
const CLOUD_NAME: &str = "cloud";

pub(super) struct Splitter<'a> {
    pub survey: &'a Survey,
    pub problem: &'a Problem,
    pub matching: Matching<'a>,
}

impl Layout {
    /// A flow for each cut in a plan, and for the cloud flows that accept every legal cut. The cloud gets so many
    /// `engines`, or else as many as its load needs.
    pub fn of_plan(
        survey: &Survey,
        problem: &Problem,
        plan: &Plan,
        engines: Option<usize>,
    ) -> Result<Self, Error> {
        let splitter = Splitter::new(survey, problem)?;
        let mut layout = Self::default();
        splitter.add_cloud(&mut layout, plan, engines);
        let programs = plan.cuts().iter().map(|cut| splitter.site_program(cut)).collect::<Result<_, _>>()?;
        splitter.add_sites(&mut layout, programs, |site| plan.choices()[site] as usize);
        splitter.describe(&mut layout, plan)?;
        Ok(layout)
    }
}

impl<'a> Splitter<'a> {
    pub fn new(survey: &'a Survey, problem: &'a Problem) -> Result<Self, Error> {
        if problem.sites().iter().any(|site| site.name.eq_ignore_ascii_case(CLOUD_NAME)) {
            let cause = "a site is named \"cloud\", which is the name of the cloud's own host; rename it";
            return Err(survey.flow.error(cause));
        }
        Ok(Self { survey, problem, matching: Matching::new(survey, problem.application())? })
    }

    /// Whether a placed node is at a site that runs `cut`.
    pub fn is_at_site(&self, node: usize, cut: &Cut) -> bool {
        match self.matching.leaders[node] {
            Some(leader) => self.problem.application().is_at_site(leader, cut),
            None => self.survey.side(node) == Some(Side::Site),
        }
    }

    pub fn add_cloud(&self, layout: &mut Layout, plan: &Plan, engines: Option<usize>) {
        let survey = self.survey;
        let least = self.problem.application().smallest_cut();
        let most = self.problem.application().largest_cut();
        let is_reached = |node: usize| !self.is_at_site(node, least);
        let reached: BTreeSet<usize> = survey.placed().filter(|&node| is_reached(node)).collect();
        let crossable = survey.wires().filter(|&(from, to)| self.is_at_site(from, most) && is_reached(to));
        let entries: BTreeSet<usize> = crossable.map(|(_, to)| to).collect();

        layout.singles = engines::singles(survey, &reached);
        let size = CloudSize::new(self, plan, &layout.singles, engines);
        // A central flow stays whole, for the devices that still send to it.
        let is_home = survey.home == RunsOn::Central;
        layout.programs.push(Program {
            name: CLOUD_NAME.into(),
            nodes: if is_home { survey.placed().collect() } else { reached.clone() },
            is_home,
            entries: Some(entries.clone()),
            ..Program::default()
        });
        for engine in 1..size.engines {
            layout.programs.push(Program {
                name: CLOUD_NAME.into(),
                nodes: &reached - &layout.singles,
                entries: Some(&entries - &layout.singles),
                engine,
                ..Program::default()
            });
        }
        layout.hosts.push(Host { programs: (0..size.engines).collect(), ..Host::new(CLOUD_NAME, 0) });
        layout.cloud = Some(size);
    }

    /// Adds each site, with the one of the `programs` that is its `choice`.
    pub fn add_sites(&self, layout: &mut Layout, programs: Vec<Program>, choice: impl Fn(usize) -> usize) {
        let application = self.problem.application();
        let first_program = layout.programs.len();
        layout.programs.extend(programs);
        for (index, site) in self.problem.sites().iter().enumerate() {
            let mut host = Host::new(site.name, first_program + choice(index));
            host.relative_speed = site.relative_speed.unwrap_or(1.0);
            for source in 0..application.sources().len() {
                let rate = self.problem.source_rate(index, source);
                host.source_rates.extend(self.matching.source_part(source).map(|part| (part, rate)));
            }
            let link = (site.uplink.unwrap_or(f64::INFINITY), site.delay.unwrap_or(0.0));
            layout.links.insert((layout.hosts.len(), CLOUD), link);
            layout.hosts.push(host);
        }
    }

    pub fn site_program(&self, cut: &Cut) -> Result<Program, Error> {
        let survey = self.survey;
        self.matching.check_units(|node| self.is_at_site(node, cut))?;
        let mut program = Program {
            name: "site".into(),
            nodes: survey.placed().filter(|&node| self.is_at_site(node, cut)).collect(),
            is_home: survey.home == RunsOn::Gateways,
            speeds: self.matching.speeds(self.problem.application()),
            ..Program::default()
        };
        for (from, to) in survey.wires() {
            match (program.nodes.contains(&from), program.nodes.contains(&to)) {
                (true, false) => _ = program.sends.insert((from, to), vec![Some(CLOUD)]),
                (false, true) => {
                    let [from, to] = [from, to].map(|node| quoted(&survey.flow.label(node)));
                    let cause = format!("{from} would run in the cloud, but feeds {to} at the site");
                    return Err(survey.flow.error(format!("{cause}; import or profile the flow again")));
                }
                (true, true) | (false, false) => {}
            }
        }
        Ok(program)
    }

    fn describe(&self, layout: &mut Layout, plan: &Plan) -> Result<(), Error> {
        let placements = plan.placements();
        let sites_with = |node: usize| -> usize {
            let running = placements.iter().filter(|placement| self.is_at_site(node, placement.cut));
            running.map(|placement| placement.sites.len()).sum()
        };
        let side = |node: usize| match sites_with(node) {
            0 => Some(Side::Cloud),
            sites if sites == plan.site_count() => Some(Side::Site),
            _ => None,
        };
        self.account(layout, side, |node| format!("{}, or else cloud", count(sites_with(node), "site")))?;
        layout.warnings.extend(self.overloaded_site(plan));
        Ok(())
    }

    /// Says where each node runs, given its `side` if it has just one, and else the words for its `mixed` place.
    /// Warns of each that the problem puts where the survey would not.
    pub fn account(
        &self,
        layout: &mut Layout,
        side: impl Fn(usize) -> Option<Side>,
        mixed: impl Fn(usize) -> String,
    ) -> Result<(), Error> {
        let survey = self.survey;
        layout.whereabouts = survey.whereabouts_under(|node| {
            (side(node).map_or_else(|| mixed(node), |side| side.name().into()), side(node))
        });
        for node in survey.placed().filter(|&node| survey.side(node) != side(node)) {
            let place = if survey.side(node) == Some(Side::Site) { "in the cloud" } else { "at the sites" };
            layout.warnings.extend(self.matching.doubt(node, place)?);
        }
        Ok(())
    }

    /// A problem that does not say `max_cores = 1` may give a site's engine more than it can do.
    fn overloaded_site(&self, plan: &Plan) -> Option<String> {
        let meter = fogcut_solver::SiteMeter::new(self.problem, plan).ok()?;
        let sites = self.problem.sites();
        let cores = |site: usize| meter.usage(site).cpu / sites.at(site).relative_speed.unwrap_or(1.0);
        let busiest = (0..sites.len()).max_by(|&a, &b| cores(a).total_cmp(&cores(b)))?;
        // A plan may fill a core to the solver's tolerance.
        const FULL: f64 = 1.0 + 1e-9;
        (cores(busiest) > FULL).then(|| {
            format!(
                "the site {} needs {}, but a Node-RED uses one; plan with max_cores = 1 and the sites' cores",
                quoted(sites.name(busiest)),
                show_cores(cores(busiest))
            )
        })
    }
}
