// Puts a large message together again. Its pieces wait on the disk, since each is acknowledged as it comes.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { createHash } = require("node:crypto");

class Pieces {
  /**
   * @param {string} folder Where all messages' pieces wait.
   * @param {string} message What tells this message from all others.
   */
  constructor(folder, message) {
    this.folder = path.join(folder, createHash("sha256").update(message).digest("hex"));
  }

  /**
   * @param {number} index
   * @param {number} count
   * @param {Buffer} piece
   * @returns {Buffer | undefined} The whole message, once all its pieces are here.
   */
  add(index, count, piece) {
    const file = (/** @type {number} */ index) => path.join(this.folder, String(index));
    const unfinished = `${this.folder}.new`;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(unfinished, piece, { flush: true });
    fs.renameSync(unfinished, file(index));
    for (let other = count - 1; other >= 0; other--) {
      if (!fs.existsSync(file(other))) return undefined;
    }
    return Buffer.concat(Array.from({ length: count }, (_, index) => fs.readFileSync(file(index))));
  }

  forget() {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

exports.Pieces = Pieces;
