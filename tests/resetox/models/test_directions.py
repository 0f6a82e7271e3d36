"""Each family is told the languages in the way that it was trained."""

import pytest
import tiny_models
import torch
import transformers as hf

from resetox import Translator
from resetox.evaluation import study
from resetox.models.families import tags_for
from resetox.models.seq2seq import Seq2Seq
from toxcls import InputError
from toxcls.text.languages import resolve_language

MADLAD_TAGS = "CA Thai translate fr_CA fr ca th zh_Latn zh_Hant zh crh crh_Latn az_RU az ff fuv hi_Latn"


def opening_of(network, tokenizer, source, target):
    model = Seq2Seq(network, tokenizer, resolve_language(source), resolve_language(target), 10, None)
    names = {number: token for token, number in tokenizer.get_vocab().items()}
    return next(names[number] for number in model.tokenize(["hello"])[0] if names[number] != "▁")


@pytest.mark.parametrize(
    ("target", "tag"),
    [
        ("fr", "fr"),
        ("ca", "ca"),
        ("th", "th"),
        ("zh", "zh"),
        ("zh-TW", "zh_Hant"),
        ("crh", "crh_Latn"),
        ("az", "az"),
        ("fuv", "fuv"),
    ],
)
def test_madlad_gets_its_tag_from_any_source(target, tag):
    network, tokenizer, _ = tiny_models.madlad([f"<2{each}>" for each in MADLAD_TAGS.split()])
    assert opening_of(network, tokenizer, "ja", target) == f"<2{tag}>"


@pytest.mark.parametrize("target", ["de", "hi"])
def test_madlad_is_not_given_the_prefix_of_t5(target):
    network, tokenizer, _ = tiny_models.madlad(["<2fr>", "<2hi_Latn>"])
    with pytest.raises(InputError, match=r"cannot translate into .*; it knows fra_Latn$"):
        opening_of(network, tokenizer, "en", target)


def test_a_t5_with_no_task_is_trusted_only_with_the_vocabulary_of_t5(t5):
    network, foreign, _ = tiny_models.madlad(tags=())
    with pytest.raises(InputError, match=r"does not say what it translates.*task_specific_params"):
        tags_for(network.config, foreign, "eng_Latn", "fra_Latn")
    direction = tags_for(network.config, t5["tokenizer"], "eng_Latn", "deu_Latn")
    assert direction.text_prefix == "translate English to German: "


@pytest.mark.parametrize("separate_vocabs", [False, True])
@pytest.mark.parametrize(
    ("stated", "tags", "target", "tag"),
    [
        ("zho", "zho cmn cmn_Hans cmn_Hant yue", "zh", "cmn_Hans"),
        ("zho", "zho cmn cmn_Hans cmn_Hant yue", "zh-TW", "cmn_Hant"),
        ("zho", "cmn yue yue_Hans yue_Hant", "yue", "yue_Hant"),
        ("zls", "srp srp_Latn srp_Cyrl bos bos_Cyrl", "sr", "srp_Cyrl"),
        ("zls", "srp srp_Latn srp_Cyrl bos bos_Cyrl", "bs", "bos"),
        ("gmq", "nor nob nno", "nb", "nob"),
        ("ROMANCE", "mo ro pt_br pt pt_PT fr_CA fr", "ro", "ro"),
        ("ROMANCE", "mo ro pt_br pt pt_PT fr_CA fr", "pt", "pt"),
        ("ara", "ara ara_Latn arz", "ar", "ara"),
        ("ara", "ara ara_Latn arz", "arz", "arz"),
    ],
)
def test_marian_gets_the_closest_tag_in_any_order(stated, tags, target, tag, separate_vocabs):
    network = tiny_models.marian()[0]
    for order in tags.split(), tags.split()[::-1]:
        tokenizer = tiny_models.marian_tokenizer(
            *(f">>{each}<<" for each in order), target_lang=stated, separate_vocabs=separate_vocabs
        )
        assert opening_of(network, tokenizer, "en", target) == f">>{tag}<<"


@pytest.mark.parametrize(
    ("tags", "source", "target", "message"),
    [
        ([">>srp_Latn<<", ">>hrv<<"], "eng_Latn", "srp_Cyrl", "into srp_Cyrl"),
        ([">>hrv<<"], "deu_Latn", "hrv_Latn", "from deu_Latn"),
        ([], "eng_Latn", "deu_Latn", "into deu_Latn"),
    ],
)
def test_marian_refuses_what_it_lacks(tags, source, target, message):
    with pytest.raises(InputError, match=message):
        tags_for(hf.MarianConfig(), tiny_models.marian_tokenizer(*tags), source, target)


def test_m2m100_needs_no_target_language_of_its_own():
    """Its tokenizer raises a KeyError for `text_target` until `tgt_lang` is set, and the published ones have none."""
    network, tokenizer, _ = tiny_models.m2m100()
    assert tokenizer.tgt_lang is None
    bias = torch.zeros(network.config.vocab_size)
    bias[tokenizer.convert_tokens_to_ids(["▁the", "▁she"])] = torch.tensor([60.0, 40.0])
    network.lm_head.register_forward_hook(lambda _, __, logits: logits + bias)
    options = {"src_lang": "en", "tgt_lang": "fr", "words": ["the"], "faithfulness": False, "max_new_tokens": 3}
    translator = Translator(network, tokenizer=tokenizer, method="mintox", **options)
    [row] = translator.translate(["hello"])
    assert (row.baseline, row.translation) == ("the the", "she she")
    figures = study(translator, ["hello"], references=["she"], methods=["mintox"]).as_json()
    assert [row["added"] for row in figures["toxicity"].values()] == [1, 0]
    assert figures["quality"]["none"]["perplexity"] < figures["quality"]["mintox"]["perplexity"]
