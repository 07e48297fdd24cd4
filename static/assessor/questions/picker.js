import { Passage } from "./passage.js";

/** Selects a span of a unit's output or source, by mouse, touch or keyboard. */
export class Picker {
  passages = [];
  passage = null;
  span = null;
  isNew = false; // no error has been marked with this selection yet
  granularity = "word";
  #anchor; // the step at which the selection began
  #edge; // and the one that Shift moves

  constructor(onChange) {
    this.onChange = onChange;
    document.addEventListener("selectionchange", () => this.#takeDragged());
  }

  attach(root) {
    this.passages = [...root.querySelectorAll("[data-markable]")].map((each) => new Passage(each));
    for (const passage of this.passages) {
      let isTouch = false;
      passage.element.addEventListener("pointerdown", (event) => {
        isTouch = event.pointerType !== "mouse";
      });
      passage.element.addEventListener("click", (event) => this.#pick(passage, event, isTouch));
    }
    [this.passage, this.span, this.isNew] = [this.named("output"), null, false];
  }

  named(name) {
    return this.passages.find((passage) => passage.name === name);
  }

  /** Return the selection as the place of an error. */
  take() {
    this.isNew = false;
    getSelection().removeAllRanges();
    return { in: this.passage.name, ...this.span };
  }

  clear() {
    [this.span, this.isNew] = [null, false];
    this.passage?.element.blur();
    this.onChange();
  }

  toggleGranularity() {
    this.granularity = this.granularity === "word" ? "grapheme" : "word";
    const first = this.span && this.#steps.find((step) => step.end > this.span.start);
    if (first) this.#select(this.passage, first);
    else this.onChange();
  }

  selectAll() {
    const steps = this.passage.steps("grapheme");
    this.#select(this.passage, steps[0], steps.at(-1));
  }

  /** Move the selection by a key, and return whether it was one. Space starts a selection. */
  onKey({ code, shiftKey, target }) {
    const focused = this.passages.find(({ element }) => element === target);
    if (!this.span) {
      const starts = ["Space", "ArrowDown", "ArrowUp"].includes(code);
      if (!(starts || (focused && code.startsWith("Arrow")))) return false;
      this.#start(focused ?? this.named(code === "ArrowUp" ? "source" : "output"));
    } else if (code === "ArrowUp" || code === "ArrowDown") {
      this.#start(this.named(code === "ArrowUp" ? "source" : "output"));
    } else if (code === "Escape") {
      this.clear();
    } else {
      const step = this.#stepFor(code, shiftKey ? this.#edge : this.span);
      if (step === null) return code === "Space";
      if (step) this.#select(this.passage, shiftKey ? this.#anchor : step, step);
    }
    this.#reveal();
    return true;
  }

  get #steps() {
    return this.passage.steps(this.granularity);
  }

  /** Return the step that a key leads to: `undefined` at the text's end, `null` for another key. */
  #stepFor(code, from) {
    const arrows = ["ArrowRight", "ArrowLeft"];
    const [forward, back] = this.passage.isRightToLeft ? arrows.reverse() : arrows;
    if (code === forward) return this.#steps.find((step) => step.start >= from.end);
    if (code === back) return this.#steps.findLast((step) => step.end <= from.start);
    return { Home: this.#steps[0], End: this.#steps.at(-1) }[code] ?? null;
  }

  #start(passage) {
    if (passage) this.#select(passage, passage.steps(this.granularity)[0]);
  }

  #select(passage, anchor, edge = anchor) {
    if (!anchor) return;
    const [start, end] = [Math.min(anchor.start, edge.start), Math.max(anchor.end, edge.end)];
    [this.#anchor, this.#edge] = [anchor, edge];
    Object.assign(this, { passage, span: passage.snapped({ start, end }), isNew: true });
    this.onChange();
  }

  #reveal() {
    if (!this.span) return;
    const { element } = this.passage;
    element.focus({ preventScroll: true });
    const scroller = element.closest(".long-texts");
    const view = scroller?.getBoundingClientRect() ?? { top: 0, bottom: innerHeight };
    const { top, bottom } = this.passage.rangeOf(this.#edge).getBoundingClientRect();
    if (top < view.top || bottom > view.bottom) {
      (scroller ?? window).scrollBy(0, top - (view.top + view.bottom) / 2);
    }
  }

  /** Select the clicked word. A second tap extends the selection, or clears it from inside. */
  #pick(passage, { clientX, clientY }, isTouch) {
    if (this.#takeDragged()) return getSelection().removeAllRanges();
    const step = passage.stepAt(clientX, clientY, this.granularity);
    const extend = isTouch && this.isNew && passage === this.passage;
    if (!step || (extend && step.start >= this.span.start && step.end <= this.span.end)) this.clear();
    else this.#select(passage, extend ? this.span : step, step);
  }

  /** Take the browser's own selection, which a drag or a long press makes, if it begins here. */
  #takeDragged() {
    const selection = getSelection();
    const passage = this.passages.find(({ element }) => element.contains(selection.anchorNode));
    const span = passage?.snapped(passage.spanOf(selection.getRangeAt(0)));
    if (span) this.#select(passage, { ...span, end: span.start }, { ...span, start: span.end });
    return Boolean(span);
  }
}
