// Lets every node read `msg.fogcut_site`, the site that a message came from.
//
// The property is not enumerable, so a node that stores or prints whole messages writes what it always did.
// A clone or a new object thus lacks it, and it is found again by the message's id.
"use strict";

const { RED } = require("./engine.js");

/** @typedef {import("./engine.js").Message} Message */
/** @typedef {import("./engine.js").Event} Event */

const KEY = "fogcut_site";
/** The sites of at least so many of the latest messages are kept. */
const REMEMBERED = 50_000;

/** @type {Map<string | undefined, string>} */
let recent = new Map();
/** @type {Map<string | undefined, string>} */
let older = new Map();
/** @type {string | undefined} The site of the message that a node is handling just now. */
let current;

/** @param {Message} msg */
const siteOf = (msg) => recent.get(msg._msgid) ?? older.get(msg._msgid);

/**
 * @param {Message} msg
 * @param {string} site
 */
function remember(msg, site) {
  if (recent.size >= REMEMBERED) [older, recent] = [recent, new Map()];
  recent.set(msg._msgid, site);
}

function follow() {
  RED.hooks.add("onReceive", (/** @type {Event} */ { msg }) => {
    current = siteOf(msg);
    if (current === undefined) return;
    Object.defineProperty(msg, KEY, { value: current, enumerable: false, configurable: true, writable: true });
  });
  // A hook that does not take exactly one argument is waited for.
  RED.hooks.add("postReceive", (_event) => {
    current = undefined;
  });
  // A node such as `split` gives new ids to what it makes of a message.
  RED.hooks.add("onSend", (/** @type {Event[]} */ events) => {
    if (current === undefined) return;
    for (const { msg } of events) {
      if (siteOf(msg) === undefined) remember(msg, current);
    }
  });
}

module.exports = { follow, remember };
