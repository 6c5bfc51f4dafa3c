//! A stream engine's own description of a job, as a problem to finish.
//!
//! ```
//! let imported = fogcut_formats::import::parse_job("job.dot", "digraph { camera -> detect -> alerts; detect [selectivity=0.01] }")?;
//! assert_eq!(imported.draft.application.operators()[0].selectivity, 0.01);
//! assert!(imported.draft.to_toml().contains("assumed = { cost = 1 }"));
//! # Ok::<(), fogcut_formats::Error>(())
//! ```

mod dot;
mod flink;
mod kafka;
mod sketch;

use std::path::Path;

use serde::de::DeserializeOwned;
#[doc(hidden)]
pub use sketch::{Part, Role, Sketch};

use crate::files::{read_text, tidied};
use crate::text::Text;
use crate::{Draft, Error, Warning, limits};

/// An imported job. It minimises traffic, and every figure that the file did not hold is marked as assumed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The problem, still without sites.
    pub draft: Draft,
    /// The mean bytes in a message at the sources, where the file shows it.
    pub message_size: Option<f64>,
    /// What the user should know about the import.
    pub warnings: Vec<Warning>,
}

/// Imports a Flink plan or job details, a Flink SQL plan, a Kafka Streams topology, or a Graphviz digraph.
///
/// # Errors
/// The file is none of these, is malformed, or has a cycle.
pub fn read_job(path: impl AsRef<Path>) -> Result<Imported, Error> {
    parse_job(&path, &read_text(path.as_ref(), limits::TEXT_BYTES)?)
}

/// Imports a job from text, as if it were the file at `path`.
///
/// # Errors
/// As for [`read_job`].
pub fn parse_job(path: impl AsRef<Path>, text: &str) -> Result<Imported, Error> {
    let text = &*tidied(text);
    let path = path.as_ref();
    let is_topology =
        || text.lines().any(|line| line.trim_start().to_lowercase().starts_with("sub-topology"));
    let sketch = if text.trim_start().starts_with('{') {
        flink::read(&Text::new(path, text).into_json())?
    } else if dot::is_dot(text) {
        dot::read(path, text)?
    } else if flink::is_explanation(text) {
        flink::read_explanation(path, text)?
    } else if is_topology() {
        kafka::read(path, &text.replace('\u{a0}', " "))?
    } else {
        return Err(Error::new(
            path,
            "this is not a Flink plan or job details, a Kafka Streams topology, or a Graphviz digraph. `fogcut import` also takes the list of nodes in a Node-RED flows.json",
        ));
    };
    sketch.finish(path)
}

/// Reads JSON for the importer of flows, as if it were the file at `path`.
///
/// # Errors
/// It is not JSON, or not a `T`. The error has the line and column.
#[doc(hidden)]
pub fn parse_json<T: DeserializeOwned>(path: impl AsRef<Path>, text: &str) -> Result<T, Error> {
    Text::new(path, text).into_json().parse()
}
