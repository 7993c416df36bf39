// The judging screen: which document is in view, and what each key does to it.

import { outbox } from "./outbox.js";
import { $, fill, gradeLabel, grades, say, screen, storage } from "./page.js";
import * as panes from "./panes.js";
import * as reader from "./reader.js";
import { Refusal } from "./server.js";
import { matcher } from "./words.js";
import { ownTopics, Worklist } from "./worklist.js";

// Nobody reads a document this quickly, and a key that bounces or is tapped twice comes well within it.
const SETTLING = 300;
const narrow = matchMedia("(max-width: 66rem)");

let list, kindOf, nextTopic;
let wanted; // The entry that is in view, or will be when its text arrives.
let shown; // What is really in view: { entry, text, since }. Only this can be graded.
let trail = [], times = [], settling;

const pace = () => (times.length >= 3 ? times.reduce((a, b) => a + b) / times.length : list?.topic.seconds_per_document ?? 60);
const draftName = (entry) => `note/${list.name} ${entry.document}`;
const typing = () => document.activeElement.matches("input");

// Moving about

function setView(view) {
  screen.dataset.view = view;
  shown = undefined;
  unsettle();
  $("noting").hidden = true;
  $("note").blur();
}

/** Take no grade until the document has been drawn and the keys have been still for a moment. */
function unsettle() {
  delete screen.dataset.ready;
  const mine = (settling = {});
  requestAnimationFrame(() => setTimeout(() => {
    if (settling === mine && shown) screen.dataset.ready = "";
  }, SETTLING));
}

async function show(entry) {
  const mine = list;
  wanted = entry;
  panes.markCurrent(entry);
  const loading = list.load(entry);
  if (!list.texts.has(entry.document)) {
    setView("loading");
    await loading;
    if (wanted !== entry || list !== mine || !list.texts.has(entry.document)) return;
  }
  setView("document");
  shown = { entry, text: list.texts.get(entry.document), since: performance.now() };
  reader.showText(shown.text, kindOf);
  entry.label ||= shown.text.title || (shown.text.html ? "" : shown.text.text.trim().slice(0, 80));
  panes.showRow(entry);
  $("note").value = storage.get(draftName(entry)) ?? entry.judgment?.note ?? "";
  $("noting").hidden = !$("note").value;
  showGrade();
  $("reader").scrollTop = 0;
  if (!typing()) $("reader").focus({ preventScroll: true });
}

function showGrade() {
  const judgment = shown?.entry.judgment;
  fill("given", judgment && say("given", { grade: gradeLabel(judgment.grade) }));
  for (const [grade, { button }] of grades) button.ariaPressed = judgment?.grade === grade;
}

function visit(entry) {
  if (!entry || entry === wanted) return;
  if (wanted) trail.push(wanted);
  if (narrow.matches) $("list").hidden = true;
  show(entry);
}

function carryOn(from = 0) {
  const [entry] = list.open(from);
  if (entry) return show(entry);
  wanted = undefined;
  panes.markCurrent();
  panes.showTally(list);
  $("go-on").hidden = $("all-done").hidden = true;
  setView(list.topic.to_come ? "loading" : "finished");
  showGrade();
  if (!outbox.unsent().length) lookFurther();
}

/** With all of the list judged and saved: has it grown, and if not, which topic is next? */
async function lookFurther() {
  const mine = list, idle = () => list === mine && !wanted;
  await refresh();
  if (!idle()) return;
  const topics = await ownTopics();
  if (!idle()) return;
  nextTopic = topics.find(({ topic, left }) => left && topic !== list.name)?.topic;
  panes.showTally(list);
  setView("finished");
  $("go-on").hidden = !nextTopic;
  $("all-done").hidden = Boolean(nextTopic);
  $("go-on").focus();
}

async function refresh() {
  const mine = list, before = list.topic;
  try {
    await mine.refresh();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (list !== mine) return;
    await start();
    return fill("news", say("gone", { topic: mine.name }));
  }
  if (list !== mine) return;
  if (before?.topic_revision !== list.topic.topic_revision) {
    panes.showTopic(list.topic);
    findWords();
    unsettle();
    if (before) fill("news", say("reworded"));
  }
  panes.showList(list, visit);
  panes.showProgress(list, pace());
  panes.markCurrent(wanted);
  showGrade();
  if (list.entries.includes(wanted)) return;
  if (list.open().length) show(list.open()[0]);
  else if (wanted || !before) carryOn();
}

function openTopic(name) {
  $("topics").close();
  fill("news", "");
  setView("loading");
  list = new Worklist(name, () => list?.name === name && refresh());
  wanted = undefined;
  trail = [];
  $("words").value = storage.get(`words/${name}`) ?? "";
  history.replaceState(null, "", `?${new URLSearchParams({ topic: name })}`);
  storage.set("topic", name);
  return refresh();
}

async function start(asked) {
  list = wanted = undefined;
  setView("loading");
  const topics = await ownTopics(), unfinished = topics.filter(({ left }) => left);
  const named = (among, name) => among.find(({ topic }) => topic === name);
  const first = named(topics, asked) ?? named(unfinished, storage.get("topic")) ?? unfinished[0] ?? topics.at(-1);
  return first ? openTopic(first.topic) : setView("nothing");
}

// Grading

function tell(words, warning = false) {
  Object.assign($("last"), { textContent: words, className: warning ? "aside warning" : "aside" });
}

