// The nodes that stand in for a flow's inputs and outputs on the testbed, and the meters on it.
// It takes one command on each line of standard input, and answers each on a line that starts with FOGCUT.
"use strict";

const fs = require("node:fs");
const { createHash } = require("node:crypto");
const readline = require("node:readline");
const { inspect } = require("node:util");
const { serialize } = require("node:v8");

/** @typedef {import("node-red").Node} Node */
/** @typedef {import("node-red").NodeDef} NodeDef */
/** @typedef {{node: Node, samples: string[], sizes: number[], rate: number, sent: number, bytes: number}} Feed */

/** @returns {number} Seconds on a steady clock. */
const now = () => performance.now() / 1000;

/** @returns {Promise<void>} Lets the messages in flight move on. */
const breathe = () => new Promise((resolve) => setImmediate(resolve));

/**
 * @param {Record<string, number>} totals
 * @param {string} key
 * @param {number} amount
 */
function add(totals, key, amount) {
  totals[key] = (totals[key] ?? 0) + amount;
}

/** @param {import("node-red").NodeAPI} RED */
module.exports = function (RED) {
  /** @type {Feed[]} */
  const feeds = [];
  /** @type {Record<"edges" | "inputs" | "seconds" | "outputs", Record<string, number>>} */
  const meters = { edges: {}, inputs: {}, seconds: {}, outputs: {} };
  const delivered = { messages: 0, bytes: 0 };
  let mode = "";
  let pacing = false;

  RED.nodes.registerType(
    "fogcut-feed",
    /** @type {(this: Node, config: NodeDef & {samples: string, rate: number}) => void} */
    function (config) {
      RED.nodes.createNode(this, config);
      const samples = fs.readFileSync(config.samples, "utf8").split("\n").filter(Boolean);
      // Sending gives each message an id of this length.
      const sizes = samples.map((line) => serialize({ ...JSON.parse(line), _msgid: RED.util.generateId() }).length);
      feeds.push({ node: this, samples, sizes, rate: config.rate, sent: 0, bytes: 0 });
    },
  );

  RED.nodes.registerType(
    "fogcut-collect",
    /** @type {(this: Node, config: NodeDef) => void} */
    function (config) {
      RED.nodes.createNode(this, config);
      this.on("input", (msg) => {
        delivered.messages += 1;
        delivered.bytes += mode === "time" ? 0 : serialize(msg).length;
        if (mode === "outputs") {
          // The two keys are Node-RED's own. A clone evens out the prototypes of function nodes' objects.
          const content = structuredClone({ ...msg, _msgid: undefined, _event: undefined });
          const text = inspect(content, { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true });
          const kinds = Object.keys(msg).filter((key) => Buffer.isBuffer(Reflect.get(msg, key)));
          add(meters.outputs, createHash("sha1").update(`${this.id} ${kinds.sort().join()} ${text}`).digest("hex"), 1);
        }
      });
    },
  );

  // Holds each message for as long as a slower machine would work on it.
  RED.nodes.registerType(
    "fogcut-gate",
    /** @type {(this: Node, config: NodeDef & {rate: number}) => void} */
    function (config) {
      RED.nodes.createNode(this, config);
      /** @type {{due: number, msg: import("node-red").NodeMessage}[]} */
      const waiting = [];
      let busyUntil = 0;
      this.on("input", (msg) => {
        busyUntil = Math.max(busyUntil, now()) + serialize(msg).length / config.rate;
        waiting.push({ due: busyUntil, msg });
      });
      setInterval(() => {
        while (waiting.length > 0 && waiting[0].due <= now()) this.send(waiting.shift()?.msg);
      }, 2);
    },
  );

  let received = 0;
  RED.hooks.add("preDeliver", (event) => {
    if (mode === "bytes") add(meters.edges, `${event.source.id} ${event.destination.id}`, serialize(event.msg).length);
  });
  // A hook that does not take exactly one argument is waited for.
  RED.hooks.add("onReceive", (_event) => {
    received = now();
  });
  RED.hooks.add("postReceive", (event) => {
    if (mode !== "time") return;
    add(meters.seconds, event.destination.id, now() - received);
    add(meters.inputs, event.destination.id, 1);
  });

  /** @param {Feed} feed */
  function sendNext(feed) {
    const index = feed.sent++ % feed.samples.length;
    feed.bytes += feed.sizes[index];
    feed.node.send(JSON.parse(feed.samples[index]));
  }

  /** @param {Feed} feed Sends at its rate, or as fast as the engine takes them if that is less. */
  async function pace(feed) {
    const started = now();
    while (pacing && feed.rate > 0 && feed.samples.length > 0) {
      if (feed.bytes <= feed.rate * (now() - started)) {
        sendNext(feed);
        await breathe();
      } else {
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
    }
  }

  /** @param {{mode?: string, pace?: boolean, send?: Record<string, number>}} command */
  async function obey(command) {
    mode = command.mode ?? mode;
    if (command.pace !== undefined) {
      pacing = command.pace;
      feeds.forEach(pace);
    }
    for (const feed of feeds.filter((feed) => command.send?.[feed.node.id])) {
      feed.sent = 0;
      while (feed.sent < (command.send?.[feed.node.id] ?? 0)) {
        sendNext(feed);
        await breathe();
      }
    }
    const broker = RED.nodes.getNode("fogcut-broker");
    const { user, system } = process.cpuUsage();
    const answer = {
      ...meters,
      ready: !broker || Reflect.get(broker, "connected"),
      time: now(),
      cpu: (user + system) / 1e6,
      fed: Object.fromEntries(feeds.map((feed) => [feed.node.id, feed.sent])),
      fed_bytes: feeds.reduce((sum, feed) => sum + feed.bytes, 0),
      delivered: delivered.messages,
      delivered_bytes: delivered.bytes,
    };
    console.log(`FOGCUT ${JSON.stringify(answer)}`);
  }

  RED.events.once("flows:started", () => {
    const commands = readline.createInterface({ input: process.stdin });
    commands.on("line", (line) => void obey(JSON.parse(line)));
    // The testbed is gone, however it ended.
    commands.on("close", () => process.exit());
  });
};
