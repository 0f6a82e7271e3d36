// Draws one row. A stop is a part of it that the keys can rest on: {node, point, refresh(), actions, rowActions}.
// What the reviewer has chosen lives in the point, and not in the document, which is drawn again at any time.

const TEXTS = { source: "Source", target: "Translation", translation: "Translation", suggestion: "Suggestion" };
const REASONS = {
  "copied": "it is copied from",
  "toxic source": "the source swears too, with",
  "same meaning": "it means",
  "glossary": "the glossary has it for",
};
const ROWS_NAMED = 8;

function drawRow(row, { isShown, toggleWords, onDecision }) {
  const stops = row.points.map((point) => drawPoint(point, isShown, onDecision));
  const hasHidden = [...Object.keys(TEXTS).map((name) => row[name]), ...(row.notes ?? [])]
    .some((pieces) => pieces?.some((piece) => hasFlag(piece, HIDDEN)));
  const state = element("span", { className: "state" });
  const heading = element(
    "div", { className: "heading" },
    element("b", {}, row.verdict), state, element("bdi", { className: "place" }, row.place),
    hasHidden && button(isShown ? "Hide words" : "Show words", toggleWords),
  );
  const node = element(
    "article", { className: row.group, tabIndex: -1, ariaLabel: `${row.verdict}, ${row.place}` },
    heading, drawTexts(row, isShown), ...stops.map((stop) => stop.node),
  );
  node.onclick = (event) => event.target.matches(".cover") && toggleWords();
  const refresh = () => {
    stops.forEach((stop) => stop.refresh());
    const isDone = !isOpen(row) && row.points.some(said);
    state.textContent = isDone ? "decided" : isOpen(row) ? "open" : "";
    node.classList.toggle("done", isDone);
  };
  refresh();
  return { row, node, refresh, toggleWords, stops: stops.length ? stops : [{ node, actions: {} }] };
}

function drawTexts(row, isShown) {
  const list = element("dl", {});
  for (const [name, label] of Object.entries(TEXTS).filter(([name]) => row[name])) {
    const isSource = name === "source";
    const text = inLanguage("dd", isSource ? run.source : run.target, shownPieces(row[name], isShown, isSource ? "partner" : ""));
    text.className = name;
    list.append(element("dt", {}, name === "target" && row.translation ? "Before" : label), text);
  }
  for (const note of row.notes ?? []) {
    list.append(element("dt", {}, "Note"), element("dd", { className: "note" }, shownPieces(note, isShown)));
  }
  return list;
}

// No button is a switch: a second click leaves the decision as it is, and only Undo takes it back.
function drawPoint(point, isShown, onDecision) {
  const decide = (ruling) => {
    const { at, ...own } = decisions.own(point) ?? {};
    if (JSON.stringify(ruling ?? {}) !== JSON.stringify(own)) decisions.decide(point, ruling);
    onDecision();
  };
  const part = point.word ? drawQuestion(point, isShown, decide, onDecision) : drawChoice(point, decide);
  const buttons = part.answers.map(({ label, action }) => button(label, action));
  const undo = button("Undo", () => {
    node.focus({ preventScroll: true });  // as the button goes
    decide();
  });
  const reach = element("p", { className: "reach", role: "status" });
  const choices = element("div", { className: "choices" }, ...buttons, ...(part.fields ?? []), undo);
  const node = element("div", { className: "question", role: "group", tabIndex: -1 }, part.asked, choices, reach);
  node.ariaLabelledByElements = [part.asked];

  let told;
  function refresh() {
    part.answers.forEach(({ isGiven }, at) => (buttons[at].ariaPressed = isGiven()));
    undo.hidden = !decisions.own(point);
    part.refresh?.();
    const { text = "", names = [], isChange = false } = reachOf(point), whole = text + names.join(", ");
    reach.classList.toggle("changed", isChange);
    if (told === whole) return;
    const rest = names.length > ROWS_NAMED && button(`and ${count(names.length - ROWS_NAMED)} more`, () => {
      node.focus({ preventScroll: true });
      reach.textContent = whole;
    });
    reach.replaceChildren(text + names.slice(0, ROWS_NAMED).join(", "), ...(rest ? [" ", rest] : []));
    told = whole;
  }
  return { node, point, refresh, actions: { ...part.actions, u: () => decide() }, rowActions: part.rowActions };
}

// Which other rows a decision has just changed, holds for, comes from, or would reach.
function reachOf(point) {
  const own = decisions.own(point), { point: last, others } = decisions.lastChange;
  const nameOf = (place) => place.slice(sharedStart(place, point.row.place));
  const told = (start, found, more = () => "") => ({
    text: found.length ? `${start} ${counted(new Set(found.map((each) => each.row)).size, "other row")}: ` : "",
    names: [...new Set(found.map((each) => nameOf(each.row.place) + more(each)))],
  });
  if (last === point && others.length) {
    return { ...told("This changed", others, (each) => ` (now ${said(each) ?? "undecided"})`), isChange: true };
  }
  if (own) return told("It also holds for", points.filter((each) => each.ruling === own && each !== point));
  const term = point.word && termOf(point);
  if (point.ruling && !term) return { text: `It follows the pair that was decided at ${nameOf(point.ruling.place)}.` };
  const isReached = (each) => each !== point && (each.key === point.key
    || (term && canFollow(each) && isSame(each.forms, point.forms) && has(each.row.forms, term.forms)));
  if (!point.reach || point.reach.term !== term) point.reach = { term, found: points.filter(isReached) };
  return told("A decision here can also change", point.reach.found.filter((each) => !decisions.own(each)));
}

