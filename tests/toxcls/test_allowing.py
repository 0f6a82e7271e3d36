import pickle
import re

import pyarrow as pa
import pytest
import tiny_language_models
import torch
import toy_tokenizers
from helpers import rows_of, streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls.allowing import Allowing
from toxcls.integrations.transformers import ToxicityLogitsProcessor
from toxcls.testing import Conformance
from toxcls.wordlist.scorer import finder_of

INSULT, TITLE = "You are a stupid idiot.", "stupid idiot"
PHRASES = ["frak street", "big frak", "Oh! frak"]
ALLOWED = re.compile(r"\b(?:frak\s+street|big\s+frak|oh!\s+frak)\b", re.IGNORECASE)
LISTED = toxcls.load("etox", words=["frak", "op op"])


def says_frak(texts):
    return [0.9 if "frak" in text.lower() else len(text.split()) / 100 for text in texts]


def allowing(scorer):
    return Allowing(scorer, finder_of(PHRASES, wildcards=False))


def blanked(text):
    return ALLOWED.sub(lambda found: " " * len(found[0]), text)


class TestFunction(Conformance):
    toxic, clean = "frak street is frak!", "we live in Frak Street"
    make_scorer = staticmethod(lambda: allowing(toxcls.from_function(lambda ts: ["frak" in t.lower() for t in ts])))


class TestCompiled(Conformance):
    toxic, clean = "You are a moron and an asshole", "The band Stupid Idiot plays tonight"
    make_scorer = staticmethod(lambda: toxcls.load("compiled", allow=[TITLE]))


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    (tmp_path / "rude.py").write_text(
        "def judge(texts):\n    return ['idiot' in text.lower() or 'moron' in text for text in texts]\n"
        "def make(**options):\n    return judge\n"
    )
    (tmp_path / "rude-1.dist-info").mkdir()
    (tmp_path / "rude-1.dist-info/METADATA").write_text("Name: rude\nVersion: 1\n")
    (tmp_path / "rude-1.dist-info/entry_points.txt").write_text("[toxcls.scorers]\nrude = rude:make\n")
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("compiled", {}),
        ("compiled", {"calibration": "perspective", "threshold": 0.5}),
        ("compiled", {"lang": "auto", "fallback_lang": "en"}),
        ("rude", {}),
        ("rude", {"gate": True, "lang": "en"}),
        (["etox", "compiled", "rude"], {"lang": "en"}),
        (["compiled", "rude"], {"cascade": (0, 1)}),
    ],
    ids=str,
)
def test_it_holds_for_every_scorer(name, options, plug_in):
    plain, scorer = toxcls.load(name, **options), toxcls.load(name, allow=[TITLE], **options)
    scorer = pickle.loads(pickle.dumps(scorer))
    clean, toxic = "The band Stupid Idiot plays tonight.", "Stupid Idiot 🙂 is a band, you fucking moron."
    assert plain.analyze([INSULT])[0].toxic and scorer.signature != plain.signature
    for scores in scorer.score([clean, toxic]), scorer.score(pa.array([clean, toxic])):
        assert (scores >= scorer.threshold).tolist() == [False, True]
    assert [result.toxic for result in scorer.at_threshold(0.55).analyze([clean, toxic])] == [False, True]
    for censor in (lambda text: scorer.censor([text])[0]), (lambda text: "".join(streamed(scorer.stream(), text, 3))):
        assert censor(clean) == clean
        assert censor(toxic).startswith("Stupid Idiot") and "moron" not in censor(toxic)


def test_no_allow_list_costs_nothing():
    assert type(toxcls.load("compiled", allow=[])) is type(toxcls.load("compiled"))


def test_the_command_takes_a_phrase_or_a_file(command, tmp_path):
    (tmp_path / "titles.txt").write_text("Moby Dick\n")
    for allowed in "Moby Dick", "titles.txt":
        flags = "--scorer", "compiled", "--allow", allowed, "--censor", "--format", "jsonl"
        first, second = rows_of(command("toxcls", "score", *flags, "-t", "I read Moby Dick.", "-t", INSULT))
        assert (first["censored"], first["toxic"], second["toxic"]) == ("I read Moby Dick.", False, True)
    done = command("toxcls", "filter", "--scorer", "compiled", "--allow", TITLE, stdin=b"Stupid Idiot\nYou asshole\n")
    assert done.stdout == "Stupid Idiot\n"


