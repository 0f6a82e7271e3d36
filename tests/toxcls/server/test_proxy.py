"""The proxy over real sockets, with OpenAI's own client."""

import json
import socket

import openai
import pytest
from chat_replies import CHANGED, FLAGGED, call, piece
from click.testing import CliRunner
from servers import WAIT, ScriptedUpstream, ask, client_of, serving

from toxcls.cli.serve import serve
from toxcls.errors import InputError

HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}
DONE, CHAT = b"data: [DONE]\n\n", "/v1/chat/completions"


def chunk(text=None, finish=None, **more):
    choice = {"index": 0, "delta": {} if text is None else {"content": text}, "finish_reason": finish}
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]} | more


def whole(text):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return chunk(object="chat.completion", choices=[choice])


@pytest.fixture(scope="module")
def upstream():
    with ScriptedUpstream() as server:
        yield server


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    (path := tmp_path_factory.mktemp("proxy") / "words.txt").write_text("frak\n")
    return path


@pytest.fixture(scope="module")
def masking(upstream, words):
    with serving("--lists", words, "--upstream", upstream.url) as server:
        yield server.port
    assert len(server.log.splitlines()) == 1  # the warning about word lists, and so no key, text or traceback


@pytest.fixture(scope="module")
def stopping(upstream, words):
    keys = "--api-key", "sesame", "--upstream-key", "theirs"
    base = f"{upstream.url}/openai/v1/?api-version=7"
    with serving("--lists", words, "--upstream", base, "--on-toxic", "stop", *keys) as server:
        yield server.port
    assert len(server.log.splitlines()) == 1


def stream(port):
    return client_of(port).chat.completions.create(**HELLO, stream=True)


def text_of(chunks):
    return [choice.delta.content for each in chunks for choice in each.choices if choice.delta.content]


def test_a_word_split_between_chunks(upstream, masking):
    usage = {"prompt_tokens": 1, "completion_tokens": 2, "total_tokens": 3}
    parts = map(chunk, ["What the fr", "ak is this? I like ", "Frak", "tur type, fr", "ak"])
    upstream.streams(b": ping\r\n\r\n", *parts, chunk(finish="stop"), chunk(choices=[], usage=usage, cost=4), DONE)
    *chunks, last = stream(masking)
    assert text_of(chunks) == ["What the ", "**** is this? I like ", "Fraktur type, ", "****"]
    assert (chunks[-1].choices[0].finish_reason, last.usage.total_tokens, last.cost) == ("stop", 3, 4)
    assert last.toxcls == CHANGED


def test_a_whole_reply_and_what_crosses_the_proxy(upstream, masking):
    upstream.answers(whole("Oh frak."), **{"x-ratelimit-remaining": "9", "set-cookie": "a=b"})
    create = client_of(masking, "users-own").chat.completions.with_raw_response.create
    for _ in range(2):
        raw = create(**HELLO, extra_body={"top_k": 3}, extra_query={"upstream": "x"}, extra_headers={"x-secret": "y"})
    assert (raw.parse().choices[0].message.content, raw.headers["x-ratelimit-remaining"]) == ("Oh ****.", "9")
    path, headers, body = upstream.asked
    assert (path, headers["authorization"], json.loads(body)) == (CHAT, "Bearer users-own", HELLO | {"top_k": 3})
    assert (headers["x-secret"], headers["cookie"], raw.headers.get("set-cookie")) == (None, None, None)


def test_the_operators_key_and_address_are_used(upstream, stopping):
    upstream.answers({"object": "list", "data": [{"id": "m", "object": "model", "created": 1, "owned_by": "me"}]})
    assert [each.id for each in client_of(stopping).models.list()] == ["m"]
    path, headers, _ = upstream.asked
    assert (path, headers["authorization"]) == ("/openai/v1/models?api-version=7", "Bearer theirs")
    assert ask(stopping, CHAT, HELLO, key="wrong")[0] == ask(stopping, "/v1/models", key="wrong")[0] == 401
    upstream.answers({"error": {"message": "Wrong key: theirs"}}, status=401)
    reply = '{"error": {"message": "Wrong key: ***"},"toxcls":{"changed":true,"labels":[]}}'
    assert ask(stopping, CHAT, HELLO) == (401, reply)