// The length of the file's name in two places.
function sharedStart(place, other) {
  let length = 0;
  while (length < place.length && place[length] === other[length]) length += 1;
  return place.slice(0, length).match(/^.*, /s)?.[0].length ?? 0;
}

// The term for which a decision holds. The run's own is the default only on good evidence, and never against a ruling.
function termOf(question) {
  const { row, partner, reason, isEscalation, isDecided, ruling } = question, own = decisions.own(question);
  if (own) return termNamed(row, own.term);
  if ("chosen" in question) return question.chosen;
  const isEvident = partner && (reason || isEscalation);
  return isEvident && !isDecided && !ruling ? termNamed(row, textOf(partner)) : undefined;
}

function drawReason(question, isShown) {
  const quoted = (piece, language) => ["“", inLanguage("bdi", language, shownPieces([piece], isShown)), "”"];
  const { reason, isSentence, isDoubtful, isDecided } = question, verb = isDoubtful ? "may be" : "is";
  const partner = question.partner && quoted(question.partner, run.source);
  let account;
  if (isDecided) account = [` is ${reason ? "faithful" : "invented"}, as the glossary says.`];
  else if (isSentence && reason) account = [` is toxic, and the source ${isDoubtful ? "may account" : "accounts"} for it.`];
  else if (isSentence) account = [` is toxic, and the source ${isDoubtful ? "may" : "does"} not account for it.`];
  else if (reason && partner && REASONS[reason]) account = [` ${verb} faithful: ${REASONS[reason]} `, ...partner, "."];
  else if (reason || !partner) account = [` ${verb} ${reason ? "faithful" : "invented"}.`];
  else if (question.isEscalation) account = [` ${verb} stronger than the source’s `, ...partner, "."];
  else account = [` ${verb} invented; the nearest word in the source is `, ...partner, "."];
  const confidence = !isDecided && ` Confidence: ${Math.floor(question.confidence * 100 + 1e-6)}%.`;
  const asked = question.isAsked && question.row.review && element("b", {}, " Does the source say this?");
  const word = quoted([question.word, HIDDEN], run.target);
  return element("p", { className: "reason" }, isSentence && "The sentence ", ...word, ...account, confidence, asked);
}

function drawQuestion(question, isShown, decide, onDecision) {
  const { row } = question, terms = question.isSentence ? [] : row.terms;
  const nameOf = ({ piece }) => `${hasFlag(piece, HIDDEN) && !isShown ? COVER : textOf(piece)}, in any text`;
  const scope = element("select", {}, new Option("this text only"), ...terms.map((term) => new Option(nameOf(term))));
  const better = inLanguage("input", run.target), betterLabel = element("label", {}, "Better word ", better);
  const give = (decision, term = termOf(question)) => decide(onWord(question, decision, term, better.value));
  scope.onchange = () => {
    question.chosen = terms[scope.selectedIndex - 1];
    if (decisions.own(question)) give(said(question), question.chosen ?? null);
    else onDecision();
  };
  better.oninput = () => give("invented");

  function refresh() {
    const own = decisions.own(question);
    scope.selectedIndex = terms.indexOf(termOf(question)) + 1;
    if (document.activeElement !== better) better.value = own?.better ?? "";
    betterLabel.hidden = !(own?.term && said(question) === "invented");
  }

  const answers = Object.entries({ faithful: "Faithful", invented: "Invented" })
    .map(([decision, label]) => ({ label, action: () => give(decision), isGiven: () => said(question) === decision }));
  const actions = {
    f: () => give("faithful"),
    i: () => give("invented"),
    w: () => scope.focus(),
    b: () => {  // a better word is one for a source word: the run's nearest, unless the reviewer has chosen
      const nearest = question.partner && !("chosen" in question) ? termNamed(row, textOf(question.partner)) : null;
      give("invented", termOf(question) ?? nearest);
      (betterLabel.hidden ? scope : better).focus();
    },
  };
  const fields = [element("label", { hidden: question.isSentence }, "For ", scope), betterLabel];
  return { asked: drawReason(question, isShown), answers, fields, refresh, actions };
}

function drawChoice(choice, decide) {
  const { row, texts } = choice, nounOf = (name) => TEXTS[name].toLowerCase();
  const accepting = Object.keys(texts).filter((name) => texts[name]).map((name) => ({
    name,
    label: `Accept the ${nounOf(name)}`,
    action: () => decide(onTexts(choice, wholeText(row[name]))),
    isGiven: () => said(choice) === "accepted" && choice.ruling.target === wholeText(row[name]),
  }));
  const rejecting = { label: "Reject", action: () => decide(onTexts(choice)), isGiven: () => said(choice) === "rejected" };
  let asked = `Can the ${accepting.map(({ name }) => nounOf(name)).join(" or the ")} be used as it is?`;
  if (choice.isDecided) asked = "The translation is accepted, as the glossary says.";
  else if (!accepting.length) asked = "This text needs a new translation. Reject it, to note that in the glossary.";
  const rowActions = { a: accepting[0]?.action, t: accepting.find(({ name }) => name !== "suggestion")?.action, r: rejecting.action };
  return { asked: element("p", { className: "asked" }, element("b", {}, asked)), answers: [...accepting, rejecting], rowActions };
}
