// Turns a message into bytes and back. V8's serialiser keeps buffers, dates, maps and big integers as they are.
"use strict";

const { DefaultDeserializer, serialize } = require("node:v8");
const { reportOnce } = require("./engine.js");

/** @typedef {import("./engine.js").Message} Message */

/** An HTTP request's connection. Every node that uses it is kept on its host, so it is not missed. */
const REQUEST = ["req", "res"];

/** @param {Message} msg */
function pack(msg) {
  try {
    return serialize(msg);
  } catch {
    const canCross = (/** @type {[string, unknown]} */ [key, value]) => {
      try {
        return Boolean(serialize(value));
      } catch {
        if (REQUEST.includes(key)) return false;
        reportOnce(`msg.${key} holds a function or a connection, so messages leave this host without it`);
        return false;
      }
    };
    return serialize(Object.fromEntries(Object.entries(msg).filter(canCross)));
  }
}

/** Node.js would give views into the packet. Code that reads a view's `buffer` expects to find only its own bytes there. */
class Unpacker extends DefaultDeserializer {
  _readHostObject() {
    // @ts-expect-error: Node.js documents this method, but its types lack it.
    const view = /** @type {ArrayBufferView} */ (super._readHostObject());
    const own = view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
    return Buffer.isBuffer(view) ? Buffer.from(own) : Reflect.construct(view.constructor, [own]);
  }
}

/**
 * @param {Buffer} bytes
 * @returns {Message}
 */
function unpack(bytes) {
  const unpacker = new Unpacker(bytes);
  unpacker.readHeader();
  return unpacker.readValue();
}

module.exports = { pack, unpack };
