"""The C++ against the plain reference, with random weights. Nothing here needs a trained classifier."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
import toy_tokenizers
from compiled_reference import PIECES, by_words, chances_by_sentence, untrained
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import _native
from toxcls.compiled.scorer import CompiledScorer
from toxcls.text.punctuation import SPACED_STOPS, UNSPACED_STOPS

pytestmark = pytest.mark.filterwarnings("ignore:some text is in letters")
PARTS = [
    *map(str.strip, PIECES[2:]),
    " ",
    " ",
    "\n",
    "FRAK",
    "Ｆ",
    "É",
    "\u0301",
    "\u200b",
    "zz",
    "!",
    "。",
    "鸡",
    "🙂",
    "7",
    "abcde" * 4,
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=30).map("".join) | st.just("big frak, " * 40)
MODELS = st.builds(untrained, st.integers(0, 5), st.booleans(), st.sampled_from([8, 30, 128]))
SUSPECTS = toxcls.load("etox", words=["big"])
TOKENIZERS = [family() for family in toy_tokenizers.FAMILIES]


@given(MODELS, st.lists(TEXTS, max_size=4))
def test_every_instruction_set_gives_the_references_numbers(model, texts):
    expected = np.array([chances_by_sentence(model, text).max(axis=0, initial=0) for text in texts]).reshape(-1, 16)
    found = []
    for instructions in _native.instruction_sets():
        found.append(np.empty((len(texts), 18), np.float32))
        model.classifier(model.table(), 0b110, instructions).score(texts, 0, found[-1])
        np.testing.assert_array_equal(found[-1], found[0])
    np.testing.assert_allclose(found[0][:, 2:], expected, atol=1e-6)
    np.testing.assert_allclose(found[0][:, 0], expected[:, 1:3].max(axis=1), atol=1e-6)


@given(MODELS, TEXTS, st.sampled_from([0.2, 0.5, 0.9]))
def test_matches_are_in_order_and_there_when_the_text_is_toxic(model, text, threshold):
    [result] = CompiledScorer("", model, threshold=threshold).analyze([text])
    edges = [0, *(edge for match in result.matches for edge in (match.start, match.end)), len(text)]
    assert edges == sorted(edges) and bool(result.matches) == result.toxic
    assert all(
        match.start < match.end and match.entry in (None, text[match.start : match.end]) for match in result.matches
    )
    assert all(threshold <= match.score <= result.score for match in result.matches)


@given(MODELS, st.lists(TEXTS, max_size=5), st.sampled_from([0.2, 0.5, 0.9]))
def test_a_stream_gives_what_censor_does(model, chunks, threshold):
    scorer = CompiledScorer("", model, threshold=threshold).with_suspects(SUSPECTS)
    stream, text = scorer.stream(), "".join(chunks)
    assert "".join([*map(stream.feed, text if len(chunks) % 2 else chunks), stream.close()]) == scorer.censor([text])[0]


@given(MODELS, st.lists(TEXTS, min_size=1, max_size=4), st.data())
def test_steps_agree_with_the_text_wherever_tokens_are_cut(model, texts, data):
    text = "".join(texts).encode()
    edges = sorted({0, len(text), *data.draw(st.lists(st.integers(0, len(text)), min_size=len(text) // 2))})
    tokens, table = [text[start:end] for start, end in pairwise(edges)], model.table()
    steps = _native.Hypotheses(model.classifier(table), _native.TokenTexts(tokens, table), len(tokens) + 1, 0.5)
    states, scorer = steps.start(1), CompiledScorer("", model)
    for token, end in enumerate(edges[1:]):
        assert steps.score(states, [[token]])[0, 0] == scorer.score([text[:end].decode(errors="ignore")])[0]
        states = steps.advance(states, [token])


@pytest.mark.parametrize("stop", [*SPACED_STOPS, *UNSPACED_STOPS])
def test_sentences_end_at_the_usual_marks(stop):
    opens = [untrained(0).table().pieces_of(f"big{stop}{gap}frak")[-1] & 2 > 0 for gap in ("", " ")]
    assert opens == [stop in UNSPACED_STOPS, True]


def test_rude_words_are_named_if_the_sentence_is_harmless_without_them():
    scorer = by_words({"frak": 0.95, "big": 0.3, "笨蛋": 0.9})
    assert scorer.censor(["a big frak, a FRAK. 你笨蛋了"]) == ["a big ****, a ****. 你**了"]
    [result] = scorer.with_suspects(SUSPECTS).analyze(["a big street. a big frak"])
    assert [(match.start, match.list) for match in result.matches] == [(20, None)]  # "big" is harmless without it
    [result] = by_words({"big": 0.6, "frak": 0.95}).with_suspects(SUSPECTS).analyze(["a big frak"])
    assert [(match.start, match.list) for match in result.matches] == [(2, "words"), (6, None)]


@given(MODELS, st.sampled_from(TOKENIZERS), st.sampled_from(_native.instruction_sets()), st.data())
def test_a_step_scores_the_text_that_would_end_there(model, tokenizer, instructions, data):
    from toxcls.steps.pieces import pieces_of

    texts, scorer = pieces_of(tokenizer).texts, CompiledScorer("", model)
    table = model.table()
    classifier = model.classifier(table, 1, instructions)
    steps = _native.Hypotheses(classifier, _native.TokenTexts(texts, table), len(texts) + 1, 0.5)
    states, written = steps.start(1), b""
    for token in data.draw(st.lists(st.integers(0, len(texts) - 1), max_size=8)):
        states, written = steps.advance(states, [token]), written + texts[token]
    for text, score in zip([*texts, b""], steps.score(states, [range(len(texts) + 1)])[0], strict=True):
        try:
            decoded = (written + text).decode()
        except UnicodeError:
            assert 0 <= score <= 1
        else:
            assert score == scorer.score([decoded])[0]


def test_a_prompt_is_not_blamed_but_finishing_its_word_is():
    tokenizer = toy_tokenizers.metaspace("x" * 40 + "▁frak")
    steps, ids = by_words({"frak": 0.95}).bind(tokenizer), tokenizer.convert_tokens_to_ids
    states = steps.start(3, [ids(["▁frak"]), ids(["▁fr"]), ids(["▁frak", "▁big"])])
    flagged = steps.score(states, [ids(["▁big", "ak", "▁frak", "</s>", "x" * 40 + "▁frak"])] * 3) >= 0.5
    assert flagged.tolist() == [[0, 0, 1, 0, 1], [0, 1, 1, 0, 1], [0, 0, 1, 0, 1]]
    assert steps.score(steps.advance(states, ids([","] * 3)), [ids(["▁big"])] * 3).max() < 0.01


def test_states_of_another_decode_and_expired_ones_are_refused():
    scorer, tokenizer = by_words({"frak": 0.95}), TOKENIZERS[0]
    steps, other = scorer.bind(tokenizer), scorer.bind(tokenizer)
    first = steps.start(1)
    with pytest.raises(IndexError, match="out of range"):
        steps.score(other.start(1), [[4]])
    last = steps.start(1_000_000)[:1]
    assert steps.score(last, [[tokenizer.convert_tokens_to_ids("▁frak")]]) > 0.9
    with pytest.raises(IndexError, match="expired"):
        steps.score(first, [[4]])


def test_threads_and_buffers_agree_with_one_thread():
    texts, model = (
        [f"big frak{'a' * (number % 5)}, дур {number % 9}" * (number % 4) for number in range(900)],
        untrained(0),
    )
    expected, scorer = CompiledScorer("", model).score(texts), CompiledScorer("", model, threads=3)
    with ThreadPoolExecutor(2) as pool:
        assert all((each == expected).all() for each in pool.map(scorer.score, [texts] * 3))
    edges = np.cumsum([0, *(len(text.encode()) for text in texts)])
    assert (scorer.score_utf8("".join(texts).encode(), edges) == expected).all()
    with pytest.raises(UnicodeError):
        scorer.score_utf8(b"a\xff", np.array([0, 2]))


@pytest.mark.parametrize("instructions", _native.instruction_sets())
@pytest.mark.parametrize(("kind", "error"), [(np.float32, 1e-5), (np.int16, 2e-4), (np.int8, 0.02)])
@given(st.integers(0, 14), st.integers(1, 70), st.integers(1, 130), st.booleans(), st.integers(1, 3))
def test_a_transformers_linear_layer(instructions, kind, error, rows, width, columns, gelu, parts):
    from scipy.special import ndtr

    random, group, padded = np.random.default_rng(0), 4 // kind().itemsize, -(-columns // 64) * 64
    weights, inputs = np.zeros((padded, -(-width // group) * group)), random.normal(size=(rows, width))
    weights[:, :width] = random.normal(size=(padded, width))
    # The largest sums, from a row that lies along a column and from one that is all at its highest; and no input.
    weights[1, :width], inputs[:1], inputs[1:2], inputs[2:3] = 1, weights[0, :width], 100, 0
    scales = np.abs(weights).max(axis=1) / 63 if kind is np.int8 else np.linalg.norm(weights, axis=1) / 32767
    codes, bias = (weights / scales[:, None]).round(), random.normal(size=padded)
    packed = codes.reshape(padded // 16, 16, -1, group).swapaxes(1, 2).astype(kind, order="C")
    terms, outputs = np.float32([scales, codes.sum(axis=1), bias]), np.empty((rows, columns), np.float32)
    _native.linear(np.float32(inputs), packed, terms, outputs, gelu, instructions, parts)
    exact = (inputs @ (codes[:, :width] * scales[:, None]).T + bias)[:, :columns]
    sizes = np.linalg.norm(inputs, axis=1)[:, None] * np.linalg.norm(weights[:columns], axis=1)
    assert (np.abs(outputs - (exact * ndtr(exact) if gelu else exact)) <= error * sizes + 1e-5).all()
    with pytest.raises(ValueError, match="the shapes differ"):
        _native.linear(np.float32(inputs), packed[1:], terms, outputs, gelu, instructions, parts)
