import { isConfirmed } from "./drafts.js";
import { FIRST_TIMEOUT, longerTimeout } from "./outbox.js";

const AHEAD = 12;
const RETRY = 2_000;

/** An assessor's units in order, the current position, and the preloaded text of the next ones. */
export class Queue {
  #texts = new Map();
  #trail = [];

  constructor(entries, questions, urlOf) {
    Object.assign(this, { entries, questions, urlOf });
    this.index = this.#open(0)[0] ?? entries.length;
  }

  /** The current unit, or `undefined` after the last one. */
  get current() {
    return this.entries[this.index];
  }

  isComplete(entry) {
    return this.questions.every((name) => isConfirmed(entry.grades[name]));
  }

  toNextOpen() {
    this.#go(this.#open(this.index + 1)[0] ?? this.entries.length);
  }

  forward() {
    if (this.index + 1 < this.entries.length) this.#go(this.index + 1);
    else this.toNextOpen();
  }

  back() {
    this.index = this.#trail.pop() ?? Math.max(0, this.index - 1);
  }

  /** Return the unit's HTML if it is loaded, or else a promise of it. A unit that is gone is `null`. */
  text(entry) {
    if (!this.#texts.has(entry.unit)) this.#texts.set(entry.unit, this.#load(entry.unit));
    return this.#texts.get(entry.unit);
  }

  fetchAhead() {
    for (const index of this.#open(this.index + 1).slice(0, AHEAD)) this.text(this.entries[index]);
  }

  #go(index) {
    if (index !== this.index) this.#trail.push(this.index);
    this.index = index;
  }

  /** Return the indexes of the ungraded units, from `start` and wrapping around, skipped ones last. */
  #open(start) {
    const { entries } = this;
    const open = entries
      .map((_, offset) => (start + offset) % entries.length)
      .filter((index) => !this.isComplete(entries[index]));
    return open.sort((one, other) => entries[one].skipped - entries[other].skipped);
  }

  async #load(unit) {
    let timeout = FIRST_TIMEOUT;
    for (;;) {
      const signal = AbortSignal.timeout(timeout);
      try {
        const response = await fetch(this.urlOf(unit), { redirect: "manual", signal });
        if (response.ok || response.status === 404) {
          const text = response.ok ? await response.text() : null;
          this.#texts.set(unit, text);
          return text;
        }
      } catch {
        // The screen says that it is waiting.
        if (signal.aborted) timeout = longerTimeout(timeout);
      }
      await new Promise((resume) => setTimeout(resume, RETRY));
    }
  }
}
