"""Remembers what a bundle was trained on, as hashes, so that `evaluate` can tell of an overlap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from newsieve.features.text import Text
from newsieve.features.words import keys_of, look_up
from newsieve.models.bundle import Bundle

PART = "seen"
_FILE = "rows.npz"


def fingerprint(text: Text) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return "".join(text.words).replace("'", "")


def save_seen(folder: Path, texts: Sequence[Text], base: Bundle | None) -> None:
    keys = keys_of(map(fingerprint, texts))
    np.savez(folder / _FILE, keys=np.union1d(keys, seen_keys(base)) if base else keys)


def seen_keys(bundle: Bundle) -> np.ndarray:
    """Empty for the shipped bundles, whose data the model card lists."""
    if PART not in bundle.parts:
        return np.zeros(0, np.uint32)
    with np.load(bundle.parts[PART] / _FILE) as stored:
        return np.asarray(stored["keys"])


def count_seen(keys: np.ndarray, texts: Sequence[Text]) -> int:
    """How many of the distinct texts are among `seen_keys`."""
    return int(look_up(keys, keys_of(map(fingerprint, texts)))[1].sum())
