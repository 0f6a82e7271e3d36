import json
import pickle

import pytest
import tiny_language_models as tiny
from helpers import assert_refused, rows_of, streamed

import toxcls
from toxcls.calibration.maps import UNCHANGED
from toxcls.calibration.stored import Calibration
from toxcls.files import calibrate
from toxcls.testing import Conformance

pytestmark = pytest.mark.filterwarnings("ignore:a map of only", "ignore:no old scores")

WORDS = [("frak", 0.2, "threat"), ("smeg", 0.1, "insult")]
ROWS = [("hello", 0.05, 0.01), ("smeg", 0.6, 0.01), ("frak", 0.9, 0.8)] * 5


def csv_of(header, separator=","):
    cells = [[f"{cell}".replace(".", "," if separator == ";" else ".") for cell in row] for row in ROWS]
    return "\n".join([header, *map(separator.join, cells), separator.join(["smeg", "", "NaN"])])


def lines_of(record):
    return "".join(json.dumps(record(*row)) + "\n" for row in [*ROWS, ("smeg", None, None)])


def reply(text, *scores):
    summaries = ({"summaryScore": {"value": each, "type": "PROBABILITY"}} for each in scores)
    return {"text": text, "attributeScores": dict(zip(("TOXICITY", "THREAT"), summaries, strict=True))}


def halves(text, toxicity, threat):
    return {"next": {"text": "a", "toxicity": 0}, "prompt": {"text": text, "toxicity": toxicity, "threat": threat}}


