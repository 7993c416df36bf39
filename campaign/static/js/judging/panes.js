// What surrounds the document: the topic, the progress, the list of documents and the list of topics.

import { outbox } from "./outbox.js";
import { $, duration, element, gradeLabel, grades, say } from "./page.js";

const rows = new WeakMap();
// Files wrap their lines at some width of their own. Paragraphs and list items keep their breaks.
const unwrapped = (text) => text.replace(/(?<=\S) *\n(?!\s*(\n|[-*•]\s|\d+[.)]\s)) */g, " ");

export function showTopic({ topic, query, description, narrative, extra }) {
  $("topic-name").textContent = say("topic", { topic });
  $("query").textContent = query;
  const fields = [[say("description"), description], [say("narrative"), narrative], ...Object.entries(extra)];
  $("wording").replaceChildren(
    ...fields.filter(([, text]) => text).flatMap(([name, text]) => [element("dt", {}, name), element("dd", { dir: "auto" }, unwrapped(String(text)))]),
  );
}

export function showProgress(list, pace) {
  const total = list.entries.length + list.topic.to_come, judged = list.entries.length - list.open().length;
  Object.assign($("progress"), { max: total || 1, value: judged });
  $("count").textContent = say("count", { judged, total });
  $("time-left").textContent = judged < total ? say("timeLeft", { time: duration((total - judged) * pace) }) : "";
}

export function showTally(list) {
  const count = (grade) => list.entries.filter((entry) => entry.judgment?.grade === grade).length;
  $("tally").replaceChildren(...[...grades].flatMap(([grade, { label }]) => [element("dt", {}, label), element("dd", {}, count(grade))]));
}

export function showRow(entry) {
  const button = rows.get(entry);
  if (!button) return;
  const { judgment } = entry, [chip, label, signs] = button.children, wanted = $("filter").value;
  const later = entry.postponed && !judgment;
  button.dataset.state = !judgment ? "open" : grades.get(judgment.grade)?.relevant ? "relevant" : "judged";
  button.toggleAttribute("data-unsent", outbox.holds(judgment?.key));
  button.title = [entry.document, judgment && gradeLabel(judgment.grade), later && say("postponed"), judgment?.note && say("noted")].filter(Boolean).join(" · ");
  chip.textContent = judgment ? judgment.grade ?? "×" : "";
  label.textContent = entry.label || entry.document;
  signs.textContent = later ? "↓" : judgment?.note ? "✎" : "";
  button.parentNode.hidden = Boolean(wanted) && wanted !== (judgment ? String(judgment.grade) : "open");
}

export function showList(list, choose) {
  const span = (className) => element("span", { className });
  for (const entry of list.entries.filter((one) => !rows.has(one))) {
    rows.set(entry, element("button", { tabIndex: -1, onclick: () => choose(entry) }, span("chip"), span("label"), span("signs")));
    element("li", {}, rows.get(entry));
  }
  $("rows").replaceChildren(...list.entries.map((entry) => rows.get(entry).parentNode));
  list.entries.forEach(showRow);
}

export const isListed = (entry) => !rows.get(entry)?.parentNode.hidden;

export function markCurrent(entry) {
  $("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const button = entry && rows.get(entry);
  button?.setAttribute("aria-current", "true");
  button?.scrollIntoView({ block: "nearest" });
}

export function showTopics(topics, pace, choose) {
  const count = topics.reduce((sum, topic) => sum + topic.left, 0);
  $("in-all").textContent = count ? say("inAll", { count, time: duration(count * pace) }) : "";
  const number = (value) => element("td", { className: "number" }, value);
  $("topic-rows").replaceChildren(...topics.map(({ topic, title, judged, left, assigned }) => element(
    "tr", {},
    element("td", {}, element("button", { className: "as-link", onclick: () => choose(topic) }, `${topic} · ${title}`), " ",
      assigned ? "" : element("span", { className: "tag quiet" }, say("free"))),
    number(judged), number(left || "✓"),
  )));
}
