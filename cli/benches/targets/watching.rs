//! `fogcut watch` on a bundle's own cloud broker, with a connection and a login for each of many simulated sites.

use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use fogcut_deploy::Ports;
use fogcut_reports::median;
use fogcut_words::{show_number, show_size};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rumqttc::{AsyncClient, Event, EventLoop, MqttOptions, Outgoing, Packet, QoS};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::rivals::FOGCUT;
use crate::{heading, row, times};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
const SITES: usize = 10_000;
const ROUNDS: usize = 1000;
const ROUNDS_IN_A_ROW: usize = 200;
const SOURCE: &str = "reviews [in]";
const MEAN_RATE: f64 = 50e3;
/// The budget, as a part of what the sites read on average.
const BUDGET: f64 = 0.8;
/// In each round, every rate is off its site's usual one by up to this part.
const NOISE: f64 = 0.1;
/// In each round, one site in so many reads [`SURGE`] times its rate.
const SURGING: usize = 20;
const SURGE: f64 = 4.0;
/// The whole fleet's load rises and falls by this part, in a cycle of [`CYCLE`] rounds, so that many sites must change.
const SWING: f64 = 0.6;
const CYCLE: f64 = 40.0;

/// What happened at some site.
enum Happening {
    Subscribed,
    ReadingSent(Instant),
    PlanReceived(Instant),
}

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn uniform(random: &mut ChaCha8Rng) -> f64 {
    f64::from(random.next_u32()) / f64::from(u32::MAX)
}

/// Writes the problem, the settings and the bundle. Gives each site's usual rate.
fn deploy(folder: &Path, port: u16, random: &mut ChaCha8Rng) -> Vec<f64> {
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).expect("written");
    let rates: Vec<f64> = (0..SITES).map(|_| MEAN_RATE * (0.2 + 1.6 * uniform(random))).collect();
    let mut table = String::from("name,rate,cores,relative_speed\n");
    for (site, rate) in rates.iter().enumerate() {
        table += &format!("s{site},{rate},1,{}\n", [0.25, 0.5, 1.0][site % 3]);
    }
    write("sites.csv", &table);
    let example = std::fs::read_to_string(format!("{EXAMPLES}/live/problem.toml")).expect("the example");
    let graph = &example[example.find("sources =").expect("its graph")..];
    let budget = BUDGET * MEAN_RATE * SITES as f64;
    write(
        "p.toml",
        &format!(
            "objective = 'compute'\nresource = 'cpu'\nbandwidth = {budget}\nsites = 'sites.csv'\n{graph}"
        ),
    );
    write(
        "brokers.toml",
        &format!(
            "password = 'a secret of many letters'\npersistence_location = './'\nengine_port = {}\n\
             addresses = {{ cloud = '127.0.0.1:{port}' }}\n[listener]\naddress = '127.0.0.1'\nport = {port}\n\
             password_file = 'out/brokers/cloud.passwords'\nacl_file = 'out/access.acl'",
            port + 1
        ),
    );
    let line = "deploy p.toml --live --cloud-engines 1 --settings brokers.toml -o out --flow";
    let mut command = Command::new(FOGCUT);
    command.args(line.split(' ')).arg(format!("{EXAMPLES}/sentiment/flows.json")).current_dir(folder);
    let output = command.output().expect("fogcut starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    rates
}

fn start_broker(folder: &Path, port: u16) -> Stopped {
    let configuration = std::fs::read_to_string(folder.join("out/brokers/cloud.conf")).expect("a bundle");
    // Started by root, it would otherwise become a user who cannot read the scratch folder.
    std::fs::write(folder.join("cloud.conf"), format!("user root\n{configuration}")).expect("written");
    let mut command = Command::new("mosquitto");
    command.args(["-c", "cloud.conf"]).current_dir(folder).stderr(Stdio::null());
    let broker = Stopped(command.spawn().expect("mosquitto is on the PATH"));
    while std::net::TcpStream::connect(("127.0.0.1", port)).is_err() {
        std::thread::sleep(Duration::from_millis(100));
    }
    broker
}

/// Connects a site, with the login that its bridge would use.
fn connect(folder: &Path, port: u16, site: usize, news: UnboundedSender<Happening>) -> AsyncClient {
    let name = format!("s{site}");
    let bridge = std::fs::read_to_string(folder.join(format!("out/brokers/{name}.conf"))).expect("a bundle");
    let password = bridge.lines().find_map(|line| line.strip_prefix("remote_password ")).expect("a login");
    let mut options = MqttOptions::new(&name, "127.0.0.1", port);
    options.set_credentials(&name, password);
    let (client, mut events) = AsyncClient::new(options, 10);
    events.network_options.set_tcp_nodelay(true);
    tokio::spawn(obey(name, client.clone(), events, news));
    client
}

