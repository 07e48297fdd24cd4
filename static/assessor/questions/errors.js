import { characterOf, commandOf } from "../keys.js";
import { Control, onPress } from "./control.js";
import { Picker } from "./picker.js";

// The names of the ::highlight rules in questions.css. A later one is painted over an earlier one.
const HIGHLIGHTS = ["minor", "major", "active", "picked"];

/** Marks errors in a unit's texts, and lists them. The value is their JSON. */
export class ErrorsControl extends Control {
  #errors = [];
  #active = null; // the error that keys change
  #value;
  #painted = [];
  #picker = new Picker(() => this.#onPick());
  #list = this.#part("list");
  #severities = [...this.fieldset.querySelectorAll("[data-severity]")];

  constructor(fieldset, host) {
    super(fieldset, host);
    for (const button of this.#severities) onPress(button, () => this.#mark(button.value));
    onPress(this.#part("missing"), () => this.#addMissing());
    onPress(this.#part("granularity"), () => this.#picker.toggleGranularity());
    onPress(this.#part("done"), () => this.#confirm());
  }

  attach(root) {
    this.#picker.attach(root);
    this.#load("[]");
  }

  show(value = "[]", isConfirmed = false) {
    if (value !== this.#value) this.#load(value);
    this.#part("done").ariaPressed = String(isConfirmed);
  }

  onKey(event) {
    if (this.#picker.onKey(event)) return true;
    const [character, count] = [characterOf(event), this.#errors.length];
    const severity = character && this.#severities[character - 1]?.value;
    const actions = {
      A: () => this.#picker.selectAll(),
      C: () => this.#picker.toggleGranularity(),
      E: () => this.#activate(this.#errors[(this.#errors.indexOf(this.#active) + 1) % count]),
      M: () => this.#askCategory(this.#addMissing()),
      // Not Enter, which would say "no errors" of the next unit if it is pressed twice.
      N: () => count || this.#confirm(),
      R: () => this.#move(this.#active),
      X: () => this.#remove(this.#active),
      confirm: () => count && this.#confirm(),
    };
    const name = event.code === "Delete" ? "X" : character || commandOf(event);
    const act = severity ? () => this.#askCategory(this.#mark(severity)) : actions[name];
    if (act && !event.repeat) act();
    return Boolean(act);
  }

  hasContent(value) {
    return value !== "[]";
  }

  inWords(value) {
    const words = ({ start, end, severity, category }) =>
      [severity, category, end === undefined ? this.#list.dataset.missing : `${start}–${end}`];
    const listed = JSON.parse(value).map((error) => words(error).filter(Boolean).join(" "));
    return listed.join("; ") || this.#list.dataset.none;
  }

  #part(name, within = this.fieldset) {
    return within.querySelector(`[data-errors="${name}"]`);
  }

  #load(value) {
    [this.#value, this.#errors, this.#active] = [value, JSON.parse(value), null];
    this.#relist();
  }

  #save() {
    this.#value = JSON.stringify(this.#errors);
    this.host.change(this.#value);
  }

  #confirm() {
    this.#picker.clear();
    this.host.confirm(this.#value);
  }

  /** Mark a new selection, and return the error. Without one, change the active error's severity. */
  #mark(severity) {
    if (this.#picker.isNew) return this.#add({ ...this.#picker.take(), severity });
    if (!this.#active) return null;
    this.#active.severity = severity;
    this.#relist();
    this.#save();
    return null;
  }

  #addMissing() {
    this.#picker.clear();
    return this.#add({ severity: this.#severities[0].value });
  }

  #add(error) {
    if (this.#errors.length >= this.#list.dataset.most) return null;
    this.#errors.push((this.#active = error));
    this.#relist();
    this.#save();
    this.#list.scrollTop = this.#list.scrollHeight;
    return error;
  }

  #move(error) {
    if (!(error && this.#picker.isNew)) return;
    this.#active = Object.assign(error, this.#picker.take());
    this.#relist();
    this.#save();
  }

  #remove(error) {
    if (!error) return;
    [this.#errors, this.#active] = [this.#errors.filter((other) => other !== error), null];
    this.#relist();
    this.#save();
  }

  #askCategory(error) {
    if (error) this.#part("category", this.#list.lastElementChild)?.focus();
  }

  #activate(error) {
    this.#active = error;
    this.#paint();
  }

  /** An error under the selection becomes the active one, so that a key can remove or move it. */
  #onPick() {
    const { passage, span } = this.#picker;
    const isUnder = (error) =>
      span && error?.in === passage.name && error.start < span.end && span.start < error.end;
    if (span) this.host.activate();
    this.#activate([this.#active, ...this.#errors].find(isUnder) ?? this.#active);
  }

  #relist() {
    this.#list.replaceChildren(...this.#errors.map((error) => this.#row(error)));
    this.#part("none").hidden = this.#errors.length > 0;
    this.#part("some").hidden = this.#errors.length === 0;
    this.#paint();
  }

  #row(error) {
    const row = this.#part("row").content.firstElementChild.cloneNode(true);
    const quote = this.#picker.named(error.in)?.quote(error);
    this.#part("quote", row).textContent = quote ?? this.#list.dataset.missing;
    this.#part("in-source", row).hidden = error.in !== "source";
    for (const select of row.querySelectorAll("select")) {
      const [field, given] = [select.dataset.errors, error[select.dataset.errors] ?? ""];
      // A file may have brought a subcategory that the form does not list.
      if (![...select.options].some(({ value }) => value === given)) select.add(new Option(given, given));
      select.value = given;
      select.addEventListener("change", () => {
        error[field] = select.value || undefined;
        this.#paint();
        this.#save();
      });
      select.addEventListener("keydown", (event) => {
        if (commandOf(event) !== "confirm" && event.code !== "Escape") return;
        event.preventDefault();
        if (this.#picker.span) this.#picker.passage.element.focus({ preventScroll: true });
        else select.blur();
      });
    }
    row.addEventListener("focusin", () => this.host.activate());
    for (const type of ["focusin", "pointerdown"]) row.addEventListener(type, () => this.#activate(error));
    onPress(this.#part("move", row), () => this.#move(error));
    onPress(this.#part("remove", row), () => this.#remove(error));
    return row;
  }

  #paint() {
    const { passage, span, isNew, granularity } = this.#picker;
    const roleOf = (error) => this.#severities.find(({ value }) => value === error.severity).dataset.severity;
    const ranges = span ? [[isNew ? "picked" : "active", passage.rangeOf(span)]] : [];
    this.#errors.forEach((error, index) => {
      const [row, range] = [this.#list.children[index], this.#picker.named(error.in)?.rangeOf(error)];
      row.ariaCurrent = error === this.#active ? "true" : null;
      this.#part("quote", row).className = roleOf(error);
      this.#part("move", row).disabled = !isNew;
      if (range) ranges.push([roleOf(error), range]);
      if (range && error === this.#active) ranges.push(["active", range]);
    });
    for (const [name, range] of this.#painted) highlight(name)?.delete(range);
    for (const [name, range] of (this.#painted = ranges)) highlight(name)?.add(range);
    for (const button of this.#severities) button.disabled = !(isNew || this.#active);
    this.#part("granularity").ariaPressed = String(granularity === "grapheme");
    this.#part("picked").textContent = isNew ? passage.quote(span) : "";
  }
}

function highlight(name) {
  if (CSS.highlights && !CSS.highlights.has(name)) {
    CSS.highlights.set(name, Object.assign(new Highlight(), { priority: HIGHLIGHTS.indexOf(name) }));
  }
  return CSS.highlights?.get(name);
}
