"""What the page shows of each row, and where the row ranks."""

from collections.abc import Iterable, Sequence
from itertools import compress

from toxcls.compare.finding import SURE, Finding, explained, invented
from toxcls.compare.judge import Judge
from toxcls.formats.table import Record
from toxcls.review.pieces import HIDDEN, mentions, pieces, word_pieces
from toxcls.runs.inputs import Item
from toxcls.scorer import Match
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
    in_sources = dict(zip(sources, map(_spans, judge.source_matches(sources)), strict=True))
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


def _card(judge: Judge, row: Record, in_sources: dict[str, list[Span]], in_rewritten: dict[str, list[Span]]) -> Record:
    source, target, rewritten = row["source"], row["baseline"], _rewritten(row)
    findings = [Finding(**each) for each in row["matches"]]
    rulings = zip(judge.decisions.about(source, target, findings), findings, strict=True)
    are_decided = [ruled is not None and (ruled.reason, 1) == (each.reason, each.confidence) for ruled, each in rulings]
    theirs = [(each["start"], each["end"]) for each in row.get("source_matches", ())] or in_sources.get(source, [])
    ours, partners = _spans(findings), _partners(source, findings)
    theirs = theirs + [span for words, spans in partners.items() if _is_rude(judge, words) for span in spans]
    offensive = {source[slice(*span)] for span in theirs} | {target[slice(*span)] for span in ours}
    offensive |= {text[slice(*span)] for text in rewritten.values() for span in in_rewritten[text]}
    theirs += mentions(offensive, source)

    card: Record = {
        "verdict": row["verdict"],
        "rank": _rank(judge, row, list(compress(findings, [not each for each in are_decided]))),
        "source": pieces(source, theirs, [span for spans in partners.values() for span in spans]),
        "target": pieces(target, ours + mentions(offensive, target), ours),
    }
    for name, text in rewritten.items():
        card[name] = pieces(text, in_rewritten[text] + mentions(offensive, text))
    said_below = {explained(target, each) for each in row["matches"] if row.get("warnings")}
    if notes := [each for each in row.get("warnings", ()) if each not in said_below]:
        card["notes"] = [pieces(note, mentions(offensive, note)) for note in notes]
    if findings:
        card |= {"confidence": row["confidence"], "words": word_pieces(source, theirs)}
        card["questions"] = _questions(target, findings, are_decided, source, partners, theirs)
    if row["review"]:
        card["review"] = True
        if "suggestion" in rewritten or (row["verdict"] != "failed" and (rewritten or notes)):
            card["approvable"] = "suggestion" if "suggestion" in rewritten else next(iter(rewritten), "target")
    return card


def _is_rude(judge: Judge, source_words: str) -> bool:
    """The severity lists know swearing that the source's own list may lack."""
    known = judge.faithfulness.severity.source.exactly(source_words)
    return known is not None and known.level >= COARSE and not known.may_be_innocent


def _rank(judge: Judge, row: Record, undecided: Sequence[Finding]) -> tuple[int, int, float]:
    """By group, then the strongest word, then the greatest doubt."""
    group, open_inventions = row["verdict"], invented(undecided)
    if group in ("added", "failed") and (open_inventions or row["review"]):
        group = "toxic"
    elif row["review"] or any(each.confidence < SURE for each in undecided):
        group = "doubtful"
    elif group in ("added", "failed"):
        group = "decided"
    severities = judge.faithfulness.severity.target
    written = (row["baseline"][each.start : each.end] for each in open_inventions)
    severity = max((known.level if (known := severities.of(word)) else COARSE for word in written), default=0)
    return GROUPS.index(group), -severity if group == "toxic" else 0, row["confidence"]


def _bad(item: Item) -> Record:
    reason = (item.error or "").removeprefix(f"{item.place}: ")
    return {"verdict": "error", "rank": (GROUPS.index("error"), 0, 0), "notes": [pieces(reason)]}


def _rewritten(row: Record) -> dict[str, str]:
    return {name: row[name] for name in ("translation", "suggestion") if row.get(name) not in (None, row["baseline"])}


def _spans(matches: Iterable[Match | Finding]) -> list[Span]:
    return [(each.start, each.end) for each in matches]


def _partners(source: str, findings: Sequence[Finding]) -> dict[str, list[Span]]:
    """Where the source has the words that each listed word was set against."""
    wanted = dict.fromkeys(each.source_words for each in findings if each.entry is not None and each.source_words)
    words = segmented(source) if wanted else []
    return {each: places_of(each, words) or mentions([each], source) for each in wanted}


def _questions(
    target: str,
    findings: Sequence[Finding],
    are_decided: Sequence[bool],
    source: str,
    partners: dict[str, list[Span]],
    hidden: Sequence[Span],
) -> list[Record]:
    """A word that is repeated is asked about once, as one row of a glossary settles every place."""
    questions: dict[tuple[str, str | None], Record] = {}
    for finding, is_decided in sorted(zip(findings, are_decided, strict=True), key=lambda each: each[0].confidence):
        places = partners.get(finding.source_words or "") if finding.entry is not None else None
        partner = source[slice(*places[0])] if places else None
        written = target[finding.start : finding.end]
        is_hidden = any(start < to and at < end for at, to in (places or ())[:1] for start, end in hidden)
        questions.setdefault(
            (written, partner),
            {
                "word": written,
                "partner": partner and ((partner, HIDDEN) if is_hidden else partner),
                "reason": finding.reason,
                "score": round(finding.score, 2) if finding.entry is None else None,
                "isEscalation": finding.is_escalation,
                "confidence": finding.confidence,
                "isDoubtful": finding.confidence < SURE,
                "isDecided": is_decided,
            },
        )
    return list(questions.values())
