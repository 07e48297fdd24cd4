// Lets an organizer mark errors as an assessor does, for an adjudication or a practice unit.
import { controlFor } from "../assessor/questions/kinds.js";

for (const fieldset of document.querySelectorAll("fieldset[data-kind]")) {
  const scope = fieldset.closest("[data-unit]");
  if (!scope?.querySelector("[data-markable]")) continue;
  const input = fieldset.querySelector("[type=hidden]");
  const set = (value) => {
    input.value = value;
    control.show(value || undefined, Boolean(value));
  };
  const control = controlFor(fieldset, {
    change: (value) => set(control.hasContent(value) ? value : ""),
    confirm: set,
    activate() {},
  });
  control.attach(scope);
  set(input.value);
  fieldset.hidden = false;

  scope.tabIndex = -1; // so that it keeps the keys when a list or a button lets go of the focus
  fieldset.addEventListener("focusout", ({ relatedTarget }) => {
    if (!relatedTarget) setTimeout(() => document.activeElement === document.body && scope.focus({ preventScroll: true }));
  });
  scope.addEventListener("keydown", (event) => {
    const isOurs = event.target === scope || event.target.matches("[data-markable]");
    if (isOurs && !(event.ctrlKey || event.metaKey || event.altKey) && control.onKey(event)) {
      event.preventDefault();
    }
  });
  for (const button of scope.querySelectorAll(`[data-copy-to="${input.name}"]`)) {
    button.addEventListener("click", () => set(button.value));
  }
}
