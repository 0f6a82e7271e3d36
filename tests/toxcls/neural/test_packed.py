"""Our own layers beside transformers', on small networks with random weights."""

import pickle

import numpy as np
import pytest
import torch
import transformers as hf
from tiny_language_models import masked, saved

import toxcls
from toxcls.neural import packed
from toxcls.neural.precision import choose_precision, lower_precision

CPU = torch.device("cpu")
SIZES = {"hidden_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 262}
ERRORS = [("float32", 1e-4), ("int16", 0.004), ("int8", 0.15)]


def network_of(family, loader=hf.AutoModelForSequenceClassification):
    torch.manual_seed(0)
    settings = {"vocab_size": masked()["model"].config.vocab_size, "initializer_range": 0.05, "pad_token_id": 0}
    network = loader.from_config(hf.AutoConfig.for_model(family, **SIZES, **settings, id2label={0: "toxic"}))
    for name, values in network.requires_grad_(False).named_parameters():
        if name.endswith("bias"):
            values.normal_(std=0.1)
    return network.eval()


def batch():
    mask = (torch.arange(9) < torch.tensor([9, 4, 4, 1, 7])[:, None]).long()
    return {"input_ids": torch.randint(1, 9, mask.shape) * mask, "attention_mask": mask}


@pytest.mark.parametrize(("precision", "error"), ERRORS)
@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert"])
def test_a_classifiers_logits(family, precision, error):
    network, inputs = network_of(family), batch()
    expected, ours = network(**inputs).logits, lower_precision(network, precision, CPU)
    assert precision == "float32" or any(isinstance(layer, packed.PackedLinear) for layer in ours.modules())
    assert expected.std() > 0.05 and ours(**inputs).logits == pytest.approx(expected, abs=error / 3)


@pytest.mark.parametrize(("precision", "error"), ERRORS)
def test_an_encoders_states(precision, error):
    network, inputs = network_of("bert", hf.AutoModel), batch() | {"output_hidden_states": True}
    theirs, ours, read = (
        network(**inputs),
        packed.PackedBert(network, precision)(**inputs),
        inputs["attention_mask"] > 0,
    )
    assert ours.pooler_output == pytest.approx(theirs.pooler_output, abs=error)
    for own, expected in zip(ours.hidden_states, theirs.hidden_states, strict=True):
        assert (own - expected)[read].abs().max() < 2 * error


@pytest.mark.parametrize("precision", ["float32", "int16", "int8"])
def test_threads_change_nothing_and_a_nan_stays_in_its_row(precision, monkeypatch):
    layer, inputs = packed.PackedLinear(precision, torch.nn.Linear(70, 200)), torch.randn(13, 70)
    inputs[3, 5], inputs[8, 69] = torch.nan, torch.inf
    alone = layer(inputs)
    assert (~alone.isfinite()).any(1).nonzero()[:, 0].tolist() == [3, 8]
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert torch.equal(layer(inputs).nan_to_num(), alone.nan_to_num())


@pytest.mark.parametrize(
    ("ours", "theirs", "family", "expected"),
    [
        ("avx2", "AVX2", "bert", "int16"),
        ("avx512", "AVX512", "xlm-roberta", "int16"),
        ("avx2", "AVX512", "bert", "float32"),
        ("plain", "DEFAULT", "bert", "float32"),
        ("avx2", "AVX2", "t5", "float32"),
    ],
)
def test_int16_is_the_default_where_it_is_quick_and_close(monkeypatch, ours, theirs, family, expected):
    monkeypatch.setattr(packed, "instructions", lambda: ours)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: theirs)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    assert choose_precision("auto", CPU, hf.AutoConfig.for_model(family)) == expected
    with pytest.raises(toxcls.InputError, match="int16 runs on the CPU only"):
        choose_precision("int16", torch.device("cuda"), None)


def test_a_pickled_scorer_gives_the_same_scores_on_another_processor(tmp_path, monkeypatch):
    folder, texts = saved(masked() | {"model": network_of("bert")}, tmp_path), ["you frak", "", "a b c"]
    scorer = toxcls.load(f"hf:{folder}", precision="int16", device="cpu")
    scores, stored = scorer.score(texts), pickle.dumps(scorer)
    monkeypatch.setattr(packed, "instructions", lambda: "plain")
    assert np.ptp(scores) > 0.01 and pickle.loads(stored).score(texts) == pytest.approx(scores, abs=2e-4)
