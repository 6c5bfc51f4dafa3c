//! The controller's decisions, with no broker and a made-up clock.

use std::time::{Duration, Instant};

use fogcut_control::{Controller, Message, Output, Policy};
use fogcut_solver::{Application, Objective, Operator, Problem, Sink, Site, Sites, Source};
use serde_json::{Value, json};

const INTERVAL: Duration = Duration::from_secs(10);

struct Rig {
    controller: Controller,
    now: Instant,
}

impl Rig {
    /// Two sites share 100 B/s. Their filter keeps a tenth, and costs `a` more than `b`.
    fn new(cuts: [&[&str]; 2]) -> Self {
        let filter = Operator::new("filter", ["in"]).selectivity(0.1).cost(1.0);
        let application =
            Application::new([Source::new("in")], [filter], [Sink::new("out", ["filter"])]).unwrap();
        let sites =
            Sites::from_list([Site::new("a", 1.0).capacity(1e4), Site::new("b", 1.0).capacity(1.1e4)])
                .unwrap();
        let problem = Problem::builder(application, sites)
            .objective(Objective::Compute)
            .bandwidth(100.0)
            .build()
            .unwrap();
        let now = Instant::now();
        let mut rig =
            Self { controller: Controller::new(problem, Policy::every(INTERVAL), now).unwrap(), now };
        rig.hear("a/status", &json!({ "version": 1, "fog": cuts[0] }).to_string());
        rig.hear("b/status", &json!({ "version": 1, "fog": cuts[1] }).to_string());
        rig
    }

    fn hear(&mut self, topic: &str, payload: &str) -> Output {
        let message =
            Message { topic: format!("fogcut/site/{topic}"), payload: payload.into(), is_old: false };
        self.controller.hear(&message, true, self.now);
        self.controller.take_output()
    }

    /// A round, an interval on, in which the sites that have a rate report it.
    fn round(&mut self, rates: [Option<f64>; 2]) -> Output {
        self.now += INTERVAL;
        for (site, rate) in ["a", "b"].into_iter().zip(rates).filter(|(_, rate)| rate.is_some()) {
            self.hear(
                &format!("{site}/meter"),
                &json!({ "seconds": 10, "rates": { "in": rate } }).to_string(),
            );
        }
        self.controller.round(self.now).unwrap();
        self.controller.take_output()
    }

    /// The sites take the plans in an output.
    fn obey(&mut self, output: &Output) -> Output {
        let mut later = Output::default();
        for message in &output.messages {
            let topic = message.topic["fogcut/site/".len()..].replace("plan", "status");
            later.messages.extend(self.hear(&topic, std::str::from_utf8(&message.payload).unwrap()).messages);
        }
        later
    }
}

fn plans(output: &Output) -> Vec<String> {
    let plan = |message: &Message| {
        let content: Value = serde_json::from_slice(&message.payload).unwrap();
        format!("{} {}", message.topic.split('/').nth(2).unwrap(), content["fog"])
    };
    output.messages.iter().map(plan).collect()
}

fn texts(output: &Output, kind: &str) -> String {
    output.events.iter().filter(|event| event.event == kind).map(|event| event.text.as_str()).collect()
}

