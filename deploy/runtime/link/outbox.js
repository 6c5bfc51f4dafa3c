// Hands messages to this host's own broker, and keeps each one until the broker has acknowledged it.
"use strict";

const { randomBytes } = require("node:crypto");
const { EventEmitter } = require("node:events");
const { RED, mqtt } = require("./engine.js");
const { Journal } = require("./journal.js");
const { pack } = require("./packing.js");

/** @typedef {import("./engine.js").Message} Message */
/** @typedef {import("./journal.js").Packet} Packet */

/** A larger message goes in pieces. From version 2.1, Mosquitto drops a link that sends a packet of 2 MB. */
const PIECE_BYTES = 1_000_000;
const MOST_UNACKNOWLEDGED = 500;
const RETRY_MS = 500;
const PATIENCE_MS = 5000;
/** Fogcut's broker keeps a message under this topic, which ends in the host's lane and name. No other broker does. */
const MARKER = "fogcut/host/+/+";
/** In a topic that waits here, this stands for the host's lane, which the marker gives. */
const OWN_LANE = "/+/";

class Outbox {
  /**
   * @param {{host: string, port: number}} broker
   * @param {string} folder Where messages wait while the engine is down.
   */
  constructor(broker, folder) {
    this.broker = broker;
    this.journal = new Journal(folder);
    /** @type {Map<number, Packet>} The packets that are not acknowledged, by their place in the queue. */
    this.queue = new Map([...this.journal.readEarlier()].map((packet, place) => [place, packet]));
    this.restored = this.queue.size;
    /** The places of the oldest packet, of the next to be sent, and of the next to be added. */
    this.oldest = 0;
    this.next = 0;
    this.end = this.queue.size;
    this.run = randomBytes(6).toString("base64url");
    /** How often the host's cut has changed. The receiver lets no message overtake one of an earlier epoch. */
    this.epoch = 0;
    /** Gives out each new client as "connect", once its broker is known to be fogcut's. */
    this.events = new EventEmitter();
    /** @type {Map<string, number>} How many messages have gone to each host and lane. */
    this.counts = new Map();
    /** @type {import("mqtt").MqttClient | undefined} Set once the broker is known to be fogcut's. */
    this.client = undefined;
    this.lane = "";
    process.on("exit", () => this.save());
    this.connect();
    setTimeout(() => this.client || this.complain(), PATIENCE_MS);
  }

  complain() {
    const { host, port } = this.broker;
    RED.log.error(`fogcut: this host's own broker is not at ${host}:${port}, so messages wait in memory until it is`);
  }

  connect() {
    const client = mqtt.connect({ ...this.broker, protocol: "mqtt", reconnectPeriod: 0, keepalive: 0 });
    // TCP would otherwise hold a small message back until the last one is acknowledged, which can take 40 ms.
    /** @type {import("node:net").Socket} */ (client.stream).setNoDelay(true);
    client.on("connect", () => client.subscribe(MARKER));
    client.once("message", (topic) => {
      this.client = client;
      this.lane = topic.split("/")[2];
      this.next = this.oldest;
      RED.log.info("fogcut: connected to this host's own broker");
      this.events.emit("connect", client);
      this.flush();
    });
    // The connection closes after any error.
    client.on("error", () => {});
    client.once("close", () => {
      if (this.client) this.complain();
      this.client = undefined;
      client.end(true);
      setTimeout(() => this.connect(), RETRY_MS);
    });
  }

  /**
   * @param {string} host Where the message goes.
   * @param {string} lane The lane that leads to one particular engine there, or else "+" for this host's own.
   * @param {string} targets The nodes that read it there.
   * @param {Message} msg
   */
  send(host, lane, targets, msg) {
    const stream = `fogcut/out/${host}/${lane}`;
    const number = this.counts.get(stream) ?? 0;
    const topic = `${stream}/${targets}/${this.run}${this.epoch ? `~${this.epoch}` : ""}.${number}`;
    const whole = pack(msg);
    const count = Math.ceil(whole.length / PIECE_BYTES);
    this.counts.set(stream, number + 1);
    for (let index = 0; index < count; index++) {
      const payload = whole.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
      this.queue.set(this.end++, { topic: count > 1 ? `${topic}.${index}.${count}` : topic, payload });
    }
    this.flush();
  }

  flush() {
    while (this.client && this.next < Math.min(this.end, this.oldest + MOST_UNACKNOWLEDGED)) {
      const place = this.next++;
      const packet = this.queue.get(place);
      if (!packet) continue;
      const topic = packet.topic.replace(OWN_LANE, `/${this.lane}/`);
      this.client.publish(topic, packet.payload, { qos: 1 }, (error) => error || this.acknowledged(place));
    }
  }

  /** @param {number} place */
  acknowledged(place) {
    this.queue.delete(place);
    while (this.oldest < this.end && !this.queue.has(this.oldest)) this.oldest++;
    if (this.oldest >= this.restored) this.journal.forgetEarlier();
    this.flush();
  }

  save() {
    for (const packet of this.queue.values()) this.journal.append(packet);
    this.journal.forgetEarlier();
  }
}

module.exports = { Outbox };
