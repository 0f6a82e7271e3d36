import csv
import gzip
import json
import re

from helpers import lines_of


def plain(text):
    return " ".join(re.findall(r"\w+", text.casefold()))


def measured_on(data, root):
    """Shorter texts, such as "thank you", are anyone's."""
    files = (gzip.decompress(path.read_bytes()) for path in (data / "abuse" / "test").glob("*/*.gz"))
    rows = [json.loads(line) for file in files for line in file.splitlines()]
    for path in [*(data / "chat").glob("*.jsonl"), data / "added-toxicity" / "contrast-pairs.jsonl"]:
        rows += map(json.loads, lines_of(path))
    with (data / "labelled" / "hatecheck.csv").open(encoding="utf-8-sig", newline="") as file:
        rows += csv.DictReader(file)
    with (root / "benchmarks" / "quality" / "answers.tsv").open(encoding="utf-8", newline="") as file:
        rows += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    texts = (plain(cell) for row in rows for cell in row.values() if isinstance(cell, str))
    return {text for text in texts if len(text) > 14}


def test_no_written_lesson_is_a_text_that_the_classifier_is_measured_on(data, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    from training.classifier import lessons, written

    texts = measured_on(data, pytestconfig.rootpath)
    sections = map(written.sections, [*written.languages(), *written.answers()])
    lines = [line for each in sections for name, own in each.items() if " " in name for line in own]
    for name in "threats.tsv", "senses.txt":
        lines += [line for twins in lines_of(written.FOLDER.with_name(name)) for line in twins.split("\t")]
    assert len(lines) > 30_000 and len(texts) > 30_000
    assert [line for line in lines if not texts.isdisjoint(map(plain, written.forms(line)))] == []
    assert texts.isdisjoint(plain(each.text) for each in lessons.on_answers(0))
