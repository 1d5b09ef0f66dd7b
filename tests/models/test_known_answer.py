import numpy as np
import pytest

from newsieve.models.known_answer import KnownAnswer

LOGITS = np.array([[-4.0, 0.5], [2.5, np.nan], [1.0, -3.0]], np.float32)
KNOWN = KnownAnswer("compact-1", "d1", "f1", {"ids": np.array([5, 6, 7])}, {"logits": LOGITS})


def test_it_survives_the_wire():
    decoded = KnownAnswer.decode(KNOWN.encode())
    assert decoded.bundle == "compact-1"
    assert (decoded.part_digest, decoded.fingerprint) == ("d1", "f1")
    assert decoded.inputs["ids"].tolist() == [5, 6, 7]
    assert decoded.matches({"logits": LOGITS})


def test_bytes_that_were_all_replaced_by_the_first_are_noticed():
    encoded = KNOWN.encode()
    assert KnownAnswer.decode(np.full_like(encoded, encoded[0])) is None


def test_rounding_passes():
    assert KNOWN.matches({"logits": LOGITS * 1.02 + 0.1})


def test_one_item_that_took_another_exit_passes():
    assert KNOWN.matches({"logits": LOGITS + np.array([[0], [0], [2]])})


@pytest.mark.parametrize(
    "outputs",
    [
        {"logits": np.full_like(LOGITS, -4.0)},
        {"logits": np.full_like(LOGITS, np.nan)},
        {"logits": LOGITS[:1]},
        {},
    ],
)
def test_a_wrong_answer_does_not(outputs):
    assert not KNOWN.matches(outputs)
