//! Messages moving through bounded queues, tick by tick. It shares no code with the models.

use fogcut_solver::NodeId;
use fogcut_solver::throughput::Deployment;

const QUEUE: usize = 60;
const TICK: f64 = 0.002;

/// A replica, or one stream's place on a link.
struct Stage {
    waiting: usize,
    /// The machine or link that it draws on, and the seconds of that which a message takes.
    resource: Option<usize>,
    seconds: f64,
    /// The seconds that it may still use this tick: one core's for a replica.
    allowance: f64,
    /// For a source, the messages that come in a second.
    rate: f64,
    owed: f64,
    outlets: Vec<Outlet>,
    is_sink: bool,
}

struct Outlet {
    each: f64,
    owed: f64,
    stage: usize,
}

fn stage(resource: Option<usize>, seconds: f64) -> Stage {
    Stage {
        waiting: 0,
        resource,
        seconds,
        allowance: 0.0,
        rate: 0.0,
        owed: 0.0,
        outlets: Vec::new(),
        is_sink: false,
    }
}

fn stages(deployment: &Deployment) -> Vec<Stage> {
    let (application, machines) = (deployment.application(), deployment.machines());
    let (mut stages, mut first) = (Vec::new(), std::collections::HashMap::new());
    for node in application.nodes() {
        first.insert(node, stages.len());
        for (replica, &machine) in deployment.machines_of(node).iter().enumerate() {
            stages.push(match node {
                NodeId::Source(source) => {
                    Stage { rate: deployment.rates(source)[replica], ..stage(None, 0.0) }
                }
                NodeId::Operator(index) => stage(
                    Some(machine),
                    1.0 / application.operators()[index].speed.unwrap() / machines[machine].relative_speed,
                ),
                NodeId::Sink(_) => Stage { is_sink: true, ..stage(None, 0.0) },
            });
        }
    }
    for edge in application.edges() {
        let (senders, receivers) = (deployment.machines_of(edge.from), deployment.machines_of(edge.to));
        let out =
            edge.share * edge.from.operator().map_or(1.0, |index| application.operators()[index].selectivity);
        for (s, &from) in senders.iter().enumerate() {
            for (r, &to) in receivers.iter().enumerate().filter(|&(r, _)| senders != receivers || r == s) {
                let mut target = first[&edge.to] + r;
                if let Some(link) = deployment
                    .links()
                    .iter()
                    .position(|link| link.between == [from, to] || link.between == [to, from])
                {
                    let way = machines.len() + 2 * link + usize::from(from < to);
                    stages.push(Stage {
                        outlets: vec![Outlet { each: 1.0, owed: 0.0, stage: target }],
                        ..stage(Some(way), 1.0 / deployment.links()[link].bandwidth)
                    });
                    target = stages.len() - 1;
                }
                let each = if senders == receivers { out } else { out / receivers.len() as f64 };
                stages[first[&edge.from] + s].outlets.push(Outlet { each, owed: 0.0, stage: target });
            }
        }
    }
    stages
}

/// The messages a second that reach the sinks, after a warm-up. A message is one byte.
pub fn throughput(deployment: &Deployment) -> f64 {
    let mut stages = stages(deployment);
    let sizes: Vec<f64> = deployment
        .machines()
        .iter()
        .map(|machine| machine.cores)
        .chain(vec![1.0; 2 * deployment.links().len()])
        .collect();
    let (mut seconds_left, mut delivered, ticks) = (vec![0.0_f64; sizes.len()], 0_u32, 20_000);
    for tick in 0..2 * ticks {
        seconds_left.iter_mut().zip(&sizes).for_each(|(left, size)| *left = left.min(0.0) + size * TICK);
        for stage in &mut stages {
            stage.allowance = stage.allowance.min(0.0) + TICK;
            stage.owed += stage.rate * TICK;
            stage.waiting =
                (stage.waiting + stage.owed as usize).min(if stage.rate > 0.0 { QUEUE } else { usize::MAX });
            stage.owed = stage.owed.fract();
        }
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for index in (0..stages.len()).map(|turn| (turn + tick) % stages.len()).collect::<Vec<_>>() {
                let here = &stages[index];
                let has_time =
                    here.resource.is_none_or(|resource| seconds_left[resource] > 0.0 && here.allowance > 0.0);
                if here.waiting == 0
                    || !has_time
                    || here.outlets.iter().any(|outlet| stages[outlet.stage].waiting >= QUEUE)
                {
                    continue;
                }
                let here = &mut stages[index];
                (here.waiting, here.allowance, has_moved) =
                    (here.waiting - 1, here.allowance - here.seconds, true);
                here.resource.inspect(|&resource| seconds_left[resource] -= here.seconds);
                delivered += u32::from(here.is_sink && tick >= ticks);
                for outlet in 0..here.outlets.len() {
                    let outlet = &mut stages[index].outlets[outlet];
                    let (target, owed) = (outlet.stage, outlet.owed + outlet.each);
                    outlet.owed = owed.fract();
                    stages[target].waiting += owed as usize;
                }
            }
        }
    }
    f64::from(delivered) / (ticks as f64 * TICK)
}
