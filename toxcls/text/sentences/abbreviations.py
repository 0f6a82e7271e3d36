"""Tells the full stop of an abbreviation, an initial or an ordinal from that of a sentence."""

import re

# Names bring their titles into every language.
_TITLES = """
    Adm Capt Col Cpl Det Dr Dra Fr Ft Gen Gov Hon Insp Lt Maj MM Messrs Mgr Mlle Mme Mr Mrs Ms Mt Pr Prof Rep Rev Sen
    Sgt Sr Sra Srta St Ste Supt cf v vs
"""
_OWN = {
    "de": "Abs Hl Nr bzw ca evtl ggf inkl sog vgl",
    "es": "Dña EE Gral Lic Sta Sto Ud Uds",
    "fr": "Me Rév av bd c env",
    "hi": "डॉ प्रो श्री",
    "ig": "Dk Mz",
    "ro": "Dl Dna Sf dl dna dr nr str",
    "ru": "Дж Св св ул",
    "ta": "டாக்டர் திரு திருமதி திருமிகு செல்வி செயின்ட் ரெவ்",
    "tr": "Av Bkz Cad Doç Sn Sok",
}
_BEFORE_A_NAME = {language: {*_TITLES.split(), *words.split()} for language, words in (_OWN | {"": ""}).items()}
_MAY_END_A_SENTENCE = {"Bros", "Co", "Corp", "Inc", "Jr", "Ltd", "UU", "etc", "usw", "г", "им"}
_BEFORE_A_NUMBER = re.compile(r"(?i:nos?|nr|art|fig|vol|pp|ch|jan|feb|mar|apr|aug|sept?|oct|nov|dec)")
# These have a capital only at the start of a sentence.
_OPENERS = {
    "de": "Aber Als Auch Danach Dann Das Der Die Diese Doch Ein Eine Er Es Ich Im In Sie Und Wir",
    "en": "But He However I If In It She That The Then There These They This We What When You",
    "es": "El Ella En Es Esto La Las Los Pero Sin Un Una Él",
    "fr": "Ce Cela Cette Elle Elles En Il Ils Je Les Mais Nous Un Une",
    "ro": "Acest Această Dar Ea Ei El În",
    "ru": "Вы Мы На Но Однако Он Она Они По Это",
    "tr": "Ama Ancak Ayrıca Ben Biz Bu",
}
_WRITE_ORDINALS_SO = "az bs cs da de et eu fi fo hr hu is lb lv nb nn no pl sk sl sr tk tr"
_ORDINAL = re.compile(r"(?:\d{1,3}[./–-])?\d{1,2}|\d{3}|[IVX]+")
_LETTERS = re.compile(r"[^\W\d_]{1,2}(?:\.-?[^\W\d_]{1,2})+")
_LAST_WORD = re.compile(r"[^\s\"“”„‘«»(\[、，\u3040-\u9fff]*$")


def is_abbreviation(before: str, following: str, language: str) -> bool:
    """Whether the full stop after the text `before` belongs to its last word."""
    word = _LAST_WORD.findall(before)[0].lstrip("'")
    last = re.split("[-–—/'’]", word)[-1]
    if last in _BEFORE_A_NAME.get(language, _BEFORE_A_NAME[""]):
        return True
    if following[:1].isdigit() and _BEFORE_A_NUMBER.fullmatch(last):
        return True
    is_ordinal = language in _WRITE_ORDINALS_SO.split() and _ORDINAL.fullmatch(word)
    is_short = (
        is_ordinal or last in _MAY_END_A_SENTENCE or _is_initials(word, last) or _is_listed(last, following, language)
    )
    return is_short and not is_opener(following, language)


def is_opener(word: str, language: str) -> bool:
    return word in _OPENERS.get(language, "").split()


def _is_initials(word: str, last: str) -> bool:
    if "\u0900" <= last[-1:] <= "\u0dff":  # Indian scripts spell a letter's name out
        return sum(map(str.isalpha, last.rpartition(".")[2])) <= 2
    if "\u0e00" <= last[-1:] <= "\u0e7f":  # Thai has no other use for a full stop
        return True
    is_letter = len(last) == 1 and (last.isupper() or (last == word and "\u0600" <= last <= "\u06ff"))
    return is_letter or bool(_LETTERS.fullmatch(last))


def _is_listed(word: str, following: str, language: str) -> bool:
    """sentencex has the abbreviations of many languages."""
    import sentencex

    probe = f"Xx {word}. {following.capitalize()} xx"
    return word[-1:].isalpha() and word.isprintable() and len(sentencex.segment(language, probe)) == 1
