"""A compiled classifier with one bit changed is refused, wherever that bit is."""

import hashlib

import pytest
from compiled_reference import untrained
from hypothesis import given
from hypothesis import strategies as st

import toxcls
from toxcls import InputError
from toxcls.compiled import stored
from toxcls.compiled.scorer import SHIPPED


def assert_refused_with(bit, whole, path):
    damaged = bytearray(whole)
    damaged[bit // 8] ^= 1 << bit % 8
    path.write_bytes(damaged)
    with pytest.raises(InputError, match=path.name):
        toxcls.load(f"compiled:{path}")


def test_every_bit_of_the_header_and_the_description(tmp_path):
    whole = untrained(0).as_bytes()
    places = [*range(8 + int.from_bytes(whole[:8], "little")), *range(whole.index(b'{"format"'), len(whole))]
    for bit in (8 * place + each for place in places for each in range(8)):
        assert_refused_with(bit, whole, tmp_path / "mine.toxcls")


@given(st.data())
def test_any_bit(tmp_path_factory, data):
    whole = untrained(data.draw(st.integers(0, 3))).as_bytes()
    bit = data.draw(st.randoms(use_true_random=True)).randrange(8 * len(whole))
    assert_refused_with(bit, whole, tmp_path_factory.getbasetemp() / "mine.toxcls")


@pytest.mark.parametrize("share", [0.0001, 0.3, 0.9, 0.999])
def test_the_shipped_file_is_protected(tmp_path, share):
    whole = SHIPPED.read_bytes()
    assert_refused_with(int(8 * len(whole) * share), whole, tmp_path / "classifier.toxcls")


def test_a_classifier_of_format_1_keeps_its_digest_in_format_2(tmp_path, pytestconfig):
    old = pytestconfig.rootpath / "tests/release/stored/compiled.toxcls"
    (tmp_path / "new").write_bytes(stored.read(old).as_bytes())
    assert stored.read(tmp_path / "new").digest == hashlib.sha256(old.read_bytes()).hexdigest()[:12]
