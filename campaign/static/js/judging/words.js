// Finding a query's words in a document, in any of their English or Russian forms.
// Two words match if taking an ending off each can leave the same stem. That errs towards highlighting.

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const COMPOUND = new RegExp(`${WORD.source}(?:-${WORD.source})*`, "gu");
const SHORTEST_STEM = 3, MOST_MARKS = 5000;
const list = (words) => words.trim().split(/\s+/);

const COMMON = new Set(list(`
  a about an and are as at be by can could did do does for from had has have how i if in into is it its me my not of on
  or s should that the their there these this to vs was were what when where which who whom why will with would you your
  а без бы был была были было быть в во где да для до его ее если же за зачем и из или их к как какая какие каким каких
  какого какое какой каком какую когда ко кто ли между на над не но о об он она они от по под почему при про с сколько
  со так то у чем что это`));
const ENGLISH = list("s es ed ing ly er ers ion ions ation ations ment ments al");
const RUSSIAN = list(`
  а я о е ы и у ю ь й ам ям ах ях ом ем ой ей ою ею ов ев ами ями ью ья ье ьи ьев ьям ьях ьми ия ие ии ию ий ием ией иям иях иями
  ый ая яя ое ее ые ого его ому ему ым им ую юю ых их ыми ими
  ть ать ять еть ить ет ешь ете ут ют ит ишь ите ат ят ает ают аем яет яют ал ала ало али ял яла яло яли ел ела ело ели ил ила ило или`);

const plain = (word) => word.normalize("NFC").toLowerCase().replaceAll("ё", "е").replaceAll("\u0301", "");

/** Wi-Fi gives wi, fi and wifi. */
const wordsOf = (text) => (plain(text).match(COMPOUND) ?? []).flatMap((word) => [...word.split("-"), word.replaceAll("-", "")]);

function* candidates(text, kindOf) {
  for (const { 0: word, index } of text.matchAll(COMPOUND)) {
    const whole = kindOf(word.replaceAll("-", ""));
    if (whole) yield [word, index, whole];
    else if (word.includes("-")) for (const part of word.matchAll(WORD)) yield [part[0], index + part.index, kindOf(part[0])];
  }
}

function stemsOf(word) {
  const russian = /[а-я]/.test(word);
  const wholes = russian ? [word, word.replace(/(?<=...)с[яь]$/, "")] : [word];
  const stems = [...wholes];
  for (const whole of wholes) {
    for (const ending of russian ? RUSSIAN : ENGLISH) {
      if (!whole.endsWith(ending) || whole.length - ending.length < SHORTEST_STEM) continue;
      const stem = whole.slice(0, -ending.length);
      stems.push(stem);
      // baking: bake; running: run; cities: city
      if (!russian && /^[aei]/.test(ending)) stems.push(`${stem}e`, stem.replace(/(?<=..)(.)\1$/, "$1"), stem.replace(/i$/, "y"));
    }
  }
  // What comes and goes: рынок, рынка; отец, отца; россиянин, россиян.
  if (russian) stems.push(word.replace(/(?<=..)[ое]([кц])$/, "$1"), ...stems.map((stem) => stem.replace(/(?<=..[ая]н)ин$/, "")));
  return stems;
}

/** A function that says of a word whether it is the assessor's "own", the "query"'s, or neither. */
export function matcher(query, ownWords) {
  const ofQuery = new Set(wordsOf(query).filter((word) => !COMMON.has(word)).flatMap(stemsOf));
  const beginnings = plain(ownWords).match(new RegExp(`${WORD.source}(?=\\*)`, "gu")) ?? [];
  const own = new Set(wordsOf(ownWords).flatMap(stemsOf));
  const known = new Map();
  return (found) => {
    if (!known.has(found)) {
      const word = plain(found), stems = COMMON.has(word) ? [word] : stemsOf(word);
      const isOwn = stems.some((stem) => own.has(stem)) || beginnings.some((beginning) => word.startsWith(beginning));
      known.set(found, isOwn ? "own" : !COMMON.has(word) && stems.some((stem) => ofQuery.has(stem)) ? "query" : "");
    }
    return known.get(found);
  };
}

/** Wrap the matching words under `root` in marks, and return those. */
export function highlight(root, kindOf) {
  const page = root.ownerDocument, walker = page.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [], marks = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts) {
    const pieces = page.createDocumentFragment();
    let done = 0;
    for (const [word, index, className] of candidates(text.data, kindOf)) {
      if (marks.length >= MOST_MARKS) break;
      if (!className) continue;
      marks.push(Object.assign(page.createElement("mark"), { className, textContent: word }));
      pieces.append(text.data.slice(done, index), marks.at(-1));
      done = index + word.length;
    }
    if (done) text.replaceWith(pieces, text.data.slice(done));
  }
  return marks;
}
