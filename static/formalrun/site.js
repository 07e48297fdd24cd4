// Small behaviours that any page asks for by an attribute or a class.

document.addEventListener("change", (event) => {
  event.target.closest("form[data-submit-on-change]")?.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A double click sends a form once.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const posts = button?.type === "submit" && button.form?.method === "post";
  if (posts && event.detail > 1) event.preventDefault();
});

document.addEventListener("focusin", (event) => {
  if (event.target.matches("[data-select-on-focus]")) event.target.select();
});
document.querySelector("[data-select-on-focus]:focus")?.select();

// Polls would go on while the page loads again, and each answer would start that load anew.
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("HX-Refresh")) return;
  document.addEventListener("htmx:beforeRequest", (event) => event.preventDefault());
});

// Says so while a poll is refused because the session has ended.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const shown = document.querySelector("main > [data-signed-out]");
  if (detail.successful) shown?.remove();
  if (shown || detail.xhr.status !== 403) return;
  const answer = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
  document.querySelector("main").prepend(...answer.querySelectorAll("[data-signed-out]"));
});

// Adds the reader's own time wherever their clock differs from the campaign's.
for (const time of document.querySelectorAll(".with-local-time time")) {
  const moment = new Date(time.dateTime);
  if (moment.getTime() === new Date(time.dateTime.slice(0, 19)).getTime()) continue;
  const local = document.createElement("span");
  local.className = "local-time";
  local.textContent = moment.toLocaleString(document.documentElement.lang, {
    month: "short", day: "numeric", hour: "2-digit", minute: "2-digit",
    hourCycle: "h23", timeZoneName: "shortOffset",
  });
  time.after(local);
}
