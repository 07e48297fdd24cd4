import { ErrorsControl } from "./errors.js";
import { GradesControl } from "./grades.js";
import { NumberControl } from "./number.js";
import { PreferenceControl } from "./preference.js";

const KINDS = { grades: GradesControl, number: NumberControl, errors: ErrorsControl, preference: PreferenceControl };

/**
 * Return the `Control` for a question's fieldset. It tells its `host` what the assessor does:
 * `change(value)` for an answer that they are still working on, `confirm(value)` for a finished
 * one, and `activate()` when they turn to this question.
 */
export function controlFor(fieldset, host) {
  return new KINDS[fieldset.dataset.kind](fieldset, host);
}
