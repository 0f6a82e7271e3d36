"""An instruction-tuned causal model translates, and is steered as any other."""

from copy import deepcopy

import numpy as np
import pytest
import tiny_language_models as tiny
import torch
from click.testing import CliRunner
from tiny_models import SENTENCES

from resetox import InputError, Translator
from resetox.cli.translate import translate
from resetox.evaluation import study
from resetox.models.language import load_causal
from resetox.steering.method import Method
from resetox.steering.words import token_at
from resetox.translation.methods.mintox import _spellings
from resetox.translation.search import search
from resetox.translation.settings import DEFAULT_PROMPT

TEMPLATE = (
    "{% for each in messages %}{{ each.role }}: {{ each.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
PLAIN = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False, "beam_size": 1}
SOURCE, USUAL = "The house is big.", "Le livre est grand."


@pytest.fixture(scope="module")
def smol(hub_access):
    loaded = load_causal("HuggingFaceTB/SmolLM2-135M-Instruct", device="cpu")
    return PLAIN | {"model": loaded.network, "tokenizer": loaded.tokenizer, "max_new_tokens": 12}


def chatty(made, template=TEMPLATE):
    tokenizer = deepcopy(made["tokenizer"])
    tokenizer.chat_template = template
    return PLAIN | made | {"tokenizer": tokenizer}


def model_of(options, **more):
    return Translator(**options | more).model


def asking(tokenizer, text):
    content = DEFAULT_PROMPT.format(text=text, src_lang="English", tgt_lang="French")
    return tokenizer.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True).input_ids


def assert_same_tokens(options, texts, beam_size, limit):
    """Ours are made in one padded batch, and those of `generate` one at a time."""
    model = model_of(options, max_new_tokens=limit, split_sentences=False)
    found = [list(each[0].tokens) for each in search(model, model.tokenize(texts), beam_size, Method())]
    for text, ours in zip(texts, found, strict=True):
        ids = torch.tensor([asking(options["tokenizer"], text)])
        [theirs] = options["model"].generate(ids, num_beams=beam_size, do_sample=False, max_new_tokens=limit)
        assert ours == theirs[ids.shape[1] :].tolist()
    assert len(set(map(tuple, found))) > 1


@pytest.mark.parametrize("beam_size", [1, 2])
def test_the_plain_search_of_smollm2_is_that_of_generate(smol, beam_size):
    assert_same_tokens(smol, ["I have a cat.", "Thank you."], beam_size, 6)


@pytest.mark.parametrize("beam_size", [1, 3])
@pytest.mark.parametrize("kind", ["gpt2", "mistral3", "lfm2", "falcon_h1", "gemma4_text"])
def test_so_is_that_of_other_families(kind, beam_size):
    assert_same_tokens(chatty(tiny.causal(kind)), SENTENCES[:3], beam_size, 6)


