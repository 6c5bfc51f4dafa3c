//! The throughput models against cases worked out by hand and a simulation, and sizing against brute force.

mod simulation;
#[path = "../support/mod.rs"]
mod support;

use fogcut_solver::NodeId::{Operator as Op, Sink as Out};
use fogcut_solver::throughput::{
    Bottleneck, Deployment, Layer, Link, Machine, Model, Obstacle, Sizing, best_split, size_for,
};
use fogcut_solver::{Application, Operator, Plan, Problem, Sink, Site, Sites, Source};
use proptest::collection::vec;
use proptest::prelude::*;
use support::{assert_close, holds};

/// A chain of `(selectivity, speed)`, from "o0" to "out".
fn chain(figures: &[(f64, f64)]) -> Application {
    let operator = |(i, &(selectivity, speed)): (usize, &(f64, f64))| {
        Operator::new(format!("o{}", i + 1), [format!("o{i}")])
            .selectivity(selectivity)
            .speed(speed)
            .cost(1.0)
    };
    Application::new(
        [Source::new("o0")],
        figures.iter().enumerate().map(operator),
        [Sink::new("out", [format!("o{}", figures.len())])],
    )
    .unwrap()
}

fn placed(
    mut deployment: Deployment,
    sources: &[(usize, f64)],
    operators: &[&[usize]],
    sink: usize,
) -> Deployment {
    deployment.feed(0, sources.iter().copied());
    operators.iter().enumerate().for_each(|(index, on)| deployment.place(Op(index), on.iter().copied()));
    deployment.place(Out(0), [sink]);
    deployment
}

#[track_caller]
fn assert_models(deployment: &Deployment, flow: f64, paper: f64) {
    for (model, expected) in [(Model::Flow, flow), (Model::Paper, paper)] {
        assert_close(Some(deployment.predict(model).unwrap().throughput), Some(expected), 1e-12);
    }
}

fn on_one_machine(figures: &[(f64, f64)], cores: f64) -> Deployment {
    let deployment =
        Deployment::new(chain(figures), [Machine::new("m", Layer::Edge).cores(cores)], []).unwrap();
    placed(deployment, &[(0, 12.0)], &vec![&[0][..]; figures.len()], 0)
}

#[test]
fn the_models_agree_where_times_rise_and_then_fall() {
    assert_models(&on_one_machine(&[(1.0, 12.0), (1.0, 6.0), (1.0, 12.0)], 3.0), 6.0, 6.0);
}

#[test]
fn the_paper_counts_two_peaks_twice() {
    // Times of 2, 1 and 2 give a PT of 3.
    assert_models(&on_one_machine(&[(1.0, 6.0), (1.0, 12.0), (1.0, 6.0)], 3.0), 6.0, 4.0);
}

#[test]
fn the_paper_gives_an_idle_operators_share_to_nobody() {
    assert_models(&on_one_machine(&[(1.0, 10.0), (1.0, 90.0)], 1.0), 9.0, 5.0);
}

#[test]
fn the_paper_lets_two_streams_each_fill_a_link() {
    let sinks = [Sink::new("a", ["in"]), Sink::new("b", ["in"])];
    let machines = [Machine::new("pi", Layer::Iot), Machine::new("server", Layer::Cloud)];
    let mut deployment = Deployment::new(
        Application::new([Source::new("in")], [], sinks).unwrap(),
        machines,
        [Link::new([1, 0], 5.0)],
    )
    .unwrap();
    deployment.place(Out(1), [1]);
    assert_models(&placed(deployment, &[(0, 12.0)], &[], 1), 5.0, 10.0);
}

