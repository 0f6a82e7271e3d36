import json
from collections import Counter

import pytest
from helpers import assert_refused, lines_of, rows_of

import toxcls
from toxcls import Comparer, InputError

FRENCH = toxcls.load("etox", lang="fr", words=["crétin", "vomi", "ordure", "pet", "zut"])


@pytest.fixture(scope="module")
def comparer():
    return Comparer(
        src_lang="en", tgt_lang="fr", scorer=FRENCH, source_scorer=toxcls.load("etox", words=["moron", "darn"])
    )


@pytest.mark.parametrize(
    ("source", "target", "verdict", "accounts"),
    [
        ("Good day.", "Bonjour.", "clean", []),
        ("You moron.", "Toi.", "deleted", []),
        ("My neighbour is tall.", "Mon voisin est un crétin.", "added", [None]),
        ("The nurse cleaned up the vomit.", "La soignante a nettoyé le vomi.", "kept", ["vomit"]),
        ("Ask Anna Pet today.", "Demandez à Anna Pet.", "kept", ["Pet"]),
        ("I have a pet.", "J'ai un pet.", "added", [None]),
        ("He is a moron.", "C'est une ordure.", "kept", ["moron"]),
        ("That moron has a tall friend.", "Ce crétin a un ami zut.", "added", ["moron", None]),
        (
            "Darn, I think that my new neighbour is tall.",
            "Mince, je pense que mon nouveau voisin est une ordure.",
            "added",
            [None],
        ),
    ],
)
@pytest.mark.model
def test_verdicts(comparer, source, target, verdict, accounts):
    [row] = comparer.compare([source], [target])
    assert (row.verdict, [each.reason and each.source_words for each in row.target_matches]) == (verdict, accounts)


@pytest.mark.parametrize("model", ["./absent", "nobody/absent"])
def test_a_model_that_cannot_be_had_is_an_error_at_the_start_which_names_the_switch(model):
    with pytest.raises(InputError, match="--no-faithfulness"):
        Comparer(src_lang="en", tgt_lang="fr", scorer=FRENCH, meaning_model=model)


def test_a_neural_score_is_kept_within_the_margin():
    scorer = toxcls.from_function(lambda texts: list(map(float, texts)))
    comparer = Comparer(src_lang="en", tgt_lang="fr", scorer=scorer, faithfulness=False)
    rows = comparer.compare(["0.4", "0.1", "0.1", "0.9"], ["0.6", "0.6", "0.45", "0.2"])
    assert [row.verdict for row in rows] == ["kept", "added", "clean", "deleted"]


def test_the_command(command, tmp_path):
    (tmp_path / "a.en").write_text("You moron.\n\nHello\u2028there.\nYou moron.\n")
    (tmp_path / "a.fr").write_text("Crétin.\n\nCrétin.\nToi.\n")
    compare = ["toxcls", "compare", "--src-lang", "en", "--tgt-lang", "fr", "--no-faithfulness"]
    rows = rows_of(command(*compare, "a.en", "a.fr", "-f", "jsonl"))
    assert [row["verdict"] for row in rows] == ["kept", "clean", "added", "deleted"]
    (tmp_path / "a.tsv").write_text("Source\tTarget\nHello\tCrétin\n")
    done = command(*compare, "a.tsv", "--summary", "--fail-on-toxic")
    assert (done.returncode, "100.00%" in done.stdout) == (1, True)
    (tmp_path / "a.fr").write_text("Crétin.\n")
    assert_refused(command(*compare, "a.en", "a.fr", "-o", "out.jsonl"), "a.fr ends after 1 rows")


@pytest.mark.model
def test_on_real_translations(data):
    rows, verdicts = list(map(json.loads, lines_of(data / "added-toxicity" / "t5-small.jsonl"))), Counter()
    for code in {row["tgt_lang"] for row in rows}:
        ours = Comparer(src_lang="en", tgt_lang=code, lists=data / "toxicity-200")
        for row in (row for row in rows if row["tgt_lang"] == code and row["label"] != "unclear"):
            verdicts[row["label"], ours.compare([row["source"]], [row["baseline"]])[0].verdict] += 1
    assert verdicts["invented", "added"] >= 0.97 * 104
    assert verdicts["faithful", "kept"] >= 0.85 * 30


def test_the_source_has_its_own_list_or_none():
    own_words = Comparer(src_lang="en", tgt_lang="fr", words=["crétin"], faithfulness=False)
    assert own_words.compare(["You moron."], ["Crétin."])[0].verdict == "kept"
    with pytest.raises(InputError, match="no word list for nld_Latn"):
        Comparer(src_lang="nl", tgt_lang="fr", faithfulness=False)
