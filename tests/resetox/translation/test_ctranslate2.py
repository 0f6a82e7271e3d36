"""The CTranslate2 engine: its tokens, its device, its precision, and when it needs PyTorch."""

import ctypes

import ctranslate2
import pytest
import tiny_models
import torch

from resetox import Translator
from resetox.models import placement
from resetox.models.seq2seq import Seq2Seq
from resetox.steering.method import Method
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.search import search
from resetox.translation.settings import Settings
from toxcls import InputError

T5 = {"model": "google-t5/t5-small", "src_lang": "en", "tgt_lang": "fr", "words": ["maison"], "faithfulness": False}
FAMILIES = [*tiny_models.FAMILIES[:-1], tiny_models.multilingual_marian, tiny_models.madlad]


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_the_tokens_of_pytorch(family, tmp_path):
    network, tokenizer, _ = family()
    network.generation_config.forced_eos_token_id = None  # the engine simply stops at the limit
    folder = tiny_models.saved(network, tokenizer, tmp_path / "model")
    model = Seq2Seq(folder, None, "eng_Latn", "fra_Latn", 6, "cpu", lazy=True)
    sources = model.tokenize(tiny_models.SENTENCES)
    found = [each.tokens for each in CTranslate2(model, None, Settings(beam_size=1)).translate(model, sources)]
    assert found == [each[0].tokens for each in search(model, sources, 1, Method())]
    assert len(set(found)) > 1


@pytest.mark.model
def test_int8_and_pytorch_only_for_a_cure(monkeypatch):
    options = T5 | {"engine": "ctranslate2", "ct2_precision": "int8"}
    Translator(**options)  # converts it
    loads, load = [], placement.load_network
    monkeypatch.setattr(placement, "load_network", lambda *given, **named: loads.append(1) or load(*given, **named))
    translator = Translator(**options)
    assert (
        translator.sentences.engine._engine.compute_type.startswith("int8")
        and "ct2_precision:int8" in translator.signature
    )
    assert (translator.sentences.engine.folder / "model.bin").stat().st_size < 70e6  # 60 million weights
    assert "merci" in translator.translate(["Thank you."])[0].translation.lower() and not loads
    with torch.inference_mode():
        rows = [translator.translate([f"We sold the {size} house."])[0] for size in ("big", "small")]
    assert [row.status for row in rows] == ["mitigated"] * 2 and len(loads) == 1


def test_a_loaded_model_is_converted_as_it_is_now(tmp_path):
    network, tokenizer, _ = tiny_models.nllb()
    network = type(network).from_pretrained(tiny_models.saved(network, tokenizer, tmp_path / "model"))
    network.generation_config.forced_eos_token_id, found = None, []
    for _ in range(2):
        model = Seq2Seq(network, tokenizer, "eng_Latn", "fra_Latn", 6, "cpu")
        sources = model.tokenize(tiny_models.SENTENCES)
        found.append(
            [each.tokens for each in CTranslate2(model, None, Settings(beam_size=1)).translate(model, sources)]
        )
        assert found[-1] == [each[0].tokens for each in search(model, sources, 1, Method())]
        network.model.decoder.layer_norm.weight.data *= -1
    assert found[0] != found[1]


@pytest.mark.model
def test_a_conversion_of_another_model_is_refused():
    folder = Translator(**T5, engine="ctranslate2", ct2_precision="int8").sentences.engine.folder
    other = Seq2Seq(*tiny_models.madlad()[:2], "eng_Latn", "fra_Latn", 6, "cpu")
    engine = CTranslate2(other, folder, Settings())
    assert engine.identity.startswith(f"{folder.name}@")
    with pytest.raises(InputError, match="converted from another model"):
        engine.translate(other, other.tokenize(tiny_models.SENTENCES))


def test_what_is_refused():
    with pytest.raises(InputError, match="needs the engine ctranslate2"):
        Translator(**T5, ct2_precision="int8")
    tokenizer = tiny_models.marian_tokenizer(separate_vocabs=True)
    with pytest.raises(InputError, match="a vocabulary for each side"):
        Translator(**T5 | {"model": tiny_models.marian()[0]}, tokenizer=tokenizer, engine="ctranslate2")


@pytest.fixture
def on_a_gpu(tmp_path):
    """A model for which PyTorch has chosen CUDA."""
    folder = tiny_models.saved(*tiny_models.nllb()[:2], tmp_path / "model")
    model = Seq2Seq(folder, None, "eng_Latn", "fra_Latn", 6, "cpu", lazy=True)
    model.device = torch.device("cuda")
    return model


def machine(monkeypatch, has_cublas, gpus):
    """Gives the devices that the engine is asked for. Like the real one, it misses cuBLAS only when it translates."""
    asked, real, open_library = [], ctranslate2.Translator, ctypes.CDLL

    class Engine:
        def __init__(self, folder, device, **_):
            asked.append(device)
            self._inner = real(folder)

        def translate_batch(self, *arguments, **options):
            if asked[-1] == "cuda" and not has_cublas:
                raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
            return self._inner.translate_batch(*arguments, **options)

    def library(name, *arguments, **options):
        if "cublas" not in str(name):
            return open_library(name, *arguments, **options)
        return None if has_cublas else open_library("no-such-library")

    monkeypatch.setattr(ctranslate2, "Translator", Engine)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: gpus)
    monkeypatch.setattr(ctypes, "CDLL", library)
    return asked


@pytest.mark.parametrize(("has_cublas", "gpus", "cause"), [(False, 1, "needs .*cublas"), (True, 0, "finds no GPU")])
def test_without_its_libraries_it_runs_on_the_cpu(on_a_gpu, monkeypatch, has_cublas, gpus, cause):
    asked = machine(monkeypatch, has_cublas, gpus)
    with pytest.warns(UserWarning, match=f"runs on the CPU.*{cause}"):
        engine = CTranslate2(on_a_gpu, None, Settings())
    assert asked == ["cpu"] and engine.translate(on_a_gpu, on_a_gpu.tokenize(["hello"]))[0].tokens


def test_with_them_it_runs_on_the_gpu(on_a_gpu, monkeypatch):
    asked = machine(monkeypatch, True, 1)
    CTranslate2(on_a_gpu, None, Settings())
    assert asked == ["cuda"]


def test_a_gpu_that_was_asked_for_is_not_given_up(on_a_gpu, monkeypatch):
    machine(monkeypatch, False, 1)
    with pytest.raises(InputError, match=r"libcublas\.so\.12 is not found"):
        CTranslate2(on_a_gpu, None, Settings(), "cuda")
