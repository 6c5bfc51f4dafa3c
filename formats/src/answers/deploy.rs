//! `fogcut deploy`.

use std::io::{self, Write};
use std::iter::once;

use crate::files::write_csv;

const HOSTS: [&str; 4] = ["host", "flow", "broker", "engine"];
const NODES: [&str; 4] = ["node", "place", "state", "why"];

/// Writes a CSV row for each engine: its host's name, the paths of its flow and of its broker's configuration, and
/// its number on that host.
///
/// # Errors
/// `out` fails.
pub fn write_hosts(mut out: impl Write, engines: impl IntoIterator<Item = [String; 4]>) -> io::Result<()> {
    write_csv(&mut out, once(HOSTS.map(String::from)).chain(engines))
}

/// Writes a CSV row for each of a flow's nodes: its name, where it runs, whose state it keeps, and why it is there.
///
/// # Errors
/// `out` fails.
pub fn write_nodes(mut out: impl Write, nodes: impl IntoIterator<Item = [String; 4]>) -> io::Result<()> {
    write_csv(&mut out, once(NODES.map(String::from)).chain(nodes))
}