#[test]
fn a_site_sends_more_only_once_another_is_known_to_send_less() {
    let mut rig = Rig::new([&["filter"], &[]]);
    let first = rig.round([Some(50.0), Some(200.0)]);
    assert_eq!(plans(&first), [r#"b ["filter"]"#]);
    assert!(texts(&first, "change").contains("start \"filter\", since a shared link has too little room"));
    assert_eq!(plans(&rig.obey(&first)), ["a []"]);
}

#[test]
fn a_plan_that_is_not_taken_is_repeated_and_not_counted_on() {
    let mut rig = Rig::new([&["filter"], &[]]);
    let first = rig.round([Some(50.0), Some(85.0)]);
    assert_eq!(plans(&first), [""; 0]);
    let second = rig.round([Some(50.0), Some(200.0)]);
    let third = rig.round([Some(50.0), Some(200.0)]);
    assert_eq!(plans(&third), [r#"b ["filter"]"#]);
    assert_eq!(second.messages[0].payload, third.messages[0].payload);
}

#[test]
fn a_silent_site_keeps_its_cut_and_its_rate() {
    let mut rig = Rig::new([&[], &[]]);
    assert_eq!(plans(&rig.round([Some(20.0), Some(60.0)])), [""; 0]);
    let silence: String = (0..4).map(|_| texts(&rig.round([None, Some(60.0)]), "silent")).collect();
    assert!(silence.contains("\"a\""));
    // Filtering at `a` would be enough and cheaper, but it cannot be told.
    assert_eq!(plans(&rig.round([None, Some(80.0)])), [r#"b ["filter"]"#]);
}

#[test]
fn a_fall_is_believed_slowly_and_a_small_gain_moves_nothing() {
    let mut rig = Rig::new([&[], &["filter"]]);
    rig.round([Some(10.0), Some(400.0)]);
    let rounds = (1..20).find(|_| !rig.round([Some(10.0), Some(10.0)]).messages.is_empty());
    // 10 + 390 × 0.7ⁿ first leaves room for the headroom at n = 5.
    assert_eq!(rounds, Some(5));

    let mut rig = Rig::new([&["filter"], &[]]);
    assert_eq!(plans(&rig.round([Some(60.0), Some(64.0)])), [""; 0]);
}

#[test]
fn a_bad_reading_is_dropped_and_named() {
    let mut rig = Rig::new([&[], &[]]);
    for (payload, cause) in [
        (r#"{"seconds": 10, "rates": {"in": -1}}"#, "outside 0 to"),
        (r#"{"seconds": 10, "rates": {"in": 1e300}}"#, "outside 0 to"),
        (r#"{"seconds": 10, "rates": {"in": null}}"#, "invalid type"),
        (r#"{"seconds": 0, "rates": {"in": 1}}"#, "covers 0 seconds"),
        (r#"{"seconds": 10, "rates": {"other": 1}}"#, "no source \"other\""),
        ("{", "EOF"),
    ] {
        let text = texts(&rig.hear("a/meter", payload), "dropped");
        assert!(text.contains("reading of \"a\"") && text.contains(cause), "{text}");
    }
    assert!(texts(&rig.hear("z/status", "{}"), "dropped").contains("\"z\" is not in the problem"));
    assert!(texts(&rig.round([None, Some(1.0)]), "round").contains("traffic is 2 B/s"));
}

#[test]
fn a_load_that_nothing_fits_gets_the_relaxed_plan_and_one_alarm() {
    let mut rig = Rig::new([&[], &[]]);
    let first = rig.round([Some(2e4), Some(900.0)]);
    assert!(texts(&first, "alarm").contains("no plan fits this load"));
    assert_eq!(plans(&first), [r#"b ["filter"]"#]);
    rig.obey(&first);
    assert_eq!(texts(&rig.round([Some(2e4), Some(900.0)]), "alarm"), "");
    assert!((0..30).any(|_| !texts(&rig.round([Some(1.0), Some(1.0)]), "recovered").is_empty()));
}

#[test]
fn a_new_controller_counts_a_plan_that_an_earlier_one_left_under_way() {
    let mut rig = Rig::new([&["filter"], &[]]);
    rig.hear("a/plan", r#"{"version": 9000000000000000, "fog": []}"#);
    let first = rig.round([Some(60.0), Some(60.0)]);
    assert_eq!(plans(&first), ["a []", r#"b ["filter"]"#]);
}

#[test]
fn a_silent_sites_cut_counts_toward_a_cap() {
    let keeps = |name: &str, input: &str, part: f64| Operator::new(name, [input]).selectivity(part).cost(1.0);
    let operators = [keeps("half", "in", 0.5), keeps("tenth", "half", 0.2)];
    let application =
        Application::new([Source::new("in")], operators, [Sink::new("out", ["tenth"])]).unwrap();
    let sites =
        Sites::from_list(["a", "b", "silent"].map(|name| Site::new(name, 1.0).capacity(1e4))).unwrap();
    let builder = Problem::builder(application, sites).objective(Objective::Compute);
    let problem = builder.bandwidth(100.0).max_cuts(2).build().unwrap();
    let now = Instant::now();
    let mut rig = Rig { controller: Controller::new(problem, Policy::every(INTERVAL), now).unwrap(), now };
    for site in ["a", "b", "silent"] {
        rig.hear(&format!("{site}/status"), r#"{"version": 1, "fog": []}"#);
    }
    // It would be cheaper for `b` to stop at "half", but that makes three cuts.
    let output = rig.round([Some(300.0), Some(100.0)]);
    assert_eq!(plans(&output), [r#"a ["half","tenth"]"#, r#"b ["half","tenth"]"#]);
    assert_eq!(texts(&output, "alarm"), "");
}
