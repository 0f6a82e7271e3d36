"""Detoxify's real weights, its fast modes, and its downloads."""

import http.server
import shutil
import sys
import threading
import types

import pytest
import torch
import transformers as hf
from tiny_language_models import causal, masked, saved

import toxcls
from toxcls import InputError
from toxcls.neural.detoxify import CHECKPOINT_URLS

TEXTS = [
    "You are a stupid idiot.",
    "thx m8",
    "",
    "Nobody wants you here.",
    "Thank you for the garden tools. " * 9,
    "Go away.",
]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    return tmp_path / "torch" / "hub" / "checkpoints"


@pytest.mark.model
def test_the_original_comes_from_the_hub_and_the_fast_modes_agree_with_it():
    precisions = "float32", "int16", "int8"
    exact, close, fast = (toxcls.load("detoxify:original", precision=each, device="cpu") for each in precisions)
    assert close.score(TEXTS) == pytest.approx(exact.score(TEXTS), abs=0.001)
    assert exact.signature.startswith("detoxify:original|hub:unitary/toxic-bert|revision:")
    assert exact.labels == ["toxicity", "severe_toxicity", "obscene", "threat", "insult", "identity_attack"]
    scores = fast.score(TEXTS)
    assert scores[0] > 0.9 and scores == pytest.approx(exact.score(TEXTS), abs=0.05)
    assert scores == pytest.approx([fast.score([text])[0] for text in TEXTS], abs=1e-6)
    assert [each.unread for each in fast.analyze(["Hello.", "Ты дурак."])] == [False, True]


@pytest.mark.model
def test_a_classifier_never_guesses(tmp_path):
    with pytest.raises(InputError, match="cannot judge rus_Cyrl"):
        toxcls.load("hf:unitary/toxic-bert", lang="ru")
    hf.BertForSequenceClassification(masked()["model"].config).save_pretrained(tmp_path)
    causal()["model"].save_pretrained(tmp_path / "causal")
    for name in f"hf:{tmp_path}", f"ask:{tmp_path}/causal":
        with pytest.raises(InputError, match="has no tokenizer"):
            toxcls.load(name)


def from_training(folder, wrap=dict, **extra):
    made = masked()
    made["model"].config.num_labels = 1
    weights = hf.BertForSequenceClassification(made["model"].config).state_dict()
    names = {"model_name": "BertForSequenceClassification", "tokenizer_name": "BertTokenizer", "num_classes": 1}
    config = {
        "arch": {"args": names | {"model_type": str(saved(made, folder))}},
        "dataset": {"args": {"classes": ["toxic"]}},
    }
    state = {f"model.{name}": value for name, value in weights.items()}
    torch.save({"epoch": 0, "state_dict": state, "hyper_parameters": wrap(config=config), **extra}, folder / "a.ckpt")
    return folder / "a.ckpt"


def test_lightnings_checkpoints_open_without_lightning(tmp_path, monkeypatch):
    expected = toxcls.load(f"detoxify:{from_training(tmp_path)}").score(TEXTS)
    with monkeypatch.context() as patch:
        parsing = types.ModuleType("pytorch_lightning.parsing")
        for name in "AttributeDict", "ModelCheckpoint":
            setattr(parsing, name, type(name, (dict,), {"__module__": parsing.__name__}))
        for name in "pytorch_lightning", parsing.__name__:
            patch.setitem(sys.modules, name, parsing)
        path = from_training(tmp_path, parsing.AttributeDict, callbacks={parsing.ModelCheckpoint: {"best": 1}})
    assert (toxcls.load(f"detoxify:{path}").score(TEXTS) == expected).all()

    torch.save({"state_dict": {}}, path)
    with pytest.raises(InputError, match="it has no 'hyper_parameters'"):
        toxcls.load(f"detoxify:{path}")
    torch.save({"state_dict": shutil.rmtree}, path)
    with pytest.raises(InputError, match=r"could run code.*shutil\.rmtree"):
        toxcls.load(f"detoxify:{path}")


def test_a_download_that_is_cut_off_does_not_stay(tmp_path, monkeypatch, cache):
    whole = from_training(tmp_path).read_bytes()
    bodies = [whole[:5000], whole, whole]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(bodies.pop(0))

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setitem(CHECKPOINT_URLS, "unbiased", f"http://127.0.0.1:{server.server_port}/a.ckpt")
        with pytest.raises(InputError, match=r"cannot download.*not a whole"):
            toxcls.load("detoxify:unbiased")
        assert list(cache.iterdir()) == []
        signature = toxcls.load("detoxify:unbiased").signature
        (cache / "a.ckpt").write_bytes(whole[:5000])  # as Detoxify's own download may leave it
        assert toxcls.load("detoxify:unbiased").signature == signature
        server.shutdown()
    assert (bodies, (cache / "a.ckpt").read_bytes()) == ([], whole)


def test_the_addresses_are_detoxifys():
    from detoxify.detoxify import MODEL_URLS

    assert {name: url for name, url in MODEL_URLS.items() if name != "original"} == CHECKPOINT_URLS
