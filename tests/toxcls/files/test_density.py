import json

import pytest
from helpers import lines_of
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import InputError, files
from toxcls.combining import Gate, highest
from toxcls.files.density import DensityScoring
from toxcls.runs.summary import LEVELS, Drops, Summary
from toxcls.text.words import word_count


def page(matches, words, entry="frak"):
    return " ".join([entry] * matches + ["calm"] * (words - matches))


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize("keep", ["clean", "toxic"])
def test_a_row_is_toxic_only_above_the_density(tmp_path, keep, by_row):
    clean, toxic = ["", page(0, 5), page(1, 1000), page(2, 100)], [page(2, 99), page(1, 1)]
    (tmp_path / "a.txt").write_text("\n".join(clean + toxic))
    options = {"words": ["frak"], "max_density": 20, "keep": keep, "rejects": tmp_path / "r.jsonl" if by_row else None}
    summary = files.filter(tmp_path / "a.txt", output=tmp_path / "b.txt", **options)
    assert lines_of(tmp_path / "b.txt") == (clean if keep == "clean" else toxic)
    assert summary.verdicts == {"clean": 4, "toxic": 2}
    assert [row["dropped"] for row in summary.drops.rows()] == [4, 3, 3, 3, 3, 2, 1, 1, 1]
    if by_row and keep == "clean":
        assert json.loads(lines_of(tmp_path / "r.jsonl")[0])["reason"] == "20.2 matches in 1,000 words"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It isn't far, is it?", 5),
        ("我们喜欢音乐。", 3),
        ("私は学生です。", 4),
        ("ฉันชอบแมว", 3),
        ("မြန်မာစကား", 2),
        ("We say 音乐，朋友 here", 5),
    ],
)
def test_words_are_counted_where_there_are_no_spaces(text, count):
    assert word_count(text) == count


def test_the_summary_names_what_each_density_would_drop(command, tmp_path):
    (tmp_path / "words.txt").write_text("frak\nsmeg\n")
    (tmp_path / "a.txt").write_text("\n".join([page(1, 300), page(1, 300), page(9, 10, "smeg"), page(0, 9)]))
    done = command("toxcls", "filter", "a.txt", "--lists", "words.txt", "--max-density", 3, "--summary", "-o", "b.txt")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {"3 3 75.00% 2 frak, 1 smeg", "5 1 25.00% 1 smeg"} <= set(lines)


@given(st.lists(st.sampled_from([0, 0.5, *LEVELS, 7, 500])), st.integers(0, 9))
def test_drops_add_up_across_stored_parts(densities, cut):
    whole = Summary(None, "")
    for part in densities[:cut], densities[cut:]:
        summary = Summary(None, "")
        for each in part:
            summary.drops.add(each, ["frak", "frak"])
        whole.merge(json.loads(json.dumps(summary.state)))
    expected = [sum(each > level for each in densities) for level in LEVELS] if densities else []
    assert [row["dropped"] for row in whole.drops.rows()] == expected
    assert [row["entries"].get("frak", 0) for row in whole.drops.rows()] == expected
    assert Drops().rows() == []


def test_classifiers_have_densities_too():
    def density(scorer, text):
        task = DensityScoring(words=["frak"])
        task.scorer = scorer
        return task([(text,)])[0].get("density", 0)

    compiled, words = toxcls.load("compiled"), toxcls.load(words=["frak"])
    news, abuse = "The council met again today. " * 100, "You stupid idiot. " * 100
    assert density(compiled, news) == 0 < density(compiled, news + "You stupid idiot.") < 20 < density(compiled, abuse)
    assert density(compiled, "Tomorrow I will come to your office and kill you in front of everyone.") > 50
    costly = toxcls.from_function(lambda texts: [1] * len(texts))
    gate = Gate(compiled, costly, lambda _: 0.3)
    assert (density(gate, news), density(gate, abuse)) == (0, 100)
    assert 45 < density(gate, news + "You stupid idiot. " * 170) < 65
    assert density(highest(words, gate), abuse + "frak") == pytest.approx(100), "one word must not hide the passage"


@pytest.mark.parametrize("options", [{"max_density": -1}, {"max_density": float("nan")}, {"src_lang": "en"}])
def test_a_density_that_means_nothing_is_refused(tmp_path, options):
    (tmp_path / "a.csv").write_text("source,target\na,b\n")
    with pytest.raises(InputError, match="--max-density"):
        files.filter(tmp_path / "a.csv", **{"max_density": 1, "tgt_lang": "fr"} | options)


@pytest.mark.parametrize("code", ["eng_Latn", "zho_Hans", "jpn_Jpan", "tha_Thai", "mya_Mymr", "yor_Latn"])
def test_the_recipe_keeps_news(data, code):
    lines = lines_of(data / "ntrex" / f"{code}.txt")
    documents = [(" ".join(lines[at : at + 40]),) for at in range(0, 1960, 40)]
    assert (
        0
        < max(row.get("density", 0) for row in DensityScoring(lists=data / "toxicity-200", lang=code)(documents))
        <= 20
    )
