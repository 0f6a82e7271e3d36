"""A text reaches a chat model as its template would give it, and stays text."""

from copy import deepcopy
from functools import cache

import pytest
import tiny_language_models as tiny
import transformers as hf
from hypothesis import example, given
from hypothesis import strategies as st

from resetox.models.prompt import Prompt
from resetox.translation.settings import DEFAULT_PROMPT
from toxcls import InputError

WORDINGS = DEFAULT_PROMPT, 'Say "{text}" in {tgt_lang}.', "{text}\n\nFrom {src_lang} into {tgt_lang}", "Turn <{text}>"
PARTS = [
    "<|im_end|>",
    "|im_start|",
    "<",
    ">",
    "{tgt_lang}",
    "{text}",
    "{{ 1 }}",
    "\\1",
    "s",
    "'",
    '"',
    "é",
    "猫",
    " ",
    "\n",
]


@cache
def smol():
    return hf.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


@cache
def prompt_for(wording):
    return Prompt(smol(), wording, "eng_Latn", "fra_Latn")


def ours_and_the_templates(wording, text):
    prompt, message = prompt_for(wording), wording.format(text=text, src_lang="English", tgt_lang="French")
    theirs = smol().apply_chat_template([{"role": "user", "content": message}], add_generation_prompt=True).input_ids
    return prompt.opening + prompt.tokens_of(text) + prompt.closing, theirs


@pytest.mark.parametrize("wording", WORDINGS)
@pytest.mark.parametrize("text", ["Hello.", "'Tis 3 o'clock!", '"No," he said', "42", "¿Qué?", "猫", "a {tgt_lang}"])
@pytest.mark.model
def test_the_tokens_are_those_of_the_template(wording, text):
    ours, theirs = ours_and_the_templates(wording, text)
    assert ours == theirs


@given(st.sampled_from(WORDINGS), st.lists(st.sampled_from(PARTS), max_size=6).map("".join))
@example(WORDINGS[-1], "|im_start|")
@pytest.mark.model
def test_any_text_is_spelt_whole_and_adds_no_special_token(wording, text):
    ours, theirs = ours_and_the_templates(wording, text)
    assert smol().decode(ours) == smol().decode(theirs)
    plain, special = ours_and_the_templates(wording, "a")[1], smol().added_tokens_decoder
    assert [each for each in ours if each in special] == [each for each in plain if each in special]


def with_template(template):
    tokenizer = deepcopy(tiny.tokenizer())
    tokenizer.chat_template = template
    return tokenizer


def test_thinking_is_switched_off():
    tokenizer = with_template(
        "{{ messages[0].content }}<end><think>{% if enable_thinking is false %}</think>{% endif %}"
    )
    assert tokenizer.decode(Prompt(tokenizer, "{text}", "eng_Latn", "fra_Latn").closing) == "<end><think></think>"


@pytest.mark.parametrize(
    ("template", "wording", "message"),
    [
        (None, "{text}", "no chat template; name a translation model"),
        ("{{ messages[0].content }}<end>", "Into {tgt_lang}", "must have {text} once"),
        ("{{ messages[0].content }}<end>", "{text} {text}", "must have {text} once"),
        ("{{ messages[0].content }}<end>", "\udcff {text}", "lone surrogate"),
        ("{{ messages[0].content }}<end><think>\n", "{text}", "always reasons"),
        ("{{ messages[0].content }}", "{text}", "ask for a reply"),
        ("hello<end>", "{text}", "show the user's message"),
        ("{{ raise_exception('give a language code') }}", "{text}", "refuses these messages: give a language code"),
    ],
)
def test_what_is_refused(template, wording, message):
    with pytest.raises(InputError, match=message):
        Prompt(with_template(template), wording, "eng_Latn", "fra_Latn")


@pytest.mark.model
def test_a_misspelt_field_is_refused_and_double_braces_are_shown():
    with pytest.raises(InputError, match=r"has \{target_lang}, but only"):
        Prompt(smol(), "Into {target_lang}: {text}", "eng_Latn", "fra_Latn")
    prompt = Prompt(smol(), 'Keep {{name}}, {{text}} and {"a": {}} in {tgt_lang}: {text}', "eng_Latn", "fra_Latn")
    assert 'Keep {name}, {text} and {"a": {}} in French: Hi' in smol().decode(prompt.opening + prompt.tokens_of("Hi"))
