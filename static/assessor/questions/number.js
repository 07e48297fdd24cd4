import { characterOf, commandOf } from "../keys.js";
import { Control, onPress } from "./control.js";

/** A slider, and an input that shows its number. Neither has a value until the assessor acts. */
export class NumberControl extends Control {
  #slider = this.fieldset.querySelector("[type=range]");
  #input = this.fieldset.querySelector("[inputmode]");
  #button = this.fieldset.querySelector("button");
  #saved = "";
  #isTyping = false;

  constructor(fieldset, host) {
    super(fieldset, host);
    const [slider, input] = [this.#slider, this.#input];
    slider.addEventListener("input", () => this.#enter(slider.value));
    slider.addEventListener("click", (event) => this.#place(event));
    input.addEventListener("input", () => this.#enter(input.value));
    input.addEventListener("keydown", (event) => {
      if (commandOf(event) === "confirm" && !event.isComposing) this.#confirm();
    });
    fieldset.addEventListener("change", () => this.flush());
    fieldset.addEventListener("focusin", () => host.activate());
    slider.addEventListener("keyup", () => this.#isTyping || this.flush());
    onPress(this.#button, () => this.#confirm());
  }

  attach() {
    this.#blur();
  }

  show(value = "", isConfirmed = false) {
    [this.#saved, this.#isTyping] = [value, false];
    this.#button.ariaPressed = String(isConfirmed);
    this.#enter(value);
  }

  onKey(event) {
    const [character, command] = [characterOf(event), commandOf(event)];
    const typed = this.#isTyping ? this.#input.value : "";
    const isPoint = typed && ["Period", "Comma", "NumpadDecimal"].includes(event.code);
    if (this.#slide(event)) return true;
    if (event.repeat) return false;
    if (/[\d-]/.test(character) || isPoint) this.#type(typed + (isPoint ? "." : character));
    else if (command === "previous" && typed) this.#type(typed.slice(0, -1));
    else if (command === "confirm") this.#confirm();
    else if (event.code === "Escape") this.#blur();
    else return false;
    return true;
  }

  flush() {
    const value = this.#entered;
    if (value && value !== this.#saved) this.host.change(value);
  }

  /** The number in the input as text, or "" unless it is on the scale. */
  get #entered() {
    const text = this.#input.value.normalize("NFKC").replace(",", ".").trim();
    const number = /^-?\d*\.?\d+$/.test(text) ? Number(text) : NaN;
    return number >= this.#slider.min && number <= this.#slider.max ? String(number) : "";
  }

  #enter(text) {
    const [slider, input] = [this.#slider, this.#input];
    if (input.value !== text) input.value = text;
    const value = this.#entered;
    slider.value = value; // without one, the hidden thumb goes to the middle
    slider.classList.toggle("unset", !value);
    slider.ariaValueText = value || slider.dataset.unset;
    input.classList.toggle("is-invalid", Boolean(text) && !value);
  }

  #type(text) {
    this.#isTyping = true;
    this.#enter(text);
  }

  /** Move the slider by a key. ← and → change the unit until the slider has the focus. */
  #slide({ code, target }) {
    const slider = this.#slider;
    const [step, all] = [Number(slider.step), slider.max - slider.min];
    const page = Math.max(step, all / 10);
    const sideways = target === slider ? { ArrowRight: step, ArrowLeft: -step } : {};
    const upright = { ArrowUp: step, ArrowDown: -step, PageUp: page, PageDown: -page };
    const distance = { ...sideways, ...upright, End: all, Home: -all }[code];
    if (!distance) return false;
    slider.value = slider.valueAsNumber + distance;
    this.#isTyping = false;
    this.#enter(slider.value);
    slider.focus();
    return true;
  }

  /** Take a first click that did not move the thumb: one in the middle, or a tap on an iPhone. */
  #place({ clientX, detail }) {
    const slider = this.#slider;
    if (this.#entered || !detail) return;
    const { left, width } = slider.getBoundingClientRect();
    slider.value = Number(slider.min) + ((clientX - left) / width) * (slider.max - slider.min);
    this.#enter(slider.value);
    this.flush();
  }

  #confirm() {
    const value = this.#entered;
    if (!value) return this.show(this.#saved);
    this.#saved = value; // leaving the input must not save it again
    this.#blur();
    this.host.confirm(value);
  }

  #blur() {
    if (this.fieldset.contains(document.activeElement)) document.activeElement.blur();
  }
}
