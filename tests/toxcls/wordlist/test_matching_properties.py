from contextlib import nullcontext
from itertools import product
from unicodedata import normalize

import ahocorasick
import numpy as np
import pytest
import reference
from helpers import spans
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls._native import is_blank, line_edges

LETTERS = ["a", "A", "b", "é", "e\u0301", "e\u0323\u0301", "ß", "s", "д", "Д", "ё", "е", "ａ", "𝐛", "1", "क", "का"]
SIGNS = [" ", " ", " ", "\t", "-", "'", "’", "$", ","]
entries = st.lists(st.sampled_from(LETTERS + SIGNS), min_size=1, max_size=4).map("".join).filter(str.strip)
word_lists = st.lists(entries, min_size=1, max_size=5)


def texts_around(words, extra=()):
    return st.lists(st.sampled_from(words * 4 + SIGNS * 2 + LETTERS + list(extra)), max_size=12).map("".join)


@given(word_lists, st.data())
def test_agrees_with_the_plain_reference(words, data):
    allow = data.draw(st.lists(texts_around(words).filter(lambda text: 0 < len(text.strip()) < 9), max_size=2))
    texts = data.draw(st.lists(texts_around(words + allow, ["\u200b", "\0", "\ud800", "\x1b[1;31m"]), max_size=12))
    scorer = toxcls.load("etox", words=words, allow=allow)
    expected = [reference.leftmost_longest(reference.every_match(words, text, allow)) for text in texts]
    assert [[(m.start, m.end) for m in result.matches] for result in scorer.analyze(texts)] == expected
    assert scorer.score(texts).tolist() == [bool(found) for found in expected]


@given(
    st.lists(st.from_regex(r"[ab]{1,3}( [ab]{1,2})?", fullmatch=True), min_size=1),
    st.text("abAB .", max_size=60),
)
def test_agrees_with_pyahocorasick(words, text):
    text = " ".join(text.split())
    peer = ahocorasick.Automaton()
    for word in words:
        peer.add_word(word, len(word))
    peer.make_automaton()
    hits = [(last + 1 - size, last + 1) for last, size in peer.iter(text.lower())]
    whole = [(start, end) for start, end in hits if not text[:start][-1:].isalpha() and not text[end:][:1].isalpha()]
    assert spans(toxcls.load("etox", words=words), text) == reference.leftmost_longest(whole)


@given(st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd", "Po", "Sm"]), min_size=1, max_size=6))
def test_any_entry_is_found_in_either_normal_form(entry):
    scorer = toxcls.load("etox", words=[f"x{entry}x"])
    for form in "NFC", "NFD":
        word = normalize(form, f"x{entry}x")
        assert spans(scorer, f"({word})") == [(1, len(word) + 1)]


AWKWARD = "aiI1!$ -\0\ud800\udc00\u0301\u0307\u200b\u200d\u0640\x1b[m&|性的🇫🇷🏽ﷺ…笨蛋ตาำ바보ᅡ🙂𠀀𝐚"
anything = st.text(st.sampled_from(AWKWARD) | st.characters(), max_size=5)


@pytest.mark.filterwarnings("ignore:the entry")
@given(st.lists(anything, min_size=1, max_size=4), st.booleans(), st.sampled_from(["en", "tr"]), st.data())
def test_fuzz_scan_and_search_agree(words, look_alikes, lang, data):
    """The second weight sends every hit through the exact search; with one weight the table alone decides."""
    try:
        plain = toxcls.load("etox", lang=lang, words=words, look_alikes=look_alikes)
    except toxcls.InputError:
        plain = toxcls.load("etox", lang=lang, words=(words := ["a"]), look_alikes=look_alikes)
    searched = toxcls.load("etox", lang=lang, words=[*words, ("qqqqqq", 0.5)], look_alikes=look_alikes)
    texts = data.draw(st.lists(st.lists(st.sampled_from([*words, " "]) | anything).map("".join), max_size=10))
    results = searched.analyze(texts)
    assert plain.score(texts).tolist() == [result.score for result in results]
    for text, result in zip(texts, results, strict=True):
        edges = [edge for match in result.matches for edge in (match.start, match.end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


@given(
    st.lists(
        st.lists(
            st.sampled_from([b"frak", b" ", b"\n", b"a" * 17, "é笨🙂".encode()]) | st.binary(max_size=2), max_size=6
        )
    )
)
def test_fuzz_utf8_is_read_as_python_reads_it(pieces):
    scorer, rows = toxcls.load("etox", words=["frak", "é笨🙂"]), [*(b"".join(each) for each in pieces), b" " * 999]
    data, edges = b"".join(rows), np.cumsum([0, *map(len, rows)])
    try:
        expected = scorer.score([row.decode() for row in rows]).tolist()
    except UnicodeError:
        with pytest.raises(UnicodeError):
            scorer.score_utf8(data, edges)
    else:
        assert scorer.score_utf8(data, edges).tolist() == expected
    with pytest.raises(ValueError, match="do not fit"):
        scorer.score_utf8(data, edges + 1)


def test_a_newline_ends_a_phrase_only_where_it_ends_a_text():
    scorer, data = toxcls.load("etox", words=["big frak"]), b"big\nfrak\n"
    for edges, expected in ([0, 4, 9], [0, 0]), ([0, 9], [1]), ([0, 0, 9], [0, 1]), ([0, 4, 9], [0, 0]):
        assert scorer.score_utf8(data, np.array(edges)).tolist() == expected


@given(st.lists(st.sampled_from([b"\n", b"a", b"b" * 31]), max_size=99).map(b"".join))
def test_lines_end_after_each_newline(data):
    assert line_edges(data, "\n").tolist() == [0, *(at + 1 for at, byte in enumerate(data) if byte == 10)]


@pytest.mark.parametrize("padding", [1, 99])
def test_every_letter_of_the_first_plane_is_read_in_utf8(padding):
    """Among few other bytes, Chinese is decoded first."""
    letters = [letter for letter in map(chr, range(0x80, 0x10000)) if letter.isalpha() and not is_blank(letter)]
    scorer = toxcls.load("etox", words=[(letter, (1 + at % 97) / 97) for at, letter in enumerate(letters)][::7])
    texts = [" " * padding + letter for letter in letters]
    rows = [text.encode() for text in texts]
    assert (scorer.score_utf8(b"".join(rows), np.cumsum([0, *map(len, rows)])) == scorer.score(texts)).all()


@pytest.mark.parametrize("before", ["", "笨" * 99, *(" " * size for size in (126, 127))], ids=len)
@pytest.mark.parametrize("end", [b"", b"\x80\n"])
def test_utf8_is_refused_exactly_where_python_refuses_it(before, end):
    """Those places are where one lane takes over from another."""
    scorer = toxcls.load("etox", words=["frak"])
    for sequence in product(b"\x41\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xed\xef\xf0\xf4\xff", repeat=3):
        row = before.encode() + bytes(sequence) + end
        is_valid = "\ufffd" not in row.decode(errors="replace")
        with nullcontext() if is_valid else pytest.raises(UnicodeError):
            scorer.score_utf8(row + b" " * 999 + b"\n", np.array([0, len(row), len(row) + 1000]))
