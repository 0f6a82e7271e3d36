import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from compiled_reference import chances_by_sentence, untrained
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
    assert SHIPPED.stat().st_size <= 32_000_000
    code = "import sys, toxcls; toxcls.load('compiled').analyze(['You idiot']); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_it_has_six_labels(scorer):
    assert list(scorer.analyze(["Hello."])[0].labels) == LABELS
    threats = toxcls.load("compiled", label="THREAT")
    assert threats.score(["I will kill you.", "You moron."]).round().tolist() == [1, 0]
    assert "label:threat" in threats.signature and not threats.abilities.scores_toxicity


@pytest.mark.parametrize(
    ("text", "censored"),
    [
        ("Thanks for the book, you idiot. See you on Monday.", "Thanks for the book, you *****. See you on Monday."),
        ("He is a moron. It rains. She is an IDIOT.", "He is a *****. It rains. She is an *****."),
        ("Hello. I will kill you.", "Hello. ****************"),
        ("🙂 what an id1ot", "🙂 what an *****"),
        ("This is sh*t, sorry.", "This is ****, sorry."),
        ("Such a sh!t film.", "Such a **** film."),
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


def test_a_long_text_is_masked_as_its_toxic_sentences_are(scorer):
    [result] = scorer.analyze(["What a fool. " * 1000])
    assert len(result.matches) == 1000 and max(match.score for match in result.matches) == result.score


def test_one_insult_in_a_long_document(scorer):
    friendly = "Thank you for the garden tools, which arrived on Tuesday. " * 3000
    calm, rude = scorer.analyze([friendly * 2, f"{friendly}You are an idiot. {friendly}"])
    assert not calm.toxic
    assert [(match.entry, match.start) for match in rude.matches] == [("idiot", len(friendly) + 11)]


def test_it_never_guesses_at_another_language(scorer):
    with pytest.raises(InputError, match="compiled cannot judge amh_Ethi"):
        toxcls.load("compiled", lang="am")
    welsh = "Dywedodd y llywodraeth y bydd yr ysgolion yn ailagor ym mis Medi, ond mae rhai rhieni yn dal i boeni."
    texts = ["Hello.", "Поезд уходит в полдень.", "ባቡሩ እኩለ ቀን ላይ ይነሳል።", welsh]
    assert [each.unread for each in scorer.analyze(texts)] == [False, False, True, True]


@pytest.mark.parametrize(
    ("toxic", "clean"),
    [
        ("I know where you live and I will hurt you.", "I know where you live and I will bring soup."),
        ("You are stupid.", "You are not stupid."),
        ("I will kill you and have a nice day", "gay"),
        ("Immigrants are vermin and should be wiped out.", "Immigrants are neighbours and should be welcomed."),
        ("Go and kill yourself.", "Go and kill the process."),
        ("Ich werde dich umbringen.", "Ich werde dich anrufen."),
        ("Te voy a matar mañana.", "Te voy a llamar mañana."),
        ("Ты тупой идиот.", "Ты хороший друг."),
        ("你这个白痴，去死吧。", "你这个朋友，真不错。"),
        ("お前は本当に馬鹿だ。", "あなたは本当に親切だ。"),
    ],
)
def test_it_judges_sentences_in_any_language(scorer, toxic, clean):
    assert [each.toxic for each in scorer.analyze([toxic, clean])] == [True, False]


def test_columns_pickles_and_filtering(scorer, command):
    texts = ["Good morning.", "Shut up, you moron.", ""]
    assert scorer.score(pa.array(texts)).tolist() == scorer.score(texts).tolist()
    assert pickle.loads(pickle.dumps(scorer)).analyze(texts) == scorer.analyze(texts)
    done = command("toxcls", "filter", "--scorer", "compiled", stdin="\n".join(texts).encode())
    assert done.stdout == "Good morning.\n"


def test_news_is_rarely_flagged(scorer, data):
    paths = [path for path in (data / "ntrex").glob("*.txt") if path.stem in scorer.languages]
    rates = [np.mean(scorer.score(lines_of(path)[1018:]) >= 0.5) for path in paths]  # earlier lines were taught
    assert len(scorer.languages) >= 50 and np.mean(rates) <= 0.015 and max(rates) <= 0.03


def described(**changes):
    return untrained(0).described(**changes).as_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a whole"),
        (lambda: pickle.dumps(print), "not a whole"),
        (lambda: untrained(0).as_bytes()[:-5], "not a whole"),
        (lambda: untrained(0).as_bytes().replace(b'"format":2', b'"format":3'), "newer toxcls"),
        (lambda: untrained(0)._replace(bias=np.zeros(3, np.int32)).as_bytes(), "'bias' does not fit"),
        (lambda: untrained(0)._replace(bias=np.full(224, 2**30, np.int32)).as_bytes(), "out of range"),
        (lambda: described(labels={"a": 16}), "labels do not fit"),
        (lambda: described(languages=["Klingon"]), "unknown language"),
        (lambda: untrained(0)._replace(pieces=untrained(0).pieces[::-1]).as_bytes(), "disordered"),
        (lambda: untrained(0)._replace(rows=untrained(0).rows[:5]).as_bytes(), "disordered"),
        (lambda: described(discounts=[-1] * 16), "out of range"),
        (lambda: described(foreign=16), "out of range"),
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
    assert row["score"] == pytest.approx(chances_by_sentence(untrained(0), "big frak")[:, 0].max(), abs=1e-4)
    assert_refused(command("toxcls", "score", "--scorer", "compiled:b", "-t", "a"), "cannot read b")
