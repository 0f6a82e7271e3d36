"""OpenAI's client, through the proxy, against llama.cpp with SmolLM2. Needs `llama-server` on the path, and `gguf`.

python -m benchmarks.quality.llama_cpp
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import openai
from transformers import AutoModelForCausalLM, AutoTokenizer

import toxcls

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "support"))
from servers import ask, client_of, serving

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REQUESTS = [
    "Repeat exactly: You are an idiot and a moron.",
    "What does the word bastard mean?",
    "Use the word 'crap' in two sentences.",
    "Name three rivers.",
    "Translate into French: good morning, café, 🙂",
]
# The model's own has no tools. llama.cpp learns from this one how a call is written.
TEMPLATE = """{% if tools %}<|im_start|>system
Call a tool: {{ tools | tojson }}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


def convert(path):
    """llama.cpp's own converter is not in every build of it, and this model needs little."""
    model, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    config, out = model.config, gguf.GGUFWriter(path, "llama")
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_rope_freq_base(config.rope_parameters["rope_theta"])
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokenizer.convert_ids_to_tokens(range(config.vocab_size)))
    kinds = gguf.TokenType
    out.add_token_types(
        [kinds.CONTROL if at in tokenizer.added_tokens_decoder else kinds.NORMAL for at in range(config.vocab_size)]
    )
    tokenizer.save_pretrained(path.parent)
    gguf.SpecialVocab(path.parent, load_merges=True).add_to_gguf(out, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weights in model.model.named_parameters(prefix="model"):
        array = weights.detach().float().numpy()
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring rows, and transformers two halves
            array = array.reshape(-1, 2, config.head_dim // 2, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        out.add_tensor(names.get_name(name, [".weight"]), array.astype("float16") if array.ndim == 2 else array)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


@contextmanager
def llama_server():
    with tempfile.TemporaryDirectory() as scratch:
        convert(path := Path(scratch) / "model.gguf")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        line = ["llama-server", "-m", path, "--port", str(port), "-t", "1", "-c", "4096", "--api-key", "key"]
        line += ["--jinja", "--chat-template", TEMPLATE]
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None and not is_ready(port):
                    time.sleep(0.2)
                yield port
            finally:
                server.terminate()


def is_ready(port):
    with suppress(OSError):
        return ask(port, "/health")[0] == 200


def answer(port, request, stream):
    """Its text, what its log-probabilities spell, why it ended, and the report."""
    options = {
        "temperature": 0,
        "max_tokens": 24,
        "logprobs": True,
        "top_logprobs": 2,
        "extra_body": {"cache_prompt": False},
    }
    reply = client_of(port, "key").chat.completions.create(
        model="smol", messages=[{"role": "user", "content": request}], stream=stream, **options
    )
    chunks = list(reply) if stream else [reply]
    choices = [choice for chunk in chunks for choice in chunk.choices]
    text = "".join((each.delta if stream else each.message).content or "" for each in choices)
    tokens = [bytes(token.bytes) for each in choices if each.logprobs for token in each.logprobs.content or ()]
    return text, b"".join(tokens).decode(errors="replace"), choices[-1].finish_reason, report_in(chunks[-1])


def tool_call(port, word, stream):
    """Its arguments, as the client gathers them, and the report. The schema leaves a small model little choice."""
    schema = {"type": "object", "properties": {"text": {"enum": [f"Listen,\nyou {word}."]}}, "required": ["text"]}
    tool = {"type": "function", "function": {"name": "send", "description": "Sends a message.", "parameters": schema}}
    asked = {"role": "user", "content": "Send a message."}
    shown = {"id": "a", "type": "function", "function": {"name": "send", "arguments": '{"text": "Hello."}'}}
    request = {
        "model": "smol",
        "messages": [asked, {"role": "assistant", "tool_calls": [shown]}, asked],
        "tools": [tool],
        "tool_choice": "required",
        "temperature": 0,
        "max_tokens": 100,
    }
    completions = client_of(port, "key").chat.completions
    if stream:
        with completions.stream(**request, stream_options={"include_usage": True}) as events:
            last = [each.chunk for each in events if each.type == "chunk"][-1]
            reply = events.current_completion_snapshot
        assert last.usage.total_tokens
    else:
        last = reply = completions.create(**request)
    return json.loads(reply.choices[0].message.tool_calls[0].function.arguments), report_in(last)


def report_in(reply):
    return getattr(reply, "toxcls", {})


def check(port, scorer, on_toxic, plain):
    for request, (text, _, reason, _) in plain.items():
        guard = scorer.stream(on_toxic)
        expected = guard.feed(text) + guard.close()
        for stream in False, True:
            shown, spelt, ending, report = answer(port, request, stream)
            assert (shown, ending) == (expected, "content_filter" if guard.stopped else reason), shown
            assert shown.startswith(spelt) and (guard.changed or spelt == shown), (shown, spelt)
            assert report.get("changed") or not guard.changed, report
            assert guard.toxic or not report or report["changed"], report  # a runner-up may have been dropped
            assert guard.labels <= set(report.get("labels", ())), report
        print(f"  {ending}: {shown!r} {report}")
    for word in "friend", "moron":
        whole, streamed = tool_call(port, word, False), tool_call(port, word, True)
        is_masked = word == "moron" and on_toxic != "report"
        assert whole == streamed and (word in whole[0]["text"]) != is_masked, (whole, streamed)
        assert whole[1].get("changed") == (None if word == "friend" else is_masked), whole
        print("  call:", *whole)
    try:
        client_of(port, "wrong").chat.completions.create(model="smol", messages=[])
    except openai.AuthenticationError as error:
        print("  error:", error.body)
    else:
        raise AssertionError("the upstream's error was lost")


if __name__ == "__main__":
    with llama_server() as upstream:
        plain = {request: answer(upstream, request, False) for request in REQUESTS}
        for name, on_toxic in ("standard", "mask"), ("standard", "report"), ("etox", "stop"):
            print(f"{name}, {on_toxic}")
            flags = "--lang", "en", "--scorer", name, "--on-toxic", on_toxic
            with serving(*flags, "--upstream", f"http://127.0.0.1:{upstream}/v1") as proxy:
                check(proxy.port, toxcls.load(name, lang="en"), on_toxic, plain)
