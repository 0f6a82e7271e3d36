import json
import pickle

import pytest
from helpers import assert_refused, rows_of, streamed

import toxcls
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
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_input_leaves_no_file(tmp_path, content, options, cause):
    with pytest.raises(toxcls.InputError, match=cause):
        fitted(tmp_path, content=content, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["old.csv"]


def test_a_map_serves_only_its_own_scorer(tmp_path):
    path = fitted(tmp_path)
    with pytest.raises(toxcls.InputError, match="calibrates etox, not compiled"):
        toxcls.load("compiled", calibration=path)
    with pytest.warns(UserWarning, match="another version"):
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


@pytest.mark.filterwarnings("error:perspective was fitted")
@pytest.mark.parametrize("name", ["detoxify:original", "hf:unitary/toxic-bert", "compiled"])
def test_the_shipped_maps_are_those_of_todays_models(name):
    threat, calm = toxcls.load(name, calibration="perspective").analyze(
        ["He was shot in the head and killed.", "Hello."]
    )
    assert threat.labels["threat"] > 0.5 > 0.3 > calm.labels["threat"]
