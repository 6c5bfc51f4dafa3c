//! `fogcut watch`.

use serde::Serialize;

/// A line of the controller's log.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WatchEvent {
    /// When it happened, in ISO 8601.
    pub time: String,
    /// Its kind, such as `round`, `change` or `alarm`.
    pub event: &'static str,
    /// What happened and why, for people.
    pub text: String,
    /// The sites that it is about.
    pub sites: Vec<String>,
    /// For a change, the operators that those sites are to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fog: Option<Vec<String>>,
    /// For a round, the bytes a second that the sites send under the cuts that they run, at the smoothed rates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<f64>,
    /// For a round, how many sites are to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<usize>,
}

impl WatchEvent {
    /// Something that has just happened.
    pub fn now(event: &'static str, text: String, sites: Vec<String>) -> Self {
        let time = format!("{:.3}", jiff::Timestamp::now());
        Self { time, event, text, sites, fog: None, traffic: None, changes: None }
    }
}
