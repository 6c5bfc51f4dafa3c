//! Messages that arrive at random, as a Poisson stream does, and from outside the engine, as real ones do.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::json;

use super::engine::Engine;
use super::process::Clock;

/// A wait is broken this often, to look for Ctrl-C.
const LONGEST_SLEEP: f64 = 0.1;

/// Has each feed, by its id, send so many messages a second for a time. The arrivals are the same in every run.
pub(super) fn arrive(engine: &mut Engine, feeds: &[(&str, f64)], seconds: f64, clock: &Clock) -> Result<()> {
    // Given their number, a Poisson stream's times are uniform. Fixing the number keeps a short run at the load asked for.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut arrivals = Vec::new();
    for &(feed, rate) in feeds {
        let time = |_| (seconds * f64::from(random.next_u32()) / f64::from(u32::MAX), feed);
        arrivals.extend((0..(rate * seconds).round() as usize).map(time));
    }
    arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));

    let started = Instant::now();
    for (due, feed) in arrivals {
        while let wait @ 0.0.. = due - started.elapsed().as_secs_f64() {
            clock.sleep(0.0)?;
            std::thread::sleep(Duration::from_secs_f64(wait.min(LONGEST_SLEEP)));
        }
        let at = SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as u64;
        engine.tell(&json!({ "arrive": feed, "at": at }));
    }
    Ok(())
}
