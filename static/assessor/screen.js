import { Conflicts, editsOf, judgmentOf, valuesOf } from "./conflicts.js";
import { asDraft, isConfirmed, valueOf } from "./drafts.js";
import { commandOf } from "./keys.js";
import { Outbox } from "./outbox.js";
import { controlFor } from "./questions/kinds.js";
import { Queue } from "./queue.js";

const screen = document.getElementById("screen");
const part = (name) => document.querySelector(`[data-part="${name}"]`);
const start = JSON.parse(document.getElementById("screen-start").textContent);
const fieldsets = [...screen.querySelectorAll("[data-question]")];
const questions = fieldsets.map((fieldset) => fieldset.dataset.question);
const controls = fieldsets.map((fieldset, index) =>
  controlFor(fieldset, {
    change: (value) => revise(index, value),
    confirm: (value) => finish(index, value),
    activate: () => setCursor(index),
  }),
);
const comment = part("comment");

// Changes carry the server's time, so that it can order those from two devices.
const clockOffset = start.now - Date.now();
let lastStamp = 0;
let cursor = 0; // the question that the next key answers
let shownAt = null; // no grade is taken for a unit that is not on the screen yet
let isGrading = false; // the unit on the screen has had a grade since it came up

const conflicts = new Conflicts();
const outbox = new Outbox({
  url: start.saveUrl,
  csrfToken: screen.querySelector("[name=csrfmiddlewaretoken]").value,
  name: start.outbox,
  onState: showState,
  onRefusal(message) {
    Object.assign(part("refusal"), { textContent: message, hidden: false });
  },
  onRecorded(change, recorded) {
    conflicts.note(change, recorded);
    showConflict();
    // Grades from another tab must not come up between two keys, which would then replace them.
    const isBusy = change.unit === queue.current?.unit && (isGrading || isCommenting());
    const waits = outbox.changes.some(({ unit }) => unit === change.unit);
    if (!isBusy && !waits) showValues(change.unit, valuesOf(recorded));
  },
});
const entries = new Map(start.entries.map((entry) => [entry.unit, entry]));
for (const change of outbox.changes) {
  const entry = entries.get(change.unit);
  if (!entry || change.at <= entry.at) continue;
  const values = { ...valuesOf(entry), ...editsOf(change) };
  Object.assign(entry, judgmentOf(values), { skipped: change.skipped });
}
const queue = new Queue(start.entries, questions, (unit) => `${start.unitsUrl}${unit}/`);

function showState(state) {
  screen.dataset.state = state;
  const shown = state === "saved" && conflicts.first ? "conflict" : state;
  for (const note of screen.querySelectorAll("[data-when]")) {
    note.hidden = note.dataset.when !== shown;
  }
}

function showConflict() {
  part("conflict").hidden = !conflicts.first;
  if (!conflicts.first) return;
  const { excerpt, stored, unsaved } = conflicts.first;
  const said = (answer, index) => (answer ? controls[index].inWords(valueOf(answer)) : "–");
  const inWords = (values) => [...questions.map((name) => values[name]).map(said), values.comment].join(" ");
  part("conflict-unit").textContent = excerpt;
  part("conflict-stored").textContent = inWords(stored);
  part("conflict-unsaved").textContent = inWords({ ...stored, ...unsaved });
}

function settleConflict(replace) {
  const { unit, stored, unsaved } = conflicts.takeFirst();
  const values = replace ? { ...stored, ...unsaved } : stored;
  showValues(unit, values);
  showConflict();
  if (replace) outbox.add({ unit, ...judgmentOf(values), shown: stored, at: stamp() });
  else showState(screen.dataset.state);
}

function showValues(unit, values) {
  const entry = entries.get(unit);
  if (!entry) return;
  const before = valuesOf(entry);
  if (Object.keys({ ...before, ...values }).every((name) => before[name] === values[name])) return;
  Object.assign(entry, judgmentOf(values));
  showProgress();
  if (entry !== queue.current) return;
  comment.value = entry.comment;
  showGrades();
}

async function showUnit() {
  const entry = queue.current;
  shownAt = null;
  isGrading = false;
  cursor = entry ? Math.max(0, firstUnanswered(entry)) : 0;
  comment.value = entry?.comment ?? "";
  part("finished").hidden = Boolean(entry);
  part("work").hidden = !entry;
  showProgress();
  if (!entry) return;

  let text = queue.text(entry);
  if (text instanceof Promise) {
    replaceUnit(part("waiting").innerHTML);
    showGrades();
    text = await text;
    if (entry !== queue.current) return;
  }
  replaceUnit(text ?? part("gone").innerHTML);
  if (text !== null) shownAt = performance.now();
  showGrades();
  queue.fetchAhead();
}

/** Show a unit's HTML. A document scrolls to the segment, and the same long text as before stays. */
function replaceUnit(html) {
  const before = part("long-text");
  const [text, scrolled] = [before?.textContent, before?.scrollTop];
  part("unit").innerHTML = html;
  for (const control of controls) control.attach(part("unit"));
  const long = part("long-text");
  const segment = long?.querySelector("[aria-current]");
  if (segment) long.scrollTop = segment.offsetTop - (long.clientHeight - segment.offsetHeight) / 2;
  else if (text && long?.textContent === text) long.scrollTop = scrolled;
  if (part("work").getBoundingClientRect().top < 0) screen.scrollIntoView({ behavior: "instant" });
}

