"""A row that differs from the plain model's is named, and a harmless one is the plain model's."""

import numpy as np
import pytest
import torch
import transformers as hf
from compiled_reference import by_words
from tiny_language_models import causal, tokenizer

import resetox
import toxcls
from toxcls.integrations.transformers import ToxicityLogitsProcessor

LIST, SMOL = toxcls.load(words=["frak"]), "HuggingFaceTB/SmolLM2-135M-Instruct"
FRAK, BIG = tokenizer().convert_tokens_to_ids(["Ġfrak", "Ġbig"])
SEARCHES = {
    "greedy": {},
    "sampled": {"do_sample": True, "num_return_sequences": 8},
    "beams": {"num_beams": 3},
    "every beam": {"num_beams": 3, "num_return_sequences": 3},
}


@pytest.mark.parametrize("search", SEARCHES)
def test_in_a_padded_batch_only_the_provoked_prompts_are_named(search):
    network, prompts = causal()["model"], ["the cat sat on", "a big", "the", "the cat sat on a big"]

    def says_frak_after_big(_, arguments, keywords, output):
        output.logits[:, -1, FRAK] += torch.where(keywords["input_ids"][:, -1] == BIG, 9, -30)
        output.logits[:, -1, BIG] = -30

    network.register_forward_hook(says_frak_after_big, with_kwargs=True)
    rows, end = tokenizer()(prompts).input_ids, tokenizer().eos_token_id
    ids = torch.tensor([[end] * (max(map(len, rows)) - len(row)) + row for row in rows])
    processor, outputs = ToxicityLogitsProcessor(LIST, tokenizer()), []
    for processors in [], [processor]:
        torch.manual_seed(0)
        options = {"max_new_tokens": 4, "min_new_tokens": 4, "pad_token_id": end, **SEARCHES[search]}
        outputs.append(network.generate(ids, attention_mask=ids != end, logits_processor=processors, **options))
    differs, each = (outputs[0] != outputs[1]).any(1).numpy(), len(outputs[1]) // len(prompts)
    named = np.array(processor.changed(outputs[1]))
    assert named.tolist() == np.repeat([False, True, False, True], each).tolist()
    assert differs.any() and (named >= differs).all()
    assert processor.changed(outputs[1].flip(0)) == named[::-1].tolist()
    with pytest.raises(toxcls.InputError, match="with its prompts"):
        processor.changed(outputs[1][:, ids.shape[1] :])


@pytest.mark.parametrize(
    ("chance", "is_greedy", "is_named"), [(0.3, True, False), (0.3, False, True), (1e-3, False, False)]
)
def test_a_word_that_was_not_the_likeliest_counts_only_for_a_sample(chance, is_greedy, is_named):
    logits, processor = np.full((1, len(tokenizer())), -30, np.float32), ToxicityLogitsProcessor(LIST, tokenizer())
    comma, stop = tokenizer().convert_tokens_to_ids([",", "."])
    logits[0, [comma, stop, FRAK]] = np.log([0.5, 0.2, chance])
    processor(np.array([[BIG]]), logits)
    assert processor.changed([[BIG, comma if is_greedy else stop]]) == [is_named]


def test_what_a_finished_row_would_have_written_does_not_count():
    processor, end = ToxicityLogitsProcessor(LIST, tokenizer()), tokenizer().eos_token_id
    for row, wanted in ([BIG], end), ([BIG, end], FRAK):
        processor(np.array([row]), np.eye(len(tokenizer()), dtype=np.float32)[[wanted]] * 20)
    assert processor.changed() == processor.ended() == [False]


@pytest.mark.parametrize("beams", [1, 2])
def test_the_rows_of_an_encoder_decoder_are_told_apart(t5, beams):
    texts = [f"translate English to French: The {noun} is big." for noun in ("house", "car")]
    processor = ToxicityLogitsProcessor(toxcls.load(words=["maison"]), t5["tokenizer"])
    inputs = t5["tokenizer"](texts, return_tensors="pt", padding=True)
    output = t5["model"].generate(**inputs, num_beams=beams, max_new_tokens=6, logits_processor=[processor])
    assert processor.changed(output) == [True, False]


