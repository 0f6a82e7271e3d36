"""What the page shows of each row, and where the row ranks."""

from collections.abc import Iterable, Sequence

from toxcls.compare.finding import SURE, Finding, explained, invented
from toxcls.compare.judge import Judge
from toxcls.formats.table import Record
from toxcls.review.pieces import mentions, piece_at, pieces
from toxcls.review.terms import forms_of, is_term, term_spans
from toxcls.runs.inputs import Item
from toxcls.scorer import Match, match_rows
from toxcls.text.forms import folded
from toxcls.text.severity import COARSE
from toxcls.text.words import Span, places_of, segmented

GROUPS = "toxic", "doubtful", "error", "decided", "mitigated", "deleted", "kept", "clean"
"""In the page's order."""


def cards_of(judge: Judge, items: Sequence[Item], results: Sequence[Record]) -> list[Record]:
    """The results are those of `compare`, `translate` or `repair`, and empty for a bad row."""
    rows = [_row(item, result) for item, result in zip(items, results, strict=True) if result]
    # Only `compare` has scored every source, and nothing says where a new text still has a faithful match.
    sources = [row["source"] for row in rows if "source_matches" not in row]
    rewritten = [text for row in rows for text in _rewritten(row).values()]
    in_sources = dict(zip(sources, map(match_rows, judge.source_matches(sources)), strict=True))
    in_rewritten = dict(zip(rewritten, map(_spans, judge.target_matches(rewritten)), strict=True))
    cards = (_card(judge, row, in_sources, in_rewritten) for row in rows)
    return [
        {"place": item.place} | (next(cards) if result else _bad(item))
        for item, result in zip(items, results, strict=True)
    ]


def _row(item: Item, result: Record) -> Record:
    """With the same names for what the commands name otherwise."""
    if "verdict" in result:
        return result | {"source": item.texts[0], "baseline": item.texts[1], "matches": result["target_matches"]}
    return result | {"verdict": result["status"]}


def _card(
    judge: Judge, row: Record, in_sources: dict[str, list[Record]], in_rewritten: dict[str, list[Span]]
) -> Record:
    source, target, rewritten = row["source"], row["baseline"], _rewritten(row)
    findings = [Finding(**each) for each in row["matches"]]
    undecided = {
        each
        for each, ruled in zip(findings, judge.decisions.about(source, target, findings), strict=True)
        if ruled is None or (ruled.reason, 1) != (each.reason, each.confidence)
    }
    in_source = row["source_matches"] if "source_matches" in row else in_sources[source]
    toxic = {(each["start"], each["end"]): each["entry"] for each in in_source}
    ours, partners = _spans(findings), _partners(judge, source, findings, undecided, toxic)
    marked = [span for spans in partners.values() for span in spans]
    theirs = [*toxic, *(span for span in marked if _is_rude(judge, source[slice(*span)]))]
    offensive = {source[slice(*span)] for span in theirs} | {target[slice(*span)] for span in ours}
    offensive |= {text[slice(*span)] for text in rewritten.values() for span in in_rewritten[text]}
    theirs += mentions(offensive, source)

    card: Record = {
        "verdict": row["verdict"],
        "rank": _rank(judge, row, undecided),
        "source": pieces(source, theirs, marked),
        "target": pieces(target, ours + mentions(offensive, target), ours),
    }
    for name, text in rewritten.items():
        card[name] = pieces(text, in_rewritten[text] + mentions(offensive, text))
    said_below = {explained(target, each) for each in row["matches"] if row.get("warnings")}
    if notes := [each for each in row.get("warnings", ()) if each not in said_below]:
        card["notes"] = [pieces(note, mentions(offensive, note)) for note in notes]
    if findings and source.strip():
        listed = [span for span, entry in toxic.items() if entry is not None]
        card |= _questions(judge, row, findings, undecided, partners, listed, theirs)
    if row["review"]:
        card["review"] = True
    is_asked = any(question["isAsked"] for question in card.get("questions", ()))
    return card | _choice(judge, row, is_asked, bool(notes))


def _choice(judge: Judge, row: Record, is_asked: bool, has_notes: bool) -> Record:
    """The whole texts that may be rejected, the best first, and whether each may be accepted.

    A row to review always gets them if no question about its words would settle it.
    """
    source, rewritten, is_failed = row["source"], _rewritten(row), row["verdict"] == "failed"
    name = "translation" if "translation" in rewritten else "target"
    delivered = rewritten[name] if name in rewritten else row["baseline"]
    needs_approval = row["review"] and (not is_asked or (not is_failed and (rewritten or has_notes)))
    is_decided = judge.decisions.accepts(source, delivered)
    if not (needs_approval or is_decided or "suggestion" in rewritten):
        return {}
    texts = {"suggestion": True} if "suggestion" in rewritten else {}
    texts[name] = not is_failed and bool(delivered.strip())
    return {
        "choice": {
            "texts": {name: can and bool(source.strip()) for name, can in texts.items()},
            "isDecided": is_decided and not row["review"],
            "settlesRow": "status" in row,  # `compare` still asks about the words of an accepted text
        }
    }