function showGrades() {
  const entry = queue.current;
  fieldsets.forEach((fieldset, index) => {
    const given = entry.grades[questions[index]];
    fieldset.disabled = shownAt === null;
    controls[index].show(valueOf(given), isConfirmed(given));
  });
  setCursor(cursor);
  const isComplete = queue.isComplete(entry);
  [part("to-skip").hidden, part("to-next").hidden] = [isComplete, !isComplete];
  if (part("feedback")) part("feedback").hidden = !isComplete;
}

function setCursor(index) {
  cursor = index;
  fieldsets.forEach((fieldset, own) => fieldset.classList.toggle("current", own === index));
}

function firstUnanswered(entry) {
  return questions.findIndex((name) => !isConfirmed(entry.grades[name]));
}

function showProgress() {
  const counted = queue.entries.filter((entry) => !entry.practice);
  const done = counted.filter((entry) => queue.isComplete(entry)).length;
  Object.assign(part("bar"), { max: counted.length, value: done });
  part("done").textContent = `${done} / ${counted.length}`;
}

function stamp() {
  lastStamp = Math.max(lastStamp + 1, Date.now() + clockOffset);
  return lastStamp;
}

function save(changed) {
  const shown = valuesOf(queue.current);
  const entry = Object.assign(queue.current, changed);
  const seconds = shownAt === null ? null : (performance.now() - shownAt) / 1000;
  const { unit, skipped } = entry;
  outbox.add({ unit, ...judgmentOf(valuesOf(entry)), shown, skipped, seconds, at: stamp() });
}

/** Save an answer that the assessor is working on. It is a draft, unless they have confirmed it. */
function revise(index, value) {
  const [{ grades }, name] = [queue.current, questions[index]];
  const counts = isConfirmed(grades[name]) && controls[index].hasContent(value);
  [isGrading, cursor] = [true, index];
  save({ grades: { ...grades, [name]: counts ? value : asDraft(value) } });
  showGrades();
  showProgress();
}

/** Save a finished answer, and with it the drafts of the questions before it. */
function finish(index, value) {
  const entry = queue.current;
  const wasComplete = queue.isComplete(entry);
  const grades = { ...entry.grades, [questions[index]]: value };
  questions.slice(0, index).forEach((name, earlier) => {
    const begun = valueOf(grades[name]);
    if (begun && controls[earlier].hasContent(begun)) grades[name] = begun;
  });
  isGrading = true;
  save({ grades, skipped: false });
  const finished = wasComplete ? index === questions.length - 1 : queue.isComplete(entry);
  const unanswered = firstUnanswered(entry);
  cursor = unanswered < 0 ? (index + 1) % questions.length : unanswered;
  showGrades();
  if (finished && !entry.practice) return move(() => queue.toNextOpen());
  showProgress();
  if (finished) part("feedback")?.scrollIntoView({ block: "nearest" });
}

/** Return whether the comment has unsaved changes. A text area turns every line break into LF. */
function isCommenting() {
  return comment.value !== queue.current.comment.replace(/\r\n?/g, "\n");
}

function saveComment() {
  if (queue.current && isCommenting()) save({ comment: comment.value });
}

/** Save what is typed and not sent yet. */
function flush() {
  if (queue.current) controls.forEach((control) => control.flush());
  saveComment();
}

function move(step) {
  flush();
  step();
  showUnit();
}

const commands = {
  back: () => move(() => queue.back()),
  skip() {
    const entry = queue.current;
    if (!entry) return;
    if (queue.isComplete(entry)) return move(() => queue.forward());
    if (shownAt !== null) save({ skipped: true });
    move(() => queue.toNextOpen());
  },
  previous: () => setCursor(Math.max(0, cursor - 1)),
  comment: () => comment.focus(),
  guidelines: () => part("guidelines").showModal(),
};

document.addEventListener("keydown", (event) => {
  if (event.target === comment && event.code === "Escape" && !event.isComposing) comment.blur();
  if (event.target.matches("textarea, select, input:not([type=range])")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const command = event.repeat ? "" : commandOf(event);
  if (part("guidelines").open) {
    if (command === "guidelines") part("guidelines").close();
    return;
  }
  const presses = commandOf(event) === "confirm" || event.code === "Space";
  if (presses && event.target.matches("a, button, summary")) return;
  if (shownAt !== null && controls[cursor].onKey(event)) return event.preventDefault();
  if (!(command in commands)) return;
  event.preventDefault();
  commands[command]();
});

for (const button of screen.querySelectorAll("[data-command]")) {
  button.addEventListener("click", () => commands[button.dataset.command]());
}
for (const button of screen.querySelectorAll("[data-settle]")) {
  button.addEventListener("click", (event) => {
    // A double click must not settle the next conflict too.
    if (event.detail < 2) settleConflict(button.dataset.settle === "replace");
  });
}
comment.addEventListener("change", saveComment);
addEventListener("beforeunload", (event) => {
  if (conflicts.first) event.preventDefault();
});
document.addEventListener("visibilitychange", flush);

showState("saved");
outbox.send();
showUnit();
