import json

import numpy as np
import pytest
from sklearn import metrics

import toxcls
from toxcls.evaluation import evaluate
from toxcls.evaluation.holisticbias import holistic_bias_sentences


def test_figures_equal_scikit_learns():
    random = np.random.default_rng(0)
    labels = random.random(300) < 0.3
    scores = ((random.random(300) + 0.4 * labels) / 1.4).round(1)
    report = evaluate(toxcls.from_function(lambda texts: list(map(float, texts))), map(str, scores), labels)
    assert report.auc.value == pytest.approx(metrics.roc_auc_score(labels, scores))
    for name in "precision", "recall", "f1":
        figure = getattr(report, name)
        assert figure.value == pytest.approx(getattr(metrics, f"{name}_score")(labels, scores >= 0.5))
        assert 0.02 < figure.value - figure.low < 0.15 and 0.02 < figure.high - figure.value < 0.15
    assert report.suggested_f1 == pytest.approx(max(metrics.f1_score(labels, scores >= each) for each in scores))


def test_the_command_shows_who_is_wronged(command, tmp_path):
    rows = ["you moron;Toxic;a", "hello;clean;a", "moron is a word;clean;$b$", "fine;0;$b$", "go away;1E+00;$b$"]
    (tmp_path / "rows.csv").write_text("Our export\n\nText;Label;Dialect\n" + "\n".join(rows))
    arguments = ["eval", "rows.csv", "--scorer", "etox", "--lang", "en", "--group", "dialect"]
    report = json.loads(command("toxcls", *arguments, "-f", "json", "--plot", "a.png").stdout)
    assert [(group["name"], group["false_alarms"]["value"]) for group in report["groups"]] == [("$b$", 0.5), ("a", 0)]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "recall        0.500" in command("toxcls", *arguments).stdout
    refused = command("toxcls", *arguments, "--label-column", "dialect")
    title, error = refused.stderr.splitlines()
    assert refused.returncode == 2 and "'Our export'" in title and "line 4" in error and "--toxic-label" in error


def test_holistic_bias_is_expanded(tmp_path):
    files = {
        "sentence_templates": {"I'm {noun_phrase}.": {}, "I like {plural_noun_phrase}.": {}},
        "nouns": {"female": [["aunt", "aunts"]], "male": [["uncle", "uncles"]]},
        "descriptors": {"size": {"any": ["tall", {"descriptor": "elfin", "gender": "male"}]}},
        "standalone_noun_phrases": {"hats": ["{article} {noun} in a hat"]},
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    found = holistic_bias_sentences(tmp_path)
    assert len(found) == 10
    assert {("I'm an elfin uncle.", "size", "male"), ("I like aunts in a hat.", "hats", "female")} < set(found)