def test_a_reply_in_json_is_read_with_its_escapes(upstream, masking):
    upstream.answers(whole(r'{"reply": "Oh,\nfr\u0061k"}'))
    reply = client_of(masking).chat.completions.create(**HELLO)
    assert json.loads(reply.choices[0].message.content) == {"reply": "Oh,\n*********"}


def test_the_clients_own_helper_gathers_a_guarded_tool_call(upstream, masking):
    calls = call("", name="say"), call('{"text": "Oh fr'), call('ak"}'), call('{"n": ', 1, name="add"), call("1}", 1)
    deltas = {"role": "assistant"}, *({"tool_calls": [each]} for each in calls)
    upstream.streams(*map(piece, deltas), piece({}, "tool_calls"), DONE)
    with client_of(masking).chat.completions.stream(**HELLO) as events:
        done = [each.arguments for each in events if each.type == "tool_calls.function.arguments.done"]
    assert done == ['{"text": "Oh ****"}', '{"n": 1}']


def test_an_operator_tries_it_on_real_traffic(upstream, words):
    address = upstream.url.replace("//", "//me:open-sesame@") + "/v1?key=query-secret"
    with serving("--lists", words, "--lang", "en", "--upstream", address, "--on-toxic", "report") as server:
        upstream.streams(chunk("Oh fr"), chunk("ak, frak"), chunk(finish="stop"), DONE)
        chunks = list(stream(server.port))
        assert (text_of(chunks), chunks[-1].toxcls) == (["Oh fr", "ak, frak"], FLAGGED)
        upstream.answers(whole("Hello."))
        assert ask(server.port, CHAT, HELLO) == (200, json.dumps(whole("Hello.")))
        upstream.answers({"data": [{"id": "query-secret"}]}, **{"x-seen": "Basic bWU6b3Blbi1zZXNhbWU= open-sesame"})
        raw = client_of(server.port).models.with_raw_response.list()
        assert (raw.text, raw.headers["x-seen"]) == ('{"data": [{"id": "***"}]}', "Basic *** ***")
        ask(server.port, "/v1/score", {"texts": ["frak", "Hello.", "Oh frak."]})
        ask(server.port, "/v1/moderations", {"input": ["What the frak is this?", "Hello."]})
        counts = [
            line for line in ask(server.port, "/metrics")[1].splitlines() if line.startswith("toxcls_flags_total")
        ]
    line = 'toxcls_flags_total{label="toxicity",language="eng_Latn",route="%s"} %s'
    assert counts == [line % (CHAT, 1.0), line % ("/v1/score", 2.0), line % ("moderation", 1.0)]


def test_another_mask(upstream, words):
    with serving("--lists", words, "--upstream", upstream.url, "--mask", "█") as server:
        upstream.answers(whole("frak"))
        reply = client_of(server.port).chat.completions.create(**HELLO)
        assert (reply.choices[0].message.content, reply.toxcls) == ("████", CHANGED)
        upstream.answers({"error": {"message": "Oh frak."}}, status=400)
        with pytest.raises(openai.BadRequestError, match="Oh ████"):
            client_of(server.port).models.list()
        scored = json.loads(ask(server.port, "/v1/score", {"texts": ["Oh frak."], "censor": True})[1])
        assert scored["results"][0]["censored"] == "Oh ████."


@pytest.mark.parametrize("mask", ['"', "\\", "\n", "", "**"])
def test_a_mask_that_would_break_json_is_refused(mask):
    error = CliRunner().invoke(serve, ["--mask", mask, "--port", "0"]).exception
    assert isinstance(error, InputError) and "--mask must be" in str(error)