#[test]
fn a_held_source_leaves_the_rest_to_the_others() {
    let machines = [("a", Layer::Iot), ("b", Layer::Iot), ("gateway", Layer::Edge), ("server", Layer::Cloud)]
        .map(|(name, layer)| Machine::new(name, layer));
    let deployment =
        Deployment::new(chain(&[(0.5, 1000.0), (0.1, 30.0)]), machines, [Link::new([0, 2], 5.0)]).unwrap();
    let prediction =
        placed(deployment, &[(0, 100.0), (1, 100.0)], &[&[0, 1], &[2]], 3).predict(Model::Flow).unwrap();
    // `a` stops at 10, which fills its link with 5. `b` goes on to 50, when the gateway reads 30.
    let found = [
        prediction.throughput,
        prediction.leaving(Layer::Iot),
        prediction.leaving(Layer::Edge),
        prediction.machines[0],
        prediction.machines[1],
    ];
    found
        .into_iter()
        .zip([3.0, 30.0, 3.0, 0.01, 0.05])
        .for_each(|(found, expected)| assert_close(Some(found), Some(expected), 1e-12));
    assert!(matches!(
        prediction.bottlenecks[..],
        [
            Bottleneck::Replica { operator: 1, machine: 2, .. },
            Bottleneck::Machine { machine: 2, .. },
            Bottleneck::Link { link: 0, from: 0, to: 2, .. },
        ]
    ));
}

#[test]
fn a_plan_is_limited_by_its_sites_cores_and_its_budget() {
    let sites = [
        Site::new("slow", 100.0).cores(1.0).relative_speed(0.5).capacity(1e9),
        Site::new("raw", 100.0).cores(1.0).capacity(1e9),
    ];
    let plan = Plan::new(vec![[0].into_iter().collect(), [0; 0].into_iter().collect()], [0, 1]).unwrap();
    for (budget, throughput) in [(1000.0, (20.0 + 100.0) * 0.05), (70.0, (20.0 + 60.0) * 0.05)] {
        let problem = Problem::builder(chain(&[(0.5, 40.0), (0.1, 1.0)]), Sites::from_list(sites).unwrap())
            .bandwidth(budget)
            .build()
            .unwrap();
        let prediction = Deployment::from_plan(&problem, &plan).unwrap().predict(Model::Flow).unwrap();
        assert_close(Some(prediction.throughput), Some(throughput), 1e-12);
        assert_eq!(prediction.bottlenecks.contains(&Bottleneck::Budget), budget == 70.0);
        let deployment = Deployment::from_plan(&problem, &plan).unwrap();
        assert!(size_for(&deployment, 1.0).unwrap_err().message.contains("cannot be sized"));
    }
}

/// Two devices, two gateways and a server, under a DAG whose operators have drawn layers and replicas.
fn deployments(most_operators: usize, cores: std::ops::Range<u8>) -> impl Strategy<Value = Deployment> {
    let operator = (vec((0..2_usize, 0.3..1.0), 1..=2), 0.4..1.3, 300.0..3000.0, 0..3_usize, 0..4_usize);
    (vec(operator, 1..=most_operators), vec((cores, 0.5..1.5), 5), vec(200.0..3000.0, 8)).prop_map(
        |(draws, machines, bandwidths)| {
            let (mut operators, mut layers, mut on) = (Vec::new(), vec![0], Vec::new());
            for (index, (inputs, selectivity, speed, layer, pattern)) in draws.into_iter().enumerate() {
                let inputs: Vec<(usize, f64)> =
                    inputs.into_iter().map(|(back, share)| (index.saturating_sub(back), share)).collect();
                layers.push(inputs.iter().map(|input| layers[input.0]).fold(layer, usize::max));
                on.push(
                    [&[0, 1][..], &[0, 1], &[0], &[0, 1, 1]][pattern]
                        .iter()
                        .map(|m| (2 * layers[index + 1] + m).min(4))
                        .collect::<Vec<_>>(),
                );
                operators.push(
                    Operator::new(
                        format!("o{}", index + 1),
                        inputs.iter().map(|input| (format!("o{}", input.0), input.1)),
                    )
                    .selectivity(selectivity)
                    .speed(speed),
                );
            }
            let names = (1..=operators.len()).map(|index| format!("o{index}"));
            let sink = Sink::new(
                "out",
                names
                    .filter(|name| operators.iter().flat_map(|o| &o.inputs).all(|input| input.from != *name)),
            );
            let machine = |(i, (cores, speed)): (usize, (u8, f64))| {
                Machine::new(format!("m{i}"), Layer::ALL[i / 2]).cores(cores.into()).relative_speed(speed)
            };
            let links = [[0, 2], [0, 3], [1, 2], [3, 1], [2, 4], [3, 4], [0, 4], [1, 4]]
                .into_iter()
                .zip(bandwidths)
                .map(|(ends, rate)| Link::new(ends, rate));
            let deployment = Deployment::new(
                Application::new([Source::new("o0")], operators, [sink]).unwrap(),
                machines.into_iter().enumerate().map(machine),
                links,
            );
            placed(
                deployment.unwrap(),
                &[(0, 1000.0), (1, 1000.0)],
                &on.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                4,
            )
        },
    )
}

