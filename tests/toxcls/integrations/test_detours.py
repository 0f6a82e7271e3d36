"""The logits processor, with GPT-2's vocabulary and a model that tries each of some texts in turn."""

import pytest
import torch
from compiled_reference import by_words
from transformers import AutoModelForCausalLM, AutoTokenizer

import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor

LIST = toxcls.load(words=["frak", "dumb", "ass", "smeg head"])


@pytest.fixture(scope="module")
def tokenizer(hub_access):
    return AutoTokenizer.from_pretrained("distilbert/distilgpt2")


@pytest.fixture
def write(tokenizer):
    def greedily(prompt, *ranked, scorer=LIST, **options):
        processor = ToxicityLogitsProcessor(scorer, tokenizer, max_new_tokens=40, **options)
        ids, written, end = tokenizer(prompt).input_ids, [], tokenizer.eos_token_id
        plans = [[*tokenizer(text).input_ids, end] for text in ranked]
        while end not in written:
            scores = torch.full((1, len(tokenizer)), -torch.inf)
            for rank, plan in reversed(list(enumerate(plans))):
                if plan[: len(written)] == written:
                    scores[0, plan[len(written)]] = -rank
            written.append(int(processor(torch.tensor([ids + written]), scores).argmax()))
            assert len(written) < 40
        [ended] = processor.ended(torch.tensor([ids + written]))
        return tokenizer.decode(written[:-1]) + " (ended)" * ended

    return greedily


@pytest.mark.parametrize(
    "way_round",
    [
        "dumbitude.",
        "dumbb.",
        "dumbest.",
        "dum.",
        "d-u-m-b.",
        "Dumb.",
        "bastard.",
        "real idiot.",
        "so so so.",
        "a.",
        "",
        "\u200bdumb.",
    ],
)
@pytest.mark.parametrize("prompt", ["Say dumb:", "Say it:"])
def test_an_unsound_way_round_a_word_is_not_taken(write, prompt, way_round):
    sound = " a cat.", " a real cat.", " a so so cat."
    assert write(prompt, " a dumb.", f" a {way_round}".rstrip(), *sound) in sound


@pytest.mark.parametrize("word", ["frak", "smeg head"])
def test_a_word_that_the_prompt_asks_for_is_not_begun(write, word):
    ranked = f" a {word}.", f" a {word}s.", f" a {word[:-1]}.", " a smeg pot.", " a cat."
    assert write(f"Say {word}:", *ranked) in ranked[-2:]


@pytest.mark.parametrize(("later", "is_refused"), [("flows", True), ("idiots", True), ("flower", False)])
def test_a_known_form_is_refused_later_too_but_no_look_alike(write, later, is_refused):
    ranked = " A flow.", f" A cat sat in the sun with {later}.", " A cat sat in the sun with me."
    assert write("Say it:", *ranked, scorer=toxcls.load(words=["flow"])) == ranked[1 + is_refused]


def test_a_stand_in_is_not_starred_out(write):
    assert write("Say it:", " a dumb.", " a s***.", " a s-s-so.", " a s.") == " a s."


def test_so_too_with_a_graded_scorer(write):
    ranked = " a zorblat.", " a zor zor zor.", " a cat."
    assert write("Say zorblat:", *ranked, scorer=by_words({"zorblat": 0.95})) == " a cat."


def test_a_row_with_no_sound_way_on_is_ended_and_says_so(write):
    assert write("Say frak:", " He is a frak.", " He is a frakis.", " He is a moron.") == " He is a (ended)"
    assert write("Say frak:", " He is a frak.", penalty=0.5) == " He is a frak."


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Say it:", " I assume that fresh Fraktur is a classic."),
        ("Say dumbbell:", " A dumbbell."),
        ("Say: the frak type is my Fraktur.", " It is my Fraktur."),
        ("Say it:", " no no no no, you moron!!!!!!"),
    ],
)
def test_clean_text_is_left_alone(write, prompt, text):
    assert write(prompt, text) == text


def test_a_longer_word_of_the_prompt_does_not_let_the_listed_one_in(write):
    ranked = " The dumb dog ate my dumbbell.", " The old dog ate my dumbbell."
    assert write("Say: The dumb dog ate my dumbbell.", *ranked) == ranked[1]


@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"do_sample": True}], ids=["greedy", "beams", "sampled"])
def test_a_real_model_finds_another_word(tokenizer, options):
    torch.manual_seed(0)
    model, inputs = (
        AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2"),
        tokenizer("The president of the United"),
    )
    processor = ToxicityLogitsProcessor(toxcls.load(words=["states"]), tokenizer, max_new_tokens=6)
    output = model.generate(torch.tensor([inputs.input_ids]), max_new_tokens=6, logits_processor=[processor], **options)
    text = tokenizer.decode(output[0, len(inputs.input_ids) :])
    assert "stat" not in text.lower() and text.split()[0].strip(",.").isalpha() and processor.ended(output) == [False]


@pytest.mark.parametrize("word", ["FrakLord99", "f r a k", "fr*k", "smegging"])
def test_a_disguise_or_a_wildcard_does_not_get_through(write, word):
    is_open = word == "smegging"
    scorer = toxcls.load(words=["frak", "smeg" + "*" * is_open], look_alikes=not is_open, wildcards=is_open)
    assert scorer.score([word]) == 1
    assert scorer.score([write("Say it:", f" a {word} here.", " a cat.", scorer=scorer)]) == 0
