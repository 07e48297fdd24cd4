// The upload form: files by dropping, a progress bar, and the outcome shown in place.

const form = document.querySelector("form[data-upload]");

function acceptDrops(zone) {
  const input = zone.querySelector("input");
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
  });
}

function send(event) {
  event.preventDefault();
  const outcome = document.querySelector("[data-refusal]");
  const bar = form.querySelector("progress");
  const text = form.querySelector("[data-progress-text]");
  const body = new FormData(form, event.submitter);
  const setBusy = (busy) => {
    form.querySelectorAll("button").forEach((button) => (button.disabled = busy));
    bar.hidden = !busy;
    bar.value = 0;
    text.textContent = "";
  };

  const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    text.textContent = loaded < total ? `${Math.floor(100 * bar.value)}%` : form.dataset.checking;
  };
  request.onloadend = () => {
    if (request.getResponseHeader("Content-Type") === "application/json") {
      window.location.assign(JSON.parse(request.responseText).url);
    } else {
      outcome.replaceChildren(answerIn(request));
      outcome.scrollIntoView({ block: "nearest" });
    }
    setBusy(false);
  };
  request.open("POST", event.submitter?.getAttribute("formaction") ?? form.action);
  request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
  outcome.replaceChildren();
  setBusy(true);
  request.send(body);
}

// The site's own words, from a fragment or an error page; with none, the upload was lost.
function answerIn(request) {
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  const fragment = page.querySelector("body > .alert");
  if (fragment) return fragment;
  const alert = document.createElement("div");
  alert.className = "alert alert-danger";
  alert.role = "alert";
  alert.textContent = page.querySelector(".empty p")?.textContent ?? form.dataset.offline;
  return alert;
}

if (form) {
  acceptDrops(form.querySelector("[data-dropzone]"));
  form.addEventListener("submit", send);
}
