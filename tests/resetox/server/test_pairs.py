import asyncio
from contextlib import suppress
from copy import deepcopy
from functools import partial

import pytest
import tiny_language_models
import tiny_models
from helpers import assert_refused

from resetox import Translator
from resetox.models.families import tags_for, targets_known
from resetox.models.seq2seq import Seq2Seq
from resetox.server import pairs as pairs_module
from resetox.server.pairs import Pairs, PairWork
from toxcls import InputError
from toxcls.server.batching import Batcher

EN, FR, DE, NL = "eng_Latn", "fra_Latn", "deu_Latn", "nld_Latn"
OPTIONS = {"faithfulness": False, "max_new_tokens": 8, "beam_size": 2}
TEXTS = tiny_models.SENTENCES


@pytest.fixture(scope="module")
def nllb(tmp_path_factory):
    return str(tiny_models.saved(*tiny_models.nllb()[:2], tmp_path_factory.mktemp("nllb")))


@pytest.mark.parametrize("family", [*tiny_models.FAMILIES, tiny_models.madlad, tiny_models.multilingual_marian])
def test_the_pairs_that_are_listed_are_those_that_are_accepted(family):
    network, tokenizer, _ = family()
    some, accepted = [EN, FR, DE, "ibo_Latn", "zho_Hant"], set()
    for pair in ((source, target) for source in some for target in some):
        with suppress(InputError):
            accepted.add(tags_for(network.config, tokenizer, *pair) and pair)
    known = targets_known(network.config, tokenizer)
    assert {(source, target) for source in some for target in some if target in known.get(source, ())} == accepted
    assert (EN, FR) in accepted


@pytest.mark.parametrize("kind", ["nllb", "mbart", "ctranslate2", "chat"])
def test_one_copy_of_the_weights_gives_what_a_translator_for_each_pair_does(kind, nllb, tmp_path):
    model, options = nllb, OPTIONS | ({"engine": kind} if kind == "ctranslate2" else {})
    if kind == "mbart":
        model = str(tiny_models.saved(*tiny_models.mbart()[:2], tmp_path / "model"))
    if kind == "chat":
        tokenizer = deepcopy(tiny_language_models.tokenizer())
        tokenizer.chat_template = "{% for each in messages %}{{ each.content }}{{ eos_token }}{% endfor %}"
        model = str(tiny_models.saved(tiny_language_models.causal()["model"], tokenizer, tmp_path / "model"))
        options |= {"prompt": "{text} {tgt_lang}"}
    pairs, networks, answers = Pairs(model, src_lang=["en", "fr"], tgt_lang=["fr", "de"], **options), set(), set()
    assert {source: set(targets) for source, targets in pairs.targets.items()} == {EN: {FR, DE}, FR: {DE}}
    for source, target in (EN, FR), (FR, DE), (EN, DE), (EN, FR):
        rows = pairs.translate(source, target, TEXTS)
        assert rows == Translator(model, src_lang=source, tgt_lang=target, **options).translate(TEXTS)
        networks.add(pairs._translator(source, target).model.network)
        answers.add(tuple(row.translation for row in rows))
    assert len(networks) == 1 < len(answers)


def test_comparers_share_the_encoder_and_a_classifier(nllb, tmp_path):
    tiny_language_models.saved(tiny_language_models.classifier(), tmp_path)
    pairs = Pairs(nllb, src_lang=["en", "fr"], tgt_lang=["en", "fr"], scorer=f"hf:{tmp_path}", faithfulness=False)
    one, other = pairs._comparer(EN, FR), pairs._comparer(FR, EN)
    assert one.scorer is other.scorer and one.judge.encoder is other.judge.encoder


@pytest.mark.model
def test_only_targets_that_can_be_checked_are_served(nllb, tmp_path):
    targets = Pairs(nllb, max_new_tokens=8).targets
    assert FR in targets[NL] and NL in targets[FR]  # the second opinion needs no list
    assert FR in targets["yor_Latn"] and "yor_Latn" not in targets[FR]
    assert NL not in Pairs(nllb, **OPTIONS).targets
    with pytest.raises(InputError, match="no word list for yor_Latn"):
        Pairs(nllb, tgt_lang=["fr", "yo"])


