// Copies a table as HTML, for a word processor, and as plain text. The copy event needs no HTTPS.

for (const button of document.querySelectorAll("[data-copy-html]")) {
  button.addEventListener("click", () => {
    const fill = (event) => {
      event.clipboardData.setData("text/html", button.dataset.copyHtml);
      event.clipboardData.setData("text/plain", button.dataset.copyText);
      event.preventDefault();
    };
    // Safari sends the event only while something is selected.
    getSelection().selectAllChildren(button.closest("section").querySelector("table"));
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (copied) {
      getSelection().removeAllRanges();
      button.textContent = button.dataset.copied;
    }
  });
}
