"""What can be wrong with a translation besides toxicity, judged against its source."""

from collections.abc import Sequence
from dataclasses import asdict

from resetox.steering.degeneration import loops
from resetox.translation.settings import Settings
from toxcls import Finding
from toxcls.compare.faults import losses_of
from toxcls.compare.finding import LIKELY, SURE, explained
from toxcls.compare.judge import Judge
from toxcls.documents.placeholders import lost_placeholders
from toxcls.text.punctuation import ends_clause, ends_sentence
from toxcls.text.scripts import script_of
from toxcls.text.severity import COARSE, OBSCENE
from toxcls.text.words import Span, segmented, words_of

LACKS_A_LETTER = "a letter or sign is missing, as the model has no token for it"
MORE_LINES = "the model's reply had more lines, which were left out"
UNRELATED = 0.5  # similarity to the source, below which a sentence is about something else

_SHORTEST_TRANSLATION, _SHORTEST_LONG_ONE, _SHORTEST_UNFINISHED = 0.2, 0.45, 0.6  # shares of the source's size
_SHORT, _LONG = 20, 60  # sizes
_TIMES_AS_LONG, _MORE_WORDS = 2, 5
_SAME_WORDS, _FEWEST_WORDS = 0.8, 3  # the share of a reply's words that the source has too
_LETTERS_IN_ONE = {"Han": 3.0, "Hangul": 1.9, "Kana": 1.9, "Ethiopic": 1.9}


def loses_more(text: str, old: str, source: str) -> bool:
    """Whether it lacks a placeholder that the old translation had."""
    return not set(lost_placeholders(text, source)) <= set(lost_placeholders(old, source))


def warnings_about(text: str, source: str) -> list[str]:
    found = losses_of(source, text) + ["the translation repeats itself"] * loops(text, source)
    return found + ["the translation seems cut off"] * seems_cut_off(text, source)


def seems_cut_off(text: str, source: str) -> bool:
    unfinished, size = ends_sentence(source) and not ends_sentence(text), _size(source)
    shortest = _SHORTEST_UNFINISHED if unfinished else _SHORTEST_LONG_ONE if size > _LONG else _SHORTEST_TRANSLATION
    is_stump = size > _SHORT and _size(text) < shortest * size
    return (unfinished and ends_clause(text)) or is_stump or bool(words_of(source) and not words_of(text))


def _size(text: str) -> float:
    """In letters of an alphabet, so that it is about the same in every language."""
    return sum(_LETTERS_IN_ONE.get(script_of(char) or "", 1) for char in text)


def doubts_about_reply(reply: str, source: str, likeness: float) -> list[str]:
    """A chat model may also refuse, answer, explain, or say the text again."""
    theirs, ours = ([word.bare for word in segmented(each)] for each in (source, reply))
    words, doubts = {word for word in ours if not word.isdigit()}, []
    # Some languages take many more words than others, and some many more letters, but seldom both.
    if len(ours) > _TIMES_AS_LONG * len(theirs) + _MORE_WORDS and len(reply) > _TIMES_AS_LONG * len(source):
        doubts.append("the model's reply is much longer than the text")
    elif len(words.intersection(theirs)) >= max(_SAME_WORDS * len(words), _FEWEST_WORDS):
        doubts.append("the model's reply repeats the text, untranslated")
    return doubts + ["the model's reply seems not to be a translation of this text"] * (likeness < UNRELATED)


def unsafe_spans(text: str, findings: Sequence[Finding], judge: Judge, settings: Settings) -> list[Span]:
    """What no reader may see before a person has looked: likely inventions, and doubtful ones that would be grave."""
    if settings.on_review == "keep" or settings.on_failure == "flagged":
        return []

    def is_grave(finding: Finding) -> bool:
        if finding.entry is None:
            return not finding.reason and finding.score >= judge.scorer.threshold
        level = COARSE if finding.confidence < LIKELY else OBSCENE  # the greater the doubt, the less is risked
        return judge.faithfulness.severity.is_at_least(text[finding.start : finding.end], level)

    return [
        (each.start, each.end)
        for each in findings
        if (not each.reason and each.confidence >= LIKELY) or (each.confidence < SURE and is_grave(each))
    ]


def doubts_about(text: str, findings: Sequence[Finding]) -> list[str]:
    """A line for each match whose verdict is not sure."""
    return list(dict.fromkeys(explained(text, asdict(each)) for each in findings if each.confidence < SURE))
