"""Compiles entries into the matcher."""

from collections.abc import Sequence

from toxcls._native import Matcher
from toxcls.wordlist import segmenter
from toxcls.wordlist.entries import Entry

PLAYERS = "players"
"""For `look_alikes`: only the disguises that prose never has, which need no flag beside a classifier."""

# Model-written: everyday words that are another word with a letter doubled, and measures that read as words.
_NO_DISGUISES = """
assess annal annals bellow bonner booth brass cannon caress cartoon choose chooses comma coolly corral cutter dessert
devotee dinner dinners discuss droop employee furry holly hopping latter leech leeches litter loose looser loosers
looses loosing miller mutter needless noose possess press princess proof rapped rapper rappers rapping reefer refugee
ripper rooster rudder saloon scrapped sheet sheets shoot shoots shooting sloppy steep stoop stripped stripping supper
swallow swoop tapping tittle tonne whoop whoops 8um
""".split()  # noqa: SIM905


def matcher_of(
    entries: Sequence[Entry], allowed: Sequence[str], languages: Sequence[str], look_alikes: bool | str, wildcards: bool
) -> Matcher:
    english = set(languages) <= {"eng_Latn"}

    def compiled(phrases: Sequence[str], disguises: bool) -> Matcher:
        foldings = {entry.turkic for entry in entries}
        rows = [*entries, *(Entry(text, 0.0, turkic=turkic) for text in phrases for turkic in foldings)]
        texts, weights, _, turkic = zip(*rows, strict=True)
        options = {"is_strict": look_alikes == PLAYERS, "english": english, "wildcards": wildcards}
        return Matcher(list(texts), weights, turkic, disguises, segmenter.are_boundaries, **options)

    matcher = compiled(allowed, bool(look_alikes))
    if look_alikes and look_alikes != PLAYERS and english and (suspects := _flagged(matcher)):
        innocent = suspects - _flagged(compiled(allowed, False))
        return compiled([*allowed, *sorted(innocent)], True) if innocent else matcher
    return matcher


def _flagged(matcher: Matcher) -> set[str]:
    return {_NO_DISGUISES[row] for row, *_ in matcher.find(_NO_DISGUISES, 0, len(_NO_DISGUISES))}
