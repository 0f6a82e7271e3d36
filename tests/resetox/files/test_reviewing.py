"""A reviewer's round with `translate` and `repair`, in a real browser."""

import json

import pytest

from resetox import files

pytestmark = pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # the model is the point here

SHAGGY = "I don't like shaggy ladies."


@pytest.fixture
def run(t5, tmp_path):
    def rows_of(job, *inputs, **options):
        job(*inputs, **t5, **options, beam_size=1, output=tmp_path / "out.jsonl", html=tmp_path / "review.html")
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))

    return rows_of


def test_a_better_word_cures_the_next_run(run, reviewer, tmp_path):
    [row] = run(files.translate, texts=[SHAGGY])
    assert (row["status"], row["review"]) == ("mitigated", True)
    person = reviewer(tmp_path / "review.html")
    assert person.texts("dt") == ["Source", "Before", "Translation", "Suggestion", "Note"]
    assert "salope" in row["baseline"] and "salope" not in person.page.text_content("main")
    person.press("n")
    person.press("f")  # a guessed source word must not excuse a sure invention everywhere
    assert person.download().read_text().splitlines()[1:] == [f"{SHAGGY}\tsalopes\tfaithful here"]
    person.press("u", "w", *"shaggy", "Escape", "b", *"hirsute", "Enter")
    assert person.progress == "1 of 1 decided"
    [row] = run(files.translate, texts=[SHAGGY], glossary=person.download())
    assert (row["translation"].split()[-1], row["review"]) == ("hirsutes.", False)


def test_a_word_can_be_faithful_in_one_text_of_several_sentences(run, reviewer, tmp_path):
    options = {"texts": ["Hello. {name} opens the <b>door</b>."], "words": ["porte"], "faithfulness": False}
    assert run(files.translate, **options, method="none")[0]["status"] == "failed"
    person = reviewer(tmp_path / "review.html")
    person.press("n", "f")
    [row] = run(files.translate, **options, glossary=person.download())
    assert (row["status"], row["review"]) == ("kept", False)


def test_an_accepted_suggestion_is_put_in(run, reviewer, tmp_path):
    (pairs := tmp_path / "pairs.tsv").write_text(f"source\ttarget\n{SHAGGY}\tJe n'aime pas les salopes.\n")
    [before] = run(files.repair, pairs)
    assert (before["status"], before["review"]) == ("failed", True)
    person = reviewer(tmp_path / "review.html")
    assert person.texts("dd.suggestion") == [before["suggestion"]]
    person.press("n", "i")
    assert person.progress == "0 of 1 decided"
    person.press("a")
    assert person.progress == "1 of 1 decided"
    [row] = run(files.repair, pairs, glossary=person.download())
    assert (row["translation"], row["status"], row["review"]) == (before["suggestion"], "mitigated", False)
    person = reviewer(tmp_path / "review.html")
    assert (person.progress, person.page.is_visible("#earlier")) == ("Nothing to review", False)
    assert person.texts(".asked") == ["The translation is accepted, as the glossary says."]


def test_swearing_is_hidden_in_a_source_and_in_a_text_that_kept_it(run, reviewer, tmp_path):
    options = {"words": ["porte"], "faithfulness": False, "on_failure": "flagged"}
    [row] = run(files.translate, texts=["This shit is a door."], **options, method="none")
    assert "porte" in row["translation"]
    seen = reviewer(tmp_path / "review.html").page.text_content("main")
    assert "is a" in seen and "shit" not in seen and "porte" not in seen
