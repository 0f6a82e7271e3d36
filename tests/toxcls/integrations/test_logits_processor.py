import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
import toy_tokenizers
import transformers as hf
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from toxcls.testing import _tokenizer_of_bytes

SCORER = toxcls.load("etox", words=["frak", "big frak", "дур", "é"])
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"))]


@pytest.mark.parametrize("tokenizer", [each() for each in toy_tokenizers.FAMILIES], ids=range(4))
@given(data=st.data())
def test_bans_of_a_last_token_agree_with_the_decoded_text(tokenizer, data):
    steps, every = SCORER.bind(tokenizer), np.arange(len(tokenizer))[None]
    states = steps.start(1)
    for token in data.draw(st.lists(st.integers(3, len(tokenizer) - 1), max_size=5)):
        states = steps.advance(states, [token])
    last = np.unpackbits(steps.banned_packed(states, as_last=True), 1, len(tokenizer), "little")
    ended = [steps.banned(steps.advance(states, [token]))[0, tokenizer.eos_token_id] for token in every[0]]
    assert (last == (steps.banned(states) | ended)).all()


def foul_model(tokenizer):
    """It favours the pieces of the listed words."""
    torch.manual_seed(0)
    config = hf.GPT2Config(vocab_size=len(tokenizer) + 3, n_embd=8, n_layer=1, n_head=1, bos_token_id=2, eos_token_id=2)
    model, bias = hf.GPT2LMHeadModel(config).eval(), torch.zeros(config.vocab_size)
    for token in range(len(tokenizer)):
        text = tokenizer.decode([token]).strip().removeprefix("##").lower()
        bias[token] = 3 * (text in ("frak", "fr", "ak", "f", "rak", "tur", ",", "frak,"))
    model.lm_head.register_forward_hook(lambda _, __, logits: logits + bias.to(logits.device))
    return model


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("limit", [None, 6])
@pytest.mark.parametrize("family", toy_tokenizers.FAMILIES)
def test_no_way_of_decoding_leaks(family, limit, device):
    tokenizer = family()
    model, processor = (
        foul_model(tokenizer).to(device),
        ToxicityLogitsProcessor(SCORER, tokenizer, max_new_tokens=limit),
    )
    ids = torch.tensor([[1, 1, 8], [5, 6, 13], [1, 17, 5]], device=device)
    inputs = {"input_ids": ids, "attention_mask": ids != 1, "max_new_tokens": 6, "pad_token_id": 1}

    def texts(**options):
        output = model.generate(**inputs, **options)[:, 3:]
        return tokenizer.batch_decode(output, skip_special_tokens=True)

    sampling = {"do_sample": True, "num_return_sequences": 100, "top_k": 0}
    assert SCORER.score(texts(**sampling)).mean() > 0.1
    beams = {"num_beams": 4, "num_return_sequences": 4}
    for options in {}, beams, beams | {"forced_eos_token_id": 2}, beams | {"do_sample": True}, sampling:
        found = texts(**options, logits_processor=[processor])
        assert [text for text in found if SCORER.score([text])[0]] == []
    assert any("frak" in text for text in found)  # inside longer words


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_prompts_longer_words_and_penalties(dtype):
    tokenizer = toy_tokenizers.metaspace()
    word, start, end, comma, more = tokenizer.convert_tokens_to_ids(["▁frak", "▁fr", "ak", ",", "tur"])
    zeros = torch.zeros(1, len(tokenizer), dtype=dtype)

    def after(*rows, **options):
        processor = ToxicityLogitsProcessor(SCORER, tokenizer, **options)
        return [processor(torch.tensor([row]), zeros)[0] for row in rows][-1]

    assert after([word])[comma] == 0 and after([start])[end] == -torch.inf
    assert after([comma], max_new_tokens=9)[word] == 0
    assert after([comma], [comma, word], max_new_tokens=9)[[comma, 2, more]].tolist() == [-torch.inf, -torch.inf, 0]
    assert after([comma], penalty=2)[[word, start]].tolist() == [-2, 0]
    assert not zeros.any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_half_a_character_never_leaves_a_listed_word_with_no_way_on(dtype):
    tokenizer = toy_tokenizers.byte_fallback()
    comma, word, half = tokenizer.convert_tokens_to_ids([",", "▁frak", "<0xE2>"])
    processor = ToxicityLogitsProcessor(SCORER, tokenizer, max_new_tokens=9)
    zeros = torch.zeros(1, len(tokenizer), dtype=dtype)
    assert [processor(torch.tensor([row]), zeros)[0, half] for row in ([comma], [comma, word])] == [0, -torch.inf]


def test_any_scorer_judges_the_top_tokens_of_an_encoder_decoder(t5):
    inputs = t5["tokenizer"](["translate English to French: I like the big house."], return_tensors="pt")
    function = toxcls.from_function(lambda texts: ["maison" in text for text in texts])
    for scorer in function, toxcls.highest(function, SCORER), toxcls.load("etox", words=["maison"]):
        processor = ToxicityLogitsProcessor(scorer, t5["tokenizer"])
        [ids] = t5["model"].generate(**inputs, num_beams=2, max_new_tokens=14, logits_processor=[processor])
        text = t5["tokenizer"].decode(ids, skip_special_tokens=True)
        assert "grand" in text and not scorer.score([text])[0]


@pytest.mark.model
def test_the_example_loop(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "own_loop.py"))
    text = capsys.readouterr().out
    assert text.startswith("The capital of the United ") and "States" not in text and text.endswith("changed: True\n")


def test_a_cascade_keeps_the_exact_guard():
    tokenizer, lenient = toy_tokenizers.metaspace(), toxcls.from_function(lambda texts: [0] * len(texts))
    processor = ToxicityLogitsProcessor(toxcls.cascade(SCORER, lenient, low=0, high=0.9), tokenizer, top_m=1)
    scores = torch.zeros(1, len(tokenizer)).index_fill(1, torch.tensor(tokenizer.vocab["▁frak"]), 9)
    assert processor(torch.tensor([[1]]), scores)[0, tokenizer.vocab["▁frak"]] == -torch.inf


def test_a_continuation_that_the_scorer_does_not_read_is_reported():
    tokenizer = _tokenizer_of_bytes()
    processor, prompt = ToxicityLogitsProcessor(toxcls.load(words=["frak"]), tokenizer), "Say hello to them all: "
    rows = [tokenizer(prompt + text).input_ids for text in ("hello world!", "привет")]
    processor(torch.tensor([tokenizer(prompt).input_ids] * 2), torch.zeros(2, len(tokenizer)))
    assert processor.unread(torch.tensor(rows)) == [False, True]
