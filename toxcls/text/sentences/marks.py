"""Finds the punctuation that ends a sentence."""

import re
from collections.abc import Iterator
from functools import cache

from toxcls.text.punctuation import SPACED_STOPS, UNSPACED_STOPS
from toxcls.text.scripts import script_of
from toxcls.text.sentences.abbreviations import is_abbreviation, is_opener

_NEAR = 60  # characters that are read on each side of a mark
_LONGEST_ASIDE, _LONGEST_ATTRIBUTION = 200, 40

_OWN_MARKS = {"el": ";", "hy": ":"}
_QUOTES = "\"'“”‘’«»‹›」』"
_ASIDE = re.compile(
    "|".join(
        rf"{opening}[^{opening}{closing}]{{1,{_LONGEST_ASIDE}}}[{closing}]"
        for opening, closing in [(r"\(", ")"), (r"\[", r"\]"), "（）", "「」", "『』", "《》", "«»", "“”", ("„", "“”")]
    )
    + rf'|(?<![a-z.!?,।။])"(?!\s)[^"]{{1,{_LONGEST_ASIDE}}}(?<!\s)"'
)
_GOES_ON = re.compile(r"[,;:，、；：،၊)）]|ល។")
# What follows a quotation where the verb of saying comes last: Burmese in both encodings, Japanese, Korean and Tamil.
_QUOTATIVE = re.compile(
    r"ဟု(?!တ)|ဟူ|လို[့႔]|ဆို(?:တဲ့|သည|ပြီး|ျပီး)|と(?!ころ|はいえ|ても|にかく|もかく|りわけ|りあえず|うとう|きに|くに|なり|もだち)|って|이?라[고며는]|하고\s|என்[றப]|என(?:[கசதப]்)?\s"
)
# The Tibetan shad ends clauses and the items of a list as well as sentences.
_CONNECTIVES = "དང ནས ནི ན ལ ལས ཏེ སྟེ དེ ཅིང ཞིང ཤིང ཀྱང ཡང པས བས ཕྱིར རྗེས སྐབས ཚེ གིས ཀྱིས གྱིས ཡིས དུ ཏུ སུ"
_FEWEST_SYLLABLES = 3
_WORD = re.compile(r"\w+")


def marked_ends(text: str, language: str) -> Iterator[int]:
    """Where each sentence but the first starts."""
    asides = _ASIDE.finditer(text)
    aside, start, first_word = next(asides, None), 0, _WORD.search(text)
    for mark in _marks(language).finditer(text):
        if not first_word or mark.end() == len(text):
            return
        while aside and aside.end() <= mark.start():
            aside = next(asides, None)
        if mark.start() < first_word.start():
            continue
        if not mark["stop"] or (
            not (aside and _is_inside(mark, aside, first_word.start())) and _ends(mark, start, first_word[0], language)
        ):
            start, first_word = mark.end(), _WORD.search(text, mark.end())
            if first_word:
                yield start


@cache
def _marks(language: str) -> re.Pattern[str]:
    """A mark with what closes and the spaces after it, or a blank line. Tibetan leaves its mark out after ག."""
    stops = re.escape(SPACED_STOPS + UNSPACED_STOPS + _OWN_MARKS.get(language, ""))
    closers = r"""(?:[)\]*_”’»›」』）]|(?<![。！？])["'“‘«‹]|["'](?!\w)|\s[»”](?!\w))*+"""
    return re.compile(
        rf"(?P<stop>[{stops}]++(?: [.།༎](?!\d))*+|(?<=ག)(?= ))(?P<closers>{closers})(?P<gap>\s*+)|\n[^\S\n]*+\n\s*+"
    )


def _is_inside(mark: re.Match[str], aside: re.Match[str], first_word: int) -> bool:
    """A short quotation or bracket within a sentence is part of it. One that begins a sentence may hold several."""
    is_introduced = mark.string[max(aside.start() - 3, 0) : aside.start()].rstrip().endswith((":", "："))
    return first_word < aside.start() < mark.start() and mark.end() < aside.end() and not is_introduced


def _ends(mark: re.Match[str], start: int, first_word: str, language: str) -> bool:
    text, stop, closers = mark.string, mark["stop"], mark["closers"]
    before, after = text[max(start, mark.start() - _NEAR) : mark.start()], text[mark.end() : mark.end() + _NEAR]
    if mark["gap"].count("\n") > 1:
        return True
    if not (mark["gap"] or stop[-1] in UNSPACED_STOPS or (_is_ideograph(before[-1:]) and stop in ("!", "?"))):
        return False
    if _GOES_ON.match(after) or _QUOTATIVE.match(after) or before.strip().isdigit():
        return False
    if before.endswith("។ល"):  # with the mark, Khmer's "and so on"
        return False
    if stop[:1] in "།༎":  # also where it is left out
        syllables = re.findall(r"[^\s་༌]+", re.split("[།༎]", before)[-1])
        return len(syllables) >= _FEWEST_SYLLABLES and syllables[-1] not in _CONNECTIVES.split()
    following = found[0] if (found := _WORD.search(after)) else ""
    is_quoted = any(each in _QUOTES for each in closers)
    lacks_a_capital = following.islower() and not following[0].isdigit() and stop[-1] in SPACED_STOPS
    # Only a writer who began this sentence without a capital is taken to begin the next so.
    if lacks_a_capital and (closers or not first_word.islower()):
        return False
    starts_anew = is_opener(following, language) or (stop == "." and following[:1].isupper())
    if is_quoted and not starts_anew and _is_attribution(after, language):
        return False
    if stop.endswith(("..", "…", " .")):
        return (following[:1].isupper() and following != "I") or (
            stop == ".." and following.lower() == following.upper()
        )
    return stop != "." or is_quoted or not is_abbreviation(before, following, language)


def _is_attribution(after: str, language: str) -> bool:
    """A few words after a quotation, such as "Ann said", belong to it."""
    if after[0] in _QUOTES + "„「『":
        return not after[1:2].strip()
    end = _marks(language).search(after)
    words = after[: end.start()] if end else after
    return sum(3 if _is_ideograph(char) else 1 for char in words) <= _LONGEST_ATTRIBUTION


def _is_ideograph(char: str) -> bool:
    return script_of(char) in ("Han", "Kana")
