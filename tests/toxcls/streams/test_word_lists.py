import pytest
from helpers import streamed
from hypothesis import assume, given
from hypothesis import strategies as st

import toxcls
from toxcls._native import is_blank

SPACED = [
    "a",
    "A",
    "b",
    "ab",
    "1",
    "4",
    "@",
    "$",
    "!",
    "é",
    "e",
    "\u0301",
    "\u200b",
    "\u0640",
    "…",
    "ﷺ",
    "🙂",
    "\ud800",
]
UNSPACED = [*"笨蛋你是吗性重要。㍿", "ตา", "ำ", "ควาย", "바보", "들", "은", "보", "a", "\u200b"]
GAPS = [" ", " ", "\n", "-", ","]


@st.composite
def cases(draw):
    letters = draw(st.sampled_from([SPACED, UNSPACED, SPACED + UNSPACED]))
    phrases = st.lists(st.sampled_from(letters + GAPS), min_size=1, max_size=3).map("".join)
    words = draw(
        st.lists(phrases.filter(lambda text: "\ud800" not in text and not is_blank(text)), min_size=1, max_size=4)
    )
    parts = st.sampled_from(words * 5 + letters + GAPS)
    allow = draw(st.lists(st.lists(parts, min_size=2, max_size=3).map("".join), max_size=2))
    weighted = [(word, draw(st.sampled_from([1, 1, 0.3]))) for word in words]
    try:
        scorer = toxcls.load("etox", words=weighted, allow=allow, look_alikes=draw(st.booleans()))
    except toxcls.InputError:
        assume(False)
    text = "".join(draw(st.lists(st.sampled_from([*words, *allow]) | parts, max_size=30)))
    text *= draw(st.sampled_from([1, 1, 1, 40]))  # past the segmenter's longest excerpt
    return scorer, text, draw(st.integers(1, 5) | st.lists(st.integers(0, len(text))))


@given(cases())
def test_any_cutting_gives_censor_and_so_no_character_of_a_match(case):
    scorer, text, cuts = case
    stream, [expected] = scorer.stream(mask="█"), scorer.censor([text], mask="█")
    assert "".join(streamed(stream, text, cuts)) == expected
    assert (stream.toxic, stream.stopped) == (expected != text, False)


@given(cases())
def test_stopping_gives_all_before_the_first_match(case):
    scorer, text, cuts = case
    stream, [censored] = scorer.stream("stop"), scorer.censor([text], mask="█")
    assert "".join(streamed(stream, text, cuts)) == censored.partition("█")[0]
    assert stream.stopped == stream.toxic == (censored != text)


@given(st.text("ab ", max_size=20))
def test_only_what_may_yet_match_is_held(text):
    entries = ["ab", "ba b"]
    shown = toxcls.load("etox", words=entries).stream().feed(text)
    held = " ".join(text[len(shown) :].split()) + " " * text.endswith(" ")
    assert len(shown) == len(text) or any(entry.startswith(held) for entry in entries)


@pytest.mark.parametrize(
    ("options", "chunks", "released"),
    [
        (
            {},
            ["What the fr", "ak is this? I like ", "Frak", "tur type."],
            ["What the ", "**** is this? I like ", "", "Fraktur type.", ""],
        ),
        ({}, ["oh frak"], ["oh ", "****"]),
        ({"allow": ["in Frak Street"]}, ["in ", "Frak ", "Street", "."], ["in ", "", "", "Frak Street.", ""]),
        ({"allow": ["in Frak Street"]}, ["in ", "Frak ", "Stress"], ["in ", "", "**** Stress", ""]),
        ({}, ["你是笨", "蛋吗", "？好"], ["你是", "", "**吗？好", ""]),
    ],
)
def test_what_each_chunk_releases(options, chunks, released):
    stream = toxcls.load("etox", words=["frak", "笨蛋"], **options).stream()
    assert [*map(stream.feed, chunks), stream.close()] == released


def test_a_match_may_be_held_open_for_any_length():
    text = "big" + " \u200b" * 50_000 + "frak!"
    scorer = toxcls.load("etox", words=["big frak"])
    assert "".join(streamed(scorer.stream(), text, 1)) == "*" * (len(text) - 1) + "!"


def test_two_lists_together():
    both = toxcls.highest(toxcls.load("etox", words=["big frak"]), toxcls.load("etox", words=["frak", "smeg"]))
    assert "".join(streamed(both.stream(), "smeg, a big frak", 1)) == "****, a ********"
    assert "".join(streamed(both.stream("stop"), "a big frak", 1)) == "a "


def test_misuse():
    scorer = toxcls.load("etox", words=["frak"])
    for options in {"on_toxic": "drop"}, {"mask": "**"}:
        with pytest.raises(toxcls.InputError):
            scorer.stream(**options)
    stream = scorer.stream()
    with pytest.raises(TypeError, match="not bytes"):
        stream.feed(b"frak")
    assert [stream.feed("frak"), stream.close(), stream.close()] == ["", "****", ""]
    with pytest.raises(toxcls.InputError, match="closed"):
        stream.feed("more")
