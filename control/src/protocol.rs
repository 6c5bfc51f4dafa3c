//! The MQTT messages between the controller and the sites. Each is JSON, and the broker retains the last on each topic.
//! `deploy/runtime/link/live.js` is the other end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each site has `status`, `meter` and `plan` below its name here.
const SITES: &str = "fogcut/site/";
pub(crate) const CONTROLLERS: &str = "fogcut/controller/";
pub(crate) const SETTINGS: &str = "fogcut/settings";
pub(crate) const SUBSCRIPTIONS: [&str; 2] = ["fogcut/site/+/+", "fogcut/controller/+"];

/// An MQTT message.
#[derive(Clone, Debug)]
pub struct Message {
    /// Its topic.
    pub topic: String,
    /// Its content.
    pub payload: Vec<u8>,
    /// Whether the broker kept it from before this connection, so that it may be of any age.
    pub is_old: bool,
}

impl Message {
    pub(crate) fn new(topic: String, content: &impl Serialize) -> Self {
        let payload = serde_json::to_vec(content).expect("it holds only text and numbers");
        Self { topic, payload, is_old: false }
    }

    /// What makes the broker forget a topic's retained message.
    pub(crate) fn erasing(topic: String) -> Self {
        Self { topic, payload: Vec::new(), is_old: false }
    }

    /// For a site's topic, the site's name as topics write it, and the kind of message.
    pub(crate) fn site_and_kind(&self) -> Option<(&str, &str)> {
        self.topic.strip_prefix(SITES)?.split_once('/')
    }
}

pub(crate) fn plan_topic(site: &str) -> String {
    format!("{SITES}{}/plan", fogcut_deploy::token(site))
}

/// The cut that a site is to run, or as its status the one that it does run.
#[derive(Deserialize, Serialize)]
pub(crate) struct Assignment {
    /// A site takes only a higher version than it has.
    pub version: u64,
    pub fog: Vec<String>,
    /// In a status, why the site did not take the last plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

/// Each source's bytes a second at a site, over so many seconds.
#[derive(Deserialize)]
pub(crate) struct Reading {
    pub seconds: f64,
    pub rates: BTreeMap<String, f64>,
}

/// What all sites are told.
#[derive(Serialize)]
pub(crate) struct Settings {
    /// The seconds between readings.
    pub interval: f64,
}
