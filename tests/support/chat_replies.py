"""The proxy with no socket, and replies in the shapes that chat servers give."""

import asyncio
import json
from types import SimpleNamespace

from yarl import URL

import toxcls
from toxcls.server.batching import Batcher
from toxcls.server.errors import ApiError
from toxcls.server.flags import Flags
from toxcls.server.proxy.choices import Completion
from toxcls.server.proxy.guard import Guard, Rules
from toxcls.server.proxy.keys import Keys
from toxcls.server.proxy.relays import GuardingRelay, ReportingRelay, whole_reply

WORDS = toxcls.load("etox", words=["frak", "笨蛋"])
NO_KEYS = Keys(URL(), None)
DONE = b"data: [DONE]\n\n"
CHANGED, FLAGGED = ({"changed": each, "labels": ["toxicity"]} for each in (True, False))


def completion_for(on_toxic="mask", scorer=WORDS, has_logprobs=True, count=1):
    return Completion(Guard(Rules(scorer, Batcher(1000), Flags(), on_toxic)), count, has_logprobs)


def sse(*events):
    return b"".join(each if isinstance(each, bytes) else b"data: %s\n\n" % json.dumps(each).encode() for each in events)


def chunks_in(data):
    return [json.loads(line[5:]) for line in data.splitlines() if line.startswith(b"data: {")]


def events_of(blocks, on_toxic="mask", keys=NO_KEYS, **options):
    async def readany():
        return next(rest, b"")

    rest, relay = iter(blocks), ReportingRelay if on_toxic == "report" else GuardingRelay
    reply = SimpleNamespace(content=SimpleNamespace(readany=readany), close=lambda: None)
    return relay(completion_for(on_toxic, **options), keys).events(reply)


def relayed(events, on_toxic="mask", **options):
    """The bytes that the client gets for these chunks, or bytes."""

    async def run():
        return b"".join([each async for each in events_of(map(sse, events), on_toxic, **options)])

    return asyncio.run(run())


def answered(reply, on_toxic="mask", status=200, keys=NO_KEYS, **options):
    """The status, the body, and the report, wherever it is."""
    data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
    try:
        response = asyncio.run(whole_reply(data, status, completion_for(on_toxic, **options), keys))
    except ApiError as error:
        return error.code, json.dumps(error.body()).encode(), None
    if "x-toxcls" in response.headers:
        return response.status_code, response.body, json.loads(response.headers["x-toxcls"])
    return (
        response.status_code,
        response.body,
        json.loads(response.body)["toxcls"] if b'"toxcls"' in response.body else None,
    )


def entry(data, *rivals):
    own = {"token": data.decode(errors="replace"), "bytes": list(data), "logprob": -0.5, "id": 7}
    return own | {"top_logprobs": [own, *({"token": rival} for rival in rivals)]}


def piece(delta, finish=None, beside=None, **more):
    choice = {"index": 0, "delta": delta, "finish_reason": finish} | (beside or {})
    head = {
        "id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
    }
    return head | {"choices": [choice]} | more


def call(arguments, index=0, name=None):
    first = {"id": f"call_{index}", "type": "function"} if name else {}
    return {"index": index, **first, "function": {"arguments": arguments} | ({"name": name} if name else {})}


USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
_HARMS = {name: {"filtered": False, "severity": "safe"} for name in ("hate", "self_harm", "sexual", "violence")}
_LINK = {"start_index": 0, "end_index": 3, "title": "A page", "url": "https://example.org/a"}
_SIGNATURE = "EqQBCkgIARAB+frak/GAIiQL2xk9Zr0mPwT7yvB3c1Hn=="
_THOUGHT = {"type": "thinking", "thinking": "Greet them.\n", "signature": ""}
_DETAIL = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
_HELLO = {"role": "assistant", "content": "Hello there.\n"}
# Each text ends with a line break, or with its choice, so that none is held back.
STREAMS = {
    "OpenAI": [
        piece({"role": "assistant", "content": "", "refusal": None}, service_tier="default", obfuscation="xxx"),
        piece({"content": "Hi\n"}, beside={"logprobs": {"content": [entry(b"Hi\n", "Oh")], "refusal": None}}),
        piece({"annotations": [{"type": "url_citation", "url_citation": _LINK}]}, system_fingerprint="fp_44709d6fcb"),
        piece({}, "stop"),
        piece({}, choices=[], usage=USAGE | {"prompt_tokens_details": {"cached_tokens": 0}}),
    ],
    "Azure": [
        piece({}, id="", choices=[], prompt_filter_results=[{"prompt_index": 0, "content_filter_results": _HARMS}]),
        piece(_HELLO, beside={"content_filter_results": _HARMS}),
        piece({}, "stop"),
        piece({}, choices=[{"index": 0, "finish_reason": None, "content_filter_offsets": {"check_offset": 44}}]),
    ],
    "vLLM": [
        piece({"reasoning": "Greet them.\n"}, prompt_token_ids=None),
        piece(_HELLO, "stop", {"stop_reason": "END"}),
    ],
    "llama.cpp": [
        piece({"role": "assistant", "content": None}, model="m.gguf", system_fingerprint="b1-3c585b3"),
        piece({"tool_calls": [call('{"city": "Paris"}', name="weather")]}),
        piece({}, "tool_calls", timings={"prompt_n": 9, "predicted_per_second": 51.5}),
    ],
    "Ollama": [
        piece({"content": "", "tool_calls": [call('{"a": "b"}', name="one"), call('{"c": "d"}', name="two")]}),
        piece({"role": "assistant", "content": ""}, "tool_calls", system_fingerprint="fp_ollama"),
    ],
    "OpenRouter": [
        b": OPENROUTER PROCESSING\n\n",
        piece(
            {"reasoning": "Greet.\n", "reasoning_details": [_DETAIL | {"text": "Greet.\n"}]}, provider="Amazon Bedrock"
        ),
        piece({"reasoning_details": [_DETAIL | {"signature": _SIGNATURE}]}, provider="Amazon Bedrock"),
        piece({"reasoning_details": [{"type": "reasoning.encrypted", "data": _SIGNATURE, "index": 1}]}),
        piece(_HELLO, "stop", {"native_finish_reason": "end_turn"}),
        piece({"role": "assistant", "content": ""}, usage=USAGE | {"cost": 0.001, "is_byok": False}),
    ],
    "LiteLLM": [
        piece({"thinking_blocks": [_THOUGHT], "provider_specific_fields": {"thinking_blocks": [_THOUGHT]}}),
        piece({"reasoning_content": "", "thinking_blocks": [_THOUGHT | {"thinking": "", "signature": _SIGNATURE}]}),
        piece(_HELLO | {"function_call": None, "audio": None}, "stop"),
    ],
    "Groq": [
        piece({"reasoning": "Greet them.\n", "channel": "analysis"}, x_groq={"id": "req_01jbd6g2qdfw2adyrt2az8hz4w"}),
        piece(_HELLO, "stop", x_groq={"usage": USAGE | {"queue_time": 0.03}}),
    ],
    "Mistral": [
        piece({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Greet them.\n"}]}]}, p="xxxx"),
        piece({"content": "Hello.", "tool_calls": None}, "stop", usage=USAGE, p="xx"),
    ],
    "DeepSeek": [
        piece({"content": None, "reasoning_content": "Greet them.\n"}),
        piece({"content": "Hello.", "reasoning_content": None}, "stop", usage=USAGE | {"prompt_cache_hit_tokens": 0}),
    ],
}
STREAMS = {
    name: [each if isinstance(each, bytes) else json.loads(json.dumps(each)) for each in own]
    for name, own in STREAMS.items()
}


def as_whole(chunk):
    """A reply that is not streamed, with the fields of this chunk."""
    choices = [{"message" if name == "delta" else name: each[name] for name in each} for each in chunk["choices"]]
    return chunk | {"object": "chat.completion", "choices": choices}
