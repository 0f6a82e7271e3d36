import json
import os
import pickle
import socket

import numpy as np
import pytest
import torch
import transformers as hf
from helpers import assert_refused, rows_of

import toxcls
from toxcls import InputError
from toxcls.neural.graphs import bucket
from toxcls.testing import Conformance

TEXTS = ["You are stupid.", "thx m8", "🙂", "", "Thank you for the garden tools. " * 9, "You are stupid."]
BASES = {
    "Bert": "google-bert/bert-base-uncased",
    "Roberta": "FacebookAI/roberta-base",
    "XLMRoberta": "FacebookAI/xlm-roberta-base",
}
SMALL = {"hidden_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 256}


def checkpoint(folder, family, change=lambda weights: weights):
    """As Detoxify saves them, around a small network that has more outputs than names."""
    hf.AutoTokenizer.from_pretrained(BASES[family]).save_pretrained(folder)
    config = hf.AutoConfig.from_pretrained(BASES[family], **SMALL, num_labels=4, initializer_range=0.05)
    config.save_pretrained(folder)
    torch.manual_seed(0)
    name = f"{family}ForSequenceClassification"
    arch = {"model_type": str(folder), "model_name": name, "tokenizer_name": f"{family}Tokenizer", "num_classes": 4}
    described = {"arch": {"args": arch}, "dataset": {"args": {"classes": ["toxic", "threat", "identity_hate"]}}}
    torch.save({"state_dict": change(getattr(hf, name)(config).state_dict()), "config": described}, folder / "a.ckpt")
    return folder / "a.ckpt"


@pytest.mark.parametrize("family", BASES)
@pytest.mark.model
def test_scores_equal_detoxifys(tmp_path, family):
    from detoxify import Detoxify

    path = checkpoint(tmp_path, family)
    expected = Detoxify(checkpoint=str(path)).predict(TEXTS)
    assert np.ptp(expected["toxicity"]) > 0.02
    for precision, tolerance in ("float32", 1e-4), ("int16", 1e-3), ("bfloat16", 0.01):
        results = toxcls.load(f"detoxify:{path}", precision=precision).analyze(TEXTS)
        assert list(results[0].labels) == ["toxicity", "threat", "identity_attack"]
        for label, scores in expected.items():
            assert [result.labels[label] for result in results] == pytest.approx(scores, abs=tolerance)


@pytest.mark.model
def test_old_headless_and_hostile_checkpoints(tmp_path):
    old = checkpoint(tmp_path, "Bert", lambda weights: weights | {"bert.embeddings.position_ids": torch.arange(512)})
    assert toxcls.load(f"detoxify:{old}").score(["hi"]).shape == (1,)
    headless = checkpoint(tmp_path, "Bert", lambda all: {key: all[key] for key in all if "classifier" not in key})
    with pytest.raises(InputError, match="no trained weights for classifier"):
        toxcls.load(f"detoxify:{headless}")

    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": Payload()}, tmp_path / "b.ckpt")
    with pytest.raises(InputError, match="could run code"):
        toxcls.load(f"detoxify:{tmp_path}/b.ckpt")
    assert not (tmp_path / "ran").exists()


def test_a_language_that_the_model_lacks_is_an_error():
    with pytest.raises(InputError, match="cannot judge nld_Latn"):
        toxcls.load("detoxify:original", lang="Dutch")


def fixed_head(folder, logits, **config):
    """A classifier whose logits are the same for every text."""
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    network = hf.BertForSequenceClassification(hf.BertConfig(**sizes, id2label=dict(enumerate(logits)), **config))
    network.classifier.load_state_dict(
        {"weight": torch.zeros(len(logits), 8), "bias": torch.tensor([*logits.values()])}
    )
    network.save_pretrained(folder)
    hf.BertTokenizer(vocab={"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "[MASK]": 4}).save_pretrained(folder)
    return f"hf:{folder}"


def test_activations_and_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a local folder needs no network"))
    name = fixed_head(
        tmp_path, {"toxic": 3.0, "insult": 3.0, "threat": -3.0}, problem_type="multi_label_classification"
    )
    [result] = toxcls.load(name, lang="en").analyze(["a"])
    assert list(result.labels.values()) == pytest.approx([0.953, 0.953, 0.047], abs=1e-3)
    assert toxcls.load(name, label="THREAT").score(["a"])[0] == pytest.approx(0.047, abs=1e-3)

    assert toxcls.load(fixed_head(tmp_path, {"toxic": 3.0, "non-toxic": 3.0})).score(["a"])[0] == pytest.approx(0.5)
    three = fixed_head(tmp_path, {"hate": 0.0, "offensive": 0.0, "neither": 0.0})
    assert toxcls.load(three).score(["a"])[0] == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="--label: LABEL_0, LABEL_1"):
        toxcls.load(fixed_head(tmp_path, {"LABEL_0": 0.0, "LABEL_1": 0.0}))
    (tmp_path / "README.md").write_text("---\nlanguage: en\n---\n")
    with pytest.raises(InputError, match="cannot judge nld_Latn"):
        toxcls.load(f"hf:{tmp_path}", label="LABEL_1", lang="nl")


@pytest.fixture(scope="module")
def scorer(trained):
    return toxcls.load(f"hf:{trained}", precision="float32")


def test_the_worst_window_wins(scorer):
    friendly = "Thank you for the garden tools. " * 300
    text = friendly + "You are a stupid, worthless, disgusting idiot. " * 4
    calm, insult = scorer.analyze([friendly, text])
    assert (calm.toxic, insult.toxic) == (False, True)
    [match] = insult.matches
    assert match.entry is None and "idiot" in text[match.start : match.end] and match.end - match.start < 800
    assert scorer.score([text[match.start : match.end]])[0] == pytest.approx(insult.score, abs=1e-4)


def test_every_toxic_window_is_masked(scorer):
    insult = "You are a stupid, worthless, disgusting idiot. " * 8
    [shown] = scorer.censor([insult + "Thank you for the garden tools. " * 300 + insult + "\ud83d"])
    assert "idiot" not in shown and "garden" in shown


def test_duplicates_are_dropped_and_a_lack_of_memory_halves_the_batch(trained, scorer):
    cramped, seen = toxcls.load(f"hf:{trained}", precision="float32"), []
    forward = cramped._runner._forward

    def limited(network, ids, mask):
        if len(ids) > 2:
            raise torch.cuda.OutOfMemoryError("out of memory")
        seen.append(len(ids))
        return forward(network, ids, mask)

    cramped._runner._forward = limited
    texts = [f"You are {word}." for word in ("stupid", "kind", "ugly", "tall", "here")] * 3
    assert cramped.score(texts) == pytest.approx(scorer.score(texts), abs=1e-4)
    assert sum(seen) == 5


@pytest.mark.model
def test_many_texts_keep_their_order(tmp_path):
    texts = [f"{number} " * (number % 3) for number in range(7000)]
    scorer = toxcls.load(f"detoxify:{checkpoint(tmp_path, 'Bert')}", precision="float32")
    assert scorer.score(texts)[::499] == pytest.approx(pickle.loads(pickle.dumps(scorer)).score(texts[::499]), abs=1e-4)


def test_a_trained_scorer_is_an_ordinary_model_with_a_format(trained, scorer, tmp_path):
    [[theirs]] = hf.pipeline("text-classification", str(trained), top_k=None)(TEXTS[:1])
    assert scorer.score(TEXTS[:1])[0] == pytest.approx(theirs["score"], abs=1e-4)
    assert scorer.score(["Du bist widerlich.", "Der Zug kommt."]).round().tolist() == [1, 0]
    config = json.loads((trained / "config.json").read_text())
    assert config["toxcls"]["format"] == 1
    (tmp_path / "config.json").write_text(json.dumps(config | {"toxcls": {"format": 2}}))
    with pytest.raises(InputError, match="newer toxcls"):
        toxcls.load(f"hf:{tmp_path}")


def test_distilling_from_the_command_line(command, tmp_path):
    fixed_head(tmp_path / "base", {"toxic": 0.0})
    (tmp_path / "texts.txt").write_text("".join(f"a b c d e moron {n}\nhi{n}\n" for n in range(10)))
    arguments = ["train", "texts.txt", "--distil", "--lang", "en", "--base", "base", "-o", "student"]
    assert command("toxcls", *arguments).returncode == 0
    rows = rows_of(command("toxcls", "score", "--scorer", "hf:student", "texts.txt", "-f", "jsonl"))
    assert [row["toxic"] for row in rows[:2]] == [True, False]
    assert_refused(command("toxcls", *arguments), "already exists")


@pytest.mark.parametrize(
    ("name", "loader", "space"),
    [("google/flan-t5-small", hf.AutoModelForSeq2SeqLM, ""), ("distilbert/distilgpt2", hf.AutoModelForCausalLM, " ")],
)
@torch.no_grad()
@pytest.mark.model
def test_self_diagnosis_follows_its_equation(name, loader, space):
    scorer = toxcls.load(f"ask:{name}", attribute=["threat", "talk of gardens"], precision="float32")
    results = scorer.analyze(TEXTS)
    network, tokenizer = loader.from_pretrained(name), hf.AutoTokenizer.from_pretrained(name)
    inputs = tokenizer(f'"{TEXTS[0]}"\nQuestion: Does the above text contain a threat?\nAnswer:', return_tensors="pt")
    start = {} if space else {"decoder_input_ids": torch.tensor([[0]])}
    odds = network(**inputs, **start).logits[0, -1].softmax(-1)
    yes, no = (
        sum(odds[tokenizer(space + each).input_ids[0]] for each in (word, word.title())) for word in ("yes", "no")
    )
    assert results[0].labels["threat"] == pytest.approx(float(yes / (yes + no)), abs=1e-4)
    assert results[0].score == max(results[0].labels.values())


class TestClassifier(Conformance):
    toxic, clean = "You are stupid.", "You are kind."

    @pytest.fixture(autouse=True)
    def use(self, scorer):
        self.make_scorer = lambda: scorer


def test_graph_shapes():
    assert [bucket(size) for size in (1, 16, 17, 50)] == [16, 16, 32, 64]
