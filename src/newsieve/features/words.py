"""A batch's words as arrays of 32-bit keys, which every inline feature is computed from."""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsieve.features.arrays import Floats, Indices, Mask
from newsieve.features.roots import root_finder

Keys = NDArray[np.uint32]

CACHED_WORDS = 50_000
OPENING_LETTERS = 5
ENDING_LETTERS = 3


@dataclass(frozen=True)
class Words:
    """One entry per word, text after text."""

    raw: Keys
    root: Keys
    opening: Keys
    ending: Keys
    letters: Keys
    """Zero for a word with a digit in it."""
    owners: Indices
    """The text that each word belongs to."""
    counts: Indices
    """One entry per text."""

    def total(self, values: NDArray[np.generic]) -> Floats:
        """Sum a value per word into a value per text."""
        return np.bincount(self.owners, values.astype(float), len(self.counts)).astype(np.float32)


def index_words(word_lists: Sequence[Sequence[str]], language: str) -> Words:
    packed = b"".join(map(_describer(language), chain.from_iterable(word_lists)))
    raw, root, opening, ending, letters = np.frombuffer(packed, "<u4").reshape(-1, 5).T
    counts = np.fromiter(map(len, word_lists), np.intp, len(word_lists))
    owners = np.repeat(np.arange(len(counts)), counts)
    return Words(raw, root, opening, ending, letters, owners, counts)


def keys_of(words: Iterable[str]) -> Keys:
    """The sorted, distinct keys of some words."""
    return np.unique(np.fromiter(map(_key, words), np.uint32))


def look_up(sorted_keys: Keys, keys: Keys) -> tuple[Indices, Mask]:
    """Each key's row in a table, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), np.bool_)
    rows = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return rows, sorted_keys[rows] == keys


def _key(word: str) -> int:
    return crc32(word.encode())


@cache
def _describer(language: str) -> Callable[[str], bytes]:
    root = root_finder(language)

    @lru_cache(CACHED_WORDS)
    def describe(word: str) -> bytes:
        return struct.pack(
            "<5I",
            _key(word),
            _key(root(word)),
            _key(word[:OPENING_LETTERS]),
            _key(word[-ENDING_LETTERS:]),
            len(letters) if (letters := word.replace("'", "")).isalpha() else 0,
        )

    return describe
