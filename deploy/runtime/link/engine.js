// The Node-RED that loaded these settings, and the MQTT libraries that come with it.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");

/**
 * @typedef {{_msgid?: string} & Record<string, unknown>} Message
 * @typedef {{id: string, receive: (msg: Message) => void}} Node
 * @typedef {{msg: Message, source: {id: string, port: number}, destination: {id: string}}} Event
 * @typedef {object} Red The part of Node-RED's interface that is used here.
 * @property {{add: (name: string, hook: (event: never) => void | false) => void}} hooks
 * @property {import("node:events").EventEmitter} events
 * @property {{getNode: (id: string) => Node | undefined}} nodes
 * @property {Record<"info" | "warn" | "error", (text: string) => void>} log
 * @property {{userDir: string}} settings
 * @property {() => Promise<void>} stop What a signal to stop calls, before the process exits.
 * @property {{cloneMessage: (msg: Message) => Message, generateId: () => string}} util
 */

const fromEngine = createRequire(fs.realpathSync(process.argv[1]));
const fromCoreNodes = createRequire(fromEngine.resolve("@node-red/nodes"));
const fromMqtt = createRequire(fromCoreNodes.resolve("mqtt"));

/** @type {Red} */
exports.RED = fromEngine("./lib/red.js");
/** @type {typeof import("mqtt")} */
exports.mqtt = fromCoreNodes("mqtt");
/** @type {typeof import("mqtt-packet")} */
exports.packets = fromMqtt("mqtt-packet");

/** @type {Set<string>} */
const reported = new Set();
const MOST_REPORTS = 1000;

/** @param {string} text An error that may recur with every message, and is logged once. */
exports.reportOnce = (text) => {
  if (reported.has(text) || reported.size >= MOST_REPORTS) return;
  reported.add(text);
  exports.RED.log.error(`fogcut: ${text}`);
};
