// Takes messages from this host's own broker, and gives them to the nodes that they are for.
//
// A broker drops what nobody has subscribed to, and a new one does not know of the engine. But it sets up a bridge's
// queue from its configuration, before it accepts any sender. So the broker is configured with a bridge to the engine,
// and the engine plays the far end of it.
"use strict";

const net = require("node:net");
const path = require("node:path");
const { RED, packets, reportOnce } = require("./engine.js");
const { Journal } = require("./journal.js");
const origin = require("./origin.js");
const { unpack } = require("./packing.js");
const { Passage } = require("./passage.js");
const { Pieces } = require("./pieces.js");
const { Seen } = require("./seen.js");

/** @typedef {import("./engine.js").Message} Message */
/** @typedef {import("./journal.js").Packet} Packet */

const BRIDGE_ID = "fogcut-broker";
const REPLAYED_AT_ONCE = 500;
const MOST_PIECES = 4000;

/**
 * @param {string[]} ids
 * @param {Message} msg
 */
function deliver(ids, msg) {
  const copies = ids.map((_, index) => (index === 0 ? msg : RED.util.cloneMessage(msg)));
  ids.forEach((id, index) => RED.nodes.getNode(id)?.receive(copies[index]));
}

/**
 * A topic is fogcut/in/SENDER/LANE/TARGETS/RUN.NUMBER, and a piece's ends in .INDEX.COUNT too.
 * The run may end in ~EPOCH.
 * From release 0.1 it is fogcut/in/SENDER/FROM/TARGET, with no number.
 * @param {string} topic
 */
function parse(topic) {
  const [, , sender, lane, targets, stamp = ""] = topic.split("/");
  const [run, ...figures] = stamp.split(".");
  const [number, index = 0, count = 1] = figures.map(Number);
  if (!(Number.isInteger(index) && index >= 0 && index < count && count <= MOST_PIECES)) {
    throw new Error("its topic is not one of fogcut's");
  }
  const ids = targets.split(",").map(decodeURIComponent);
  return { sender: decodeURIComponent(sender), ids, run: `${lane}/${run.split("~")[0]}`, number, index, count };
}

class Inbox {
  /**
   * @param {number} port
   * @param {string[]} entries The only nodes that other hosts may send to.
   * @param {string} folder Where messages wait that this flow cannot take.
   */
  constructor(port, entries, folder) {
    this.entries = new Set(entries);
    this.folder = folder;
    this.held = new Journal(path.join(folder, "held"));
    this.seen = new Seen();
    this.passage = new Passage();
    /** @type {{packet: Packet, acknowledge: () => void}[]} */
    this.queue = [];
    /** @type {Map<string, string>} Each sender's last run and epoch. */
    this.epochs = new Map();
    this.isConnected = false;
    /** How many packets it has taken. */
    this.taken = 0;
    origin.follow();
    RED.events.once("flows:started", () => void this.replay().then(() => this.listen(port)));
  }

  /** Tries again what an earlier flow could not take. */
  async replay() {
    let passed = Promise.resolve();
    let count = 0;
    for (const packet of this.held.readEarlier()) {
      passed = new Promise((resolve) => this.admit(packet, resolve));
      if (++count % REPLAYED_AT_ONCE === 0) await passed;
    }
    await passed;
    this.held.forgetEarlier();
  }

  /** @param {number} port */
  listen(port) {
    const server = net.createServer({ noDelay: true }, (socket) => this.serve(socket));
    server.on("error", (error) => {
      RED.log.error(`fogcut: cannot take the engine_port, ${port}: ${error.message}`);
      process.exit(1);
    });
    server.listen(port, "127.0.0.1");
  }

  /** @param {net.Socket} socket */
  serve(socket) {
    const parser = packets.parser();
    const answer = (/** @type {import("mqtt-packet").Packet} */ packet) => socket.write(packets.generate(packet));
    let isBridge = false;
    parser.on("packet", (packet) => {
      if (packet.cmd === "connect" && packet.clientId === BRIDGE_ID) {
        isBridge = this.isConnected = true;
        RED.log.info("fogcut: this host's own broker has connected");
        answer({ cmd: "connack", returnCode: 0, sessionPresent: false });
      } else if (!isBridge || this.passage.isStopped) {
        socket.destroy();
      } else if (packet.cmd === "pingreq") {
        answer({ cmd: "pingresp" });
      } else if (packet.cmd === "publish") {
        const { topic, payload, messageId, qos } = packet;
        const acknowledge = () => qos > 0 && answer({ cmd: "puback", messageId });
        this.admit({ topic, payload: /** @type {Buffer} */ (payload) }, acknowledge);
      }
    });
    parser.on("error", () => socket.destroy());
    socket.on("error", () => socket.destroy());
    socket.on("data", (bytes) => parser.parse(bytes));
  }

  /**
   * Takes packets in order. Each is acknowledged once it has passed through the flow, so that a crash loses none.
   * @param {Packet} packet
   * @param {() => void} acknowledge
   */
  admit(packet, acknowledge) {
    if (this.queue.push({ packet, acknowledge }) === 1) this.drain();
  }

  drain() {
    while (this.queue.length > 0) {
      const { packet, acknowledge } = this.queue[0];
      // After a change of cut, a message may enter further down the flow than those before it.
      if (this.startsAnEpoch(packet.topic)) return this.passage.whenPassed(() => this.drain());
      this.queue.shift();
      this.taken++;
      this.take(packet);
      this.passage.whenPassed(() => {
        this.held.sync();
        acknowledge();
      });
    }
  }

  /** @param {string} topic */
  startsAnEpoch(topic) {
    const [, , sender, , , stamp = ""] = topic.split("/");
    const epoch = stamp.split(".")[0];
    const last = this.epochs.get(sender);
    this.epochs.set(sender, epoch);
    return last !== undefined && last !== epoch;
  }

  /**
   * Whatever is wrong with a packet, it is neither lost nor left to block those behind it.
   * @param {Packet} packet
   */
  take(packet) {
    try {
      this.unpack(packet);
    } catch (error) {
      this.held.append(packet);
      const cause = error instanceof Error ? error.message : error;
      const sender = packet.topic.split("/")[2];
      reportOnce(`messages from ${sender} wait in ${this.held.folder} for the next start, since ${cause}`);
    }
  }

  /** @param {Packet} packet */
  unpack({ topic, payload }) {
    const { sender, ids, run, number, index, count } = parse(topic);
    const unknown = ids.find((id) => !this.entries.has(id));
    if (unknown !== undefined) {
      throw new Error(`this flow takes none for the node ${JSON.stringify(unknown)}. Deploy the sender's plan here`);
    }
    if (this.seen.has(sender, run, number)) return;
    const pieces = count > 1 && new Pieces(path.join(this.folder, "pieces"), `${sender}/${run}/${number}`);
    const whole = pieces ? pieces.add(index, count, payload) : payload;
    if (!whole) return;
    const msg = unpack(whole);
    if (typeof msg !== "object" || msg === null) throw new Error("they are not messages");
    msg._msgid ??= RED.util.generateId();
    if (number !== undefined) this.seen.add(sender, run, number);
    origin.remember(msg, sender);
    deliver(ids, msg);
    if (pieces) this.passage.whenPassed(() => pieces.forget());
  }
}

module.exports = { Inbox, deliver };
