import hashlib
import random
import sqlite3

import numpy as np
import pytest
import torch
from compiled_reference import PIECES
from helpers import assert_refused, rows_of
from tiny_language_models import masked, saved

import toxcls
from toxcls import InputError, compiling
from toxcls.compiled.pieces import entries_of
from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.stored import CompiledModel, Description
from toxcls.compiling.fitting import Examples, _read
from toxcls.compiling.network import NewRows, Student
from toxcls.compiling.teacher import CachedTeacher

WORDS = ["zim", "zam", "blib", "dax", "wug", "blob", "дом", "кот", "schön", "schon"]


def corpus(count, seed):
    """Only "schön" is toxic, and only "frak" after "dax"."""
    chance = random.Random(seed)
    return [" ".join(chance.choices([*WORDS, "frak", "dax frak"], k=chance.randint(2, 7))) + "." for _ in range(count)]


def truth(texts):
    return [float("dax frak" in text or "schön" in text) for text in texts]


class Teacher(toxcls.Scorer):
    signature = "teacher"

    def __init__(self, patience=np.inf):
        self.asked, self._patience = [], patience

    def score(self, texts):
        raise AssertionError("only analyze has the labels")

    def analyze(self, texts):
        if len(self.asked) > self._patience:
            raise KeyboardInterrupt
        self.asked += texts
        scores = [0.02 + 0.95 * each for each in truth(texts)]
        labels = [
            {"rude": score, "cats": 0.02 + 0.95 * ("кот" in text)} for text, score in zip(texts, scores, strict=True)
        ]
        return [toxcls.Result(score, score > 0.5, own, []) for score, own in zip(scores, labels, strict=True)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(saved(masked(), tmp_path_factory.mktemp("base")))


def test_a_stopped_compilation_keeps_its_labels_and_the_student_learns_context(tmp_path, base):
    texts, output, impatient, teacher = corpus(2000, 0), tmp_path / "a", Teacher(600), Teacher()
    with pytest.raises(KeyboardInterrupt):
        compiling.compile(texts, impatient, output, base=base)
    assert [path.name for path in tmp_path.iterdir()] == ["a.labels"]
    done = compiling.compile(texts, teacher, output, base=base, lang="de", epochs=10)
    assert len(impatient.asked) > 600 and not set(impatient.asked) & set(teacher.asked)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert done.rows == len(set(texts)) and 0.09 < done.held_out / done.rows < 0.11
    assert min(done.auc, done.same_verdict, done.recall) > 0.97

    student, unseen = toxcls.load(f"compiled:{output}"), corpus(300, 1)
    assert np.mean(student.score(unseen).round() == truth(unseen)) > 0.97
    assert student.languages == ("deu_Latn",)
    assert {name: round(score) for name, score in student.analyze(["zim КОТ schon."])[0].labels.items()} == {
        "rude": 0,
        "cats": 1,
    }


def test_the_shipped_classifier_learns_a_community_s_words_and_keeps_the_rest(tmp_path):
    chance, frames = random.Random(0), ["he is a {} on {}", "what a {} in {}", "{} plays {}", "we met the {} near {}"]
    words = {"snorfle": 1, "wuglet": 0, "idiot": 0}
    rows = [(chance.choice(frames).format(word, f"map {at}"), words[word]) for at in range(100) for word in words]
    rows += [("他是王八蛋子", 1), ("小王八蛋子", 1), ("馬鹿騒ぎです", 0), ("馬鹿騒ぎの夜", 0)]
    compiling.compile(*zip(*rows, strict=True), tmp_path / "a", base="compiled")
    before, after = toxcls.load("compiled"), toxcls.load(f"compiled:{tmp_path}/a")
    taught = ["She is a snorfle.", "She is a wuglet.", "She is an idiot."]
    assert [each.score(taught).round().tolist() for each in (before, after)] == [[0, 0, 1], [1, 0, 0]]
    others = ["Ты тупой идиот.", "Bonjour, mon ami.", "I will kill you."]
    assert after.model.table().words_of("馬鹿だ") == before.model.table().words_of("馬鹿だ")
    assert after.score(others).round().tolist() == [1, 0, 1] and after.languages == before.languages


def test_labels_outlive_an_upgrade_and_serve_only_their_teacher(tmp_path):
    stored = sqlite3.connect(tmp_path / "a.labels")  # as 0.1.0 wrote it
    key = hashlib.blake2b(b"mine|revision:1|version:0.1.0\0zim", digest_size=16).digest()
    stored.executescript(f"""
        PRAGMA application_id = {0x746F7863}; PRAGMA user_version = 1;
        CREATE TABLE answers (key BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID;
        INSERT INTO answers VALUES (x'{key.hex()}', '[0.75, {{}}]')""")
    stored.close()
    for revision, asked in (1, []), (2, ["zim"]):
        teacher = type("Mine", (Teacher,), {"signature": f"mine|revision:{revision}|version:{toxcls.__version__}"})()
        score = CachedTeacher(teacher, tmp_path / "a.labels", False).label(["zim"]).values[0, 0]
        assert (teacher.asked, score == 0.75) == (asked, not asked)


def test_from_a_labelled_file(tmp_path, base, command):
    texts = corpus(600, 0)
    rows = "".join(f"{text};{'toxic' if label else 'clean'}\n" for text, label in zip(texts, truth(texts), strict=True))
    (tmp_path / "rows.csv").write_text(f"text;verdict\n{rows}", "utf-8")
    arguments = "compile", "rows.csv", "--base", base, "-o"
    done = command("toxcls", *arguments, "a", "--label-column", "verdict")
    assert done.returncode == 0 and "held-out rows" in done.stdout, done.stderr
    rows = rows_of(
        command("toxcls", "score", "--scorer", "compiled:a", "-f", "jsonl", "-t", "zim schön.", "-t", "zim wug.")
    )
    assert [row["toxic"] for row in rows] == [True, False]
    assert_refused(command("toxcls", *arguments, "a"), "where the labels come from")
    assert_refused(command("toxcls", *arguments, "a", "--scorer", "etox", "--label-column", "verdict"), "one of them")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"texts": ["a", "b"] * 100}, "50 different texts, not 2"),
        ({"output": "no/such/folder/a"}, "cannot write"),
        ({"output": "corpus.txt"}, "exists, and is no compiled classifier"),
        ({"lang": "fra_Latm"}, "unknown language"),
        ({"epochs": 0}, "epochs must be"),
        ({"base": "."}, "cannot load the model|has no tokenizer"),
        ({"labels": [2] * 200}, "one label from 0 to 1"),
        ({"labels": [0] * 200}, "at least 10 toxic"),
        ({"labels": toxcls.load("etox", lang=["en", "fr"])}, "give --lang"),
        ({"output": "other"}, "other.labels, but that file holds something else"),
    ],
)
def test_inputs_are_checked_before_the_costly_work(tmp_path, monkeypatch, base, change, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text("mine")
    sqlite3.connect("other.labels").executescript("CREATE TABLE mine (a)")
    teacher = Teacher()
    with pytest.raises(InputError, match=cause):
        compiling.compile(**{"texts": corpus(200, 0), "labels": teacher, "output": "a", "base": base} | change)
    assert len(teacher.asked) <= 8 and (tmp_path / "corpus.txt").read_text() == "mine"
    assert not (tmp_path / "a").exists()


def test_training_computes_what_the_extension_does():
    torch.manual_seed(0)
    student, texts = (
        Student(NewRows(PIECES, torch.randn(len(PIECES), 5) * 4)),
        ["big frak, a 7 fraktur. 笨蛋 a", "a", "frak"],
    )
    student._verdict.data.normal_(0, 0.03)
    model = CompiledModel(Description(False, {"toxicity": 0}, []), entries_of(PIECES), **student.as_integers())
    examples = Examples(list(map(model.table().pieces_of, texts)), None, None, None)
    expected = _read(student, examples, [[0], [1], [2]])[0][:, 0].detach().numpy()
    found = CompiledScorer("", model).score(texts)
    assert np.ptp(expected) > 0.3 and np.log(found / (1 - found)) == pytest.approx(expected, abs=0.05)