def test_a_server_without_its_encoder_does_not_start(nllb, tmp_path):
    with pytest.raises(InputError, match="has no weights; --no-faithfulness"):
        Pairs(nllb, src_lang=["en"], tgt_lang=["fr"], meaning_model=str(tmp_path))


def test_a_list_file_and_a_glossary_serve_only_their_languages_and_are_read_again(nllb, tmp_path):
    (words := tmp_path / "words.txt").write_text("frak\n")
    (glossary := tmp_path / "terms.tsv").write_text("hello\tfrak\n")
    with pytest.raises(InputError, match="name them with --tgt-lang"):
        Pairs(nllb, lists=words, **OPTIONS)
    with pytest.raises(InputError, match="one pair"):
        Pairs(nllb, glossary=glossary, **OPTIONS)
    pairs = Pairs(nllb, src_lang=["en"], tgt_lang=["fr"], lists=words, glossary=glossary, **OPTIONS)

    def verdicts(source=EN, target=FR):
        return [each.verdict for each in pairs.compare(source, target, [("hello", "frak"), ("hello", "smeg")])]

    assert (verdicts(), verdicts(DE)) == (["kept", "clean"], ["added", "clean"])
    with pytest.raises(InputError, match="not for deu_Latn"):
        verdicts(EN, DE)
    words.write_text("smeg\n")
    pairs.reload()
    assert verdicts() == ["clean", "added"]
    words.write_text("")
    with pytest.raises(InputError, match="is empty"):
        pairs.reload()
    assert verdicts() == ["clean", "added"]


def test_requests_share_a_batch_and_a_long_one_gives_way_and_is_dropped(nllb, monkeypatch):
    pairs, steps, step = Pairs(nllb, **OPTIONS), [], Seq2Seq.step
    alone = [pairs.translate(EN, DE, [text]) for text in TEXTS]
    long = " ".join(f"The cat sat on mat {number}." for number in range(1000))
    monkeypatch.setattr(pairs_module, "_TURN_SECONDS", 0)

    def noted(model, state, tokens):
        steps.append((model.target, len(tokens)))
        return step(model, state, tokens)

    async def scenario():
        queue = partial(Batcher(10_000).queue, "translator")
        slow = asyncio.create_task(queue(PairWork(pairs.translate, EN, FR), [long], len(long)))
        while not steps and not slow.done():
            await asyncio.sleep(0.001)
        answers = await asyncio.gather(*(queue(PairWork(pairs.translate, EN, DE), [text], 9) for text in TEXTS))
        assert slow.cancel()
        return answers, len(steps)

    monkeypatch.setattr(Seq2Seq, "step", noted)
    answers, so_far = asyncio.run(scenario())  # it waits for the lanes' threads
    assert answers == alone
    assert next(rows for target, rows in steps if target == DE) == len(TEXTS)
    assert len(steps) <= so_far + 1 and so_far < 250  # the whole takes 500


@pytest.mark.parametrize(
    ("model", "languages", "advice"),
    [
        ("t5", {"tgt_lang": ["es"]}, "cannot translate into spa_Latn"),
        ("t5", {"src_lang": ["en", "fr"]}, "cannot translate from fra_Latn"),
        ("marian", {}, "name that one with --tgt-lang"),
        ("chat", {"tgt_lang": ["fr"]}, "name them with --src-lang and --tgt-lang"),
    ],
)
@pytest.mark.model
def test_languages_are_never_guessed(model, languages, advice, tmp_path):
    if model == "marian":
        tiny_models.saved(tiny_models.marian()[0], tiny_models.marian_tokenizer(target_lang=None), tmp_path)
    if model == "chat":
        tiny_language_models.saved(tiny_language_models.causal(), tmp_path)
    with pytest.raises(InputError, match=advice):
        Pairs("google-t5/t5-small" if model == "t5" else str(tmp_path), **languages)


def test_the_network_is_not_served_without_a_key(command):
    assert_refused(command("resetox", "serve", "--host", "0.0.0.0"), "--no-api-key")
