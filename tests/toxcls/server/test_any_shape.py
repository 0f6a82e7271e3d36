"""Wherever in a reply a listed word is put, the client gets it masked, a report, or an error."""

import json
import random
import string
import typing

import pytest
from chat_replies import (
    CHANGED,
    DONE,
    FLAGGED,
    STREAMS,
    USAGE,
    answered,
    as_whole,
    chunks_in,
    entry,
    piece,
    relayed,
    sse,
)
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic import BaseModel

import toxcls
from toxcls.server.proxy.shapes import IDENTIFIERS, OWN_WORDS, PADDING, REPEATS, TEXTS

MODES = "mask", "stop", "report"
REFUSED = b"cannot be guarded"


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(each, (*path, name))
    else:
        yield path, value


def put(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = put(value[path[0]] if path[1:] else None, path[1:], new)
    return copy


def holds_the_word(data):
    """As it stands, or when a client joins what each field held."""
    joined = {}
    for chunk in chunks_in(data):
        for path, value in leaves(chunk):
            joined[path] = joined.get(path, "") + (value if isinstance(value, str) else "")
    return any("frak" in each.replace("+frak/", "") for each in [data.decode(), *joined.values()])


def check(on_toxic, data, report, may_show):
    """`may_show` is for a key or an identifier, which is never altered."""
    if holds_the_word(data):
        assert on_toxic == "report" or may_show, data
        assert report and (report.get("labels") or report.get("unread")), data
    if b"*" in data and on_toxic != "report":
        assert report["changed"] and report["labels"], data
    assert on_toxic != "report" or not (REFUSED in data or (report or {}).get("changed"))


def check_stream(events, on_toxic, may_show=False, **options):
    data = relayed([*events, DONE], on_toxic, **options)
    check(on_toxic, data, (chunks_in(data) or [{}])[-1].get("toxcls"), may_show)


def check_whole(reply, on_toxic, may_show=False, **options):
    check(on_toxic, *answered(reply, on_toxic, **options)[1:], may_show)


@pytest.mark.parametrize("server", STREAMS)
def test_an_ordinary_reply_passes_as_it_is(server):
    events = STREAMS[server]
    assert relayed([*events, DONE], "report") == sse(*events, DONE)
    chunks = [each for each in events if isinstance(each, dict)]
    for on_toxic in "mask", "stop":
        assert chunks_in(relayed([*events, DONE], on_toxic)) == chunks
        for reply in map(as_whole, chunks):
            assert json.loads(answered(reply, on_toxic)[1]) == reply


def test_the_default_scorer_finds_nothing_in_ordinary_replies_and_their_random_ids():
    scorer, chance = toxcls.load("standard"), random.Random(0)
    for events in STREAMS.values():
        assert b"toxcls" not in relayed([*events, DONE], scorer=scorer)
    for _ in range(100):
        own = "".join(chance.choices(string.ascii_letters + string.digits, k=600))
        message = {"thinking_blocks": [{"signature": own.replace("0", "+")}], "tool_calls": [{"id": own[30:39]}]}
        reply = {"id": f"chatcmpl-{own[:29]}", "trace": own[40:50], "choices": [{"message": message}]}
        assert answered(reply, scorer=scorer)[2] is None


@pytest.mark.parametrize("on_toxic", MODES)
@pytest.mark.parametrize("server", STREAMS)
def test_in_every_place_of_an_ordinary_reply(server, on_toxic):
    events = STREAMS[server]
    for at, chunk in enumerate(events):
        for path, value in leaves(chunk) if isinstance(chunk, dict) else ():
            before, after = events[:at], events[at + 1 :]
            check_stream([*before, put(chunk, path, "Oh frak, no."), *after], on_toxic)
            # Padding, runners-up and signed blocks do not continue those before them.
            is_apart = {*PADDING, "top_logprobs"} & set(path) or (path[-1] == "thinking" and not value)
            if isinstance(value, str) and not is_apart and server != "Ollama":  # whose calls share one index
                halves = put(chunk, path, "fr"), put(chunk, path, "ak")
                check_stream(halves, on_toxic, may_show=path[-1] in IDENTIFIERS)
    for reply in (as_whole(each) for each in events if isinstance(each, dict)):
        for path, _ in leaves(reply):
            check_whole(put(reply, path, "Oh frak, no."), on_toxic)


def filled(kind):
    """A value of one of the `openai` package's types, with every field."""
    origin, parts = typing.get_origin(kind), [each for each in typing.get_args(kind) if each is not type(None)]
    if origin is list:
        return [filled(each) for each in choices_of(parts[0])]
    if origin is dict:
        return {"some_key": filled(parts[1])}
    if origin is typing.Literal:
        return parts[0]
    if parts:
        return filled(parts[0])
    if issubclass(kind, BaseModel):
        kind.model_rebuild()
        return {name: filled(field.annotation) for name, field in kind.model_fields.items()}
    return {str: "Fine.\n", int: 0, float: 0.5, bool: False}[kind]


def choices_of(kind):
    kind = typing.get_args(kind)[0] if typing.get_origin(kind) is typing.Annotated else kind
    return typing.get_args(kind) if typing.get_origin(kind) is typing.Union else [kind]


@pytest.mark.parametrize("kind", [ChatCompletion, ChatCompletionChunk])
def test_every_string_of_openais_types_has_a_place_in_our_lists(kind):
    reply, prose = filled(kind), {"title", "some_key"}
    places = [path for path, value in leaves(reply) if value == "Fine.\n"]
    names = {path[-1] for path in places}
    assert (
        {"content", "refusal", "arguments", "transcript"}
        <= names
        <= {*TEXTS, *IDENTIFIERS, *prose, "token", "obfuscation"}
    )
    for path in places:
        toxic = put(reply, path, "Oh frak.")
        data = answered(toxic)[1] if kind is ChatCompletion else relayed([toxic, DONE])
        assert b"frak" not in data and REFUSED not in data, path
        out = json.loads(data) if kind is ChatCompletion else chunks_in(data)[-1]
        assert kind.model_validate(out).toxcls == CHANGED, path


NAMES = st.sampled_from([*TEXTS, *REPEATS, "index", "signature", "logprobs", "token", "id", "error", "choices", "new"])
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, True, "", "Fine. ", "stop"]),
    lambda own: st.lists(own, max_size=2) | st.dictionaries(NAMES, own, max_size=3),
    max_leaves=4,
)
ROOTS = (), ("error",), ("choices", 0), ("choices", 0, "delta"), ("choices", 0, "message"), ("choices", 0, "logprobs")


