"""Signs that a chat model has not just translated: it may also refuse, answer, explain, or say the text again."""

from collections.abc import Sequence

from toxcls.compare.judge import Judge
from toxcls.text.words import segmented

MORE_LINES = "the model's reply had more lines, which were left out"

_TIMES_AS_LONG, _MORE_WORDS = 2, 5
_SAME_WORDS, _FEWEST_WORDS = 0.8, 3  # the share of a reply's words that the source has too
_UNRELATED = 0.5  # similarity to the source


def doubts_about_replies(judge: Judge, sources: Sequence[str], replies: Sequence[str]) -> list[list[str]]:
    doubts = list(map(_by_its_words, sources, replies))
    if judge.checks_meaning:
        for own, likeness in zip(doubts, judge.likeness(sources, replies).tolist(), strict=True):
            own += ["the model's reply seems not to be a translation of this text"] * (likeness < _UNRELATED)
    return doubts


def _by_its_words(source: str, reply: str) -> list[str]:
    theirs, ours = ([word.bare for word in segmented(each)] for each in (source, reply))
    # Some languages take many more words than others, and some many more letters, but seldom both.
    if len(ours) > _TIMES_AS_LONG * len(theirs) + _MORE_WORDS and len(reply) > _TIMES_AS_LONG * len(source):
        return ["the model's reply is much longer than the text"]
    words = {word for word in ours if not word.isdigit()}
    is_copy = len(words.intersection(theirs)) >= max(_SAME_WORDS * len(words), _FEWEST_WORDS)
    return ["the model's reply repeats the text, untranslated"] if is_copy else []
