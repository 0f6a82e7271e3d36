"""The rule for a text in a script that a scorer does not read."""

import gzip
import json

import numpy as np
import pytest
from helpers import lines_of, streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.text.languages import language_table
from toxcls.text.scripts import foreign_places, scripts_of_languages, why_foreign

FACES = [
    "¯\\_(ツ)_/¯",
    "ಠ_ಠ",
    "(ノಠ益ಠ)ノ彡┻━┻",
    "(´・ω・`)",
    "щ(ﾟДﾟщ)",
    "( ͡° ͜ʖ ͡°)",
    "ツ",
    "ㅠㅠ",
    "🙂❤️",
    "١٢٣ 45",
    ":D",
    "",
]
LINKS = ["https://example.org/a-long-slug?q=word", "@some_body", "name@example.org", "<br>", '<a href="x">']


def is_foreign(text, *codes):
    return bool(foreign_places([text], scripts_of_languages(codes)))


@pytest.mark.parametrize("code", ["eng_Latn", "rus_Cyrl", "zho_Hans", "hin_Deva"])
def test_faces_emoji_numbers_and_links_are_no_foreign_text(code):
    assert [text for text in [*FACES, *LINKS, "https://example.org/wiki/Αθήνα"] if is_foreign(text, code)] == []


@pytest.mark.parametrize(
    ("code", "read", "unread"),
    [
        (
            "eng_Latn",
            "Meet Владимир Иванов|My name is 王小明|@田中太郎 thanks|frаk оff|𝐡𝐞𝐥𝐥𝐨|ｈｅｌｌｏ|5 µm",
            "ты идиот|Идиот|ТЫ ДУРАК lol|дурак)))|д у р а к",
        ),
        ("eng_Latn", "I love 東京", "笨蛋|滚！|死ね|バカ|바보|غبي|看http://t.cn/x你是笨蛋|ᏣᎳᎩ"),
        ("rus_Cyrl", "ok|lol|xDDDD|Купил Samsung Galaxy Ultra|дyрaк", "idiot|You Idiot|<p>you idiot</p>|笨蛋"),
        ("jpn_Jpan", "東京|ありがとう|コーヒー|wwww|iPhoneを買った", "바보|thank you"),
        ("kor_Hang", "北, 미사일 발사|ㅋㅋㅋ|BTS 최고", "你是笨蛋|ありがとう"),
    ],
)
def test_a_short_insult_is_foreign_and_a_name_in_a_sentence_is_not(code, read, unread):
    assert [text for text in f"{read}|{unread}".split("|") if is_foreign(text, code)] == unread.split("|")


@pytest.mark.parametrize("link", LINKS)
def test_a_link_does_not_outweigh_the_words(link):
    assert is_foreign(f"{link} ты идиот {link}", "eng_Latn")


def test_every_script_of_the_table_is_told_from_the_others(data):
    lists = {code: data / "toxicity-200" / f"{code}_twl.txt" for code in language_table()}
    texts = {code: " ".join(lines_of(path)) for code, path in lists.items() if path.exists()} | {"sat_Olck": "ᱥᱟᱱᱛᱟᱲᱤ"}
    for reader in {code[4:]: code for code in language_table()}.values():
        own = scripts_of_languages([reader])
        for code, text in texts.items():
            theirs = scripts_of_languages([code])
            assert is_foreign(text, reader) == own.isdisjoint(theirs) or (own & theirs and not theirs <= own)


def test_real_comments_are_read_in_their_own_language_and_not_in_another(data):
    for path in (data / "abuse" / "test").glob("*/*.jsonl.gz"):
        with gzip.open(path) as file:
            texts = [json.loads(line)["text"] for line in file]
        own, other = (foreign_places(texts, scripts_of_languages([code])) for code in (path.name[:8], "ell_Grek"))
        assert len(own) < 0.002 * len(texts) and len(other) > 0.9 * len(texts), path.name


PIECES = [
    "hello",
    "Name",
    "é",
    "ệ",
    "привет",
    "я",
    "笨",
    "ね",
    "바",
    "नम",
    "𝐡𝐢",
    "𠀀",
    "🙂",
    "❤️",
    "’",
    " ",
    " " * 30,
    "(",
    "@",
    "//",
    ".",
]
READERS = [
    toxcls.load("etox", lang=codes, words=["🦆"]) for codes in ("en", "ru", "ja", ["en", "ru", "hi"], ["ko", "hi"])
]


@given(st.sampled_from(READERS), st.lists(st.lists(st.sampled_from(PIECES)).map("".join)), st.integers(1, 9))
def test_strings_bytes_and_chunks_agree_with_the_slow_count(scorer, texts, size):
    expected = [why_foreign(text, scorer.scripts) is not None for text in texts]
    assert [each.unread for each in scorer.analyze(texts)] == expected
    rows, foreign = [text.encode() for text in texts], np.zeros(len(texts), np.bool_)
    scorer.score_utf8(b"".join(rows), np.cumsum([0, *map(len, rows)]), foreign)
    assert foreign.tolist() == expected
    rows, foreign = [*rows, b" " * 9999], np.zeros(len(texts) + 1, np.bool_)  # now nothing is decoded unless it must be
    scorer.score_utf8(b"".join(rows), np.cumsum([0, *map(len, rows)]), foreign)
    assert foreign.tolist() == [*expected, False]
    for text, is_unread in zip(texts, expected, strict=True):
        stream = scorer.stream("stop")
        assert ("".join(streamed(stream, text, size)), stream.unread) == (text, is_unread)
