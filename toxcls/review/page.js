// The list, its tools and its keys. Only one page of rows is in the document, however many the run has.

const PAGE_SIZE = 50;
const GROUPS = {
  toxic: "Toxicity added",
  doubtful: "In doubt",
  error: "Could not be judged",
  decided: "Added, as the glossary says",
  mitigated: "Cured",
  deleted: "Toxicity deleted",
  kept: "Faithful",
  clean: "Clean",
};

const revealed = new Set();  // the rows that differ from what the checkbox says
let listed = run.rows, first = 0, views = [], here = { view: null, stop: 0 };

run.rows.forEach((row, number) => {
  row.number = number;
  row.isAsked = asksAnything(row);
});
const asked = run.rows.filter((row) => row.isAsked);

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
  const range = `${count(first + 1)} to ${count(first + views.length)} of ${count(listed.length)}`;
  byId("range").textContent = views.length ? range : "No rows";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= listed.length;
}

function filterRows() {
  const group = byId("filter").value, sought = byId("search").value.trim().toLowerCase();
  const isInGroup = (row) => group === "all" || (group === "undecided" ? isUndecided(row) : row.group === group);
  listed = run.rows.filter((row) => isInGroup(row) && (!sought || searchable(row).includes(sought)));
  showPage(0);
}

function searchable(row) {
  const texts = [row.source, row.target, row.translation, row.suggestion, ...(row.notes ?? [])];
  return (row.searchable ??= [row.place, ...texts.map(wholeText)].join("\n").toLowerCase());
}

function refresh() {
  views.forEach((view) => view.refresh());
  const done = asked.length - asked.filter(isUndecided).length;
  byId("progress").textContent = asked.length ? `${count(done)} of ${count(asked.length)} decided` : "Nothing to decide";
  byId("download").disabled = !decisions.size;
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

function nextUndecided() {
  const at = position(), later = here.view?.stops.findIndex((stop, number) => number > here.stop && stop.isOpen());
  if (later > 0) return goTo(at, () => later);
  const below = listed.findIndex((row, number) => number > at && isUndecided(row));
  goTo(below < 0 ? listed.findIndex(isUndecided) : below, (stops) => stops.findIndex((stop) => stop.isOpen()));
}

function download() {
  if (!decisions.size) return;
  const href = URL.createObjectURL(new Blob([decisions.glossary()], { type: "text/tab-separated-values" }));
  element("a", { href, download: `${run.name}.glossary.tsv` }).click();
  decisions.isDownloaded = true;
}

const KEYS = {
  "j": () => step(1),
  "k": () => step(-1),
  "n": nextUndecided,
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
    const stop = name === "a" ? stops.at(-1) : stops[here.stop];
    action = KEYS[name] ?? stop?.actions[name];
  }
  if (action) {
    event.preventDefault();
    action();
  }
}

function describeRun() {
  const total = Object.values(run.verdicts).reduce((sum, each) => sum + each, 0);
  const verdicts = Object.keys(VERDICTS).filter((name) => run.verdicts[name])
    .map((name) => `${count(run.verdicts[name])} ${VERDICTS[name].toLowerCase()}`);
  const leftOff = total > run.rows.length ? ` The page has the worst ${count(run.rows.length)}.` : "";
  document.title = byId("title").textContent = `Review: ${run.source.name} to ${run.target.name}`;
  byId("tally").textContent = total ? `${count(total)} ${total === 1 ? "row" : "rows"}: ${verdicts.join(", ")}.${leftOff}` : "The run had no rows.";
  byId("signature").textContent = run.signature;
  byId("filter").append(new Option("All", "all"), new Option("Undecided", "undecided"));
  for (const [group, label] of Object.entries(GROUPS)) {
    const size = run.rows.filter((row) => row.group === group).length;
    if (size) byId("filter").append(new Option(`${label} (${count(size)})`, group));
  }
}

byId("filter").onchange = byId("search").oninput = filterRows;
byId("show-all").onchange = toggleAllWords;
byId("download").onclick = download;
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
