// A digit gives that grade. A held or doubled key must not grade a document that was not seen.

import { openFrame } from "./judging/frame.js";

const shownAt = performance.now();
let sent = false;

function onKey(event) {
  if (sent || event.repeat || event.ctrlKey || event.metaKey || event.altKey || performance.now() - shownAt < 300) return;
  const button = /^\d$/.test(event.key) && document.querySelector(`.verdict [aria-keyshortcuts="${event.key}"]`);
  if (!button) return;
  sent = true;
  button.click();
}

document.addEventListener("keydown", onKey);
window.addEventListener("pageshow", () => { sent = false; });
// The second click of a double click lands on the next document's button.
document.querySelector(".verdict")?.addEventListener("submit", (event) => {
  if (performance.now() - shownAt < 300) event.preventDefault();
});

const frame = document.getElementById("page");
if (frame) (await openFrame(frame)).page.addEventListener("keydown", onKey);
