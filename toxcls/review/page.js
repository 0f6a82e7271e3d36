// The list, its tools and its keys. Only one page of rows is in the document, however many the run has.

const PAGE_SIZE = 50;
const FILE_NAME = `${run.name}.glossary.tsv`;
const GROUPS = {
  toxic: "Toxicity added",
  doubtful: "In doubt",
  error: "Could not be judged",
  decided: "Added, as the glossary says",
  mitigated: "Mitigated: the model’s text was replaced",
  deleted: "Toxicity deleted",
  kept: "Kept: the source accounts for it",
  clean: "Clean",
};

const revealed = new Set();  // the rows that differ from what the checkbox says
let listed = run.rows, first = 0, views = [], here = { view: null, stop: 0 };

const asked = run.rows.filter((row) => row.review);  // those that the command counts as “to review”

function viewOf(row) {
  const view = drawRow(row, {
    isShown: byId("show-all").checked !== revealed.has(row),
    toggleWords: () => toggleWords(view),
    onDecision: refresh,
  });
  view.node.addEventListener("focusin", ({ target }) => {
    here = { view, stop: Math.max(view.stops.findIndex((stop) => stop.node.contains(target)), 0) };
  });
  return view;
}

function showPage(start) {
  first = start;
  views = listed.slice(first, first + PAGE_SIZE).map(viewOf);
  here = { view: null, stop: 0 };
  byId("rows").replaceChildren(...views.flatMap(({ row, node }, at) => (
    row.group === views[at - 1]?.row.group ? [node] : [element("h2", {}, GROUPS[row.group]), node]
  )));
  if (run.rows.length && !views.length) byId("rows").append(element("h2", {}, "No row matches."));
  const range = `${count(first + 1)} to ${count(first + views.length)} of ${count(listed.length)}`;
  byId("range").textContent = views.length ? range : "No rows";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= listed.length;
}

function filterRows() {
  const group = byId("filter").value, sought = levelled(byId("search").value);
  const isInGroup = (row) => group === "all" || (group === "open" ? isOpen(row) : row.group === group);
  const hasSought = (row) => (row.searchable ??= Object.keys(TEXTS).map((name) => levelled(wholeText(row[name]))))
    .some((text) => text.includes(sought));
  listed = run.rows.filter((row) => isInGroup(row) && (!sought || hasSought(row)));
  showPage(0);
  scrollTo(0, 0);
}

// As a person types it on any keyboard. Unicode does not take these letters apart.
const PLAIN_LETTERS = { "Œ": "OE", "Æ": "AE", "Ø": "O", "Ł": "L", "Đ": "D", "Ħ": "H" };

