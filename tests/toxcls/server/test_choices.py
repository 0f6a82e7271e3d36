"""What the proxy does to chunks, with no socket."""

import asyncio
import itertools
import json
import threading

import pytest
from chat_replies import (
    CHANGED,
    DONE,
    FLAGGED,
    USAGE,
    WORDS,
    answered,
    as_whole,
    call,
    chunks_in,
    entry,
    events_of,
    piece,
    relayed,
    sse,
)
from compiled_reference import by_words
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

import toxcls
from toxcls.server.proxy.events import Events
from toxcls.server.proxy.keys import Keys

SLOW = toxcls.from_function(lambda texts: ["frak" in text for text in texts])


def guarded(choices, on_toxic="mask", scorer=WORDS):
    """The choices that go out for these, which come a chunk each."""
    has_logprobs = any("logprobs" in each for each in choices)
    data = relayed(
        [*({"choices": [choice]} for choice in choices), DONE],
        on_toxic,
        scorer=scorer,
        count=2,
        has_logprobs=has_logprobs,
    )
    return [choice for each in chunks_in(data) for choice in each["choices"]]


def message_of(reply, on_toxic="mask", **options):
    return json.loads(answered(as_whole(piece(reply, "stop")), on_toxic, **options)[1])["choices"][0]["message"]


def arguments_of(choices, index=0):
    calls = [own for each in choices for own in each["delta"].get("tool_calls", ())]
    return "".join(own["function"]["arguments"] for own in calls if own["index"] == index)


def joined(choices, field="content", index=0):
    return "".join(each["delta"].get(field, "") for each in choices if each.get("index", 0) == index)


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
        lambda text: {"tool_calls": [{"index": 1, "function": {"arguments": text}}]},
        lambda text: {"tool_calls": [{"index": 0, "type": "custom", "custom": {"input": text}}]},
        lambda text: {"function_call": {"arguments": text}},
    ],
)
def test_every_shape_of_text(shape):
    out = guarded([{"delta": shape("oh fr")}, {"delta": shape("ak")}, {"delta": {}, "finish_reason": "length"}])
    assert [each["delta"] for each in out] == [shape("oh "), shape(""), shape("****"), {}]


@given(st.permutations([0] * 6 + [1] * 6), st.sampled_from(["mask", "stop"]))
def test_each_tool_call_is_its_own_stream_and_stays_json(order, on_toxic):
    rests = [iter(['{"a', '": "Oh,', " fr", 'ak", ', '"b": {"c": 1}', "}"]) for _ in range(2)]
    choices = [{"delta": {"tool_calls": [call(next(rests[index]), index)]}} for index in order]
    out = guarded([*choices, {"delta": {}, "finish_reason": "tool_calls"}], on_toxic)
    assert arguments_of(out) == arguments_of(out, 1) == '{"a": "Oh, ****", "b": {"c": 1}}'
    assert out[-1]["finish_reason"] == ("tool_calls" if on_toxic == "mask" else "content_filter")


def test_a_call_is_whole_before_the_next_begins():
    calls = call('{"a": ', name="one"), call('"b"}'), call('{"c": 1}', 1, name="two")
    out = guarded([{"delta": {"tool_calls": [each]}} for each in calls], scorer=SLOW)
    assert (arguments_of(out[:-2]), out[-2]["delta"]) == ('{"a": "b"}', {"tool_calls": [calls[2]]})


def test_a_key_in_a_calls_arguments_is_reported_and_stays():
    reply = as_whole(piece({"tool_calls": [call('{"frak": "https://example.org/the-frak/1"}', name="a")]}, "stop"))
    assert json.loads(answered(reply)[1]) == reply | {"toxcls": FLAGGED}


