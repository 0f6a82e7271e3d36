"""Disguised spellings and wildcards."""

import base64
import pickle
import random
import re

import pytest
from helpers import disguises_of
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.wordlist.compiling import PLAYERS

WORDS = ["frak", "smeg", "sag", "big toss", "loser", "burk", "笨蛋", "바보", "ass", "frit"]


def found(text, words=WORDS, **options):
    [result] = (scorer := toxcls.load("etox", words=words, **options)).analyze([text])
    assert scorer.score([text])[0] == result.score
    return [text[match.start : match.end] for match in result.matches]


@pytest.mark.parametrize(
    "word",
    [
        *("f r a k", "f.r.a.k", "F. R. A. K", "f - r - a - k", "f_r_a_k", "fr.ak", "f-rak", "s a g", "笨 蛋", "笨*蛋"),
        *("fr*k", "f**k", "f#ak", "sm_g", "sm@g", "s*g", "f***", "fr**a**k", "fr~~a~~k", "fr<b>a</b>k"),
        *("笨1蛋", "笨🙂@蛋", "바1보", "바!보", "fr&cak"),
        *("fräk", "fr̷a̷k̷", "frakk", "ffrak", "smeeg", "5ag", "big_toss", "BigToss", "bvrk", "b i g t o s s", "big t0ss"),
    ],
)
def test_a_disguise_is_one_match(word):
    text = f"what a {word}, I say"
    assert (found(text, look_alikes=True), found(text)) == ([word], [])
    assert bool(found(text, look_alikes=PLAYERS)) == ("&" in word or (word[0] in "笨바" and " " not in word))


@pytest.mark.parametrize("written", disguises_of("frak"))
@pytest.mark.parametrize("look_alikes", [True, PLAYERS])
def test_a_players_disguise_is_one_match(written, look_alikes):
    assert found(f"what a {''.join(written)}, I say", look_alikes=look_alikes) == [written[1]]


def test_flags_are_letters_only_where_they_are_not_shown_as_flags():
    assert found("🇫\u2060🇷🇮🇹 🇺🇸frak🇺🇸 🇫\u200b🇷🇮🇹", look_alikes=True) == ["frak", "🇫\u200b🇷🇮🇹"]


@pytest.mark.parametrize(
    ("name", "part"),
    [
        *[("frak99", "frak"), ("99frak", "frak"), ("FrakLord99", "Frak"), ("#FrakThis", "Frak"), ("@bigSag", "Sag")],
        *[("xXFrakLordXx", "Frak"), ("#WhatAFrak", "Frak"), ("FRAKLord", "FRAK"), ("Fr4kLord", "Fr4k")],
    ],
)
def test_a_part_of_a_name(name, part):
    assert (found(f"ask {name} now", look_alikes=True), found(name)) == ([part], [])


@pytest.mark.parametrize(
    "text",
    [
        *("F r a k t u r", "r e f r a k", "f.r.a.k.t.u.r", "fr ak", "it's a g", "s.ag", "so big. Toss it", "looser"),
        *("Fraktur", "FRAKTUR", "FrakturFont", "*fra* and **fr**", "***f***", "*rak", "sagg", "sa'g"),
        *("🇫🇷🇮🇹", "🅵🆁🅰🅺🆃🆄🆁", "🆁🅴🅵🆁🅰🅺", "cl🅰ss", "drum&bass", "ꜰʀᴀᴋᴛᴜʀ", "笨，蛋", "바 보"),
        *("Galaxy S49", "wait 54g", "bearing SAG6205", "xK9FrakQ2ab", "FrakZx81Lq0aB7/9q+fr4k/Zz=="),
        *("https://example.org/fr4k/x?id=Frak99", "www.FrakLord.org", "example.org/f.r.a.k"),
    ],
)
def test_what_only_looks_like_a_disguise(text):
    assert found(text, look_alikes=True) == []


