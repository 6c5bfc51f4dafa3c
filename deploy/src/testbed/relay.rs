//! A link between two brokers: a loopback relay that limits the rate, adds delay, and counts MQTT's bytes.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// Time lost to a late wake-up is made up, up to this much.
const BURST: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Counts {
    /// Of PUBLISH payloads toward the receiver, and of all MQTT packets both ways.
    pub payload: AtomicU64,
    pub wire: AtomicU64,
    is_closed: AtomicBool,
}

pub(super) struct Relay {
    pub port: u16,
    pub counts: Arc<Counts>,
}

/// One MQTT packet, and the length of its payload if it is a PUBLISH.
fn packet(input: &mut impl Read) -> io::Result<(Vec<u8>, usize)> {
    let (mut bytes, mut length) = (vec![0], 0);
    input.read_exact(&mut bytes)?;
    for shift in [0, 7, 14, 21] {
        let mut digit = [0];
        input.read_exact(&mut digit)?;
        bytes.extend(digit);
        length |= usize::from(digit[0] & 0x7f) << shift;
        if digit[0] < 0x80 {
            break;
        }
    }
    let body = bytes.len();
    bytes.resize(body + length, 0);
    input.read_exact(&mut bytes[body..])?;
    let packet_id = if bytes[0] & 0b110 == 0 { 0 } else { 2 };
    let topic = bytes[body..]
        .first_chunk()
        .filter(|_| bytes[0] >> 4 == 3)
        .map(|length| 2 + usize::from(u16::from_be_bytes(*length)));
    Ok((bytes, topic.map_or(0, |topic| length.saturating_sub(topic + packet_id))))
}

fn pump(from: TcpStream, mut to: TcpStream, (rate, delay): (f64, f64), counts: Arc<Counts>) {
    let seconds = |seconds: f64| Duration::from_secs_f64(seconds.min(3600.0));
    let (sender, in_flight) = mpsc::channel::<(Instant, Vec<u8>)>();
    std::thread::spawn(move || {
        let _ = in_flight.iter().try_for_each(|(due, bytes)| {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)
        });
        to.shutdown(Shutdown::Both)
    });
    std::thread::spawn(move || {
        let (mut input, mut free_at) = (BufReader::new(from), Instant::now());
        while let Ok((bytes, payload)) = packet(&mut input) {
            free_at = free_at.max(Instant::now() - BURST) + seconds(bytes.len() as f64 / rate);
            std::thread::sleep(free_at.saturating_duration_since(Instant::now()));
            counts.payload.fetch_add(payload as u64, Relaxed);
            counts.wire.fetch_add(bytes.len() as u64, Relaxed);
            if sender.send((Instant::now() + seconds(delay), bytes)).is_err() {
                break;
            }
        }
    });
}

impl Relay {
    /// Relays to the broker at `port`, over a link of `(bytes a second, seconds of delay)`.
    pub fn start(port: u16, link: (f64, f64)) -> io::Result<Self> {
        let (listener, counts) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(Counts::default()));
        let relay = Self { port: listener.local_addr()?.port(), counts: counts.clone() };
        std::thread::spawn(move || {
            let join = |near: TcpStream| -> io::Result<()> {
                let far = TcpStream::connect(("127.0.0.1", port))?;
                near.set_nodelay(true).and(far.set_nodelay(true))?;
                pump(near.try_clone()?, far.try_clone()?, link, counts.clone());
                pump(far, near, link, counts.clone());
                Ok(())
            };
            // A failure drops the bridge's connection, as a broker that is down would.
            listener
                .incoming()
                .flatten()
                .take_while(|_| !counts.is_closed.load(Relaxed))
                .for_each(|near| _ = join(near));
        });
        Ok(relay)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.counts.is_closed.store(true, Relaxed);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_payload_is_what_follows_the_topic_and_the_packet_id() {
        let publish = [&[0x32, 0xcd, 0x01, 0, 1, b't', 0, 7][..], &[9; 200]].concat();
        assert_eq!(super::packet(&mut &publish[..]).unwrap(), (publish.clone(), 200));
        assert_eq!(super::packet(&mut &[0x40, 2, 0, 7][..]).unwrap().1, 0);
    }
}
