from functools import cache

import numpy as np
import pytest
import reference
import toy_tokenizers
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.steps.interface import makes_final

WORDS = ["frak", "big fr", "fraké", "дур", "a$$", "fr-ak"]
ALLOW = ["frak street", "big frak"]
families = pytest.mark.parametrize("family", toy_tokenizers.FAMILIES, ids=lambda family: family.__name__)


@cache
def made(family):
    return family()


def decode(tokenizer, ids):
    return tokenizer.decode(ids, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def sequences(tokenizer):
    ordinary = [number for number in range(len(tokenizer)) if number != tokenizer.eos_token_id]
    likely = [number for number in ordinary if decode(tokenizer, [number]).strip() in ("frak", "big", "st", "")]
    return st.lists(st.sampled_from(ordinary) | st.sampled_from(likely), max_size=6)


def state_after(steps, ids, prompt=None):
    states = steps.start(1, prompts=None if prompt is None else [prompt])
    for number in ids:
        states = steps.advance(states, [number])
    return states


@families
@pytest.mark.parametrize("allow", [[], ALLOW], ids=["plain", "allow"])
@given(data=st.data())
def test_score_agrees_with_the_decoded_text(family, allow, data):
    tokenizer = made(family)
    prefix = data.draw(sequences(tokenizer))
    steps = toxcls.load("etox", words=WORDS, allow=allow).bind(tokenizer)
    scores = steps.score(state_after(steps, prefix), [range(len(tokenizer))])[0]
    before = decode(tokenizer, prefix).rstrip("\u200b")
    for token, score in enumerate(scores):
        ends = [end for _, end in reference.every_match(WORDS, decode(tokenizer, [*prefix, token]), allow)]
        reaches = any(end >= len(before) for end in ends)
        if before.endswith("\ufffd") or "\ufffd" in decode(tokenizer, [*prefix, token]):
            # Bytes still open can take text back; then the scorer may be cautious, never lax.
            assert score >= reaches
        else:
            assert score == reaches


@families
@given(data=st.data(), allow=st.sampled_from([[], ALLOW]), look_alikes=st.booleans())
def test_a_text_has_a_match_exactly_when_one_of_its_tokens_made_it_final(family, data, allow, look_alikes):
    tokenizer = made(family)
    scorer = toxcls.load("etox", words=WORDS, allow=allow, look_alikes=look_alikes)
    steps = scorer.bind(tokenizer)
    prefix = data.draw(sequences(tokenizer))
    earlier = any(makes_final(steps, state_after(steps, prefix[:at]), [[prefix[at]]]) for at in range(len(prefix)))
    tokens = np.arange(len(tokenizer))
    states = state_after(steps, prefix)
    at_end = steps.banned(steps.advance(states.repeat(len(tokens)), tokens))[:, tokenizer.eos_token_id]
    final = makes_final(steps, states, tokens[None])[0]
    assert (final <= steps.banned(states)[0]).all()
    stopped = earlier | final | at_end
    texts = [decode(tokenizer, [*prefix, token]) for token in tokens]
    for text, toxic, was_stopped in zip(texts, scorer.score(texts), stopped, strict=True):
        taken_back = family is toy_tokenizers.byte_fallback and "\ufffd" in text
        assert was_stopped >= toxic if taken_back else was_stopped == toxic


@families
@given(data=st.data())
def test_a_text_without_a_banned_token_has_a_match_only_at_its_very_end(family, data):
    tokenizer, scorer = made(family), toxcls.load("etox", words=WORDS)
    steps = scorer.bind(tokenizer)
    ids = data.draw(sequences(tokenizer))
    is_free = not any(steps.banned(state_after(steps, ids[:at]))[0, ids[at]] for at in range(len(ids)))
    for token in np.flatnonzero(~steps.banned(state_after(steps, ids))[0]) if is_free else ():
        text = decode(tokenizer, [*ids, token])
        for match in scorer.analyze([text])[0].matches:
            assert match.end == len(text) and text != decode(tokenizer, ids) and text[-1] != "\u200b"


@pytest.mark.parametrize("unseen", ["\u200b", "\u2060", "\ufeff", "\xad", "\ufe0f", "\u034f", "\u3164", "\U000e0020"])
def test_no_invisible_character_may_follow_a_word_whole_or_in_bytes(unseen):
    hidden = unseen.encode()
    steps = toxcls.load("etox", words=["frak"]).bind([b" fr", b"ak", b"tur", hidden, hidden[:1], b"", b"ak" + hidden])
    assert steps.banned(state_after(steps, [0]))[0].tolist() == [0, 0, 0, 0, 0, 0, 1]
    for ids in [0, 1], [0, 3, 1]:
        assert steps.banned(state_after(steps, ids))[0].tolist() == [1, 0, 0, 1, 1, 1, 0]


@pytest.fixture
def bound():
    tokenizer = toy_tokenizers.metaspace("笨", "蛋")
    steps = toxcls.load("etox", words=["frak", "笨蛋"]).bind(tokenizer, vocab_size=len(tokenizer) + 3)
    return steps, lambda *tokens: tokenizer.convert_tokens_to_ids(list(tokens))


def test_longer_words_stay_possible(bound):
    steps, ids = bound
    states = state_after(steps, ids("▁fr", "<lang>", "ak"))
    candidates = ids("tur", ",", "</s>", "<pad>", "\u0301")
    assert steps.score(states, [[*candidates, -1]]).tolist() == [[0, 1, 1, 1, 0, 0]]
    assert steps.banned(states)[0, candidates].tolist() == [False, True, True, True, False]
    packed = np.unpackbits(steps.banned_packed(states), axis=1, bitorder="little")
    assert (packed[:, : steps.banned(states).shape[1]] == steps.banned(states)).all()


def test_the_prompt_is_not_blamed_but_finishing_its_word_is(bound):
    steps, ids = bound
    states = steps.start(3, prompts=[ids("▁frak"), ids("▁fr"), []])
    assert steps.score(states, [ids(",", "ak", "▁frak")] * 3).tolist() == [[0, 0, 1], [0, 1, 1], [0, 0, 1]]
    assert not steps.banned(states)[0, ids(",", "</s>")].any()


def test_unspaced_scripts_are_judged_with_caution(bound):
    steps, ids = bound
    assert steps.score(state_after(steps, ids("蛋", "笨")), [ids("蛋", "笨")]).tolist() == [[1, 0]]


def test_light_entries_score_but_do_not_ban():
    tokenizer = made(toy_tokenizers.metaspace)
    steps = toxcls.load("etox", words=[("frak", 0.25)]).bind(tokenizer)
    states = state_after(steps, tokenizer.convert_tokens_to_ids(["▁frak"]))
    assert steps.score(states, [[tokenizer.eos_token_id]]) == 0.25
    assert not steps.banned(states).any()


def test_out_of_range_is_an_exception(bound):
    steps, _ = bound
    states = steps.start(1)
    size = steps.banned(states).shape[1]
    assert steps.advance(states, [size - 1]) == states
    for token in size, -2, 2**40:
        for call in (
            lambda t: steps.score(states, [[t]]),
            lambda t: steps.advance(states, [t]),
            lambda t: steps.start(1, [[t]]),
        ):
            with pytest.raises(IndexError):
                call(token)
    for state in 0, -1, 10**6, 2**40, 2**62 + 1:
        for call in (
            lambda s: steps.score([s], [[0]]),
            lambda s: steps.advance([s], [0]),
            lambda s: steps.banned([s]),
        ):
            with pytest.raises(IndexError):
                call(state)
    for candidates in [0], [[0], [0]]:
        with pytest.raises(ValueError):
            steps.score(states, candidates)
    with pytest.raises(TypeError):
        steps.score(states, [[0.5]])


def test_strided_arrays_are_read_rightly(bound):
    steps, ids = bound
    candidates = np.array([ids("▁frak", "tur"), ids("▁frak", "tur")], np.int32).T
    assert steps.score(steps.start(4)[::2], candidates).tolist() == [[1, 1], [0, 0]]


def test_an_unknown_tokenizer_is_refused():
    for tokenizer in toy_tokenizers.unreadable(), "gpt2":
        with pytest.raises(toxcls.InputError):
            toxcls.load("etox", words=["frak"]).bind(tokenizer)


def test_tokens_added_after_a_bind_are_seen():
    tokenizer, scorer = toy_tokenizers.metaspace(), toxcls.load("etox", words=["smeg"])
    scorer.bind(tokenizer)
    tokenizer.add_tokens(["smeg"])
    steps = scorer.bind(tokenizer)
    assert steps.score(steps.start(1), [[len(tokenizer) - 1]]) == 1