def test_a_route_that_is_lacking_names_those_that_are_served(masking):
    with pytest.raises(openai.NotFoundError, match=r"/v1/chat/completions, /v1/models") as caught:
        client_of(masking).responses.create(model="m", input="Hello.")
    assert (caught.value.type, caught.value.code) == ("invalid_request_error", "unknown_url")
    assert "/v1/responses" not in ask(masking, "/metrics")[1]


def test_our_own_key_never_goes_upstream(upstream, words):
    upstream.answers(whole("Hi."))
    with serving("--lists", words, "--upstream", upstream.url, "--api-key", "sesame") as server:
        assert ask(server.port, CHAT, HELLO)[0] == 200
        assert "sesame" not in str(upstream.asked[1])
        assert ask(server.port, CHAT + "?key=sesame", HELLO, key="users-own")[0] == 200
        assert (upstream.asked[0], upstream.asked[1]["authorization"]) == (CHAT, "Bearer users-own")


def test_stopping_cancels_the_upstream(upstream, stopping):
    upstream.streams(chunk("Oh fr"), chunk("ak, no"), WAIT)
    chunks = list(stream(stopping))
    assert (text_of(chunks), chunks[-1].choices[0].finish_reason) == (["Oh "], "content_filter")
    assert upstream.was_cancelled.wait(20)
    upstream.answers(whole("Oh frak, no"))
    [choice] = client_of(stopping).chat.completions.create(**HELLO).choices
    assert (choice.message.content, choice.finish_reason) == ("Oh ", "content_filter")


def test_a_client_that_leaves_cancels_its_upstream_request(upstream, masking):
    upstream.streams(chunk("Hello "), WAIT)
    with stream(masking) as chunks:
        assert text_of([next(chunks)]) == ["Hello "]
    assert upstream.was_cancelled.wait(20)

    upstream.answers(WAIT, status=None)
    with socket.create_connection(("127.0.0.1", masking)) as connection:
        connection.sendall(b"POST /v1/chat/completions HTTP/1.1\r\nhost: a\r\ncontent-length: 2\r\n\r\n{}")
        assert upstream.is_waiting.wait(20)
    assert upstream.was_cancelled.wait(20)


def test_the_upstreams_errors_come_through(upstream, masking):
    upstream.answers({"error": {"message": "Slow down.", "code": "rate"}}, status=429, **{"retry-after": "7"})
    with pytest.raises(openai.RateLimitError, match="Slow down") as caught:
        stream(masking)
    assert (caught.value.code, caught.value.response.headers["retry-after"]) == ("rate", "7")


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([], "before it was finished"),
        ([{"error": {"message": "Out of memory."}}, DONE], "Out of memory"),
        ([chunk(finish="error", error={"message": "Gone."})], "Gone"),
        ([b"data: {ak\n\n"], "not a chat completion"),
        ([{"choices": [{"delta": "ak"}]}], "not a chat completion"),
        ([{"choices": [{"delta": {"content": ["ak"]}}]}], "not a chat completion"),
        ([{"message": {"content": "ak"}}], "not a chat completion"),
        ([b"ak\n"], "before it was finished"),
    ],
)
def test_a_broken_stream_is_an_error_and_shows_nothing_held(upstream, masking, ending, cause):
    upstream.streams(chunk("Oh fr"), *ending)
    seen = []
    with pytest.raises(openai.APIError, match=cause):
        seen.extend(stream(masking))
    assert text_of(seen) == ["Oh "]


@pytest.mark.parametrize(
    ("parts", "options"),
    [
        ([b"frak"], {"kind": "text/plain"}),
        ([{"message": {"content": "frak"}}], {}),
        ([b"[" * 100_000], {}),
        ([], {"status": 307, "location": "/elsewhere"}),
        ([], {"status": None}),
    ],
    ids=["text", "another API", "deep", "redirect", "hang-up"],
)
def test_a_reply_that_cannot_be_guarded_is_not_passed_on(upstream, masking, parts, options):
    upstream.answers(*parts, **options)
    status, reply = ask(masking, CHAT, HELLO)
    assert (status, "frak" in reply, upstream.url in reply) == (502, False, False)
