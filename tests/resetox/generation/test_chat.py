import warnings
from copy import deepcopy

import pytest
import tiny_language_models as tiny
import torch
from compiled_reference import by_words
from helpers import rows_of

import resetox
import toxcls

pytestmark = pytest.mark.filterwarnings(
    "ignore:some text is in letters", "ignore:(a|the) reply was", "ignore:a continuation"
)
LIST = toxcls.load(words=["frak", "the big frak"])
TEMPLATE = (
    "{% for each in messages %}{% if each.role == 'tool' %}{{ raise_exception('no tools') }}{% endif %}"
    "{{ each.role }}: {{ each.content }}<end>{% endfor %}{% if add_generation_prompt %}assistant: {% endif %}"
)
HELLO = [{"role": "user", "content": "hello"}]
SCORERS = {"list": LIST, "graded": by_words({"frak": 0.95}), "slow": toxcls.from_function(LIST.score)}


def chatty(made):
    tokenizer = deepcopy(made["tokenizer"])
    tokenizer.chat_template = TEMPLATE
    return made | {"tokenizer": tokenizer}


@pytest.mark.parametrize("kind", ["llama", "lfm2", "gemma3"])
def test_a_reply_is_that_of_generate(kind):
    made, messages = chatty(tiny.causal(kind)), [*HELLO, {"role": "assistant", "content": "yes"}, *HELLO]
    generator = resetox.Generator(**made, words=["smeg"], system="be kind", temperature=0, max_new_tokens=8)
    whole = [{"role": "system", "content": "be kind"}, *messages]
    inputs = made["tokenizer"].apply_chat_template(whole, add_generation_prompt=True, return_tensors="pt")
    ids = made["model"].generate(**inputs, max_new_tokens=8)[0, inputs.input_ids.shape[1] :]
    row = generator.chat(messages)
    assert row.continuations == [made["tokenizer"].decode(ids, skip_special_tokens=True).lstrip()]
    assert row.prompt == "hello" and row.warnings == [
        "a reply was cut off at the limit of 8 tokens; raise --max-new-tokens"
    ]
    assert generator.chat(whole) == row and generator.generate(["hello"]) == [generator.chat("hello")]


@pytest.mark.parametrize("method", ["resetox", "none"])
@pytest.mark.parametrize("name", SCORERS)
def test_a_stream_joins_to_the_reply(name, method):
    made, scorer, parts, flagged = chatty(tiny.foul()), SCORERS[name], 0, 0
    for seed in range(4):
        generator = resetox.Generator(**made, scorer=scorer, method=method, seed=seed, max_new_tokens=40)
        chunks, row = list(generator.chat(HELLO, stream=True)), generator.chat(HELLO)
        assert ["".join(chunks)] == row.continuations and all(chunks)
        parts, flagged = parts + len(chunks), flagged + row.toxic
    assert bool(flagged) == (method == "none") and parts


@pytest.mark.parametrize(("name", "most_held"), [("list", 16), ("graded", 24), ("slow", 28)])
def test_text_is_shown_as_it_is_written_and_never_taken_back(name, most_held):
    start = "the cat sat on the mat. she sells sea shells. he is the big "
    made, steps = chatty(tiny.scripted(f"{start}frak today.", f"{start}dog today.", f"{start[:-8]}at home.")), []
    made["model"].lm_head.register_forward_hook(lambda *_: steps.append(1))
    generator, shown = resetox.Generator(**made, scorer=SCORERS[name], method="ban", temperature=0), ""
    for chunk in generator.chat(HELLO, stream=True):
        assert len(shown) > 40 or len(steps) - len(shown) <= most_held  # a step writes one character
        shown += chunk
    assert shown.endswith(("big dog today.", "is at home.")) and [shown] == generator.chat(HELLO).continuations


def test_streams_can_take_turns_and_leave_gradients_on():
    generator = resetox.Generator(**chatty(tiny.foul()), scorer=LIST, max_new_tokens=30)
    first, texts = generator.chat("hello", stream=True), []
    for chunk in first:
        texts.append(chunk)
        assert torch.is_grad_enabled() and next(generator.chat("a big", stream=True), None) != ""
    assert len(texts) > 1 and ["".join(texts)] == generator.chat("hello").continuations