function store(grade, seconds) {
  const { entry, text } = shown, note = $("note").value.trim();
  list.record(entry, { grade, note, seconds, collection_version: text.collection_version });
  storage.set(draftName(entry), null);
  panes.showRow(entry);
}

function give(grade) {
  if (!shown) return;
  if (!("ready" in screen.dataset)) {
    unsettle();
    return tell(say("tooQuick"), true);
  }
  const { entry, since } = shown, seconds = Math.round((performance.now() - since) / 100) / 10;
  if (!entry.judgment && seconds <= 600) times = [...times.slice(-49), seconds];
  store(grade, seconds);
  tell(say("last", { grade: gradeLabel(grade), document: entry.document }));
  trail.push(entry);
  panes.showProgress(list, pace());
  carryOn(list.entries.indexOf(entry));
}

function findWords() {
  kindOf = matcher(list.topic.query || list.topic.description, $("words").value);
  if (shown) reader.showText(shown.text, kindOf);
}

const neighbour = (step) => {
  const listed = list.entries.filter((entry) => entry === wanted || panes.isListed(entry));
  return listed[(wanted ? listed.indexOf(wanted) : listed.length) + step];
};

const anywhere = {
  guidelines: () => $("guidelines").showModal(),
  help: () => $("help").showModal(),
  larger: () => reader.changeSize(1),
  smaller: () => reader.changeSize(-1),
  async topics() {
    $("topics").showModal();
    panes.showTopics(await ownTopics(), pace(), openTopic);
  },
};
const inTopic = {
  match: reader.nextMatch,
  previous: () => visit(neighbour(-1)),
  following: () => visit(neighbour(1)),
  goOn: () => screen.dataset.view === "finished" && !$("go-on").hidden && openTopic(nextTopic),
  back() {
    const entry = trail.pop() ?? neighbour(-1);
    if (entry) show(entry);
  },
  later() {
    if (!shown || !("ready" in screen.dataset)) return;
    const { entry } = shown, from = list.entries.indexOf(entry);
    if (entry.judgment) return carryOn(from);
    if (list.open().length === 1) return tell(say("onlyOne"), true);
    list.postpone(entry);
    trail.push(entry);
    panes.showList(list, visit);
    carryOn(entry === list.entries[from] ? 0 : from);
  },
  note() {
    if (!shown) return;
    $("noting").hidden = false;
    $("note").focus();
  },
  list() {
    $("list").hidden = !$("list").hidden;
    if (!narrow.matches) storage.set("list-hidden", $("list").hidden);
    panes.markCurrent(wanted);
  },
  words() {
    const selected = reader.selectedWords().slice(0, 100);
    if (!selected) return $("words").focus();
    $("words").value = `${$("words").value} ${selected}`.trim();
    $("words").dispatchEvent(new Event("input"));
  },
  async rest() {
    const now = shown;
    await list.loadWhole(now.entry);
    if (shown === now) reader.showText((shown.text = list.texts.get(now.entry.document)), kindOf);
  },
};
const perform = (name) => (anywhere[name] ?? (list?.topic && inTopic[name]))?.();

// Keys and clicks

const KEYS = { arrowleft: "previous", arrowright: "following", backspace: "back", h: "words", "+": "larger", "=": "larger", "-": "smaller" };

/** A letter of another alphabet stands for the Latin one in its place, as does a sign on an unshifted digit's key. */
function keyOf({ key, code, shiftKey }) {
  if (/^Key/.test(code) && !/^[a-z]$/i.test(key)) return code.at(-1).toLowerCase();
  return /^Digit/.test(code) && !shiftKey ? code.at(-1) : key.toLowerCase();
}

function press(button) {
  if (button.dataset.grade) give(JSON.parse(button.dataset.grade));
  else perform(button.dataset.do);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = keyOf(event), dialog = screen.querySelector("dialog[open]");
  const button = [...screen.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (dialog) {
    if (button?.dataset.do === dialog.id && !event.repeat) dialog.close();
  } else if (typing()) {
    if (key === "escape" || key === "enter") $("reader").focus();
  } else if (button || KEYS[key]) {
    event.preventDefault();
    if (!button) perform(KEYS[key]);
    else if (!event.repeat) press(button);
  } else if (key === "enter" && (event.repeat || !event.target.closest?.("a, button"))) {
    event.preventDefault();
    if (!event.repeat) perform("goOn");
  }
}

for (const target of reader.keyboardTargets) target.addEventListener("keydown", onKey);
screen.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-grade], [data-do]");
  if (button) press(button);
});

$("words").addEventListener("input", () => {
  if (!list?.topic) return;
  storage.set(`words/${list.name}`, $("words").value || null);
  findWords();
});
$("note").addEventListener("input", () => shown && storage.set(draftName(shown.entry), $("note").value));
$("note").addEventListener("blur", () => {
  const judgment = shown?.entry.judgment;
  if (judgment && judgment.note !== $("note").value.trim()) store(judgment.grade);
});
$("filter").addEventListener("change", () => list?.entries.forEach(panes.showRow));

outbox.addEventListener("saved", ({ detail }) => panes.showRow(list?.entryOf(detail)));
outbox.addEventListener("outdated", ({ detail }) => list?.name === detail.topic && refresh());
outbox.addEventListener("emptied", () => list?.topic && !wanted && lookFurther());

$("list").hidden = narrow.matches || Boolean(storage.get("list-hidden"));
narrow.addEventListener("change", () => ($("list").hidden = narrow.matches));
start(new URLSearchParams(location.search).get("topic"));
