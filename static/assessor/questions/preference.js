import { characterOf } from "../keys.js";
import { Control, onPress } from "./control.js";

const STORED_ORDER = { 1: "first", 2: "second", T: "tie" };

/** The better of two outputs. They come in any order, and each says which answer chooses it. */
export class PreferenceControl extends Control {
  #buttons = [...this.fieldset.querySelectorAll("button")];
  #answers = STORED_ORDER; // by key

  constructor(fieldset, host) {
    super(fieldset, host);
    for (const button of this.#buttons) onPress(button, () => host.confirm(this.#answers[button.value]));
  }

  attach(root) {
    const [one, other] = [...root.querySelectorAll("[data-answer]")].map((side) => side.dataset.answer);
    this.#answers = { ...STORED_ORDER, 1: one, 2: other };
  }

  show(value = "") {
    for (const button of this.#buttons) button.ariaPressed = String(this.#answers[button.value] === value);
  }

  onKey(event) {
    const character = characterOf(event);
    // A key that is held down must not judge pair after pair.
    if (event.repeat || !(character in this.#answers)) return false;
    this.host.confirm(this.#answers[character]);
    return true;
  }

  /** A conflict quotes the two outputs in their stored order. */
  inWords(value) {
    return this.#buttons.find((button) => STORED_ORDER[button.value] === value).lastElementChild.textContent;
  }
}
