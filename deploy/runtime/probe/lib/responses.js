// Times messages from their arrival to a sink. The time of arrival travels in a message's id, so that it adds no bytes.
"use strict";

/** @typedef {Record<string, [number, number]>} Responses For each node, a count of messages and the sum of their seconds. */

/** No id of Node-RED's own starts so. The time follows in hexadecimal, and then a count. */
const MARK = "t";
const TIME_DIGITS = 13;
const COUNT_DIGITS = 2;

let count = 0;

/** @param {number} at Microseconds since 1970. */
function stampedId(at) {
  count = (count + 1) % 16 ** COUNT_DIGITS;
  return MARK + at.toString(16).padStart(TIME_DIGITS, "0") + count.toString(16).padStart(COUNT_DIGITS, "0");
}

/** @param {{_msgid?: string}} msg */
function arrivalOf({ _msgid: id }) {
  return typeof id === "string" && id.startsWith(MARK) ? parseInt(id.slice(1, 1 + TIME_DIGITS), 16) : undefined;
}

/**
 * @param {Responses} responses
 * @param {string} node
 * @param {{_msgid?: string}} msg
 */
function record(responses, node, msg) {
  const at = arrivalOf(msg);
  if (at === undefined) return;
  const totals = (responses[node] ??= [0, 0]);
  totals[0] += 1;
  totals[1] += (performance.timeOrigin + performance.now()) / 1e3 - at / 1e6;
}

/**
 * A node such as `split` gives new ids to what it makes of a message. Those get that message's time.
 * @param {import("node-red").NodeAPI} RED
 * @param {() => boolean} isWanted
 */
function passStampsOn(RED, isWanted) {
  /** @type {Map<string, number | undefined>} The arrival of the last message that each node was given. */
  const latest = new Map();
  RED.hooks.add("onReceive", ({ destination, msg }) => {
    if (isWanted()) latest.set(destination.id, arrivalOf(msg));
  });
  RED.hooks.add("onSend", (events) => {
    if (!isWanted()) return;
    for (const { source, msg } of events) {
      const at = latest.get(source.id);
      if (at !== undefined && arrivalOf(msg) === undefined) msg._msgid = stampedId(at);
    }
  });
}

module.exports = { passStampsOn, record, stampedId };
