// The middle pane: one document, as plain text or as a sanitised web page in a sandbox.

import { openFrame } from "./frame.js";
import { $, element, fill, say, storage } from "./page.js";
import { highlight } from "./words.js";

const frame = $("page");
const { page, fitFrame } = await openFrame(frame);
let marks = [], here = -1;

export const keyboardTargets = [document, page];
export const selectedWords = () => `${document.getSelection()} ${page.getSelection() ?? ""}`.trim();

// Crawled pages open with menus, which would push their text out of sight. They stay, but are set small and run on.
const MENU_ITEM = 40, SHORTEST_MENU = 5;
const isMenuItem = (item) => item.textContent.trim().length <= Math.min(MENU_ITEM, item.querySelector("a").textContent.length + 3);

function paragraphs(text) {
  const all = document.createDocumentFragment();
  let short = [];
  for (const words of text.trim().split(/\n\s*\n/)) {
    const paragraph = all.appendChild(element("p", {}, words));
    short = words.length <= MENU_ITEM && !/[\n.!?]/.test(words) ? [...short.slice(-SHORTEST_MENU), paragraph] : [];
    if (short.length >= SHORTEST_MENU) for (const item of short) item.className = "menu";
  }
  return all;
}

export function showText(text, kindOf) {
  $("document-name").textContent = text.document;
  fill("address", text.url);
  $("address").href = text.url;
  fill("title", text.title);
  $("text").replaceChildren(text.html ? "" : paragraphs(text.text));
  frame.hidden = !text.html;
  page.body.innerHTML = text.html ? text.text : "";
  for (const item of page.querySelectorAll("li:has(a)")) item.classList.toggle("menu", isMenuItem(item));
  const body = text.html ? page.body : $("text");
  $("missing").hidden = text.found;
  $("blank").hidden = !text.found || Boolean(text.title || body.textContent.trim());
  $("truncated").hidden = !text.truncated;
  $("rest").hidden = Boolean(text.whole);
  marks = [...highlight($("title"), kindOf), ...highlight(body, kindOf)];
  here = -1;
  $("matches").hidden = !marks.length;
  $("matches").lastChild.textContent = say("matches", { count: marks.length });
  if (text.html) fitFrame();
}

export function nextMatch() {
  if (!marks.length) return;
  marks[here]?.classList.remove("here");
  here = (here + 1) % marks.length;
  marks[here].classList.add("here");
  marks[here].scrollIntoView({ block: "center" });
}

export function changeSize(step) {
  const size = Math.min(30, Math.max(13, (storage.get("size") ?? 18) + step));
  storage.set("size", size);
  for (const target of keyboardTargets) target.documentElement.style.setProperty("--reading-size", `${size}px`);
}
changeSize(0);
