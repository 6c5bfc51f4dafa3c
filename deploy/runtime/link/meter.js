// Measures what each source of a site sends.
"use strict";

const { pack } = require("./packing.js");

/** Packing a message to learn its size takes time. So past the first few of an interval, only some are packed. */
const ALWAYS_SIZED = 32;
const CHANCE = 1 / 16;
/** A shorter time than this part of an interval gives no fair rate, and is counted with the next. */
const LEAST_PART = 0.5;

class Meter {
  /**
   * @param {string[]} sources
   * @param {(reading: {seconds: number, rates: Record<string, number>}) => void} report
   */
  constructor(sources, report) {
    this.report = report;
    this.totals = new Map(sources.map((source) => [source, { messages: 0, sized: 0, bytes: 0 }]));
    this.since = performance.now();
    /** @type {NodeJS.Timeout | undefined} */
    this.timer = undefined;
  }

  /**
   * @param {string} source
   * @param {import("./engine.js").Message} msg
   */
  count(source, msg) {
    const total = this.totals.get(source);
    if (!total) return;
    if (++total.messages > ALWAYS_SIZED && Math.random() >= CHANCE) return;
    total.sized += 1;
    total.bytes += pack(msg).length;
  }

  /** @param {number} seconds Reports at each multiple of this on the clock, so that all sites do so at once. */
  every(seconds) {
    const interval = seconds * 1000;
    const tick = () => {
      const elapsed = performance.now() - this.since;
      if (elapsed >= LEAST_PART * interval) this.flush(elapsed / 1000);
      this.every(seconds);
    };
    clearTimeout(this.timer);
    this.timer = setTimeout(tick, interval - (Date.now() % interval));
  }

  /** @param {number} seconds */
  flush(seconds) {
    /** @type {Record<string, number>} */
    const rates = {};
    for (const [source, { messages, sized, bytes }] of this.totals) {
      rates[source] = sized > 0 ? ((bytes / sized) * messages) / seconds : 0;
    }
    this.totals.forEach((total) => Object.assign(total, { messages: 0, sized: 0, bytes: 0 }));
    this.since = performance.now();
    this.report({ seconds, rates });
  }
}

exports.Meter = Meter;
