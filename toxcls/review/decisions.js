// The reviewer's decisions, as the rows of a glossary. toxcls/compare/glossary/decisions.py reads them back.
//
// A point is what can be decided: a question about a marked word or sentence, or a row's choice among whole texts.
// Each has a ruling of its own, which no other point can change, or follows one that was made for a pair of words.
// A ruling is a glossary's row for one text, {source, target, decision}, with the time `at` which it was made.
// One for a pair adds {term, better, forms, place}; one on a choice adds the texts that were `rejected` with it.

const STORAGE_PREFIX = "toxcls review ";
const STORAGE_KEY = STORAGE_PREFIX + document.documentElement.dataset.fingerprint;
const DOWNLOAD_KEY = `toxcls downloaded ${document.documentElement.dataset.fingerprint}`;

// Texts that a glossary cannot tell apart have one key.
const asInACell = (text) => text.replaceAll('"', "").replace(/[\s\x00-\x1f\x7f-\x9f]+/g, " ").replace(/^[ ']+| $/g, "");
const folded = (word) => asInACell(word).normalize("NFKC").toUpperCase().toLowerCase();
const keyOf = (source, word) => `${asInACell(source)}\t${folded(word)}`;

// A phrase is a list of words, and a word the list of its forms.
const standsAt = (text, phrase, at) => phrase.every((word, more) => text[at + more]?.some((form) => word.includes(form)));
const isSame = (one, other) => one.length === other.length && standsAt(one, other, 0);
const has = (text, phrase) => text.some((_, at) => standsAt(text, phrase, at));

const said = (point) => point.ruling?.decision.split(" ")[0];

const points = run.rows.flatMap((row, number) => {
  const source = wholeText(row.source), { questions = [], choice } = row;
  for (const question of questions) question.key = keyOf(source, question.word);
  if (choice) choice.key = ["texts", source, ...textsOf(row)].map(asInACell).join("\t");
  Object.assign(row, { number, questions, points: choice ? [...questions, choice] : questions });
  return row.points.map((point) => Object.assign(point, { row }));
});

function textsOf(row) {
  return Object.keys(row.choice.texts).map((name) => wholeText(row[name]));
}

class Decisions {
  #rulings = new Map();  // by their points' keys, oldest first
  #earlier = [];  // {point, ruling}, from other pages
  #downloaded = "";
  glossary = "";
  isRemembered = true;
  lastChange = {};  // {point, others}

  constructor() {
    this.load();
  }

  load() {
    try {
      this.#rulings = new Map(stored(STORAGE_KEY));
      this.#downloaded = localStorage.getItem(DOWNLOAD_KEY) ?? "";
      const pages = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX) && key !== STORAGE_KEY);
      this.#earlier = carriedOver(pages.flatMap(stored).map(([, ruling]) => ruling));
    } catch {
      this.isRemembered = false;  // the question on leaving the page is then the only guard
    }
    this.lastChange = {};
    this.#settle();
  }

  get isEmpty() {
    return !this.glossary;
  }

  get isDownloaded() {
    return this.glossary === this.#downloaded;
  }

  get earlier() {
    return this.#earlier.filter(({ point }) => !point.isDecided && !this.own(point));
  }

  own(point) {
    return this.#rulings.get(point.key);
  }

  // Without a ruling, the point's own is taken back.
  decide(point, ruling) {
    const before = points.map(said);
    this.#set(point, ruling);
    this.#changed();
    this.lastChange = { point, others: points.filter((each, at) => each !== point && said(each) !== before[at]) };
  }

  useEarlier() {
    for (const { point, ruling } of this.earlier) this.#set(point, ruling);
    this.#changed();
  }

  noteDownload() {
    this.#downloaded = this.glossary;
    this.#remember(DOWNLOAD_KEY, this.glossary);
  }

  #set(point, ruling) {
    this.#rulings.delete(point.key);
    if (ruling) this.#rulings.set(point.key, { ...ruling, at: Date.now() });
  }

  #changed() {
    this.#settle();
    this.#remember(STORAGE_KEY, JSON.stringify([...this.#rulings]));
  }

  #remember(key, text) {
    try {
      localStorage.setItem(key, text);
    } catch {
      this.isRemembered = false;
    }
  }

  // Gives each point the ruling that the next run will apply to it, and writes the glossary that says so.
  #settle() {
    const rulings = [...this.#rulings.values()], byWord = new Map();
    const pairs = rulings.filter((each) => each.term)
      .filter((each, at, all) => !all.slice(at + 1).some((later) => contradicts(later, each)));
    const followed = (question) => {
      const { word, forms, row, reason, basis } = question;
      if (!byWord.has(word)) byWord.set(word, pairs.filter((each) => isSame(each.forms.word, forms)));
      const meeting = byWord.get(word).filter((each) => has(row.forms, each.forms.term));
      // That one term does not account for a word leaves it open that another does.
      const isAgainst = ({ forms: { term } }) => !reason || has(basis, term) || has(term, basis);
      return meeting.find((each) => each.decision === "faithful here") ?? meeting.find(isAgainst);
    };
    for (const point of points) point.ruling = this.own(point) ?? (canFollow(point) ? followed(point) : undefined);

    const lines = [
      ...pairs.map(({ term, target, decision }) => [term, target, decision.split(" ")[0]]),
      ...rulings.flatMap(({ source, target, decision, term, better, rejected = [] }) => [
        [term, better, "faithful"], ...rejected.map((text) => [source, text, "rejected"]), [source, target, decision],
      ]),
    ].map((line) => line.map(cell)).filter((line) => line.every((each) => each.trim()));
    const text = [...new Set(lines.map((line) => `${line.join("\t")}\n`))].join("");
    this.glossary = text && `\ufeffsource\ttarget\tdecision\n${text}`;
  }
}

