"""What the proxy does to chunks, with no socket."""

import asyncio
import itertools
import json

import pytest
from compiled_reference import by_words
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.server.batching import Batcher
from toxcls.server.proxy.choices import Completion, Rules
from toxcls.server.proxy.events import Events

WORDS = toxcls.load("etox", words=["frak", "笨蛋"])


def guarded(choices, on_toxic="mask", scorer=WORDS, is_json=False):
    """The choices that go out for these, which come a chunk each."""

    async def run():
        completion = Completion(Rules(scorer, Batcher(100), on_toxic, has_logprobs=True, is_json=is_json), 1)
        chunks = [each for choice in choices for each in await completion.guard_chunk({"choices": [choice]})]
        return [choice for each in chunks + await completion.close() for choice in each["choices"]]

    return asyncio.run(run())


def joined(choices, field="content", index=0):
    return "".join(each["delta"].get(field, "") for each in choices if each.get("index", 0) == index)


def entry(data, *rivals):
    own = {"token": data.decode(errors="replace"), "bytes": list(data), "logprob": -0.5, "id": 7}
    return own | {"top_logprobs": [own, *({"token": rival} for rival in rivals)]}


def entries_of(choices):
    return [each for choice in choices for each in (choice.get("logprobs") or {}).get("content") or []]


PIECES = st.sampled_from(["fr", "ak", " ", "frak", "tur", ""])
FIELDS = ["content", "reasoning_content", "refusal"]


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(FIELDS), PIECES), max_size=30))
def test_each_text_of_each_choice_is_its_own_stream(parts):
    out = guarded([{"index": index, "delta": {field: text}} for index, field, text in parts])
    for key in {part[:2] for part in parts}:
        [expected] = WORDS.censor(["".join(part[2] for part in parts if part[:2] == key)])
        assert joined(out, key[1], key[0]) == expected


@given(st.lists(PIECES | st.just("笨蛋") | st.just("é")).map("".join), st.sets(st.integers(1, 30)), st.booleans())
def test_logprobs_spell_only_what_was_shown(text, cuts, stops):
    data = text.encode()
    edges = sorted({0, len(data), *(cut for cut in cuts if cut < len(data))})
    tokens = [data[start:end] for start, end in itertools.pairwise(edges)]
    texts = [
        data[:end].decode(errors="ignore")[len(data[:start].decode(errors="ignore")) :]
        for start, end in itertools.pairwise(edges)
    ]
    chunks = [
        {"delta": {"content": part}, "logprobs": {"content": [entry(token)]}}
        for part, token in zip(texts, tokens, strict=True)
    ]
    out = guarded(chunks, "stop" if stops else "mask")
    for end in range(len(out) + 1):
        spelt = b"".join(bytes(each["bytes"]) for each in entries_of(out[:end]))
        assert joined(out[:end]).encode().startswith(spelt)
    assert stops or spelt == joined(out).encode()
    assert all(each["top_logprobs"] == [] and "id" not in each for each in entries_of(out) if "*" in each["token"])


@pytest.mark.parametrize(("word", "count"), [(b"ak", 0), (b"esh", 3)])
def test_logprobs_that_do_not_spell_the_text_go_out_only_if_all_is_clean(word, count):
    deltas = {"reasoning": "fr"}, {"reasoning": word.decode()}, {"content": "fr"}
    tokens = b"fr", word, b"fr"
    chunks = [
        {"delta": delta, "logprobs": {"content": [entry(token)]}} for delta, token in zip(deltas, tokens, strict=True)
    ]
    assert len(entries_of(guarded(chunks))) == count


def test_other_ways_to_learn_the_word_are_closed():
    [out] = guarded(
        [
            {
                "delta": {"content": "a"},
                "logprobs": {"content": [entry(b"a", " frak", "b")]},
                "token_ids": [7],
                "finish_reason": "stop",
            }
        ]
    )
    assert [each["token"] for each in entries_of([out])[0]["top_logprobs"]] == ["a", "b"]
    assert "token_ids" not in out


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: {"reasoning": text},
        lambda text: {"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text}]},
        lambda text: {"content": [{"type": "text", "text": text}]},
        lambda text: {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]},
        lambda text: {"provider_specific_fields": {"reasoningContent": {"text": text}}},
        lambda text: {"audio": {"transcript": text}},
    ],
)
def test_every_shape_of_text(shape):
    out = guarded([{"delta": shape("oh fr")}, {"delta": shape("ak")}, {"delta": {}, "finish_reason": "length"}])
    assert [each["delta"] for each in out] == [shape("oh "), shape(""), shape("****"), {}]


