/**
 * A text in which errors are marked. A span is `{ start, end }` in code points, as on the server;
 * the DOM counts UTF-16 units. The element's content never changes, so letters stay joined.
 */
export class Passage {
  #characters;
  #steps = {};

  constructor(element) {
    element.normalize();
    Object.assign(this, { element, name: element.dataset.markable });
    this.#characters = [...element.textContent];
  }

  get isRightToLeft() {
    return getComputedStyle(this.element).direction === "rtl";
  }

  quote({ start, end }) {
    return this.#characters.slice(start, end).join("");
  }

  /** Return the spans of its words and punctuation for "word", or of all for "grapheme". */
  steps(granularity) {
    return (this.#steps[granularity] ??= this.#split(granularity));
  }

  /** Return the span widened to whole graphemes and without outer spaces, or `null` if empty. */
  snapped({ start, end }) {
    const inside = this.steps("grapheme").filter((step) => step.end > start && step.start < end);
    const visible = inside.filter((step) => this.quote(step).trim());
    const kept = visible.length ? visible : inside;
    return kept.length && start < end ? { start: kept[0].start, end: kept.at(-1).end } : null;
  }

  rangeOf({ start, end }) {
    const [range, node] = [new Range(), this.element.firstChild ?? this.element];
    range.setStart(node, this.quote({ start: 0, end: start }).length);
    range.setEnd(node, this.quote({ start: 0, end }).length);
    return range;
  }

  /** Return the part of a DOM range that lies in this text. */
  spanOf(range) {
    const start = this.#offset(range.startContainer, range.startOffset);
    return { start, end: this.#offset(range.endContainer, range.endOffset) };
  }

  stepAt(x, y, granularity) {
    const isHit = ({ left, right, top, bottom }) =>
      left <= x && x <= right && top - 4 <= y && y <= bottom + 4;
    return this.steps(granularity).find((step) => [...this.rangeOf(step).getClientRects()].some(isHit));
  }

  #offset(node, offset) {
    const before = new Range();
    before.selectNodeContents(this.element);
    const side = before.comparePoint(node, offset);
    if (side) return side < 0 ? 0 : this.#characters.length;
    before.setEnd(node, offset);
    return [...before.toString()].length;
  }

  #split(granularity) {
    const segments = new Intl.Segmenter(undefined, { granularity }).segment(this.element.textContent);
    const steps = [];
    let start = 0;
    for (const { segment } of segments) {
      const end = start + [...segment].length;
      if (granularity === "grapheme" || segment.trim()) steps.push({ start, end });
      start = end;
    }
    return steps;
  }
}
