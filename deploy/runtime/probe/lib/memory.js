// Measures memory by how the heap changes, with garbage collected before each reading.
"use strict";

const v8 = require("node:v8");
const vm = require("node:vm");

/**
 * @typedef {{subflowInstance?: {id: string}, parent: Flow, stop: (ids: string[]) => Promise<void>}} Flow
 * @typedef {object} Part
 * @property {string[]} nodes
 * @property {string[]} outlets Those that it reads.
 * @property {["flow" | "global", string | null][]} context The shared keys that it uses. Null stands for all.
 */

const MOST_KEPT = 64;
/** So many bytes of messages are unpacked at once, to stand out from the heap's own noise. */
const WEIGHED_BYTES = 1_000_000;

/** @returns {Promise<number>} */
async function heapInUse() {
  v8.setFlagsFromString("--expose-gc");
  const collect = vm.runInNewContext("gc");
  // A sandbox goes only after what watches it has gone, and that takes a turn and a second collection.
  for (let pass = 0; pass < 3; pass++) {
    await new Promise((resolve) => setImmediate(resolve));
    collect();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

class Memory {
  /** @param {import("node-red").NodeAPI} RED */
  constructor(RED) {
    this.RED = RED;
    /** @type {Map<string, Buffer[]>} The first messages of each outlet, packed. */
    this.kept = new Map();
  }

  /**
   * @param {string} outlet
   * @param {Buffer} packed
   */
  keep(outlet, packed) {
    const kept = this.kept.get(outlet) ?? [];
    if (kept.length < MOST_KEPT) this.kept.set(outlet, [...kept, packed]);
  }

  /** @param {string[]} outlets */
  keptOf(outlets) {
    return outlets.flatMap((outlet) => this.kept.get(outlet) ?? []);
  }

  /** @param {Part[]} parts */
  async weigh(parts) {
    const weights = [];
    for (const part of parts) weights.push({ cost: await this.cost(part), footprint: await this.footprint(part) });
    return weights;
  }

  /** @param {Part} part The heap that its input takes, for each byte that it would be sent as. */
  async cost(part) {
    const packed = this.keptOf(part.outlets);
    if (packed.length === 0) return null;
    const before = await heapInUse();
    const messages = [];
    let bytes = 0;
    while (bytes < WEIGHED_BYTES) {
      // A buffer that is unpacked shares the packed bytes, so each gets a copy.
      messages.push(...packed.map((message) => v8.deserialize(Buffer.from(message))));
      bytes += packed.reduce((sum, message) => sum + message.length, 0);
    }
    const grown = (await heapInUse()) - before;
    return messages.length > 0 ? Math.max(0, grown) / bytes : null;
  }

  /** @param {Part} part The heap that comes free when it stops and its context is cleared. */
  async footprint(part) {
    const before = await heapInUse();
    for (const id of part.nodes) await this.stop(id, part.context);
    return Math.max(0, before - (await heapInUse()));
  }

  /**
   * @param {string} id
   * @param {Part["context"]} context
   */
  async stop(id, context) {
    const node = this.RED.nodes.getNode(id);
    if (!node) return;
    for (const [scope, key] of context) {
      const store = node.context()[scope];
      for (const each of key === null ? store.keys() : [key]) store.set(each, undefined);
    }
    // A subflow's instance belongs to the subflow, and is stopped by the flow around that.
    const own = /** @type {Flow} */ (/** @type {unknown} */ (Reflect.get(node, "_flow")));
    const flow = own.subflowInstance?.id === id ? own.parent : own;
    await flow.stop([id]);
  }
}

exports.Memory = Memory;
