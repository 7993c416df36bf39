// A browser shows no answer until it has sent the whole file, so one that is too large is stopped here.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("input[data-largest]")) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.largest);
  target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
  if (tooLarge) target.reportValidity();
});

// An upload can take minutes, in which nothing else shows that it has begun.
document.addEventListener("submit", ({ target }) => {
  target.querySelector("[data-uploading]")?.removeAttribute("hidden");
});
window.addEventListener("pageshow", () => {
  for (const note of document.querySelectorAll("[data-uploading]")) note.hidden = true;
});

// "Import" confirms the preview on the page, which knows nothing of an option changed since.
document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-options]")) document.querySelector("button[value=confirm]")?.setAttribute("disabled", "");
});
