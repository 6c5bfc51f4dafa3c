//! Loopback ports for programs that will open them later.

use std::hash::{BuildHasher, RandomState};
use std::net::{TcpListener, UdpSocket};
use std::ops::Range;

use anyhow::{Context, Result};

/// Below the ports that Linux hands to outgoing connections, so none of those takes one in the meantime.
const RANGE: Range<u16> = 20_000..32_000;
const TRIES: usize = 1000;

/// The ports of one testbed.
pub struct Ports {
    /// Each port's UDP twin is held, which tells another testbed that it is taken.
    claims: Vec<UdpSocket>,
    /// What its hosts' passwords are made from.
    pub(super) secret: String,
}

fn random() -> u64 {
    RandomState::new().hash_one(0)
}

impl Default for Ports {
    fn default() -> Self {
        Self { claims: Vec::new(), secret: format!("{:x}{:x}", random(), random()) }
    }
}

impl Ports {
    /// The first of so many free ports in a row.
    pub fn take(&mut self, count: usize) -> Result<u16> {
        let claim =
            |port: u16| TcpListener::bind(("127.0.0.1", port)).and(UdpSocket::bind(("127.0.0.1", port))).ok();
        let attempt = |_| {
            let first = RANGE.start + (random() % RANGE.len() as u64) as u16;
            Some((first, (first..).take(count).map(claim).collect::<Option<Vec<_>>>()?))
        };
        let (first, claims) = (0..TRIES).find_map(attempt).context("there are no free ports on loopback")?;
        self.claims.extend(claims);
        Ok(first)
    }
}
