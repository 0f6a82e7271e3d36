import pytest
from hypothesis import given
from hypothesis import strategies as st

from toxcls import InputError
from toxcls.documents.lines import divided
from toxcls.documents.subtitles import Srt, WebVtt


def srt(*texts, step=2, shift=0):
    def time(seconds):
        return f"00:{int(seconds) // 60:02}:{seconds % 60:06.3f}".replace(".", ",")

    times = (f"{time(shift + at * step)} --> {time(shift + (at + 1) * step)}" for at in range(len(texts)))
    return "\n".join(f"{at}\n{when}\n{text}\n" for at, (when, text) in enumerate(zip(times, texts, strict=True), 1))


@pytest.mark.parametrize(
    ("cues", "texts"),
    [
        (["We went\nto the sea.", "It rained."], ["We went to the sea.", "It rained."]),
        (["We went to", "Paris in May."], ["We went to Paris in May."]),
        (["I think...", "...that it is.", "Well...", "No."], ["I think... ...that it is.", "Well...", "No."]),
        (["- We went\n- Where to", "in May?"], ["We went", "Where to in May?"]),
        (["THE COAST", "We are here.", "[gulls]", "Look", "ANNA: Yes."], None),
        (["Happy days", "Here again"], None),
        (["我们去了", "海边。"], ["我们去了海边。"]),
        (["It is\n-5 <or so> today."], ["It is -5 <or so> today."]),
        (["1984", "Yes.\n\n42 of them."], ["1984 Yes.", "42 of them."]),
        (["A <i>big\nred</i> car."], ["A <g1>big red</g1> car."]),
    ],
)
def test_the_sentences(cues, texts):
    assert Srt(srt(*cues)).texts == (texts or cues)


def test_a_long_pause_ends_a_sentence():
    assert Srt(srt("We went") + "\n" + srt("to the sea.", shift=9)).texts == ["We went", "to the sea."]


@pytest.mark.parametrize(
    ("cues", "translation", "expected"),
    [
        (
            ["If it rains,", "we stay at home."],
            "S'il pleut demain, nous restons.",
            ["S'il pleut demain,", "nous restons."],
        ),
        (["<i>Thank you</i>\n<i>so much.</i>"], "Merci !", ["<i>Merci !</i><i></i>"]),
        (["Thank", "you."], "Merci.", ["Merci.", "Merci."]),
        (["We went", "to the sea."], "我们去了海边。", ["我们", "去了海边。"]),
        (["We go\nnow."], "Un\n\n2\n-->", ["Un  2\n→"]),
        (["We go\nnow."], "", ["…"]),
        (["It is a", "<b>red</b> car."], "x", None),
    ],
)
def test_a_translation_is_shared_out(cues, translation, expected):
    document = Srt(srt(*cues))
    if expected:
        assert document.translated([translation]) == srt(*expected)
    assert bool(document.doubts(document.units[0], translation)) == (
        len(cues) > 1 and " " not in translation.replace("去", " ")
    )


def test_times_inside_a_cue_never_go_back():
    content = "WEBVTT\n\n00:01.000 --> 00:04.000\na <00:02.000>b <00:03.000>c\n"
    assert WebVtt(content).translated(["A <x2/>B <x1/>C"]) == content.upper()


@given(
    st.lists(st.sampled_from(["a", "été,", "{a b}", "<g1>long", "word</g1>"]), min_size=1),
    st.lists(st.integers(1, 50), min_size=1),
)
def test_shares_hold_every_word_and_none_is_empty_while_there_are_words(words, weights):
    shares = divided(" ".join(words), weights)
    assert " ".join(filter(None, shares)) == " ".join(words)
    assert [bool(share) for share in shares] == [at < len(words) for at in range(len(weights))]


def pairs(source, target):
    return [tuple(unit and unit.text.plain for unit in pair) for pair in Srt(target).matched(Srt(source))]


def test_the_same_cues_are_matched_by_number_even_if_shifted():
    source, target = srt("One,", "two.", "- Yes?\n- No."), srt("Un.", "Deux.", "- Oui ?\n- Non.", shift=30)
    assert pairs(source, target) == [("One, two.", "Un. Deux."), ("Yes?", "Oui ?"), ("No.", "Non.")]


def test_other_cues_are_matched_by_time():
    source, target = (
        srt("One.", "Two.", "Three.", "Four.", "Five."),
        srt("Un, deux.", "Trois, quatre.", step=4, shift=0.3),
    )
    assert pairs(source, target) == [("One. Two.", "Un, deux."), ("Three. Four.", "Trois, quatre."), ("Five.", None)]


@pytest.mark.parametrize(
    ("content", "cause"), [("Hello\n", "no cue"), ("1\n00:01 --> 00:02\nHi\n", "line 2: the times")]
)
def test_other_files_are_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        Srt(content)
