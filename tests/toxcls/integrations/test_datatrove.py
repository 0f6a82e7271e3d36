import json
import pickle

import pytest
from datatrove.data import Document
from datatrove.pipeline.writers import JsonlWriter

from toxcls import InputError
from toxcls.integrations.datatrove import ToxicityFilter


def kept(step, texts, languages=None):
    metadata = [{"language": each} for each in languages or [None] * len(texts)]
    documents = [Document(text, str(at), metadata=metadata[at]) for at, text in enumerate(texts)]
    return [int(each.id) for each in pickle.loads(pickle.dumps(step)).run(iter(documents))]


@pytest.mark.parametrize("batch_size", [1, 2])
def test_it_drops_by_any_match_or_by_density(tmp_path, batch_size):
    texts, options = ["calm", "Frak!", "frak" + " calm" * 99], {"words": ["frak"], "batch_size": batch_size}
    assert kept(ToxicityFilter(**options), texts) == [0]
    writer = JsonlWriter(str(tmp_path), compression=None)
    assert kept(ToxicityFilter(max_density=20, exclusion_writer=writer, **options), texts) == [0, 2]
    dropped = json.loads((tmp_path / "00000.jsonl").read_text())
    assert dropped["metadata"].items() >= {"filter_reason": "toxic", "toxcls_entries": ["frak"]}.items()


def test_the_metadata_names_the_language_and_an_unread_one_is_not_clean():
    assert kept(ToxicityFilter("etox", lang_column="language"), ["crétin", "crétin"], ["fr", "en"]) == [1]
    with pytest.raises(InputError, match="document 0: the row names no language"):
        kept(ToxicityFilter(lang_column="language"), ["crétin"])


def test_the_script_beside_the_language_is_heeded():
    documents = [
        Document(text, script, metadata={"language": "rus", "language_script": script})
        for text, script in [("привет", "Cyrl"), ("hi", "Latn")]
    ]
    step = ToxicityFilter(lang_column="language", on_error="mark")
    assert step.filter_batch(documents) == [True, (False, "unread")]


@pytest.mark.parametrize("max_density", [None, 5])
def test_a_document_in_another_script_is_not_kept(max_density):
    options, texts = {"words": ["frak"], "max_density": max_density}, ["calm", "ты идиот"]
    assert kept(ToxicityFilter(on_error="mark", **options), texts) == [0]
    with pytest.raises(InputError, match=r"document 1: .*Cyrillic.*on_error"):
        kept(ToxicityFilter(**options), texts)