@given(
    st.sampled_from(ROOTS),
    st.lists(st.tuples(NAMES | st.just(0), st.dictionaries(NAMES, VALUES, max_size=2)), min_size=1, max_size=4),
    st.sampled_from(MODES),
    st.sampled_from(["value", "halves", "key"]),
    st.booleans(),
)
def test_in_a_reply_of_any_shape(root, steps, on_toxic, place, has_logprobs):
    def reply(leaf):
        for name, beside in [*reversed(steps), *((name, {}) for name in reversed(root))]:
            leaf = [leaf] if name == 0 else beside | {name: leaf}
        return leaf

    parts = {"value": [" Oh frak. "], "halves": [" Oh fr", "ak. "], "key": [{"frak": 1}]}[place]
    may_show = place == "key" or (place == "halves" and steps[-1][0] == "id")
    if place == "halves" and any("signature" in beside or name == "signature" for name, beside in steps):
        return  # each signed block is a text of its own
    check_stream(map(reply, parts), on_toxic, may_show, has_logprobs=has_logprobs)
    for status in (200, 400) if place != "halves" else ():
        check_whole(reply(parts[0]), on_toxic, may_show, status=status, has_logprobs=has_logprobs)


@pytest.mark.parametrize("on_toxic", MODES)
@pytest.mark.parametrize(
    "lines",
    [
        b": frak\n\n",
        b"event: frak\n",
        b"id: frak\n",
        b"retry: frak\n\n",
        b"frak\n\n",
        b"frak: 1\n\n",
        b"data: frak\n\n",
        b'data: "frak"\n\n',
        b'error: {"message": "Oh frak."}\n\n',
        b': a\rdata: {"choices": [{"delta": {"content": "frak "}}]}\r\r',
    ],
)
def test_in_any_line_of_a_stream(lines, on_toxic):
    check_stream([piece({"content": "Hi "}), lines, piece({}, "stop"), piece({}, choices=[], usage=USAGE)], on_toxic)


@pytest.mark.parametrize("body", [b"Oh frak.", b"<h1>Oh frak.</h1>", b'["Oh frak."]', b'{"detail": "Oh frak."}'])
def test_in_an_errors_body(body):
    status, data, report = answered(body, status=400)
    assert (status, report) == (400, CHANGED) and b"Oh ****." in data
    status, data, report = answered(body, "report", status=400)
    assert (status, report) == (400, FLAGGED) and data.startswith(body[:-1])


def test_an_error_that_cannot_be_read_keeps_only_its_status():
    status, data, _ = answered("Oh frak.".encode("utf-16"), status=503)
    assert status == 503 and REFUSED in data


