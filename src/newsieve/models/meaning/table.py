"""One vector and one weight for each word root, stored at two bits a number."""

from collections.abc import Sequence
from hashlib import shake_128
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats, Indices
from newsieve.features.words import Keys, index_words, look_up

FILE = "words.npz"
# A longer text is known by its opening, and then by its weightiest words.
OPENING_WORDS = 100
KEPT_WORDS = 32

# Names and numbers that the table lacks get one of these random vectors, and so match themselves.
_SPARE_ROWS = 2**15
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_LEVELS = np.array([-3, -1, 1, 3], np.int8)
# Where four levels best divide a standard normal distribution.
_CUTS = (-0.98, 0.0, 0.98)


class WordTable:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / FILE) as stored:
            self._roots: Keys = stored["roots"]
            packed, weights = stored["codes"], stored["weights"].astype(np.float32)
        noise = np.frombuffer(shake_128(b"").digest(_SPARE_ROWS * packed.shape[1]), np.uint8)
        packed = np.concatenate([packed, noise.reshape(_SPARE_ROWS, -1)])
        unpacked = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]
        self._codes = unpacked.take(packed, axis=0).reshape(len(packed), -1)
        squares = np.einsum("ij,ij->i", self._codes, self._codes, dtype=np.int32)
        self._scales = (squares**-0.5).astype(np.float32)[:, None]
        self.weights: Floats = np.pad(weights, (0, _SPARE_ROWS), "median")
        self.width = int(self._codes.shape[1])

    def rows(self, word_lists: Sequence[Sequence[str]]) -> list[Indices]:
        """Each text's distinct rows, the weightiest first."""
        words = index_words([words[:OPENING_WORDS] for words in word_lists], "en")
        rows, known = look_up(self._roots, words.root)
        rows = np.where(known, rows, len(self._roots) + words.root % _SPARE_ROWS)
        owners, rows = np.divmod(
            np.unique(words.owners * len(self.weights) + rows), len(self.weights)
        )
        rows = rows[np.lexsort((-self.weights[rows], owners))]
        edges = np.searchsorted(owners, np.arange(len(word_lists) + 1)).tolist()
        return [rows[start:end][:KEPT_WORDS] for start, end in pairwise(edges)]

    def vectors(self, rows: Indices) -> Floats:
        """Of unit length."""
        vectors: Floats = self._codes.take(rows, axis=0).astype(np.float32)
        vectors *= self._scales.take(rows, axis=0)
        return vectors


def save_table(folder: Path, roots: Keys, vectors: NDArray[np.floating]) -> None:
    """A vector's length is kept as its word's weight, and its direction is quantised."""
    order = np.argsort(roots)
    weights = np.linalg.norm(vectors[order], axis=1)
    spread = vectors[order] / weights[:, None] * np.sqrt(vectors.shape[1])
    levels = np.digitize(spread, _CUTS).astype(np.uint8).reshape(len(roots), -1, 4)
    codes = np.bitwise_or.reduce(levels << _SHIFTS, axis=2)
    np.savez(folder / FILE, roots=roots[order], codes=codes, weights=weights.astype(np.float16))
