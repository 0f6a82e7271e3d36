"""Finds the rude words of a translation that its own list lacks: foreign, inflected, compound or just unlisted."""

from collections.abc import Iterator, Sequence

from toxcls.compare.opinion import Part
from toxcls.compare.severity import SeverityList
from toxcls.scorer import Match, Scorer
from toxcls.text.forms import is_known
from toxcls.text.severity import COARSE, MILD, PLAIN
from toxcls.text.words import places_of, segmented
from toxcls.wordlist.loading import load_word_list

_SHORTEST_STEM = 4  # letters; too many words begin as a shorter one does


def coarse_stems(severities: SeverityList) -> list[Scorer]:
    """A list of all that begins with a coarse word of the severity list, if the language has one."""
    coarse = [word for word, known in severities.words.items() if known.is_always(COARSE)]
    words = [word + "*" * (len(word) >= _SHORTEST_STEM and word.isalpha()) for word in coarse]
    return [load_word_list(lang=severities.language, words=words, wildcards=True)] if words else []


def by_other_lists(
    lists: Sequence[Scorer], sources: Sequence[str], targets: Sequence[str], severities: SeverityList
) -> Iterator[list[Match]]:
    """What `lists` find in each target, less the harmless words of its own language, such as German "dick"."""
    for source, target, *results in zip(sources, targets, *(each.analyze(targets) for each in lists), strict=True):
        matches = [match for result in results if result.toxic for match in result.matches]
        words, found, verdicts = segmented(source) if matches else [], [], dict[str, bool]()
        for match in matches:
            if (written := target[match.start : match.end]) not in verdicts:
                is_rude = (known := severities.of(written)) and known.is_always(MILD)
                verdicts[written] = bool(
                    is_rude or places_of(written, words) or not is_known(written, severities.language)
                )
            if verdicts[written]:
                found.append(Match(written if "*" in (match.entry or "") else match.entry, match.start, match.end))
        yield found


def in_a_doubted_sentence(part: Part, severities: SeverityList) -> list[Match]:
    """The forms of what the severity list has, and the compounds and slang that the classifier names.

    It names some everyday words too, so one that only a dictionary has is left to the verdict on the sentence.
    """
    named = {(each.start, each.end): each.entry for each in part.ours.matches if each.entry}
    spans = [span for span, word in named.items() if not is_known(word, severities.language)]
    for _, start, end in segmented(part.text):
        known = severities.of(part.text[start:end])
        if known and known.level > PLAIN and (part.theirs.toxic or (start, end) in named or not known.may_be_innocent):
            spans.append((start, end))
    return [Match(part.text[start:end], part.span[0] + start, part.span[0] + end) for start, end in spans]
