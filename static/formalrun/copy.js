// A button that copies the field before it. Without HTTPS there is no clipboard, so it selects.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = button.previousElementSibling;
    field.select();
    const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
    if (copied) button.textContent = button.dataset.copy;
  });
}