#[test]
fn flow_is_within_a_percent_of_a_simulation_with_one_bottleneck() {
    holds(80, 0.3, deployments(5, 1..3), |mut deployment| {
        // Where two sources load one resource unequally, the model's equal fractions are a policy that
        // queues alone do not keep to. So a deployment that treats the devices unalike gets one source.
        let operators = 0..deployment.application().operators().len();
        if operators.map(|operator| deployment.machines_of(Op(operator))).any(|on| on[0] == 0 && on != [0, 1])
        {
            deployment.feed(0, [(1, 2000.0)]);
        }
        let prediction = deployment.predict(Model::Flow).unwrap();
        if prediction.bottlenecks.len() == 1 {
            assert_close(Some(simulation::throughput(&deployment)), Some(prediction.throughput), 0.01);
        }
        prediction.bottlenecks.len() == 1
    });
}

/// Every way to give each operator one of its options.
fn each_placement(deployment: &Deployment, options: &[Vec<Vec<usize>>]) -> Vec<Deployment> {
    options.iter().enumerate().fold(vec![deployment.clone()], |all, (operator, choices)| {
        let with = |base: &Deployment, on: &Vec<usize>| {
            let mut next = base.clone();
            next.place(Op(operator), on.iter().copied());
            next
        };
        all.iter().flat_map(|base| choices.iter().map(move |on| with(base, on))).collect()
    })
}

#[test]
fn the_best_split_is_that_of_brute_force() {
    holds(60, 0.5, deployments(4, 1..3), |deployment| {
        let by_core = |machines: &[usize]| {
            machines
                .iter()
                .flat_map(|&m| vec![m; deployment.machines()[m].cores as usize])
                .collect::<Vec<_>>()
        };
        let patterns = [
            (vec![2, 3], vec![4]),
            (by_core(&[2, 3]), vec![4]),
            (vec![2, 3], by_core(&[4])),
            (by_core(&[2, 3]), by_core(&[4])),
        ];
        let count = deployment.application().operators().len();
        let all = patterns.into_iter().flat_map(|(edge, cloud)| {
            each_placement(&deployment, &vec![vec![vec![0, 1], edge, cloud]; count])
        });
        let best = all
            .filter_map(|candidate| Some(candidate.predict(Model::Flow).ok()?.throughput))
            .reduce(f64::max);
        let found = best_split(&deployment).unwrap();
        assert!(found.proven);
        assert_close(Some(found.deployment.predict(Model::Flow).unwrap().throughput), best, 1e-9);
        !found.prediction.bottlenecks.is_empty()
    });
}

#[test]
fn the_fewest_replicas_are_those_of_brute_force() {
    holds(200, 0.25, (deployments(3, 2..5), 0.5..2.0), |(deployment, scale)| {
        let target = scale * deployment.predict(Model::Flow).unwrap().offered;
        let mut unlinked =
            Deployment::new(deployment.application().clone(), deployment.machines().to_vec(), []).unwrap();
        unlinked = placed(unlinked, &[(0, 1000.0 * scale), (1, 1000.0 * scale)], &[], 4);
        let operators = 0..deployment.application().operators().len();
        let multisets = |operator| {
            let first = deployment.machines_of(Op(operator))[0] / 2 * 2;
            (1..=4)
                .flat_map(|n| {
                    (0..=n).map(move |k| [vec![first; n - k], vec![(first + 1).min(4); k]].concat())
                })
                .collect()
        };
        let replicas = |candidate: &Deployment| {
            operators.clone().map(|operator| candidate.machines_of(Op(operator)).len()).sum::<usize>()
        };
        let meets = |candidate: &Deployment| {
            candidate.predict(Model::Flow).unwrap().throughput >= target * (1.0 - 1e-9)
        };
        let fewest = each_placement(&unlinked, &operators.clone().map(multisets).collect::<Vec<_>>())
            .iter()
            .filter(|c| meets(c))
            .map(replicas)
            .min();
        match size_for(&deployment, target).unwrap().met() {
            Ok(choice) => {
                let is_listed =
                    operators.clone().all(|operator| choice.deployment.machines_of(Op(operator)).len() <= 4);
                assert!(meets(&choice.deployment) && choice.proven);
                assert!(if is_listed {
                    fewest == Some(replicas(&choice.deployment))
                } else {
                    fewest.is_none_or(|fewest| fewest >= replicas(&choice.deployment))
                });
                replicas(&choice.deployment) > operators.len()
            }
            Err(unmet) => {
                assert_eq!(fewest, None, "{unmet:?}");
                false
            }
        }
    });
}

