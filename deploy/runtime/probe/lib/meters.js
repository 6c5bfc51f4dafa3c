// Counts what passes through a flow on the testbed.
"use strict";

const { createHash } = require("node:crypto");
const { inspect } = require("node:util");
const { serialize } = require("node:v8");
const { passStampsOn, record } = require("./responses.js");

/**
 * @typedef {object} Settings
 * @property {string[]} sinks The nodes at which a message counts as delivered.
 * @property {string[]} taps The nodes whose messages are the flow's outputs. Inside a subflow, all stand-ins are too.
 * @typedef {Record<string, number>} Totals
 */

/** A wire to an id that starts so is counted, and leads nowhere. */
const OUTLET = "fogcut-outlet-";
const LONGEST_SHOWN = 40;
/** Node-RED's own keys, and a stack, which names the path that led to an error. */
const IGNORED = new Set(["_msgid", "_event", "_linkSource", "error.stack", "_error.stack"]);

/**
 * @param {Totals} totals
 * @param {string} key
 * @param {number} amount
 */
function add(totals, key, amount) {
  totals[key] = (totals[key] ?? 0) + amount;
}

/**
 * The node on a tab that a node is, or is inside.
 * @param {{id: string, _path?: string}} node
 */
const outermost = (node) => (node._path?.split("/").length ?? 0) > 2 ? String(node._path?.split("/")[1]) : node.id;

/** @param {{id: string, type: string}} node */
const isInnerStandIn = (node) => node.type === "fogcut-stand-in" && outermost(node) !== node.id;

/** @param {unknown} value Its text, with a hash in place of the end of a long one. */
function brief(value) {
  const options = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true, breakLength: Infinity };
  let text;
  try {
    // A clone evens out the prototypes of function nodes' objects.
    text = (Buffer.isBuffer(value) ? "Buffer " : "") + inspect(structuredClone(value), options);
  } catch {
    text = inspect(value, options);
  }
  if (text.length <= LONGEST_SHOWN) return text;
  return `${text.slice(0, LONGEST_SHOWN).toWellFormed()}… ${createHash("sha1").update(text).digest("hex").slice(0, 12)}`;
}

/**
 * A sequence's id is drawn at random, and so is that of any sequence which it is a part of.
 * @param {unknown} parts
 * @returns {unknown}
 */
function withoutIds(parts) {
  if (typeof parts !== "object" || parts === null) return parts;
  return { ...parts, id: undefined, parts: withoutIds(Reflect.get(parts, "parts")) };
}

/** @param {object} msg Each of its properties and theirs, in order, with its value in brief. */
function outline(msg) {
  const isRecord = (/** @type {unknown} */ value) =>
    Object.prototype.toString.call(value) === "[object Object]" && Object.keys(Object(value)).length > 0;
  const steady = "parts" in msg ? { ...msg, parts: withoutIds(msg.parts) } : msg;
  const entries = Object.entries(steady).flatMap(([key, value]) =>
    isRecord(value) ? Object.entries(value).map(([inner, value]) => [`${key}.${inner}`, value]) : [[key, value]],
  );
  return entries
    .filter(([key]) => !IGNORED.has(key))
    .map(([key, value]) => [key, brief(value)])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

class Meters {
  /**
   * @param {import("node-red").NodeAPI} RED
   * @param {Settings} settings
   * @param {import("./memory.js").Memory} memory
   * @param {import("./stopwatch.js").Stopwatch} stopwatch
   */
  constructor(RED, settings, memory, stopwatch) {
    /**
     * By default it weighs what is delivered, and "outputs" keeps an outline of each output too. "bytes" counts each
     * outlet, "time" times each node, and "responses" each sink. "count" only counts, which takes next to no time.
     */
    this.mode = "";
    this.counts = {
      /** @type {Totals} */ outlet_bytes: {},
      /** @type {Totals} */ outlet_messages: {},
      /** @type {import("./responses.js").Responses} */ responses: {},
      received: 0,
      delivered_bytes: 0,
    };
    /** @type {Map<string, number>} How often each [site, node, outline] has come. */
    this.outputs = new Map();
    // By then the link has added its own hook, which names each message's site.
    RED.events.once("flows:started", () => this.hook(RED, settings, memory, stopwatch));
  }

  /**
   * @param {import("node-red").NodeAPI} RED
   * @param {Settings} settings
   * @param {import("./memory.js").Memory} memory
   * @param {import("./stopwatch.js").Stopwatch} stopwatch
   */
  hook(RED, settings, memory, stopwatch) {
    const sinks = new Set(settings.sinks);
    const taps = new Set(settings.taps);
    /** @type {Map<string, string>} */
    const owners = new Map();
    const ownerOf = (/** @type {{id: string}} */ node) =>
      owners.get(node.id) ?? String(owners.set(node.id, outermost(node)).get(node.id));

    RED.hooks.add("preRoute", ({ destination, msg }) => {
      if (!destination.id.startsWith(OUTLET)) return undefined;
      if (this.mode === "bytes") {
        const bytes = serialize(msg);
        add(this.counts.outlet_bytes, destination.id, bytes.length);
        add(this.counts.outlet_messages, destination.id, 1);
        memory.keep(destination.id, bytes);
      }
      return false;
    });
    RED.hooks.add("onReceive", ({ destination: { node }, msg }) => {
      this.counts.received += 1;
      if (this.mode === "time") stopwatch.turnTo(ownerOf(node));
      if (sinks.has(node.id)) {
        if (this.mode === "" || this.mode === "outputs") this.counts.delivered_bytes += serialize(msg).length;
        if (this.mode === "responses") record(this.counts.responses, node.id, msg);
      }
      if (this.mode === "outputs" && (taps.has(node.id) || isInnerStandIn(node))) {
        const key = JSON.stringify([Reflect.get(msg, "fogcut_site") ?? null, outermost(node), outline(msg)]);
        this.outputs.set(key, (this.outputs.get(key) ?? 0) + 1);
      }
    });
    passStampsOn(RED, () => this.mode === "responses");
  }
}

exports.Meters = Meters;
