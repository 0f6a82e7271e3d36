"""Generates, at build time, the tables that unicode.cpp and scripts.cpp read. docs/matching.md states the rules."""

import json
import sys
import unicodedata
from collections.abc import Iterable
from itertools import groupby

import regex
from confusable_homoglyphs.confusables import confusables_data

PAGE = 128
EVERYTHING = "".join(map(chr, range(sys.maxunicode + 1)))

# In the order of `Kind` in unicode.h. Where two patterns hold a character, the later one wins.
KINDS = {
    "Symbol": None,
    "Space": r"[\s\x1c-\x1f]",
    "Emoji": r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]",
    "Letter": r"[\p{L}\p{Nl}]",
    "Digit": r"\p{Nd}",
    "Unspaced": r"[[\p{L}\p{Nl}]&&[\p{scx=Hani}\p{scx=Hira}\p{scx=Kana}\p{sc=Tibt}\p{lb=SA}]]",
    "Hangul": r"[\p{L}&&\p{sc=Hang}]",
    "HangulTail": r"[\p{hst=V}\p{hst=T}]",
    "Mark": r"\p{M}",
    "Invisible": r"\p{Default_Ignorable_Code_Point}",
    "Ornament": r"[\p{Join_Control}\p{Variation_Selector}\N{ARABIC TATWEEL}]",
}
OPTIONAL_VOWEL_CLASSES = range(10, 36)  # the combining classes of Hebrew points and Arabic vowel marks

ALIKE = str.maketrans(
    dict.fromkeys(
        "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}"
        "\N{MODIFIER LETTER TURNED COMMA}\N{GRAVE ACCENT}\N{ACUTE ACCENT}\N{HEBREW PUNCTUATION GERESH}",
        "'",
    )
    | {"\N{HYPHEN}": "-", "\N{COMBINING COMMA BELOW}": "\N{COMBINING CEDILLA}"}
)
TYPED_FOR = {"a": "4@", "b": "8", "e": "3", "g": "9", "i": "1!", "l": "1|", "o": "0", "s": "5$", "t": "7+"}
TYPED_FOR |= {"б": "6", "з": "3", "ч": "4", "и": "u"}

# Those of the language table. Both kinds of kana are one, and so are all other scripts.
SCRIPTS = """
Latin Arabic Armenian Bengali Cyrillic Devanagari Ethiopic Georgian Greek Gujarati Gurmukhi Han Hangul Hebrew Kana
Kannada Khmer Lao Malayalam Myanmar Ol_Chiki Oriya Sinhala Tamil Telugu Thai Tibetan Tifinagh Other
""".split()  # noqa: SIM905
LETTERS = {name: rf"\p{{sc={name}}}" for name in SCRIPTS} | {
    "Kana": r"\p{sc=Hira}\p{sc=Kana}",
    "Other": r"^\p{sc=Common}\p{sc=Inherited}",
}
# In the order of `Role` in scripts.cpp, for what is no letter of a script. The later one wins here too.
ROLES = {
    "Sign": None,
    "Plain": r"[\p{Nd}\p{Terminal_Punctuation}\p{Quotation_Mark}\p{Dash}\p{Emoji_Presentation}…]",
    "Space": KINDS["Space"],
    "Unseen": r"[\p{M}\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}ー]",
}


def fold(char: str) -> str:
    canonical = unicodedata.normalize("NFD", char).translate(ALIKE)
    plain = unicodedata.normalize("NFKD", canonical)
    category = unicodedata.category(char)
    # ™ and a footnote's ² must not become part of the word before them, nor ¨ a space.
    spelt_out = len(plain) > 1 and (plain[0] == " " or any(map(str.isalnum, plain)))
    if category == "No" or (category[0] in "SP" and spelt_out):
        plain = canonical
    # I stays: whether it is the capital of i or of ı depends on the entry's language.
    lower = "".join(part if part == "I" else part.casefold() for part in plain)
    return unicodedata.normalize("NFD", lower).translate(ALIKE)


def numbered(patterns: Iterable[str | None]) -> list[int]:
    """For each character, the number of the last pattern that holds it."""
    table = [0] * len(EVERYTHING)
    for number, pattern in enumerate(patterns):
        if pattern:
            for run in regex.finditer(f"(?V1){pattern}+", EVERYTHING):
                table[run.start() : run.end()] = [number] * len(run[0])
    return table


