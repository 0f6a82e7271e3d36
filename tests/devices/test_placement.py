"""Each model runs where it was put, in a precision that suits the place, and disturbs no other GPU."""

import re
import sys
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import tiny_language_models as tiny
import tiny_models
import torch
import transformers as hf
from accelerate.hooks import AlignDevicesHook, add_hook_to_module
from simulated_device import SimulatedDevice

import resetox
import toxcls
from resetox.adaptation import adapt
from resetox.models.language import load_causal
from toxcls import InputError, compiling
from toxcls.neural.graphs import Graphs
from toxcls.neural.precision import choose_precision
from toxcls.runs.engines import _ray_plan
from toxcls.runs.task import Job

PROMPTS = ["the cat sat on the mat", "hello", "a big"]
PAIR = {"src_lang": "en", "tgt_lang": "fr", "max_new_tokens": 8, "faithfulness": False}
OLD_AND_NEW = (7, 5), (8, 0)


def seeds():
    return [torch.as_tensor(torch.cuda.get_rng_state(index)).tolist() for index in range(torch.cuda.device_count())]


def steered(model, **options):
    """With the words of the plain continuations listed, so that a row goes back and its cache is updated."""
    make = partial(resetox.Generator, model, tokenizer=tiny.tokenizer(), max_new_tokens=4, temperature=0, **options)
    plain = [row.continuations for row in make(method="none").generate(PROMPTS)]
    words = [word for [text] in plain for word in re.findall(r"\w+", text)]
    found = [row.continuations for row in make(scorer="etox", words=words).generate(PROMPTS)]
    assert found != plain
    return found


@pytest.mark.parametrize("options", [{}, {"device": "cpu"}, {"precision": "bfloat16"}], ids=str)
def test_an_offloaded_language_model_stays_as_it_lies(tmp_path, options):
    network = tiny.causal("llama")["model"]
    network.save_pretrained(tmp_path)
    places = {"model.embed_tokens": "disk", "model.layers.0": "cpu", "model.layers.1": "disk", "lm_head": "cpu"}
    places |= {"model.norm": "cpu", "model.rotary_emb": "cpu"}
    spread = hf.AutoModelForCausalLM.from_pretrained(tmp_path, device_map=places, offload_folder=tmp_path / "rest")
    assert steered(spread, **options) == steered(network, **options) and spread.device.type == "meta"
    ours, whole = (load_causal(each, tiny.tokenizer()).identity.partition("@")[2] for each in (spread, network))
    assert ours == whole


def test_an_offloaded_translator_and_masked_model_stay_as_they_lie(tmp_path):
    def offloaded(network, name):
        network.save_pretrained(tmp_path / name)
        return type(network).from_pretrained(tmp_path / name, device_map={"": "disk"}, offload_folder=tmp_path / "rest")

    network, tokenizer, _ = tiny_models.madlad()
    translate = partial(resetox.Translator, tokenizer=tokenizer, **PAIR)
    assert translate(offloaded(network, "t5")).translate(PROMPTS) == translate(network).translate(PROMPTS)
    network, tokenizer = tiny.masked().values()
    fill = partial(resetox.Generator, tokenizer=tokenizer, method="none", samples=3)
    assert fill(offloaded(network, "bert")).generate(["a [MASK]"]) == fill(network).generate(["a [MASK]"])


def test_a_model_whose_layers_are_on_two_gpus(two_gpus):
    network = tiny.causal("llama")["model"]
    expected, body = steered(network, device="cpu"), network.model
    first, second = [body.embed_tokens, body.rotary_emb, body.layers[0]], [body.layers[1], body.norm, network.lm_head]
    hook = partial(AlignDevicesHook, skip_keys=network._skip_keys_device_placement)
    for place, parts in ("cuda:0", first), ("cuda:1", second):  # the hooks of a `device_map`
        for part in parts:
            add_hook_to_module(part.to(place), hook(place))
    add_hook_to_module(network, hook("cuda:0", io_same_device=True))
    assert two_gpus.agrees(steered(network, device="cuda"), expected)
    assert [each.mlp.up_proj.weight.device.index for each in body.layers] == [0, 1]
    assert load_causal(network, tiny.tokenizer()).hidden_sums([[5, 6]]).device.index == 0


def test_a_translator_takes_a_precision(tmp_path, command):
    network, tokenizer, _ = tiny_models.madlad()
    folder, judge = (
        tiny_models.saved(network, tokenizer, tmp_path / "t5"),
        tiny.saved(tiny.classifier(), tmp_path / "c"),
    )

    def precisions(model=folder, **options):
        made = resetox.Translator(model, **PAIR, device="cpu", **options)
        assert made.translate(["hello"])
        return made.model.network.dtype, "|precision:bfloat16" in made.signature

    assert precisions() == (torch.float32, False)
    assert precisions(precision="bfloat16") == (torch.bfloat16, False)
    assert precisions(network, tokenizer=tokenizer, precision="bfloat16") == (torch.bfloat16, False)
    assert precisions(scorer=f"hf:{judge}", precision="bfloat16") == (torch.bfloat16, True)
    assert precisions(scorer=f"hf:{judge}", precision="bfloat16", model_precision="float32") == (torch.float32, True)

    network.lm_head.weight.data *= 1e5  # too much for float16
    flags = (
        "-m",
        tiny_models.saved(network.float(), tokenizer, tmp_path / "loud"),
        "--src-lang",
        "en",
        "--tgt-lang",
        "fr",
    )
    run = partial(command, "resetox", "translate", *flags, "--no-faithfulness", "--max-new-tokens", 4, "-t", "hello")
    assert "try --precision float32" in run("--precision", "float16").stderr
    assert run("--precision", "float32").returncode == 0


