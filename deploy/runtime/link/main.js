// What the nodes that fogcut adds to a flow call, and the settings that give it to them.
"use strict";

const path = require("node:path");
const { RED } = require("./engine.js");
const { Inbox, deliver } = require("./inbox.js");
const { Live } = require("./live.js");
const { Outbox } = require("./outbox.js");
const { Passage } = require("./passage.js");

/**
 * @typedef {import("./engine.js").Message} Message
 * @typedef {{local_port: number, engine_port: number}} Ports
 * @typedef {object} Route Where the messages of one output go.
 * @property {string} name
 * @property {(string | null)[]} hosts They take the messages in turn. Null is this host.
 * @property {string} lane
 * @property {string} targets The nodes that read them there, as one level of a topic.
 */

class Link {
  /** @param {Ports} ports */
  constructor(ports) {
    this.broker = {
      host: process.env.FOGCUT_BROKER_HOST ?? "127.0.0.1",
      port: Number(process.env.FOGCUT_BROKER_PORT ?? ports.local_port),
    };
    this.enginePort = Number(process.env.FOGCUT_ENGINE_PORT ?? ports.engine_port);
    /** @type {Outbox | undefined} */
    this.outbox = undefined;
    /** @type {Inbox | undefined} */
    this.inbox = undefined;
    /** @type {Live | undefined} */
    this.live = undefined;
    /** @type {Map<string, number>} */
    this.turns = new Map();
  }

  /** @param {string} name */
  folder(name) {
    return path.join(RED.settings.userDir, "fogcut", name);
  }

  /** Each node that sends calls this as it starts, so that what waits on the disk is sent at once. */
  open() {
    return (this.outbox ??= new Outbox(this.broker, this.folder(`out-${this.broker.port}`)));
  }

  /**
   * @param {Route} route
   * @param {Message} msg
   */
  send({ name, hosts, lane, targets }, msg) {
    const turn = this.turns.get(name) ?? 0;
    const host = hosts[turn];
    this.turns.set(name, (turn + 1) % hosts.length);
    if (host === null) deliver(targets.split(",").map(decodeURIComponent), msg);
    else this.open().send(host, lane, targets, msg);
  }

  /**
   * @param {number} engine Which of this host's engines this is, from 0.
   * @param {string[]} entries
   */
  receive(engine, entries) {
    this.inbox ??= new Inbox(this.enginePort + engine, entries, this.folder(`in-${engine + 1}`));
  }

  /** @param {ConstructorParameters<typeof Live>[0]} graph */
  follow(graph) {
    this.live ??= new Live(graph, this.open(), this.folder(`cut-${this.broker.port}.json`));
  }

  isConnected() {
    return (!this.outbox || this.outbox.client !== undefined) && (this.inbox?.isConnected ?? true);
  }
}

/**
 * Node-RED stops all its nodes at once, and drops the messages that are on the wires between them. So a stop first lets those
 * pass: a message that reaches the outbox is kept.
 */
function drainBeforeStopping() {
  const stop = RED.stop;
  RED.stop = async () => {
    await new Promise((resolve) => new Passage().whenPassed(() => resolve(undefined)));
    await stop();
  };
}

/**
 * Node-RED's settings: those in the file that FOGCUT_SETTINGS names, or else cautious ones, with the link added.
 * @param {Ports} ports
 * @param {object} extra
 */
exports.settings = (ports, extra) => {
  const named = process.env.FOGCUT_SETTINGS;
  const cautious = { uiHost: "127.0.0.1", functionExternalModules: true, externalModules: { autoInstall: false } };
  const own = named ? require(path.resolve(named)) : cautious;
  process.env.FOGCUT_DEVICE_HOST ??= "127.0.0.1";
  process.env.FOGCUT_DEVICE_PORT ??= "1883";
  drainBeforeStopping();
  return {
    ...own,
    ...extra,
    // An edit in the editor would make this host's flow differ from the plan's.
    httpAdminRoot: false,
    telemetry: { enabled: false },
    functionGlobalContext: { ...own.functionGlobalContext, fogcut: new Link(ports) },
  };
};

exports.Link = Link;
