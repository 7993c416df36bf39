// A digit gives that grade. A held or doubled key must not grade a document that was not seen.
const shownAt = performance.now();
let sent = false;
document.addEventListener("keydown", (event) => {
  if (sent || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.timeStamp - shownAt < 300) return;
  const button = /^\d$/.test(event.key) && document.querySelector(`.verdict [aria-keyshortcuts="${event.key}"]`);
  if (!button) return;
  sent = true;
  button.click();
});
window.addEventListener("pageshow", () => { sent = false; });