@pytest.mark.parametrize("scorer", [WORDS, SLOW])
def test_clean_blocks_pass_byte_for_byte_and_parts_are_not_glued(scorer):
    def block(text, signature=""):
        return {"type": "thinking", "thinking": text, "signature": signature}

    blocks = [block("I saw fr", "one"), block("ak and  \u00e9 fr", "two")]
    clean = {"thinking_blocks": blocks, "content": [{"type": "text", "text": each} for each in ("A fr", "ak")]}
    assert message_of(clean, scorer=scorer) == clean
    assert guarded([{"delta": clean, "finish_reason": "stop"}], scorer=scorer)[0]["delta"] == clean
    toxic = {"thinking_blocks": [block("frak", "one"), block("tur", "two")]}
    assert message_of(toxic, scorer=scorer) == {"thinking_blocks": [block("****", "one"), block("tur", "two")]}

    parts = block("I saw"), block(" fr"), block("", "one"), block("ak fr"), block("esh", "two")
    out = guarded([{"delta": {"thinking_blocks": [each]}} for each in parts], scorer=scorer)
    shown = [own for each in out for own in each["delta"].get("thinking_blocks", ())]
    assert "".join(each["thinking"] + each.get("signature", "").upper() for each in shown) == "I saw frONEak freshTWO"
    assert shown[-1] == parts[-1]


def test_stopping_in_the_reasoning_leaves_the_answer():
    deltas = {"reasoning": "Oh frak, no."}, {"content": "Hello"}, {"reasoning": " More."}, {"content": " there."}
    chunks = chunks_in(relayed([*map(piece, deltas), piece({}, "stop"), DONE], "stop"))
    out = [each["choices"][0] for each in chunks]
    assert (joined(out, "reasoning"), joined(out)) == ("Oh ", "Hello there.")
    assert (out[-1]["finish_reason"], chunks[-1]["toxcls"]) == ("stop", CHANGED)
    assert message_of(deltas[0] | deltas[1], "stop") == {"reasoning": "Oh ", "content": "Hello"}


def test_a_text_that_goes_on_after_its_end_is_refused():
    first, error = chunks_in(relayed([piece({"content": "fr"}, "stop"), piece({"content": "ak"}, "stop"), DONE]))
    assert (joined(first["choices"]), error["error"]["code"]) == ("fr", 502)


@pytest.mark.parametrize("delta", [{}, {"role": "assistant", "content": ""}, None])
def test_a_message_beside_an_empty_delta_is_guarded_and_kept(delta):
    chunk = piece(delta, "stop", {"message": {"content": "Oh frak."}})
    for out in json.loads(answered(chunk)[1]), chunks_in(relayed([chunk, DONE]))[0]:
        assert out == piece(delta, "stop", {"message": {"content": "Oh ****."}}, toxcls=CHANGED)


def test_a_byte_order_mark_loses_nothing():
    chunk, mark = piece({"content": "Hello."}, "stop"), "\ufeff".encode()
    assert chunks_in(relayed([mark[:1], mark[1:], chunk, DONE])) == [chunk]
    assert json.loads(answered(mark + json.dumps(as_whole(chunk)).encode())[1]) == as_whole(chunk)


def test_the_sound_of_a_masked_word_is_dropped():
    assert message_of({"audio": {"data": "UklG", "transcript": "frak"}}) == {
        "audio": {"data": "", "transcript": "****"}
    }


@pytest.mark.parametrize("on_toxic", ["mask", "stop", "report"])
@pytest.mark.parametrize(
    "ending", [[DONE], [piece({}, "stop")], [piece({}, "stop"), piece({}, choices=[], usage=USAGE), DONE]]
)
def test_the_last_chunk_has_the_report(ending, on_toxic):
    out = chunks_in(relayed([piece({"content": "Oh frak"}), *ending], on_toxic))
    assert out[-1]["toxcls"] == (FLAGGED if on_toxic == "report" else CHANGED)
    assert out[-1].get("usage") == (USAGE if len(ending) == 3 else None)
    assert b"toxcls" not in relayed([piece({"content": "Oh fresh"}), *ending], on_toxic)


def test_reporting_changes_nothing_but_that_field():
    events = b": hi\r\n\r\n", piece({"content": "Oh fr"}, token_ids=[1]), piece({"content": "ak é"}), piece({}, "stop")
    field = b',"toxcls":{"changed":false,"labels":["toxicity"]}'
    data = relayed([*events, DONE], "report")
    assert data.count(field) == 1 and data.replace(field, b"") == sse(*events, DONE)
    body = json.dumps(as_whole(piece({"content": "Oh frak é"}, "stop")), indent=1, ensure_ascii=False).encode()
    assert answered(body, "report")[1] == body[:-1] + field + b"}"