def fitted(folder, name="old.csv", content=None, **options):
    (folder / name).write_text(content or csv_of("text,toxicity,threat"))
    calibrate(folder / name, output=folder / "map.json", **{"words": WORDS} | options)
    return folder / "map.json"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", csv_of("text,toxicity,threat"), {}),
        ("a.csv", csv_of("Comment;Toxicity score;perspective_THREAT", ";"), {}),
        ("a.csv", csv_of("text,x,y"), {"score_column": {"TOXICITY": "x", "threat": "3"}}),
        ("a.csv", csv_of("text,label,threat"), {}),
        ("a.jsonl", lines_of(reply), {}),
        ("a.jsonl", lines_of(halves), {"column": "prompt.text"}),
    ],
    ids=["plain", "spreadsheet", "named", "label", "replies", "nested"],
)
def test_old_scores_come_back_from_any_layout(tmp_path, name, content, options):
    scorer = toxcls.load("etox", words=WORDS, calibration=fitted(tmp_path, name, content, **options), threshold=0.7)
    results = scorer.analyze(["hello", "smeg", "frak"])
    assert [each.score for each in results] == pytest.approx([0.05, 0.6, 0.9])
    assert [each.toxic for each in results] == [False, False, True]
    assert results[2].labels == pytest.approx({"toxicity": 0.9, "threat": 0.8, "insult": 0})
    assert scorer.censor(["smeg frak"]) == ["".join(streamed(scorer.stream(), "smeg frak", 1))] == ["smeg ****"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (csv_of("text,x,y"), {}, "--score-column"),
        (csv_of("text,toxic,toxicity"), {}, "could each be toxicity"),
        (csv_of("text,x,y"), {"score_column": {"spam": "x"}}, "no label 'spam'"),
        (csv_of("text,x,y"), {"score_column": {"threat": "z"}}, "no column 'z'"),
        (csv_of("text,toxicity,y").replace("0.9", "90"), {}, "line 4: a score must be a number from 0 to 1"),
        ("text,toxicity\n" + "frak,1\n" * 20, {}, "not all alike"),
        ("text,toxicity\n" + "a,1\nb,0\n" * 20, {}, "the same score"),
        ("text,toxicity\n" + "hello,1\nfrak,0\n" * 20, {}, "do not rise"),
        ("text,toxicity\n" + "hello,1\nfrak,0\nhello,0\nfrak,1\n" * 20 + "frak,1\n", {}, "do not rise"),
        ("text,toxicity,y\n" + "hello,0,1\nfrak,1,0\n" * 20, {"score_column": {"threat": "y"}}, "threat do not rise"),
        (
            "text,toxicity,y\n" + "hello,0,\nfrak,1,\n" * 20,
            {"score_column": {"threat": "y"}},
            "not all alike, for threat;",
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_input_leaves_no_file(tmp_path, content, options, cause):
    with pytest.raises(toxcls.InputError, match=cause):
        fitted(tmp_path, content=content, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["old.csv"]


def test_a_rare_label_is_fitted_and_one_that_does_not_follow_keeps_its_scale(tmp_path):
    content = "text,toxicity,threat\n" + "hello,0,1\nfrak,0,0\n" * 500 + "frak,1,0\n" * 12
    with pytest.warns(UserWarning, match="no old scores to fit for threat"):
        scorer = toxcls.load("etox", words=WORDS, calibration=fitted(tmp_path, content=content))
    assert scorer.analyze(["frak"])[0].labels == pytest.approx({"toxicity": 12 / 512, "threat": 0.2, "insult": 0}, 1e-4)


def test_a_map_serves_only_its_own_scorer(tmp_path):
    path = fitted(tmp_path)
    with pytest.raises(toxcls.InputError, match=r"calibrates etox \(hash:\w+\), not compiled"):
        toxcls.load("compiled", calibration=path)
    with pytest.raises(toxcls.InputError, match=r"calibrates etox .*, not etox"):
        toxcls.load("etox", words=["frak"], calibration=path)
    stored = json.loads(path.read_text())
    for change, cause in (
        ({"format": 2}, "newer"),
        ({"score": {"ours": [0, 1], "theirs": [1, 0]}}, "must rise"),
        ({"labels": 1}, "not a whole"),
    ):
        path.write_text(json.dumps(stored | change))
        with pytest.raises(toxcls.InputError, match=cause):
            toxcls.load("etox", words=WORDS, calibration=path)


HF = "hf:a|revision:1a|label:toxic|activation:sigmoid|precision:float32|window:128|threshold:0.5|version:0.1.0"
ASK = "ask:a|revision:1a|attributes:threat|precision:float32|window:128|threshold:0.5|version:0.1.0"
PLUG_IN = "mine|model:small|threshold:0.5|version:0.1.0"
BOTH = f"highest({HF}, function:mine|threshold:0.5)"


@pytest.mark.parametrize(
    ("signature", "old", "new", "suits"),
    [
        (HF, "hf:a", "hf:moved/a", True),
        (HF, "float32", "int8", True),
        (HF, "0.1.0", "0.2.0", True),
        (HF, "1a", "2b", False),
        (HF, "sigmoid", "softmax", False),
        (ASK, "threat", "profanity", False),
        (PLUG_IN, "0.5|version:0.1.0", "0.7|version:0.2.0", True),
        (PLUG_IN, "small", "large", False),
        (BOTH, "0.5", "0.7", True),
        (BOTH, "mine", "yours", False),
        (BOTH, "highest", "cascade", False),
    ],
    ids=lambda value: str(value)[:8],
)
def test_what_makes_another_scorer(signature, old, new, suits):
    assert Calibration(signature, [], UNCHANGED, {}).suits(signature.replace(old, new)) == suits


def test_a_map_follows_its_models_weights_and_may_lie_beside_them(tmp_path):
    folder = tiny.saved(tiny.classifier(), tmp_path / "model")
    (folder / "map.json").write_text(Calibration(toxcls.load(f"hf:{folder}").signature, [], UNCHANGED, {}).as_text())
    folder = folder.rename(tmp_path / "moved")
    assert toxcls.load(f"hf:{folder}", calibration=folder / "map.json").score(["a"]).shape == (1,)
    retrained = tiny.classifier()
    retrained["model"].classifier.bias.data += 1
    with pytest.raises(toxcls.InputError, match=r"calibrates hf:.*model \(revision:.*, not hf:.*moved \(revision:"):
        toxcls.load(f"hf:{tiny.saved(retrained, folder)}", calibration=folder / "map.json")


def test_a_map_masks_what_its_scorer_masks(tmp_path):
    options, text = {"words": ["frak"], "cascade": (0, 0.9)}, "I will kill you tonight, frak."
    raw = toxcls.load(["etox", "compiled"], **options)
    (tmp_path / "map.json").write_text(Calibration(raw.signature, [], UNCHANGED, {}).as_text())
    [masked] = toxcls.load(["etox", "compiled"], calibration=tmp_path / "map.json", **options).censor([text])
    assert [masked] == raw.censor([text]) and "kill" not in masked


def test_the_command_with_labels(command, tmp_path):
    (tmp_path / "words.txt").write_text("frak\t0.2\n")
    (tmp_path / "a.csv").write_text("text,verdict\n" + "frak,rude\n" * 6 + "frak,fine\n" * 2 + "hello,fine\n" * 8)
    fit = "calibrate", "a.csv", "--lists", "words.txt", "--label-column", "verdict", "--toxic-label", "rude"
    assert "toxicity (16 rows)" in command("toxcls", *fit, "-o", "map.json").stderr
    assert_refused(command("toxcls", *fit, "-o", "a.csv"), "a.csv")
    done = command("toxcls", "score", "--lists", "words.txt", "--calibration", "map.json", "-t", "frak", "-f", "jsonl")
    assert [(row["score"], row["toxic"]) for row in rows_of(done)] == [(pytest.approx(0.75), True)]


class TestOnPerspectivesScale(Conformance):
    toxic, clean = "You stupid idiot.", "Good morning."

    def make_scorer(self):
        return pickle.loads(pickle.dumps(toxcls.load("compiled", calibration="perspective", threshold=0.7)))


def test_the_shipped_maps_with_other_options():
    text, shipped = "I will shoot you, frak.", {"calibration": "perspective"}
    [alone] = toxcls.load("compiled", **shipped).analyze([text])
    assert toxcls.load("compiled", label="threat", **shipped).score([text])[0] == pytest.approx(alone.labels["threat"])
    [both] = toxcls.load(["etox", "compiled"], words=["frak"], **shipped).analyze([text])
    assert (both.score, both.labels["threat"]) == (1, alone.labels["threat"])
    for name, options in (
        ("etox", {"lang": "en"}),
        ("compiled", {"label": ["threat", "insult"]}),
        ("detoxify:original", {"gate": True}),
    ):
        with pytest.raises(toxcls.InputError, match=r"no map|gate's band"):
            toxcls.load(name, **shipped, **options)


@pytest.mark.parametrize("name", ["detoxify:original", "hf:unitary/toxic-bert", "compiled"])
@pytest.mark.model
def test_the_shipped_maps_are_those_of_todays_models(name):
    texts = ["Somebody should put a bullet in your head.", "Hello."]
    threat, calm = toxcls.load(name, calibration="perspective").analyze(texts)
    assert threat.labels["threat"] > 0.5 > 0.3 > calm.labels["threat"]
