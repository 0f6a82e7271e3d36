"""A table that is started again and again must answer like one that never is."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from threading import Barrier
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import _native
from toxcls.wordlist import compiling

WORDS = ["frak", "big fr", "fraké", ("дур", 0.75), "a$$", ("fr-ak", 0.25), "笨蛋"]
ALLOW = ["frak street", "big frak"]
FRAGMENTS = ["frak", "FR", "ak", "4k", "big", " street", " st", "дур", "a$$", "é", "\u0301", "笨蛋", "🙂", *"  -,"]
UNLIMITED = 2**31

options = st.fixed_dictionaries({"allow": st.sampled_from([[], ALLOW]), "look_alikes": st.booleans()})
# 0 restarts at every chance. The others let the table learn a little first.
tiny_sizes = st.sampled_from([0, 600, 1500])
families = pytest.mark.parametrize("family", ["metaspace", "byte_fallback", "byte_level", "word_piece"])


@cache
def made(family):
    import toy_tokenizers  # not at the top: the threads tests run under ThreadSanitizer, without transformers

    return getattr(toy_tokenizers, family)()


def scorer_with(most_table_bytes, **chosen):
    with patch.object(compiling, "Matcher", partial(_native.Matcher, most_table_bytes=most_table_bytes)):
        return toxcls.load("etox", words=WORDS, **chosen)


def steps_with(most_table_bytes, tokenizer, **chosen):
    with patch.object(_native, "Steps", partial(_native.Steps, most_table_bytes=most_table_bytes)):
        return toxcls.load("etox", words=WORDS, **chosen).bind(tokenizer)


def byte_steps(scorer, most_table_bytes=UNLIMITED, fallback=False):
    """Token i is the byte i, and token 256 ends the text."""
    pieces, fallback_ids = [bytes([byte]) for byte in range(256)], range(128, 256) if fallback else []
    return _native.Steps(scorer._matcher, pieces, 257, fallback_ids, [256], 0.5, most_table_bytes=most_table_bytes)


def trail(steps, tokens, prompt=()):
    """The state before each token, and after the last."""
    states = steps.start(1, [prompt]).tolist()
    for token in tokens:
        states += steps.advance(states[-1:], [token]).tolist()
    return states


def answers(steps, states):
    banned = steps.banned(states)
    rows, size = banned.shape
    every = np.tile(np.arange(size), (rows, 1))
    others = steps.score(states, every), steps.makes_final(states, every), steps.banned_packed(states, as_last=True)
    return [each.tolist() for each in (banned, *others)]


def first_equals(states):
    return [states.index(state) for state in states]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join), max_size=20), tiny_sizes, options)
def test_a_scan_agrees_across_restarts(texts, size, chosen):
    tiny, whole = scorer_with(size, **chosen), scorer_with(UNLIMITED, **chosen)
    texts = [*texts, " ".join(FRAGMENTS) * 20]
    assert tiny.score(texts).tolist() == whole.score(texts).tolist()
    assert tiny.analyze(texts) == whole.analyze(texts)
    assert tiny._matcher.restarts > 1
    assert whole._matcher.restarts == 0


@pytest.mark.parametrize("size", [0, 100_000])
def test_a_word_that_a_restart_cuts_is_still_found(size):
    words = ["".join(row) for row in np.random.default_rng(0).choice(list("abcdefghjklmnop"), (500, 40))]
    with patch.object(compiling, "Matcher", partial(_native.Matcher, most_table_bytes=size)):
        scorer = toxcls.load("etox", words=words)
    texts = [text for word in words for text in (f"so {word}.", f"so x{word}")]
    assert scorer.score(texts).tolist() == [1, 0] * len(words)
    assert scorer._matcher.restarts > 10


@families
@given(data=st.data(), size=tiny_sizes, chosen=options)
def test_steps_agree_across_restarts(family, data, size, chosen):
    tokenizer = made(family)
    ids = range(len(tokenizer))
    likely = [number for number in ids if tokenizer.decode([number]).strip() in ("frak", "fr", "big", "st", "\ufffd")]
    sequences = st.lists(st.sampled_from(ids) | st.sampled_from(likely), max_size=6)
    hypotheses = data.draw(st.lists(st.tuples(sequences, sequences), min_size=1, max_size=3))
    tiny, whole = (steps_with(each, tokenizer, **chosen) for each in (size, UNLIMITED))

    def states_of(steps):
        return [state for tokens, prompt in hypotheses for state in trail(steps, tokens, prompt)]

    states, expected = states_of(tiny), states_of(whole)
    assert answers(tiny, states) == answers(whole, expected)
    assert tiny.restarts > 0
    assert whole.restarts == 0
    assert first_equals(states) == first_equals(expected)
    assert states_of(tiny) == states


@pytest.mark.parametrize("fallback", [False, True], ids=["bytes", "byte fallback"])
def test_a_state_inside_a_character_outlives_restarts(fallback):
    steps = byte_steps(scorer_with(UNLIMITED), 0, fallback)
    *first, last = "дур".encode()
    kept = trail(steps, first)[-1:]
    earlier = steps.restarts
    answers(steps, trail(steps, "big frak 笨🙂".encode()))
    assert steps.restarts > earlier + 10
    assert steps.score(kept, [[last, last + 1, 256]]).tolist() == [[0.75, 0, 0]]
    assert steps.banned(steps.advance(kept, [last]))[0, 256]


def test_a_bad_byte_takes_back_a_run_that_began_before_a_restart():
    steps = byte_steps(scorer_with(UNLIMITED), 0, fallback=True)
    kept = trail(steps, "frakж".encode())[-1:]
    assert steps.score(kept, [[0xFF, 256]]).tolist() == [[1, 0]]
    assert steps.restarts > 0


@given(st.lists(st.sampled_from([*b"\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5"]), min_size=1, max_size=4))
def test_bytes_are_read_one_by_one_as_python_reads_them(tail):
    """A letter would prolong the word before it; a replacement character ends it."""
    scorer = scorer_with(UNLIMITED)
    steps, text = byte_steps(scorer, 0), b"frak" + bytes(tail)
    banned = steps.banned(trail(steps, text))[range(len(text) + 1), [*text, 256]]
    assert banned.any() == scorer.score([text.decode(errors="replace")])[0]


def assert_refused(steps, state):
    for call in (
        lambda: steps.score([state], [[0]]),
        lambda: steps.advance([state], [0]),
        lambda: steps.banned([state]),
        lambda: steps.makes_final([state], [[0]]),
    ):
        with pytest.raises(IndexError, match="not made by this step scorer"):
            call()


def test_a_state_of_another_step_scorer_is_refused():
    scorer = scorer_with(UNLIMITED)
    ours, theirs = byte_steps(scorer), byte_steps(scorer)
    assert min(trail(ours, b"a frak")) > 0
    for state in trail(theirs, b"a frak"):
        assert_refused(ours, state)


@given(st.integers(-(2**63), 2**63 - 1), st.integers(0, 62))
def test_a_forged_state_is_refused(anything, bit):
    steps = byte_steps(scorer_with(UNLIMITED), 0)
    real = set(trail(steps, "a fraké".encode()))
    for state in {anything, 0, min(real) - 1, max(real) + 1, min(real) ^ 1 << bit, min(real) - 2**63} - real:
        assert_refused(steps, state)


def test_threads_share_a_scorer_across_restarts():
    random, chosen, workers = np.random.default_rng(0), {"allow": ALLOW, "look_alikes": True}, 4
    texts = ["".join(row) for row in random.choice(FRAGMENTS, (4000, 8))]  # enough for two scanning threads
    sentences = ["".join(texts[at::1000]).encode() for at in range(workers)]
    scorer, whole = scorer_with(4000, threads=2, **chosen), scorer_with(UNLIMITED, **chosen)
    steps, whole_steps = byte_steps(scorer, 4000), byte_steps(whole)
    together = Barrier(workers, timeout=120)

    def work(scorer, steps, sentence):
        return scorer.score(texts).tolist(), answers(steps, trail(steps, sentence)), scorer.analyze(texts)

    def work_together(sentence):
        together.wait()
        return work(scorer, steps, sentence)

    expected = [work(whole, whole_steps, sentence) for sentence in sentences]
    with ThreadPoolExecutor(workers) as pool:
        assert list(pool.map(work_together, sentences * 3)) == expected * 3
    assert scorer._matcher.restarts > workers
    assert steps.restarts > workers
