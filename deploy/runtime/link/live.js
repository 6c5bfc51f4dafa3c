// A site whose cut is data: it follows the controller's plan, and tells the controller its cut and its rates.
//
// The site has every node that may move, and so has the cloud. At each switch a message goes on here or is sent there, never
// both. So a change of cut loses and doubles nothing, whatever is under way.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { RED, reportOnce } = require("./engine.js");
const { deliver } = require("./inbox.js");
const { Meter } = require("./meter.js");
const { Passage } = require("./passage.js");

/**
 * @typedef {import("./engine.js").Message} Message
 * @typedef {{name: string, inputs: string[], pinned: boolean}} Operator One that a site may run, and those that it reads.
 * @typedef {{version: number, fog: string[]}} Plan
 * @typedef {object} Switch
 * @property {string} lane
 * @property {string} [source] The source whose rate is measured here.
 * @property {{id: string, level: string, here: boolean | string}[]} readers Each is always here, never, or with an operator.
 */

const PLAN = "fogcut/own/plan";
const STATUS = "fogcut/own/status";
const METER = "fogcut/own/meter";
const SETTINGS = "fogcut/settings";
const DEFAULT_SECONDS = 10;
const LEAST_SECONDS = 0.1;
const MOST_SECONDS = 86_400;

/**
 * @param {string} text
 * @param {Operator[]} operators
 * @returns {Plan}
 * @throws If it is not a legal cut of this flow.
 */
function parsePlan(text, operators) {
  const { version, fog } = JSON.parse(text);
  if (!Number.isSafeInteger(version) || !Array.isArray(fog)) throw new Error("it needs a version and a fog list");
  const cut = new Set(fog);
  const known = new Set(operators.map(({ name }) => name));
  const unknown = fog.find((name) => !known.has(name));
  if (unknown !== undefined) throw new Error(`this site cannot run ${JSON.stringify(unknown)}`);
  for (const { name, inputs, pinned } of operators) {
    const absent = cut.has(name) ? inputs.find((input) => !cut.has(input)) : pinned ? name : undefined;
    if (absent !== undefined) throw new Error(`it lacks ${JSON.stringify(absent)}`);
  }
  return { version, fog };
}

class Live {
  /**
   * @param {{operators: Operator[], sources: string[]}} graph
   * @param {import("./outbox.js").Outbox} outbox
   * @param {string} file Where the cut is kept through a restart.
   */
  constructor({ operators, sources }, outbox, file) {
    this.operators = operators;
    this.outbox = outbox;
    this.file = file;
    this.passage = new Passage();
    this.meter = new Meter(sources, (reading) => this.tell(METER, reading, 0));
    this.meter.every(DEFAULT_SECONDS);
    /** @type {Plan} Until it is told otherwise, a site runs as little as it may. */
    this.plan = { version: 0, fog: operators.filter(({ pinned }) => pinned).map(({ name }) => name) };
    try {
      if (fs.existsSync(file)) this.plan = parsePlan(fs.readFileSync(file, "utf8"), operators);
    } catch (error) {
      reportOnce(`the cut in ${file} does not fit this flow, so the site starts afresh: ${error}`);
    }
    this.cut = new Set(this.plan.fog);
    this.latest = this.plan.version;
    RED.log.info(`fogcut: this site runs ${JSON.stringify(this.plan.fog)}`);
    outbox.events.on("connect", (/** @type {import("mqtt").MqttClient} */ client) => {
      client.on("message", (topic, payload) => this.hear(topic, payload.toString()));
      client.subscribe([PLAN, SETTINGS], { qos: 1 });
      this.tell(STATUS, this.plan, 1);
    });
  }

  /**
   * The broker keeps the last message of each kind, so a controller that starts later finds it.
   * @param {string} topic
   * @param {object} content
   * @param {0 | 1} qos
   */
  tell(topic, content, qos) {
    this.outbox.client?.publish(topic, JSON.stringify(content), { qos, retain: true }, () => {});
  }

  /**
   * @param {string} topic
   * @param {string} text
   */
  hear(topic, text) {
    try {
      if (topic === PLAN && text) this.take(parsePlan(text, this.operators));
      if (topic === SETTINGS && text) this.setInterval(JSON.parse(text).interval);
    } catch (error) {
      const refused = error instanceof Error ? error.message : String(error);
      RED.log.error(`fogcut: refused the message on ${topic}: ${refused}`);
      if (topic === PLAN) this.tell(STATUS, { ...this.plan, refused }, 1);
    }
  }

  /** @param {number} seconds */
  setInterval(seconds) {
    if (!(seconds >= LEAST_SECONDS && seconds <= MOST_SECONDS)) throw new Error("its interval is out of range");
    this.meter.every(seconds);
  }

  /** @param {Plan} plan */
  take(plan) {
    // A broker that has crashed may hand out an older plan again.
    if (plan.version <= this.latest) return this.tell(STATUS, this.plan, 1);
    fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(`${this.file}.new`, JSON.stringify(plan), { flush: true });
    fs.renameSync(`${this.file}.new`, this.file);
    this.latest = plan.version;
    // A message that left at an earlier switch would overtake those that are still on their way here.
    this.passage.whenPassed(() => {
      this.plan = plan;
      this.cut = new Set(plan.fog);
      this.outbox.epoch++;
      RED.log.info(`fogcut: this site runs ${JSON.stringify(plan.fog)}`);
      this.tell(STATUS, plan, 1);
    });
  }

  /**
   * @param {Switch} at
   * @param {Message} msg
   */
  pass({ lane, source, readers }, msg) {
    if (source !== undefined) this.meter.count(source, msg);
    const isHere = (/** @type {Switch["readers"][0]} */ { here }) =>
      typeof here === "string" ? this.cut.has(here) : here;
    const away = readers.filter((reader) => !isHere(reader)).map(({ level }) => level);
    // Sending packs the message at once, before a node here can change it.
    if (away.length > 0) this.outbox.send("cloud", lane, away.join(","), msg);
    deliver(readers.filter(isHere).map(({ id }) => id), msg);
  }
}

exports.Live = Live;
