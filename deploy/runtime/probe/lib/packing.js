// Measures how much longer some messages take to pack and unpack than plain text of their size does.
// A map or a list of many small things takes many times as long.
"use strict";

const { deserialize, serialize } = require("node:v8");
const { now } = require("./stopwatch.js");

const PASSES = 5;
const SECONDS_A_PASS = 0.01;

/**
 * The median of some passes, in seconds for each item.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} work
 */
function timeEach(items, work) {
  const pass = () => {
    const started = now();
    let done = 0;
    for (; now() - started < SECONDS_A_PASS; done += items.length) items.forEach((item) => work(item));
    return (now() - started) / done;
  };
  return Array.from({ length: PASSES }, pass).sort((a, b) => a - b)[Math.floor(PASSES / 2)];
}

/** @param {Buffer[]} packed */
function times(packed) {
  const messages = packed.map((bytes) => deserialize(bytes));
  return [timeEach(messages, serialize), timeEach(packed, deserialize)];
}

/**
 * @param {Buffer[]} packed
 * @returns {number[]} The extra seconds to pack one, and to unpack it.
 */
exports.packingTimes = (packed) => {
  if (packed.length === 0) return [0, 0];
  const plain = times(packed.map(({ length }) => serialize({ payload: "x".repeat(length) })));
  return times(packed).map((seconds, step) => Math.max(0, seconds - plain[step]));
};
