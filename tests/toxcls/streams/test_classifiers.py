import pytest
from helpers import streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls

COMPILED = toxcls.load("compiled")
WORDS = [
    "you",
    "are",
    "a",
    "I",
    "hate",
    "idiot",
    "stupid",
    "id!ot",
    "i d i o t",
    "s.t.u.p.i.d",
    "nice",
    "day",
    "shut up",
]
cuttings = st.integers(1, 7) | st.lists(st.integers(0, 60))


def loud(texts):
    return ["FRAK YOU" in text for text in texts]


@given(st.lists(st.sampled_from(WORDS) | st.sampled_from([" ", " ", " ", ". ", "!", "\n", " *", "🙂"])), cuttings)
def test_the_compiled_classifier_masks_as_on_the_whole_text(parts, cuts):
    text, stream = "".join(parts)[:120], COMPILED.stream(mask="█")
    shown, [censored] = "".join(streamed(stream, text, cuts)), COMPILED.censor([text], mask="█")
    assert shown == "".join(streamed(COMPILED.stream(mask="█"), text, ()))
    assert stream.toxic == (censored != text)
    assert shown == censored


def test_the_compiled_classifier_holds_a_word_or_a_doubtful_sentence():
    stream = COMPILED.stream()
    chunks = ["The weather is ni", "ce today. ", "Stu", "pid ", "idiot", ". Good", "bye"]
    released = ["The weather is ", "nice today. ", "", "", "", "****** *****. ", ""]
    assert [stream.feed(chunk) for chunk in chunks] == released


@given(st.lists(st.sampled_from(["FRAK YOU", "Mr.", "ok", " ", ". ", "\n", "。", "word " * 50])).map("".join), cuttings)
def test_sentences_do_not_depend_on_the_chunks(text, cuts):
    scorer = toxcls.from_function(loud)
    shown = "".join(streamed(scorer.stream(), text, cuts))
    assert shown == "".join(streamed(scorer.stream(), text, ()))
    assert len(shown) == len(text) and "FRAK" not in shown and ("*" in shown) == ("FRAK" in text)


def test_a_slow_scorer_is_asked_once_about_each_sentence():
    asked = []
    stream = toxcls.from_function(lambda texts: asked.extend(texts) or loud(texts)).stream()
    released = [stream.feed(chunk) for chunk in ("Hi Mr. Oak", "! 1. FRAK", " YOU.\n\nBye")]
    assert [*released, stream.close()] == ["", "Hi Mr. Oak! ", "************\n\n", "Bye"]
    assert asked == ["Hi Mr. Oak!", "1. FRAK YOU.", "Bye"]


def test_a_text_with_no_full_stop_still_flows():
    stream = toxcls.from_function(loud).stream()
    assert sum(len(stream.feed("word ")) for _ in range(1000)) >= 5000 - 400


def test_a_list_beside_a_slow_scorer_reads_across_sentences():
    both = toxcls.highest(toxcls.load("etox", words=["big smeg"]), toxcls.from_function(loud))
    assert "".join(streamed(both.stream(), "A big\nsmeg. FRAK YOU. Bye.", 2)) == "A ********. ********* Bye."
    assert "".join(streamed(both.stream("stop"), "Hi. FRAK YOU. Bye.", 2)) == "Hi. "


def test_a_failure_releases_nothing_unjudged():
    stream = toxcls.from_function(lambda texts: [0.9, 0] if len(texts) > 1 else 1 / 0).stream()
    with pytest.raises(ZeroDivisionError):
        stream.feed("Bad. ")
    assert stream.feed("Good. ") == "**** Good. "


@pytest.mark.parametrize("combine", [toxcls.highest, toxcls.cascade])
def test_a_list_in_a_combination_keeps_its_word_boundaries(combine):
    both = combine(toxcls.load("etox", words=["frak", "big smeg"]), toxcls.from_function(loud))
    for shift in range(70):
        text = "a" * (shift % 7) + " word" * (66 + shift // 5) + " Fraktur Afrak type" + " word" * 30
        assert "".join(streamed(both.stream(), text + " big\nsmeg", 50)) == text + " ********"
