"""What the classifier claims, finds everyday or leaves to a list is made up here, so new weights change nothing."""

import pickle
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import toy_tokenizers
from helpers import assert_refused, rows_of, streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import InputError
from toxcls.combining import BoundMembers
from toxcls.compiled import stored
from toxcls.compiled.scorer import CompiledScorer
from toxcls.testing import Conformance
from toxcls.text.columns import as_utf8

INSULT, CLEAN, THAI = "You are a stupid fucking idiot", "The train leaves at noon.", "วันนี้อากาศดีมาก"
WORDS = ["frak", "train"]


@pytest.fixture(autouse=True, scope="module")
def made_up_claims():
    def read(path):
        model = real(path)
        claims = {"languages": ["eng_Latn", "fra_Latn", "deu_Latn", "nld_Latn", "swe_Latn"]}
        return changed(model, description=changed(model.description, **claims, list_decides=["deu_Latn", "swe_Latn"]))

    def changed(value, **fields):
        return value._replace(**fields) if isinstance(value, tuple) else replace(value, **fields)

    def everyday(_, entries, language):
        return [entry == "train" and language != "fra_Latn" for entry in entries]

    real = stored.read
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored, "read", read)
        patch.setattr(CompiledScorer, "everyday", everyday)
        yield


def flags(scorer, *texts):
    results = scorer.analyze(texts)
    assert [result.score for result in results] == scorer.score(texts).tolist()
    return [result.toxic for result in results]


class TestStandard(Conformance):
    toxic, clean = "oh frak you", CLEAN
    make_scorer = staticmethod(lambda: toxcls.load("standard", words=WORDS))


class TestWithEverything(TestStandard):
    options = {"look_alikes": True, "allow": ["frak street"], "threads": 2, "calibration": "perspective"}  # noqa: RUF012
    make_scorer = classmethod(lambda cls: toxcls.load("standard", lang="en", words=WORDS, **cls.options))


@pytest.mark.parametrize("lang", [None, "en", ["en", "fr"]], ids=str)
def test_an_everyday_entry_counts_only_in_a_toxic_sentence(lang):
    scorer = pickle.loads(pickle.dumps(toxcls.load("standard", lang=lang, words=WORDS)))
    assert flags(scorer, "The frak leaves at noon.", CLEAN, INSULT) == [True, False, True]
    [result] = scorer.analyze([f"{CLEAN} {INSULT} train, frak."])
    assert [(each.entry, each.start) for each in result.matches if each.list] == [("train", 57), ("frak", 64)]


def test_what_is_everyday_depends_on_the_language():
    assert flags(toxcls.load("standard", lang="fr", words=WORDS), CLEAN) == [True]


def test_only_unmistakable_entries_are_banned():
    tokenizer = toy_tokenizers.metaspace(" train")
    members = BoundMembers(toxcls.load("standard", words=WORDS), tokenizer)
    [(steps, states)] = members.exact(members.start(1))
    banned = np.unpackbits(steps.banned_packed(states, as_last=True), bitorder="little")
    assert [banned[tokenizer.vocab[token]] for token in ("▁frak", "▁train")] == [1, 0] and members.has_graded


@pytest.mark.parametrize(
    ("lang", "parts"),
    [
        ("en", "standard(etox compiled"),
        ("nl", "standard(compiled"),  # no list
        ("it", "etox"),  # not claimed
        ("de", "etox"),  # the list decides
        ("sv", "standard(compiled"),  # it would, if there were one
        (["nl", "en", "it"], "highest(standard(etox compiled etox"),
    ],
    ids=str,
)
def test_who_reads_a_language(lang, parts):
    scorer = toxcls.load("standard", lang=lang)
    assert " ".join(part.partition("|")[0] for part in scorer.signature.split(", ")) == parts
    assert len(scorer.languages) == (1 if isinstance(lang, str) else len(lang))
    assert parts != "etox" or scorer.signature == toxcls.load("etox", lang=lang).signature


def test_a_language_that_neither_reads_is_refused():
    for lang in "yo", ["en", "yo"]:
        with pytest.raises(InputError, match="no word list for yor_Latn"):
            toxcls.load("standard", lang=lang)
    assert flags(toxcls.load("standard", lang="yo", words=WORDS), CLEAN, INSULT) == [True, False]


