// Sends sample messages in the place of a flow's sources.
"use strict";

const fs = require("node:fs");
const { serialize } = require("node:v8");
const { stampedId } = require("./responses.js");
const { OWN_WORK, breathe, now } = require("./stopwatch.js");

/**
 * @typedef {{samples: string, rate: number, port: number}} Settings
 * @typedef {import("node-red").Node} Node
 * @typedef {{node: Node, samples: string[], sizes: number[], rate: number, port: number, sent: number, owed: number}} Feed
 */

/** A feed that waits for its next message looks this often whether its load has changed. */
const LONGEST_WAIT_MS = 20;

class Feeds {
  /**
   * @param {() => string} newId
   * @param {import("./stopwatch.js").Stopwatch} stopwatch
   */
  constructor(newId, stopwatch) {
    this.newId = newId;
    this.stopwatch = stopwatch;
    /** @type {Map<string, Feed>} */
    this.feeds = new Map();
    /** @type {string[]} The feed of each message that was paced. */
    this.order = [];
    this.bytes = 0;
    this.messages = 0;
    this.accruedAt = 0;
    this.isPacing = false;
    this.load = 1;
  }

  /**
   * @param {Node} node
   * @param {Settings} settings
   */
  add(node, { samples: file, rate, port }) {
    const samples = fs.readFileSync(file, "utf8").split("\n").filter(Boolean);
    // Sending gives each message an id of this length.
    const sizes = samples.map((line) => serialize({ ...JSON.parse(line), _msgid: this.newId() }).length);
    this.feeds.set(node.id, { node, samples, sizes, rate: samples.length > 0 ? rate : 0, port, sent: 0, owed: 0 });
  }

  /**
   * @param {Feed} feed
   * @param {string} [id] The message's own.
   */
  sendNow(feed, id) {
    this.stopwatch.turnTo(OWN_WORK);
    const index = feed.sent++ % feed.samples.length;
    feed.owed -= feed.sizes[index];
    this.bytes += feed.sizes[index];
    this.messages += 1;
    const msg = JSON.parse(feed.samples[index]);
    if (id !== undefined) msg._msgid = id;
    feed.node.send([...Array(feed.port).fill(null), msg]);
  }

  /** @param {Feed} feed */
  async sendNext(feed) {
    this.sendNow(feed);
    await breathe();
  }

  /**
   * @param {string} id
   * @param {number} at Microseconds since 1970.
   */
  arrive(id, at) {
    const feed = this.feeds.get(id);
    if (feed) this.sendNow(feed, stampedId(at));
  }

  /** @param {boolean} isPacing */
  pace(isPacing) {
    this.accrue();
    this.isPacing = isPacing;
    this.feeds.forEach((feed) => void this.keepPace(feed));
  }

  /** @param {number} load */
  setLoad(load) {
    this.accrue();
    this.load = load;
  }

  /** Adds what has come due to what each feed owes. */
  accrue() {
    const time = now();
    const elapsed = this.isPacing ? time - this.accruedAt : 0;
    this.feeds.forEach((feed) => (feed.owed += feed.rate * this.load * elapsed));
    this.accruedAt = time;
  }

  /** The bytes that are due and that the engine has had no time for. */
  owed() {
    this.accrue();
    return [...this.feeds.values()].reduce((sum, feed) => sum + Math.max(0, feed.owed), 0);
  }

  /** @param {Feed} feed Sends at its rate, or as fast as the engine takes them if that is less. */
  async keepPace(feed) {
    while (this.isPacing && feed.rate > 0) {
      this.accrue();
      if (feed.owed >= 0) {
        this.order.push(feed.node.id);
        await this.sendNext(feed);
      } else {
        const wait = Math.min(LONGEST_WAIT_MS, (-1000 * feed.owed) / (feed.rate * this.load));
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    }
  }

  /** @param {Record<string, number>} counts */
  async send(counts) {
    for (const [id, feed] of this.feeds) {
      feed.sent = 0;
      while (feed.sent < (counts[id] ?? 0)) await this.sendNext(feed);
    }
  }

  /** @param {string[]} order */
  async replay(order) {
    this.feeds.forEach((feed) => (feed.sent = 0));
    for (const id of order) {
      const feed = this.feeds.get(id);
      if (feed) await this.sendNext(feed);
    }
  }
}

module.exports = { Feeds };
