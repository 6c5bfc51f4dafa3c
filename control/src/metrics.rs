//! The controller's figures, served for Prometheus to scrape.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

#[derive(Clone, Copy, Default)]
pub(crate) struct Metrics {
    pub rounds: u64,
    pub changes: u64,
    pub dropped: u64,
    pub traffic: f64,
    pub budget: Option<f64>,
    pub round_seconds: f64,
    pub sites: usize,
    pub silent: usize,
    pub pending: usize,
    pub refusing: usize,
    pub is_infeasible: bool,
    pub is_connected: bool,
    pub is_leader: bool,
}

impl Metrics {
    /// Prometheus's text format.
    fn exposition(&self) -> String {
        let metrics = [
            ("rounds_total", "Rounds of planning", Some(self.rounds as f64)),
            ("changes_total", "Changes of a site's cut that were published", Some(self.changes as f64)),
            (
                "dropped_total",
                "Readings and other messages that were dropped as bad",
                Some(self.dropped as f64),
            ),
            (
                "traffic_bytes_per_second",
                "What the sites sent at the last round, by the model",
                Some(self.traffic),
            ),
            ("budget_bytes_per_second", "The problem's bandwidth", self.budget),
            ("round_seconds", "The time that the last round took to plan", Some(self.round_seconds)),
            ("sites", "Sites in the problem", Some(self.sites as f64)),
            ("silent_sites", "Sites with no recent reading", Some(self.silent as f64)),
            ("pending_sites", "Sites that have yet to take their last plan", Some(self.pending as f64)),
            ("refusing_sites", "Sites that refused a plan or run another flow", Some(self.refusing as f64)),
            ("infeasible", "1 while no plan fits the load", Some(self.is_infeasible.into())),
            ("connected", "1 while the broker answers", Some(self.is_connected.into())),
            ("leader", "1 while this controller may publish", Some(self.is_leader.into())),
        ];
        let lines = |(name, help, value): (&str, &str, Option<f64>)| {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            Some(format!(
                "# HELP fogcut_{name} {help}.\n# TYPE fogcut_{name} {kind}\nfogcut_{name} {}\n",
                value?
            ))
        };
        metrics.into_iter().filter_map(lines).collect()
    }
}

/// Serves `/metrics` until the process ends.
pub struct MetricsServer(Arc<Mutex<Metrics>>);

impl MetricsServer {
    /// Listens on `host:port`, or on loopback if only a port is given.
    pub fn start(address: &str) -> Result<Self> {
        let is_a_port = address.parse::<u16>().is_ok();
        let address = if is_a_port { format!("127.0.0.1:{address}") } else { address.to_owned() };
        let server =
            Server::http(&address).map_err(|error| anyhow!("cannot serve metrics on {address}: {error}"))?;
        let shared = Arc::new(Mutex::new(Metrics::default()));
        let latest = shared.clone();
        let format: Header = "Content-Type: text/plain; version=0.0.4".parse().expect("a valid header");
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let metrics = *latest.lock().unwrap_or_else(PoisonError::into_inner);
                let response = match request.url().split('?').next() {
                    Some("/metrics") => {
                        Response::from_string(metrics.exposition()).with_header(format.clone())
                    }
                    _ => Response::from_string("See /metrics.\n").with_status_code(404),
                };
                // A scraper that has gone needs no answer.
                let _ = request.respond(response);
            }
        });
        Ok(Self(shared))
    }

    pub(crate) fn set(&self, metrics: Metrics) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = metrics;
    }
}
