// Which messages have come already. MQTT sends one again when its acknowledgement was lost.
"use strict";

/** What is older than these is forgotten, so it could come twice. It is never dropped by mistake. */
const MOST_RUNS = 8;
const MOST_RANGES = 64;

/** A sender numbers its messages from 0 in each run, so those seen are nearly always a single range. */
class Seen {
  constructor() {
    /** @type {Map<string, Map<string, {first: number, last: number}[]>>} By sender, and then by run. */
    this.senders = new Map();
  }

  /**
   * @param {string} sender
   * @param {string} run
   * @param {number} number
   */
  has(sender, run, number) {
    const ranges = this.senders.get(sender)?.get(run) ?? [];
    return ranges.some(({ first, last }) => first <= number && number <= last);
  }

  /**
   * @param {string} sender
   * @param {string} run
   * @param {number} number
   */
  add(sender, run, number) {
    const runs = this.senders.get(sender) ?? new Map();
    /** @type {{first: number, last: number}[]} */
    const ranges = runs.get(run) ?? [];
    this.senders.set(sender, runs.set(run, ranges));
    const before = ranges.find(({ last }) => last === number - 1);
    if (before) before.last = number;
    else ranges.push({ first: number, last: number });
    if (ranges.length > MOST_RANGES) ranges.shift();
    if (runs.size > MOST_RUNS) runs.delete(runs.keys().next().value);
  }
}

exports.Seen = Seen;
