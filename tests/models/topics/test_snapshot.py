import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.models.topics import snapshot as snapshots
from newsieve.models.topics.snapshot import decode, encode
from newsieve.schemas.errors import BundleError
from support.planted_topics import planted_snapshot


@pytest.fixture(scope="module")
def encoded():
    return encode(planted_snapshot())


def test_models_come_back_as_they_were_stored(encoded):
    stored, read = planted_snapshot(), decode(encoded, "test")
    assert list(read.classes) == ["false", "true"]
    assert (read.model.words, read.model.ids) == (stored.model.words, stored.model.ids)
    np.testing.assert_allclose(read.model.counts, stored.model.counts, atol=0.01)
    assert encode(read) == encoded


def test_a_newer_format_is_refused(encoded, monkeypatch):
    monkeypatch.setattr(snapshots, "FORMAT_VERSION", 0)
    with pytest.raises(BundleError, match=r"here has format 1, .* Upgrade newsieve"):
        decode(encoded, "here")


@given(st.data())
def test_damage_is_reported_and_never_read_as_other_models(encoded, data):
    start = data.draw(st.integers(0, len(encoded) - 1))
    patch = data.draw(st.binary(max_size=8))
    try:
        read = decode(
            encoded[:start] + patch + encoded[start + data.draw(st.integers(1, 8)) :], "x"
        )
    except BundleError as error:
        assert str(error) == "x: the topic models are damaged."
    else:
        assert encode(read) == encoded