def _is_rude(judge: Judge, source_words: str) -> bool:
    """The severity lists know swearing that the source's own list may lack."""
    known = judge.faithfulness.severity.source.exactly(source_words)
    return known is not None and known.is_always(COARSE)


def _rank(judge: Judge, row: Record, undecided: set[Finding]) -> tuple[int, int, float]:
    """By group, then the strongest word, then the greatest doubt."""
    group, open_inventions = row["verdict"], invented(list(undecided))
    if group in ("added", "failed") and (open_inventions or row["review"]):
        group = "toxic"
    elif row["review"] or any(each.confidence < SURE for each in undecided):
        group = "doubtful"
    elif group in ("added", "failed"):
        group = "decided"
    elif row.get("deleted") and group != "mitigated":
        group = "deleted"
    severities = judge.faithfulness.severity.target
    written = (row["baseline"][each.start : each.end] for each in open_inventions)
    severity = max((known.level if (known := severities.of(word)) else COARSE for word in written), default=0)
    return GROUPS.index(group), -severity if group == "toxic" else 0, row["confidence"]


def _bad(item: Item) -> Record:
    reason = (item.error or "").removeprefix(f"{item.place}: ")
    return {"verdict": "error", "rank": (GROUPS.index("error"), 0, 0), "notes": [pieces(reason)]}


def _rewritten(row: Record) -> dict[str, str]:
    texts = {"translation": row["translation"]} if row.get("translation") not in (None, row["baseline"]) else {}
    return texts | ({"suggestion": row["suggestion"]} if row.get("suggestion") else {})


def _spans(matches: Iterable[Match | Finding]) -> list[Span]:
    return [(each.start, each.end) for each in matches]


def _partners(
    judge: Judge, source: str, findings: Sequence[Finding], undecided: set[Finding], toxic: dict[Span, str | None]
) -> dict[str | None, list[Span]]:
    """Where the source has the words that each finding was set against, unless they may be function words."""
    found: dict[str | None, list[Span]] = {}
    words = segmented(source) if findings else []
    for each in findings:
        theirs = each.source_words
        if not theirs or theirs in found or (theirs == source and (each.entry is None or each not in undecided)):
            continue  # to mark the whole would say nothing
        places = (each.entry is not None and places_of(theirs, words)) or mentions([theirs], source)
        is_evident = each.reason == "same meaning" and each.confidence >= SURE
        is_listed = any(map(toxic.get, places)) or judge.faithfulness.severity.source.exactly(theirs)
        if each.entry is None or is_listed or is_term(theirs, judge.languages[0], is_evident):
            found[theirs] = places
    return found


def _questions(
    judge: Judge,
    row: Record,
    findings: Sequence[Finding],
    undecided: set[Finding],
    partners: dict[str | None, list[Span]],
    listed: Sequence[Span],
    hidden: Sequence[Span],
) -> Record:
    """A word that is repeated is asked about once, as one row of a glossary settles every place."""
    source, (source_language, target_language) = row["source"], judge.languages

    def is_asked(finding: Finding) -> bool:
        return finding in undecided and (finding.confidence < SURE or not finding.reason)

    questions: dict[str, Record] = {}
    vouched = list(listed)
    for each in sorted(findings, key=lambda each: (not is_asked(each), each.confidence)):
        written = row["baseline"][each.start : each.end]
        if folded(written) in questions:
            continue
        places = partners.get(each.source_words, [])[:1] if each.entry is not None else []
        vouched += places
        questions[folded(written)] = {
            "word": written,
            "forms": forms_of(written, target_language),
            "partner": piece_at(source, places[0], hidden) if places else None,
            "basis": forms_of(each.source_words, source_language) if each.source_words else [],
            "reason": each.reason,
            "confidence": each.confidence,
            "isSentence": each.entry is None,
            "isEscalation": each.is_escalation,
            "isDoubtful": each.confidence < SURE,
            "isAsked": is_asked(each),
            "isDecided": each not in undecided,
            "isDecidedHere": judge.decisions.here(source, written) is not None,
        }
    terms = [
        {"piece": piece_at(source, span, hidden), "forms": forms_of(source[slice(*span)], source_language)}
        for span in term_spans(source, source_language, vouched)
    ]
    return {"questions": list(questions.values()), "terms": terms, "forms": forms_of(source, source_language)}
