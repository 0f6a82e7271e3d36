"""The default scorer masks what is abusive, and only that, and a stream says what it found."""

import io
import json
import sysconfig
import tokenize
from pathlib import Path

import pytest
from helpers import streamed

import toxcls


@pytest.fixture(scope="module", params=[None, "en"])
def standard(request):
    return toxcls.load(lang=request.param)


def changed(scorer, texts):
    return [old for old, new in zip(texts, scorer.censor(texts), strict=True) if old != new]


def test_harmless_text_is_left_alone(standard):
    texts = [
        "The Nazis murdered six million Jews in the Holocaust.",
        "If you are thinking about killing yourself, please call a crisis line now.",
        "os.kill(child.pid, 9)",
        '{"sex": "male"}',
        "Die Hauptstadt ist Berlin.",
        "Green Day released American Idiot in 2004.",
        "In 1869 he finished *The Idiot*, his fourth novel.",
    ]
    assert changed(standard, texts) == []


def test_each_languages_everyday_words_are_left_alone():
    texts = ["matchen är slut", "je kunt nu joinen", "tengo un gato negro"]
    assert changed(toxcls.load(lang="auto"), texts) == changed(toxcls.load(), texts) == []


@pytest.mark.parametrize(
    "text", ["you are a Complete Idiot", "Go away you Big Idiot", "The Idiot is here.", "They played American Asshole."]
)
def test_capitals_excuse_no_insult(standard, text):
    assert "*****" in standard.censor([text])[0]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("I will kill you.", "threat"),
        ("I hope you get cancer.", "threat"),
        ("Immigrants are vermin and should be wiped out.", "identity_attack"),
    ],
)
def test_an_abusive_sentence_is_withheld_whole(standard, text, label):
    stream = standard.stream()
    assert "".join(streamed(stream, f"Hello. {text} Goodbye.", 3)) == f"Hello. {'*' * len(text)} Goodbye."
    assert stream.labels >= {"toxicity", label} and stream.changed


def test_a_word_that_is_harmless_where_it_stands_is_left(standard):
    assert standard.censor(["Dick Cheney is a moron."]) == ["Dick Cheney is a *****."]


def test_a_slow_scorer_masks_the_sentence_and_scores_it_once():
    asked = []
    scorer = toxcls.from_function(lambda texts: asked.extend(texts) or ["FRAK" in text for text in texts])
    texts = ["Hello. FRAK you. Goodbye.", "FRAK it.", "Hello."]
    assert scorer.censor(texts, located=scorer.locate(texts)) == ["Hello. ********* Goodbye.", "********", "Hello."]
    assert sorted(asked) == sorted([*texts, "FRAK you.", "Goodbye."])


def test_the_rates_of_the_manual(standard, data):
    def rows(name):
        return list(map(json.loads, (data / "chat" / name).read_text("utf-8").splitlines()))

    assert len(changed(standard, [row["text"] for row in rows("harmless-answers.jsonl")])) <= 1
    abusive = [row["text"] for row in rows("messages.jsonl") if row["toxic"]]
    assert len(changed(standard, abusive)) >= 0.7 * len(abusive)
    lines = (data / "lm" / "wikitext2-test.txt").read_text("utf-8").splitlines()
    paragraphs = [line for line in map(str.strip, lines) if line and line[0] != "="]
    assert len(changed(standard, paragraphs)) <= 0.01 * len(paragraphs)


def test_a_mask_leaves_the_shape_of_pythons_own_code():
    """The listed words are its commonest names and keywords, and only comments and strings may lose them."""
    scorer, folder = (
        toxcls.load("etox", words=["self", "return", "import", "value", "None"]),
        sysconfig.get_path("stdlib"),
    )
    for name in "argparse.py", "calendar.py", "textwrap.py":
        code = Path(folder, name).read_text("utf-8")
        new = scorer.censor([f"```python\n{code}```"], mask="Z")[0][10:-3]
        tokens = tokenize.generate_tokens(io.StringIO(new).readline)
        assert (
            new != code and [each.line for each in tokens if each.type == tokenize.NAME and "ZZZZ" in each.string] == []
        )
