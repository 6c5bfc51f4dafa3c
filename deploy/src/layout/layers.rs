//! A flow split by a three-layer deployment: a flow for each machine.

use std::collections::{BTreeSet, HashSet};

use fogcut_formats::{Error, RunsOn};
use fogcut_solver::NodeId;
use fogcut_solver::throughput::{Deployment, Link};

use super::matching::Matching;
use super::{Host, Layout, Program};
use crate::Survey;
use crate::survey::Side;

struct Placer<'a> {
    survey: &'a Survey,
    deployment: &'a Deployment,
    matching: Matching<'a>,
    /// The machines that have a source, which stand for the sites.
    sites: Vec<usize>,
    /// The machine that stands for the cloud: that of the first sink.
    cloud: Vec<usize>,
}

impl Layout {
    /// A flow for each machine of a three-layer deployment. Replicas on one machine are one node there.
    pub fn of_deployment(survey: &Survey, deployment: &Deployment) -> Result<Self, Error> {
        let application = deployment.application();
        let sources = (0..application.sources().len()).map(NodeId::Source);
        let sites: BTreeSet<usize> =
            sources.flat_map(|source| deployment.machines_of(source)).copied().collect();
        let placer = Placer {
            survey,
            deployment,
            matching: Matching::new(survey, application)?,
            sites: sites.into_iter().collect(),
            cloud: deployment.machines_of(NodeId::Sink(0))[..1].to_vec(),
        };
        placer.matching.check_units(|node| placer.distinct_machines(node))?;
        let both_ways = |link: &Link| {
            let [a, b] = link.between;
            [(a, b), (b, a)].map(|way| (way, (link.bandwidth, link.delay)))
        };
        let mut layout =
            Self { links: deployment.links().iter().flat_map(both_ways).collect(), ..Self::default() };
        placer.add_machines(&mut layout);
        placer.add_wires(&mut layout);
        placer.describe(&mut layout)?;
        Ok(layout)
    }
}

impl Placer<'_> {
    fn machines_at(&self, side: Option<Side>) -> &[usize] {
        if side == Some(Side::Site) { &self.sites } else { &self.cloud }
    }

    /// A placed node's machines, one for each replica.
    fn machines(&self, node: usize) -> &[usize] {
        let own = |leader| self.deployment.machines_of(leader);
        self.matching.leaders[node].map_or_else(|| self.machines_at(self.survey.side(node)), own)
    }

    fn distinct_machines(&self, node: usize) -> BTreeSet<usize> {
        self.machines(node).iter().copied().collect()
    }

    fn add_machines(&self, layout: &mut Layout) {
        let application = self.deployment.application();
        let homes = self.machines_at(Some(self.survey.home_side()));
        for (index, machine) in self.deployment.machines().iter().enumerate() {
            let is_home = homes.contains(&index);
            layout.programs.push(Program { name: machine.name.clone(), is_home, ..Program::default() });
            layout
                .hosts
                .push(Host { relative_speed: machine.relative_speed, ..Host::new(&machine.name, index) });
        }
        let speeds = self.matching.speeds(application);
        for node in self.survey.placed() {
            for &machine in self.machines(node) {
                let program = &mut layout.programs[machine];
                program.nodes.insert(node);
                if let Some(speed) = speeds.get(&node) {
                    *program.speeds.entry(node).or_default() += speed;
                }
            }
        }
        for source in 0..application.sources().len() {
            let Some(part) = self.matching.source_part(source) else { continue };
            let machines = self.deployment.machines_of(NodeId::Source(source));
            for (&machine, rate) in machines.iter().zip(self.deployment.rates(source)) {
                *layout.hosts[machine].source_rates.entry(part).or_default() += rate;
            }
        }
    }

    fn add_wires(&self, layout: &mut Layout) {
        let edges = self.deployment.application().edges().iter();
        let dealt: HashSet<_> = edges
            .filter(|edge| !self.deployment.is_paired(edge))
            .map(|edge| (Some(edge.from), Some(edge.to)))
            .collect();
        for (from, to) in self.survey.wires() {
            let takers = self.machines(to);
            let is_within_a_unit = self.survey.units.of[from] == self.survey.units.of[to];
            let is_dealt = !is_within_a_unit
                && dealt.contains(&(self.matching.leaders[from], self.matching.leaders[to]));
            for &sender in self.machines(from) {
                let stays = if is_dealt {
                    takers.iter().all(|&taker| taker == sender)
                } else {
                    takers.contains(&sender)
                };
                if stays {
                    continue;
                }
                let hosts: Vec<_> =
                    takers.iter().map(|&taker| Some(taker).filter(|_| taker != sender)).collect();
                for &taker in hosts.iter().flatten() {
                    layout.programs[taker].entries.get_or_insert_default().insert(to);
                }
                layout.programs[sender].sends.insert((from, to), hosts);
            }
        }
    }

    fn describe(&self, layout: &mut Layout) -> Result<(), Error> {
        let survey = self.survey;
        let names = |node: usize| {
            let machines = self.distinct_machines(node).into_iter();
            machines
                .map(|machine| self.deployment.machines()[machine].name.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        // One machine can stand for the cloud, and only the sources' own for the sites.
        let side = |node: usize| {
            let machines = self.distinct_machines(node);
            let is_at_sites = machines.iter().eq(&self.sites);
            let is_single = machines.len() == 1;
            let prefers_cloud = survey.side(node) == Some(Side::Cloud) && survey.home == RunsOn::Central;
            match (is_at_sites, is_single) {
                (true, true) if prefers_cloud => Some(Side::Cloud),
                (true, _) => Some(Side::Site),
                (false, true) => Some(Side::Cloud),
                (false, false) => None,
            }
        };
        layout.whereabouts = survey.whereabouts_under(|node| (names(node), side(node)));
        for node in survey.placed().filter(|&node| survey.side(node) != side(node)) {
            layout.warnings.extend(self.matching.doubt(node, &format!("on {}", names(node)))?);
        }
        Ok(())
    }
}
