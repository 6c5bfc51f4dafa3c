//! Reads the sites' rates from a Prometheus query.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use fogcut_formats::brokers::BrokerSettings;
use fogcut_formats::{ProblemFile, Snapshot, TraceOptions, limits};
use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::connection::read;

/// A query that takes longer would hold up the controller's heartbeat.
const PATIENCE: Duration = Duration::from_secs(2);

/// A query, and the server that answers it.
pub struct Prometheus {
    agent: Agent,
    url: String,
    query: String,
    file: ProblemFile,
    options: TraceOptions,
}

impl Prometheus {
    /// Over HTTPS it trusts the settings' `ca_file`, or else the public authorities. A login may be in the URL.
    pub fn new(
        url: &str,
        query: &str,
        file: ProblemFile,
        options: TraceOptions,
        settings: &BrokerSettings,
    ) -> Result<Self> {
        let is_web = url.starts_with("http://") || url.starts_with("https://");
        ensure!(is_web, fogcut_solver::Error::invalid("--prometheus must start with http:// or https://"));
        #[allow(
            deprecated,
            reason = "the other provider needs cmake, and adds only post-quantum key exchange"
        )]
        let ciphers = rustls::crypto::ring::default_provider();
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ciphers.into());
        if let Some(path) = &settings.ca_file {
            let certificate =
                |item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None };
            let authorities: Vec<_> = parse_pem(&read(path)?).filter_map(certificate).collect();
            tls = tls.root_certs(RootCerts::new_with_certs(&authorities));
        }
        // A query's fault is in the body of the answer.
        let agent = Agent::config_builder()
            .timeout_global(Some(PATIENCE))
            .http_status_as_error(false)
            .tls_config(tls.build());
        let url = format!("{}/api/v1/query", url.trim_end_matches('/'));
        Ok(Self { agent: agent.build().into(), url, query: query.to_owned(), file, options })
    }

    pub(crate) fn ask(&self) -> Result<Snapshot> {
        let unreachable = |error| anyhow!("Prometheus did not answer: {error}");
        let mut answer = self.agent.get(&self.url).query("query", &self.query).call().map_err(unreachable)?;
        let json = answer
            .body_mut()
            .with_config()
            .limit(limits::DATA_BYTES)
            .read_to_string()
            .map_err(unreachable)?;
        ensure!(
            json.starts_with('{'),
            "Prometheus answered with the status {}, and no JSON",
            answer.status()
        );
        Ok(Snapshot::parse(json, &self.file, &self.options)?)
    }
}
