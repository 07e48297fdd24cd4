import { characterOf, commandOf } from "../keys.js";
import { Control, onPress } from "./control.js";

/** A button for each grade. A grade of several characters, such as 75, is typed into an input. */
export class GradesControl extends Control {
  #codes = this.fieldset.querySelector("[data-codes]").dataset.codes.split(" ");
  #buttons = this.fieldset.querySelectorAll("button");
  #input = this.fieldset.querySelector("input");
  #value = "";

  constructor(fieldset, host) {
    super(fieldset, host);
    for (const button of this.#buttons) onPress(button, () => host.confirm(button.value));
    this.#input?.addEventListener("change", () => this.#confirmTyped());
  }

  show(value = "") {
    this.#value = value;
    for (const button of this.#buttons) button.ariaPressed = String(button.value === value);
    if (this.#input) this.#input.value = value;
  }

  onKey(event) {
    const [character, command, input] = [characterOf(event), commandOf(event), this.#input];
    const typed = input && input.value !== this.#value ? input.value : "";
    // A key that is held down must not grade unit after unit.
    if (event.repeat) return false;
    if (character && input) input.value = typed + character;
    else if (this.#codes.includes(character)) this.host.confirm(character);
    else if (command === "confirm" && input) this.#confirmTyped();
    else if (command === "previous" && typed) this.show(this.#value);
    else return Boolean(character);
    return true;
  }

  #confirmTyped() {
    const code = this.#input.value.normalize("NFKC").trim();
    if (!code) return;
    const isKnown = this.#codes.includes(code);
    this.#input.classList.toggle("is-invalid", !isKnown);
    this.#input.value = "";
    this.#input.blur(); // or the next unit's keys would be typed into it
    if (isKnown) this.host.confirm(code);
    else this.show(this.#value);
  }
}
