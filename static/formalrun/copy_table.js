// The button of parts/copy_table.html. It copies a table both as HTML and as plain text.

// This way needs no HTTPS, and the browser leaves the HTML as it is.
function copyByEvent(flavours, button) {
  let copied = false;
  const fill = (event) => {
    for (const [type, text] of flavours) event.clipboardData.setData(type, text);
    event.preventDefault();
    copied = true;
  };
  getSelection().selectAllChildren(button); // Safari sends the event only for a selection
  document.addEventListener("copy", fill);
  document.execCommand?.("copy");
  document.removeEventListener("copy", fill);
  getSelection().removeAllRanges();
  return copied;
}

async function copyByClipboard(flavours) {
  if (!navigator.clipboard?.write) return false;
  const blobs = flavours.map(([type, text]) => [type, new Blob([text], { type })]);
  const item = new ClipboardItem(Object.fromEntries(blobs));
  return navigator.clipboard.write([item]).then(() => true, () => false);
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy-html]");
  if (!button) return;
  const data = button.dataset;
  const flavours = [["text/html", data.copyHtml], ["text/plain", data.copyText]];
  const copied = copyByEvent(flavours, button) || (await copyByClipboard(flavours));
  data.label ??= button.textContent;
  button.textContent = copied ? data.copied : data.notCopied;
  setTimeout(() => { button.textContent = data.label; }, 3000);
});