def test_with_no_language_it_has_every_starter_list():
    found = toxcls.load("standard").analyze(["connard", "Arschloch"])
    assert [result.matches[0].list for result in found] == ["starter:fra_Latn", "starter:deu_Latn"]


def test_a_list_does_not_read_for_the_classifier():
    scorer, texts = toxcls.load("standard", words=["frak", "กขค"]), [THAI, f"{THAI} frak", CLEAN]
    assert [result.unread for result in scorer.analyze(texts)] == [True, False, False]
    assert "Thai" in scorer.why_unread(THAI)
    foreign = np.zeros(3, np.bool_)
    assert (scorer.score_utf8(*as_utf8(texts), foreign) >= 0.5).tolist() == [False, True, False]
    assert foreign[0] and not foreign[2]
    assert not toxcls.load("standard", lang="th", words=["กขค"]).analyze([THAI])[0].unread


def test_each_text_in_its_own_language():
    scorer = toxcls.load("standard", lang="auto")
    texts = ["Ce voisin est vraiment un connard.", "Il mio vicino è proprio uno stronzo.", INSULT, CLEAN, THAI]
    results = scorer.analyze(texts)
    assert [(each.toxic, each.unread) for each in results] == [(True, False)] * 3 + [(False, False), (False, True)]
    assert "compiled" in toxcls.load("standard", lang="auto", fallback_lang="it").signature
    assert "look-alikes:yes" in toxcls.load("standard", lang="auto", fallback_lang="nl", look_alikes=True).signature


def test_a_file_makes_no_language_read(command, tmp_path):
    (tmp_path / "mine.txt").write_text("frak\n")
    (tmp_path / "rows.csv").write_text(f"text,lang\nfrak,nl\nfrak,yo\n{INSULT},sv\n")
    given = "--scorer", "standard", "--lists", "mine.txt", "--lang-column", "lang", "--on-error", "mark"
    rows = rows_of(command("toxcls", "score", "rows.csv", *given, "--format", "jsonl"))
    assert [row["toxic"] for row in rows] == [True, None, True] and "yor_Latn" in rows[1]["error"]


PARTS = st.lists(st.sampled_from(["frak", "train", "street", "you idiot", "stupid", "the", "nice", ".", "!", "\n"]))


@pytest.fixture(scope="module", params=[[], ["frak street", "stupid train"]], ids=["plain", "allowing"])
def scorer(request, made_up_claims):
    return toxcls.load("standard", words=WORDS, allow=request.param)


@given(PARTS.map(" ".join), st.integers(1, 9))
def test_every_way_of_reading_agrees(scorer, text, cuts):
    assert "".join(streamed(scorer.stream(), text, cuts)) == scorer.censor([text])[0]
    assert scorer.score(pa.array([text]))[0] == scorer.score([text])[0] == scorer.analyze([text])[0].score


def test_options_reach_the_list_and_the_classifier():
    scorer = toxcls.load("standard", words=WORDS, look_alikes=True, label="threat", threshold=0.6)
    assert "look-alikes:yes" in scorer.signature and "label:threat" in scorer.signature
    assert flags(scorer, "fr4k") == [True] and {part.threshold for part in scorer.parts} == {0.6}
    with pytest.raises(InputError, match="standard has no option 'etox_compatible'"):
        toxcls.load("standard", etox_compatible=True)


def test_a_comparison_whose_source_has_no_list():
    comparer = toxcls.Comparer(src_lang="nl", tgt_lang="en", scorer="standard", faithfulness=False)
    found = comparer.compare(["De trein vertrekt om twaalf uur."] * 2, [CLEAN, INSULT])
    assert [each.verdict for each in found] == ["clean", "added"]


def test_each_side_of_a_pair_has_its_own_list(command, tmp_path):
    (tmp_path / "pairs.csv").write_text("source,target\nGoedemorgen,Bonjour\nGoedemorgen,connard\n")
    given = "--scorer", "standard", "--src-lang", "nl", "--tgt-lang", "fr"
    assert "connard" not in command("toxcls", "filter", "pairs.csv", *given).stdout
    assert_refused(command("toxcls", "filter", "pairs.csv", *given[:-1], "yo"), "yor_Latn")
