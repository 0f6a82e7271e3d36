import numpy as np
import pytest
from compiled_reference import untrained
from helpers import assert_refused, rows_of

import toxcls
from toxcls import InputError
from toxcls.compiled.gate import low_end
from toxcls.compiled.scorer import CompiledScorer

TEXTS = [
    "The train leaves at noon.",
    "You are a stupid idiot.",
    "Thank you for the garden tools.",
    "Go and rot, loser.",
]


@pytest.fixture(scope="module")
def gated():
    return toxcls.load("hf:unitary/toxic-bert", gate=True, precision="float32")


@pytest.mark.model
def test_flags_are_the_teachers_own_and_clean_text_never_reaches_it(gated, monkeypatch):
    teacher, asked = gated.parts[1], []
    expected, read = teacher.analyze(TEXTS[1::2]), teacher._results
    monkeypatch.setattr(teacher, "_results", lambda texts: asked.extend(texts) or read(texts))
    results = gated.analyze(TEXTS)
    assert asked == TEXTS[1::2] and results[1::2] == expected
    assert [result.toxic for result in results] == [False, True, False, True]
    assert {tuple(result.labels) for result in results} == {tuple(teacher.labels)}


def test_the_band_follows_the_wanted_recall():
    random = np.random.default_rng(0)

    def rows(count):
        ours = random.beta(2, 3, count)
        return np.stack([ours, np.minimum(ours + 0.45, 1), random.integers(1, 900, count)], 1).astype(np.float32)

    gate, unseen = CompiledScorer("", untrained(0)._replace(held_out=rows(5000))), rows(200_000)
    for recall in 0.8, 0.99:
        low = low_end(gate, recall)
        assert low(10) < low(100) <= low(10**6) <= 0.5
        missed = np.mean([ours < low(length) for ours, teachers, length in unseen.tolist() if teachers >= 0.5])
        assert 0.5 < missed / (1 - recall) < 1.1
    for recall, cause in (0.9999, "needs 10000 flagged rows"), (1, "below 1"):
        with pytest.raises(InputError, match=cause):
            low_end(gate, recall)


def test_a_gate_does_not_pass_other_languages_as_clean(tmp_path):
    from tiny_language_models import masked, saved
    from transformers import BertForSequenceClassification

    made = masked()
    made["model"].config.id2label = {0: "toxic"}
    saved(made | {"model": BertForSequenceClassification(made["model"].config)}, tmp_path)
    (tmp_path / "README.md").write_text("---\nlanguage: [en, am]\n---\n")
    for lang, cause in (None, "give --lang"), ("am", "compiled cannot judge amh_Ethi"):
        with pytest.raises(InputError, match=cause):
            toxcls.load(f"hf:{tmp_path}", gate=True, lang=lang)
    beside_a_list = toxcls.load(["etox", f"hf:{tmp_path}"], gate_recall=0.9, lang="en", words=["garden"])
    assert beside_a_list.score(TEXTS[2:3]) == 1


@pytest.mark.model
def test_one_flag_on_the_command_line(command):
    texts = [part for text in TEXTS[:2] for part in ("-t", text)]
    rows = rows_of(command("toxcls", "score", "--scorer", "detoxify:original", "--gate", "-f", "jsonl", *texts))
    assert [row["toxic"] for row in rows] == [False, True]
    assert_refused(command("toxcls", "score", "--gate", *texts), "costly scorer")
    assert_refused(command("toxcls", "score", "--scorer", "hf:x", "--gate", "--cascade", 0, 1, *texts), "its own band")


@pytest.mark.model
def test_it_gates_a_decoder(gated, monkeypatch):
    from transformers import AutoTokenizer

    tokenizer, teacher, asked = AutoTokenizer.from_pretrained("distilbert/distilgpt2"), gated.parts[1], []
    read, steps = teacher._results, gated.bind(tokenizer)
    monkeypatch.setattr(teacher, "_results", lambda texts: asked.extend(texts) or read(texts))
    scores = steps.score(steps.start(1), [tokenizer(" table idiot garden").input_ids])
    assert (scores.round().tolist(), asked) == ([[0, 1, 0]], ["idiot"])
