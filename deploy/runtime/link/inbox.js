// Takes messages from this host's own broker, and gives them to the nodes that they are for.
//
// A broker drops what nobody has subscribed to, and a new one does not know of the engine. But it sets up a bridge's
// queue from its configuration, before it accepts any sender. So the broker is configured with a bridge to the engine,
// and the engine plays the far end of it.
"use strict";

const net = require("node:net");
const path = require("node:path");
const { deserialize } = require("node:v8");
const { RED, packets, reportOnce } = require("./engine.js");
const { Journal } = require("./journal.js");
const origin = require("./origin.js");
const { Pieces } = require("./pieces.js");
const { Seen } = require("./seen.js");

/** @typedef {import("./engine.js").Message} Message */
/** @typedef {import("./journal.js").Packet} Packet */

const BRIDGE_ID = "fogcut-broker";
/** A message moves one wire in a turn of the event loop, so after this many it has passed through any real flow. */
const MOST_TURNS = 100;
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
  return { sender: decodeURIComponent(sender), ids, run: `${lane}/${run}`, number, index, count };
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
    /** @type {{turn: number, act: () => void}[]} */
    this.afterwards = [];
    this.turn = 0;
    this.isBusy = false;
    this.isStopped = false;
    this.isConnected = false;
    origin.follow();
    RED.hooks.add("onSend", (_events) => {
      this.isBusy = true;
    });
    RED.events.once("flows:started", () => void this.replay().then(() => this.listen(port)));
    // What has not been acknowledged by then comes again at the next start.
    RED.events.once("flows:stopping", () => (this.isStopped = true));
  }

  /** Tries again what an earlier flow could not take. */
  async replay() {
    const passed = () => new Promise((resolve) => this.oncePassed(() => resolve(undefined)));
    let count = 0;
    for (const packet of this.held.readEarlier()) {
      this.take(packet);
      if (++count % REPLAYED_AT_ONCE === 0) await passed();
    }
    await passed();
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
      } else if (!isBridge || this.isStopped) {
        socket.destroy();
      } else if (packet.cmd === "pingreq") {
        answer({ cmd: "pingresp" });
      } else if (packet.cmd === "publish") {
        const { topic, payload, messageId, qos } = packet;
        this.take({ topic, payload: /** @type {Buffer} */ (payload) });
        if (qos > 0) this.oncePassed(() => answer({ cmd: "puback", messageId }));
      }
    });
    parser.on("error", () => socket.destroy());
    socket.on("error", () => socket.destroy());
    socket.on("data", (bytes) => parser.parse(bytes));
  }

  /**
   * Acts once the messages taken so far have passed through the flow, so that a crash before then loses none.
   * @param {() => void} act
   */
  oncePassed(act) {
    this.isBusy = true;
    if (this.afterwards.push({ turn: this.turn, act }) === 1) setImmediate(() => this.onTurn());
  }

  onTurn() {
    if (this.isStopped) return;
    this.turn++;
    const young = this.isBusy ? this.afterwards.findIndex(({ turn }) => this.turn - turn < MOST_TURNS) : -1;
    const due = this.afterwards.splice(0, young < 0 ? Infinity : young);
    this.isBusy = false;
    if (this.afterwards.length > 0) setImmediate(() => this.onTurn());
    if (due.length > 0) this.held.sync();
    for (const { act } of due) act();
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
    const msg = deserialize(whole);
    if (typeof msg !== "object" || msg === null) throw new Error("they are not messages");
    msg._msgid ??= RED.util.generateId();
    if (number !== undefined) this.seen.add(sender, run, number);
    origin.remember(msg, sender);
    deliver(ids, msg);
    if (pieces) this.oncePassed(() => pieces.forget());
  }
}

module.exports = { Inbox, deliver };
