"""One encoder serves every comparer and thread."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from tiny_language_models import masked, saved
from transformers import BertModel

from toxcls import Comparer
from toxcls.neural import sentence_encoder
from toxcls.neural.sentence_encoder import SentenceEncoder, shared_encoder
from toxcls.pretrained import Pretrained


@pytest.fixture
def folder(tmp_path):
    made = masked()
    saved(made | {"model": BertModel(made["model"].config)}, tmp_path)
    (tmp_path / "modules.json").write_text("[]")
    return str(tmp_path)


def test_it_is_loaded_once_and_freed_with_its_last_user(folder):
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda device: shared_encoder(Pretrained(folder), device), ["cpu"] * 3))
    assert found[0] is found[1] is found[2]
    held = weakref.ref(found[0])
    del found
    gc.collect()
    assert held() is None


def test_comparers_of_other_languages_share_it(folder):
    devices = {"fr": None, "de": "auto"}  # two names for one, which the suite's own sharing tells apart
    one, other = (
        Comparer(src_lang="en", tgt_lang=code, meaning_model=folder, device=at) for code, at in devices.items()
    )
    assert one.judge.encoder.meaning is other.judge.encoder.meaning


def test_threads_that_make_it_forget_still_get_their_own_vectors(folder, monkeypatch):
    monkeypatch.setattr(sentence_encoder, "_REMEMBERED_TOKENS", 20)
    meaning, texts = SentenceEncoder(folder), [f"you frak {'a ' * count}" for count in range(8)]
    expected, jobs = meaning.vectors(texts), [[at % 8, 3 * at % 8, at % 8] for at in range(60)]
    with ThreadPoolExecutor(4) as pool:
        for job, found in zip(
            jobs, pool.map(lambda job: meaning.vectors([texts[at] for at in job]), jobs), strict=True
        ):
            assert found == pytest.approx(expected[job], abs=1e-3)
    assert meaning._known_tokens == sum(1 + len(each.ids) for each in meaning._known.values()) <= 20