def test_tool_calls_and_unknown_fields_pass():
    call = {"index": 0, "function": {"name": "search", "arguments": '{"text": "frak"}'}}
    choice = {"index": 0, "delta": {"content": None, "tool_calls": [call], "mood": 1}, "finish_reason": "tool_calls"}
    assert guarded([json.loads(json.dumps(choice))]) == [choice]


def test_reasoning_ends_before_the_answer_begins():
    slow = toxcls.from_function(lambda texts: ["frak" in text for text in texts])
    out = guarded([{"delta": {"reasoning": "Say frak."}}, {"delta": {"content": "No. Yes"}}], scorer=slow)
    shown = [item for each in out for item in each["delta"].items() if item[1]]
    assert shown == [("reasoning", "*********"), ("content", "No. "), ("content", "Yes")]


def test_one_choice_stops_and_the_other_goes_on():
    parts = (0, "frak "), (1, "a "), (0, "more "), (1, "b")
    out = guarded([{"index": index, "delta": {"content": text}} for index, text in parts], "stop")
    assert (joined(out), joined(out, index=1)) == ("", "a b")
    assert [each.get("finish_reason") for each in out if each["index"] == 0] == ["content_filter"]


@given(st.sets(st.integers(1, 59)))
def test_events_may_be_cut_anywhere(cuts):
    data, events = 'data: {"a":\r\ndata:"é"}\r\n\r\n: ping\n\nevent: x\ndata: 1\n\n\ndata: [DONE]'.encode(), Events()
    edges = [0, *sorted(cuts), len(data), len(data)]
    found = [event for start, end in itertools.pairwise(edges) for event in events.read(data[start:end])]
    assert found == [(b"", '{"a":\n"é"}'.encode()), (b": ping\n", None), (b"event: x\n", b"1"), (b"", b"[DONE]")]


@given(
    st.lists(st.lists(st.sampled_from(["frak", "笨蛋", *'\n\t"\\ /un🙂.'])).map("".join), max_size=3),
    st.integers(1, 9),
    st.booleans(),
)
def test_json_stays_json_and_holds_no_match(strings, size, escaped):
    text = json.dumps({"a": strings, "n": 1}, ensure_ascii=escaped)
    chunks = [text[at : at + size] for at in range(0, len(text), size)]
    for scorer in toxcls.from_function(lambda texts: ["frak" in each for each in texts]), WORDS:
        out = json.loads(
            joined(guarded([{"delta": {"content": each}} for each in chunks], scorer=scorer, is_json=True))
        )
        assert out["n"] == 1 and not scorer.score(out["a"]).any()
    assert [each.replace("*", "") for each in out["a"]] == [each.replace("*", "") for each in WORDS.censor(strings)]


def test_the_answer_ends_before_its_tool_calls():
    deltas = {"content": "I will check Paris."}, {"tool_calls": [{"index": 0}]}
    out = guarded([{"delta": each} for each in deltas], scorer=by_words({"frak": 0.9}))
    assert [each["delta"] for each in out[:3]] == [
        {"content": "I will check "},
        {"content": "Paris."},
        {"tool_calls": [{"index": 0}]},
    ]


def test_text_that_is_said_again_or_only_in_tokens_does_not_get_through():
    again = {"message": {"content": "frak"}, "text": "frak", "logprobs": {"content": [entry(b"frak "), entry(b"Hi")]}}
    [out] = guarded([{"delta": {"content": "Hi", "token_id": 7}, "finish_reason": "stop"} | again])
    assert out == {"delta": {"content": "Hi"}, "finish_reason": "stop", "logprobs": {"content": [], "refusal": None}}


@pytest.mark.parametrize(("text", "report"), [("ты идиот", {"unread": True}), ("Hello, Иван.", None)])
def test_an_unread_reply_is_passed_on_and_reported(text, report):
    async def run():
        rules = Rules(WORDS, Batcher(100), "stop", has_logprobs=False)
        whole, stream = (
            await Completion(rules, 1).guard_whole({"choices": [{"message": {"content": text}}]}),
            Completion(rules, 1),
        )
        chunks = [
            each for char in text for each in await stream.guard_chunk({"choices": [{"delta": {"content": char}}]})
        ]
        return whole, chunks + await stream.close()

    whole, chunks = asyncio.run(run())
    assert whole["choices"][0]["message"]["content"] == joined([each["choices"][0] for each in chunks]) == text
    assert whole.get("toxcls") == chunks[-1].get("toxcls") == report
