import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.features.fingerprint import fingerprint
from newsieve.features.picture import resize
from support.picture_samples import scene


def distance(ours, theirs):
    return (int.from_bytes(ours) ^ int.from_bytes(theirs)).bit_count()


def test_the_hash_agrees_with_the_reference_implementation():
    levels = (np.arange(12 * 16) ** 3 % 251).reshape(12, 16).astype(np.uint8)
    pixels = levels.repeat(25, axis=0).repeat(25, axis=1)[..., None].repeat(3, axis=2)
    from_pdqhash = bytes.fromhex("38f1111a06cf282bff72d7d4f930eee5c70ec3d901143b561e72ed2ac144b678")
    assert distance(fingerprint(pixels), from_pdqhash) <= 2


@pytest.mark.parametrize("size", [(200, 150), (1000, 750)])
def test_resizing_moves_the_hash_far_less_than_another_picture(size):
    original = fingerprint(scene(1))
    assert distance(original, fingerprint(resize(scene(1), *size))) <= 31
    assert distance(original, fingerprint(scene(2))) > 90


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 255))
def test_a_plain_picture_of_any_size_has_no_hash(height, width, level):
    assert fingerprint(np.full((height, width, 3), level, np.uint8)) is None