def test_a_link_ends_and_keeps_its_plain_matches():
    assert found("https://example.org/frak/fr4k fr4k", look_alikes=True) == ["frak", "fr4k"]


def test_base64_is_left_alone():
    rng = random.Random(0)
    codes = [base64.b64encode(rng.randbytes(90)).decode() for _ in range(200)]
    planted = [re.sub(r"(?<=^.{60})", "aFrak9", code) for code in codes]
    assert toxcls.load("etox", words=["frak"], look_alikes=True).score(planted).sum() == 0


def test_other_languages_keep_their_accents_and_double_letters():
    options = {"lang": "es", "look_alikes": True, "words": ["pena", "uva", "caño"]}
    assert found("peña penna úva péna penaa peeena", **options) == ["péna", "penaa", "peeena"]


def test_a_listed_everyday_word_is_still_found():
    assert found("looser", ["loser", "looser"], look_alikes=True) == ["looser"]


def test_wildcards():
    words = ["frak*", "*smeg", "*gorr*", "big toss*", "f**k", "*蛋*"]
    text = "Frakking refrak ultrasmeg smegs ungorram big tosser f**k fork 笨蛋吗 Fraktur"
    expected = ["Frakking", "ultrasmeg", "ungorram", "big tosser", "f**k", "蛋"]
    assert found(text, words, wildcards=True, allow=["Fraktur"]) == expected
    assert found("fr4kking BigFrakker", words, wildcards=True, look_alikes=True) == ["fr4kking", "Frakker"]
    scorer = toxcls.load("etox", words=words, wildcards=True)
    assert pickle.loads(pickle.dumps(scorer)).score(["fraks"]) == 1 and "wildcards:yes" in scorer.signature


def test_a_star_without_the_option_is_refused():
    with pytest.raises(toxcls.InputError, match="--wildcards"):
        found("fraks frak*", ["frak*"])


@given(st.lists(st.from_regex(r"\*?[ab]{1,3}\*?", fullmatch=True), min_size=1), st.text("abA1 .", max_size=30))
def test_wildcards_agree_with_a_regular_expression(words, text):
    pattern = r"\b(?:" + "|".join(word.replace("*", r"\w*") for word in words) + r")\b"
    assert found(text, words, wildcards=True) == re.findall(pattern, text, re.IGNORECASE)


PIECES = [*"abAB4 .*_-<>/'@!é\u0301蛋바", "ab", "aba", "Abab", " a b a ", "://", "www.", "<b>", "a1B2a3", "\u200d"]
PIECES += [*"&§|🇦🇧🅰ᴀ性的目", "&#aaaaaa", "\x1b[", "1m"]
typed = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
listed = st.lists(
    st.sampled_from(["aba", "abab", "ab", "ab ba", "ab-", "a.b", "aba*", "*bab", "*ba*", "é", "바*", "蛋蛋", "性"])
)


@given(listed.filter(bool), typed, st.sampled_from(["en", "fr"]), st.booleans(), st.data())
def test_the_table_the_search_and_the_stream_agree(words, text, lang, wildcards, data):
    allow = data.draw(st.lists(st.sampled_from(["abab", "aba b", "a b a b", "Abab4"]), max_size=1))
    options = {"lang": lang, "allow": allow, "wildcards": wildcards}
    words = [word if wildcards else word.replace("*", "**") for word in words]  # two stars are plain characters
    scorer = toxcls.load("etox", words=words, look_alikes=data.draw(st.sampled_from([True, PLAYERS])), **options)
    stream, cut = scorer.stream(), data.draw(st.integers(1, 3))
    shown = "".join(stream.feed(text[at : at + cut]) for at in range(0, len(text), cut)) + stream.close()
    assert [shown] == scorer.censor([text])
    assert scorer.score([text]) >= toxcls.load("etox", words=words, **options).score([text])
    assert scorer.score([text]) == stream.toxic
