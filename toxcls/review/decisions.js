// The reviewer's decisions, as the rows of a glossary. toxcls/compare/glossary/decisions.py reads them back.

const THIS_TEXT = "";  // in place of a source word
const STORAGE_KEY = `toxcls review ${document.documentElement.dataset.fingerprint}`;

class Decisions {
  // A ruling is {source, target, decision, row, better}: `row` is where it was made.
  #rulings = new Map();
  #byWord = new Map();  // {here, pairs}, each by its source: every decision has every row look itself up again
  isDownloaded = true;

  constructor() {
    this.load();
  }

  load() {
    try {
      this.#rulings = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
    } catch {
      // The browser keeps nothing for this page; the question on leaving it is then the only guard.
    }
    this.#index();
  }

  get size() {
    return this.#rulings.size;
  }

  // The ruling that settles a question, in the order in which the next run will look.
  about(row, question) {
    const rulings = this.#applying(row, question);
    return rulings.find((each) => each.decision !== "invented") ?? rulings[0];
  }

  // `term` is a word of the source, or THIS_TEXT. Without a decision, the question is open again.
  decide(row, question, decision, term, better = "") {
    const applying = this.#applying(row, question);
    const isException = decision ? term === THIS_TEXT : applying[0]?.decision.endsWith("here");
    for (const ruling of applying) {
      if (!isException || ruling.row === row.number) this.#rulings.delete(keyOf(ruling));
    }
    const ruling = { source: term, target: question.word, decision, row: row.number };
    if (decision && term === THIS_TEXT) {
      this.#add({ ...ruling, source: wholeText(row.source), decision: `${decision} here` });
    } else if (decision) {
      // The word that the run took for its source must not go on excusing it.
      if (decision === "invented" && question.reason && question.partner) {
        this.#add({ ...ruling, source: textOf(question.partner) });
      }
      this.#add({ ...ruling, better: decision === "invented" ? better.trim() : "", isChosen: true });
    }
    this.#changed();
  }

  isAccepted(row) {
    return this.size > 0 && this.#rulings.has(keyOf(acceptance(row)));
  }

  accept(row, isAccepted) {
    if (isAccepted) this.#add(acceptance(row));
    else this.#rulings.delete(keyOf(acceptance(row)));
    this.#changed();
  }

  glossary() {
    const lines = [["source", "target", "decision"]];
    for (const { source, target, decision, better } of this.#rulings.values()) {
      lines.push([source, target, decision]);
      if (better) lines.push([source, better, "faithful"]);
    }
    return `\ufeff${lines.map((line) => `${line.map(cell).join("\t")}\n`).join("")}`;
  }

  #applying(row, question) {
    const known = this.#byWord.get(question.word.toLowerCase());
    if (!known) return [];
    row.wholeSource ??= wholeText(row.source);
    row.terms ??= row.words.map((word) => textOf(word).toLowerCase());
    const own = question.partner && known.pairs.get(textOf(question.partner).toLowerCase());
    const others = row.terms.map((term) => known.pairs.get(term))
      .filter((each) => each && each !== own && (each.decision === "faithful" || !question.reason || own));
    const pairs = [own, ...others].filter(Boolean).sort((a, b) => Boolean(b.isChosen) - Boolean(a.isChosen));
    return [known.here.get(row.wholeSource), ...pairs].filter(Boolean);
  }

  #index() {
    this.#byWord.clear();
    for (const ruling of this.#rulings.values()) {
      if (ruling.decision === "accepted") continue;
      const word = ruling.target.toLowerCase();
      if (!this.#byWord.has(word)) this.#byWord.set(word, { here: new Map(), pairs: new Map() });
      if (ruling.decision.endsWith("here")) this.#byWord.get(word).here.set(ruling.source, ruling);
      else this.#byWord.get(word).pairs.set(ruling.source.toLowerCase(), ruling);
    }
  }

  #add(ruling) {
    this.#rulings.set(keyOf(ruling), ruling);
  }

  #changed() {
    this.#index();
    this.isDownloaded = !this.size;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify([...this.#rulings]));
    } catch {
      // As in load.
    }
  }
}

function acceptance(row) {
  return { source: wholeText(row.source), target: wholeText(row[row.approvable]), decision: "accepted" };
}

function keyOf({ source, target, decision }) {
  if (decision === "accepted") return `accepted\t${source}\t${target}`;
  return `${decision.endsWith("here") ? `here\t${source}` : `pair\t${source.toLowerCase()}`}\t${target.toLowerCase()}`;
}

// One line, which a spreadsheet shows as text.
function cell(text) {
  const line = text.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]/g, " ").replace(/^ +| +$/g, "").replace(/^(?=\s*[=+\-@])/, "'");
  return line.includes('"') ? `"${line.replaceAll('"', '""')}"` : line;
}

const decisions = new Decisions();

function hasSource(row) {
  return wholeText(row.source).trim() !== "";
}

function isAsked(question) {
  return !question.isDecided && (question.isDoubtful || !question.reason);
}

function asksAnything(row) {
  const needsAPerson = row.group === "toxic" || row.group === "doubtful";
  return needsAPerson && hasSource(row) && Boolean(row.approvable || row.questions?.some(isAsked));
}

function isOpen(row, question) {
  return row.isAsked && isAsked(question) && !decisions.about(row, question);
}

// A cure is moot once its cause is found faithful, or is given a better word.
function awaitsAcceptance(row) {
  if (!row.isAsked || !row.approvable || decisions.isAccepted(row)) return false;
  const causes = (row.questions ?? []).filter((each) => !each.reason);
  const isMoot = (ruling) => ruling?.better || ruling?.decision.startsWith("faithful");
  return !causes.length || !causes.every((each) => isMoot(decisions.about(row, each)));
}

function isUndecided(row) {
  return awaitsAcceptance(row) || Boolean(row.questions?.some((each) => isOpen(row, each)));
}
