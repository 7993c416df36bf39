// What every part of the judging screen needs of its page.

export const $ = (id) => document.getElementById(id);
export const screen = $("judging");
const language = document.documentElement.lang;

const phrases = Object.fromEntries([...$("phrases").children].map((one) => [one.dataset.name, one.textContent]));
export const say = (name, values = {}) =>
  phrases[name].replace(/\{(\w+)\}/g, (_, key) => values[key].toLocaleString(language));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Give the element these words, or hide it if there are none. */
export function fill(id, words) {
  $(id).textContent = words || "";
  $(id).hidden = !words;
}

export function duration(seconds) {
  const [unit, amount] = seconds < 5400 ? ["minute", Math.ceil(seconds / 60)] : ["hour", Math.round(seconds / 1800) / 2];
  return amount.toLocaleString(language, { style: "unit", unit });
}

/** The track's scale, by grade. Null is "cannot be judged". */
export const grades = new Map(
  [...$("grades").children].map((button) => {
    const { grade, label, relevant } = button.dataset;
    return [JSON.parse(grade), { button, label, relevant: relevant !== undefined }];
  }),
);
export const gradeLabel = (grade) => grades.get(grade)?.label ?? String(grade);

/** This user's corner of the browser's storage for this track. A browser may refuse it, or run out of room. */
export const storage = {
  prefix: `runpool/${screen.dataset.user}/${screen.dataset.track}/`,
  get(name) {
    try { return JSON.parse(localStorage.getItem(this.prefix + name)); } catch { return null; }
  },
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(this.prefix + name);
      else localStorage.setItem(this.prefix + name, JSON.stringify(value));
      return true;
    } catch { return false; }
  },
  under(folder) {
    try {
      const names = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix + folder));
      return names.map((name) => this.get(name.slice(this.prefix.length))).filter(Boolean);
    } catch { return []; }
  },
};
