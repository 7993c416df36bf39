// Judgments on their way. Each is written to the browser's storage before the screen moves on, and leaves it only
// when the server has it. Its key lets it be sent any number of times, from any tab, and be stored once.

import { $, element, gradeLabel, say, screen, storage } from "./page.js";
import { ask, connection, Refusal } from "./server.js";

const FOLDER = "outbox/", SLOW = 1500;
// One storage entry for each, so that two tabs never overwrite each other's.
const held = new Map(storage.under(FOLDER).sort((a, b) => a.at - b.at).map((letter) => [letter.verdict.key, letter]));
const unstored = new Set();
let sending = false;

export const outbox = Object.assign(new EventTarget(), {
  holds: (key) => held.has(key),
  refused: (key) => Boolean(held.get(key)?.refusal),
  unsent: () => [...held.values()].filter((letter) => !letter.refusal).map((letter) => letter.verdict),
  add(verdict) {
    const at = Math.max(Date.now(), ...[...held.values()].map((letter) => letter.at + 1));
    keep({ verdict, at });
    send();
  },
});

export const newKey = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const announce = (name, detail) => outbox.dispatchEvent(new CustomEvent(name, { detail }));

function keep(letter) {
  const { key } = letter.verdict;
  held.set(key, letter);
  if (!storage.set(FOLDER + key, letter)) unstored.add(key);
  showState();
}

function forget(key) {
  held.delete(key);
  unstored.delete(key);
  storage.set(FOLDER + key, null);
  showState();
}

async function send() {
  if (sending) return;
  sending = true;
  for (let verdict; ([verdict] = outbox.unsent()).length; ) {
    try {
      await ask("judgments/", { ...verdict, user: Number(screen.dataset.user) });
      forget(verdict.key);
      announce("saved", verdict);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      keep({ ...held.get(verdict.key), refusal: error.message, stale: "supersedes" in error.fields });
      announce("outdated", verdict);
    }
  }
  sending = false;
  announce("emptied");
}

function refusalNotice({ verdict, refusal, stale }) {
  const button = (words, onclick) => element("button", { className: "btn btn-plain btn-sm", onclick }, words);
  const sendAgain = () => {
    forget(verdict.key);
    outbox.add(stale ? { ...verdict, supersedes: undefined } : verdict);
    announce("outdated", verdict);
  };
  return element(
    "p", { className: "notice error", role: "alert" },
    `${say("refusal", { ...verdict, grade: gradeLabel(verdict.grade) })} ${refusal}`,
    button(say(stale ? "insist" : "again"), sendAgain),
    button(say("discard"), () => forget(verdict.key)),
  );
}

let listed = "", watch;
function showState() {
  const refused = [...held.values()].filter((letter) => letter.refusal);
  const unsent = [...held.values()].filter((letter) => !letter.refusal);
  const late = unsent.length && (connection.state !== "up" || Date.now() - unsent[0].at >= SLOW);
  const [state, style] = late ? ["unsent", "warning"] : unsent.length ? ["saving", "quiet"] : refused.length ? ["refused", "error"] : ["saved", "good"];
  Object.assign($("saving"), { className: `tag ${style}`, textContent: say(state, { count: unsent.length || refused.length }) });
  $("saving").dataset.state = state;
  $("no-storage").hidden = !(late && unstored.size);
  clearTimeout(watch);
  if (state === "saving") watch = setTimeout(showState, SLOW);
  const keys = refused.map((letter) => letter.verdict.key).join();
  if (keys !== listed) $("refusals").replaceChildren(...refused.map(refusalNotice));
  listed = keys;
}

connection.addEventListener("change", showState);
window.addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
showState();
send();