/// Takes each plan at once, and says so to the controller.
async fn obey(name: String, client: AsyncClient, mut events: EventLoop, news: UnboundedSender<Happening>) {
    let status = format!("fogcut/site/{name}/status");
    let tell = |plan: &[u8]| client.try_publish(&status, QoS::AtLeastOnce, true, plan).expect("room");
    tell(br#"{"version": 0, "fog": []}"#);
    client.try_subscribe(format!("fogcut/site/{name}/plan"), QoS::AtLeastOnce).expect("room");
    loop {
        let happening = match events.poll().await.expect("a connection, and `ulimit -n` above the sites") {
            Event::Incoming(Packet::SubAck(_)) => Happening::Subscribed,
            // Only a reading has no packet number, since it alone is not acknowledged.
            Event::Outgoing(Outgoing::Publish(0)) => Happening::ReadingSent(Instant::now()),
            Event::Incoming(Packet::Publish(plan)) => {
                tell(&plan.payload);
                Happening::PlanReceived(Instant::now())
            }
            Event::Incoming(_) | Event::Outgoing(_) => continue,
        };
        let _ = news.send(happening);
    }
}

struct Rig {
    clients: Vec<AsyncClient>,
    news: UnboundedReceiver<Happening>,
    /// The controller's log, an event at a time.
    log: UnboundedReceiver<Value>,
    controller: Stopped,
}

impl Rig {
    async fn start(folder: &Path, port: u16) -> Self {
        let (sender, mut news) = unbounded_channel();
        let mut clients = Vec::new();
        for site in 0..SITES {
            clients.push(connect(folder, port, site, sender.clone()));
            news.recv().await.expect("a subscription");
        }
        let mut command = Command::new(FOGCUT);
        command.args("watch p.toml --settings brokers.toml --json --metrics 0".split(' '));
        let mut controller =
            Stopped(command.current_dir(folder).stdout(Stdio::piped()).spawn().expect("fogcut"));
        let lines: Lines<BufReader<ChildStdout>> =
            BufReader::new(controller.0.stdout.take().expect("a log")).lines();
        let (sender, log) = unbounded_channel();
        let events = lines.map_while(Result::ok).map(|line| serde_json::from_str(&line).expect("an event"));
        std::thread::spawn(move || events.map(|event| sender.send(event)).all(|sent| sent.is_ok()));
        let mut rig = Self { clients, news, log, controller };
        rig.next("leading").await;
        rig
    }

    async fn next(&mut self, kind: &str) -> Value {
        loop {
            let event = self.log.recv().await.expect("the controller runs");
            assert!(event["event"] != "alarm" && event["event"] != "dropped", "{event}");
            if event["event"] == kind {
                return event;
            }
        }
    }

    /// Gives the changes, and the seconds from the last reading's leaving its site to the last plan's reaching one.
    async fn round(&mut self, rates: impl Iterator<Item = f64>) -> (usize, f64) {
        for (site, rate) in rates.enumerate() {
            let reading = json!({ "seconds": 10, "rates": { SOURCE: rate } }).to_string();
            let topic = format!("fogcut/site/s{site}/meter");
            self.clients[site].try_publish(topic, QoS::AtMostOnce, true, reading).expect("room");
        }
        let changes = self.next("round").await["changes"].as_u64().expect("a count") as usize;
        let mut last_plan = Instant::now();
        let mut last_reading = last_plan;
        for _ in 0..SITES + changes {
            match self.news.recv().await.expect("the sites run") {
                Happening::ReadingSent(at) => last_reading = at,
                Happening::PlanReceived(at) => last_plan = at,
                Happening::Subscribed => {}
            }
        }
        (changes, (last_plan - last_reading).as_secs_f64())
    }

    fn controllers_memory(&self) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.controller.0.id())).expect("Linux");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("its memory");
        1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().expect("a number")
    }
}

async fn measure(folder: &Path, port: u16, usual_rates: &[f64], random: &mut ChaCha8Rng) {
    let mut rig = Rig::start(folder, port).await;
    heading(&[
        "Rounds",
        "Sites changed",
        "From the last reading to the last change",
        "The controller's memory",
    ]);
    for first in (0..ROUNDS).step_by(ROUNDS_IN_A_ROW) {
        let mut changes = Vec::new();
        let mut seconds = Vec::new();
        for round in first..first + ROUNDS_IN_A_ROW {
            let tide = 1.0 + SWING * (std::f64::consts::TAU * round as f64 / CYCLE).sin();
            let rate = |(site, usual): (usize, &f64)| {
                let surge = if (site + round) % SURGING == 0 { SURGE } else { 1.0 };
                usual * tide * surge * (1.0 + NOISE * (2.0 * uniform(random) - 1.0))
            };
            let (changed, took) = rig.round(usual_rates.iter().enumerate().map(rate)).await;
            changes.push(changed as f64);
            seconds.push(took);
        }
        let most = changes.iter().copied().fold(0.0, f64::max);
        row(&[
            format!("{} to {}", first + 1, first + ROUNDS_IN_A_ROW),
            format!("{} ({most})", show_number(median(&changes), 4)),
            times(&seconds),
            show_size(rig.controllers_memory()),
        ]);
    }
}

pub fn many_sites() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let mut ports = Ports::default();
    let port = ports.take(2).expect("free ports");
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let rates = deploy(folder.path(), port, &mut random);
    let _broker = start_broker(folder.path(), port);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(measure(folder.path(), port, &rates, &mut random));
}
