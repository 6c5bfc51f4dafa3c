//! A live fleet and its controller, on real Node-RED, Mosquitto and Prometheus.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};

use crate::hosts::{Hosts, Process, program_sets};
use crate::{assert_has, eventually};

const SITES: [&str; 3] = ["a", "b", "c"];
const WATCH: &str = "fogcut watch p.toml --settings brokers.toml --interval 1 --json";
/// Each site is sent about 22 kB/s. Only `trim` makes that much less.
const PROBLEM: &str = r#"
objective = "compute"
bandwidth = "100 kB/s"
send_once = true
sites = [{ name = "a", rate = 22e3, capacity = 1e9 }, { name = "b", rate = 22e3, capacity = 2e9 }, { name = "c", rate = 22e3, capacity = 3e9 }]
sources = [{ name = "in" }]
operators = [
  { name = "parse", inputs = ["in"], selectivity = 1, cost = 1 },
  { name = "trim", inputs = ["parse"], selectivity = 0.1, cost = 1 },
  { name = "fork", inputs = ["trim"], selectivity = 1, cost = 1 },
  { name = "even", inputs = [{ from = "fork", share = 0.5 }], selectivity = 1, cost = 1 },
  { name = "copy", inputs = ["trim"], selectivity = 1, cost = 1 },
]
sinks = [{ name = "out", inputs = [{ from = "fork", share = 0.5 }, "even", "copy"] }]
"#;
const CUTS: [&[&str]; 7] = [
    &[],
    &["parse", "trim", "fork", "even", "copy"],
    &["parse"],
    &["parse", "trim", "fork", "even"],
    &["parse", "trim"],
    &["parse", "trim", "copy"],
    &["parse", "trim", "fork"],
];

fn flow() -> Value {
    let node = |id: &str, code: &str, wires: Value| json!({ "id": id, "type": "function", "z": "t", "func": code, "outputs": 2, "x": 1, "y": 1, "wires": wires });
    json!([
        { "id": "t", "type": "tab" },
        { "id": "in", "type": "tcp in", "z": "t", "server": "client", "host": "127.0.0.1", "port": "${DEVICES}", "datamode": "stream",
          "datatype": "utf8", "newline": "\\n", "x": 1, "y": 1, "wires": [["parse"]] },
        { "id": "parse", "type": "json", "z": "t", "action": "obj", "property": "payload", "x": 1, "y": 1, "wires": [["trim"]] },
        node("trim", "return { payload: `GOT ${msg.payload.site} ${msg.payload.n}`, n: msg.payload.n };", json!([["fork", "copy"]])),
        node("fork", "msg.payload += ' odd'; return msg.n % 2 ? [null, msg] : [msg, null];", json!([["even"], ["out"]])),
        node("even", "msg.payload = msg.payload.replace('odd', 'even'); return msg;", json!([["out"]])),
        node("copy", "msg.payload += ' copy'; return msg;", json!([["out"]])),
        { "id": "out", "type": "debug", "z": "t", "console": true, "tosidebar": false, "active": true, "x": 1, "y": 1, "wires": [] },
    ])
}

fn reading(site: &str, n: usize) -> String {
    format!("{}\n", json!({ "site": site, "n": n, "bulk": "x".repeat(1000) }))
}

/// A site's devices, which send a batch of readings twenty times a second until the batch is 0.
struct Devices {
    batch: Arc<AtomicUsize>,
    sender: JoinHandle<usize>,
}

impl Devices {
    /// Starts a site's engine, which connects to its devices.
    fn start(hosts: &Hosts, site: &'static str) -> (Self, Process) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let engine = hosts.engine(site, &format!("DEVICES={}", listener.local_addr().unwrap().port()));
        let batch = Arc::new(AtomicUsize::new(1));
        let size = batch.clone();
        let sender = std::thread::spawn(move || {
            let mut stream = listener.accept().unwrap().0;
            let mut sent = 0;
            while let count @ 1.. = size.load(Relaxed) {
                let lines: String = (sent..sent + count).map(|n| reading(site, n)).collect();
                if stream.write_all(lines.as_bytes()).is_err() {
                    break;
                }
                sent += count;
                std::thread::sleep(Duration::from_millis(50));
            }
            sent
        });
        (Self { batch, sender }, engine)
    }

    /// Gives how many readings were sent.
    fn stop(self) -> usize {
        self.batch.store(0, Relaxed);
        self.sender.join().unwrap()
    }
}

