//! Which of several controllers leads: the one that has waited longest. The others stand by.
//!
//! Each keeps a retained claim with its place in the queue, and renews it as a heartbeat. The broker removes the claim of
//! one whose connection ends. The broker hands out claims in one order, so a controller that has seen its own come back
//! has seen all that were made before it. No clocks are compared.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Message;
use crate::protocol::CONTROLLERS;

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A leader that has not heard its own claim for this long stops, well before the others give up on it.
const OWN_LEASE: Duration = Duration::from_secs(3);
const OTHERS_LEASE: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Claim {
    /// A newcomer has none until it has seen the others'.
    place: Option<u64>,
}

pub(crate) struct Election {
    topic: String,
    place: Option<u64>,
    last_sent: Option<Instant>,
    /// Each claim that has a place, its own too, by topic, and when it was last heard.
    claims: HashMap<String, (u64, Instant)>,
}

impl Election {
    pub fn new(id: &str) -> Self {
        Self { topic: format!("{CONTROLLERS}{id}"), place: None, last_sent: None, claims: HashMap::new() }
    }

    /// What withdraws its claim.
    pub fn withdrawal(&self) -> Message {
        Message::erasing(self.topic.clone())
    }

    pub fn hear(&mut self, message: &Message, now: Instant) {
        match serde_json::from_slice(&message.payload) {
            Ok(Claim { place: Some(place) }) => _ = self.claims.insert(message.topic.clone(), (place, now)),
            Ok(Claim { place: None }) if message.topic == self.topic && self.place.is_none() => {
                let last = self.claims.values().map(|claim| claim.0).max();
                self.place = Some(last.map_or(0, |last| last.saturating_add(1)));
                self.last_sent = None;
            }
            Ok(_) => {}
            Err(_) => _ = self.claims.remove(&message.topic),
        }
    }

    /// Its claim if that is due, and the withdrawal of those that have lapsed, as a broker that crashed may keep.
    pub fn heartbeat(&mut self, now: Instant) -> Vec<Message> {
        if self.last_sent.is_some_and(|sent| now - sent < HEARTBEAT) {
            return Vec::new();
        }
        self.last_sent = Some(now);
        let mut messages = vec![Message::new(self.topic.clone(), &Claim { place: self.place })];
        // After a pause of its own, it is the one that has not been listening.
        if self.is_in_touch(now) {
            let lapsed = self.claims.extract_if(|_, (_, heard)| now - *heard > OTHERS_LEASE);
            messages.extend(lapsed.map(|(topic, _)| Message::erasing(topic)));
        }
        messages
    }

    fn is_in_touch(&self, now: Instant) -> bool {
        self.claims.get(&self.topic).is_some_and(|&(_, heard)| now - heard < OWN_LEASE)
    }

    /// Whether it leads, once it has a place.
    pub fn leads(&self, now: Instant) -> Option<bool> {
        let first = self.claims.iter().map(|(topic, &(place, _))| (place, topic)).min();
        self.claims
            .contains_key(&self.topic)
            .then(|| self.is_in_touch(now) && first.is_some_and(|first| *first.1 == self.topic))
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::Election;

    /// Hands the heartbeats of those that are awake to all that are, twice, as a newcomer needs.
    fn exchange(awake: &mut [&mut Election], now: Instant) {
        for _ in 0..2 {
            let sent: Vec<_> = awake.iter_mut().flat_map(|each| each.heartbeat(now)).collect();
            awake.iter_mut().for_each(|each| sent.iter().for_each(|message| each.hear(message, now)));
        }
    }

    #[test]
    fn one_leads_at_a_time_and_the_other_takes_over_from_a_silent_one() {
        let start = Instant::now();
        let at = |seconds: u64| start + Duration::from_secs(seconds);
        let [mut a, mut b] = ["a", "b"].map(Election::new);
        assert_eq!(a.leads(at(0)), None);
        exchange(&mut [&mut a, &mut b], at(0));
        assert_eq!([a.leads(at(0)), b.leads(at(0))], [Some(true), Some(false)]);
        for second in 1..=7 {
            exchange(&mut [&mut b], at(second));
            assert_eq!([a.leads(at(second)), b.leads(at(second))], [Some(second < 3), Some(second > 6)]);
        }
    }
}