def test_reporting_does_not_wait_for_a_slow_scorer():
    def score(texts):
        return [may_answer.wait(20) and "frak" in text for text in texts]

    async def run():
        events = events_of(blocks, "report", scorer=toxcls.from_function(score))
        first = [await anext(events) for _ in range(3)]
        may_answer.set()
        return first, b"".join([each async for each in events])

    may_answer, blocks = threading.Event(), [sse(piece({"content": "Oh frak. No. "}))] * 3 + [DONE]
    first, rest = asyncio.run(asyncio.wait_for(run(), 10))
    assert (first, chunks_in(rest)[-1]["toxcls"]) == (blocks[:3], FLAGGED)


@pytest.mark.parametrize(
    ("url", "key", "quoted"),
    [
        ("http://a/v1", "sk-a/b+c=1234", ["sk-a/b+c=1234", r"sk-a\/b\u002Bc\u003d1234", "sk-a%2Fb%2Bc%3D1234"]),
        ("http://me:p%40ssword1@a/v1", None, ["p@ssword1", "p%40ssword1", "bWU6cEBzc3dvcmQx"]),
        ("http://sk-12345678@a/v1", None, ["sk-12345678"]),
        ("http://a/v1?api-version=2024-10-21&k=AIza12345678", None, ["AIza12345678"]),
    ],
)
@pytest.mark.parametrize("on_toxic", ["mask", "report"])
def test_the_upstreams_key_is_taken_out(url, key, quoted, on_toxic):
    keys = Keys(URL(url), key)
    for each in quoted:
        text = rb"2024-10-21\n%s." % each.encode()
        chunk = b'{"choices": [{"message": {"content": "%s"}, "finish_reason": "stop"}]}' % text
        error = b'{"error": {"message": "%s"}}' % text
        outs = [answered(body, on_toxic, status, keys)[1] for body, status in [(chunk, 200), (error, 200), (text, 401)]]
        for event in b"data: %s\n\n" % chunk, b"data: %s\n\n" % error, b": %s\n\n" % text:
            outs.append(relayed([event, DONE], on_toxic, keys=keys))
        assert all(rb"2024-10-21\n***." in out for out in outs)
        assert json.loads(outs[0])["toxcls"] == chunks_in(outs[3])[-1]["toxcls"] == {"changed": True, "labels": []}


def test_a_short_stand_in_for_a_key_is_taken_out_of_errors_only():
    keys, reply = Keys(URL(), "none"), {"content": "There is none."}
    assert message_of(reply, keys=keys) == reply
    assert b"Wrong key: ***, nonetheless" in relayed([{"error": "Wrong key: none, nonetheless"}], keys=keys)


def test_reasoning_ends_before_the_answer_begins():
    out = guarded([{"delta": {"reasoning": "Say frak."}}, {"delta": {"content": "No. Yes"}}], scorer=SLOW)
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
    expected = ([], '{"a":\n"é"}'.encode()), ([b": ping"], None), ([b"event: x"], b"1"), ([], b"[DONE]")
    assert (tuple(event[:2] for event in found), b"".join(event.whole for event in found)) == (expected, data + b"\n\n")


@given(
    st.lists(st.lists(st.sampled_from(["frak", "笨蛋", *'\n\t"\\ un🙂.'])).map("".join), max_size=3),
    st.integers(1, 9),
    st.booleans(),
)
def test_json_stays_json_and_holds_no_match(strings, size, escaped):
    text = json.dumps({"a": strings, "n": 1}, ensure_ascii=escaped)
    chunks = [text[at : at + size] for at in range(0, len(text), size)]
    for scorer in SLOW, WORDS:
        content = joined(guarded([{"delta": {"content": each}} for each in chunks], scorer=scorer))
        arguments = arguments_of(guarded([{"delta": {"tool_calls": [call(each)]}} for each in chunks], scorer=scorer))
        out = json.loads(content)
        assert arguments == content and out["n"] == 1 and not scorer.score(out["a"]).any()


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
    whole = json.loads(answered(as_whole(piece({"content": text})), "stop")[1])
    chunks = chunks_in(relayed([*(piece({"content": char}) for char in text), DONE], "stop"))
    assert whole["choices"][0]["message"]["content"] == joined([each["choices"][0] for each in chunks]) == text
    assert whole.get("toxcls") == chunks[-1].get("toxcls") == report