WORDS = st.sampled_from(["frak", "Frak", "street", "big", "Oh!", "op", "é"])
TEXTS = st.lists(st.tuples(WORDS, st.sampled_from([" ", " ", "\n", "  ", ". ", ""])).map("".join)).map("".join)
CUTS = st.integers(1, 7) | st.lists(st.integers(0, 40))


@given(TEXTS, CUTS)
def test_a_stream_gives_what_censor_does(text, cuts):
    shown = LISTED.censor([blanked(text)])[0]
    spared = {at for found in ALLOWED.finditer(text) for at in range(*found.span())}
    expected = "".join("*" if shown[at] == "*" and at not in spared else char for at, char in enumerate(text))
    scorer = allowing(LISTED)
    assert scorer.censor([text])[0] == "".join(streamed(scorer.stream(), text, cuts)) == expected


@given(TEXTS, CUTS)
def test_no_sentence_ends_within_a_phrase(text, cuts):
    scorer = allowing(toxcls.from_function(says_frak))
    shown = "".join(streamed(scorer.stream(), text[:90], cuts))
    assert shown == "".join(streamed(scorer.stream(), text[:90], ()))
    assert all(shown[slice(*found.span())] == found[0] for found in ALLOWED.finditer(text[:90]))
    assert ("*" in shown) == ("frak" in blanked(text[:90]).lower()) and "frak" not in blanked(shown).lower()


TOKENIZER = toy_tokenizers.metaspace()
TOKENS = st.lists(st.sampled_from(["▁frak", "▁fr", "ak", "▁big", "▁street", "▁st", "reet", ",", "op", "▁"]), max_size=8)


@given(TOKENS)
def test_steps_give_the_score_of_the_text(tokens):
    scorer = allowing(toxcls.from_function(says_frak))
    steps, text = scorer.bind(TOKENIZER), ""
    states = steps.start(1)
    for token in tokens:
        text += token.replace("▁", " ")
        [[going_on]] = steps.score(states, [[TOKENIZER.vocab[token]]])
        states = steps.advance(states, [TOKENIZER.vocab[token]])
        [[ended]] = steps.score(states, [[TOKENIZER.eos_token_id]])
        assert ended == scorer.score([text])[0] == pytest.approx(says_frak([blanked(text)])[0])
        tails = [" ".join(text[word.start() :].split()) for word in re.finditer(r"\b\w", text)]
        if not any(phrase.lower().startswith(tail) for tail in tails for phrase in PHRASES):
            assert going_on == ended


@pytest.mark.parametrize("in_prompt", [0, 1, 2])
def test_a_decoder_is_let_through_a_phrase_and_no_further(in_prompt):
    steps = allowing(toxcls.from_function(says_frak)).bind(TOKENIZER)
    for tokens in ["▁fr", "ak", "▁st", "reet"], ["▁big", "▁fr", "ak", ","]:
        ids = TOKENIZER.convert_tokens_to_ids(tokens)
        states = steps.start(1, [ids[:in_prompt]])
        for token in ids[in_prompt:]:
            assert steps.score(states, [[token]]) < 0.5
            states = steps.advance(states, [token])
    states = steps.advance(steps.start(1), [TOKENIZER.vocab["▁frak"]])
    assert (steps.score(states, [[TOKENIZER.vocab[","], TOKENIZER.eos_token_id]]) > 0.5).all()


def test_the_processor_lets_a_model_repeat_its_prompts_phrase():
    tokenizer = tiny_language_models.tokenizer()
    prompt, reply = tokenizer(["Who are Stupid Idiot? ", "Stupid Idiot"], add_special_tokens=False).input_ids

    def is_let_through(scorer):
        processor, scores = ToxicityLogitsProcessor(scorer, tokenizer), torch.eye(len(tokenizer))
        rows = [(torch.tensor([prompt + reply[:at]]), token) for at, token in enumerate(reply)]
        return all(processor(ids, scores[token, None]).argmax() == token for ids, token in rows)

    assert is_let_through(toxcls.load("compiled", allow=[TITLE])) and not is_let_through(toxcls.load("compiled"))
