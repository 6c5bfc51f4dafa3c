// A file of MQTT messages that wait for a later start of the engine.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @typedef {{topic: string, payload: Buffer}} Packet */

/** A record starts with the lengths of its topic and its payload, in four bytes each. */
const HEAD = 8;

/**
 * @param {number} file
 * @param {number} length
 * @returns {Buffer | undefined} Nothing at the file's end, or where a crash cut a record short.
 */
function readExactly(file, length) {
  const bytes = Buffer.allocUnsafe(length);
  return fs.readSync(file, bytes) === length ? bytes : undefined;
}

/** @param {string} name */
function* records(name) {
  const file = fs.openSync(name, "r");
  for (let head; (head = readExactly(file, HEAD)); ) {
    const topicLength = head.readUInt32BE(0);
    const body = readExactly(file, topicLength + head.readUInt32BE(4));
    if (!body) break;
    yield { topic: body.toString("utf8", 0, topicLength), payload: body.subarray(topicLength) };
  }
  fs.closeSync(file);
}

/** Each run of the engine writes a file of its own, so a run never appends to a record that was cut short. */
class Journal {
  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    /** The numbers of earlier runs' files, oldest first. */
    this.earlier = (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
      .map(Number)
      .filter(Number.isInteger)
      .sort((a, b) => a - b);
    this.own = path.join(folder, String((this.earlier.at(-1) ?? 0) + 1));
    /** @type {number | undefined} */
    this.file = undefined;
    this.isSynced = true;
  }

  /** @returns {Generator<Packet>} What earlier runs wrote, in order. */
  *readEarlier() {
    for (const number of this.earlier) yield* records(path.join(this.folder, String(number)));
  }

  forgetEarlier() {
    this.sync();
    for (const number of this.earlier.splice(0)) fs.rmSync(path.join(this.folder, String(number)));
  }

  /** @param {Packet} packet */
  append({ topic, payload }) {
    if (this.file === undefined) {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.file = fs.openSync(this.own, "a");
    }
    const head = Buffer.alloc(HEAD);
    head.writeUInt32BE(Buffer.byteLength(topic), 0);
    head.writeUInt32BE(payload.length, 4);
    fs.writeFileSync(this.file, Buffer.concat([head, Buffer.from(topic), payload]));
    this.isSynced = false;
  }

  /** Makes sure that what was appended is on the disk. */
  sync() {
    if (this.file !== undefined && !this.isSynced) fs.fsyncSync(this.file);
    this.isSynced = true;
  }
}

exports.Journal = Journal;
