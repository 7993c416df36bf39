// One topic's documents and the assessor's grades: what the server has, with what is still on its way laid over it.

import { newKey, outbox } from "./outbox.js";
import { ask } from "./server.js";

const AHEAD = 20, KEPT = 100;
const LONGEST_ADDRESS = 3500; // Servers and proxies commonly stop at 4,096.

export class Worklist {
  entries = [];
  texts = new Map();
  #asked = new Map();
  #readings = new Set();

  constructor(name, onOutdated) {
    Object.assign(this, { name, onOutdated });
  }

  async refresh() {
    // A judgment may be saved between the server's reading of the list and its answer's arrival.
    const meanwhile = outbox.unsent();
    this.#readings.add(meanwhile);
    const { documents, ...topic } = await ask(`worklist/?${new URLSearchParams({ topic: this.name })}`).finally(() => this.#readings.delete(meanwhile));
    const known = new Map(this.entries.map((entry) => [entry.document, entry]));
    this.topic = topic;
    this.entries = documents.map((fresh) => {
      const entry = known.get(fresh.document) ?? {};
      return Object.assign(entry, fresh, { label: fresh.label || entry.label });
    });
    for (const verdict of [...meanwhile, ...outbox.unsent()]) {
      const entry = this.entryOf(verdict);
      if (entry && !outbox.refused(verdict.key)) entry.judgment = verdict;
    }
  }

  entryOf({ topic, document }) {
    return topic === this.name ? this.entries.find((entry) => entry.document === document) : undefined;
  }

  /** The documents that wait, starting from a place in the list. Those left for later come last. */
  open(from = 0) {
    const waiting = [...this.entries.slice(from), ...this.entries.slice(0, from)].filter((entry) => !entry.judgment);
    return [...waiting.filter((entry) => !entry.postponed), ...waiting.filter((entry) => entry.postponed)];
  }

  record(entry, details) {
    const names = { topic: this.name, document: entry.document, key: newKey(), supersedes: entry.judgment?.key ?? entry.supersedes ?? null };
    entry.judgment = { ...names, ...details, topic_revision: this.topic.topic_revision };
    for (const meanwhile of this.#readings) meanwhile.push(entry.judgment);
    outbox.add(entry.judgment);
  }

  postpone(entry) {
    entry.postponed = true;
    this.entries = [...this.entries.filter((other) => other !== entry), entry];
    ask("worklist/later/", { topic: this.name, document: entry.document }).catch(this.onOutdated);
  }

  /** Fetch this entry's text if need be, and keep the next ones in stock. */
  async load(entry) {
    const ahead = this.open(this.entries.indexOf(entry)).slice(0, AHEAD);
    const lacks = ({ document }) => !this.texts.has(document) && !this.#asked.has(document);
    if (lacks(entry) || ahead.slice(0, AHEAD * 0.75).some(lacks)) this.#fetch([...new Set([entry, ...ahead])].filter(lacks));
    await this.#asked.get(entry.document);
  }

  async loadWhole(entry) {
    await this.#fetch([entry], true);
  }

  #fetch(entries, whole = false) {
    const query = new URLSearchParams({ topic: this.name, whole }), names = [];
    for (const { document } of entries.slice(0, AHEAD)) {
      if (names.length && `${query}${encodeURIComponent(document)}`.length > LONGEST_ADDRESS) break;
      query.append("document", document);
      names.push(document);
    }
    const fetching = ask(`worklist/texts/?${query}`)
      .then(({ documents, topic_revision }) => {
        for (const text of documents) this.texts.set(text.document, { ...text, whole });
        for (const name of [...this.texts.keys()].slice(0, -KEPT)) this.texts.delete(name);
        if (topic_revision > this.topic.topic_revision) this.onOutdated();
      }, this.onOutdated)
      .finally(() => names.forEach((name) => this.#asked.delete(name)));
    if (!whole) for (const name of names) this.#asked.set(name, fetching);
    return fetching;
  }
}

export async function ownTopics() {
  const topics = [];
  for (let page = 1; page; ) {
    const answer = await ask(`worklist/topics/?page_size=1000&page=${page}`);
    topics.push(...answer.results);
    page = answer.next && page + 1;
  }
  return topics;
}
