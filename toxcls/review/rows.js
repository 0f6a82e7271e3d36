// Draws one row. A stop is a part of it that the keys can rest on: {node, isOpen(), refresh(), actions}.

const VERDICTS = {
  added: "Added", failed: "Not cured", mitigated: "Cured", kept: "Kept", deleted: "Deleted", clean: "Clean", error: "Error",
};
const REASONS = {
  "copied": "it is copied from",
  "toxic source": "the source swears too, with",
  "same meaning": "it means",
  "glossary": "the glossary has it for",
};

function drawRow(row, { isShown, toggleWords, onDecision }) {
  const questions = (row.questions ?? []).map((question) => drawQuestion(row, question, isShown, onDecision));
  const stops = row.approvable && hasSource(row) ? [...questions, drawAcceptance(row, onDecision)] : questions;
  const hasHidden = [row.source, row.target, row.translation, row.suggestion, ...(row.notes ?? [])]
    .some((pieces) => pieces?.some((piece) => hasFlag(piece, HIDDEN)));
  const heading = element(
    "div", { className: "heading" },
    element("b", {}, VERDICTS[row.verdict]),
    row.review && element("span", { className: "doubt" }, "needs review"),
    element("bdi", { className: "place" }, row.place),
    hasHidden && button(isShown ? "Hide words" : "Show words", toggleWords),
  );
  const node = element(
    "article", { className: row.group, tabIndex: -1, ariaLabel: `${VERDICTS[row.verdict]}, ${row.place}` },
    heading, drawTexts(row, isShown), ...stops.map((stop) => stop.node),
  );
  node.onclick = (event) => event.target.matches(".cover") && toggleWords();
  const refresh = () => {
    stops.forEach((stop) => stop.refresh());
    node.classList.toggle("done", row.isAsked && !isUndecided(row));
  };
  refresh();
  return { row, node, refresh, toggleWords, stops: stops.length ? stops : [{ node, isOpen: () => false, actions: {} }] };
}

function drawTexts(row, isShown) {
  const list = element("dl", {});
  const texts = [
    ["source", "Source", run.source],
    ["target", row.translation ? "Before" : "Translation", run.target],
    ["translation", "Translation", run.target],
    ["suggestion", "Suggestion", run.target],
  ];
  for (const [name, label, language] of texts.filter(([name]) => row[name])) {
    const text = inLanguage("dd", language, shownPieces(row[name], isShown, name === "source" ? "partner" : ""));
    text.className = name;
    list.append(element("dt", {}, label), text);
  }
  for (const note of row.notes ?? []) {
    list.append(element("dt", {}, "Note"), element("dd", { className: "note" }, shownPieces(note, isShown)));
  }
  return list;
}

function drawReason(question, isShown) {
  const quoted = (piece, language) => ["“", inLanguage("bdi", language, shownPieces([piece], isShown)), "”"];
  const word = question.score === null
    ? quoted([question.word, HIDDEN], run.target)
    : [`The classifier’s score of ${question.score.toFixed(2)}`];
  const partner = question.partner && quoted(question.partner, run.source);
  const verb = question.isDoubtful ? "may be" : "is";
  let account;
  if (question.isDecided) account = [` is ${question.reason ? "faithful" : "invented"}, as the glossary says.`];
  else if (question.reason && partner) account = [` ${verb} faithful: ${REASONS[question.reason]} `, ...partner, "."];
  else if (question.reason) account = [` ${verb} faithful: the source is about as toxic.`];
  else if (!partner) account = [` ${verb} invented.`];
  else if (question.isEscalation) account = [` ${verb} stronger than the source’s `, ...partner, "."];
  else account = [` ${verb} invented; the nearest word in the source is `, ...partner, "."];
  const confidence = !question.isDecided && ` Confidence: ${Math.floor(question.confidence * 100 + 1e-6)}%.`;
  return element("p", { className: "reason" }, ...word, ...account, confidence);
}

function drawQuestion(row, question, isShown, onDecision) {
  const usualTerm = question.partner ? textOf(question.partner) : THIS_TEXT;
  const term = drawTerms(row, question, isShown);
  const better = inLanguage("input", run.target);
  const betterLabel = element("label", {}, "Better word ", better);
  const current = () => decisions.about(row, question)?.decision.split(" ")[0];
  // Beside a sure invention, the nearest word may be "the". It must not come to excuse the word in every text.
  let isTermAGuess = !question.reason && !question.isDoubtful;
  term.oninput = () => (isTermAGuess = false);
  const decide = (decision) => {
    if (decision === "faithful" && isTermAGuess && current() !== "faithful") term.value = THIS_TEXT;
    decisions.decide(row, question, decision, term.value, better.value);
    onDecision();
  };
  const buttons = Object.entries({ faithful: "Faithful", invented: "Invented" })
    .map(([decision, label]) => [decision, button(label, () => decide(current() === decision ? null : decision))]);
  term.onchange = better.oninput = () => current() && decide(current());

  const choices = element(
    "div", { className: "choices", hidden: !hasSource(row) },
    ...buttons.map(([, each]) => each), element("label", {}, "For ", term), betterLabel,
  );
  const node = element("div", { className: "question", role: "group", tabIndex: -1 }, drawReason(question, isShown), choices);
  node.ariaLabelledByElements = [node.firstChild];
  term.value = usualTerm;

  function refresh() {
    const ruling = decisions.about(row, question);
    for (const [decision, each] of buttons) each.ariaPressed = current() === decision;
    if (ruling) {
      const wanted = ruling.decision.endsWith("here") ? THIS_TEXT : ruling.source.toLowerCase();
      if (term.value.toLowerCase() !== wanted) {
        term.value = [...term.options].find((each) => each.value.toLowerCase() === wanted)?.value ?? usualTerm;
      }
    }
    if (document.activeElement !== better) better.value = ruling?.better ?? "";
    betterLabel.hidden = ruling?.decision !== "invented";
  }

  const actions = {
    f: () => decide("faithful"),
    i: () => decide("invented"),
    u: () => decide(null),
    w: () => term.focus(),
    b: () => {
      decide("invented");
      (betterLabel.hidden ? term : better).focus();
    },
  };
  return { node, refresh, isOpen: () => isOpen(row, question), actions: hasSource(row) ? actions : {} };
}

function drawTerms(row, question, isShown) {
  const terms = element("select", {}, new Option("this text only", THIS_TEXT));
  const partner = question.partner && textOf(question.partner);
  for (const piece of [question.partner, ...row.words.filter((word) => textOf(word) !== partner)].filter(Boolean)) {
    terms.append(new Option(hasFlag(piece, HIDDEN) && !isShown ? COVER : textOf(piece), textOf(piece)));
  }
  return terms;
}

function drawAcceptance(row, onDecision) {
  const accept = (isAccepted) => {
    decisions.accept(row, isAccepted);
    onDecision();
  };
  const label = `Accept the ${row.approvable === "suggestion" ? "suggestion" : "translation"}`;
  const toggle = button(label, () => accept(!decisions.isAccepted(row)));
  const node = element(
    "div", { className: "question", role: "group", ariaLabel: label, tabIndex: -1 },
    element("div", { className: "choices" }, toggle),
  );
  return {
    node,
    refresh: () => (toggle.ariaPressed = decisions.isAccepted(row)),
    isOpen: () => awaitsAcceptance(row),
    actions: { a: () => accept(true), u: () => accept(false) },
  };
}