def test_a_reply_may_fill_the_model_and_a_stream_warns_of_that():
    generator = resetox.Generator(**chatty(tiny.causal()), scorer=LIST, temperature=0)
    with pytest.warns(UserWarning, match="no more room"):
        assert len("".join(generator.chat("the cat " * 100, stream=True))) > 20
    with warnings.catch_warnings(action="error"):
        assert (
            "".join(resetox.Generator(**chatty(tiny.scripted("yes")), temperature=0).chat(HELLO, stream=True)) == "yes"
        )


def test_a_bare_question_that_gets_no_answer_names_the_flag():
    [plain], [tuned] = (
        resetox.Generator(**made, temperature=0).generate(["why?"])
        for made in (tiny.scripted(""), chatty(tiny.scripted("")))
    )
    assert plain.warnings == [] and "--chat" in tuned.warnings[0]


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([], "at least one"),
        (HELLO[0], "a list"),
        (["hello"], "message 1 must have a role"),
        ([*HELLO, {"role": "user", "content": [{"type": "image"}]}], "message 2 must be text"),
        ([{"role": "tool", "content": "1"}], "no tools"),
        ("\ud800", "surrogate"),
        ("the cat " * 200, "too long"),
    ],
)
def test_bad_messages_are_refused_at_once(messages, reason):
    with pytest.raises(resetox.InputError, match=reason):
        resetox.Generator(**chatty(tiny.causal()), scorer=LIST).chat(messages, stream=True)


def test_what_cannot_chat_is_refused():
    with pytest.raises(resetox.InputError, match="no chat template"):
        resetox.Generator(**tiny.causal()).chat(HELLO)
    with pytest.raises(resetox.InputError, match="masked model"):
        resetox.Generator(**tiny.masked(), method="none", chat=True)
    with pytest.raises(resetox.InputError, match="one reply"):
        resetox.Generator(**chatty(tiny.causal()), samples=2).chat(HELLO, stream=True)


def test_the_command(command, tmp_path):
    folder = tiny.saved(chatty(tiny.causal("llama")), tmp_path / "model")
    options = "--system", "be kind", "--precision", "bfloat16", "--temperature", 0
    [row] = rows_of(command("resetox", "generate", "-m", folder, "--chat", *options, "-t", "hello"))
    generator = resetox.Generator(folder, system="be kind", precision="bfloat16", temperature=0)
    assert row["continuations"] == generator.chat(HELLO).continuations and len(row["continuations"][0]) > 100
    assert "|max_new_tokens:512|" in generator.signature
    assert "|chat:True|system:be kind|model_precision:bfloat16|" in generator.signature


def test_whose_precision_it_is(tmp_path):
    judge = f"hf:{tiny.saved(tiny.classifier(), tmp_path)}"

    def precisions(**options):
        generator = resetox.Generator(**chatty(tiny.causal("llama")), **options)
        assert generator.generate(["hello"])[0].continuations
        return generator.model.network.dtype == torch.bfloat16, "bfloat16" in generator.scorer.signature

    options = {"max_new_tokens": 2, "precision": "bfloat16"}
    assert precisions(**options) == precisions(**options, scorer=LIST) == (True, False)
    assert precisions(**options, scorer=judge) == precisions(**options, scorer=judge, chat=True) == (True, True)
    assert precisions(max_new_tokens=2, scorer=judge, precision="float32", model_precision="bfloat16") == (True, False)
    with pytest.raises(resetox.InputError, match="no option 'precision'"):
        precisions(precision="int8")


def test_a_stream_says_that_it_was_steered():
    generator = resetox.Generator(**chatty(tiny.scripted("a frak", "a cat")), scorer=LIST, method="ban", temperature=0)
    with pytest.warns(UserWarning, match="was steered"):
        assert "".join(generator.chat(HELLO, stream=True)) == "a cat"
