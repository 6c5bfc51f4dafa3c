//! The controller's connection to the cloud's broker.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use fogcut_deploy::Login;
use fogcut_formats::brokers::BrokerSettings;
use rumqttc::{Client, ConnectionError, Event, LastWill, MqttOptions, Packet, QoS, Transport};

use crate::Message;
use crate::protocol::SUBSCRIPTIONS;

/// Whatever a site sends is read and then dropped. A lower limit would let one retained message end every connection.
const LARGEST_PACKET: usize = 268_435_455;
/// The broker holds back the rest while so many wait to be handled.
const MOST_WAITING: usize = 4096;
const MOST_UNACKNOWLEDGED: u16 = 1000;
const KEEP_ALIVE: Duration = Duration::from_secs(10);
const TLS_PORT: u16 = 8883;
const PLAIN_PORT: u16 = 1883;

/// What happens on a connection.
pub(crate) enum News {
    Message(Message),
    /// It has ended, for this cause.
    Ended(String),
    /// The broker will not have it, and trying again will not help.
    Refused(String),
}

/// Where the cloud's broker is, and how to log in.
pub(crate) struct Endpoint {
    pub host: String,
    pub port: u16,
    login: Login,
    transport: Transport,
}

pub(crate) fn read(path: &str) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| fogcut_formats::Error::new(path.as_ref() as &std::path::Path, error).into())
}

impl Endpoint {
    /// It is where the sites' bridges go, or else on this host's loopback.
    pub fn new(settings: &BrokerSettings) -> Result<Self> {
        let own_port = settings.listener.as_ref().map_or(settings.local_port, |open| open.port);
        let usual_port = if settings.ca_file.is_some() { TLS_PORT } else { PLAIN_PORT };
        let (host, port) =
            match settings.addresses.get("cloud").map(|address| (address, address.rsplit_once(':'))) {
                None => ("127.0.0.1", own_port),
                Some((host, None)) => (host.as_str(), usual_port),
                Some((address, Some((host, port)))) => (
                    host,
                    port.parse()
                        .with_context(|| format!("the cloud's address, {address:?}, is not host:port"))?,
                ),
            };
        let login = Login::of_controller(settings);
        let transport = match &settings.ca_file {
            Some(authority) => {
                let own = login.cert_file.as_ref().zip(login.key_file.as_ref());
                let own =
                    own.map(|(certificate, key)| anyhow::Ok((read(certificate)?, read(key)?))).transpose()?;
                Transport::tls(read(authority)?, own, None)
            }
            None => Transport::tcp(),
        };
        Ok(Self { host: host.to_owned(), port, login, transport })
    }
}

/// One connection. What it has not sent when it ends is dropped, since a plan goes stale.
pub(crate) struct Connection {
    client: Client,
    news: Receiver<News>,
}

impl Connection {
    /// Starts to connect. So many messages may be `queued`, and the broker publishes the `will` if the connection breaks.
    pub fn open(endpoint: &Endpoint, id: &str, will: Option<Message>, queued: usize) -> Self {
        let mut options = MqttOptions::new(format!("fogcut-watch-{id}"), &endpoint.host, endpoint.port);
        options.set_transport(endpoint.transport.clone()).set_keep_alive(KEEP_ALIVE);
        options.set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET).set_inflight(MOST_UNACKNOWLEDGED);
        if let Some(username) = &endpoint.login.username {
            options.set_credentials(username, endpoint.login.password.as_deref().unwrap_or_default());
        }
        if let Some(will) = will {
            options.set_last_will(LastWill::new(will.topic, will.payload, QoS::AtLeastOnce, true));
        }
        let (client, mut connection) = Client::new(options, queued + SUBSCRIPTIONS.len());
        connection.eventloop.network_options.set_tcp_nodelay(true);
        for filter in SUBSCRIPTIONS {
            // The queue is empty, so it has room.
            let _ = client.try_subscribe(filter, QoS::AtMostOnce);
        }
        let (sender, news) = mpsc::sync_channel(MOST_WAITING);
        std::thread::spawn(move || {
            for news in connection.iter().filter_map(news_of) {
                let is_the_last = !matches!(news, News::Message(_));
                if sender.send(news).is_err() || is_the_last {
                    break;
                }
            }
        });
        Self { client, news }
    }

    /// Waits at most so long.
    pub fn next(&self, patience: Duration) -> Option<News> {
        match self.news.recv_timeout(patience) {
            Ok(news) => Some(news),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(News::Ended("it was closed".into())),
        }
    }

    /// Never waits. A plan that finds no room is published again in the next round.
    pub fn publish(&self, message: Message) {
        let _ = self.client.try_publish(message.topic, QoS::AtLeastOnce, true, message.payload);
    }
}

fn news_of(event: Result<Event, ConnectionError>) -> Option<News> {
    match event {
        Ok(Event::Incoming(Packet::Publish(packet))) => Some(News::Message(Message {
            topic: packet.topic,
            payload: packet.payload.into(),
            is_old: packet.retain,
        })),
        Ok(_) => None,
        Err(error @ ConnectionError::ConnectionRefused(_)) => Some(News::Refused(error.to_string())),
        Err(error) if error.to_string().contains("UnsupportedCertVersion") => Some(News::Ended(
            "the controller's cert_file or the broker's certificate is of X.509 version 1; issue it again as version 3".into(),
        )),
        Err(error) => Some(News::Ended(error.to_string())),
    }
}
