// Tells when the messages that are now in the flow have passed through it.
"use strict";

const { RED } = require("./engine.js");

/** A message moves one wire in a turn of the event loop, so after this many it has passed through any real flow. */
const MOST_TURNS = 100;

class Passage {
  constructor() {
    /** @type {{turn: number, act: () => void}[]} */
    this.waiting = [];
    this.turn = 0;
    this.isBusy = false;
    this.isStopped = false;
    RED.hooks.add("onSend", (_events) => {
      this.isBusy = true;
    });
    // A message that meets a stopped node is lost, and so has not passed.
    RED.events.once("flows:stopping", () => (this.isStopped = true));
  }

  /** @param {() => void} act Is called after a turn in which no node sent anything, or else after many turns. */
  whenPassed(act) {
    this.isBusy = true;
    if (this.waiting.push({ turn: this.turn, act }) === 1) setImmediate(() => this.onTurn());
  }

  onTurn() {
    if (this.isStopped) return;
    this.turn++;
    const young = this.isBusy ? this.waiting.findIndex(({ turn }) => this.turn - turn < MOST_TURNS) : -1;
    const due = this.waiting.splice(0, young < 0 ? Infinity : young);
    this.isBusy = false;
    if (this.waiting.length > 0) setImmediate(() => this.onTurn());
    for (const { act } of due) act();
  }
}

exports.Passage = Passage;