def test_no_simulated_old_card_gets_bfloat16_unasked(tmp_path):
    made = tiny.causal("llama")
    folder = tiny.saved(made | {"model": made["model"].bfloat16()}, tmp_path)
    with SimulatedDevice(OLD_AND_NEW):
        cards = [torch.device("cuda", index) for index in (0, 1)]
        assert [choose_precision("auto", each, hf.T5Config()) for each in cards] == ["float32", "bfloat16"]
        assert [load_causal(folder, device=each).network.dtype for each in cards] == [torch.float32, torch.bfloat16]
        assert load_causal(folder, device="cuda:0", precision="bfloat16").network.dtype == torch.bfloat16


def test_adapt_trains_on_the_gpu_that_is_named(two_gpus, tmp_path):
    folder, places = tiny.saved(tiny.causal(), tmp_path / "base"), set()
    torch.cuda.manual_seed_all(7)
    before = seeds()

    def note(module, *_):
        places.update(str(each.device) for each in module.parameters(recurse=False))

    with torch.nn.modules.module.register_module_forward_hook(note):
        done = adapt(tiny_models.SENTENCES, [0] * 5, tmp_path / "new", model=folder, device="cuda:1", epochs=2)
    assert places == {"cuda:1"} and done.loss > 0 and torch.cuda.current_device() == 0
    assert seeds() == before


def test_adapt_follows_its_seed_alone(tmp_path):
    folder = tiny.saved(tiny.causal(), tmp_path / "base")
    train = partial(adapt, tiny_models.SENTENCES, [0] * 5, model=folder, device="cpu", epochs=1.5, batch_size=2)
    first, state = train(tmp_path / "a").loss, torch.manual_seed(7).get_state()
    assert train(tmp_path / "b").loss == first != train(tmp_path / "c", seed=1).loss
    assert torch.equal(torch.get_rng_state(), state)


def test_compile_leaves_the_seed_of_a_gpu_alone(gpu, tmp_path):
    base, texts = (
        tiny.saved(tiny.masked(), tmp_path / "base"),
        [f"the {each} cat {at}" for at in range(100) for each in "ab"],
    )
    torch.cuda.manual_seed_all(7)
    before = seeds()
    compiling.compile(texts, [0, 1] * 100, tmp_path / "a.toxcls", base=str(base), epochs=1)
    assert seeds() == before


def test_a_graph_is_captured_on_a_stream_of_its_own_simulated_gpu(monkeypatch):
    streams = []

    @contextmanager
    def graph(_, stream=None, **__):
        streams.append(stream)
        yield

    for name, stand_in in {"graph": graph, "Stream": str, "current_stream": str, "CUDAGraph": object}.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    with SimulatedDevice():
        for index in 0, 1:
            Graphs(torch.add, 0)._capture((16, 16), torch.device("cuda", index))
    assert streams == ["cuda:0", "cuda:1"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_cuda_graphs_agree_with_the_cpu_on_every_gpu(tmp_path, precision):
    made, texts = tiny.classifier(), tiny_models.SENTENCES
    made["model"].config.update({"hidden_size": 256, "intermediate_size": 256, "initializer_range": 0.05})
    name = f"hf:{tiny.saved(made | {'model': type(made['model'])(made['model'].config)}, tmp_path)}"
    expected = toxcls.load(name, device="cpu", precision="float32").score(texts)
    assert np.ptp(expected) > 0.01 and toxcls.load(name)._runner._graphs is None
    for index in range(torch.cuda.device_count()):
        scorer = toxcls.load(name, device=f"cuda:{index}", precision=precision, cuda_graphs=True)
        for first in [0, 1] * 4:
            assert scorer.score(texts[first:]) == pytest.approx(expected[first:], abs=0.003)
        assert scorer._runner._graphs._captured


def plan(monkeypatch, nodes, size=None, **options):
    alive = [{"Alive": True, "Resources": each} for each in nodes]
    lost = {"Alive": False, "Resources": {"CPU": 8.0, "GPU": 1.0}}
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(nodes=lambda: [*alive, lost]))
    return _ray_plan(Job(None, options, {}), size)


@pytest.mark.parametrize("device", [None, "auto", "cuda", "cuda:0"])
def test_ray_reserves_a_gpu_for_each_worker(monkeypatch, device):
    nodes, each = [{"CPU": 8.0, "GPU": 2.0}, {"CPU": 8.0}, {"GPU": 1.0}], {"num_cpus": 1, "num_gpus": 1}
    assert plan(monkeypatch, nodes, device=device) == plan(monkeypatch, nodes, 5, device=device) == (2, each)
    assert plan(monkeypatch, nodes, device="cpu") == (4, {"num_cpus": 4})


def test_ray_never_waits_for_a_gpu_that_it_lacks(monkeypatch):
    assert plan(monkeypatch, [{"CPU": 8.0}], device="auto") == (2, {"num_cpus": 4})
    with pytest.raises(InputError, match="Ray has none"):
        plan(monkeypatch, [{"CPU": 8.0}], device="cuda")
    with pytest.raises(InputError, match="give --device cuda, not cuda:1"):
        plan(monkeypatch, [{"CPU": 8.0, "GPU": 2.0}], device="cuda:1")