struct Fleet {
    hosts: Hosts,
    cloud_broker: Option<Process>,
    devices: Vec<Devices>,
    engines: Vec<Process>,
    others: Vec<Process>,
}

impl Fleet {
    fn start(programs: &str) -> Self {
        let hosts = Hosts::new(programs);
        hosts.desk.write("flows.json", flow().to_string());
        hosts.desk.write("p.toml", PROBLEM);
        hosts.desk.expect(0, "fogcut deploy p.toml --live --flow flows.json --settings brokers.toml -o out");
        let cloud_broker = Some(hosts.broker("cloud"));
        let mut others = Vec::from(SITES.map(|site| hosts.broker(site)));
        others.push(hosts.engine("cloud", ""));
        let (devices, engines) = SITES.into_iter().map(|site| Devices::start(&hosts, site)).unzip();
        SITES.iter().for_each(|site| hosts.wait_for("cloud.log", &format!("GOT {site} ")));
        Self { hosts, cloud_broker, devices, engines, others }
    }

    fn watch(&self, log: &str, flags: &str) -> Process {
        let flags =
            if flags.contains("--metrics") { flags.to_owned() } else { format!("{flags} --metrics 0") };
        Process::start(&self.hosts.desk, &format!("{WATCH} {flags}"), log)
    }

    fn events(&self, log: &str, kind: &str) -> Vec<Value> {
        let log = self.hosts.log(log);
        log.lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|event| event["event"] == kind)
            .collect()
    }

    #[track_caller]
    fn wait_for_rounds(&self, log: &str, more: usize) {
        let wanted = self.events(log, "round").len() + more;
        eventually(|| self.events(log, "round").len() >= wanted);
    }

    /// The cut that a site's own log last gave.
    fn cut(&self, site: &str) -> String {
        self.hosts
            .log(&format!("{site}.log"))
            .rsplit("this site runs ")
            .next()
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    }

    fn set(&self, cuts: [&[&str]; 3]) {
        let placements: Value =
            SITES.iter().zip(cuts).map(|(site, cut)| json!({ "fog": cut, "sites": [site] })).collect();
        self.hosts.desk.write("plan.json", json!({ "placements": placements }).to_string());
        self.hosts.desk.expect(0, "fogcut watch p.toml --settings brokers.toml --apply plan.json");
    }

    /// Stops the devices. Gives what the cloud puts out, and what an unsplit flow does on the same readings.
    fn outputs(&mut self) -> [Vec<String>; 2] {
        let counts: Vec<usize> = self.devices.drain(..).map(Devices::stop).collect();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let _unsplit = self.hosts.engine_with(
            "devices",
            &format!("DEVICES={}", listener.local_addr().unwrap().port()),
            "flows.json",
        );
        let mut stream = listener.accept().unwrap().0;
        for (site, &count) in SITES.iter().zip(&counts) {
            (0..count).for_each(|n| stream.write_all(reading(site, n).as_bytes()).unwrap());
        }
        ["cloud.log", "devices.log"].map(|log| {
            let outputs = || -> Vec<String> {
                self.hosts
                    .log(log)
                    .lines()
                    .filter_map(|line| Some(line[line.find("GOT ")?..].to_owned()))
                    .collect()
            };
            eventually(|| BTreeSet::from_iter(outputs()).len() >= 2 * counts.iter().sum::<usize>());
            outputs()
        })
    }
}

#[test]
fn twenty_plan_changes_under_load_lose_and_double_nothing() {
    for programs in program_sets() {
        let mut fleet = Fleet::start(&programs);
        fleet.devices.iter().for_each(|devices| devices.batch.store(10, Relaxed));
        for change in 1..=20 {
            let cuts = [1, 2, 3].map(|step| CUTS[change * step % CUTS.len()]);
            fleet.set(cuts);
        }
        for site in SITES {
            let log = fleet.hosts.log(&format!("{site}.log"));
            assert_eq!(
                (log.matches("this site runs").count(), log.matches("Starting flows").count()),
                (21, 1)
            );
        }
        let [mut split, mut unsplit] = fleet.outputs();
        split.sort();
        unsplit.sort();
        assert!(split == unsplit, "{} outputs, and {} unsplit", split.len(), unsplit.len());
    }
}

