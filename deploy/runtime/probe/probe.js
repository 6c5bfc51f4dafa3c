// The nodes that stand in for a flow's inputs and outputs on the testbed.
// It takes one command on each line of standard input, and answers each on a line that starts with FOGCUT.
"use strict";

const readline = require("node:readline");
const { serialize } = require("node:v8");
const { Feeds } = require("./lib/feeds.js");
const { Memory } = require("./lib/memory.js");
const { Meters } = require("./lib/meters.js");
const { packingTimes } = require("./lib/packing.js");
const { Stopwatch, now } = require("./lib/stopwatch.js");

/**
 * @typedef {import("node-red").Node} Node
 * @typedef {import("node-red").NodeDef} NodeDef
 * @typedef {object} Command
 * @property {string} [mode] What the meters count from now on.
 * @property {boolean} [pace] Whether each feed sends at its rate.
 * @property {number} [load] What each rate is multiplied by from now on.
 * @property {string} [arrive] The feed that is to send one message now. This command has no answer.
 * @property {number} [at] When that message arrived, in microseconds since 1970.
 * @property {Record<string, number>} [send] How many messages each feed is to send, from its first sample.
 * @property {string[]} [replay] The feed of each message that is to be sent.
 * @property {boolean} [history] Whether the answer has the order of what was sent, and the outputs.
 * @property {string[][]} [pack] Groups of outlets, for each of which the answer gives the time to pack and unpack a message.
 * @property {import("./lib/memory.js").Part[]} [weigh] The parts whose memory the answer gives. They are stopped.
 */

/** @param {import("node-red").NodeAPI} RED */
module.exports = function (RED) {
  const settings = /** @type {import("./lib/meters.js").Settings} */ (Reflect.get(RED.settings, "fogcutProbe"));
  const stopwatch = new Stopwatch();
  const feeds = new Feeds(() => RED.util.generateId(), stopwatch);
  const memory = new Memory(RED);
  const meters = new Meters(RED, settings, memory, stopwatch);

  RED.nodes.registerType(
    "fogcut-feed",
    /** @type {(this: Node, config: NodeDef & import("./lib/feeds.js").Settings) => void} */
    function (config) {
      RED.nodes.createNode(this, config);
      feeds.add(this, config);
    },
  );

  // Takes the place of a node that might touch the outside, and passes its messages on unchanged.
  RED.nodes.registerType(
    "fogcut-stand-in",
    /** @type {(this: Node, config: NodeDef & {port: number}) => void} */
    function (config) {
      RED.nodes.createNode(this, config);
      this.on("input", (msg, send, done) => {
        send([...Array(config.port).fill(null), msg]);
        done();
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

  /** @param {Command} command */
  async function obey(command) {
    if (command.arrive !== undefined) return feeds.arrive(command.arrive, command.at ?? 0);
    meters.mode = command.mode ?? meters.mode;
    if (command.load !== undefined) feeds.setLoad(command.load);
    if (command.pace !== undefined) feeds.pace(command.pace);
    if (command.send) await stopwatch.time(() => feeds.send(command.send ?? {}));
    if (command.replay) await feeds.replay(command.replay);
    const link = Reflect.get(RED.settings.functionGlobalContext ?? {}, "fogcut");
    const answer = {
      ...meters.counts,
      ready: link.isConnected(),
      time: now(),
      seconds: Object.fromEntries(stopwatch.seconds),
      fed: feeds.messages,
      fed_bytes: feeds.bytes,
      owed_bytes: feeds.owed(),
      packets_out: link.outbox?.end ?? 0,
      packets_in: link.inbox?.taken ?? 0,
      packing: (command.pack ?? []).map((outlets) => packingTimes(memory.keptOf(outlets))),
      order: command.history ? feeds.order : [],
      outputs: command.history ? Object.fromEntries(meters.outputs) : {},
      memory: command.weigh ? await memory.weigh(command.weigh) : [],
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