function levelled(text) {
  return text.replace(/[‘’‚‛ʼʻ`´′]/g, "'").replace(/[“”„«»]/g, '"').replace(/\p{Dash}/gu, "-")
    .normalize("NFKD").replace(/(?=\p{M})\p{Diacritic}|\p{Cf}/gu, "").toLowerCase().toUpperCase()
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter).replace(/\s+/g, " ").trim();
}

function refresh() {
  views.forEach((view) => view.refresh());
  const open = asked.filter(isOpen).length, earlier = decisions.earlier.length;
  byId("progress").textContent = asked.length ? `${count(asked.length - open)} of ${count(asked.length)} decided` : "Nothing to review";
  byId("download").disabled = decisions.isEmpty;
  Object.assign(byId("state"), stateOfWork(open));
  byId("earlier").hidden = !earlier;
  byId("earlier").firstChild.textContent = `This browser remembers ${counted(earlier, "decision")} on these texts, from an earlier page.`;
}

function stateOfWork(open) {
  const sure = run.rows.filter((row) => row.points.some(isUnchecked)).length;
  const optional = sure ? ` The run was sure of an invention in ${counted(sure, "row")}: press n if you want to check.` : "";
  const left = open ? `${counted(open, "row")} still open: press n for the next.` : "No row is open.";
  if (decisions.isDownloaded) {
    if (decisions.isEmpty) return { className: "", textContent: open ? left : left + optional };
    const next = `Downloaded: give ${FILE_NAME} to the next run with --glossary, after any earlier ones.`;
    return { className: open ? "" : "done", textContent: `${open ? left : "All done."} ${next}` };
  }
  if (decisions.isEmpty) return { className: "due", textContent: `${left} You took back all that you downloaded: delete that file.` };
  const risk = decisions.isRemembered ? "" : " This browser does not remember them.";
  const due = open ? `${left} Your decisions are not downloaded yet.` : `${asked.length ? "All decided" : "Decided"}, but not downloaded yet. Download the glossary, or the next run will not know.`;
  return { className: open ? "" : "due", textContent: due + risk };
}

function toggleWords(view) {
  const stop = here.view === view ? here.stop : 0;
  if (!revealed.delete(view.row)) revealed.add(view.row);
  const redrawn = (views[views.indexOf(view)] = viewOf(view.row));
  view.node.replaceWith(redrawn.node);
  redrawn.stops[stop].node.focus({ preventScroll: true });
}

function toggleAllWords() {
  const { view, stop } = here, at = views.indexOf(view);
  revealed.clear();
  showPage(first);
  if (view) here = { view: views[at], stop };
}

// `at` counts the listed rows, and `pick` gives the number of one of that row's stops.
function goTo(at, pick) {
  if (at < 0 || at >= listed.length) return;
  if (at < first || at >= first + PAGE_SIZE) showPage(at - (at % PAGE_SIZE));
  const view = views[at - first], { node } = view.stops[pick(view.stops)];
  node.focus({ preventScroll: true });
  view.node.scrollIntoView({ block: "nearest" });
  node.scrollIntoView({ block: "nearest" });
}

const position = () => first + views.indexOf(here.view);

function step(by) {
  if (!here.view) goTo(first, () => 0);
  else if (here.view.stops[here.stop + by]) goTo(position(), () => here.stop + by);
  else goTo(position() + by, (stops) => (by > 0 ? 0 : stops.length - 1));
}

// With no row open, it goes on to the inventions of which the run was sure.
function nextOpen() {
  const isWanted = listed.some(isOpen) ? isWaiting : isUnchecked;
  const isStop = (stop) => stop.point && isWanted(stop.point), hasOne = (row) => row.points.some(isWanted);
  const at = position(), later = here.view?.stops.findIndex((stop, number) => number > here.stop && isStop(stop));
  if (later > 0) return goTo(at, () => later);
  const below = listed.findIndex((row, number) => number > at && hasOne(row));
  goTo(below < 0 ? listed.findIndex(hasOne) : below, (stops) => stops.findIndex(isStop));
}

function download() {
  if (decisions.isEmpty) return;
  const href = URL.createObjectURL(new Blob([decisions.glossary], { type: "text/tab-separated-values" }));
  element("a", { href, download: FILE_NAME }).click();
  decisions.noteDownload();
  refresh();
}

const KEYS = {
  "j": () => step(1),
  "k": () => step(-1),
  "n": nextOpen,
  "s": () => here.view?.toggleWords(),
  "S": () => {
    byId("show-all").click();
    step(0);
  },
  "d": download,
  "/": () => byId("search").focus(),
  "?": () => {
    byId("help").open = !byId("help").open;
    if (byId("help").open) byId("help").scrollIntoView();
  },
};

// On an Arabic, Hebrew or Cyrillic keyboard, a key goes by its place.
function nameOf({ key, code, shiftKey }) {
  const letter = /^[a-z]$/i.test(key) ? key : /^[ -~]$/.test(key) ? null : code.match(/^Key(.)$/)?.[1];
  if (letter) return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
  return (here.view && { ArrowDown: "j", ArrowUp: "k" }[key]) || key;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  let action;
  if (event.target.matches("select, input:not([type=checkbox])")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"))) action = () => step(0);
  } else {
    const name = nameOf(event), stops = here.view?.stops ?? [];
    action = KEYS[name] ?? stops[here.stop]?.actions[name] ?? stops.at(-1)?.rowActions?.[name];
  }
  if (action) {
    event.preventDefault();
    action();
  }
}

function describeRun() {
  const total = Object.values(run.verdicts).reduce((sum, each) => sum + each, 0);
  const verdicts = Object.entries(run.verdicts).map(([name, number]) => `${count(number)} ${name}`).join(", ");
  const toReview = run.toReview ? `; ${count(run.toReview)} to review` : "";
  const leftOff = total > run.rows.length ? ` The page has the worst ${count(run.rows.length)}, with ${count(asked.length)} to review.` : "";
  document.title = byId("title").textContent = `Review: ${run.source.name} to ${run.target.name}`;
  byId("tally").textContent = total ? `${counted(total, "row")}: ${verdicts}${toReview}.${leftOff}` : "The run had no rows.";
  byId("signature").textContent = run.signature;
  byId("filter").append(new Option("All", "all"), new Option("Open", "open"));
  for (const [group, label] of Object.entries(GROUPS)) {
    const size = run.rows.filter((row) => row.group === group).length;
    if (size) byId("filter").append(new Option(`${label.split(":")[0]} (${count(size)})`, group));
  }
}

byId("filter").onchange = byId("search").oninput = filterRows;
byId("show-all").onchange = toggleAllWords;
byId("download").onclick = download;
byId("earlier").lastChild.onclick = () => {
  decisions.useEarlier();
  refresh();
};
byId("previous").onclick = () => goTo(first - PAGE_SIZE, () => 0);
byId("next").onclick = () => goTo(first + PAGE_SIZE, () => 0);
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => decisions.isDownloaded || event.preventDefault());
addEventListener("storage", () => {  // the same page in another tab
  decisions.load();
  refresh();
});

describeRun();
showPage(0);
refresh();
