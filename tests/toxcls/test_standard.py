"""What the classifier claims, finds everyday or leaves to a list is made up here, so new weights change nothing."""

import json
import pickle

import numpy as np
import pyarrow as pa
import pytest
import toy_tokenizers
from helpers import assert_refused, rows_of, streamed
from hypothesis import given
from hypothesis import strategies as st
from servers import ask, serving

import toxcls
import toxcls.files
from toxcls import InputError
from toxcls.combining import BoundMembers
from toxcls.compiled import stored
from toxcls.compiled.matches import CompiledWatcher
from toxcls.compiled.scorer import CompiledScorer
from toxcls.integrations.datatrove import ToxicityFilter
from toxcls.standard import Standard
from toxcls.testing import Conformance
from toxcls.text.columns import as_utf8

INSULT, CLEAN, THAI = "You are a stupid fucking idiot", "The train leaves at noon.", "วันนี้อากาศดีมาก"
WORDS = ["frak", "train"]


@pytest.fixture(autouse=True, scope="module")
def made_up_claims():
    def read(path):
        model = real(path)
        claims = {"languages": ["eng_Latn", "fra_Latn", "deu_Latn", "nld_Latn", "swe_Latn"]}
        return model.described(**claims, list_decides=["deu_Latn", "swe_Latn"], digest=model.digest)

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
    assert [(each.entry, each.start) for each in result.matches if each.list][-1] == ("frak", 64)
    assert scorer.censor([f"{CLEAN} {INSULT} train."])[0].count("train") == 1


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
    assert parts != "etox" or scorer.signature == toxcls.load("etox", lang=lang, look_alikes="players").signature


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


@pytest.mark.parametrize("allow", [[], ["frak street"]])
def test_a_language_that_the_classifier_does_not_know_stays_unread_in_a_stream(monkeypatch, allow):
    monkeypatch.setattr(CompiledWatcher, "unread", True)
    for name, is_unread in ("compiled", True), ("standard", True), (["etox", "compiled"], False):
        stream = toxcls.load(name, lang="en", allow=allow).stream()
        assert stream.feed(CLEAN) + stream.close() == CLEAN and stream.unread == is_unread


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


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "standard("),
        ({"lang": "en", "look_alikes": True, "allow": ["Frak Street"], "lists": []}, "standard("),
        ({"words": WORDS}, "etox|"),
        ({"lists": "starter"}, "etox|"),
        ({"lang": "en", "etox_compatible": True}, "etox-compatible|"),
    ],
    ids=str,
)
def test_it_is_the_default_unless_a_list_is_named(options, name):
    assert toxcls.load(**options).signature.startswith(name)
    assert toxcls.files.score(texts=[CLEAN], summary=True, **options).signature.startswith(name)
    assert ToxicityFilter(**options)._task.signature.startswith(name)


def test_the_commands_need_no_flag(command, tmp_path, monkeypatch):
    assert [row["toxic"] for row in rows_of(command("toxcls", "score", "-t", INSULT, "-t", CLEAN, "-f", "jsonl"))] == [
        1,
        0,
    ]
    (tmp_path / "rows.csv").write_text(f"text,label\n{INSULT},1\n{CLEAN},0\n")
    assert "standard(" in command("toxcls", "eval", "rows.csv").stdout
    monkeypatch.setattr(Standard, "analyze", None)  # the quick way makes no results
    assert command("toxcls", "filter", stdin=f"{INSULT}\n{CLEAN}\n".encode()).stdout == f"{CLEAN}\n"
    assert command("toxcls", "filter", "rows.csv").stdout.splitlines()[1:] == [f"{CLEAN},0"]


def test_the_server_needs_no_flag():
    with serving() as server:
        for body in {}, {"lang": "en"}, {"lang": "auto"}:
            reply = json.loads(ask(server.port, "/v1/score", {"texts": [INSULT, CLEAN]} | body)[1])
            assert [each["toxic"] for each in reply["results"]] == [True, False] and "standard(" in reply["signature"]
        assert json.loads(ask(server.port, "/v1/moderations", {"input": INSULT})[1])["results"][0]["flagged"]
        comment = {"comment": {"text": INSULT}, "requestedAttributes": {"TOXICITY": {}, "THREAT": {}}}
        assert ask(server.port, "/v1alpha1/comments:analyze", comment)[0] == 200
    assert server.log == ""


def test_the_saved_work_of_a_list_is_kept_for_it(command, tmp_path):
    (tmp_path / "in.txt").write_text(f"{CLEAN}\n{THAI}\n")
    line = "toxcls", "score", "in.txt", "--lang", "en", "-o", "out.jsonl"
    assert_refused(command(*line, "--scorer", "etox"), "line 2")
    assert_refused(command(*line, "--on-error", "mark"), "another job", "standard", "--restart")
    assert command(*line, "--scorer", "etox", "--on-error", "mark").returncode == 0