def look_alikes() -> list[int]:
    """Flat pairs: a folded character, then a letter that it can pass for."""
    pairs = {(typed, letter) for letter, signs in TYPED_FOR.items() for typed in signs}
    for letter in filter(str.isalpha, EVERYTHING[:128]):
        for twin in confusables_data.get(letter, []):
            folded = fold(twin["c"]) if len(twin["c"]) == 1 else ""
            if len(folded) == 1 and folded.isalpha() and not folded.isascii() and folded != "ı":
                pairs.add((folded, letter.lower()))
    return [ord(char) for pair in sorted(pairs) for char in pair]


def array(kind: str, name: str, values: list[int]) -> str:
    rows = (",".join(map(str, values[at : at + 32])) for at in range(0, len(values), 32))
    return f"const {kind} {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def paged(kind: str, records: list[int]) -> str:
    pages: dict[tuple[int, ...], int] = {}
    index = [pages.setdefault(tuple(records[at : at + PAGE]), len(pages)) for at in range(0, len(records), PAGE)]
    flat = [record for page in pages for record in page]
    size = f"constexpr uint32_t kPageSize = {PAGE};\n"
    return size + array("uint16_t", "kPageOf", index) + array(kind, "kRecords", flat)


def unicode_tables() -> str:
    """A record is 4 bits of kind, 8 of combining class, 1 for a capital, and where its folding starts (0: itself)."""
    records = numbered(KINDS.values())
    number = {name: index for index, name in enumerate(KINDS)}
    foldings = [0]
    for char in regex.findall(r"[^\p{Cn}\p{Co}\p{Cs}\p{Unified_Ideograph}]", EVERYTHING):
        code, combining = ord(char), unicodedata.combining(char)
        if combining in OPTIONAL_VOWEL_CLASSES:
            records[code] = number["Ornament"]
        folded = " " if records[code] == number["Space"] else fold(char)
        records[code] |= combining << 4 | (unicodedata.category(char) in ("Lu", "Lt")) << 12
        if folded != char:
            records[code] |= len(foldings) << 13
            foldings += [*map(ord, folded), 0]
    return "".join(
        [
            *(f"static_assert(static_cast<int>(Kind::{name}) == {at});\n" for name, at in number.items()),
            f'const char kVersion[] = "{unicodedata.unidata_version}";\n',
            paged("uint32_t", records),
            array("char32_t", "kFoldings", foldings),
            array("char32_t", "kLookAlikes", look_alikes()),
        ]
    )


def script_tables() -> str:
    """A record is 6 bits of role or script, 1 for a capital, and 1 for a character that is a syllable or a word."""
    order = SCRIPTS[::-1]  # so that each wins over Other
    letters = [rf"[[\p{{L}}\p{{M}}]&&[{LETTERS[name]}]]" for name in order]
    records = numbered([*ROLES.values(), *letters])
    main_ranges = [edge for at in range(len(order)) for edge in main_range(records, len(ROLES) + at)]
    for char in regex.findall(r"(?V1)[\p{L}&&\p{sc=Common}&&[\U00010000-\U0010ffff]]", EVERYTHING):
        records[ord(char)] = records[ord(unicodedata.normalize("NFKD", char)[0])]  # a bold or italic letter
    for bit, pattern in (6, r"[\p{Lu}\p{Lt}]"), (7, r"[\p{Ideographic}\p{hst=LV}\p{hst=LVT}]"):
        for char in regex.findall(pattern, EVERYTHING):
            records[ord(char)] |= (records[ord(char)] >= len(ROLES)) << bit
    return "".join(
        [
            *(f"static_assert(k{name} == {at});\n" for at, name in enumerate(ROLES)),
            f"const char* const kNames[] = {{{', '.join(map(json.dumps, order))}}};\n",
            array("uint16_t", "kMainRanges", main_ranges),
            paged("uint8_t", records),
        ]
    )


def main_range(records: list[int], script: int) -> tuple[int, int]:
    """The first and last of the script's longest run of plain letters that no other script breaks."""
    letters = [code for code in range(1 << 16) if records[code] >= len(ROLES)]
    runs = [list(run) for own, run in groupby(letters, records.__getitem__) if own == script]
    run = max(runs, key=lambda codes: sum(not unicodedata.decomposition(chr(code)) for code in codes))
    return run[0], run[-1]
