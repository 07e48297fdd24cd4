/** What the assessor answers one question with. A value is the answer as text, or `undefined`. */
export class Control {
  constructor(fieldset, host) {
    Object.assign(this, { fieldset, host });
  }

  /** Start on a new unit, whose texts are inside `root`. */
  attach(root) {}

  show(value, isConfirmed) {}

  /** Take a key while this is the marked question. Return whether it was one of the control's. */
  onKey(event) {
    return false;
  }

  /** Report what was entered and is not saved yet. */
  flush() {}

  /** Return whether the value says something. If not, only the assessor can confirm it. */
  hasContent(value) {
    return true;
  }

  inWords(value) {
    return value;
  }
}

/** Call `act` on a click. Neither a double click nor a later Space may answer for the next unit. */
export function onPress(button, act) {
  button.addEventListener("click", (event) => {
    if (event.detail) button.blur();
    if (event.detail < 2) act();
  });
}
