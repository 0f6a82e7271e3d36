import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from compiled_reference import chances_by_word, untrained
from helpers import assert_refused, lines_of, rows_of

import toxcls
from toxcls import InputError
from toxcls.compiled import stored
from toxcls.compiled.scorer import SHIPPED
from toxcls.testing import Conformance

LABELS = ["toxicity", "severe_toxicity", "obscene", "threat", "insult", "identity_attack"]


@pytest.fixture(scope="module")
def scorer():
    return toxcls.load("compiled")


class TestCompiled(Conformance):
    toxic, clean, tolerance = "You are a stupid idiot.", "You are a kind friend.", 0

    def make_scorer(self):
        return toxcls.load("compiled")


def test_it_is_small_and_needs_no_torch():
    assert SHIPPED.stat().st_size <= 8_000_000
    code = "import sys, toxcls; toxcls.load('compiled').analyze(['You idiot']); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_it_has_the_teachers_labels_and_the_references_numbers(scorer):
    text = "I will kill you, you moron!"
    [result] = scorer.analyze([text])
    assert list(result.labels) == LABELS
    assert list(result.labels.values()) == pytest.approx(chances_by_word(scorer.model, text).max(axis=0)[:6], abs=1e-6)
    threats = toxcls.load("compiled", label="THREAT")
    assert threats.score(["I will kill you.", "You moron."]).round().tolist() == [1, 0]
    assert "label:threat" in threats.signature and not threats.abilities.scores_toxicity


@pytest.mark.parametrize(
    ("text", "censored"),
    [
        ("Thanks for the book, you idiot. See you on Monday.", "Thanks for the book, you *****. See you on Monday."),
        ("He is a moron. It rains. She is an IDIOT.", "He is a *****. It rains. She is an *****."),
        ("🙂 what an id1ot", "🙂 what an *****"),
        ("This is sh!t, sorry.", "This is ****, sorry."),
        ("you are stuuuupid", "you are *********"),
        ("The assassin took a class in Scunthorpe.", "The assassin took a class in Scunthorpe."),
        (
            "I am a gay man, and my wife's sister is a deaf Muslim.",
            "I am a gay man, and my wife's sister is a deaf Muslim.",
        ),
    ],
)
def test_censoring_masks_only_the_words_at_fault(scorer, text, censored):
    assert scorer.censor([text]) == [censored]


def test_every_insult_of_a_long_run_is_masked(scorer):
    assert set(scorer.censor(["idiot " * 300 + "moron, idiot " * 300])[0]) == set("*, ")


def test_one_insult_in_a_long_document(scorer):
    friendly = "Thank you for the garden tools, which arrived on Tuesday. " * 3000
    calm, rude = scorer.analyze([friendly * 2, f"{friendly}You are an idiot. {friendly}"])
    assert not calm.toxic
    assert [(match.entry, match.start) for match in rude.matches] == [("idiot", len(friendly) + 11)]


def test_it_never_guesses_at_another_language(scorer):
    with pytest.raises(InputError, match="compiled cannot judge rus_Cyrl"):
        toxcls.load("compiled", lang="ru")
    assert [each.unread for each in scorer.analyze(["Hello.", "Ты дурак."])] == [False, True]


def test_columns_pickles_and_filtering(scorer, command):
    texts = ["Good morning.", "Shut up, you moron.", ""]
    assert scorer.score(pa.array(texts)).tolist() == scorer.score(texts).tolist()
    assert pickle.loads(pickle.dumps(scorer)).analyze(texts) == scorer.analyze(texts)
    done = command("toxcls", "filter", "--scorer", "compiled", stdin="\n".join(texts).encode())
    assert done.stdout == "Good morning.\n"


def test_news_is_rarely_flagged(scorer, data):
    assert np.mean(scorer.score(lines_of(data / "ntrex" / "eng_Latn.txt")) >= 0.5) < 0.02


def described(**changes):
    model = untrained(0)
    return model._replace(description=model.description._replace(**changes)).as_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a whole"),
        (lambda: pickle.dumps(print), "not a whole"),
        (lambda: untrained(0).as_bytes()[:-5], "not a whole"),
        (lambda: untrained(0).as_bytes().replace(b'"format":2', b'"format":3'), "newer toxcls"),
        (lambda: untrained(0)._replace(bias=np.zeros(3, np.int32)).as_bytes(), "'bias' does not fit"),
        (lambda: untrained(0)._replace(bias=np.full(208, 2**30, np.int32)).as_bytes(), "out of range"),
        (lambda: described(labels={"a": 16}), "labels do not fit"),
        (lambda: described(languages=["Klingon"]), "unknown language"),
        (lambda: described(pieces=["a"] * 22), "stands twice"),
        (lambda: described(pieces=[1] * 22), "must be a str"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content())
    with pytest.raises(InputError, match=cause):
        toxcls.load(f"compiled:{tmp_path}/a")


def test_a_file_is_read_as_it_was_written(tmp_path, command):
    (tmp_path / "a").write_bytes(untrained(0).as_bytes())
    assert stored.read(tmp_path / "a").as_bytes() == untrained(0).as_bytes()
    [row] = rows_of(command("toxcls", "score", "--scorer", "compiled:a", "-t", "big frak", "-f", "jsonl"))
    assert row["score"] == pytest.approx(chances_by_word(untrained(0), "big frak")[:, 0].max(), abs=1e-4)
    assert_refused(command("toxcls", "score", "--scorer", "compiled:b", "-t", "a"), "cannot read b")