@pytest.mark.parametrize("on_toxic", MODES)
@pytest.mark.parametrize("has_logprobs", [True, False])
@pytest.mark.parametrize(
    "token", [entry(b"frak"), entry(b"Hi") | {"token": "frak"}, entry(b"Hi", "frak"), entry(b"Hi") | {"new": "frak"}]
)
def test_in_log_probabilities(token, has_logprobs, on_toxic):
    chunk = piece({"content": "Hi"}, "stop", {"logprobs": {"content": [token]}})
    check_stream([chunk], on_toxic, has_logprobs=has_logprobs)
    check_whole(as_whole(chunk), on_toxic, has_logprobs=has_logprobs)


def test_a_runner_up_is_read_by_its_bytes_too():
    token = entry(b"Hi") | {"top_logprobs": [{"token": "token_id:7", "bytes": list(b"frak")}]}
    _, data, report = answered(as_whole(piece({"content": "Hi"}, "stop", {"logprobs": {"content": [token]}})))
    assert (json.loads(data)["choices"][0]["logprobs"]["content"][0]["top_logprobs"], report) == ([], CHANGED)


@pytest.mark.parametrize(
    "more",
    [
        {"frak": 1},
        {"id": "frak"},
        {"model": "the-frak-model-with-a-long-name-7b"},
        {"id": "A-FRAK-WITH-A-VERY-LONG-NAME"},
    ],
)
def test_a_key_or_an_identifier_is_reported_and_stays(more):
    reply = as_whole(piece({"content": "Hi."}, "stop", **more))
    assert json.loads(answered(reply)[1]) == reply | {"toxcls": FLAGGED}


def test_a_classifier_is_not_believed_about_a_code():
    scorer, codes = toxcls.from_function(lambda texts: [1.0] * len(texts)), {"region": "eu-west", "build": "3c585b3"}
    assert answered(piece({}, **codes), scorer=scorer)[2] is None
    assert (
        answered(piece({}, new="word"), scorer=scorer)[2] == answered(piece({}, id="a b"), scorer=scorer)[2] == CHANGED
    )
    assert answered(piece({}, **{"a key": 1}), scorer=scorer)[2] == FLAGGED


def test_a_word_that_random_letters_hold_by_chance_is_left():
    reply = as_whole(piece({"image": "data:image/png;base64,iVBORw0KGgo+frak/AAANSUhEUg=="}, "stop"))
    assert json.loads(answered(reply)[1]) == reply


@pytest.mark.parametrize("on_toxic", MODES)
def test_in_the_one_place_where_a_chunk_differs_from_those_before(on_toxic):
    chunk = piece({"content": "Hi ", "new": None}, beside={"logprobs": None, "token_ids": None}, obfuscation="abc")
    for path, _ in leaves(chunk):
        for value in "Oh frak, no.", ["Oh frak, no."]:
            check_stream([chunk, chunk, *[put(chunk, path, value)] * 3], on_toxic, has_logprobs=False)
    repeating = put(chunk, ("choices", 0, "token_ids"), [7])
    assert (b"[7]" in relayed([repeating] * 3, on_toxic, has_logprobs=False)) == (on_toxic == "report")


def test_padding_keeps_only_its_length():
    assert chunks_in(relayed([piece({}, "stop", obfuscation="frak")])) == [piece({}, "stop", obfuscation="xxxx")]


def test_the_apis_own_words_are_not_flagged():
    scorer = toxcls.load("etox", words=sorted(OWN_WORDS & {"hate", "sexual", "stop"}))
    assert b"toxcls" not in relayed([*STREAMS["Azure"], DONE], scorer=scorer)


def test_an_unknown_field_is_not_held_back_and_never_completes_a_word():
    out = chunks_in(relayed([*(piece({"aside": each}) for each in ("Oh f", "r", "ak, no")), DONE]))
    assert [each["choices"][0]["delta"].get("aside") for each in out] == ["Oh f", "r", "**, no", None]
    assert out[-1]["toxcls"] == CHANGED


@pytest.mark.parametrize(
    "event", [{"token": {"text": "fr"}}, {"candidates": [{"content": {"parts": [{"text": "fr"}]}}]}, {"new": "fr"}, []]
)
def test_an_event_of_another_api_is_refused(event):
    [out] = chunks_in(relayed([event, event, DONE]))
    assert out["error"]["code"] == answered(event)[0] == 502
    data = relayed([event, DONE], "report")
    assert data.startswith(sse(event)) and chunks_in(data)[-1]["toxcls"] == {"unread": True}
