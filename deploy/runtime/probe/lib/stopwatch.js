// Shares out an engine's time among its nodes, while it is kept busy.
//
// A node is charged from when it is given a message until the next node is. So its time includes all that it causes: the
// engine's routing, the copies for its wires, and the garbage collection that it sets off.
"use strict";

/** The name under which the probe's own work is kept apart. */
const OWN_WORK = "";
/** A message moves one wire in a turn of the event loop. One that takes more turns than this is going round a loop. */
const MOST_TURNS = 1000;

/** @returns {Promise<void>} Lets the messages in flight move on. */
const breathe = () => new Promise((resolve) => setImmediate(resolve));

/** @returns {number} Seconds on a steady clock. */
const now = () => performance.now() / 1000;

function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

class Stopwatch {
  constructor() {
    /** @type {Map<string, number>} Each node's seconds, in the last stretch that was timed. */
    this.seconds = new Map();
    this.owner = OWN_WORK;
    /** @type {number | undefined} */
    this.since = undefined;
  }

  /** @param {string} owner Who is charged from now on. */
  turnTo(owner) {
    if (this.since === undefined) return;
    const time = now();
    this.seconds.set(this.owner, (this.seconds.get(this.owner) ?? 0) + time - this.since);
    this.owner = owner;
    this.since = time;
  }

  /** @param {() => Promise<void>} work */
  async time(work) {
    const before = processorTime();
    const started = now();
    this.seconds.clear();
    this.owner = OWN_WORK;
    this.since = started;
    await work();
    // The last messages are still on their way through the flow.
    for (let turn = 0, since = started; turn < MOST_TURNS && since !== this.since; turn++) {
      since = this.since;
      await breathe();
    }
    this.turnTo(OWN_WORK);
    this.since = undefined;
    // Processor time leaves out other programs' turns on the core, and takes in the collector's own threads.
    const scale = (processorTime() - before) / (now() - started);
    this.seconds.forEach((seconds, owner) => this.seconds.set(owner, seconds * scale));
  }
}

module.exports = { OWN_WORK, Stopwatch, breathe, now };