function stored(key) {
  try {
    return [...new Map(JSON.parse(localStorage.getItem(key)))];
  } catch {
    return [];
  }
}

function canFollow(point) {
  return Boolean(point.word) && !point.isDecidedHere;
}

function contradicts(one, other) {
  return one.decision !== other.decision
    && isSame(one.forms.word, other.forms.word) && isSame(one.forms.term, other.forms.term);
}

// `term` is one of the row's, or nothing for this text only.
function onWord({ row, word, forms }, decision, term, better = "") {
  const ruling = { source: wholeText(row.source), target: word, decision: `${decision} here` };
  if (!term) return ruling;
  const pair = { term: textOf(term.piece), forms: { word: forms, term: term.forms }, place: row.place };
  return { ...ruling, ...pair, better: decision === "invented" ? better.trim() : "" };
}

// `accepted` is one of the row's texts, or nothing to reject them all.
function onTexts({ row }, accepted) {
  const texts = textsOf(row), target = accepted ?? texts.at(-1), rejected = texts.slice(0, texts.indexOf(target));
  return { source: wholeText(row.source), target, decision: accepted ? "accepted" : "rejected", rejected };
}

function termNamed(row, name = "") {
  return row.terms.find((term) => folded(textOf(term.piece)) === folded(name));
}

// What other pages' rulings say of this page's points; of two, the later holds. A run with other settings, or of
// another release, has another fingerprint, and must not cost a reviewer the work that was not downloaded.
function carriedOver(rulings) {
  const byTarget = new Map(), found = new Map();
  for (const point of rulings.length ? points : []) {
    for (const target of (point.word ? [point.word] : textsOf(point.row)).map(folded)) {
      if (!byTarget.has(target)) byTarget.set(target, []);
      byTarget.get(target).push(point);
    }
  }
  for (const each of rulings.sort((one, other) => (one.at ?? 0) - (other.at ?? 0))) {
    const alike = byTarget.get(folded(each.target)) ?? [], decision = each.decision.split(" ")[0];
    const isOnTexts = decision === "accepted" || decision === "rejected";
    const ofItsKind = alike.filter((point) => isOnTexts === !point.word);
    const point = each.isChosen
      ? placeOfPair(each, ofItsKind)
      : ofItsKind.find(({ row }) => asInACell(wholeText(row.source)) === asInACell(each.source));
    if (!point) continue;
    const { row } = point, name = Object.keys(point.texts ?? {}).find((name) => wholeText(row[name]) === each.target);
    if (!isOnTexts) {
      const term = termNamed(row, each.isChosen ? each.source : each.term);
      found.set(point, onWord(point, decision, term, each.better));
    } else if (decision === "rejected" || point.texts[name]) {
      found.set(point, onTexts(point, decision === "accepted" ? each.target : undefined));
    }
  }
  return [...found].map(([point, ruling]) => ({ point, ruling }));
}

// Release 87f052e kept a pair as {source: its term, row: a number, isChosen}, with no text. Its term could be "the".
function placeOfPair({ source, row: number }, questions) {
  const original = questions.find(({ row }) => row.number === number && has(row.forms, [[folded(source)]]));
  return original ?? questions.find(({ row }) => termNamed(row, source));
}

// One line, which a spreadsheet shows as text.
function cell(text = "") {
  const line = text.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]/g, " ").replace(/^ +| +$/g, "").replace(/^(?=\s*[=+\-@])/, "'");
  return line.includes('"') ? `"${line.replaceAll('"', '""')}"` : line;
}

const decisions = new Decisions();

// The choice among texts is moot once the cause of a cure is found faithful or given a better word, or once the only
// text is found to have an invention.
function isMoot({ row }) {
  if (!row.translation && !row.suggestion && row.questions.some((each) => said(each) === "invented")) return true;
  const causes = row.choice.settlesRow ? row.questions.filter((each) => !each.reason) : [];
  return causes.length > 0 && causes.every((each) => each.ruling?.better || said(each) === "faithful");
}

function isWaiting(point) {
  const { review, choice } = point.row;
  if (!review || point.ruling) return false;
  if (point === choice) return !isMoot(choice);
  return point.isAsked && !(choice?.settlesRow && said(choice) === "accepted");
}

// An invention of which the run was sure. It waits for nobody, but may be overruled.
function isUnchecked(point) {
  return point.isAsked && !point.row.review && !point.ruling;
}

function isOpen(row) {
  return row.points.some(isWaiting);
}