#[test]
fn a_surge_is_met_in_three_rounds_and_nothing_is_lost_when_the_controller_and_the_broker_fail() {
    let mut fleet = Fleet::start(&program_sets()[0]);
    let first = fleet.watch("first.log", "");
    fleet.wait_for_rounds("first.log", 3);
    assert_eq!(SITES.map(|site| fleet.cut(site)), ["[]"; 3]);

    let calm = fleet.events("first.log", "round").len();
    fleet.devices[0].batch.store(5, Relaxed);
    fleet.wait_for_rounds("first.log", 5);
    let is_within = |round: &Value| round["traffic"].as_f64() <= Some(100e3);
    let rounds: Vec<bool> = fleet.events("first.log", "round")[calm..].iter().map(is_within).collect();
    assert!(rounds[..3].contains(&false) && rounds[3..].iter().all(|&is_within| is_within), "{rounds:?}");
    assert_eq!(fleet.cut("a"), r#"["parse","trim"]"#);

    // Dropping it is kill -9.
    drop(first);
    fleet.cloud_broker.take().unwrap().stop();
    let _second = fleet.watch("second.log", "");
    fleet.hosts.wait_for("second.log", "no connection to the broker");
    std::thread::sleep(Duration::from_secs(2));
    fleet.cloud_broker = Some(fleet.hosts.broker("cloud"));
    fleet.wait_for_rounds("second.log", 4);
    assert_eq!(fleet.cut("a"), r#"["parse","trim"]"#);
    let changes = fleet.events("second.log", "change");
    assert!(
        changes.iter().all(|change| !change["sites"].as_array().unwrap().contains(&json!("a"))),
        "{changes:?}"
    );

    fleet.devices[0].batch.store(1, Relaxed);
    eventually(|| fleet.cut("a") == "[]");
    let [split, unsplit] = fleet.outputs();
    assert!(BTreeSet::from_iter(split) == BTreeSet::from_iter(unsplit));
}

#[test]
fn a_site_keeps_its_cut_and_takes_only_a_legal_one_from_the_one_leading_controller() {
    let mut fleet = Fleet::start(&program_sets()[0]);
    fleet.set([CUTS[4], CUTS[0], CUTS[0]]);

    // A controller whose problem allows a cut that the flow does not.
    let desk = &fleet.hosts.desk;
    desk.write(
        "other.toml",
        PROBLEM
            .replace(r#"name = "trim", inputs = ["parse"]"#, r#"name = "trim", inputs = ["in"]"#)
            .replace(r#""even", "copy"]"#, r#""even", "copy", "parse"]"#),
    );
    desk.write(
        "illegal.json",
        r#"{ "placements": [{ "fog": ["trim"], "sites": ["a"] }, { "fog": [], "sites": ["b", "c"] }] }"#,
    );
    let refused =
        desk.expect(1, "fogcut watch other.toml --settings brokers.toml --interval 0.5 --apply illegal.json");
    assert_has(&refused.out, "refused its plan, saying \"it lacks \\\"parse\\\"\"");
    fleet.set([CUTS[5], CUTS[0], CUTS[0]]);

    let leader = fleet.watch("leader.log", "--move-cost 1e9");
    fleet.wait_for_rounds("leader.log", 1);
    let _standby = fleet.watch("standby.log", "--move-cost 1e9");
    let dry = fleet.hosts.desk.expect(0, &format!("{WATCH} --dry-run --rounds 2 --metrics 0")).out;
    assert_has(&dry, "\"would-change\"");
    assert_eq!(
        (fleet.events("standby.log", "standby").len(), fleet.events("standby.log", "round").len()),
        (1, 0)
    );
    assert_has(
        &fleet.hosts.desk.expect(1, &format!("{WATCH} --apply plan.json")).err,
        "another controller leads",
    );
    drop(leader);
    fleet.wait_for_rounds("standby.log", 1);

    // The site reboots in an outage, and its broker has lost its store.
    fleet.cloud_broker = None;
    fleet.engines.remove(0);
    fleet.others.remove(0);
    fleet.hosts.desk.write("a.log", "");
    let _rebooted = Devices::start(&fleet.hosts, "a");
    fleet.hosts.wait_for("a.log", "this site runs");
    assert_eq!(fleet.cut("a"), r#"["parse","trim","copy"]"#);
}

#[test]
fn rates_come_from_prometheus_which_scrapes_the_controller_too() {
    let fleet = Fleet::start(&program_sets()[0]);
    let exporter = TcpListener::bind("127.0.0.1:0").unwrap();
    let exporter_port = exporter.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let body = "rx{site=\"a\"} 20\nrx{site=\"b\"} 500\nrx{site=\"c\"} NaN\n";
        for mut stream in exporter.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    let hosts = &fleet.hosts;
    let [metrics, server] = ["metrics", "prometheus"].map(|name| hosts.port(name));
    let targets = [exporter_port, metrics].map(|port| format!("127.0.0.1:{port}"));
    let configuration = json!({ "scrape_configs": [{ "job_name": "all", "scrape_interval": "500ms", "static_configs": [{ "targets": targets }] }] });
    hosts.desk.write("prometheus.yml", configuration.to_string());
    let line = format!(
        "prometheus --config.file prometheus.yml --storage.tsdb.path data --web.listen-address 127.0.0.1:{server}"
    );
    let _prometheus = Process::start(&hosts.desk, &line, "prometheus.log");
    let flags = format!("--prometheus http://127.0.0.1:{server} --query rx --unit kB/s --metrics {metrics}");
    let _watch = fleet.watch("watch.log", &flags);

    eventually(|| fleet.cut("b") == r#"["parse","trim"]"#);
    assert_has(
        fleet.events("watch.log", "dropped")[0]["text"].as_str().unwrap(),
        "site=c\": \"NaN\" is not a number",
    );
    assert_eq!(fleet.cut("c"), "[]");
    eventually(|| {
        let mut stream = TcpStream::connect(("127.0.0.1", server)).unwrap();
        write!(stream, "GET /api/v1/query?query=fogcut_changes_total*fogcut_silent_sites*fogcut_leader%3E0 HTTP/1.0\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap().contains("\"value\"")
    });
}

#[test]
fn a_site_cannot_publish_a_plan_or_read_anothers() {
    for programs in program_sets() {
        let hosts = Hosts::new(&programs);
        hosts.desk.write("flows.json", flow().to_string());
        hosts.desk.write("p.toml", PROBLEM);
        hosts.desk.expect(0, "fogcut deploy p.toml --live --flow flows.json --settings brokers.toml -o out");
        let _cloud = hosts.broker_with("cloud", |configuration| format!("log_type all\n{configuration}"));
        // Its own status has the form of a plan, so its bridge passes that on as one, and asks for all that it can hear.
        let forging = |configuration: String| {
            configuration.replace(
                "topic status out 1 fogcut/own/ fogcut/site/b/",
                "topic \"\" out 1 fogcut/own/status fogcut/site/b/plan\ntopic fogcut/site/# in 1",
            )
        };
        let _site = (hosts.broker_with("b", forging), Devices::start(&hosts, "b"));
        hosts.wait_for("cloud.broker.log", "Denied PUBLISH from fogcut-control-b (d0, q1, r1");
        assert_has(&hosts.log("cloud.broker.log"), "'fogcut/site/b/plan'");
        hosts
            .desk
            .write("plan.json", r#"{ "placements": [{ "fog": ["parse"], "sites": ["a", "b", "c"] }] }"#);
        hosts.desk.expect(0, "fogcut watch p.toml --settings brokers.toml --apply plan.json");
        hosts.wait_for("b.log", r#"this site runs ["parse"]"#);
        let log = hosts.log("cloud.broker.log");
        assert!(
            log.lines()
                .filter(|line| line.contains("Sending PUBLISH to fogcut-control-b"))
                .all(|line| line.contains("site/b/plan"))
        );
    }
}

#[test]
fn a_live_fleet_is_refused_where_it_could_not_be_safe() {
    let hosts = Hosts::new(&program_sets()[0]);
    let desk = &hosts.desk;
    let deploy = "fogcut deploy p.toml --live --flow flows.json --settings brokers.toml";
    desk.write("p.toml", PROBLEM);
    desk.write("flows.json", flow().to_string().replace("msg.payload += ' copy'", "context.set('n', 1)"));
    assert_has(
        &desk.expect(2, deploy).err,
        "\"function [copy]\" keeps state, which a move would leave behind",
    );
    desk.write("flows.json", flow().to_string());
    desk.write("brokers.toml", format!("username = 'all'\n{}", desk.read("brokers.toml")));
    assert_has(&desk.expect(2, deploy).err, "any site could publish a plan");
}