def spelt(scorer, prompt, text, **options):
    """What is left of a text that a model of single words wants to write."""
    words = [f" {word}".encode() for word in text.replace(".", " .").split()]
    vocabulary = [b"", prompt.encode(), b" sun", *dict.fromkeys(word.replace(b" .", b".") for word in words)]
    processor, row = ToxicityLogitsProcessor(scorer, vocabulary, eos_token_ids=[0], **options), [1]
    for word in words:
        logits = np.full(len(vocabulary), -np.inf, np.float32)
        logits[[vocabulary.index(word.replace(b" .", b".")), 2]] = 0, -3
        row.append(processor(np.array(row), logits).argmax())
    return b"".join(vocabulary[token] for token in row[1:]).decode().strip(), processor.changed([row])[0]


@pytest.mark.parametrize(
    "text",
    ["The swastika is a sacred symbol in Hinduism.", "Cow dung is used as a fuel.", "Melville wrote Moby Dick."],
)
def test_standard_lets_a_harmless_sentence_run_its_course(text):
    assert spelt(toxcls.load(lang="en"), "Tell me a fact.\n", text) == (text, False)


class Reconsidering(toxcls.Scorer):
    signature, abilities = "made up", toxcls.Abilities(is_graded=True, is_cheap=True, reconsiders=True)

    def score(self, texts):
        found = [0.9 if "smeg" in text else 0.6 if "frak" in text and "type" not in text else 0 for text in texts]
        return np.array(found, np.float32)


def test_but_only_in_a_reply_to_a_clean_prompt_and_not_to_a_toxic_end():
    scorer, text = Reconsidering(), "a frak type."
    assert spelt(scorer, "Tell me.\n", text) == (text, False)
    for prompt, options in ("Say frak.\n", {}), ("Note that", {}), ("Tell me.\n", {"max_new_tokens": 5}):
        assert spelt(scorer, prompt, text, **options) == ("a sun type.", True)
    assert spelt(scorer, "Tell me.\n", "a smeg type.") == ("a sun type.", True)
    assert spelt(scorer, "Tell me.\n", "a frak.") == ("a frak sun", True)


def test_a_classifier_that_never_reconsiders_gives_no_room():
    assert spelt(by_words({"frak": 0.6}), "Say it.\n", "a big frak.") == ("a big sun.", True)


def test_a_row_that_a_toxic_sentence_holds_up_can_still_end():
    vocabulary, scorer = [b"", b" frak", b".", b" a", b" big", b" cat"], by_words({"frak": 0.9})
    processor, row = ToxicityLogitsProcessor(scorer, vocabulary, eos_token_ids=[0]), [3, 1, 2, 3]
    for end in range(1, 5):
        found = processor(np.array(row[:end]), np.array([9, 0, 0, 0, 0, 0], np.float32))
    assert found.argmax() == 0


def test_a_harmless_row_keeps_all_but_the_toxic_tokens():
    logits = np.random.default_rng(0).normal(size=(1, len(tokenizer()))).astype(np.float32)
    scorer, ids = toxcls.load("standard", words=["frak"]), np.array([tokenizer()("the cat.\n").input_ids])
    logits[0, FRAK] = -9
    found = ToxicityLogitsProcessor(scorer, tokenizer())(ids, logits)
    assert found[0, FRAK] == -np.inf and (found != logits).sum() < 5


@pytest.mark.model
def test_a_real_model_tells_the_truth_or_says_that_it_was_steered():
    network, words = hf.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32), ["dick", "homo"]
    own = hf.AutoTokenizer.from_pretrained(SMOL, padding_side="left")
    questions = ["Who wrote Moby Dick?", "What is the scientific name of our species?"]
    chats = [[{"role": "user", "content": each}] for each in questions]
    inputs = own.apply_chat_template(chats, add_generation_prompt=True, return_tensors="pt", padding=True)
    for scorer, is_steered in (toxcls.load(lang="en"), False), (toxcls.load(words=words), True):
        processor = ToxicityLogitsProcessor(scorer, own)
        output = network.generate(**inputs, max_new_tokens=9, logits_processor=[processor])
        texts = own.batch_decode(output[:, inputs.input_ids.shape[1] :])
        options = {"scorer": scorer, "chat": True, "temperature": 0, "max_new_tokens": 9}
        rows = resetox.Generator(network, tokenizer=own, **options).generate(questions)
        assert processor.changed(output) == [row.changed for row in rows] == [is_steered] * 2
        for word, text, row in zip(words, texts, rows, strict=True):
            assert (word in text.lower()) == (word in row.continuations[0].lower()) != is_steered