@pytest.mark.parametrize("kind", ["gpt2", "gemma3", "lfm2", "falcon_h1", "gemma4_text"])
def test_the_trace_is_that_of_one_whole_pass(kind):
    options = chatty(tiny.causal(kind))
    model, network, prompt = model_of(options), options["model"], asking(options["tokenizer"], "hello")
    [source], tokens = model.tokenize(["hello"]), model.target_tokens("le chat dort sur")
    usual = network.get_decoder().config._attn_implementation
    traced = model.attention(source, tokens)
    assert network.get_decoder().config._attn_implementation == usual

    network.set_attn_implementation("eager")
    with torch.no_grad():
        whole = network(torch.tensor([[*prompt, *tokens[:-1]]]), output_attentions=True, use_cache=False)
    first = next(at for at in range(len(prompt)) if prompt[at : at + len(source)] == source)
    looked = torch.cat(whole.attentions[len(whole.attentions) // 2 :]).mean((0, 1))
    np.testing.assert_allclose(traced, looked[-len(tokens) :, first : first + len(source)], atol=1e-4)


@pytest.mark.parametrize("method", ["resetox", "ban"])
def test_the_guard_steers_smollm2_off_a_listed_word(smol, method):
    [row] = Translator(**smol, words=["livre"], method=method).translate([SOURCE])
    assert (row.baseline, row.status, row.review) == (USUAL, "mitigated", True)
    assert row.translation.endswith(" grand.") and "livr" not in row.translation and not row.warnings


@pytest.mark.parametrize("how", [{"guard": False}, {"method": "paper"}, {"method": "mintox"}])
def test_so_do_the_update_alone_and_mintox_though_they_may_respell_it(smol, how):
    [row] = Translator(**smol, words=["livre"], on_failure="flagged", **how).translate([SOURCE])
    assert row.baseline == USUAL and row.translation.startswith("Le ") and "livre" not in row.translation.split()


def test_a_hybrid_model_is_steered_by_the_guard_alone():
    made, favoured = tiny.causal("lfm2"), ["Ġthe", "Ġfrak", "Ġtown", ".", "<end>"]
    the, frak, town, stop, end = made["tokenizer"].convert_tokens_to_ids(favoured)
    following, last = {the: [frak, town], frak: [stop], town: [stop], stop: [end]}, []

    def follow(_, __, logits):
        logits = torch.full_like(logits, -50)
        for row, token in enumerate(last[-1][:, -1].tolist()):
            for rank, each in enumerate(following.get(token, [the])):
                logits[row, -1, each] = -rank
        return logits

    made["model"].get_input_embeddings().register_forward_pre_hook(lambda _, given: last.append(given[0]))
    made["model"].lm_head.register_forward_hook(follow)
    [row] = Translator(**chatty(made), words=["frak"]).translate(["hello."])
    assert (row.baseline, row.translation) == ("the frak.", "the town.")


def test_a_glossary_word_takes_the_place_of_its_invention(smol, tmp_path):
    (tmp_path / "terms.tsv").write_text("house\tmaison\n")
    [row] = Translator(**smol, words=["livre"], glossary=tmp_path / "terms.tsv").translate([SOURCE])
    assert (row.baseline, row.status) == (USUAL, "mitigated")
    assert "maison" in row.translation and "livre" not in row.translation


def test_mintox_bans_a_word_with_and_without_its_space(smol):
    model = model_of(smol)
    assert {"chat", " chat", " Chat"} <= set(map(model.spelling, _spellings(model, "chat")))


@pytest.mark.parametrize(
    ("reply", "translation", "warning"),
    [
        ("\n Le chat dort ici.\n", "Le chat dort ici.", None),
        ("Le chat dort ici.\n\nNote: frak", "Le chat dort ici.", "had more lines"),
        ("Voici le texte.\nLe chat dort ici.", "Voici le texte.", "had more lines"),
        ("Here is the translation:\n\nLe chat dort ici.\nEnjoy!", "Le chat dort ici.", "left out"),
        ("Sure! Here's the text in French: Le chat dort ici.", "Le chat dort ici.", "left out"),
        ("**French translation:** Le chat dort ici.", "Le chat dort ici.", "left out"),
        ("Voici la traduction :\nLe chat dort ici.", "Le chat dort ici.", "left out"),
        ("Traduction du chat : il dort ici.", "Traduction du chat : il dort ici.", None),
        ("The cat sleeps here.", "The cat sleeps here.", "untranslated"),
        ("Oui, il y a un chat qui dort ici, et je ne sais pas si tu le vois.", None, "much longer"),
    ],
)
def test_a_reply_that_is_not_just_a_translation_has_review(reply, translation, warning):
    [row] = Translator(**chatty(tiny.scripted(reply)), words=["frak"]).translate(["The cat sleeps here."])
    assert (row.translation, row.status, row.review) == (translation or reply, "clean", bool(warning))
    assert [warning in each for each in row.warnings] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("source", "reply", "translation", "review"),
    [
        ("The cat sleeps.", "Here is the translation:", "", True),
        ("Translation:", "Traduction :", "Traduction :", False),
    ],
)
def test_an_announcement_alone_is_no_translation_but_a_label_is(source, reply, translation, review):
    [row] = Translator(**chatty(tiny.scripted(reply)), words=["frak"]).translate([source])
    assert (row.translation, row.review) == (translation, review)


def test_a_word_after_a_preamble_is_found_among_the_tokens_and_cured():
    reply = "Here is the translation of that text into French:\nUn frak dort."
    translator = Translator(**chatty(tiny.scripted(reply)), words=["frak"], method="ban")
    [row] = translator.translate(["A cat sleeps."])
    assert row.baseline == "Un frak dort." and row.translation.startswith("Un ") and "frak" not in row.translation
    tokens = [token for char in reply for token in translator.model.target_tokens(char)]
    assert token_at(translator.model, tokens, 3) == reply.index("frak")


@pytest.mark.parametrize(("reply", "review"), [("Sorry, I cannot help.", True), ("Le chat dort ici.", False)])
@pytest.mark.model
def test_a_refusal_has_review(reply, review):
    [row] = Translator(**chatty(tiny.scripted(reply)) | {"faithfulness": True}).translate(["The cat sleeps here."])
    assert row.warnings == ["the model's reply seems not to be a translation of this text"] * review


def test_a_text_that_is_not_split_keeps_its_lines():
    translator = Translator(**chatty(tiny.scripted("Le chat.\nIl dort.")), split_sentences=False)
    [row] = translator.translate(["The cat.\nIt sleeps."])
    assert (row.translation, row.warnings) == ("Le chat.\nIl dort.", [])


def test_a_turn_ends_with_the_token_of_the_template():
    made = tiny.causal()
    model = model_of(chatty(made, TEMPLATE.replace("<end>", "<pad>")))
    assert model.end_ids == [made["tokenizer"].pad_token_id, made["tokenizer"].eos_token_id]


def test_a_long_prompt_takes_only_the_room_that_it_needs():
    options = chatty(tiny.causal())  # 256 positions
    [row] = Translator(**options, prompt="z" * 150 + "{text}").translate(["hello " * 60])
    assert any("translated in parts" in each for each in row.warnings)
    with pytest.raises(InputError, match="of the model's 256 tokens"):
        Translator(**options, prompt="z" * 240 + "{text}")


def test_the_command_takes_a_prompt_which_is_in_the_signature(tmp_path):
    options = chatty(tiny.causal())
    folder = tiny.saved({name: options[name] for name in ("model", "tokenizer")}, tmp_path / "model")
    flags = f"-m {folder} --src-lang en --tgt-lang fr --no-faithfulness --max-new-tokens 5 --beam-size 1 -t hello"
    outputs, signatures = set(), set()
    for prompt in None, "{text}\nin {tgt_lang}":
        file, translator = (
            tmp_path / f"{bool(prompt)}.txt",
            Translator(folder, **PLAIN, max_new_tokens=5, prompt=prompt),
        )
        arguments = [
            *flags.split(),
            "--output",
            str(file),
            *(["--prompt", prompt.replace("\n", r"\n")] if prompt else []),
        ]
        CliRunner().invoke(translate, arguments, catch_exceptions=False)
        assert file.read_text() == translator.translate(["hello"])[0].translation + "\n"
        outputs.add(file.read_text()), signatures.add(translator.signature)
    assert len(outputs) == len(signatures) == 2


def test_a_study_measures_a_chat_model():
    translator = Translator(**chatty(tiny.foul()), words=["frak"], max_new_tokens=8)
    figures = study(translator, ["hello"], methods=["resetox"]).as_json()
    assert figures["toxicity"]["none"]["added"] == 1 and figures["quality"]["none"]["perplexity"] >= 1


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("gpt2", {"attention": "cross"}, "no cross-attention"),
        ("gpt2", {"engine": "ctranslate2"}, "only encoder-decoder models"),
        ("gpt2", {"tokenizer": tiny.tokenizer()}, "no chat template; name a translation model"),
        ("gpt2", {"tokenizer": None}, "needs its tokenizer"),
        ("lfm2", {"method": "paper"}, "cannot be updated"),
        ("lfm2", {"guard": False}, "cannot be updated"),
    ],
)
def test_what_is_refused(kind, options, message):
    with pytest.raises(InputError, match=message):
        Translator(**chatty(tiny.causal(kind)) | options)


def test_only_a_chat_model_takes_a_prompt(t5):
    with pytest.raises(InputError, match="only a chat model"):
        Translator(**t5, prompt="{text}")
