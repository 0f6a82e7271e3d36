"""Whatever loads weights takes all of them."""

import json
import os

import pytest
import tiny_language_models
import tiny_models
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

import toxcls
from resetox import Generator, Translator
from resetox.models.seq2seq import Seq2Seq
from toxcls import InputError
from toxcls.compiling.student import load_base
from toxcls.neural.sentence_encoder import SentenceEncoder
from toxcls.training import train

DIRECTION = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False}


def seq2seq(folder):
    return tiny_models.saved(*tiny_models.nllb()[:2], folder)


def causal(folder):
    made = tiny_language_models.causal()
    return tiny_models.saved(made["model"], made["tokenizer"], folder)


def classifier(folder):
    made = tiny_language_models.masked()
    config = hf.BertConfig(**made["model"].config.to_dict() | {"id2label": {0: "clean", 1: "toxic"}})
    return tiny_models.saved(hf.BertForSequenceClassification(config), made["tokenizer"], folder)


LOADERS = {
    "translator": (seq2seq, lambda folder: Translator(folder, **DIRECTION)),
    "conversion": (seq2seq, lambda folder: Translator(folder, engine="ctranslate2", **DIRECTION)),
    "generator": (causal, Generator),
    "ask": (causal, lambda folder: toxcls.load(f"ask:{folder}")),
    "hf": (classifier, lambda folder: toxcls.load(f"hf:{folder}")),
    "meaning": (classifier, lambda folder: SentenceEncoder(str(folder))),
    "compile": (classifier, lambda folder: load_base(str(folder))),
    "train": (classifier, lambda folder: train(list("abcdefghij"), [0, 1] * 5, folder / "out", base=str(folder))),
}


def change_weights(folder, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    (folder / "model.safetensors").unlink()  # it is mapped into memory
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize("damage", ["missing", "another size"])
@pytest.mark.parametrize("name", LOADERS)
def test_a_checkpoint_that_lacks_a_layer_is_refused(name, damage, tmp_path):
    make, load = LOADERS[name]
    folder = make(tmp_path / "model")
    key = max(key for key in load_file(folder / "model.safetensors") if ".0." in key)
    change_weights(folder, lambda all: all.pop(key) if damage == "missing" else all.update({key: torch.zeros(3)}))
    with pytest.raises(InputError, match=f"no trained weights for .*{key.partition('.0.')[2]}"):
        load(folder)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_was_cut_off_is_refused(kept, tmp_path):
    folder = as_bin(seq2seq(tmp_path / "model"))
    os.truncate(folder / "pytorch_model.bin", int(kept * (folder / "pytorch_model.bin").stat().st_size))
    with pytest.raises(InputError, match=r"cannot (read the weights of|load the model)"):
        Translator(folder, **DIRECTION)


def as_bin(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder


@pytest.fixture
def madlad(tmp_path):
    """Stored as it is published: the embeddings are under the decoder's name."""
    network, tokenizer, _ = tiny_models.madlad()
    folder = tiny_models.saved(network, tokenizer, tmp_path / "madlad")
    config = json.loads((folder / "config.json").read_text()) | {"tie_word_embeddings": False}
    del config["scale_decoder_outputs"]
    (folder / "config.json").write_text(json.dumps(config))
    change_weights(folder, lambda all: all.update({"decoder.embed_tokens.weight": all.pop("shared.weight")}))
    return network, folder


@pytest.mark.parametrize("is_head_tied_first", [False, True])
def test_madlad_keeps_its_embeddings_apart_from_its_output_layer(madlad, is_head_tied_first, monkeypatch):
    """Releases of transformers differ in that order."""
    network, folder = madlad
    ties = hf.T5ForConditionalGeneration._tied_weights_keys.items()
    order = sorted(ties, key=lambda tie: tie[0] == "lm_head.weight", reverse=is_head_tied_first)
    monkeypatch.setattr(hf.T5ForConditionalGeneration, "_tied_weights_keys", dict(order))
    loaded = Seq2Seq(folder, None, "eng_Latn", "fra_Latn", 10, "cpu").network
    torch.testing.assert_close(loaded.state_dict(), network.state_dict())


def test_the_embeddings_do_not_stand_in_for_a_missing_output_layer(madlad):
    change_weights(madlad[1], lambda all: all.pop("lm_head.weight"))
    with pytest.raises(InputError, match="no trained weights for lm_head"):
        Translator(madlad[1], **DIRECTION)


@pytest.mark.parametrize("file", ["generation_config.json", "config.json"])
def test_the_rules_of_generation_are_found_without_the_weights(file, tmp_path):
    folder = seq2seq(tmp_path / "model")
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | {"length_penalty": 0.3}))
    if file == "config.json":
        (folder / "generation_config.json").unlink()
    model = Seq2Seq(folder, None, "eng_Latn", "fra_Latn", 10, "cpu", lazy=True)
    assert model.length_penalty == model.network.generation_config.length_penalty == 0.3
