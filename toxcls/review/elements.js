// The run's data, and the one way in which its texts enter the page: as text nodes.

const run = JSON.parse(document.getElementById("data").textContent);
const HIDDEN = 1, MARKED = 2;
const COVER = "••••";

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// A piece is a string, or a string with its flags.
const textOf = (piece) => (typeof piece === "string" ? piece : piece[0]);
const hasFlag = (piece, flag) => typeof piece !== "string" && Boolean(piece[1] & flag);
const wholeText = (pieces) => (pieces ?? []).map(textOf).join("");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}

// A hidden word is left out of the document, so that no screen reader speaks it and no selection copies it.
function shownPieces(pieces, isShown, markClass = "") {
  const all = document.createDocumentFragment();
  for (const piece of pieces) {
    const shown = hasFlag(piece, HIDDEN) && !isShown
      ? element("span", { className: "cover", role: "img", ariaLabel: "hidden word", title: "Click to show" }, COVER)
      : textOf(piece);
    all.append(hasFlag(piece, MARKED) ? element("mark", { className: markClass }, shown) : shown);
  }
  return all;
}

function inLanguage(tag, language, ...children) {
  return element(tag, { lang: language.tag, dir: language.direction }, ...children);
}