#[test]
fn an_impossible_target_names_its_resource() {
    let Sizing::Unmet { obstacle, proven, .. } =
        size_for(&on_one_machine(&[(0.5, 10.0)], 2.0), 15.0).unwrap()
    else {
        panic!("it is met")
    };
    assert!(
        proven && matches!(obstacle, Obstacle::Cores { layer: Layer::Edge, needed: 3.0, available: 2.0, .. })
    );
}

#[test]
#[should_panic(expected = "the application has no Operator(1)")]
fn an_operator_past_the_last_is_not_taken_for_a_sink() {
    on_one_machine(&[(0.5, 10.0)], 2.0).place(Op(1), [0]);
}

#[test]
fn too_many_splits_give_an_answer_that_is_not_called_proven() {
    let operators: Vec<_> =
        (0..30).map(|index| Operator::new(format!("o{index}"), ["in"]).speed(10.0)).collect();
    let sink = Sink::new("out", operators.iter().map(|operator| operator.name.clone()));
    let machines = Layer::ALL.iter().map(|&layer| Machine::new(layer.name(), layer));
    let deployment =
        Deployment::new(Application::new([Source::new("in")], operators, [sink]).unwrap(), machines, [])
            .unwrap();
    let found = best_split(&placed(deployment, &[(0, 100.0)], &[], 2)).unwrap();
    assert!(!found.proven && found.prediction.throughput > 19.9, "{}", found.prediction.throughput);
}

/// A source of 10-byte messages on machine 0, read by two sinks on the machines `on`.
fn forked(on: &[usize]) -> Deployment {
    let mut source = Source::new("in").message_size(10.0);
    source.send_time = 0.01;
    source.receive_time = 0.03;
    let application = Application::new([source], [], ["a", "b"].map(|name| Sink::new(name, ["in"]))).unwrap();
    let machines = [Machine::new("near", Layer::Edge), Machine::new("far", Layer::Edge).relative_speed(0.5)];
    let mut deployment = Deployment::new(application, machines, [Link::new([0, 1], 1e6)]).unwrap();
    deployment.feed(0, [(0, 20.0)]);
    [0, 1].into_iter().for_each(|sink| deployment.place(Out(sink), on.iter().copied()));
    deployment.set_send_speed(1000.0);
    deployment.set_receive_speed(500.0);
    deployment
}

#[test]
fn each_end_of_a_hop_pays_for_its_messages_and_its_bytes() {
    let assert_busy = |deployment: &Deployment, expected: [f64; 3]| {
        let prediction = deployment.predict(Model::Flow).unwrap();
        let found = [prediction.machines[0], prediction.machines[1], prediction.carried(0)];
        found
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_close(Some(found), Some(expected), 1e-12));
    };
    // Two copies make 4 messages and 40 bytes a second.
    let sending = 4.0 * 0.01 + 40.0 / 1000.0;
    let receiving = (4.0 * 0.03 + 40.0 / 500.0) / 0.5;
    assert_busy(&forked(&[1]), [sending, receiving, 40.0]);
    assert_busy(&forked(&[0]), [0.0; 3]);
    assert_busy(&forked(&[0, 1]), [sending / 2.0, receiving / 2.0, 20.0]);

    let mut once = forked(&[1]);
    once.set_send_once(true);
    assert_busy(&once, [sending / 2.0, receiving / 2.0, 20.0]);
    once.feed(0, [(0, 1e4)]);
    let prediction = once.predict(Model::Flow).unwrap();
    assert!(matches!(prediction.bottlenecks[..], [Bottleneck::Machine { machine: 1, .. }]));
    assert_close(Some(prediction.throughput), Some(200.0), 1e-12);
}
