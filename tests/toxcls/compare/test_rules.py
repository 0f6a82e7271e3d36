"""The judge's signature follows all that its verdicts rest on."""

import importlib.metadata
import shutil

import pytest

from toxcls import Comparer
from toxcls.compare import rules


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """Of the package and its lists, from which the signature is then made."""
    for name, folder in ("_PACKAGE", "toxcls"), ("BUNDLED", "lists"):
        shutil.copytree(getattr(rules, name), tmp_path / folder, ignore=shutil.ignore_patterns("*.so", "*.pyc"))
        monkeypatch.setattr(rules, name, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("lists/judge.json", True),
        ("lists/senses/fra_Latn.tsv", True),
        ("lists/severity/eng_Latn.tsv", True),
        ("toxcls/compare/severity_check.py", True),
        ("toxcls/compare/glossary/decisions.py", True),
        ("toxcls/text/forms.py", True),
        ("toxcls/review/cards.py", False),
        ("toxcls/version.py", False),
    ],
)
def test_it_follows_the_files(copy, name, counts):
    before = rules.rules_signature.__wrapped__()
    (copy / name).write_text((copy / name).read_text("utf-8") + "0", "utf-8")
    assert (rules.rules_signature.__wrapped__() != before) == counts


def test_it_names_the_library_of_forms():
    signature = Comparer(src_lang="en", tgt_lang="fr", faithfulness=False).signature
    assert rules.rules_signature() in signature and f"simplemma:{importlib.metadata.version('simplemma')}" in signature
