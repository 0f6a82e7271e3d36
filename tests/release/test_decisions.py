"""What a reviewer decided on the page of 87f052e still holds. stored/README.md says how the files were made."""

import json
from pathlib import Path

import toxcls
import toxcls.files

STORED = Path(__file__).with_name("stored") / "review"


def verdicts(folder, glossary=None):
    toxcls.files.compare(
        STORED / "pairs.tsv",
        src_lang="en",
        tgt_lang="fr",
        scorer=toxcls.load("etox", lang="fr", words=["zorglub", "vomi", "frelle"]),
        faithfulness=False,
        glossary=glossary,
        output=folder / "out.jsonl",
        html=folder / "review.html",
    )
    return [json.loads(line)["verdict"] for line in (folder / "out.jsonl").read_text().splitlines()]


def test_a_downloaded_glossary(tmp_path):
    assert verdicts(tmp_path, STORED / "review.glossary.tsv") == ["kept", "kept", "added", "kept", "kept", "added"]


def test_what_the_browser_remembers_but_for_a_pair_with_a_function_word(reviewer, tmp_path):
    assert verdicts(tmp_path) == ["added"] * 6
    person = reviewer(tmp_path / "review.html")
    remembered = json.loads((STORED / "localStorage.json").read_text("utf-8"))
    person.page.evaluate("items => void Object.assign(localStorage, items)", remembered)
    person.page.reload()
    person.page.click("#earlier button")
    assert person.answers == ["Faithful", "Faithful", "Invented", "Faithful", "", "Invented"]
    glossary = person.download()
    assert "goat\tchèvre\tfaithful\n" in glossary.read_text("utf-8")
    assert verdicts(tmp_path, glossary) == ["kept", "kept", "added", "kept", "added", "added"]
