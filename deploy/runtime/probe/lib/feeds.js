// Sends sample messages in the place of a flow's sources.
"use strict";

const fs = require("node:fs");
const { serialize } = require("node:v8");

/**
 * @typedef {{samples: string, rate: number, port: number}} Settings
 * @typedef {import("node-red").Node} Node
 * @typedef {{node: Node, samples: string[], sizes: number[], rate: number, port: number, sent: number, bytes: number}} Feed
 */

/** @returns {number} Seconds on a steady clock. */
const now = () => performance.now() / 1000;

/** @returns {Promise<void>} Lets the messages in flight move on. */
const breathe = () => new Promise((resolve) => setImmediate(resolve));

class Feeds {
  /** @param {() => string} newId */
  constructor(newId) {
    this.newId = newId;
    /** @type {Map<string, Feed>} */
    this.feeds = new Map();
    /** @type {string[]} The feed of each message that was paced. */
    this.order = [];
    this.bytes = 0;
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
    this.feeds.set(node.id, { node, samples, sizes, rate, port, sent: 0, bytes: 0 });
  }

  /** @param {Feed} feed */
  async sendNext(feed) {
    const index = feed.sent++ % feed.samples.length;
    feed.bytes += feed.sizes[index];
    this.bytes += feed.sizes[index];
    feed.node.send([...Array(feed.port).fill(null), JSON.parse(feed.samples[index])]);
    await breathe();
  }

  /** @param {boolean} isPacing */
  pace(isPacing) {
    this.isPacing = isPacing;
    this.feeds.forEach((feed) => void this.keepPace(feed));
  }

  /** @param {Feed} feed Sends at its rate, or as fast as the engine takes them if that is less. */
  async keepPace(feed) {
    let last = now();
    let due = feed.bytes;
    while (this.isPacing && feed.rate > 0 && feed.samples.length > 0) {
      const time = now();
      due += feed.rate * this.load * (time - last);
      last = time;
      if (feed.bytes <= due) {
        this.order.push(feed.node.id);
        await this.sendNext(feed);
      } else {
        await new Promise((resolve) => setTimeout(resolve, 1));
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

module.exports = { Feeds, now };
